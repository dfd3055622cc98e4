#include "change/gate.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "change/drift.h"
#include "change/preview.h"
#include "change/undo.h"
#include "journal/journal_access.h"
#include "journal/settle.h"

#define REASON_MAX_BYTES 2000
#define KEY_MAX_BYTES 200
#define JOBS_IN_MESSAGE 20

/* One order on its way through, while the journal is locked. */
struct passage {
    const struct gate_order *order;
    const struct snapshot *fresh;
    struct journal_entry entry;
    struct arena arena;
};

static bool names_job(const struct effect *effect, uint32_t id)
{
    for (size_t i = 0; i < effect->job_count && fate_is_deadly(effect->jobs[i].fate); i++) {
        if (effect->jobs[i].job->id == id)
            return true;
    }
    return false;
}

/* The jobs that die by `effect`, but for those in `named` (which may be NULL). Gives the count. */
static size_t add_dying_jobs(const struct effect *effect, const struct effect *named, size_t most,
                             struct buffer *text)
{
    size_t count = 0;
    for (size_t i = 0; i < effect->job_count && fate_is_deadly(effect->jobs[i].fate); i++) {
        const struct job *job = effect->jobs[i].job;
        if ((named && names_job(named, job->id)) || ++count > most)
            continue;
        buffer_separate(text, ",");
        buffer_add_text(text, job->label);
    }
    if (count > most)
        buffer_format(text, " and %zu more", count - most);
    return count;
}

enum status gate_check_order(const struct gate_order *order, struct error *error)
{
    if (order->is_readonly)
        return fail(error, "read-only mode: nothing is changed");
    if (order->reason && strlen(order->reason) > REASON_MAX_BYTES)
        return fail(error, "the reason is longer than %d bytes", REASON_MAX_BYTES);
    if (order->key && (!*order->key || strlen(order->key) > KEY_MAX_BYTES))
        return fail(error, "--id takes a key of 1 to %d bytes", KEY_MAX_BYTES);
    /* The journal would keep another key, and a rerun would not find it. */
    if (order->key && !text_is_utf8(order->key))
        return fail(error, "--id takes a key in UTF-8");
    return order->plan->change_count > 0 ? journal_check(order->journal, error) : STATUS_OK;
}

static enum status check_consent(const struct gate_order *order, struct error *error)
{
    const struct plan *plan = order->plan;
    if (plan_resets_usage(plan) && !order->allows_reset)
        return fail(error, "a reset of usage cannot be undone: confirm it with --confirm %s",
                    plan_name_to_type(plan));
    if (!effect_is_deadly(&plan->effect) || order->allows_kills)
        return STATUS_OK;
    struct buffer jobs = {0};
    size_t count = add_dying_jobs(&plan->effect, NULL, JOBS_IN_MESSAGE, &jobs);
    if (count > 0)
        error_format(error, "refused: this may kill job%s %s; add --allow-kill to go on",
                     text_plural(count), buffer_text(&jobs));
    else
        error_format(error,
                     "refused: this may kill jobs that you cannot see; add --allow-kill to go on");
    buffer_free(&jobs);
    return STATUS_FAILED;
}

static enum status check_no_new_victims(const struct passage *passage, struct error *error)
{
    const struct plan *plan = passage->order->plan;
    struct effect now = plan_effect_on(plan, passage->fresh);
    struct buffer jobs = {0};
    size_t count = add_dying_jobs(&now, &plan->effect, JOBS_IN_MESSAGE, &jobs);
    enum status status = STATUS_OK;
    if (count > 0)
        status =
            fail(error,
                 "by now this may kill job%s %s, which the plan did not name; make the plan again",
                 text_plural(count), buffer_text(&jobs));
    else if (now.is_blind && !plan->effect.is_blind)
        status = fail(error, "the running jobs can no longer be seen");
    buffer_free(&jobs);
    effect_free(&now);
    return status;
}

