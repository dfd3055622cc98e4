/* The mode in which the terminal of standard output puts brackets around pasted text. */
#ifndef BUDGETTOP_UI_TERMINAL_BRACKETED_PASTE_H
#define BUDGETTOP_UI_TERMINAL_BRACKETED_PASTE_H

#include <stdbool.h>

/* From now on a signal that kills the program switches the mode off first. */
void bracketed_paste_open(void);
void bracketed_paste_set(bool is_on);
/* Switches it off, and gives those signals their old handlers. */
void bracketed_paste_close(void);

#endif
