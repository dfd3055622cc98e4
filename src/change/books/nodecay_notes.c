/* What moving a budget into a QOS loses, and what it leaves open. */
#include "change/books/nodecay.h"
#include "rules/access.h"
#include "rules/usage.h"

#define MOST_NAMES 5

/* "a, b, c and 4 more" */
struct name_list {
    struct buffer text;
    size_t count;
};

static void list_add(struct name_list *list, const char *name)
{
    if (++list->count > MOST_NAMES)
        return;
    buffer_separate(&list->text, ", ");
    buffer_add_text(&list->text, name);
}

/* Frees the list's own memory. */
static const char *list_text(struct name_list *list, struct arena *arena)
{
    if (list->count > MOST_NAMES)
        buffer_format(&list->text, " and %zu more", list->count - MOST_NAMES);
    const char *text = arena_text(arena, buffer_text(&list->text));
    buffer_free(&list->text);
    return text;
}

static bool has_limit(const struct qos_budget *budget, const struct holder *holder)
{
    return holder_counter(holder, budget->tres).limit_minutes != UNLIMITED;
}

static void note_masked_limits(struct plan *plan, const struct qos_budget *budget)
{
    const struct snapshot *snapshot = budget->snapshot;
    if (!has_limit(budget, budget->account) && !has_limit(budget, budget->qos)) {
        plan_add_note(plan, LINE_WARNING,
                      "%s has no %s budget yet. Give it one with budgettop grant add, or set.",
                      budget->account->name, budget->tres);
        return;
    }
    struct name_list masked = {0};
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *row = &snapshot->holders[i];
        if (row != budget->account && has_limit(budget, row) &&
            (snapshot_is_within(snapshot, budget->account, row) || qos_budget_covers(budget, row)))
            list_add(&masked, row->name);
    }
    plan_add_note(
        plan, masked.count ? LINE_WARNING : LINE_PLAIN,
        "The %s limits of parents, sub-accounts and users no longer bind the jobs of %s%s%s.",
        budget->tres, budget->account->name, masked.count ? ": " : "",
        list_text(&masked, &plan->arena));
    const struct partition *partition = qos_budget_masking_partition(budget);
    if (partition)
        plan_add_note(plan, LINE_WARNING,
                      "Nor does that of a partition's QOS, such as %s in %s, which would otherwise "
                      "let jobs run on a spent budget.",
                      partition->qos, partition->name);
}

static void note_lost_qos(struct plan *plan, const struct qos_budget *budget)
{
    const struct snapshot *snapshot = budget->snapshot;
    struct buffer lost = {0};
    struct name_list below = {0};
    for (const struct holder *row = budget->account;
         row < snapshot->holders + budget->account->subtree_end; row++) {
        if (!qos_budget_covers(budget, row))
            continue;
        qos_budget_add_others(budget, row, false, &lost);
        if (row != budget->account && row->key.kind == HOLDER_ACCOUNT)
            list_add(&below, row->name);
    }
    if (below.count > 0)
        plan_add_note(plan, LINE_WARNING, "The accounts under it move to that QOS too: %s.",
                      list_text(&below, &plan->arena));
    if (lost.length > 0)
        plan_add_note(
            plan, LINE_WARNING,
            "%s can no longer use QOS %s. Priority, preemption and limits set there do not "
            "carry over: give %s those that it needs, with sacctmgr. undo cannot reverse this.",
            budget->account->name, buffer_text(&lost), budget->qos->key.qos);
    buffer_free(&lost);
    const double old_factor = usage_factor_of_qos(
        snapshot_find_qos(snapshot, access_usual_qos(snapshot, budget->account)));
    if (old_factor != usage_factor_of_qos(budget->qos))
        plan_add_note(plan, LINE_WARNING, "Its jobs are charged with UsageFactor %g, no longer %g.",
                      usage_factor_of_qos(budget->qos), old_factor);
}

static void note_closed_partitions(struct plan *plan, const struct qos_budget *budget)
{
    const struct snapshot *snapshot = budget->snapshot;
    const char *usual = access_usual_qos(snapshot, budget->account);
    struct name_list closed = {0};
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        const struct partition *partition = &snapshot->partitions[i];
        if (access_admits_account(snapshot, partition, budget->account->name) &&
            access_admits_qos(partition, usual) &&
            !access_admits_qos(partition, budget->qos->key.qos))
            list_add(&closed, partition->name);
    }
    if (closed.count > 0)
        plan_add_note(plan, LINE_DANGER,
                      "Its jobs cannot run in %s until AllowQos or DenyQos there admits %s.",
                      list_text(&closed, &plan->arena), budget->qos->key.qos);
}

static void note_running_jobs(struct plan *plan, const struct qos_budget *budget)
{
    const struct snapshot *snapshot = budget->snapshot;
    struct name_list running = {0};
    for (size_t i = 0; i < snapshot->job_count; i++) {
        const struct job *job = &snapshot->jobs[i];
        if (job->phase != PHASE_PENDING && !snapshot_job_counts_for(snapshot, job, budget->qos) &&
            qos_budget_covers(budget, snapshot_holder_at(snapshot, job->holder)))
            list_add(&running, job->label);
    }
    if (running.count > 0)
        plan_add_note(
            plan, LINE_WARNING,
            "Running jobs stay in their old QOS, and what they use from now on is not taken "
            "from this budget: %s.",
            list_text(&running, &plan->arena));
}

static void note_policy(struct plan *plan, const struct qos_budget *budget)
{
    const struct policy *policy = &budget->snapshot->policy;
    if (policy->allows_any_qos)
        plan_add_note(plan, LINE_DANGER,
                      "AccountingStorageEnforce lacks qos, so any job can leave this budget, or "
                      "spend it, with --qos.");
    if (policy->reset_period != RESET_NONE)
        plan_add_note(plan, LINE_WARNING, "PriorityUsageResetPeriod still zeroes the usage of %s.",
                      budget->qos->name);
}

void nodecay_add_notes(struct plan *plan, const struct qos_budget *budget)
{
    plan_add_note(plan, LINE_PLAIN, "The budget of %s is kept in %s, whose usage does not decay.",
                  budget->account->name, budget->qos->name);
    note_masked_limits(plan, budget);
    note_lost_qos(plan, budget);
    note_closed_partitions(plan, budget);
    note_running_jobs(plan, budget);
    note_policy(plan, budget);
}
