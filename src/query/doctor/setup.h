/* The way from a stock Slurm to a first budget: what slurm.conf lacks, and what to run next. */
#ifndef BUDGETTOP_QUERY_DOCTOR_SETUP_H
#define BUDGETTOP_QUERY_DOCTOR_SETUP_H

#include "cluster/finding.h"
#include "config/config.h"

struct conf_change {
    const char *partition; /* on whose line the setting goes; "" if it is a line of its own */
    const char *setting;
    const char *why; /* whole sentences */
};

/* A zeroed list is empty. Its owner frees `items`; the texts are borrowed. */
struct conf_changes {
    struct conf_change *items;
    size_t count;
};

void conf_changes_add(struct conf_changes *changes, struct conf_change change);

/* Adds what slurm.conf needs for budgets that hold jobs and stay spent. */
void setup_add_policy_changes(const struct snapshot *snapshot, bool keeps_decay,
                              struct conf_changes *changes, struct arena *arena);
/* Whether those changes would fix the finding. */
bool setup_changes_fix(const struct finding *finding);

struct setup_step {
    const char *what; /* to follow "Next, "; NULL if the site is set up, or has an error to fix */
    const char *command;
};

/* For an administrator, given doctor's findings about the snapshot. */
struct setup_step setup_next_step(const struct snapshot *snapshot, const struct config *config,
                                  const struct findings *findings);
/* The step after any change to slurm.conf. */
struct setup_step setup_restart_step(void);

#endif
