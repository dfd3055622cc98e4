/* The tables behind schema.h. */
#include <math.h>

#include "cluster/history.h"
#include "cluster/schema.h"
#include "cluster/snapshot.h"

#define LIST(row, member, item) FIELD_NESTED(FIELD_LIST, #member, row, member, &(item))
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
    FIELD(tres_count, tres),
    FIELD(tres_count, count),
};
static const struct schema schema_tres_count = SCHEMA(tres_count, tres_count_fields, .tres = "");

static const struct field counter_fields[] = {
    FIELD(counter, tres),
    FIELD(counter, limit_minutes),
    FIELD(counter, used_seconds),
    FIELD(counter, running_seconds),
};
static const struct schema schema_counter =
    SCHEMA(counter, counter_fields, .tres = "", .limit_minutes = UNLIMITED);

static const struct field cluster_fields[] = {
    FIELD(cluster_facts, name),           FIELD(cluster_facts, release),
    FIELD(cluster_facts, source),         FIELD(cluster_facts, tres_names),
    FIELD(cluster_facts, unknown_reason), FIELD(cluster_facts, taken_at),
    FIELD(cluster_facts, users_taken_at), FIELD(cluster_facts, parts),
    FIELD(cluster_facts, writes_by_row),  FIELD(cluster_facts, books_problem),
    FIELD(cluster_facts, is_journal_cut), FIELD(cluster_facts, lost_entry),
    FIELD(cluster_facts, needs_naming),
};
const struct schema schema_cluster_facts =
    SCHEMA(cluster_facts, cluster_fields, .name = "", .release = "", .source = "", .tres_names = "",
           .unknown_reason = "", .books_problem = "");

static const struct field policy_fields[] = {
    FIELD(policy, is_known),
    FIELD(policy, is_multifactor),
    FIELD(policy, enforces_limits),
    FIELD(policy, is_safe),
    FIELD(policy, allows_any_qos),
    FIELD(policy, lacks_backfill),
    FIELD(policy, over_time_minutes),
    FIELD(policy, decay_half_life_seconds),
    FIELD(policy, calc_period_seconds),
    FIELD_WORDS("reset_period", policy, reset_period, reset_words),
    FIELD_WORDS("formula", policy, formula, formula_words),
    FIELD(policy, private_usage),
    FIELD(policy, private_jobs),
    FIELD(policy, private_users),
    FIELD(policy, allocates_cores),
    FIELD(policy, allocates_sockets),
    FIELD(policy, allocates_nodes),
    FIELD(policy, allocates_memory),
    FIELD(policy, one_task_per_core),
    FIELD(policy, max_mem_per_cpu_mb),
    FIELD(policy, max_mem_per_node_mb),
    FIELD(policy, has_zero_default_mem),
    FIELD(policy, default_mem_per_cpu_mb),
    FIELD(policy, default_mem_per_node_mb),
    FIELD(policy, default_mem_per_gpu_mb),
    FIELD(policy, default_cpus_per_gpu),
    FIELD(policy, priority_weight_tres),
    FIELD(policy, slurm_conf_path),
};
const struct schema schema_policy =
    SCHEMA(policy, policy_fields, .priority_weight_tres = "", .slurm_conf_path = "");

static const struct field viewer_fields[] = {
    FIELD(viewer, user),
    FIELD_WORDS("role", viewer, role, role_words),
    FIELD(viewer, coordinates),
};
const struct schema schema_viewer = SCHEMA(viewer, viewer_fields, .user = "", .coordinates = "");

static const struct field holder_fields[] = {
    FIELD_WORDS("kind", holder, key.kind, kind_words),
    FIELD_AS("account", holder, key.account),
    FIELD_AS("user", holder, key.user),
    FIELD_AS("partition", holder, key.partition),
    FIELD_AS("qos", holder, key.qos),
    FIELD(holder, parent_account),
    FIELD(holder, id),
    FIELD_WORDS("limits", holder, limits, knowledge_words),
    FIELD_WORDS("usage", holder, usage, knowledge_words),
    LIST(holder, counters, schema_counter),
    FIELD_AS("settings_are_unknown", holder, settings.are_unknown),
    FIELD_AS("is_default_account", holder, settings.is_default_account),
    FIELD_AS("default_qos", holder, settings.default_qos),
    FIELD_AS("allowed_qos", holder, settings.allowed_qos),
    FIELD_AS("max_wall_minutes", holder, settings.max_wall_minutes),
    FIELD_NESTED(FIELD_LIST, "max_job_minutes", holder, settings.max_job_minutes,
                 &schema_tres_count),
    FIELD_NESTED(FIELD_LIST, "max_running_minutes", holder, settings.max_running_minutes,
                 &schema_tres_count),
    FIELD_AS("max_jobs", holder, settings.max_jobs),
    FIELD_NESTED(FIELD_LIST, "half_life_seconds", holder, settings.half_life_seconds,
                 &schema_tres_count),
    FIELD(holder, raw_usage),
    FIELD(holder, fair_share),
    FIELD(holder, usage_factor),
    FIELD(holder, no_decay),
    FIELD(holder, over_partition_qos),
    FIELD(holder, usage_factor_safe),
    FIELD(holder, deny_on_limit),
    FIELD(holder, over_partition_time),
    LIST(holder, book, schema_book),
};
const struct schema schema_holder =
    SCHEMA(holder, holder_fields, .key = {HOLDER_ACCOUNT, "", "", "", ""}, .parent_account = "",
           .settings = {.default_qos = "",
                        .allowed_qos = "",
                        .max_wall_minutes = UNLIMITED,
                        .max_jobs = UNLIMITED},
           .raw_usage = (double)NAN, .fair_share = (double)NAN, .usage_factor = 1, .name = "",
           .parent = NO_INDEX);

