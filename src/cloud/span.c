#include "cloud/span.h"

#include <ctype.h>
#include <strings.h>

#include "base/clock.h"
#include "base/ratio.h"

enum {
    MAX_DIGITS = 18, /* which cannot overflow */
    MAX_DURATION_DIGITS = 9,
};

struct span span_trim(struct span text)
{
    while (text.length > 0 && text.start[0] == ' ')
        text = span_after(text, 1);
    while (text.length > 0 && text.start[text.length - 1] == ' ')
        text.length--;
    if (text.length >= 2 && text.start[0] == '"' && text.start[text.length - 1] == '"')
        return (struct span){text.start + 1, text.length - 2};
    return text;
}

bool span_is_caseless(struct span text, const char *word)
{
    return text.length == strlen(word) && strncasecmp(text.start, word, text.length) == 0;
}

/* Appends the leading digits of `rest` to `value`, and returns how many there were. */
static size_t take_digits(struct span *rest, uint64_t *value)
{
    size_t count = 0;
    uint64_t sum = *value;
    for (; count < rest->length && count <= MAX_DIGITS; count++) {
        unsigned digit = (unsigned)(rest->start[count] - '0');
        if (digit > 9)
            break;
        sum = sum * 10 + digit;
    }
    *value = sum;
    *rest = span_after(*rest, count);
    return count;
}

/* 1024 for K, 1024 * 1024 for M, and so on; 0 for a letter that is no unit. */
static uint64_t suffix_factor(char suffix)
{
    static const char units[] = {'K', 'M', 'G', 'T', 'P'};
    const char *unit = memchr(units, toupper((unsigned char)suffix), sizeof units);
    return unit ? UINT64_C(1) << (10 * (unit - units + 1)) : 0;
}

/* A decimal number times its suffix, or times `bare_factor` if it has none, rounded up. */
static bool scaled_number(struct span text, uint64_t bare_factor, uint64_t *result)
{
    uint64_t value = 0;
    const size_t digits = take_digits(&text, &value);
    const size_t decimals = span_skip(&text, ".") ? take_digits(&text, &value) : 0;
    const uint64_t factor = text.length > 0 ? suffix_factor(text.start[0]) : bare_factor;
    if (digits == 0 || digits + decimals > MAX_DIGITS || text.length > 1 || factor == 0)
        return false;
    wide_int scaled = (wide_int)value * factor;
    for (size_t i = 0; i < decimals; i++)
        scaled = (scaled + 9) / 10;
    *result = (uint64_t)scaled;
    return scaled <= INT64_MAX;
}

bool span_to_count(struct span text, uint64_t *count)
{
    /* Only an abbreviation, such as 1.50K, has a fraction that is not zero. */
    struct span rest = text;
    uint64_t fraction = 0;
    span_take(&rest, '.');
    take_digits(&rest, &fraction);
    return (fraction == 0 || rest.length > 0) && scaled_number(text, 1, count);
}

bool span_to_kb(struct span text, uint64_t bare_bytes, uint64_t *kb)
{
    uint64_t bytes = 0;
    if (!scaled_number(text, bare_bytes, &bytes))
        return false;
    *kb = (bytes + KILO - 1) / KILO;
    return true;
}

static bool take_duration_part(struct span *rest, uint64_t *part)
{
    *part = 0;
    size_t digits = take_digits(rest, part);
    return digits > 0 && digits <= MAX_DURATION_DIGITS;
}

bool span_to_seconds(struct span text, uint64_t *seconds)
{
    uint64_t days = 0;
    uint64_t total = 0;
    if (!take_duration_part(&text, &total))
        return false;
    bool has_days = span_skip(&text, "-");
    if (has_days) {
        days = total;
        if (!take_duration_part(&text, &total))
            return false;
    }
    int colons = 0;
    for (; colons < 2 && span_skip(&text, ":"); colons++) {
        uint64_t part = 0;
        if (!take_duration_part(&text, &part) || part >= MINUTE_SECONDS)
            return false;
        total = total * MINUTE_SECONDS + part;
    }
    *seconds = days * DAY_SECONDS + total;
    return text.length == 0 && colons >= (has_days ? 2 : 1);
}
