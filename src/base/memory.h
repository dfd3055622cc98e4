/* Allocation that does not return failure. The caller frees with free(), or the whole arena. */
#ifndef BUDGETTOP_BASE_MEMORY_H
#define BUDGETTOP_BASE_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

#include "base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define NEVER_NULL __attribute__((returns_nonnull))

/* `handler` is called when memory runs out, and must not return. Without one, abort() is. */
void memory_on_exhaustion(void (*handler)(void));
/* For the result of a library's allocator: returns `block` unless it is NULL. */
void *memory_require(void *block) NEVER_NULL;

/* Zeroed. */
void *memory_new(size_t count, size_t size) NEVER_NULL;
void *memory_resize(void *block, size_t count, size_t size) NEVER_NULL;
char *memory_copy_text(const char *text) NEVER_NULL;
char *memory_format(const char *format, ...) PRINTF_LIKE(1, 2) NEVER_NULL;
char *memory_format_list(const char *format, va_list values) PRINTF_LIKE(1, 0) NEVER_NULL;

/*
 * Makes room for item number `count` and zeroes it. The capacity follows from the count, so an
 * array that is appended to must have been allocated by this call alone. Its count may be lowered.
 */
void *memory_grow(void *items, size_t count, size_t size) NEVER_NULL;

/* Appends a zeroed item and gives its address, which the next append invalidates. */
#define APPEND(items, count) \
    ((items) = memory_grow((items), (count), sizeof *(items)), &(items)[(count)++])

/* Many small blocks with one lifetime. A zeroed arena is ready for use. */
struct arena {
    struct arena_chunk *newest;
};

/* Zeroed, and aligned for integers, doubles and pointers. */
void *arena_new(struct arena *arena, size_t count, size_t size) NEVER_NULL;
void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size) NEVER_NULL;
/* NULL is copied as "". */
const char *arena_text(struct arena *arena, const char *text) NEVER_NULL;
const char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3) NEVER_NULL;
/* Leaves the arena empty and usable. */
void arena_free(struct arena *arena);

#endif
