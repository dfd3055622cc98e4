#include "change/notify/wording.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/zone.h"

enum advice {
    ADVICE_MORE_MONEY,
    ADVICE_WAITING_JOBS,
    ADVICE_SHORTER_JOBS,
    ADVICE_ENDING,
    ADVICE_COUNT
};

static const char *const advice_texts[ADVICE_COUNT] = {
    [ADVICE_MORE_MONEY] = "If your group needs to go on computing, ask the cluster's "
                          "administrators to add to the budget. Otherwise ask your group to run "
                          "only what matters most.",
    [ADVICE_WAITING_JOBS] = "Ask the cluster's administrators to raise the limit. Waiting jobs "
                            "then start by themselves, and need not be submitted again.",
    [ADVICE_SHORTER_JOBS] = "A job that asks for less time or fewer processors may fit in what is "
                            "left.",
    [ADVICE_ENDING] = "Use the grant before it ends, or ask the cluster's administrators whether "
                      "it can be extended.",
};

static const char *name_of(const struct holder *holder)
{
    return holder->key.kind == HOLDER_QOS ? holder->key.qos : holder->name;
}

static const char *resource_words(const char *tres)
{
    if (text_equal(tres, "cpu"))
        return "processor time";
    if (text_equal(tres, "mem"))
        return "memory";
    if (text_equal(tres, "billing"))
        return "computing time";
    return text_starts_with(tres, "gres/gpu") ? "GPU time" : tres;
}

/* "chem", or "chem (GPU time)" for a limit beside its budget. */
static void add_name(const struct alert *alert, struct buffer *text)
{
    buffer_add_text(text, name_of(alert->owner));
    if (!alert->balance.is_own_tres)
        buffer_format(text, " (%s)", resource_words(alert->balance.rate.tres));
}

void wording_add_headline(const struct snapshot *snapshot, const struct alert *alert,
                          struct buffer *text)
{
    if (alert_is_of_another(snapshot, alert))
        buffer_add_text(text, name_of(alert->owner));
    else
        add_name(alert, text);

    if (alert->notice.kind == NOTICE_PERCENT)
        buffer_format(text, " is %s spent", balance_percent_text(&alert->balance).text);
    else if (alert->notice.kind == NOTICE_RUNS_OUT)
        buffer_format(text, " may run out on %s", date_text(alert->forecast.runs_out_at).text);
    else if (alert->notice.kind == NOTICE_HELD)
        buffer_format(text, " has %" PRIu64 " job%s held", alert->held_jobs,
                      text_plural(alert->held_jobs));
    else
        buffer_format(text, " has %s left in the grant %s, which ends on %s",
                      rate_text(&alert->balance.rate, alert->grant_left).text, alert->grant->name,
                      grant_end_text(alert->notice.date).text);
}

static void add_figures(const struct balance *balance, struct buffer *text)
{
    const struct ratio spent = balance_spent(balance);
    const struct ratio left = balance_left(balance);
    buffer_format(text, " %s of %s is spent, and %s is left.",
                  rate_text(&balance->rate, spent).text,
                  rate_text(&balance->rate, ratio_add(spent, left)).text,
                  ratio_sign(left) > 0 ? rate_text(&balance->rate, left).text : "nothing");
}

static void add_consequence(const struct policy *policy, const struct balance *balance,
                            struct buffer *text)
{
    const bool kills = policy_enforcement(policy) != ENFORCEMENT_HOLDS;
    if (balance_is_spent(balance))
        buffer_format(text, " Jobs that are charged to it cannot start%s.",
                      kills ? ", and running ones are stopped" : "");
    else
        buffer_format(text, " Once it is used up, new jobs will wait%s.",
                      kills ? " and running ones will be stopped" : "");
}

static void add_relief(const struct forecast *forecast, struct buffer *text)
{
    if (forecast->refill.time)
        buffer_format(text, " More comes on %s, when the grant %s %s.",
                      date_text(forecast->refill.time).text, forecast->refill.grant.text,
                      forecast->refill.kind == TURN_RENEWAL ? "renews" : "starts");
    else if (forecast->resets_at)
        buffer_format(text, " It starts afresh on %s.", date_text(forecast->resets_at).text);
    else if (forecast->mode == MODE_DECAYING)
        buffer_add_text(text, " Old usage counts for less as time passes, so it slowly refills.");
}

static void add_pace(const struct alert *alert, struct buffer *text)
{
    const struct forecast *forecast = &alert->forecast;
    const struct rate *rate = &alert->balance.rate;
    if (forecast->is_by_running_jobs)
        buffer_add_text(text, " The jobs that are running now will use it up, if they take all the "
                              "time that they asked for.");
    else
        buffer_format(text, " That is at the recent pace of %s a day.",
                      rate_text(rate, rate_value(rate, forecast->minutes_per_day)).text);
}

static void add_lapse(const struct alert *alert, struct buffer *text)
{
    const struct forecast *forecast = &alert->forecast;
    const struct rate *rate = &alert->balance.rate;
    buffer_add_text(text, " What is not spent by then is lost.");
    if (forecast->lapse.time == alert->notice.date &&
        text_equal(forecast->lapse.grant.text, alert->grant->name))
        buffer_format(text, " At the recent pace, that will be about %s.",
                      rate_text(rate, rate_value(rate, forecast->lapsing_minutes)).text);
}

