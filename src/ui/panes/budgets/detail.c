/* Below the table: the selected budget in words, in figures, and as Slurm keeps it. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "ui/panes/budgets/budgets.h"

#define FULL_HEIGHT 6
#define BRIEF_HEIGHT 3

int budget_detail_height(struct rect pane)
{
    if (pane.height >= 2 * FULL_HEIGHT + 2)
        return FULL_HEIGHT;
    return pane.height >= 3 * BRIEF_HEIGHT ? BRIEF_HEIGHT : 0;
}

/* "its gres/gpu limit", "the billing limit of science". */
static void add_limit_name(const struct balance *balance, struct buffer *words)
{
    if (!balance_is_limited_elsewhere(balance))
        buffer_add_text(words, "its budget");
    else if (balance->limited_by == balance->holder)
        buffer_format(words, "its %s limit", balance->limiting_tres);
    else if (holder_has_limit(balance->limited_by) &&
             !text_equal(balance->limiting_tres, balance->rate.tres))
        buffer_format(words, "the %s limit of %s", balance->limiting_tres,
                      balance->limited_by->name);
    else if (holder_has_limit(balance->limited_by))
        buffer_format(words, "the budget of %s", balance->limited_by->name);
    else
        buffer_format(words, "a hidden budget at or above %s", balance->limited_by->name);
}

static void add_limited_by(const struct console *console, const struct balance *balance,
                           struct buffer *words)
{
    struct balance limited_by =
        balance_of(console_priced_snapshot(console), balance->limited_by, balance->limiting_tres);
    limited_by.rate = console_rate(console, limited_by.rate);
    if (limited_by.usage == KNOWLEDGE_KNOWN)
        buffer_add_text(words, "Limited by ");
    add_limit_name(balance, words);
    if (limited_by.usage != KNOWLEDGE_KNOWN)
        buffer_add_text(words, " has too little for a waiting job.");
    else
        buffer_format(words, ": %s left, %s used.",
                      rate_text(&limited_by.rate, balance_left(&limited_by)).text,
                      balance_percent_text(&limited_by).text);
}

static void add_why_hidden(const struct snapshot *snapshot, const struct balance *balance,
                           struct buffer *words)
{
    const struct holder_key *key = &balance->holder->key;
    if (balance->usage != KNOWLEDGE_HIDDEN && balance->limit_state != LIMIT_HIDDEN)
        buffer_format(words, "Unknown: %s",
                      snapshot->cluster.unknown_reason[0] != '\0'
                          ? snapshot->cluster.unknown_reason
                          : "this source does not say whether usage is counted");
    else if (key->kind == HOLDER_QOS)
        buffer_add_text(words, "Hidden by PrivateData: only an operator or an admin sees it.");
    else
        buffer_format(words, "Hidden by PrivateData. An admin can make you a coordinator of %s.",
                      key->account);
}

/* ": its gres/gpu limit is spent" */
static void add_blocking_limit(const struct balance *balance, struct buffer *words)
{
    add_limit_name(balance, words);
    buffer_add_text(words, balance->blockage.is_by_running_jobs ? " is claimed by running jobs"
                                                                : " is spent");
}

static void add_restriction(const struct balance *balance, struct buffer *words)
{
    const enum stopped_jobs jobs = balance->blockage.jobs;
    const bool names_place = jobs != STOPS_TRES && jobs != STOPS_ALL_EXCEPT_FREE;
    buffer_format(words, "%s%s: ", names_place ? "Jobs start, but " : "",
                  blockage_text(&balance->blockage).text);
    add_blocking_limit(balance, words);
    buffer_add_text(words, jobs == STOPS_TRES ? ". Other jobs start." : ".");
}

/* What the state (money/budget_state.c) means for the people who submit jobs: why a row is blocked.
 */
