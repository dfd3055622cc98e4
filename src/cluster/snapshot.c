/* Making, copying and freeing a snapshot. */
#include "cluster/snapshot.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cluster/schema.h"

struct snapshot *snapshot_new(void)
{
    struct snapshot *snapshot = memory_new(1, sizeof *snapshot);
    snapshot->cluster = *(const struct cluster_facts *)schema_cluster_facts.blank;
    snapshot->policy = *(const struct policy *)schema_policy.blank;
    snapshot->viewer = *(const struct viewer *)schema_viewer.blank;
    snapshot->references = 1;
    return snapshot;
}

/* The reference count changes even in a const snapshot. */
const struct snapshot *snapshot_retain(const struct snapshot *snapshot)
{
    if (snapshot)
        ((struct snapshot *)snapshot)->references++;
    return snapshot;
}

void snapshot_release(const struct snapshot *snapshot)
{
    struct snapshot *owned = (struct snapshot *)snapshot;
    if (!owned || --owned->references > 0)
        return;
    free(owned->holders);
    free(owned->jobs);
    free(owned->partitions);
    free(owned->nodes);
    free(owned->foreign_qos);
    name_index_free(&owned->holders_by_name);
    arena_free(&owned->arena);
    free(owned);
}

struct holder *snapshot_add_holder(struct snapshot *snapshot, enum holder_kind kind)
{
    struct holder *holder = APPEND(snapshot->holders, snapshot->holder_count);
    *holder = *(const struct holder *)schema_holder.blank;
    holder->key.kind = kind;
    return holder;
}

struct job *snapshot_add_job(struct snapshot *snapshot)
{
    return memcpy(APPEND(snapshot->jobs, snapshot->job_count), schema_job.blank, schema_job.size);
}

struct partition *snapshot_add_partition(struct snapshot *snapshot)
{
    return memcpy(APPEND(snapshot->partitions, snapshot->partition_count), schema_partition.blank,
                  schema_partition.size);
}

struct node *snapshot_add_node(struct snapshot *snapshot)
{
    return memcpy(APPEND(snapshot->nodes, snapshot->node_count), schema_node.blank,
                  schema_node.size);
}

void snapshot_carry_over(struct snapshot *snapshot, const struct snapshot *earlier)
{
    for (size_t i = 0; i < earlier->job_count; i++) {
        struct job *job = snapshot_add_job(snapshot);
        *job = earlier->jobs[i];
        schema_adopt(&schema_job, job, &snapshot->arena);
        if (job->phase == PHASE_RUNNING)
            job->elapsed_seconds += snapshot->cluster.taken_at - earlier->cluster.taken_at;
        if (job->elapsed_seconds < 0)
            job->elapsed_seconds = 0;
    }
    for (size_t i = 0; i < earlier->partition_count; i++) {
        struct partition *partition = snapshot_add_partition(snapshot);
        *partition = earlier->partitions[i];
        schema_adopt(&schema_partition, partition, &snapshot->arena);
    }
    snapshot_carry_nodes_over(snapshot, earlier);
}

void snapshot_carry_nodes_over(struct snapshot *snapshot, const struct snapshot *earlier)
{
    for (size_t i = 0; i < earlier->node_count; i++) {
        struct node *node = snapshot_add_node(snapshot);
        *node = earlier->nodes[i];
        schema_adopt(&schema_node, node, &snapshot->arena);
    }
}

void snapshot_shrink(struct snapshot *snapshot)
{
    snapshot->holders =
        memory_resize(snapshot->holders, snapshot->holder_count, sizeof *snapshot->holders);
    snapshot->jobs = memory_resize(snapshot->jobs, snapshot->job_count, sizeof *snapshot->jobs);
}

static void *copy_rows(const struct schema *schema, const void *rows, size_t count,
                       struct arena *arena)
{
    char *copies = NULL;
    for (size_t i = 0; i < count; i++) {
        copies = memory_grow(copies, i, schema->size);
        schema_adopt(
            schema, memcpy(copies + i * schema->size, schema_row_at(schema, rows, i), schema->size),
            arena);
    }
    return copies;
}

struct snapshot *snapshot_copy(const struct snapshot *snapshot)
{
    struct snapshot *copy = snapshot_new();
    *copy = *snapshot;
    copy->arena = (struct arena){0};
    copy->holders_by_name = (struct name_index){0};
    copy->references = 1;
    copy->foreign_qos = NULL;
    copy->foreign_qos_count = 0;

    struct arena *arena = &copy->arena;
    schema_adopt(&schema_cluster_facts, &copy->cluster, arena);
    schema_adopt(&schema_policy, &copy->policy, arena);
    schema_adopt(&schema_viewer, &copy->viewer, arena);
    copy->holders = copy_rows(&schema_holder, snapshot->holders, snapshot->holder_count, arena);
    copy->jobs = copy_rows(&schema_job, snapshot->jobs, snapshot->job_count, arena);
    copy->partitions =
        copy_rows(&schema_partition, snapshot->partitions, snapshot->partition_count, arena);
    copy->nodes = copy_rows(&schema_node, snapshot->nodes, snapshot->node_count, arena);
    for (size_t i = 0; i < snapshot->foreign_qos_count; i++) {
        const struct foreign_qos *qos = &snapshot->foreign_qos[i];
        *APPEND(copy->foreign_qos, copy->foreign_qos_count) =
            (struct foreign_qos){arena_text(arena, qos->holder), arena_text(arena, qos->cluster),
                                 arena_text(arena, qos->account)};
    }

    name_index_reserve(&copy->holders_by_name, copy->holder_count);
    for (size_t i = 0; i < copy->holder_count; i++) {
        copy->holders[i].name = arena_text(arena, copy->holders[i].name);
        name_index_put(&copy->holders_by_name, copy->holders[i].name, (int32_t)i);
    }
    return copy;
}

const char *role_text(enum role role)
{
    static const char *const texts[] = {
        [ROLE_UNKNOWN] = "role unknown", [ROLE_USER] = "user",   [ROLE_COORDINATOR] = "coordinator",
        [ROLE_OPERATOR] = "operator",    [ROLE_ADMIN] = "admin",
    };
    return texts[role];
}

const char *snapshot_aim_command(const struct snapshot *snapshot, const char *command,
                                 struct arena *arena)
{
    if (!snapshot->cluster.needs_naming ||
        !(text_starts_with(command, "budgettop ") || text_starts_with(command, "scontrol ")))
        return command;
    const int length = (int)strcspn(command, " ");
    return arena_format(arena, "%.*s -M %s%s", length, command,
                        text_shell_word(arena, snapshot->cluster.name), command + length);
}
