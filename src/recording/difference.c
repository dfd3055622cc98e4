#include "recording/difference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cluster/json.h"

/* The largest number that cJSON prints and reads exactly. */
#define MAX_EXACT_NUMBER INT64_C(999999999999999)
#define COUNTED_KEY "counted"

struct single_part {
    const char *key;
    const struct schema *schema;
    size_t offset;
};

static const struct single_part single_parts[] = {
    {"cluster", &schema_cluster_facts, offsetof(struct snapshot, cluster)},
    {"policy", &schema_policy, offsetof(struct snapshot, policy)},
    {"viewer", &schema_viewer, offsetof(struct snapshot, viewer)},
};

struct list_part {
    const char *key;
    const struct schema *schema;
    size_t rows_offset;
    size_t count_offset;
    size_t name_offset; /* in a row: the text by which it is found again */
};

static const struct list_part list_parts[] = {
    {"holders", &schema_holder, offsetof(struct snapshot, holders),
     offsetof(struct snapshot, holder_count), offsetof(struct holder, name)},
    {"jobs", &schema_job, offsetof(struct snapshot, jobs), offsetof(struct snapshot, job_count),
     offsetof(struct job, label)},
    {"partitions", &schema_partition, offsetof(struct snapshot, partitions),
     offsetof(struct snapshot, partition_count), offsetof(struct partition, name)},
    {"nodes", &schema_node, offsetof(struct snapshot, nodes), offsetof(struct snapshot, node_count),
     offsetof(struct node, name)},
};

struct rows {
    char *items;
    size_t count;
};

static struct rows rows_of(const struct snapshot *snapshot, const struct list_part *part)
{
    struct rows rows;

    memcpy((void *)&rows.items, (const char *)snapshot + part->rows_offset, sizeof rows.items);
    memcpy(&rows.count, (const char *)snapshot + part->count_offset, sizeof rows.count);
    return rows;
}

static const char *row_name(const struct list_part *part, struct rows rows, size_t position)
{
    const char *row = schema_row_at(part->schema, rows.items, position);

    return *(const char *const *)(const void *)(row + part->name_offset);
}

/* A running job's elapsed time grows with the clock, so that growth need not be recorded. */
static void age_job(struct job *job, int64_t seconds)
{
    if (job->phase == PHASE_RUNNING && llabs(job->elapsed_seconds + seconds) <= MAX_EXACT_NUMBER)
        job->elapsed_seconds += seconds;
}

static bool add_step(cJSON *steps, uint64_t before, uint64_t after)
{
    const uint64_t distance = after > before ? after - before : before - after;

    cJSON_AddItemToArray(steps, memory_require(cJSON_CreateNumber(
                                    after >= before ? (double)distance : -(double)distance)));
    return distance <= MAX_EXACT_NUMBER;
}

/* How far each counter has moved; NULL if none has, or if they differ in more than that. */
static cJSON *counter_steps(struct counter_list before, struct counter_list after)
{
    bool has_moved = false;

    if (before.count != after.count)
        return NULL;
    for (size_t i = 0; i < after.count; i++) {
        const struct counter *old = &before.items[i];
        const struct counter *new = &after.items[i];

        if (old->limit_minutes != new->limit_minutes || !text_equal(old->tres, new->tres))
            return NULL;
        has_moved |=
            old->used_seconds != new->used_seconds || old->running_seconds != new->running_seconds;
    }

    cJSON *steps = has_moved ? memory_require(cJSON_CreateArray()) : NULL;

    for (size_t i = 0; steps && i < after.count; i++) {
        if (!add_step(steps, before.items[i].used_seconds, after.items[i].used_seconds) ||
            !add_step(steps, before.items[i].running_seconds, after.items[i].running_seconds)) {
            cJSON_Delete(steps);
            steps = NULL;
        }
    }
    return steps;
}

/* The fields that changed; NULL if none did. */
static cJSON *row_difference(const struct schema *schema, const void *before, const void *after,
                             int64_t seconds)
{
    struct job aged;
    struct holder counted;
    cJSON *steps = NULL;

    if (schema == &schema_job) {
        aged = *(const struct job *)before;
        age_job(&aged, seconds);
        before = &aged;
    } else if (schema == &schema_holder) {
        const struct counter_list counters = ((const struct holder *)after)->counters;

        counted = *(const struct holder *)before;
        steps = counter_steps(counted.counters, counters);
        if (steps)
            counted.counters = counters;
        before = &counted;
    }
    if (!steps && schema_equal(schema, before, after))
        return NULL;

    cJSON *fields = row_to_json(schema, after, before);

    if (steps)
        cJSON_AddItemToObjectCS(fields, COUNTED_KEY, steps);
    return fields;
}

