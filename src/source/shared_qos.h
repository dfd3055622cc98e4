/* A QOS has one limit for all the clusters of a slurmdbd, but a counter on each. */
#ifndef BUDGETTOP_SOURCE_SHARED_QOS_H
#define BUDGETTOP_SOURCE_SHARED_QOS_H

#include "source/source.h"

/*
 * Fills the empty `names`, which the caller frees even after a failure, with the QOS that
 * associations of other clusters may use, with commas. A source with no database has none.
 */
enum status source_shared_qos(struct source *source, struct buffer *names, struct error *error);
/* For sources: adds a name, unless it is there already. */
void shared_qos_add(struct buffer *names, const char *name);

#endif
