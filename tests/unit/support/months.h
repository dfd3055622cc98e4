/* What must hold of an office's statements and closed months, whatever happened in it. */
#ifndef BUDGETTOP_TESTS_UNIT_SUPPORT_MONTHS_H
#define BUDGETTOP_TESTS_UNIT_SUPPORT_MONTHS_H

#include "office.h"

/* Zeroed but for the first two. Its owner calls months_free. Each check gives what is wrong, or
 * NULL. */
struct months {
    struct office *office;
    int64_t next_to_close; /* a moment in that month */
    size_t closed_count;
    size_t compared_count; /* of those, with usage on root's own counter */
    int64_t first_closed;
    struct buffer papers; /* of every account in every closed month, as they were then */
};

/* Closes those that can be, and checks their finance files. */
const char *months_close(struct months *months);
/* This month's statement ends at the holder's `Left`. */
const char *months_check_present(struct months *months, const char *holder);
/* Each month from `since` on adds up, and opens with the last one's closing balance. */
const char *months_check_sequence(struct months *months, const char *holder, int64_t since);
const char *months_check_closed_are_unchanged(struct months *months);
void months_free(struct months *months);

#endif
