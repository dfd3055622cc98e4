/* Runs a console on the terminal of standard input and output. */
#ifndef BUDGETTOP_UI_TERMINAL_TERMINAL_H
#define BUDGETTOP_UI_TERMINAL_TERMINAL_H

#include "ui/frame/control.h"

bool terminal_is_present(void);
/*
 * Until the user quits, a signal ends it or the terminal is lost; the terminal is then as it was.
 * STATUS_UNCERTAIN if a write was still under way.
 */
enum status terminal_run(struct console *console, struct error *error);

#endif
