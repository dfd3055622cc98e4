#include "change/books/preview_books.h"

#include "base/clock.h"

/* More budgets than this are shown as a table. */
#define DETAILED_ROWS 1

static const char *value_text(struct page *page, const struct rate *rate, struct ratio value,
                              const char *absent)
{
    return ratio_is_valid(value) ? page_text(page, "%s", rate_text(rate, value).text) : absent;
}

static const char *minutes_text(struct page *page, uint64_t minutes)
{
    return minutes == UNLIMITED ? "none" : page_text(page, "%s", text_grouped(minutes).text);
}

/* A QOS that keeps an account's budget goes by that name, unless the account has a row too. */
static const char *name_of(const struct plan *plan, const struct book_row *row)
{
    const char *owner =
        budget_owner_of(plan->snapshot, snapshot_find_holder(plan->snapshot, row->holder))->name;
    for (size_t i = 0; !text_equal(owner, row->holder) && i < plan->book_row_count; i++) {
        if (text_equal(plan->book_rows[i].holder, owner))
            return row->holder;
    }
    return owner;
}

static void add_jobs(struct page *page, const struct plan *plan)
{
    const struct rate *first_rate = &plan->job_rows[0].rate;
    struct ratio cost = ratio_whole(0);
    struct ratio refund = ratio_whole(0);
    page_row(page, LINE_DIM, CELLS("  JOB", "ACCOUNT/USER", "STATE", "ENDED", "COST", "BACK"));
    for (size_t i = 0; i < plan->job_row_count; i++) {
        const struct job_row *row = &plan->job_rows[i];
        page_row(page, row->is_edited ? LINE_WARNING : LINE_PLAIN,
                 CELLS(page_text(page, "  %s", row->job),
                       page_text(page, "%s/%s", row->account, row->user),
                       page_text(page, "%s%s", row->state, row->is_edited ? ", edited" : ""),
                       page_text(page, "%.16s", date_time_text(row->end_time).text),
                       value_text(page, &row->rate, row->cost, ""),
                       value_text(page, &row->rate, row->refund, "")));
        const bool adds_up = rate_has_price(&row->rate) ? rate_has_price(first_rate)
                                                        : rate_equal(&row->rate, first_rate);
        cost = adds_up ? ratio_add(cost, row->cost) : RATIO_NONE;
        refund = adds_up ? ratio_add(refund, row->refund) : RATIO_NONE;
    }
    if (plan->job_row_count > 1 && ratio_is_valid(cost))
        page_row(page, LINE_TITLE,
                 CELLS("  Total", "", "", "", value_text(page, first_rate, cost, ""),
                       value_text(page, first_rate, refund, "")));
    page_end_table(page, (struct table_shape){.left_cells = 4});
}

static bool has_figures(const struct book_row *row)
{
    return row->before.limit_minutes != UNLIMITED || row->after.limit_minutes != UNLIMITED;
}

static void add_details(struct page *page, const struct plan *plan, const struct book_row *row)
{
    const struct rate *rate = &row->rate;
    page_line(page, LINE_PLAIN, page_text(page, "  %s: %s", name_of(plan, row), row->text));
    if (!has_figures(row) || plan->action == CHANGE_FREEZE || plan->action == CHANGE_UNFREEZE)
        return;
    page_row(page, LINE_DIM, CELLS("", "NOW", "AFTER"));
    page_row(page, LINE_PLAIN,
             CELLS("  Budget", value_text(page, rate, row->before.budget, "unlimited"),
                   value_text(page, rate, row->after.budget, "unlimited")));
    page_row(page, LINE_PLAIN,
             CELLS("  Spent", value_text(page, rate, row->before.spent, "-"),
                   value_text(page, rate, row->after.spent, "-")));
    page_row(page,
             ratio_is_valid(row->after.left) && ratio_sign(row->after.left) <= 0 ? LINE_WARNING
                                                                                 : LINE_PLAIN,
             CELLS("  Left", value_text(page, rate, row->before.left, "unlimited"),
                   value_text(page, rate, row->after.left, "unlimited")));
    page_row(page, LINE_PLAIN,
             CELLS(page_text(page, "  GrpTRESMins %s", rate->tres),
                   minutes_text(page, row->before.limit_minutes),
                   minutes_text(page, row->after.limit_minutes)));
    page_end_table(page,
                   (struct table_shape){.left_cells = 1, .first_width = 26, .other_width = 10});
    if (rate_has_price(rate))
        page_line(page, LINE_DIM, page_text(page, "  At %s", rate_price_text(rate).text));
}

