/* The one way from a plan to Slurm. Nothing else calls source_write. */
#ifndef BUDGETTOP_CHANGE_GATE_H
#define BUDGETTOP_CHANGE_GATE_H

#include <stdbool.h>
#include <stdint.h>

#include "change/plan.h"
#include "journal/journal.h"
#include "source/source.h"

/* A plan, and what the user said to it. All is borrowed. */
struct gate_order {
    struct plan *plan;
    struct journal *journal;
    const char *reason;  /* NULL for none, as for the next two */
    const char *key;     /* --id */
    const char *command; /* what tells a rerun from another use of the key */
    bool is_readonly;
    bool allows_kills;  /* of the jobs that the plan names: the name was typed, or --allow-kill */
    bool allows_reset;  /* the name was typed */
    bool is_unattended; /* a raise, lower or move then applies to the value found under the lock */
    void (*before_write)(void); /* from then on the write goes on without its caller; may be NULL */
};

struct gate_receipt {
    uint64_t entry;          /* in the journal; 0 if the plan did not get that far */
    bool was_repeat;         /* `entry` has this key already, so nothing was done */
    struct error unrecorded; /* why the journal lacks the outcome until it is settled; else "" */
};

/*
 * Refuses in read-only mode, without consent, without a journal, if fresh data shows a job dying
 * that the plan did not name or has drifted from the plan, and an undo that Slurm's log disputes.
 * Then journals, writes and reads back; it never retries.
 * STATUS_OK: the plan's changes hold the values written. STATUS_FAILED: nothing changed.
 * STATUS_UNCERTAIN: the journal's entry will be settled at the next start.
 */
enum status gate_apply(struct source *source, const struct gate_order *order,
                       struct gate_receipt *receipt, struct error *error);

/* The part of that which no consent can fix, so that nobody is asked in vain. */
enum status gate_check_order(const struct gate_order *order, struct error *error);

/*
 * Whether the order, whose plan is not looked at, was carried out before. Fails if its key belongs
 * to another command, and with STATUS_UNCERTAIN if that entry was not wholly applied.
 */
enum status gate_check_key(const struct journal_entries *entries, const char *cluster,
                           const struct gate_order *order, struct gate_receipt *receipt,
                           struct error *error);

/* gate_apply as a task_work, for a struct gate_order. */
enum status gate_task(struct source *source, void *order, struct buffer *answer,
                      struct error *error);
/* Reads that task's answer, whatever its status. Gives one line, in it, on what was done. */
const char *gate_task_answer(const struct buffer *answer, struct gate_receipt *receipt);

#endif
