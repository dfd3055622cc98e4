#include "rules/billing/hostlist.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAME_MAX_BYTES = 255,
    NUMBER_MAX_DIGITS = 9,
};

struct walk {
    host_visitor visit;
    void *context;
    size_t count;
    char name[NAME_MAX_BYTES + NUMBER_MAX_DIGITS + 1];
};

struct range {
    unsigned long first;
    unsigned long last;
    int digits; /* "01-12" keeps its zeros */
};

static const char *read_number(const char *text, unsigned long *number)
{
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > NUMBER_MAX_DIGITS)
        return NULL;
    *number = strtoul(text, NULL, 10);
    return text + digits;
}

/* Gives the "," or "]" after the range, or NULL. */
static const char *read_range(const char *text, struct range *range)
{
    const char *end = read_number(text, &range->first);
    if (!end)
        return NULL;
    range->digits = (int)(end - text);
    range->last = range->first;
    if (*end == '-')
        end = read_number(end + 1, &range->last);
    return end && range->last >= range->first && (*end == ',' || *end == ']') ? end : NULL;
}

/* Appends the pattern from `text` up to `end` to the `length` bytes of the name so far. */
static enum status expand(struct walk *walk, size_t length, const char *text, const char *end,
                          struct error *error)
{
    for (; text < end && *text != '[' && length <= NAME_MAX_BYTES; text++) {
        if (*text == ']')
            return fail(error, "a host list has a ']' with no '['");
        walk->name[length++] = *text;
    }
    if (length > NAME_MAX_BYTES)
        return fail(error, "a host's name is longer than %d bytes", NAME_MAX_BYTES);
    if (text == end) {
        if (++walk->count > HOSTLIST_MAX_HOSTS)
            return fail(error, "a host list has more than %d hosts", HOSTLIST_MAX_HOSTS);
        walk->name[length] = '\0';
        return walk->visit(walk->context, walk->name, error);
    }
    const char *close = memchr(text, ']', (size_t)(end - text));
    if (!close)
        return fail(error, "a host list has a '[' with no ']'");
    while (text < close) {
        struct range range;
        const char *next = read_range(text + 1, &range);
        if (!next)
            return fail(error, "bad range of hosts '%.*s'", (int)(close - text - 1), text + 1);
        for (unsigned long number = range.first; number <= range.last; number++) {
            int added = snprintf(walk->name + length, sizeof walk->name - length, "%0*lu",
                                 range.digits, number);
            if (expand(walk, length + (size_t)added, close + 1, end, error) != STATUS_OK)
                return STATUS_FAILED;
        }
        text = next;
    }
    return STATUS_OK;
}

static const char *pattern_end(const char *text)
{
    int depth = 0;
    for (; *text && (depth > 0 || (*text != ',' && !isspace((unsigned char)*text))); text++)
        depth += (*text == '[') - (*text == ']');
    return text;
}

enum status hostlist_each(const char *list, host_visitor visit, void *context, struct error *error)
{
    struct walk walk = {.visit = visit, .context = context};
    while (*list) {
        const char *end = pattern_end(list);
        if (end > list && expand(&walk, 0, list, end, error) != STATUS_OK)
            return STATUS_FAILED;
        list = *end ? end + 1 : end;
    }
    return STATUS_OK;
}
