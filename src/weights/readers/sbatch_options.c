#include "weights/readers/sbatch_options.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "weights/readers/sbatch_values.h"

#define MAX_VALUE_BYTES 16384

struct value_kind {
    enum option_arity arity;
    sbatch_value_parser *set;
    const char *pattern;  /* for a value that is not kept; NULL allows any */
    const char *expected; /* for the message about a bad value */
};

static const struct value_kind a_name = {TAKES_VALUE, sbatch_set_text, NULL, "a name"};
static const struct value_kind a_count = {TAKES_VALUE, sbatch_set_count, NULL,
                                          "a whole number from 1 to 100000000"};
static const struct value_kind a_node_count = {TAKES_VALUE, sbatch_set_nodes, NULL,
                                               "a count or a range, such as 2-4"};
static const struct value_kind a_size = {TAKES_VALUE, sbatch_set_memory, NULL,
                                         "a whole size in K, M, G or T, such as 4000M or 16G"};
static const struct value_kind some_gres = {TAKES_VALUE, sbatch_set_gres, NULL,
                                            "NAME[:TYPE][:COUNT], such as gpu:a100:2"};
static const struct value_kind some_gpus = {TAKES_VALUE, sbatch_set_gpus, NULL,
                                            "[TYPE:]COUNT, such as a100:2"};
static const struct value_kind some_licenses = {TAKES_VALUE, sbatch_set_licenses, NULL,
                                                "NAME[:COUNT], with commas"};
static const struct value_kind some_tres = {TAKES_VALUE, sbatch_set_tres_per_task, NULL,
                                            "CPUs, GRES or licences, such as cpu=4,gres/gpu=1"};
static const struct value_kind a_time = {TAKES_VALUE, sbatch_set_time, NULL,
                                         "a time, such as 90, 2:00:00 or 1-12"};
static const struct value_kind a_sharing = {MAY_TAKE_VALUE, sbatch_set_exclusive, NULL,
                                            "user, mcs, topo or nothing"};
static const struct value_kind a_hint = {
    TAKES_VALUE, sbatch_set_hint, NULL,
    "nomultithread, multithread, compute_bound or memory_bound"};
static const struct value_kind an_array = {TAKES_VALUE, sbatch_set_array, NULL,
                                           "indexes, such as 1-100 or 0-15:4"};
static const struct value_kind a_switch = {TAKES_NO_VALUE, NULL, NULL, NULL};
static const struct value_kind a_distribution = {TAKES_VALUE, sbatch_set_distribution, NULL,
                                                 "such as block, cyclic or block:cyclic"};

static const struct value_kind unpriced_value = {TAKES_VALUE, sbatch_note_unpriced, NULL, NULL};
static const struct value_kind unpriced_switch = {TAKES_NO_VALUE, sbatch_note_unpriced, NULL, NULL};

/* The rest never change what a job is allocated. Values that are often mistyped are checked. */
static const struct value_kind any_value = {TAKES_VALUE, NULL, NULL, NULL};
static const struct value_kind optional_value = {MAY_TAKE_VALUE, NULL, NULL, NULL};
static const struct value_kind no_value = {TAKES_NO_VALUE, NULL, NULL, NULL};
static const struct value_kind a_digit = {TAKES_VALUE, NULL, "^[01]$", "0 or 1"};
static const struct value_kind a_disk_size = {TAKES_VALUE, NULL, "^[0-9]+([KMGT]B?)?$",
                                              "a whole size in K, M, G or T, such as 100G"};
static const struct value_kind a_moment = {
    TAKES_VALUE, NULL, "^([0-9]|now|today|tomorrow|midnight|elevenses|noon|fika|teatime|uts)",
    "such as 16:00, now+1hour or 2027-01-31"};
static const struct value_kind a_dependency = {
    TAKES_VALUE, NULL, "^($|[0-9]|singleton|(after[a-z]*|expand):[0-9])",
    "such as afterok:1234; sbatch expands no variable in a script"};
static const struct value_kind a_signal = {
    TAKES_VALUE, NULL,
    "^([BR]{1,2}:)?([0-9]+|(SIG)?(HUP|INT|QUIT|ABRT|KILL|ALRM|TERM|CHLD|USR[12]|URG|CONT|STOP|"
    "TSTP|TTIN|TTOU|XCPU))(@[0-9]+)?$",
    "such as B:USR1@60"};
