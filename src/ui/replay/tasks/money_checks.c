/* The conditions about budgets, grants and weights, and what doctor finds in them. */
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/zone.h"
#include "money/prices.h"
#include "query/doctor/doctor.h"
#include "rules/billing/placement.h"
#include "ui/replay/tasks/checks.h"

static const struct bound {
    const char *words; /* before the amount */
    int lowest;        /* results of ratio_compare that are within it */
    int highest;
    const char *demand;
} bounds[] = {
    {"at most ", -1, 0, "allows at most"},
    {"at least ", 0, 1, "asks for at least"},
    {"", 0, 0, "asks for"},
};

/* A limit is whole minutes, so a budget is seldom exactly what was typed. */
static struct ratio as_shown(const struct rate *rate, struct ratio value)
{
    return ratio_round(value, rate_decimals(rate), ROUND_NEAREST);
}

/* `fact` says what `figure` is. An invalid figure is that of no limit, and above any amount. */
static enum truth compare_amount(const struct condition *condition, const struct rate *rate,
                                 struct ratio figure, struct error *fact)
{
    const char *typed = condition->parts[CONDITION_AMOUNT];
    const struct bound *bound = bounds;
    struct amount amount;
    struct ratio wanted;

    while (strncasecmp(typed, bound->words, strlen(bound->words)) != 0)
        bound++;
    if (amount_parse(typed + strlen(bound->words), rate->currency, &amount, fact) != STATUS_OK ||
        rate_amount_value(rate, amount, &wanted, fact) != STATUS_OK)
        return TRUTH_UNKNOWN;

    if (bound->lowest == bound->highest && condition->kind != CONDITION_CHARGE &&
        ratio_compare(wanted, as_shown(rate, wanted)) != 0)
        return is_unknown(fact, "%s has more decimals than a budget is shown with", typed);

    const int order = ratio_is_valid(figure) ? ratio_compare(figure, wanted) : 1;

    if (order >= bound->lowest && order <= bound->highest)
        return TRUTH_TRUE;

    const bool is_finer =
        rate_has_price(rate) && ratio_compare(wanted, as_shown(rate, wanted)) != 0;

    return is_false(fact, "%s; the task %s %s", fact->message, bound->demand,
                    is_finer ? money_price_text(rate->currency, wanted).text
                             : rate_text(rate, wanted).text);
}

static enum status find_balance(const struct priced_snapshot *priced, const char *name,
                                struct balance *balance, struct error *error)
{
    const struct holder *holder = NULL;

    if (snapshot_resolve_holder(priced->snapshot, name, &holder, error) != STATUS_OK)
        return STATUS_FAILED;
    *balance = balance_of(priced, budget_holder_of(priced->snapshot, holder), NULL);
    return STATUS_OK;
}

static size_t allowance_count(const struct balance *balance)
{
    const struct book *book = holder_book(balance->holder);
    size_t count = 0;

    for (size_t i = 0; book && i < book->grants.count; i++)
        count += book->grants.items[i].state != GRANT_ENDED &&
                 book->grants.items[i].terms.every != RENEWS_NEVER;
    return count;
}

enum truth check_budget(const struct task_scene *scene, const struct condition *condition,
                        struct error *why)
{
    const char *name = condition->parts[CONDITION_HOLDER];
    struct balance before;
    struct balance now;

    if (find_balance(scene->start, name, &before, why) != STATUS_OK ||
        find_balance(scene->now, name, &now, why) != STATUS_OK)
        return TRUTH_UNKNOWN;

    const struct rate *rate = &now.rate;
    struct ratio figure =
        condition->kind == CONDITION_LEFT ? balance_left(&now) : balance_budget(&now);

    if (condition->kind == CONDITION_GETS) {
        if (!ratio_is_valid(balance_budget(&before)))
            return is_unknown(why, "%s has no budget to add to at that moment", name);
        if (allowance_count(&now) > allowance_count(&before))
            return is_false(why, "%s got an allowance, which pays again and again", name);
        figure = ratio_subtract(figure, balance_budget(&before));
    }
    figure = as_shown(rate, figure);
    if (!ratio_is_valid(figure))
        error_format(why, "%s has no limit", name);
    else if (condition->kind == CONDITION_BUDGET)
        error_format(why, "%s has a budget of %s", name, rate_text(rate, figure).text);
    else if (condition->kind == CONDITION_LEFT)
        error_format(why, "%s has %s left", name, rate_text(rate, figure).text);
    else if (ratio_sign(figure) < 0)
        error_format(why, "%s lost %s", name, rate_text(rate, ratio_negate(figure)).text);
    else
        error_format(why, "%s got %s", name, rate_text(rate, figure).text);
    return compare_amount(condition, rate, figure, why);
}

/* `why` has the grant's description, and says how it ends if that is another day. */
static enum truth check_last_day(const struct condition *condition, const struct grant *grant,
                                 int64_t now, struct error *why)
{
    int64_t ends = 0;

    if (date_parse_end(condition->parts[CONDITION_DATE], &ends, why) != STATUS_OK)
        return TRUTH_UNKNOWN;
    if (!grant && ends <= now)
        return is_unknown(why, "%s cannot be added with an end that has passed", why->message);
    if (!grant)
        return TRUTH_FALSE;
    if (grant->terms.ends == ends)
        return TRUTH_TRUE;
    if (grant->terms.ends == 0)
        return is_false(why, "%s never ends; the task asks for %s", why->message,
                        grant_end_text(ends).text);
    return is_false(why, "%s ends on %s; the task asks for %s", why->message,
                    grant_end_text(grant->terms.ends).text, grant_end_text(ends).text);
}

