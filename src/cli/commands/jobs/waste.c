/* budgettop jobs --waste: a row for each user. */
#include "cli/commands/jobs/jobs.h"
#include "cli/paragraph.h"

enum waste_column {
    USER,
    UNIT,
    JOBS,
    COST,
    FAILED, /* these three, and the next, are in the order of enum loss */
    TIMED_OUT,
    NODE_FAILED,
    FAILED_JOBS,
    TIMED_OUT_JOBS,
    NODE_FAILED_JOBS,
    LOST,
    REFUNDED,
    MEASURED_JOBS,
    IDLE_HOURS,
    IDLE_PERCENT,
    IDLE_COST,
};

enum {
    IDLE_HOUR_DECIMALS = 1,
    HOUR_MS = 3600 * 1000
};

#define DETAIL (COLUMN_RIGHT | COLUMN_NOT_TABLE)

static const struct column columns[] = {
    [USER] = {"user", "USER", 0, NULL},
    [UNIT] = {"unit", "UNIT", COLUMN_NOT_TABLE, NULL},
    [JOBS] = {"jobs", "JOBS", DETAIL, NULL},
    [COST] = {"cost", "COST", COLUMN_RIGHT, NULL},
    [FAILED] = {"failed", "FAILED", COLUMN_RIGHT, NULL},
    [TIMED_OUT] = {"timed_out", "TIMED OUT", COLUMN_RIGHT, NULL},
    [NODE_FAILED] = {"node_failed", "NODE FAIL", COLUMN_RIGHT, NULL},
    [FAILED_JOBS] = {"failed_jobs", "FAILED JOBS", DETAIL, NULL},
    [TIMED_OUT_JOBS] = {"timed_out_jobs", "TIMED-OUT JOBS", DETAIL, NULL},
    [NODE_FAILED_JOBS] = {"node_failed_jobs", "NODE-FAIL JOBS", DETAIL, NULL},
    [LOST] = {"lost", "LOST", DETAIL, NULL},
    [REFUNDED] = {"refunded", "REFUNDED", DETAIL, NULL},
    [MEASURED_JOBS] = {"measured_jobs", "MEASURED JOBS", DETAIL, NULL},
    [IDLE_HOURS] = {"idle_cpu_hours", "IDLE CPU-H", COLUMN_RIGHT, NULL},
    [IDLE_PERCENT] = {"idle_percent", "IDLE%", COLUMN_RIGHT, NULL},
    [IDLE_COST] = {"idle_cost", "IDLE COST", COLUMN_RIGHT, NULL},
};

static void put_value(struct listing *listing, size_t column, const struct rate *rate,
                      struct ratio value)
{
    if (ratio_is_valid(value))
        listing_figure(listing, column, rate_text(rate, value).text,
                       ratio_text(value, rate_decimals(rate)).text);
    else
        listing_absent(listing, column, "unknown");
}

static struct ratio idle_percent(const struct waste_row *row)
{
    return ratio_of((wide_int)row->idle_cpu_ms * 100, row->measured_cpu_ms);
}

static void put_row(struct listing *listing, const struct waste_row *row)
{
    const struct rate *rate = &row->all.rate;
    listing_text(listing, USER, row->user);
    listing_text(listing, UNIT, rate_has_price(rate) ? rate->currency->code : "hours");
    listing_count(listing, JOBS, row->all.count);
    put_value(listing, COST, rate, row->all.cost);
    for (enum loss loss = LOSS_FAILED; loss < LOSS_COUNT; loss++) {
        put_value(listing, FAILED + loss, rate, row->lost[loss]);
        listing_count(listing, FAILED_JOBS + loss, row->lost_counts[loss]);
    }
    put_value(listing, LOST, rate, waste_row_lost(row));
    put_value(listing, REFUNDED, rate, row->lost_refunded);
    listing_count(listing, MEASURED_JOBS, row->measured_count);
    if (row->measured_count > 0) {
        listing_number(listing, IDLE_HOURS, ratio_of(row->idle_cpu_ms, HOUR_MS),
                       IDLE_HOUR_DECIMALS);
        listing_number(listing, IDLE_PERCENT, idle_percent(row), 0);
        put_value(listing, IDLE_COST, rate, row->idle_cost);
    } else {
        listing_absent(listing, IDLE_HOURS, "unknown");
    }
    listing_end_row(listing);
}

static void print_sum(const struct waste_row *sum)
{
    const struct rate *rate = &sum->all.rate;
    uint64_t lost_count = 0;
    for (enum loss loss = LOSS_FAILED; loss < LOSS_COUNT; loss++)
        lost_count += sum->lost_counts[loss];
    struct buffer text = {0};
    buffer_format(&text, "Of %s job%s that cost %s, %s failed, timed out or lost a node, for %s",
                  text_grouped(sum->all.count).text, text_plural(sum->all.count),
                  rate_text(rate, sum->all.cost).text, text_grouped(lost_count).text,
                  rate_text(rate, waste_row_lost(sum)).text);
    if (ratio_sign(sum->lost_refunded) > 0)
        buffer_format(&text, "; %s of that was given back",
                      rate_text(rate, sum->lost_refunded).text);
    if (sum->measured_count > 0)
        buffer_format(&text,
                      ". Slurm recorded the CPU time of %s other%s, whose CPUs were %s%% idle; "
                      "in jobs without GPUs, that cost %s.",
                      text_grouped(sum->measured_count).text, text_plural(sum->measured_count),
                      ratio_text(idle_percent(sum), 0).text, rate_text(rate, sum->idle_cost).text);
    else
        buffer_add_text(&text, ". Idle CPUs are unknown: no other job has ended with its CPU time "
                               "recorded, which takes JobAcctGatherType in slurm.conf.");
    putchar('\n');
    paragraph_print("", 0, buffer_text(&text));
    buffer_free(&text);
}

enum status jobs_check_waste_fields(const struct session *session, struct error *error)
{
    return listing_check_fields(columns, COUNT_OF(columns), session_output(session), error);
}

enum status jobs_print_waste(struct session *session, const struct waste *waste,
                             struct error *error)
{
    struct listing *listing = NULL;
    const enum status status =
        session_open_listing(session, "users", columns, COUNT_OF(columns), &listing, error);
    if (status != STATUS_OK)
        return status;
    for (size_t i = 0; i < waste->count; i++)
        put_row(listing, &waste->rows[i]);
    session_close_listing(session, listing);
    for (size_t i = COUNT_OF(waste->sums); session_is_for_people(session) && i-- > 0;) {
        if (waste->sums[i].all.count > 0)
            print_sum(&waste->sums[i]);
    }
    return STATUS_OK;
}
