/* What the console offers for training: recording what is done, and practice on a copy. */
#ifndef BUDGETTOP_UI_REPLAY_TRAINING_H
#define BUDGETTOP_UI_REPLAY_TRAINING_H

#include "ui/frame/control.h"

/*
 * For a console that is connected to a source. With `starts_in_practice` it reads the cluster,
 * which blocks, and connects the console to a sandbox for good. With a `record_path`, which must
 * not exist, it starts recording. What it opens is closed with the console.
 */
enum status training_attach(struct console *console, const char *record_path,
                            bool starts_in_practice, struct error *error);

#endif
