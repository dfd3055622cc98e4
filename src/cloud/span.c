#include "cloud/span.h"

#include <limits.h>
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

/* Appends the leading digits of `rest` to `value`, and gives how many there were. */
static inline size_t take_digits(struct span *rest, uint64_t *value)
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

/* 0 for a letter that is no unit. */
static uint64_t suffix_factor(char suffix)
{
    static const uint8_t powers[UCHAR_MAX + 1] = {
        ['K'] = 1, ['M'] = 2, ['G'] = 3, ['T'] = 4, ['P'] = 5,
        ['k'] = 1, ['m'] = 2, ['g'] = 3, ['t'] = 4, ['p'] = 5,
    };
    unsigned power = powers[(unsigned char)suffix];
    return power > 0 ? UINT64_C(1) << (10 * power) : 0;
}

/* `rest` follows the `digits` of `value`: a point, the decimals and perhaps a suffix. */
static bool scale_fraction(struct span rest, uint64_t value, size_t digits, uint64_t bare_factor,
                           uint64_t *result)
{
    rest = span_after(rest, 1);
    size_t decimals = take_digits(&rest, &value);
    if (digits + decimals > MAX_DIGITS || rest.length > 1)
        return false;
    uint64_t factor = rest.length == 1 ? suffix_factor(rest.start[0]) : bare_factor;
    uint64_t divisor = 1;
    for (size_t i = 0; i < decimals; i++)
        divisor *= 10;
    wide_int scaled = ((wide_int)value * factor + divisor - 1) / divisor;
    *result = (uint64_t)scaled;
    return factor != 0 && scaled <= INT64_MAX;
}

/* A decimal number times its suffix, or times `bare_factor`, rounded up. */
static inline bool scaled_number(struct span text, uint64_t bare_factor, uint64_t *result)
{
    uint64_t value = 0;
    size_t digits = take_digits(&text, &value);
    if (digits == 0 || digits > MAX_DIGITS)
        return false;
    if (text.length > 0 && text.start[0] == '.')
        return scale_fraction(text, value, digits, bare_factor, result);
    uint64_t factor = text.length > 0 ? suffix_factor(text.start[0]) : bare_factor;
    return text.length <= 1 && factor != 0 && !__builtin_mul_overflow(value, factor, result) &&
           *result <= INT64_MAX;
}

bool span_to_count(struct span text, uint64_t *count)
{
    struct span rest = text;
    *count = 0;
    size_t digits = take_digits(&rest, count);
    if (rest.length == 0)
        return digits > 0 && digits <= MAX_DIGITS;
    /* Only an abbreviation has a fraction that is not zero. */
    uint64_t fraction = 0;
    if (span_skip(&rest, ".") && take_digits(&rest, &fraction) > 0 && rest.length == 0 &&
        fraction != 0)
        return false;
    return scaled_number(text, 1, count);
}

bool span_to_kb(struct span text, uint64_t bare_bytes, uint64_t *kb)
{
    uint64_t bytes = 0;
    if (!scaled_number(text, bare_bytes, &bytes))
        return false;
    *kb = (bytes + KILO - 1) / KILO;
    return true;
}

static inline bool take_duration_part(struct span *rest, uint64_t *part)
{
    *part = 0;
    size_t digits = take_digits(rest, part);
    return digits > 0 && digits <= MAX_DURATION_DIGITS;
}

/* 100 or more unless they are two digits. */
static inline unsigned two_digits(const char *text)
{
    const unsigned tens = (unsigned char)(text[0] - '0');
    const unsigned ones = (unsigned char)(text[1] - '0');
    return ones < 10 ? tens * 10 + ones : 100;
}

/* The form that nearly every duration has. */
static bool read_clock_time(struct span text, uint64_t *seconds)
{
    if (text.length != strlen("HH:MM:SS") || text.start[2] != ':' || text.start[5] != ':')
        return false;
    const unsigned hour = two_digits(text.start);
    const unsigned minute = two_digits(text.start + 3);
    const unsigned second = two_digits(text.start + 6);
    *seconds = ((uint64_t)hour * MINUTE_SECONDS + minute) * MINUTE_SECONDS + second;
    return hour < 100 && minute < MINUTE_SECONDS && second < MINUTE_SECONDS;
}

bool span_to_seconds(struct span text, uint64_t *seconds)
{
    if (read_clock_time(text, seconds))
        return true;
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
