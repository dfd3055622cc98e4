/* Small arithmetic on whole numbers: counts of rows, CPUs or MB, and signed ones for time. */
#ifndef BUDGETTOP_BASE_COUNTS_H
#define BUDGETTOP_BASE_COUNTS_H

#include <stdint.h>

static inline uint64_t larger(uint64_t left, uint64_t right)
{
    return left > right ? left : right;
}

static inline uint64_t smaller(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

static inline int64_t signed_larger(int64_t left, int64_t right)
{
    return left > right ? left : right;
}

static inline int64_t signed_smaller(int64_t left, int64_t right)
{
    return left < right ? left : right;
}

static inline uint64_t divide_up(uint64_t count, uint64_t divisor)
{
    return count / divisor + (count % divisor != 0);
}

/* 0 stands for "not set". */
static inline uint64_t first_set(uint64_t preferred, uint64_t otherwise)
{
    return preferred > 0 ? preferred : otherwise;
}

/* UINT64_MAX on overflow. */
static inline uint64_t saturated_product(uint64_t left, uint64_t right)
{
    uint64_t product = 0;
    return __builtin_mul_overflow(left, right, &product) ? UINT64_MAX : product;
}

#endif
