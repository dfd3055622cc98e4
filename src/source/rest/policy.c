/* The cluster's policy, and what the viewer may do there. */
#include <string.h>

#include "base/clock.h"
#include "cluster/slurm_json.h"
#include "source/rest/rest_source.h"

static enum reset_period reset_period(const cJSON *conf)
{
    static const char *const words[] = {
        [RESET_NONE] = "NONE",     [RESET_NOW] = "NOW",         [RESET_DAILY] = "DAILY",
        [RESET_WEEKLY] = "WEEKLY", [RESET_MONTHLY] = "MONTHLY", [RESET_QUARTERLY] = "QUARTERLY",
        [RESET_YEARLY] = "YEARLY",
    };

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (slurm_json_has_flag(conf, "PriorityUsageResetPeriod", words[i]))
            return (enum reset_period)i;
    }
    return RESET_NONE;
}

static enum billing_formula formula(const cJSON *conf)
{
    if (slurm_json_has_flag(conf, "PriorityFlags", "MAX_TRES_GRES"))
        return FORMULA_MAX_TRES_GRES;
    return slurm_json_has_flag(conf, "PriorityFlags", "MAX_TRES") ? FORMULA_MAX_TRES : FORMULA_SUM;
}

static bool enforces(const cJSON *conf, const char *word)
{
    return slurm_json_has_flag(conf, "AccountingStorageEnforce", word) ||
           slurm_json_has_flag(conf, "AccountingStorageEnforce", "all");
}

static uint64_t job_default(const cJSON *conf, const char *type)
{
    const cJSON *defaults = slurm_json_at(conf, "JobDefaults");

    for (const cJSON *entry = defaults ? defaults->child : NULL; entry; entry = entry->next) {
        if (slurm_json_has_flag(entry, "type", type))
            return slurm_json_finite(entry, "value");
    }
    return 0;
}

static void take_allocation(struct policy *policy, const cJSON *conf, struct arena *arena)
{
    const char *parameters = slurm_json_list(conf, "SelectTypeParameters", arena);

    policy->allocates_cores =
        text_list_has(parameters, "CR_CORE") || text_list_has(parameters, "CR_CORE_MEMORY");
    policy->allocates_sockets =
        text_list_has(parameters, "CR_SOCKET") || text_list_has(parameters, "CR_SOCKET_MEMORY");
    policy->allocates_memory = strstr(parameters, "MEMORY") != NULL;
    policy->one_task_per_core = text_list_has(parameters, "CR_ONE_TASK_PER_CORE");
    /* "MaxMemPerCPU" is not read: v0.0.45 puts MaxMemPerNode there. */
    policy->allocates_nodes = slurm_json_has_flag(conf, "SelectType", "select/linear");
    uint64_t mb = 0;
    policy->has_zero_default_mem = slurm_json_count(conf, "DefMemPerCPU", &mb) && mb == 0;
    policy->default_mem_per_cpu_mb = slurm_json_finite(conf, "DefMemPerCPU");
    policy->default_mem_per_node_mb = slurm_json_finite(conf, "DefMemPerNode");
    policy->default_mem_per_gpu_mb = job_default(conf, "DefMemPerGPU");
    policy->default_cpus_per_gpu = job_default(conf, "DefCpuPerGPU");
}

static void take_policy(struct snapshot *snapshot, const cJSON *document)
{
    const cJSON *conf = slurm_json_at(document, "slurm_conf");
    struct policy *policy = &snapshot->policy;

    policy->is_known =
        slurm_json_at(conf, "AccountingStorageEnforce") &&
        duration_parse(slurm_json_text(conf, "PriorityDecayHalfLife"),
                       &policy->decay_half_life_seconds) &&
        duration_parse(slurm_json_text(conf, "PriorityCalcPeriod"), &policy->calc_period_seconds);
    policy->is_multifactor = slurm_json_has_flag(conf, "PriorityType", "priority/multifactor");
    policy->is_safe = enforces(conf, "safe");
    policy->enforces_limits = policy->is_safe || enforces(conf, "limits");
    policy->allows_any_qos = !enforces(conf, "qos");
    policy->lacks_backfill = slurm_json_has_flag(conf, "SchedulerType", "sched/builtin");
    read_over_time(conf, "OverTimeLimit", &policy->over_time_minutes);
    policy->reset_period = reset_period(conf);
    policy->formula = formula(conf);
    policy->private_usage = slurm_json_has_flag(conf, "PrivateData", "usage");
    policy->private_jobs = slurm_json_has_flag(conf, "PrivateData", "jobs");
    policy->private_users = slurm_json_has_flag(conf, "PrivateData", "users");
    policy->priority_weight_tres = read_text(snapshot, conf, "PriorityWeightTRES");
    policy->slurm_conf_path = read_text(snapshot, document, "slurm_conf_meta.SLURM_CONF");
    take_allocation(policy, conf, &snapshot->arena);
}

