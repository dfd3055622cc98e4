/* The months that led up to the demo's opening. */
#ifndef BUDGETTOP_SOURCE_SANDBOX_DEMO_PAST_H
#define BUDGETTOP_SOURCE_SANDBOX_DEMO_PAST_H

#include "source/sandbox/simulation.h"

/*
 * Gives the empty university its limits, finished runs, usage and queue. The runs are laid along
 * each workload's spending curve, not simulated: that takes a millisecond, and tells the same
 * story for every seed and date. Fails only if university.c's tables are wrong.
 */
enum status demo_past_invent(struct sandbox *sandbox, struct error *error);

#endif
