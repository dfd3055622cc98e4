/* Gives a recording a trainer's captions and tasks, once each task has been checked. */
#ifndef BUDGETTOP_UI_REPLAY_TASKS_RECAPTION_H
#define BUDGETTOP_UI_REPLAY_TASKS_RECAPTION_H

#include "recording/recording.h"

/*
 * Adds the new recording's lines to `copy`. `text` is as recording/captions.h reads it. A failure
 * names `path` and the line, and adds nothing.
 */
enum status recaption_recording(struct recording *recording, const char *text, const char *path,
                                struct buffer *copy, struct error *error);

#endif
