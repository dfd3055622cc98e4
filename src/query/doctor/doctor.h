/* Runs all of doctor's checks: the source, the cluster, its weights, and the journal. */
#ifndef BUDGETTOP_QUERY_DOCTOR_DOCTOR_H
#define BUDGETTOP_QUERY_DOCTOR_DOCTOR_H

#include <stdbool.h>

#include "cluster/finding.h"
#include "journal/journal.h"

struct doctor_options {
    const struct config *config;
    const struct journal *journal;
    bool is_readonly;   /* then the journal need not be writable */
    bool reads_users;   /* which costs five times as much */
    bool skips_weights; /* as they are about to be replaced */
};

/*
 * Adds to `findings`, and gives the snapshot, which the caller releases. A source that cannot be
 * read is itself a finding, and gives NULL.
 */
struct snapshot *doctor_examine(const struct doctor_options *options, struct source *source,
                                struct findings *findings);
/* For a source that could not even be opened. */
void doctor_note_source_failure(const struct error *cause, struct findings *findings);

#endif
