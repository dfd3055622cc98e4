#include "cli/commands/statement/print.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "cli/commands/optional.h"
#include "money/books/figures.h"
#include "query/statement/paper.h"

enum {
    HOUR_DECIMALS = 4,
    PRICE_DECIMALS = 15,
};

enum row_column {
    DATE,
    HOLDER,
    KIND,
    GRANT,
    USER,
    ACCOUNT,
    PARTITION,
    CPU_HOURS,
    GPU_HOURS,
    RATE,
    RATE_PER,
    TEXT,
    REASON,
    AMOUNT,
    BALANCE,
    UNIT,
};

static const struct column columns[] = {
    [DATE] = {"date", "DATE", 0, NULL},
    [HOLDER] = {"holder", "HOLDER", 0, NULL},
    [KIND] = {"kind", "KIND", 0, NULL},
    [GRANT] = {"grant", "GRANT", 0, NULL},
    [USER] = {"user", "USER", 0, NULL},
    [ACCOUNT] = {"account", "ACCOUNT", 0, NULL},
    [PARTITION] = {"partition", "PARTITION", 0, NULL},
    [CPU_HOURS] = {"cpu_hours", "CPU-HOURS", COLUMN_RIGHT, NULL},
    [GPU_HOURS] = {"gpu_hours", "GPU-HOURS", COLUMN_RIGHT, NULL},
    [RATE] = {"rate", "RATE", COLUMN_RIGHT, NULL},
    [RATE_PER] = {"rate_per", "PER", 0, NULL},
    [TEXT] = {"text", "TEXT", 0, NULL},
    [REASON] = {"reason", "REASON", 0, NULL},
    [AMOUNT] = {"amount", "AMOUNT", COLUMN_RIGHT, NULL},
    [BALANCE] = {"balance", "BALANCE", COLUMN_RIGHT, NULL},
    [UNIT] = {"unit", "UNIT", 0, NULL},
};

void statement_print_text(const struct statement *statement, size_t columns_wide, FILE *stream)
{
    struct document document = statement_paper(statement, false);
    struct page page = {.columns = columns_wide};
    document_add_to_page(&document, &page);
    for (size_t i = 0; i < page.line_count; i++)
        text_print_line(stream, "%s", page.lines[i].text);
    free(page.lines);
    arena_free(&page.arena);
    document_free(&document);
}

void statement_add_html(const struct statement *statement, struct buffer *html)
{
    struct document document = statement_paper(statement, true);
    document_add_html(&document, html);
    document_free(&document);
}

static struct short_text plain(const struct statement *statement, struct ratio value)
{
    return ratio_text(value, rate_decimals(&statement->rate));
}

static struct short_text unit_text(const struct statement *statement)
{
    const struct rate *rate = &statement->rate;
    return rate_has_price(rate) ? text_short("%s", rate->currency->code)
                                : text_short("%s-hours", rate->tres);
}

static struct short_text hours_text(uint64_t seconds)
{
    return ratio_text_trimmed(ratio_of(seconds, HOUR_SECONDS), 0, HOUR_DECIMALS);
}

static const char *rate_unit(const struct usage_line *line)
{
    return line->gpu_seconds ? "gpu-hour" : "cpu-hour";
}

static void put_value(struct json_writer *json, const char *key, const struct statement *statement,
                      struct ratio value)
{
    json_put_text(json, key, null_if_empty(plain(statement, value).text));
}

static void put_exact(struct json_writer *json, const char *key, struct ratio value)
{
    json_put_text(json, key, null_if_empty(ratio_text_trimmed(value, 0, PRICE_DECIMALS).text));
}

static void put_totals(const struct statement *statement, struct json_writer *json)
{
    const struct ratio *totals = statement->totals;
    put_value(json, "opening", statement, statement->opening);
    put_value(json, "deposits", statement, totals[LINE_DEPOSIT]);
    put_value(json, "reserve", statement, ratio_negate(totals[LINE_RESERVE]));
    put_value(json, "lapsed", statement, ratio_negate(totals[LINE_LAPSE]));
    put_value(json, "charges", statement, ratio_negate(totals[LINE_CHARGE]));
    put_value(json, "refunds", statement, totals[LINE_REFUND]);
    put_value(json, "adjustments", statement, totals[LINE_ADJUSTMENT]);
    put_value(json, "closing", statement, statement->closing);
    put_value(json, "job_charges", statement, statement->usage);
    put_value(json, "unexplained", statement, statement->unexplained);
    put_value(json, "outside_books", statement, statement->outside_usage);
    put_value(json, "unbooked_refunds", statement, statement->unbooked_refunds);
}

