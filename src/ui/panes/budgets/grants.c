/* In the detail area: the selected budget's grants, one to a line. */
#include "ui/panes/budgets/budgets.h"

#define MOST_NAME_COLUMNS 20
#define BAR_COLUMNS 12
#define COLUMNS_WORTH_A_BAR 96
#define GAP 2

struct grant_columns {
    const struct rate *rate;
    bool is_roomy;
    int name;
    int left;
    int amount;
    int dates;
};

static const char *name_of(const struct grant_line *line)
{
    return *line->name ? line->name : "undated";
}

static const char *dates_of(const struct grant_columns *columns, const struct grant_line *line)
{
    return columns->is_roomy ? line->dates.text : line->brief.text;
}

static struct short_text left_text(const struct rate *rate, const struct grant_line *line)
{
    return line->state == GRANT_LIVE ? text_short("%s of", rate_text(rate, line->left).text)
                                     : (struct short_text){""};
}

static struct grant_columns measure(const struct grant_line *lines, int count,
                                    const struct rate *rate, int width)
{
    struct grant_columns columns = {.rate = rate, .is_roomy = width >= COLUMNS_WORTH_A_BAR};
    for (int i = 0; i < count; i++) {
        const struct grant_line *line = &lines[i];
        columns.name = int_max(columns.name, (int)text_width(name_of(line)));
        columns.left = int_max(columns.left, (int)text_width(left_text(rate, line).text));
        columns.amount =
            int_max(columns.amount, (int)text_width(rate_text(rate, line->amount).text));
        columns.dates = int_max(columns.dates, (int)text_width(dates_of(&columns, line)));
    }
    columns.name = int_min(columns.name, int_min(MOST_NAME_COLUMNS, width / 5));
    return columns;
}

/* A pen for the next cell. It has no room unless the whole cell fits. */
static struct pen take_cell(struct pen *pen, int width, int gap)
{
    struct pen cell = *pen;
    cell.end = width <= pen_room(pen) ? cell.x + width : cell.x;
    pen_skip(pen, width + gap);
    return cell;
}

static void draw_note(const struct grant_line *line, const struct rate *rate, struct pen *pen)
{
    if (line->is_due)
        pen_whole(pen, STYLE_WARNING, "due");
    else if (ratio_sign(line->held_back) > 0)
        pen_whole(pen, STYLE_WARNING, "%s held back for jobs",
                  rate_text(rate, line->held_back).text);
    else if (ratio_is_valid(line->will_lapse))
        pen_whole(pen, line->every == RENEWS_NEVER ? STYLE_WARNING : STYLE_DIM, "%s will lapse",
                  rate_text(rate, line->will_lapse).text);
    else if (line->state == GRANT_ENDED && ratio_sign(line->lapsed) > 0)
        pen_whole(pen, STYLE_DIM, "%s lapsed", rate_text(rate, line->lapsed).text);
}

static void draw_line(const struct grant_line *line, const struct grant_columns *columns,
                      struct pen pen)
{
    const bool is_live = line->state == GRANT_LIVE;
    const enum style style = is_live ? STYLE_NORMAL : STYLE_DIM;
    struct pen cell = take_cell(&pen, columns->name, GAP);
    pen_text(&cell, is_live && *line->name ? STYLE_ACCENT : STYLE_DIM, name_of(line));

    if (columns->left + columns->amount >= pen_room(&pen))
        return;
    cell = take_cell(&pen, columns->left, columns->left > 0);
    if (is_live && pen_right(&cell, STYLE_DIM, " of"))
        pen_right(&cell, STYLE_STRONG, "%s", rate_text(columns->rate, line->left).text);
    cell = take_cell(&pen, columns->amount, GAP);
    pen_right(&cell, style, "%s", rate_text(columns->rate, line->amount).text);

    cell = take_cell(&pen, columns->is_roomy ? BAR_COLUMNS : 0, columns->is_roomy ? GAP : 0);
    if (is_live)
        widget_bar(&cell, BAR_COLUMNS,
                   (struct bar){.spent = line->spent_share,
                                .tick = line->even_share,
                                .style = STYLE_ACCENT});
    cell = take_cell(&pen, columns->dates, GAP);
    pen_whole(&cell, style, "%s", dates_of(columns, line));
    draw_note(line, columns->rate, &pen);
}

int budget_grants_draw(const struct grant_lines *lines, const struct rate *rate,
                       struct canvas *canvas, struct rect area)
{
    const int count = lines->count < (size_t)area.height ? (int)lines->count : area.height;
    const struct grant_columns columns = measure(lines->items, count, rate, area.width);
    for (int i = 0; i < count; i++)
        draw_line(&lines->items[i], &columns, pen_at(canvas, area, i));
    return count;
}
