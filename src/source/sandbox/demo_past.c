/* Makes up the months before the demo opens: limits, finished jobs, usage and the queue. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "cluster/schema.h"
#include "source/sandbox/university.h"

#define FIRST_JOB_ID 41000
#define WATTS_PER_CPU 6
#define WATTS_PER_GPU 320
#define OFFICE_HOUR_SECONDS (10 * HOUR_SECONDS)

static int64_t funding_start(const struct sandbox *sandbox)
{
    return date_month_start(sandbox->now, -DEMO_MONTHS_PAST);
}

static enum status set_limits(struct sandbox *sandbox, struct error *error)
{
    const int64_t starts = funding_start(sandbox);

    for (size_t i = 0; i < demo_limit_count; i++) {
        const struct demo_limit *limit = &demo_limits[i];
        const uint64_t hours = text_equal(limit->tres, "billing")
                                   ? limit->amount * DEMO_BILLING_HOURS_PER_DOLLAR
                                   : limit->amount;
        const int64_t time = limit->days_ago == 0 ? starts
                                                  : date_midnight(sandbox->now, -limit->days_ago) +
                                                        OFFICE_HOUR_SECONDS;
        const struct holder *holder = NULL;

        if (snapshot_resolve_holder(sandbox->state, limit->holder, &holder, error) != STATUS_OK)
            return STATUS_FAILED;

        const int32_t position = snapshot_position(sandbox->state, holder);

        counters_set_limit(sandbox, position, limit->tres, hours * 60);
        accounting_log_limits(sandbox, position, time);
    }
    return STATUS_OK;
}

static enum status add_workload(struct sandbox *sandbox, const struct demo_workload *given,
                                struct workload **added, struct error *error)
{
    struct job job = *(const struct job *)schema_job.blank;

    if (tres_list_parse(given->tres, &sandbox->state->arena, &job.tres, error) != STATUS_OK)
        return STATUS_FAILED;
    job.name = given->name;
    job.user = given->user;
    job.account = given->account;
    job.partition = given->partition;
    job.qos = given->qos;
    job.reason = given->pending_reason ? given->pending_reason : "None";
    job.time_limit_minutes = given->limit_hours * UINT64_C(60);
    job.tres = scheduler_bill(sandbox, &job);

    struct workload *workload = scheduler_add_workload(sandbox, &job);

    workload->run_seconds = given->hours * HOUR_SECONDS;
    workload->repeats = true;
    workload->varies = true;
    workload->watts = (uint32_t)((tres_list_count(job.tres, "cpu") * WATTS_PER_CPU) +
                                 (tres_list_count(job.tres, "gres/gpu") * WATTS_PER_GPU));
    *added = workload;
    return STATUS_OK;
}

/* A workload's use over time: `total_seconds` of running by `ends`, as a power of the time. */
struct curve {
    int64_t starts;
    int64_t ends;
    int64_t total_seconds;
    double growth;
};

static int64_t curve_time_of(const struct curve *curve, int64_t run_seconds)
{
    const double share = (double)run_seconds / (double)curve->total_seconds;

    return curve->starts +
           (int64_t)((double)(curve->ends - curve->starts) * pow(share, 1 / curve->growth));
}

/* Starts the jobs that run at the opening. Returns the seconds that they have run. */
static int64_t start_running(struct sandbox *sandbox, const struct workload *workload,
                             uint32_t count)
{
    int64_t total = 0;

    for (uint32_t i = 0; i < count; i++) {
        const int64_t elapsed = simulation_vary(sandbox, workload->run_seconds * 3 / 10, 0.8);
        struct queued_job *queued = scheduler_submit(sandbox, workload, sandbox->now - elapsed);

        scheduler_start(sandbox, queued, queued->job.submit_time);
        scheduler_charge(sandbox, queued, sandbox->now);
        total += elapsed;
    }
    return total;
}

/* Adds a wave to the curve, so that a group spends faster in some weeks than in others. */
static void add_finished_runs(struct sandbox *sandbox, const struct workload *workload,
                              const struct curve *curve, int64_t run_seconds, const char *last)
{
    const double waves = (double)simulation_vary(sandbox, 5, 0.5);

    for (int64_t done = 0; done < run_seconds;) {
        const int64_t drawn = simulation_vary(sandbox, workload->run_seconds, 0.3);
        const int64_t seconds = drawn < run_seconds - done ? drawn : run_seconds - done;

        done += seconds;

        const double share = (double)done / (double)curve->total_seconds;
        const double swing = (1 - cos(2 * M_PI * waves * share)) * 0.04 / waves;
        const int64_t ends =
            curve_time_of(curve, done + (int64_t)(swing * (double)curve->total_seconds));
        const int64_t starts = ends - seconds > curve->starts ? ends - seconds : curve->starts;

        *APPEND(sandbox->runs, sandbox->run_count) = (struct finished_run){
            .workload = workload,
            .label = "",
            .allocated = workload->job.tres,
            .start_time = starts,
            .end_time = starts + seconds,
            .state = done == run_seconds ? last : "COMPLETED",
        };
    }
    counters_charge(sandbox, &workload->job, run_seconds);
}

