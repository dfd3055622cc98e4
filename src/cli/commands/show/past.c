#include "cli/commands/show/past.h"

#include "base/clock.h"
#include "base/zone.h"
#include "cli/commands/budget_list.h"
#include "cli/commands/optional.h"
#include "money/books/figures.h"
#include "query/statement/archive.h"

enum past_column {
    HOLDER,
    PARENT,
    TRES,
    LIMIT_STATE,
    LIMIT_MINUTES,
    USED_MINUTES,
    BUDGET,
    SPENT,
    LEFT,
    PERCENT,
    PRICE
};

enum {
    PERCENT_DECIMALS = 1,
    PRICE_DECIMALS = 15,
};

/* The keys are those of `show`. */
static const struct column columns[] = {
    [HOLDER] = {"holder", "HOLDER", 0, NULL},
    [PARENT] = {"parent", "PARENT", COLUMN_NOT_TABLE | COLUMN_NOT_FLAT, NULL},
    [TRES] = {"tres", "TRES", 0, NULL},
    [LIMIT_STATE] = {"limit_state", "LIMIT", COLUMN_NOT_TABLE, NULL},
    [LIMIT_MINUTES] = {"limit_minutes", "LIMIT MIN", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [USED_MINUTES] = {"used_minutes", "USED MIN", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [BUDGET] = {"budget", "BUDGET", COLUMN_RIGHT, NULL},
    [SPENT] = {"spent", "SPENT", COLUMN_RIGHT, NULL},
    [LEFT] = {"left", "LEFT", COLUMN_RIGHT, NULL},
    [PERCENT] = {"percent", "USED", COLUMN_RIGHT, NULL},
    [PRICE] = {"price", "PRICE/H", COLUMN_RIGHT | COLUMN_IF_FILLED, NULL},
};

struct past_listing {
    struct archive archive;
    int64_t moment;
    struct listing *listing;
    bool is_table;
    bool is_indented;
    size_t booked_count;
    enum status status;
    struct error *error;
};

static void put_value(const struct past_listing *past, enum past_column column,
                      const struct rate *rate, struct ratio value)
{
    if (rate_has_price(rate))
        listing_money(past->listing, column, rate->currency, value);
    else if (past->is_table)
        listing_text(past->listing, column, rate_text(rate, value).text);
}

static void put_figures(const struct past_listing *past, const struct movements *movements)
{
    struct listing *listing = past->listing;
    const struct book *book = movements->book;
    const struct rate rate = {book->tres, book->price, book->safety,
                              &past->archive.live->config->currency};
    const struct book_totals totals = book_totals(book);
    listing_text(listing, TRES, book->tres);
    listing_text(listing, LIMIT_STATE,
                 limit_state_word(movements->has_balance ? LIMIT_SET : LIMIT_NONE));
    listing_count(listing, USED_MINUTES, book->used_minutes);
    put_value(past, SPENT, &rate, totals.spent);
    if (rate_has_price(&rate))
        listing_figure(listing, PRICE, money_price_text(rate.currency, rate.price).text,
                       ratio_text_trimmed(rate.price, 0, PRICE_DECIMALS).text);
    if (!movements->has_balance) {
        listing_absent(listing, LIMIT_MINUTES, "unlimited");
        listing_absent(listing, BUDGET, "unlimited");
        listing_absent(listing, LEFT, past->is_table ? "-" : "");
        listing_absent(listing, PERCENT, past->is_table ? "-" : "");
        return;
    }

    const struct ratio left_minutes =
        ratio_divide(movements->closing, ledger_value(book, ratio_whole(1)));
    const struct ratio whole = ratio_add(totals.spent, movements->closing);
    const struct ratio percent =
        ratio_sign(whole) > 0 ? ratio_multiply(ratio_divide(totals.spent, whole), ratio_whole(100))
                              : ratio_whole(100);
    listing_number(listing, LIMIT_MINUTES, ratio_add(left_minutes, ratio_whole(book->used_minutes)),
                   0);
    put_value(past, BUDGET, &rate, totals.budget);
    put_value(past, LEFT, &rate, movements->closing);
    if (past->is_table)
        listing_text(
            listing, PERCENT,
            text_short("%s%%", ratio_text(ratio_round(percent, 0, ROUND_DOWN), 0).text).text);
    else
        listing_number(listing, PERCENT, ratio_round(percent, PERCENT_DECIMALS, ROUND_DOWN),
                       PERCENT_DECIMALS);
}

/* A holder with no books on that day has no row, nor has one that was removed before that month. */
static void put_row(void *context, const struct balance *balance)
{
    struct past_listing *past = context;
    const struct archive *archive = &past->archive;
    const struct holder *holder = balance->holder;
    const struct time_range day = {past->moment, past->moment};
    const struct holder *budget = archive_budget_holder(archive, holder, day);
    if (past->status != STATUS_OK || !balance->is_own_tres || holder->usage == KNOWLEDGE_HIDDEN ||
        (past->is_indented && budget_owner_of(archive->snapshot, holder) != holder))
        return;

    struct arena arena = {0};
    struct movements movements;
    past->status = archive_movements(archive, budget, day, &movements, &arena, past->error);
    const bool is_listed = movements.book &&
                           (movements.has_balance || holder->key.kind == HOLDER_ACCOUNT) &&
                           !(archive_is_removed(archive, holder) && !movements.has_balance &&
                             holder_book(budget)->read_at < date_month_start(past->moment - 1, 0));
    if (is_listed) {
        past->booked_count++;
        listing_text(
            past->listing, HOLDER,
            arena_format(&arena, "%*s%s", past->is_indented ? holder->depth : 0, "", holder->name));
        listing_text(past->listing, PARENT,
                     null_if_empty(holder->key.kind == HOLDER_USER ? holder->key.account
                                   : budget == holder              ? movements.book->parent
                                                                   : holder->parent_account));
        put_figures(past, &movements);
        listing_end_row(past->listing);
    }
    movements_free(&movements);
    arena_free(&arena);
}

static enum status list_past(struct session *session, struct budget_list list,
                             struct past_listing *past, struct error *error)
{
    const char *typed = session_value(session, "on");
    const struct snapshot *snapshot = past->archive.snapshot;
    if (date_parse_end(typed, &past->moment, error) != STATUS_OK)
        return fail_usage(error, "--on: %s", error->message);
    if (past->moment > date_midnight(snapshot->cluster.taken_at, 1))
        return fail_usage(
            error, "--on looks back, and %s is still to come; see sync --dry-run --on", typed);
    if (*past->archive.books_problem.message)
        return fail(error, "the books cannot be read: %s", past->archive.books_problem.message);
    const enum status known = selection_check(&list.selection, snapshot, error);
    if (known != STATUS_OK)
        return known;

    struct json_writer *json = session_json(session);
    if (json) {
        json_put_text(json, "cluster", snapshot->cluster.name);
        json_put_text(json, "currency", list.priced->config->currency.code);
        json_put_text(json, "until", date_time_text(past->moment).text);
    }
    past->status =
        session_open_listing(session, "budgets", columns, COUNT_OF(columns), &past->listing, error);
    if (past->status != STATUS_OK)
        return past->status;
    list.priced = past->archive.priced;
    budget_list_each_balance(&list, put_row, past);
    if (past->status == STATUS_OK && past->booked_count == 0)
        past->status = fail(
            error,
            "no books were open on %s, so no balance is known; budgettop report has what was used",
            typed);
    if (past->status == STATUS_OK)
        session_close_listing(session, past->listing);
    else
        listing_discard(past->listing);
    return past->status;
}

enum status show_past(struct session *session, struct error *error)
{
    struct budget_list list;
    if (session_has(session, "forecast"))
        return fail_usage(error, "--forecast does not go with --on");
    enum status status = budget_list_read_unchecked(
        session, (struct read_request){.parts = ARCHIVE_PARTS}, &list, error);
    if (status != STATUS_OK)
        return status;

    const bool is_table = session_output(session)->format == OUTPUT_TABLE;
    struct past_listing past = {
        .archive = {.source = session->source, .journal = session->journal, .live = list.priced},
        .is_table = is_table,
        .is_indented = is_table && !list.selection.accounts && !list.selection.users,
        .error = error,
    };
    const struct zone_scope zone = zone_enter(list.priced->config->timezone);
    archive_open_books(&past.archive);
    status = list_past(session, list, &past, error);
    archive_close(&past.archive);
    zone_leave(zone);
    return status;
}
