#include "cluster/slurm_json.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* Slurm prints its unsigned 64-bit counts as signed ones, so these two come as -1 and -2. */
#define NOT_SET (UNLIMITED - 1)
#define SIGNED_LIMIT 0x1p63

static const cJSON *member(const cJSON *object, const char *key, size_t length)
{
    if (!object || !cJSON_IsObject(object))
        return NULL;
    for (const cJSON *child = object->child; child; child = child->next) {
        if (strncmp(child->string, key, length) == 0 && child->string[length] == '\0')
            return child;
    }
    return NULL;
}

const cJSON *slurm_json_at(const cJSON *item, const char *path)
{
    if (!path)
        return NULL;
    while (path[0] != '\0') {
        size_t length = strcspn(path, ".");

        item = member(item, path, length);
        path += length + (path[length] == '.');
    }
    return item;
}

static const char *string_of(const cJSON *item)
{
    return item && cJSON_IsString(item) ? item->valuestring : "";
}

const char *slurm_json_text(const cJSON *item, const char *path)
{
    item = slurm_json_at(item, path);
    return string_of(item && cJSON_IsArray(item) ? item->child : item);
}

const char *slurm_json_list(const cJSON *item, const char *path, struct arena *arena)
{
    struct buffer list = {0};

    item = slurm_json_at(item, path);
    if (!item || !cJSON_IsArray(item))
        return arena_text(arena, string_of(item));
    for (const cJSON *word = item->child; word; word = word->next) {
        buffer_separate(&list, ",");
        buffer_add_text(&list, string_of(word));
    }

    const char *text = arena_text(arena, buffer_text(&list));
    buffer_free(&list);
    return text;
}

bool slurm_json_has_flag(const cJSON *item, const char *path, const char *flag)
{
    item = slurm_json_at(item, path);
    if (!item || !cJSON_IsArray(item))
        return text_equal_caseless(string_of(item), flag);
    for (const cJSON *word = item->child; word; word = word->next) {
        if (text_equal_caseless(string_of(word), flag))
            return true;
    }
    return false;
}

/* For the numbers that a double cannot hold, which reach here as strings. */
static uint64_t count_from_text(const char *text)
{
    char *end;

    if (text_equal_caseless(text, "inf") || text_equal_caseless(text, "infinity"))
        return UNLIMITED;
    errno = 0;

    uint64_t count = strtoull(text, &end, 10);
    bool is_whole_part = end != text && (*end == '\0' || *end == '.') && !strpbrk(end, "eE");
    return errno == 0 && is_whole_part ? count : NOT_SET;
}

static const cJSON *bare_number(const cJSON *item)
{
    if (!cJSON_IsObject(item))
        return item;
    return cJSON_IsTrue(slurm_json_at(item, "set")) ? slurm_json_at(item, "number") : NULL;
}

bool slurm_json_count(const cJSON *item, const char *path, uint64_t *count)
{
    item = slurm_json_at(item, path);

    const cJSON *number = bare_number(item);
    uint64_t found = NOT_SET;
    if (cJSON_IsTrue(slurm_json_at(item, "infinite")))
        found = UNLIMITED;
    else if (number && cJSON_IsString(number))
        found = count_from_text(number->valuestring);
    else if (number && cJSON_IsNumber(number) && fabs(number->valuedouble) < SIGNED_LIMIT)
        found = (uint64_t)(int64_t)number->valuedouble;
    if (found == NOT_SET)
        return false;
    *count = found;
    return true;
}

uint64_t slurm_json_finite(const cJSON *item, const char *path)
{
    uint64_t count = 0;

    return slurm_json_count(item, path, &count) && count <= INT64_MAX ? count : 0;
}

double slurm_json_real(const cJSON *item, const char *path)
{
    const cJSON *number = bare_number(slurm_json_at(item, path));

    if (!number)
        return NAN;
    if (cJSON_IsNumber(number))
        return isfinite(number->valuedouble) ? number->valuedouble : NAN;

    uint64_t count = count_from_text(string_of(number));
    return count < NOT_SET ? (double)count : NAN;
}

const char *slurm_json_tres_name(const cJSON *tres, struct arena *arena)
{
    const char *type = slurm_json_text(tres, "type");
    const char *name = slurm_json_text(tres, "name");

    return name[0] == '\0' ? arena_text(arena, type) : arena_format(arena, "%s/%s", type, name);
}

struct tres_list slurm_json_tres_list(const cJSON *item, const char *path, struct arena *arena)
{
    item = slurm_json_at(item, path);
    if (!item || !item->child)
        return (struct tres_list){0};

