/* How a holder gets its rate and its period: from its own section, its ancestors', then [money]. */
#include "config/config.h"

#include "base/clock.h"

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
        has_price = has_price || ratio_is_valid(section->price) || section->dated_prices;
    }
    return has_price ? CONFIG_DEFAULT_TRES : NULL;
}

static const char *only_limited_tres(const struct holder *holder)
{
    const char *tres = NULL;
    for (size_t i = 0; holder && i < holder->counters.count; i++) {
        if (holder->counters.items[i].limit_minutes == UNLIMITED)
            continue;
        if (tres)
            return CONFIG_DEFAULT_TRES;
        tres = holder->counters.items[i].tres;
    }
    return tres ? tres : CONFIG_DEFAULT_TRES;
}

static struct rate rate_in_hours(const struct config *config, const char *tres)
{
    return (struct rate){tres, RATIO_NONE, ratio_whole(1), &config->currency};
}

/* A QOS that keeps an account's budget has that account's settings. */
static struct section_walk walk_from(const struct config *config, const struct snapshot *snapshot,
                                     const struct holder *holder)
{
    const struct book *book = holder ? holder_book(holder) : NULL;
    const struct holder *account =
        book && *book->stands_for ? snapshot_find_holder(snapshot, book->stands_for) : NULL;
    return (struct section_walk){config, snapshot, account ? account : holder, false};
}

/* The `price from` lines that count: those from the first day to the last. */
struct day_range {
    uint32_t first;
    uint32_t last;
};

/* The latest line in the range; else the plain price, with the day 0. */
static struct dated_price price_in(const struct rate_section *section, struct day_range days)
{
    struct dated_price latest = {.price = section->price};
    for (const struct dated_price *dated = section->dated_prices; dated; dated = dated->next) {
        if (dated->day >= days.first && dated->day <= days.last && dated->day > latest.day)
            latest = *dated;
    }
    return latest;
}

static struct rate rate_in(const struct config *config, const struct snapshot *snapshot,
                           const struct holder *holder, struct day_range days, uint32_t *price_from)
{
    struct section_walk walk = walk_from(config, snapshot, holder);
    const char *tres = configured_tres(walk);
    struct rate rate = rate_in_hours(config, tres ? tres : only_limited_tres(holder));
    struct ratio safety = RATIO_NONE;

    *price_from = 0;
    for (struct section_walk here = walk; tres; here = walk) {
        const struct rate_section *section = next_section(&walk);
        if (!section)
            break;
        if (!ratio_is_valid(safety))
            safety = section->safety;
        /* A price is for one TRES: a GPU-hour must never inherit a CPU-hour's. */
        const struct dated_price found = price_in(section, days);
        const char *priced_tres =
            !rate_has_price(&rate) && ratio_is_valid(found.price) ? configured_tres(here) : NULL;
        if (priced_tres && text_equal(priced_tres, tres)) {
            rate.price = found.price;
            *price_from = found.day;
        }
    }
    if (rate_has_price(&rate) && ratio_is_valid(safety))
        rate.safety = safety;
    return rate;
}

struct rate config_rate_on(const struct config *config, const struct snapshot *snapshot,
                           const struct holder *holder, uint32_t day, uint32_t *price_from)
{
    return rate_in(config, snapshot, holder, (struct day_range){0, day}, price_from);
}

static const struct book *nearest_posted_price(const struct snapshot *snapshot,
                                               const struct holder *holder)
{
    for (; holder; holder = snapshot_parent(snapshot, holder)) {
        const struct book *book = holder_book(holder);
        if (book && book->has_posted_price)
            return book;
    }
    return NULL;
}

uint32_t config_posted_price_day(const struct config *config, const struct snapshot *snapshot,
                                 const struct holder *holder)
{
    if (!config->has_dated_prices || !snapshot)
        return 0;
    const struct book *book = nearest_posted_price(snapshot, holder);
    if (!book)
        book = nearest_posted_price(snapshot, walk_from(config, snapshot, holder).holder);
    if (!book)
        book = nearest_posted_price(snapshot, snapshot_find_holder(snapshot, "root"));
    return book ? book->price_from : 0;
}

/*
 * Only the posted line counts, so that a line which is added with an earlier day waits for sync
 * too. Whoever cannot read the books takes the lines whose day has come to be posted.
 */
struct rate config_rate(const struct config *config, const struct snapshot *snapshot,
                        const struct holder *holder)
{
    const uint32_t posted = config_posted_price_day(config, snapshot, holder);
    struct day_range days = {posted, posted};
    uint32_t price_from = 0;
    if (config->has_dated_prices && snapshot && *snapshot->cluster.books_problem)
        days = (struct day_range){0, date_day_number(snapshot->cluster.taken_at)};
    return rate_in(config, snapshot, holder, days, &price_from);
}

struct rate config_rate_then(const struct config *config, const struct snapshot *snapshot,
                             const struct holder *holder, uint32_t day)
{
    uint32_t price_from = 0;
    return day < config_posted_price_day(config, snapshot, holder) ||
                   (config->has_dated_prices && *snapshot->cluster.books_problem)
               ? config_rate_on(config, snapshot, holder, day, &price_from)
               : config_rate(config, snapshot, holder);
}

uint32_t config_next_price_day(const struct config *config, uint32_t day)
{
    uint32_t next = 0;
    for (size_t i = 0; i <= config->section_count; i++) {
        const struct rate_section *section =
            i < config->section_count ? &config->sections[i] : &config->money;
        for (const struct dated_price *dated = section->dated_prices; dated; dated = dated->next) {
            if (dated->day > day && (!next || dated->day < next))
                next = dated->day;
        }
    }
    return next;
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
    struct section_walk walk = walk_from(config, snapshot, holder);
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

struct contact config_contact(const struct config *config, const struct snapshot *snapshot,
                              const struct holder *holder)
{
    struct section_walk walk = walk_from(config, snapshot, holder);
    struct contact contact = {"", ""};
    for (const struct rate_section *section; (section = next_section(&walk));) {
        contact.code = *contact.code ? contact.code : section->code;
        contact.email = *contact.email ? contact.email : section->email;
    }
    return contact;
}
