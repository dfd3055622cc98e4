/* TRES-minutes in the units that the console is showing: money, hours or minutes. */
#ifndef BUDGETTOP_UI_WIDGETS_UNITS_H
#define BUDGETTOP_UI_WIDGETS_UNITS_H

#include "ui/frame/console.h"

/* The amount as a number, in those units. */
struct ratio units_of(const struct console *console, struct rate rate, struct ratio minutes);
/* "$1,234.50", "20.5 h", "1,230"; "-" if invalid. */
struct short_text units_text(const struct console *console, struct rate rate, struct ratio minutes);

/* A limit, shown as the budget that was asked for: the reserve is included. */
struct short_text units_budget_text(const struct console *console, struct rate rate,
                                    uint64_t minutes);
/* The difference between two limits, likewise: "+$250.00". Neither may be UNLIMITED. */
struct short_text units_step_text(const struct console *console, struct rate rate,
                                  uint64_t old_minutes, uint64_t new_minutes);

#endif
