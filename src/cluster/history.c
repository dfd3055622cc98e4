#include "cluster/history.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/counts.h"

bool run_within(int64_t start_time, int64_t end_time, struct time_range range,
                struct time_range *part)
{
    *part = (struct time_range){signed_larger(start_time, range.starts),
                                end_time ? signed_smaller(end_time, range.ends) : range.ends};
    return start_time && part->starts < part->ends;
}

/* Slurm's special values are above this. */
#define LARGEST_NUMBER (UINT32_MAX - 16)

static bool take_number(const char **rest, uint32_t *number)
{
    if (!isdigit((unsigned char)**rest))
        return false;
    char *end = NULL;
    const uint64_t found = strtoull(*rest, &end, 10);
    *rest = end;
    *number = (uint32_t)found;
    return found <= LARGEST_NUMBER;
}

bool job_selector_next(const char **rest, struct job_selector *selector)
{
    const char *at = *rest;
    *selector = (struct job_selector){0};
    if (!take_number(&at, &selector->id) || selector->id == 0)
        return false;
    if (*at == '_' || *at == '+') {
        selector->part = *at++;
        if (!take_number(&at, &selector->index))
            return false;
    }
    if (*at != '\0' && *at != ',')
        return false;
    *rest = at + (*at == ',');
    return true;
}

enum status job_ids_check(const char *job_ids, struct error *error)
{
    for (struct job_selector selector; *job_ids;)
        if (!job_selector_next(&job_ids, &selector))
            return fail(error, "\"%.*s\" is not a job: write 17, 20_3 or 31+1",
                        (int)strcspn(job_ids, ","), job_ids);
    return STATUS_OK;
}

bool job_ids_name_run(const char *job_ids, const struct job_run *run)
{
    const char *label = run->label;
    struct job_selector own;
    /* This fails for the pending part of an array, "20_[4-9]", but leaves its id. */
    const bool is_one = job_selector_next(&label, &own);
    for (struct job_selector asked; job_selector_next(&job_ids, &asked);) {
        if (!asked.part && (asked.id == own.id || asked.id == run->id))
            return true;
        if (is_one && asked.id == own.id && asked.part == own.part && asked.index == own.index)
            return true;
    }
    return false;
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

void job_run_add_cpu_time(struct job_run *run, uint64_t seconds, uint64_t microseconds)
{
    if (seconds < LARGEST_NUMBER && microseconds < LARGEST_NUMBER)
        run->used_cpu_ms += seconds * 1000 + divide_up(microseconds, 1000);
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
