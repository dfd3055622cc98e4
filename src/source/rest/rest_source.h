/* The inside of the slurmrestd source, for the source that combines it with libslurm. */
#ifndef BUDGETTOP_SOURCE_REST_REST_SOURCE_H
#define BUDGETTOP_SOURCE_REST_REST_SOURCE_H

#include "source/rest/read.h"

#define HOLDER_PARTS (PART_ACCOUNTS | PART_USERS)

struct rest_source {
    struct source source;
    struct api api;
    struct job_cache job_cache;
};

/*
 * Connects, and starts a snapshot with the cluster's facts and partitions: of all replies, theirs
 * says best what is wrong with the controller or the token. The caller releases the snapshot.
 */
enum status rest_source_begin(struct rest_source *rest, struct snapshot **snapshot,
                              struct error *error);
/* Adds `parts` (enum snapshot_part), but for the QOS. It does not finish the snapshot. */
enum status rest_source_fill(struct rest_source *rest, uint32_t parts, struct snapshot *snapshot,
                             struct error *error);
/* The same with the QOS, and with the reason for what stays unknown. */
enum status rest_source_fill_alone(struct rest_source *rest, const struct read_request *request,
                                   struct snapshot *snapshot, struct error *error);

#endif
