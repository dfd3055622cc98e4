/* budgettop report: what was used between two dates, as sreport counts it. */
#include <stdlib.h>

#include "base/clock.h"
#include "cli/commands/budget_list.h"
#include "cli/commands/dates.h"
#include "cli/commands/optional.h"
#include "query/report.h"
#include "rules/visibility.h"

enum report_column {
    HOLDER,
    ACCOUNT,
    USER,
    TRES,
    MINUTES,
    HOURS,
    PRICE,
    COST,
    ENERGY,
    ENERGY_COST,
    CHARGED_MINUTES,
    CHARGED_COST
};

enum {
    HOUR_DECIMALS = 2,
    KWH_DECIMALS = 3,
    FACTOR_DECIMALS = 6,
    PRICE_DECIMALS = 15
};

static const struct column columns[] = {
    [HOLDER] = {"holder", "NAME", 0, "name"},
    [ACCOUNT] = {"account", "ACCOUNT", COLUMN_NOT_TABLE, NULL},
    [USER] = {"user", "USER", COLUMN_NOT_TABLE, "login"},
    [TRES] = {"tres", "TRES", 0, NULL},
    [MINUTES] = {"minutes", "MINUTES", COLUMN_RIGHT, "used"},
    [HOURS] = {"hours", "HOURS", COLUMN_RIGHT, NULL},
    [PRICE] = {"price", "PRICE/H", COLUMN_RIGHT | COLUMN_IF_FILLED, NULL},
    [COST] = {"cost", "COST", COLUMN_RIGHT | COLUMN_IF_FILLED, NULL},
    [ENERGY] = {"energy_kwh", "KWH", COLUMN_RIGHT | COLUMN_IF_FILLED, NULL},
    [ENERGY_COST] = {"energy_cost", "ENERGY", COLUMN_RIGHT | COLUMN_IF_FILLED, NULL},
    [CHARGED_MINUTES] = {"charged_minutes", "CHARGED MIN", COLUMN_RIGHT | COLUMN_IF_FILLED, NULL},
    [CHARGED_COST] = {"charged_cost", "CHARGED", COLUMN_RIGHT | COLUMN_IF_FILLED, NULL},
};

static const char *const grouping_words[] = {
    [BY_ACCOUNT_AND_USER] = "tree", [BY_ACCOUNT] = "account", [BY_USER] = "user", [BY_QOS] = "qos",
    [BY_PARTITION] = "partition",
};

static enum status read_grouping(const struct session *session, enum grouping *grouping,
                                 struct error *error)
{
    const bool has_qos = selection_names_any_qos(
        &(struct selection){.accounts = session_value(session, "accounts")});
    const char *word = session_value_or(session, "by", has_qos ? "qos" : "tree");
    size_t at = 0;
    while (at < COUNT_OF(grouping_words) && !text_equal_caseless(word, grouping_words[at]))
        at++;
    if (at == COUNT_OF(grouping_words))
        return fail_usage(error, "--by takes account, user, qos, partition or tree, not '%s'",
                          word);
    *grouping = (enum grouping)at;
    if (*grouping == BY_ACCOUNT && session_has(session, "all"))
        *grouping = BY_ACCOUNT_AND_USER;
    if (has_qos && *grouping != BY_QOS && *grouping != BY_PARTITION)
        return fail_usage(error, "Slurm's history has no QOS, so -A qos:NAME needs --by qos or "
                                 "--by partition");
    return STATUS_OK;
}

static enum status read_dates(const struct session *session, int64_t now, struct report *report,
                              struct error *error)
{
    struct time_range range;
    if (dates_read(session, now, &range, error) != STATUS_OK)
        return STATUS_USAGE;
    report->starts = range.starts;
    report->ends = range.ends;
    if (report_uses_history(report)) {
        report->starts = date_hour_start(report->starts);
        report->ends = date_hour_start(report->ends + HOUR_SECONDS - 1);
    }
    return STATUS_OK;
}

