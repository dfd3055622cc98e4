#include "cluster/job.h"

#include <stdlib.h>
#include <string.h>

struct task_range {
    uint64_t first;
    uint64_t last;
    uint64_t step;
};

/* `*rest` is at the bracket or comma before a range of "20_[1,4-9,11-20:3%2]". */
static bool next_range(const char **rest, struct task_range *range)
{
    if (!*rest || (**rest != '[' && **rest != ','))
        return false;
    char *end = NULL;
    range->first = strtoull(*rest + 1, &end, 10);
    if (end == *rest + 1)
        return false;
    range->last = *end == '-' ? strtoull(end + 1, &end, 10) : range->first;
    range->step = *end == ':' ? strtoull(end + 1, &end, 10) : 1;
    *rest = end;
    return range->step > 0 && range->first <= range->last && range->last <= UINT32_MAX;
}

struct job_tasks job_tasks(const struct job *job)
{
    const char *throttle = strchr(job->label, '%');
    struct job_tasks tasks = {
        .most_at_once = throttle ? strtoull(throttle + 1, NULL, 10) : UNLIMITED,
        .is_cut = strstr(job->label, "...") != NULL,
    };
    const char *rest = strchr(job->label, '[');
    for (struct task_range range; next_range(&rest, &range);)
        tasks.count += ((range.last - range.first) / range.step) + 1;
    if (tasks.count == 0)
        tasks.count = 1;
    return tasks;
}

bool job_has_task(const struct job *job, uint64_t task)
{
    const char *rest = strchr(job->label, '[');
    for (struct task_range range; next_range(&rest, &range);)
        if (task >= range.first && task <= range.last && (task - range.first) % range.step == 0)
            return true;
    return false;
}

bool job_was_resized(const struct job *job)
{
    return job->start_time > 0 && job->resize_time > job->start_time;
}

static uint32_t id_before(const struct job *job, char separator)
{
    char *end = NULL;
    const uint64_t id = strtoull(job->label, &end, 10);
    return *end == separator && id <= UINT32_MAX ? (uint32_t)id : 0;
}

uint32_t job_array_id(const struct job *job)
{
    return id_before(job, '_');
}

uint32_t job_leader_id(const struct job *job)
{
    return id_before(job, '+');
}
