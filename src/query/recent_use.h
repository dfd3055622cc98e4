/* Every holder's recent use, fetched in the background and kept in recordings. */
#ifndef BUDGETTOP_QUERY_RECENT_USE_H
#define BUDGETTOP_QUERY_RECENT_USE_H

#include "money/burn.h"
#include "source/task.h"

/* A task_work whose context is the console. */
enum status burn_answer_work(struct source *source, void *context, struct buffer *answer,
                             struct error *error);
/* What is damaged is left out. The caller calls burn_index_free. */
struct burn_index burn_answer_parse(const char *text);

#endif
