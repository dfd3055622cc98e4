/*
 * Why a row is blocked: which of the jobs of an account, user or QOS are stopped now, and by whose
 * limit. The smallest job of each route (routes.h) is checked with enforcement_stops. Figures that
 * are hidden or unknown stop nothing.
 */
#ifndef BUDGETTOP_RULES_ENFORCEMENT_BLOCKAGE_H
#define BUDGETTOP_RULES_ENFORCEMENT_BLOCKAGE_H

#include "base/text.h"
#include "rules/enforcement/routes.h"

/* From fewest jobs stopped to most. The usual route is the default QOS and partition. */
enum stopped_jobs {
    STOPS_NONE,
    STOPS_TRES,                 /* those that ask for `tres`, such as GPUs */
    STOPS_QOS,                  /* those in the QOS `holder`; the usual route is open */
    STOPS_PARTITION,            /* those in the partition `name`; the usual route is open */
    STOPS_ALL_EXCEPT_QOS,       /* the usual ones, but not those in the QOS `name` */
    STOPS_ALL_EXCEPT_PARTITION, /* the usual ones, but not those in the partition `name` */
    STOPS_ALL_EXCEPT_FREE,      /* all but those that are billed nothing */
    STOPS_ALL,
};

/* Pointers are into the snapshot. */
struct blockage {
    enum stopped_jobs jobs;
    const struct holder *holder; /* whose limit stops them; NULL with STOPS_NONE */
    const char *tres;
    bool is_by_running_jobs; /* under `safe`: the limit is not spent, but they have claimed it */
    const char *name;
};

struct blockages;

/* Borrows both. The caller calls blockages_free. */
struct blockages *blockages_new(const struct snapshot *snapshot, struct route_map *map) NEVER_NULL;
void blockages_free(struct blockages *blockages);

/*
 * An account with users of its own is blocked when every user under it is; any other holder, when
 * it and every row under it is. Results are cached.
 */
struct blockage blockage_of(struct blockages *blockages, const struct holder *holder);
/* For a blockage that lets some jobs start: "no GPUs", "only free jobs", "only in qos:low". */
struct short_text blockage_text(const struct blockage *blockage);

#endif
