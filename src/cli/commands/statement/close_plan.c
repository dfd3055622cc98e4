#include "cli/commands/statement/close_plan.h"

#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "cli/commands/dates.h"
#include "cli/commands/statement/month_files.h"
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
    [ODD_NO_WEIGHTS] = {"no_weights",
                        "Jobs that ran without billing weights, and cost next to nothing"},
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

static enum status write_draft(const char *folder, const struct archive *archive,
                               struct posting_list postings, struct plan *plan, struct error *error)
{
    const char *path =
        arena_format(&plan->arena, "%s/draft-%s-%s.csv", folder,
                     posting_month_text(postings.items).text, archive->snapshot->cluster.name);
    struct finance_file file = {0};
    finance_file_add(&file, archive, postings);
    enum status status = file_make_folder(folder, error);
    if (status == STATUS_OK)
        status = finance_file_write(&file, path, error);
    finance_file_free(&file);
    plan_add_note(plan, LINE_PLAIN, "Wrote %s, a draft of the finance file.", path);
    return status;
}

static enum status add_closing(struct session *session, const struct priced_snapshot *priced,
                               struct time_range month, struct plan *plan, struct error *error)
{
    const bool is_so_far = session_has(session, "so-far");
    struct reading reading;
    struct closing closing = {0};
    enum status status = reading_begin(session, priced, &reading, error);
    if (status == STATUS_OK && (!is_so_far || month.starts > priced->snapshot->cluster.taken_at))
        status = closing_check_month(&reading.archive, month, error);
    if (status == STATUS_OK)
        status = closing_read(&reading.archive, month, &closing, error);
    const struct posting_list postings = {closing.postings, closing.posting_count};
    if (status == STATUS_OK) {
        for (size_t i = 0; i < closing.posting_count; i++)
            plan_add_posting(plan, closing.postings[i]);
        add_totals(session, plan, postings);
        add_oddities(session, plan, &closing);
        plan_add_note(
            plan, LINE_PLAIN,
            "A closed month never changes. What is put right later counts in that later month.");
    }
    if (status == STATUS_OK && is_so_far && *session_value_or(session, "output", ""))
        status =
            write_draft(session_value(session, "output"), &reading.archive, postings, plan, error);
    reading_end(&reading);
    closing_free(&closing);
    return status;
}

enum status close_make_plan(struct session *session, struct plan_inputs inputs,
                            struct plan **finished, struct error *error)
{
    const char *cluster = inputs.priced->snapshot->cluster.name;
    struct time_range month;
    struct posting_list stored;
    struct plan *plan = plan_begin(inputs.priced, CHANGE_CLOSE);
    enum status status = dates_read_month(session_operand(session, 0),
                                          inputs.priced->snapshot->cluster.taken_at, &month, error);
    if (status == STATUS_OK)
        status = closing_check_viewer(inputs.priced->snapshot, error);
    if (status == STATUS_OK) {
        plan->title =
            arena_format(&plan->arena, "Close %s on %s%s", date_month_text(month.starts).text,
                         cluster, session_has(session, "so-far") ? ", as it stands so far" : "");
        status = journal_month(inputs.journal, cluster, month.starts, NULL, &stored, &plan->arena,
                               error);
    }
    if (status == STATUS_OK && stored.count > 0)
        add_totals(session, plan, stored);
    else if (status == STATUS_OK)
        status = add_closing(session, inputs.priced, month, plan, error);
    return plan_end(plan, status, finished);
}
