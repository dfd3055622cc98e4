/* Changes GrpTRESMins by compare-and-set, in one transaction. Statuses are source_write's. */
#ifndef BUDGETTOP_SOURCE_LIBSLURM_LIMIT_WRITE_H
#define BUDGETTOP_SOURCE_LIBSLURM_LIMIT_WRITE_H

#include "source/libslurm/rows.h"

/* Announces `request`, of which the targets are items, before it changes anything. */
enum status limits_write(const struct write_request *request, struct targets targets,
                         struct error *error);
/* Waits for any write under way to these rows, and sets each item's old_minutes. */
enum status limits_read_settled(struct targets targets, struct error *error);

#endif
