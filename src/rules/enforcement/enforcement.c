#include "rules/enforcement/enforcement.h"

#include <math.h>
#include <string.h>

#include "rules/usage.h"

/* In a limit_walk, after the two QOS. */
#define ASSOCIATION_STAGE 2

void enforcement_qos_in_order(const struct snapshot *snapshot, const struct job *job,
                              const struct holder **first, const struct holder **second)
{
    const struct holder *of_job = snapshot_holder_at(snapshot, job->job_qos);
    const struct holder *of_partition = snapshot_holder_at(snapshot, job->partition_qos);
    const bool job_first = !of_partition || (of_job && of_job->over_partition_qos);
    *first = job_first ? of_job : of_partition;
    *second = job_first ? of_partition : of_job;
    if (*second == *first)
        *second = NULL;
}

static bool has_limit_on(const struct holder *qos, const char *tres)
{
    return qos && holder_counter(qos, tres).limit_minutes != UNLIMITED;
}

const struct holder *enforcement_mask(const struct snapshot *snapshot, const struct job *job,
                                      const char *tres)
{
    const struct holder *first = NULL;
    const struct holder *second = NULL;
    enforcement_qos_in_order(snapshot, job, &first, &second);
    if (has_limit_on(first, tres))
        return first;
    return has_limit_on(second, tres) ? second : NULL;
}

struct limit_walk limit_walk_of(const struct snapshot *snapshot, const struct job *job)
{
    struct limit_walk walk = {.snapshot = snapshot, .job = job};
    enforcement_qos_in_order(snapshot, job, &walk.holders[0], &walk.holders[1]);
    walk.holders[ASSOCIATION_STAGE] = snapshot_holder_at(snapshot, job->holder);
    return walk;
}

static bool is_masked(const struct limit_walk *walk, const char *tres)
{
    return (walk->stage > 0 && has_limit_on(walk->holders[0], tres)) ||
           (walk->stage > 1 && has_limit_on(walk->holders[1], tres));
}

bool limit_walk_next(struct limit_walk *walk)
{
    while (walk->stage <= ASSOCIATION_STAGE) {
        const struct holder *holder = walk->holders[walk->stage];
        while (holder && walk->next_counter < holder->counters.count) {
            const struct counter *counter = &holder->counters.items[walk->next_counter++];
            if (counter->limit_minutes == UNLIMITED || is_masked(walk, counter->tres))
                continue;
            walk->limit = (struct job_limit){holder, *counter,
                                             tres_list_count(walk->job->tres, counter->tres)};
            return true;
        }
        walk->next_counter = 0;
        if (holder && walk->stage == ASSOCIATION_STAGE)
            walk->holders[ASSOCIATION_STAGE] = snapshot_parent(walk->snapshot, holder);
        else
            walk->stage++;
    }
    return false;
}

double job_limit_room_minutes(const struct job_limit *limit)
{
    const struct counter *counter = &limit->counter;
    const double taken = ((double)counter->used_seconds + (double)counter->running_seconds) / 60;
    return ((double)counter->limit_minutes - taken) / (double)limit->job_count;
}

double enforcement_usage_factor(const struct snapshot *snapshot, const struct job *job)
{
    return usage_factor_of_qos(snapshot_holder_at(snapshot, job->job_qos));
}

static bool is_seen(const struct holder *holder)
{
    return !holder || (holder->limits == KNOWLEDGE_KNOWN &&
                       (holder->usage == KNOWLEDGE_KNOWN || !holder_has_limit(holder)));
}

bool enforcement_sees_all(const struct snapshot *snapshot, const struct job *job)
{
    const struct holder *holder = snapshot_holder_at(snapshot, job->holder);
    while (holder && is_seen(holder) && !holder_is_root(holder))
        holder = snapshot_parent(snapshot, holder);
    return holder && is_seen(holder) && is_seen(snapshot_holder_at(snapshot, job->job_qos)) &&
           is_seen(snapshot_holder_at(snapshot, job->partition_qos));
}

