/* The index's file, beside the journal: whether to trust it, and who may read and write it. */
#ifndef BUDGETTOP_JOURNAL_INDEX_FILE_H
#define BUDGETTOP_JOURNAL_INDEX_FILE_H

#include <stdbool.h>

#include "base/memory.h"

/* The caller frees it. */
char *index_file_path(const char *journal_path) NEVER_NULL;

/*
 * Each gives a descriptor, or -1 with errno. A link is passed over, as is a file that was put there
 * by someone who could not have replaced the journal: reading then gives ENOENT, and writing
 * replaces it if it can. Writing creates a missing file.
 */
int index_file_open_to_read(const char *path, const char *journal_path);
int index_file_open_to_write(const char *path, const char *journal_path);

/*
 * Gives the file the journal's owner, group and mode as far as this user can, and lets everyone
 * read it if `is_public`. False if it is left open to everyone and must not be.
 */
bool index_file_share(int descriptor, int journal_descriptor, bool is_public);

#endif
