/* The journal merged with Slurm's transaction log, so that changes made with sacctmgr show too. */
#ifndef BUDGETTOP_JOURNAL_CHANGELOG_H
#define BUDGETTOP_JOURNAL_CHANGELOG_H

#include <stdbool.h>
#include <stdint.h>

#include "config/config.h"
#include "journal/cross_check.h"

/* One change or, as a setting with no name, news of the books alone. Pointers are into what was
 * merged. */
struct changelog_row {
    const struct journal_entry *entry; /* NULL for a change that only Slurm logged */
    int64_t time;
    const char *user;
    struct change change; /* without an entry, at the holder's rate of today */
    const char *books;    /* what the entry did to this holder's books, in words; or NULL */
    bool has_old_value;   /* Slurm's log has it only if it has the change before */
    uint64_t undone_by;   /* an entry, or 0 */
    enum outcome outcome; /* of this row, as the journal has it */
    bool is_confirmed;    /* by Slurm's log */
    const char *dispute;  /* what Slurm's log has instead, which gets a row of its own; or NULL */
};

/* Oldest first. A zeroed log is empty. */
struct changelog {
    struct changelog_row *rows;
    size_t count;
    struct arena arena;
};

/* Of the snapshot's cluster; with a NULL snapshot, the whole journal alone. */
struct changelog changelog_merge(const struct journal_entries *entries,
                                 const struct transaction_log *transactions,
                                 const struct config *config, const struct snapshot *snapshot);
void changelog_free(struct changelog *log);

/* Whether the change was made, as far as is known. */
bool changelog_row_happened(const struct changelog_row *row);
/* "raise", "undo"...; "slurm" for a change that only Slurm logged. */
const char *changelog_action_word(const struct changelog_row *row);
/* change_kind_word, or "books" for a row that changes nothing in Slurm. */
const char *changelog_kind_word(const struct changelog_row *row);

/* For people: "ana", or "ana as root" under sudo. */
struct short_text changelog_who_text(const struct changelog_row *row);
/* For people: "" for a change in force, else "undone", "FAILED", "DISPUTED"... */
const char *changelog_state_text(const struct changelog_row *row);

#endif
