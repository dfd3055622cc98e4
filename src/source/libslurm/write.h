/* Writing through libslurm. Statuses mean what they do for source_write. */
#ifndef BUDGETTOP_SOURCE_LIBSLURM_WRITE_H
#define BUDGETTOP_SOURCE_LIBSLURM_WRITE_H

#include <stddef.h>
#include <stdint.h>

#include "source/libslurm/database.h"

struct target {
    struct write_item *item;
    const char *name;    /* the holder's */
    uint32_t tres_id;    /* of a limit */
    const char *qos_ids; /* of a setting that names QOS: the new ones, with commas */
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
    const char *limits;  /* GrpTRESMins by TRES id */
    const char *setting; /* the text of the target's setting; else "" */
};

/* rows.c: reading, locking and modifying the database rows that a write names. */

/* The steps of a write, in their order. */
enum write_step {
    STEP_NEW_QOS,
    STEP_ROWS, /* limits and settings */
    STEP_JOBS,
    STEP_RESETS,
    STEP_WEIGHTS,
};

/* The items of one step, in the order in which every writer locks rows. */
struct targets targets_of(const struct write_request *request, enum write_step step,
                          struct arena *arena);
bool target_is_changed(const struct target *target);

/* Gives one row for each target, in `database`'s arena. rows_require fails if any is missing. */
enum status rows_read(struct database *database, struct targets targets, struct row **rows,
                      struct error *error);
enum status rows_require(struct targets targets, const struct row *rows, struct error *error);
uint64_t row_limit_minutes(const struct row *row, const struct target *target);
bool row_has_old_value(const struct row *row, const struct target *target);
bool row_has_new_value(const struct row *row, const struct target *target);

/* Waits for other writers. The locks last until the connection commits, rolls back or closes. */
enum status rows_lock(struct database *database, struct targets targets, struct error *error);
/*
 * Sets the values that the items change, and keeps the row's others. Call it once per row: given
 * two changes to a row in one transaction, slurmdbd keeps both but slurmctld only the first.
 */
enum status row_modify(struct database *database, struct targets of_row, struct error *error);

/* row_settings.c: the settings of cluster/setting.h in the database's records. */

/* Checks a target's setting, and sets its qos_ids, in `database`'s arena. */
enum status setting_prepare(struct database *database, struct target *target, struct error *error);
/* Sets row->setting. */
enum status setting_read(struct database *database, const struct target *target, struct row *row,
                         struct error *error);
/* These two put the new value in a record of changes. The caller releases its qos_list. */
void setting_put_in_association(const struct target *target, slurmdb_assoc_rec_t *change);
void setting_put_in_qos(const struct target *target, slurmdb_qos_rec_t *change);

/* new_qos.c: adding QOS. slurmdbd lets an association name one only once it is committed. */

/* Sets each item's old_text, in `arena`, to the QOS's name, or "" if there is no such QOS. */
enum status new_qos_read(struct targets targets, struct arena *arena, struct error *error);
/* Fails if one exists already; else runs the request's hook, adds them and reads them back. */
enum status new_qos_add(const struct write_request *request, struct targets targets,
                        struct error *error);

/* job_qos.c: moving pending jobs to another QOS, in the controller. */

/* Sets each item's old_text, in `arena`. */
enum status job_qos_read(struct targets targets, struct arena *arena, struct error *error);
/* Moves all that it can. STATUS_UNCERTAIN if one still waits in another QOS. */
enum status job_qos_write(struct targets targets, struct error *error);

/* limit_write.c: changing GrpTRESMins and settings by compare-and-set, in one transaction. */

/* `targets` are items of `request`, whose before_change hook runs before anything is modified. */
enum status limits_write(const struct write_request *request, struct targets targets,
                         struct error *error);
/* Waits for any write in progress on these rows, then sets each item's old value. */
enum status limits_read_locked(struct targets targets, struct arena *arena, struct error *error);

/* usage_reset.c: zeroing usage counters in the controller, as `sacctmgr ... RawUsage=0` does. */

/* Fails unless the rows exist and this user may reset them. Changes nothing. */
enum status usage_reset_check(struct targets targets, struct error *error);
/* STATUS_UNCERTAIN if the request was sent and the counters were not seen to fall. */
enum status usage_reset(struct targets targets, struct error *error);

/* write.c: the two operations of source.h. */

enum status libslurm_stored_values(struct source *source, struct write_request *request,
                                   struct arena *arena, struct error *error);
enum status libslurm_write(struct source *source, struct write_request *request,
                           struct error *error);

#endif
