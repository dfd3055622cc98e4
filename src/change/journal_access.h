/* Whether this user can write a journal file, and the one command that would let them. */
#ifndef BUDGETTOP_CHANGE_JOURNAL_ACCESS_H
#define BUDGETTOP_CHANGE_JOURNAL_ACCESS_H

#include "base/error.h"
#include "base/text.h"

/* Passes if the file can be written, or is missing and can be made. */
enum status journal_access_check(const char *path, struct error *error);
/* The login name of the user who runs this process, or the number if it has none. */
struct short_text journal_access_user(void);

#endif
