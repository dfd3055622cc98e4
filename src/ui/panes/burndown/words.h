/* The lines above and below the Burn-down chart. Each call takes its rows off `area`. */
#ifndef BUDGETTOP_UI_PANES_BURNDOWN_WORDS_H
#define BUDGETTOP_UI_PANES_BURNDOWN_WORDS_H

#include "ui/panes/burndown/chart.h"

/* The holder, what it has left, its burn and its forecast. */
void words_draw_heading(const struct chart *chart, struct console *console, struct canvas *canvas,
                        struct rect *area, const char *range);
/* Where the history and the counter differ: by how much, and what can do that. */
void words_draw_mismatch(const struct chart *chart, struct canvas *canvas, struct rect *area);

#endif
