/* The Jobs pane's view of the selected budget's ended jobs, where they are marked and refunded. */
#ifndef BUDGETTOP_UI_PANES_JOBS_ENDED_H
#define BUDGETTOP_UI_PANES_JOBS_ENDED_H

#include "query/ended_jobs.h"
#include "ui/frame/console.h"
#include "ui/widgets/name_list.h"
#include "ui/widgets/table.h"

/* Zeroed, it is empty. Its owner calls ended_view_free. The calls are a pane's (ui/frame/pane.h).
 */
struct ended_view {
    size_t range;
    struct table table;
    struct name_list marks;
    uint64_t marks_serial; /* the console's, when the marks were last cleared */

    /* These last until the next update. */
    const struct console *console;
    const struct holder *holder;
    struct query_result result;
    struct listed_run *rows; /* those that pass the filter */
    size_t row_count;
    struct arena arena;
};

struct listed_run {
    const struct ended_run *run;
    const char *key;
};

void ended_view_update(struct ended_view *view, struct console *console);
bool ended_view_act(struct ended_view *view, struct console *console, enum action action);
void ended_view_save(const struct ended_view *view, cJSON *saved);
void ended_view_restore(struct ended_view *view, const cJSON *saved);
void ended_view_free(struct ended_view *view);
int ended_view_days(const struct ended_view *view);

/* ended_draw.c */
struct table_model ended_view_model(const struct ended_view *view);
void ended_view_draw(struct ended_view *view, struct canvas *canvas, struct rect area);

#endif
