#include "money/budget_state.h"

#include "money/books/follow.h"
#include "money/priced_snapshot.h"
#include "rules/freeze.h"

static const double low_share = 0.8;

/* A search for the unspent limit that is closest to running out. */
struct limit_search {
    const struct priced_snapshot *priced;
    const struct snapshot *snapshot;
    struct routes routes;
    struct balance *balance;
    enum budget_state state;
    double share;
};

/* Of a limit that is not reached. Books that are in use say what is spent. */
static double spent_share(const struct limit_search *search, const struct holder *holder,
                          const struct counter *counter)
{
    const uint64_t used = counter->used_seconds / 60;
    const struct book *book = holder_book(holder);
    double spent = (double)used;
    if (book_is_open(book) && book->is_in_use && text_equal(book->tres, counter->tres)) {
        const struct config *config = search->priced->config;
        const struct rate rate = config_rate(config, search->snapshot, holder);
        const struct ratio value =
            holder == search->balance->holder && search->balance->book
                ? search->balance->totals.spent
                : follow_totals(search->snapshot, config, holder, &rate).spent;
        spent = ratio_to_double(ratio_divide(value, rate_value(&rate, ratio_whole(1))));
    }
    return spent / (spent + (double)(counter->limit_minutes - used));
}

/* On a tie the first wins: its own limit, the holder's others, the nearest ancestor, its QOS. */
static void consider_limit(struct limit_search *search, const struct holder *holder,
                           const struct counter *counter)
{
    const uint64_t used = counter->used_seconds / 60;
    const uint64_t limit = counter->limit_minutes;
    if (limit == UNLIMITED || holder->usage != KNOWLEDGE_KNOWN || used >= limit)
        return;
    const double share = spent_share(search, holder, counter);
    enum budget_state state = share >= low_share ? BUDGET_LOW : BUDGET_FINE;
    if (counter->running_seconds / 60 >= limit - used)
        state = BUDGET_COMMITTED;
    if ((state > search->state || (state == search->state && share > search->share)) &&
        !routes_masking_qos(search->snapshot, search->routes, holder, counter->tres)) {
        search->state = state;
        search->share = share;
        search->balance->limited_by = holder;
        search->balance->limiting_tres = counter->tres;
    }
}

static void consider_limits_of(struct limit_search *search, const struct holder *holder)
{
    for (size_t i = 0; holder && i < holder->counters.count; i++)
        consider_limit(search, holder, &holder->counters.items[i]);
}

static enum budget_state find_tightest_limit(struct limit_search *search)
{
    const struct snapshot *snapshot = search->snapshot;
    const struct balance *balance = search->balance;
    const struct counter own = holder_counter(balance->holder, balance->rate.tres);
    consider_limit(search, balance->holder, &own);
    for (const struct holder *holder = balance->holder; holder;
         holder = snapshot_parent(snapshot, holder))
        consider_limits_of(search, holder);
    if (balance->holder->key.kind != HOLDER_QOS) {
        consider_limits_of(search, snapshot_holder_at(snapshot, search->routes.items->job_qos));
        consider_limits_of(search,
                           snapshot_holder_at(snapshot, search->routes.items->partition_qos));
    }
    return search->state;
}

/* An association whose own budget is absent or masked draws on its default QOS's, if any. */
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

/*
 * Decides between BLOCKED, SPENT and RESTRICTED, for a holder with jobs that a limit stops. A row
 * for another TRES than the budget's describes only the jobs that use that TRES.
 */
static enum budget_state state_when_blocked(struct balance *balance)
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
    return balance_is_limited_elsewhere(balance) || (blockage->is_by_running_jobs && !is_own_spent)
               ? BUDGET_BLOCKED
               : BUDGET_SPENT;
}

/* For a holder whose jobs no visible limit stops. */
static enum budget_state state_when_jobs_start(const struct priced_snapshot *priced,
                                               struct budget_state_input input,
                                               struct balance *balance, enum budget_state worst)
{
    const struct snapshot *snapshot = priced->snapshot;
    const struct holder *unseen =
        input.is_held_by_hidden_limit ? nearest_unseen_holder(snapshot, balance->holder) : NULL;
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
    /* If the policy is unknown, only usage somewhere shows that the cluster counts at all. */
    if (balance->usage != KNOWLEDGE_KNOWN ||
        (balance->budget_in && balance->budget_in->usage != KNOWLEDGE_KNOWN) ||
        (enforcement == ENFORCEMENT_UNKNOWN && !input.has_any_usage))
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
    if (balance->totals.named[GRANT_LIVE] > 0)
        return false;
    if (balance->budget_in && is_past_its_period(priced, balance->budget_in))
        return true;
    return (balance->limit_state == LIMIT_SET || balance->budget_in) &&
           is_past_its_period(priced, balance->holder);
}

static const struct holder *find_freeze(const struct snapshot *snapshot,
                                        const struct holder *holder)
{
    for (; holder; holder = snapshot_parent(snapshot, holder)) {
        if (!holder_book(holder))
            continue;
        const struct holder *both[] = {holder, budget_holder_of(snapshot, holder),
                                       budget_owner_of(snapshot, holder)};
        for (size_t i = 0; i < COUNT_OF(both); i++) {
            const struct book *book = holder_book(both[i]);
            if (book && book->freeze.since && both[i]->settings.max_jobs == 0)
                return both[i];
        }
    }
    return NULL;
}

