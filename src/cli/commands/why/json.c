#include "cli/commands/why/json.h"

#include "base/clock.h"
#include "cli/commands/optional.h"

static void put_value(struct json_writer *json, const char *key, const struct rate *rate,
                      struct ratio minutes)
{
    json_put_money(json, key, rate->currency,
                   rate_has_price(rate) ? rate_value(rate, minutes) : RATIO_NONE);
}

static void put_shortfall(struct json_writer *json, const struct shortfall *shortfall)
{
    if (!shortfall || shortfall->missing_minutes == UNLIMITED) {
        json_put_literal(json, "shortfall_minutes", "null");
        json_put_literal(json, "shortfall", "null");
        json_put_literal(json, "raise", "null");
        return;
    }
    json_put_count(json, "shortfall_minutes", shortfall->missing_minutes);
    const struct rate *rate = &shortfall->rate;
    const struct ratio missing = rate_value(rate, ratio_whole(shortfall->missing_minutes));
    json_put_money(json, "shortfall", rate->currency,
                   rate_has_price(rate) ? ratio_round(missing, rate->currency->decimals, ROUND_UP)
                                        : RATIO_NONE);
    json_put_text(json, "raise", shortfall_amount_text(shortfall).text);
}

static void put_limits(struct json_writer *json, const struct diagnosis *diagnosis)
{
    json_begin_array(json, "limits");
    for (size_t i = 0; i < diagnosis->shortfall_count; i++) {
        const struct shortfall *shortfall = &diagnosis->shortfalls[i];
        const struct counter *counter = &shortfall->limit.counter;
        const bool is_known = shortfall->limit.holder->usage == KNOWLEDGE_KNOWN;
        json_begin_object(json, NULL);
        json_put_text(json, "holder", shortfall->limit.holder->name);
        json_put_text(json, "tres", counter->tres);
        json_put_count(json, "limit_minutes", counter->limit_minutes);
        put_count_if(json, "used_minutes", is_known, counter->used_seconds / 60);
        put_count_if(json, "running_minutes", is_known, counter->running_seconds / 60);
        json_put_count(json, "job_count", shortfall->limit.job_count);
        put_shortfall(json, shortfall);
        json_end_object(json);
    }
    json_end_array(json);
}

void why_json_put_diagnosis(struct json_writer *json, const struct diagnosis *diagnosis)
{
    static const char *const states[] = {
        [PHASE_PENDING] = "pending", [PHASE_RUNNING] = "running", [PHASE_SUSPENDED] = "suspended"};
    const struct job *job = &diagnosis->candidate;
    const struct job_cost *cost = &diagnosis->cost;
    const struct shortfall *limited_by =
        diagnosis->cause == CAUSE_BUDGET ? &diagnosis->shortfalls[0] : NULL;
    const bool will_be_killed = diagnosis->cause == CAUSE_NONE && diagnosis->shortfall_count;
    const uint64_t ends_in_seconds =
        diagnosis->shortfall_count ? (uint64_t)diagnosis->shortfalls[0].seconds_left : UNLIMITED;
    json_put_text(json, "job", job->label);
    json_put_text(json, "user", job->user);
    json_put_text(json, "account", job->account);
    json_put_text(json, "partition", job->partition);
    json_put_text(json, "state", states[job->phase]);
    json_put_text(json, "reason", job->phase == PHASE_PENDING ? job->reason : NULL);
    json_put_text(json, "cause", wait_cause_word(diagnosis->cause));
    json_put_text(json, "blocked_by", limited_by ? limited_by->limit.holder->name : NULL);
    json_put_text(json, "tres", limited_by ? limited_by->rate.tres : diagnosis->unseen_tres);
    put_shortfall(json, limited_by);
    put_finite(json, "max_time_minutes",
               diagnosis->cause == CAUSE_UNSEEN_BUDGET ? UNLIMITED : diagnosis->max_time_minutes);
    put_finite(json, "time_limit_minutes", job->time_limit_minutes);
    put_finite(json, "killed_in_seconds", will_be_killed ? ends_in_seconds : UNLIMITED);
    put_finite(json, "killed_after_seconds",
               diagnosis->would_be_killed ? ends_in_seconds : UNLIMITED);
    json_put_flag(json, "needs_time_min", diagnosis->needs_time_min);
    put_finite(json, "fitting_tasks", diagnosis->fitting_tasks);
    json_put_text(json, "free_qos", diagnosis->free_qos);
    json_put_flag(json, "sees_all_limits", diagnosis->sees_all);
    put_value(json, "per_hour", &cost->rate, cost->per_hour);
    put_value(json, "cost_so_far", &cost->rate, cost->so_far);
    put_value(json, "cost_at_most", &cost->rate, cost->at_most);
    json_put_flag(json, "cost_is_at_least", cost->is_at_least);
    put_limits(json, diagnosis);
}

/* With every key that a job in the queue has, so that no script misses one. */
void why_json_put_ended(struct json_writer *json, const struct ended_job *job,
                        const struct currency *currency)
{
    static const char *const null_keys[] = {
        "reason",        "blocked_by",       "shortfall_minutes", "shortfall",
        "raise",         "max_time_minutes", "killed_in_seconds", "killed_after_seconds",
        "fitting_tasks", "free_qos",         "per_hour"};
    const struct job_run *run = &job->last;
    const struct kill_verdict *verdict = &job->verdict;
    json_put_text(json, "job", run->label);
    json_put_text(json, "user", run->user);
    json_put_text(json, "account", run->account);
    json_put_text(json, "partition", run->partition);
    json_put_text(json, "state", "ended");
    json_put_text(json, "end_state", run->state);
    json_put_text(json, "end", date_time_text(run->end_time).text);
    json_put_count(json, "elapsed_seconds", (uint64_t)run->elapsed_seconds);
    put_count_if(json, "time_limit_minutes", run->time_limit_minutes > 0, run->time_limit_minutes);
    json_put_text(json, "killed_by_budget", budget_kill_word(verdict->kill));
    json_put_text(json, "killed_by", verdict->holder ? verdict->holder->name : NULL);
    json_put_text(json, "tres", verdict->tres);
    json_put_money(json, "cost", currency, job->totals.priced.cost);
    json_put_money(json, "refunded", currency, job->totals.priced.refunded);
    json_put_money(json, "cost_so_far", currency, job->totals.priced.cost);
    json_put_money(json, "cost_at_most", currency, job->totals.priced.cost);
    json_put_flag(json, "cost_is_at_least", false);
    json_put_text(json, "cause", wait_cause_word(CAUSE_NONE));
    json_put_flag(json, "needs_time_min", false);
    json_put_flag(json, "sees_all_limits", verdict->sees_all);
    for (size_t i = 0; i < COUNT_OF(null_keys); i++)
        json_put_text(json, null_keys[i], NULL);
    json_begin_array(json, "limits");
    json_end_array(json);
}
