#include "query/statement/closing.h"

#include <stdlib.h>

#include "base/clock.h"
#include "money/books/calendar.h"
#include "money/books/follow.h"

static enum status check_book(const struct archive *archive, const struct holder *holder,
                              struct time_range month, struct error *error)
{
    const struct snapshot *snapshot = archive->live->snapshot;
    const struct config *config = archive->live->config;
    const struct book *book = holder_book(holder);
    const struct holder *archived = snapshot_find_holder(archive->snapshot, holder->name);
    const uint32_t price_day = holder_is_root(holder) || holder_has_limit(holder)
                                   ? archive_due_price_day(archive, archived, month.ends)
                                   : 0;
    if (price_day)
        return fail(error, "the price from %s is due for %s; run budgettop sync",
                    date_day_number_text(price_day).text, holder->name);
    if (!book_is_open(book) || book->opened_at >= month.ends ||
        archive_books_end(archive, archived) != INT64_MAX)
        return STATUS_OK;

    if (book_next_event(book) && book_next_event(book) <= month.ends)
        return fail(error, "in %s, %s; run budgettop sync", holder->name,
                    calendar_due_text(snapshot, config, holder, 0).text);
    if (book->read_at >= month.ends || budget_owner_of(snapshot, holder)->key.kind == HOLDER_QOS)
        return STATUS_OK;
    if (books_synced_at(archive->snapshot) < month.ends)
        return fail(error, "its last readings are due; run budgettop sync");
    const struct rate rate = config_rate(config, snapshot, holder);
    struct error cause;
    if (holder->usage == KNOWLEDGE_KNOWN &&
        follow_used_minutes(holder, book) != book->used_minutes &&
        (follow_used_minutes(holder, book) < book->used_minutes / 2 ||
         follow_check_rate(book, &rate, &cause) != STATUS_OK))
        return fail(error, "sync has had to leave %s alone since %s; budgettop doctor says why",
                    holder->name, date_text(book->read_at).text);
    return STATUS_OK;
}

enum status closing_check_viewer(const struct snapshot *snapshot, struct error *error)
{
    const enum role role = snapshot->viewer.role;
    if (role == ROLE_USER || role == ROLE_COORDINATOR || !snapshot_find_holder(snapshot, "root"))
        return fail(error, "%s may not close a month: that takes an operator or an administrator",
                    snapshot->viewer.user);
    return STATUS_OK;
}

enum status closing_check_month(const struct archive *archive, struct time_range month,
                                struct error *error)
{
    const struct snapshot *snapshot = archive->live->snapshot;
    enum status status = STATUS_OK;
    if (month.starts > snapshot->cluster.taken_at)
        status = fail(error, "it is not over yet, and has not even begun");
    else if (month.ends > snapshot->cluster.taken_at)
        status = fail(error, "it is not over yet; --dry-run --so-far shows it as it stands");
    for (size_t i = 0; status == STATUS_OK && i < snapshot->holder_count; i++)
        status = check_book(archive, &snapshot->holders[i], month, error);
    return status == STATUS_OK
               ? STATUS_OK
               : fail_within(error, "%s cannot be closed", date_month_text(month.starts).text);
}

static void note_payers(struct billing *billing, const struct movements *movements,
                        struct account_month *month)
{
    const struct grant_list grants = movements->book->grants;
    struct payer *payers = arena_new(billing->arena, grants.count, sizeof *payers);
    for (size_t i = 0; i < grants.count; i++) {
        const struct ratio paid = movements_usage(movements, grants.items[i].name);
        if (ratio_sign(paid) > 0)
            payers[month->payer_count++] =
                (struct payer){arena_text(billing->arena, grants.items[i].name),
                               arena_text(billing->arena, grants.items[i].terms.code), paid};
    }
    /* With no usage to go by, a credit goes to the grant that would have paid. */
    const struct grant *next = ledger_next_payer(movements->book);
    if (month->payer_count == 0 && *next->terms.code)
        payers[month->payer_count++] =
            (struct payer){arena_text(billing->arena, next->name),
                           arena_text(billing->arena, next->terms.code), ratio_whole(1)};
    month->payers = payers;
}

