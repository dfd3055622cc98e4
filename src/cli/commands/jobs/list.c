/* budgettop jobs: a row for each run. */
#include "base/clock.h"
#include "cli/commands/jobs/jobs.h"
#include "cli/commands/optional.h"

enum job_column {
    JOB,
    ACCOUNT,
    USER,
    PARTITION,
    QOS,
    STATE,
    START,
    END,
    TIME,
    SECONDS,
    NODES,
    CPUS,
    GPUS,
    TRES,
    HOURS,
    PRICE,
    COST,
    REFUNDED,
    NET,
    EDITED,
    NOTE,
};

enum {
    HOUR_DECIMALS = 4,
    PRICE_DECIMALS = 15
};

#define ONLY_TABLE (COLUMN_NOT_FLAT | COLUMN_NOT_JSON)

static const struct column columns[] = {
    [JOB] = {"job", "JOBID", 0, "jobid"},
    [ACCOUNT] = {"account", "ACCOUNT", 0, NULL},
    [USER] = {"user", "USER", 0, NULL},
    [PARTITION] = {"partition", "PARTITION", COLUMN_NOT_TABLE, NULL},
    [QOS] = {"qos", "QOS", COLUMN_NOT_TABLE, NULL},
    [STATE] = {"state", "STATE", 0, NULL},
    [START] = {"start", "START", 0, NULL},
    [END] = {"end", "END", COLUMN_NOT_TABLE, NULL},
    [TIME] = {"time", "TIME", COLUMN_RIGHT | ONLY_TABLE, "elapsed"},
    [SECONDS] = {"seconds", "SECONDS", COLUMN_RIGHT | COLUMN_NOT_TABLE, "elapsedraw"},
    [NODES] = {"nodes", "NODES", COLUMN_NOT_TABLE, "nodelist"},
    [CPUS] = {"cpus", "CPUS", COLUMN_RIGHT | COLUMN_NOT_TABLE, "alloccpus"},
    [GPUS] = {"gpus", "GPUS", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [TRES] = {"tres", "TRES", COLUMN_NOT_TABLE, NULL},
    [HOURS] = {"hours", "HOURS", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [PRICE] = {"price", "PRICE/H", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [COST] = {"cost", "COST", COLUMN_RIGHT, NULL},
    [REFUNDED] = {"refunded", "REFUNDED", COLUMN_RIGHT | COLUMN_IF_FILLED, NULL},
    [NET] = {"net", "NET", COLUMN_RIGHT | COLUMN_IF_FILLED, NULL},
    [EDITED] = {"edited", "EDITED", COLUMN_NOT_TABLE, NULL},
    [NOTE] = {"note", "NOTE", COLUMN_IF_FILLED | ONLY_TABLE, NULL},
};

struct printer {
    struct listing *listing;
    bool is_table;
    bool leaves_blanks; /* where nothing was given back, so that those columns can go */
    bool knows_edits;
};

/* Without a price a table has hours, and the other formats have them in a column of their own. */
static void put_value(const struct printer *printer, size_t column, const struct rate *rate,
                      struct ratio value)
{
    if (!ratio_is_valid(value))
        listing_absent(printer->listing, column, "unknown");
    else if (rate_has_price(rate))
        listing_money(printer->listing, column, rate->currency, value);
    else if (printer->is_table)
        listing_text(printer->listing, column, rate_text(rate, value).text);
}

static void put_time(const struct printer *printer, size_t column, int64_t moment)
{
    if (moment && listing_wants(printer->listing, column))
        listing_text(printer->listing, column, date_time_text(moment).text);
}

static void put_run(const struct printer *printer, const struct costed_run *costed)
{
    struct listing *listing = printer->listing;
    const struct job_run *run = costed->run;
    listing_text(listing, JOB, run->label);
    listing_text(listing, ACCOUNT, run->account);
    listing_text(listing, USER, run->user);
    listing_text(listing, PARTITION, run->partition);
    listing_text(listing, QOS, null_if_empty(run->qos));
    listing_text(listing, STATE, run->state);
    put_time(printer, START, run->start_time);
    put_time(printer, END, run->end_time);
    if (listing_wants(listing, TIME))
        listing_text(listing, TIME, duration_text(costed->seconds).text);
    listing_count(listing, SECONDS, (uint64_t)costed->seconds);
    listing_text(listing, NODES, run->start_time ? null_if_empty(run->nodes) : NULL);
    listing_count(listing, CPUS, tres_list_count(run->allocated, "cpu"));
    listing_count(listing, GPUS, tres_list_count(run->allocated, "gres/gpu"));
    if (printer->knows_edits)
        listing_flag(listing, EDITED, run->is_edited);
    listing_text(listing, NOTE, run->is_edited ? "edited" : NULL);
}

static void put_cost(const struct printer *printer, const struct costed_run *costed)
{
    struct listing *listing = printer->listing;
    const struct rate *rate = &costed->cost.rate;
    const struct ratio cost = costed->cost.value;
    listing_text(listing, TRES, rate->tres);
    if (listing_wants(listing, HOURS))
        listing_number(listing, HOURS, ratio_multiply(costed->cost.minutes, ratio_of(1, 60)),
                       HOUR_DECIMALS);
    if (rate_has_price(rate) && listing_wants(listing, PRICE))
        listing_figure(listing, PRICE,
                       printer->is_table ? money_price_text(rate->currency, rate->price).text : "",
                       ratio_text_trimmed(rate->price, 0, PRICE_DECIMALS).text);
    put_value(printer, COST, rate, cost);

    const struct ratio refunded = costed_run_refunded(costed);
    if (printer->leaves_blanks && ratio_sign(refunded) == 0)
        return;
    put_value(printer, REFUNDED, rate, refunded);
    /* From the figures as they are shown, so that a row adds up. */
    const int decimals = rate_decimals(rate);
    put_value(printer, NET, rate,
              ratio_is_valid(refunded) && ratio_sign(refunded) == 0
                  ? cost
                  : ratio_subtract(ratio_round(cost, decimals, ROUND_NEAREST),
                                   ratio_round(refunded, decimals, ROUND_NEAREST)));
}

static void print_totals(const struct run_totals *totals, uint64_t running_count,
                         uint64_t edited_count)
{
    const uint64_t count = totals->priced.count + totals->unpriced.count;
    const struct short_text refunded = run_totals_refunded_text(totals);
    const struct short_text running =
        text_short(" so far, with %s still running", text_grouped(running_count).text);
    text_print_line(stdout, "%s job%s cost %s%s%s%s%s.", text_grouped(count).text,
                    text_plural(count), run_totals_cost_text(totals).text,
                    running_count ? running.text : "", *refunded.text ? "; " : "", refunded.text,
                    *refunded.text ? " of that was given back" : "");
    if (edited_count > 0)
        puts("An edited record was changed after its job ran, and may not say what was charged.");
}

static void put_totals(struct json_writer *json, const struct currency *currency,
                       const struct run_totals *totals)
{
    const bool is_empty = totals->priced.count + totals->unpriced.count == 0;
    json_put_money(json, "total", currency, is_empty ? ratio_whole(0) : totals->priced.cost);
    json_put_money(json, "total_refunded", currency,
                   is_empty ? ratio_whole(0) : totals->priced.refunded);
    json_put_count(json, "unpriced_jobs", totals->unpriced.count);
}

enum status jobs_check_list_fields(const struct session *session, struct error *error)
{
    return listing_check_fields(columns, COUNT_OF(columns), session_output(session), error);
}

enum status jobs_print_list(struct session *session, const struct priced_snapshot *priced,
                            struct run_costs *costs, const struct run_store *store,
                            struct error *error)
{
    const struct output_options *output = session_output(session);
    struct printer printer = {.is_table = output->format == OUTPUT_TABLE,
                              .leaves_blanks = output->format == OUTPUT_TABLE && !output->fields,
                              .knows_edits = !priced->snapshot->cluster.writes_by_row};
    const enum status status =
        session_open_listing(session, "jobs", columns, COUNT_OF(columns), &printer.listing, error);
    if (status != STATUS_OK)
        return status;

    struct run_totals totals = {0};
    uint64_t running_count = 0;
    uint64_t edited_count = 0;
    for (size_t i = 0; i < store->count; i++) {
        const struct job_run run = run_store_at(store, i);
        const struct costed_run costed = run_costs_of(costs, &run);
        put_run(&printer, &costed);
        put_cost(&printer, &costed);
        listing_end_row(printer.listing);
        run_totals_add(&totals, &costed);
        running_count += run.start_time && !run.end_time;
        edited_count += run.is_edited;
    }
    session_close_listing(session, printer.listing);

    struct json_writer *json = session_json(session);
    if (json) {
        put_totals(json, &priced->config->currency, &totals);
    } else if (session_is_for_people(session)) {
        putchar('\n');
        print_totals(&totals, running_count, edited_count);
    }
    return STATUS_OK;
}