double enforcement_checked_factor(const struct snapshot *snapshot, const struct job *job)
{
    const struct holder *qos = snapshot_holder_at(snapshot, job->job_qos);
    return qos && qos->usage_factor_safe ? enforcement_usage_factor(snapshot, job) : 1;
}

uint64_t enforcement_checked_minutes(const struct snapshot *snapshot, const struct job *job)
{
    const double factor = enforcement_checked_factor(snapshot, job);
    const double minutes = fmin((double)job->time_limit_minutes, INFINITE_TIME_MINUTES);
    if (minutes == INFINITE_TIME_MINUTES && factor >= 1)
        return INFINITE_TIME_MINUTES;
    return (uint64_t)fmin(minutes * factor, INFINITE_TIME_MINUTES);
}

static uint64_t capped_minutes(wide_int minutes, bool is_endless)
{
    return is_endless || minutes > LIMIT_MAX_MINUTES ? UNLIMITED : (uint64_t)minutes;
}

bool enforcement_holds(const struct snapshot *snapshot, const struct job *job,
                       const struct job_limit *limit, wide_int claimed_seconds, struct hold *hold)
{
    const struct policy *policy = &snapshot->policy;
    /* With `limits` but priority/basic nothing is counted, yet a limit of 0 still holds jobs. */
    if (policy->is_known && !policy->enforces_limits)
        return false;
    const bool is_safe = policy->is_known && policy->is_safe;
    const double usage_factor = enforcement_usage_factor(snapshot, job);
    const uint64_t time_minutes = enforcement_checked_minutes(snapshot, job);
    const wide_int requested = (wide_int)limit->job_count * time_minutes;

    const bool counts = usage_factor > 0 && limit->holder->usage == KNOWLEDGE_KNOWN;
    const wide_int used = counts ? limit->counter.used_seconds / 60 : 0;
    const wide_int claimed = is_safe && usage_factor > 0 ? claimed_seconds : 0;
    const wide_int running = ((counts ? limit->counter.running_seconds : 0) + claimed) / 60;
    const wide_int needed = used + (is_safe ? running + requested : 1);
    if (requested == 0 || needed <= limit->counter.limit_minutes)
        return false;
    const bool is_endless = time_minutes == INFINITE_TIME_MINUTES;
    *hold = (struct hold){
        .limit = *limit,
        .is_spent = used >= limit->counter.limit_minutes,
        .asked_minutes = capped_minutes(requested + (claimed / 60), is_endless),
        .needed_limit_minutes = capped_minutes(needed, is_safe && is_endless),
    };
    return true;
}

bool enforcement_find_hold(const struct snapshot *snapshot, const struct job *job,
                           struct hold *hold)
{
    for (struct limit_walk walk = limit_walk_of(snapshot, job); limit_walk_next(&walk);)
        if (enforcement_holds(snapshot, job, &walk.limit, 0, hold))
            return true;
    return false;
}

double enforcement_claimed_seconds(const struct snapshot *snapshot, const struct job *job)
{
    const double minutes = fmin((double)job->time_limit_minutes, INFINITE_TIME_MINUTES);
    return floor(minutes * 60 * enforcement_usage_factor(snapshot, job));
}

bool enforcement_can_kill(const struct snapshot *snapshot, const struct job_limit *limit)
{
    const struct policy *policy = &snapshot->policy;
    if (policy->is_known && (!policy->enforces_limits || policy->is_safe))
        return false;
    return limit->job_count > 0 && !holder_is_root(limit->holder) &&
           !text_equal(limit->counter.tres, "energy");
}

static bool find_spent_limit_that_kills(const struct snapshot *snapshot, const struct job *job,
                                        struct job_limit *cause)
{
    for (struct limit_walk walk = limit_walk_of(snapshot, job); limit_walk_next(&walk);) {
        const struct counter *counter = &walk.limit.counter;
        if (enforcement_can_kill(snapshot, &walk.limit) &&
            counter->used_seconds / 60 >= counter->limit_minutes) {
            *cause = walk.limit;
            return true;
        }
    }
    return false;
}

bool enforcement_kills(const struct snapshot *snapshot, const struct job *job,
                       struct job_limit *cause)
{
    struct job_limit unused;
    return job->phase == PHASE_RUNNING &&
           find_spent_limit_that_kills(snapshot, job, cause ? cause : &unused);
}