/* Copies the request's values to the plan. True if that takes a lowered limit further down. */
static bool adopt_values(struct plan *plan, const struct write_request *request)
{
    bool goes_deeper = false;
    for (size_t i = 0; i < plan->change_count; i++) {
        const struct write_item *item = &request->items[i];
        struct change *change = &plan->changes[i];
        if (change->kind != WRITE_LIMIT)
            continue;
        if (item->new_minutes < change->new_minutes && item->new_minutes < item->old_minutes)
            goes_deeper = true;
        change->old_minutes = item->old_minutes;
        change->new_minutes = item->new_minutes;
    }
    return goes_deeper;
}

/* An unattended raise, lower or move starts from the fresh limit, and then from the locked one. */
static enum status make_relative(const struct passage *passage, struct write_request *request,
                                 struct error *error)
{
    struct plan *plan = passage->order->plan;
    for (size_t i = 0; i < plan->change_count; i++) {
        const struct change *change = &plan->changes[i];
        struct write_item *item = &request->items[i];
        const struct holder *holder = snapshot_find_holder(passage->fresh, change->holder);
        uint64_t fresh_minutes = holder_counter(holder, item->tres).limit_minutes;
        /* A percentage of another value is another amount, so it cannot simply be added. */
        item->is_relative = plan->amount.unit != AMOUNT_PERCENT;
        if (plan->action == CHANGE_MOVE) {
            if (write_item_compare_limit(item, fresh_minutes, error) != STATUS_OK)
                return STATUS_FAILED;
            continue;
        }
        item->old_minutes = fresh_minutes;
        if (plan_new_limit(plan->action, &change->rate, item->old_minutes, plan->amount,
                           &item->new_minutes, error) != STATUS_OK)
            return fail_within(error, "%s", change->holder);
    }
    adopt_values(plan, request);
    return STATUS_OK;
}

static void save_counters(struct passage *passage)
{
    const struct plan *plan = passage->order->plan;
    const struct snapshot *fresh = passage->fresh;
    struct saved_counter *saved = NULL;
    size_t count = 0;
    for (size_t i = 0; i < plan->change_count; i++) {
        const struct holder *top = snapshot_find_holder(fresh, plan->changes[i].holder);
        if (!top || plan->changes[i].kind != WRITE_USAGE_RESET)
            continue;
        for (const struct holder *holder = top; holder < fresh->holders + top->subtree_end;
             holder++) {
            for (size_t j = 0; j < holder->counters.count; j++) {
                const struct counter *counter = &holder->counters.items[j];
                if (counter->used_seconds > 0)
                    *APPEND(saved, count) =
                        (struct saved_counter){holder->name, counter->tres, counter->used_seconds};
            }
        }
    }
    passage->entry.counters = arena_copy(&passage->arena, saved, count, sizeof *saved);
    passage->entry.counter_count = count;
    free(saved);
}

/* The user is the one whom Slurm sees; behind them may stand sudo's caller, or a token's bearer. */
static void identify_author(struct passage *passage)
{
    struct journal_entry *entry = &passage->entry;
    const char *login = arena_text(&passage->arena, journal_access_name(geteuid()).text);
    /* Anyone can set the variable. */
    const char *behind = geteuid() == 0 ? getenv("SUDO_USER") : NULL;
    if (!behind || !*behind)
        behind = login;
    if (!*entry->user)
        entry->user = login;
    if (!text_equal(behind, entry->user))
        entry->sudo_user = behind;
    char host[256] = "";
    if (gethostname(host, sizeof host - 1) == 0)
        entry->host = arena_text(&passage->arena, host);
}

static int64_t source_time(const struct source *source, const struct passage *passage)
{
    return source->is_simulated ? passage->fresh->cluster.taken_at : clock_now();
}

static void draft_entry(const struct source *source, struct passage *passage, uint64_t number)
{
    const struct gate_order *order = passage->order;
    const struct plan *plan = order->plan;
    struct buffer jobs = {0};
    add_dying_jobs(&plan->effect, NULL, SIZE_MAX, &jobs);
    passage->entry = (struct journal_entry){
        .number = number,
        .time = source_time(source, passage),
        .cluster = plan->snapshot->cluster.name,
        .user = passage->fresh->viewer.user,
        .sudo_user = "",
        .host = "",
        .action = plan->action,
        .reason = order->reason ? order->reason : "",
        .key = order->key ? order->key : "",
        .command = order->key && order->command ? order->command : "",
        .undoes = plan->undoes,
        .jobs = arena_text(&passage->arena, buffer_text(&jobs)),
        .changes = plan->changes,
        .change_count = plan->change_count,
        .message = "",
    };
    buffer_free(&jobs);
    if (!source->is_simulated)
        identify_author(passage);
    save_counters(passage);
}