/* Keeps the little of an account's books that its tally and its sub-accounts need. */
static enum status prepare_account(struct billing *billing, const struct holder *account,
                                   struct error *error)
{
    const struct archive *archive = billing->archive;
    struct account_month *month = &billing->accounts[snapshot_position(archive->snapshot, account)];
    const struct holder *budget = archive_budget_holder(archive, account, billing->month);
    struct arena past = {0};
    struct movements movements;
    const enum status status =
        archive_movements(archive, budget, billing->month, &movements, &past, error);
    const struct book *book = movements.book;

    month->tally = usage_tally_begin(archive, account, budget, &movements);
    month->first_rate = past_rate_at(archive->rates, budget, billing->month.starts).rate;
    month->last_rate = past_rate_at(archive->rates, budget, billing->month.ends - 1).rate;
    if (book) {
        const bool has_moved =
            budget == account && !text_equal(movements.first_parent, account->parent_account);
        const struct holder *left =
            has_moved ? snapshot_find_holder(archive->snapshot, movements.first_parent) : NULL;
        month->has_own_counter = !has_moved && budget == account;
        if (left)
            billing->accounts[snapshot_position(archive->snapshot, left)].has_lost_child = true;
        note_payers(billing, &movements, month);
    }
    movements_free(&movements);
    arena_free(&past);
    return status;
}

static void note_oddity(struct closing *closing, enum oddity_kind kind,
                        const struct statement *statement, const char *figure)
{
    struct oddity *oddity = &closing->oddities[kind];
    if (oddity->count < CLOSING_MOST_NAMED)
        oddity->named[oddity->count] = arena_format(
            &closing->arena, "%s%s%s", statement->holder->name, *figure ? " " : "", figure);
    oddity->count++;
}

static void note_amount(struct closing *closing, enum oddity_kind kind,
                        const struct statement *statement, struct ratio amount)
{
    if (ratio_sign(statement_rounded(statement, amount)) != 0)
        note_oddity(closing, kind, statement, rate_text(&statement->rate, amount).text);
}

static void note_oddities(struct closing *closing, const struct statement *statement,
                          struct bill_lines bill)
{
    struct ratio adjusted = ratio_whole(0);
    for (size_t i = 0; i < statement->movements.count; i++) {
        const struct movement *movement = &statement->movements.items[i];
        if (movement->kind >= MOVED_BY_EDIT && movement->kind <= MOVED_BY_RATE)
            adjusted = ratio_add(adjusted, movement->amount);
    }
    note_amount(closing, ODD_ADJUSTMENT, statement, adjusted);

    struct ratio uncoded = ratio_whole(0);
    for (size_t i = 0; i < bill.count; i++)
        uncoded = *bill.items[i].code ? uncoded : ratio_add(uncoded, bill.items[i].amount);
    note_amount(closing, ODD_NO_CODE, statement, uncoded);
    if (bill.count > 0 && !rate_has_price(&statement->rate))
        note_oddity(closing, ODD_NO_PRICE, statement, "");
    const uint64_t unweighted_seconds = statement_unweighted_seconds(statement, false);
    if (unweighted_seconds > 0)
        note_oddity(
            closing, ODD_NO_WEIGHTS, statement,
            text_short("(%s CPU-hours)",
                       ratio_text_grouped(ratio_of(unweighted_seconds, HOUR_SECONDS), 1).text)
                .text);
    if (statement->tally.edited_count > 0)
        note_oddity(closing, ODD_EDITED_RECORDS, statement,
                    text_short("(%zu)", statement->tally.edited_count).text);
    if (statement->has_estimates && bill.count > 0)
        note_oddity(closing, ODD_ESTIMATE, statement, "");

    const struct ratio unexplained =
        ratio_larger(statement->unexplained, ratio_negate(statement->unexplained));
    const struct ratio rounding = ratio_add(rate_value(&statement->rate, ratio_whole(2)),
                                            ratio_of(statement->tally.lines.count, 100));
    if (ratio_compare(unexplained,
                      ratio_add(rounding, ratio_divide(statement->usage, ratio_whole(100)))) > 0)
        note_amount(closing, ODD_UNEXPLAINED, statement, statement->unexplained);
}

