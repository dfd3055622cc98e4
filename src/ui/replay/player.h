/* Plays a recording in a console, under the user's control. */
#ifndef BUDGETTOP_UI_REPLAY_PLAYER_H
#define BUDGETTOP_UI_REPLAY_PLAYER_H

#include "recording/recording.h"
#include "ui/frame/control.h"

/*
 * Connects a new console, and starts to play unless `is_paused`. The recording is freed with the
 * console, even if its first frame is damaged and this fails.
 */
enum status player_attach(struct console *console, struct recording *recording, bool is_paused,
                          struct error *error);

#endif
