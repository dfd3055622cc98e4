#include "cloud/estimate.h"

#include <stdlib.h>

#include "base/clock.h"
#include "cloud/usage_by_instance.h"

/* A UsageFactor is kept to six decimals. */
#define FACTOR_SCALE 1000000

struct estimate_work {
    struct fitter *fitters[ESTIMATE_CATALOGS];
    struct usage_by_instance *usage[ESTIMATE_CATALOGS];
    struct name_index accounts_by_name;
    struct name_index factors_by_qos; /* of each QOS whose factor is not 1, in FACTOR_SCALE */
    struct arena arena;
};

static void index_usage_factors(struct estimate_work *work, const struct snapshot *snapshot)
{
    for (size_t i = 0; snapshot && i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        double scaled = holder->usage_factor * FACTOR_SCALE + 0.5;
        if (holder->key.kind == HOLDER_QOS && scaled >= 0 && scaled < INT32_MAX &&
            (int32_t)scaled != FACTOR_SCALE)
            name_index_put(&work->factors_by_qos, holder->key.qos, (int32_t)scaled);
    }
}

struct estimate *estimate_new(const struct estimate_options *options)
{
    struct estimate *estimate = memory_new(1, sizeof *estimate);
    estimate->options = *options;
    estimate->work = memory_new(1, sizeof *estimate->work);
    for (size_t i = 0; i < ESTIMATE_CATALOGS && options->catalogs[i]; i++) {
        const struct catalog *catalog = options->catalogs[i];
        estimate->work->fitters[i] = fitter_new(catalog, options->rule, options->any_nodes);
        estimate->work->usage[i] = usage_by_instance_new(catalog, options->customer_facing);
    }
    index_usage_factors(estimate->work, options->snapshot);
    return estimate;
}

void estimate_free(struct estimate *estimate)
{
    if (!estimate)
        return;
    for (size_t i = 0; i < ESTIMATE_CATALOGS; i++) {
        fitter_free(estimate->work->fitters[i]);
        usage_by_instance_free(estimate->work->usage[i]);
        free(estimate->instances[i]);
    }
    name_index_free(&estimate->work->accounts_by_name);
    name_index_free(&estimate->work->factors_by_qos);
    arena_free(&estimate->work->arena);
    free(estimate->work);
    free(estimate->accounts);
    free(estimate->unpriced);
    free(estimate);
}

static void add_unpriced(struct estimate *estimate, uint64_t line, const char *id,
                         const char *reason)
{
    size_t count = estimate->unpriced_entry_count;
    struct unpriced_rows *last = count > 0 ? &estimate->unpriced[count - 1] : NULL;
    estimate->unpriced_count++;
    if (last && line > 1 && line == last->last_line + 1 && text_equal(reason, last->reason)) {
        last->last_line = line;
    } else if (count < ESTIMATE_MAX_NAMED_ROWS) {
        struct arena *arena = &estimate->work->arena;
        *APPEND(estimate->unpriced, estimate->unpriced_entry_count) = (struct unpriced_rows){
            line, line, arena_format(arena, "%.60s", id), arena_text(arena, reason)};
    }
}

static void reject_row(void *context, uint64_t line, const char *id, const char *reason)
{
    struct estimate *estimate = context;
    if (!estimate->first_read_error)
        estimate->first_read_error = arena_text(&estimate->work->arena, reason);
    add_unpriced(estimate, line, id, reason);
}

static bool has_more_memory_per_cpu(const struct demand *left, const struct demand *right)
{
    return right->cpus == 0 ||
           (wide_int)left->memory * right->cpus > (wide_int)right->memory * left->cpus;
}

static void add_totals(struct job_totals *sum, const struct job_totals *part)
{
    sum->jobs += part->jobs;
    sum->minutes += part->minutes;
    sum->cpus += part->cpus;
    sum->memory += part->memory;
    sum->cost += part->cost;
    sum->larger_jobs += part->larger_jobs;
    sum->more_node_jobs += part->more_node_jobs;
    if (part->largest_memory > sum->largest_memory)
        sum->largest_memory = part->largest_memory;
    if (has_more_memory_per_cpu(&part->densest, &sum->densest))
        sum->densest = part->densest;
}

