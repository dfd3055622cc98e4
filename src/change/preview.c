#include "change/preview.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "change/books/preview_books.h"
#include "change/preview_effect.h"
#include "change/preview_shares.h"
#include "change/slurm_command.h"
#include "cluster/setting.h"
#include "output/page.h"

/* More changes than this are shown as a table, without their commands. */
#define DETAILED_CHANGES 2
#define LABEL_COLUMNS 26
#define FIGURE_COLUMNS 10
#define WIDE_FIGURES_COLUMNS 36

static const char *const style_words[] = {"plain", "title", "dim", "good", "warning", "danger"};

const char *line_style_word(enum line_style style)
{
    return style_words[style];
}

enum line_style line_style_parse(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(style_words); i++) {
        if (text_equal(word, style_words[i]))
            return (enum line_style)i;
    }
    return LINE_PLAIN;
}

static size_t count_kind(const struct plan *plan, enum write_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->change_count; i++)
        count += plan->changes[i].kind == kind;
    return count;
}

static const char *title_text(struct page *page, const struct plan *plan)
{
    const struct change *changes = plan->changes;
    const char *cluster = plan->snapshot->cluster.name;
    const char *verb = change_action_word(plan->action);
    size_t count = count_kind(plan, WRITE_LIMIT);
    if (plan->action == CHANGE_UNDO)
        return page_text(page, "Undo entry %" PRIu64 " on %s", plan->undoes, cluster);
    if (plan->action == CHANGE_WEIGHTS)
        return page_text(page, "Set the weights of %s on %s", changes[0].holder, cluster);
    if (plan->action == CHANGE_MOVE) {
        uint64_t minutes = changes[0].old_minutes - changes[0].new_minutes;
        return page_text(page, "Move %s on %s", change_budget_text(&changes[0].rate, minutes).text,
                         cluster);
    }
    if (plan->action == CHANGE_APPLY)
        return page_text(page, "Apply %zu change%s on %s", count, text_plural(count), cluster);
    if (plan->action == CHANGE_NODECAY)
        return page_text(page, "Keep budgets in NoDecay QOS on %s", cluster);
    if (plan->action == CHANGE_ROLLOVER)
        verb = "roll over";
    const char *object = count > 1 ? page_text(page, "%zu budgets", count) : changes[0].holder;
    return page_text(page, "%c%s %s on %s", toupper((unsigned char)*verb), verb + 1, object,
                     cluster);
}

static const char *minutes_text(struct page *page, uint64_t minutes)
{
    return minutes == UNLIMITED ? "none" : page_text(page, "%s", text_grouped(minutes).text);
}

static const char *old_budget_text(struct page *page, const struct change *change)
{
    return page_text(page, "%s", change_old_budget_text(change).text);
}

static const char *new_budget_text(struct page *page, const struct change *change)
{
    return page_text(page, "%s", change_new_budget_text(change).text);
}

static const char *left_text(struct page *page, const struct rate *rate, uint64_t limit_minutes,
                             uint64_t used_minutes)
{
    if (limit_minutes == UNLIMITED)
        return "unlimited";
    bool is_over = used_minutes > limit_minutes;
    uint64_t minutes = is_over ? used_minutes - limit_minutes : limit_minutes - used_minutes;
    return page_text(page, "%s%s", rate_text(rate, rate_value(rate, ratio_whole(minutes))).text,
                     is_over ? " over" : "");
}

static bool is_reset_by(const struct plan *plan, const struct holder *holder)
{
    for (size_t i = 0; i < plan->change_count; i++) {
        const struct change *change = &plan->changes[i];
        if (change->kind == WRITE_USAGE_RESET &&
            snapshot_is_within(plan->snapshot, holder,
                               snapshot_find_holder(plan->snapshot, change->holder)))
            return true;
    }
    return false;
}

static void add_detail_rows(struct page *page, const struct plan *plan, const struct change *change)
{
    const struct rate *rate = &change->rate;
    const struct holder *holder = snapshot_find_holder(plan->snapshot, change->holder);
    uint64_t used_minutes = holder_counter(holder, rate->tres).used_seconds / 60;
    page_row(page, LINE_PLAIN,
             CELLS("  Budget", old_budget_text(page, change), new_budget_text(page, change)));
    page_row(page, LINE_PLAIN,
             CELLS(page_text(page, "  GrpTRESMins %s", rate->tres),
                   minutes_text(page, change->old_minutes),
                   minutes_text(page, change->new_minutes)));
    if (holder->usage != KNOWLEDGE_KNOWN) {
        const char *word = knowledge_word(holder->usage);
        page_row(page, LINE_PLAIN, CELLS("  Left", word, word));
        return;
    }
    uint64_t used_after = is_reset_by(plan, holder) ? 0 : used_minutes;
    page_row(page, used_after >= change->new_minutes ? LINE_WARNING : LINE_PLAIN,
             CELLS("  Left", left_text(page, rate, change->old_minutes, used_minutes),
                   left_text(page, rate, change->new_minutes, used_after)));
}

