/* Gathers what a statement is made of: the books' movements, and usage lines old and new. */
#include "query/statement/statement.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/counts.h"
#include "money/books/calendar.h"
#include "money/prices.h"
#include "rules/visibility.h"

static struct rate stored_rate(const struct archive *archive, const char *tres, const char *code,
                               struct ratio price, struct arena *arena)
{
    const struct currency *configured = &archive->live->config->currency;
    struct currency *currency = arena_copy(arena, configured, 1, sizeof *currency);
    if (*code && !text_equal(code, configured->code) && !currency_from_code(code, currency))
        *currency = *configured;
    return (struct rate){tres, price, ratio_whole(1), currency};
}

static void note_what_may_change(const struct archive *archive, const struct holder *budget,
                                 struct statement *statement)
{
    const struct snapshot *snapshot = archive->snapshot;
    const struct book *book = holder_book(budget);
    const int64_t ends = statement->range.ends;
    const int64_t event = book_is_open(book) ? book_next_event(book) : 0;
    if (event && event <= ends && !archive_is_removed(archive, budget))
        statement->due = arena_text(
            &statement->arena, calendar_due_text(snapshot, archive->live->config, budget, 0).text);
    else if (!statement->has_books &&
             archive_due_price_day(archive, budget,
                                   signed_smaller(ends, snapshot->cluster.taken_at)))
        statement->due = "a new price is due";
    if (*statement->due || ends > snapshot->cluster.taken_at ||
        (statement->has_books && ends > books_synced_at(archive->snapshot)))
        statement->taken_at = snapshot->cluster.taken_at;
    statement->hides_jobs =
        visibility_hides_jobs(snapshot) &&
        !visibility_includes(snapshot, statement->holder->key.account, statement->holder->key.user);
}

/* Where books are kept, a refund is posted to every account above the job's. Elsewhere it is not.
 */
static enum status add_refunds_below(const struct archive *archive, struct statement *statement,
                                     struct error *error)
{
    const struct holder *top = statement->holder;
    enum status status = STATUS_OK;
    for (const struct holder *below = top + 1;
         status == STATUS_OK && below < archive->snapshot->holders + top->subtree_end; below++) {
        if (below->key.kind != HOLDER_ACCOUNT || !holder_book(below))
            continue;
        struct arena past = {0};
        struct movements found;
        status = archive_movements(archive, archive_budget_holder(archive, below, statement->range),
                                   statement->range, &found, &past, error);
        for (size_t i = 0; i < found.count; i++) {
            struct movement job = found.items[i];
            if (job.kind != MOVED_NOTHING_FOR_JOB)
                continue;
            job.text = arena_text(&statement->arena, job.text);
            *APPEND(statement->movements.items, statement->movements.count) = job;
        }
        movements_free(&found);
        arena_free(&past);
    }
    return status;
}

static void take_stored(const struct posting *month, struct statement *statement)
{
    struct buffer codes = {0};
    for (size_t i = 0; i < month->bill.count; i++) {
        size_t first = 0;
        while (!text_equal(month->bill.items[first].code, month->bill.items[i].code))
            first++;
        if (first == i && *month->bill.items[i].code) {
            buffer_separate(&codes, ", ");
            buffer_add_text(&codes, month->bill.items[i].code);
        }
    }
    statement->billed_codes = arena_text(&statement->arena, buffer_text(&codes));
    statement->zone = *month->zone ? arena_text(&statement->arena, month->zone) : NULL;
    buffer_free(&codes);
    for (size_t i = 0; i < month->usage.count; i++)
        usage_tally_add(&statement->tally, &month->usage.items[i]);
}

enum status statement_begin(const struct archive *archive, const struct holder *holder,
                            struct time_range range, const struct posting *closed,
                            struct statement *statement, struct error *error)
{
    const struct snapshot *snapshot = archive->snapshot;
    const struct holder *budget = closed ? snapshot_find_holder(snapshot, closed->text) : NULL;
    if (closed)
        range = (struct time_range){closed->period_starts, closed->period_ends};
    budget = budget ? budget : archive_budget_holder(archive, holder, range);
    *statement = (struct statement){
        .cluster = snapshot->cluster.name,
        .holder = holder,
        .code = closed ? closed->terms.code
                       : config_contact(archive->live->config, snapshot, holder).code,
        .range = range,
        .is_closed = closed != NULL,
        .due = "",
        .billed_codes = "",
        .books_problem = archive->books_problem.message,
    };
    if (archive_movements(archive, budget, range, &statement->movements, &statement->arena,
                          error) != STATUS_OK)
        return STATUS_FAILED;

    const struct book *book = statement->movements.book;
    statement->has_books = book != NULL;
    statement->books_start = book ? statement->movements.starts : INT64_MAX;
    statement->has_balance = book && statement->movements.has_balance;
    statement->tally = usage_tally_begin(archive, holder, budget, &statement->movements);
    if (book)
        statement->rate =
            stored_rate(archive, book->tres, book->currency, book->price, &statement->arena);
    else if (closed)
        statement->rate =
            stored_rate(archive, closed->tres, closed->currency, closed->price, &statement->arena);
    else
        statement->rate = past_rate_at(archive->rates, budget, range.ends - 1).rate;

