#include "ui/panes/weights/detail.h"

#include <math.h>

#include "ui/widgets/widgets.h"

enum {
    LABEL_WIDTH = 9,
    MAP_WIDTH = 32,
    MAP_MAX_HEIGHT = 8,
    AXIS_WIDTH = 9,
    TEXT_MIN_WIDTH = 36,
    TEXT_MAX_WIDTH = 68,
};

static int cell_of(uint64_t held, uint64_t whole, int cells)
{
    return int_max(0, int_min(cells - 1, (int)ceil((double)held / (double)whole * cells) - 1));
}

static void draw_sample_mark(const struct weights_row *row, struct canvas *canvas, struct rect map)
{
    struct tres_list allocated = row->sample.placement.allocated;
    uint64_t nodes = tres_list_count(allocated, "node");
    int x = cell_of(tres_list_count(allocated, "cpu"), nodes * row->shape->cpus, map.width);
    int y = cell_of(tres_list_count(allocated, "mem"), nodes * row->shape->memory_mb, map.height);
    struct pen pen = pen_at(canvas, map, map.height - 1 - y);
    pen_skip(&pen, x);
    pen_text(&pen, STYLE_STRONG, canvas_symbol(canvas, SYMBOL_DIAMOND));
}

/* One node: CPUs to the right, memory upwards. */
static void draw_map(const struct weights_row *row, struct canvas *canvas, struct rect area)
{
    const struct node_shape *shape = row->shape;
    const char *by_memory = canvas_symbol(canvas, SYMBOL_SHADE);
    const char *by_cpus = canvas_symbol(canvas, SYMBOL_BAR_FREE);
    area.height = int_min(area.height, MAP_MAX_HEIGHT);
    struct pen legend = pen_at(canvas, rect_take_bottom(&area, 1), 0);
    struct rect axis = rect_take_left(&area, AXIS_WIDTH);
    struct pen scale = pen_at(canvas, rect_take_bottom(&area, 1), 0);

    struct unit_billing units = tariff_units(row->tariff, shape);
    double all_cpus = units.cpu * (double)shape->cpus;
    double all_memory = units.gb * (double)shape->memory_mb / MB_PER_GB;
    for (int y = 0; y < area.height; y++) {
        struct pen edge = pen_at(canvas, axis, y);
        pen_right(&edge, STYLE_BORDER, "%s",
                  canvas_symbol(canvas, y ? SYMBOL_VERTICAL : SYMBOL_AXIS_LEFT));
        if (y == 0)
            pen_right(&edge, STYLE_DIM, "%s ", shape_memory_text(shape->memory_mb).text);
        struct pen pen = pen_at(canvas, area, y);
        for (int x = 0; x < area.width; x++) {
            bool is_memory = all_memory * (area.height - y - 0.5) / area.height >
                             all_cpus * (x + 0.5) / area.width;
            pen_text(&pen, is_memory ? STYLE_ACCENT : STYLE_DIM, is_memory ? by_memory : by_cpus);
        }
    }
    if (!row->refusal)
        draw_sample_mark(row, canvas, area);
    pen_text(&scale, STYLE_DIM, "0");
    pen_right(&scale, STYLE_DIM, "%s CPUs", text_grouped(shape->cpus).text);
    pen_right(&legend, STYLE_DIM, " memory  %s CPUs  %s sample", by_cpus,
              canvas_symbol(canvas, SYMBOL_DIAMOND));
    pen_right(&legend, STYLE_ACCENT, "%s", by_memory);
}

static void draw_sample(const struct weights_row *row, const struct rate *rate,
                        struct canvas *canvas, struct rect *area)
{
    if (row->refusal) {
        widget_field(canvas, area, LABEL_WIDTH, "Sample", STYLE_DIM, row->refusal);
        return;
    }
    const struct placement *placement = &row->sample.placement;
    struct node_shape held = {.cpus = tres_list_count(placement->allocated, "cpu"),
                              .memory_mb = tres_list_count(placement->allocated, "mem"),
                              .gres = placement->allocated};
    struct buffer text = {0};
    widget_field(canvas, area, LABEL_WIDTH, "Sample", STYLE_NORMAL, shape_text(&held).text);
    buffer_format(&text, "bills %s", text_grouped(placement->bill.billing).text);
    if (placement->highest_billing > placement->bill.billing)
        buffer_format(&text, " (%s if spread)", text_grouped(placement->highest_billing).text);
    if (ratio_is_valid(row->sample.cost))
        buffer_format(&text, ", or %s for %s", money_text(rate->currency, row->sample.cost).text,
                      quote_time_text(row->sample.time_minutes).text);
    widget_field(canvas, area, LABEL_WIDTH, "", STYLE_NORMAL, buffer_text(&text));
    buffer_free(&text);
}

static void draw_findings(const char *partition, const struct findings *findings,
                          struct canvas *canvas, struct rect *area)
{
    static const char *const labels[] = {
        [SEVERITY_NOTE] = "Note", [SEVERITY_WARNING] = "Warning", [SEVERITY_ERROR] = "Error"};
    static const enum style styles[] = {[SEVERITY_NOTE] = STYLE_NORMAL,
                                        [SEVERITY_WARNING] = STYLE_WARNING,
                                        [SEVERITY_ERROR] = STYLE_DANGER};
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        if (!*finding->subject || text_equal(finding->subject, partition))
            widget_field(canvas, area, LABEL_WIDTH, labels[finding->severity],
                         styles[finding->severity], finding->text);
    }
}

void weights_detail_draw(const struct weights_row *row, const struct rate *rate,
                         const struct findings *findings, struct canvas *canvas, struct rect area)
{
    const struct tariff *tariff = row->tariff;
    const char *weights = tariff->partition->billing_weights;
    struct short_text title = text_short("%.30s", tariff->partition->name);
    if (row->shape)
        title =
            text_short("%s: %s node%s of %s", title.text, text_grouped(row->shape->node_count).text,
                       text_plural(row->shape->node_count), shape_text(row->shape).text);
    widget_rule(canvas, rect_take_top(&area, 1), title.text);
    area = rect_inset(area, 1, 0);
    widget_field(canvas, &area, LABEL_WIDTH, "Weights", *weights ? STYLE_ACCENT : STYLE_DIM,
                 *weights ? weights : "none");
    widget_field(canvas, &area, LABEL_WIDTH, "Billing", STYLE_NORMAL,
                 tariff->kind == TARIFF_SPONSORED ? "0: sponsored, free to those whom it admits"
                                                  : row->formula);
    if (area.height > MAP_MAX_HEIGHT - 1)
        rect_take_top(&area, 1);
    if (tariff->kind == TARIFF_BILLED && row->shape && row->shape->memory_mb > 0 &&
        area.width >= MAP_WIDTH + TEXT_MIN_WIDTH && area.height >= 4) {
        area.width = int_min(area.width, TEXT_MAX_WIDTH + MAP_WIDTH);
        draw_map(row, canvas, rect_take_right(&area, MAP_WIDTH));
        rect_take_right(&area, 1);
    }
    draw_sample(row, rate, canvas, &area);
    if (!isnan(tariff_units(tariff, NULL).even_gb_per_cpu))
        widget_field(canvas, &area, LABEL_WIDTH, "Balance", STYLE_NORMAL,
                     tariff_memory_text(tariff).text);
    draw_findings(tariff->partition->name, findings, canvas, &area);
}
