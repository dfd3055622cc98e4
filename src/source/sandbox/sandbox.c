/* The sandbox as a source. */
#include "source/sandbox/sandbox.h"

#include <inttypes.h>

#include "base/text.h"
#include "cluster/schema.h"
#include "source/sandbox/simulation.h"

/* Every operation first lets the simulation catch up with the real clock. */
static struct sandbox *caught_up(struct source *source)
{
    struct sandbox *sandbox = (struct sandbox *)source;

    simulation_catch_up(sandbox);
    return sandbox;
}

static void add_job(const struct sandbox *sandbox, const struct queued_job *queued,
                    struct snapshot *snapshot)
{
    struct job *job = snapshot_add_job(snapshot);

    *job = queued->job;
    schema_adopt(&schema_job, job, &snapshot->arena);
    if (job->label[0] == '\0')
        job->label = arena_format(&snapshot->arena, "%" PRIu32, job->id);
    if (job->phase == PHASE_RUNNING)
        job->elapsed_seconds += sandbox->now - queued->counted_until;
}

static enum status read_snapshot(struct source *source, const struct read_request *request,
                                 struct snapshot **snapshot, struct error *error)
{
    const struct sandbox *sandbox = caught_up(source);
    struct snapshot *copy = snapshot_copy(sandbox->state);

    (void)request;
    (void)error;
    copy->cluster.taken_at = sandbox->now;
    copy->cluster.users_taken_at = sandbox->now;
    for (size_t i = 0; i < sandbox->queue_count; i++)
        if (sandbox->queue[i].job.id != 0)
            add_job(sandbox, &sandbox->queue[i], copy);
    snapshot_finish(copy);
    *snapshot = copy;
    return STATUS_OK;
}

static enum status read_history(struct source *source, const struct history_request *request,
                                struct usage_history *history, struct error *error)
{
    (void)error;
    accounting_history(caught_up(source), request, history);
    return STATUS_OK;
}

static enum status read_job_runs(struct source *source, const struct job_run_request *request,
                                 job_run_visitor visit, void *context, struct error *error)
{
    return accounting_job_runs(caught_up(source), request, visit, context, error);
}

static enum status read_transactions(struct source *source, int64_t since,
                                     struct transaction_log *log, struct error *error)
{
    (void)error;
    accounting_transactions(caught_up(source), since, log);
    return STATUS_OK;
}

/* The position of the partition or the holder that the item changes. */
static enum status find_row(const struct snapshot *state, const struct write_item *item,
                            int32_t *position, struct error *error)
{
    if (item->kind == WRITE_WEIGHTS) {
        const struct partition *partition = snapshot_find_partition(state, item->partition);

        if (!partition)
            return fail(error, "there is no partition %s", item->partition);
        *position = (int32_t)(partition - state->partitions);
        return STATUS_OK;
    }

    struct arena scratch = {0};
    const struct holder *holder = NULL;
    const enum status status =
        snapshot_resolve_holder(state, holder_key_name(&item->holder, &scratch), &holder, error);

    arena_free(&scratch);
    if (status == STATUS_OK)
        *position = snapshot_position(state, holder);
    return status;
}

static enum status read_stored_values(struct source *source, struct write_request *request,
                                      struct arena *arena, struct error *error)
{
    const struct snapshot *state = caught_up(source)->state;

    for (size_t i = 0; i < request->count; i++) {
        struct write_item *item = &request->items[i];
        int32_t row = NO_INDEX;

        if (find_row(state, item, &row, error) != STATUS_OK)
            return STATUS_FAILED;
        if (item->kind == WRITE_WEIGHTS)
            item->old_text = arena_text(arena, state->partitions[row].billing_weights);
        else if (item->kind == WRITE_LIMIT)
            item->old_minutes = holder_counter(&state->holders[row], item->tres).limit_minutes;
    }
    return STATUS_OK;
}

static enum status compare_item(const struct snapshot *state, struct write_item *item,
                                struct error *error)
{
    int32_t row = NO_INDEX;

    if (find_row(state, item, &row, error) != STATUS_OK)
        return STATUS_FAILED;
    if (item->kind == WRITE_USAGE_RESET)
        return STATUS_OK;
    if (item->kind == WRITE_WEIGHTS)
        return write_item_compare_weights(item, state->partitions[row].billing_weights, error);
    if (state->cluster.tres_names[0] != '\0' &&
        !text_list_has(state->cluster.tres_names, item->tres))
        return fail(error, "%s does not track the TRES %s", state->cluster.name, item->tres);
    return write_item_compare_limit(
        item, holder_counter(&state->holders[row], item->tres).limit_minutes, error);
}

static void apply_item(struct sandbox *sandbox, const struct write_item *item)
{
    struct snapshot *state = sandbox->state;
    struct error ignored;
    int32_t row = NO_INDEX;

    if (find_row(state, item, &row, &ignored) != STATUS_OK)
        return;
    switch (item->kind) {
    case WRITE_LIMIT:
        counters_set_limit(sandbox, row, item->tres, item->new_minutes);
        accounting_log_limits(sandbox, row, sandbox->now);
        break;
    case WRITE_USAGE_RESET:
        counters_reset(sandbox, row);
        break;
    case WRITE_SETTING:
        break;
    case WRITE_WEIGHTS:
        state->partitions[row].billing_weights = arena_text(&state->arena, item->new_text);
        break;
    }
}

static enum status write_items(struct source *source, struct write_request *request,
                               struct error *error)
{
    struct sandbox *sandbox = caught_up(source);

    if (!text_equal(request->cluster, sandbox->state->cluster.name))
        return fail(error, "the change is for cluster %s, but this is %s", request->cluster,
                    sandbox->state->cluster.name);
    for (size_t i = 0; i < request->count; i++)
        if (compare_item(sandbox->state, &request->items[i], error) != STATUS_OK)
            return STATUS_FAILED;
    if (write_request_run_hook(request, error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; i < request->count; i++)
        apply_item(sandbox, &request->items[i]);
    /* As in Slurm, a raise releases jobs at once, and a kill waits for the next check. */
    scheduler_run(sandbox);
    sandbox->needs_scheduling = true;
    return STATUS_OK;
}

static void close_sandbox(struct source *source)
{
    simulation_free((struct sandbox *)source);
}

const struct source_operations sandbox_operations = {
    .read = read_snapshot,
    .history = read_history,
    .job_runs = read_job_runs,
    .transactions = read_transactions,
    .stored_values = read_stored_values,
    .write = write_items,
    .close = close_sandbox,
};

void sandbox_advance(struct source *source, int64_t seconds)
{
    simulation_advance(caught_up(source), seconds);
}
