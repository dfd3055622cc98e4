/*
 * A budget's chart: what is left over time or, with no limit, what is spent. The Burn-down pane
 * draws it, and on a large screen other panes have it in a box.
 */
#ifndef BUDGETTOP_SRC_UI_PANES_BURNDOWN_CHART_H
#define BUDGETTOP_SRC_UI_PANES_BURNDOWN_CHART_H

#include "query/burndown.h"
#include "query/grant_turns.h"
#include "ui/frame/console.h"
#include "ui/widgets/plot.h"
#include "ui/widgets/table.h"

enum chart_span {
    SPAN_PERIOD, /* a month, for a budget that has no period */
    SPAN_MONTH,
    SPAN_QUARTER,
    SPAN_YEAR,
    SPAN_WEEK,
    SPAN_COUNT,
};

/* Their names in recordings. */
extern const char *const chart_span_names[SPAN_COUNT];

/* Zeroed, it is empty. Its owner calls chart_free. */
struct chart {
    const struct console *console;
    const struct holder *holder; /* whose row it is, or NULL; the balance may be that of its QOS */
    struct balance balance;
    struct forecast forecast;
    enum chart_span span;
    bool is_span_cut; /* for a large tree */
    int64_t starts;

    struct query_result result;  /* of the question about its past */
    struct burndown_answer past; /* zeroed, or borrowed from `result` */
    struct burndown burndown;    /* empty if there is nothing to draw */
    bool lacks_past;             /* the burn-down has only the last days, or today alone */
    struct limit_history limits;
    struct grant_turns turns;

    /* Kept from one holder to the next, since merging it is slow. */
    struct changelog log;
    uint64_t log_serial;
    uint64_t snapshot_serial;
};

/* chart_data.c. Call these from a pane's `update`. `holder` may be NULL. */

void chart_update(struct chart *chart, struct console *console, const struct holder *holder,
                  enum chart_span span);
/* It has what is at hand until the past is read: see ASK_AT_REST. */
void chart_update_for_box(struct chart *chart, struct console *console,
                          const struct holder *holder);
void chart_free(struct chart *chart);
/* "period", "30 days". */
struct short_text chart_span_text(const struct chart *chart);

/* chart.c */

/* Otherwise it shows what is spent. */
bool chart_shows_left(const struct chart *chart);
bool chart_has_projection(const struct chart *chart);

/* From its first day to as far ahead as it looks. */
struct time_range chart_range(const struct chart *chart);
/* With its legend; or else why there is none. It must have a holder. */
void chart_draw(const struct chart *chart, struct canvas *canvas, struct rect area);

/* grant_marks.c: labels them beside the line `left`. Returns whether any is in view. */
bool chart_mark_grants(const struct chart *chart, const struct plot *plot,
                       const struct plot_line *left);

/* heading.c: the lines above and below the chart. Each call takes its rows off `area`. */

/* The budget's name, what it has left, its daily use and its forecast. */
void chart_draw_heading(const struct chart *chart, struct console *console, struct canvas *canvas,
                        struct rect *area);
/* Where the history and the counter differ: by how much, and what can cause that. */
void chart_draw_mismatch(const struct chart *chart, struct canvas *canvas, struct rect *area);

/* spenders.c: who spent it. */

struct spender_table {
    struct table_column columns[TABLE_MAX_COLUMNS];
    struct short_text day_title;
};

/* It lasts as long as the chart and the table. */
struct table_model chart_spenders(const struct chart *chart, struct spender_table *table);
/* "$46,299.33 since 1 Jul, in finished hours" */
struct short_text chart_spenders_title(const struct chart *chart);

#endif
