/* The sandbox's slurmdbd: usage history, past jobs and the transaction log. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/counts.h"
#include "cluster/schema.h"
#include "rules/billing/hostlist.h"
#include "source/sandbox/simulation.h"

/* Jobs with measured usage use this share of the memory that they asked for. */
#define MEMORY_USE_PERCENT 60
#define MOST_NODES_USED 4

void accounting_log_limits(struct sandbox *sandbox, int32_t holder, int64_t time)
{
    const struct holder_usage *usage = &sandbox->usage[holder];
    struct tres_count *limits = arena_new(&sandbox->state->arena, usage->count, sizeof *limits);
    size_t count = 0;

    for (size_t i = 0; i < usage->count; i++)
        if (usage->counters[i].limit_minutes != UNLIMITED)
            limits[count++] =
                (struct tres_count){usage->counters[i].tres, usage->counters[i].limit_minutes};

    struct transaction *entry = APPEND(sandbox->transactions, sandbox->transaction_count);

    *entry = (struct transaction){
        .id = sandbox->transaction_count,
        .time = time,
        .actor = sandbox->state->viewer.user,
        .holder = sandbox->state->holders[holder].name,
        .limits = {limits, count},
    };
}

void accounting_transactions(const struct sandbox *sandbox, int64_t since,
                             struct transaction_log *log)
{
    for (size_t i = 0; i < sandbox->transaction_count; i++) {
        if (sandbox->transactions[i].time < since)
            continue;

        struct transaction *entry = APPEND(log->entries, log->count);

        *entry = sandbox->transactions[i];
        schema_adopt(&schema_transaction, entry, &log->arena);
    }
}

static bool is_wanted(const char *list, const char *item)
{
    return !list || list[0] == '\0' || text_list_has(list, item);
}

static int compare_runs(const void *left_run, const void *right_run)
{
    const struct finished_run *left = left_run;
    const struct finished_run *right = right_run;

    return (left->id > right->id) - (left->id < right->id);
}

/* The runs that overlap the range, by id; unfinished ones have no end. The caller frees them. */
static struct finished_run *runs_within(const struct sandbox *sandbox, int64_t starts, int64_t ends,
                                        size_t *count)
{
    struct finished_run *runs = memory_new(sandbox->run_count + sandbox->queue_count, sizeof *runs);

    *count = 0;
    for (size_t i = 0; i < sandbox->run_count; i++)
        if (sandbox->runs[i].start_time < ends && sandbox->runs[i].end_time > starts)
            runs[(*count)++] = sandbox->runs[i];
    for (size_t i = 0; i < sandbox->queue_count; i++) {
        const struct job *job = &sandbox->queue[i].job;
        const bool is_suspended = job->phase == PHASE_SUSPENDED;

        if (job->phase != PHASE_PENDING && job->start_time < ends && sandbox->now > starts)
            runs[(*count)++] = (struct finished_run){
                .workload = sandbox->queue[i].workload,
                .label = job->label,
                .allocated = job->tres,
                .id = job->id,
                .start_time = job->start_time,
                .suspended_at = is_suspended ? job->start_time + job->elapsed_seconds : 0,
                .state = is_suspended ? "SUSPENDED" : "RUNNING",
            };
    }
    qsort(runs, *count, sizeof *runs, compare_runs);
    return runs;
}

static int64_t ran_until(const struct finished_run *run, int64_t latest)
{
    const int64_t stopped_at = run->end_time != 0 ? run->end_time : run->suspended_at;

    return stopped_at != 0 ? signed_smaller(stopped_at, latest) : latest;
}

struct node_choice {
    uint64_t seen;
    uint64_t wanted;
    struct short_text name;
};

static enum status note_node(void *context, const char *name, struct error *error)
{
    struct node_choice *choice = context;

    if (choice->seen++ == choice->wanted)
        choice->name = text_short("%s", name);
    return choice->seen < MOST_NODES_USED ? STATUS_OK : fail(error, "enough nodes");
}

/* The sandbox does not place jobs, so they take turns on the partition's first nodes. */
static struct short_text node_of(const struct sandbox *sandbox, const struct finished_run *run)
{
    const struct partition *partition =
        snapshot_find_partition(sandbox->state, run->workload->job.partition);
    struct node_choice counting = {0};
    struct error ignored;

    if (partition)
        hostlist_each(partition->nodes, note_node, &counting, &ignored);

    struct node_choice choice = {.wanted = counting.seen > 0 ? run->id % counting.seen : 0};