static const struct value_kind a_requeue_mode = {MAY_TAKE_VALUE, NULL, "^(expedite)?$", "no value"};
static const struct value_kind some_gres_flags = {TAKES_VALUE, NULL, "-binding|-sharing",
                                                  "such as enforce-binding"};
static const struct value_kind an_open_mode = {TAKES_VALUE, NULL, "^[at]", "append or truncate"};
static const struct value_kind some_mail_types = {
    TAKES_VALUE, NULL,
    "(^|,)(NONE|ALL|BEGIN|END|FAIL|REQUEUE|INVALID_DEPEND(ENCY)?|STAGE_OUT|ARRAY_TASKS|"
    "TIME_LIMIT(_[589]0)?)(,|$)",
    "such as BEGIN, END, FAIL or ALL"};

#define AT(member) offsetof(struct job_request, member)

/* Every option of sbatch from 22.05 to 26.05. */
static const struct sbatch_option options[] = {
    {"partition", 'p', &a_name, AT(partitions), "SBATCH_PARTITION"},
    {"account", 'A', &a_name, AT(account), "SBATCH_ACCOUNT"},
    {"qos", 'q', &a_name, AT(qos), "SBATCH_QOS"},
    {"clusters", 'M', &a_name, AT(clusters), "SBATCH_CLUSTERS"},
    {"cluster", 0, &a_name, AT(clusters), NULL},
    {"constraint", 'C', &a_name, AT(constraint), "SBATCH_CONSTRAINT"},
    {"nodelist", 'w', &a_name, AT(node_list), NULL},
    {"exclude", 'x', &a_name, AT(excluded_nodes), NULL},
    {"nodes", 'N', &a_node_count, 0, NULL},
    {"use-min-nodes", 0, &a_switch, AT(uses_min_nodes), "SBATCH_USE_MIN_NODES"},
    {"ntasks", 'n', &a_count, AT(tasks), NULL},
    {"ntasks-per-node", 0, &a_count, AT(tasks_per_node), NULL},
    {"tasks-per-node", 0, &a_count, AT(tasks_per_node), NULL},
    {"ntasks-per-socket", 0, &a_count, AT(tasks_per_socket), NULL},
    {"ntasks-per-core", 0, &a_count, AT(tasks_per_core), NULL},
    {"ntasks-per-gpu", 0, &a_count, AT(tasks_per_gpu), NULL},
    {"ntasks-per-tres", 0, &a_count, AT(tasks_per_gpu), NULL},
    {"cpus-per-task", 'c', &a_count, AT(cpus_per_task), NULL},
    {"cpus-per-gpu", 0, &a_count, AT(cpus_per_gpu), "SBATCH_CPUS_PER_GPU"},
    {"mincpus", 0, &a_count, AT(min_cpus_per_node), NULL},
    {"sockets-per-node", 0, &a_count, AT(sockets_per_node), NULL},
    {"cores-per-socket", 0, &a_count, AT(cores_per_socket), NULL},
    {"threads-per-core", 0, &a_count, AT(threads_per_core), "SBATCH_THREADS_PER_CORE"},
    {"hint", 0, &a_hint, 0, "SBATCH_HINT"},
    {"distribution", 'm', &a_distribution, 0, "SBATCH_DISTRIBUTION"},
    {"mem", 0, &a_size, MEMORY_PER_NODE, "SBATCH_MEM_PER_NODE"},
    {"mem-per-cpu", 0, &a_size, MEMORY_PER_CPU, "SBATCH_MEM_PER_CPU"},
    {"mem-per-gpu", 0, &a_size, MEMORY_PER_GPU, "SBATCH_MEM_PER_GPU"},
    {"gres", 0, &some_gres, AT(gres), "SBATCH_GRES"},
    {"gpus", 'G', &some_gpus, AT(gpus), "SBATCH_GPUS"},
    {"gpus-per-node", 0, &some_gpus, AT(gpus_per_node), "SBATCH_GPUS_PER_NODE"},
    {"gpus-per-socket", 0, &some_gpus, AT(gpus_per_socket), "SBATCH_GPUS_PER_SOCKET"},
    {"gpus-per-task", 0, &some_gpus, AT(gpus_per_task), "SBATCH_GPUS_PER_TASK"},
    {"tres-per-task", 0, &some_tres, 0, "SBATCH_TRES_PER_TASK"},
    {"licenses", 'L', &some_licenses, AT(licenses), NULL},
    {"exclusive", 0, &a_sharing, 0, "SBATCH_EXCLUSIVE"},
    {"oversubscribe", 's', &a_switch, AT(oversubscribes), NULL},
    {"time", 't', &a_time, AT(time_minutes), "SBATCH_TIMELIMIT"},
    {"time-min", 0, &a_time, AT(time_min_minutes), NULL},
    {"array", 'a', &an_array, 0, "SBATCH_ARRAY_INX"},
    {"ignore-pbs", 0, &a_switch, AT(ignores_pbs), NULL},

    {"bb", 0, &unpriced_value, 0, "SBATCH_BURST_BUFFER"},
    {"bbf", 0, &unpriced_value, 0, NULL},
    {"cluster-constraint", 0, &unpriced_value, 0, "SBATCH_CLUSTER_CONSTRAINT"},
    {"core-spec", 'S', &unpriced_value, 0, "SBATCH_CORE_SPEC"},
    {"external", 0, &unpriced_switch, 0, NULL},
    {"extra-node-info", 'B', &unpriced_value, 0, NULL},
    {"nodefile", 'F', &unpriced_value, 0, NULL},
    {"overcommit", 'O', &unpriced_switch, 0, "SBATCH_OVERCOMMIT"},
    {"resources", 0, &unpriced_value, 0, NULL},
    {"spread-job", 0, &unpriced_switch, 0, "SBATCH_SPREAD_JOB"},
    {"thread-spec", 0, &unpriced_value, 0, "SBATCH_THREAD_SPEC"},

    {"acctg-freq", 0, &any_value, 0, NULL},
    {"batch", 0, &any_value, 0, NULL},
    {"begin", 'b', &a_moment, 0, NULL},
    {"chdir", 'D', &any_value, 0, NULL},
    {"comment", 0, &any_value, 0, NULL},
    {"consolidate-segments", 0, &no_value, 0, NULL},
    {"container", 0, &any_value, 0, NULL},
    {"container-id", 0, &any_value, 0, NULL},
    {"container-type", 0, &any_value, 0, NULL},
    {"context", 0, &any_value, 0, NULL},
    {"contiguous", 0, &no_value, 0, NULL},
    {"cpu-freq", 0, &any_value, 0, NULL},
    {"deadline", 0, &a_moment, 0, NULL},
    {"delay-boot", 0, &any_value, 0, NULL},
    {"dependency", 'd', &a_dependency, 0, NULL},
    {"error", 'e', &any_value, 0, NULL},
    {"export", 0, &any_value, 0, NULL},
    {"export-file", 0, &any_value, 0, NULL},
    {"extra", 0, &any_value, 0, NULL},
    {"get-user-env", 0, &optional_value, 0, NULL},
    {"gid", 0, &any_value, 0, NULL},
    {"gpu-bind", 0, &any_value, 0, NULL},
    {"gpu-freq", 0, &any_value, 0, NULL},
    {"gres-flags", 0, &some_gres_flags, 0, NULL},
    {"hold", 'H', &no_value, 0, NULL},
    {"input", 'i', &any_value, 0, NULL},
    {"job-name", 'J', &any_value, 0, NULL},
    {"kill-on-invalid-dep", 0, &any_value, 0, NULL},
    {"mail-type", 0, &some_mail_types, 0, NULL},
    {"mail-user", 0, &any_value, 0, NULL},
    {"mcs-label", 0, &any_value, 0, NULL},
    {"mem-bind", 0, &any_value, 0, NULL},
    {"mem-update", 0, &any_value, 0, NULL},
    {"network", 0, &any_value, 0, NULL},
    {"nice", 0, &optional_value, 0, NULL},
    {"no-kill", 'k', &optional_value, 0, NULL},
    {"no-requeue", 0, &no_value, 0, NULL},
    {"oom-kill-step", 0, &optional_value, 0, NULL},
    {"open-mode", 0, &an_open_mode, 0, NULL},
    {"output", 'o', &any_value, 0, NULL},
    {"parsable", 0, &no_value, 0, NULL},
    {"power", 0, &any_value, 0, NULL},
    {"prefer", 0, &any_value, 0, NULL},
    {"priority", 0, &any_value, 0, NULL},
    {"profile", 0, &any_value, 0, NULL},
    {"propagate", 0, &optional_value, 0, NULL},
    {"quiet", 'Q', &no_value, 0, NULL},
    {"reboot", 0, &no_value, 0, NULL},
    {"requeue", 0, &a_requeue_mode, 0, NULL},
    {"reservation", 0, &any_value, 0, NULL},
    {"resv-ports", 0, &optional_value, 0, NULL},
    {"segment", 0, &any_value, 0, NULL},
    {"signal", 0, &a_signal, 0, NULL},
    {"spread-segments", 0, &no_value, 0, NULL},
    {"stepmgr", 0, &no_value, 0, NULL},
    {"switches", 0, &any_value, 0, NULL},
    {"test-only", 0, &no_value, 0, NULL},
    {"tmp", 0, &a_disk_size, 0, NULL},
    {"tres-bind", 0, &any_value, 0, NULL},
    {"uid", 0, &any_value, 0, NULL},
    {"verbose", 'v', &no_value, 0, NULL},
    {"wait", 'W', &no_value, 0, NULL},
    {"wait-all-nodes", 0, &a_digit, 0, NULL},
    {"wckey", 0, &any_value, 0, NULL},
    {"wrap", 0, &any_value, 0, NULL},
};

