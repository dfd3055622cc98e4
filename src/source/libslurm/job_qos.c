/* Moves pending jobs to another QOS, as `scontrol update` does. The controller offers no lock. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cluster/setting.h"
#include "source/libslurm/reader.h"
#include "source/libslurm/write.h"

/* The caller releases the snapshot, even after a failure. */
static enum status read_queue(struct snapshot **queue, struct error *error)
{
    *queue = snapshot_new();
    progress_await(DAEMON_SLURMCTLD);
    const int slurm_errno = jobs_load(&(time_t){0}, *queue);
    if (slurm_errno != SLURM_SUCCESS)
        return fail_slurm(error, DAEMON_SLURMCTLD, slurm_errno);
    snapshot_finish(*queue);
    return STATUS_OK;
}

static const char *stored_qos(const struct snapshot *queue, const struct write_item *item)
{
    const struct job *job = snapshot_find_job(queue, text_short("%" PRIu32, item->job_id).text);
    if (job && (job->phase == PHASE_PENDING || text_equal(job->qos, item->new_text)))
        return job->qos;
    return SETTING_JOB_GONE;
}

enum status job_qos_read(struct targets targets, struct arena *arena, struct error *error)
{
    struct snapshot *queue = NULL;
    const enum status status = read_queue(&queue, error);
    for (size_t i = 0; status == STATUS_OK && i < targets.count; i++)
        targets.items[i].item->old_text =
            arena_text(arena, stored_qos(queue, targets.items[i].item));
    snapshot_release(queue);
    return status;
}

/* By its number, an update reaches one record: of an array, the part that is still pending. */
static int send_qos(const struct write_item *item)
{
    job_desc_msg_t update;
    slurm_init_job_desc_msg(&update);
    COMPAT_JOB_ID(&update) = item->job_id;
    update.qos = memory_copy_text(item->new_text);
    progress_await(DAEMON_SLURMCTLD);
    const int slurm_errno = slurm_update_job(&update) == SLURM_SUCCESS ? SLURM_SUCCESS : errno;
    free(update.qos);
    return slurm_errno;
}

static bool waits_elsewhere(const struct snapshot *queue, const struct write_item *item)
{
    const char *qos = stored_qos(queue, item);
    return !text_equal(qos, item->new_text) && !text_equal(qos, SETTING_JOB_GONE);
}

enum status job_qos_write(struct targets targets, struct error *error)
{
    struct snapshot *queue = NULL;
    int *slurm_errnos = memory_new(targets.count, sizeof *slurm_errnos);
    enum status status = read_queue(&queue, error);
    for (size_t i = 0; status == STATUS_OK && i < targets.count; i++)
        if (waits_elsewhere(queue, targets.items[i].item))
            slurm_errnos[i] = send_qos(targets.items[i].item);
    if (status == STATUS_OK) {
        snapshot_release(queue);
        status = read_queue(&queue, error);
    }
    for (size_t i = 0; status == STATUS_OK && i < targets.count; i++) {
        const struct write_item *item = targets.items[i].item;
        if (waits_elsewhere(queue, item))
            status = fail(error, "job %" PRIu32 " is still in QOS %s (%s)", item->job_id,
                          stored_qos(queue, item), slurm_strerror(slurm_errnos[i]));
    }
    snapshot_release(queue);
    free(slurm_errnos);
    return status == STATUS_OK ? STATUS_OK : STATUS_UNCERTAIN;
}
