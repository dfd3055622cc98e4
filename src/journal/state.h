/* What journal.c and reading.c share. */
#ifndef BUDGETTOP_JOURNAL_STATE_H
#define BUDGETTOP_JOURNAL_STATE_H

#include <sys/types.h>

#include "journal/index/keeper.h"

struct journal {
    struct snapshot_hook hook; /* first, so that it leads back here */
    struct source *source;     /* NULL if there is none, or it has been closed */
    size_t references;
    bool has_seen_snapshot;

    char *path; /* NULL: in memory */
    struct buffer memory;
    struct keeper *keeper;

    int64_t lock_timeout_seconds;
    size_t lock_depth;
    int descriptor; /* while locked; else -1 */
    off_t marked_length;
};

/* Opens the file unless it is locked. A failure shows when the bytes are measured. */
struct journal_bytes journal_open_bytes(const struct journal *journal);
void journal_close_bytes(const struct journal *journal, const struct journal_bytes *bytes);

/* The hook's `complete`. */
void journal_attach_books(struct snapshot_hook *hook, struct snapshot *snapshot);

#endif
