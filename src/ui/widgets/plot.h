/* Lines over time, in braille dots or in ASCII, with an axis of values and one of dates. */
#ifndef BUDGETTOP_UI_WIDGETS_PLOT_H
#define BUDGETTOP_UI_WIDGETS_PLOT_H

#include "ui/widgets/canvas.h"

enum stroke {
    STROKE_FILLED, /* solid, with the area under it */
    STROKE_DASHED,
    STROKE_DOTTED,
};

struct plot_line {
    enum stroke stroke;
    enum style style;
    int64_t from;
    int64_t to;
    double (*value_at)(const void *context, int64_t moment); /* NAN leaves a gap */
    const void *context;
};

struct plot {
    struct canvas *canvas;
    int64_t starts;
    int64_t ends; /* after `starts` */
    double low;
    double high;      /* above `low` */
    struct rect area; /* within the axes; set by plot_draw_axes */
};

/* `step` is the distance between labels, so that they can do without needless decimals. */
typedef struct short_text (*plot_labeller)(const void *context, double value, double step);

/* Widens `low` and `high` to hold the line. */
void plot_include(struct plot *plot, const struct plot_line *line);
/* False, with nothing drawn, if `area` is too small for a chart. */
bool plot_draw_axes(struct plot *plot, struct rect area, int64_t now, plot_labeller label,
                    const void *context);
/* A cell has one colour, so draw filled lines first, and then the others by importance. */
void plot_draw_line(const struct plot *plot, const struct plot_line *line);
/* A faint vertical line, behind what is drawn already. */
void plot_draw_vertical_line(const struct plot *plot, int64_t moment);
void plot_mark(const struct plot *plot, int64_t moment, double value, enum style style,
               enum symbol symbol);
void plot_mark_axis(const struct plot *plot, int64_t moment, enum style style, enum symbol symbol);
/* Writes `text` in blank cells near a point. False if there are none. */
bool plot_label(const struct plot *plot, int64_t moment, double value, enum style style,
                const char *text);
/* A short piece of such a line and its name, for a legend. Nothing unless both fit. */
void plot_draw_legend(struct pen *pen, enum stroke stroke, enum style style, const char *name);

#endif
