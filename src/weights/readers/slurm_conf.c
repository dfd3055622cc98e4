#include "weights/readers/slurm_conf.h"

#include <string.h>

#include "base/file.h"
#include "weights/readers/conf_nodes.h"

#define MAX_PARTITIONS 5000

static const char *const cluster_keys[] = {"ClusterName",
                                           "AccountingStorageTRES",
                                           "PriorityFlags",
                                           "PriorityWeightTRES",
                                           "SelectType",
                                           "SelectTypeParameters",
                                           "DefMemPerCPU",
                                           "DefMemPerNode",
                                           "DefMemPerGPU",
                                           "DefCpuPerGPU",
                                           "MaxMemPerCPU",
                                           "MaxMemPerNode",
                                           NULL};

static const char *const partition_keys[] = {
    "Nodes",        "TRESBillingWeights",   "QOS",           "AllowAccounts",
    "AllowQos",     "AllowGroups",          "DenyAccounts",  "DenyQos",
    "Default",      "OverSubscribe,Shared", "Exclusive",     "MaxTime",
    "DefaultTime",  "DefMemPerCPU",         "DefMemPerNode", "DefMemPerGPU",
    "DefCpuPerGPU", "MaxMemPerCPU",         "MaxMemPerNode", NULL};

static bool starts_with_key(const struct conf_line *line, const char *keys)
{
    return text_list_has(keys, line->pairs[0].key);
}

static bool has_either(const char *list, const char *one, const char *other)
{
    return text_list_has(list, one) || text_list_has(list, other);
}

/* What is not given is as in current releases: select/cons_tres with CR_Core_Memory. */
static void read_selection(const struct conf_values *values, struct policy *policy)
{
    const char *units = conf_text(values, "SelectTypeParameters");
    policy->allocates_nodes =
        text_list_has("select/linear,linear", conf_text(values, "SelectType"));
    if (!*units && !policy->allocates_nodes)
        units = "CR_Core_Memory";
    policy->allocates_cores = has_either(units, "CR_Core", "CR_Core_Memory");
    policy->allocates_sockets = has_either(units, "CR_Socket", "CR_Socket_Memory");
    policy->allocates_memory = has_either(units, "CR_Memory", "CR_CPU_Memory") ||
                               has_either(units, "CR_Core_Memory", "CR_Socket_Memory");
    policy->one_task_per_core = text_list_has(units, "CR_ONE_TASK_PER_CORE");
}

/* Slurm ignores the key for a CPU if that for a node is set too, even by a DEFAULT line. */
static enum status read_per_cpu_mb(const struct conf_values *values, const char *key,
                                   const char *per_node_key, uint64_t *mb, struct error *error)
{
    return *conf_text(values, per_node_key)
               ? STATUS_OK
               : conf_count(values, key, CONF_MAX_MEMORY_MB, mb, error);
}

static bool has_zero_default_mem(const struct conf_values *values)
{
    uint64_t mb = 0;
    return !*conf_text(values, "DefMemPerNode") &&
           text_to_count(conf_text(values, "DefMemPerCPU"), &mb) && mb == 0;
}

/* Slurm would not start with these mistakes, and ignoring them would give wrong prices. */
static enum status check_keys(const struct conf_line *line, struct error *error)
{
    const bool is_partition = starts_with_key(line, "PartitionName");
    const bool is_global = !starts_with_key(line, "NodeName,NodeSet,PartitionName,FrontendName");
    for (size_t i = 0; i < line->pair_count; i++) {
        const char *key = line->pairs[i].key;
        const bool is_of_node = conf_keys_have(conf_node_keys, key);
        if (is_global && !conf_keys_have(cluster_keys, key) &&
            (is_of_node || conf_keys_have(partition_keys, key)))
            return fail(error, "%s belongs on a %s line; does the line before lack a backslash?",
                        key, is_of_node ? "NodeName" : "PartitionName");
        if (is_partition && strcasestr(key, "billing") && !conf_keys_have(partition_keys, key))
            return fail(error, "there is no key %.40s; it is spelled TRESBillingWeights", key);
    }
    return STATUS_OK;
}

