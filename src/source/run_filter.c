#include "source/run_filter.h"

#include <inttypes.h>
#include <string.h>

#include "rules/billing/hostlist.h"

/* sacct's words for a run that has started, and its abbreviations. */
static const char *const state_names[][2] = {
    {"BOOT_FAIL", "BF"}, {"CANCELLED", "CA"}, {"COMPLETED", "CD"},      {"DEADLINE", "DL"},
    {"FAILED", "F"},     {"NODE_FAIL", "NF"}, {"OUT_OF_MEMORY", "OOM"}, {"PREEMPTED", "PR"},
    {"REQUEUED", "RQ"},  {"RESIZING", "RS"},  {"RUNNING", "R"},         {"SUSPENDED", "S"},
    {"TIMEOUT", "TO"},
};

struct reading {
    const struct run_filter *filter;
    job_run_visitor visit;
    void *context;
    struct buffer states;
    struct name_index nodes;
    struct name_index accounts; /* a subtree may have thousands */
    struct name_index found_ids;
    bool is_on_node;
    struct arena arena;
};

static char *copy_of(struct reading *reading, const char *text)
{
    return arena_copy(&reading->arena, text, strlen(text) + 1, 1);
}

static enum status read_states(struct reading *reading, struct error *error)
{
    for (char *rest = copy_of(reading, reading->filter->states); rest;) {
        const char *word = text_trim(strsep(&rest, ","));
        size_t at = 0;
        while (at < COUNT_OF(state_names) && !text_equal_caseless(word, state_names[at][0]) &&
               !text_equal_caseless(word, state_names[at][1]))
            at++;
        if (at == COUNT_OF(state_names))
            return fail_usage(error,
                              "'%s' is not the state of a job that has started, such as NODE_FAIL, "
                              "FAILED or TIMEOUT",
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
    name_index_put(&reading->nodes, copy_of(reading, name), 0);
    return STATUS_OK;
}

static enum status look_for_node(void *context, const char *name, struct error *error)
{
    (void)error;
    struct reading *reading = context;
    reading->is_on_node = reading->is_on_node || name_index_get(&reading->nodes, name) != NO_INDEX;
    return STATUS_OK;
}

static bool has_account(const struct reading *reading, const char *account)
{
    const char *accounts = reading->filter->accounts;
    return !accounts || name_index_get(&reading->accounts, account) != NO_INDEX ||
           text_list_has(accounts, account);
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
           has_account(reading, run->account) &&
           (!filter->users || text_list_has(filter->users, run->user)) &&
           (!run->end_time || run->end_time >= filter->range.starts) &&
           (!filter->range.ends || run->start_time < filter->range.ends);
}

static void note_ids(struct reading *reading, const struct job_run *run)
{
    const char *const ids[] = {
        copy_of(reading, run->label),
        arena_format(&reading->arena, "%.*s", (int)strcspn(run->label, "_+"), run->label),
        arena_format(&reading->arena, "%" PRIu32, run->id),
    };
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        name_index_put(&reading->found_ids, ids[i], 0);
}

static enum status take_run(void *context, const struct job_run *run, struct error *error)
{
    struct reading *reading = context;
    if (!is_chosen(reading, run))
        return STATUS_OK;
    if (reading->filter->job_ids)
        note_ids(reading, run);
    return reading->visit(reading->context, run, error);
}

static enum status check_all_found(struct reading *reading, struct error *error)
{
    for (char *rest = copy_of(reading, reading->filter->job_ids); rest;) {
        const char *id = strsep(&rest, ",");
        if (name_index_get(&reading->found_ids, id) == NO_INDEX)
            return fail(error, "the database has no job %s, or it is not among those chosen", id);
    }
    return STATUS_OK;
}

enum status run_filter_each(struct source *source, const struct run_filter *filter,
                            job_run_visitor visit, void *context, struct error *error)
{
    struct reading reading = {.filter = filter, .visit = visit, .context = context};
    const struct job_run_request request = {
        .starts = filter->job_ids ? 0 : filter->range.starts,
        .ends = filter->job_ids ? 0 : filter->range.ends,
        .accounts = filter->accounts,
        .users = filter->users,
        .job_ids = filter->job_ids,
        .wants_steps = filter->wants_steps,
        .wants_edits = true,
    };
    for (char *rest = filter->accounts ? copy_of(&reading, filter->accounts) : NULL; rest;)
        name_index_put(&reading.accounts, strsep(&rest, ","), 0);

    enum status status = filter->states ? read_states(&reading, error) : STATUS_OK;
    if (status == STATUS_OK && filter->nodes)
        status = hostlist_each(filter->nodes, add_node, &reading, error);
    if (status == STATUS_OK)
        status = source_job_runs(source, &request, take_run, &reading, error);
    if (status == STATUS_OK && filter->job_ids)
        status = check_all_found(&reading, error);
    buffer_free(&reading.states);
    name_index_free(&reading.nodes);
    name_index_free(&reading.accounts);
    name_index_free(&reading.found_ids);
    arena_free(&reading.arena);
    return status;
}
