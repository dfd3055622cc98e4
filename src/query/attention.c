#include "query/attention.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "money/budget_row.h"
#include "query/budget_grants.h"
#include "query/jobs.h"
#include "query/why.h"

#define SOON_SECONDS (14 * DAY_SECONDS)
#define MOST_DIAGNOSES 64
#define LAPSE_NOTICE_SECONDS (30 * DAY_SECONDS)

struct survey {
    const struct forecast_inputs *inputs;
    const bool *is_included;
    bool in_money;
    uint32_t *held_jobs; /* by position: how many that budget holds */
};

/* A job, and the budget that holds it and its like. */
struct verdict {
    const struct job *job;
    const struct holder *holder;
};

static bool includes(const struct survey *survey, const struct holder *holder)
{
    const struct snapshot *snapshot = survey->inputs->priced->snapshot;
    return !survey->is_included ||
           survey->is_included[snapshot_position(snapshot, budget_owner_of(snapshot, holder))];
}

/* Whether what holds it back is another budget, which has an item of its own. */
static bool is_told_elsewhere(const struct survey *survey, const struct balance *balance)
{
    const struct snapshot *snapshot = survey->inputs->priced->snapshot;
    const struct holder *cause =
        balance->budget_state == BUDGET_FROZEN ? balance->frozen : balance->limited_by;
    return cause && cause->usage == KNOWLEDGE_KNOWN && includes(survey, cause) &&
           budget_owner_of(snapshot, cause) != budget_owner_of(snapshot, balance->holder);
}

static struct attention_item item_of(enum concern concern, int64_t when, struct short_text text)
{
    return (struct attention_item){.concern = concern, .when = when, .text = text};
}

static struct attention_item judge_state(const struct survey *survey, const struct balance *balance)
{
    const struct priced_snapshot *priced = survey->inputs->priced;
    const enum budget_state state = balance->budget_state;
    const struct short_text due = budget_due_text(priced, balance);
    const bool is_own_doing = state == BUDGET_SPENT || !is_told_elsewhere(survey, balance);
    if (*due.text)
        return item_of(CONCERN_DUE, 0, text_short("waits for sync: %s", due.text));
    if (balance_grants_have_ended(balance))
        return item_of(CONCERN_NONE, 0, text_short("its grants have ended"));
    if (state == BUDGET_SPENT)
        return item_of(CONCERN_STOPPED, 0, text_short("spent"));
    if (state >= BUDGET_BLOCKED && is_own_doing)
        return item_of(CONCERN_STOPPED, 0, balance_state_text(balance));
    if (state == BUDGET_RESTRICTED && is_own_doing)
        return item_of(CONCERN_HELD_JOBS, 0, balance_state_text(balance));
    if (state == BUDGET_ENDED)
        return item_of(CONCERN_LOW, 0, text_short("its period has ended, and its jobs start"));
    return item_of(CONCERN_NONE, 0, (struct short_text){""});
}

static struct attention_item judge_forecast(const struct survey *survey,
                                            const struct balance *balance)
{
    const struct priced_snapshot *priced = survey->inputs->priced;
    const struct forecast forecast = forecast_of(priced, balance, survey->inputs->burns);
    const struct rate rate = survey->in_money ? balance->rate : rate_in_hours(balance->rate);
    const struct balance in_rate = balance_in_rate(*balance, rate);
    const int64_t runs_out_at = forecast.runs_out_at;
    const int64_t lapses_at = forecast.lapse.time;
    if (runs_out_at && forecast.is_by_running_jobs &&
        policy_enforcement(&priced->snapshot->policy) != ENFORCEMENT_HOLDS)
        return item_of(CONCERN_JOBS_AT_RISK, runs_out_at,
                       text_short("jobs are killed %s: they use it up",
                                  forecast_run_out_text(&forecast).text));
    if (runs_out_at && runs_out_at - forecast.now < SOON_SECONDS)
        return item_of(CONCERN_RUNS_OUT_SOON, runs_out_at,
                       text_short("runs out %s; %s left", forecast_run_out_text(&forecast).text,
                                  rate_text(&rate, balance_left(&in_rate)).text));
    if (lapses_at && lapses_at - forecast.now < LAPSE_NOTICE_SECONDS &&
        forecast.lapse.kind == TURN_END)
        return item_of(CONCERN_LAPSES_SOON, lapses_at, forecast_lapse_text(&forecast, &rate));
    if (forecast_is_urgent(&forecast))
        return item_of(CONCERN_OVER_PACE, runs_out_at,
                       text_short("over pace: runs out %s", forecast_run_out_text(&forecast).text));
    const bool is_low =
        balance->budget_state == BUDGET_LOW || balance->budget_state == BUDGET_COMMITTED;
    if (is_low && !balance_is_limited_elsewhere(balance))
        return item_of(CONCERN_LOW, 0, text_short("%s spent", balance_percent_text(balance).text));
    if (is_low && !is_told_elsewhere(survey, balance))
        return item_of(CONCERN_LOW, 0, balance_state_text(balance));
    return item_of(CONCERN_NONE, 0, (struct short_text){""});
}