enum status read_policy(struct api *api, struct snapshot *snapshot, struct error *error)
{
    const struct api_request request = {.path = "conf"};
    struct api_reply reply;

    if (!api_has(api, API_CONFIGURATION))
        return STATUS_OK;
    if (api_send(api, &request, &reply, error) != STATUS_OK)
        return STATUS_FAILED;
    take_policy(snapshot, reply.document);
    cJSON_Delete(reply.document);
    return STATUS_OK;
}

static bool is_own(const struct viewer *viewer, const char *account, const char *user)
{
    return text_equal_caseless(user, viewer->user) || text_list_has(viewer->coordinates, account);
}

static bool lists_others_jobs(const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->job_count; i++) {
        if (!is_own(&snapshot->viewer, snapshot->jobs[i].account, snapshot->jobs[i].user))
            return true;
    }
    return false;
}

static bool counts_others_running_jobs(const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];

        if (holder->key.kind != HOLDER_USER ||
            is_own(&snapshot->viewer, holder->key.account, holder->key.user))
            continue;
        for (size_t j = 0; j < holder->counters.count; j++) {
            if (holder->counters.items[j].running_seconds > 0)
                return true;
        }
    }
    return false;
}

void infer_privacy(struct snapshot *snapshot)
{
    struct policy *policy = &snapshot->policy;
    enum role role = snapshot->viewer.role;

    if (policy->is_known || !(snapshot->cluster.parts & PART_ACCOUNTS))
        return;
    policy->private_usage = !shows_whole_tree(snapshot);
    /* If in doubt, assume that jobs are private: a partial queue must not look complete. */
    policy->private_jobs = (snapshot->cluster.parts & PART_JOBS) &&
                           (role == ROLE_USER || role == ROLE_COORDINATOR) &&
                           !lists_others_jobs(snapshot) &&
                           (policy->private_usage || counts_others_running_jobs(snapshot));
}

static enum status take_user(void *context, const char *key, const cJSON *row, struct error *error)
{
    struct snapshot *snapshot = ((struct reading *)context)->snapshot;
    const cJSON *accounts = slurm_json_at(row, "coordinators");
    struct viewer *viewer = &snapshot->viewer;
    struct buffer names = {0};

    (void)key;
    (void)error;
    if (!text_equal(slurm_json_text(row, "name"), viewer->user))
        return STATUS_OK;
    for (const cJSON *entry = accounts ? accounts->child : NULL; entry; entry = entry->next) {
        buffer_separate(&names, ",");
        buffer_add_text(&names, slurm_json_text(entry, "name"));
    }
    viewer->coordinates = arena_text(&snapshot->arena, buffer_text(&names));
    if (slurm_json_has_flag(row, "administrator_level", "Administrator"))
        viewer->role = ROLE_ADMIN;
    else if (slurm_json_has_flag(row, "administrator_level", "Operator"))
        viewer->role = ROLE_OPERATOR;
    else
        viewer->role = names.length > 0 ? ROLE_COORDINATOR : ROLE_USER;
    buffer_free(&names);
    return STATUS_OK;
}

/* Someone whom the database does not list may be SlurmUser, so the role stays unknown. */
enum status read_viewer(struct api *api, struct snapshot *snapshot, struct error *error)
{
    struct viewer *viewer = &snapshot->viewer;
    struct buffer path = {0};

    viewer->user = arena_text(&snapshot->arena, api_user(api));
    viewer->role = text_equal(viewer->user, "root") ? ROLE_ADMIN : ROLE_UNKNOWN;
    if (viewer->role == ROLE_ADMIN || viewer->user[0] == '\0')
        return STATUS_OK;
    api_add_parameter(&path, "user/", viewer->user);
    if (api_has(api, API_QUERY_FLAGS))
        buffer_add_text(&path, "?with_coords=true");

    enum status status =
        read_rows(api, SERVICE_DATABASE, path.bytes, "users", take_user, snapshot, error);
    buffer_free(&path);
    return status;
}
