/* What is wrong with a cluster's billing weights. */
#ifndef BUDGETTOP_BILLING_CHECK_H
#define BUDGETTOP_BILLING_CHECK_H

#include <stdbool.h>

#include "cluster/snapshot.h"

#define WEIGHT_CHECK_PARTS (PART_PARTITIONS | PART_NODES | PART_POLICY)
/* The share of a job's billing that truncation may take before that is worth a warning. */
#define WEIGHT_NOTABLE_LOSS 0.1

enum weight_severity {
    WEIGHT_NOTE,    /* worth knowing; bills may well be as intended */
    WEIGHT_WARNING, /* some jobs are billed unfairly */
    WEIGHT_ERROR,   /* Slurm refuses the weights, or jobs run without being billed */
};

struct weight_finding {
    const char *partition; /* "" if it is about the whole cluster */
    const char *code;      /* stable, such as "memory-unbilled"; doc/weights.md lists them */
    enum weight_severity severity;
    const char *text;   /* what is so; like `effect`, in lower case and with no full stop */
    const char *effect; /* what comes of it */
    const char *mend;   /* the slurm.conf line or the command that mends it */
};

/* The cluster's first, then by partition. Owns its texts. A zeroed list is empty. */
struct weight_findings {
    struct weight_finding *items;
    size_t count;
    struct arena arena;
};

/*
 * Fills a zeroed list from a snapshot with WEIGHT_CHECK_PARTS. `on_file` is what slurm.conf says
 * (see slurm_conf_of_cluster), or NULL if that is not known.
 */
void weight_check(const struct snapshot *snapshot, const struct snapshot *on_file,
                  struct weight_findings *findings);
void weight_findings_free(struct weight_findings *findings);

/* "note", "warning", "error" */
const char *weight_severity_word(enum weight_severity severity);

#endif
