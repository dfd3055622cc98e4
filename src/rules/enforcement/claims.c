#include "rules/enforcement/claims.h"

#include <math.h>
#include <stdlib.h>

#include "rules/enforcement/enforcement.h"
#include "rules/usage.h"

struct claim {
    const struct holder *holder;
    const char *tres;
    wide_int seconds;
};

static struct claim *find_claim(const struct claims *claims, const struct holder *holder,
                                const char *tres)
{
    for (size_t i = 0; claims && i < claims->count; i++)
        if (claims->items[i].holder == holder && text_equal(claims->items[i].tres, tres))
            return &claims->items[i];
    return NULL;
}

static wide_int *seconds_on(struct claims *claims, const struct holder *holder, const char *tres)
{
    struct claim *claim = find_claim(claims, holder, tres);
    if (!claim) {
        claim = APPEND(claims->items, claims->count);
        *claim = (struct claim){holder, tres, 0};
    }
    return &claim->seconds;
}

/* Capping at UINT64_MAX, which is above any limit, keeps the sums from overflowing. */
static void claim_from(struct claims *claims, const struct holder *holder, struct tres_list held,
                       long double seconds)
{
    for (size_t i = 0; i < holder->counters.count; i++) {
        const struct counter *counter = &holder->counters.items[i];
        if (counter->limit_minutes != UNLIMITED)
            *seconds_on(claims, holder, counter->tres) +=
                (wide_int)fminl(seconds * tres_list_count(held, counter->tres), UINT64_MAX);
    }
}

void claims_add_job(struct claims *claims, const struct snapshot *snapshot, const struct job *job,
                    uint64_t tasks)
{
    const long double seconds = (long double)enforcement_claimed_seconds(snapshot, job) * tasks;
    const struct charged_holders charged = usage_charged_holders(job);
    for (size_t i = 0; i < charged.count; i++)
        for (int32_t at = charged.positions[i]; at != NO_INDEX; at = snapshot->holders[at].parent)
            claim_from(claims, &snapshot->holders[at], job->tres, seconds);
}

void claims_add(struct claims *claims, const struct claims *more)
{
    for (size_t i = 0; i < more->count; i++)
        *seconds_on(claims, more->items[i].holder, more->items[i].tres) += more->items[i].seconds;
}

void claims_remove(struct claims *claims, const struct claims *added)
{
    for (size_t i = 0; i < added->count; i++)
        *seconds_on(claims, added->items[i].holder, added->items[i].tres) -=
            added->items[i].seconds;
}

void claims_keep_larger(struct claims *claims, const struct claims *other)
{
    for (size_t i = 0; i < other->count; i++) {
        wide_int *seconds = seconds_on(claims, other->items[i].holder, other->items[i].tres);
        if (other->items[i].seconds > *seconds)
            *seconds = other->items[i].seconds;
    }
}

wide_int claims_on(const struct claims *claims, const struct holder *holder, const char *tres)
{
    const struct claim *claim = find_claim(claims, holder, tres);
    return claim ? claim->seconds : 0;
}

void claims_free(struct claims *claims)
{
    free(claims->items);
    *claims = (struct claims){0};
}
