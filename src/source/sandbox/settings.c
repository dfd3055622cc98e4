/*
 * The sandbox's settings and its tree of accounts. A snapshot has only the QOS that hold for each
 * association, so one whose QOS are its parent's is taken to inherit them.
 */
#include <stdlib.h>

#include "cluster/setting.h"
#include "source/sandbox/simulation.h"

static struct queued_job *find_pending(const struct sandbox *sandbox, uint32_t id)
{
    for (size_t i = 0; i < sandbox->queue_count; i++)
        if (sandbox->queue[i].job.id == id && sandbox->queue[i].job.phase == PHASE_PENDING)
            return &sandbox->queue[i];
    return NULL;
}

static const char *own_qos_text(const struct snapshot *state, const struct holder *holder,
                                bool is_default)
{
    const struct holder *parent = snapshot_parent(state, holder);
    const struct holder_settings *own = &holder->settings;

    if (is_default)
        return parent && text_equal(parent->settings.default_qos, own->default_qos)
                   ? ""
                   : own->default_qos;
    return parent && text_equal(parent->settings.allowed_qos, own->allowed_qos) ? ""
                                                                                : own->allowed_qos;
}

const char *settings_stored(const struct sandbox *sandbox, const struct holder *holder,
                            const struct write_item *item, struct arena *arena)
{
    if (item->job_id) {
        const struct queued_job *queued = find_pending(sandbox, item->job_id);

        return queued ? queued->job.qos : SETTING_JOB_GONE;
    }
    if (!holder)
        return "";
    if (write_item_sets(item, SETTING_MAX_JOBS))
        return arena_text(arena, setting_max_jobs_text(holder->settings.max_jobs).text);
    if (write_item_sets(item, SETTING_NAME))
        return holder->key.qos;
    if (write_item_sets(item, SETTING_NO_DECAY))
        return holder->no_decay ? SETTING_ON : "";
    if (write_item_sets(item, SETTING_OVER_PARTITION))
        return holder->over_partition_qos ? SETTING_ON : "";
    return setting_sorted_list(
        own_qos_text(sandbox->state, holder, write_item_sets(item, SETTING_DEFAULT_QOS)), arena);
}

/* Puts the holders in order again, of which the first `known_count` have their usage. */
static void rearrange(struct sandbox *sandbox, size_t known_count)
{
    struct snapshot *state = sandbox->state;
    const char **names = (const char **)memory_new(known_count, sizeof *names);

    for (size_t i = 0; i < known_count; i++)
        names[i] = state->holders[i].name;
    snapshot_finish(state);

    struct holder_usage *usage = memory_new(state->holder_count, sizeof *usage);

    for (size_t i = 0; i < known_count; i++)
        usage[snapshot_position(state, snapshot_find_holder(state, names[i]))] = sandbox->usage[i];
    free(sandbox->usage);
    free((void *)names);
    sandbox->usage = usage;
    for (struct workload *load = sandbox->newest_workload; load; load = load->earlier)
        snapshot_link_job(state, &load->job, load->job.partition);
    for (size_t i = 0; i < sandbox->queue_count; i++)
        snapshot_link_job(state, &sandbox->queue[i].job, sandbox->queue[i].job.partition);
}

static void add_qos(struct sandbox *sandbox, const char *name)
{
    struct holder *qos = snapshot_add_holder(sandbox->state, HOLDER_QOS);

    qos->key.qos = arena_text(&sandbox->state->arena, name);
    qos->raw_usage = 0;
    rearrange(sandbox, sandbox->state->holder_count - 1);
}

/* Also for the rows below that inherit it. Children go first, while their parents are unchanged. */
static void set_qos_text(struct snapshot *state, struct holder *holder, bool is_default,
                         const char *text)
{
    for (int32_t at = snapshot_position(state, holder) + 1; at < holder->subtree_end;
         at = state->holders[at].subtree_end)
        if (!*own_qos_text(state, &state->holders[at], is_default))
            set_qos_text(state, &state->holders[at], is_default, text);
    *(is_default ? &holder->settings.default_qos : &holder->settings.allowed_qos) = text;
}

static void move_job(struct sandbox *sandbox, const struct write_item *item)
{
    struct queued_job *queued = find_pending(sandbox, item->job_id);

    if (!queued)
        return;

    struct job moved = queued->workload->job;

    moved.qos = item->new_text;

    struct workload *workload = scheduler_add_workload(sandbox, &moved);

    workload->run_seconds = queued->workload->run_seconds;
    workload->pause_seconds = queued->workload->pause_seconds;
    workload->repeats = queued->workload->repeats;
    workload->varies = queued->workload->varies;
    workload->watts = queued->workload->watts;
    queued->workload = workload;
    queued->job.qos = workload->job.qos;
    queued->job.job_qos = workload->job.job_qos;
}

static void apply_to_row(struct snapshot *state, const struct write_item *item)
{
    const struct holder *found =
        snapshot_find_holder(state, holder_key_name(&item->holder, &state->arena));
    struct holder *holder = &state->holders[snapshot_position(state, found)];

    if (write_item_sets(item, SETTING_MAX_JOBS))
        holder->settings.max_jobs = setting_max_jobs_of(item->new_text);
    else if (write_item_sets(item, SETTING_NO_DECAY))
        holder->no_decay = true;
    else if (write_item_sets(item, SETTING_OVER_PARTITION))
        holder->over_partition_qos = true;
    else if (!write_item_sets(item, SETTING_NAME))
        set_qos_text(state, holder, write_item_sets(item, SETTING_DEFAULT_QOS),
                     arena_text(&state->arena, item->new_text));
}

void settings_apply(struct sandbox *sandbox, const struct write_request *request)
{
    for (size_t i = 0; i < request->count; i++)
        if (write_item_sets(&request->items[i], SETTING_NAME))
            add_qos(sandbox, request->items[i].new_text);
    for (size_t i = 0; i < request->count; i++) {
        const struct write_item *item = &request->items[i];

        if (item->kind == WRITE_SETTING && item->job_id)
            move_job(sandbox, item);
        else if (item->kind == WRITE_SETTING)
            apply_to_row(sandbox->state, item);
    }
}

static void change_all_run_mins(struct sandbox *sandbox,
                                void (*change)(struct sandbox *, const struct queued_job *))
{
    for (size_t i = 0; i < sandbox->queue_count; i++)
        if (sandbox->queue[i].job.phase != PHASE_PENDING)
            change(sandbox, &sandbox->queue[i]);
}

/* As in Slurm, the account's usage leaves its old ancestors and joins the new. */
void settings_move_account(struct sandbox *sandbox, int32_t account, int32_t parent)
{
    struct snapshot *state = sandbox->state;

    change_all_run_mins(sandbox, counters_remove_run_mins);
    counters_add_to_ancestors(sandbox, account, -1);
    state->holders[account].parent_account = state->holders[parent].key.account;
    state->holders[account].parent = parent;
    counters_add_to_ancestors(sandbox, account, 1);
    rearrange(sandbox, state->holder_count);
    change_all_run_mins(sandbox, counters_add_run_mins);
}
