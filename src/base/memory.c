#include "base/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_ARRAY = 4,
    ARENA_ALIGNMENT = 16,
    FIRST_CHUNK_BYTES = 4096,
    LARGEST_CHUNK_BYTES = 256 * 1024,
};

struct arena_chunk {
    struct arena_chunk *older;
    size_t used;
    size_t capacity;
    _Alignas(ARENA_ALIGNMENT) char bytes[];
};

static void (*exhaustion_handler)(void) = abort;

void memory_on_exhaustion(void (*handler)(void))
{
    exhaustion_handler = handler;
}

static _Noreturn void out_of_memory(void)
{
    exhaustion_handler();
    abort();
}

void *memory_require(void *block)
{
    if (!block)
        out_of_memory();
    return block;
}

/* Never 0, for which an allocator may return NULL. */
static size_t total_bytes(size_t count, size_t size)
{
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total) || total > PTRDIFF_MAX)
        out_of_memory();
    return total ? total : 1;
}

void *memory_new(size_t count, size_t size)
{
    return memory_require(calloc(1, total_bytes(count, size)));
}

void *memory_resize(void *block, size_t count, size_t size)
{
    return memory_require(realloc(block, total_bytes(count, size)));
}

char *memory_copy_text(const char *text)
{
    return memory_require(strdup(text));
}

char *memory_format_list(const char *format, va_list values)
{
    char *text = NULL;
    if (vasprintf(&text, format, values) < 0)
        out_of_memory();
    return text;
}

char *memory_format(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = memory_format_list(format, values);
    va_end(values);
    return text;
}

void *memory_grow(void *items, size_t count, size_t size)
{
    if (count == 0)
        items = memory_resize(items, SMALLEST_ARRAY, size);
    else if (count >= SMALLEST_ARRAY && (count & (count - 1)) == 0)
        items = memory_resize(items, 2 * count, size);
    memset((char *)items + count * size, 0, size);
    return items;
}

static void *arena_take(struct arena *arena, size_t bytes, size_t alignment)
{
    struct arena_chunk *chunk = arena->newest;
    size_t start = chunk ? (chunk->used + alignment - 1) & ~(alignment - 1) : 0;
    if (!chunk || start + bytes > chunk->capacity) {
        size_t capacity = chunk ? 2 * chunk->capacity : FIRST_CHUNK_BYTES;
        if (capacity > LARGEST_CHUNK_BYTES)
            capacity = LARGEST_CHUNK_BYTES;
        if (capacity < bytes)
            capacity = bytes;
        chunk = memory_new(1, sizeof *chunk + capacity);
        chunk->older = arena->newest;
        chunk->capacity = capacity;
        arena->newest = chunk;
        start = 0;
    }
    chunk->used = start + bytes;
    return chunk->bytes + start;
}

void *arena_new(struct arena *arena, size_t count, size_t size)
{
    return arena_take(arena, total_bytes(count, size), ARENA_ALIGNMENT);
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = arena_new(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

const char *arena_text(struct arena *arena, const char *text)
{
    if (!text || !*text)
        return "";
    const size_t bytes = strlen(text) + 1;
    return memcpy(arena_take(arena, bytes, 1), text, bytes);
}

const char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = memory_format_list(format, values);
    va_end(values);
    const char *copy = arena_text(arena, text);
    free(text);
    return copy;
}

void arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct arena_chunk *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
}
