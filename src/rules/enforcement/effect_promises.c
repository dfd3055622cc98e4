/* Whether the budgets under a holder add up to more than its own. */
#include "rules/enforcement/effect_parts.h"

uint64_t effect_promised_below(const struct snapshot *snapshot, int32_t parent, const char *tres)
{
    uint64_t sum = 0;
    int32_t position = parent + 1;
    while (position < snapshot->holders[parent].subtree_end) {
        const struct holder *below = &snapshot->holders[position];
        uint64_t minutes = holder_counter(below, tres).limit_minutes;
        if (minutes != UNLIMITED && __builtin_add_overflow(sum, minutes, &sum))
            return UNLIMITED - 1;
        position = minutes == UNLIMITED ? position + 1 : below->subtree_end;
    }
    return sum;
}

static uint64_t excess_minutes(const struct snapshot *snapshot, int32_t parent, const char *tres)
{
    uint64_t limit = holder_counter(&snapshot->holders[parent], tres).limit_minutes;
    uint64_t promised = limit == UNLIMITED ? 0 : effect_promised_below(snapshot, parent, tres);
    return promised > limit ? promised - limit : 0;
}

static void check_parent(struct effect *effect, const struct snapshot *before,
                         const struct snapshot *after, int32_t parent, const char *tres,
                         struct name_index *checked)
{
    const char *key = arena_format(&effect->arena, "%d %s", parent, tres);
    if (name_index_get(checked, key) != NO_INDEX)
        return;
    name_index_put(checked, key, parent);
    if (excess_minutes(after, parent, tres) <= excess_minutes(before, parent, tres))
        return;
    *APPEND(effect->overcommitments, effect->overcommitment_count) = (struct overcommitment){
        .parent = &before->holders[parent],
        .tres = arena_text(&effect->arena, tres),
        .parent_minutes = holder_counter(&after->holders[parent], tres).limit_minutes,
        .children_minutes = effect_promised_below(after, parent, tres),
    };
}

void effect_find_overcommitments(struct effect *effect, const struct snapshot *before,
                                 const struct snapshot *after, const struct alteration *alterations,
                                 size_t count)
{
    struct name_index checked = {0};
    for (size_t i = 0; i < count; i++) {
        const char *tres = alterations[i].tres;
        if (!tres)
            continue;
        int32_t position = snapshot_position(before, alterations[i].holder);
        check_parent(effect, before, after, position, tres, &checked);
        int32_t above = after->holders[position].parent;
        while (above != NO_INDEX &&
               holder_counter(&after->holders[above], tres).limit_minutes == UNLIMITED)
            above = after->holders[above].parent;
        if (above != NO_INDEX)
            check_parent(effect, before, after, above, tres, &checked);
    }
    name_index_free(&checked);
}
