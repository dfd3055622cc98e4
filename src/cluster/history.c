#include "cluster/history.h"

#include <stdlib.h>

#include "base/counts.h"

bool run_within(int64_t start_time, int64_t end_time, struct time_range range,
                struct time_range *part)
{
    *part = (struct time_range){signed_larger(start_time, range.starts),
                                end_time ? signed_smaller(end_time, range.ends) : range.ends};
    return start_time && part->starts < part->ends;
}

void measured_memory_add_step(struct measured_memory *memory, uint64_t task_kb, uint64_t tasks,
                              uint64_t nodes)
{
    tasks = larger(tasks, 1);
    const uint64_t step_kb = saturated_product(task_kb, tasks);
    if (step_kb > memory->step_kb) {
        memory->step_kb = step_kb;
        memory->step_tasks = tasks;
    }
    const uint64_t node_tasks = nodes > 1 ? divide_up(tasks, nodes) : tasks;
    memory->node_kb = larger(memory->node_kb, saturated_product(task_kb, node_tasks));
    memory->task_kb = larger(memory->task_kb, task_kb);
}

void usage_history_add_removed(struct usage_history *history, const struct holder_key *key,
                               const char *parent_account)
{
    *APPEND(history->removed, history->removed_count) = (struct holder){
        .key = holder_key_copy(key, &history->arena),
        .parent_account = arena_text(&history->arena, parent_account),
        .name = holder_key_name(key, &history->arena),
    };
}

const struct snapshot *usage_history_restore_removed(const struct usage_history *history,
                                                     const struct snapshot *snapshot)
{
    if (!history->removed_count)
        return snapshot_retain(snapshot);
    struct snapshot *restored = snapshot_copy(snapshot);
    for (size_t i = 0; i < history->removed_count; i++) {
        const struct holder *removed = &history->removed[i];
        if (snapshot_find_holder(snapshot, removed->name))
            continue;
        struct holder *holder = snapshot_add_holder(restored, removed->key.kind);
        holder->key = holder_key_copy(&removed->key, &restored->arena);
        if (removed->key.kind == HOLDER_ACCOUNT)
            holder->parent_account = arena_text(&restored->arena, removed->parent_account);
    }
    snapshot_finish(restored);
    return restored;
}

void usage_history_free(struct usage_history *history)
{
    free(history->removed);
    free(history->samples);
    arena_free(&history->arena);
    *history = (struct usage_history){0};
}

void transaction_log_free(struct transaction_log *log)
{
    free(log->entries);
    arena_free(&log->arena);
    *log = (struct transaction_log){0};
}