static enum status read_cluster(const struct conf_lines *lines, struct snapshot *snapshot,
                                struct error *error)
{
    struct conf_values values = {.keys = cluster_keys};
    for (size_t i = 0; i < lines->count; i++) {
        if (check_keys(&lines->items[i], error) != STATUS_OK)
            return conf_line_fail(&lines->items[i], error);
        if (!starts_with_key(&lines->items[i], "NodeName,NodeSet,PartitionName"))
            conf_values_add(&values, &lines->items[i]);
    }
    struct arena *arena = &snapshot->arena;
    const char *more_tres = conf_text(&values, "AccountingStorageTRES");
    snapshot->cluster.name = arena_text(arena, conf_text(&values, "ClusterName"));
    snapshot->cluster.source = "slurm.conf";
    snapshot->cluster.parts = PART_PARTITIONS | PART_NODES | PART_POLICY;
    snapshot->cluster.tres_names =
        arena_format(arena, "cpu,mem,energy,node,billing,fs/disk,vmem,pages%s%s",
                     *more_tres ? "," : "", more_tres);

    struct policy *policy = &snapshot->policy;
    const char *flags = conf_text(&values, "PriorityFlags");
    policy->is_known = true;
    policy->formula = text_list_has(flags, "MAX_TRES_GRES") ? FORMULA_MAX_TRES_GRES
                      : text_list_has(flags, "MAX_TRES")    ? FORMULA_MAX_TRES
                                                            : FORMULA_SUM;
    policy->priority_weight_tres = arena_text(arena, conf_text(&values, "PriorityWeightTRES"));
    read_selection(&values, policy);
    policy->has_zero_default_mem = has_zero_default_mem(&values);
    const uint64_t most = CONF_MAX_MEMORY_MB;
    if (read_per_cpu_mb(&values, "DefMemPerCPU", "DefMemPerNode", &policy->default_mem_per_cpu_mb,
                        error) ||
        conf_count(&values, "DefMemPerNode", most, &policy->default_mem_per_node_mb, error) ||
        conf_count(&values, "DefMemPerGPU", most, &policy->default_mem_per_gpu_mb, error) ||
        read_per_cpu_mb(&values, "MaxMemPerCPU", "MaxMemPerNode", &policy->max_mem_per_cpu_mb,
                        error) ||
        conf_count(&values, "MaxMemPerNode", most, &policy->max_mem_per_node_mb, error))
        return STATUS_FAILED;
    return conf_count(&values, "DefCpuPerGPU", UINT16_MAX, &policy->default_cpus_per_gpu, error);
}

static const char *allowed(const struct conf_values *values, const char *key, struct arena *arena)
{
    const char *list = conf_text(values, key);
    return text_equal_caseless(list, "ALL") ? "" : arena_text(arena, list);
}

/* To Slurm, MaxMemPerNode=0 is the same as no key, and leaves the cluster's limit in force. */
static bool lifts_memory_limit(const struct conf_values *values)
{
    const char *per_node = conf_text(values, "MaxMemPerNode");
    return *per_node ? text_list_has("unlimited,infinite", per_node)
                     : text_list_has("0,unlimited,infinite", conf_text(values, "MaxMemPerCPU"));
}

static enum status fill_partition(const struct conf_values *values, struct arena *arena,
                                  struct partition *partition, struct error *error)
{
    partition->billing_weights = arena_text(arena, conf_text(values, "TRESBillingWeights"));
    partition->qos = arena_text(arena, conf_text(values, "QOS"));
    partition->nodes = arena_text(arena, conf_text(values, "Nodes"));
    partition->allow_accounts = allowed(values, "AllowAccounts", arena);
    partition->allow_qos = allowed(values, "AllowQos", arena);
    partition->allow_groups = allowed(values, "AllowGroups", arena);
    partition->deny_accounts = arena_text(arena, conf_text(values, "DenyAccounts"));
    partition->deny_qos = arena_text(arena, conf_text(values, "DenyQos"));
    partition->is_default = text_list_has("yes,up,true,1", conf_text(values, "Default"));
    partition->is_exclusive =
        text_equal_caseless(conf_text(values, "OverSubscribe"), "EXCLUSIVE") ||
        text_list_has("node,topo", conf_text(values, "Exclusive"));
    partition->has_zero_default_mem = has_zero_default_mem(values);
    partition->max_time_minutes = UNLIMITED;
    const uint64_t most = CONF_MAX_MEMORY_MB;
    if (conf_minutes(values, "MaxTime", &partition->max_time_minutes, error) ||
        conf_minutes(values, "DefaultTime", &partition->default_time_minutes, error) ||
        read_per_cpu_mb(values, "DefMemPerCPU", "DefMemPerNode", &partition->default_mem_per_cpu_mb,
                        error) ||
        conf_count(values, "DefMemPerNode", most, &partition->default_mem_per_node_mb, error) ||
        conf_count(values, "DefMemPerGPU", most, &partition->default_mem_per_gpu_mb, error) ||
        read_per_cpu_mb(values, "MaxMemPerCPU", "MaxMemPerNode", &partition->max_mem_per_cpu_mb,
                        error) ||
        conf_count(values, "MaxMemPerNode", most, &partition->max_mem_per_node_mb, error))
        return STATUS_FAILED;
    if (lifts_memory_limit(values))
        partition->max_mem_per_cpu_mb = UNLIMITED;
    return conf_count(values, "DefCpuPerGPU", UINT16_MAX, &partition->default_cpus_per_gpu, error);
}

