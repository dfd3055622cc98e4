#include "weights/readers/sbatch_values.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "rules/billing/tres_sum.h"

/* Well above any job, and low enough that no product of two counts overflows. */
#define MAX_COUNT 100000000
#define MAX_MEMORY_MB (UINT64_C(1) << 36)
#define MAX_ARRAY_INDEX 4000000 /* under the largest MaxArraySize */

bool sbatch_value_matches(const char *text, const char *pattern)
{
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        return false;
    const bool is_match = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return is_match;
}

bool sbatch_note_unpriced(struct job_request *request, const struct sbatch_option *option,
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

bool sbatch_set_text(struct job_request *request, const struct sbatch_option *option, char *value)
{
    *(const char **)field(request, option) = *value ? arena_text(&request->arena, value) : NULL;
    return *value || text_list_has("constraint,exclude", option->name);
}

bool sbatch_set_count(struct job_request *request, const struct sbatch_option *option, char *value)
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

bool sbatch_set_nodes(struct job_request *request, const struct sbatch_option *option, char *value)
{
    if (sbatch_value_matches(value, "^[0-9][0-9-]*[,:][0-9,:-]*[0-9]$"))
        return sbatch_note_unpriced(request, option, value);
    const char *most = cut(value, '-');
    return parse_positive(value, &request->min_nodes) &&
           parse_positive(most ? most : value, &request->max_nodes) &&
           request->min_nodes <= request->max_nodes;
}

bool sbatch_set_memory(struct job_request *request, const struct sbatch_option *option, char *value)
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

static bool add_gres(struct tres_sum *sum, const char *item)
{
    if (text_starts_with(item, "gres/") || text_starts_with(item, "gres:"))
        item += strlen("gres/");
    return text_equal_caseless(item, "none") || tres_sum_add_gres(sum, item);
}

static bool add_gpus(struct tres_sum *sum, const char *item)
{
    return tres_sum_add_gres(sum, arena_format(sum->arena, "gpu:%s", item));
}

static bool add_license(struct tres_sum *sum, const char *item)
{
    size_t length = strcspn(item, ":=*");
    uint64_t count = 1;
    if (length == 0 || strchr(item, '|') ||
        (item[length] && !parse_positive(item + length + 1, &count)))
        return false;
    tres_sum_add(sum, arena_format(sum->arena, "license/%.*s", (int)length, item), count);
    return true;
}

/* Whether the item names a resource that came before, other than by a second type of it. */
static bool repeats(struct tres_list earlier, struct tres_list item)
{
    uint64_t typed = 0;
    for (size_t i = 0; item.count > 1 && i < earlier.count; i++)
        typed +=
            tres_is_type_of(earlier.items[i].tres, item.items[0].tres) ? earlier.items[i].count : 0;
    return item.count > 0 && (tres_list_count(earlier, item.items[item.count - 1].tres) > 0 ||
                              tres_list_count(earlier, item.items[0].tres) > typed);
}

static bool set_list(struct job_request *request, const struct sbatch_option *option, char *value,
                     bool (*add)(struct tres_sum *sum, const char *item))
{
    struct tres_sum sum = {.arena = &request->arena};
    bool is_valid = true;
    for (char *next = NULL; value && is_valid; value = next) {
        next = cut(value, ',');
        struct tres_sum one = {.arena = &request->arena};
        is_valid = add(&one, value);
        const struct tres_list item = tres_sum_list(&one);
        if (add != add_license && repeats((struct tres_list){sum.items, sum.count}, item))
            request_remark(request, &request->unpriced,
                           text_short("--%s names a resource twice", option->name).text);
        if (add != add_license)
            request_remark(request, &request->gres_as_typed, value);
        tres_sum_add_list(&sum, item, 1);
    }
    *(struct tres_list *)field(request, option) = tres_sum_list(&sum);
    return is_valid;
}

bool sbatch_set_gres(struct job_request *request, const struct sbatch_option *option, char *value)
{
    return set_list(request, option, value, add_gres);
}

bool sbatch_set_gpus(struct job_request *request, const struct sbatch_option *option, char *value)
{
    return set_list(request, option, value, add_gpus);
}

bool sbatch_set_licenses(struct job_request *request, const struct sbatch_option *option,
                         char *value)
{
    return set_list(request, option, value, add_license);
}

bool sbatch_set_time(struct job_request *request, const struct sbatch_option *option, char *value)
{
    return request_parse_time(value, field(request, option));
}

/* --exclusive=user and =mcs keep others off a node, but allocate no more of it. */
bool sbatch_set_exclusive(struct job_request *request, const struct sbatch_option *option,
                          char *value)
{
    (void)option;
    request->is_exclusive = !*value || text_list_has("exclusive,topo", value);
    return request->is_exclusive || text_list_has("user,mcs", value);
}

bool sbatch_set_hint(struct job_request *request, const struct sbatch_option *option, char *value)
{
    (void)option;
    request->hints_one_thread = sbatch_value_matches(value, "nomultithread|_bound");
    return sbatch_value_matches(value, "^(((no)?multithread|(compute|memory)_bound)(,|$))+$");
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

bool sbatch_set_array(struct job_request *request, const struct sbatch_option *option, char *value)
{
    (void)option;
    cut(value, '%');
    if (*value == '[' && cut(value, ']'))
        value++;
    uint8_t *seen = memory_new(MAX_ARRAY_INDEX + 1, 1);
    uint64_t work = 0;
    bool is_valid = true;
    request->array_tasks = 0;
    for (char *next = NULL; value && is_valid; value = next) {
        next = cut(value, ',');
        is_valid = add_indexes(value, seen, &work, &request->array_tasks);
    }
    free(seen);
    return is_valid;
}

/* "gres/gpu:a100=2,cpu=4,license/matlab=1", with ':' for '=' in older releases. */
bool sbatch_set_tres_per_task(struct job_request *request, const struct sbatch_option *option,
                              char *value)
{
    (void)option;
    struct tres_sum gres = {.arena = &request->arena};
    struct tres_sum licenses = {.arena = &request->arena};
    bool is_valid = true;
    for (char *next = NULL; value && is_valid; value = next) {
        next = cut(value, ',');
        if (text_starts_with(value, "gres/") &&
            (!request->newest_option || strcmp(request->newest_option_release, "23.11") < 0)) {
            request->newest_option = "tres-per-task=gres/NAME";
            request->newest_option_release = "23.11";
        }
        char *equals = strchr(value, '=');
        if (equals)
            *equals = ':';
        if (text_starts_with(value, "cpu:"))
            is_valid = parse_positive(value + strlen("cpu:"), &request->cpus_per_task_as_tres);
        else if (text_starts_with(value, "license/") || text_starts_with(value, "license:"))
            is_valid = add_license(&licenses, value + strlen("license/"));
        else
            is_valid = text_starts_with(value, "gres") && add_gres(&gres, value);
    }
    request->gres_per_task = tres_sum_list(&gres);
    request->licenses_per_task = tres_sum_list(&licenses);
    return is_valid;
}

bool sbatch_set_distribution(struct job_request *request, const struct sbatch_option *option,
                             char *value)
{
    if (text_list_has("arbitrary,hostfile", value))
        return sbatch_note_unpriced(request, option, value);
    return sbatch_value_matches(value,
                                "^((\\*|block|cyclic)(:(\\*|block|f?cyclic)){0,2}(,(no)?pack)?|"
                                "plane=[0-9]+)$");
}
