#include "budget/waiting.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "budget/attempt.h"
#include "budget/runway.h"

struct inquiry {
    const struct ledger *ledger;
    struct diagnosis *diagnosis;
};

static struct shortfall *add_shortfall(const struct inquiry *inquiry, const struct job_limit *limit)
{
    const struct balance balance =
        ledger_balance(inquiry->ledger, limit->holder, limit->counter.tres);
    struct diagnosis *diagnosis = inquiry->diagnosis;
    struct shortfall *shortfall = APPEND(diagnosis->shortfalls, diagnosis->shortfall_count);
    *shortfall = (struct shortfall){
        .limit = *limit,
        .rate = balance.rate,
        .is_own_tres = balance.is_own_tres,
        .is_spent = balance.used_minutes >= limit->counter.limit_minutes,
    };
    return shortfall;
}

static uint64_t above_limit(const struct job_limit *limit, uint64_t needed_minutes)
{
    if (needed_minutes == UNLIMITED)
        return UNLIMITED;
    const uint64_t limit_minutes = limit->counter.limit_minutes;
    return needed_minutes > limit_minutes ? needed_minutes - limit_minutes : 1;
}

/* Without `safe` one minute more starts the job, only for Slurm to kill it. */
static uint64_t raise_to_finish(const struct snapshot *snapshot, const struct job *job,
                                const struct shortfall *shortfall)
{
    const struct job_limit *limit = &shortfall->limit;
    const char *tres = limit->counter.tres;
    if (shortfall->missing_minutes == UNLIMITED)
        return UNLIMITED;
    /* Usage and TRESRunMins are truncated apart, so their sum wavers by a minute. */
    if (!enforcement_can_kill(snapshot, limit))
        return shortfall->missing_minutes + (limit->counter.running_seconds > 0);

    const wide_int seconds = ((wide_int)job->time_limit_minutes + 1) * 60;
    const uint64_t others_minutes = runway_needed_minutes(snapshot, limit->holder, tres);
    uint64_t own_minutes = 0;
    if (job->time_limit_minutes == UNLIMITED ||
        !ratio_to_count(job_cost_minutes(snapshot, job, tres, seconds), ROUND_UP, &own_minutes) ||
        own_minutes > LIMIT_MAX_MINUTES)
        return shortfall->missing_minutes;
    return own_minutes + (others_minutes == UNLIMITED ? shortfall->missing_minutes
                                                      : above_limit(limit, others_minutes));
}

/* Slurm stops at the first limit that fails, so each is tried on a job that meets it first. */
static bool note_hold(void *context, const struct job_limit *limit)
{
    const struct inquiry *inquiry = context;
    const struct snapshot *snapshot = inquiry->ledger->snapshot;
    const struct tres_count only = {limit->counter.tres, limit->job_count};
    struct job narrowed = inquiry->diagnosis->attempt;
    narrowed.tres = (struct tres_list){&only, 1};
    if (limit->holder->key.kind != HOLDER_QOS)
        narrowed.holder = snapshot_position(snapshot, limit->holder);
    const struct admission admission = enforcement_admit(snapshot, &narrowed);
    if (admission.binding.holder != limit->holder)
        return true;
    struct shortfall *shortfall = add_shortfall(inquiry, limit);
    shortfall->missing_minutes = above_limit(limit, admission.needed_limit_minutes);
    shortfall->raise_minutes = raise_to_finish(snapshot, &inquiry->diagnosis->attempt, shortfall);
    return true;
}

static bool note_threat(void *context, const struct job_limit *limit)
{
    const struct inquiry *inquiry = context;
    const struct snapshot *snapshot = inquiry->ledger->snapshot;
    if (!enforcement_can_kill(snapshot, limit) || limit->holder->usage != KNOWLEDGE_KNOWN ||
        policy_enforcement(&snapshot->policy) == ENFORCEMENT_NOT_COUNTED)
        return true;
    if (job_limit_room_minutes(limit) > 0)
        return true;
    /* A job with no time limit is trusted to run on for a day, and no longer. */
    const int64_t job_seconds = runway_job_seconds(inquiry->diagnosis->job);
    const int64_t seconds = runway_expected_seconds(snapshot, limit->holder, limit->counter.tres);
    if (seconds >= (job_seconds == RUNWAY_ENDLESS ? DAY_SECONDS : job_seconds))
        return true;
    struct shortfall *shortfall = add_shortfall(inquiry, limit);
    shortfall->seconds_left = seconds;
    shortfall->missing_minutes =
        above_limit(limit, runway_needed_minutes(snapshot, limit->holder, limit->counter.tres));
    shortfall->raise_minutes = shortfall->missing_minutes;
    return true;
}

double job_limit_room_minutes(const struct job_limit *limit)
{
    const struct counter *counter = &limit->counter;
    const double taken = ((double)counter->used_seconds + (double)counter->running_seconds) / 60;
    return ((double)counter->limit_minutes - taken) / (double)limit->job_count;
}

