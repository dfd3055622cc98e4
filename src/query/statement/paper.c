#include "query/statement/paper.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/zone.h"

enum {
    HOUR_DECIMALS = 2,
    RATE_DECIMALS = 4,
    SMALL_RATE_DECIMALS = 8,
};

struct paper {
    const struct statement *statement;
    struct document *document;
    struct arena *arena;
    struct rate rate;
};

static struct short_text moment_text(int64_t moment, bool is_end)
{
    if (moment == date_midnight(moment, 0))
        return date_long_text(moment - is_end);
    return text_short("%s %.5s", date_long_text(moment).text,
                      date_time_text(moment).text + strlen("2026-11-01T"));
}

/* "November 2026", or "1 Nov 2026 to 15 Nov 2026". */
static struct short_text period_text(struct time_range range)
{
    if (range.starts == date_month_start(range.starts, 0) &&
        range.ends == date_month_start(range.starts, 1))
        return date_month_text(range.starts);
    return text_short("%s to %s", moment_text(range.starts, false).text,
                      moment_text(range.ends, true).text);
}

const char *usage_line_spender(const struct usage_line *line, struct arena *arena)
{
    if (!*line->user)
        return arena_format(arena, "account %s", line->account);
    return *line->account ? arena_format(arena, "%s/%s", line->account, line->user) : line->user;
}

struct ratio usage_line_hourly_rate(const struct usage_line *line)
{
    if (!ratio_is_valid(line->price))
        return RATIO_NONE;
    const uint64_t seconds = line->gpu_seconds ? line->gpu_seconds : line->cpu_seconds;
    const struct ratio rate = ratio_divide(usage_line_value(line), ratio_of(seconds, HOUR_SECONDS));
    return ratio_round(
        rate, ratio_compare(rate, ratio_of(1, 100)) < 0 ? SMALL_RATE_DECIMALS : RATE_DECIMALS,
        ROUND_NEAREST);
}

static const char *figure(const struct paper *paper, struct ratio value)
{
    return arena_text(paper->arena, rate_text(&paper->rate, value).text);
}

static const char *signed_figure(const struct paper *paper, struct ratio value)
{
    return arena_format(paper->arena, "%s%s", ratio_sign(value) > 0 ? "+" : "",
                        rate_text(&paper->rate, value).text);
}

static const char *hours_text(const struct paper *paper, wide_int seconds)
{
    return seconds == 0
               ? ""
               : arena_text(
                     paper->arena,
                     ratio_text_grouped(ratio_of(seconds, HOUR_SECONDS), HOUR_DECIMALS).text);
}

static void begin_table(struct paper *paper, const char *heading, struct page_cells titles,
                        size_t left_cells)
{
    struct document *document = paper->document;
    *APPEND(document->tables, document->table_count) =
        (struct document_table){heading, titles, left_cells, NULL, 0};
}

static void add_row(struct paper *paper, enum document_style style, struct page_cells cells)
{
    document_add_row(paper->document, style, cells, NULL);
}

static void add_summary(struct paper *paper)
{
    static const char *const names[LINE_KIND_COUNT] = {"Deposits", "Reserve", "Lapsed",
                                                       "Charges",  "Refunds", "Adjustments"};
    const struct statement *statement = paper->statement;
    const struct ratio *totals = statement->totals;
    begin_table(paper, "Summary", CELLS(NULL), 1);
    if (!statement->has_balance) {
        add_row(paper, DOCUMENT_PLAIN,
                CELLS("Charges", figure(paper, ratio_negate(totals[LINE_CHARGE]))));
        add_row(paper, DOCUMENT_PLAIN,
                CELLS("Refunds", figure(paper, ratio_negate(totals[LINE_REFUND]))));
        add_row(paper, DOCUMENT_STRONG,
                CELLS("Total", figure(paper, ratio_negate(ratio_add(totals[LINE_CHARGE],
                                                                    totals[LINE_REFUND])))));
        return;
    }
    add_row(paper, DOCUMENT_PLAIN, CELLS("Opening balance", figure(paper, statement->opening)));
    for (size_t kind = 0; kind < LINE_KIND_COUNT; kind++) {
        if (kind == LINE_DEPOSIT || kind == LINE_CHARGE || ratio_sign(totals[kind]) != 0)
            add_row(paper, DOCUMENT_PLAIN, CELLS(names[kind], signed_figure(paper, totals[kind])));
    }
    const bool is_over = statement->range.ends <= statement->taken_at || !statement->taken_at;
    add_row(paper, DOCUMENT_STRONG,
            CELLS(is_over ? "Closing balance" : "Balance now", figure(paper, statement->closing)));
}

static const char *grant_time_text(const struct paper *paper, const struct grant *grant)
{
    const struct grant_terms *terms = &grant->terms;
    const bool has_ended = grant->state == GRANT_ENDED;
    const int64_t ends = has_ended ? grant->period_ends : terms->ends;
    if (grant->state == GRANT_FUTURE)
        return arena_format(paper->arena, "starts %s", date_long_text(terms->starts).text);
    if (!has_ended && terms->every != RENEWS_NEVER && (!ends || ends > grant->period_ends))
        return arena_format(paper->arena, "renews each %s", renewal_words[terms->every]);
    return ends ? arena_format(paper->arena, "%s %s", has_ended ? "ended" : "ends",
                               date_long_text(ends - 1).text)
                : "no end";
}

