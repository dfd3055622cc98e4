/* Sums counts by TRES. Start with {.arena = ...} and finish with tres_sum_list. */
#ifndef BUDGETTOP_RULES_BILLING_TRES_SUM_H
#define BUDGETTOP_RULES_BILLING_TRES_SUM_H

#include <stdbool.h>
#include <stdint.h>

#include "cluster/tres.h"

struct tres_sum {
    struct arena *arena;
    struct tres_count *items;
    size_t count;
};

/* Names are kept in lower case. A count of 0 adds nothing. */
void tres_sum_add(struct tres_sum *sum, const char *tres, uint64_t count);
void tres_sum_add_list(struct tres_sum *sum, struct tres_list list, uint64_t times);
/* "gpu", "gpu:2", "gpu:a100" or "gpu:a100:2"; a typed one under both names. False if malformed. */
bool tres_sum_add_gres(struct tres_sum *sum, const char *item);
/* Takes `count` from the types of `tres` (gres/gpu:a100 of gres/gpu) in `offered`, in order. */
void tres_sum_add_types(struct tres_sum *sum, struct tres_list offered, const char *tres,
                        uint64_t count);
/* Moves the list into the arena, and leaves the tally empty. */
struct tres_list tres_sum_list(struct tres_sum *sum);

/* Whether `typed` is a type of `tres`. */
bool tres_is_type_of(const char *typed, const char *tres);

#endif
