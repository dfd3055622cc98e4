/* What keeps this user from writing a journal file: its permissions, or another process's lock. */
#ifndef BUDGETTOP_JOURNAL_JOURNAL_ACCESS_H
#define BUDGETTOP_JOURNAL_JOURNAL_ACCESS_H

#include <sys/types.h>

#include "base/error.h"
#include "base/text.h"

/*
 * Passes if the file can be written, or is missing and can be made. Else fills the empty `fix` with
 * the command that would allow it, if there is one.
 */
enum status journal_access_check(const char *path, struct buffer *fix, struct error *error);
/* This user's own journal, under $XDG_STATE_HOME; NULL with no home. The caller frees it. */
char *journal_access_own_path(void);
/* Passes if that can be written or made, and is nobody else's. */
enum status journal_access_check_own(const char *path, struct error *error);
/*
 * Adds who has the file's flock: "ana (budgettop, process 4711)". False if that process is on
 * another host, is hidden, or has ended and left the lock to its child.
 */
bool journal_access_add_lock_owner(int descriptor, struct buffer *text);
/* A user's login name, or the number if there is none. */
struct short_text login_name_of(uid_t user);

#endif
