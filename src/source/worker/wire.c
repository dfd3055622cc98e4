#include "source/worker/wire.h"

#include <stdalign.h>
#include <string.h>

#include "cluster/schema.h"
#include "source/source.h"

static const struct field request_fields[] = {
    {.type = FIELD_TEXT, .offset = offsetof(struct read_request, users_of_accounts)},
    {.type = FIELD_TEXT, .offset = offsetof(struct read_request, users)},
};
static const struct schema schema_request = {request_fields, COUNT_OF(request_fields),
                                             sizeof(struct read_request), NULL};

/* A child changes no other text of an item, so those pointers are still good in its parent. */
static const struct field item_fields[] = {
    {.type = FIELD_TEXT, .offset = offsetof(struct write_item, old_text)},
};
static const struct schema schema_item = {item_fields, COUNT_OF(item_fields),
                                          sizeof(struct write_item), NULL};

static const struct schema *const schemas[] = {
    [FRAME_FACTS] = &schema_cluster_facts,
    [FRAME_POLICY] = &schema_policy,
    [FRAME_VIEWER] = &schema_viewer,
    [FRAME_HOLDERS] = &schema_holder,
    [FRAME_JOBS] = &schema_job,
    [FRAME_PARTITIONS] = &schema_partition,
    [FRAME_NODES] = &schema_node,
    [FRAME_SAMPLES] = &schema_usage_sample,
    [FRAME_JOB_RUNS] = &schema_job_run,
    [FRAME_TRANSACTIONS] = &schema_transaction,
    [FRAME_WRITE_ITEMS] = &schema_item,
    [FRAME_READ_REQUEST] = &schema_request,
};

static void put_offset(char *slot, uintptr_t offset)
{
    memcpy(slot, &offset, sizeof offset);
}

/* The heap starts with an empty text, at offset 0. */
static uint32_t store_text(struct wire_writer *writer, const char *text)
{
    if (!text || !text[0])
        return 0;
    uint32_t hash = 0;
    size_t length = 0;
    while (text[length])
        hash = hash * 31 + (unsigned char)text[length++];
    uint32_t *recent = &writer->recent_texts[hash % WIRE_RECENT_TEXTS];
    if (strcmp(writer->heap.bytes + *recent, text) != 0) {
        *recent = (uint32_t)writer->heap.length;
        buffer_add(&writer->heap, text, length + 1);
    }
    return *recent;
}

static uint32_t store_text_at(struct wire_writer *writer, const char *slot)
{
    const char *text;
    memcpy((void *)&text, slot, sizeof text);
    return store_text(writer, text);
}

static size_t store_list(struct wire_writer *writer, const struct schema *schema, const char *slot)
{
    static const char padding[alignof(struct ratio)];
    struct field_list list;
    memcpy(&list, slot, sizeof list);
    if (!list.count)
        return 0;

    struct buffer *heap = &writer->heap;
    buffer_add(heap, padding, (sizeof padding - heap->length % sizeof padding) % sizeof padding);
    size_t start = heap->length;
    buffer_add(heap, list.items, list.count * schema->size);
    for (const struct field *field = schema->fields; field < schema->fields + schema->field_count;
         field++) {
        const bool is_text = field->type == FIELD_TEXT;
        for (size_t i = 0; (is_text || field->type == FIELD_LIST) && i < list.count; i++) {
            size_t at = start + i * schema->size + field->offset;
            size_t offset = is_text ? store_text_at(writer, heap->bytes + at)
                                    : store_list(writer, field->item, heap->bytes + at);
            put_offset(heap->bytes + at, offset);
        }
    }
    return start;
}

static void flush(struct wire_writer *writer)
{
    uint32_t count = (uint32_t)(writer->rows.length / schemas[writer->type]->size);
    if (!count)
        return;
    buffer_add(&writer->rows, writer->heap.bytes, writer->heap.length);
    channel_send(writer->channel, (struct frame_head){writer->type, count, writer->rows.length},
                 writer->rows.bytes);
    buffer_truncate(&writer->rows, 0);
    buffer_truncate(&writer->heap, 0);
    memset(writer->recent_texts, 0, sizeof writer->recent_texts);
}

void wire_add(struct wire_writer *writer, const void *row)
{
    const struct schema *schema = schemas[writer->type];
    if (!writer->heap.length)
        buffer_add(&writer->heap, "", 1);
    buffer_add(&writer->rows, row, schema->size);
    char *copy = writer->rows.bytes + writer->rows.length - schema->size;
    for (size_t f = 0; f < schema->field_count; f++) {
        const struct field *field = &schema->fields[f];
        char *slot = copy + field->offset;
        if (field->type == FIELD_TEXT)
            put_offset(slot, store_text_at(writer, slot));
        else if (field->type == FIELD_LIST)
            put_offset(slot, store_list(writer, field->item, slot));
    }
    if (writer->type == FRAME_HOLDERS) {
        char *name = copy + offsetof(struct holder, name);
        put_offset(name, store_text_at(writer, name));
    }
    if (writer->rows.length + writer->heap.length >= FRAME_BYTES)
        flush(writer);
}

