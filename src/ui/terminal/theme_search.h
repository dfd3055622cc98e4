/* Finds themes: the user's, the program's own, then btop's. */
#ifndef BUDGETTOP_UI_TERMINAL_THEME_SEARCH_H
#define BUDGETTOP_UI_TERMINAL_THEME_SEARCH_H

#include "ui/terminal/theme.h"

/* By name, or by path if it has a slash or ends in .theme. "default" needs no file. */
enum status theme_load(const char *name, struct theme *theme, struct error *error);
/* Replaces `theme` by the next on the shelf that can be read. */
void theme_load_next(struct theme *theme);

#endif
