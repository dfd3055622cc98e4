/* How a holder gets its rate and its period: from its own section, its ancestors', then [money]. */
#include "config/config.h"

static const char default_tres[] = "billing";

/* Walks from a holder's own section to [money]. */
struct section_walk {
    const struct config *config;
    const struct snapshot *snapshot;
    const struct holder *holder;
    bool is_done;
};

static const struct rate_section *next_section(struct section_walk *walk)
{
    while (walk->holder && walk->config->section_count) {
        const struct holder *holder = walk->holder;
        walk->holder = snapshot_parent(walk->snapshot, holder);
        const int32_t position =
            holder->key.kind == HOLDER_USER
                ? NO_INDEX
                : name_index_get(&walk->config->sections_by_holder, holder->name);
        if (position != NO_INDEX)
            return &walk->config->sections[position];
    }
    if (walk->is_done)
        return NULL;
    walk->is_done = true;
    return &walk->config->money;
}

/* NULL if nothing from here up names a TRES or a price. */
static const char *configured_tres(struct section_walk walk)
{
    bool has_price = false;
    for (const struct rate_section *section; (section = next_section(&walk));) {
        if (*section->tres)
            return section->tres;
        has_price = has_price || ratio_is_valid(section->price);
    }
    return has_price ? default_tres : NULL;
}

static const char *only_limited_tres(const struct holder *holder)
{
    const char *tres = NULL;
    for (size_t i = 0; holder && i < holder->counters.count; i++) {
        if (holder->counters.items[i].limit_minutes == UNLIMITED)
            continue;
        if (tres)
            return default_tres;
        tres = holder->counters.items[i].tres;
    }
    return tres ? tres : default_tres;
}

static struct rate rate_in_hours(const struct config *config, const char *tres)
{
    return (struct rate){tres, RATIO_NONE, ratio_whole(1), &config->currency};
}

struct rate config_rate(const struct config *config, const struct snapshot *snapshot,
                        const struct holder *holder)
{
    struct section_walk walk = {config, snapshot, holder, false};
    const char *tres = configured_tres(walk);
    struct rate rate = rate_in_hours(config, tres ? tres : only_limited_tres(holder));
    struct ratio safety = RATIO_NONE;
    for (struct section_walk here = walk; tres; here = walk) {
        const struct rate_section *section = next_section(&walk);
        if (!section)
            break;
        if (!ratio_is_valid(safety))
            safety = section->safety;
        /* A price is for one TRES: a GPU-hour must never inherit a CPU-hour's. */
        const char *priced_tres =
            !rate_has_price(&rate) && ratio_is_valid(section->price) ? configured_tres(here) : NULL;
        if (priced_tres && text_equal(priced_tres, tres))
            rate.price = section->price;
    }
    if (rate_has_price(&rate) && ratio_is_valid(safety))
        rate.safety = safety;
    return rate;
}

struct rate config_rate_of_tres(const struct config *config, const struct snapshot *snapshot,
                                const struct holder *holder, const char *tres)
{
    const struct rate own = config_rate(config, snapshot, holder);
    return !tres || text_equal(tres, own.tres) ? own : rate_in_hours(config, tres);
}

struct period config_period(const struct config *config, const struct snapshot *snapshot,
                            const struct holder *holder)
{
    struct section_walk walk = {config, snapshot, holder, false};
    struct period period = {0};
    for (const struct rate_section *section; (section = next_section(&walk));) {
        if (!period.starts && (!period.ends || section->period.starts < period.ends))
            period.starts = section->period.starts;
        if (!period.ends && section->period.ends > period.starts)
            period.ends = section->period.ends;
    }
    if (!period.starts && !period.ends)
        policy_reset_window(&snapshot->policy, snapshot->cluster.taken_at, &period.starts,
                            &period.ends);
    return period;
}
