/* Shorthands for tests that use the sandbox. What cannot be done fails the test. */
#ifndef BUDGETTOP_TESTS_SIMULATED_H
#define BUDGETTOP_TESTS_SIMULATED_H

#include "source/sandbox/sandbox.h"

/* The demo, standing still at `time`. */
struct source *simulated_demo(int seed, int64_t time);
struct snapshot *simulated_read(struct source *source);
struct counter simulated_counter(struct source *source, const char *holder, const char *tres);
void simulated_set_limit(struct source *source, const char *holder, const char *tres,
                         uint64_t minutes);

#endif
