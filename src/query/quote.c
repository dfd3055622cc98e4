#include "query/quote.h"

#include <math.h>

#include "base/clock.h"
#include "base/counts.h"
#include "rules/access.h"
#include "rules/billing/tally.h"
#include "rules/enforcement/admission.h"
#include "rules/enforcement/free_qos.h"
#include "rules/enforcement/walltime.h"

static uint64_t time_limit(const struct snapshot *snapshot, const struct partition *partition,
                           const struct job_request *request, const struct job *job)
{
    const uint64_t most = time_limits_of_partition(snapshot, partition, job);
    const uint64_t minutes = request->time_minutes > 0
                                 ? request->time_minutes
                                 : time_limits_default(snapshot, partition, job);
    /* With --time-min, a time that the partition does not allow is cut to what it does. */
    return request->time_min_minutes > 0 && request->time_min_minutes <= most
               ? smaller(minutes, most)
               : minutes;
}

/* Without an account, that of the user's associations if they all agree. */
static const char *default_qos(const struct snapshot *snapshot, const struct job *job)
{
    const struct holder *row = snapshot_holder_at(snapshot, job->holder);
    if (row)
        return access_usual_qos(snapshot, row);
    const char *agreed = NULL;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        if (holder->key.kind != HOLDER_USER || !text_equal(holder->key.user, job->user))
            continue;
        const char *usual = access_usual_qos(snapshot, holder);
        agreed = !agreed || text_equal(agreed, usual) ? usual : "normal";
    }
    return agreed ? agreed : "normal";
}

static bool note_limit(void *context, const struct job_limit *limit)
{
    struct quote *quote = context;
    double per_minute = (double)limit->job_count * quote->usage_factor * (double)quote->jobs;
    if (per_minute <= 0)
        return true;
    uint64_t taken = limit->counter.used_seconds / 60 + limit->counter.running_seconds / 60;
    uint64_t left = limit->counter.limit_minutes > taken ? limit->counter.limit_minutes - taken : 0;
    double minutes = floor((double)left / per_minute);
    if (minutes < (double)quote->afforded_minutes) {
        quote->afforded_minutes = (uint64_t)minutes;
        quote->limited_by = limit->holder;
        quote->limiting_tres = limit->counter.tres;
    }
    return true;
}

static void run_out_at(struct quote *quote, const struct job_limit *limit, uint64_t minutes)
{
    quote->afforded_minutes = minutes;
    quote->limited_by = limit->holder;
    quote->limiting_tres = limit->counter.tres;
}

static void ask_budgets(const struct snapshot *snapshot, const struct job *job,
                        const struct job *asked, struct quote *quote, struct arena *arena)
{
    if (!(snapshot->cluster.parts & PART_ACCOUNTS)) {
        quote->verdict = quote->starts = QUOTE_UNCERTAIN;
        return;
    }
    enforcement_each_limit(snapshot, job, note_limit, quote);
    const struct pending_job pending_job = pending_job_as_given(asked, arena);
    const struct admission admission = admission_rule(snapshot, pending_job, NULL, arena);
    if (admission.hold_count && quote->afforded_minutes >= quote->time_minutes)
        run_out_at(quote, &admission.holds[0].limit, admission.max_time_minutes);
    /* A job with UsageFactor=0 may start on a spent budget, but is killed like any other. */
    struct job started = *job;
    started.phase = PHASE_RUNNING;
    struct job_limit cause;
    if (!admission.hold_count && enforcement_kills(snapshot, &started, &cause))
        run_out_at(quote, &cause, 0);

    const struct holder *row = snapshot_holder_at(snapshot, job->holder);
    const enum quote_verdict if_clear =
        admission.sees_all && row && !row->settings.are_unknown ? QUOTE_AFFORDED : QUOTE_UNCERTAIN;
    const bool is_short = admission.hold_count || quote->afforded_minutes < quote->time_minutes;
    quote->verdict = is_short ? QUOTE_REFUSED : if_clear;
    quote->starts = admission.hold_count ? QUOTE_REFUSED : if_clear;
    quote->starting_jobs = smaller(admission_fewest_tasks(snapshot, pending_job, quote->jobs, NULL),
                                   time_limits_fitting_jobs(snapshot, asked));
    quote->needs_time_min = admission.needs_time_min;
}

