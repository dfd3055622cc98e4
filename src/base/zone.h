/* Dates in a time zone that is not the viewer's. */
#ifndef BUDGETTOP_BASE_ZONE_H
#define BUDGETTOP_BASE_ZONE_H

#include <stdbool.h>

#include "base/error.h"

struct zone_scope {
    bool is_entered;
    char *viewers_zone; /* NULL if TZ was not set */
};

/*
 * Until zone_leave, "local" in clock.h means the zone `name`, such as Europe/Berlin. "" is the
 * host's own, whatever TZ says, and NULL changes nothing. Scopes may nest.
 */
struct zone_scope zone_enter(const char *name);
void zone_leave(struct zone_scope scope);

/* Fails for a name that the host's zone database lacks, which the C library would take as UTC. */
enum status zone_check(const char *name, struct error *error);

#endif
