/* A map of one node: which of a job's CPUs and memory decides its bill. */
#include <math.h>

#include "ui/panes/weights/detail.h"
#include "ui/widgets/widgets.h"

#define AXIS_WIDTH 9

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

bool weights_has_map(const struct weights_row *row)
{
    return row->tariff->kind == TARIFF_BILLED && row->shape && row->shape->memory_mb > 0;
}

void weights_map_draw(const struct weights_row *row, struct canvas *canvas, struct rect area)
{
    const struct node_shape *shape = row->shape;
    const char *by_memory = canvas_symbol(canvas, SYMBOL_SHADE);
    const char *by_cpus = canvas_symbol(canvas, SYMBOL_BAR_FREE);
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
