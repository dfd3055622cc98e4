#include "query/run_costs.h"

#include <stdlib.h>
#include <string.h>

#include "base/counts.h"
#include "money/books/late_usage.h"
#include "query/statement/archive.h"
#include "source/removed.h"

struct run_costs {
    struct journal *journal;
    struct priced_snapshot *restored; /* with the removed accounts */
    struct archive archive;           /* and their books */
    struct job_share *shares;         /* in order of job */
    size_t share_count;
    struct name_index first_share_of_job;
    struct error accounts_problem;
    struct error refunds_problem;
    struct arena arena;
};

struct ratio costed_run_refunded(const struct costed_run *costed)
{
    return ratio_sign(costed->returned_share) == 0
               ? costed->returned_share
               : ratio_multiply(costed->cost.value, costed->returned_share);
}

void run_total_add(struct run_total *total, const struct costed_run *costed)
{
    const struct ratio refunded = costed_run_refunded(costed);
    if (total->count++ == 0) {
        *total = (struct run_total){1, costed->cost.rate, costed->cost.value, refunded};
        return;
    }
    total->cost = ratio_add(total->cost, costed->cost.value);
    if (ratio_sign(refunded) != 0)
        total->refunded = ratio_add(total->refunded, refunded);
}

void run_totals_add(struct run_totals *totals, const struct costed_run *costed)
{
    run_total_add(rate_has_price(&costed->cost.rate) ? &totals->priced : &totals->unpriced, costed);
}

static struct short_text both_text(const struct run_totals *totals, struct ratio money,
                                   struct ratio hours)
{
    return text_short("%s%s%s",
                      ratio_is_valid(money) ? rate_text(&totals->priced.rate, money).text : "",
                      ratio_is_valid(money) && ratio_is_valid(hours) ? " and " : "",
                      ratio_is_valid(hours) ? rate_text(&totals->unpriced.rate, hours).text : "");
}

struct short_text run_totals_cost_text(const struct run_totals *totals)
{
    return both_text(totals, totals->priced.cost, totals->unpriced.cost);
}

struct short_text run_totals_refunded_text(const struct run_totals *totals)
{
    const struct ratio money = totals->priced.refunded;
    const struct ratio hours = totals->unpriced.refunded;
    return both_text(totals, ratio_sign(money) ? money : RATIO_NONE,
                     ratio_sign(hours) ? hours : RATIO_NONE);
}

struct run_costs *run_costs_open(struct source *source, const struct priced_snapshot *priced)
{
    struct run_costs *costs = memory_new(1, sizeof *costs);
    const struct snapshot *snapshot = NULL;
    struct error problem;
    if (removed_holders_restore(source, priced->snapshot, false, &snapshot, &problem) != STATUS_OK)
        costs->accounts_problem = problem;
    costs->restored = priced_snapshot_new(snapshot, priced->config);
    costs->journal = journal_open(priced->config, source);
    costs->archive =
        (struct archive){.source = source, .journal = costs->journal, .live = costs->restored};
    archive_open_books(&costs->archive);
    snapshot_release(snapshot);

    if (journal_job_shares(costs->journal, priced->snapshot->cluster.name, &costs->shares,
                           &costs->share_count, &costs->arena, &problem) != STATUS_OK)
        costs->refunds_problem = problem;
    for (size_t i = costs->share_count; i-- > 0;)
        name_index_put(&costs->first_share_of_job, costs->shares[i].job, (int32_t)i);
    return costs;
}

void run_costs_close(struct run_costs *costs)
{
    if (!costs)
        return;
    archive_close(&costs->archive);
    journal_close(costs->journal);
    priced_snapshot_free(costs->restored);
    name_index_free(&costs->first_share_of_job);
    arena_free(&costs->arena);
    free(costs);
}

const char *run_costs_accounts_problem(const struct run_costs *costs)
{
    return costs->accounts_problem.message;
}

const char *run_costs_refunds_problem(const struct run_costs *costs)
{
    return costs->refunds_problem.message;
}

static struct ratio returned_share(const struct run_costs *costs, const struct job_run *run)
{
    if (*costs->refunds_problem.message)
        return RATIO_NONE;
    struct ratio sum = ratio_whole(0);
    const int32_t first = name_index_get(&costs->first_share_of_job, run->label);
    for (size_t i = (size_t)first; first != NO_INDEX && i < costs->share_count &&
                                   text_equal(costs->shares[i].job, run->label);
         i++) {
        if (costs->shares[i].start_time == run->start_time)
            sum = ratio_add(sum, costs->shares[i].share);
    }
    return sum;
}

struct costed_run run_costs_of(struct run_costs *costs, const struct job_run *run)
{
    const int64_t ends = run->end_time ? run->end_time : costs->archive.snapshot->cluster.taken_at;
    return (struct costed_run){run, run->start_time ? signed_larger(0, ends - run->start_time) : 0,
                               past_run_cost(costs->archive.rates, run),
                               returned_share(costs, run)};
}

struct choosing {
    const struct snapshot *snapshot;
    const struct selection *with_qos; /* which Slurm cannot filter by; else NULL */
    bool takes_unstarted;
    job_run_visitor visit;
    void *context;
};

static bool counts_for_selection(const struct choosing *choosing, const struct job_run *run)
{
    struct charged_rows rows;
    charged_rows_of(choosing->snapshot, run, &rows);
    for (size_t i = 0; i < rows.count; i++) {
        if (text_list_has(choosing->with_qos->accounts, rows.holders[i]->name))
            return true;
    }
    return false;
}

static enum status take_run(void *context, const struct job_run *run, struct error *error)
{
    const struct choosing *choosing = context;
    if ((!run->start_time && !choosing->takes_unstarted) ||
        (choosing->with_qos && !counts_for_selection(choosing, run)))
        return STATUS_OK;
    return choosing->visit(choosing->context, run, error);
}

enum status run_costs_each(struct run_costs *costs, const struct selection *selection,
                           struct run_filter filter, job_run_visitor visit, void *context,
                           struct error *error)
{
    const struct snapshot *snapshot = costs->archive.snapshot;
    /* Someone who has left still has her jobs, so users' names are not checked. */
    const enum status checked =
        selection_check(&(struct selection){.accounts = selection->accounts}, snapshot, error);
    if (checked != STATUS_OK)
        return checked;

    struct choosing choosing = {snapshot, selection_names_any_qos(selection) ? selection : NULL,
                                filter.job_ids != NULL, visit, context};
    char *accounts = selection_account_filter(selection, snapshot);
    filter.accounts = *accounts ? accounts : NULL;
    filter.users = selection->users;
    const enum status status =
        run_filter_each(costs->archive.source, &filter, take_run, &choosing, error);
    free(accounts);
    return status;
}

bool run_costs_may_hide(const struct snapshot *snapshot, const struct selection *selection)
{
    if (!visibility_may_be_limited(snapshot) && !visibility_hides_jobs(snapshot))
        return false;
    if (selection->users && text_equal(selection->users, snapshot->viewer.user))
        return false;
    if (!selection->accounts)
        return true;
    char *names = text_lower(memory_copy_text(selection->accounts));
    bool may_hide = false;
    for (char *rest = names; rest && !may_hide;)
        may_hide = !snapshot_viewer_coordinates(snapshot,
                                                snapshot_find_holder(snapshot, strsep(&rest, ",")));
    free(names);
    return may_hide;
}
