/* Jobs that got round a budget. */
#include <inttypes.h>

#include "query/doctor/checks.h"
#include "rules/enforcement/enforcement.h"

enum {
    MOST_NAMED_JOBS = 5
};

/* `safe` never lets the usage and the running jobs' remainder add up to more than the limit. */
static bool seek_overdrawn(void *context, const struct job_limit *limit)
{
    const struct counter *counter = &limit->counter;
    const bool is_overdrawn =
        limit->job_count > 0 && limit->holder->usage == KNOWLEDGE_KNOWN &&
        (counter->used_seconds / 60) + (counter->running_seconds / 60) > counter->limit_minutes;
    if (is_overdrawn)
        *(const struct holder **)context = limit->holder;
    return !is_overdrawn;
}

static const struct holder *overdrawn_by_time_min(const struct snapshot *snapshot,
                                                  const struct job *job)
{
    const struct holder *overdrawn = NULL;
    if (job->phase != PHASE_PENDING && job->time_min_minutes > 0 &&
        job->time_min_minutes < job->time_limit_minutes &&
        enforcement_usage_factor(snapshot, job) > 0)
        enforcement_each_limit(snapshot, job, seek_overdrawn, (void *)&overdrawn);
    return overdrawn;
}

void doctor_examine_jobs(const struct snapshot *snapshot, struct findings *findings)
{
    if (policy_enforcement(&snapshot->policy) != ENFORCEMENT_HOLDS)
        return;
    const struct job *first = NULL;
    struct buffer names = {0};
    size_t count = 0;
    for (size_t i = 0; i < snapshot->job_count; i++) {
        const struct job *job = &snapshot->jobs[i];
        const struct holder *overdrawn = overdrawn_by_time_min(snapshot, job);
        if (!overdrawn || ++count > MOST_NAMED_JOBS)
            continue;
        first = first ? first : job;
        buffer_separate(&names, ", ");
        buffer_format(&names, "%s (%s, on %s)", job->label, job->user, overdrawn->name);
    }
    if (count > MOST_NAMED_JOBS)
        buffer_format(&names, " and %zu more", count - MOST_NAMED_JOBS);
    struct arena *arena = &findings->arena;
    if (first)
        findings_add(
            findings,
            (struct finding){
                SEVERITY_WARNING, "time-min", "",
                arena_format(arena,
                             "started with --time-min, and may run over the budget: job%s %s",
                             text_plural(count), buffer_text(&names)),
                "safe checks only a job's --time-min, then gives it all of its --time and never "
                "kills it; only a job_submit plugin that refuses time_min closes this",
                arena_format(arena, "scontrol update JobId=%" PRIu32 " TimeLimit=%" PRIu64,
                             first->id,
                             ((uint64_t)first->elapsed_seconds / 60) + first->time_min_minutes),
                ""});
    buffer_free(&names);
}