static struct account_totals *account_of(struct estimate *estimate, const char *account)
{
    struct estimate_work *work = estimate->work;
    int32_t position = name_index_get(&work->accounts_by_name, account);
    if (position != NO_INDEX)
        return &estimate->accounts[position];
    struct account_totals *totals = APPEND(estimate->accounts, estimate->account_count);
    totals->account = arena_text(&work->arena, account);
    totals->tres = estimate->options.charged_tres(estimate->options.context, totals->account);
    name_index_put(&work->accounts_by_name, totals->account, (int32_t)estimate->account_count - 1);
    return totals;
}

static void add_charge(const struct estimate_work *work, struct account_totals *totals,
                       const struct cloud_job *job)
{
    uint64_t count = 0;
    if (!totals->tres || !cloud_job_tres_count(job, totals->tres, &count) ||
        count > UINT32_MAX * KILO) {
        totals->is_charge_unknown = true;
        return;
    }
    int32_t factor =
        work->factors_by_qos.count > 0 ? name_index_get(&work->factors_by_qos, job->qos) : NO_INDEX;
    totals->charged +=
        (wide_int)count * job->elapsed_seconds * (factor != NO_INDEX ? factor : FACTOR_SCALE);
}

static wide_int cost_of(struct fit fit, uint64_t minutes)
{
    return (wide_int)fit.instance->hourly * fit.count * minutes;
}

static void add_comparison(struct estimate_work *work, struct account_totals *account,
                           const struct priced_job *priced)
{
    struct fit fit = fitter_fit(work->fitters[1], &priced->demand);
    if (!fit.instance) {
        account->is_cost_unknown[1] = true;
        return;
    }
    wide_int cost = cost_of(fit, priced->minutes);
    account->costs[1] += cost;
    usage_by_instance_add(work->usage[1], fit, priced->minutes, cost);
}

static void add_priced(struct estimate *estimate, struct priced_job *priced, struct fit fit)
{
    const struct cloud_job *job = priced->job;
    priced->minutes = (job->elapsed_seconds + MINUTE_SECONDS - 1) / MINUTE_SECONDS;
    priced->count = fit.count;
    priced->cost = cost_of(fit, priced->minutes);
    priced->instance =
        usage_by_instance_add(estimate->work->usage[0], fit, priced->minutes, priced->cost);
    add_totals(&estimate->by_state[job->state],
               &(struct job_totals){
                   .jobs = 1,
                   .minutes = priced->minutes,
                   .cpus = priced->demand.cpus,
                   .memory = priced->demand.memory,
                   .largest_memory = priced->demand.memory,
                   .densest = priced->demand,
                   .cost = priced->cost,
                   .larger_jobs = fit.is_larger,
                   .more_node_jobs = fit.count > priced->demand.nodes,
               });
    estimate->requested_memory_jobs += job->measured.step_kb == 0 && job->requested_kb > 0;
    estimate->unknown_memory_jobs += priced->demand.memory == 0;
    estimate->restricted_jobs += fit.instance->is_restricted;
    estimate->split_task_jobs += priced->demand.task_mb > fit.instance->memory_mb;
    estimate->idle_gpu_jobs += job->gpus == 0 && fit.instance->gpus > 0;

    struct account_totals *account = account_of(estimate, job->account);
    account->jobs++;
    account->costs[0] += priced->cost;
    add_charge(estimate->work, account, job);
    if (estimate->work->fitters[1])
        add_comparison(estimate->work, account, priced);
    if (estimate->options.visit)
        estimate->options.visit(estimate->options.context, priced);
}