bool budget_state_may_stop(const struct snapshot *snapshot, struct budget_state_input input,
                           const struct holder *holder)
{
    return input.is_held_by_hidden_limit || find_freeze(snapshot, holder) ||
           blockage_of(input.blockages, holder).jobs != STOPS_NONE;
}

void budget_state_fill(const struct priced_snapshot *priced, struct budget_state_input input,
                       struct balance *balance)
{
    balance->blockage = blockage_of(input.blockages, balance->holder);
    struct limit_search search = {priced,  priced->snapshot, routes_of(input.map, balance->holder),
                                  balance, BUDGET_NO_LIMIT,  0};
    if (balance->limit_state == LIMIT_SET)
        balance->masked_by = routes_masking_qos(priced->snapshot, search.routes, balance->holder,
                                                balance->rate.tres);
    balance->budget_in = find_qos_budget(priced, balance, search.routes);

    enum budget_state state = BUDGET_NO_LIMIT;
    if (balance->blockage.jobs != STOPS_ALL)
        state = state_when_jobs_start(priced, input, balance, find_tightest_limit(&search));
    if (balance->blockage.jobs != STOPS_NONE && state != BUDGET_BLOCKED)
        state = state_when_blocked(balance);
    const bool is_in_force = state == BUDGET_FINE || state >= BUDGET_LOW;
    if (is_in_force && state < BUDGET_ENDED && !balance_is_spent(balance) &&
        has_ended(priced, balance))
        state = BUDGET_ENDED;
    balance->frozen = find_freeze(priced->snapshot, balance->holder);
    if (balance->frozen && state < BUDGET_FROZEN &&
        !freeze_masking_qos(priced->snapshot, balance->holder))
        state = BUDGET_FROZEN;
    if (balance_grants_have_ended(balance) && state == BUDGET_FROZEN)
        state = BUDGET_SPENT;
    balance->budget_state = state;
}

static struct short_text with_limiting_name(const struct balance *balance, const char *word)
{
    if (!balance_is_limited_elsewhere(balance))
        return text_short("%s", word);
    if (balance->limited_by == balance->holder)
        return text_short("%s on %s", word, balance->limiting_tres);
    if (text_equal(balance->limiting_tres, balance->rate.tres))
        return text_short("%s %s", balance->limited_by->name, word);
    return text_short("%s %s on %s", balance->limited_by->name, word, balance->limiting_tres);
}

static const char *blocker_name(const struct balance *balance)
{
    if (!balance_is_limited_elsewhere(balance))
        return "running jobs";
    return balance->limited_by == balance->holder ? balance->limiting_tres
                                                  : balance->limited_by->name;
}

struct short_text balance_state_text(const struct balance *balance)
{
    if (balance->budget_state == BUDGET_SPENT && balance_grants_have_ended(balance))
        return text_short("ENDED%s", balance_is_spent(balance) ? "" : "; jobs finishing");
    switch (balance->budget_state) {
    case BUDGET_NO_LIMIT:
    case BUDGET_FINE:
        break;
    case BUDGET_UNSEEN:
        return text_short("%s",
                          balance->usage == KNOWLEDGE_HIDDEN || balance->limit_state == LIMIT_HIDDEN
                              ? "hidden"
                              : "unknown");
    case BUDGET_NOT_COUNTED:
        return text_short("not counted");
    case BUDGET_LOW:
        return with_limiting_name(balance, "low");
    case BUDGET_COMMITTED:
        return with_limiting_name(balance, "committed");
    case BUDGET_MASKED:
        return balance->masked_by ? text_short("masked by %s", balance->masked_by->name)
                                  : text_short("stops no job");
    case BUDGET_RESTRICTED:
        return blockage_text(&balance->blockage);
    case BUDGET_ENDED:
        return text_short("ended; %s", balance->blockage.jobs == STOPS_NONE
                                           ? "jobs still start"
                                           : blockage_text(&balance->blockage).text);
    case BUDGET_BLOCKED:
        return text_short("BLOCKED by %s", blocker_name(balance));
    case BUDGET_FROZEN:
        return balance->frozen == balance->holder || balance->frozen == balance->kept_in
                   ? text_short("FROZEN")
                   : text_short("FROZEN with %s", balance->frozen->name);
    case BUDGET_SPENT:
        return text_short("SPENT");
    }
    return (struct short_text){""};
}

const char *budget_state_word(enum budget_state budget_state)
{
    static const char *const words[] = {
        [BUDGET_NO_LIMIT] = "no_limit", [BUDGET_FINE] = "fine",
        [BUDGET_UNSEEN] = "unseen",     [BUDGET_NOT_COUNTED] = "not_counted",
        [BUDGET_LOW] = "low",           [BUDGET_COMMITTED] = "committed",
        [BUDGET_MASKED] = "masked",     [BUDGET_RESTRICTED] = "restricted",
        [BUDGET_ENDED] = "ended",       [BUDGET_BLOCKED] = "blocked",
        [BUDGET_FROZEN] = "frozen",     [BUDGET_SPENT] = "spent",
    };
    return words[budget_state];
}
