#include "query/jobs.h"

#include "rules/enforcement/enforcement.h"
#include "source/resizes.h"

static const struct field fields[] = {FIELD_NESTED(FIELD_JSON, NULL, resizes_answer, json, NULL)};
static const struct schema schema = SCHEMA_OF(resizes_answer, fields);

bool job_is_held(const struct job *job)
{
    return job->phase == PHASE_PENDING && enforcement_is_budget_reason(job->reason);
}

bool job_is_viewers(const struct snapshot *snapshot, const struct job *job)
{
    return text_equal_caseless(job->user, snapshot->viewer.user);
}

void job_counts_add(struct job_counts *counts, const struct priced_snapshot *priced,
                    const struct job *job)
{
    counts->pending += job->phase == PHASE_PENDING;
    counts->held += job_is_held(job);
    if (job->phase != PHASE_RUNNING)
        return;
    const struct job_cost cost = job_cost_of(priced, job);
    counts->running++;
    counts->money_per_hour =
        rate_has_price(&cost.rate)
            ? ratio_add(counts->money_per_hour, rate_value(&cost.rate, cost.per_hour))
            : RATIO_NONE;
}

struct job_counts job_counts_of_viewer(const struct priced_snapshot *priced)
{
    const struct snapshot *snapshot = priced->snapshot;
    struct job_counts counts = {.money_per_hour = ratio_whole(0)};
    for (size_t i = 0; i < snapshot->job_count; i++)
        if (job_is_viewers(snapshot, &snapshot->jobs[i]))
            job_counts_add(&counts, priced, &snapshot->jobs[i]);
    return counts;
}

static enum status run(struct source *source, const void *question, struct query_answer *answer,
                       struct error *error)
{
    const struct snapshot *snapshot = question;
    struct buffer json = {0};
    const enum status status =
        resizes_read(source, (struct job_range){snapshot->jobs, snapshot->job_count}, &json, error);
    ((struct resizes_answer *)answer->value)->json = arena_text(&answer->arena, buffer_text(&json));
    buffer_free(&json);
    return status;
}

static bool finish(struct query_answer *answer, const cJSON *json)
{
    char *text = memory_require(cJSON_PrintUnformatted(json));
    ((struct resizes_answer *)answer->value)->json = arena_text(&answer->arena, text);
    cJSON_free(text);
    return true;
}

const struct query query_resizes = {.schema = &schema, .run = run, .finish = finish};
