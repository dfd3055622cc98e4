/* The bytes of a journal, in a file or in memory, read a line at a time. */
#ifndef BUDGETTOP_JOURNAL_LINES_H
#define BUDGETTOP_JOURNAL_LINES_H

#include <fcntl.h>

#include "journal/entry.h"

/* A group may be able to write the folder, so root must not follow a link out of it. */
#define JOURNAL_OPEN_FLAGS (O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)

/* It borrows all that it names. */
struct journal_bytes {
    const char *path; /* NULL: they are in `memory` */
    const struct buffer *memory;
    int descriptor; /* -1 if the file could not be opened */
    int open_errno; /* why not; ENOENT is an empty journal */

    /* Set by journal_bytes_measure. */
    uint64_t length;
    uint64_t stamp; /* changes whenever the file does */
};

/* Where a line is, without its line break. */
struct line_place {
    uint64_t offset;
    uint64_t length;
};

/* Fails if the file cannot be read, is not a plain one, or is too large. */
enum status journal_bytes_measure(struct journal_bytes *bytes, struct error *error);

/* `text` is NULL for a line of more than ENTRY_MAX_BYTES. False ends the reading. */
typedef bool (*line_visitor)(void *context, const char *text, struct line_place place);

/* Visits the lines that are not blank from `starts` up to `ends`, which ends the last of them. */
enum status journal_bytes_each_line(const struct journal_bytes *bytes, uint64_t starts,
                                    uint64_t ends, line_visitor visit, void *context,
                                    struct error *error);

/* Whether one line ends at `offset`, so that what follows is no part of it. */
bool journal_bytes_break_at(const struct journal_bytes *bytes, uint64_t offset);

/* Adds the line's record to `entries`. False if that place is not in the journal. */
bool journal_bytes_parse(const struct journal_bytes *bytes, struct line_place place,
                         struct journal_entries *entries);

#endif
