/* Puts a console on a sandbox that carries on from a snapshot, and says so below the pane. */
#ifndef BUDGETTOP_UI_REPLAY_PRACTICE_H
#define BUDGETTOP_UI_REPLAY_PRACTICE_H

#include "ui/drive.h"

struct practice;

/* Idle until it is begun. It is freed with the console. */
struct practice *practice_attach(struct console *console) NEVER_NULL;
/* Connects the console to a copy of `snapshot`, with the money that the console has now. */
void practice_begin(struct practice *practice, struct console *console,
                    const struct snapshot *snapshot, bool is_readonly);

#endif