static const char *why_nothing_fits(const struct catalog *catalog, const struct cloud_job *job)
{
    for (size_t i = 0; i < catalog->count; i++)
        if (job->gpus == 0 || catalog->instances[i].gpus > 0)
            return "one of its tasks used more memory than any instance for it has";
    return "the catalogue has no instance with a GPU";
}

/* Returns NULL, or why the job has no price. */
static const char *price_job(struct estimate *estimate, const struct cloud_job *job)
{
    struct priced_job priced = {.job = job};
    if (job->state >= RUN_PENDING)
        return job->state == RUN_PENDING ? "it is still pending" : "it has not ended";
    if (job->never_started)
        return "it never started";
    if (job->cpus == 0)
        return "it has no CPUs";
    if (!fit_demand(estimate->options.rule, job, &priced.demand))
        return "its size or its time is too large to be real";
    struct fit fit = fitter_fit(estimate->work->fitters[0], &priced.demand);
    if (!fit.instance)
        return why_nothing_fits(estimate->options.catalogs[0], job);
    add_priced(estimate, &priced, fit);
    return NULL;
}

static void add_job(void *context, const struct cloud_job *job)
{
    struct estimate *estimate = context;
    const struct estimate_options *options = &estimate->options;
    estimate->jobs_seen++;
    estimate->ended_jobs_seen += job->state < RUN_PENDING && !job->never_started;
    if (!selection_has_account(&options->selection, options->snapshot, job->account) ||
        !selection_has_user(&options->selection, job->user))
        return;
    if (!options->include_failed && job->state != RUN_COMPLETED && job->state < RUN_PENDING) {
        estimate->left_out_failed++;
        return;
    }
    const char *problem = price_job(estimate, job);
    if (problem)
        add_unpriced(estimate, job->line, job->id, problem);
}

struct job_sink estimate_sink(struct estimate *estimate)
{
    return (struct job_sink){add_job, reject_row, estimate};
}

static int compare_accounts(const void *left, const void *right)
{
    return strcmp(((const struct account_totals *)left)->account,
                  ((const struct account_totals *)right)->account);
}

static int compare_lines(const void *left_item, const void *right_item)
{
    const struct unpriced_rows *left = left_item;
    const struct unpriced_rows *right = right_item;
    if (left->first_line != right->first_line)
        return left->first_line < right->first_line ? -1 : 1;
    return strverscmp(left->id, right->id);
}

void estimate_finish(struct estimate *estimate)
{
    for (size_t state = 0; state < RUN_STATE_COUNT; state++)
        add_totals(&estimate->total, &estimate->by_state[state]);
    if (estimate->account_count > 0)
        qsort(estimate->accounts, estimate->account_count, sizeof *estimate->accounts,
              compare_accounts);
    if (estimate->unpriced_entry_count > 0)
        qsort(estimate->unpriced, estimate->unpriced_entry_count, sizeof *estimate->unpriced,
              compare_lines);
    for (size_t i = 0; i < ESTIMATE_CATALOGS && estimate->work->usage[i]; i++)
        estimate->instances[i] =
            usage_by_instance_list(estimate->work->usage[i], &estimate->instance_counts[i]);
}

struct ratio cost_money(const struct currency *currency, struct ratio cost)
{
    return ratio_round(ratio_divide(cost, ratio_whole(COST_SCALE)), currency->decimals, ROUND_UP);
}

struct ratio account_charged_minutes(const struct account_totals *totals)
{
    if (totals->is_charge_unknown)
        return RATIO_NONE;
    return ratio_of(totals->charged, (wide_int)MINUTE_SECONDS * FACTOR_SCALE);
}

struct ratio estimate_cost(const struct estimate *estimate, size_t catalog)
{
    wide_int cost = 0;
    for (size_t i = 0; i < estimate->account_count; i++) {
        if (estimate->accounts[i].is_cost_unknown[catalog])
            return RATIO_NONE;
        cost += estimate->accounts[i].costs[catalog];
    }
    return ratio_whole(cost);
}
