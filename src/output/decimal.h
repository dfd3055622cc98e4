/* A figure in fixed point, for listings too long to spell through ratios. */
#ifndef BUDGETTOP_OUTPUT_DECIMAL_H
#define BUDGETTOP_OUTPUT_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>

struct decimal {
    uint64_t digits;
    int decimals;    /* how many of the digits follow the point; 9 at most */
    bool is_grouped; /* with commas between thousands */
    char before;     /* a sign or a mark in ASCII; 0 for none */
    char after;
};

#endif