/* A list of edits as it is written. Rows that are kept are counted until something else comes. */
struct edits {
    cJSON *array;
    size_t kept;
};

static void add_edit(struct edits *edits, cJSON *edit)
{
    if (edits->kept > 0)
        cJSON_AddItemToArray(edits->array, json_from_uint64(edits->kept));
    edits->kept = 0;
    cJSON_AddItemToArray(edits->array, memory_require(edit));
}

static void add_drop(struct edits *edits, size_t count)
{
    if (count > 0)
        add_edit(edits, cJSON_CreateNumber(-(double)count));
}

static void add_changed_fields(struct edits *edits, cJSON *fields)
{
    if (!fields) {
        edits->kept++;
        return;
    }

    cJSON *wrapped = memory_require(cJSON_CreateArray());

    cJSON_AddItemToArray(wrapped, fields);
    add_edit(edits, wrapped);
}

/* Where `name` is among the rows from `next` on, or NO_INDEX. It is nearly always the next. */
static int32_t find_from(const struct list_part *part, struct rows rows, size_t next,
                         const char *name, struct name_index *index)
{
    if (next == rows.count)
        return NO_INDEX;
    if (text_equal(row_name(part, rows, next), name))
        return (int32_t)next;
    if (index->count == 0)
        for (size_t i = 0; i < rows.count; i++)
            name_index_put(index, row_name(part, rows, i), (int32_t)i);

    const int32_t found = name_index_get(index, name);

    return found > (int32_t)next ? found : NO_INDEX;
}

static cJSON *list_difference(const struct list_part *part, struct rows before, struct rows after,
                              int64_t seconds)
{
    const struct schema *schema = part->schema;
    struct edits edits = {memory_require(cJSON_CreateArray()), 0};
    struct name_index index = {0};
    size_t next = 0;

    for (size_t i = 0; i < after.count; i++) {
        const void *row = schema_row_at(schema, after.items, i);
        const int32_t found = find_from(part, before, next, row_name(part, after, i), &index);

        if (found == NO_INDEX) {
            add_edit(&edits, row_to_json(schema, row, NULL));
            continue;
        }
        add_drop(&edits, (size_t)found - next);
        add_changed_fields(
            &edits, row_difference(schema, schema_row_at(schema, before.items, (size_t)found), row,
                                   seconds));
        next = (size_t)found + 1;
    }
    add_drop(&edits, before.count - next);
    name_index_free(&index);
    return edits.array;
}

static void add_unless_empty(cJSON *object, const char *key, cJSON *value)
{
    if (value->child)
        cJSON_AddItemToObjectCS(object, key, value);
    else
        cJSON_Delete(value);
}

cJSON *difference_between(const struct snapshot *before, const struct snapshot *after)
{
    const int64_t seconds = after->cluster.taken_at - before->cluster.taken_at;
    cJSON *difference = memory_require(cJSON_CreateObject());

    for (const struct single_part *part = single_parts;
         part < single_parts + COUNT_OF(single_parts); part++)
        add_unless_empty(difference, part->key,
                         row_to_json(part->schema, (const char *)after + part->offset,
                                     (const char *)before + part->offset));
    for (const struct list_part *part = list_parts; part < list_parts + COUNT_OF(list_parts);
         part++)
        add_unless_empty(
            difference, part->key,
            list_difference(part, rows_of(before, part), rows_of(after, part), seconds));
    return difference;
}

static bool read_integer(const cJSON *item, int64_t *value)
{
    if (!cJSON_IsNumber(item) || !(fabs(item->valuedouble) <= (double)MAX_EXACT_NUMBER))
        return false;
    *value = (int64_t)item->valuedouble;
    return true;
}

static enum status apply_counter_steps(struct holder *holder, const cJSON *steps,
                                       struct error *error)
{
    /* The cast is safe: a draft shares its lists with no other snapshot. */
    struct counter *counters = (struct counter *)holder->counters.items;
    const cJSON *step = steps->child;

