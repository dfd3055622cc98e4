/* Who holds a file's flock, as far as this host can tell. */
#ifndef BUDGETTOP_JOURNAL_LOCK_HOLDER_H
#define BUDGETTOP_JOURNAL_LOCK_HOLDER_H

#include <stdbool.h>

#include "base/buffer.h"

/*
 * Adds "ana (budgettop, process 4711)". False if the process that took the lock is on another host,
 * is hidden, or has ended and left the lock to its child.
 */
bool lock_holder_add(int descriptor, struct buffer *text);

#endif