/* It gives no figure of that limit, and names no one where Slurm keeps such things private. */
static void add_other_limit(const struct policy *policy, const struct holder *limiting,
                            struct buffer *text)
{
    if (limiting->key.kind != HOLDER_USER)
        buffer_add_text(text, " The cause is not this budget, but a wider one that it shares with "
                              "other groups, which has too little left.");
    else if (policy->private_usage || policy->private_jobs || policy->private_users)
        buffer_add_text(text, " A member of the group has too little left of a personal limit.");
    else
        buffer_format(text, " %s has too little left of a personal limit.", limiting->key.user);
}

static bool is_same_limit(const struct alert *alert, const struct alert *other)
{
    return other && alert->owner == other->owner &&
           alert->balance.holder == other->balance.holder &&
           text_equal(alert->notice.tres, other->notice.tres);
}

/* Gives the bits of the advice that goes with it. */
static unsigned add_alert(const struct snapshot *snapshot, const struct alert *alert,
                          const struct alert *previous, struct buffer *text)
{
    const enum notice_kind kind = alert->notice.kind;
    buffer_add_text(text, "The budget ");
    wording_add_headline(snapshot, alert, text);
    if (kind == NOTICE_PERCENT && !balance_is_spent(&alert->balance))
        buffer_format(text, ", so it has reached the warning level of %s%%",
                      ratio_text_trimmed(alert->notice.share, 0, 2).text);
    buffer_add_text(text, kind == NOTICE_HELD ? ", waiting to start." : ".");
    if (kind == NOTICE_ENDING) {
        add_lapse(alert, text);
        return 1U << ADVICE_ENDING;
    }
    if (alert_is_of_another(snapshot, alert)) {
        add_other_limit(&snapshot->policy, alert->balance.holder, text);
        return 1U << ADVICE_WAITING_JOBS;
    }

    if (kind == NOTICE_RUNS_OUT)
        add_pace(alert, text);
    if (!is_same_limit(alert, previous)) {
        add_figures(&alert->balance, text);
        if (kind != NOTICE_HELD)
            add_consequence(&snapshot->policy, &alert->balance, text);
        add_relief(&alert->forecast, text);
    }
    if (kind != NOTICE_HELD)
        return 1U << ADVICE_MORE_MONEY;
    if (balance_is_spent(&alert->balance))
        return 1U << ADVICE_WAITING_JOBS;
    buffer_add_text(text, " A job starts only if what is left covers all that it asks for, on top "
                          "of the jobs that are running.");
    return 1U << ADVICE_WAITING_JOBS | 1U << ADVICE_SHORTER_JOBS;
}

static void add_subject(const struct snapshot *snapshot, const struct letter *letter,
                        const struct alerts *alerts, struct buffer *text)
{
    size_t budget_count = 1;
    for (size_t i = 1; i < letter->item_count; i++)
        budget_count +=
            alerts->items[letter->items[i]].owner != alerts->items[letter->items[i - 1]].owner;
    if (budget_count > 1) {
        buffer_format(text, "%zu computing budgets on %s need your attention", budget_count,
                      snapshot->cluster.name);
        return;
    }
    buffer_add_text(text, "Computing budget ");
    wording_add_headline(snapshot, &alerts->items[*letter->items], text);
    if (snapshot->cluster.needs_naming)
        buffer_format(text, " (%s)", snapshot->cluster.name);
}

void wording_write_warning(struct outbox *outbox, struct letter *letter,
                           const struct alerts *alerts)
{
    const struct snapshot *snapshot = outbox->priced->snapshot;
    const struct zone_scope zone = zone_enter(outbox->priced->config->timezone);
    struct buffer words = {0};
    struct buffer text = {0};
    add_subject(snapshot, letter, alerts, &words);
    letter->mail.subject = arena_text(&outbox->arena, buffer_text(&words));

    unsigned advice = 0;
    mail_add_paragraph(
        &text,
        arena_format(&outbox->arena, "This is about your computing on the cluster %s, as of %s.",
                     snapshot->cluster.name, date_text(snapshot->cluster.taken_at).text));
    for (size_t i = 0; i < letter->item_count; i++) {
        buffer_truncate(&words, 0);
        advice |= add_alert(snapshot, &alerts->items[letter->items[i]],
                            i > 0 ? &alerts->items[letter->items[i - 1]] : NULL, &words);
        mail_add_paragraph(&text, buffer_text(&words));
    }
    mail_add_paragraph(&text, "What to do:");
    for (unsigned i = 0; i < ADVICE_COUNT; i++) {
        if (advice & 1U << i)
            mail_add_lines(&text, "- ", advice_texts[i]);
    }
    mail_add_paragraph(&text, "budgettop sends each warning once. There will be no reminder.");
    letter->mail.text = arena_text(&outbox->arena, buffer_text(&text));
    buffer_free(&text);
    buffer_free(&words);
    zone_leave(zone);
}
