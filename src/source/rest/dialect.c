#include "source/rest/dialect.h"

#include "base/memory.h"

static const struct partition_paths flat_partition = {
    .billing_weights = "billing_weights",
    .qos = "qos",
    .nodes = "nodes",
    .allow_accounts = "allowed_accounts",
    .allow_qos = "allowed_qos",
    .allow_groups = "allowed_groups",
    .deny_accounts = "denied_accounts",
    .deny_qos = "denied_qos",
    .state = "state",
    .over_time = "over_time_limit",
    .max_time = "max_time_limit",
    .default_time = "default_time_limit",
    .total = "tres",
};

static const struct partition_paths nested_partition = {
    .billing_weights = "tres.billing_weights",
    .qos = "qos.assigned",
    .nodes = "nodes.configured",
    .allow_accounts = "accounts.allowed",
    .allow_qos = "qos.allowed",
    .allow_groups = "groups.allowed",
    .deny_accounts = "accounts.deny",
    .deny_qos = "qos.deny",
    .state = "partition.state",
    .over_time = "maximums.over_time_limit",
    .max_time = "maximums.time",
    .default_time = "defaults.time",
    .total = "tres.configured",
    .job_defaults = "defaults.job",
};

static const struct memory_paths flat_memory = {
    .default_per_cpu = "default_memory_per_cpu",
    .default_per_node = "default_memory_per_node",
    .max_per_cpu = "maximum_memory_per_cpu",
    .max_per_node = "maximum_memory_per_node",
};

static const struct memory_paths tagged_memory = {
    .default_per_cpu = "defaults.memory_per_cpu",
    .default_per_node = "defaults.memory_per_cpu",
    .max_per_cpu = "maximums.memory_per_cpu",
    .max_per_node = "maximums.memory_per_cpu",
    .is_tagged = true,
};

static const struct memory_paths nested_memory = {
    .default_per_cpu = "defaults.partition_memory_per_cpu",
    .default_per_node = "defaults.partition_memory_per_node",
    .max_per_cpu = "maximums.partition_memory_per_cpu",
    .max_per_node = "maximums.partition_memory_per_node",
};

static const char *const history_flags_40[] = {"with_usage", "with_sub_accts", "with_deleted",
                                               NULL};
static const char *const history_flags_42[] = {"Include usage", "Include sub acct information",
                                               "Include deleted associations", NULL};

#define HAS_SINCE_38 API_JOB_SHARING
#define HAS_SINCE_40 (HAS_SINCE_38 | API_SHARES | API_QUERY_FLAGS)
#define HAS_SINCE_42 (HAS_SINCE_40 | API_QOS_LIMITS | API_SAFE_WRITES | API_FLAG_CHECK)
#define HAS_SINCE_45 ((HAS_SINCE_42 ^ API_JOB_SHARING) | API_CONFIGURATION | API_PARTITION_WRITES)

/* Each row applies from its version up to the next row's. */
static const struct dialect dialects[] = {
    {38, HAS_SINCE_38, "meta.Slurm", "QOS", NULL, &flat_partition, &flat_memory},
    {39, HAS_SINCE_38, "meta.Slurm", "qos", NULL, &nested_partition, &tagged_memory},
    {40, HAS_SINCE_40, "meta.slurm", "qos", history_flags_40, &nested_partition, &nested_memory},
    {42, HAS_SINCE_42, "meta.slurm", "qos", history_flags_42, &nested_partition, &nested_memory},
    {45, HAS_SINCE_45, "meta.slurm", "qos", history_flags_42, &nested_partition, &nested_memory},
};

const struct dialect *dialect_of(int version)
{
    size_t row = COUNT_OF(dialects) - 1;

    while (row > 0 && dialects[row].since > version)
        row--;
    return &dialects[row];
}
