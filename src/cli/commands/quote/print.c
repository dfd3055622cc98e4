#include "cli/commands/quote/print.h"

#include "cli/commands/optional.h"
#include "cli/paragraph.h"
#include "money/prices.h"

enum {
    PARTITION,
    ALLOCATION,
    BILLING,
    DECIDED_BY,
    PER_HOUR,
    TIME,
    TIME_MINUTES,
    JOBS,
    COST,
    LOWEST,
    HIGHEST,
    QOS,
    USAGE_FACTOR,
    AFFORDABLE,
    LIMITED_BY,
    MAX_TIME,
    NOTE,
    OBSTACLE,
    STARTS,
    STARTING_JOBS,
    FREE_QOS,
};

#define DETAIL (COLUMN_RIGHT | COLUMN_NOT_TABLE)
#define JSON_ONLY (COLUMN_NOT_TABLE | COLUMN_NOT_FLAT)
#define FIGURE (COLUMN_RIGHT | COLUMN_IF_FILLED)

static const struct column columns[] = {
    [PARTITION] = {"partition", "PARTITION", COLUMN_IF_FILLED, NULL},
    [ALLOCATION] = {"allocation", "ALLOCATION", COLUMN_NOT_TABLE, "AllocTRES"},
    [BILLING] = {"billing", "BILLING", COLUMN_RIGHT, NULL},
    [DECIDED_BY] = {"decided_by", "DECIDED BY", 0, NULL},
    [PER_HOUR] = {"per_hour", "AN HOUR", FIGURE, NULL},
    [TIME] = {"time", "TIME", FIGURE | COLUMN_NOT_FLAT | COLUMN_NOT_JSON, NULL},
    [TIME_MINUTES] = {"time_minutes", "MINUTES", DETAIL, NULL},
    [JOBS] = {"jobs", "JOBS", DETAIL, NULL},
    [COST] = {"cost", "WORST CASE", FIGURE, NULL},
    [LOWEST] = {"lowest_billing", "LOWEST", DETAIL, NULL},
    [HIGHEST] = {"highest_billing", "HIGHEST", DETAIL, NULL},
    [QOS] = {"qos", "QOS", COLUMN_NOT_TABLE, NULL},
    [USAGE_FACTOR] = {"usage_factor", "FACTOR", DETAIL, NULL},
    [AFFORDABLE] = {"affordable", "AFFORDABLE", COLUMN_IF_FILLED, NULL},
    [LIMITED_BY] = {"limited_by", "LIMITED BY", COLUMN_NOT_TABLE, NULL},
    [MAX_TIME] = {"max_time_minutes", "MAX MINUTES", DETAIL, NULL},
    [NOTE] = {"note", "NOTE", COLUMN_NOT_TABLE, NULL},
    [OBSTACLE] = {"obstacle", "OBSTACLE", COLUMN_NOT_TABLE, NULL},
    [STARTS] = {"starts", "STARTS", JSON_ONLY, NULL},
    [STARTING_JOBS] = {"starting_jobs", "STARTING", COLUMN_RIGHT | JSON_ONLY, NULL},
    [FREE_QOS] = {"free_qos", "FREE QOS", JSON_ONLY, NULL},
};

/* Slurm's other limits, which can still hold a job that is affordable. */
static const char *const unchecked_limits[] = {
    "GrpTRES",      "MaxTRES",     "MinTRES",        "GrpJobs",      "MaxJobs",  "GrpSubmit",
    "MaxSubmit",    "GrpWall",     "MaxTRESRunMins", "MaxNodes",     "MinNodes", "MaxCPUsPerNode",
    "MaxArraySize", "AllowGroups", "Licenses",       "Reservations",
};

static void list_money(struct listing *listing, size_t column, const struct currency *currency,
                       struct ratio amount)
{
    if (ratio_is_valid(amount))
        listing_figure(listing, column, prices_cost_text(currency, amount).text,
                       money_plain(currency, amount).text);
}

