/* Puts a console on a sandbox that carries on from a snapshot, and says so below the pane. */
#ifndef BUDGETTOP_UI_REPLAY_PRACTICE_H
#define BUDGETTOP_UI_REPLAY_PRACTICE_H

#include "recording/recording.h"
#include "ui/frame/control.h"

struct practice;

/* Idle until it is begun. It is freed with the console. */
struct practice *practice_attach(struct console *console) NEVER_NULL;
/*
 * Connects the console to a copy of its source, with its recent history. Blocks while it reads
 * them, and fails if the cluster cannot be read.
 */
enum status practice_begin_on_source(struct practice *practice, struct console *console,
                                     struct error *error);
/* Connects the console to a copy of the snapshot on screen, which is that of `position`. */
void practice_begin_on_screen(struct practice *practice, struct console *console,
                              const struct recording *recording, size_t position);

#endif
