/* The Burn-down pane's chart: what is left over time or, with no limit, what is spent. */
#ifndef BUDGETTOP_UI_PANES_BURNDOWN_CHART_H
#define BUDGETTOP_UI_PANES_BURNDOWN_CHART_H

#include "query/burndown.h"
#include "query/grant_turns.h"
#include "ui/frame/console.h"
#include "ui/widgets/plot.h"

struct chart {
    const struct console *console;
    const struct holder *holder; /* whose row it is; the balance may be that of its QOS */
    struct balance balance;
    struct forecast forecast;
    struct burndown burndown;
    struct limit_history limits;
    struct grant_turns turns;
    bool spans_period;
    bool lacks_past; /* the burn-down has today alone */
};

/* Otherwise it shows what is spent. */
bool chart_shows_left(const struct chart *chart);
bool chart_has_projection(const struct chart *chart);

/* From its first day to as far ahead as it looks. The burn-down must not be empty. */
struct time_range chart_range(const struct chart *chart);
/* With its legend. The burn-down must not be empty. */
void chart_draw(const struct chart *chart, struct canvas *canvas, struct rect area);

/* grant_marks.c: labels them beside the line `left`. Returns whether any is in view. */
bool chart_mark_grants(const struct chart *chart, const struct plot *plot,
                       const struct plot_line *left);

/* heading.c: the lines above and below the chart. Each call takes its rows off `area`. */

/* The budget's name, what it has left, its daily use and its forecast. */
void chart_draw_heading(const struct chart *chart, struct console *console, struct canvas *canvas,
                        struct rect *area, const char *range);
/* Where the history and the counter differ: by how much, and what can cause that. */
void chart_draw_mismatch(const struct chart *chart, struct canvas *canvas, struct rect *area);

#endif
