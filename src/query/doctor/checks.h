/* Doctor's checks of a snapshot. Each adds to `findings`. */
#ifndef BUDGETTOP_QUERY_DOCTOR_CHECKS_H
#define BUDGETTOP_QUERY_DOCTOR_CHECKS_H

#include "cluster/finding.h"
#include "config/config.h"
#include "source/source.h"

/* slurm.conf: counting, `safe`, decay, resets and time limits. */
void doctor_check_policy(const struct snapshot *snapshot, const struct config *config,
                         struct findings *findings);
/* For a partition that has none: a day, or its MaxTime if that is less. */
const char *doctor_default_time_setting(const struct partition *partition, struct arena *arena);
/* Those of `weights check` that bear on budgets, and weights that the price needs but lacks. */
void doctor_check_weights(const struct snapshot *snapshot, const struct config *config,
                          bool is_simulated, struct findings *findings);
/* The limits themselves, and the configuration's sections. */
void doctor_check_budgets(const struct snapshot *snapshot, const struct config *config,
                          struct findings *findings);
/* Budgets that are kept in a QOS. Only if there is one does it ask `source` about other clusters.
 */
void doctor_check_nodecay(struct source *source, const struct snapshot *snapshot,
                          const struct config *config, struct findings *findings);
/* Running jobs that got past `safe` by --time-min. */
void doctor_check_jobs(const struct snapshot *snapshot, struct findings *findings);

/* What is due and has not been done, lost counters, edited rates, and a journal that was cut. */
void doctor_check_books(const struct snapshot *snapshot, const struct config *config,
                        struct findings *findings);

/*
 * QOS that other clusters share, and sections that name no cluster. Call it last: it also adds -M
 * to the fixes so far.
 */
void doctor_check_clusters(struct source *source, const struct snapshot *snapshot,
                           const struct config *config, struct findings *findings);

#endif
