/* Who makes an entry, and where. */
#ifndef BUDGETTOP_JOURNAL_AUTHOR_H
#define BUDGETTOP_JOURNAL_AUTHOR_H

#include "journal/entry.h"

/*
 * `user` is who Slurm sees, or becomes the login if it is "". Sets `host`, and `sudo_user` if
 * someone else ran sudo or used the token.
 */
void entry_identify_author(struct journal_entry *entry, struct arena *arena);

#endif
