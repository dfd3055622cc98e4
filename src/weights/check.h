/* What is wrong with a cluster's billing weights. */
#ifndef BUDGETTOP_WEIGHTS_CHECK_H
#define BUDGETTOP_WEIGHTS_CHECK_H

#include <stdbool.h>

#include "cluster/snapshot.h"

#define WEIGHT_CHECK_PARTS (PART_PARTITIONS | PART_NODES | PART_POLICY)

enum weight_severity {
    WEIGHT_NOTE,    /* worth knowing; bills may well be as intended */
    WEIGHT_WARNING, /* some jobs are billed unfairly */
    WEIGHT_ERROR,   /* Slurm refuses the weights, or jobs run without being billed */
};

/* A change to one partition's weights. */
struct weight_fix {
    const char *weights; /* NULL if there is none */
    bool needs_max_tres;
    bool scales_all; /* it is a part of multiplying every partition's */
};

struct weight_finding {
    const char *partition; /* "" if it is about the whole cluster */
    const char *code;      /* stable, such as "memory-unbilled"; doc/weights.md lists them */
    enum weight_severity severity;
    const char *text;          /* what is so; like `effect`, in lower case and with no full stop */
    const char *effect;        /* what comes of it */
    const char *fix;           /* the slurm.conf line or the command that mends it */
    struct weight_fix own_fix; /* private: what would mend this finding alone */
};

/* The cluster's first, then by partition. Owns its texts. A zeroed list is empty. */
struct weight_findings {
    struct weight_finding *items;
    size_t count;
    struct arena arena;
};

/*
 * Findings that a partition's line mends all give the same line, which mends them all.
 * Fills a zeroed list from a snapshot with WEIGHT_CHECK_PARTS. `on_file` is what slurm.conf says
 * (see slurm_conf_of_cluster), or NULL if that is not known.
 */
void weight_check(const struct snapshot *snapshot, const struct snapshot *on_file,
                  struct weight_findings *findings);
void weight_findings_free(struct weight_findings *findings);

/* "note", "warning", "error" */
const char *weight_severity_word(enum weight_severity severity);

#endif