static struct attention_item judge(const struct survey *survey, const struct holder *holder)
{
    const struct balance balance = balance_of_row(survey->inputs->priced, holder);
    struct attention_item item = judge_state(survey, &balance);
    if (item.concern == CONCERN_NONE && balance.budget_state < BUDGET_ENDED &&
        balance.limit_state == LIMIT_SET)
        item = judge_forecast(survey, &balance);
    item.holder = holder;
    item.held_jobs = survey->held_jobs[snapshot_position(survey->inputs->priced->snapshot, holder)];
    if (item.held_jobs > 0) {
        item.concern = item.concern < CONCERN_HELD_JOBS ? item.concern : CONCERN_HELD_JOBS;
        item.text =
            text_short("%s%s%" PRIu32 " job%s held", item.text.text, *item.text.text ? "; " : "",
                       item.held_jobs, text_plural(item.held_jobs));
    }
    return item;
}

/* Its account, where the limit is hidden or is not among those included. */
static const struct holder *holder_holding(const struct survey *survey, const struct job *job)
{
    const struct snapshot *snapshot = survey->inputs->priced->snapshot;
    struct diagnosis diagnosis = diagnosis_of(survey->inputs->priced, job);
    const struct holder *holder =
        diagnosis.shortfall_count ? diagnosis.shortfalls[0].limit.holder : NULL;
    const bool has_room = diagnosis.cause == CAUSE_CLEARED;
    diagnosis_free(&diagnosis);
    if (holder && includes(survey, holder))
        return budget_owner_of(snapshot, holder);
    return has_room ? NULL : snapshot_find_holder(snapshot, job->account);
}

static bool is_alike(const struct job *job, const struct job *other)
{
    return job->holder == other->holder && job->job_qos == other->job_qos &&
           job->partition_qos == other->partition_qos;
}

/* A diagnosis is slow, so one stands for all of a user's jobs in an account and QOS. */
static void count_held_jobs(const struct survey *survey)
{
    const struct snapshot *snapshot = survey->inputs->priced->snapshot;
    struct verdict verdicts[MOST_DIAGNOSES];
    size_t count = 0;
    for (const struct job *job = snapshot->jobs; job < snapshot->jobs + snapshot->job_count;
         job++) {
        const struct holder *payer = snapshot_holder_at(snapshot, job->holder);
        if (!payer || !job_is_held(job) || !includes(survey, payer))
            continue;
        size_t at = 0;
        while (at < count && !is_alike(job, verdicts[at].job))
            at++;
        if (at == count && count < MOST_DIAGNOSES)
            verdicts[count++] = (struct verdict){job, holder_holding(survey, job)};
        const struct holder *holder =
            at < count ? verdicts[at].holder : snapshot_find_holder(snapshot, job->account);
        if (holder)
            survey->held_jobs[snapshot_position(snapshot, holder)]++;
    }
}

static int compare_items(const void *left_item, const void *right_item)
{
    const struct attention_item *left = left_item;
    const struct attention_item *right = right_item;
    if (left->concern != right->concern)
        return left->concern < right->concern ? -1 : 1;
    if (left->when != right->when)
        return left->when < right->when ? -1 : 1;
    if (left->held_jobs != right->held_jobs)
        return left->held_jobs > right->held_jobs ? -1 : 1;
    return (left->holder > right->holder) - (left->holder < right->holder);
}

/* What stops a member with no limit of its own is told of its account. */
static bool may_need_attention(const struct survey *survey, const struct holder *holder)
{
    const struct snapshot *snapshot = survey->inputs->priced->snapshot;
    return (holder->key.kind == HOLDER_ACCOUNT || holder_has_limit(holder)) &&
           includes(survey, holder) && budget_owner_of(snapshot, holder) == holder;
}

struct attention attention_of(const struct forecast_inputs *inputs, const bool *is_included,
                              bool in_money)
{
    const struct snapshot *snapshot = inputs->priced->snapshot;
    const struct survey survey = {inputs, is_included, in_money,
                                  memory_new(snapshot->holder_count + 1, sizeof(uint32_t))};
    struct attention attention = {0};
    count_held_jobs(&survey);
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        if (!may_need_attention(&survey, &snapshot->holders[i]))
            continue;
        const struct attention_item item = judge(&survey, &snapshot->holders[i]);
        if (item.concern != CONCERN_NONE)
            *APPEND(attention.items, attention.count) = item;
    }
    free(survey.held_jobs);
    if (attention.count > 1)
        qsort(attention.items, attention.count, sizeof *attention.items, compare_items);
    return attention;
}
