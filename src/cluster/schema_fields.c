/* The tables behind schema.h. */
#include <math.h>

#include "cluster/history.h"
#include "cluster/schema.h"
#include "cluster/snapshot.h"

/* A member of any other type does not compile. */
#define TYPE_OF(member) \
    _Generic((member), const char *: FIELD_TEXT, bool: FIELD_BOOL, uint32_t: FIELD_UINT32, int64_t: FIELD_INT64, uint64_t: FIELD_UINT64, double: FIELD_DOUBLE)

#define NAMED(key, row, member)                                                           \
    {                                                                                     \
        key, TYPE_OF(((struct row *)0)->member), offsetof(struct row, member), NULL, NULL \
    }
#define PLAIN(row, member) NAMED(#member, row, member)
#define WORDS(key, row, member, words)                             \
    {                                                              \
        key, FIELD_ENUM, offsetof(struct row, member), words, NULL \
    }
#define NAMED_LIST(key, row, member, item)                           \
    {                                                                \
        key, FIELD_LIST, offsetof(struct row, member), NULL, &(item) \
    }
#define LIST(row, member, item) NAMED_LIST(#member, row, member, item)
#define SCHEMA(row, fields, ...)                                          \
    {                                                                     \
        fields, COUNT_OF(fields), sizeof(struct row), &(const struct row) \
        {                                                                 \
            __VA_ARGS__                                                   \
        }                                                                 \
    }

_Static_assert(sizeof(enum role) == sizeof(uint32_t), "FIELD_ENUM is read as a uint32_t");
_Static_assert(sizeof(struct tres_list) == sizeof(struct field_list) &&
                   sizeof(struct counter_list) == sizeof(struct field_list),
               "FIELD_LIST has one layout");

static const char *const kind_words[] = {"account", "user", "qos", NULL};
static const char *const knowledge_words[] = {"known", "hidden", "unknown", NULL};
static const char *const phase_words[] = {"pending", "running", "suspended", NULL};
static const char *const role_words[] = {"unknown",  "user",  "coordinator",
                                         "operator", "admin", NULL};
static const char *const formula_words[] = {"sum", "max_tres", "max_tres_gres", NULL};
static const char *const reset_words[] = {"none",    "now",       "daily",  "weekly",
                                          "monthly", "quarterly", "yearly", NULL};

static const struct field tres_count_fields[] = {
    PLAIN(tres_count, tres),
    PLAIN(tres_count, count),
};
static const struct schema schema_tres_count = SCHEMA(tres_count, tres_count_fields, .tres = "");

static const struct field counter_fields[] = {
    PLAIN(counter, tres),
    PLAIN(counter, limit_minutes),
    PLAIN(counter, used_seconds),
    PLAIN(counter, running_seconds),
};
static const struct schema schema_counter =
    SCHEMA(counter, counter_fields, .tres = "", .limit_minutes = UNLIMITED);

static const struct field cluster_fields[] = {
    PLAIN(cluster_facts, name),           PLAIN(cluster_facts, release),
    PLAIN(cluster_facts, source),         PLAIN(cluster_facts, tres_names),
    PLAIN(cluster_facts, unknown_reason), PLAIN(cluster_facts, taken_at),
    PLAIN(cluster_facts, users_taken_at), PLAIN(cluster_facts, parts),
};
const struct schema schema_cluster_facts =
    SCHEMA(cluster_facts, cluster_fields, .name = "", .release = "", .source = "", .tres_names = "",
           .unknown_reason = "");