static void add_grants(struct paper *paper)
{
    const struct statement *statement = paper->statement;
    if (statement->grant_count > 0)
        begin_table(paper, "Grants", CELLS("Grant", "Code", "Term", "Paid for jobs", "Left"), 3);
    for (size_t i = 0; i < statement->grant_count; i++) {
        const struct grant *grant = statement->grants[i].grant;
        add_row(paper, DOCUMENT_PLAIN,
                CELLS(*grant->name ? grant->name : "(no grant)",
                      *grant->terms.code ? grant->terms.code : statement->code,
                      grant_time_text(paper, grant), figure(paper, statement->grants[i].usage),
                      statement->has_balance && grant->state != GRANT_FUTURE
                          ? figure(paper, ratio_add(grant->left, grant->excess))
                          : ""));
    }
}

static void add_lines(struct paper *paper)
{
    const struct statement *statement = paper->statement;
    if (statement->line_count > 0)
        begin_table(paper,
                    statement->has_balance ? "Deposits, refunds and other entries"
                                           : "Refunds and other entries",
                    CELLS("Date", "Entry", "Amount"), 2);
    for (size_t i = 0; i < statement->line_count; i++) {
        const struct statement_line *line = &statement->lines[i];
        const char *amount = statement->has_balance ? signed_figure(paper, line->amount)
                                                    : figure(paper, ratio_negate(line->amount));
        document_add_row(
            paper->document, DOCUMENT_PLAIN,
            CELLS(arena_text(paper->arena, date_long_text(line->moment).text), line->text, amount),
            line->reason);
    }
}

static const char *hourly_text(const struct paper *paper, const struct usage_line *line)
{
    const struct ratio rate = usage_line_hourly_rate(line);
    if (ratio_sign(line->factor) == 0)
        return "free";
    return ratio_is_valid(rate) ? arena_format(paper->arena, "%s/%cPU-h",
                                               money_price_text(paper->rate.currency, rate).text,
                                               line->gpu_seconds ? 'G' : 'C')
                                : "";
}

static const char *factor_text(const struct paper *paper, const struct usage_line *line)
{
    if (ratio_sign(line->factor) == 0 || ratio_compare(line->factor, ratio_whole(1)) == 0)
        return NULL;
    return arena_format(
        paper->arena, "at %s%% of the usual rate",
        ratio_text_trimmed(ratio_multiply(line->factor, ratio_whole(100)), 0, 2).text);
}

/* With `is_counted`, the lines that the summary has; else those outside the books. */
static void add_usage(struct paper *paper, const char *heading, bool is_counted, struct ratio total)
{
    const struct statement *statement = paper->statement;
    const struct usage_lines *lines = &statement->tally.lines;
    const bool has_rest = is_counted && ratio_sign(statement->unexplained) != 0;
    wide_int cpu_seconds = 0;
    wide_int gpu_seconds = 0;
    size_t count = 0;
    for (size_t i = 0; i < lines->count; i++)
        count += statement_counts_usage(statement, &lines->items[i]) == is_counted;
    if (count == 0 && !has_rest)
        return;

    begin_table(paper, heading,
                CELLS("User", "Partition", "CPU-hours", "GPU-hours", "Rate", "Charge"), 2);
    for (size_t i = 0; i < lines->count; i++) {
        const struct usage_line *line = &lines->items[i];
        if (statement_counts_usage(statement, line) != is_counted)
            continue;
        cpu_seconds += line->cpu_seconds;
        gpu_seconds += line->gpu_seconds;
        document_add_row(paper->document, DOCUMENT_PLAIN,
                         CELLS(usage_line_spender(line, paper->arena), line->partition,
                               hours_text(paper, line->cpu_seconds),
                               hours_text(paper, line->gpu_seconds), hourly_text(paper, line),
                               figure(paper, usage_line_value(line))),
                         factor_text(paper, line));
    }
    if (has_rest)
        add_row(paper, DOCUMENT_PLAIN,
                CELLS("Not itemised", "", "", "", "", figure(paper, statement->unexplained)));
    add_row(paper, DOCUMENT_STRONG,
            CELLS("Total", "", hours_text(paper, cpu_seconds), hours_text(paper, gpu_seconds), "",
                  figure(paper, total)));
}

PRINTF_LIKE(3, 4)
static void add_note_if(struct paper *paper, bool applies, const char *format, ...)
{
    if (!applies)
        return;
    va_list values;
    va_start(values, format);
    char *note = memory_format_list(format, values);
    va_end(values);
    *APPEND(paper->document->notes, paper->document->note_count) = arena_text(paper->arena, note);
    free(note);
}

static bool has_sub_accounts(const struct statement *statement)
{
    const struct usage_lines *lines = &statement->tally.lines;
    for (size_t i = 0; i < lines->count; i++) {
        if (!*lines->items[i].user)
            return true;
    }
    return false;
}

