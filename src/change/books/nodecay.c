#include "change/books/nodecay.h"

#include <stdlib.h>
#include <string.h>

#include "cluster/setting.h"
#include "money/books/follow.h"
#include "rules/permission.h"
#include "source/shared_qos.h"

/* What needs no quoting for sacctmgr, and means nothing in a list of QOS. */
#define NAME_START "abcdefghijklmnopqrstuvwxyz0123456789_"
#define NAME_REST NAME_START "-."

struct move {
    const char *account;
    const char *qos;
    bool is_new;  /* the QOS is yet to be added */
    bool is_kept; /* the books have it already, so this only mends it */
};

struct planner {
    struct source *source;
    struct plan *plan;
    struct snapshot *after; /* the plan's own copy */
    struct move *moves;
    size_t move_count;
    struct buffer shared;
};

static enum status check_account(const struct snapshot *snapshot, const struct holder *account,
                                 struct error *error)
{
    if (account->key.kind != HOLDER_ACCOUNT || holder_is_root(account))
        return fail(error, "nodecay takes an account under root, and %s is not one", account->name);
    if (account->limits != KNOWLEDGE_KNOWN || account->usage != KNOWLEDGE_KNOWN)
        return fail(error, "what %s has left is not known: %s", account->name,
                    snapshot->cluster.unknown_reason);
    return STATUS_OK;
}

static enum status check_no_grant(const struct holder *holder, struct error *error)
{
    const struct book *book = holder_book(holder);
    for (size_t i = 0; book && i < book->grants.count; i++) {
        const struct grant *grant = &book->grants.items[i];
        if (*grant->name && grant->state != GRANT_ENDED)
            return fail(
                error,
                "%s has the grant %s, which would no longer stop its jobs; end it first, and "
                "add it again afterwards",
                holder->name, grant->name);
    }
    return STATUS_OK;
}