static const struct field policy_fields[] = {
    PLAIN(policy, is_known),
    PLAIN(policy, is_multifactor),
    PLAIN(policy, enforces_limits),
    PLAIN(policy, is_safe),
    PLAIN(policy, allows_any_qos),
    PLAIN(policy, lacks_backfill),
    PLAIN(policy, over_time_minutes),
    PLAIN(policy, decay_half_life_seconds),
    PLAIN(policy, calc_period_seconds),
    WORDS("reset_period", policy, reset_period, reset_words),
    WORDS("formula", policy, formula, formula_words),
    PLAIN(policy, private_usage),
    PLAIN(policy, private_jobs),
    PLAIN(policy, private_users),
    PLAIN(policy, allocates_cores),
    PLAIN(policy, allocates_sockets),
    PLAIN(policy, allocates_nodes),
    PLAIN(policy, allocates_memory),
    PLAIN(policy, one_task_per_core),
    PLAIN(policy, max_mem_per_cpu_mb),
    PLAIN(policy, max_mem_per_node_mb),
    PLAIN(policy, has_zero_default_mem),
    PLAIN(policy, default_mem_per_cpu_mb),
    PLAIN(policy, default_mem_per_node_mb),
    PLAIN(policy, default_mem_per_gpu_mb),
    PLAIN(policy, default_cpus_per_gpu),
    PLAIN(policy, priority_weight_tres),
    PLAIN(policy, slurm_conf_path),
};
const struct schema schema_policy =
    SCHEMA(policy, policy_fields, .priority_weight_tres = "", .slurm_conf_path = "");

static const struct field viewer_fields[] = {
    PLAIN(viewer, user),
    WORDS("role", viewer, role, role_words),
    PLAIN(viewer, coordinates),
};
const struct schema schema_viewer = SCHEMA(viewer, viewer_fields, .user = "", .coordinates = "");

static const struct field holder_fields[] = {
    WORDS("kind", holder, key.kind, kind_words),
    NAMED("account", holder, key.account),
    NAMED("user", holder, key.user),
    NAMED("partition", holder, key.partition),
    NAMED("qos", holder, key.qos),
    PLAIN(holder, parent_account),
    PLAIN(holder, id),
    WORDS("limits", holder, limits, knowledge_words),
    WORDS("usage", holder, usage, knowledge_words),
    LIST(holder, counters, schema_counter),
    NAMED("settings_are_unknown", holder, settings.are_unknown),
    NAMED("is_default_account", holder, settings.is_default_account),
    NAMED("default_qos", holder, settings.default_qos),
    NAMED("allowed_qos", holder, settings.allowed_qos),
    NAMED("max_wall_minutes", holder, settings.max_wall_minutes),
    NAMED_LIST("max_job_minutes", holder, settings.max_job_minutes, schema_tres_count),
    NAMED_LIST("max_running_minutes", holder, settings.max_running_minutes, schema_tres_count),
    PLAIN(holder, raw_usage),
    PLAIN(holder, fair_share),
    PLAIN(holder, usage_factor),
    PLAIN(holder, no_decay),
    PLAIN(holder, over_partition_qos),
    PLAIN(holder, usage_factor_safe),
    PLAIN(holder, deny_on_limit),
    PLAIN(holder, over_partition_time),
};
const struct schema schema_holder =
    SCHEMA(holder, holder_fields, .key = {HOLDER_ACCOUNT, "", "", "", ""}, .parent_account = "",
           .settings = {.default_qos = "", .allowed_qos = "", .max_wall_minutes = UNLIMITED},
           .raw_usage = (double)NAN, .fair_share = (double)NAN, .usage_factor = 1, .name = "",
           .parent = NO_INDEX);

static const struct field job_fields[] = {
    PLAIN(job, id),
    PLAIN(job, association_id),
    PLAIN(job, label),
    PLAIN(job, name),
    PLAIN(job, user),
    PLAIN(job, account),
    PLAIN(job, partition),
    PLAIN(job, qos),
    WORDS("phase", job, phase, phase_words),
    PLAIN(job, reason),
    PLAIN(job, submit_time),
    PLAIN(job, start_time),
    PLAIN(job, end_time),
    PLAIN(job, elapsed_seconds),
    PLAIN(job, resize_time),
    PLAIN(job, time_limit_minutes),
    PLAIN(job, time_min_minutes),
    LIST(job, tres, schema_tres_count),
    NAMED("is_exclusive", job, needs.is_exclusive),
    NAMED("has_gpus_per_node", job, needs.has_gpus_per_node),
    NAMED("max_nodes", job, needs.max_nodes),
    NAMED("min_cpus_per_node", job, needs.min_cpus_per_node),
    NAMED("cpus_per_gpu", job, needs.cpus_per_gpu),
    NAMED("mem_per_cpu_mb", job, needs.mem_per_cpu_mb),
};
const struct schema schema_job =
    SCHEMA(job, job_fields, .label = "", .name = "", .user = "", .account = "", .partition = "",
           .qos = "", .reason = "", .time_limit_minutes = UNLIMITED, .holder = NO_INDEX,
           .job_qos = NO_INDEX, .partition_qos = NO_INDEX);

