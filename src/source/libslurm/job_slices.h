/* Job records from the database, read in slices of time so that memory stays bounded. */
#ifndef BUDGETTOP_SOURCE_LIBSLURM_JOB_SLICES_H
#define BUDGETTOP_SOURCE_LIBSLURM_JOB_SLICES_H

#include "source/libslurm/database.h"

/* All is borrowed. A visitor's failure ends the reading and is passed on. */
struct record_reading {
    struct database *database;
    const slurmdb_job_cond_t *condition; /* without times or states */
    /* `arena` lasts for the slice. */
    enum status (*visit)(void *context, const slurmdb_job_rec_t *record, struct arena *arena,
                         struct error *error);
    void *context;
};

/* Visits once each record that overlaps the range; those of one slice, in sacct's order. */
enum status job_slices_read(struct record_reading reading, struct time_range range,
                            struct error *error);
/* The same for all time, in one request: for a condition that names its jobs. */
enum status job_slices_read_whole(struct record_reading reading, struct error *error);

#endif
