/* A route is a partition and a QOS that a holder's jobs can be submitted to. */
#ifndef BUDGETTOP_RULES_ENFORCEMENT_ROUTES_H
#define BUDGETTOP_RULES_ENFORCEMENT_ROUTES_H

#include "cluster/snapshot.h"

struct route {
    const struct partition *partition; /* NULL if the snapshot shows none for the holder */
    int32_t job_qos;                   /* positions of holders, or NO_INDEX */
    int32_t partition_qos;
    struct tres_list smallest; /* the least that a job holds there */
    bool is_qos_unlisted; /* not in the holder's QOS list, but Slurm does not enforce that list */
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

/* Valid until the next call. Neighbours in tree order often have the same, which are reused. */
struct routes routes_of(struct route_map *map, const struct holder *holder);
/* The holder's smallest job on this route: one CPU for one minute. */
struct job route_job(const struct snapshot *snapshot, const struct route *route,
                     const struct holder *holder);
/* A QOS, if the holder's limit on `tres` is masked on every route; NULL if it applies on any. */
const struct holder *routes_masking_qos(const struct snapshot *snapshot, struct routes routes,
                                        const struct holder *holder, const char *tres);

#endif