static enum status check_giver_has_enough(const struct passage *passage, struct error *error)
{
    const struct plan *plan = passage->order->plan;
    if (plan->action != CHANGE_MOVE)
        return STATUS_OK;
    const struct change *giver = &plan->changes[0];
    const struct holder *holder = snapshot_find_holder(passage->fresh, giver->holder);
    if (giver->new_minutes >= holder_counter(holder, giver->rate.tres).used_seconds / 60)
        return STATUS_OK;
    return fail(error, "by now that is more than %s has left", giver->holder);
}

static enum status before_change(void *context, const struct write_request *request,
                                 struct error *error)
{
    struct passage *passage = context;
    bool goes_deeper = adopt_values(passage->order->plan, request);
    if (check_giver_has_enough(passage, error) != STATUS_OK ||
        (goes_deeper && check_no_new_victims(passage, error) != STATUS_OK))
        return STATUS_FAILED;
    return journal_add_intent(passage->order->journal, &passage->entry, error);
}

static void record_outcome(const struct source *source, struct passage *passage, enum status status,
                           struct gate_receipt *receipt, struct error *error)
{
    struct journal_entry *entry = &passage->entry;
    receipt->entry = entry->number;
    entry->outcome_time = source_time(source, passage);
    entry->outcome = status == STATUS_OK          ? OUTCOME_APPLIED
                     : status == STATUS_UNCERTAIN ? OUTCOME_UNKNOWN
                                                  : OUTCOME_FAILED;
    entry->message = status == STATUS_OK ? "" : error->message;
    if (journal_add_outcome(passage->order->journal, entry, &receipt->unrecorded) != STATUS_OK)
        error_format(&receipt->unrecorded,
                     "the outcome of entry %" PRIu64 " is not in the journal: %s; the next start "
                     "will add it",
                     entry->number, receipt->unrecorded.message);
    if (status == STATUS_UNCERTAIN)
        error_format(error,
                     "%s; do not repeat it: `budgettop log` will find out what became of entry "
                     "%" PRIu64,
                     error->message, entry->number);
}

static enum status write_plan(struct source *source, struct passage *passage, uint64_t number,
                              struct gate_receipt *receipt, struct error *error)
{
    const struct gate_order *order = passage->order;
    struct plan *plan = order->plan;
    bool is_relative =
        order->is_unattended && (plan->action == CHANGE_RAISE || plan->action == CHANGE_LOWER ||
                                 plan->action == CHANGE_MOVE);
    struct write_request request =
        change_request(plan->changes, plan->change_count, plan->snapshot, &passage->arena);
    if ((is_relative && make_relative(passage, &request, error) != STATUS_OK) ||
        check_no_new_victims(passage, error) != STATUS_OK)
        return STATUS_FAILED;

    draft_entry(source, passage, number);
    request.before_change = before_change;
    request.context = passage;
    journal_mark(order->journal);
    if (order->before_write)
        order->before_write();
    enum status status = source_write(source, &request, error);
    if (status == STATUS_OK)
        adopt_values(plan, &request);
    if (journal_has_grown(order->journal))
        record_outcome(source, passage, status, receipt, error);
    return status;
}

enum status gate_check_key(const struct journal_entries *entries, const char *cluster,
                           const struct gate_order *order, struct gate_receipt *receipt,
                           struct error *error)
{
    const char *key = order->key;
    const struct journal_entry *entry = key ? entries_find_key(entries, cluster, key) : NULL;
    if (!entry)
        return STATUS_OK;
    if (*entry->command && order->command && !text_equal_caseless(entry->command, order->command))
        return fail(error, "--id %s was used for another change: entry %" PRIu64 ", %s", key,
                    entry->number, entry->command);
    if (entry->outcome != OUTCOME_APPLIED)
        return fail_uncertain(
            error, "--id %s is entry %" PRIu64 ", whose outcome is %s; it is not repeated", key,
            entry->number, outcome_word(entry->outcome));
    receipt->entry = entry->number;
    receipt->was_repeat = true;
    return STATUS_OK;
}

