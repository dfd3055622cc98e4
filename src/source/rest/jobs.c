/* The jobs that the controller holds. */
#include <inttypes.h>
#include <string.h>

#include "cluster/slurm_json.h"
#include "source/convert.h"
#include "source/rest/fault.h"
#include "source/rest/rest_source.h"

struct job_reading {
    const struct snapshot *partitions;
    struct snapshot *jobs;
};

static bool take_phase(const cJSON *row, enum job_phase *phase)
{
    const char *state = slurm_json_text(row, "job_state");

    /* Before v0.0.40 a job has one word for its state, and some flags take its place. */
    if (text_list_has("RUNNING,CONFIGURING,RESIZING,SIGNALING,STOPPED", state))
        *phase = PHASE_RUNNING;
    else if (text_list_has("PENDING,REQUEUED,REQUEUE_HOLD,RESV_DEL_HOLD,SPECIAL_EXIT", state))
        *phase = PHASE_PENDING;
    else if (text_equal(state, "SUSPENDED"))
        *phase = PHASE_SUSPENDED;
    else
        return false;
    return true;
}

static uint64_t partition_time_limit(const struct snapshot *snapshot, const char *partitions)
{
    struct short_text first = text_short("%.*s", (int)strcspn(partitions, ","), partitions);
    const struct partition *partition = snapshot_find_partition(snapshot, first.text);

    return partition ? partition->max_time_minutes : UNLIMITED;
}

static int64_t time_of(const cJSON *row, const char *path)
{
    uint64_t seconds = slurm_json_finite(row, path);

    return seconds <= UINT32_MAX ? (int64_t)seconds : 0;
}

static void take_times(struct job *job, const cJSON *row, int64_t now)
{
    int64_t resumed_at = time_of(row, "suspend_time");

    job->submit_time = time_of(row, "submit_time");
    if (job->phase == PHASE_PENDING)
        return;
    job->start_time = time_of(row, "start_time");
    job->resize_time = time_of(row, "resize_time");
    job->end_time = job->time_limit_minutes != UNLIMITED ? time_of(row, "end_time") : 0;
    job->elapsed_seconds = time_of(row, "pre_sus_time");

    int64_t running_since = resumed_at != 0 ? resumed_at : job->start_time;
    if (job->phase == PHASE_RUNNING && now > running_since)
        job->elapsed_seconds += now - running_since;
}

static struct job_needs needs_of(const cJSON *row)
{
    bool takes_fewest = slurm_json_has_flag(row, "flags", "PREFER_MINIMUM_NODE_COUNT") ||
                        slurm_json_has_flag(row, "flags", "USE_MIN_NODES") ||
                        slurm_json_has_flag(row, "flags", "JOB_IMPLICIT_MAX_NODES");
    struct job_needs needs = {
        .is_exclusive = slurm_json_has_flag(row, "shared", "none"),
        .max_nodes = takes_fewest ? 0 : (uint32_t)slurm_json_finite(row, "max_nodes"),
        .min_cpus_per_node = (uint32_t)slurm_json_finite(row, "minimum_cpus_per_node"),
        .mem_per_cpu_mb = slurm_json_finite(row, "memory_per_cpu"),
    };

    gpu_options_read(slurm_json_text(row, "cpus_per_tres"), slurm_json_text(row, "tres_per_node"),
                     &needs);
    return needs;
}

static enum status take_job(void *context, const char *key, const cJSON *row, struct error *error)
{
    static const struct label_paths label_paths = {
        "array_job_id", "array_task_id", "array_task_string", "het_job_id", "het_job_offset",
    };
    const struct job_reading *reading = context;
    struct snapshot *snapshot = reading->jobs;
    uint32_t id = (uint32_t)slurm_json_finite(row, "job_id");
    enum job_phase phase;

    (void)key;
    if (id == 0 || !slurm_json_at(row, "job_state"))
        return fail(error, "a row lacks its job_id or job_state");
    if (!take_phase(row, &phase))
        return STATUS_OK;

    struct job *job = snapshot_add_job(snapshot);
    job->id = id;
    job->association_id = (uint32_t)slurm_json_finite(row, "association_id");
    job->phase = phase;
    job->label = slurm_json_job_label(row, &label_paths, &snapshot->arena);
    job->name = read_text(snapshot, row, "name");
    job->user = read_text(snapshot, row, "user_name");
    job->account = read_text(snapshot, row, "account");
    job->partition = read_text(snapshot, row, "partition");
    job->qos = read_text(snapshot, row, "qos");
    if (phase == PHASE_PENDING) {
        job->reason = read_text(snapshot, row, "state_reason");
        job->needs = needs_of(row);
    }
    job->time_limit_minutes =
        read_limit(row, "time_limit", partition_time_limit(reading->partitions, job->partition));
    job->time_min_minutes = read_limit(row, "time_minimum", 0);
    take_times(job, row, snapshot->cluster.taken_at);

    const char *tres_path = phase == PHASE_PENDING ? "tres_req_str" : "tres_alloc_str";
    return tres_list_parse(slurm_json_text(row, tres_path), &snapshot->arena, &job->tres, error);
}

/* "Nothing has changed" comes as an empty list, and only a warning tells it from "no jobs". */
static bool says_unchanged(const struct api_reply *reply)
{
    return fault_find_warning(reply->document, "changes since") != NULL;
}

/* `is_current` is false if the reply was empty without saying why; the caller then asks again. */
static enum status fetch(struct api *api, struct job_cache *cache, const struct snapshot *snapshot,
                         bool *is_current, struct error *error)
{
    uint64_t since = cache->updated_at;
    /* 23.11 and 24.05 fail on a bare number. */
    struct short_text path = text_short("jobs?update_time=uts%" PRIu64, since);
    struct job_reading reading = {snapshot, snapshot_new()};
    const struct api_request request = {
        .path = since != 0 ? path.text : "jobs",
        .rows = "jobs",
        .visit = take_job,
        .context = &reading,
    };
    struct api_reply reply;

    reading.jobs->cluster.taken_at = snapshot->cluster.taken_at;

    enum status status = read_large(api, &request, &reply, error);
    bool is_whole_list = status == STATUS_OK && (since == 0 || reply.row_count > 0);
    *is_current = is_whole_list || (status == STATUS_OK && says_unchanged(&reply));
    if (is_whole_list) {
        snapshot_release(cache->jobs);
        cache->jobs = reading.jobs;
        cache->updated_at = reply.row_count ? slurm_json_finite(reply.document, "last_update") : 0;
    } else {
        snapshot_release(reading.jobs);
    }
    if (!*is_current)
        cache->updated_at = 0;
    cJSON_Delete(reply.document);
    return status;
}

enum status read_jobs(struct api *api, struct job_cache *cache, struct snapshot *snapshot,
                      struct error *error)
{
    for (bool is_current = false; !is_current;) {
        if (fetch(api, cache, snapshot, &is_current, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    snapshot_carry_over(snapshot, cache->jobs);
    return STATUS_OK;
}