    if (partition)
        hostlist_each(partition->nodes, note_node, &choice, &ignored);
    return choice.name;
}

/* Larger jobs scale worse, and the CPUs of a GPU job mostly wait. */
static uint64_t busy_cpu_ms(const struct finished_run *run, int64_t elapsed_seconds)
{
    const uint64_t cpus = tres_list_count(run->allocated, "cpu");
    const uint64_t percent =
        tres_list_count(run->allocated, "gres/gpu") > 0 ? 35 : 98 - smaller(cpus / 4, 40);

    return cpus * (uint64_t)elapsed_seconds * 1000 * (percent - run->id % 5) / 100;
}

static enum status visit_run(const struct sandbox *sandbox, const struct finished_run *run,
                             const char *job_ids, job_run_visitor visit, void *context,
                             struct error *error)
{
    const struct workload *workload = run->workload;
    const struct short_text id = text_short("%" PRIu32, run->id);
    const int64_t elapsed = ran_until(run, sandbox->now) - run->start_time;
    const uint64_t mem_mb = tres_list_count(run->allocated, "mem");
    const bool is_measured = workload->watts > 0 && run->end_time != 0;
    const struct short_text node = node_of(sandbox, run);
    const uint64_t limit_minutes = workload->job.time_limit_minutes;
    const struct job_run row = {
        .label = run->label[0] != '\0' ? run->label : id.text,
        .user = workload->job.user,
        .account = workload->job.account,
        .partition = workload->job.partition,
        .qos = workload->job.qos,
        .state = run->state,
        .id = run->id,
        .nodes = run->nodes ? run->nodes : node.text,
        .start_time = run->start_time,
        .end_time = run->end_time,
        .elapsed_seconds = elapsed,
        .time_limit_minutes = limit_minutes == UNLIMITED ? 0 : limit_minutes,
        .used_cpu_ms = is_measured ? busy_cpu_ms(run, elapsed) : 0,
        .allocated = run->allocated,
        .requested_mem_mb = mem_mb,
        .measured.step_kb = is_measured ? mem_mb * 1024 * MEMORY_USE_PERCENT / 100 : 0,
        .energy_joules = is_measured ? (uint64_t)elapsed * workload->watts : 0,
    };

    return !*job_ids || job_ids_name_run(job_ids, &row) ? visit(context, &row, error) : STATUS_OK;
}

enum status accounting_job_runs(const struct sandbox *sandbox,
                                const struct job_run_request *request, job_run_visitor visit,
                                void *context, struct error *error)
{
    size_t count = 0;
    const char *job_ids = request->job_ids ? request->job_ids : "";
    struct finished_run *runs = *job_ids
                                    ? runs_within(sandbox, INT64_MIN, INT64_MAX, &count)
                                    : runs_within(sandbox, request->starts, request->ends, &count);
    enum status status = job_ids_check(job_ids, error);

    for (size_t i = 0; i < count && status == STATUS_OK; i++) {
        const struct job *job = &runs[i].workload->job;

        if (is_wanted(request->accounts, job->account) && is_wanted(request->users, job->user))
            status = visit_run(sandbox, &runs[i], job_ids, visit, context, error);
    }
    free(runs);
    return status;
}

enum granularity {
    BY_HOUR,
    BY_DAY,
    BY_MONTH,
};

/* The start of the period that is `later` periods after the one that holds `moment`. */
static int64_t period_start(enum granularity granularity, int64_t moment, int later)
{
    if (granularity == BY_MONTH)
        return date_month_start(moment, later);
    if (granularity == BY_DAY)
        return date_midnight(moment, later);
    return date_hour_start(moment) + (later * HOUR_SECONDS);
}

static enum granularity granularity_of(const struct history_request *request)
{
    static const enum granularity coarse[] = {BY_MONTH, BY_DAY};

    for (size_t i = 0; i < COUNT_OF(coarse); i++)
        if (period_start(coarse[i], request->starts, 0) == request->starts &&
            period_start(coarse[i], request->ends, 0) == request->ends)
            return coarse[i];
    return BY_HOUR;
}

/* The samples of one period, as they are summed. */
struct rollup {
    const struct snapshot *state;
    const struct history_request *request;
    struct usage_history *history;
    int64_t starts;
    size_t first_sample;
};

