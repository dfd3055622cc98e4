/* On a large screen, beside the findings: the settings that decide what a budget means here. */
#ifndef BUDGETTOP_SRC_UI_PANES_DOCTOR_SETTINGS_H
#define BUDGETTOP_SRC_UI_PANES_DOCTOR_SETTINGS_H

#include "ui/frame/console.h"
#include "ui/widgets/canvas.h"

void doctor_settings_draw(const struct console *console, struct canvas *canvas, struct rect area);

#endif
