#include "rules/enforcement/enforcement.h"

#include <math.h>
#include <string.h>

/* Slurm multiplies by this in place of a missing time limit. */
#define INFINITE_TIME_MINUTES UINT32_MAX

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

struct limit_walk {
    const struct job *job;
    job_limit_visitor visit;
    void *context;
    const struct holder *masks[2];
};

static bool visit_limits_of(const struct limit_walk *walk, const struct holder *holder)
{
    for (size_t i = 0; holder && i < holder->counters.count; i++) {
        const struct counter *counter = &holder->counters.items[i];
        if (counter->limit_minutes == UNLIMITED || has_limit_on(walk->masks[0], counter->tres) ||
            has_limit_on(walk->masks[1], counter->tres))
            continue;
        const struct job_limit limit = {holder, *counter,
                                        tres_list_count(walk->job->tres, counter->tres)};
        if (!walk->visit(walk->context, &limit))
            return false;
    }
    return true;
}

void enforcement_each_limit(const struct snapshot *snapshot, const struct job *job,
                            job_limit_visitor visit, void *context)
{
    const struct holder *qos[2];
    enforcement_qos_in_order(snapshot, job, &qos[0], &qos[1]);
    struct limit_walk walk = {job, visit, context, {NULL, NULL}};
    for (size_t i = 0; i < COUNT_OF(qos); i++) {
        if (!visit_limits_of(&walk, qos[i]))
            return;
        walk.masks[i] = qos[i];
    }
    const struct holder *holder = snapshot_holder_at(snapshot, job->holder);
    while (holder && visit_limits_of(&walk, holder))
        holder = snapshot_parent(snapshot, holder);
}

double enforcement_usage_factor(const struct snapshot *snapshot, const struct job *job)
{
    const struct holder *qos = snapshot_holder_at(snapshot, job->job_qos);
    return qos && isfinite(qos->usage_factor) && qos->usage_factor >= 0 ? qos->usage_factor : 1;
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

struct hold_search {
    const struct snapshot *snapshot;
    const struct job *job;
    struct hold *hold;
    bool has_found;
};

static bool seek_hold(void *context, const struct job_limit *limit)
{
    struct hold_search *search = context;
    search->has_found = enforcement_holds(search->snapshot, search->job, limit, 0, search->hold);
    return !search->has_found;
}

bool enforcement_find_hold(const struct snapshot *snapshot, const struct job *job,
                           struct hold *hold)
{
    struct hold_search search = {snapshot, job, hold, false};
    enforcement_each_limit(snapshot, job, seek_hold, &search);
    return search.has_found;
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

struct kill_check {
    const struct snapshot *snapshot;
    struct job_limit cause;
};

static bool check_kill(void *context, const struct job_limit *limit)
{
    struct kill_check *check = context;
    if (enforcement_can_kill(check->snapshot, limit) &&
        limit->counter.used_seconds / 60 >= limit->counter.limit_minutes)
        check->cause = *limit;
    return !check->cause.holder;
}

bool enforcement_kills(const struct snapshot *snapshot, const struct job *job,
                       struct job_limit *cause)
{
    struct kill_check check = {.snapshot = snapshot};
    if (job->phase == PHASE_RUNNING)
        enforcement_each_limit(snapshot, job, check_kill, &check);
    if (cause && check.cause.holder)
        *cause = check.cause;
    return check.cause.holder != NULL;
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

bool enforcement_is_budget_reason(const char *reason)
{
    return (text_starts_with(reason, "AssocGrp") || text_starts_with(reason, "QOSGrp")) &&
           strstr(reason, "Minutes") && !strstr(reason, "RunMinutes");
}

bool enforcement_is_mere_queueing(const char *reason)
{
    return !*reason || text_list_has("None,Priority,Resources", reason);
}

/* A snapshot's counters are constant, so the holder gets a new list. */
static struct counter *counter_to_alter(struct snapshot *copy, int32_t position, const char *tres)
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
    counters->items = items;
    return &items[at];
}

void enforcement_set_limit(struct snapshot *copy, int32_t position, const char *tres,
                           uint64_t limit_minutes)
{
    counter_to_alter(copy, position, tres)->limit_minutes = limit_minutes;
}
