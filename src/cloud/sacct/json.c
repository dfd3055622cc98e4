#include "cloud/sacct/json.h"

#include <inttypes.h>

#include "cluster/json.h"

/* By keys joined with dots. NULL if it is absent. */
static const cJSON *item_at(const cJSON *item, const char *path)
{
    for (struct span rest = span_of(path); item != NULL && rest.length > 0;) {
        struct span key = span_take(&rest, '.');
        for (item = item->child; item != NULL; item = item->next)
            if (item->string != NULL && span_is(key, item->string))
                break;
    }
    return item;
}

/* A plain number or, since 23.02, {"set": true, "number": 1}. */
static bool number_at(const cJSON *object, const char *path, uint64_t *number)
{
    const cJSON *item = item_at(object, path);
    if (cJSON_IsObject(item))
        item = cJSON_IsTrue(item_at(item, "set")) ? item_at(item, "number") : NULL;
    return item != NULL && json_to_uint64(item, number) && *number < INT64_MAX;
}

static uint64_t number_or_zero(const cJSON *object, const char *path)
{
    uint64_t number = 0;
    return number_at(object, path, &number) ? number : 0;
}

static struct short_text job_label(const cJSON *row)
{
    uint64_t array_id = number_or_zero(row, "array.job_id");
    uint64_t leader_id = number_or_zero(row, "het.job_id");
    uint64_t part = 0;
    if (array_id != 0 && number_at(row, "array.task_id", &part))
        return text_short("%" PRIu64 "_%" PRIu64, array_id, part);
    if (leader_id != 0 && number_at(row, "het.job_offset", &part))
        return text_short("%" PRIu64 "+%" PRIu64, leader_id, part);
    return text_short("%" PRIu64, number_or_zero(row, "job_id"));
}

/* A word or, since 23.11, a list of the state and its flags. */
static bool read_state(const cJSON *row, enum run_state *state)
{
    const cJSON *current = item_at(row, "state.current");
    const cJSON *word = cJSON_IsArray(current) ? current->child : current;
    bool is_known = cJSON_IsString(word) && run_state_parse(span_of(word->valuestring), state);
    for (word = cJSON_IsArray(current) ? current->child : NULL; word != NULL; word = word->next) {
        enum run_state flag = RUN_COMPLETED;
        if (cJSON_IsString(word) && run_state_parse(span_of(word->valuestring), &flag))
            *state = flag;
    }
    return is_known;
}

static uint64_t memory_in(const cJSON *tres_list)
{
    const cJSON *tres = NULL;
    cJSON_ArrayForEach(tres, tres_list)
    {
        if (text_equal(json_text(tres, "type"), "mem"))
            return number_or_zero(tres, "count");
    }
    return 0;
}

static uint64_t largest_step_kb(const cJSON *row)
{
    uint64_t largest = 0;
    const cJSON *steps = item_at(row, "steps");
    const cJSON *step = NULL;
    cJSON_ArrayForEach(step, steps)
    {
        /* Despite its name, this is TRESUsageInMax: MaxRSS, in bytes. */
        uint64_t kb = (memory_in(item_at(step, "tres.requested.max")) + KILO - 1) / KILO;
        uint64_t tasks = number_or_zero(step, "tasks.count");
        if (__builtin_mul_overflow(kb, tasks > 0 ? tasks : 1, &kb))
            return UINT64_MAX;
        largest = kb > largest ? kb : largest;
    }
    return largest;
}

static void format_tres(const cJSON *tres_list, struct buffer *text)
{
    const cJSON *tres = NULL;
    cJSON_ArrayForEach(tres, tres_list)
    {
        const char *name = json_text(tres, "name");
        uint64_t count = 0;
        if (!number_at(tres, "count", &count) || text_equal(json_text(tres, "type"), "energy"))
            continue;
        buffer_separate(text, ",");
        buffer_format(text, "%s%s%s=%" PRIu64, json_text(tres, "type"), name[0] != '\0' ? "/" : "",
                      name, count);
    }
}

/* Returns NULL, or why the job cannot be read. Its `tres` points into `tres`. */
static const char *read_job(const cJSON *row, struct buffer *tres, struct cloud_job *job)
{
    if (!read_state(row, &job->state))
        return "state.current is missing or unknown";
    if (!number_at(row, "time.elapsed", &job->elapsed_seconds))
        return "time.elapsed is missing";
    format_tres(item_at(row, "tres.allocated"), tres);
    if (!cloud_job_set_tres(job, span_of(buffer_text(tres)), &job->requested_kb))
        return "tres.allocated cannot be read";
    uint64_t requested_mb = memory_in(item_at(row, "tres.requested"));
    if (requested_mb > 0 && __builtin_mul_overflow(requested_mb, KILO, &job->requested_kb))
        return "tres.requested cannot be read";
    job->never_started = tres->length == 0 && job->elapsed_seconds == 0;
    job->measured_kb = largest_step_kb(row);
    return NULL;
}

enum status sacct_json_visit_job(void *runs, const char *key, const cJSON *row, struct error *error)
{
    (void)key;
    if (number_or_zero(row, "job_id") == 0)
        return fail(error, "an element of \"jobs\" has no job_id");
    struct runs *receiver = runs;
    struct short_text label = job_label(row);
    struct cloud_job job = {
        .id = label.text,
        .account = json_text(row, "account"),
        .user = json_text(row, "user"),
        .qos = json_text(row, "qos"),
    };
    struct buffer tres = {0};
    const char *problem = read_job(row, &tres, &job);
    uint64_t start = number_or_zero(row, "time.start");
    struct span moment = {(const char *)&start, sizeof start};
    if (problem != NULL)
        receiver->sink->reject(receiver->sink->context, 0, job.id, problem);
    else
        runs_deliver(receiver, &job,
                     start > 0
                         ? seen_key(&receiver->seen, span_of(job.id), moment, job.elapsed_seconds)
                         : 0);
    buffer_free(&tres);
    return STATUS_OK;
}
