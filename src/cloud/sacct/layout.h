/* Which column of sacct's text holds which field, and what separates the columns. */
#ifndef BUDGETTOP_CLOUD_SACCT_LAYOUT_H
#define BUDGETTOP_CLOUD_SACCT_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "cloud/span.h"

enum {
    LAYOUT_MIN_COLUMNS = 3, /* an id, a time and a count of CPUs */
    LAYOUT_MAX_COLUMNS = 256,
    LAYOUT_MAX_DELIMITER = 15,
};

/* What is read from a row. */
enum sacct_field {
    SACCT_ID,
    SACCT_RAW_ID,
    SACCT_STATE,
    SACCT_ELAPSED,
    SACCT_RAW_ELAPSED,
    SACCT_START,
    SACCT_END,
    SACCT_SUBMIT,
    SACCT_CPUS,
    SACCT_REQ_CPUS,
    SACCT_NODES,
    SACCT_REQ_NODES,
    SACCT_TRES,
    SACCT_REQ_TRES,
    SACCT_GRES,
    SACCT_REQ_GRES,
    SACCT_REQ_MEM,
    SACCT_MAX_RSS,
    SACCT_TASKS,
    SACCT_ACCOUNT,
    SACCT_USER,
    SACCT_QOS,
    SACCT_FIELD_COUNT, /* also stands for a column that is not read */
};

/* What a column's cells look like. */
enum cell_kind {
    CELL_WORD,
    CELL_FREE_TEXT, /* typed by a user, so it may hold the delimiter or a line break */
    CELL_ID,
    CELL_STATE,
    CELL_DURATION,
    CELL_COUNT,
    CELL_REQUIRED_COUNT, /* never empty */
    CELL_DATE,
    CELL_MEMORY,
    CELL_TRES,
};

struct layout_column {
    enum sacct_field field;
    enum cell_kind kind;
    uint32_t start; /* of a fixed-width column, in bytes */
};

struct layout {
    char delimiter[LAYOUT_MAX_DELIMITER + 1]; /* "" for fixed widths */
    size_t delimiter_length;
    bool has_quotes; /* saved by a spreadsheet: a cell in double quotes may hold the delimiter */
    struct layout_column columns[LAYOUT_MAX_COLUMNS + 1]; /* and where the last one ends */
    size_t column_count;
    size_t needed_count;                 /* the columns after these are not needed */
    size_t first_free_text;              /* LAYOUT_MAX_COLUMNS if there is none */
    size_t positions[SACCT_FIELD_COUNT]; /* LAYOUT_MAX_COLUMNS for a missing field */
};

static inline bool layout_has(const struct layout *layout, enum sacct_field field)
{
    return layout->positions[field] != LAYOUT_MAX_COLUMNS;
}

bool layout_is_header(struct span line);
/* The dashes under a fixed-width header. */
bool layout_is_dashes(struct span line);
/* In remark.c. Whether it starts with #, and that is not the whole of a first cell. */
bool remark_is_comment(struct span line);
/*
 * For a line that cannot be read as a row: whether it is a comment, a title or a shell's prompt.
 * False if in doubt, so that no job is lost without a warning.
 */
bool remark_is_harmless(struct span line);

/* Each fails, naming what to ask sacct for, if the columns are too few to price a job. */

/* `delimiter` is NULL to take it from the header. */
enum status layout_from_header(struct layout *layout, struct span header, const char *delimiter,
                               struct error *error);
enum status layout_from_dashes(struct layout *layout, struct span header, struct span dashes,
                               struct error *error);
/* `names` is as for sacct's --format. `delimiter` is NULL to take it from the first row. */
enum status layout_from_names(struct layout *layout, const char *names, const char *delimiter,
                              struct span first_row, struct error *error);

/* Removes and returns the text up to the delimiter. `rest->start` is NULL after the last cell. */
struct span layout_take_cell(const struct layout *layout, struct span *rest);
/* The name of the field's usual column. */
const char *sacct_field_name(enum sacct_field field);

#endif
