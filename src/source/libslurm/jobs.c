/* The jobs that the controller holds. */
#include <errno.h>
#include <inttypes.h>

#include "source/convert.h"
#include "source/libslurm/reader.h"

static const char *label_of(const slurm_job_info_t *record, struct arena *arena)
{
    if (record->array_task_str)
        return arena_format(arena, "%" PRIu32 "_[%s]", record->array_job_id,
                            record->array_task_str);
    if (record->array_task_id != NO_VAL)
        return arena_format(arena, "%" PRIu32 "_%" PRIu32, record->array_job_id,
                            record->array_task_id);
    if (record->het_job_id)
        return arena_format(arena, "%" PRIu32 "+%" PRIu32, record->het_job_id,
                            record->het_job_offset);
    return arena_format(arena, "%" PRIu32, COMPAT_JOB_ID(record));
}

/* After a resume, suspend_time is when that happened. */
static int64_t elapsed_seconds(const slurm_job_info_t *record, enum job_phase phase, int64_t now)
{
    if (phase == PHASE_SUSPENDED)
        return record->pre_sus_time;
    if (record->suspend_time)
        return record->pre_sus_time + now - record->suspend_time;
    return now - record->start_time;
}

static struct job_needs needs_of(const slurm_job_info_t *record)
{
    bool takes_fewest = (record->bitflags & (USE_MIN_NODES | COMPAT_IMPLICIT_MAX_NODES)) != 0;
    struct job_needs needs = {
        .is_exclusive = record->shared == JOB_SHARED_NONE,
        .max_nodes = takes_fewest || record->max_nodes >= NO_VAL ? 0 : record->max_nodes,
        .min_cpus_per_node = record->pn_min_cpus,
        .mem_per_cpu_mb = per_cpu_mb(record->pn_min_memory),
    };
    gpu_options_read(text_or_empty(record->cpus_per_tres), text_or_empty(record->tres_per_node),
                     &needs);
    return needs;
}

static void add_job(const slurm_job_info_t *record, enum job_phase phase, struct snapshot *rows)
{
    struct arena *arena = &rows->arena;
    struct job *job = snapshot_add_job(rows);
    job->id = COMPAT_JOB_ID(record);
    job->association_id = record->assoc_id;
    job->label = label_of(record, arena);
    job->name = arena_text(arena, record->name);
    job->user = text_or_empty(record->user_name)[0] ? arena_text(arena, record->user_name)
                                                    : user_name_of(record->user_id, arena);
    job->account = arena_text(arena, record->account);
    job->partition = arena_text(arena, record->partition);
    job->qos = arena_text(arena, record->qos);
    job->phase = phase;
    job->submit_time = record->submit_time;
    job->time_limit_minutes = record->time_limit >= NO_VAL ? UNLIMITED : record->time_limit;
    job->time_min_minutes = record->time_min >= NO_VAL ? 0 : record->time_min;
    if (phase == PHASE_PENDING) {
        job->reason = arena_text(arena, compat_reason_text(record->state_reason));
        job->needs = needs_of(record);
    } else {
        job->start_time = record->start_time;
        job->resize_time = record->resize_time;
        job->end_time = job->time_limit_minutes == UNLIMITED ? 0 : record->end_time;
        job->elapsed_seconds = elapsed_seconds(record, phase, rows->cluster.taken_at);
    }
    struct error unused;
    const char *tres = phase == PHASE_PENDING ? record->tres_req_str : record->tres_alloc_str;
    if (tres_list_parse(tres, arena, &job->tres, &unused) != STATUS_OK)
        job->tres = (struct tres_list){0};
}

int jobs_load(time_t *update_time, struct snapshot *rows)
{
    job_info_msg_t *reply = NULL;
    if (slurm_load_jobs(*update_time, &reply, SHOW_ALL | SHOW_LOCAL) != SLURM_SUCCESS || !reply)
        return errno ? errno : SLURM_ERROR;
    *update_time = reply->last_update;
    for (uint32_t i = 0; i < reply->record_count; i++) {
        const slurm_job_info_t *record = &reply->job_array[i];
        uint32_t state = record->job_state & JOB_STATE_BASE;
        /* Revoked: another cluster of the federation runs it. */
        if (record->job_state & JOB_REVOKED)
            continue;
        if (state == JOB_PENDING)
            add_job(record, PHASE_PENDING, rows);
        else if (state == JOB_RUNNING)
            add_job(record, PHASE_RUNNING, rows);
        else if (state == JOB_SUSPENDED)
            add_job(record, PHASE_SUSPENDED, rows);
    }
    slurm_free_job_info_msg(reply);
    return SLURM_SUCCESS;
}
