/* Finds themes: the user's, the program's own, then btop's. */
#ifndef BUDGETTOP_UI_TERMINAL_THEME_SEARCH_H
#define BUDGETTOP_UI_TERMINAL_THEME_SEARCH_H

#include "ui/terminal/theme.h"

/* By name, or by path if it has a slash or ends in .theme. "default" needs no file. */
enum status theme_load(const char *name, struct theme *theme, struct error *error);

/* Reads every theme that can be found and parsed, so that the console's loop need read no file. */
void theme_list_load(void);
void theme_list_free(void);
/* Replaces `theme` by the next of those, if there are any. */
void theme_switch_to_next(struct theme *theme);

#endif
