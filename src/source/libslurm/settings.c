/* What slurm.conf says, as the controller has it now: the policy, partitions and nodes. */
#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "source/libslurm/reader.h"

static uint64_t job_default(struct xlist *defaults, uint16_t type)
{
    struct arena scratch = {0};
    struct records records = records_of(defaults, &scratch);
    uint64_t value = 0;
    for (size_t i = 0; i < records.count; i++) {
        const job_defaults_t *record = records.items[i];
        if (record->type == type)
            value = record->value;
    }
    arena_free(&scratch);
    return value;
}

static enum reset_period reset_period_of(const slurm_conf_t *conf)
{
    static const enum reset_period periods[] = {
        [PRIORITY_RESET_NONE] = RESET_NONE,       [PRIORITY_RESET_NOW] = RESET_NOW,
        [PRIORITY_RESET_DAILY] = RESET_DAILY,     [PRIORITY_RESET_WEEKLY] = RESET_WEEKLY,
        [PRIORITY_RESET_MONTHLY] = RESET_MONTHLY, [PRIORITY_RESET_QUARTERLY] = RESET_QUARTERLY,
        [PRIORITY_RESET_YEARLY] = RESET_YEARLY,
    };
    return conf->priority_reset_period < COUNT_OF(periods) ? periods[conf->priority_reset_period]
                                                           : RESET_NONE;
}

static enum billing_formula formula_of(const slurm_conf_t *conf)
{
    if (conf->priority_flags & COMPAT_MAX_TRES_GRES)
        return FORMULA_MAX_TRES_GRES;
    return conf->priority_flags & PRIORITY_FLAGS_MAX_TRES ? FORMULA_MAX_TRES : FORMULA_SUM;
}

static uint64_t over_time_minutes(uint16_t minutes)
{
    if (minutes == NO_VAL16)
        return 0;
    return minutes == INFINITE16 ? UNLIMITED : minutes;
}

void policy_from_conf(const slurm_conf_t *conf, struct snapshot *snapshot)
{
    uint32_t enforce = conf->accounting_storage_enforce;
    uint32_t select = conf->select_type_param;
    snapshot->policy = (struct policy){
        .is_known = true,
        .is_multifactor = text_equal(text_or_empty(conf->priority_type), "priority/multifactor"),
        .enforces_limits = (enforce & (COMPAT_ENFORCE_LIMITS | COMPAT_ENFORCE_SAFE)) != 0,
        .is_safe = (enforce & COMPAT_ENFORCE_SAFE) != 0,
        .allows_any_qos = (enforce & COMPAT_ENFORCE_QOS) == 0,
        .lacks_backfill = text_equal(text_or_empty(conf->schedtype), "sched/builtin"),
        .over_time_minutes = over_time_minutes(conf->over_time_limit),
        .decay_half_life_seconds = conf->priority_decay_hl,
        .calc_period_seconds = conf->priority_calc_period,
        .reset_period = reset_period_of(conf),
        .formula = formula_of(conf),
        .private_usage = (conf->private_data & PRIVATE_DATA_USAGE) != 0,
        .private_jobs = (conf->private_data & PRIVATE_DATA_JOBS) != 0,
        .private_users = (conf->private_data & PRIVATE_DATA_USERS) != 0,
        .allocates_cores = (select & COMPAT_SELECT_CORE) != 0,
        .allocates_sockets = (select & COMPAT_SELECT_SOCKET) != 0,
        .allocates_nodes = text_equal(text_or_empty(conf->select_type), "select/linear"),
        .allocates_memory = (select & COMPAT_SELECT_MEMORY) != 0,
        .one_task_per_core = (select & COMPAT_SELECT_ONE_TASK_PER_CORE) != 0,
        .max_mem_per_cpu_mb = per_cpu_mb(conf->max_mem_per_cpu),
        .max_mem_per_node_mb = per_node_mb(conf->max_mem_per_cpu),
        .has_zero_default_mem = conf->def_mem_per_cpu == MEM_PER_CPU,
        .default_mem_per_cpu_mb = per_cpu_mb(conf->def_mem_per_cpu),
        .default_mem_per_node_mb = per_node_mb(conf->def_mem_per_cpu),
        .default_mem_per_gpu_mb = job_default(conf->job_defaults_list, JOB_DEF_MEM_PER_GPU),
        .default_cpus_per_gpu = job_default(conf->job_defaults_list, JOB_DEF_CPU_PER_GPU),
        .priority_weight_tres = arena_text(&snapshot->arena, conf->priority_weight_tres),
        .slurm_conf_path = arena_text(&snapshot->arena, conf->slurm_conf),
    };
}

static const char *allowed(const char *list, struct arena *arena)
{
    return text_equal_caseless(text_or_empty(list), "ALL") ? "" : arena_text(arena, list);
}

static uint64_t minutes_of(uint32_t minutes, uint64_t if_unset)
{
    if (minutes == NO_VAL)
        return if_unset;
    return minutes == INFINITE ? UNLIMITED : minutes;
}

