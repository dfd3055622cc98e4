/* The ways in which a holder's jobs can go: each QOS that they may name, in each open partition. */
#ifndef BUDGETTOP_RULES_ENFORCEMENT_ROUTES_H
#define BUDGETTOP_RULES_ENFORCEMENT_ROUTES_H

#include "cluster/snapshot.h"

struct route {
    const struct partition *partition; /* NULL if the snapshot shows none for the holder */
    int32_t job_qos;                   /* positions of holders, or NO_INDEX */
    int32_t partition_qos;
    struct tres_list smallest; /* the least that a job holds there */
    bool is_qos_unlisted; /* in a QOS outside the holder's list, which Slurm does not enforce */
};

/* The usual one comes first: the default QOS, in the default partition. There is at least one. */
struct routes {
    const struct route *items;
    size_t count;
};

struct route_map;

/* Borrows the snapshot. The caller calls route_map_free. */
struct route_map *route_map_new(const struct snapshot *snapshot) NEVER_NULL;
void route_map_free(struct route_map *map);

/* They last until the next call. Holders asked for in tree order mostly share theirs. */
struct routes routes_of(struct route_map *map, const struct holder *holder);
/* The smallest job of the holder that goes this way: one CPU for one minute. */
struct job route_job(const struct snapshot *snapshot, const struct route *route,
                     const struct holder *holder);
/* A QOS, if the holder's limit on `tres` is masked on every route; NULL if it applies on any. */
const struct holder *routes_masking_qos(const struct snapshot *snapshot, struct routes routes,
                                        const struct holder *holder, const char *tres);

#endif