    struct tres_count *items = arena_new(arena, (size_t)cJSON_GetArraySize(item), sizeof *items);
    size_t count = 0;
    for (const cJSON *tres = item->child; tres; tres = tres->next) {
        if (slurm_json_count(tres, "count", &items[count].count) && items[count].count <= INT64_MAX)
            items[count++].tres = slurm_json_tres_name(tres, arena);
    }
    return (struct tres_list){items, count};
}

const char *slurm_json_job_label(const cJSON *row, const struct label_paths *paths,
                                 struct arena *arena)
{
    uint64_t array_id = slurm_json_finite(row, paths->array_id);
    uint64_t het_id = slurm_json_finite(row, paths->het_id);
    const char *tasks = slurm_json_text(row, paths->array_tasks);
    uint64_t task = 0;

    if (array_id != 0 && slurm_json_count(row, paths->array_task, &task) && task < UINT32_MAX - 1)
        return arena_format(arena, "%" PRIu64 "_%" PRIu64, array_id, task);
    if (array_id != 0 && tasks[0] != '\0')
        return arena_format(arena, "%" PRIu64 "_[%s]", array_id, tasks);
    if (het_id != 0)
        return arena_format(arena, "%" PRIu64 "+%" PRIu64, het_id,
                            slurm_json_finite(row, paths->het_offset));
    return arena_format(arena, "%" PRIu64, slurm_json_finite(row, "job_id"));
}

static void measure_steps(const cJSON *steps, struct job_run *run, struct arena *arena)
{
    for (const cJSON *step = steps ? steps->child : NULL; step; step = step->next) {
        /* "requested" is Slurm's TRESUsageIn, where memory is in bytes. */
        struct tres_list peak = slurm_json_tres_list(step, "tres.requested.max", arena);

        measured_memory_add_step(&run->measured, tres_list_count(peak, "mem") / 1024,
                                 slurm_json_finite(step, "tasks.count"),
                                 slurm_json_finite(step, "nodes.count"));
        job_run_add_cpu_time(run, slurm_json_finite(step, "time.total.seconds"),
                             slurm_json_finite(step, "time.total.microseconds"));
    }
}

/* Newer releases list a requeued run as PENDING and REQUEUED; sacct's text has only the latter. */
static const char *run_state(const cJSON *row)
{
    static const char *const overriding[] = {"RESIZING", "REQUEUED", "REVOKED"};

    for (size_t i = 0; i < COUNT_OF(overriding); i++)
        if (slurm_json_has_flag(row, "state.current", overriding[i]))
            return overriding[i];
    return slurm_json_text(row, "state.current");
}

enum status slurm_json_job_run(const cJSON *row, struct arena *arena, struct job_run *run,
                               struct error *error)
{
    static const struct label_paths label_paths = {
        "array.job_id", "array.task_id", "array.task", "het.job_id", "het.job_offset",
    };

    if (slurm_json_finite(row, "job_id") == 0 || !slurm_json_at(row, "time.elapsed"))
        return fail(error, "a job lacks its job_id or time.elapsed");
    *run = (struct job_run){
        .nodes = slurm_json_text(row, "nodes"),
        .label = slurm_json_job_label(row, &label_paths, arena),
        .id = (uint32_t)slurm_json_finite(row, "job_id"),
        .user = slurm_json_text(row, "user"),
        .account = slurm_json_text(row, "account"),
        .partition = slurm_json_text(row, "partition"),
        .qos = slurm_json_text(row, "qos"),
        .state = run_state(row),
        .start_time = (int64_t)slurm_json_finite(row, "time.start"),
        .end_time = (int64_t)slurm_json_finite(row, "time.end"),
        .elapsed_seconds = (int64_t)slurm_json_finite(row, "time.elapsed"),
        .allocated = slurm_json_tres_list(row, "tres.allocated", arena),
        .requested_mem_mb =
            tres_list_count(slurm_json_tres_list(row, "tres.requested", arena), "mem"),
        .time_limit_minutes = slurm_json_finite(row, "time.limit"),
    };
    measure_steps(slurm_json_at(row, "steps"), run, arena);
    if (run->time_limit_minutes >= UINT32_MAX - 1)
        run->time_limit_minutes = 0;
    /* A job that was cancelled while it waited has NO_VAL as its start. */
    if (run->start_time == UINT32_MAX - 1)
        run->start_time = 0;
    run->energy_joules = tres_list_count(run->allocated, "energy");
    return STATUS_OK;
}
