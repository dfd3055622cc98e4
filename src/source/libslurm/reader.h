/* Reads snapshots from slurmctld, caching the parts that have not changed. */
#ifndef BUDGETTOP_SOURCE_LIBSLURM_READER_H
#define BUDGETTOP_SOURCE_LIBSLURM_READER_H

#include <time.h>

#include "source/libslurm/support.h"
#include "source/source.h"

/* The last reply for one part of a snapshot. */
struct cached_part {
    struct snapshot *rows; /* unfinished; NULL if there is none */
    time_t update_time;    /* on the controller's clock */
    int64_t loaded_ms;
};

/* A zeroed reader is ready for use. */
struct reader {
    slurm_conf_t *conf;
    struct cached_part jobs;
    struct cached_part partitions;
    struct cached_part nodes;
    struct cached_part hidden_accounts;
};

enum status reader_read(struct reader *reader, const struct read_request *request,
                        struct snapshot **snapshot, struct error *error);
/* Loads `conf` if it has changed. Fails if another cluster's controller answers. */
enum status reader_refresh_conf(struct reader *reader, struct error *error);
void reader_clear(struct reader *reader);

/*
 * A loader adds one part's rows to `rows` and advances `update_time`. It returns Slurm's error
 * number: SLURM_NO_CHANGE_IN_DATA if `update_time` is not 0 and nothing has changed since.
 */
typedef int (*part_loader)(time_t *update_time, struct snapshot *rows);
int jobs_load(time_t *update_time, struct snapshot *rows);
int partitions_load(time_t *update_time, struct snapshot *rows);
int nodes_load(time_t *update_time, struct snapshot *rows);
void policy_from_conf(const slurm_conf_t *conf, struct snapshot *snapshot);

/* Sets the viewer's role. The viewer's name must be set already. */
enum status viewer_read(const slurm_conf_t *conf, struct snapshot *snapshot, struct error *error);
/* `lineages` gets a line for each row's path from root ("/science/chem/"), if Slurm sends it. */
enum status holders_read(const slurm_conf_t *conf, const struct read_request *request,
                         struct snapshot *snapshot, struct buffer *lineages, struct error *error);
/* Gives the accounts that PrivateData hides in a finished snapshot their place in the tree. */
void hidden_accounts_place(struct cached_part *known, const char *lineages,
                           struct snapshot *snapshot);

#endif
