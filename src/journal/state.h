/* The inside of a journal, for the files of this folder alone. */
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
    bool opens_reasons;
    bool is_own;
    struct journal *own; /* of the site's: this user's; NULL for one with no home */

    int64_t lock_timeout_seconds;
    size_t lock_depth;
    int descriptor; /* while locked; else -1 */
    off_t marked_length;
};

/* Opens the file unless it is locked. A failure shows when the bytes are measured. */
struct journal_bytes journal_open_bytes(const struct journal *journal);
void journal_close_bytes(const struct journal *journal, const struct journal_bytes *bytes);

/* This user's own journal if they cannot write the site's; else NULL. */
struct journal *journal_own_in_use(const struct journal *site);
enum status journal_ask(const struct journal *journal, struct index_question question,
                        struct error *error);

/* For a snapshot that has its books: moves QOS from its holders to its `foreign_qos`. */
void journal_drop_foreign_qos(struct index *index, struct snapshot *snapshot);
/* The hook's `complete`. */
void journal_attach_books(struct snapshot_hook *hook, struct snapshot *snapshot);

#endif
