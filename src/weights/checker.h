/* What the files of the weight check share. */
#ifndef BUDGETTOP_WEIGHTS_CHECKER_H
#define BUDGETTOP_WEIGHTS_CHECKER_H

#include "rules/billing/tariff.h"
#include "weights/check.h"

/* What fixes a finding. */
enum fix_kind {
    FIX_WEIGHTS,        /* other weights, if there are any to suggest */
    FIX_TRACK_TRES,     /* a longer AccountingStorageTRES */
    FIX_SAVE_WEIGHTS,   /* writing the live weights to slurm.conf */
    FIX_DEFAULT_MEMORY, /* a DefMemPerCPU */
    FIX_REDESIGN,       /* the weights are malformed, so nothing can be built on them */
};

/* A change to one partition's weights. */
struct weight_fix {
    const char *weights; /* NULL if there is none */
    bool needs_max_tres;
    bool scales_all; /* every partition's weights must be multiplied by one factor */
};

/* Findings while they are being made, each with what would fix it alone. */
struct draft_finding {
    struct finding finding;
    enum fix_kind fix_kind;
    struct weight_fix own_fix;
};

struct draft_findings {
    struct draft_finding *items;
    size_t count;
};

struct checker {
    const struct snapshot *snapshot;
    const struct tariff *tariff; /* of the partition being checked; NULL for the whole cluster */
    struct draft_findings *findings;
    struct arena *arena;
};

/* The caller fills in the texts, before it adds another. */
struct finding *checker_add(const struct checker *checker, enum severity severity,
                            const char *code) NEVER_NULL;
const char *checker_scaled_weights(const struct weights *weights, double factor,
                                   struct arena *arena);
/* Each says what would fix the finding that was added last. */
void checker_set_fix_kind(const struct checker *checker, enum fix_kind kind);
void checker_suggest(const struct checker *checker, struct weight_fix fix);
/* Makes `weights design` the finding's fix. */
void checker_advise_design(const struct checker *checker, struct finding *finding);

/* Checks the prices of a billed partition. `costliest` is the partition whose CPUs bill most. */
void checker_check_prices(const struct checker *checker, const struct tariff *costliest);
/* Gives a fix to each finding that has none yet. `tariffs` are the snapshot's partitions'. */
void checker_merge_fixes(const struct checker *checker, const struct tariff *tariffs,
                         const struct tariff *costliest);

/* Checks what sample jobs pay, for a billed partition that has nodes. */
void checker_check_jobs(const struct checker *checker);

#endif
