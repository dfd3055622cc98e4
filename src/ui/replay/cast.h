/* A recording as an asciicast of version 2, for asciinema and its web player. */
#ifndef BUDGETTOP_UI_REPLAY_CAST_H
#define BUDGETTOP_UI_REPLAY_CAST_H

#include <stdio.h>

#include "recording/recording.h"
#include "ui/frame/control.h"

/*
 * Plays the recording in a new console, on a screen of that size; console_free frees it.
 * Captions become chapter marks. Fails at a damaged line, after writing what came before it.
 */
enum status cast_export(struct console *console, struct recording *recording, int width, int height,
                        FILE *output, struct error *error);

#endif
