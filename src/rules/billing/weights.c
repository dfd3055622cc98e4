#include "rules/billing/weights.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* The TRES that every cluster has, in the order of their ids. Others follow by type and name. */
static const char *const built_in[] = {"cpu",     "mem",     "energy", "node",
                                       "billing", "fs/disk", "vmem",   "pages"};
static const char *const named_types[] = {"bb/", "fs/", "gres/", "ic/", "license/"};

static size_t rank(const char *tres)
{
    size_t at = 0;
    while (at < COUNT_OF(built_in) && !text_equal(built_in[at], tres))
        at++;
    return at;
}

static int compare_weights(const void *left_item, const void *right_item)
{
    const struct weight *left = left_item;
    const struct weight *right = right_item;
    if (rank(left->tres) != rank(right->tres))
        return rank(left->tres) < rank(right->tres) ? -1 : 1;
    return strcmp(left->tres, right->tres);
}

enum status weights_check_tres(const char *tres, struct error *error)
{
    if (strpbrk(tres, "\"'"))
        return fail(error, "Slurm would take the quote for part of the name");
    if (strpbrk(tres, " \t\r\n"))
        return fail(error, "Slurm would take the space for part of the name");
    if (rank(tres) < COUNT_OF(built_in))
        return STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(named_types); i++) {
        if (text_starts_with(tres, named_types[i]) && tres[strlen(named_types[i])])
            return STATUS_OK;
    }
    if (text_equal(tres, "tresbillingweights"))
        return fail(error, "give only what follows TRESBillingWeights=");
    if (text_starts_with(tres, "gpu"))
        return fail(error, "there is no such TRES; write GRES/%s", tres);
    return fail(error, "there is no such TRES; the usual ones are CPU, Mem, Node, GRES/NAME and "
                       "License/NAME");
}

/* A suffix divides the weight. Slurm keeps the divisor in an int, which 1024^4 overflows. */
static enum status apply_suffix(struct weight *weight, char suffix, struct error *error)
{
    static const char units[] = "KMGTP";
    const char *unit = strchr(units, toupper((unsigned char)suffix));
    if (!unit)
        return fail(error, "only K, M, G, T or P may follow the number");
    bool is_in_mb = text_equal(weight->tres, "mem") || text_starts_with(weight->tres, "bb/");
    int steps = (int)(unit - units) + (is_in_mb ? -1 : 1);
    if (steps > 3)
        return fail(error, "the suffix %c overflows in Slurm for this TRES", *unit);
    if (steps > 0)
        weight->per_unit /= (double)(1 << (10 * steps));
    return STATUS_OK;
}

/* `suffix` is all that follows the number. */
static enum status parse_item(const char *item, struct arena *arena, struct weight *weight,
                              const char **suffix, struct error *error)
{
    const char *equals = strchr(item, '=');
    if (!equals || equals == item)
        return fail(error, "expected TRES=NUMBER, with a point for decimals");
    size_t length = (size_t)(equals - item);
    const char *tres = text_lower(memcpy(arena_new(arena, length + 1, 1), item, length));
    if (weights_check_tres(tres, error) != STATUS_OK)
        return STATUS_FAILED;

    char *end = NULL;
    errno = 0;
    *weight = (struct weight){tres, arena_text(arena, item), strtod(equals + 1, &end)};
    *suffix = end;
    if (end == equals + 1 || isnan(weight->per_unit))
        return fail(error, "the weight is not a number");
    if (errno != 0 || fabs(weight->per_unit) > 1e15)
        return fail(error, "the weight is out of range");
    return *end ? apply_suffix(weight, *end, error) : STATUS_OK;
}

static enum status check_strictly(const struct weight *weight, const char *suffix,
                                  const char *tracked, struct error *error)
{
    if (weight->per_unit < 0)
        return fail(error, "a weight cannot be negative");
    if (*suffix && suffix[1] && !text_list_has("b,ib", suffix + 1))
        return fail(error, "Slurm would ignore '%s'; items are separated by commas", suffix + 1);
    if (text_equal(weight->tres, "energy") && weight->per_unit > 0)
        return fail(error, "a job's energy is unknown when it is billed, so Slurm would overflow");
    if (text_equal(weight->tres, "billing"))
        return fail(error, "billing is the result, and has no weight");
    if (*tracked && !weights_tres_is_tracked(tracked, weight->tres))
        return fail(error, "AccountingStorageTRES does not have %s", weight->tres);
    return STATUS_OK;
}

struct parser {
    struct arena *arena;
    const char *tracked; /* NULL: take whatever Slurm takes */
    struct weight *items;
    size_t count;
};

