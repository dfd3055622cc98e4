/* A piece of a larger text, not copied or terminated, and parsers for sacct's numbers. */
#ifndef BUDGETTOP_CLOUD_SPAN_H
#define BUDGETTOP_CLOUD_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define KILO UINT64_C(1024)

struct span {
    const char *start;
    size_t length;
};

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

static inline struct span span_after(struct span text, size_t skipped)
{
    return (struct span){text.start + skipped, text.length - skipped};
}

static inline bool span_starts_with(struct span text, const char *start)
{
    return text.length >= strlen(start) && memcmp(text.start, start, strlen(start)) == 0;
}

static inline bool span_is(struct span text, const char *word)
{
    return text.length == strlen(word) && span_starts_with(text, word);
}

/* Removes `start` from the text, if that begins with it. */
static inline bool span_skip(struct span *text, const char *start)
{
    if (!span_starts_with(*text, start))
        return false;
    *text = span_after(*text, strlen(start));
    return true;
}

/* Whether sacct cut the cell to fit its column. */
static inline bool span_is_cut(struct span text)
{
    return text.length > 0 && text.start[text.length - 1] == '+';
}

/* Returns the text before the first `separator`, and removes both from `rest`. */
static inline struct span span_take(struct span *rest, char separator)
{
    const char *found = rest->length > 0 ? memchr(rest->start, separator, rest->length) : NULL;
    size_t length = found ? (size_t)(found - rest->start) : rest->length;
    struct span taken = {rest->start, length};
    *rest = span_after(*rest, length < rest->length ? length + 1 : length);
    return taken;
}

/* Without the spaces, and then the double quotes, around it. */
struct span span_trim(struct span text);
bool span_is_caseless(struct span text, const char *word);

/* These return false on bad input. */

/* "16", or "2K" as sacct abbreviates 2048. */
bool span_to_count(struct span text, uint64_t *count);
/* "8005K", "1.50G", in KB rounded up. A bare number counts `bare_bytes` each. */
bool span_to_kb(struct span text, uint64_t bare_bytes, uint64_t *kb);
/* [D-][HH:]MM:SS */
bool span_to_seconds(struct span text, uint64_t *seconds);

#endif
