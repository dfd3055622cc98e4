/* The Jobs pane's lower part: why the selected job waits, or what it costs. */
#ifndef BUDGETTOP_UI_PANES_JOBS_DETAIL_H
#define BUDGETTOP_UI_PANES_JOBS_DETAIL_H

#include "ui/panes/jobs/jobs.h"
#include "ui/widgets/canvas.h"

void jobs_detail_draw(struct console *console, const struct job_list *list, const struct job *job,
                      struct canvas *canvas, struct rect area);
/* Danger for a job that a budget holds or will kill. */
enum style jobs_detail_style(const struct diagnosis *diagnosis);

#endif