static enum status check_no_grant_within(const struct snapshot *snapshot,
                                         const struct holder *account, struct error *error)
{
    for (const struct holder *row = account; row < snapshot->holders + account->subtree_end;
         row++) {
        if (check_no_grant(row, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    return STATUS_OK;
}

/* A sub-account must have its own QOS before its parent's is given to all below. */
static enum status check_apart(const struct planner *planner, const struct holder *account,
                               struct error *error)
{
    const struct snapshot *snapshot = planner->after;
    for (size_t i = 0; i < planner->move_count; i++) {
        const struct holder *other = snapshot_find_holder(snapshot, planner->moves[i].account);
        const struct holder *lower = other > account ? other : account;
        const struct holder *upper = other > account ? account : other;
        if (other == account)
            return fail(error, "%s is named twice", account->name);
        if (snapshot_is_within(snapshot, lower, upper))
            return fail(error, "%s is under %s: run nodecay for it alone first", lower->name,
                        upper->name);
    }
    return STATUS_OK;
}

static enum status choose_qos(struct planner *planner, const struct holder *account,
                              const char *typed, struct move *move, struct error *error)
{
    const struct snapshot *snapshot = planner->after;
    struct arena *arena = &planner->after->arena;
    const char *kept_in = holder_book(account) ? holder_book(account)->kept_in : "";
    const char *name =
        *kept_in ? kept_in
                 : arena_format(arena, "qos:%s-%s", account->name, snapshot->cluster.name);
    if (typed)
        name = text_starts_with(typed, "qos:") ? typed : arena_format(arena, "qos:%s", typed);
    struct holder_key key;
    if (holder_key_parse(name, arena, &key, error) != STATUS_OK)
        return STATUS_FAILED;
    *move = (struct move){account->name, key.qos, !snapshot_find_qos(snapshot, key.qos),
                          text_equal(kept_in, holder_key_name(&key, arena))};
    if (!strchr(NAME_START, *key.qos) || key.qos[strspn(key.qos, NAME_REST)])
        return fail(error,
                    "\"%s\" is no name for a QOS; give one of letters, digits, _, - and . "
                    "with --qos",
                    key.qos);
    if (!move->is_kept && snapshot_find_holder(snapshot, kept_in))
        return fail(error, "the budget of %s is in %s already", account->name, kept_in);
    return STATUS_OK;
}

static enum status add_move(struct planner *planner, const char *typed_account,
                            const char *typed_qos, struct error *error)
{
    const struct holder *account = NULL;
    struct move move;
    if (snapshot_resolve_holder(planner->after, typed_account, &account, error) != STATUS_OK ||
        check_account(planner->after, account, error) != STATUS_OK ||
        check_no_grant_within(planner->after, account, error) != STATUS_OK ||
        check_apart(planner, account, error) != STATUS_OK ||
        choose_qos(planner, account, typed_qos, &move, error) != STATUS_OK)
        return STATUS_FAILED;
    *APPEND(planner->moves, planner->move_count) = move;
    return STATUS_OK;
}

static void add_blank_qos(struct planner *planner)
{
    for (size_t i = 0; i < planner->move_count; i++) {
        if (!planner->moves[i].is_new)
            continue;
        struct holder *qos = snapshot_add_holder(planner->after, HOLDER_QOS);
        qos->key.qos = planner->moves[i].qos;
        qos->limits = qos->usage = KNOWLEDGE_KNOWN;
    }
    snapshot_finish(planner->after);
}

/* For a QOS that the account is not kept in yet. Afterwards doctor reports these. */
static enum status check_qos_is_free_to_take(const struct planner *planner,
                                             const struct qos_budget *budget, struct error *error)
{
    const struct holder *qos = budget->qos;
    const struct book *book = holder_book(qos);
    const struct holder *outsider = qos_budget_outsider(budget);
    const struct partition *partition = qos_budget_own_partition(budget);
    if (book && *book->stands_for)
        return fail(error, "%s has the budget of %s", qos->name, book->stands_for);
    if (shared_qos_sharing(buffer_text(&planner->shared), qos) == QOS_SHARED)
        return fail(error,
                    "%s is in use on another cluster, which would share its limit; leave "
                    "out --qos, or name another",
                    qos->name);
    if (outsider)
        return fail(error, "%s may use %s too, and would spend the budget of %s", outsider->name,
                    qos->name, budget->account->name);
    if (partition)
        return fail(error, "%s is the QOS of partition %s, so every job there is charged to it",
                    qos->name, partition->name);
    if (holder_is_free_qos(qos))
        return fail(error, "%s has UsageFactor=0, so nothing is charged to it", qos->name);
    return STATUS_OK;
}

static struct change setting_change(const struct holder *holder, const char *setting,
                                    const char *old_text, const char *new_text)
{
    struct change change = change_blank(WRITE_SETTING, holder->name);
    change.setting = setting;
    change.old_text = old_text;
    change.new_text = new_text;
    return change;
}

static void add_change(struct plan *plan, struct change change)
{
    if (change.kind == WRITE_LIMIT ? change.old_minutes != change.new_minutes
                                   : !text_equal(change.old_text, change.new_text))
        *APPEND(plan->changes, plan->change_count) = change;
}

static void add_limit(struct plan *plan, const struct holder *holder, struct rate rate,
                      uint64_t new_minutes)
{
    struct change change = change_blank(WRITE_LIMIT, holder->name);
    change.rate = rate;
    change.old_minutes = holder_counter(holder, rate.tres).limit_minutes;
    change.new_minutes = new_minutes;
    add_change(plan, change);
}

static enum status carry_left_over(struct plan *plan, const struct qos_budget *budget,
                                   struct rate rate, bool is_kept, struct error *error)
{
    const struct counter own = holder_counter(budget->account, rate.tres);
    const struct counter of_qos = holder_counter(budget->qos, rate.tres);
    if (own.limit_minutes == UNLIMITED || (is_kept && of_qos.limit_minutes != UNLIMITED))
        return STATUS_OK;
    const uint64_t used_minutes = own.used_seconds / 60;
    const uint64_t left_minutes =
        own.limit_minutes > used_minutes ? own.limit_minutes - used_minutes : 0;
    if (left_minutes > LIMIT_MAX_MINUTES - (of_qos.used_seconds / 60))
        return fail(error, "the limit of %s would be too large for Slurm to count up to",
                    budget->qos->name);
    add_limit(plan, budget->qos, rate, (of_qos.used_seconds / 60) + left_minutes);
    add_limit(plan, budget->account, rate, UNLIMITED);
    return STATUS_OK;
}

static void add_qos_settings(struct planner *planner, const struct qos_budget *budget, bool is_new)
{
    struct plan *plan = planner->plan;
    struct holder *qos = &planner->after->holders[snapshot_position(planner->after, budget->qos)];
    if (is_new)
        add_change(plan, setting_change(qos, SETTING_NAME, "", qos->key.qos));
    if (!qos->no_decay)
        add_change(plan, setting_change(qos, SETTING_NO_DECAY, "", SETTING_ON));
    qos->no_decay = true;
    if (qos->over_partition_qos || !qos_budget_masking_partition(budget))
        return;
    add_change(plan, setting_change(qos, SETTING_OVER_PARTITION, "", SETTING_ON));
    qos->over_partition_qos = true;
}

/* A row keeps the QOS in which its jobs run free. */
static const char *wanted_list(const struct qos_budget *budget, const struct holder *row,
                               struct arena *arena)
{
    struct buffer names = {0};
    buffer_add_text(&names, budget->qos->key.qos);
    qos_budget_add_others(budget, row, true, &names);
    const char *list = setting_sorted_list(buffer_text(&names), arena);
    buffer_free(&names);
    return list;
}

static bool departs(const struct change *change)
{
    return *change->old_text && !text_equal(change->old_text, change->new_text);
}

/*
 * A snapshot does not tell a row's own QOS from those it inherits, so the database is asked. Lower
 * rows go first: Slurm refuses an account a list that lacks the default of one of its users.
 */
static enum status add_qos_lists(struct planner *planner, const struct qos_budget *budget,
                                 struct error *error)
{
    struct plan *plan = planner->plan;
    struct change *pairs = NULL;
    size_t count = 0;
    for (const struct holder *row = plan->snapshot->holders + budget->account->subtree_end;
         row-- > budget->account;) {
        if (!qos_budget_covers(budget, row))
            continue;
        *APPEND(pairs, count) =
            setting_change(row, SETTING_QOS, "", wanted_list(budget, row, &plan->arena));
        *APPEND(pairs, count) = setting_change(row, SETTING_DEFAULT_QOS, "", budget->qos->key.qos);
    }
    struct write_request request = change_request(pairs, count, plan->snapshot, &plan->arena);
    const enum status status = source_stored_values(planner->source, &request, &plan->arena, error);
    for (size_t i = 0; status == STATUS_OK && i + 1 < count; i += 2) {
        pairs[i].old_text = request.items[i].old_text;
        pairs[i + 1].old_text = request.items[i + 1].old_text;
        if (i + 2 == count || departs(&pairs[i]) || departs(&pairs[i + 1])) {
            add_change(plan, pairs[i]);
            add_change(plan, pairs[i + 1]);
        }
    }
    free(pairs);
    return status;
}

static void move_pending_jobs(struct planner *planner, const struct qos_budget *budget)
{
    for (size_t i = 0; i < planner->after->job_count; i++) {
        struct job *job = &planner->after->jobs[i];
        if (!qos_budget_strands(budget, job))
            continue;
        struct change change = setting_change(snapshot_holder_at(planner->after, job->holder),
                                              SETTING_QOS, job->qos, budget->qos->key.qos);
        change.job_id = job->id;
        add_change(planner->plan, change);
        job->qos = budget->qos->key.qos;
        snapshot_link_job(planner->after, job, job->partition);
    }
}

/* Now, and not at the next sync, so that its very first job can be refunded. */
static void open_books(struct plan *plan, const struct qos_budget *budget, struct rate rate)
{
    const struct book *book = holder_book(budget->qos);
    struct error cause;
    if ((book && book->is_in_use) ||
        follow_check_counter(plan->snapshot, plan->config, budget->qos, &cause) != STATUS_OK)
        return;
    struct draft draft = draft_begin(plan->snapshot, plan->config);
    draft.is_due = true;
    draft_post_rate(&draft, POSTING_OPEN, budget->qos, &rate,
                    config_posted_price_day(plan->config, plan->snapshot, budget->account));
    struct posting opening = draft.postings[0];
    for (size_t i = 0; i < plan->change_count; i++) {
        if (plan->changes[i].kind == WRITE_LIMIT &&
            text_equal(plan->changes[i].holder, opening.holder))
            opening.limit_minutes = plan->changes[i].new_minutes;
    }
    plan_add_posting(plan, opening);
    draft_free(&draft);
}

static enum status plan_move_to_qos(struct planner *planner, const struct move *move,
                                    struct error *error)
{
    struct plan *plan = planner->plan;
    const struct holder *account = snapshot_find_holder(plan->snapshot, move->account);
    const struct holder *qos = snapshot_find_qos(plan->snapshot, move->qos);
    /* With no TRES configured, it is the one that has the limit. */
    const struct rate rate = config_rate(plan->config, plan->snapshot,
                                         move->is_kept && holder_has_limit(qos) ? qos : account);
    const struct qos_budget budget = {plan->snapshot, account, qos, rate.tres};
    const size_t earlier_count = plan->change_count;
    if (!move->is_kept && check_qos_is_free_to_take(planner, &budget, error) != STATUS_OK)
        return STATUS_FAILED;
    if (!move->is_new &&
        shared_qos_check_known(buffer_text(&planner->shared), qos, error) != STATUS_OK)
        return STATUS_FAILED;
    add_qos_settings(planner, &budget, move->is_new);
    if (carry_left_over(plan, &budget, rate, move->is_kept, error) != STATUS_OK ||
        add_qos_lists(planner, &budget, error) != STATUS_OK)
        return STATUS_FAILED;
    move_pending_jobs(planner, &budget);
    if (!move->is_kept) {
        struct posting posting = posting_blank(POSTING_KEPT_IN, account->name);
        posting.text = qos->name;
        plan_add_posting(plan, posting);
        open_books(plan, &budget, rate);
    }
    if (move->is_kept && plan->change_count == earlier_count)
        plan->unchanged_count++;
    else
        nodecay_add_notes(plan, &budget);
    return STATUS_OK;
}

/* As in every plan. The settings keep their order. */
static void put_limits_first(struct plan *plan)
{
    if (plan->change_count == 0)
        return;
    const struct change *changes =
        arena_copy(&plan->arena, plan->changes, plan->change_count, sizeof *changes);
    size_t placed = 0;
    for (int takes_limits = 1; takes_limits >= 0; takes_limits--)
        for (size_t i = 0; i < plan->change_count; i++)
            if ((changes[i].kind == WRITE_LIMIT) == takes_limits)
                plan->changes[placed++] = changes[i];
}

static enum status check_source(const struct snapshot *snapshot, struct error *error)
{
    if (snapshot->cluster.writes_by_row)
        return fail(error, "slurmrestd cannot change QOS lists safely, so nodecay needs --source "
                           "libslurm, on a host with Slurm's commands");
    if (permission_check_qos(snapshot, error) != STATUS_OK)
        return STATUS_FAILED;
    if (*snapshot->cluster.books_problem)
        return fail(error, "the books cannot be read: %s", snapshot->cluster.books_problem);
    return STATUS_OK;
}

enum status plan_nodecay(struct source *source, const struct priced_snapshot *priced,
                         const struct nodecay *nodecay, struct plan **plan, struct error *error)
{
    if (nodecay->qos && nodecay->account_count > 1)
        return fail_usage(error, "each account needs a QOS of its own, so --qos takes one ACCOUNT");
    if (check_source(priced->snapshot, error) != STATUS_OK)
        return STATUS_FAILED;
    struct planner planner = {.source = source,
                              .plan = plan_begin(priced, CHANGE_NODECAY),
                              .after = snapshot_copy(priced->snapshot)};
    snapshot_release(planner.plan->snapshot);
    planner.plan->snapshot = planner.after;
    enum status status = STATUS_OK;
    for (size_t i = 0; status == STATUS_OK && i < nodecay->account_count; i++)
        status = add_move(&planner, nodecay->accounts[i], nodecay->qos, error);
    if (status == STATUS_OK) {
        add_blank_qos(&planner);
        status = shared_qos_survey(source, NULL, &planner.shared, error);
    }
    for (size_t i = 0; status == STATUS_OK && i < planner.move_count; i++)
        status = plan_move_to_qos(&planner, &planner.moves[i], error);
    put_limits_first(planner.plan);
    free(planner.moves);
    buffer_free(&planner.shared);
    return plan_end(planner.plan, status, plan);
}
