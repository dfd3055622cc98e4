#include "change/notify/alerts.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/counts.h"
#include "base/zone.h"
#include "money/books/follow.h"
#include "rules/enforcement/admission.h"

#define RUNS_OUT_WITHIN_SECONDS (14 * DAY_SECONDS)

struct search {
    const struct priced_snapshot *priced;
    const struct burn_index *burns;
    struct alerts found;
    struct name_index held_by_key; /* positions in `found` */
    struct arena arena;
};

/* It moves on when an allowance renews, when the oldest grant ends, and at Slurm's own resets. */
static int64_t period_start_of(const struct priced_snapshot *priced, const struct balance *balance)
{
    const struct snapshot *snapshot = priced->snapshot;
    int64_t oldest = 0;
    int64_t renewed = 0;
    for (size_t i = 1; balance->book && i < balance->book->grants.count; i++) {
        const struct grant *grant = &balance->book->grants.items[i];
        if (grant->state != GRANT_LIVE)
            continue;
        oldest = oldest ? signed_smaller(oldest, grant->period_starts) : grant->period_starts;
        if (grant->terms.every != RENEWS_NEVER)
            renewed = signed_larger(renewed, grant->period_starts);
    }
    if (oldest)
        return signed_larger(oldest, renewed);

    /* A timer and a person may have different zones, and must find the same period. */
    const struct zone_scope zone = zone_enter(priced->config->timezone ? "" : NULL);
    int64_t was_reset_at = 0;
    int64_t resets_at = 0;
    if (!policy_reset_window(&snapshot->policy, snapshot->cluster.taken_at, &was_reset_at,
                             &resets_at))
        was_reset_at = 0;
    zone_leave(zone);
    return was_reset_at;
}

static struct alert *add_alert(struct search *search, enum notice_kind kind,
                               const struct balance *balance, const struct forecast *forecast)
{
    struct alert *alert = APPEND(search->found.items, search->found.count);
    struct notice *notice = schema_clear(&schema_notice, &alert->notice);
    notice->kind = kind;
    notice->holder = balance->holder->name;
    notice->tres = balance->rate.tres;
    notice->spent = balance_spent(balance);
    notice->limit_minutes = balance->limit_minutes;
    notice->period_starts = period_start_of(search->priced, balance);
    alert->owner = budget_owner_of(search->priced->snapshot, balance->holder);
    alert->balance = *balance;
    alert->forecast = *forecast;
    return alert;
}

static bool has_figures(const struct balance *balance)
{
    return balance->limit_state == LIMIT_SET && balance->usage == KNOWLEDGE_KNOWN;
}

/* A user's limit is a cap within the account's budget, unless it has grants of its own. */
static bool is_a_budget(const struct balance *balance)
{
    return balance->holder->key.kind != HOLDER_USER || balance_has_grants(balance);
}

bool alerts_watch(const struct priced_snapshot *priced, const struct balance *balance)
{
    const bool is_masked = balance->masked_by && balance->budget_state < BUDGET_RESTRICTED;
    return has_figures(balance) && is_a_budget(balance) && !is_masked &&
           !balance_grants_have_ended(balance) &&
           policy_enforcement(&priced->snapshot->policy) != ENFORCEMENT_NOT_COUNTED;
}

/* A limit of 0 with nothing spent is a ban, or the wait for a grant to start. */
static void find_percent(struct search *search, const struct balance *balance,
                         const struct forecast *forecast)
{
    const struct percentages levels = search->priced->config->notify.percent;
    const struct ratio percent = balance_percent(balance);
    size_t reached = 0;
    while (reached < levels.count && ratio_compare(percent, levels.items[reached]) >= 0)
        reached++;
    if (reached > 0 && ratio_sign(balance_spent(balance)) > 0)
        add_alert(search, NOTICE_PERCENT, balance, forecast)->notice.share =
            levels.items[reached - 1];
}

/* An allowance's renewal is no end: that would be a mail at the start of every month. */
static bool ends_soon(const struct search *search, const struct grant *grant)
{
    const int64_t seconds = grant->terms.ends - search->priced->snapshot->cluster.taken_at;
    return grant->state == GRANT_LIVE && grant->period_ends == grant->terms.ends && seconds > 0 &&
           seconds <= search->priced->config->notify.days_before_end * DAY_SECONDS;
}

static void find_endings(struct search *search, const struct balance *balance,
                         const struct forecast *forecast)
{
    for (size_t i = 1; balance->book && i < balance->book->grants.count; i++) {
        const struct grant *grant = &balance->book->grants.items[i];
        if (!ends_soon(search, grant))
            continue;
        struct draft draft = draft_begin(search->priced->snapshot, search->priced->config);
        follow_slurm(&draft, balance->holder, "");
        const struct ratio left =
            book_find_grant(draft_book(&draft, balance->holder), grant->name)->left;
        draft_free(&draft);
        if (ratio_compare(left, rate_value(&balance->rate, ratio_whole(1))) < 0)
            continue;
        struct alert *alert = add_alert(search, NOTICE_ENDING, balance, forecast);
        alert->notice.grant = grant->name;
        alert->notice.date = grant->terms.ends;
        alert->grant = grant;
        alert->grant_left = left;
    }
}

static void search_limit(struct search *search, const struct holder *holder, const char *tres)
{
    const struct balance balance = balance_of(search->priced, holder, tres);
    if (!alerts_watch(search->priced, &balance))
        return;
    const struct forecast forecast = forecast_of(search->priced, &balance, search->burns);
    find_percent(search, &balance, &forecast);
    if (forecast.outcome == FORECAST_RUNS_OUT &&
        forecast.runs_out_at - forecast.now < RUNS_OUT_WITHIN_SECONDS)
        add_alert(search, NOTICE_RUNS_OUT, &balance, &forecast);
    find_endings(search, &balance, &forecast);
}

