/*
 * Compares the journal with Slurm's transaction log. Whoever can write the journal can edit it, so
 * where the two disagree, Slurm is believed. One transaction confirms one entry.
 */
#ifndef BUDGETTOP_JOURNAL_CROSS_CHECK_H
#define BUDGETTOP_JOURNAL_CROSS_CHECK_H

#include <stdbool.h>
#include <stdint.h>

#include "cluster/history.h"
#include "journal/journal.h"

/* Slurm's log can be vast, so by default it is read only this far back. */
#define CROSS_CHECK_USUAL_DAYS 365
/* Between a writer's clock and slurmdbd's: as much as munge allows. */
#define CROSS_CHECK_SKEW_SECONDS 300
/* No write goes on for longer than this after its intent. */
#define CROSS_CHECK_WRITE_SECONDS 86400

enum agreement {
    AGREEMENT_UNCHECKED, /* the log does not cover the time, or has no such kind of change */
    AGREEMENT_CONFIRMED,
    AGREEMENT_NOT_LOGGED,
    AGREEMENT_OTHER_USER,
    AGREEMENT_OTHER_OLD_VALUE,
};

/* A transaction lists all of a row's limits; the one before tells which of them changed. */
struct logged_change {
    const struct transaction *transaction;
    const struct transaction *previous; /* of the same holder; NULL if the log has none */
    bool is_journalled;                 /* it matches an entry that is not disputed */
};

/* What Slurm's log says of one change in the journal. */
struct verdict {
    enum agreement agreement;
    const struct logged_change *logged; /* NULL if no transaction goes with it */
};

/* Points into what was checked. */
struct cross_check {
    const struct journal_entries *entries;
    struct verdict **verdicts;    /* by the position of an entry, then of its change */
    struct logged_change *logged; /* by the position of a transaction */
    struct arena arena;
};

/* Checks the entries of one cluster. The caller frees the result. */
struct cross_check cross_check_of(const struct journal_entries *entries, const char *cluster,
                                  const struct transaction_log *log);
void cross_check_free(struct cross_check *check);

/* Whether the journal has that change of the entry as applied, and Slurm's log disagrees. */
bool cross_check_disputes(const struct cross_check *check, const struct journal_entry *entry,
                          size_t position);
/* The position of the entry's first disputed change; its count of changes if there is none. */
size_t cross_check_first_dispute(const struct cross_check *check,
                                 const struct journal_entry *entry);
/* For a disputed change: "Slurm's log has no such change", "Slurm's log has it made by root". */
const char *cross_check_explain(const struct cross_check *check, const struct journal_entry *entry,
                                size_t position, struct arena *arena);

/* From when to read Slurm's log, so that it has the usual year and a change made at `time`. */
int64_t cross_check_since(int64_t now, int64_t time);
/* Selects the entries that a log which is read from `since` can confirm or dispute. */
struct journal_filter cross_check_filter(const char *cluster, int64_t since);

#endif