static void add_notes(struct paper *paper)
{
    const struct statement *statement = paper->statement;
    const bool has_price = rate_has_price(&paper->rate);
    const bool began_late =
        statement->has_books && statement->books_start > statement->range.starts;
    add_note_if(paper, !has_price, "There is no price, so amounts are in %s-hours.",
                paper->rate.tres);
    add_note_if(paper, has_price && statement->tally.lines.count > 0,
                "A CPU-hour is one processor core held for an hour, and a GPU-hour one GPU. A "
                "partition is a group of machines. A rate is what such an hour came to, with all "
                "else that the jobs held, such as memory or a GPU's cores.");
    add_note_if(paper, ratio_sign(statement->unexplained) != 0,
                "The total is what the cluster counted. \"Not itemised\" is the difference from "
                "the records of single "
                "jobs: rounding, the last minutes of running jobs, or records that %s.",
                statement->hides_jobs ? "are hidden from you"
                                      : "were removed or changed; or the count was reset");
    add_note_if(paper, statement_unweighted_seconds(statement, true) > 0,
                "Jobs that started before their partition had prices cost next to nothing.");
    add_note_if(paper, statement->hides_jobs && !statement->has_books,
                "Other people's jobs are hidden from you, and are left out.");
    add_note_if(paper, ratio_sign(statement->totals[LINE_RESERVE]) != 0,
                "The reserve is the share of a deposit that the site keeps back, and that jobs "
                "cannot spend.");
    add_note_if(paper, ratio_sign(statement_rounded(statement, statement->unbooked_refunds)) != 0,
                "A further %s was refunded without changing the balance: before the books were "
                "opened, or at a limit of 0.",
                figure(paper, statement->unbooked_refunds));
    add_note_if(paper, statement->has_estimates,
                "Usage around a date, such as the end of a grant or a month, was divided there by "
                "an estimate.");
    add_note_if(paper, began_late && statement->has_balance,
                "The books were opened on %s, and the opening balance is of then.",
                moment_text(statement->books_start, false).text);
    add_note_if(paper, ratio_sign(statement->outside_usage) != 0,
                "The further charges are from the records of jobs that ran before the books were "
                "opened, or after they stopped. They were not taken from the balance above.");
    add_note_if(
        paper, has_sub_accounts(statement),
        "Sub-accounts are at this account's rate. What each is billed is on its own statement.");
    add_note_if(paper, !statement->has_books && statement->holder->key.kind != HOLDER_ACCOUNT,
                "Refunds are on the statement of each job's account.");
    add_note_if(paper, statement->has_books && !statement->has_balance,
                "There was no limit, so there is no balance.");
    add_note_if(paper, !statement->has_books && !*statement->books_problem,
                "No books were kept in this time, so there is no balance, and charges are from the "
                "records of jobs.");
    add_note_if(paper, *statement->books_problem,
                "There is no balance, and charges are from the records of jobs, as you cannot read "
                "the books: %s.",
                statement->books_problem);
    add_note_if(paper, *statement->due, "These figures will change, as %s.", statement->due);
}

static const char *facts_text(const struct paper *paper)
{
    const struct statement *statement = paper->statement;
    struct buffer facts = {0};
    buffer_format(&facts, "Cluster %s.", statement->cluster);
    if (*statement->billed_codes)
        buffer_format(&facts, " Billed under %s.", statement->billed_codes);
    else if (*statement->code)
        buffer_format(&facts, " Account code %s.", statement->code);
    if (statement->is_closed)
        buffer_add_text(&facts, " The month is closed, and these figures are final.");
    else if (statement->taken_at)
        buffer_format(&facts, " Provisional, as of %s.",
                      moment_text(statement->taken_at, false).text);
    const char *text = arena_text(paper->arena, buffer_text(&facts));
    buffer_free(&facts);
    return text;
}

struct document statement_paper(const struct statement *statement, bool is_for_file)
{
    struct document document = {0};
    struct paper paper = {statement, &document, &document.arena, statement->rate};
    struct currency currency = *statement->rate.currency;
    if (is_for_file && !isascii((unsigned char)*currency.symbol))
        *currency.symbol = '\0';
    paper.rate.currency = &currency;
    const struct zone_scope zone = zone_enter(statement->zone);
    const struct short_text period = statement->is_closed
                                         ? date_month_text(statement->range.starts + DAY_SECONDS)
                                         : period_text(statement->range);

    document.title = arena_format(paper.arena, "Statement for %s", statement->holder->name);
    document.subtitle = arena_text(paper.arena, period.text);
    document.facts = facts_text(&paper);
    add_summary(&paper);
    add_grants(&paper);
    add_lines(&paper);
    add_usage(&paper, "Charges for jobs", true, statement->usage);
    add_usage(&paper, "Further charges for jobs, outside the balance", false,
              statement->outside_usage);
    add_notes(&paper);
    if (statement->has_balance)
        statement_add_chart(statement, &paper.rate, &document);
    zone_leave(zone);
    return document;
}
