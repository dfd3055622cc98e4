/* Growing bytes or text. A zeroed buffer is empty; its owner calls buffer_free or buffer_take. */
#ifndef BUDGETTOP_BASE_BUFFER_H
#define BUDGETTOP_BASE_BUFFER_H

#include <stddef.h>

#include "base/error.h"

struct buffer {
    char *bytes; /* NULL until the first addition, then always terminated */
    size_t length;
    size_t capacity;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char byte);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* To write in place: buffer_room reserves `length` bytes; buffer_keep accepts them up to `end`. */
char *buffer_room(struct buffer *buffer, size_t length);
void buffer_keep(struct buffer *buffer, char *end);
/* Adds `separator` unless the buffer is empty: for building lists. */
void buffer_separate(struct buffer *buffer, const char *separator);
/* Adds `item` to a comma-separated list, unless it is "" or is there in any letter case. */
void buffer_list_once(struct buffer *list, const char *item);
/* Never NULL. */
const char *buffer_text(const struct buffer *buffer);
void buffer_truncate(struct buffer *buffer, size_t length);
/* Drops the first `length` bytes. */
void buffer_consume(struct buffer *buffer, size_t length);
/* Hands the text to the caller, who frees it, and empties the buffer. Never NULL. */
char *buffer_take(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

#endif