/* The amount of an allowance ends in its period, as in 500/month. */
static enum truth check_award(const struct condition *condition, const struct grant *grant,
                              const struct rate *rate, struct error *why)
{
    const char *typed = condition->parts[CONDITION_AMOUNT];
    const size_t length = strcspn(typed, "/");
    const char *period = typed + length + (typed[length] == '/');
    const struct short_text figure = text_short("%.*s", (int)length, typed);
    const struct ratio amount = grant ? as_shown(rate, grant_amount(grant)) : RATIO_NONE;
    struct condition without_period = *condition;
    enum renewal every = RENEWS_NEVER;

    while (renewal_words[every] && !text_equal_caseless(renewal_words[every], period))
        every++;
    if (!renewal_words[every])
        return is_unknown(why, "an allowance is for a month, a quarter or a year, not '%s'",
                          period);
    without_period.parts[CONDITION_AMOUNT] = figure.text;
    error_format(why, "%s is for %s", why->message, rate_text(rate, amount).text);

    const enum truth truth = compare_amount(&without_period, rate, amount, why);

    if (truth != TRUTH_TRUE || !grant || grant->terms.every == every)
        return truth;
    if (grant->terms.every == RENEWS_NEVER)
        return is_false(why, "%s once; the task asks for %s", why->message, typed);
    return is_false(why, "%s every %s; the task asks for %s%s", why->message,
                    renewal_words[grant->terms.every], typed, every == RENEWS_NEVER ? " once" : "");
}

/* `grant` may be NULL. Its amount or date is read even then, so that a bad one is refused. */
static enum truth check_terms(const struct condition *condition, const struct grant *grant,
                              const struct rate *rate, int64_t now, struct error *why)
{
    static const char *const states[] = {[GRANT_FUTURE] = "has not started",
                                         [GRANT_LIVE] = "is still live",
                                         [GRANT_ENDED] = "has ended"};

    if (condition->kind == CONDITION_GRANT_ENDS)
        return check_last_day(condition, grant, now, why);
    if (condition->kind == CONDITION_GRANT_AMOUNT)
        return check_award(condition, grant, rate, why);
    if (!grant)
        return TRUTH_FALSE;
    if (grant->state == (condition->kind == CONDITION_GRANT_LIVE ? GRANT_LIVE : GRANT_ENDED))
        return TRUTH_TRUE;
    return is_false(why, "%s %s", why->message, states[grant->state]);
}

enum truth check_grant(const struct task_scene *scene, const struct condition *condition,
                       struct error *why)
{
    const char *holder = condition->parts[CONDITION_HOLDER];
    const char *name = condition->parts[CONDITION_GRANT];
    struct balance balance;

    if (find_balance(scene->now, holder, &balance, why) != STATUS_OK)
        return TRUTH_UNKNOWN;

    const struct grant *grant = book_find_grant(holder_book(balance.holder), name);
    const struct zone_scope zone = zone_enter(scene->now->config->timezone);

    error_format(why, "grant %s of %s", name, holder);

    const enum truth truth =
        check_terms(condition, grant, &balance.rate, scene->start->snapshot->cluster.taken_at, why);

    zone_leave(zone);
    if (grant || truth == TRUTH_UNKNOWN)
        return truth;
    error_format(why, "%s has no grant %s", holder, name);
    /* Only a grant that is there can be ended; any other may be the one to add. */
    return condition->kind == CONDITION_GRANT_ENDED ? TRUTH_UNKNOWN : TRUTH_FALSE;
}

static enum status bill_of(const struct snapshot *snapshot, const struct condition *condition,
                           struct arena *arena, uint64_t *billing, struct error *error)
{
    const char *name = condition->parts[CONDITION_PARTITION];
    const struct partition *partition = snapshot_find_partition(snapshot, name);
    struct tres_list allocated;
    struct placement placement;

    if (!partition)
        return fail(error, "there is no partition %s", name);

    const struct tariff tariff = tariff_of(snapshot, partition, arena);

    if (tres_list_parse(condition->parts[CONDITION_TRES], arena, &allocated, error) != STATUS_OK ||
        placement_given(&tariff, allocated, arena, &placement, error) != STATUS_OK)
        return STATUS_FAILED;
    *billing = placement.bill.billing;
    return STATUS_OK;
}

enum truth check_charge(const struct task_scene *scene, const struct condition *condition,
                        struct error *why)
{
    const struct rate rate = prices_billing_rate(scene->now->config, scene->now->snapshot, NULL);
    struct arena arena = {0};
    uint64_t billing = 0;
    const enum status status = bill_of(scene->now->snapshot, condition, &arena, &billing, why);

    arena_free(&arena);
    if (status != STATUS_OK)
        return TRUTH_UNKNOWN;
    if (!rate_has_price(&rate))
        return is_unknown(why, "the recording has no price for billing");
    error_format(why, "%s charges %s an hour for %s", condition->parts[CONDITION_PARTITION],
                 prices_text(&rate, (double)billing).text, condition->parts[CONDITION_TRES]);
    return compare_amount(condition, &rate, prices_hour(&rate, (double)billing), why);
}

enum truth check_no_finding(const struct task_scene *scene, const struct condition *condition,
                            struct error *why)
{
    const struct doctor_options options = {
        .config = scene->now->config, .journal = scene->journal, .reads_users = true};
    struct findings findings = {0};
    enum truth truth = TRUTH_TRUE;

    snapshot_release(doctor_examine(&options, scene->sandbox, &findings));
    for (size_t i = 0; i < findings.count && truth == TRUTH_TRUE; i++) {
        const struct finding *finding = &findings.items[i];

        if (text_equal_caseless(finding->code, condition->parts[CONDITION_FINDING]))
            truth = is_false(why, "doctor still finds %s%s%s", finding->code,
                             finding->subject[0] != '\0' ? " in " : "", finding->subject);
    }
    findings_free(&findings);
    return truth;
}