static void put_lines(const struct statement *statement, struct json_writer *json)
{
    json_begin_array(json, "lines");
    for (size_t i = 0; i < statement->line_count; i++) {
        const struct statement_line *line = &statement->lines[i];
        json_begin_object(json, NULL);
        json_put_text(json, "time", date_time_text(line->moment).text);
        json_put_text(json, "kind", line_kind_word(line->kind));
        json_put_text(json, "grant", null_if_empty(line->grant));
        json_put_text(json, "text", line->text);
        json_put_text(json, "reason", null_if_empty(line->reason));
        json_put_literal(json, "entry",
                         line->entry ? text_short("%" PRIu64, line->entry).text : "null");
        put_value(json, "amount", statement, line->amount);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_grants(const struct statement *statement, struct json_writer *json)
{
    json_begin_array(json, "grants");
    for (size_t i = 0; i < statement->grant_count; i++) {
        const struct grant *grant = statement->grants[i].grant;
        json_begin_object(json, NULL);
        json_put_text(json, "name", null_if_empty(grant->name));
        json_put_text(json, "code",
                      null_if_empty(*grant->terms.code ? grant->terms.code : statement->code));
        json_put_text(json, "state", grant_state_words[grant->state]);
        put_value(json, "job_charges", statement, statement->grants[i].usage);
        put_value(json, "left", statement,
                  statement->has_balance ? ratio_add(grant->left, grant->excess) : RATIO_NONE);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_usage(const struct statement *statement, struct json_writer *json)
{
    json_begin_array(json, "usage");
    for (size_t i = 0; i < statement->tally.lines.count; i++) {
        const struct usage_line *line = &statement->tally.lines.items[i];
        json_begin_object(json, NULL);
        json_put_text(json, "user", null_if_empty(line->user));
        json_put_text(json, "account", null_if_empty(line->account));
        json_put_text(json, "partition", line->partition);
        json_put_literal(json, "cpu_hours", hours_text(line->cpu_seconds).text);
        json_put_literal(json, "gpu_hours", hours_text(line->gpu_seconds).text);
        put_exact(json, "price", line->price);
        json_put_literal(json, "usage_factor",
                         ratio_text_trimmed(line->factor, 0, PRICE_DECIMALS).text);
        put_exact(json, "rate", usage_line_hourly_rate(line));
        json_put_text(json, "rate_per", rate_unit(line));
        put_value(json, "charge", statement, usage_line_value(line));
        json_put_flag(json, "outside_books", !statement_counts_usage(statement, line));
        json_end_object(json);
    }
    json_end_array(json);
}

void statement_put_json(const struct statement *statement, struct json_writer *json)
{
    json_put_text(json, "cluster", statement->cluster);
    json_put_text(json, "currency", statement->rate.currency->code);
    json_put_text(json, "unit", unit_text(statement).text);
    json_put_text(json, "holder", statement->holder->name);
    json_put_text(json, "code", null_if_empty(statement->code));
    json_put_text(json, "starts", date_time_text(statement->range.starts).text);
    json_put_text(json, "ends", date_time_text(statement->range.ends).text);
    json_put_text(json, "books_start",
                  statement->has_books ? date_time_text(statement->books_start).text : NULL);
    json_put_flag(json, "closed", statement->is_closed);
    json_put_flag(json, "provisional", statement->taken_at != 0);
    json_put_flag(json, "estimated", statement->has_estimates);
    json_put_flag(json, "sees_all", !statement->hides_jobs);
    put_totals(statement, json);
    put_lines(statement, json);
    put_grants(statement, json);
    put_usage(statement, json);
}

struct rows {
    const struct statement *statement;
    struct listing *listing;
    struct ratio balance;
};

static void put_figure(struct rows *rows, enum row_column column, const char *figure)
{
    listing_figure(rows->listing, column, figure, figure);
}

static void end_row(struct rows *rows, const char *kind, int64_t moment, struct ratio amount)
{
    const struct statement *statement = rows->statement;
    rows->balance = ratio_add(rows->balance, amount);
    listing_text(rows->listing, DATE, date_text(moment).text);
    listing_text(rows->listing, HOLDER, statement->holder->name);
    listing_text(rows->listing, KIND, kind);
    put_figure(rows, AMOUNT, plain(statement, amount).text);
    put_figure(rows, BALANCE, plain(statement, rows->balance).text);
    listing_text(rows->listing, UNIT, unit_text(statement).text);
    listing_end_row(rows->listing);
}

static void put_usage_row(struct rows *rows, const struct usage_line *line, int64_t moment)
{
    listing_text(rows->listing, USER, line->user);
    listing_text(rows->listing, ACCOUNT, line->account);
    listing_text(rows->listing, PARTITION, line->partition);
    put_figure(rows, CPU_HOURS, hours_text(line->cpu_seconds).text);
    put_figure(rows, GPU_HOURS, hours_text(line->gpu_seconds).text);
    put_figure(rows, RATE,
               ratio_text_trimmed(usage_line_hourly_rate(line), 0, PRICE_DECIMALS).text);
    listing_text(rows->listing, RATE_PER, rate_unit(line));
    end_row(rows, "usage", moment,
            ratio_negate(statement_rounded(rows->statement, usage_line_value(line))));
}

enum status statement_print_rows(const struct statement *statement,
                                 const struct output_options *options, FILE *stream,
                                 struct error *error)
{
    struct rows rows = {statement, NULL, statement->has_balance ? ratio_whole(0) : RATIO_NONE};
    const int64_t last_moment = statement_last_moment(statement);
    if (listing_open(columns, COUNT_OF(columns), options, stream, NULL, &rows.listing, error) !=
        STATUS_OK)
        return STATUS_USAGE;
    if (statement->has_balance)
        end_row(&rows, "opening", statement->books_start, statement->opening);
    for (size_t i = 0; i < statement->line_count; i++) {
        const struct statement_line *line = &statement->lines[i];
        listing_text(rows.listing, GRANT, line->grant);
        listing_text(rows.listing, TEXT, line->text);
        listing_text(rows.listing, REASON, line->reason);
        end_row(&rows, line_kind_word(line->kind), line->moment, line->amount);
    }
    for (size_t i = 0; i < statement->tally.lines.count; i++) {
        if (statement_counts_usage(statement, &statement->tally.lines.items[i]))
            put_usage_row(&rows, &statement->tally.lines.items[i], last_moment);
    }
    if (ratio_sign(statement->unexplained) != 0) {
        listing_text(rows.listing, TEXT, "Not itemised");
        end_row(&rows, "usage", last_moment, ratio_negate(statement->unexplained));
    }
    listing_close(rows.listing);
    return STATUS_OK;
}
