/*
 * Reads the association, QOS or partition that a write item names, and posts a change to one value.
 * A POST to slurmrestd deletes the TRES limits that it omits, stores on the row any inherited
 * limits that it repeats, and creates the row if there is none. So each POST is built from a fresh
 * read.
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
/* Fails if the row may show inherited limits, which a POST would store as the row's own. */
enum status stored_row_check_not_inherited(struct api *api, const cJSON *row,
                                           const struct write_item *item, struct error *error);
/* UNLIMITED if it has none. */
uint64_t stored_row_limit(const cJSON *row, const struct write_item *item);
const char *stored_row_weights(const struct api *api, const cJSON *row);

/* Posts the item's new value. Every outcome but OUTCOME_ACCEPTED sets `error`. */
enum api_outcome stored_row_post(struct api *api, const cJSON *row, const struct write_item *item,
                                 struct error *error);

/*
 * Detects side effects of a write: returns a key (borrowed) whose value differs between the rows,
 * or NULL. It first removes the item's own value from both rows.
 */
const char *stored_row_difference(const struct api *api, cJSON *before, cJSON *after,
                                  const struct write_item *item);

#endif
