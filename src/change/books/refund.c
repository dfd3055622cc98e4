/* The plans that give jobs' charges back, or move them to another account. */
#include "base/clock.h"
#include "change/books/credits.h"
#include "rules/permission.h"
#include "rules/usage.h"

struct refund {
    struct bookkeeping books;
    struct credits credits;
    const struct refund_request *request;
    struct ratio share;          /* invalid for all that is left */
    const struct holder *target; /* of a recharge; else NULL */
    size_t passed_over_count;
    struct error first_passed_over;
    size_t unsure_factor_count;
};

/* What is known of one run before anything is posted. */
struct claim {
    const struct job_run *run;
    const struct holder *account;
    struct charged_rows rows;
    double seconds; /* with the UsageFactor of its time */
    struct ratio cost;
    struct ratio share;
};

static enum status find_seconds(struct refund *refund, struct claim *claim, struct error *error)
{
    const struct job_run *run = claim->run;
    const struct holder *qos = claim->rows.qos;
    claim->seconds = (double)(run->end_time - run->start_time);
    struct span_list spans;
    if (!qos)
        return STATUS_OK;
    if (credits_spans(&refund->credits, qos, &spans, error) != STATUS_OK)
        return STATUS_FAILED;

    const char *tres = config_rate(refund->books.priced->config, refund->books.snapshot, qos).tres;
    const double minutes = (double)tres_list_count(run->allocated, tres) * claim->seconds / 60;
    const struct past_factor past =
        past_charge_factor(spans, run->start_time, minutes, usage_factor_of_qos(qos));
    claim->seconds *= past.factor;
    refund->unsure_factor_count += past.is_unsure;
    return STATUS_OK;
}

/* Where no row can keep books, a refund is a credit on the statement, and any job will do. */
static bool is_older_than_books(const struct refund *refund, const struct claim *claim)
{
    const struct holder *keeper = budget_holder_of(refund->books.snapshot, claim->account);
    const struct book *keepers_book = holder_book(keeper);
    if (keeper != claim->account && keeper != claim->rows.qos && book_is_open(keepers_book) &&
        keepers_book->opened_at > claim->run->end_time)
        return true;

    bool needs_books = false;
    for (size_t i = 0; i < claim->rows.count; i++) {
        const struct holder *holder = claim->rows.holders[i];
        const struct book *book = holder_book(holder);
        struct error cause;
        if (book_is_open(book) && book->opened_at <= claim->run->end_time)
            return false;
        needs_books = needs_books ||
                      follow_check_counter(refund->books.snapshot, refund->books.priced->config,
                                           holder, &cause) == STATUS_OK;
    }
    return needs_books;
}

/* Fails with why this run cannot be refunded, whatever the books say. */
static enum status check_run(const struct refund *refund, const struct claim *claim,
                             struct error *error)
{
    const struct job_run *run = claim->run;
    if (!run->end_time)
        return fail(error, "job %s is still %s", run->label,
                    run->start_time ? "running" : "waiting");
    if (!run->start_time || run->end_time <= run->start_time)
        return fail(error, "job %s never ran, and cost nothing", run->label);
    /* The end of a short job can reach slurmdbd some seconds before its start, which has its QOS.
     */
    if (!*run->qos && run->end_time > refund->books.snapshot->cluster.taken_at - MINUTE_SECONDS)
        return fail(error, "the record of job %s is not complete yet; try again in a minute",
                    run->label);
    if (!claim->account)
        return fail(error, "the account of job %s, %s, has been deleted", run->label, run->account);
    if (claim->account == refund->target)
        return fail(error, "job %s is charged to %s already", run->label, run->account);
    return STATUS_OK;
}

static enum status check_claim(const struct refund *refund, struct claim *claim,
                               struct ratio given_back, const struct rate *rate,
                               struct error *error)
{
    const char *label = claim->run->label;
    const struct ratio remaining = ratio_subtract(ratio_whole(1), given_back);
    const struct short_text percent =
        ratio_text_trimmed(ratio_multiply(given_back, ratio_whole(100)), 0, 4);
    claim->share = ratio_is_valid(refund->share) ? refund->share : remaining;
    if (claim->seconds <= 0)
        return fail(error, "job %s ran in a free QOS, and cost nothing", label);
    if (is_older_than_books(refund, claim))
        return fail(
            error,
            "job %s ended before the books were opened, so what it was charged is not known; "
            "at today's rate it is %s, for budgettop charge --credit",
            label, rate_text(rate, claim->cost).text);
    if (ratio_sign(remaining) <= 0 || ratio_compare(claim->share, remaining) > 0)
        return fail(error,
                    "%s%% of job %s has been refunded or recharged, and 100%% is the most; undo "
                    "takes that back",
                    percent.text, label);
    return STATUS_OK;
}