static const char *outsider_text(const struct snapshot *snapshot, const struct holder *account,
                                 const char *user, struct arena *arena)
{
    return arena_format(arena,
                        snapshot_account_has_user(snapshot, account, user)
                            ? "%s is in account %s only for other partitions"
                            : "%s is not in account %s",
                        user, account->key.account);
}

static const char *find_obstacle(const struct snapshot *snapshot, const struct partition *partition,
                                 const struct quote_payer *payer, const struct job *job,
                                 struct arena *arena)
{
    const struct holder *row = snapshot_holder_at(snapshot, job->holder);
    const bool is_seen = row && row->usage == KNOWLEDGE_KNOWN;
    if (*payer->user && is_seen && row->key.kind != HOLDER_USER)
        return outsider_text(snapshot, row, job->user, arena);
    if (is_seen && !access_allows_qos(snapshot, row, job->qos))
        return arena_format(arena, "%s may not use QOS %s", row->name, job->qos);
    if (*job->account && !access_admits_account(snapshot, partition, job->account))
        return arena_format(arena, "the partition does not admit account %s", job->account);
    if ((*payer->qos || is_seen) && !access_admits_qos(partition, job->qos))
        return arena_format(arena, "the partition does not admit QOS %s", job->qos);
    return time_limits_obstacle(snapshot, partition, job, arena);
}

struct quote quote_make(const struct snapshot *snapshot, const struct partition *partition,
                        const struct job_request *request, const struct placement *placement,
                        const struct quote_payer *payer, struct arena *arena)
{
    struct quote quote = {
        .placement = *placement,
        .jobs = request->array_tasks > 0 ? request->array_tasks : 1,
        .afforded_minutes = UNLIMITED,
    };
    struct tally tres = {.arena = arena};
    tally_add_list(&tres, placement->allocated, 1);
    tally_add(&tres, "billing", placement->bill.billing);
    struct job job = {
        .label = "",
        .name = "",
        .user = payer->user,
        .account = payer->account,
        .partition = partition->name,
        .qos = payer->qos,
        .phase = PHASE_PENDING,
        .reason = "",
        .time_min_minutes = request->time_min_minutes,
        .tres = tally_list(&tres),
    };
    snapshot_link_job(snapshot, &job, partition->name);
    if (!*job.qos) {
        job.qos = default_qos(snapshot, &job);
        snapshot_link_job(snapshot, &job, partition->name);
    }
    struct job asked = job;
    asked.tres = placement->asked;
    quote.time_minutes = time_limit(snapshot, partition, request, &asked);
    job.time_limit_minutes = asked.time_limit_minutes = quote.time_minutes;
    quote.qos = job.qos;
    quote.usage_factor = enforcement_usage_factor(snapshot, &job);

    struct ratio counted = ratio_multiply(ratio_whole(tres_list_count(job.tres, payer->rate.tres)),
                                          ratio_from_double(quote.usage_factor));
    quote.per_hour = ratio_multiply(counted, payer->rate.price);
    if (quote.time_minutes != UNLIMITED)
        quote.cost =
            ratio_multiply(quote.per_hour, ratio_of((wide_int)quote.time_minutes * quote.jobs, 60));
    quote.obstacle = find_obstacle(snapshot, partition, payer, &asked, arena);
    if (*payer->account)
        ask_budgets(snapshot, &job, &asked, &quote, arena);
    if (quote.verdict == QUOTE_REFUSED && !*quote.obstacle) {
        job.time_limit_minutes = request->time_minutes;
        quote.free_qos = free_qos_for(snapshot, &job);
    }
    if (*payer->account && *quote.obstacle) {
        quote.verdict = quote.starts = QUOTE_REFUSED;
        quote.starting_jobs = 0;
    }
    return quote;
}

const char *quote_verdict_word(enum quote_verdict verdict)
{
    static const char *const words[] = {[QUOTE_NOT_ASKED] = "",
                                        [QUOTE_AFFORDED] = "yes",
                                        [QUOTE_REFUSED] = "no",
                                        [QUOTE_UNCERTAIN] = "unknown"};
    return words[verdict];
}

struct short_text quote_time_text(uint64_t minutes)
{
    if (minutes > LIMIT_MAX_MINUTES)
        return text_short("no limit");
    return duration_text((int64_t)minutes * MINUTE_SECONDS);
}
