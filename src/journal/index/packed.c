#include "journal/index/packed.h"

#include <string.h>

#include "journal/checksum.h"

__extension__ typedef unsigned __int128 wide_count;

/* A number is written seven bits to a byte, lowest first; the top bit says that more follow. */
enum {
    DIGIT_BITS = 7,
    MORE_DIGITS = 1 << DIGIT_BITS,
    WIDE_BITS = 128,
    MOST_DIGITS = WIDE_BITS / DIGIT_BITS + 1,
};

/* As in JSON: sums of such times cannot overflow. */
#define LARGEST_INT64 INT64_C(999999999999999)
#define LARGEST_WIDE (~(wide_count)0 >> 1)

static void add_count(struct buffer *bytes, wide_count count)
{
    char *next = buffer_room(bytes, MOST_DIGITS);
    for (; count >= MORE_DIGITS; count >>= DIGIT_BITS)
        *next++ = (char)(count | MORE_DIGITS);
    *next++ = (char)count;
    buffer_keep(bytes, next);
}

/* The sign is the lowest bit. */
static void add_signed(struct buffer *bytes, wide_int value)
{
    add_count(bytes, value < 0 ? -(wide_count)value << 1 | 1 : (wide_count)value << 1);
}

static void add_field(struct buffer *bytes, const struct field *field, const void *row)
{
    const void *value = schema_field_in(field, row);
    if (field->type == FIELD_TEXT) {
        const char *text = *(const char *const *)value;
        buffer_add(bytes, text, strlen(text) + 1);
    } else if (field->type == FIELD_BOOL) {
        add_count(bytes, *(const bool *)value);
    } else if (field->type == FIELD_ENUM || field->type == FIELD_UINT32) {
        add_count(bytes, *(const uint32_t *)value);
    } else if (field->type == FIELD_INT64) {
        add_signed(bytes, *(const int64_t *)value);
    } else if (field->type == FIELD_UINT64 || field->type == FIELD_DOUBLE) {
        uint64_t bits = 0;
        memcpy(&bits, value, sizeof bits);
        add_count(bytes, (uint64_t)(bits + 1)); /* so that UNLIMITED is short */
    } else if (field->type == FIELD_RATIO) {
        add_signed(bytes, ((const struct ratio *)value)->numerator);
        add_count(bytes, (wide_count)((const struct ratio *)value)->denominator);
    } else if (field->type == FIELD_LIST) {
        const struct field_list list = schema_field_list(field, row);
        add_count(bytes, list.count);
        for (size_t i = 0; i < list.count; i++)
            packed_add(bytes, field->item, schema_row_at(field->item, list.items, i));
    }
}

void packed_add(struct buffer *bytes, const struct schema *schema, const void *row)
{
    for (size_t i = 0; i < schema->field_count; i++)
        add_field(bytes, &schema->fields[i], row);
}

/* After a fault, it gives zeros and empty texts. */
struct unpacker {
    const unsigned char *next;
    const unsigned char *end;
    struct arena *arena;
    bool has_fault;
};

static wide_count note_fault(struct unpacker *from)
{
    from->has_fault = true;
    from->next = from->end;
    return 0;
}

static wide_count take_count(struct unpacker *from, wide_count largest)
{
    wide_count count = 0;
    for (int shift = 0; shift < WIDE_BITS && from->next < from->end; shift += DIGIT_BITS) {
        const unsigned digit = *from->next++;
        count |= (wide_count)(digit % MORE_DIGITS) << shift;
        if (digit < MORE_DIGITS)
            return count <= largest ? count : note_fault(from);
    }
    return note_fault(from);
}

static wide_int take_signed(struct unpacker *from, wide_count largest)
{
    const wide_count count = take_count(from, largest << 1 | 1);
    return count & 1 ? -(wide_int)(count >> 1) : (wide_int)(count >> 1);
}

static const char *take_text(struct unpacker *from)
{
    const char *text = (const char *)from->next;
    const unsigned char *end = memchr(text, '\0', (size_t)(from->end - from->next));
    if (!end) {
        note_fault(from);
        return "";
    }
    from->next = end + 1;
    return arena_text(from->arena, text);
}

static uint32_t take_word(struct unpacker *from, const char *const *words)
{
    uint32_t last = 0;
    while (words[last + 1])
        last++;
    return (uint32_t)take_count(from, last);
}

static void take_row(struct unpacker *from, const struct schema *schema, void *row);

/* Each field takes a byte at least, which bounds what a false count can allocate. */
static struct field_list take_list(struct unpacker *from, const struct schema *item)
{
    const size_t count =
        (size_t)take_count(from, (size_t)(from->end - from->next) / item->field_count);
    char *rows = count > 0 ? arena_new(from->arena, count, item->size) : NULL;
    for (size_t i = 0; i < count; i++)
        take_row(from, item, rows + i * item->size);
    return (struct field_list){rows, count};
}

static void take_field(struct unpacker *from, const struct field *field, void *value)
{
    if (field->type == FIELD_TEXT) {
        *(const char **)value = take_text(from);
    } else if (field->type == FIELD_BOOL) {
        *(bool *)value = take_count(from, 1);
    } else if (field->type == FIELD_ENUM) {
        *(uint32_t *)value = take_word(from, field->words);
    } else if (field->type == FIELD_UINT32) {
        *(uint32_t *)value = (uint32_t)take_count(from, UINT32_MAX);
    } else if (field->type == FIELD_INT64) {
        *(int64_t *)value = (int64_t)take_signed(from, LARGEST_INT64);
    } else if (field->type == FIELD_UINT64 || field->type == FIELD_DOUBLE) {
        const uint64_t bits = (uint64_t)take_count(from, UINT64_MAX) - 1;
        memcpy(value, &bits, sizeof bits);
    } else if (field->type == FIELD_RATIO) {
        ((struct ratio *)value)->numerator = take_signed(from, LARGEST_WIDE);
        ((struct ratio *)value)->denominator = (wide_int)take_count(from, LARGEST_WIDE);
    } else if (field->type == FIELD_LIST) {
        const struct field_list list = take_list(from, field->item);
        memcpy(value, &list, sizeof list);
    }
}

static void take_row(struct unpacker *from, const struct schema *schema, void *row)
{
    for (size_t i = 0; i < schema->field_count; i++)
        take_field(from, &schema->fields[i], (char *)row + schema->fields[i].offset);
}

bool packed_read(const void *bytes, size_t length, const struct schema *schema, void *row,
                 struct arena *arena)
{
    if (length == 0)
        return false;
    struct unpacker from = {bytes, (const unsigned char *)bytes + length, arena, false};
    take_row(&from, schema, schema_clear(schema, row));
    return !from.has_fault && from.next == from.end;
}

bool packed_read_rows(const void *bytes, size_t length, const struct schema *schema,
                      struct field_list *rows, struct arena *arena)
{
    struct unpacker from = {bytes, (const unsigned char *)bytes + length, arena, false};
    struct buffer found = {0};
    for (*rows = (struct field_list){0}; from.next < from.end; rows->count++) {
        char *row = buffer_room(&found, schema->size);
        take_row(&from, schema, schema_clear(schema, row));
        buffer_keep(&found, row + schema->size);
    }
    rows->items = found.bytes;
    return !from.has_fault;
}

uint64_t packed_layout(uint64_t sum, const struct schema *schema)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        sum = checksum_add_number(checksum_add_text(sum, field->name), field->type);
        for (size_t word = 0; field->words && field->words[word]; word++)
            sum = checksum_add_text(sum, field->words[word]);
        if (field->item)
            sum = packed_layout(sum, field->item);
    }
    return sum;
}