static bool has_row(const struct charged_rows *rows, const struct holder *holder)
{
    for (size_t i = 0; i < rows->count; i++) {
        if (rows->holders[i] == holder)
            return true;
    }
    return false;
}

/* A recharge leaves each QOS as it is, except the one that stands for the account. */
static void keep_account_rows(const struct snapshot *snapshot, const struct holder *account,
                              bool adds_keeper, struct charged_rows *rows)
{
    const struct holder *keeper = budget_holder_of(snapshot, account);
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        if (rows->holders[i]->key.kind != HOLDER_QOS || rows->holders[i] == keeper)
            rows->holders[kept++] = rows->holders[i];
    }
    rows->count = kept;
    if (adds_keeper && !has_row(rows, keeper) && kept < MOST_CHARGED_HOLDERS)
        rows->holders[rows->count++] = keeper;
}

/* A row that is above both accounts keeps the charge. */
static enum status credit_rows(struct refund *refund, const struct job_run *run,
                               const struct charged_rows *rows, const struct charged_rows *others,
                               double seconds, struct error *error)
{
    for (size_t i = 0; i < rows->count; i++) {
        if (!has_row(others, rows->holders[i]) &&
            credits_add_run(&refund->credits, rows->holders[i], run, seconds, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    return STATUS_OK;
}

static void post_job(struct refund *refund, const struct holder *account, const struct job_run *run,
                     struct ratio share, struct ratio amount)
{
    struct posting job =
        posting_blank(POSTING_JOB, budget_holder_of(refund->books.snapshot, account)->name);
    job.text = run->label;
    job.period_starts = run->start_time;
    job.share = share;
    job.amount = amount;
    draft_post(&refund->books.draft, job);
}

static enum status grant_claim(struct refund *refund, struct claim *claim, struct error *error)
{
    const struct snapshot *snapshot = refund->books.snapshot;
    const double seconds = claim->seconds * ratio_to_double(claim->share);
    struct charged_rows target_rows = {.count = 0};
    post_job(refund, claim->account, claim->run, claim->share,
             ratio_multiply(claim->cost, claim->share));

    if (refund->target) {
        struct job_run moved = *claim->run;
        struct ratio value;
        moved.account = refund->target->name;
        charged_rows_of(snapshot, &moved, &target_rows);
        keep_account_rows(snapshot, refund->target, true, &target_rows);
        keep_account_rows(snapshot, claim->account, false, &claim->rows);
        if (credit_rows(refund, claim->run, &target_rows, &claim->rows, -seconds, error) !=
                STATUS_OK ||
            credits_value_of_run(&refund->credits, budget_holder_of(snapshot, refund->target),
                                 claim->run, -seconds, &value, error) != STATUS_OK)
            return STATUS_FAILED;
        post_job(refund, refund->target, claim->run, ratio_whole(0), value);
    }
    return credit_rows(refund, claim->run, &claim->rows, &target_rows, seconds, error);
}

static enum status pass_over(struct refund *refund, const struct error *cause)
{
    if (refund->passed_over_count++ == 0)
        refund->first_passed_over = *cause;
    return STATUS_OK;
}

static enum status add_run(struct refund *refund, const struct job_run *run, struct error *error)
{
    struct bookkeeping *books = &refund->books;
    struct claim claim = {.run = run,
                          .account = snapshot_find_holder(books->snapshot, run->account)};
    const bool is_named = refund->request->runs->is_named;
    if (check_run(refund, &claim, error) != STATUS_OK)
        return is_named && !run->end_time ? STATUS_FAILED : pass_over(refund, error);

    const struct holder *payer = budget_holder_of(books->snapshot, claim.account);
    const struct rate rate = config_rate(books->priced->config, books->snapshot, payer);
    struct ratio given_back;
    charged_rows_of(books->snapshot, run, &claim.rows);
    if (permission_check_limit(books->snapshot, claim.account, error) != STATUS_OK ||
        find_seconds(refund, &claim, error) != STATUS_OK ||
        credits_value_of_run(&refund->credits, payer, run, claim.seconds, &claim.cost, error) !=
            STATUS_OK ||
        journal_job_share(refund->request->journal, books->snapshot->cluster.name, run->label,
                          run->start_time, &given_back, error) != STATUS_OK)
        return STATUS_FAILED;
    if (check_claim(refund, &claim, given_back, &rate, error) != STATUS_OK)
        return pass_over(refund, error);

    struct arena *arena = &books->plan->arena;
    *APPEND(books->plan->job_rows, books->plan->job_row_count) = (struct job_row){
        arena_text(arena, run->label),
        arena_text(arena, run->user),
        claim.account->name,
        arena_text(arena, run->state),
        run->end_time,
        rate,
        claim.cost,
        ratio_multiply(claim.cost, claim.share),
        run->is_edited,
    };
    return grant_claim(refund, &claim, error);
}

static enum status read_request(struct refund *refund, struct error *error)
{
    const struct refund_request *request = refund->request;
    const struct snapshot *snapshot = refund->books.snapshot;
    if (request->percent &&
        amount_parse_share(request->percent, "--percent", &refund->share, error) != STATUS_OK)
        return STATUS_FAILED;
    if (request->percent && ratio_sign(refund->share) == 0)
        return fail(error, "--percent 0 would give nothing back");
    if (!snapshot->policy.is_known)
        return follow_check_counter(snapshot, refund->books.priced->config, snapshot->holders,
                                    error);
    if (!request->to_account)
        return STATUS_OK;
    if (snapshot_resolve_holder(snapshot, request->to_account, &refund->target, error) != STATUS_OK)
        return STATUS_FAILED;
    if (refund->target->key.kind != HOLDER_ACCOUNT)
        return fail(error, "jobs are recharged to an account, which %s is not",
                    refund->target->name);
    return permission_check_limit(snapshot, refund->target, error);
}

static void add_notes(struct refund *refund)
{
    struct plan *plan = refund->books.plan;
    size_t edited_count = 0;
    for (size_t i = 0; i < plan->job_row_count; i++)
        edited_count += plan->job_rows[i].is_edited;
    if (edited_count > 0)
        plan_add_note(
            plan, LINE_WARNING,
            "%zu job record%s edited after the job ran, and may say more than was charged.",
            edited_count, edited_count == 1 ? " was" : "s were");
    if (refund->unsure_factor_count > 0)
        plan_add_note(plan, LINE_WARNING,
                      "A UsageFactor changed around the time of %zu job%s; the cost has the one "
                      "that fits the counter.",
                      refund->unsure_factor_count, text_plural(refund->unsure_factor_count));
    if (refund->passed_over_count > 0)
        plan_add_note(plan, LINE_WARNING, "%zu passed over%s %s.", refund->passed_over_count,
                      refund->passed_over_count > 1 ? ", such as:" : ":",
                      refund->first_passed_over.message);
}

static enum status add_runs(struct refund *refund, struct error *error)
{
    const struct run_list *runs = refund->request->runs;
    struct plan *plan = refund->books.plan;
    for (size_t i = 0; i < runs->count; i++) {
        if (add_run(refund, &runs->items[i], error) != STATUS_OK)
            return STATUS_FAILED;
    }
    if (plan->job_row_count == 0 && runs->is_named)
        return fail(error, "%s", refund->first_passed_over.message);
    add_notes(refund);

    const size_t count = plan->job_row_count;
    if (refund->target)
        bookkeeping_set_title(&refund->books, "Recharge %zu job%s to %s", count, text_plural(count),
                              refund->target->name);
    else
        bookkeeping_set_title(&refund->books, "Refund %zu job%s", count, text_plural(count));
    return credits_post(&refund->credits, error);
}

enum status plan_refund(struct books_inputs inputs, const struct refund_request *request,
                        struct plan **plan, struct error *error)
{
    const enum change_action action = request->to_account ? CHANGE_RECHARGE : CHANGE_REFUND;
    struct refund refund = {.request = request};
    refund.credits = (struct credits){.books = &refund.books, .journal = request->journal};
    enum status status = bookkeeping_begin(&refund.books, inputs, action, error);
    if (status == STATUS_OK)
        status = read_request(&refund, error);
    if (status == STATUS_OK)
        status = add_runs(&refund, error);
    status = bookkeeping_end(&refund.books, status, plan, error);
    credits_free(&refund.credits);
    return status;
}