static int32_t least_depth(const struct report *report)
{
    int32_t least = INT32_MAX;
    for (size_t i = 0; i < report->count; i++)
        least = report->rows[i].depth < least ? report->rows[i].depth : least;
    return least;
}

static bool knows_all_charges(const struct report *report)
{
    for (size_t i = 0; i < report->count; i++)
        if (!report_knows_charge(report, &report->rows[i]))
            return false;
    return true;
}

static bool has_used_factor(const struct report *report)
{
    for (size_t i = 0; i < report->factor_count; i++)
        if (report->factors[i].is_used)
            return true;
    return false;
}

/* Usage times UsageFactor. A table shows money or else minutes, and only if a factor applied. */
static void put_charge(const struct report *report, const struct report_row *row, bool shows_both,
                       struct listing *listing)
{
    const struct report_row charged = report_charged(row);
    const bool has_price = ratio_is_valid(report_cost(row));
    const bool is_known = report_knows_charge(report, row);
    if (!shows_both && !has_used_factor(report))
        return;
    if (has_price && is_known)
        listing_money(listing, CHARGED_COST, &report->config->currency, report_cost(&charged));
    else if (has_price)
        listing_absent(listing, CHARGED_COST, "unknown");
    if (has_price && !shows_both)
        return;
    if (is_known)
        listing_count(listing, CHARGED_MINUTES, report_minutes(&charged));
    else
        listing_absent(listing, CHARGED_MINUTES, "unknown");
}

static void put_row(const struct report *report, const struct report_row *row, int indent,
                    struct listing *listing)
{
    const struct config *config = report->config;
    const bool is_table = listing_format(listing) == OUTPUT_TABLE;
    const bool is_indented = is_table && report->grouping <= BY_ACCOUNT && !report->selection.users;
    char *name = memory_format("%*s%s", is_indented ? indent : 0, "", row->name);
    listing_text(listing, HOLDER, name);
    free(name);
    listing_text(listing, ACCOUNT, null_if_empty(row->account));
    listing_text(listing, USER, null_if_empty(row->user));
    listing_text(listing, TRES, row->rate.tres);
    listing_count(listing, MINUTES, report_minutes(row));
    listing_number(listing, HOURS, ratio_of(report_minutes(row), 60), HOUR_DECIMALS);
    if (row->has_mixed_prices)
        listing_absent(listing, PRICE, "mixed");
    else if (rate_has_price(&row->rate))
        listing_figure(listing, PRICE, money_price_text(&config->currency, row->rate.price).text,
                       ratio_text_trimmed(row->rate.price, 0, PRICE_DECIMALS).text);
    if (ratio_is_valid(report_cost(row)))
        listing_money(listing, COST, &config->currency, report_cost(row));
    if (ratio_is_valid(config->energy_price) && row->energy_joules > 0) {
        listing_number(listing, ENERGY, report_kwh(row), KWH_DECIMALS);
        listing_money(listing, ENERGY_COST, &config->currency,
                      ratio_multiply(report_kwh(row), config->energy_price));
    }
}

/* An account's row includes its sub-accounts, so only the other groupings have a total. */
static struct ratio total_cost(const struct report *report, bool as_charged)
{
    struct ratio total =
        report->grouping > BY_ACCOUNT && report->count ? ratio_whole(0) : RATIO_NONE;
    for (size_t i = 0; i < report->count; i++) {
        const struct report_row row =
            as_charged ? report_charged(&report->rows[i]) : report->rows[i];
        total = ratio_add(total, ratio_round(report_cost(&row), report->config->currency.decimals,
                                             ROUND_NEAREST));
    }
    return as_charged && !knows_all_charges(report) ? RATIO_NONE : total;
}

static bool is_private(const struct snapshot *snapshot)
{
    return visibility_hides_usage(snapshot) || visibility_hides_jobs(snapshot);
}

static bool sees_all(const struct report *report)
{
    return !is_private(report->snapshot) && report_is_whole(report);
}