static int compare_shortfalls(const void *left_item, const void *right_item)
{
    const struct shortfall *left = left_item;
    const struct shortfall *right = right_item;
    if (left->seconds_left != right->seconds_left)
        return left->seconds_left < right->seconds_left ? -1 : 1;
    if (left->is_spent != right->is_spent)
        return left->is_spent ? -1 : 1;
    const double difference =
        job_limit_room_minutes(&left->limit) - job_limit_room_minutes(&right->limit);
    if (difference != 0)
        return difference < 0 ? -1 : 1;
    if (left->limit.holder != right->limit.holder)
        return left->limit.holder > right->limit.holder ? -1 : 1;
    return strcmp(left->rate.tres, right->rate.tres);
}

/* A job that lists several partitions starts in any that takes it. */
static void choose_attempt(const struct snapshot *snapshot, struct diagnosis *diagnosis)
{
    int best_rank = -1;
    for (const char *rest = diagnosis->job->partition; best_rank < 0 || *rest;) {
        const int length = (int)strcspn(rest, ",");
        const char *name = arena_format(&diagnosis->arena, "%.*s", length, rest);
        rest += length + (rest[length] == ',');

        const struct attempt attempt =
            attempt_in(snapshot, diagnosis->job, name, &diagnosis->arena);
        const struct admission admission = enforcement_admit(snapshot, &attempt.job);
        uint64_t longest = admission.max_time_minutes;
        if (longest != UNLIMITED && attempt.max_time_minutes && longest > attempt.max_time_minutes)
            longest = attempt.max_time_minutes;
        const int rank = (attempt.is_possible ? 2 : 0) + !admission.binding.holder;
        if (rank > best_rank || (rank == best_rank && longest > diagnosis->max_time_minutes)) {
            best_rank = rank;
            diagnosis->attempt = attempt.job;
            diagnosis->max_time_minutes = longest;
        }
    }
}

/* Slurm may not have got as far as the budget with a job that only waits its turn. */
static bool is_mere_queueing(const char *reason)
{
    return !*reason || text_list_has("None,Priority,Resources", reason);
}

static enum wait_cause cause_of(const struct diagnosis *diagnosis)
{
    const char *reason = diagnosis->job->reason;
    if (!enforcement_is_budget_reason(reason))
        return diagnosis->shortfall_count && is_mere_queueing(reason) ? CAUSE_BUDGET : CAUSE_OTHER;
    if (diagnosis->shortfall_count)
        return CAUSE_BUDGET;
    return diagnosis->sees_all ? CAUSE_CLEARED : CAUSE_UNSEEN_BUDGET;
}

static const char *tres_of_reason(const struct job *job)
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

struct diagnosis diagnosis_of(const struct ledger *ledger, const struct job *job)
{
    const struct snapshot *snapshot = ledger->snapshot;
    struct diagnosis diagnosis = {.job = job, .attempt = *job, .max_time_minutes = UNLIMITED};
    struct inquiry inquiry = {ledger, &diagnosis};
    const bool is_pending = job->phase == PHASE_PENDING;
    if (is_pending)
        choose_attempt(snapshot, &diagnosis);
    diagnosis.cost = job_cost_of(ledger, &diagnosis.attempt);
    const struct holder *row = snapshot_holder_at(snapshot, diagnosis.attempt.holder);
    diagnosis.sees_all =
        row && row->key.kind == HOLDER_USER && enforcement_sees_all(snapshot, &diagnosis.attempt);
    enforcement_each_limit(snapshot, &diagnosis.attempt, is_pending ? note_hold : note_threat,
                           &inquiry);
    if (is_pending)
        diagnosis.cause = cause_of(&diagnosis);
    if (diagnosis.shortfall_count)
        qsort(diagnosis.shortfalls, diagnosis.shortfall_count, sizeof *diagnosis.shortfalls,
              compare_shortfalls);
    if (diagnosis.cause == CAUSE_UNSEEN_BUDGET)
        diagnosis.unseen_tres = tres_of_reason(&diagnosis.attempt);
    return diagnosis;
}

void diagnosis_free(struct diagnosis *diagnosis)
{
    free(diagnosis->shortfalls);
    arena_free(&diagnosis->arena);
    *diagnosis = (struct diagnosis){0};
}

struct short_text shortfall_amount_text(const struct shortfall *shortfall)
{
    const struct rate *rate = &shortfall->rate;
    if (shortfall->raise_minutes == UNLIMITED)
        return (struct short_text){""};
    const struct ratio money = rate_budget(rate, ratio_whole(shortfall->raise_minutes));
    if (!rate_has_price(rate) || ratio_sign(money) <= 0)
        return text_short("%" PRIu64 "min", shortfall->raise_minutes);
    return money_plain(rate->currency, ratio_round(money, rate->currency->decimals, ROUND_UP));
}

const char *wait_cause_word(enum wait_cause cause)
{
    static const char *const words[] = {
        [CAUSE_NONE] = "none",       [CAUSE_BUDGET] = "budget",
        [CAUSE_CLEARED] = "cleared", [CAUSE_UNSEEN_BUDGET] = "unseen_budget",
        [CAUSE_OTHER] = "other",
    };
    return words[cause];
}
