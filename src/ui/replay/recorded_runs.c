#include "ui/replay/recorded_runs.h"

#include <inttypes.h>

#include "cluster/json.h"
#include "query/ended_jobs.h"
#include "rules/usage.h"
#include "source/sandbox/sandbox.h"

struct giving {
    const struct recording *recording;
    const struct snapshot *snapshot;
    struct source *sandbox;
    struct name_index seen; /* by label and start */
    struct arena arena;
    size_t count;
};

/* A list keeps the minutes that were charged, from which the allocation follows. */
static bool charged_count(const struct snapshot *snapshot, const struct ended_run *run,
                          uint64_t *count)
{
    const double factor = usage_factor_of_qos(snapshot_find_qos(snapshot, run->qos));
    const struct ratio minutes =
        ratio_multiply(ratio_of(run->end_time - run->start_time, 60), ratio_from_double(factor));

    return ratio_to_count(ratio_divide(run->minutes, minutes), ROUND_NEAREST, count);
}

static void give_run(struct giving *giving, const struct ended_run *run)
{
    const char *key = arena_format(&giving->arena, "%s %" PRIu32, run->label, run->start_time);
    const bool is_new = name_index_get(&giving->seen, key) == NO_INDEX;
    const char *label = run->label;
    struct job_selector job;
    struct tres_count allocated[3] = {{"cpu", run->cpus}};
    size_t count = 1;

    name_index_put(&giving->seen, key, 0);
    if (!is_new || run->end_time <= run->start_time ||
        run->end_time > giving->snapshot->cluster.taken_at || ratio_sign(run->returned_share) > 0 ||
        !job_selector_next(&label, &job))
        return;
    if (run->gpus > 0)
        allocated[count++] = (struct tres_count){"gres/gpu", run->gpus};
    if (!text_list_has("cpu,gres/gpu", run->tres) &&
        charged_count(giving->snapshot, run, &allocated[count].count))
        allocated[count++].tres = run->tres;
    sandbox_inherit_run(giving->sandbox, &(struct job_run){.label = run->label,
                                                           .id = job.id,
                                                           .user = run->user,
                                                           .account = run->account,
                                                           .partition = run->partition,
                                                           .qos = run->qos,
                                                           .state = run->state,
                                                           .nodes = run->nodes,
                                                           .start_time = run->start_time,
                                                           .end_time = run->end_time,
                                                           .allocated = {allocated, count}});
    giving->count++;
}

/* A damaged list is passed over: the replay says so when it gets there. */
static void give_listed(struct giving *giving, const struct record *record)
{
    cJSON *body = NULL;
    struct query_answer answer;
    struct error ignored;

    if (record->kind != RECORD_ANSWER || !text_starts_with(record->name, "ended-") ||
        recording_body(giving->recording, record, &body, &ignored) != STATUS_OK)
        return;
    (void)query_parse(&query_ended_jobs, json_text(body, "text"), &answer, &ignored);

    const struct ended_jobs_answer *ended = answer.value;

    for (size_t i = 0; i < ended->run_count; i++)
        give_run(giving, &ended->runs[i]);
    query_answer_free(&query_ended_jobs, &answer);
    cJSON_Delete(body);
}

size_t recorded_runs_give(const struct recording *recording, size_t position,
                          const struct snapshot *snapshot, struct source *sandbox)
{
    const struct record *records = recording->records;
    struct giving giving = {.recording = recording, .snapshot = snapshot, .sandbox = sandbox};

    /* The latest list before the position knows best what had been refunded. */
    for (size_t i = position; i-- > 0 && records[i].kind != RECORD_SOURCE;)
        give_listed(&giving, &records[i]);
    for (size_t i = position; i < recording->record_count && records[i].kind != RECORD_SOURCE; i++)
        give_listed(&giving, &records[i]);
    name_index_free(&giving.seen);
    arena_free(&giving.arena);
    return giving.count;
}
