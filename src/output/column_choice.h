/* Which of a listing's columns are printed, and in what order. */
#ifndef BUDGETTOP_OUTPUT_COLUMN_CHOICE_H
#define BUDGETTOP_OUTPUT_COLUMN_CHOICE_H

#include "output/listing.h"

struct column_choice {
    struct column *columns; /* a copy of the listing's, then the cluster's */
    size_t cluster_column;
    size_t *chosen;
    size_t count; /* of those chosen */
};

/* An unknown field is STATUS_USAGE. The caller calls column_choice_free either way. */
enum status column_choice_make(const struct column *columns, size_t column_count,
                               const struct output_options *options, struct column_choice *choice,
                               struct error *error);
void column_choice_free(struct column_choice *choice);

#endif