void wire_finish(struct wire_writer *writer)
{
    flush(writer);
    buffer_free(&writer->rows);
    buffer_free(&writer->heap);
}

void wire_send_rows(const struct channel *channel, enum frame_type type, const void *rows,
                    size_t count)
{
    struct wire_writer writer = {.channel = channel, .type = type};
    for (size_t i = 0; i < count; i++)
        wire_add(&writer, (const char *)rows + i * schemas[type]->size);
    wire_finish(&writer);
}

/* Turns the offset in `slot` into a pointer, and gives that. */
static char *relocate(char *slot, char *heap)
{
    uintptr_t offset;
    memcpy(&offset, slot, sizeof offset);
    char *target = heap + offset;
    memcpy(slot, (const void *)&target, sizeof target);
    return target;
}

static void relocate_rows(const struct schema *schema, char *rows, size_t count, char *heap)
{
    static const struct field_list empty;
    for (const struct field *field = schema->fields; field < schema->fields + schema->field_count;
         field++) {
        for (size_t i = 0; field->type == FIELD_TEXT && i < count; i++)
            relocate(rows + i * schema->size + field->offset, heap);
        for (size_t i = 0; field->type == FIELD_LIST && i < count; i++) {
            char *slot = rows + i * schema->size + field->offset;
            struct field_list list;
            memcpy(&list, slot, sizeof list);
            if (list.count)
                relocate_rows(field->item, relocate(slot, heap), list.count, heap);
            else
                memcpy(slot, &empty, sizeof empty);
        }
    }
}

const void *wire_rows(struct frame *frame, struct arena *arena)
{
    const struct schema *schema = schemas[frame->head.type];
    size_t rows_length = frame->head.count * schema->size;
    char *rows_end = frame->payload + rows_length;
    char *heap = arena_copy(arena, rows_end, frame->head.length - rows_length, 1);
    relocate_rows(schema, frame->payload, frame->head.count, heap);
    for (char *row = frame->payload; frame->head.type == FRAME_HOLDERS && row < rows_end;
         row += schema->size)
        relocate(row + offsetof(struct holder, name), heap);
    return frame->payload;
}

void wire_send_snapshot(const struct channel *channel, const struct snapshot *snapshot)
{
    channel_send(channel, (struct frame_head){FRAME_SNAPSHOT, (uint32_t)snapshot->holder_count, 0},
                 "");
    wire_send_rows(channel, FRAME_FACTS, &snapshot->cluster, 1);
    wire_send_rows(channel, FRAME_POLICY, &snapshot->policy, 1);
    wire_send_rows(channel, FRAME_VIEWER, &snapshot->viewer, 1);
    wire_send_rows(channel, FRAME_HOLDERS, snapshot->holders, snapshot->holder_count);
    wire_send_rows(channel, FRAME_JOBS, snapshot->jobs, snapshot->job_count);
    wire_send_rows(channel, FRAME_PARTITIONS, snapshot->partitions, snapshot->partition_count);
    wire_send_rows(channel, FRAME_NODES, snapshot->nodes, snapshot->node_count);
}

static void take_holder(struct snapshot *snapshot, const struct holder *holder)
{
    name_index_put(&snapshot->holders_by_name, holder->name, (int32_t)snapshot->holder_count);
    *snapshot_add_holder(snapshot, holder->key.kind) = *holder;
}

static void take_row(struct snapshot *snapshot, enum frame_type type, const void *row)
{
    switch (type) {
    case FRAME_FACTS:
        snapshot->cluster = *(const struct cluster_facts *)row;
        break;
    case FRAME_POLICY:
        snapshot->policy = *(const struct policy *)row;
        break;
    case FRAME_VIEWER:
        snapshot->viewer = *(const struct viewer *)row;
        break;
    case FRAME_HOLDERS:
        take_holder(snapshot, row);
        break;
    case FRAME_JOBS:
        *snapshot_add_job(snapshot) = *(const struct job *)row;
        break;
    case FRAME_PARTITIONS:
        *snapshot_add_partition(snapshot) = *(const struct partition *)row;
        break;
    default:
        *snapshot_add_node(snapshot) = *(const struct node *)row;
        break;
    }
}

void wire_receive_snapshot(struct frame *frame, struct snapshot **snapshot)
{
    if (frame->head.type == FRAME_SNAPSHOT) {
        *snapshot = snapshot_new();
        name_index_reserve(&(*snapshot)->holders_by_name, frame->head.count);
        return;
    }
    const char *rows = wire_rows(frame, &(*snapshot)->arena);
    for (size_t i = 0; i < frame->head.count; i++)
        take_row(*snapshot, frame->head.type, rows + i * schemas[frame->head.type]->size);
}
