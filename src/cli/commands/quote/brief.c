#include "cli/commands/quote/brief.h"

#include "money/prices.h"

/* Slurm takes a partition where the job can start, so those count first. */
static int nearness_to_start(const struct quote *quote)
{
    return !*quote->obstacle + (quote->starts != QUOTE_REFUSED);
}

static bool is_dearer(const struct quote *quote, const struct quote *other)
{
    if (!ratio_is_valid(quote->minutes) || !ratio_is_valid(other->minutes))
        return ratio_is_valid(other->minutes);
    return ratio_compare(quote->minutes, other->minutes) > 0;
}

static const struct quote_row *worst_likely_row(const struct quote_sheet *sheet)
{
    const struct quote_row *worst = NULL;
    for (const struct quote_row *row = sheet->rows; row < sheet->rows + sheet->count; row++) {
        if (row->refusal)
            continue;
        const int nearer =
            worst ? nearness_to_start(&row->quote) - nearness_to_start(&worst->quote) : 1;
        if (nearer > 0 || (nearer == 0 && is_dearer(&row->quote, &worst->quote)))
            worst = row;
    }
    return worst;
}

static void add_value(struct buffer *line, const struct rate *rate, struct ratio value)
{
    if (rate_has_price(rate))
        buffer_add_text(line, prices_cost_text(rate->currency, value).text);
    else
        buffer_format(line, "%s of %s", rate_text(rate, value).text, rate->tres);
}

static void add_cost(struct buffer *line, const struct rate *rate, const struct quote *quote)
{
    const struct placement *placement = &quote->placement;
    const bool is_exact = !*placement->caveat;
    if (quote->time_minutes == UNLIMITED) {
        buffer_add_text(line, is_exact ? "With no time limit, " : "With no time limit, about ");
        add_value(line, rate, rate_value(rate, quote->minutes_an_hour));
        buffer_add_text(line, " an hour");
    } else {
        buffer_add_text(line, is_exact ? "At most " : "At most about ");
        add_value(line, rate, rate_value(rate, quote->minutes));
    }
    if (quote->jobs > 1)
        buffer_format(line, " for %s%s jobs", quote->time_minutes == UNLIMITED ? "each of " : "",
                      text_grouped(quote->jobs).text);
}

static void add_left(struct buffer *line, const struct weights_input *input,
                     const struct quote_payer *payer, const struct quote *quote)
{
    struct priced_snapshot *priced = priced_snapshot_new(input->snapshot, input->config);
    struct balance balance = {0};
    if (quote->paid_from)
        balance = balance_of(priced, quote->paid_from, payer->rate.tres);
    if (quote->paid_from && ratio_is_valid(balance_left(&balance)) &&
        balance.budget_state != BUDGET_NOT_COUNTED)
        buffer_format(line, ", of %s left in %s",
                      rate_text(&balance.rate, balance_left(&balance)).text,
                      budget_owner_of(input->snapshot, quote->paid_from)->name);
    else if (*payer->account)
        buffer_format(line, ", charged to %s", payer->account);
    priced_snapshot_free(priced);
}

/* What becomes of a job that its budget does not afford. */
static struct short_text fate_text(enum enforcement enforcement, const struct quote *quote)
{
    if (quote->starts == QUOTE_REFUSED)
        return text_short("it will be held");
    if (quote->starting_jobs < quote->jobs)
        return text_short("all but %s will be held", text_grouped(quote->starting_jobs).text);
    if (enforcement == ENFORCEMENT_KILLS)
        return text_short("it will be killed if the budget runs out");
    return text_short(enforcement == ENFORCEMENT_HOLDS ? "it can overspend"
                                                       : "it may be held or killed");
}

static void add_shortfall(struct buffer *line, const struct weights_input *input,
                          enum enforcement enforcement, const struct quote *quote)
{
    buffer_format(line, " Warning: %s; the %s budget of %s ", fate_text(enforcement, quote).text,
                  quote->limiting_tres, budget_owner_of(input->snapshot, quote->limited_by)->name);
    if (quote->afforded_minutes == 0)
        buffer_add_text(line, enforcement == ENFORCEMENT_HOLDS
                                  ? "is spent or promised to running jobs."
                                  : "has nothing left for it.");
    else
        buffer_format(line, "lasts for -t %s%s.", quote_time_text(quote->afforded_minutes).text,
                      quote->is_checked_as_endless ? ", and the job has no -t" : "");
}

static void add_warning(struct buffer *line, const struct weights_input *input,
                        enum enforcement enforcement, const struct quote *quote)
{
    if (*quote->obstacle)
        buffer_format(line, " Warning: it will not start: %s.", quote->obstacle);
    else if (quote->frozen)
        buffer_format(line, " Warning: it will be held; %s is frozen.", quote->frozen->name);
    else if (enforcement == ENFORCEMENT_NOT_COUNTED)
        return;
    else if (quote->verdict == QUOTE_REFUSED && quote->limited_by)
        add_shortfall(line, input, enforcement, quote);
    else if (quote->verdict == QUOTE_UNCERTAIN)
        buffer_add_text(line, " A limit that may apply is hidden or unknown.");
}

void quote_brief_print(const struct weights_input *input, const struct quote_sheet *sheet)
{
    const struct remarks *unpriced = &sheet->request->unpriced;
    if (unpriced->count > 0) {
        text_print_line(stdout, "No figure: %s.", unpriced->items[0]);
        return;
    }
    const struct quote_row *row = worst_likely_row(sheet);
    struct buffer line = {0};
    add_cost(&line, &sheet->payer.rate, &row->quote);
    if (sheet->count > 1)
        buffer_format(&line, " in partition %s", row->partition->name);
    add_left(&line, input, &sheet->payer, &row->quote);
    buffer_add_char(&line, '.');
    add_warning(&line, input, sheet->enforcement, &row->quote);
    text_print_line(stdout, "%s", buffer_text(&line));
    buffer_free(&line);
}
