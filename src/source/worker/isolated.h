/* Wraps a source so that each call runs in a child process of its own. */
#ifndef BUDGETTOP_SOURCE_WORKER_ISOLATED_H
#define BUDGETTOP_SOURCE_WORKER_ISOLATED_H

#include <stdint.h>

#include "source/source.h"

/* Owns `inner`. In this process it only closes it. */
struct source *isolated_wrap(struct source *inner, int64_t timeout_seconds) NEVER_NULL;

/* Unwraps, for a caller that is already a child. Returns any other source as it is. */
struct source *isolated_inner(struct source *source);
int64_t isolated_timeout_seconds(const struct source *source);

#endif
