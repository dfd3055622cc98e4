/* The journal merged with Slurm's transaction log, so that changes made with sacctmgr show too. */
#ifndef BUDGETTOP_CHANGE_CHANGELOG_H
#define BUDGETTOP_CHANGE_CHANGELOG_H

#include <stdbool.h>
#include <stdint.h>

#include "change/entry.h"
#include "cluster/history.h"
#include "config/config.h"

/* Slurm's log can be vast, so unasked it is read only this far back. */
#define CHANGELOG_USUAL_DAYS 365

/* One change. Pointers are into what was merged. */
struct changelog_row {
    const struct journal_entry *entry; /* NULL for a change that only Slurm logged */
    int64_t time;
    const char *user;
    struct change change; /* without an entry, at the holder's rate of today */
    bool has_old_value;   /* Slurm's log has it only if it has the change before */
    uint64_t undone_by;   /* an entry, or 0 */
};

/* Oldest first. A zeroed log is empty. */
struct changelog {
    struct changelog_row *rows;
    size_t count;
};

/* Of the snapshot's cluster; with a NULL snapshot, the whole journal alone. */
struct changelog changelog_merge(const struct journal_entries *entries,
                                 const struct transaction_log *transactions,
                                 const struct config *config, const struct snapshot *snapshot);
void changelog_free(struct changelog *log);

/* "raise", "undo"...; "slurm" for a change that only Slurm logged. */
const char *changelog_action_word(const struct changelog_row *row);
/* For people: "ana", or "ana as root" under sudo. */
struct short_text changelog_who_text(const struct changelog_row *row);
/* For people: "" for a change in force, else "undone", "FAILED", "UNKNOWN"... */
const char *changelog_state_text(const struct changelog_row *row);

#endif
