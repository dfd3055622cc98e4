/*
 * While a plan is being read, a child takes it through the gate as far as the write. Only then is
 * it offered; if the gate or Slurm would refuse it, the dialog has the reason in place of its keys.
 */
#ifndef BUDGETTOP_UI_FRAME_REHEARSAL_H
#define BUDGETTOP_UI_FRAME_REHEARSAL_H

#include "ui/frame/console.h"

/* For the dialog's plan. A simulated cluster refuses nothing that its plan did not. */
void rehearsal_start(struct console *console);
/* True if it has just answered. */
bool rehearsal_collect(struct console *console);

#endif
