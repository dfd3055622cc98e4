/* Keeps a task on the screen during practice, with how far it has come. */
#ifndef BUDGETTOP_UI_REPLAY_TASKS_PANEL_H
#define BUDGETTOP_UI_REPLAY_TASKS_PANEL_H

#include "recording/recording.h"
#include "ui/frame/control.h"

struct task_panel;

/* Idle until it is begun. It is freed with the console. */
struct task_panel *task_panel_attach(struct console *console) NEVER_NULL;
/*
 * For a console that has just been put on a sandbox; it ends when that is connected elsewhere.
 * Fails, and stays idle, if the task cannot be read or judged there.
 */
enum status task_panel_begin(struct task_panel *panel, struct console *console,
                             const struct recording *recording, const struct record *task,
                             struct error *error);

#endif
