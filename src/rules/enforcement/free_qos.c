#include "rules/enforcement/free_qos.h"

#include "rules/access.h"
#include "rules/enforcement/enforcement.h"
#include "rules/enforcement/walltime.h"

static bool runs_in(const struct snapshot *snapshot, struct job job, const char *qos)
{
    const struct partition *partition = snapshot_find_partition(snapshot, job.partition);
    const struct holder *row = snapshot_holder_at(snapshot, job.holder);
    if (!partition || !row || row->settings.are_unknown || !access_admits_qos(partition, qos) ||
        !access_allows_qos(snapshot, row, qos))
        return false;
    job.qos = qos;
    snapshot_link_job(snapshot, &job, job.partition);
    if (job.time_limit_minutes == 0)
        job.time_limit_minutes = time_limits_default(snapshot, partition, &job);
    struct arena arena = {0};
    struct hold hold;
    const bool starts = !*time_limits_obstacle(snapshot, partition, &job, &arena) &&
                        !enforcement_find_hold(snapshot, &job, &hold);
    arena_free(&arena);
    job.phase = PHASE_RUNNING;
    return starts && !enforcement_kills(snapshot, &job, NULL);
}

const char *free_qos_for(const struct snapshot *snapshot, const struct job *job)
{
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *qos = &snapshot->holders[i];
        if (holder_is_free_qos(qos) && (int32_t)i != job->job_qos &&
            runs_in(snapshot, *job, qos->key.qos))
            return qos->key.qos;
    }
    return NULL;
}
