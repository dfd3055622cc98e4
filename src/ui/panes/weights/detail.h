/* The lower half of the Weights pane: one partition's weights, and what they charge. */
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

/* Returns the rows that its text takes. With NULL for `findings` it leaves out the map too. */
int weights_detail_draw(const struct weights_row *row, const struct rate *rate,
                        const struct findings *findings, struct canvas *canvas, struct rect area);
/* A box with those that bear on the row. */
void weights_findings_draw(const struct weights_row *row, const struct findings *findings,
                           struct canvas *canvas, struct rect box);

/* map.c: CPUs to the right, memory upwards. Only for a row that has one. */
bool weights_has_map(const struct weights_row *row);
void weights_map_draw(const struct weights_row *row, struct canvas *canvas, struct rect area);

/* price_list.c: what parts of a node cost, if they cost anything. Takes its rows off `area`. */
void weights_price_list_draw(const struct weights_row *row, const struct rate *rate,
                             struct canvas *canvas, struct rect *area);

#endif
