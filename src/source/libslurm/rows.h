/* The database rows that the items of a write name: reading, locking and modifying them. */
#ifndef BUDGETTOP_SOURCE_LIBSLURM_ROWS_H
#define BUDGETTOP_SOURCE_LIBSLURM_ROWS_H

#include <stddef.h>
#include <stdint.h>

#include "cluster/write.h"
#include "source/libslurm/database.h"

struct target {
    struct write_item *item;
    const char *name; /* the holder's */
    uint32_t tres_id;
};

struct targets {
    struct target *items;
    size_t count;
};

/* A row as one connection sees it. It lasts until that connection is closed. */
struct row {
    slurmdb_assoc_rec_t *association; /* one of these two, or neither if there is no such row */
    slurmdb_qos_rec_t *qos;
    uint32_t id;
    const char *limits; /* GrpTRESMins by TRES id */
};

/* The items of one kind, in the order in which every writer locks rows. */
struct targets targets_of(const struct write_request *request, enum write_kind kind,
                          struct arena *arena);

/* Gives a row for each target. */
enum status rows_read(struct database *database, struct targets targets, struct row **rows,
                      struct error *error);
enum status rows_require(struct targets targets, const struct row *rows, struct error *error);
uint64_t row_limit_minutes(const struct row *row, const struct target *target);

/* Waits for other writers. The locks last until the connection commits, rolls back or closes. */
enum status rows_lock(struct database *database, struct targets targets, struct error *error);
/*
 * Sets each TRES whose item changes it, and leaves the row's others alone. Call it once a row: of
 * two changes to a row in one transaction, slurmdbd keeps both, but slurmctld only the first.
 */
enum status row_modify(struct database *database, struct targets of_row, struct error *error);

#endif
