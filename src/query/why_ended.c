#include "query/why_ended.h"

#include "base/clock.h"
#include "cluster/job_of_run.h"
#include "cluster/schema.h"
#include "rules/usage.h"

/* The database's elapsed time may fall a little short of a time limit that was reached. */
#define SLACK_SECONDS 2

const char *budget_kill_word(enum budget_kill kill)
{
    static const char *const words[] = {[KILL_NO] = "no",
                                        [KILL_UNLIKELY] = "unlikely",
                                        [KILL_POSSIBLE] = "possible",
                                        [KILL_LIKELY] = "likely"};
    return words[kill];
}

static bool has_timed_out(const struct job_run *run)
{
    return run->start_time && text_equal(run->state, "TIMEOUT");
}

static int64_t limit_seconds(const struct job_run *run)
{
    return (int64_t)run->time_limit_minutes * MINUTE_SECONDS;
}

static bool has_timed_out_early(const struct job_run *run)
{
    return has_timed_out(run) &&
           (!run->time_limit_minutes || run->elapsed_seconds + SLACK_SECONDS < limit_seconds(run));
}

static struct job linked_job(const struct snapshot *snapshot, const struct job_run *run)
{
    struct job job = job_of_run(run);
    snapshot_link_job(snapshot, &job, run->partition);
    return job;
}

/* The first change since the run ended to a row that it was charged to; or NULL. */
static const struct transaction *later_change(const struct snapshot *snapshot,
                                              const struct job *job, int64_t end_time,
                                              const struct transaction_log *log)
{
    for (size_t i = 0; log && i < log->count; i++) {
        const struct transaction *change = &log->entries[i];
        const struct holder *holder = snapshot_find_holder(snapshot, change->holder);
        if (holder && change->time >= end_time && !change->adds_row &&
            snapshot_job_counts_for(snapshot, job, holder))
            return change;
    }
    return NULL;
}

static struct kill_verdict weigh_limits(const struct snapshot *snapshot, const struct job *job,
                                        int64_t end_time, const struct transaction_log *log,
                                        struct arena *arena)
{
    bool has_limit = false;
    bool may_have_fallen = snapshot->policy.reset_period != RESET_NONE;
    for (struct limit_walk walk = limit_walk_of(snapshot, job); limit_walk_next(&walk);) {
        const struct holder *holder = walk.limit.holder;
        const struct counter *counter = &walk.limit.counter;
        if (!enforcement_can_kill(snapshot, &walk.limit))
            continue;
        if (holder->usage == KNOWLEDGE_KNOWN &&
            counter->used_seconds / MINUTE_SECONDS >= counter->limit_minutes)
            return (struct kill_verdict){.kill = KILL_LIKELY,
                                         .holder = holder,
                                         .tres = counter->tres,
                                         .ground =
                                             arena_format(arena, "The %s budget of %s is spent.",
                                                          counter->tres, holder->name)};
        has_limit = true;
        may_have_fallen |= usage_half_life_seconds(&snapshot->policy, holder, counter->tres) > 0;
    }

    const struct transaction *change = later_change(snapshot, job, end_time, log);
    if (change)
        return (struct kill_verdict){
            .kill = KILL_LIKELY,
            .holder = snapshot_find_holder(snapshot, change->holder),
            .ground =
                arena_format(arena,
                             "No budget is spent now, but that of %s was changed %s "
                             "after the job ended.",
                             change->holder, duration_brief_text(change->time - end_time).text)};
    if (!enforcement_sees_all(snapshot, job))
        return (struct kill_verdict){.kill = KILL_POSSIBLE,
                                     .ground = "Not every budget above it is known to you."};
    if (has_limit && may_have_fallen)
        return (struct kill_verdict){
            .kill = KILL_POSSIBLE,
            .ground = "No budget is spent now, but usage here decays or is reset."};
    if (!log)
        return (struct kill_verdict){
            .kill = KILL_POSSIBLE,
            .ground = "No budget is spent now; whether one was raised since is not known."};
    return (struct kill_verdict){.kill = KILL_UNLIKELY,
                                 .ground =
                                     "No budget is spent now, and none has been changed since."};
}

struct kill_verdict kill_verdict_of(const struct snapshot *snapshot, const struct job_run *run,
                                    const struct transaction_log *log, struct arena *arena)
{
    const enum enforcement enforcement = policy_enforcement(&snapshot->policy);
    const struct job job = linked_job(snapshot, run);
    struct kill_verdict verdict = {.kill = KILL_UNLIKELY,
                                   .ground = "As Slurm is set up now, budgets kill no jobs."};
    if (!has_timed_out_early(run))
        verdict = (struct kill_verdict){.kill = KILL_NO, .ground = ""};
    else if (enforcement == ENFORCEMENT_KILLS || enforcement == ENFORCEMENT_UNKNOWN)
        verdict = weigh_limits(snapshot, &job, run->end_time, log, arena);
    verdict.sees_all = enforcement_sees_all(snapshot, &job);
    return verdict;
}