bool enforcement_stops(const struct snapshot *snapshot, const struct job *job, struct hold *hold)
{
    *hold = (struct hold){.is_spent = true};
    return enforcement_find_hold(snapshot, job, hold) ||
           find_spent_limit_that_kills(snapshot, job, &hold->limit);
}

/* Otherwise `safe` never lets usage and the running jobs' remainder add up to more than a limit. */
const struct holder *enforcement_overdrawn_by_time_min(const struct snapshot *snapshot,
                                                       const struct job *job)
{
    if (policy_enforcement(&snapshot->policy) != ENFORCEMENT_HOLDS || job->phase == PHASE_PENDING ||
        job->time_min_minutes == 0 || job->time_min_minutes >= job->time_limit_minutes ||
        enforcement_usage_factor(snapshot, job) == 0)
        return NULL;
    for (struct limit_walk walk = limit_walk_of(snapshot, job); limit_walk_next(&walk);) {
        const struct counter *counter = &walk.limit.counter;
        if (walk.limit.job_count > 0 && walk.limit.holder->usage == KNOWLEDGE_KNOWN &&
            (counter->used_seconds / 60) + (counter->running_seconds / 60) > counter->limit_minutes)
            return walk.limit.holder;
    }
    return NULL;
}

struct short_text enforcement_reason(const struct job_limit *limit)
{
    static const struct {
        const char *tres_start;
        const char *of_association;
        const char *of_qos;
    } words[] = {
        {"cpu", "CPUMinutesLimit", "CPUMinutesLimit"},
        {"mem", "MemMinutes", "MemoryMinutes"},
        {"node", "NodeMinutes", "NodeMinutes"},
        {"billing", "BillingMinutes", "BillingMinutes"},
        {"energy", "EnergyMinutes", "EnergyMinutes"},
        {"gres/", "GRESMinutes", "GRESMinutes"},
        {"license/", "LicenseMinutes", "LicenseMinutes"},
        {"bb/", "BBMinutes", "BBMinutes"},
        {"", "UnknownMinutes", "UnknownMinutes"},
    };
    size_t i = 0;
    while (i + 1 < COUNT_OF(words) && !text_starts_with(limit->counter.tres, words[i].tres_start))
        i++;
    if (limit->holder->key.kind == HOLDER_QOS)
        return text_short("QOSGrp%s", words[i].of_qos);
    return text_short("AssocGrp%s", words[i].of_association);
}

const char *enforcement_tres_of_reason(const struct job *job)
{
    const struct holder holder = {
        .key.kind = text_starts_with(job->reason, "QOS") ? HOLDER_QOS : HOLDER_ACCOUNT};
    for (size_t i = 0; i < job->tres.count; i++) {
        const struct job_limit limit = {.holder = &holder, .counter.tres = job->tres.items[i].tres};
        if (text_equal(enforcement_reason(&limit).text, job->reason))
            return limit.counter.tres;
    }
    return NULL;
}

bool enforcement_is_budget_reason(const char *reason)
{
    return (text_starts_with(reason, "AssocGrp") || text_starts_with(reason, "QOSGrp")) &&
           strstr(reason, "Minutes") && !strstr(reason, "RunMinutes");
}

bool enforcement_is_queueing_reason(const char *reason)
{
    return !*reason || text_list_has("None,Priority,Resources", reason);
}

/* A snapshot's counters are constant, so the holder gets a new list. */
void enforcement_set_limit(struct snapshot *copy, int32_t position, const char *tres,
                           uint64_t limit_minutes)
{
    struct counter_list *counters = &copy->holders[position].counters;
    struct counter *items = arena_new(&copy->arena, counters->count + 1, sizeof *items);
    size_t at = counters->count;
    for (size_t i = 0; i < counters->count; i++) {
        items[i] = counters->items[i];
        if (text_equal(items[i].tres, tres))
            at = i;
    }
    if (at == counters->count)
        items[counters->count++].tres = arena_text(&copy->arena, tres);
    items[at].limit_minutes = limit_minutes;
    counters->items = items;
}
