/* budgettop close: records a month as closed, and writes its finance file and its statements. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/zone.h"
#include "cli/commands/change/run.h"
#include "cli/commands/mailing.h"
#include "cli/commands/statement/month_files.h"
#include "cli/commands/statement/month_mail.h"
#include "cli/commands/statement/reading.h"
#include "query/statement/closing.h"

static const struct {
    const char *key;
    const char *text;
} oddity_names[ODDITY_KIND_COUNT] = {
    [ODD_ADJUSTMENT] = {"adjustments", "Adjustments, which are not billed"},
    [ODD_EDITED_RECORDS] = {"edited_records", "Job records that were edited afterwards"},
    [ODD_NO_CODE] = {"no_code", "Charges with no code"},
    [ODD_NO_PRICE] = {"no_price", "Usage with no price, and so no amount"},
    [ODD_UNEXPLAINED] = {"unexplained", "Charges that job records do not explain"},
    [ODD_UNBILLED] = {"unbilled", "Usage of no account or job under it, which is not billed"},
    [ODD_ESTIMATE] = {"estimates", "Usage that was divided at a date by an estimate"},
};

struct month_totals {
    struct ratio by_kind[BILL_REFUND + 1];
    struct ratio all;
    size_t billed_count;
};

static struct month_totals totals_of(struct posting_list postings)
{
    struct month_totals totals = {
        {ratio_whole(0), ratio_whole(0), ratio_whole(0)}, ratio_whole(0), 0};
    for (size_t i = 0; i < postings.count; i++) {
        const struct bill_lines bill = postings.items[i].bill;
        totals.billed_count += bill.count > 0;
        for (const struct bill_line *line = bill.items; line < bill.items + bill.count; line++) {
            if (!ratio_is_valid(line->amount))
                continue;
            totals.by_kind[line->kind] = ratio_add(totals.by_kind[line->kind], line->amount);
            totals.all = ratio_add(totals.all, line->amount);
        }
    }
    return totals;
}

static void add_totals(struct session *session, struct plan *plan, struct posting_list postings)
{
    const struct month_totals totals = totals_of(postings);
    const struct currency *currency = &plan->config->currency;
    const struct short_text total = money_text(currency, totals.all);
    const int width =
        (int)strlen(
            money_text(currency, ratio_larger(totals.all, totals.by_kind[BILL_USAGE])).text) +
        1;
    static const char *const names[] = {"Jobs", "Other charges", "Refunds"};
    for (size_t kind = 0; kind < COUNT_OF(names); kind++)
        plan_add_note(plan, LINE_PLAIN, "  %-14s%*s", names[kind], width,
                      money_text(currency, totals.by_kind[kind]).text);
    plan_add_note(plan, LINE_TITLE, "  %-14s%*s, billed to %s account%s", "Total", width,
                  total.text, text_grouped(totals.billed_count).text,
                  text_plural(totals.billed_count));

    struct json_writer *json = session_json(session);
    if (!json)
        return;
    json_put_text(json, "month", posting_month_text(postings.items).text);
    json_put_money(json, "usage", currency, totals.by_kind[BILL_USAGE]);
    json_put_money(json, "charges", currency, totals.by_kind[BILL_CHARGE]);
    json_put_money(json, "refunds", currency, ratio_negate(totals.by_kind[BILL_REFUND]));
    json_put_money(json, "total", currency, totals.all);
}

static void add_oddities(struct session *session, struct plan *plan, const struct closing *closing)
{
    struct json_writer *json = session_json(session);
    if (json)
        json_begin_object(json, "odd");
    for (size_t kind = 0; kind < ODDITY_KIND_COUNT; kind++) {
        const struct oddity *oddity = &closing->oddities[kind];
        struct buffer names = {0};
        for (size_t i = 0; i < oddity->count && i < CLOSING_MOST_NAMED; i++) {
            buffer_separate(&names, "; ");
            buffer_add_text(&names, oddity->named[i]);
        }
        if (oddity->count > CLOSING_MOST_NAMED)
            buffer_format(&names, "; and %s more",
                          text_grouped(oddity->count - CLOSING_MOST_NAMED).text);
        if (oddity->count > 0)
            plan_add_note(plan, kind == ODD_ESTIMATE ? LINE_DIM : LINE_WARNING, "%s: %s.",
                          oddity_names[kind].text, buffer_text(&names));
        if (json)
            json_put_count(json, oddity_names[kind].key, oddity->count);
        buffer_free(&names);
    }
    if (json)
        json_end_object(json);
}

static enum status add_closing(struct session *session, const struct priced_snapshot *priced,
                               struct time_range month, struct plan *plan, struct error *error)
{
    struct reading reading;
    struct closing closing = {0};
    enum status status = reading_begin(session, priced, &reading, error);
    if (status == STATUS_OK)
        status = closing_read(&reading.archive, month, &closing, error);
    reading_end(&reading);
    if (status == STATUS_OK) {
        for (size_t i = 0; i < closing.posting_count; i++)
            plan_add_posting(plan, closing.postings[i]);
        add_totals(session, plan, (struct posting_list){closing.postings, closing.posting_count});
        add_oddities(session, plan, &closing);
        plan_add_note(
            plan, LINE_PLAIN,
            "A closed month never changes. What is put right later counts in that later month.");
    }
    closing_free(&closing);
    return status;
}

static enum status read_month(const struct session *session, struct time_range *month,
                              struct error *error)
{
    if (date_parse_month(session_operand(session, 0), &month->starts, error) != STATUS_OK)
        return STATUS_USAGE;
    month->ends = date_month_start(month->starts, 1);
    return STATUS_OK;
}

static enum status make_plan(struct session *session, struct plan_inputs inputs,
                             struct plan **finished, struct error *error)
{
    const char *cluster = inputs.priced->snapshot->cluster.name;
    struct time_range month;
    struct posting_list stored;
    struct plan *plan = plan_begin(inputs.priced, CHANGE_CLOSE);
    enum status status = read_month(session, &month, error);
    if (status == STATUS_OK)
        status = closing_check_viewer(inputs.priced->snapshot, error);
    if (status == STATUS_OK) {
        plan->title = arena_format(&plan->arena, "Close %s on %s",
                                   date_month_text(month.starts).text, cluster);
        status = journal_month(inputs.journal, cluster, month.starts, NULL, &stored, &plan->arena,
                               error);
    }
    if (status == STATUS_OK && stored.count > 0)
        add_totals(session, plan, stored);
    else if (status == STATUS_OK)
        status = add_closing(session, inputs.priced, month, plan, error);
    return plan_end(plan, status, finished);
}

static void report_files(struct session *session, const struct month_files *files)
{
    struct json_writer *json = session_json(session);
    if (json) {
        json_put_text(json, "finance_file", files->finance_path);
        json_put_count(json, "statements", files->statement_count);
    } else {
        text_print_line(stdout, "Wrote %s, and %s statement%s beside it.", files->finance_path,
                        text_grouped(files->statement_count).text,
                        text_plural(files->statement_count));
    }
}

static enum status write_files(struct session *session, struct error *error)
{
    const struct priced_snapshot *priced = NULL;
    struct time_range month;
    struct reading reading;
    struct arena arena = {0};
    struct posting_list stored = {0};
    struct month_files files = {0};
    if (read_month(session, &month, error) != STATUS_OK ||
        session_read(session, &(struct read_request){.parts = ARCHIVE_PARTS}, &priced, error) !=
            STATUS_OK)
        return STATUS_FAILED;

    enum status status = reading_begin(session, priced, &reading, error);
    if (status == STATUS_OK)
        status = journal_month(session->journal, priced->snapshot->cluster.name, month.starts, NULL,
                               &stored, &arena, error);
    if (status == STATUS_OK && stored.count == 0)
        status = fail(error, "the journal does not have it");
    if (status == STATUS_OK)
        status = month_files_write(&reading.archive, stored, session_value(session, "output"),
                                   &files, error);
    if (status == STATUS_OK)
        report_files(session, &files);
    free(files.finance_path);
    arena_free(&arena);
    reading_end(&reading);
    return status;
}

static enum status rehearse(struct session *session, struct time_range month, struct error *error)
{
    struct error problem;
    const enum status status = run_change(session, make_plan, NULL, error);
    if (status == STATUS_OK && session_has(session, "mail") &&
        month_mail_send(session, month.starts, &problem) != STATUS_OK)
        session_warn("the month's mail is left out: %s", problem.message);
    return status;
}

static enum status close_and_write(struct session *session, struct error *error)
{
    const char *folder = session_value_or(session, "output", "");
    struct time_range month;
    if (read_month(session, &month, error) != STATUS_OK)
        return STATUS_USAGE;
    if (session_has(session, "dry-run"))
        return rehearse(session, month, error);
    if (session_has(session, "mail") && mailing_check(session, error) != STATUS_OK)
        return STATUS_FAILED;
    if (!*folder)
        return fail_usage(error,
                          "close needs --output DIR, for the finance file and the statements");
    if (file_make_folder(folder, error) != STATUS_OK)
        return STATUS_FAILED;
    char *inside = memory_format("%s/.", folder);
    const int fault = access(inside, W_OK) == 0 ? 0 : errno;
    free(inside);
    if (fault)
        return fail(error, "cannot write in %s: %s", folder, strerror(fault));

    const enum status status = run_change(session, make_plan, NULL, error);
    if (status == STATUS_OK && write_files(session, error) != STATUS_OK)
        return fail(error, "the month is closed, but %s; run this again to write its files",
                    error->message);
    if (status == STATUS_OK && session_has(session, "mail") &&
        month_mail_send(session, month.starts, error) != STATUS_OK)
        return fail(error, "the month is closed, but %s; run this again to send its mail",
                    error->message);
    return status;
}

static enum status run_close(struct session *session, struct error *error)
{
    const struct config *config = NULL;
    if (session_config(session, &config, error) != STATUS_OK)
        return STATUS_FAILED;
    const struct zone_scope zone = zone_enter(config->timezone);
    const enum status status = close_and_write(session, error);
    zone_leave(zone);
    return status;
}

const struct command command_close = {
    .name = "close",
    .operands = "MONTH",
    .summary = "close a month, and write its finance file and every statement",
    .groups = FLAGS_CHANGING,
    .flags = (const struct flag[]){{"output", 0, "DIR", "the folder for those files"},
                                   {"mail", 0, NULL, "send each address its accounts' statements"},
                                   {0}},
    .run = run_close,
};