static void list_quote(struct listing *listing, const struct quote *quote,
                       const struct currency *currency)
{
    const struct placement *placement = &quote->placement;
    struct buffer allocation = {0};
    tres_list_format(placement->allocated, &allocation);
    listing_text(listing, ALLOCATION, buffer_text(&allocation));
    buffer_free(&allocation);
    listing_count(listing, BILLING, placement->bill.billing);
    listing_text(listing, DECIDED_BY, null_if_empty(placement->bill.deciding));
    list_money(listing, PER_HOUR, currency, quote->per_hour);
    if (quote->time_minutes != UNLIMITED) {
        listing_text(listing, TIME, quote_time_text(quote->time_minutes).text);
        listing_count(listing, TIME_MINUTES, quote->time_minutes);
    }
    listing_count(listing, JOBS, quote->jobs);
    list_money(listing, COST, currency, quote->cost);
    listing_count(listing, LOWEST, placement->lowest_billing);
    listing_count(listing, HIGHEST, placement->highest_billing);
    listing_text(listing, QOS, quote->qos);
    listing_number(listing, USAGE_FACTOR, ratio_from_double(quote->usage_factor), 6);
    listing_text(listing, AFFORDABLE, null_if_empty(quote_verdict_word(quote->verdict)));
    if (quote->limited_by) {
        listing_text(listing, LIMITED_BY, quote->limited_by->name);
        listing_count(listing, MAX_TIME, quote->afforded_minutes);
    }
    listing_text(listing, NOTE, null_if_empty(placement->caveat));
    listing_text(listing, OBSTACLE, null_if_empty(quote->obstacle));
    listing_text(listing, STARTS, null_if_empty(quote_verdict_word(quote->starts)));
    if (quote->starts != QUOTE_NOT_ASKED)
        listing_count(listing, STARTING_JOBS, quote->starting_jobs);
    listing_text(listing, FREE_QOS, quote->free_qos);
}

/* Slurm may start a job that is not affordable, and hold some of an array that is. */
static void print_start(const struct quote_sheet *sheet, const struct quote *quote)
{
    if (quote->starts == QUOTE_NOT_ASKED || quote->starts == QUOTE_REFUSED ||
        (quote->verdict != QUOTE_REFUSED && quote->starting_jobs == quote->jobs))
        return;
    if (quote->needs_time_min)
        puts("  Slurm would start it by its --time-min, and from 25.05.3 let it overspend.");
    else if (quote->starting_jobs < quote->jobs)
        printf("  Slurm would start %s of the jobs, and hold the rest.\n",
               text_grouped(quote->starting_jobs).text);
    else if (sheet->enforcement == ENFORCEMENT_KILLS)
        puts("  Slurm would start it, and kill it when the budget ends.");
    else if (sheet->enforcement == ENFORCEMENT_HOLDS)
        puts("  Slurm would start it all the same, and let it run over.");
}

static void print_budget(const struct quote_sheet *sheet, const struct quote *quote)
{
    if (quote->verdict == QUOTE_NOT_ASKED)
        return;
    if (quote->limited_by && quote->afforded_minutes == 0)
        text_print_line(stdout, "  The %s budget of %s has nothing left for it.",
                        quote->limiting_tres, quote->limited_by->name);
    else if (quote->limited_by)
        text_print_line(stdout, "  The %s budget of %s lasts for -t %s, beside the running jobs.",
                        quote->limiting_tres, quote->limited_by->name,
                        quote_time_text(quote->afforded_minutes).text);
    else if (quote->verdict == QUOTE_AFFORDED)
        puts("  No budget limits it.");
    if (quote->verdict == QUOTE_UNCERTAIN)
        puts("  A limit that may apply is hidden or unknown.");
    else if (quote->limited_by && sheet->enforcement == ENFORCEMENT_NOT_COUNTED)
        puts("  This cluster does not enforce budgets.");
}

static void print_details(const struct quote_sheet *sheet, const struct quote_row *row)
{
    const struct quote *quote = &row->quote;
    const struct placement *placement = &quote->placement;
    const char *name = *row->partition->name ? row->partition->name : "allocation";
    if (row->refusal) {
        text_print_line(stdout, "%s: cannot run there: %s", name, row->refusal);
        return;
    }
    struct buffer allocation = {0};
    tres_list_format(placement->allocated, &allocation);
    text_print_line(stdout, "%s: %s", name, buffer_text(&allocation));
    buffer_free(&allocation);
    if (placement->lowest_billing != placement->highest_billing)
        printf("  Placement can make the billing anything from %s to %s:\n  %s.\n",
               text_grouped(placement->lowest_billing).text,
               text_grouped(placement->highest_billing).text, placement->caveat);
    else if (*placement->caveat)
        printf("  The billing may be another, as\n  %s.\n", placement->caveat);
    if (quote->usage_factor != 1)
        text_print_line(stdout, "  QOS %s multiplies usage, and so the cost, by %g.", quote->qos,
                        quote->usage_factor);
    if (*quote->obstacle)
        text_print_line(stdout, "  It would not start: %s.", quote->obstacle);
    if (quote->time_minutes == UNLIMITED && rate_has_price(&sheet->payer.rate))
        puts("  With no time limit there is no worst case; give -t.");
    if (quote->is_checked_as_endless && quote->starts == QUOTE_REFUSED)
        puts("  Slurm checks a job without -t as if it had no end, despite MaxTime; give -t.");
    const struct rate *rate = &sheet->payer.rate;
    if (rate_has_price(rate) && !text_equal(rate->tres, "billing") &&
        (row->is_weighted || tres_list_count(placement->allocated, "gres/gpu") > 0))
        text_print_line(stdout, "  The cost counts %s alone, not its billing.", rate->tres);
    print_budget(sheet, quote);
    print_start(sheet, quote);
    if (quote->free_qos)
        text_print_line(stdout, "  With --qos=%s it would run, free of charge.", quote->free_qos);
}

