/* A canvas as escape sequences, for a cast. */
#ifndef BUDGETTOP_UI_REPLAY_ANSI_H
#define BUDGETTOP_UI_REPLAY_ANSI_H

#include "ui/terminal/theme.h"

/*
 * Adds the escape sequences that paint `canvas` on a true-colour terminal: the lines that differ
 * from `before`, or all of them if that is NULL.
 */
void ansi_add_painting(const struct theme *theme, const struct canvas *canvas,
                       const struct canvas *before, struct buffer *text);

#endif
