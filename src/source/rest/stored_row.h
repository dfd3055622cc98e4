/*
 * The row that a write item is about, as Slurm stores it, and the request that changes one value of
 * it. slurmrestd deletes the TRES limits that a request omits, pins the inherited ones that it
 * repeats, and creates a row that does not exist: so a request is made from the row, freshly read.
 */
#ifndef BUDGETTOP_SOURCE_REST_STORED_ROW_H
#define BUDGETTOP_SOURCE_REST_STORED_ROW_H

#include "source/rest/api.h"

/* Where a row keeps its GrpTRESMins. */
const char *stored_row_limits_path(enum holder_kind kind);
/* Borrows from the row. */
struct holder_key stored_row_association_key(const cJSON *row);

/* Fails unless exactly one row matches. The caller deletes it. */
enum status stored_row_fetch(struct api *api, const struct write_item *item, cJSON **row,
                             struct error *error);
/* Fails if the row may hold limits that it only inherits, which a request would pin. */
enum status stored_row_check_own(struct api *api, const cJSON *row, const struct write_item *item,
                                 struct error *error);
/* UNLIMITED if it has none. */
uint64_t stored_row_limit(const cJSON *row, const struct write_item *item);
const char *stored_row_weights(const struct api *api, const cJSON *row);

/* Asks for the item's new value. Any other outcome than acceptance leaves a message. */
enum api_outcome stored_row_post(struct api *api, const cJSON *row, const struct write_item *item,
                                 struct error *error);

/*
 * The key under which the rows differ in more than the item's value, or NULL. It takes that value
 * out of both rows, and borrows from them.
 */
const char *stored_row_difference(const struct api *api, cJSON *before, cJSON *after,
                                  const struct write_item *item);

#endif
