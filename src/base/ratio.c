#include "base/ratio.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* Numerators and denominators stay below this, so that multiplying one by ten cannot overflow. */
#define PART_LIMIT ((wide_int)1 << 123)

enum {
    MAX_DECIMALS = 30
};

static wide_int magnitude(wide_int value)
{
    return value < 0 ? -value : value;
}

static wide_int common_divisor(wide_int left, wide_int right)
{
    while (right > (wide_int)UINT64_MAX || (right && left > (wide_int)UINT64_MAX)) {
        const wide_int rest = left % right;
        left = right;
        right = rest;
    }
    if (!right)
        return left;
    /* Nearly all values fit 64 bits, where division is several times faster. */
    uint64_t larger = (uint64_t)left;
    uint64_t smaller = (uint64_t)right;
    while (smaller) {
        const uint64_t rest = larger % smaller;
        larger = smaller;
        smaller = rest;
    }
    return larger;
}

static bool is_in_range(wide_int part)
{
    return part > -PART_LIMIT && part < PART_LIMIT;
}

struct ratio ratio_of(wide_int numerator, wide_int denominator)
{
    if (denominator == 0 || !is_in_range(numerator) || !is_in_range(denominator))
        return RATIO_NONE;
    wide_int divisor = common_divisor(magnitude(numerator), magnitude(denominator));
    if (denominator < 0)
        divisor = -divisor;
    return divisor ? (struct ratio){numerator / divisor, denominator / divisor} : RATIO_NONE;
}

struct ratio ratio_whole(wide_int value)
{
    return is_in_range(value) ? (struct ratio){value, 1} : RATIO_NONE;
}

struct ratio ratio_from_double(double value)
{
    return fabs(value) < 1e30 ? ratio_of((wide_int)round(value * 1e6), 1000000) : RATIO_NONE;
}

bool ratio_is_valid(struct ratio value)
{
    return value.denominator != 0;
}

struct ratio ratio_add(struct ratio left, struct ratio right)
{
    if (!ratio_is_valid(left) || !ratio_is_valid(right))
        return RATIO_NONE;
    const struct ratio scale = ratio_of(left.denominator, right.denominator);
    wide_int left_part = 0;
    wide_int right_part = 0;
    wide_int sum = 0;
    wide_int denominator = 0;
    if (__builtin_mul_overflow(left.numerator, scale.denominator, &left_part) ||
        __builtin_mul_overflow(right.numerator, scale.numerator, &right_part) ||
        __builtin_add_overflow(left_part, right_part, &sum) ||
        __builtin_mul_overflow(left.denominator, scale.denominator, &denominator))
        return RATIO_NONE;
    return ratio_of(sum, denominator);
}

struct ratio ratio_negate(struct ratio value)
{
    return (struct ratio){-value.numerator, value.denominator};
}

struct ratio ratio_subtract(struct ratio left, struct ratio right)
{
    return ratio_add(left, ratio_negate(right));
}

struct ratio ratio_multiply(struct ratio left, struct ratio right)
{
    const struct ratio first = ratio_of(left.numerator, right.denominator);
    const struct ratio second = ratio_of(right.numerator, left.denominator);
    struct ratio product = RATIO_NONE;
    if (__builtin_mul_overflow(first.numerator, second.numerator, &product.numerator) ||
        __builtin_mul_overflow(first.denominator, second.denominator, &product.denominator) ||
        !is_in_range(product.numerator) || !is_in_range(product.denominator))
        return RATIO_NONE;
    return product;
}

struct ratio ratio_divide(struct ratio left, struct ratio right)
{
    return ratio_multiply(left, ratio_of(right.denominator, right.numerator));
}

int ratio_sign(struct ratio value)
{
    return ratio_is_valid(value) ? (value.numerator > 0) - (value.numerator < 0) : 0;
}

static wide_int floor_of(struct ratio value, wide_int *rest)
{
    const wide_int whole = value.numerator / value.denominator;
    *rest = value.numerator % value.denominator;
    if (*rest >= 0)
        return whole;
    *rest += value.denominator;
    return whole - 1;
}

int ratio_compare(struct ratio left, struct ratio right)
{
    if (!ratio_is_valid(left) || !ratio_is_valid(right))
        return (int)ratio_is_valid(left) - (int)ratio_is_valid(right);
    /* Compares the terms of the two continued fractions, which needs no product. */
    for (int order = 1;; order = -order) {
        wide_int left_rest = 0;
        wide_int right_rest = 0;
        const wide_int left_whole = floor_of(left, &left_rest);
        const wide_int right_whole = floor_of(right, &right_rest);
        if (left_whole != right_whole)
            return left_whole < right_whole ? -order : order;
        if (!left_rest || !right_rest)
            return order * ((left_rest != 0) - (right_rest != 0));
        left = (struct ratio){left.denominator, left_rest};
        right = (struct ratio){right.denominator, right_rest};
    }
}

