/* Partitions and nodes. */
#include <stdlib.h>
#include <string.h>

#include "cluster/slurm_json.h"
#include "source/rest/rest_source.h"

#define PER_CPU_TAG (UINT64_C(1) << 63)

static uint64_t memory_mb(const cJSON *row, const struct memory_paths *paths, const char *path,
                          uint64_t tag)
{
    uint64_t tagged = 0;

    if (!paths->is_tagged)
        return slurm_json_finite(row, path);
    if (!slurm_json_count(row, path, &tagged) || tagged == UNLIMITED)
        return 0;
    return (tagged & PER_CPU_TAG) == tag ? tagged & ~PER_CPU_TAG : 0;
}

/* True for MaxMemPerCPU=0, or UNLIMITED for either key (whose value includes the per-CPU bit). */
static bool has_no_memory_limit(const cJSON *row, const struct memory_paths *paths)
{
    uint64_t mb = 0;

    if (!slurm_json_count(row, paths->max_per_cpu, &mb))
        return false;
    return mb == (paths->is_tagged ? PER_CPU_TAG : 0) || (mb | PER_CPU_TAG) == UNLIMITED;
}

/* One of "DefCpuPerGPU=4,DefMemPerGPU=8000". */
static uint64_t job_default(const char *defaults, const char *assignment)
{
    const char *found = strstr(defaults, assignment);

    return found ? strtoull(found + strlen(assignment), NULL, 10) : 0;
}

static void take_defaults(struct partition *partition, const cJSON *row,
                          const struct dialect *dialect)
{
    const struct memory_paths *memory = dialect->memory;
    const char *defaults = slurm_json_text(row, dialect->partition->job_defaults);

    partition->max_time_minutes = read_limit(row, dialect->partition->max_time, UNLIMITED);
    partition->default_time_minutes = read_limit(row, dialect->partition->default_time, 0);
    partition->default_mem_per_cpu_mb =
        memory_mb(row, memory, memory->default_per_cpu, PER_CPU_TAG);
    partition->default_mem_per_node_mb = memory_mb(row, memory, memory->default_per_node, 0);
    partition->max_mem_per_cpu_mb = has_no_memory_limit(row, memory)
                                        ? UNLIMITED
                                        : memory_mb(row, memory, memory->max_per_cpu, PER_CPU_TAG);
    partition->max_mem_per_node_mb = memory_mb(row, memory, memory->max_per_node, 0);
    partition->default_mem_per_gpu_mb = job_default(defaults, "DefMemPerGPU=");
    partition->default_cpus_per_gpu = job_default(defaults, "DefCpuPerGPU=");
}

static bool is_exclusive(const cJSON *row)
{
    uint64_t jobs_per_node = 1;

    if (slurm_json_at(row, "partition.exclusive"))
        return slurm_json_has_flag(row, "partition.exclusive", "NODE");
    return slurm_json_count(row, "maximums.shares", &jobs_per_node) && jobs_per_node == 0;
}

/* v0.0.39 gives no state, and few versions give the flags. */
static bool is_closed(const cJSON *row, const struct partition_paths *paths)
{
    const char *state = slurm_json_text(row, paths->state);

    return text_list_has("DOWN,DRAIN,INACTIVE", state) ||
           slurm_json_has_flag(row, "flags", "ROOT_ONLY") ||
           slurm_json_has_flag(row, "flags", "REQ_RESV") ||
           slurm_json_has_flag(row, "flags", "reservation_required");
}

static const char *allowed(struct snapshot *snapshot, const cJSON *row, const char *path)
{
    return slurm_json_has_flag(row, path, "ALL") ? "" : read_text(snapshot, row, path);
}

static enum status take_partition(void *context, const char *key, const cJSON *row,
                                  struct error *error)
{
    const struct reading *reading = context;
    const struct partition_paths *paths = reading->api->dialect->partition;
    struct snapshot *snapshot = reading->snapshot;
    struct partition *partition = snapshot_add_partition(snapshot);

    (void)key;
    partition->name = read_text(snapshot, row, "name");
    if (partition->name[0] == '\0' || !slurm_json_at(row, paths->billing_weights))
        return fail(error, "a row lacks its name or %s", paths->billing_weights);
    partition->billing_weights = read_text(snapshot, row, paths->billing_weights);
    partition->qos = read_text(snapshot, row, paths->qos);
    partition->nodes = read_text(snapshot, row, paths->nodes);
    partition->allow_accounts = allowed(snapshot, row, paths->allow_accounts);
    partition->allow_qos = allowed(snapshot, row, paths->allow_qos);
    partition->allow_groups = allowed(snapshot, row, paths->allow_groups);
    partition->deny_accounts = read_text(snapshot, row, paths->deny_accounts);
    partition->deny_qos = read_text(snapshot, row, paths->deny_qos);
    partition->is_default = slurm_json_has_flag(row, "flags", "DEFAULT");
    partition->is_exclusive = is_exclusive(row);
    partition->is_closed = is_closed(row, paths);
    partition->has_over_time = read_over_time(row, paths->over_time, &partition->over_time_minutes);
    take_defaults(partition, row, reading->api->dialect);
    return tres_list_parse(slurm_json_text(row, paths->total), &snapshot->arena, &partition->total,
                           error);
}

enum status read_partitions(struct api *api, struct snapshot *snapshot, struct error *error)
{
    /* ALL includes hidden partitions, as older versions do by default. */
    const char *path = api_has(api, API_QUERY_FLAGS) ? "partitions?flags=ALL" : "partitions";

    return read_rows(api, SERVICE_CONTROLLER, path, "partitions", take_partition, snapshot, error);
}

static enum status take_node(void *context, const char *key, const cJSON *row, struct error *error)
{
    struct snapshot *snapshot = ((struct reading *)context)->snapshot;

    (void)key;
    if (!slurm_json_at(row, "name"))
        return fail(error, "a row lacks its name");
    /* Hidden and deleted nodes are sent as rows with an empty name. */
    if (slurm_json_text(row, "name")[0] == '\0')
        return STATUS_OK;

    /* Excludes the cores reserved for the system. v0.0.38 lacks this field. */
    uint64_t usable_cpus = slurm_json_finite(row, "effective_cpus");
    *snapshot_add_node(snapshot) = (struct node){
        .name = read_text(snapshot, row, "name"),
        .partitions = slurm_json_list(row, "partitions", &snapshot->arena),
        .features = slurm_json_list(row, "features", &snapshot->arena),
        .gres = read_text(snapshot, row, "gres"),
        .cpus = (uint32_t)(usable_cpus != 0 ? usable_cpus : slurm_json_finite(row, "cpus")),
        .sockets = (uint32_t)slurm_json_finite(row, "sockets"),
        .cores_per_socket = (uint32_t)slurm_json_finite(row, "cores"),
        .threads_per_core = (uint32_t)slurm_json_finite(row, "threads"),
        .real_memory_mb = slurm_json_finite(row, "real_memory"),
        .mem_spec_limit_mb = slurm_json_finite(row, "specialized_memory"),
    };
    return STATUS_OK;
}

enum status read_nodes(struct api *api, struct snapshot *snapshot, struct error *error)
{
    return read_rows(api, SERVICE_CONTROLLER, "nodes", "nodes", take_node, snapshot, error);
}