static void add_sentence(const struct console *console, const struct balance *balance,
                         struct buffer *words)
{
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    if (balance->budget_state == BUDGET_SPENT) {
        buffer_add_text(words, "Spent: no job starts until the budget is raised.");
    } else if (balance->budget_state == BUDGET_BLOCKED) {
        buffer_add_text(words, "Blocked: ");
        add_blocking_limit(balance, words);
        buffer_add_text(words, ", so no job starts.");
    } else if (balance->budget_state == BUDGET_ENDED && balance->blockage.jobs != STOPS_NONE) {
        buffer_add_text(words, "Its period has ended. ");
        add_restriction(balance, words);
    } else if (balance->budget_state == BUDGET_ENDED) {
        buffer_add_text(words, "Its period has ended, but nothing stops its jobs: Slurm knows no "
                               "end date.");
    } else if (balance->budget_state == BUDGET_RESTRICTED) {
        add_restriction(balance, words);
    } else if (balance->budget_state == BUDGET_MASKED && balance->masked_by) {
        buffer_format(words, "This limit stops no job: Slurm checks that of %s instead.",
                      balance->masked_by->name);
    } else if (balance->budget_state == BUDGET_MASKED) {
        buffer_format(words, "Spent, but its jobs start: none of them needs %s.",
                      balance->rate.tres);
    } else if (balance->budget_state == BUDGET_NOT_COUNTED) {
        buffer_add_text(words, "This cluster does not enforce the limit. Doctor says what to do.");
    } else if (balance->budget_state == BUDGET_UNSEEN || balance->usage != KNOWLEDGE_KNOWN) {
        add_why_hidden(snapshot, balance, words);
    } else if (balance->budget_in && balance->limited_by == balance->budget_in) {
        buffer_format(words, "Its budget is kept in %s.", balance->budget_in->name);
    } else if (balance->limit_state == LIMIT_NONE && !balance->limited_by) {
        buffer_add_text(words, "No limit: jobs are not held back by a budget here.");
    } else if (balance->limit_state == LIMIT_NONE ||
               (balance_is_limited_elsewhere(balance) &&
                (balance->budget_state >= BUDGET_LOW || balance->limited_by == balance->holder))) {
        add_limited_by(console, balance, words);
    } else if (balance->budget_state == BUDGET_COMMITTED) {
        buffer_add_text(words, "Running jobs may use all that is left.");
    }
}

static void draw_sentence(const struct console *console, const struct balance *balance,
                          const struct forecast_summary *summary, struct canvas *canvas,
                          struct rect line)
{
    struct buffer words = {0};
    enum style style = balance->budget_state > BUDGET_UNSEEN
                           ? widget_state_style(balance->budget_state)
                           : STYLE_NORMAL;
    add_sentence(console, balance, &words);
    if (words.length == 0 && summary->verdict.text[0] != '\0') {
        buffer_format(&words, "%s.", summary->verdict.text);
        style = summary->is_urgent ? STYLE_WARNING : style;
    } else if (words.length == 0) {
        buffer_format(&words, "%s of the budget is spent.", balance_percent_text(balance).text);
    }
    /* A sentence that begins with a holder's name keeps its spelling. */
    struct short_text first = text_short("%.*s", (int)strcspn(words.bytes, " ,:"), words.bytes);
    if (!snapshot_find_holder(console_priced_snapshot(console)->snapshot, first.text))
        words.bytes[0] = (char)toupper((unsigned char)words.bytes[0]);
    widget_paragraph(canvas, &line, style, buffer_text(&words));
    buffer_free(&words);
}

static void draw_value(struct pen *pen, const char *label, const struct rate *rate,
                       struct ratio value, const char *missing)
{
    if (missing)
        widget_labelled_value(pen, label, STYLE_DIM, missing);
    else if (ratio_is_valid(value))
        widget_labelled_value(pen, label, STYLE_NORMAL, rate_text(rate, value).text);
}

static void draw_values(const struct balance *balance, const struct forecast_summary *summary,
                        struct pen pen)
{
    const struct rate *rate = &balance->rate;
    draw_value(&pen, "Budget", rate, balance_budget(balance), budget_missing_limit_word(balance));
    draw_value(&pen, "Spent", rate, balance_spent(balance), budget_missing_usage_word(balance));
    draw_value(&pen, "Left", rate, balance_left(balance), NULL);
    draw_value(&pen, "Reserve", rate, balance_reserve(balance), NULL);
    struct short_text by_now = rate_text(rate, rate_value(rate, summary->live_minutes));
    if (ratio_is_valid(summary->live_minutes) &&
        !text_equal(by_now.text, rate_text(rate, balance_spent(balance)).text))
        widget_labelled_value(&pen, "Spent by now", STYLE_NORMAL,
                              text_short("~%s", by_now.text).text);
}