/* The options that came after 22.05, oldest first. */
static const struct {
    const char *release;
    const char *names;
} additions[] = {
    {"23.02", "container-id,extra,tres-per-task"},
    {"23.11", "tres-bind"},
    {"24.05", "resv-ports,segment,stepmgr"},
    {"24.11", "oom-kill-step"},
    {"25.05", "external"},
    {"25.11", "consolidate-segments,spread-segments,resources"},
    {"26.05", "container-type,mem-update"},
};

const struct sbatch_option *sbatch_option_of_letter(char letter)
{
    for (size_t i = 0; letter && i < COUNT_OF(options); i++) {
        if (options[i].letter == letter)
            return &options[i];
    }
    return NULL;
}

const struct sbatch_option *sbatch_option_of_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (text_equal(options[i].name, name))
            return &options[i];
    }
    return NULL;
}

enum status sbatch_option_of_prefix(const char *prefix, const struct sbatch_option **option,
                                    struct error *error)
{
    *option = sbatch_option_of_name(prefix);
    if (*option)
        return STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (!text_starts_with(options[i].name, prefix))
            continue;
        if (*option)
            return fail(error, "--%s is ambiguous: it begins both --%s and --%s", prefix,
                        (*option)->name, options[i].name);
        *option = &options[i];
    }
    return STATUS_OK;
}