static void add_partition(const partition_info_t *record, struct snapshot *rows)
{
    struct arena *arena = &rows->arena;
    struct partition *partition = snapshot_add_partition(rows);
    partition->name = arena_text(arena, record->name);
    partition->billing_weights = arena_text(arena, record->billing_weights_str);
    partition->qos = arena_text(arena, record->qos_char);
    partition->nodes = arena_text(arena, record->nodes);
    partition->allow_accounts = allowed(record->allow_accounts, arena);
    partition->allow_qos = allowed(record->allow_qos, arena);
    partition->allow_groups = allowed(record->allow_groups, arena);
    partition->deny_accounts = arena_text(arena, record->deny_accounts);
    partition->deny_qos = arena_text(arena, record->deny_qos);
    partition->is_default = (record->flags & PART_FLAG_DEFAULT) != 0;
    partition->is_exclusive = record->max_share == 0;
    partition->is_closed = record->state_up != PARTITION_UP ||
                           (record->flags & (PART_FLAG_ROOT_ONLY | PART_FLAG_REQ_RESV)) != 0;
    partition->has_over_time = record->over_time_limit != NO_VAL16;
    partition->over_time_minutes = over_time_minutes(record->over_time_limit);
    partition->max_time_minutes = minutes_of(record->max_time, UNLIMITED);
    partition->default_time_minutes = minutes_of(record->default_time, 0);
    partition->has_zero_default_mem = record->def_mem_per_cpu == MEM_PER_CPU;
    partition->default_mem_per_cpu_mb = per_cpu_mb(record->def_mem_per_cpu);
    partition->default_mem_per_node_mb = per_node_mb(record->def_mem_per_cpu);
    partition->default_mem_per_gpu_mb = job_default(record->job_defaults_list, JOB_DEF_MEM_PER_GPU);
    partition->default_cpus_per_gpu = job_default(record->job_defaults_list, JOB_DEF_CPU_PER_GPU);
    const bool has_no_limit =
        record->max_mem_per_cpu == MEM_PER_CPU || record->max_mem_per_cpu == INFINITE64;
    partition->max_mem_per_cpu_mb = has_no_limit ? UNLIMITED : per_cpu_mb(record->max_mem_per_cpu);
    partition->max_mem_per_node_mb = per_node_mb(record->max_mem_per_cpu);
    struct error unused;
    if (tres_list_parse(record->tres_fmt_str, arena, &partition->total, &unused) != STATUS_OK)
        partition->total = (struct tres_list){0};
}

static int load_partitions(time_t update_time, partition_info_msg_t **reply)
{
    if (slurm_load_partitions(update_time, reply, SHOW_ALL | SHOW_LOCAL) != SLURM_SUCCESS ||
        !*reply)
        return errno ? errno : SLURM_ERROR;
    return SLURM_SUCCESS;
}

int partitions_load(time_t *update_time, struct snapshot *rows)
{
    partition_info_msg_t *reply = NULL;
    int slurm_errno = load_partitions(*update_time, &reply);
    if (slurm_errno != SLURM_SUCCESS)
        return slurm_errno;
    *update_time = reply->last_update;
    for (uint32_t i = 0; i < reply->record_count; i++)
        add_partition(&reply->partition_array[i], rows);
    slurm_free_partition_info_msg(reply);
    return SLURM_SUCCESS;
}

static void add_node(const node_info_t *record, struct snapshot *rows)
{
    struct node *node = snapshot_add_node(rows);
    node->name = arena_text(&rows->arena, record->name);
    node->partitions = arena_text(&rows->arena, record->partitions);
    node->features = arena_text(&rows->arena, record->features);
    node->gres = arena_text(&rows->arena, record->gres);
    node->cpus = record->cpus_efctv ? record->cpus_efctv : record->cpus;
    node->sockets = record->sockets;
    node->cores_per_socket = record->cores;
    node->threads_per_core = record->threads;
    node->real_memory_mb = record->real_memory;
    node->mem_spec_limit_mb = record->mem_spec_limit;
}

int nodes_load(time_t *update_time, struct snapshot *rows)
{
    node_info_msg_t *reply = NULL;
    if (slurm_load_node(*update_time, &reply, SHOW_ALL | SHOW_LOCAL) != SLURM_SUCCESS || !reply)
        return errno ? errno : SLURM_ERROR;
    *update_time = reply->last_update;
    partition_info_msg_t *partitions = NULL;
    int slurm_errno = load_partitions(0, &partitions);
    if (slurm_errno == SLURM_SUCCESS) {
        slurm_populate_node_partitions(reply, partitions);
        slurm_free_partition_info_msg(partitions);
        for (uint32_t i = 0; i < reply->record_count; i++)
            if (reply->node_array[i].name)
                add_node(&reply->node_array[i], rows);
    }
    slurm_free_node_info_msg(reply);
    return slurm_errno;
}
