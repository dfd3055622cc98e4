/* Which accounts, QOS and users a command or a pane is asked about, as -A and -u give them. */
#ifndef BUDGETTOP_CLUSTER_SELECTION_H
#define BUDGETTOP_CLUSTER_SELECTION_H

#include "cluster/snapshot.h"

/* The lists have commas, and are borrowed. NULL selects all. */
struct selection {
    const char *accounts; /* and qos:NAME */
    const char *users;
    bool has_subtrees; /* with the accounts under those that are named */
};

/* Fails on a name that the snapshot lacks, and with STATUS_USAGE on a user among the accounts. */
enum status selection_check(const struct selection *selection, const struct snapshot *snapshot,
                            struct error *error);

bool selection_has_user(const struct selection *selection, const char *user);
/* `snapshot` gives the tree, and may be NULL. Root's subtree has deleted accounts too. */
bool selection_has_account(const struct selection *selection, const struct snapshot *snapshot,
                           const char *account);
/* Whether it is named. A selection of all names none. */
bool selection_names_qos(const struct selection *selection, const char *qos);
bool selection_names_any_qos(const struct selection *selection);

/*
 * For Slurm's filters, which know no tree: every selected account, with commas. "" if Slurm is to
 * leave none out. The caller frees it.
 */
char *selection_account_filter(const struct selection *selection, const struct snapshot *snapshot);

#endif