enum option_arity sbatch_option_arity(const struct sbatch_option *option)
{
    return option->kind->arity;
}

static void note_release(struct job_request *request, const struct sbatch_option *option)
{
    for (size_t i = 0; i < COUNT_OF(additions); i++) {
        if (text_list_has(additions[i].names, option->name) &&
            (!request->newest_option ||
             strcmp(additions[i].release, request->newest_option_release) > 0)) {
            request->newest_option = option->name;
            request->newest_option_release = additions[i].release;
        }
    }
}

enum status sbatch_option_set(const struct sbatch_option *option, const char *value,
                              struct job_request *request, struct error *error)
{
    const struct value_kind *kind = option->kind;
    if (strlen(value) > MAX_VALUE_BYTES)
        return fail(error, "--%s is longer than %d bytes", option->name, MAX_VALUE_BYTES);
    if (kind == &a_size) {
        if (request->has_own_memory && request->memory.basis != option->detail)
            return fail(error, "--mem, --mem-per-cpu and --mem-per-gpu exclude one another");
        request->has_own_memory = true;
    }
    if (kind == &a_switch)
        *(bool *)((char *)request + option->detail) = true;
    note_release(request, option);
    char *copy = memory_copy_text(value);
    const bool is_valid = kind->set ? kind->set(request, option, copy)
                                    : !kind->pattern || sbatch_value_matches(value, kind->pattern);
    free(copy);
    if (is_valid)
        return STATUS_OK;
    return fail(error, "bad --%s '%.80s': expected %s", option->name, value, kind->expected);
}

void sbatch_options_override(struct job_request *request)
{
    request->has_own_memory = false;
}

enum status sbatch_options_of_environment(struct job_request *request, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const char *variable = options[i].variable;
        const char *value = variable ? getenv(variable) : NULL;
        if (!value || !*value)
            continue;
        if (sbatch_option_set(&options[i], value, request, error) != STATUS_OK)
            return fail_within(error, "$%s", variable);
        request_remark(request, &request->warnings,
                       arena_format(&request->arena, "%s=%.60s applies, as it does to sbatch",
                                    variable, value));
    }
    return STATUS_OK;
}