static struct short_text factor_text(const struct report_factor *factor)
{
    return ratio_text_trimmed(factor->factor, 0, FACTOR_DECIMALS);
}

/* Under a table for people; else on standard error. */
PRINTF_LIKE(2, 3) static void print_note(bool is_for_people, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *line = memory_format_list(format, values);
    va_end(values);
    if (is_for_people)
        text_print_line(stdout, "%s", line);
    else
        session_warn("%s", line);
    free(line);
}

static void explain_factors(const struct report *report, bool is_for_people)
{
    const struct currency *currency = &report->config->currency;
    const bool knows_all = knows_all_charges(report);
    if (knows_all && !has_used_factor(report))
        return;
    print_note(is_for_people,
               "Minutes and cost ignore UsageFactor, as in sreport. Budgets do not:");
    for (size_t i = 0; i < report->factor_count; i++) {
        const struct report_factor *factor = &report->factors[i];
        if (factor->is_used && ratio_is_valid(factor->cost))
            print_note(is_for_people,
                       "  %s has UsageFactor=%s: jobs that cost %s here were charged %s.",
                       factor->qos->name, factor_text(factor).text,
                       money_text(currency, factor->cost).text,
                       money_text(currency, ratio_multiply(factor->cost, factor->factor)).text);
        else if (factor->is_used || !knows_all)
            print_note(is_for_people, "  %s has UsageFactor=%s.", factor->qos->name,
                       factor_text(factor).text);
    }
    if (!knows_all)
        print_note(is_for_people,
                   "  The difference is not known for jobs that you may be unable to read.");
}

static void put_factors(const struct report *report, struct json_writer *json)
{
    const struct currency *currency = &report->config->currency;
    const bool knows_all = knows_all_charges(report);
    json_put_money(json, "charged_total", currency, total_cost(report, true));
    json_begin_array(json, "usage_factors");
    for (size_t i = 0; i < report->factor_count; i++) {
        const struct report_factor *factor = &report->factors[i];
        const struct ratio cost = knows_all ? factor->cost : RATIO_NONE;
        if (knows_all && !factor->is_used)
            continue;
        json_begin_object(json, NULL);
        json_put_text(json, "qos", factor->qos->key.qos);
        json_put_literal(json, "factor", factor_text(factor).text);
        json_put_money(json, "cost", currency, cost);
        json_put_money(json, "charged_cost", currency, ratio_multiply(cost, factor->factor));
        json_end_object(json);
    }
    json_end_array(json);
}

static void print_footer(const struct report *report)
{
    const struct currency *currency = &report->config->currency;
    const struct ratio total = total_cost(report, false);
    const struct ratio charged = total_cost(report, true);
    putchar('\n');
    if (ratio_is_valid(charged) && has_used_factor(report))
        text_print_line(stdout, "Total %s, charged to budgets as %s",
                        money_text(currency, total).text, money_text(currency, charged).text);
    else if (ratio_is_valid(total))
        text_print_line(stdout, "Total %s", money_text(currency, total).text);
    if (!report->count)
        puts(sees_all(report) ? "Nothing was used." : "Nothing that you can see was used.");
    if (report_uses_history(report))
        puts("From Slurm's history of finished hours, as in sreport.");
    else
        puts("From the jobs' own records, which also cover the hour that sreport lacks.");
    puts("For billing, with grants and refunds, see budgettop statement.");
    if (ratio_is_valid(report->config->energy_price))
        text_print_line(
            stdout, "Energy is priced at %s a kWh, and is not part of the cost.",
            money_price_text(&report->config->currency, report->config->energy_price).text);
}

