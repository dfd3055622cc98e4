/* The Doctor pane: a list of findings, with the effect and the fix of the selected one. */
#include <stdlib.h>

#include "base/clock.h"
#include "query/doctor/audience.h"
#include "query/doctor/findings.h"
#include "ui/frame/pane.h"
#include "ui/panes/doctor/settings.h"
#include "ui/widgets/table.h"

enum doctor_column {
    LEVEL,
    SUBJECT,
    FINDING,
    COLUMN_COUNT
};

enum {
    MAX_AGE_SECONDS = 15 * MINUTE_SECONDS,
    MAX_HOLDERS_TO_READ_USERS = 1000,
    LABEL_COLUMNS = 8,
    MIN_LIST_ROWS = 4,
    USUAL_DETAIL_ROWS = 9,
};

struct doctor_pane {
    struct query_result result;
    const struct findings *findings;
    size_t *concerning; /* the viewer */
    size_t concerning_count;
    uint64_t judged_serial;
    uint64_t judged_snapshot;
    size_t *shown; /* of those, what passes the filter */
    size_t shown_count;
    struct table table;
};

static const struct table_column columns[COLUMN_COUNT] = {
    [LEVEL] = {"LEVEL", TABLE_WORD, .drop_rank = 1},
    [SUBJECT] = {"ABOUT", TABLE_TEXT, .drop_rank = 2, .min_width = 12},
    [FINDING] = {"FINDING", TABLE_TEXT, .min_width = 20},
};

static void fetch(struct doctor_pane *pane, struct console *console)
{
    struct doctor_options options = {
        .config = console_config(console),
        .journal = console_journal(console),
        .is_readonly = console_is_readonly(console),
        .reads_users =
            console_priced_snapshot(console)->snapshot->holder_count <= MAX_HOLDERS_TO_READ_USERS,
    };
    pane->result = console_ask(console, &query_findings, "doctor", MAX_AGE_SECONDS, &options);
    pane->findings = pane->result.answer;
    /* Counting happens at every key, and judging a finding takes a pass over the rows. */
    if (pane->judged_serial == pane->result.serial &&
        pane->judged_snapshot == console_snapshot_serial(console))
        return;
    pane->judged_serial = pane->result.serial;
    pane->judged_snapshot = console_snapshot_serial(console);
    pane->concerning_count = 0;
    for (size_t i = 0; i < pane->findings->count; i++)
        if (doctor_concerns_viewer(console_priced_snapshot(console)->snapshot,
                                   &pane->findings->items[i]))
            *APPEND(pane->concerning, pane->concerning_count) = i;
}

static const struct finding *finding_at(const struct doctor_pane *pane, size_t position)
{
    return &pane->findings->items[pane->shown[position]];
}

static enum style style_of(const struct finding *finding)
{
    return finding->severity == SEVERITY_ERROR ? STYLE_DANGER : STYLE_WARNING;
}

static void fill_row(const void *context, size_t position, struct table_row *row)
{
    const struct finding *finding = finding_at(context, position);
    table_set(row, LEVEL, style_of(finding), "%s", severity_word(finding->severity));
    table_set(row, SUBJECT, *finding->subject ? STYLE_STRONG : STYLE_DIM, "%s",
              *finding->subject ? finding->subject : "cluster");
    table_set(row, FINDING, STYLE_NORMAL, "%s", finding->text);
}

static const char *row_key(const void *context, size_t position)
{
    return finding_at(context, position)->text;
}

static struct table_model model_of(const struct doctor_pane *pane)
{
    return (struct table_model){.columns = columns,
                                .column_count = COLUMN_COUNT,
                                .row_count = pane->shown_count,
                                .context = pane,
                                .fill = fill_row,
                                .key = row_key};
}

static void update(void *state, struct console *console)
{
    struct doctor_pane *pane = state;
    fetch(pane, console);
    pane->shown_count = 0;
    for (size_t i = 0; i < pane->concerning_count; i++) {
        const struct finding *finding = &pane->findings->items[pane->concerning[i]];
        if (console_filter_matches(console, finding->subject) ||
            console_filter_matches(console, finding->text) ||
            console_filter_matches(console, finding->code))
            *APPEND(pane->shown, pane->shown_count) = pane->concerning[i];
    }
    const struct table_model model = model_of(pane);
    table_follow(&pane->table, &model);
}

