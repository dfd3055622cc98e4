/* Whether this user can write a journal file, and the one command that would let them. */
#ifndef BUDGETTOP_JOURNAL_JOURNAL_ACCESS_H
#define BUDGETTOP_JOURNAL_JOURNAL_ACCESS_H

#include <sys/types.h>

#include "base/error.h"
#include "base/text.h"

/* Passes if the file can be written, or is missing and can be made. Else fills the empty `fix` with
 * the command that would let it, if there is one. */
enum status journal_access_check(const char *path, struct buffer *fix, struct error *error);
/* A user's login name, or the number if there is none. */
struct short_text journal_access_name(uid_t user);

#endif
