#include "rules/enforcement/effect.h"

#include <stdlib.h>

#include "rules/enforcement/effect_parts.h"
#include "rules/enforcement/enforcement.h"
#include "rules/enforcement/time_to_limit.h"
#include "rules/visibility.h"

/* Subtracts the usage of `taken` from one holder of a copy. With NULL, zeroes that holder's. */
static void remove_usage(struct snapshot *copy, int32_t position, const struct holder *taken)
{
    struct counter_list *list = &copy->holders[position].counters;
    struct counter *counters = arena_copy(&copy->arena, list->items, list->count, sizeof *counters);
    for (size_t i = 0; i < list->count; i++) {
        uint64_t seconds =
            taken ? holder_counter(taken, counters[i].tres).used_seconds : UINT64_MAX;
        counters[i].used_seconds -=
            seconds < counters[i].used_seconds ? seconds : counters[i].used_seconds;
    }
    list->items = counters;
}

static void reset_usage(struct snapshot *copy, int32_t position)
{
    const struct holder *holder = &copy->holders[position];
    for (int32_t above = holder->parent; above != NO_INDEX; above = copy->holders[above].parent)
        remove_usage(copy, above, holder);
    for (int32_t below = position; below < holder->subtree_end; below++)
        remove_usage(copy, below, NULL);
}

static struct snapshot *changed_copy(const struct snapshot *snapshot,
                                     const struct limit_edit *changes, size_t count,
                                     bool with_resets)
{
    struct snapshot *copy = snapshot_copy(snapshot);
    for (size_t i = 0; i < count; i++) {
        int32_t position = snapshot_position(snapshot, changes[i].holder);
        if (changes[i].tres)
            enforcement_set_limit(copy, position, changes[i].tres, changes[i].limit_minutes);
        else if (with_resets)
            reset_usage(copy, position);
    }
    return copy;
}

static int compare_job_effects(const void *left_item, const void *right_item)
{
    const struct job_effect *left = left_item;
    const struct job_effect *right = right_item;
    if (left->kind != right->kind)
        return left->kind < right->kind ? -1 : 1;
    return (left->job > right->job) - (left->job < right->job);
}

static void add_job_effects(struct effect *effect, const struct snapshot *snapshot,
                            const struct snapshot *before_reset, const struct snapshot *changed)
{
    struct arena scratch = {0};
    struct scenario before = {.snapshot = snapshot};
    struct scenario after = {.snapshot = changed};
    effect_add_pending_jobs(effect, &before, &after, &scratch);
    effect_add_started_jobs(effect, before, before_reset, after);
    if (effect->job_count > 0)
        qsort(effect->jobs, effect->job_count, sizeof *effect->jobs, compare_job_effects);
    arena_free(&scratch);
}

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

/* Adds those that the changes make or worsen. `after` is `before` with the new limits. */
static void add_overcommitments(struct effect *effect, const struct snapshot *before,
                                const struct snapshot *after, const struct limit_edit *changes,
                                size_t count)
{
    struct name_index checked = {0};
    for (size_t i = 0; i < count; i++) {
        const char *tres = changes[i].tres;
        if (!tres)
            continue;
        int32_t position = snapshot_position(before, changes[i].holder);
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
static bool may_kill_hidden_jobs(const struct snapshot *snapshot, const struct limit_edit *changes,
                                 size_t count)
{
    enum enforcement enforcement = policy_enforcement(&snapshot->policy);
    if (visibility_includes_managed_jobs(snapshot) || enforcement == ENFORCEMENT_HOLDS ||
        enforcement == ENFORCEMENT_NOT_COUNTED)
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct limit_edit *alteration = &changes[i];
        if (!alteration->tres)
            continue;
        uint64_t old_minutes = holder_counter(alteration->holder, alteration->tres).limit_minutes;
        bool unmasks =
            alteration->holder->key.kind == HOLDER_QOS && alteration->limit_minutes == UNLIMITED;
        if (alteration->limit_minutes < old_minutes || unmasks)
            return true;
    }
    return false;
}

struct effect effect_of(const struct snapshot *snapshot, const struct limit_edit *changes,
                        size_t count)
{
    struct effect effect = {0};
    if (count == 0)
        return effect;
    bool has_resets = false;
    for (size_t i = 0; i < count; i++)
        has_resets = has_resets || !changes[i].tres;
    struct snapshot *before_reset = changed_copy(snapshot, changes, count, false);
    struct snapshot *reset = has_resets ? changed_copy(snapshot, changes, count, true) : NULL;
    add_job_effects(&effect, snapshot, before_reset, reset ? reset : before_reset);
    add_overcommitments(&effect, snapshot, before_reset, changes, count);
    effect.may_kill_hidden = may_kill_hidden_jobs(snapshot, changes, count);
    snapshot_release(before_reset);
    snapshot_release(reset);
    return effect;
}

void effect_free(struct effect *effect)
{
    free(effect->jobs);
    free(effect->overcommitments);
    arena_free(&effect->arena);
    *effect = (struct effect){0};
}

size_t effect_count(const struct effect *effect, enum effect_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < effect->job_count; i++)
        count += effect->jobs[i].kind == kind;
    return count;
}

bool effect_kind_is_deadly(enum effect_kind kind)
{
    return kind == EFFECT_KILLED || kind == EFFECT_AT_RISK;
}

bool effect_kind_is_release(enum effect_kind kind)
{
    return kind == EFFECT_RELEASED || kind == EFFECT_MAY_BE_RELEASED;
}

bool effect_is_deadly(const struct effect *effect)
{
    return effect->may_kill_hidden ||
           (effect->job_count > 0 && effect_kind_is_deadly(effect->jobs[0].kind));
}

const char *effect_kind_word(enum effect_kind kind)
{
    static const char *const words[] = {
        [EFFECT_KILLED] = "killed",       [EFFECT_AT_RISK] = "at_risk",
        [EFFECT_CUT_SHORT] = "cut_short", [EFFECT_CROWDED_OUT] = "crowded_out",
        [EFFECT_HELD] = "held",           [EFFECT_MAY_BE_HELD] = "may_be_held",
        [EFFECT_RELEASED] = "released",   [EFFECT_MAY_BE_RELEASED] = "may_be_released",
    };
    return words[kind];
}

uint64_t effect_lowest_safe_minutes(const struct snapshot *snapshot, const struct holder *holder,
                                    const char *tres)
{
    return holder->usage == KNOWLEDGE_KNOWN
               ? time_to_limit_needed_minutes(snapshot, holder, tres, NO_STARTING_JOBS)
               : UNLIMITED;
}
