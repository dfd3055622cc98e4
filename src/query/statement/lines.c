/* Turns exact movements into a statement's lines and totals, which add up as they are shown. */
#include <stdlib.h>

#include "base/counts.h"
#include "query/statement/statement.h"

const char *line_kind_word(enum line_kind kind)
{
    static const char *const words[] = {"deposit", "reserve", "lapse",
                                        "charge",  "refund",  "adjustment"};
    return words[kind];
}

static struct ratio rounded(const struct statement *statement, struct ratio value,
                            enum rounding rounding)
{
    return ratio_round(value, rate_decimals(&statement->rate), rounding);
}

struct ratio statement_rounded(const struct statement *statement, struct ratio value)
{
    return rounded(statement, value, ROUND_NEAREST);
}

int64_t statement_last_moment(const struct statement *statement)
{
    return signed_smaller(statement->taken_at ? statement->taken_at : INT64_MAX,
                          statement->range.ends - 1);
}

bool statement_counts_usage(const struct statement *statement, const struct usage_line *line)
{
    return !line->is_outside_books || !statement->has_balance;
}

static void add(struct ratio *sum, struct ratio amount)
{
    *sum = ratio_add(*sum, amount);
}

enum line_kind line_kind_of(const struct movement *movement)
{
    switch (movement->kind) {
    case MOVED_BY_START:
    case MOVED_BY_DEPOSIT:
        return LINE_DEPOSIT;
    case MOVED_BY_RESERVE:
        return LINE_RESERVE;
    case MOVED_BY_LAPSE:
        return LINE_LAPSE;
    case MOVED_BY_CHARGE:
        return LINE_CHARGE;
    case MOVED_BY_REFUND:
        return LINE_REFUND;
    case MOVED_NOTHING_FOR_JOB:
        return movement->business == JOBS_RECHARGED && ratio_sign(movement->amount) < 0
                   ? LINE_CHARGE
                   : LINE_REFUND;
    default:
        return LINE_ADJUSTMENT;
    }
}

/* One entry's postings can be many, as for each price that a refund gives back. */
static struct statement_line *same_line(const struct statement *statement,
                                        const struct statement_line *line)
{
    for (size_t i = statement->line_count; i-- > 0;) {
        struct statement_line *other = &statement->lines[i];
        if (other->entry == line->entry && other->kind == line->kind &&
            other->moment == line->moment && text_equal(other->grant, line->grant) &&
            text_equal(other->text, line->text))
            return other;
        if (line->entry && other->entry != line->entry)
            break;
    }
    return NULL;
}

static void add_line(const struct archive *archive, struct statement *statement,
                     const struct movement *movement)
{
    struct statement_line line = {line_kind_of(movement),
                                  movement->moment,
                                  movement->entry,
                                  movement->business,
                                  movement->grant,
                                  movement_text(&statement->movements, movement, &statement->arena),
                                  "",
                                  movement->amount};
    struct statement_line *same = same_line(statement, &line);
    if (same) {
        add(&same->amount, line.amount);
        return;
    }
    const struct statement_line *last =
        statement->line_count > 0 ? &statement->lines[statement->line_count - 1] : NULL;
    if (!movement->is_due && line.kind != LINE_RESERVE)
        line.reason = last && last->entry == line.entry && *last->reason
                          ? last->reason
                          : archive_reason(archive, line.entry, &statement->arena);
    *APPEND(statement->lines, statement->line_count) = line;
}

/* Without books, or with a limit of 0, a refund is only what its jobs say. */
static bool is_booked_otherwise(const struct movements *movements, const struct movement *job)
{
    for (size_t i = 0; i < movements->count; i++) {
        const struct movement *other = &movements->items[i];
        if (other->entry == job->entry &&
            (other->kind == MOVED_BY_REFUND || other->kind == MOVED_BY_CHARGE))
            return true;
    }
    return false;
}

/* What is summed in place of being listed. */
struct sums {
    struct ratio usage;
    struct ratio without_limit;
    int64_t without_limit_until;
};

static struct sums add_lines(const struct archive *archive, struct statement *statement)
{
    const struct movements *movements = &statement->movements;
    struct sums sums = {ratio_whole(0), ratio_whole(0), 0};
    uint64_t judged_entry = 0;
    bool is_booked = false;
    statement->unbooked_refunds = ratio_whole(0);
    for (size_t i = 0; i < movements->count; i++) {
        const struct movement *movement = &movements->items[i];
        const bool is_job = movement->kind == MOVED_NOTHING_FOR_JOB;
        const enum line_kind kind = line_kind_of(movement);
        statement->has_estimates = statement->has_estimates || movement->is_estimate;
        if (is_job && movement->entry != judged_entry) {
            judged_entry = movement->entry;
            is_booked = is_booked_otherwise(movements, movement);
        }
        if (movement->kind == MOVED_BY_ROUNDING || (is_job && is_booked))
            continue;

        if (movement->kind == MOVED_BY_USAGE) {
            sums.usage = ratio_subtract(sums.usage, movement->amount);
        } else if (movement->kind == MOVED_BY_NO_LIMIT) {
            add(&sums.without_limit, movement->amount);
            sums.without_limit_until = movement->moment;
        } else if (is_job && statement->has_balance) {
            add(&statement->unbooked_refunds, movement->amount);
        } else if (statement->has_balance || kind == LINE_CHARGE || kind == LINE_REFUND) {
            add_line(archive, statement, movement);
        }
    }
    return sums;
}