static const struct field job_fields[] = {
    FIELD(job, id),
    FIELD(job, association_id),
    FIELD(job, label),
    FIELD(job, name),
    FIELD(job, user),
    FIELD(job, account),
    FIELD(job, partition),
    FIELD(job, qos),
    FIELD_WORDS("phase", job, phase, phase_words),
    FIELD(job, reason),
    FIELD(job, submit_time),
    FIELD(job, start_time),
    FIELD(job, end_time),
    FIELD(job, elapsed_seconds),
    FIELD(job, resize_time),
    FIELD(job, time_limit_minutes),
    FIELD(job, time_min_minutes),
    LIST(job, tres, schema_tres_count),
    FIELD_AS("is_exclusive", job, needs.is_exclusive),
    FIELD_AS("has_gpus_per_node", job, needs.has_gpus_per_node),
    FIELD_AS("max_nodes", job, needs.max_nodes),
    FIELD_AS("min_cpus_per_node", job, needs.min_cpus_per_node),
    FIELD_AS("cpus_per_gpu", job, needs.cpus_per_gpu),
    FIELD_AS("mem_per_cpu_mb", job, needs.mem_per_cpu_mb),
};
const struct schema schema_job =
    SCHEMA(job, job_fields, .label = "", .name = "", .user = "", .account = "", .partition = "",
           .qos = "", .reason = "", .time_limit_minutes = UNLIMITED, .holder = NO_INDEX,
           .job_qos = NO_INDEX, .partition_qos = NO_INDEX);

static const struct field partition_fields[] = {
    FIELD(partition, name),
    FIELD(partition, billing_weights),
    FIELD(partition, qos),
    FIELD(partition, nodes),
    FIELD(partition, allow_accounts),
    FIELD(partition, allow_qos),
    FIELD(partition, allow_groups),
    FIELD(partition, deny_accounts),
    FIELD(partition, deny_qos),
    FIELD(partition, is_default),
    FIELD(partition, is_exclusive),
    FIELD(partition, is_closed),
    FIELD(partition, has_over_time),
    FIELD(partition, over_time_minutes),
    FIELD(partition, max_time_minutes),
    FIELD(partition, default_time_minutes),
    FIELD(partition, has_zero_default_mem),
    FIELD(partition, default_mem_per_cpu_mb),
    FIELD(partition, default_mem_per_node_mb),
    FIELD(partition, default_mem_per_gpu_mb),
    FIELD(partition, default_cpus_per_gpu),
    FIELD(partition, max_mem_per_cpu_mb),
    FIELD(partition, max_mem_per_node_mb),
    LIST(partition, total, schema_tres_count),
};
const struct schema schema_partition =
    SCHEMA(partition, partition_fields, .name = "", .billing_weights = "", .qos = "", .nodes = "",
           .allow_accounts = "", .allow_qos = "", .allow_groups = "", .deny_accounts = "",
           .deny_qos = "", .max_time_minutes = UNLIMITED);

static const struct field node_fields[] = {
    FIELD(node, name),
    FIELD(node, partitions),
    FIELD(node, features),
    FIELD(node, gres),
    FIELD(node, cpus),
    FIELD(node, sockets),
    FIELD(node, cores_per_socket),
    FIELD(node, threads_per_core),
    FIELD(node, real_memory_mb),
    FIELD(node, mem_spec_limit_mb),
};
const struct schema schema_node =
    SCHEMA(node, node_fields, .name = "", .partitions = "", .features = "", .gres = "");

static const struct field sample_fields[] = {
    FIELD(usage_sample, holder),
    FIELD(usage_sample, tres),
    FIELD(usage_sample, starts),
    FIELD(usage_sample, seconds),
};
const struct schema schema_usage_sample =
    SCHEMA(usage_sample, sample_fields, .holder = "", .tres = "");

static const struct field transaction_fields[] = {
    FIELD(transaction, id),
    FIELD(transaction, time),
    FIELD(transaction, actor),
    FIELD(transaction, holder),
    LIST(transaction, limits, schema_tres_count),
    FIELD(transaction, adds_row),
};
const struct schema schema_transaction =
    SCHEMA(transaction, transaction_fields, .actor = "", .holder = "");

static const struct field job_run_fields[] = {
    FIELD(job_run, label),
    FIELD(job_run, user),
    FIELD(job_run, account),
    FIELD(job_run, partition),
    FIELD(job_run, qos),
    FIELD(job_run, state),
    FIELD(job_run, start_time),
    FIELD(job_run, end_time),
    FIELD(job_run, elapsed_seconds),
    LIST(job_run, allocated, schema_tres_count),
    FIELD(job_run, requested_mem_mb),
    FIELD_AS("largest_step_rss_kb", job_run, measured.step_kb),
    FIELD_AS("largest_step_tasks", job_run, measured.step_tasks),
    FIELD_AS("largest_node_rss_kb", job_run, measured.node_kb),
    FIELD_AS("largest_task_rss_kb", job_run, measured.task_kb),
    FIELD(job_run, energy_joules),
    FIELD(job_run, nodes),
    FIELD(job_run, id),
    FIELD(job_run, is_edited),
    FIELD(job_run, time_limit_minutes),
    FIELD(job_run, used_cpu_ms),
};
const struct schema schema_job_run =
    SCHEMA(job_run, job_run_fields, .label = "", .user = "", .account = "", .partition = "",
           .qos = "", .state = "", .nodes = "");
