#include "source/resizes.h"

#include "base/text.h"
#include "cluster/json.h"
#include "rules/billing/tres_sum.h"

#define MOST_JOBS 20

struct earlier_runs {
    const struct job *job;
    struct tres_sum seconds;
    bool has_latest;
};

static enum status add_run(void *context, const struct job_run *run, struct error *error)
{
    (void)error;
    struct earlier_runs *runs = context;
    const struct job *job = runs->job;
    if (!text_equal(run->label, job->label) || run->start_time < job->start_time ||
        run->end_time < run->start_time || run->end_time > job->resize_time)
        return STATUS_OK;
    tres_sum_add_list(&runs->seconds, run->allocated, (uint64_t)(run->end_time - run->start_time));
    runs->has_latest = runs->has_latest || run->end_time == job->resize_time;
    return STATUS_OK;
}

static enum status add_job(struct source *source, const struct job *job, cJSON *list,
                           struct error *error)
{
    struct arena arena = {0};
    struct earlier_runs runs = {job, {.arena = &arena}, false};
    const struct job_run_request request = {.starts = job->start_time,
                                            .ends = job->resize_time + 1,
                                            .accounts = job->account,
                                            .users = job->user};
    const enum status status = source_job_runs(source, &request, add_run, &runs, error);
    struct buffer seconds = {0};
    tres_list_format(tres_sum_list(&runs.seconds), &seconds);
    if (status == STATUS_OK && runs.has_latest) {
        cJSON *item = cJSON_CreateObject();
        cJSON_AddNumberToObject(item, "id", job->id);
        cJSON_AddNumberToObject(item, "resize_time", (double)job->resize_time);
        cJSON_AddStringToObject(item, "tres", buffer_text(&seconds));
        cJSON_AddItemToArray(list, item);
    }
    buffer_free(&seconds);
    arena_free(&arena);
    return status;
}

enum status resizes_read(struct source *source, struct job_range jobs, struct buffer *text,
                         struct error *error)
{
    cJSON *list = memory_require(cJSON_CreateArray());
    enum status status = STATUS_OK;
    for (size_t i = 0, asked = 0; status == STATUS_OK && i < jobs.count && asked < MOST_JOBS; i++) {
        if (!job_was_resized(&jobs.first[i]))
            continue;
        status = add_job(source, &jobs.first[i], list, error);
        asked++;
    }
    json_add_and_delete(list, text);
    return status;
}

static bool has_number(const cJSON *item, const char *key, uint64_t wanted)
{
    uint64_t number = 0;
    return json_to_uint64(cJSON_GetObjectItem(item, key), &number) && number == wanted;
}

struct tres_list resizes_find(const char *text, const struct job *job, struct arena *arena)
{
    struct tres_list seconds = {0};
    cJSON *list = job_was_resized(job) ? cJSON_Parse(text) : NULL;
    const cJSON *item = NULL;
    struct error unused;
    cJSON_ArrayForEach(item, list)
    {
        if (has_number(item, "id", job->id) &&
            has_number(item, "resize_time", (uint64_t)job->resize_time) &&
            tres_list_parse(json_text(item, "tres"), arena, &seconds, &unused) != STATUS_OK)
            seconds = (struct tres_list){0};
    }
    cJSON_Delete(list);
    return seconds;
}
