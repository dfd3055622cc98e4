#include "change/books/runs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "rules/billing/hostlist.h"

/* sacct's words for a run that has ended, and its abbreviations. */
static const char *const state_names[][2] = {
    {"BOOT_FAIL", "BF"}, {"CANCELLED", "CA"}, {"COMPLETED", "CD"},      {"DEADLINE", "DL"},
    {"FAILED", "F"},     {"NODE_FAIL", "NF"}, {"OUT_OF_MEMORY", "OOM"}, {"PREEMPTED", "PR"},
    {"REQUEUED", "RQ"},  {"RESIZING", "RS"},  {"TIMEOUT", "TO"},
};

struct reading {
    const struct run_filter *filter;
    struct run_list *list;
    struct buffer states;
    struct name_index nodes;
    bool is_on_node;
};

static enum status read_states(struct reading *reading, struct error *error)
{
    const char *typed = reading->filter->states;
    for (char *rest = arena_copy(&reading->list->arena, typed, strlen(typed) + 1, 1); rest;) {
        const char *word = text_trim(strsep(&rest, ","));
        size_t at = 0;
        while (at < COUNT_OF(state_names) && !text_equal_caseless(word, state_names[at][0]) &&
               !text_equal_caseless(word, state_names[at][1]))
            at++;
        if (at == COUNT_OF(state_names))
            return fail_usage(error,
                              "'%s' is not the state of an ended job, such as NODE_FAIL, FAILED or "
                              "TIMEOUT",
                              word);
        buffer_separate(&reading->states, ",");
        buffer_add_text(&reading->states, state_names[at][0]);
    }
    return STATUS_OK;
}

static enum status add_node(void *context, const char *name, struct error *error)
{
    (void)error;
    struct reading *reading = context;
    name_index_put(&reading->nodes, arena_text(&reading->list->arena, name), 0);
    return STATUS_OK;
}

static enum status look_for_node(void *context, const char *name, struct error *error)
{
    (void)error;
    struct reading *reading = context;
    reading->is_on_node = reading->is_on_node || name_index_get(&reading->nodes, name) != NO_INDEX;
    return STATUS_OK;
}

static bool is_chosen(struct reading *reading, const struct job_run *run)
{
    const struct run_filter *filter = reading->filter;
    struct error unreadable;
    reading->is_on_node = false;
    if (filter->nodes)
        (void)hostlist_each(run->nodes, look_for_node, reading, &unreadable);
    return (!filter->nodes || reading->is_on_node) &&
           (!filter->states || text_list_has(buffer_text(&reading->states), run->state)) &&
           (!filter->accounts || text_list_has(filter->accounts, run->account)) &&
           (!filter->users || text_list_has(filter->users, run->user)) &&
           (!run->end_time || run->end_time >= filter->range.starts) &&
           (!filter->range.ends || run->start_time < filter->range.ends);
}

static enum status take_run(void *context, const struct job_run *run, struct error *error)
{
    struct reading *reading = context;
    struct run_list *list = reading->list;
    if (!is_chosen(reading, run))
        return STATUS_OK;
    if (list->count == RUNS_MAX)
        return fail(error, "more than %d jobs are chosen; take a shorter time", RUNS_MAX);
    struct job_run *copy = APPEND(list->items, list->count);
    *copy = *run;
    schema_adopt(&schema_job_run, copy, &list->arena);
    return STATUS_OK;
}

static enum status check_all_found(const char *job_ids, struct run_list *list, struct error *error)
{
    struct name_index found = {0};
    for (size_t i = 0; i < list->count; i++) {
        const char *label = list->items[i].label;
        name_index_put(&found, label, 0);
        name_index_put(&found, arena_format(&list->arena, "%.*s", (int)strcspn(label, "_+"), label),
                       0);
        name_index_put(&found, arena_format(&list->arena, "%" PRIu32, list->items[i].id), 0);
    }
    const char *missing = NULL;
    for (char *rest = arena_copy(&list->arena, job_ids, strlen(job_ids) + 1, 1);
         rest && !missing;) {
        const char *id = strsep(&rest, ",");
        missing = name_index_get(&found, id) == NO_INDEX ? id : NULL;
    }
    name_index_free(&found);
    return missing
               ? fail(error, "the database has no job %s, or it is not among those chosen", missing)
               : STATUS_OK;
}

enum status run_list_read(struct source *source, const struct run_filter *filter,
                          struct run_list *list, struct error *error)
{
    struct reading reading = {.filter = filter, .list = list};
    const struct job_run_request request = {
        .starts = filter->job_ids ? 0 : filter->range.starts,
        .ends = filter->job_ids ? 0 : filter->range.ends,
        .accounts = filter->accounts,
        .users = filter->users,
        .job_ids = filter->job_ids,
        .wants_edits = true,
    };
    list->is_named = filter->job_ids != NULL;
    enum status status = filter->states ? read_states(&reading, error) : STATUS_OK;
    if (status == STATUS_OK && filter->nodes)
        status = hostlist_each(filter->nodes, add_node, &reading, error);
    if (status == STATUS_OK)
        status = source_job_runs(source, &request, take_run, &reading, error);
    if (status == STATUS_OK && filter->job_ids)
        status = check_all_found(filter->job_ids, list, error);
    buffer_free(&reading.states);
    name_index_free(&reading.nodes);
    return status;
}

void run_list_free(struct run_list *list)
{
    free(list->items);
    arena_free(&list->arena);
    *list = (struct run_list){0};
}
