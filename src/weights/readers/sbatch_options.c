#include "weights/readers/sbatch_options.h"

#include <regex.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "rules/billing/tally.h"

/* Well above any job, and low enough that no product of two counts overflows. */
#define MAX_COUNT 100000000
#define MAX_MEMORY_MB (UINT64_C(1) << 36)
#define MAX_ARRAY_INDEX 4000000 /* under the largest MaxArraySize */
#define MAX_VALUE_BYTES 16384

struct value_kind {
    enum option_arity arity;
    bool (*set)(struct job_request *request, const struct sbatch_option *option, char *value);
    const char *pattern;  /* for a value that is not kept; NULL allows any */
    const char *expected; /* for the message about a bad value */
};

static bool matches(const char *text, const char *pattern)
{
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        return false;
    const bool is_match = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return is_match;
}

static bool note_unpriced(struct job_request *request, const struct sbatch_option *option,
                          char *value)
{
    request_remark(request, &request->unpriced,
                   arena_format(&request->arena, "--%s%s%.40s can change what the job is given",
                                option->name, *value ? "=" : "", value));
    return true;
}

static void *field(struct job_request *request, const struct sbatch_option *option)
{
    return (char *)request + option->detail;
}

static bool parse_positive(const char *text, uint64_t *count)
{
    return text_to_count(text, count) && *count > 0 && *count <= MAX_COUNT;
}

static bool set_text(struct job_request *request, const struct sbatch_option *option, char *value)
{
    *(const char **)field(request, option) = *value ? arena_text(&request->arena, value) : NULL;
    return *value || text_list_has("constraint,exclude", option->name);
}

static bool set_count(struct job_request *request, const struct sbatch_option *option, char *value)
{
    return parse_positive(value, field(request, option));
}

/* Ends `text` at `separator`, and gives what followed, or NULL. */
static char *cut(char *text, char separator)
{
    char *at = strchr(text, separator);
    if (at)
        *at++ = '\0';
    return at;
}

static bool set_nodes(struct job_request *request, const struct sbatch_option *option, char *value)
{
    if (matches(value, "^[0-9][0-9-]*[,:][0-9,:-]*[0-9]$"))
        return note_unpriced(request, option, value);
    const char *most = cut(value, '-');
    return parse_positive(value, &request->min_nodes) &&
           parse_positive(most ? most : value, &request->max_nodes) &&
           request->min_nodes <= request->max_nodes;
}

static bool set_memory(struct job_request *request, const struct sbatch_option *option, char *value)
{
    static const char *const units[] = {"K,KB", "M,MB", "G,GB", "T,TB"};
    char *unit = value + strspn(value, "0123456789");
    size_t power = *unit ? 0 : 1;
    while (*unit && power < COUNT_OF(units) && !text_list_has(units[power], unit))
        power++;
    *unit = '\0';
    uint64_t number = 0;
    if (power == COUNT_OF(units) || !text_to_count(value, &number) ||
        number > (MAX_MEMORY_MB << 10) >> (10 * power))
        return false;
    uint64_t mb = ((number << (10 * power)) + 1023) >> 10;
    request->memory = (struct memory_request){(enum memory_basis)option->detail, mb};
    return true;
}

static bool add_gres(struct tally *tally, const char *item)
{
    if (text_starts_with(item, "gres/") || text_starts_with(item, "gres:"))
        item += strlen("gres/");
    return text_equal_caseless(item, "none") || tally_add_gres(tally, item);
}

static bool add_gpus(struct tally *tally, const char *item)
{
    return tally_add_gres(tally, arena_format(tally->arena, "gpu:%s", item));
}

static bool add_license(struct tally *tally, const char *item)
{
    size_t length = strcspn(item, ":=*");
    uint64_t count = 1;
    if (length == 0 || strchr(item, '|') ||
        (item[length] && !parse_positive(item + length + 1, &count)))
        return false;
    tally_add(tally, arena_format(tally->arena, "license/%.*s", (int)length, item), count);
    return true;
}