static const struct field partition_fields[] = {
    PLAIN(partition, name),
    PLAIN(partition, billing_weights),
    PLAIN(partition, qos),
    PLAIN(partition, nodes),
    PLAIN(partition, allow_accounts),
    PLAIN(partition, allow_qos),
    PLAIN(partition, allow_groups),
    PLAIN(partition, deny_accounts),
    PLAIN(partition, deny_qos),
    PLAIN(partition, is_default),
    PLAIN(partition, is_exclusive),
    PLAIN(partition, is_closed),
    PLAIN(partition, has_over_time),
    PLAIN(partition, over_time_minutes),
    PLAIN(partition, max_time_minutes),
    PLAIN(partition, default_time_minutes),
    PLAIN(partition, has_zero_default_mem),
    PLAIN(partition, default_mem_per_cpu_mb),
    PLAIN(partition, default_mem_per_node_mb),
    PLAIN(partition, default_mem_per_gpu_mb),
    PLAIN(partition, default_cpus_per_gpu),
    PLAIN(partition, max_mem_per_cpu_mb),
    PLAIN(partition, max_mem_per_node_mb),
    LIST(partition, total, schema_tres_count),
};
const struct schema schema_partition =
    SCHEMA(partition, partition_fields, .name = "", .billing_weights = "", .qos = "", .nodes = "",
           .allow_accounts = "", .allow_qos = "", .allow_groups = "", .deny_accounts = "",
           .deny_qos = "", .max_time_minutes = UNLIMITED);

static const struct field node_fields[] = {
    PLAIN(node, name),
    PLAIN(node, partitions),
    PLAIN(node, features),
    PLAIN(node, gres),
    PLAIN(node, cpus),
    PLAIN(node, sockets),
    PLAIN(node, cores_per_socket),
    PLAIN(node, threads_per_core),
    PLAIN(node, real_memory_mb),
    PLAIN(node, mem_spec_limit_mb),
};
const struct schema schema_node =
    SCHEMA(node, node_fields, .name = "", .partitions = "", .features = "", .gres = "");

static const struct field sample_fields[] = {
    PLAIN(usage_sample, holder),
    PLAIN(usage_sample, tres),
    PLAIN(usage_sample, starts),
    PLAIN(usage_sample, seconds),
};
const struct schema schema_usage_sample =
    SCHEMA(usage_sample, sample_fields, .holder = "", .tres = "");

static const struct field transaction_fields[] = {
    PLAIN(transaction, id),
    PLAIN(transaction, time),
    PLAIN(transaction, actor),
    PLAIN(transaction, holder),
    LIST(transaction, limits, schema_tres_count),
    PLAIN(transaction, adds_row),
};
const struct schema schema_transaction =
    SCHEMA(transaction, transaction_fields, .actor = "", .holder = "");

static const struct field job_run_fields[] = {
    PLAIN(job_run, label),
    PLAIN(job_run, user),
    PLAIN(job_run, account),
    PLAIN(job_run, partition),
    PLAIN(job_run, qos),
    PLAIN(job_run, state),
    PLAIN(job_run, start_time),
    PLAIN(job_run, end_time),
    PLAIN(job_run, elapsed_seconds),
    LIST(job_run, allocated, schema_tres_count),
    PLAIN(job_run, requested_mem_mb),
    NAMED("largest_step_rss_kb", job_run, measured.step_kb),
    NAMED("largest_step_tasks", job_run, measured.step_tasks),
    NAMED("largest_node_rss_kb", job_run, measured.node_kb),
    NAMED("largest_task_rss_kb", job_run, measured.task_kb),
    PLAIN(job_run, energy_joules),
};
const struct schema schema_job_run = SCHEMA(job_run, job_run_fields, .label = "", .user = "",
                                            .account = "", .partition = "", .qos = "", .state = "");