static void add_details(struct page *page, const struct plan *plan, size_t count)
{
    bool title_has_holder =
        count == 1 && plan->action != CHANGE_UNDO && plan->action != CHANGE_APPLY;
    const char *title = title_text(page, plan);
    size_t title_columns = text_width(title);
    bool title_needs_own_line =
        title_columns > LABEL_COLUMNS && title_columns + WIDE_FIGURES_COLUMNS > page->columns;
    if (title_needs_own_line)
        page_line(page, LINE_TITLE, title);
    page_row(page, LINE_TITLE, CELLS(title_needs_own_line ? "" : title, "NOW", "AFTER"));
    for (size_t i = 0; i < count; i++) {
        const char *start = plan->action != CHANGE_MOVE ? "" : i == 0 ? "from " : "to ";
        if (!title_has_holder)
            page_row(page, LINE_PLAIN,
                     CELLS(page_text(page, "%s%s", start, plan->changes[i].holder)));
        add_detail_rows(page, plan, &plan->changes[i]);
    }
    page_end_table(page, (struct table_shape){.left_cells = 1,
                                              .first_width = LABEL_COLUMNS,
                                              .other_width = FIGURE_COLUMNS});
}

static struct plan_line direction_mark(const struct change *change)
{
    if (change->old_minutes == UNLIMITED || change->new_minutes == UNLIMITED)
        return (struct plan_line){LINE_PLAIN, "="};
    return change->new_minutes < change->old_minutes ? (struct plan_line){LINE_WARNING, "-"}
                                                     : (struct plan_line){LINE_GOOD, "+"};
}

static void add_table(struct page *page, const struct plan *plan, size_t count)
{
    page_line(page, LINE_TITLE, title_text(page, plan));
    page_row(page, LINE_DIM, CELLS("  HOLDER", "TRES", "NOW", "AFTER", "MINUTES NOW", "AFTER"));
    for (size_t i = 0; i < count; i++) {
        const struct change *change = &plan->changes[i];
        struct plan_line mark = direction_mark(change);
        page_row(page, mark.style,
                 CELLS(page_text(page, "%s %s", mark.text, change->holder), change->rate.tres,
                       old_budget_text(page, change), new_budget_text(page, change),
                       minutes_text(page, change->old_minutes),
                       minutes_text(page, change->new_minutes)));
    }
    page_end_table(page, (struct table_shape){.left_cells = 2, .optional_cells = 2});
}

static void add_prices(struct page *page, const struct plan *plan, size_t count)
{
    const struct change **shown = NULL;
    size_t shown_count = 0;
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;
        while (same < shown_count && !rate_equal(&shown[same]->rate, &plan->changes[i].rate))
            same++;
        if (same == shown_count && rate_has_price(&plan->changes[i].rate))
            *APPEND(shown, shown_count) = &plan->changes[i];
    }
    for (size_t i = 0; i < shown_count; i++)
        page_line(page, LINE_DIM,
                  page_text(page, "  At %s%s%s", rate_price_text(&shown[i]->rate).text,
                            shown_count > 1 ? ", as for " : "",
                            shown_count > 1 ? shown[i]->holder : ""));
    free(shown);
}

static void add_weights(struct page *page, const struct plan *plan)
{
    const struct change *change = &plan->changes[0];
    const char *none = "none (billing is the number of CPUs)";
    page_line(page, LINE_TITLE, title_text(page, plan));
    if (plan->action == CHANGE_UNDO)
        page_line(page, LINE_PLAIN, page_text(page, "Weights of %s", change->holder));
    page_line(page, LINE_PLAIN,
              page_text(page, "  Now    %s", *change->old_text ? change->old_text : none));
    page_line(page, LINE_PLAIN,
              page_text(page, "  After  %s", *change->new_text ? change->new_text : none));
}

/* Whether the screen would show it as it is, with no character replaced. */
static bool can_be_shown(const char *text)
{
    struct buffer shown = {0};
    text_add_safe(&shown, text);
    bool is_intact = text_equal(buffer_text(&shown), text);
    buffer_free(&shown);
    return is_intact;
}

/* Shows every sacctmgr command or none: someone who ran only part would get another result. */
static void add_commands(struct page *page, const struct plan *plan, bool is_wrapped)
{
    const char **lines = (const char **)arena_new(&page->arena, plan->change_count, sizeof *lines);
    for (size_t i = 0; i < plan->change_count; i++) {
        char *command = slurm_command_for_change(&plan->changes[i], plan->snapshot);
        if (command && can_be_shown(command))
            lines[i] = page_text(page, "%s%s", i == 0 ? "Same as: " : "         ", command);
        free(command);
        if (!lines[i])
            return;
    }
    for (size_t i = 0; i < plan->change_count; i++) {
        if (is_wrapped)
            page_line(page, LINE_DIM, lines[i]);
        else
            page_unwrapped_line(page, LINE_DIM, lines[i]);
    }
}

