/* Practice mode: a sandbox that continues from a snapshot of a real cluster. */
#include "base/clock.h"
#include "cluster/job_of_run.h"
#include "source/sandbox/sandbox.h"
#include "source/sandbox/simulation.h"

#define DEFAULT_CALC_PERIOD_SECONDS (5 * MINUTE_SECONDS)

static void assume_policy(struct policy *policy, struct buffer *assumptions)
{
    if (!policy->is_known) {
        policy->is_known = true;
        policy->is_multifactor = true;
        policy->enforces_limits = true;
        policy->is_safe = false;
        policy->decay_half_life_seconds = 0;
        policy->reset_period = RESET_NONE;
        buffer_add_text(assumptions, "The cluster's policy is unknown: here jobs are killed at the "
                                     "limit, and usage never decays.\n");
    }
    if (policy->calc_period_seconds <= 0)
        policy->calc_period_seconds = DEFAULT_CALC_PERIOD_SECONDS;
    policy->private_usage = false;
    policy->private_jobs = false;
    policy->private_users = false;
}

static void clear_unknown_figures(struct holder *holder, struct arena *arena)
{
    struct counter *counters =
        arena_copy(arena, holder->counters.items, holder->counters.count, sizeof *counters);

    for (size_t i = 0; i < holder->counters.count; i++) {
        if (holder->limits != KNOWLEDGE_KNOWN)
            counters[i].limit_minutes = UNLIMITED;
        if (holder->usage != KNOWLEDGE_KNOWN)
            counters[i].used_seconds = 0;
    }
    holder->counters.items = counters;
    holder->limits = KNOWLEDGE_KNOWN;
    holder->usage = KNOWLEDGE_KNOWN;
}

static const char *row_kinds(size_t count)
{
    return count == 1 ? "account, user or QOS" : "accounts, users or QOS";
}

static void assume_figures(struct snapshot *state, struct buffer *assumptions)
{
    size_t unseen_limits = 0;
    size_t unseen_usage = 0;

    for (size_t i = 0; i < state->holder_count; i++) {
        struct holder *holder = &state->holders[i];

        unseen_limits += holder->limits != KNOWLEDGE_KNOWN;
        unseen_usage += holder->usage != KNOWLEDGE_KNOWN;
        if (holder->limits != KNOWLEDGE_KNOWN || holder->usage != KNOWLEDGE_KNOWN)
            clear_unknown_figures(holder, &state->arena);
    }
    if (unseen_limits > 0)
        buffer_format(assumptions, "Hidden or unknown limits count as none (%zu %s).\n",
                      unseen_limits, row_kinds(unseen_limits));
    if (unseen_usage > 0)
        buffer_format(assumptions, "Hidden or unknown usage starts at zero (%zu %s).\n",
                      unseen_usage, row_kinds(unseen_usage));
    state->cluster.unknown_reason = "";
}

struct source *sandbox_open(const struct snapshot *snapshot, int64_t speed,
                            struct buffer *assumptions)
{
    struct buffer unwanted = {0};
    struct buffer *notes = assumptions ? assumptions : &unwanted;
    struct snapshot *state = snapshot_copy(snapshot);

    buffer_add_text(notes, "Jobs run to their time limits, and no new ones arrive.\n");
    if (snapshot->policy.private_jobs || (snapshot->cluster.parts & PART_JOBS) == 0)
        buffer_add_text(notes, "Jobs that could not be seen are left out.\n");
    assume_policy(&state->policy, notes);
    assume_figures(state, notes);
    buffer_free(&unwanted);
    state->cluster.source = "practice";
    state->cluster.parts |= PART_ACCOUNTS | PART_JOBS | PART_POLICY | PART_VIEWER;
    state->cluster.writes_by_row = false;
    state->viewer.role = ROLE_ADMIN;
    state->job_count = 0;

    struct sandbox *sandbox = simulation_new(state, speed);

    sandbox->runs_known_from = date_midnight(sandbox->now, 0);
    for (size_t i = 0; i < snapshot->job_count; i++)
        scheduler_adopt(sandbox, &snapshot->jobs[i]);
    return &sandbox->source;
}

void sandbox_inherit_history(struct source *source, struct usage_history *days)
{
    struct sandbox *sandbox = (struct sandbox *)source;

    usage_history_free(&sandbox->inherited);
    sandbox->inherited = *days;
    *days = (struct usage_history){0};
}

void sandbox_inherit_run(struct source *source, const struct job_run *run)
{
    struct sandbox *sandbox = (struct sandbox *)source;
    struct arena *arena = &sandbox->state->arena;
    const struct job job = job_of_run(run);
    const struct workload *workload = scheduler_add_workload(sandbox, &job);

    *APPEND(sandbox->runs, sandbox->run_count) = (struct finished_run){
        .workload = workload,
        .label = arena_text(arena, run->label),
        .allocated = workload->job.tres,
        .id = run->id,
        .start_time = run->start_time,
        .end_time = run->end_time,
        .state = arena_text(arena, run->state),
        .nodes = arena_text(arena, run->nodes),
    };
}
