#include "money/budget_state.h"

#include "rules/enforcement/enforcement.h"

static const double low_share = 0.8;

/* A search for the limit that is nearest its end, of those that are not yet spent. */
struct pressure {
    const struct snapshot *snapshot;
    struct routes routes;
    struct balance *balance;
    enum budget_state budget_state;
    double share;
};

/* The QOS that masks the holder's limit on every route; NULL if it binds on any. */
static const struct holder *mask_over(const struct pressure *pressure, const struct holder *holder,
                                      const char *tres)
{
    const struct holder *first = NULL;
    for (size_t i = 0; i < pressure->routes.count; i++) {
        const struct job job = route_job(pressure->snapshot, &pressure->routes.items[i], holder);
        const struct holder *mask = enforcement_mask(pressure->snapshot, &job, tres);
        if (!mask || mask == holder)
            return NULL;
        first = first ? first : mask;
    }
    return first;
}

/* Of equals the first wins: its own limit, the holder's others, the nearest ancestor, its QOS. */
static void weigh(struct pressure *pressure, const struct holder *holder,
                  const struct counter *counter)
{
    const uint64_t used = counter->used_seconds / 60;
    const uint64_t limit = counter->limit_minutes;
    if (limit == UNLIMITED || holder->usage != KNOWLEDGE_KNOWN || used >= limit)
        return;
    const double share = (double)used / (double)limit;
    enum budget_state budget_state = share >= low_share ? BUDGET_LOW : BUDGET_FINE;
    if (counter->running_seconds / 60 >= limit - used)
        budget_state = BUDGET_COMMITTED;
    if ((budget_state > pressure->budget_state ||
         (budget_state == pressure->budget_state && share > pressure->share)) &&
        !mask_over(pressure, holder, counter->tres)) {
        pressure->budget_state = budget_state;
        pressure->share = share;
        pressure->balance->limited_by = holder;
        pressure->balance->limiting_tres = counter->tres;
    }
}

static void weigh_all_of(struct pressure *pressure, const struct holder *holder)
{
    for (size_t i = 0; holder && i < holder->counters.count; i++)
        weigh(pressure, holder, &holder->counters.items[i]);
}

static enum budget_state find_binding(struct pressure *pressure)
{
    const struct snapshot *snapshot = pressure->snapshot;
    const struct balance *balance = pressure->balance;
    const struct counter own = holder_counter(balance->holder, balance->rate.tres);
    weigh(pressure, balance->holder, &own);
    for (const struct holder *holder = balance->holder; holder;
         holder = snapshot_parent(snapshot, holder))
        weigh_all_of(pressure, holder);
    if (balance->holder->key.kind != HOLDER_QOS) {
        weigh_all_of(pressure, snapshot_holder_at(snapshot, pressure->routes.items->job_qos));
        weigh_all_of(pressure, snapshot_holder_at(snapshot, pressure->routes.items->partition_qos));
    }
    return pressure->budget_state;
}

/* An association with no budget of its own that binds draws on that of its usual QOS. */
static const struct holder *find_qos_budget(const struct priced_snapshot *priced,
                                            const struct balance *balance, struct routes routes)
{
    const struct holder *qos = snapshot_holder_at(priced->snapshot, routes.items->job_qos);
    if (!qos || !balance->is_own_tres || balance->holder->key.kind == HOLDER_QOS ||
        !holder_has_limit(qos) || (balance->limit_state == LIMIT_SET && !balance->masked_by))
        return NULL;
    const struct rate rate = config_rate(priced->config, priced->snapshot, qos);
    return holder_counter(qos, rate.tres).limit_minutes != UNLIMITED ? qos : NULL;
}

/* A row for one of a holder's other limits speaks of the jobs that use that TRES. */
static enum budget_state judge_stopped(struct balance *balance)
{
    const struct blockage *blockage = &balance->blockage;
    balance->limited_by = blockage->holder;
    balance->limiting_tres = blockage->tres;
    const bool is_own_spent = balance_is_spent(balance) && !balance->masked_by;
    if (blockage->jobs != STOPS_ALL && (balance->is_own_tres || !is_own_spent))
        return BUDGET_RESTRICTED;
    if (is_own_spent) {
        balance->limited_by = balance->holder;
        balance->limiting_tres = balance->rate.tres;
    }
    return balance_bound_elsewhere(balance) || (blockage->is_by_running_jobs && !is_own_spent)
               ? BUDGET_BLOCKED
               : BUDGET_SPENT;
}

