#include "ui/panes/weights/detail.h"

#include <math.h>

#include "ui/widgets/widgets.h"

enum {
    LABEL_WIDTH = 9,
    MAP_WIDTH = 32,
    MAP_MAX_HEIGHT = 8,
    TEXT_MIN_WIDTH = 36,
    TEXT_MAX_WIDTH = 68,
};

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

/* Returns whether there are any. */
static bool draw_findings(const char *partition, const struct findings *findings,
                          struct canvas *canvas, struct rect *area)
{
    const int top = area->y;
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
    return area->y > top;
}

void weights_findings_draw(const struct weights_row *row, const struct findings *findings,
                           struct canvas *canvas, struct rect box)
{
    struct rect area = widget_box(canvas, box, "Checks");
    if (!draw_findings(row->tariff->partition->name, findings, canvas, &area))
        widget_paragraph(canvas, &area, STYLE_DIM, "Nothing is amiss with these weights.");
}

int weights_detail_draw(const struct weights_row *row, const struct rate *rate,
                        const struct findings *findings, struct canvas *canvas, struct rect area)
{
    const int top = area.y;
    const struct tariff *tariff = row->tariff;
    const char *weights = tariff->partition->billing_weights;
    struct short_text title = text_short("%.30s", tariff->partition->name);
    if (row->shape)
        title =
            text_short("%s: %s node%s of %s", title.text, text_grouped(row->shape->node_count).text,
                       text_plural(row->shape->node_count), shape_text(row->shape).text);
    area = widget_box(canvas, area, title.text);
    widget_field(canvas, &area, LABEL_WIDTH, "Weights", *weights ? STYLE_ACCENT : STYLE_DIM,
                 *weights ? weights : "none");
    widget_field(canvas, &area, LABEL_WIDTH, "Billing", STYLE_NORMAL,
                 tariff->kind == TARIFF_SPONSORED ? "0: sponsored, free to those whom it admits"
                                                  : row->formula);
    if (area.height > MAP_MAX_HEIGHT - 1)
        rect_take_top(&area, 1);
    if (findings && weights_has_map(row) && area.width >= MAP_WIDTH + TEXT_MIN_WIDTH &&
        area.height >= 4) {
        area.width = int_min(area.width, TEXT_MAX_WIDTH + MAP_WIDTH);
        struct rect map = rect_take_right(&area, MAP_WIDTH);
        weights_map_draw(row, canvas, rect_take_top(&map, MAP_MAX_HEIGHT));
        rect_take_right(&area, 1);
    }
    draw_sample(row, rate, canvas, &area);
    if (!isnan(tariff_units(tariff, NULL).even_gb_per_cpu))
        widget_field(canvas, &area, LABEL_WIDTH, "Balance", STYLE_NORMAL,
                     tariff_memory_text(tariff).text);
    if (findings)
        draw_findings(tariff->partition->name, findings, canvas, &area);
    return area.y - top;
}
