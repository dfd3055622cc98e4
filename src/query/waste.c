#include "query/waste.h"

#include <stdlib.h>
#include <string.h>

#include "base/counts.h"

/* Each run's share has a denominator of its own, so an exact sum would overflow. */
#define IDLE_COST_DECIMALS 8

enum loss loss_of_state(const char *state)
{
    static const char *const states[LOSS_COUNT] = {
        [LOSS_FAILED] = "FAILED,OUT_OF_MEMORY",
        [LOSS_TIMED_OUT] = "TIMEOUT,DEADLINE",
        [LOSS_NODE_FAILED] = "NODE_FAIL,BOOT_FAIL",
    };
    enum loss loss = LOSS_FAILED;
    while (loss < LOSS_COUNT && !text_list_has(states[loss], state))
        loss++;
    return loss;
}

struct ratio waste_row_lost(const struct waste_row *row)
{
    struct ratio sum = ratio_whole(0);
    for (enum loss loss = LOSS_FAILED; loss < LOSS_COUNT; loss++)
        sum = ratio_add(sum, row->lost[loss]);
    return sum;
}

static void add_idle(struct waste_row *row, const struct costed_run *costed)
{
    const struct job_run *run = costed->run;
    if (!run->end_time || !run->used_cpu_ms || run->elapsed_seconds <= 0)
        return;
    const uint64_t allocated_ms = saturated_product(tres_list_count(run->allocated, "cpu"),
                                                    (uint64_t)run->elapsed_seconds * 1000);
    const uint64_t idle_ms = allocated_ms - smaller(run->used_cpu_ms, allocated_ms);
    row->measured_count++;
    row->measured_cpu_ms += allocated_ms;
    row->idle_cpu_ms += idle_ms;
    if (idle_ms == 0 || tres_list_count(run->allocated, "gres/gpu") > 0)
        return;
    const struct ratio cost = ratio_multiply(costed->cost.value, ratio_of(idle_ms, allocated_ms));
    row->idle_cost =
        ratio_add(row->idle_cost, ratio_round(cost, IDLE_COST_DECIMALS, ROUND_NEAREST));
}

static void add_to_row(struct waste_row *row, const struct costed_run *costed)
{
    if (row->all.count == 0) {
        row->lost_refunded = ratio_is_valid(costed->returned_share) ? ratio_whole(0) : RATIO_NONE;
        row->idle_cost = ratio_whole(0);
        for (enum loss loss = LOSS_FAILED; loss < LOSS_COUNT; loss++)
            row->lost[loss] = ratio_whole(0);
    }
    run_total_add(&row->all, costed);
    const enum loss loss = loss_of_state(costed->run->state);
    if (loss == LOSS_COUNT) {
        add_idle(row, costed);
        return;
    }
    row->lost_counts[loss]++;
    row->lost[loss] = ratio_add(row->lost[loss], costed->cost.value);
    row->lost_refunded = ratio_add(row->lost_refunded, costed_run_refunded(costed));
}

void waste_add(struct waste *waste, const struct costed_run *costed)
{
    const bool has_price = rate_has_price(&costed->cost.rate);
    int32_t position = name_index_get(&waste->by_user[has_price], costed->run->user);
    if (position == NO_INDEX) {
        position = (int32_t)waste->count;
        APPEND(waste->rows, waste->count)->user = arena_text(&waste->arena, costed->run->user);
        name_index_put(&waste->by_user[has_price], waste->rows[position].user, position);
    }
    add_to_row(&waste->rows[position], costed);
    add_to_row(&waste->sums[has_price], costed);
}

static int compare_rows(const void *left_item, const void *right_item)
{
    const struct waste_row *left = left_item;
    const struct waste_row *right = right_item;
    if (rate_has_price(&left->all.rate) != rate_has_price(&right->all.rate))
        return rate_has_price(&left->all.rate) ? -1 : 1;
    const int by_waste = ratio_compare(ratio_add(waste_row_lost(right), right->idle_cost),
                                       ratio_add(waste_row_lost(left), left->idle_cost));
    return by_waste ? by_waste : strcmp(left->user, right->user);
}

void waste_finish(struct waste *waste)
{
    if (waste->count > 0)
        qsort(waste->rows, waste->count, sizeof *waste->rows, compare_rows);
}

void waste_free(struct waste *waste)
{
    free(waste->rows);
    for (size_t i = 0; i < COUNT_OF(waste->by_user); i++)
        name_index_free(&waste->by_user[i]);
    arena_free(&waste->arena);
    *waste = (struct waste){0};
}
