/* The sandbox as a source. */
#include "source/sandbox/sandbox.h"

#include <inttypes.h>

#include "base/text.h"
#include "cluster/schema.h"
#include "cluster/setting.h"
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
    const struct sandbox *sandbox = caught_up(source);
    const struct snapshot *state = sandbox->state;

    for (size_t i = 0; i < request->count; i++) {
        struct write_item *item = &request->items[i];
        int32_t row = NO_INDEX;

        if (find_row(state, item, &row, error) != STATUS_OK)
            return STATUS_FAILED;
        if (item->kind == WRITE_WEIGHTS)
            item->old_text = arena_text(arena, state->partitions[row].billing_weights);
        else if (item->kind == WRITE_SETTING)
            item->old_text =
                arena_text(arena, settings_stored(sandbox, &state->holders[row], item, arena));
        else if (item->kind == WRITE_LIMIT)
            item->old_minutes = holder_counter(&state->holders[row], item->tres).limit_minutes;
    }
    return STATUS_OK;
}

static bool adds_row_of(const struct write_request *request, const struct write_item *item)
{
    for (size_t i = 0; item->holder.kind == HOLDER_QOS && i < request->count; i++)
        if (write_item_sets(&request->items[i], SETTING_NAME) &&
            text_equal(request->items[i].holder.qos, item->holder.qos))
            return true;
    return false;
}

static enum status compare_setting(const struct sandbox *sandbox, const struct holder *holder,
                                   const struct write_item *item, struct error *error)
{
    struct arena scratch = {0};
    enum status status = write_item_check_setting(item, error);

    if (status == STATUS_OK && !item->job_id)
        status = write_item_compare_setting(item, settings_stored(sandbox, holder, item, &scratch),
                                            error);
    arena_free(&scratch);
    return status;
}

static enum status compare_item(const struct sandbox *sandbox, const struct write_request *request,
                                struct write_item *item, struct error *error)
{
    const struct snapshot *state = sandbox->state;
    int32_t row = NO_INDEX;

    if (find_row(state, item, &row, error) != STATUS_OK && !adds_row_of(request, item))
        return STATUS_FAILED;
    if (item->kind == WRITE_SETTING)
        return compare_setting(sandbox, snapshot_holder_at(state, row), item, error);
    if (item->kind == WRITE_USAGE_RESET)
        return STATUS_OK;
    if (item->kind == WRITE_WEIGHTS)
        return write_item_compare_weights(item, state->partitions[row].billing_weights, error);
    if (state->cluster.tres_names[0] != '\0' &&
        !text_list_has(state->cluster.tres_names, item->tres))
        return fail(error, "%s does not track the TRES %s", state->cluster.name, item->tres);
    return write_item_compare_limit(
        item,
        row == NO_INDEX ? UNLIMITED
                        : holder_counter(&state->holders[row], item->tres).limit_minutes,
        error);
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
        if (compare_item(sandbox, request, &request->items[i], error) != STATUS_OK)
            return STATUS_FAILED;
    if (write_request_run_hook(request, error) != STATUS_OK)
        return STATUS_FAILED;
    settings_apply(sandbox, request);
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

static enum status name_cluster(struct source *source, enum cluster_scope scope,
                                struct buffer *names, struct error *error)
{
    (void)scope;
    (void)error;
    buffer_add_text(names, ((struct sandbox *)source)->state->cluster.name);
    return STATUS_OK;
}

const struct source_operations sandbox_operations = {
    .read = read_snapshot,
    .history = read_history,
    .job_runs = read_job_runs,
    .transactions = read_transactions,
    .clusters = name_cluster,
    .stored_values = read_stored_values,
    .write = write_items,
    .close = close_sandbox,
};

uint32_t sandbox_submit(struct source *source, const struct job *job, int64_t run_seconds)
{
    struct sandbox *sandbox = caught_up(source);
    struct job submitted = *job;

    submitted.phase = PHASE_PENDING;
    submitted.label = submitted.reason = "";
    schema_adopt(&schema_job, &submitted, &sandbox->state->arena);
    snapshot_link_job(sandbox->state, &submitted, submitted.partition);

    const struct holder *row = snapshot_holder_at(sandbox->state, submitted.holder);

    if (!*submitted.qos && row)
        submitted.qos = row->settings.default_qos;

    struct workload *workload = scheduler_add_workload(sandbox, &submitted);

    workload->run_seconds = run_seconds;

    const uint32_t id = scheduler_submit(sandbox, workload, sandbox->now)->job.id;

    scheduler_run(sandbox);
    return id;
}

enum status sandbox_move_account(struct source *source, const char *account, const char *parent,
                                 struct error *error)
{
    struct sandbox *sandbox = caught_up(source);
    const struct snapshot *state = sandbox->state;
    const struct holder *moved = NULL;
    const struct holder *above = NULL;

    if (snapshot_resolve_holder(state, account, &moved, error) != STATUS_OK ||
        snapshot_resolve_holder(state, parent, &above, error) != STATUS_OK)
        return STATUS_FAILED;
    if (moved->key.kind != HOLDER_ACCOUNT || above->key.kind != HOLDER_ACCOUNT ||
        snapshot_is_within(state, above, moved))
        return fail(error, "%s cannot be the parent of %s", parent, account);
    settings_move_account(sandbox, snapshot_position(state, moved),
                          snapshot_position(state, above));
    sandbox->needs_scheduling = true;
    return STATUS_OK;
}

void sandbox_advance(struct source *source, int64_t seconds)
{
    simulation_advance(caught_up(source), seconds);
}
