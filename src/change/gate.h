/* The one way from a plan to Slurm. Nothing else calls source_write. */
#ifndef BUDGETTOP_CHANGE_GATE_H
#define BUDGETTOP_CHANGE_GATE_H

#include <stdbool.h>
#include <stdint.h>

#include "change/plan.h"
#include "journal/journal.h"
#include "source/source.h"

/* A plan to apply, with the user's flags and consent. All is borrowed. */
struct gate_order {
    struct plan *plan;
    struct journal *journal; /* the gate writes journal_for_changes of it */
    const char *reason;      /* NULL for none, as for the next two */
    const char *key;         /* --id */
    const char *command;     /* as typed, to tell a rerun from another use of the key */
    bool is_readonly;
    bool allows_kills; /* of the plan's jobs: by typing the holder's name, or --allow-kill */
    bool allows_kills_elsewhere; /* on other clusters, by a shared QOS: only by --allow-kill */
    bool allows_reset;           /* by typing the holder's name */
    bool is_unattended; /* --yes: a raise, lower or move applies to the limit as it is by then */
    /* Called just before the write, which then finishes even if the caller exits. May be NULL. */
    void (*before_write)(void);
};

/* What gate_apply did. */
struct gate_receipt {
    uint64_t entry;          /* in the journal; 0 if the plan did not get that far */
    bool was_repeat;         /* `entry` has this key already, so nothing was done */
    struct error unrecorded; /* why the outcome could not be journalled; else "" */
};

/*
 * Journals the plan, writes it and reads it back; it never retries. Refuses in read-only mode,
 * without consent or a journal, if a job that the plan did not name would now be killed, if the
 * cluster has changed under the plan (drift.h), or if Slurm's log disputes the entry to be undone.
 *
 * STATUS_OK: the plan's changes hold the values written. STATUS_FAILED: nothing changed.
 * STATUS_UNCERTAIN: the outcome is partial or unknown, and the next start asks Slurm for it.
 */
enum status gate_apply(struct source *source, const struct gate_order *order,
                       struct gate_receipt *receipt, struct error *error);

/*
 * Fails with whatever would make gate_apply refuse a plan that is not empty, consent aside. Slurm's
 * rows are locked and compared, so that Slurm itself judges the permission; nothing is written.
 */
enum status gate_rehearse(struct source *source, const struct gate_order *order,
                          struct error *error);

/* Checks to run before prompting: read-only mode, lengths, journal access. */
enum status gate_check_before_prompt(const struct gate_order *order, struct error *error);

/*
 * Sets `was_repeat` if the order's own `journal` has the order's --id as applied. It needs no plan.
 * Fails if the key belongs to another command, and with STATUS_UNCERTAIN if that entry was not
 * wholly applied.
 */
enum status gate_check_key(const char *cluster, const struct gate_order *order,
                           struct gate_receipt *receipt, struct error *error);

/* gate_apply as a task_work, for a struct gate_order. */
enum status gate_task(struct source *source, void *order, struct buffer *answer,
                      struct error *error);
/* Reads that task's answer, whatever its status. Returns its summary line, owned by `answer`. */
const char *gate_task_answer(const struct buffer *answer, struct gate_receipt *receipt);

#endif
