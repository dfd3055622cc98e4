/*
 * Exact fractions, for money and prices. Overflow and division by zero give an invalid ratio, which
 * every later operation passes on, so one check at the end of a calculation is enough.
 */
#ifndef BUDGETTOP_BASE_RATIO_H
#define BUDGETTOP_BASE_RATIO_H

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

__extension__ typedef __int128 wide_int;

/* In lowest terms. A zeroed ratio is invalid: it stands for "no figure". */
struct ratio {
    wide_int numerator;
    wide_int denominator; /* positive; 0 if invalid */
};

#define RATIO_NONE ((struct ratio){0, 0})

enum rounding {
    ROUND_NEAREST, /* halves away from zero */
    ROUND_DOWN,    /* towards minus infinity */
    ROUND_UP,      /* towards plus infinity */
};

struct ratio ratio_of(wide_int numerator, wide_int denominator);
struct ratio ratio_whole(wide_int value);
/* To six decimals: for estimates, never for a figure that Slurm holds. */
struct ratio ratio_from_double(double value);

bool ratio_is_valid(struct ratio value);
struct ratio ratio_add(struct ratio left, struct ratio right);
struct ratio ratio_subtract(struct ratio left, struct ratio right);
struct ratio ratio_multiply(struct ratio left, struct ratio right);
struct ratio ratio_divide(struct ratio left, struct ratio right);
struct ratio ratio_negate(struct ratio value);
/* -1, 0 or 1; 0 if invalid. */
int ratio_sign(struct ratio value);
/* -1, 0 or 1, without overflow. An invalid ratio is below every valid one. */
int ratio_compare(struct ratio left, struct ratio right);

struct ratio ratio_smaller(struct ratio left, struct ratio right);
struct ratio ratio_larger(struct ratio left, struct ratio right);

struct ratio ratio_round(struct ratio value, int decimals, enum rounding rounding);
/* False if the value is invalid, negative or too large. */
bool ratio_to_count(struct ratio value, enum rounding rounding, uint64_t *count);
/* NAN if invalid. */
double ratio_to_double(struct ratio value);

/* A plain decimal ("12", "0.0960000", ".5") with no sign or exponent, or two joined by "/". */
bool ratio_parse(const char *text, struct ratio *value);
/* "-1234.50", rounded to nearest; "" if invalid. */
struct short_text ratio_text(struct ratio value, int decimals);
/* The same with thousands separated: "-1,234.50". */
struct short_text ratio_text_grouped(struct ratio value, int decimals);
/* With no trailing zeros past `min_decimals`, and at most `max_decimals`. */
struct short_text ratio_text_trimmed(struct ratio value, int min_decimals, int max_decimals);
/* "0.0943", or "1/3" if no decimal is exact. ratio_parse reads it back unless it is negative. */
struct short_text ratio_text_exact(struct ratio value);

#endif
