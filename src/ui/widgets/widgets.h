/* The small parts that every pane is made of. */
#ifndef BUDGETTOP_UI_WIDGETS_WIDGETS_H
#define BUDGETTOP_UI_WIDGETS_WIDGETS_H

#include "money/priced_snapshot.h"
#include "ui/widgets/canvas.h"

/* Shares of the whole, from 0 to 1. */
struct bar {
    double spent;
    double promised; /* what running jobs may yet spend, on top of `spent` */
    double tick;     /* where to draw a mark, such as the even pace; 0 for none */
    enum style style;
    bool is_blocked; /* what is free cannot be used */
};

/* Anything spent shows, and the bar is full only at 1. */
void widget_bar(struct pen *pen, int width, struct bar bar);
/*
 * Values as a row of small columns, scaled to the highest. Where `width` is less than `count`, a
 * cell has the mean of several, and the oldest few may be left out.
 */
void widget_sparkline(struct pen *pen, int width, enum style style, const double *values,
                      size_t count);
/* Green only for BUDGET_FINE. */
enum style widget_state_style(enum budget_state budget_state);
/* The same, but grants that have run their course are no alarm. */
enum style widget_balance_style(const struct balance *balance);

/* A line across the top of `area`, with a title near its left end unless that is "". */
void widget_rule(struct canvas *canvas, struct rect area, const char *title);
/* A rule with a title. Returns what is below it, less a margin at each side. */
struct rect widget_box(struct canvas *canvas, struct rect area, const char *title);
/* The boxes below a table of so many rows, which keeps what it needs of up to about half. */
struct rect widget_take_boxes(struct rect *area, size_t table_rows);
/* The boxes at the right. The column between them and what is left is for widget_divider. */
struct rect widget_take_side(struct rect *area);
/* A vertical line at the left of `side`, joined to the rules beside it, so draw it after them. */
void widget_divider(struct canvas *canvas, struct rect side);
/*
 * Divides `height` among boxes that stand one above the other. `rows` has what each would fill, and
 * gets what each is given: the tallest give way first, and spare rows are shared out.
 */
void widget_share_rows(int height, int *rows, size_t count);
/* A box in the middle of `within` whose inside has this size, or as much of it as fits. */
struct rect widget_dialog(struct canvas *canvas, struct rect within, int width, int height,
                          enum style style, const char *title);

/* Wraps at spaces and line breaks, and takes the lines that it fills off the top of `area`. */
void widget_paragraph(struct canvas *canvas, struct rect *area, enum style style, const char *text);
int widget_paragraph_height(const char *text, int width);
/* The same, to the right of a dim label. */
void widget_field(struct canvas *canvas, struct rect *area, int label_columns, const char *label,
                  enum style style, const char *text);
/* The same in up to three lines, with margins, taken off the bottom of `area`. "" takes none. */
void widget_footnote(struct canvas *canvas, struct rect *area, enum style style, const char *text);
/* The first line of `text` when wrapped, which the caller frees. Moves `text` past it. */
char *widget_take_line(const char **text, int width) NEVER_NULL;
/* In the middle of an otherwise empty area: why there is nothing to show. `detail` may be "". */
void widget_notice(struct canvas *canvas, struct rect area, const char *title, const char *detail);

/* A dim label, its value and a gap; false, with nothing drawn, if they do not fit. */
bool widget_labelled_value(struct pen *pen, const char *label, enum style style, const char *value);
/* The same for a key and what it does. In both, either text may be "". */
bool widget_hint(struct pen *pen, const char *key, const char *label);
/* Draws down the column `track`, unless all `total` lines are in view. */
void widget_scroll_bar(struct canvas *canvas, struct rect track, size_t top, size_t total);

#endif