/* Whether the item names a resource that came before, other than by a second type of it. */
static bool repeats(struct tres_list earlier, struct tres_list item)
{
    uint64_t typed = 0;
    for (size_t i = 0; item.count > 1 && i < earlier.count; i++)
        typed += tally_is_type_of(earlier.items[i].tres, item.items[0].tres)
                     ? earlier.items[i].count
                     : 0;
    return item.count > 0 && (tres_list_count(earlier, item.items[item.count - 1].tres) > 0 ||
                              tres_list_count(earlier, item.items[0].tres) > typed);
}

static bool set_list(struct job_request *request, const struct sbatch_option *option, char *value,
                     bool (*add)(struct tally *tally, const char *item))
{
    struct tally tally = {.arena = &request->arena};
    bool is_sound = true;
    for (char *next = NULL; value && is_sound; value = next) {
        next = cut(value, ',');
        struct tally one = {.arena = &request->arena};
        is_sound = add(&one, value);
        const struct tres_list item = tally_list(&one);
        if (add != add_license && repeats((struct tres_list){tally.items, tally.count}, item))
            request_remark(request, &request->unpriced,
                           text_short("--%s names a resource twice", option->name).text);
        if (add != add_license)
            request_remark(request, &request->gres_as_typed, value);
        tally_add_list(&tally, item, 1);
    }
    *(struct tres_list *)field(request, option) = tally_list(&tally);
    return is_sound;
}

static bool set_gres(struct job_request *request, const struct sbatch_option *option, char *value)
{
    return set_list(request, option, value, add_gres);
}

static bool set_gpus(struct job_request *request, const struct sbatch_option *option, char *value)
{
    return set_list(request, option, value, add_gpus);
}

static bool set_licenses(struct job_request *request, const struct sbatch_option *option,
                         char *value)
{
    return set_list(request, option, value, add_license);
}

static bool set_time(struct job_request *request, const struct sbatch_option *option, char *value)
{
    return request_parse_time(value, field(request, option));
}

/* --exclusive=user and =mcs keep others off a node, but allocate no more of it. */
static bool set_exclusive(struct job_request *request, const struct sbatch_option *option,
                          char *value)
{
    (void)option;
    request->is_exclusive = !*value || text_list_has("exclusive,topo", value);
    return request->is_exclusive || text_list_has("user,mcs", value);
}

static bool set_hint(struct job_request *request, const struct sbatch_option *option, char *value)
{
    (void)option;
    request->hints_one_thread = matches(value, "nomultithread|_bound");
    return matches(value, "^(((no)?multithread|(compute|memory)_bound)(,|$))+$");
}

/* Ranges may overlap, so indexes are marked in `seen`. `work` bounds the time that takes. */
static bool add_indexes(char *range, uint8_t *seen, uint64_t *work, uint64_t *count)
{
    const char *step_text = cut(range, ':');
    const char *last_text = cut(range, '-');
    uint64_t first = 0;
    uint64_t last = 0;
    uint64_t step = 1;
    if (!text_to_count(range, &first) || !text_to_count(last_text ? last_text : range, &last) ||
        (step_text && !parse_positive(step_text, &step)) || last < first || last > MAX_ARRAY_INDEX)
        return false;
    for (uint64_t index = first; index <= last; index += step, ++*work) {
        *count += !seen[index];
        seen[index] = 1;
    }
    return *work / 2 <= MAX_ARRAY_INDEX;
}

static bool set_array(struct job_request *request, const struct sbatch_option *option, char *value)
{
    (void)option;
    cut(value, '%');
    if (*value == '[' && cut(value, ']'))
        value++;
    uint8_t *seen = memory_new(MAX_ARRAY_INDEX + 1, 1);
    uint64_t work = 0;
    bool is_sound = true;
    request->array_tasks = 0;
    for (char *next = NULL; value && is_sound; value = next) {
        next = cut(value, ',');
        is_sound = add_indexes(value, seen, &work, &request->array_tasks);
    }
    free(seen);
    return is_sound;
}