static enum status check_plan_still_holds(struct source *source, const struct passage *passage,
                                          const struct journal_entries *entries,
                                          struct error *error)
{
    const struct plan *plan = passage->order->plan;
    const struct snapshot *fresh = passage->fresh;
    if (drift_check_meaning(plan, fresh, error) != STATUS_OK ||
        (!passage->order->is_unattended && drift_check_figures(plan, fresh, error) != STATUS_OK))
        return fail(error, "%s since the plan was made", error->message);
    if (!source->is_simulated && drift_check_site_file(plan, fresh, error) != STATUS_OK)
        return STATUS_FAILED;
    if (plan->undoes && !plan->is_undo_checked)
        return undo_check_with_slurm(source, entries, plan, error);
    return STATUS_OK;
}

static enum status pass_locked(struct source *source, struct passage *passage,
                               struct journal_entries *entries, struct gate_receipt *receipt,
                               struct error *error)
{
    const struct gate_order *order = passage->order;
    if (journal_read(order->journal, entries, error) != STATUS_OK)
        return STATUS_FAILED;
    if (entries->newer_lines > 0)
        return fail(error, "the journal has entries from a later budgettop; use that release");

    /* Now, before this write covers their traces. One that stays open is no bar to others. */
    struct buffer news = {0};
    struct error ignored;
    settle_entries(source, order->journal, passage->fresh, entries, &news, &ignored);
    buffer_free(&news);

    enum status status =
        gate_check_key(entries, order->plan->snapshot->cluster.name, order, receipt, error);
    if (status != STATUS_OK || receipt->was_repeat)
        return status;
    status = check_plan_still_holds(source, passage, entries, error);
    if (status == STATUS_OK)
        status = write_plan(source, passage, entries_next_number(entries), receipt, error);
    /* Only here is that known: a row that is refused may follow one that has landed. */
    if (status == STATUS_FAILED)
        error_format(error, "%s; nothing was changed", error->message);
    return status;
}

enum status gate_apply(struct source *source, const struct gate_order *order,
                       struct gate_receipt *receipt, struct error *error)
{
    *receipt = (struct gate_receipt){0};
    if (gate_check_order(order, error) != STATUS_OK || check_consent(order, error) != STATUS_OK)
        return STATUS_FAILED;
    if (order->plan->change_count == 0)
        return STATUS_OK;
    if (journal_lock(order->journal, error) != STATUS_OK)
        return STATUS_FAILED;

    struct snapshot *fresh = NULL;
    struct read_request request = {.parts = PLAN_PARTS};
    enum status status = source_read(source, &request, &fresh, error);
    if (status == STATUS_OK) {
        struct passage passage = {.order = order, .fresh = fresh};
        struct journal_entries entries = {0};
        status = pass_locked(source, &passage, &entries, receipt, error);
        entries_free(&entries);
        arena_free(&passage.arena);
        snapshot_release(fresh);
    }
    journal_unlock(order->journal);
    return status;
}

enum status gate_task(struct source *source, void *order, struct buffer *answer,
                      struct error *error)
{
    struct gate_receipt receipt;
    enum status status = gate_apply(source, order, &receipt, error);
    buffer_add(answer, &receipt, sizeof receipt);
    if (status == STATUS_OK)
        preview_add_summary(((const struct gate_order *)order)->plan, answer);
    return status;
}

const char *gate_task_answer(const struct buffer *answer, struct gate_receipt *receipt)
{
    *receipt = (struct gate_receipt){0};
    /* A task that died has no answer. */
    if (answer->length < sizeof *receipt)
        return "";
    memcpy(receipt, answer->bytes, sizeof *receipt);
    return answer->bytes + sizeof *receipt;
}
