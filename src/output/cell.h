/*
 * One cell of a listing, already escaped for its format. There may be tens of millions, and
 * nearly all are short, so those need no allocation and are copied as one block of fixed size.
 */
#ifndef BUDGETTOP_OUTPUT_CELL_H
#define BUDGETTOP_OUTPUT_CELL_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/buffer.h"
#include "output/listing.h"

enum {
    CELL_BLOCK_BYTES = 32
};

/* Set it before use, and do not move it. Its owner calls cell_free. */
struct output_cell {
    const char *bytes; /* not terminated; a whole block can be read from here */
    size_t length;
    size_t width; /* in terminal columns */
    char room[2 * CELL_BLOCK_BYTES];
    struct buffer overflow;
};

/* Copies `text` as it is. */
void cell_set(struct output_cell *cell, const char *text);
/* Copies `text`, escaped and quoted as `format` needs. Overwrites `scratch`. */
void cell_set_text(struct output_cell *cell, const char *text, enum output_format format,
                   struct buffer *scratch);
void cell_set_count(struct output_cell *cell, uint64_t count, bool is_grouped);
void cell_set_decimal(struct output_cell *cell, const struct decimal *value);
void cell_free(struct output_cell *cell);

/* Returns the end of the copy. It may write a block beyond that. */
static inline char *cell_copy(char *to, const struct output_cell *cell)
{
    if (cell->length <= CELL_BLOCK_BYTES)
        memcpy(to, cell->bytes, CELL_BLOCK_BYTES);
    else
        memcpy(to, cell->bytes, cell->length);
    return to + cell->length;
}

#endif
