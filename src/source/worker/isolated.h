/* A source each of whose calls runs another source's in a child process of its own. */
#ifndef BUDGETTOP_SOURCE_WORKER_ISOLATED_H
#define BUDGETTOP_SOURCE_WORKER_ISOLATED_H

#include <stdint.h>

#include "source/source.h"

/* Owns `inner`, which is never called in this process but to close it. */
struct source *isolated_wrap(struct source *inner, int64_t timeout_seconds) NEVER_NULL;

/* For a caller that has a child of its own. A source that is not wrapped is its own inner one. */
struct source *isolated_inner(struct source *source);
int64_t isolated_timeout_seconds(const struct source *source);

#endif