static void draw_jobs(const struct balance *balance, struct pen pen)
{
    const struct rate *rate = &balance->rate;
    if (!balance->jobs_known) {
        widget_labelled_value(&pen, "Jobs", STYLE_DIM, "not visible");
        return;
    }
    pen_text(&pen, STYLE_DIM, "Jobs ");
    pen_whole(&pen, STYLE_NORMAL, "%" PRIu32 " running", balance->running_jobs);
    if (balance->pending_jobs > balance->held_jobs)
        pen_whole(&pen, STYLE_NORMAL, ", %" PRIu32 " waiting",
                  balance->pending_jobs - balance->held_jobs);
    if (balance->held_jobs > 0 && pen_whole(&pen, STYLE_NORMAL, ", "))
        pen_whole(&pen, STYLE_WARNING, "%" PRIu32 " held", balance->held_jobs);
    pen_skip(&pen, 2);
    if (balance->running_jobs == 0)
        return;
    widget_labelled_value(&pen, "Burn now", STYLE_NORMAL, budget_burn_text(balance).text);
    draw_value(&pen, "Promised", rate, balance_promised(balance),
               balance->promised_minutes == UNLIMITED ? "no end" : NULL);
}

static void draw_counter(struct pen *pen, const char *tres, uint64_t minutes, bool is_first)
{
    if (pen_whole(pen, STYLE_NORMAL, "%s%s=%" PRIu64, is_first ? "" : ",", tres, minutes))
        return;
    pen_text(pen, STYLE_DIM, canvas_symbol(pen->canvas, SYMBOL_ELLIPSIS));
    pen->end = pen->x;
}

/* Every limited TRES in sshare's spelling, the holder's own first. */
static void draw_raw(const struct balance *balance, struct pen *limits, struct pen *usage)
{
    const struct holder *holder = balance->holder;
    const char *missing_limit = budget_missing_limit_word(balance);
    const char *missing_usage = budget_missing_usage_word(balance);
    bool has_limits = balance->limit_state == LIMIT_SET;
    pen_text(limits, STYLE_DIM, "GrpTRESMins ");
    pen_text(usage, STYLE_DIM, "GrpTRESRaw  ");
    if (has_limits)
        draw_counter(limits, balance->rate.tres, balance->limit_minutes, true);
    if (missing_usage)
        pen_text(usage, STYLE_DIM, missing_usage);
    else
        draw_counter(usage, balance->rate.tres, balance->used_minutes, true);
    for (size_t i = 0; i < holder->counters.count && !missing_limit; i++) {
        const struct counter *counter = &holder->counters.items[i];
        if (counter->limit_minutes == UNLIMITED || text_equal(counter->tres, balance->rate.tres))
            continue;
        draw_counter(limits, counter->tres, counter->limit_minutes, !has_limits);
        if (!missing_usage)
            draw_counter(usage, counter->tres, counter->used_seconds / 60, false);
        has_limits = true;
    }
    if (!has_limits)
        pen_text(limits, STYLE_DIM, missing_limit ? missing_limit : "none");
}

static void draw_last_change(const char *last_change, struct pen pen)
{
    static const char label[] = "Last change";
    int width = (int)(sizeof label + text_width(last_change));
    if (last_change[0] == '\0' || pen_room(&pen) < width + 2)
        return;
    pen_skip(&pen, pen_room(&pen) - width);
    widget_labelled_value(&pen, label, STYLE_NORMAL, last_change);
}

static void draw_rule(const struct console *console, const struct holder *holder,
                      struct canvas *canvas, struct rect area)
{
    struct balance balance = balance_of(console_priced_snapshot(console), holder, NULL);
    struct pen pen = pen_at(canvas, rect_inset(area, 1, 0), 0);
    widget_rule(canvas, area, holder->name);
    pen_skip(&pen, (int)text_width(holder->name) + 4);
    pen_right(&pen, STYLE_DIM, " %s ", rate_price_text(&balance.rate).text);
}

void budget_detail_draw(struct console *console, const struct holder *holder,
                        const char *last_change, struct canvas *canvas, struct rect area)
{
    struct balance balance = budget_balance(console, holder);
    struct balance shown = budget_shown_balance(console, &balance);
    struct forecast_summary summary =
        forecast_summary_of(console_forecasts(console), &shown, &shown.rate);
    draw_rule(console, holder, canvas, rect_take_top(&area, 1));
    area = rect_inset(area, 1, 0);
    draw_sentence(console, &balance, &summary, canvas, rect_take_top(&area, 1));
    draw_values(&shown, &summary, pen_at(canvas, area, 0));
    draw_jobs(&balance, pen_at(canvas, area, 1));
    struct pen limits = pen_at(canvas, area, 2);
    struct pen usage = pen_at(canvas, area, 3);
    draw_raw(&balance, &limits, &usage);
    draw_last_change(last_change, limits);
}
