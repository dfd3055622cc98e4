#include "billing/request.h"

#include <ctype.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "billing/tally.h"

/* Well above any job, and low enough that no product of two counts overflows. */
#define MAX_COUNT 100000000
#define MAX_MEMORY_MB (UINT64_C(1) << 36)
#define MAX_VALUE_BYTES 16384
#define MAX_IGNORED_BYTES 200

struct option;
typedef bool (*option_setter)(struct job_request *request, const struct option *option,
                              char *value);

struct option_kind {
    option_setter set;
    const char *expected; /* NULL if it takes no value */
};

struct option {
    const char *name;
    char letter;
    const struct option_kind *kind;
    size_t detail; /* the offset of its field, or an enum memory_basis */
};

static void *field(struct job_request *request, const struct option *option)
{
    return (char *)request + option->detail;
}

static bool parse_positive(const char *text, uint64_t *count)
{
    return text_to_count(text, count) && *count > 0 && *count <= MAX_COUNT;
}

static bool set_text(struct job_request *request, const struct option *option, char *value)
{
    *(const char **)field(request, option) = arena_text(&request->arena, value);
    return *value != '\0';
}

static bool set_count(struct job_request *request, const struct option *option, char *value)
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

static bool set_nodes(struct job_request *request, const struct option *option, char *value)
{
    (void)option;
    const char *most = cut(value, '-');
    return parse_positive(value, &request->min_nodes) &&
           parse_positive(most ? most : value, &request->max_nodes) &&
           request->min_nodes <= request->max_nodes;
}

static bool set_memory(struct job_request *request, const struct option *option, char *value)
{
    static const char *const units[] = {"K,KB,KiB", "M,MB,MiB", "G,GB,GiB", "T,TB,TiB"};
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
    request->memory =
        (struct memory_request){mb > 0 ? (enum memory_basis)option->detail : MEMORY_PER_NODE, mb};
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
    return isdigit((unsigned char)item[*item ? strlen(item) - 1 : 0]) &&
           tally_add_gres(tally, arena_format(tally->arena, "gpu:%s", item));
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

static bool set_list(struct job_request *request, const struct option *option, char *value,
                     bool (*add)(struct tally *tally, const char *item))
{
    struct tally tally = {.arena = &request->arena};
    bool is_sound = true;
    for (char *next = NULL; value && is_sound; value = next) {
        next = cut(value, ',');
        is_sound = add(&tally, value);
    }
    *(struct tres_list *)field(request, option) = tally_list(&tally);
    return is_sound;
}

static bool set_gres(struct job_request *request, const struct option *option, char *value)
{
    return set_list(request, option, value, add_gres);
}

static bool set_gpus(struct job_request *request, const struct option *option, char *value)
{
    return set_list(request, option, value, add_gpus);
}

static bool set_licenses(struct job_request *request, const struct option *option, char *value)
{
    return set_list(request, option, value, add_license);
}

static bool set_time(struct job_request *request, const struct option *option, char *value)
{
    return request_parse_time(value, field(request, option));
}

/* --exclusive=user and =mcs keep others off a node, but allocate no more of it. */
static bool set_exclusive(struct job_request *request, const struct option *option, char *value)
{
    (void)option;
    request->is_exclusive = !*value || text_list_has("exclusive,topo", value);
    return request->is_exclusive || text_list_has("user,mcs", value);
}

static bool set_hint(struct job_request *request, const struct option *option, char *value)
{
    if (text_equal(value, "nomultithread"))
        request->threads_per_core = 1;
    else if (!text_equal(value, "multithread"))
        request_ignore(request, arena_format(&request->arena, "--%s", option->name));
    return *value != '\0';
}

static bool set_array(struct job_request *request, const struct option *option, char *value)
{
    (void)option;
    cut(value, '%');
    request->array_tasks = 0;
    for (char *next = NULL; value; value = next) {
        next = cut(value, ',');
        const char *step_text = cut(value, ':');
        const char *last_text = cut(value, '-');
        uint64_t first = 0;
        uint64_t last = 0;
        uint64_t step = 1;
        if (!text_to_count(value, &first) || !text_to_count(last_text ? last_text : value, &last) ||
            (step_text && !parse_positive(step_text, &step)) || last < first || last > MAX_COUNT)
            return false;
        request->array_tasks += (last - first) / step + 1;
    }
    return true;
}

static const struct option_kind a_name = {set_text, "a name"};
static const struct option_kind a_count = {set_count, "a whole number from 1 to 100000000"};
static const struct option_kind a_node_count = {set_nodes, "a count or a range, such as 2-4"};
static const struct option_kind a_size = {set_memory, "a whole size, such as 4000M or 16G"};
static const struct option_kind some_gres = {set_gres, "NAME[:TYPE][:COUNT], such as gpu:a100:2"};
static const struct option_kind some_gpus = {set_gpus, "[TYPE:]COUNT, such as a100:2"};
static const struct option_kind some_licenses = {set_licenses, "NAME[:COUNT], with commas"};
static const struct option_kind a_time = {set_time, "a time, such as 90, 2:00:00 or 1-12"};
static const struct option_kind a_sharing = {set_exclusive, NULL};
static const struct option_kind a_hint = {set_hint, "a hint, such as nomultithread"};
static const struct option_kind an_array = {set_array, "indexes, such as 1-100 or 0-15:4"};

#define AT(member) offsetof(struct job_request, member)

static const struct option options[] = {
    {"partition", 'p', &a_name, AT(partitions)},
    {"account", 'A', &a_name, AT(account)},
    {"qos", 'q', &a_name, AT(qos)},
    {"constraint", 'C', &a_name, AT(constraint)},
    {"nodelist", 'w', &a_name, AT(node_list)},
    {"exclude", 'x', &a_name, AT(excluded_nodes)},
    {"nodes", 'N', &a_node_count, 0},
    {"ntasks", 'n', &a_count, AT(tasks)},
    {"ntasks-per-node", 0, &a_count, AT(tasks_per_node)},
    {"tasks-per-node", 0, &a_count, AT(tasks_per_node)},
    {"ntasks-per-core", 0, &a_count, AT(tasks_per_core)},
    {"ntasks-per-gpu", 0, &a_count, AT(tasks_per_gpu)},
    {"cpus-per-task", 'c', &a_count, AT(cpus_per_task)},
    {"cpus-per-gpu", 0, &a_count, AT(cpus_per_gpu)},
    {"mincpus", 0, &a_count, AT(min_cpus_per_node)},
    {"threads-per-core", 0, &a_count, AT(threads_per_core)},
    {"hint", 0, &a_hint, 0},
    {"mem", 0, &a_size, MEMORY_PER_NODE},
    {"mem-per-cpu", 0, &a_size, MEMORY_PER_CPU},
    {"mem-per-gpu", 0, &a_size, MEMORY_PER_GPU},
    {"gres", 0, &some_gres, AT(gres)},
    {"gpus", 'G', &some_gpus, AT(gpus)},
    {"gpus-per-node", 0, &some_gpus, AT(gpus_per_node)},
    {"gpus-per-task", 0, &some_gpus, AT(gpus_per_task)},
    {"licenses", 'L', &some_licenses, AT(licenses)},
    {"exclusive", 0, &a_sharing, 0},
    {"time", 't', &a_time, AT(time_minutes)},
    {"time-min", 0, &a_time, AT(time_min_minutes)},
    {"array", 'a', &an_array, 0},
};

static const struct option *find_option(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (text_equal(options[i].name, name))
            return &options[i];
    }
    return NULL;
}