/* For a holder whose jobs no limit in view stops. */
static enum budget_state judge_open(const struct priced_snapshot *priced,
                                    struct budget_state_evidence evidence, struct balance *balance,
                                    enum budget_state worst)
{
    const struct snapshot *snapshot = priced->snapshot;
    const struct holder *unseen =
        evidence.is_held_by_unseen ? nearest_unseen_holder(snapshot, balance->holder) : NULL;
    /* Under `safe` the job may only be too large, while others start. */
    const enum budget_state by_unseen = snapshot->policy.is_safe ? BUDGET_LOW : BUDGET_BLOCKED;
    if (unseen && by_unseen > worst) {
        balance->limited_by = unseen;
        balance->limiting_tres = balance->rate.tres;
        return by_unseen;
    }
    if (balance->holder->limits != KNOWLEDGE_KNOWN)
        return BUDGET_UNSEEN;
    if (!holder_has_limit(balance->holder) && !balance->budget_in)
        return BUDGET_NO_LIMIT;

    const enum enforcement enforcement = policy_enforcement(&snapshot->policy);
    if (enforcement == ENFORCEMENT_NOT_COUNTED)
        return BUDGET_NOT_COUNTED;
    /* Without the policy, only some usage shows that the cluster counts at all. */
    if (balance->usage != KNOWLEDGE_KNOWN ||
        (balance->budget_in && balance->budget_in->usage != KNOWLEDGE_KNOWN) ||
        (enforcement == ENFORCEMENT_UNKNOWN && !evidence.has_any_usage))
        return BUDGET_UNSEEN;
    /* A limit that is spent and yet stops nothing is masked, or none of its jobs uses the TRES. */
    if (balance_is_spent(balance) || (balance->masked_by && worst < BUDGET_LOW))
        return BUDGET_MASKED;
    const bool has_budget = balance->limit_state == LIMIT_SET || balance->budget_in;
    return worst == BUDGET_FINE && !has_budget ? BUDGET_NO_LIMIT : worst;
}

static bool is_past_its_period(const struct priced_snapshot *priced, const struct holder *holder)
{
    const int64_t ends = config_period(priced->config, priced->snapshot, holder).ends;
    return ends && ends <= priced->snapshot->cluster.taken_at;
}

static bool has_ended(const struct priced_snapshot *priced, const struct balance *balance)
{
    if (balance->budget_in && is_past_its_period(priced, balance->budget_in))
        return true;
    return (balance->limit_state == LIMIT_SET || balance->budget_in) &&
           is_past_its_period(priced, balance->holder);
}

void budget_state_judge(const struct priced_snapshot *priced, struct budget_state_evidence evidence,
                        struct balance *balance)
{
    balance->blockage = blockage_of(evidence.blockages, balance->holder);
    struct pressure pressure = {priced->snapshot, routes_of(evidence.map, balance->holder), balance,
                                BUDGET_NO_LIMIT, 0};
    if (balance->limit_state == LIMIT_SET)
        balance->masked_by = mask_over(&pressure, balance->holder, balance->rate.tres);
    balance->budget_in = find_qos_budget(priced, balance, pressure.routes);

    enum budget_state budget_state = BUDGET_NO_LIMIT;
    if (balance->blockage.jobs != STOPS_ALL)
        budget_state = judge_open(priced, evidence, balance, find_binding(&pressure));
    if (balance->blockage.jobs != STOPS_NONE && budget_state != BUDGET_BLOCKED)
        budget_state = judge_stopped(balance);
    const bool is_in_force = budget_state == BUDGET_FINE || budget_state >= BUDGET_LOW;
    if (is_in_force && budget_state < BUDGET_ENDED && !balance_is_spent(balance) &&
        has_ended(priced, balance))
        budget_state = BUDGET_ENDED;
    balance->budget_state = budget_state;
}
