/* budgettop jobs: running and ended jobs, with their cost. */
#include "cli/commands/jobs/jobs.h"

#include "base/clock.h"
#include "base/counts.h"
#include "base/zone.h"
#include "cli/commands/dates.h"
#include "cli/commands/run_choice.h"
#include "cli/progress.h"

struct jobs_run {
    const struct priced_snapshot *priced;
    struct selection selection;
    struct run_filter filter;
    bool is_waste;
    enum run_order order;
    bool is_reversed;

    struct run_costs *costs;
    struct progress_line progress;
    uint64_t count;
    struct run_store store;
    struct waste waste;
};

static enum status read_order(const struct session *session, struct jobs_run *jobs,
                              struct error *error)
{
    const char *typed = session_value_or(session, "sort", "id");
    jobs->is_reversed = *typed == '-';
    while (run_order_words[jobs->order] &&
           !text_equal_caseless(typed + jobs->is_reversed, run_order_words[jobs->order]))
        jobs->order++;
    if (!run_order_words[jobs->order])
        return fail_usage(
            error, "--sort takes cost, time, start, end, id, user, account or state, not '%s'",
            typed);
    if (jobs->is_waste && session_has(session, "sort"))
        return fail_usage(error, "--waste lists those who wasted most first, and takes no --sort");
    return STATUS_OK;
}

/* By default, the month of the last day. Jobs that are named are found whenever they ran. */
static enum status read_range(const struct session *session, struct jobs_run *jobs,
                              struct error *error)
{
    const int64_t after_now = jobs->priced->snapshot->cluster.taken_at + 1;
    struct time_range *range = &jobs->filter.range;
    if (session_has(session, "month")) {
        const struct zone_scope zone = zone_enter(jobs->priced->config->timezone);
        const enum status status = dates_read(session, after_now, range, error);
        zone_leave(zone);
        return status;
    }
    const enum status status = run_choice_range(session, jobs->priced->config, range, error);
    if (status != STATUS_OK || jobs->filter.job_ids)
        return status;
    if (!session_has(session, "to"))
        range->ends = after_now;
    if (!session_has(session, "from")) {
        const struct zone_scope zone = zone_enter(jobs->priced->config->timezone);
        range->starts = date_month_start(signed_smaller(range->ends, after_now) - 1, 0);
        zone_leave(zone);
    }
    if (range->starts >= after_now)
        return fail_usage(error, "--from %s is still to come", session_value(session, "from"));
    return STATUS_OK;
}

static enum status take_run(void *context, const struct job_run *run, struct error *error)
{
    (void)error;
    struct jobs_run *jobs = context;
    progress_line_show(&jobs->progress, ++jobs->count, 0);
    if (!jobs->is_waste && jobs->order != RUNS_BY_COST && jobs->order != RUNS_BY_TIME) {
        run_store_add(&jobs->store, run, 0);
        return STATUS_OK;
    }
    const struct costed_run costed = run_costs_of(jobs->costs, run);
    if (jobs->is_waste)
        waste_add(&jobs->waste, &costed);
    else
        run_store_add(&jobs->store, run,
                      jobs->order == RUNS_BY_COST ? ratio_to_double(costed.cost.value)
                                                  : (double)costed.seconds);
    return STATUS_OK;
}

static enum status read_runs(struct session *session, struct jobs_run *jobs, struct error *error)
{
    struct source *source = NULL;
    if (session_source(session, &source, error) != STATUS_OK)
        return STATUS_FAILED;
    jobs->progress = progress_line_begin("Reading jobs");
    jobs->costs = run_costs_open(source, jobs->priced);
    const enum status status =
        run_costs_each(jobs->costs, &jobs->selection, jobs->filter, take_run, jobs, error);
    run_store_sort(&jobs->store, jobs->order, jobs->is_reversed);
    waste_finish(&jobs->waste);
    progress_line_clear(&jobs->progress);
    return status;
}

static void print_heading(const struct jobs_run *jobs, bool sees_all)
{
    const struct cluster_facts *cluster = &jobs->priced->snapshot->cluster;
    const struct time_range range = jobs->filter.range;
    const struct short_text ends = range.ends == cluster->taken_at + 1
                                       ? date_text(cluster->taken_at)
                                       : date_bound_text(range.ends, true);
    if (jobs->count == 0 && jobs->filter.job_ids)
        puts("None of those jobs is among the chosen.");
    else if (jobs->count == 0)
        text_print_line(stdout, "No such job%s ran on %s from %s through %s.",
                        sees_all ? "" : " that you can see", cluster->name,
                        date_bound_text(range.starts, false).text, ends.text);
    else if (!jobs->filter.job_ids)
        text_print_line(stdout, "%s on %s from %s through %s",
                        jobs->is_waste ? "Waste" : "Jobs that ran", cluster->name,
                        date_bound_text(range.starts, false).text, ends.text);
}