static void add_settings(struct page *page, const struct plan *plan)
{
    for (size_t i = 0; i < plan->change_count; i++) {
        const struct change *change = &plan->changes[i];
        if (change->kind != WRITE_SETTING)
            continue;
        const char *subject =
            change->job_id ? page_text(page, "job %" PRIu32, change->job_id) : change->holder;
        if (text_equal(change->setting, SETTING_NAME)) {
            page_line(page, LINE_PLAIN, page_text(page, "  %s is added", subject));
            continue;
        }
        page_line(page, LINE_PLAIN,
                  page_text(page, "  %s: %s goes from %s to %s", subject, change->setting,
                            *change->old_text ? change->old_text : "unset",
                            *change->new_text ? change->new_text : "unset"));
    }
}

static void add_notes(struct page *page, const struct plan *plan)
{
    for (size_t i = 0; i < plan->note_count; i++)
        page_line(page, plan->notes[i].style, plan->notes[i].text);
}

static void add_body(struct page *page, const struct plan *plan, bool is_dialog)
{
    size_t limit_count = count_kind(plan, WRITE_LIMIT);
    bool is_weights = count_kind(plan, WRITE_WEIGHTS) > 0;
    if (plan->title)
        preview_add_books(page, plan);
    else if (is_weights)
        add_weights(page, plan);
    else if (limit_count == 0)
        page_line(page, LINE_TITLE, title_text(page, plan));
    else if (limit_count <= DETAILED_CHANGES)
        add_details(page, plan, limit_count);
    else
        add_table(page, plan, limit_count);
    if (!plan->title)
        add_prices(page, plan, limit_count);
    add_settings(page, plan);
    if (plan->unchanged_count > 0)
        page_line(page, LINE_DIM,
                  page_text(page, "  %zu other%s as asked already", plan->unchanged_count,
                            plan->unchanged_count == 1 ? " is" : "s are"));

    preview_add_killed_jobs(page, plan, is_dialog);
    add_notes(page, plan);
    if (!plan->title && plan->action != CHANGE_NODECAY)
        preview_add_given_out(page, plan);
    if (is_weights)
        page_line(page, LINE_WARNING,
                  "Running jobs keep their price. A reconfigure or restart of Slurm brings back "
                  "the weights in slurm.conf.");
    else
        preview_add_other_effects(page, plan);
    /* sacctmgr would make the same limits, and none of the books' entries. */
    if (limit_count <= DETAILED_CHANGES && plan->posting_count == 0)
        add_commands(page, plan, is_dialog);
}

struct preview preview_of(const struct plan *plan, struct preview_options options)
{
    struct page page = {.columns = options.columns};
    if (!plan_is_empty(plan)) {
        add_body(&page, plan, options.is_dialog);
    } else {
        struct buffer summary = {0};
        preview_add_summary(plan, &summary);
        page_line(&page, LINE_TITLE, buffer_text(&summary));
        buffer_free(&summary);
        add_notes(&page, plan);
    }
    struct plan_line *lines = arena_new(&page.arena, page.line_count, sizeof *lines);
    for (size_t i = 0; i < page.line_count; i++)
        lines[i] = (struct plan_line){(enum line_style)page.lines[i].style, page.lines[i].text};
    free(page.lines);
    return (struct preview){lines, page.line_count, page.arena};
}

void preview_free(struct preview *preview)
{
    arena_free(&preview->arena);
    *preview = (struct preview){0};
}

void preview_add_summary(const struct plan *plan, struct buffer *text)
{
    size_t limit_count = count_kind(plan, WRITE_LIMIT);
    if (plan_is_empty(plan)) {
        buffer_add_text(text, "No change: ");
        if (plan->action == CHANGE_SYNC)
            buffer_add_text(text, plan->note_count > 0 ? "nothing else is due" : "nothing is due");
        else if (plan->action == CHANGE_CLOSE)
            buffer_add_text(text, "the month is closed already");
        else if (plan->action == CHANGE_REFUND)
            buffer_add_text(text, "no job that was chosen has anything to give back");
        else if (plan->unchanged_count > 1 && plan->action == CHANGE_GRANT)
            buffer_format(text, "all %zu grants are in the books already", plan->unchanged_count);
        else if (plan->unchanged_count > 1)
            buffer_format(text, "all %zu budgets are as asked already", plan->unchanged_count);
        else
            buffer_add_text(text, "it is as asked already");
        return;
    }
    if (plan->title) {
        preview_add_books_summary(plan, text);
        return;
    }
    if (count_kind(plan, WRITE_WEIGHTS) > 0)
        buffer_format(text, "%s has new weights", plan->changes[0].holder);
    if (limit_count > DETAILED_CHANGES)
        buffer_format(text, "%zu budgets changed", limit_count);
    for (size_t i = 0; limit_count <= DETAILED_CHANGES && i < limit_count; i++) {
        const struct change *change = &plan->changes[i];
        buffer_format(text, "%s%s %s -> %s", i > 0 ? ", " : "", change->holder,
                      change_old_budget_text(change).text, change_new_budget_text(change).text);
    }
    if (limit_count == 0 && plan->action == CHANGE_NODECAY)
        buffer_add_text(text, "the budget is kept in a QOS");
    if (plan_resets_usage(plan))
        buffer_format(text, "%susage reset", limit_count > 0 ? ", " : "");
}