/* "gres/gpu:a100=2,cpu=4,license/matlab=1", with ':' for '=' in older releases. */
static bool set_tres_per_task(struct job_request *request, const struct sbatch_option *option,
                              char *value)
{
    (void)option;
    struct tally gres = {.arena = &request->arena};
    struct tally licenses = {.arena = &request->arena};
    bool is_sound = true;
    for (char *next = NULL; value && is_sound; value = next) {
        next = cut(value, ',');
        char *equals = strchr(value, '=');
        if (equals)
            *equals = ':';
        if (text_starts_with(value, "cpu:"))
            is_sound = parse_positive(value + strlen("cpu:"), &request->cpus_per_task_as_tres);
        else if (text_starts_with(value, "license/") || text_starts_with(value, "license:"))
            is_sound = add_license(&licenses, value + strlen("license/"));
        else
            is_sound = text_starts_with(value, "gres") && add_gres(&gres, value);
    }
    request->gres_per_task = tally_list(&gres);
    request->licenses_per_task = tally_list(&licenses);
    return is_sound;
}

static bool set_distribution(struct job_request *request, const struct sbatch_option *option,
                             char *value)
{
    if (text_list_has("arbitrary,hostfile", value))
        return note_unpriced(request, option, value);
    return matches(value, "^((\\*|block|cyclic)(:(\\*|block|f?cyclic)){0,2}(,(no)?pack)?|"
                          "plane=[0-9]+)$");
}

static const struct value_kind a_name = {TAKES_VALUE, set_text, NULL, "a name"};
static const struct value_kind a_count = {TAKES_VALUE, set_count, NULL,
                                          "a whole number from 1 to 100000000"};
static const struct value_kind a_node_count = {TAKES_VALUE, set_nodes, NULL,
                                               "a count or a range, such as 2-4"};
static const struct value_kind a_size = {TAKES_VALUE, set_memory, NULL,
                                         "a whole size in K, M, G or T, such as 4000M or 16G"};
static const struct value_kind some_gres = {TAKES_VALUE, set_gres, NULL,
                                            "NAME[:TYPE][:COUNT], such as gpu:a100:2"};
static const struct value_kind some_gpus = {TAKES_VALUE, set_gpus, NULL,
                                            "[TYPE:]COUNT, such as a100:2"};
static const struct value_kind some_licenses = {TAKES_VALUE, set_licenses, NULL,
                                                "NAME[:COUNT], with commas"};
static const struct value_kind some_tres = {TAKES_VALUE, set_tres_per_task, NULL,
                                            "CPUs, GRES or licences, such as cpu=4,gres/gpu=1"};
static const struct value_kind a_time = {TAKES_VALUE, set_time, NULL,
                                         "a time, such as 90, 2:00:00 or 1-12"};
static const struct value_kind a_sharing = {MAY_TAKE_VALUE, set_exclusive, NULL,
                                            "user, mcs, topo or nothing"};
static const struct value_kind a_hint = {
    TAKES_VALUE, set_hint, NULL, "nomultithread, multithread, compute_bound or memory_bound"};
static const struct value_kind an_array = {TAKES_VALUE, set_array, NULL,
                                           "indexes, such as 1-100 or 0-15:4"};
static const struct value_kind a_switch = {TAKES_NO_VALUE, NULL, NULL, NULL};
static const struct value_kind a_distribution = {TAKES_VALUE, set_distribution, NULL,
                                                 "such as block, cyclic or block:cyclic"};

static const struct value_kind unpriced_value = {TAKES_VALUE, note_unpriced, NULL, NULL};
static const struct value_kind unpriced_switch = {TAKES_NO_VALUE, note_unpriced, NULL, NULL};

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
        *(bool *)field(request, option) = true;
    note_release(request, option);
    char *copy = memory_copy_text(value);
    const bool is_sound = kind->set ? kind->set(request, option, copy)
                                    : !kind->pattern || matches(value, kind->pattern);
    free(copy);
    if (is_sound)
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