    for (size_t i = 0; i < 2 * holder->counters.count; i++, step = step->next) {
        int64_t distance = 0;

        if (!read_integer(step, &distance))
            return fail(error, "\"" COUNTED_KEY "\" does not have two numbers for each counter");
        if (i % 2 == 0)
            counters[i / 2].used_seconds += (uint64_t)distance;
        else
            counters[i / 2].running_seconds += (uint64_t)distance;
    }
    return STATUS_OK;
}

/* Applies edits to one list. `after` has room for every row that they can add. */
struct list_editor {
    const struct schema *schema;
    struct rows before;
    size_t next;
    struct rows after;
    struct arena *arena;
};

static enum status keep_or_drop_rows(struct list_editor *editor, size_t count, bool keeps,
                                     struct error *error)
{
    const size_t size = editor->schema->size;

    if (count > editor->before.count - editor->next)
        return fail(error, "an edit goes past the last row");
    if (keeps && count > 0) {
        memcpy(editor->after.items + (editor->after.count * size),
               editor->before.items + (editor->next * size), count * size);
        editor->after.count += count;
    }
    editor->next += count;
    return STATUS_OK;
}

static enum status apply_edit(struct list_editor *editor, const cJSON *edit, struct error *error)
{
    const struct schema *schema = editor->schema;
    void *row = editor->after.items + (editor->after.count * schema->size);
    int64_t count = 0;

    if (read_integer(edit, &count))
        return keep_or_drop_rows(editor, (size_t)llabs(count), count > 0, error);
    if (!cJSON_IsArray(edit)) {
        editor->after.count++;
        return row_from_json(schema, edit, memcpy(row, schema->blank, schema->size), editor->arena,
                             error);
    }
    if (keep_or_drop_rows(editor, 1, true, error) != STATUS_OK ||
        row_from_json(schema, edit->child, row, editor->arena, error) != STATUS_OK)
        return STATUS_FAILED;

    const cJSON *steps = cJSON_GetObjectItemCaseSensitive(edit->child, COUNTED_KEY);

    return steps && schema == &schema_holder ? apply_counter_steps(row, steps, error) : STATUS_OK;
}

static enum status apply_list(struct snapshot *draft, const struct list_part *part,
                              const cJSON *edits, struct error *error)
{
    struct list_editor editor = {part->schema, rows_of(draft, part), 0, {NULL, 0}, &draft->arena};
    enum status status = cJSON_IsArray(edits) ? STATUS_OK : fail(error, "not a list of edits");

    editor.after.items = memory_resize(
        NULL, editor.before.count + (size_t)cJSON_GetArraySize(edits) + 1, part->schema->size);
    for (const cJSON *edit = edits->child; edit && status == STATUS_OK; edit = edit->next)
        status = apply_edit(&editor, edit, error);
    if (status == STATUS_OK)
        status = keep_or_drop_rows(&editor, editor.before.count - editor.next, true, error);
    free(editor.before.items);
    memcpy((char *)draft + part->rows_offset, (const void *)&editor.after.items,
           sizeof editor.after.items);
    memcpy((char *)draft + part->count_offset, &editor.after.count, sizeof editor.after.count);
    return status;
}

enum status difference_apply(struct snapshot *draft, const cJSON *difference, struct error *error)
{
    const int64_t taken_before = draft->cluster.taken_at;

    for (const struct single_part *part = single_parts;
         part < single_parts + COUNT_OF(single_parts); part++) {
        const cJSON *fields = cJSON_GetObjectItemCaseSensitive(difference, part->key);

        if (fields && row_from_json(part->schema, fields, (char *)draft + part->offset,
                                    &draft->arena, error) != STATUS_OK)
            return fail_within(error, "%s", part->key);
    }
    for (size_t i = 0; i < draft->job_count; i++)
        age_job(&draft->jobs[i], draft->cluster.taken_at - taken_before);
    for (const struct list_part *part = list_parts; part < list_parts + COUNT_OF(list_parts);
         part++) {
        const cJSON *edits = cJSON_GetObjectItemCaseSensitive(difference, part->key);

        if (edits && apply_list(draft, part, edits, error) != STATUS_OK)
            return fail_within(error, "%s", part->key);
    }
    return STATUS_OK;
}