    if (closed)
        take_stored(closed, statement);
    else
        note_what_may_change(archive, budget, statement);
    statement->own_movement_count = statement->movements.count;
    return book ? STATUS_OK : add_refunds_below(archive, statement, error);
}

/* NULL unless the month that starts then is closed, and has lines for the holder's account. */
static const struct posting *closed_month(const struct archive *archive,
                                          const struct holder *holder, int64_t starts,
                                          struct arena *arena)
{
    struct posting_list found = {0};
    struct error unreadable;
    if (holder->key.kind != HOLDER_QOS && starts == date_month_start(starts, 0) &&
        starts < archive_closed_until(archive))
        (void)journal_month(archive->journal, archive->snapshot->cluster.name, starts,
                            holder->key.account, &found, arena, &unreadable);
    return found.count > 0 ? found.items : NULL;
}

/* A user's lines are among her account's. False if they cannot stand in for her job records. */
static bool add_stored_lines(const struct posting *month, struct statement *statement)
{
    const struct holder_key *key = &statement->holder->key;
    if (!month || (key->kind == HOLDER_USER && statement->books_start > month->period_starts &&
                   statement->books_start < month->period_ends))
        return false;
    for (size_t i = 0; i < month->usage.count; i++) {
        struct usage_line line = month->usage.items[i];
        line.is_outside_books =
            month->period_ends <= statement->books_start ||
            (line.is_outside_books &&
             (key->kind == HOLDER_ACCOUNT || statement->books_start > month->period_starts));
        if (key->kind == HOLDER_ACCOUNT ||
            (text_equal(line.user, key->user) &&
             (!*key->partition || text_equal(line.partition, key->partition))))
            usage_tally_add(&statement->tally, &line);
    }
    return true;
}

/* Closed months have their lines stored. The time between them is read from job records. */
static enum status read_usage(const struct archive *archive, struct statement *statement,
                              struct error *error)
{
    struct usage_tally *const tally = &statement->tally;
    struct time_range unread = statement->range;
    for (int64_t starts = unread.starts; starts < archive_closed_until(archive);) {
        const int64_t ends = date_month_start(starts, 1);
        if (ends > statement->range.ends)
            break;
        if (add_stored_lines(closed_month(archive, statement->holder, starts, &statement->arena),
                             statement)) {
            if (usage_read(archive, (struct time_range){unread.starts, starts}, &tally, 1, error) !=
                STATUS_OK)
                return STATUS_FAILED;
            unread.starts = ends;
        }
        starts = ends;
    }
    return usage_read(archive, unread, &tally, 1, error);
}

enum status statement_read(const struct archive *archive, const struct holder *holder,
                           struct time_range range, struct statement *statement,
                           struct error *error)
{
    struct arena stored = {0};
    const bool is_month =
        holder->key.kind == HOLDER_ACCOUNT && range.ends == date_month_start(range.starts, 1);
    const struct posting *closed =
        is_month ? closed_month(archive, holder, range.starts, &stored) : NULL;
    enum status status = statement_begin(archive, holder, range, closed, statement, error);
    if (status == STATUS_OK && !closed)
        status = read_usage(archive, statement, error);
    if (status == STATUS_OK) {
        statement->code = arena_text(&statement->arena, statement->code);
        statement->rate.tres = arena_text(&statement->arena, statement->rate.tres);
        statement_finish(archive, statement);
    }
    arena_free(&stored);
    return status;
}

enum status statement_read_closed(const struct archive *archive, const struct posting *month,
                                  struct statement *statement, struct error *error)
{
    const struct holder *holder = snapshot_find_holder(archive->snapshot, month->holder);
    *statement = (struct statement){0};
    if (!holder)
        return fail(error, "the account %s is not known", month->holder);
    if (statement_begin(archive, holder, (struct time_range){0}, month, statement, error) !=
        STATUS_OK)
        return STATUS_FAILED;
    statement_finish(archive, statement);
    return STATUS_OK;
}

uint64_t statement_unweighted_seconds(const struct statement *statement, bool with_sub_accounts)
{
    const struct usage_lines lines = statement->tally.lines;
    uint64_t seconds = 0;
    for (size_t i = 0; i < lines.count; i++) {
        const struct usage_line *line = &lines.items[i];
        if ((with_sub_accounts || *line->user) && line->charged_seconds == line->cpu_seconds &&
            prices_need_weights(statement->rate.tres, line->price))
            seconds += line->cpu_seconds;
    }
    return seconds;
}

void statement_free(struct statement *statement)
{
    free(statement->lines);
    free(statement->grants);
    free(statement->points);
    usage_tally_free(&statement->tally);
    movements_free(&statement->movements);
    arena_free(&statement->arena);
    *statement = (struct statement){0};
}