const char *request_option_of_letter(char letter)
{
    for (size_t i = 0; letter && i < COUNT_OF(options); i++) {
        if (options[i].letter == letter)
            return options[i].name;
    }
    return NULL;
}

const char *request_option_of_prefix(const char *prefix)
{
    const char *found = NULL;
    size_t matches = 0;
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (text_equal(options[i].name, prefix))
            return options[i].name;
        if (text_starts_with(options[i].name, prefix)) {
            found = options[i].name;
            matches++;
        }
    }
    return matches == 1 ? found : NULL;
}

bool request_option_takes_value(const char *name)
{
    const struct option *option = find_option(name);
    return option && option->kind->expected;
}

enum status request_set(struct job_request *request, const char *name, const char *value,
                        struct error *error)
{
    const struct option *option = find_option(name);
    if (!option)
        return fail(error, "unknown option --%s", name);
    if (strlen(value) > MAX_VALUE_BYTES)
        return fail(error, "--%s is longer than %d bytes", name, MAX_VALUE_BYTES);
    if (option->kind == &a_size) {
        if (request->has_own_memory && request->memory.basis != option->detail)
            return fail(error, "--mem, --mem-per-cpu and --mem-per-gpu exclude one another");
        request->has_own_memory = true;
    }
    char *copy = memory_copy_text(value);
    bool is_sound = option->kind->set(request, option, copy);
    free(copy);
    if (is_sound)
        return STATUS_OK;
    return fail(error, "bad --%s '%.80s': expected %s", name, value,
                option->kind->expected ? option->kind->expected : "user, mcs, topo or nothing");
}

void request_override(struct job_request *request)
{
    request->has_own_memory = false;
}

void request_ignore(struct job_request *request, const char *what)
{
    const char *so_far = request->ignored ? request->ignored : "";
    if (strlen(so_far) < MAX_IGNORED_BYTES && !strstr(so_far, what))
        request->ignored =
            arena_format(&request->arena, "%s%s%.60s", so_far, *so_far ? ", " : "", what);
}

bool request_parse_time(const char *text, uint64_t *minutes)
{
    int64_t seconds = 0;
    if (!text_list_has("infinite,unlimited,-1", text) && !duration_parse(text, &seconds))
        return false;
    *minutes = seconds > 0 ? (uint64_t)((seconds - 1) / MINUTE_SECONDS + 1) : UNLIMITED;
    return true;
}

void request_free(struct job_request *request)
{
    arena_free(&request->arena);
    *request = (struct job_request){0};
}

bool request_names_gpu_type(const struct job_request *request)
{
    const struct tres_list lists[] = {request->gres, request->gpus, request->gpus_per_node,
                                      request->gpus_per_task};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t j = 0; j < lists[i].count; j++) {
            if (tally_is_type_of(lists[i].items[j].tres, "gres/gpu"))
                return true;
        }
    }
    return false;
}