static void count_held(struct search *search, const struct holder *owner,
                       const struct balance *balance, uint64_t jobs)
{
    const char *key = arena_format(&search->arena, "%s\n%s\n%s", owner->name, balance->holder->name,
                                   balance->rate.tres);
    int32_t position = name_index_get(&search->held_by_key, key);
    if (position == NO_INDEX) {
        const struct forecast forecast = forecast_of(search->priced, balance, search->burns);
        position = (int32_t)search->found.count;
        name_index_put(&search->held_by_key, key, position);
        add_alert(search, NOTICE_HELD, balance, &forecast)->owner = owner;
    }
    search->found.items[position].held_jobs += jobs;
}

/* The limit that holds the job by the present figures: Slurm's reason lags behind a top-up. */
static struct job_limit holding_limit(struct pending_job_maker *maker, const struct job *job)
{
    const struct admission admission =
        admission_of(maker->snapshot, pending_job_of(maker, job), NULL, maker->arena);
    return admission.hold_count > 0 ? admission.holds->limit : (struct job_limit){0};
}

static void search_job(struct search *search, struct pending_job_maker *maker,
                       const struct job *job)
{
    const struct snapshot *snapshot = search->priced->snapshot;
    if (job->phase != PHASE_PENDING || !enforcement_is_budget_reason(job->reason))
        return;
    const struct job_limit limit = holding_limit(maker, job);
    if (!limit.holder)
        return;
    const struct balance balance = balance_of(search->priced, limit.holder, limit.counter.tres);
    if (!has_figures(&balance) || balance_grants_have_ended(&balance))
        return;

    const struct holder *owner = budget_owner_of(snapshot, limit.holder);
    const struct holder *account = snapshot_find_holder(snapshot, job->account);
    const uint64_t jobs = job_tasks(job).count;
    if (is_a_budget(&balance))
        count_held(search, owner, &balance, jobs);
    if (account && account != owner)
        count_held(search, account, &balance, jobs);
}

static int compare_alerts(const void *left_item, const void *right_item)
{
    static const int ranks[] = {
        [NOTICE_PERCENT] = 0, [NOTICE_HELD] = 1, [NOTICE_RUNS_OUT] = 2, [NOTICE_ENDING] = 3};
    const struct alert *left = left_item;
    const struct alert *right = right_item;
    if (left->owner != right->owner)
        return left->owner < right->owner ? -1 : 1;
    if (left->notice.kind != right->notice.kind)
        return ranks[left->notice.kind] - ranks[right->notice.kind];
    if (left->notice.date != right->notice.date)
        return left->notice.date < right->notice.date ? -1 : 1;
    return right->balance.is_own_tres - left->balance.is_own_tres;
}

struct alerts alerts_find(const struct priced_snapshot *priced, const struct burn_index *burns)
{
    const struct snapshot *snapshot = priced->snapshot;
    struct search search = {.priced = priced, .burns = burns};
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        for (size_t j = 0; j < holder->counters.count; j++) {
            if (holder->counters.items[j].limit_minutes != UNLIMITED)
                search_limit(&search, holder, holder->counters.items[j].tres);
        }
    }
    struct pending_job_maker maker = {.snapshot = snapshot, .arena = &search.arena};
    for (size_t i = 0; i < snapshot->job_count; i++)
        search_job(&search, &maker, &snapshot->jobs[i]);

    if (search.found.count > 0)
        qsort(search.found.items, search.found.count, sizeof *search.found.items, compare_alerts);
    name_index_free(&search.held_by_key);
    arena_free(&search.arena);
    return search.found;
}

bool alert_is_of_another(const struct snapshot *snapshot, const struct alert *alert)
{
    return alert->owner != budget_owner_of(snapshot, alert->balance.holder);
}

/*
 * A top-up counts only if it took the budget back under the percentage, so that there is a new
 * crossing. Under decay the percentage also falls by itself, which is no top-up.
 */
static bool is_percent_over(const struct balance *balance, const struct notice *notice)
{
    const struct ratio spent = balance_spent(balance);
    const struct ratio whole = ratio_add(spent, balance_left(balance));
    const struct ratio mark = ratio_divide(ratio_multiply(whole, notice->share), ratio_whole(100));
    if (balance->book || balance->limit_minutes > notice->limit_minutes)
        return ratio_compare(ratio_smaller(spent, notice->spent), mark) < 0;
    return ratio_compare(ratio_add(spent, spent), mark) < 0;
}

bool notice_is_over(const struct priced_snapshot *priced, const struct notice *notice)
{
    const struct holder *holder = snapshot_find_holder(priced->snapshot, notice->holder);
    if (notice->kind == NOTICE_STATEMENT)
        return false;
    if (!holder)
        return !visibility_may_hide_holder(priced->snapshot, notice->holder);
    if (notice->kind == NOTICE_ENDING) {
        const struct grant *grant = book_find_grant(holder_book(holder), notice->grant);
        return !grant || grant->state != GRANT_LIVE || grant->terms.ends != notice->date;
    }

    const struct balance balance = balance_of(priced, holder, notice->tres);
    if (!has_figures(&balance))
        return balance.limit_state == LIMIT_NONE;
    if (period_start_of(priced, &balance) > notice->period_starts)
        return true;
    if (notice->kind == NOTICE_PERCENT)
        return is_percent_over(&balance, notice);

    /* Usage that was reset, or has mostly decayed, begins a new period too. */
    const struct ratio spent = balance_spent(&balance);
    return balance.limit_minutes > notice->limit_minutes ||
           (ratio_compare(ratio_add(spent, spent), notice->spent) < 0 && balance.held_jobs == 0);
}