static enum status check_new_partition(const struct snapshot *snapshot, const char *name,
                                       struct error *error)
{
    if (!*name || strpbrk(name, "= ,"))
        return fail(error, "'%.80s' cannot be the name of a partition", name);
    if (snapshot->partition_count == MAX_PARTITIONS)
        return fail(error, "there are more than %d partitions", MAX_PARTITIONS);
    if (snapshot_find_partition(snapshot, name))
        return fail(error, "partition %s is defined twice; its settings belong on one line", name);
    return STATUS_OK;
}

static enum status add_partition(const struct conf_line *line, const struct conf_values *values,
                                 struct conf_nodes *nodes, struct snapshot *snapshot,
                                 struct error *error)
{
    if (check_new_partition(snapshot, line->pairs[0].value, error) != STATUS_OK)
        return conf_line_fail(line, error);
    struct partition *partition = snapshot_add_partition(snapshot);
    partition->name = arena_text(&snapshot->arena, line->pairs[0].value);
    if (fill_partition(values, &snapshot->arena, partition, error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; partition->is_default && i + 1 < snapshot->partition_count; i++)
        snapshot->partitions[i].is_default = false;
    if (conf_nodes_join(nodes, partition->name, partition->nodes, error) != STATUS_OK)
        return conf_line_fail(line, error);
    return STATUS_OK;
}

static enum status read_partitions(const struct conf_lines *lines, struct snapshot *snapshot,
                                   struct error *error)
{
    struct conf_nodes *nodes = NULL;
    struct conf_values defaults = {.keys = partition_keys};
    enum status status = conf_nodes_open(lines, snapshot, &nodes, error);
    for (size_t i = 0; i < lines->count && status == STATUS_OK; i++) {
        const struct conf_line *line = &lines->items[i];
        if (!starts_with_key(line, "PartitionName"))
            continue;
        struct conf_values values = defaults;
        conf_values_add(&values, line);
        if (text_equal_caseless(line->pairs[0].value, "DEFAULT"))
            defaults = values;
        else
            status = add_partition(line, &values, nodes, snapshot, error);
    }
    conf_nodes_close(nodes);
    return status;
}

enum status slurm_conf_parse(const char *text, const char *path, struct snapshot **snapshot,
                             struct error *error)
{
    struct conf_lines lines = {0};
    struct snapshot *read = snapshot_new();
    enum status status = conf_lines_parse(text, path, &lines, error);
    if (status == STATUS_OK)
        status = read_cluster(&lines, read, error);
    if (status == STATUS_OK)
        status = read_partitions(&lines, read, error);
    if (status == STATUS_OK && read->partition_count == 0)
        status = fail(error, "%s has no PartitionName line", path ? path : "slurm.conf");
    conf_lines_free(&lines);
    if (status != STATUS_OK) {
        snapshot_release(read);
        return status;
    }
    read->policy.slurm_conf_path = arena_text(&read->arena, path);
    snapshot_finish(read);
    *snapshot = read;
    return STATUS_OK;
}

enum status slurm_conf_read(const char *path, struct snapshot **snapshot, struct error *error)
{
    struct buffer content = {0};
    enum status status = file_read_text(path, CONF_MAX_BYTES, &content, error);
    if (status == STATUS_OK)
        status = slurm_conf_parse(buffer_text(&content), path, snapshot, error);
    buffer_free(&content);
    return status;
}

struct snapshot *slurm_conf_of_cluster(const struct snapshot *live)
{
    struct snapshot *on_file = NULL;
    struct error error;
    if (!live->policy.is_known || *live->policy.slurm_conf_path != '/' ||
        slurm_conf_read(live->policy.slurm_conf_path, &on_file, &error) != STATUS_OK)
        return NULL;
    if (text_equal_caseless(on_file->cluster.name, live->cluster.name))
        return on_file;
    snapshot_release(on_file);
    return NULL;
}