/* The pause between jobs that keeps spending at the curve's final rate. */
static int64_t pause_seconds(const struct workload *workload, const struct curve *curve,
                             uint32_t jobs)
{
    const double busy_jobs =
        curve->growth * (double)curve->total_seconds / (double)(curve->ends - curve->starts);

    return (int64_t)((double)workload->run_seconds * fmax(0, (jobs / busy_jobs) - 1));
}

static void add_past_jobs(struct sandbox *sandbox, const struct demo_workload *given,
                          struct workload *workload)
{
    const uint64_t billing = tres_list_count(workload->job.tres, "billing");
    const bool has_stopped = given->stopped_days_ago > 0;

    if (given->spent_dollars > 0 && billing > 0) {
        const int64_t cents =
            (given->spent_dollars * INT64_C(100)) + simulation_vary(sandbox, 50, 1);
        const struct curve curve = {
            .starts = funding_start(sandbox),
            .ends = sandbox->now - (given->stopped_days_ago * DAY_SECONDS),
            .total_seconds =
                cents * HOUR_SECONDS * DEMO_BILLING_HOURS_PER_DOLLAR / 100 / (int64_t)billing,
            .growth = given->growth,
        };
        const int64_t still_running = start_running(sandbox, workload, given->running);

        add_finished_runs(sandbox, workload, &curve, curve.total_seconds - still_running,
                          has_stopped ? "TIMEOUT" : "COMPLETED");
        workload->pause_seconds = pause_seconds(workload, &curve, given->running + given->waiting);
    }
    for (uint32_t i = 0; i < given->waiting; i++) {
        const int64_t waited = has_stopped ? DAY_SECONDS : HOUR_SECONDS;

        scheduler_submit(sandbox, workload, sandbox->now - simulation_vary(sandbox, waited, 0.5));
    }
}

struct submission {
    int64_t time;
    size_t order;
    uint32_t *id;
};

static int compare_submissions(const void *left_item, const void *right_item)
{
    const struct submission *left = left_item;
    const struct submission *right = right_item;

    if (left->time != right->time)
        return left->time < right->time ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

static int compare_queued(const void *left_item, const void *right_item)
{
    const struct queued_job *left = left_item;
    const struct queued_job *right = right_item;

    return (left->job.id > right->job.id) - (left->job.id < right->job.id);
}

static void number_jobs(struct sandbox *sandbox)
{
    struct submission *all = memory_new(sandbox->run_count + sandbox->queue_count, sizeof *all);
    size_t count = 0;

    for (size_t i = 0; i < sandbox->run_count; i++, count++)
        all[count] = (struct submission){sandbox->runs[i].start_time, count, &sandbox->runs[i].id};
    for (size_t i = 0; i < sandbox->queue_count; i++, count++) {
        struct job *job = &sandbox->queue[i].job;

        all[count] = (struct submission){job->submit_time, count, &job->id};
    }
    qsort(all, count, sizeof *all, compare_submissions);
    sandbox->next_job_id = FIRST_JOB_ID;
    for (size_t i = 0; i < count; i++)
        *all[i].id = sandbox->next_job_id++;
    qsort(sandbox->queue, sandbox->queue_count, sizeof *sandbox->queue, compare_queued);
    free(all);
}

/* Of jobs without GPUs. By their ids and not by chance, so that the rest of the past does not
 * depend on these. */
static void add_mishaps(struct sandbox *sandbox)
{
    static const struct {
        uint32_t one_in;
        const char *state;
    } mishaps[] = {{17, "FAILED"}, {43, "NODE_FAIL"}, {59, "OUT_OF_MEMORY"}};

    for (size_t i = 0; i < sandbox->run_count; i++) {
        struct finished_run *run = &sandbox->runs[i];

        if (tres_list_count(run->allocated, "gres/gpu") > 0)
            continue;
        for (size_t j = 0; j < COUNT_OF(mishaps); j++)
            if (run->id % mishaps[j].one_in == 0 && text_equal(run->state, "COMPLETED"))
                run->state = mishaps[j].state;
    }
}

/* As under Fair Tree, a user's factor is a rank: the share of users who have used no less. */
static void rank_users(struct snapshot *state)
{
    for (size_t i = 0; i < state->holder_count; i++) {
        double users = 0;
        double heavier = 0;

        if (state->holders[i].key.kind != HOLDER_USER)
            continue;
        for (size_t j = 0; j < state->holder_count; j++) {
            if (state->holders[j].key.kind != HOLDER_USER)
                continue;
            users++;
            heavier += state->holders[j].raw_usage >= state->holders[i].raw_usage;
        }
        state->holders[i].fair_share = heavier / users;
    }
}

enum status demo_past_generate(struct sandbox *sandbox, struct error *error)
{
    if (set_limits(sandbox, error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; i < demo_workload_count; i++) {
        struct workload *workload = NULL;

        if (add_workload(sandbox, &demo_workloads[i], &workload, error) != STATUS_OK)
            return STATUS_FAILED;
        add_past_jobs(sandbox, &demo_workloads[i], workload);
    }
    number_jobs(sandbox);
    add_mishaps(sandbox);
    rank_users(sandbox->state);
    return STATUS_OK;
}
