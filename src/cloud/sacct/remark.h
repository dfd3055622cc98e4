/* Tells what people and terminals add to sacct's text from a row that has been damaged. */
#ifndef BUDGETTOP_CLOUD_SACCT_REMARK_H
#define BUDGETTOP_CLOUD_SACCT_REMARK_H

#include "cloud/span.h"

/* It starts with #, and that is not the whole of a first cell. */
bool remark_is_comment(struct span line);
/*
 * For a line that cannot be read as a row: whether it is a comment, a title or a shell's prompt.
 * False if in doubt, so that no job is lost without a word.
 */
bool remark_is_harmless(struct span line);

#endif