static void print_payer(const struct quote_sheet *sheet)
{
    const struct quote_payer *payer = &sheet->payer;
    if (*payer->account && !sheet->request->account)
        text_print_line(stdout, "For %s, the default account of %s.", payer->account, payer->user);
    if (rate_has_price(&payer->rate))
        text_print_line(stdout, "At %s.", rate_price_text(&payer->rate).text);
    if (!sheet->has_accounts)
        return;
    if (!*payer->account) {
        puts("No budget was asked: give -A for an account's price and limits.");
        return;
    }
    struct buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(unchecked_limits); i++) {
        buffer_separate(&names, ", ");
        buffer_add_text(&names, unchecked_limits[i]);
    }
    paragraph_print("Not asked:", sizeof "Not asked:", buffer_text(&names));
    buffer_free(&names);
}

static void print_footer(const struct quote_sheet *sheet)
{
    const struct remarks *unpriced = &sheet->request->unpriced;
    putchar('\n');
    for (size_t i = 0; i < unpriced->count; i++)
        text_print_line(stdout, "No figure: %s.", unpriced->items[i]);
    if (unpriced->count > 0)
        return;
    for (size_t i = 0; i < sheet->count; i++)
        print_details(sheet, &sheet->rows[i]);
    if (sheet->request->array_tasks > 1)
        printf("The worst case is that of all %s jobs of the array.\n",
               text_grouped(sheet->request->array_tasks).text);
    print_payer(sheet);
}

static void put_texts(struct json_writer *json, const char *key, const char *const *texts,
                      size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_put_text(json, NULL, texts[i]);
    json_end_array(json);
}

static void put_heading(struct json_writer *json, const struct quote_sheet *sheet)
{
    const struct rate *rate = &sheet->payer.rate;
    const struct job_request *request = sheet->request;
    json_put_text(json, "currency", rate->currency->code);
    json_put_text(json, "tres", rate->tres);
    put_price(json, rate);
    json_put_text(json, "account", null_if_empty(sheet->payer.account));
    put_texts(json, "unpriced", request->unpriced.items, request->unpriced.count);
    put_texts(json, "warnings", request->warnings.items, request->warnings.count);
    put_texts(json, "not_asked", unchecked_limits, COUNT_OF(unchecked_limits));
}

enum status quote_sheet_print(struct session *session, const struct quote_sheet *sheet,
                              struct error *error)
{
    const struct remarks *unpriced = &sheet->request->unpriced;
    if (session_json(session))
        put_heading(session_json(session), sheet);
    struct listing *listing = NULL;
    enum status status =
        session_open_listing(session, "quotes", columns, COUNT_OF(columns), &listing, error);
    if (status != STATUS_OK)
        return status;
    for (size_t i = 0; i < sheet->count; i++) {
        const struct quote_row *row = &sheet->rows[i];
        listing_text(listing, PARTITION, null_if_empty(row->partition->name));
        if (row->refusal || unpriced->count > 0) {
            listing_absent(listing, BILLING, "-");
            listing_text(listing, NOTE, row->refusal ? row->refusal : unpriced->items[0]);
        } else {
            list_quote(listing, &row->quote, sheet->payer.rate.currency);
        }
        listing_end_row(listing);
    }
    session_close_listing(session, listing);
    if (session_is_for_people(session))
        print_footer(sheet);
    for (size_t i = 0; !session_is_for_people(session) && i < unpriced->count; i++)
        session_warn("no figure: %s", unpriced->items[i]);
    return STATUS_OK;
}
