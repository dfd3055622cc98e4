/* Below the table: one holder in words, in figures, and as Slurm keeps it. */
#ifndef BUDGETTOP_UI_PANES_BUDGETS_DETAIL_H
#define BUDGETTOP_UI_PANES_BUDGETS_DETAIL_H

#include "ui/frame/console.h"
#include "ui/widgets/canvas.h"

/* Its share of a pane of this size; 0 if there is no room for it. */
int budget_detail_height(struct rect pane);
/* `last_change` may be "". */
void budget_detail_draw(struct console *console, const struct holder *holder,
                        const char *last_change, struct canvas *canvas, struct rect area);

#endif