/* Rows in a run with the same news, as at a new price, share one line of it. */
static void add_news(struct page *page, const struct plan *plan)
{
    for (size_t first = 0, next = 0; first < plan->book_row_count; first = next) {
        const struct book_row *row = &plan->book_rows[first];
        while (next < plan->book_row_count && text_equal(plan->book_rows[next].text, row->text))
            next++;
        const char *others = next - first == 1 ? ""
                             : next - first == 2
                                 ? page_text(page, " and %s", name_of(plan, row + 1))
                                 : page_text(page, " and %zu more", next - first - 1);
        page_line(page, LINE_PLAIN,
                  page_text(page, "  %s%s: %s", name_of(plan, row), others, row->text));
    }
}

static void add_table(struct page *page, const struct plan *plan)
{
    bool has_heading = false;
    add_news(page, plan);
    for (size_t i = 0; i < plan->book_row_count; i++) {
        const struct book_row *row = &plan->book_rows[i];
        const struct rate *rate = &row->rate;
        if (!has_figures(row))
            continue;
        if (!has_heading)
            page_row(page, LINE_DIM,
                     CELLS("  HOLDER", "LEFT NOW", "AFTER", "BUDGET", "MINUTES NOW", "AFTER"));
        has_heading = true;
        page_row(page, LINE_PLAIN,
                 CELLS(page_text(page, "  %s", name_of(plan, row)),
                       value_text(page, rate, row->before.left, "unlimited"),
                       value_text(page, rate, row->after.left, "unlimited"),
                       value_text(page, rate, row->after.budget, "unlimited"),
                       minutes_text(page, row->before.limit_minutes),
                       minutes_text(page, row->after.limit_minutes)));
    }
    if (has_heading)
        page_end_table(page, (struct table_shape){.left_cells = 1, .optional_cells = 2});
}

/* Those in another TRES than the books', and those of rows that have none. */
static void add_other_limits(struct page *page, const struct plan *plan)
{
    struct name_index shown = {0};
    for (size_t i = 0; i < plan->book_row_count; i++)
        name_index_put(&shown, plan->book_rows[i].holder, (int32_t)i);
    for (size_t i = 0; i < plan->change_count; i++) {
        const struct change *change = &plan->changes[i];
        const int32_t at = name_index_get(&shown, change->holder);
        if (change->kind != WRITE_LIMIT ||
            (at != NO_INDEX && text_equal(plan->book_rows[at].rate.tres, change->rate.tres)))
            continue;
        page_line(page, LINE_PLAIN,
                  page_text(page, "  %s: its %s limit goes from %s to %s minutes", change->holder,
                            change->rate.tres, minutes_text(page, change->old_minutes),
                            minutes_text(page, change->new_minutes)));
    }
    name_index_free(&shown);
}

static size_t count_postings(const struct plan *plan, enum posting_kind kind, bool is_estimate)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->posting_count; i++)
        count += plan->postings[i].kind == kind && plan->postings[i].is_estimate == is_estimate;
    return count;
}

static void add_readings(const struct plan *plan, struct buffer *text)
{
    const size_t opened = count_postings(plan, POSTING_OPEN, false);
    const size_t read = count_postings(plan, POSTING_READING, false);
    const size_t estimated = count_postings(plan, POSTING_READING, true);
    if (opened > 0)
        buffer_format(text, "books opened for %zu budget%s; ", opened, text_plural(opened));
    if (read > 0)
        buffer_format(text, "%zu counter%s read", read, text_plural(read));
    else
        buffer_add_text(text, "no new usage to record");
    if (estimated > 0)
        buffer_format(text, ", %zu reading%s estimated for the dates between", estimated,
                      text_plural(estimated));
}

void preview_add_books(struct page *page, const struct plan *plan)
{
    page_line(page, LINE_TITLE, plan->title);
    if (plan->job_row_count > 0)
        add_jobs(page, plan);
    if (plan->book_row_count > DETAILED_ROWS)
        add_table(page, plan);
    else if (plan->book_row_count > 0)
        add_details(page, plan, plan->book_rows);
    add_other_limits(page, plan);

    if (plan->action != CHANGE_SYNC)
        return;
    struct buffer readings = {0};
    add_readings(plan, &readings);
    page_line(page, LINE_DIM, page_text(page, "  %s", buffer_text(&readings)));
    buffer_free(&readings);
}

void preview_add_books_summary(const struct plan *plan, struct buffer *text)
{
    const size_t jobs = plan->job_row_count;
    if (jobs > 0)
        buffer_format(text, "%zu job%s %s", jobs, text_plural(jobs),
                      plan->action == CHANGE_REFUND ? "refunded" : "recharged");
    else if (plan->action == CHANGE_CLOSE)
        buffer_add_text(text, "the month is closed");
    else if (plan->book_row_count == 1)
        buffer_format(text, "%s: %s", name_of(plan, plan->book_rows), plan->book_rows->text);
    else if (plan->book_row_count > 1)
        buffer_format(text, "%zu budgets changed", plan->book_row_count);
    else
        add_readings(plan, text);
}