/* Returns the rows that it takes. */
static int draw_detail(struct canvas *canvas, struct rect box, const struct finding *finding)
{
    struct rect area = widget_box(canvas, box, finding->code);
    widget_field(canvas, &area, LABEL_COLUMNS, "Found", STYLE_STRONG, finding->text);
    widget_field(canvas, &area, LABEL_COLUMNS, "Effect", STYLE_NORMAL, finding->effect);
    widget_field(canvas, &area, LABEL_COLUMNS, "Fix", STYLE_ACCENT, finding->fix);
    if (*finding->place)
        widget_field(canvas, &area, LABEL_COLUMNS, "In", STYLE_NORMAL, finding->place);
    return area.y - box.y;
}

/* The list, and below it the selected finding and, on a large screen, those after it. */
static void draw_findings(struct doctor_pane *pane, bool is_large, struct canvas *canvas,
                          struct rect area)
{
    const struct table_model model = model_of(pane);
    int detail_rows = int_max(0, int_min(USUAL_DETAIL_ROWS, area.height - MIN_LIST_ROWS));
    if (is_large)
        detail_rows = int_max(area.height / 2, area.height - table_box_rows(model.row_count));
    struct rect details = rect_take_bottom(&area, detail_rows);
    table_draw(&pane->table, &model, canvas, area);
    size_t position = pane->table.selected;
    do
        rect_take_top(&details, draw_detail(canvas, details, finding_at(pane, position++)) + 1);
    while (is_large && position < pane->shown_count && details.height >= USUAL_DETAIL_ROWS);
}

static void draw(void *state, struct console *console, struct canvas *canvas, struct rect area)
{
    struct doctor_pane *pane = state;
    const bool is_large = console_shows_boxes(console);
    const struct rect side = is_large ? widget_take_side(&area) : (struct rect){0};
    if (pane->result.state == ANSWER_AWAITED)
        widget_notice(canvas, area, "Examining the cluster", "");
    else if (pane->result.state == ANSWER_FAILED)
        widget_notice(canvas, area, "The cluster could not be examined", pane->result.problem);
    else if (!pane->findings->count)
        widget_notice(
            canvas, area, "No findings",
            "Usage is counted, limits are enforced, and the weights and the journal are sound.");
    else if (!pane->concerning_count)
        widget_notice(canvas, area, "Nothing about your accounts",
                      "What there is concerns the cluster's administrators: budgettop doctor --all "
                      "lists it.");
    else if (!pane->shown_count)
        widget_notice(canvas, area, "No finding matches the filter", "");
    else
        draw_findings(pane, is_large, canvas, area);
    if (is_large) {
        doctor_settings_draw(console, canvas, side);
        widget_divider(canvas, side);
    }
}

/* An account and a partition may have the same name. */
static bool is_about_holder(const struct finding *finding)
{
    return text_list_has("children-over-parent,missing-holder,mixed-rates,price-changed,"
                         "reset-within-period,untracked-tres",
                         finding->code);
}

static bool act(void *state, struct console *console, enum action action)
{
    struct doctor_pane *pane = state;
    const struct table_model model = model_of(pane);
    if (action != ACTION_OPEN || !pane->shown_count)
        return table_act(&pane->table, &model, action);
    const struct finding *finding = finding_at(pane, pane->table.selected);
    const char *subject = finding->subject;
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    if (!is_about_holder(finding) && snapshot_find_partition(snapshot, subject)) {
        console_show_partition(console, subject);
    } else if (snapshot_find_holder(snapshot, subject)) {
        console_show_budget(console, subject);
    }
    return true;
}

static size_t count(void *state, struct console *console)
{
    struct doctor_pane *pane = state;
    fetch(pane, console);
    return pane->concerning_count;
}

static void close_pane(void *state)
{
    struct doctor_pane *pane = state;
    table_free(&pane->table);
    free(pane->concerning);
    free(pane->shown);
}

static void save(const void *state, cJSON *view)
{
    table_save(&((const struct doctor_pane *)state)->table, view);
}

static void restore(void *state, const cJSON *view)
{
    table_restore(&((struct doctor_pane *)state)->table, view);
}

static const enum action actions[] = {ACTION_FILTER, ACTION_BOXES, ACTION_NONE};

const struct pane_type pane_doctor = {
    .actions = actions,
    .state_size = sizeof(struct doctor_pane),
    .close = close_pane,
    .update = update,
    .draw = draw,
    .act = act,
    .count = count,
    .save = save,
    .restore = restore,
};