static void put_heading(const struct jobs_run *jobs, bool sees_all, struct json_writer *json)
{
    const struct time_range range = jobs->filter.range;
    json_put_text(json, "cluster", jobs->priced->snapshot->cluster.name);
    json_put_text(json, "currency", jobs->priced->config->currency.code);
    json_put_text(json, "starts", range.starts ? date_time_text(range.starts).text : NULL);
    json_put_text(json, "ends", range.ends ? date_time_text(range.ends).text : NULL);
    json_put_flag(json, "sees_all", sees_all);
}

static void warn_of_gaps(const struct jobs_run *jobs, bool sees_all)
{
    if (*run_costs_accounts_problem(jobs->costs))
        session_warn("removed accounts are not known, nor priced as their own: %s",
                     run_costs_accounts_problem(jobs->costs));
    if (*run_costs_refunds_problem(jobs->costs))
        session_warn("refunds are not known, and prices are the configuration's: %s",
                     run_costs_refunds_problem(jobs->costs));
    if (!sees_all)
        session_warn(visibility_hides_jobs(jobs->priced->snapshot)
                         ? "PrivateData is set: jobs that are hidden from you are left out"
                         : "if slurmdbd.conf sets PrivateData, other people's jobs are left out");
}

static enum status print_runs(struct session *session, const struct jobs_run *jobs,
                              struct error *error)
{
    const bool sees_all =
        jobs->filter.job_ids || !run_costs_may_hide(jobs->priced->snapshot, &jobs->selection);
    const bool is_for_people = session_is_for_people(session);
    struct json_writer *json = session_json(session);
    enum status status = STATUS_OK;
    const struct zone_scope zone = zone_enter(jobs->priced->config->timezone);
    if (json)
        put_heading(jobs, sees_all, json);
    else if (is_for_people)
        print_heading(jobs, sees_all);
    if (jobs->count > 0 || !is_for_people)
        status = jobs->is_waste
                     ? jobs_print_waste(session, &jobs->waste, error)
                     : jobs_print_list(session, jobs->priced, jobs->costs, &jobs->store, error);
    zone_leave(zone);
    fflush(stdout);
    warn_of_gaps(jobs, sees_all);
    return status;
}

static enum status run_jobs(struct session *session, struct error *error)
{
    struct buffer ids = {0};
    struct jobs_run jobs = {.filter = run_choice_filter(session, &ids),
                            .is_waste = session_has(session, "waste")};
    jobs.selection = (struct selection){jobs.filter.accounts, jobs.filter.users, true};
    jobs.filter.wants_steps = jobs.is_waste;
    const struct read_request request = {
        .parts = PART_ACCOUNTS | PART_POLICY | PART_VIEWER |
                 (selection_names_any_qos(&jobs.selection) ? PART_PARTITIONS : 0)};

    enum status status = run_choice_check(session, error);
    if (status == STATUS_OK)
        status = read_order(session, &jobs, error);
    if (status == STATUS_OK)
        status = (jobs.is_waste ? jobs_check_waste_fields : jobs_check_list_fields)(session, error);
    if (status == STATUS_OK)
        status = session_read(session, &request, &jobs.priced, error);
    if (status == STATUS_OK)
        status = read_range(session, &jobs, error);
    if (status == STATUS_OK)
        status = read_runs(session, &jobs, error);
    if (status == STATUS_OK)
        status = print_runs(session, &jobs, error);
    waste_free(&jobs.waste);
    run_store_free(&jobs.store);
    run_costs_close(jobs.costs);
    buffer_free(&ids);
    return status;
}

static const struct flag flags[] = {
    {"month", 0, "MONTH", "those that ran in that month, such as 2026-11"},
    {"from", 0, "WHEN", "those that ran since then; by default the start of the last day's month"},
    {"to", 0, "WHEN", "those that ran until then; by default now"},
    {"state", 0, "STATES", "those in one of these states, such as FAILED,TIMEOUT or RUNNING"},
    {"node", 0, "NODES", "those that ran on one of these nodes"},
    {"sort", 0, "KEY", "cost, time, start, end, id, user, account or state; -KEY reverses"},
    {"waste", 0, NULL, "by user: what failed jobs cost, and idle CPUs"},
    {0},
};

const struct command command_jobs = {
    .name = "jobs",
    .operands = "[JOBID...]",
    .summary = "list running and ended jobs with their cost",
    .groups = FLAGS_SELECT | FLAGS_FORMAT,
    .flags = flags,
    .run = run_jobs,
};
