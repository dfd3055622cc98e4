/* Reads snapshots from the controller, and asks again only for what has changed since. */
#ifndef BUDGETTOP_SOURCE_LIBSLURM_READER_H
#define BUDGETTOP_SOURCE_LIBSLURM_READER_H

#include <time.h>

#include "source/libslurm/support.h"
#include "source/source.h"

/* The last answer to one kind of request. */
struct remembered {
    struct snapshot *rows; /* unfinished; NULL if there is none */
    time_t update_time;    /* on the controller's clock */
    int64_t loaded_ms;
};

/* Zeroed, it is ready for use. */
struct reader {
    slurm_conf_t *conf;
    struct remembered jobs;
    struct remembered partitions;
    struct remembered nodes;
    struct remembered hidden_accounts;
};

enum status reader_read(struct reader *reader, const struct read_request *request,
                        struct snapshot **snapshot, struct error *error);
void reader_forget(struct reader *reader);

/*
 * The parts. A loader adds rows to `rows` and moves `update_time` on. It gives Slurm's error
 * number, which is SLURM_NO_CHANGE_IN_DATA if nothing has changed since a time other than 0.
 */
typedef int (*part_loader)(time_t *update_time, struct snapshot *rows);
int jobs_load(time_t *update_time, struct snapshot *rows);
int partitions_load(time_t *update_time, struct snapshot *rows);
int nodes_load(time_t *update_time, struct snapshot *rows);
void policy_from_conf(const slurm_conf_t *conf, struct snapshot *snapshot);

/* Sets the viewer's role; its name is there already. */
enum status viewer_read(const slurm_conf_t *conf, struct snapshot *snapshot, struct error *error);
/* `lineages` gets the paths from root, "/science/chem/", of the rows where Slurm gives one. */
enum status holders_read(const slurm_conf_t *conf, const struct read_request *request,
                         struct snapshot *snapshot, struct buffer *lineages, struct error *error);
/* Gives the accounts that PrivateData hides in a finished snapshot their place in the tree. */
void hidden_accounts_place(struct remembered *known, const char *lineages,
                           struct snapshot *snapshot);

#endif
