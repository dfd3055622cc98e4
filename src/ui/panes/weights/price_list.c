/* On a large screen: what even shares of one node cost, by the hour, the day and the week. */
#include "money/prices.h"
#include "ui/panes/weights/detail.h"
#include "ui/widgets/table.h"

#define MOST_SIZES 24
#define DAY_HOURS 24
#define WEEK_HOURS (7 * DAY_HOURS)

enum {
    JOB,
    BILLING,
    AN_HOUR,
    A_DAY,
    A_WEEK,
    SHARE
};

static const struct table_column columns[] = {
    [JOB] = {"A JOB OF", TABLE_WORD, .drop_rank = 0},
    [BILLING] = {"BILLING", TABLE_FIGURE, .drop_rank = 1},
    [AN_HOUR] = {"AN HOUR", TABLE_FIGURE, .drop_rank = 0, .hides_if_empty = true},
    [A_DAY] = {"A DAY", TABLE_FIGURE, .drop_rank = 2, .hides_if_empty = true},
    [A_WEEK] = {"A WEEK", TABLE_FIGURE, .drop_rank = 3, .hides_if_empty = true},
    [SHARE] = {"OF A NODE", TABLE_BAR, .drop_rank = 4, .min_width = 10},
};

struct job_size {
    uint64_t cpus;
    uint64_t memory_mb;
    uint64_t gpus;
};

struct price_list {
    const struct weights_row *row;
    const struct rate *rate;
    struct job_size sizes[MOST_SIZES];
    size_t count;
};

static void add_size(struct price_list *list, uint64_t cpus, uint64_t memory_mb, uint64_t gpus)
{
    if (list->count < MOST_SIZES)
        list->sizes[list->count++] = (struct job_size){cpus, memory_mb, gpus};
}

/* Doubling from one core, or with GPUs from one GPU; then the node, and a job of memory alone. */
static void choose_sizes(struct price_list *list)
{
    const struct node_shape *shape = list->row->shape;
    const uint64_t core_cpus = shape_core_cpus(shape);
    const uint64_t gpus = shape_gpus(shape);
    const uint64_t cores = shape->cpus / core_cpus;
    const uint64_t parts = gpus ? gpus : cores;
    if (gpus && cores > 0)
        add_size(list, core_cpus, shape->memory_mb / cores, 0);
    for (uint64_t taken = 1; taken < parts && cores >= parts; taken *= 2)
        add_size(list, cores * taken / parts * core_cpus, shape->memory_mb * taken / parts,
                 gpus ? taken : 0);
    add_size(list, shape->cpus, shape->memory_mb, gpus);
    if (cores > 1 && shape_has_memory(shape))
        add_size(list, core_cpus, shape->memory_mb, 0);
}

static void fill_row(const void *context, size_t position, struct table_row *cells)
{
    const struct price_list *list = context;
    const struct weights_row *row = list->row;
    const struct job_size size = list->sizes[position];
    const struct tres_count gpus = {"gres/gpu", size.gpus};
    const struct node_shape held = {
        .cpus = size.cpus, .memory_mb = size.memory_mb, .gres = {&gpus, size.gpus > 0}};
    const uint64_t billing =
        tariff_bill_part(row->tariff, row->shape, size.cpus, size.memory_mb, size.gpus).billing;
    const uint64_t whole = tariff_bill_whole(row->tariff, row->shape).billing;
    const struct rate *rate = list->rate;
    table_set(cells, JOB, STYLE_NORMAL, "%s", shape_text(&held).text);
    table_set(cells, BILLING, STYLE_DIM, "%s", text_grouped(billing).text);
    table_set_bar(
        cells, SHARE,
        (struct bar){.spent = whole ? (double)billing / (double)whole : 0, .style = STYLE_ACCENT});
    if (!rate_has_price(rate))
        return;
    const struct ratio hour = rate_value(rate, ratio_whole((wide_int)billing * 60));
    table_set(cells, AN_HOUR, STYLE_STRONG, "%s", prices_text(rate, (double)billing).text);
    table_set(cells, A_DAY, STYLE_NORMAL, "%s",
              prices_cost_text(rate->currency, ratio_multiply(hour, ratio_whole(DAY_HOURS))).text);
    table_set(cells, A_WEEK, STYLE_NORMAL, "%s",
              prices_cost_text(rate->currency, ratio_multiply(hour, ratio_whole(WEEK_HOURS))).text);
}

void weights_price_list_draw(const struct weights_row *row, const struct rate *rate,
                             struct canvas *canvas, struct rect *area)
{
    struct price_list list = {.row = row, .rate = rate};
    if (row->tariff->kind != TARIFF_BILLED || !row->shape || !row->tariff->knows_formula)
        return;
    choose_sizes(&list);
    const struct table_model model = {.columns = columns,
                                      .column_count = COUNT_OF(columns),
                                      .row_count = list.count,
                                      .context = &list,
                                      .fill = fill_row};
    table_draw_box(&model, "Price list, by what a job is given", canvas,
                   rect_take_top(area, table_box_rows(list.count) + 1));
}
