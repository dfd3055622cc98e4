/* The Statement pane: the selected budget's statement for this month, or an earlier one. */
#include <stdlib.h>

#include "cluster/json.h"
#include "output/document.h"
#include "query/statement/text.h"
#include "ui/frame/pane.h"
#include "ui/widgets/widgets.h"

enum {
    MAX_AGE_SECONDS = 300,
    MOST_MONTHS_AGO = 240,
    COLUMN_GAP = 6,
};

struct statement_pane {
    int months_ago;
    int top;
    int lines_in_view; /* as last drawn */
    bool has_holder;
    struct query_result result;
};

static void update(void *state, struct console *console)
{
    struct statement_pane *pane = state;
    const struct holder *holder = console_holder(console);
    pane->has_holder = holder != NULL;
    if (!holder)
        return;
    const struct statement_question question = {console_config(console), console_journal(console),
                                                holder->name, pane->months_ago};
    char *name = memory_format("statement-%d:%s", pane->months_ago, holder->name);
    pane->result = console_ask(console, &query_statement_text, name, MAX_AGE_SECONDS, &question);
    free(name);
}

static enum style style_of(const struct statement_text *text, int position)
{
    const uint32_t emphasis = text->items[position].emphasis;
    const bool is_heading = *text->items[position].text != ' ';
    if (emphasis == DOCUMENT_STRONG)
        return is_heading && position > 0 ? STYLE_ACCENT : STYLE_STRONG;
    return emphasis == DOCUMENT_FAINT ? STYLE_DIM : STYLE_NORMAL;
}

/* How many lines from `first` on a column takes: as many as fit, or up to a gap if it is followed
 * by another. */
static int column_length(const struct statement_text *text, int first, int height, bool is_last)
{
    const int rest = (int)text->count - first;
    for (int length = height; !is_last && rest > height && length > height / 2; length--) {
        if (!*text->items[first + length - 1].text)
            return length;
    }
    return int_min(rest, height);
}

/* On a wide screen it runs on in a further column. */
static void draw_lines(struct statement_pane *pane, const struct statement_text *text,
                       struct canvas *canvas, struct rect area)
{
    const int count = (int)text->count;
    const int columns =
        int_max(1, (area.width + COLUMN_GAP) / (STATEMENT_TEXT_COLUMNS + COLUMN_GAP));
    const struct rect track = {area.x + area.width - 1, area.y, 1, area.height};
    pane->lines_in_view = columns * area.height;
    pane->top = int_max(0, int_min(pane->top, count - area.height));
    if (columns == 1)
        widget_scroll_bar(canvas, track, (size_t)pane->top, text->count);

    area = rect_inset(area, 1, 0);
    for (int column = 0, first = pane->top; column < columns && first < count; column++) {
        const struct rect strip = rect_take_left(&area, STATEMENT_TEXT_COLUMNS + COLUMN_GAP);
        const int length = column_length(text, first, strip.height, column + 1 == columns);
        for (int row = 0; row < length; row++) {
            struct pen pen = pen_at(canvas, strip, row);
            pen_text(&pen, style_of(text, first + row), text->items[first + row].text);
        }
        first += length;
    }
}

static void draw(void *state, struct console *console, struct canvas *canvas, struct rect area)
{
    struct statement_pane *pane = state;
    if (!pane->has_holder) {
        widget_notice(canvas, area, "No budget is selected",
                      "Select one in Budgets to see its statement.");
        return;
    }
    struct pen hints = pen_at(canvas, rect_inset(rect_take_bottom(&area, 1), 1, 0), 0);
    widget_hint(&hints, console_key_name(console, ACTION_LEFT).text, "Earlier month");
    if (pane->months_ago > 0)
        widget_hint(&hints, console_key_name(console, ACTION_RIGHT).text, "Later month");

    const struct statement_text *text = pane->result.answer;
    if (pane->result.state == ANSWER_AWAITED)
        widget_notice(canvas, area, "Reading the books and the job history",
                      "The console stays usable meanwhile.");
    else if (pane->result.state == ANSWER_FAILED)
        widget_notice(canvas, area, "The statement cannot be made", pane->result.problem);
    else if (text->count == 0 || !*text->items[0].text)
        widget_notice(canvas, area, "An anonymised recording has no statements", "");
    else
        draw_lines(pane, text, canvas, area);
}

static bool act(void *state, struct console *console, enum action action)
{
    struct statement_pane *pane = state;
    const int page = int_max(1, pane->lines_in_view - 1);
    if (action == ACTION_LEFT || action == ACTION_RIGHT) {
        pane->months_ago = int_max(
            0, int_min(MOST_MONTHS_AGO, pane->months_ago + (action == ACTION_LEFT ? 1 : -1)));
        pane->top = 0;
        update(pane, console);
    } else if (action == ACTION_UP || action == ACTION_PAGE_UP) {
        pane->top = int_max(0, pane->top - (action == ACTION_UP ? 1 : page));
    } else if (action == ACTION_DOWN || action == ACTION_PAGE_DOWN) {
        pane->top += action == ACTION_DOWN ? 1 : page;
    } else if (action == ACTION_FIRST || action == ACTION_LAST) {
        pane->top = action == ACTION_FIRST ? 0 : INT16_MAX;
    } else {
        return false;
    }
    return true;
}

static void save(const void *state, cJSON *view)
{
    const struct statement_pane *pane = state;
    cJSON_AddNumberToObject(view, "months_ago", pane->months_ago);
    cJSON_AddNumberToObject(view, "top", pane->top);
}

static int saved_count(const cJSON *view, const char *key, int most)
{
    uint64_t count = 0;
    return json_to_uint64(cJSON_GetObjectItemCaseSensitive(view, key), &count) &&
                   count <= (uint64_t)most
               ? (int)count
               : 0;
}

static void restore(void *state, const cJSON *view)
{
    struct statement_pane *pane = state;
    pane->months_ago = saved_count(view, "months_ago", MOST_MONTHS_AGO);
    pane->top = saved_count(view, "top", INT16_MAX);
}

const struct pane_type pane_statement = {
    .updates_only_in_view = true, /* its query is too heavy to run unasked */
    .state_size = sizeof(struct statement_pane),
    .update = update,
    .draw = draw,
    .act = act,
    .save = save,
    .restore = restore,
};
