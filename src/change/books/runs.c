#include "change/books/runs.h"

#include <stdlib.h>

#include "cluster/schema.h"

static enum status take_run(void *context, const struct job_run *run, struct error *error)
{
    struct run_list *list = context;
    if (list->count == RUNS_MAX)
        return fail(error, "more than %d jobs are chosen; take a shorter time", RUNS_MAX);
    struct job_run *copy = APPEND(list->items, list->count);
    *copy = *run;
    schema_adopt(&schema_job_run, copy, &list->arena);
    return STATUS_OK;
}

enum status run_list_read(struct source *source, const struct run_filter *filter,
                          struct run_list *list, struct error *error)
{
    list->is_named = filter->job_ids != NULL;
    return run_filter_each(source, filter, take_run, list, error);
}

void run_list_free(struct run_list *list)
{
    free(list->items);
    arena_free(&list->arena);
    *list = (struct run_list){0};
}
