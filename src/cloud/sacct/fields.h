/* What the fields of a job's or a step's row mean. */
#ifndef BUDGETTOP_CLOUD_SACCT_FIELDS_H
#define BUDGETTOP_CLOUD_SACCT_FIELDS_H

#include "base/text.h"
#include "cloud/job.h"
#include "cloud/sacct/layout.h"

/*
 * `fields` is indexed by enum sacct_field. Each returns false with a `problem` that names the cell
 * which cannot be read.
 */

/* Sets the state and the figures of a job in which they are zero. */
bool fields_read_job(const struct span *fields, const struct layout *layout, struct cloud_job *job,
                     struct short_text *problem);
/* Raises the job's measured memory to this row's. */
bool fields_read_step(const struct span *fields, struct cloud_job *job, struct short_text *problem);

#endif