static enum status print_report(struct session *session, const struct report *report,
                                struct error *error)
{
    const struct output_options *output = session_output(session);
    const bool is_for_people =
        output->format == OUTPUT_TABLE && !output->no_header && !session->shares_table;
    struct json_writer *json = session_json(session);
    if (json) {
        json_put_text(json, "cluster", report->snapshot->cluster.name);
        json_put_text(json, "currency", report->config->currency.code);
        json_put_text(json, "starts", date_time_text(report->starts).text);
        json_put_text(json, "ends", date_time_text(report->ends).text);
        json_put_text(json, "by", grouping_words[report->grouping]);
        json_put_flag(json, "sees_all", sees_all(report));
        json_put_money(json, "total", &report->config->currency, total_cost(report, false));
        put_factors(report, json);
    }
    struct listing *listing = NULL;
    const enum status status =
        session_open_listing(session, "rows", columns, COUNT_OF(columns), &listing, error);
    if (status != STATUS_OK)
        return status;
    if (is_for_people)
        text_print_line(stdout, "Usage on %s from %s through %s", report->snapshot->cluster.name,
                        date_bound_text(report->starts, false).text,
                        date_bound_text(report->ends, true).text);
    const int32_t top = least_depth(report);
    for (size_t i = 0; i < report->count; i++) {
        const struct report_row *row = &report->rows[i];
        put_row(report, row, row->depth - top, listing);
        put_charge(report, row, output->format != OUTPUT_TABLE || output->fields, listing);
        listing_end_row(listing);
    }
    session_close_listing(session, listing);
    if (is_for_people)
        print_footer(report);
    if (!json)
        explain_factors(report, is_for_people);
    if (is_private(report->snapshot))
        session_warn("PrivateData is set: what is hidden from you is left out of these figures");
    else if (!sees_all(report))
        session_warn("if slurmdbd.conf sets PrivateData, other people's usage is left out");
    return STATUS_OK;
}

static enum status check_choices(const struct report *report, struct error *error)
{
    const struct cluster_facts *cluster = &report->snapshot->cluster;
    if (report->selection.users && report->grouping == BY_ACCOUNT)
        return fail_usage(error, "-u picks users, so it does not go with --by account");
    if (report->tres && *cluster->tres_names && !text_list_has(cluster->tres_names, report->tres))
        return fail(error, "%s does not track '%s', only %s", cluster->name, report->tres,
                    cluster->tres_names);
    return STATUS_OK;
}

static enum status run_report(struct session *session, struct error *error)
{
    struct report report = {0};
    struct budget_list list;
    struct source *source = NULL;
    enum status status = read_grouping(session, &report.grouping, error);
    if (status == STATUS_OK)
        status = budget_list_read_unchecked(
            session, (struct read_request){.parts = PART_POLICY | PART_VIEWER}, &list, error);
    if (status != STATUS_OK)
        return status;

    report.snapshot = snapshot_retain(list.priced->snapshot);
    report.config = list.priced->config;
    report.selection = list.selection;
    report.selection.has_subtrees = true;
    char *tres = NULL;
    if (session_has(session, "tres"))
        report.tres = tres = text_lower(memory_copy_text(session_value(session, "tres")));
    status = read_dates(session, report.snapshot->cluster.taken_at, &report, error);
    if (status == STATUS_OK)
        status = check_choices(&report, error);
    if (status == STATUS_OK)
        status = session_source(session, &source, error);
    if (status == STATUS_OK)
        status = report_read(source, &report, session_warn, error);
    if (status == STATUS_OK)
        status = print_report(session, &report, error);
    report_free(&report);
    snapshot_release(report.snapshot);
    free(tres);
    return status;
}

static const struct flag flags[] = {
    DATE_FLAGS,
    {"by", 0, "GROUP",
     "account, user, qos or partition; by default tree: accounts with their users"},
    {"tres", 0, "NAME", "count this TRES instead of the configured ones"},
    {"all", 'a', NULL, "list users too, as the default grouping does"},
    {0},
};

const struct command command_report = {
    .name = "report",
    .summary = "price what was used between two dates, as sreport counts it",
    .groups = FLAGS_SELECT | FLAGS_FORMAT,
    .flags = flags,
    .run = run_report,
};
