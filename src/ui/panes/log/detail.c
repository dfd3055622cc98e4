/* Below the log's table: what the selected row changed, who did it, and why. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "ui/panes/log/log.h"

/* The rule, the values, and who and when. */
#define FIXED_ROWS 3

static struct short_text minutes_text(uint64_t minutes)
{
    return minutes == UNLIMITED ? text_short("none") : text_grouped(minutes);
}

static void draw_values(struct pen *pen, const struct changelog_row *row)
{
    const struct change *change = &row->change;
    const char *arrow = canvas_symbol(pen->canvas, SYMBOL_ARROW);
    if (change->kind == WRITE_WEIGHTS) {
        pen_format(pen, STYLE_NORMAL, "%s %s %s", *change->old_text ? change->old_text : "none",
                   arrow, *change->new_text ? change->new_text : "none");
    } else if (change->kind == WRITE_USAGE_RESET) {
        pen_text(pen, STYLE_NORMAL, "Usage was reset to zero. The journal has the old counters.");
    } else if (change->kind == WRITE_SETTING && !*change->setting) {
        pen_text(pen, STYLE_DIM, "Nothing changed in Slurm.");
    } else if (change->kind == WRITE_SETTING) {
        if (change->job_id)
            pen_format(pen, STYLE_DIM, "Job %" PRIu32 "'s ", change->job_id);
        pen_format(pen, STYLE_DIM, "%s ", change->setting);
        pen_format(pen, STYLE_NORMAL, "%s %s %s", *change->old_text ? change->old_text : "none",
                   arrow, *change->new_text ? change->new_text : "none");
    } else {
        widget_labelled_value(
            pen, text_short("GrpTRESMins %s", change->rate.tres).text, STYLE_NORMAL,
            text_short("%s %s %s",
                       row->has_old_value ? minutes_text(change->old_minutes).text : "unknown",
                       arrow, minutes_text(change->new_minutes).text)
                .text);
        if (rate_has_price(&change->rate))
            widget_labelled_value(pen, "", STYLE_DIM, rate_price_text(&change->rate).text);
    }
}

static void draw_who_and_when(struct pen *pen, const struct changelog_row *row)
{
    const struct journal_entry *entry = row->entry;
    widget_labelled_value(pen, "by", STYLE_NORMAL, changelog_who_text(row).text);
    widget_labelled_value(pen, "at", STYLE_NORMAL, date_time_text(row->time).text);
    if (!entry)
        return;
    if (entry->undoes)
        widget_labelled_value(pen, "undoes", STYLE_NORMAL,
                              text_short("%" PRIu64, entry->undoes).text);
    if (row->undone_by)
        widget_labelled_value(pen, "undone by", STYLE_NORMAL,
                              text_short("%" PRIu64, row->undone_by).text);
    if (entry->change_count > 1)
        widget_labelled_value(pen, "one of", STYLE_NORMAL,
                              text_short("%zu", entry->change_count).text);
    if (*entry->jobs)
        pen_format(pen, STYLE_WARNING, "jobs named %s", entry->jobs);
}

static const char *remark_of(const struct changelog_row *row, enum style *style)
{
    const struct journal_entry *entry = row->entry;
    *style = STYLE_DANGER;
    if (entry && (row->dispute || *entry->message))
        return row->dispute ? row->dispute : entry->message;
    *style = entry && *entry->reason ? STYLE_NORMAL : STYLE_DIM;
    if (!entry)
        return "From Slurm's log, which keeps no reason; money at today's price.";
    return *entry->reason ? entry->reason : "No reason is on record.";
}

static const char *books_of(const struct changelog_row *row)
{
    return row->entry && row->books ? row->books : "";
}

int log_detail_height(const struct changelog_row *row, int width, int most_text_rows)
{
    enum style style = STYLE_NORMAL;
    width = int_max(1, width - 2);
    return FIXED_ROWS + int_min(widget_paragraph_height(books_of(row), width), most_text_rows) +
           int_max(1,
                   int_min(widget_paragraph_height(remark_of(row, &style), width), most_text_rows));
}

void log_detail_draw(const struct changelog_row *row, struct canvas *canvas, struct rect area)
{
    const struct journal_entry *entry = row->entry;
    char *title = entry ? memory_format("%s, entry %" PRIu64 ": %s", row->change.holder,
                                        entry->number, changelog_action_word(row))
                        : memory_copy_text(row->change.holder);
    area = widget_box(canvas, area, title);
    free(title);
    enum style style = STYLE_NORMAL;
    const char *remark = remark_of(row, &style);
    int rows[] = {widget_paragraph_height(books_of(row), area.width),
                  widget_paragraph_height(remark, area.width)};
    widget_share_rows(int_max(0, area.height - (FIXED_ROWS - 1)), rows, COUNT_OF(rows));
    struct rect books = rect_take_top(&area, area.height > FIXED_ROWS ? rows[0] : 0);
    widget_paragraph(canvas, &books, STYLE_STRONG, books_of(row));
    struct pen pen = pen_at(canvas, rect_take_top(&area, 1), 0);
    draw_values(&pen, row);
    pen = pen_at(canvas, rect_take_top(&area, 1), 0);
    draw_who_and_when(&pen, row);
    widget_paragraph(canvas, &area, style, remark);
}