static enum status add_item(struct parser *parser, const char *item, struct error *error)
{
    struct weight weight;
    const char *suffix = "";
    if (parse_item(item, parser->arena, &weight, &suffix, error) != STATUS_OK)
        return STATUS_FAILED;
    if (parser->tracked && check_strictly(&weight, suffix, parser->tracked, error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; i < parser->count; i++) {
        if (!text_equal(parser->items[i].tres, weight.tres))
            continue;
        if (parser->tracked)
            return fail(error, "%s is given twice", weight.tres);
        parser->items[i] = weight;
        return STATUS_OK;
    }
    *APPEND(parser->items, parser->count) = weight;
    return STATUS_OK;
}

static enum status parse(struct parser *parser, const char *text, struct weights *weights,
                         struct error *error)
{
    *weights = (struct weights){0};
    if (strlen(text) > WEIGHTS_MAX_BYTES)
        return fail(error, "the weights are longer than %d bytes", WEIGHTS_MAX_BYTES);
    char *copy = memory_copy_text(text);
    char *rest = NULL;
    enum status status = STATUS_OK;
    for (char *item = strtok_r(copy, ",", &rest); item && status == STATUS_OK;
         item = strtok_r(NULL, ",", &rest)) {
        if (add_item(parser, item, error) != STATUS_OK)
            status = fail_within(error, "bad weight '%.200s'", item);
    }
    if (status == STATUS_OK && *text && parser->count == 0)
        status = fail(error, "the weights hold nothing but commas");
    if (status == STATUS_OK && parser->count > 0) {
        qsort(parser->items, parser->count, sizeof *parser->items, compare_weights);
        weights->items =
            arena_copy(parser->arena, parser->items, parser->count, sizeof *parser->items);
        weights->count = parser->count;
    }
    free(parser->items);
    free(copy);
    return status;
}

enum status weights_parse(const char *text, struct arena *arena, struct weights *weights,
                          struct error *error)
{
    struct parser parser = {.arena = arena};
    return parse(&parser, text, weights, error);
}

enum status weights_validate(const char *text, const char *tracked, struct error *error)
{
    struct arena arena = {0};
    struct parser parser = {.arena = &arena, .tracked = tracked};
    struct weights weights;
    enum status status = parse(&parser, text, &weights, error);
    arena_free(&arena);
    return status;
}

static const struct weight *weights_find(const struct weights *weights, const char *tres)
{
    for (size_t i = 0; i < weights->count; i++) {
        if (text_equal_caseless(weights->items[i].tres, tres))
            return &weights->items[i];
    }
    return NULL;
}

bool weights_have(const struct weights *weights, const char *tres)
{
    return weights_find(weights, tres) != NULL;
}

double weights_per_unit(const struct weights *weights, const char *tres)
{
    if (weights->count == 0)
        return text_equal_caseless(tres, "cpu") ? 1 : 0;
    const struct weight *weight = weights_find(weights, tres);
    return weight ? weight->per_unit : 0;
}

bool weights_are_free(const struct weights *weights)
{
    for (size_t i = 0; i < weights->count; i++) {
        if (weights->items[i].per_unit > 0)
            return false;
    }
    return weights->count > 0;
}

static bool agrees_on_items(const struct weights *listed, const struct weights *other)
{
    for (size_t i = 0; i < listed->count; i++) {
        if (listed->items[i].per_unit != weights_per_unit(other, listed->items[i].tres))
            return false;
    }
    return true;
}

bool weights_equal(const struct weights *left, const struct weights *right)
{
    return weights_per_unit(left, "cpu") == weights_per_unit(right, "cpu") &&
           agrees_on_items(left, right) && agrees_on_items(right, left);
}

const char *weights_with_item(const struct weights *weights, const char *tres, const char *item,
                              struct arena *arena)
{
    static const struct weight implied = {"cpu", "CPU=1", 1};
    const struct weights listed = weights->count > 0 ? *weights : (struct weights){&implied, 1};
    struct buffer text = {0};
    for (size_t i = 0; i < listed.count; i++) {
        const struct weight *weight = &listed.items[i];
        const char *written = text_equal_caseless(weight->tres, tres) ? item : weight->item;
        if (written) {
            buffer_separate(&text, ",");
            buffer_add_text(&text, written);
        }
    }
    if (item && !weights_find(&listed, tres)) {
        buffer_separate(&text, ",");
        buffer_add_text(&text, item);
    }
    const char *result = arena_text(arena, buffer_text(&text));
    buffer_free(&text);
    return result;
}

const char *weights_conf_line(const char *partition, const char *text, struct arena *arena)
{
    return arena_format(arena, "PartitionName=%s TRESBillingWeights=\"%s\"", partition, text);
}

bool weights_tres_is_tracked(const char *tracked, const char *tres)
{
    return rank(tres) < COUNT_OF(built_in) || text_list_has(tracked, tres);
}

const char *weights_tracking_line(const char *tracked, const char *more, struct arena *arena)
{
    struct buffer kept = {0};
    char *copy = memory_copy_text(tracked);
    char *rest = NULL;
    for (char *tres = strtok_r(copy, ",", &rest); tres; tres = strtok_r(NULL, ",", &rest)) {
        if (rank(tres) == COUNT_OF(built_in))
            buffer_format(&kept, "%s,", tres);
    }
    const char *line = arena_format(arena, "AccountingStorageTRES=%s%s", buffer_text(&kept), more);
    free(copy);
    buffer_free(&kept);
    return line;
}
