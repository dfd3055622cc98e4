/* Splits a row of sacct's text into fields, which point into that text, and reads them. */
#ifndef BUDGETTOP_CLOUD_SACCT_ROW_H
#define BUDGETTOP_CLOUD_SACCT_ROW_H

#include "base/text.h"
#include "cloud/job.h"
#include "cloud/sacct/layout.h"

#define ROW_MAX_BYTES ((size_t)1 << 20)

struct row {
    struct span text;
    size_t cell_count;
    struct span fields[SACCT_FIELD_COUNT]; /* empty for those that the layout lacks */
    uint32_t starts[ROW_MAX_BYTES + 2];    /* of each cell, and of one after the last */
};

/* Finds the cells of a text of at most ROW_MAX_BYTES. */
void row_split(struct row *row, const struct layout *layout, struct span text);
/*
 * Sets the fields of a split row. Cells beyond the layout's are taken as delimiters in free text.
 * Returns NULL, or why the cells cannot be matched with the columns.
 */
const char *row_find_fields(struct row *row, const struct layout *layout);
/* Whether each cell of a split row, as far as it goes, looks as its column's should. */
bool row_matches_columns(const struct row *row, const struct layout *layout);

/* 17, 20_3, 20_[4-9], 31+1, or any of them with a step: 17.batch. */
bool row_is_job_id(struct span text);

/*
 * In fields.c. `fields` is a row's. Each returns false with a `problem` that names the cell which
 * cannot be read.
 */

/* Sets the state, time and resources of a job in which they are still zero. */
bool fields_read_job(const struct span *fields, const struct layout *layout, struct cloud_job *job,
                     struct short_text *problem);
/* Raises the job's measured memory to this step's, if that is larger. */
bool fields_read_step(const struct span *fields, struct cloud_job *job, struct short_text *problem);

#endif