static bool says_more(const struct job_run *run, const struct job_run *other)
{
    /* A run that timed out and was requeued is not how its job ended. */
    if (has_timed_out(run) != has_timed_out(other) && !text_equal(run->label, other->label))
        return has_timed_out(run);
    return run->end_time >= other->end_time;
}

static enum status take_run(void *context, const struct job_run *run, struct error *error)
{
    struct ended_job *job = context;
    if (!run->end_time)
        return fail(error, "the database does not have its end yet");
    run_store_add(&job->runs, run, 0);
    if (!job->last.label || says_more(run, &job->last)) {
        job->last = *run;
        schema_adopt(&schema_job_run, &job->last, &job->arena);
    }
    return STATUS_OK;
}

enum status ended_job_read(struct source *source, const char *id, struct ended_job *job,
                           struct error *error)
{
    const struct job_run_request request = {.job_ids = id, .wants_edits = true};
    if (source_job_runs(source, &request, take_run, job, error) != STATUS_OK)
        return STATUS_FAILED;
    return job->runs.count > 0 ? STATUS_OK : fail(error, "the database shows no such job");
}

void ended_job_judge(struct ended_job *job, struct source *source,
                     const struct priced_snapshot *priced)
{
    struct run_costs *costs = run_costs_open(source, priced);
    for (size_t i = 0; i < job->runs.count; i++) {
        const struct job_run run = run_store_at(&job->runs, i);
        const struct costed_run costed = run_costs_of(costs, &run);
        run_totals_add(&job->totals, &costed);
        job->is_edited = job->is_edited || run.is_edited;
    }
    run_costs_close(costs);

    struct transaction_log log = {0};
    struct error unreadable;
    const bool has_log =
        has_timed_out_early(&job->last) &&
        source_transactions(source, job->last.end_time, &log, &unreadable) == STATUS_OK;
    job->verdict =
        kill_verdict_of(priced->snapshot, &job->last, has_log ? &log : NULL, &job->arena);
    transaction_log_free(&log);
}

void ended_job_free(struct ended_job *job)
{
    run_store_free(&job->runs);
    arena_free(&job->arena);
    *job = (struct ended_job){0};
}

static const char *headline(struct ended_job *job)
{
    const struct job_run *run = &job->last;
    const struct kill_verdict *verdict = &job->verdict;
    if (verdict->kill == KILL_LIKELY)
        return arena_format(&job->arena, "has ended, and was likely killed by the budget of %s",
                            verdict->holder->name);
    if (verdict->kill == KILL_POSSIBLE)
        return "has ended, and may have been killed by a budget";
    if (verdict->kill == KILL_UNLIKELY)
        return "timed out early, but a budget is unlikely to be the cause";
    if (has_timed_out(run))
        return "reached its own time limit; no budget killed it";
    return arena_format(&job->arena, "has ended as %s%s; no budget killed it", run->state,
                        run->start_time ? "" : " without starting");
}

static void add_line(struct explanation *result, const char *label, const char *text)
{
    result->lines[result->count++] = (struct explanation_line){label, text, false};
}

static const char *cost_text(struct ended_job *job)
{
    const uint64_t count = job->runs.count;
    const struct short_text refunded = run_totals_refunded_text(&job->totals);
    return arena_format(
        &job->arena, "%s to %s%s%s%s%s.%s", run_totals_cost_text(&job->totals).text,
        job->last.account,
        count > 1 ? text_short(", for all %s runs", text_grouped(count).text).text : "",
        *refunded.text ? "; " : "", refunded.text, *refunded.text ? " of that was given back" : "",
        job->is_edited ? " Its record was edited after it ran." : "");
}

struct explanation ended_job_explanation(struct ended_job *job)
{
    const struct job_run *run = &job->last;
    const struct kill_verdict *verdict = &job->verdict;
    struct arena *arena = &job->arena;
    struct explanation result = {.headline = headline(job)};
    add_line(&result, "Ended",
             arena_format(arena, "%s, as %s", date_time_text(run->end_time).text, run->state));
    if (run->start_time)
        add_line(
            &result, "Ran",
            arena_format(arena, "%s%s%s", duration_text(run->elapsed_seconds).text,
                         run->time_limit_minutes ? " of its time limit of " : "",
                         run->time_limit_minutes ? duration_text(limit_seconds(run)).text : ""));
    add_line(&result, "Cost", cost_text(job));
    if (verdict->kill == KILL_NO)
        return result;

    add_line(&result, "Why",
             arena_format(arena, "Slurm says only TIMEOUT when a budget ends a job. %s",
                          verdict->ground));
    if (verdict->kill != KILL_LIKELY)
        add_line(&result, "Or else",
                 "A reservation's end, GrpWall and MaxTRESMinsPerJob also end jobs early. "
                 "slurmctld's log names the cause.");
    return result;
}
