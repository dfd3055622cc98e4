/*
 * Which of the database's clusters this process talks to. libslurm keeps that in a global variable,
 * which every call to a controller follows. Every query of the database must name it.
 */
#ifndef BUDGETTOP_SOURCE_LIBSLURM_CHOSEN_CLUSTER_H
#define BUDGETTOP_SOURCE_LIBSLURM_CHOSEN_CLUSTER_H

#include "source/libslurm/database.h"

struct chosen_cluster {
    const char *name;              /* NULL: that of slurm.conf */
    struct xlist *records;         /* the database's clusters; NULL until they are looked up */
    slurmdb_cluster_rec_t *record; /* among those */
};

/* Aims later calls at it. Unless it is that of slurm.conf, the first call asks slurmdbd. */
enum status chosen_cluster_enter(struct chosen_cluster *chosen, struct error *error);
/* Frees the address, so that it is looked up again: a backup controller registers its own. */
void chosen_cluster_forget(struct chosen_cluster *chosen);

const char *chosen_cluster_name(void);
bool chosen_cluster_is_local(void);
/*
 * Fails if `conf` came from another cluster's controller. The address in the database may mean
 * another machine on this host, as 127.0.0.1 does.
 */
enum status chosen_cluster_check(const slurm_conf_t *conf, struct error *error);

enum status libslurm_clusters(struct source *source, enum cluster_scope scope, struct buffer *names,
                              struct error *error);

#endif