static bool is_reported(const struct rollup *rollup, const struct holder *holder)
{
    if (holder->key.kind == HOLDER_QOS ||
        (holder->key.kind == HOLDER_USER && !rollup->request->wants_users))
        return false;
    for (; holder; holder = snapshot_parent(rollup->state, holder))
        if (is_wanted(rollup->request->accounts, holder->key.account))
            return true;
    return false;
}

/* Samples borrow the state's texts until the end, so holders can be compared by pointer. */
static void add_sample(struct rollup *rollup, const char *holder, const char *tres,
                       uint64_t seconds)
{
    struct usage_history *history = rollup->history;

    for (size_t i = rollup->first_sample; i < history->count; i++) {
        struct usage_sample *sample = &history->samples[i];

        if (sample->holder == holder && text_equal(sample->tres, tres)) {
            sample->seconds += seconds;
            return;
        }
    }
    *APPEND(history->samples, history->count) =
        (struct usage_sample){holder, tres, rollup->starts, seconds};
}

/* slurmdbd subtracts suspended time from the cpu TRES only. */
static void roll_up_run(struct rollup *rollup, const struct finished_run *run, int64_t starts,
                        int64_t ends)
{
    struct time_range part;

    if (!run_within(run->start_time, run->end_time, (struct time_range){starts, ends}, &part))
        return;
    for (const struct holder *holder = snapshot_holder_at(rollup->state, run->workload->job.holder);
         holder; holder = snapshot_parent(rollup->state, holder)) {
        if (!is_reported(rollup, holder))
            continue;
        for (size_t i = 0; i < run->allocated.count; i++) {
            const struct tres_count *item = &run->allocated.items[i];
            const int64_t until =
                text_equal(item->tres, "cpu") ? ran_until(run, part.ends) : part.ends;

            if (until > part.starts)
                add_sample(rollup, holder->name, item->tres,
                           item->count * (uint64_t)(until - part.starts));
        }
    }
}

static void roll_up_inherited(struct rollup *rollup, const struct usage_history *days,
                              enum granularity granularity, int64_t ends)
{
    for (size_t i = 0; i < days->count && granularity != BY_HOUR; i++) {
        const struct usage_sample *day = &days->samples[i];

        if (day->starts < rollup->starts || day->starts >= ends)
            continue;

        const struct holder *holder = snapshot_find_holder(rollup->state, day->holder);

        /* A day has each sample once, so there is no earlier one to look for. */
        if (granularity == BY_DAY)
            rollup->first_sample = rollup->history->count;
        if (holder && is_reported(rollup, holder))
            add_sample(rollup, holder->name, day->tres, day->seconds);
    }
}

static int64_t earliest_use(const struct sandbox *sandbox)
{
    int64_t earliest = sandbox->now;

    for (size_t i = 0; i < sandbox->run_count; i++)
        if (sandbox->runs[i].start_time < earliest)
            earliest = sandbox->runs[i].start_time;
    if (sandbox->runs_known_from != 0)
        earliest = sandbox->runs_known_from;
    for (size_t i = 0; i < sandbox->inherited.count; i++)
        if (sandbox->inherited.samples[i].starts < earliest)
            earliest = sandbox->inherited.samples[i].starts;
    return earliest;
}

void accounting_history(const struct sandbox *sandbox, const struct history_request *request,
                        struct usage_history *history)
{
    const enum granularity granularity = granularity_of(request);
    const int64_t rolled_up = period_start(BY_HOUR, sandbox->now, 0);
    const int64_t ends = signed_smaller(request->ends, rolled_up);
    size_t count = 0;
    struct finished_run *runs = runs_within(sandbox, request->starts, ends, &count);
    struct rollup rollup = {sandbox->state, request, history, 0, 0};

    rollup.starts =
        period_start(granularity, signed_larger(earliest_use(sandbox), request->starts), 0);
    while (rollup.starts < ends) {
        const int64_t next = period_start(granularity, rollup.starts, 1);
        const int64_t until = signed_smaller(next, ends);

        rollup.first_sample = history->count;
        roll_up_inherited(&rollup, &sandbox->inherited, granularity, until);
        for (size_t i = 0; i < count; i++)
            roll_up_run(&rollup, &runs[i], signed_larger(rollup.starts, sandbox->runs_known_from),
                        until);
        /* Dates past the C library's range give no next period. */
        rollup.starts = next > rollup.starts ? next : ends;
    }
    for (size_t i = 0; i < history->count; i++)
        schema_adopt(&schema_usage_sample, &history->samples[i], &history->arena);
    free(runs);
}