static wide_int power_of_ten(int exponent)
{
    wide_int power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

/* The value in units of the last decimal. */
static bool scale_and_round(struct ratio value, int decimals, enum rounding rounding,
                            wide_int *units)
{
    if (!ratio_is_valid(value) || decimals > MAX_DECIMALS)
        return false;
    wide_int whole = magnitude(value.numerator) / value.denominator;
    wide_int rest = magnitude(value.numerator) % value.denominator;
    for (int place = 0; place < decimals; place++) {
        whole = whole * 10 + rest * 10 / value.denominator;
        rest = rest * 10 % value.denominator;
        if (!is_in_range(whole))
            return false;
    }
    const bool is_negative = value.numerator < 0;
    if (rounding == ROUND_NEAREST ? 2 * rest >= value.denominator
                                  : rest && is_negative == (rounding == ROUND_DOWN))
        whole++;
    *units = is_negative ? -whole : whole;
    return true;
}

struct ratio ratio_smaller(struct ratio left, struct ratio right)
{
    return ratio_compare(left, right) < 0 ? left : right;
}

struct ratio ratio_larger(struct ratio left, struct ratio right)
{
    return ratio_compare(left, right) > 0 ? left : right;
}

struct ratio ratio_round(struct ratio value, int decimals, enum rounding rounding)
{
    wide_int units = 0;
    return scale_and_round(value, decimals, rounding, &units)
               ? ratio_of(units, power_of_ten(decimals))
               : RATIO_NONE;
}

bool ratio_to_count(struct ratio value, enum rounding rounding, uint64_t *count)
{
    wide_int units = 0;
    if (value.numerator < 0 || !scale_and_round(value, 0, rounding, &units) ||
        units > (wide_int)UINT64_MAX)
        return false;
    *count = (uint64_t)units;
    return true;
}

double ratio_to_double(struct ratio value)
{
    return ratio_is_valid(value) ? (double)value.numerator / (double)value.denominator
                                 : (double)NAN;
}

/* Moves `cursor` past the decimal and the spaces around it. */
static struct ratio take_decimal(const char **cursor)
{
    const char *text = *cursor + strspn(*cursor, " \t");
    wide_int numerator = 0;
    wide_int denominator = 1;
    bool has_digit = false;
    for (bool past_point = false; isdigit((unsigned char)*text) || (*text == '.' && !past_point);
         text++) {
        if (*text == '.') {
            past_point = true;
            continue;
        }
        has_digit = true;
        numerator = numerator * 10 + (*text - '0');
        denominator *= past_point ? 10 : 1;
        if (!is_in_range(numerator) || !is_in_range(denominator))
            return RATIO_NONE;
    }
    *cursor = text + strspn(text, " \t");
    return has_digit ? ratio_of(numerator, denominator) : RATIO_NONE;
}

bool ratio_parse(const char *text, struct ratio *value)
{
    struct ratio parsed = take_decimal(&text);
    if (*text == '/') {
        text++;
        parsed = ratio_divide(parsed, take_decimal(&text));
    }
    if (*text || !ratio_is_valid(parsed))
        return false;
    *value = parsed;
    return true;
}

static int take_last_digit(wide_int *units)
{
    if (*units > (wide_int)UINT64_MAX) {
        const int digit = (int)(*units % 10);
        *units /= 10;
        return digit;
    }
    const uint64_t narrow = (uint64_t)*units;
    *units = narrow / 10;
    return (int)(narrow % 10);
}

static struct short_text format_decimal(struct ratio value, int decimals, bool grouped)
{
    struct short_text result = {""};
    wide_int units = 0;
    if (!scale_and_round(value, decimals, ROUND_NEAREST, &units))
        return result;
    const bool is_negative = units < 0;
    units = magnitude(units);
    char *const end = result.text + sizeof result.text - 1;
    char *start = end;
    for (int place = -decimals; units || place <= 0; place++) {
        if (place == 0 && decimals > 0)
            *--start = '.';
        else if (grouped && place > 0 && place % 3 == 0)
            *--start = ',';
        *--start = (char)('0' + take_last_digit(&units));
    }
    if (is_negative)
        *--start = '-';
    memmove(result.text, start, (size_t)(end - start) + 1);
    return result;
}

struct short_text ratio_text(struct ratio value, int decimals)
{
    return format_decimal(value, decimals, false);
}

struct short_text ratio_text_grouped(struct ratio value, int decimals)
{
    return format_decimal(value, decimals, true);
}

/* The fewest decimals from `least` on that write the value exactly, or else `most`. */
static int decimals_needed(struct ratio value, int least, int most)
{
    while (least < most && ratio_is_valid(value) && power_of_ten(least) % value.denominator != 0)
        least++;
    return least;
}

struct short_text ratio_text_trimmed(struct ratio value, int min_decimals, int max_decimals)
{
    const struct ratio rounded = ratio_round(value, max_decimals, ROUND_NEAREST);
    return ratio_text(rounded, decimals_needed(rounded, min_decimals, max_decimals));
}

struct short_text ratio_text_exact(struct ratio value)
{
    const int decimals = decimals_needed(value, 0, MAX_DECIMALS);
    const struct short_text decimal = ratio_text(value, decimals);
    if (!ratio_is_valid(value) || (decimals < MAX_DECIMALS && *decimal.text))
        return decimal;
    return text_short("%s/%s", ratio_text(ratio_whole(value.numerator), 0).text,
                      ratio_text(ratio_whole(value.denominator), 0).text);
}
