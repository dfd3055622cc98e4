/* The lower half of the Weights pane: one partition's weights, and a map of which TRES is billed.
 */
#ifndef BUDGETTOP_UI_PANES_WEIGHTS_DETAIL_H
#define BUDGETTOP_UI_PANES_WEIGHTS_DETAIL_H

#include "query/quote.h"
#include "ui/widgets/canvas.h"
#include "weights/check.h"

/* One node shape of one partition. */
struct weights_row {
    const char *key;
    const struct tariff *tariff;
    const struct node_shape *shape; /* NULL if the partition has no nodes */
    const char *formula;
    const char *refusal; /* why the sample job cannot run on it; NULL if there is a quote */
    struct quote sample;
};

#define WEIGHTS_DETAIL_HEIGHT 11

void weights_detail_draw(const struct weights_row *row, const struct rate *rate,
                         const struct findings *findings, struct canvas *canvas, struct rect area);

#endif
