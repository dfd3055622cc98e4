/*
 * The names in -A, -u and a holder operand, over several clusters. Each cluster answers for those
 * that it has, and only a name that none has is wrong.
 */
#ifndef BUDGETTOP_CLI_CLUSTER_NAMES_H
#define BUDGETTOP_CLI_CLUSTER_NAMES_H

#include "cli/arguments.h"
#include "cluster/snapshot.h"

enum name_kind {
    NAMES_OF_ACCOUNTS,
    NAMES_OF_USERS,
    NAMES_OF_HOLDER,
    NAME_KIND_COUNT
};

struct cluster_names {
    struct arguments *arguments;
    struct {
        const char **in_force; /* in `arguments`; NULL if it was not given */
        const char *typed;
        struct buffer found;
    } lists[NAME_KIND_COUNT];
};

/* The caller calls cluster_names_free. */
struct cluster_names cluster_names_begin(struct arguments *arguments, bool checks_users,
                                         bool takes_holder);
/*
 * Takes out of the arguments the names that `snapshot` lacks. False if it has them all; else
 * `has_any` gets whether something is left to ask about.
 */
bool cluster_names_narrow(struct cluster_names *names, const struct snapshot *snapshot,
                          bool *has_any);
/* Counts the names in force as found if the cluster did not fail, and puts back the rest. */
void cluster_names_end_turn(struct cluster_names *names, bool has_succeeded);
/* Fails for a name that no cluster has. */
enum status cluster_names_check(const struct cluster_names *names, struct error *error);
void cluster_names_free(struct cluster_names *names);

#endif