static void add_posting(struct closing *closing, struct posting posting, struct time_range month)
{
    posting.period_starts = month.starts;
    posting.period_ends = month.ends;
    schema_adopt(&schema_posting, &posting, &closing->arena);
    *APPEND(closing->postings, closing->posting_count) = posting;
}

static bool is_blank(const struct statement *statement)
{
    return statement->tally.lines.count == 0 && statement->movements.count == 0;
}

static enum status close_account(struct closing *closing, struct billing *billing,
                                 const struct holder *account, struct error *error)
{
    const struct archive *archive = billing->archive;
    struct usage_tally *tally =
        &billing->accounts[snapshot_position(archive->snapshot, account)].tally;
    struct posting posting = posting_blank(POSTING_MONTH, account->name);
    struct statement statement;
    struct ratio unbilled;
    enum status status = statement_begin(archive, account, billing->month, NULL, &statement, error);
    statement.tally = *tally;
    *tally = (struct usage_tally){0};
    if (status == STATUS_OK) {
        statement_finish(archive, &statement);
        status = bill_account(billing, &statement, &posting.bill, &unbilled, error);
    }
    if (status == STATUS_OK && !(archive_is_removed(archive, account) && is_blank(&statement))) {
        posting.text = statement.tally.budget->name;
        posting.terms.code = statement.code;
        posting.zone = archive->live->config->timezone ? archive->live->config->timezone : "";
        posting.tres = statement.rate.tres;
        posting.price = statement.rate.price;
        posting.currency = statement.rate.currency->code;
        posting.usage = statement.tally.lines;
        add_posting(closing, posting, billing->month);
        note_oddities(closing, &statement, posting.bill);
        note_amount(closing, ODD_UNBILLED, &statement, unbilled);
    }
    statement_free(&statement);
    return status;
}

/* It meets the closed months on either side, though the site's time zone may have been changed
 * since. */
static struct time_range fitted_month(const struct archive *archive, struct time_range month)
{
    const char *cluster = archive->snapshot->cluster.name;
    struct arena arena = {0};
    struct posting_list before;
    struct posting_list after;
    struct error unreadable;
    (void)journal_month(archive->journal, cluster, date_month_start(month.starts, -1), "root",
                        &before, &arena, &unreadable);
    (void)journal_month(archive->journal, cluster, month.ends, "root", &after, &arena, &unreadable);
    month.starts = before.count > 0 ? before.items->period_ends : month.starts;
    month.ends = after.count > 0 ? after.items->period_starts : month.ends;
    arena_free(&arena);
    return month;
}

enum status closing_read(const struct archive *archive, struct time_range month,
                         struct closing *closing, struct error *error)
{
    const struct snapshot *snapshot = archive->snapshot;
    *closing = (struct closing){0};
    if (*archive->books_problem.message)
        return fail(error, "%s cannot be closed: the books cannot be read: %s",
                    date_month_text(month.starts).text, archive->books_problem.message);
    month = fitted_month(archive, month);

    struct arena scratch = {0};
    struct billing billing = {archive, month,
                              arena_new(&scratch, snapshot->holder_count, sizeof *billing.accounts),
                              &scratch};
    struct usage_tally **tallies = NULL;
    size_t count = 0;
    enum status status = STATUS_OK;
    for (size_t i = 0; status == STATUS_OK && i < snapshot->holder_count; i++) {
        if (snapshot->holders[i].key.kind != HOLDER_ACCOUNT)
            continue;
        status = prepare_account(&billing, &snapshot->holders[i], error);
        *APPEND(tallies, count) = &billing.accounts[i].tally;
    }
    if (status == STATUS_OK)
        status = usage_read(archive, month, tallies, count, error);
    /* Sub-accounts come after their parent, and must be billed first. */
    for (size_t i = count; i-- > 0;) {
        if (status == STATUS_OK)
            status = close_account(closing, &billing, tallies[i]->holder, error);
        usage_tally_free(tallies[i]);
    }
    add_posting(closing, posting_blank(POSTING_CLOSE, "root"), month);
    free((void *)tallies);
    arena_free(&scratch);
    return status;
}

void closing_free(struct closing *closing)
{
    free(closing->postings);
    arena_free(&closing->arena);
    *closing = (struct closing){0};
}
