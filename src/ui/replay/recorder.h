/* Records what a console shows and what is done in it. */
#ifndef BUDGETTOP_UI_REPLAY_RECORDER_H
#define BUDGETTOP_UI_REPLAY_RECORDER_H

#include "ui/frame/control.h"

struct recorder;

/* Milliseconds since the epoch, which never step back. */
typedef int64_t (*recorder_clock)(void);

/* Idle until it is started, by a key or the call below. A NULL `clock` is the real one. */
struct recorder *recorder_attach(struct console *console, recorder_clock clock) NEVER_NULL;
/* Fails if `path` exists or cannot be written. */
enum status recorder_start(struct recorder *recorder, struct console *console, const char *path,
                           struct error *error);
/* Does nothing while it is idle. */
void recorder_add_caption(struct recorder *recorder, const char *text);

#endif
