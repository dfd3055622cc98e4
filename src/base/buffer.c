#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    SMALLEST_CAPACITY = 64
};

char *buffer_room(struct buffer *buffer, size_t length)
{
    const size_t needed = buffer->length + length + 1;
    if (!buffer->bytes || needed > buffer->capacity) {
        const size_t doubled = buffer->capacity ? 2 * buffer->capacity : SMALLEST_CAPACITY;
        buffer->capacity = needed > doubled ? needed : doubled;
        buffer->bytes = memory_resize(buffer->bytes, buffer->capacity, 1);
    }
    return buffer->bytes + buffer->length;
}

void buffer_keep(struct buffer *buffer, char *end)
{
    *end = '\0';
    buffer->length = (size_t)(end - buffer->bytes);
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
    char *room = buffer_room(buffer, length);
    if (length)
        memcpy(room, bytes, length);
    buffer_keep(buffer, room + length);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_char(struct buffer *buffer, char byte)
{
    char *room = buffer_room(buffer, 1);
    *room = byte;
    buffer_keep(buffer, room + 1);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = memory_format_list(format, values);
    va_end(values);
    buffer_add_text(buffer, text);
    free(text);
}

void buffer_separate(struct buffer *buffer, const char *separator)
{
    if (buffer->length)
        buffer_add_text(buffer, separator);
}

void buffer_list_once(struct buffer *list, const char *item)
{
    if (!*item || text_list_has(buffer_text(list), item))
        return;
    buffer_separate(list, ",");
    buffer_add_text(list, item);
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->bytes ? buffer->bytes : "";
}

void buffer_truncate(struct buffer *buffer, size_t length)
{
    if (length >= buffer->length)
        return;
    buffer->length = length;
    buffer->bytes[length] = '\0';
}

void buffer_consume(struct buffer *buffer, size_t length)
{
    const size_t kept = length < buffer->length ? buffer->length - length : 0;
    if (kept)
        memmove(buffer->bytes, buffer->bytes + length, kept);
    buffer_truncate(buffer, kept);
}

char *buffer_take(struct buffer *buffer)
{
    char *text = buffer->bytes ? buffer->bytes : memory_copy_text("");
    *buffer = (struct buffer){0};
    return text;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}
