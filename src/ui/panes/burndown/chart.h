/* The Burn-down pane's chart: what is left over time or, with no limit, what is spent. */
#ifndef BUDGETTOP_UI_PANES_BURNDOWN_CHART_H
#define BUDGETTOP_UI_PANES_BURNDOWN_CHART_H

#include "money/burndown.h"
#include "ui/frame/console.h"
#include "ui/widgets/canvas.h"

struct limit_change {
    int64_t time;
    uint64_t old_minutes; /* UNLIMITED if there was no limit, or it is not known */
    uint64_t new_minutes;
};

struct chart {
    const struct console *console;
    struct balance balance;
    struct forecast forecast;
    struct burndown burndown;
    struct limit_change *changes; /* oldest first */
    size_t change_count;
    bool spans_period;
    bool lacks_past; /* the burn-down has today alone */
};

/* Otherwise it shows what is spent. */
bool chart_shows_left(const struct chart *chart);
bool chart_has_projection(const struct chart *chart);

/* With its legend. The burn-down must not be empty. */
void chart_draw(const struct chart *chart, struct canvas *canvas, struct rect area);

#endif
