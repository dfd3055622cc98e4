/* Adds job records up into usage lines, for any number of holders in one pass. */
#ifndef BUDGETTOP_SRC_QUERY_STATEMENT_USAGE_H
#define BUDGETTOP_SRC_QUERY_STATEMENT_USAGE_H

#include "query/statement/archive.h"

/* The lines of one holder. Its owner calls usage_tally_free. */
struct usage_tally {
    const struct holder *holder;
    const struct holder *budget; /* whose rate counts; see archive_budget_holder */
    struct time_range booked;    /* it starts at INT64_MAX if there are no books */

    struct usage_lines lines;
    size_t edited_count; /* of job records that were changed after they ran */
    struct name_index by_key;
    struct arena arena;
};

/* For a holder, with the movements of its budget. */
struct usage_tally usage_tally_begin(const struct archive *archive, const struct holder *holder,
                                     const struct holder *budget,
                                     const struct movements *movements);

/* Adds to the line that differs only in its seconds, if there is one. Copies the texts. */
void usage_tally_add(struct usage_tally *tally, const struct usage_line *line);
/* By user, then sub-account, then partition. Nothing may be added afterwards. */
void usage_tally_sort(struct usage_tally *tally);
void usage_tally_free(struct usage_tally *tally);

/* Adds what ran in `range` to each tally that it counted for. Only an operator learns of edits. */
enum status usage_read(const struct archive *archive, struct time_range range,
                       struct usage_tally *const *tallies, size_t count, struct error *error);

#endif