static void add_adjustment(struct statement *statement, enum movement_kind kind, int64_t moment,
                           struct ratio amount)
{
    const struct movement movement = {.kind = kind, .amount = amount, .grant = "", .text = ""};
    *APPEND(statement->lines, statement->line_count) =
        (struct statement_line){LINE_ADJUSTMENT,
                                moment,
                                0,
                                JOBS_UNTOUCHED,
                                "",
                                movement_text(&statement->movements, &movement, &statement->arena),
                                "",
                                amount};
}

/* Rounds the lines, drops those that come to nothing, and puts the rest in order of time. */
static void total_lines(struct statement *statement)
{
    size_t kept = 0;
    for (size_t i = 0; i < LINE_KIND_COUNT; i++)
        statement->totals[i] = ratio_whole(0);
    for (size_t i = 0; i < statement->line_count; i++) {
        struct statement_line line = statement->lines[i];
        line.amount = statement_rounded(statement, line.amount);
        if (ratio_sign(line.amount) == 0)
            continue;
        add(&statement->totals[line.kind], line.amount);
        size_t at = kept++;
        for (; at > 0 && statement->lines[at - 1].moment > line.moment; at--)
            statement->lines[at] = statement->lines[at - 1];
        statement->lines[at] = line;
    }
    statement->line_count = kept;
}

/* Usage is rounded up or down, whichever leaves less for the line of rounding. */
static void balance_lines(struct statement *statement, struct ratio exact_usage)
{
    statement->opening = statement_rounded(statement, statement->movements.opening);
    statement->closing = statement_rounded(statement, statement->movements.closing);
    struct ratio fitting = ratio_subtract(statement->opening, statement->closing);
    for (size_t i = 0; i < LINE_KIND_COUNT; i++)
        add(&fitting, statement->totals[i]);
    statement->usage =
        ratio_larger(rounded(statement, exact_usage, ROUND_DOWN),
                     ratio_smaller(fitting, rounded(statement, exact_usage, ROUND_UP)));
    add_adjustment(statement, MOVED_BY_ROUNDING, statement_last_moment(statement),
                   ratio_subtract(statement->usage, fitting));
    total_lines(statement);
}

static void total_usage(struct statement *statement)
{
    struct ratio booked = ratio_whole(0);
    struct ratio earlier = ratio_whole(0);
    usage_tally_sort(&statement->tally);
    for (size_t i = 0; i < statement->tally.lines.count; i++) {
        struct usage_line *line = &statement->tally.lines.items[i];
        if (ratio_is_valid(line->price) != rate_has_price(&statement->rate))
            line->price = statement->rate.price;
        add(line->is_outside_books ? &earlier : &booked,
            statement_rounded(statement, usage_line_value(line)));
    }
    statement->unexplained = ratio_subtract(statement->usage, booked);
    statement->outside_usage = statement->has_balance ? earlier : ratio_whole(0);
    if (!statement->has_balance)
        add(&statement->usage, earlier);
    statement->totals[LINE_CHARGE] =
        ratio_subtract(statement->totals[LINE_CHARGE], statement->usage);
}

/* The one that paid most takes what rounding leaves over, and what a cancelled grant had paid. */
static void add_grants(struct statement *statement)
{
    const struct book *book = statement->movements.book;
    struct ratio rest = statement->usage;
    size_t largest = 0;
    for (size_t i = book && book->grants.count > 1 ? book->grants.count : 0; i-- > 0;) {
        const struct grant *grant =
            &book->grants.items[(book->grants.count - i) % book->grants.count];
        const struct ratio paid =
            statement_rounded(statement, movements_usage(&statement->movements, grant->name));
        const bool is_news =
            *grant->name
                ? grant->state != GRANT_ENDED || grant->period_ends > statement->range.starts
                : ratio_sign(statement_rounded(statement, grant->left)) != 0;
        if (!is_news && ratio_sign(paid) == 0)
            continue;
        *APPEND(statement->grants, statement->grant_count) = (struct statement_grant){grant, paid};
        rest = ratio_subtract(rest, paid);
        if (ratio_compare(paid, statement->grants[largest].usage) > 0)
            largest = statement->grant_count - 1;
    }
    if (statement->grant_count > 0 && statement->has_balance)
        add(&statement->grants[largest].usage, rest);
}

static void add_point(struct statement *statement, int64_t moment, double balance)
{
    const int64_t last =
        statement->point_count > 0 ? statement->points[statement->point_count - 1].moment : moment;
    *APPEND(statement->points, statement->point_count) =
        (struct balance_point){signed_larger(moment, last), balance};
}

static void add_points(struct statement *statement)
{
    const struct movements *movements = &statement->movements;
    double balance = ratio_to_double(movements->opening);
    add_point(statement, statement->books_start, balance);
    for (size_t i = 0; i < movements->count; i++) {
        const struct movement *movement = &movements->items[i];
        const struct movement *last = i > 0 ? movement - 1 : NULL;
        if (movement->kind == MOVED_NOTHING_FOR_JOB)
            continue;
        if (last && last->moment == movement->moment && last->kind != MOVED_NOTHING_FOR_JOB &&
            (last->since == movement->since || movement->kind == MOVED_BY_NO_LIMIT))
            statement->point_count--;
        else
            add_point(statement, movement->since, balance);
        balance += ratio_to_double(movement->amount);
        add_point(statement, movement->moment, balance);
    }
    add_point(statement, statement_last_moment(statement), balance);
}

void statement_finish(const struct archive *archive, struct statement *statement)
{
    const struct sums sums = add_lines(archive, statement);
    statement->usage = statement_rounded(statement, sums.usage);
    if (statement->has_balance)
        add_adjustment(statement, MOVED_BY_NO_LIMIT, sums.without_limit_until, sums.without_limit);
    total_lines(statement);
    if (statement->has_balance) {
        balance_lines(statement, sums.usage);
        add_points(statement);
    }
    total_usage(statement);
    add_grants(statement);
}
