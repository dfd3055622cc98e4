#include "rules/billing/tres_sum.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define GRES_MAX_COUNT (UINT64_C(1) << 44)

void tres_sum_add(struct tres_sum *sum, const char *tres, uint64_t count)
{
    if (count == 0)
        return;
    for (size_t i = 0; i < sum->count; i++) {
        if (text_equal_caseless(sum->items[i].tres, tres)) {
            sum->items[i].count += count;
            return;
        }
    }
    const char *name = text_lower(arena_copy(sum->arena, tres, strlen(tres) + 1, 1));
    *APPEND(sum->items, sum->count) = (struct tres_count){name, count};
}

void tres_sum_add_list(struct tres_sum *sum, struct tres_list list, uint64_t times)
{
    for (size_t i = 0; i < list.count; i++)
        tres_sum_add(sum, list.items[i].tres, list.items[i].count * times);
}

/* Digits, and perhaps K, M, G or T. A type may begin with a digit too: "1g.5gb". */
static bool parse_gres_count(const char *text, uint64_t *count)
{
    static const char units[] = "KMGT";
    if (!isdigit((unsigned char)*text))
        return false;
    char *end = NULL;
    uint64_t number = strtoull(text, &end, 10);
    const char *unit = *end && !end[1] ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (*end && !unit)
        return false;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    *count = number > GRES_MAX_COUNT >> shift ? UINT64_MAX : number << shift;
    return true;
}

bool tres_sum_add_gres(struct tres_sum *sum, const char *item)
{
    char *tres = memory_format("gres/%s", item);
    uint64_t count = 1;
    char *last = strrchr(tres, ':');
    if (last && parse_gres_count(last + 1, &count))
        *last = '\0';
    char *type = strchr(tres, ':');
    bool is_valid = isalpha((unsigned char)*item) && count <= GRES_MAX_COUNT &&
                    (!type || (isalnum((unsigned char)type[1]) && !strchr(type + 1, ':')));
    if (is_valid && type) {
        *type = '\0';
        tres_sum_add(sum, tres, count);
        *type = ':';
    }
    if (is_valid)
        tres_sum_add(sum, tres, count);
    free(tres);
    return is_valid;
}

bool tres_is_type_of(const char *typed, const char *tres)
{
    return text_starts_with(typed, tres) && typed[strlen(tres)] == ':';
}

void tres_sum_add_types(struct tres_sum *sum, struct tres_list offered, const char *tres,
                        uint64_t count)
{
    for (size_t i = 0; i < offered.count; i++) {
        if (!tres_is_type_of(offered.items[i].tres, tres))
            continue;
        uint64_t taken = count < offered.items[i].count ? count : offered.items[i].count;
        tres_sum_add(sum, offered.items[i].tres, taken);
        count -= taken;
    }
}

struct tres_list tres_sum_list(struct tres_sum *sum)
{
    struct tres_list list = {.count = sum->count};
    if (sum->count > 0)
        list.items = arena_copy(sum->arena, sum->items, sum->count, sizeof *sum->items);
    free(sum->items);
    *sum = (struct tres_sum){.arena = sum->arena};
    return list;
}
