/* What an account's jobs cost here, beside AWS and Azure: for the Cloud pane, and for a box. */
#ifndef BUDGETTOP_SRC_UI_PANES_CLOUD_COMPARISON_H
#define BUDGETTOP_SRC_UI_PANES_CLOUD_COMPARISON_H

#include "query/cloud.h"
#include "ui/frame/console.h"
#include "ui/widgets/canvas.h"

#define COMPARISON_ROWS (1 + PROVIDER_COUNT)

/* It borrows from the console, until the next update. */
struct comparison {
    const struct holder *account; /* NULL for a QOS, or for nothing */
    bool may_lack_jobs;           /* under PrivateData, those of others */
    struct rate rate;
    struct currency dollars;
    struct query_result result;
    struct cloud_answer answer; /* zeroed until it is ready */
};

/* Of the holder's account, over the last `days`. `holder` may be NULL. */
struct comparison comparison_ask(struct console *console, enum asking when,
                                 const struct holder *holder, int days);
void comparison_draw(const struct comparison *comparison, struct canvas *canvas, struct rect area);

#endif
