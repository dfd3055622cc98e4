#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    SMALLEST_CAPACITY = 64
};

static void make_room(struct buffer *buffer, size_t more)
{
    const size_t needed = buffer->length + more + 1;
    if (buffer->bytes && needed <= buffer->capacity)
        return;
    const size_t doubled = buffer->capacity ? 2 * buffer->capacity : SMALLEST_CAPACITY;
    buffer->capacity = needed > doubled ? needed : doubled;
    buffer->bytes = memory_resize(buffer->bytes, buffer->capacity, 1);
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
    make_room(buffer, length);
    if (length)
        memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
    buffer->bytes[buffer->length] = '\0';
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_char(struct buffer *buffer, char byte)
{
    buffer_add(buffer, &byte, 1);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    char *text = NULL;
    va_list values;
    va_start(values, format);
    const int length = vasprintf(&text, format, values);
    va_end(values);
    text = memory_require(length < 0 ? NULL : text);
    buffer_add(buffer, text, (size_t)length);
    free(text);
}

void buffer_separate(struct buffer *buffer, const char *separator)
{
    if (buffer->length)
        buffer_add_text(buffer, separator);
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
