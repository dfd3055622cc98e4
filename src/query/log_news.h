/* What a row of the log did to the books, in a word or two for a column. */
#ifndef BUDGETTOP_QUERY_LOG_NEWS_H
#define BUDGETTOP_QUERY_LOG_NEWS_H

#include "journal/changelog.h"
#include "money/priced_snapshot.h"

/*
 * "renewed", "ended", "frozen", "new price"; NULL where the step of the limit says it all. A
 * renewal moves the limit by what was spent, and a new price by what is left, so their steps
 * mislead.
 */
const char *log_news_word(const struct priced_snapshot *priced, const struct changelog_row *row);

/* Whether the row's entry gave its holder a new price. Then the row's own rate is the old one. */
bool log_row_reprices(const struct changelog_row *row);

#endif
