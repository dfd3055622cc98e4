/* Lays out the whole screen around the pane in view. */
#include "ui/frame/state.h"
#include "ui/widgets/widgets.h"

#define LARGE_WIDTH 116
#define LARGE_HEIGHT 32
#define ROOMY_HEIGHT 28
#define CRAMPED_HEIGHT 8
#define MAX_NOTE_LINES 3

static void draw_footers(struct console *console, struct canvas *canvas, struct rect *area)
{
    for (size_t i = 0; i < console->companion_count; i++) {
        const struct companion *companion = &console->companions[i];
        if (!companion->type->footer_height)
            continue;
        int height = companion->type->footer_height(companion->context, area->width);
        struct rect footer = rect_take_bottom(area, int_min(height, area->height / 2));
        if (footer.height > 0)
            companion->type->draw_footer(companion->context, console, canvas, footer);
    }
}

static void draw_staleness(const struct console *console, struct canvas *canvas, struct rect *area)
{
    const char *cause = console->staleness.message;
    if (!console->priced || cause[0] == '\0' || console->pane == PANE_CLUSTERS)
        return;
    int height = int_min(widget_paragraph_height(cause, area->width - 2), MAX_NOTE_LINES);
    struct rect lines = rect_inset(rect_take_top(area, int_min(height, area->height / 3)), 1, 0);
    widget_paragraph(canvas, &lines, STYLE_DANGER, cause);
}

/* So that someone whose jobs are in another account than the selected one still learns of them. */
static void draw_own_jobs(const struct console *console, struct pen *pen)
{
    const struct job_counts *jobs = &console->own_jobs;
    if (jobs->running + jobs->pending == 0 || console_shows_boxes(console))
        return;
    if (jobs->held > 0)
        pen_right(pen, STYLE_DANGER, ", %zu held", jobs->held);
    if (jobs->pending > jobs->held)
        pen_right(pen, STYLE_NORMAL, ", %zu waiting", jobs->pending - jobs->held);
    pen_right(pen, STYLE_NORMAL, "%zu running", jobs->running);
    pen_right(pen, STYLE_DIM, "Your jobs ");
}

static void draw_filter_or_scope(const struct console *console, struct pen *pen)
{
    const char *accounts = console->scope_accounts;
    const char *users = console->scope_users;
    bool has_scope = (console->pane == PANE_BUDGETS || console->pane == PANE_CLUSTERS) &&
                     (accounts[0] != '\0' || users[0] != '\0');
    if (console_filter(console)[0] != '\0') {
        pen_text(pen, STYLE_DIM, "Filter: ");
        pen_text(pen, STYLE_STRONG, console_filter(console));
    } else if (has_scope && console->is_scope_own) {
        if (console->pane == PANE_BUDGETS)
            draw_own_jobs(console, pen);
        pen_text(pen, STYLE_DIM, "Your accounts");
    } else if (has_scope) {
        pen_format(pen, STYLE_DIM, "Only %s%s%s%s", accounts,
                   accounts[0] != '\0' && users[0] != '\0' ? " and " : "",
                   users[0] != '\0' ? "the accounts of " : "", users);
    } else {
        return;
    }
    pen_skip(pen, 2);
    widget_hint(pen, console_key_name(console, ACTION_BACK).text, "Show all");
}

static bool is_on_request(const struct console *console)
{
    return console->feed && feed_state(console->feed)->is_on_request;
}

static void draw_status(const struct console *console, struct canvas *canvas, struct rect area)
{
    const struct prompt *prompt = &console->prompt;
    struct pen pen = pen_at(canvas, rect_inset(area, 1, 0), area.height - 1);
    if (prompt->kind != PROMPT_CLOSED) {
        pen_format(&pen, STYLE_KEY, "%s: ", prompt->label.text);
        editor_draw(&prompt->editor, &pen);
        rect_take_bottom(&area, 1);
    }
    /* A long message covers the pane's last lines, so that the pane does not move. */
    if (console->message.text.message[0] != '\0')
        widget_footnote(canvas, &area, console->message.style, console->message.text.message);
    else if (prompt->kind != PROMPT_CLOSED)
        return;
    else if (console_shows_writing(console))
        pen_format(&pen, STYLE_WARNING, "Writing the change and reading it back%s",
                   canvas->is_ascii ? "..." : canvas_symbol(canvas, SYMBOL_ELLIPSIS));
    else if (is_on_request(console))
        pen_format(&pen, STYLE_WARNING, "Polls cost this cluster too much to repeat: %s refreshes.",
                   console_key_name(console, ACTION_REFRESH).text);
    else
        draw_filter_or_scope(console, &pen);
}

static void draw_pane(struct console *console, struct canvas *canvas, struct rect area)
{
    struct pane *pane = console_ready_pane(console);
    if (area.height == 0)
        return;
    if (pane)
        pane->type->draw(pane->state, console, canvas, area);
    else if (console->staleness.message[0] != '\0')
        widget_notice(canvas, area,
                      is_on_request(console) ? "No answer from the cluster in time"
                                             : "No answer from the cluster; still trying",
                      console->staleness.message);
    else if (!console->connection.source)
        widget_notice(canvas, area, "No data at this point of the recording", "");
    else
        widget_notice(canvas, area, "Reading the cluster", "");
}

static void draw_bottom_bar(const struct console *console, struct canvas *canvas, struct rect line)
{
    struct pen pen = pen_at(canvas, rect_inset(line, 1, 0), 0);
    if (console->prompt.kind != PROMPT_CLOSED && !console->prompt.is_restored) {
        widget_hint(&pen, "Enter", console->prompt.kind == PROMPT_FILTER ? "Keep" : "Accept");
        widget_hint(&pen, "Esc", "Cancel");
    } else if (console->shows_help && console->connection.source) {
        widget_hint(&pen, console_key_name(console, ACTION_BACK).text, "Close");
    } else if (console->dialog.stage == STAGE_CLOSED || console->dialog.is_restored) {
        key_bar_draw(console, canvas, line);
    }
}

static void draw_overlay(struct console *console, struct canvas *canvas, struct rect area)
{
    /* A frame of plus signs and bars does not stand out from a table that is made of the same. */
    if (canvas->is_ascii)
        canvas_fill(canvas, area, STYLE_NORMAL, " ");
    else
        canvas_fade(canvas, area);
    canvas->target_count = 0;
    if (console->shows_help)
        help_draw(console, canvas, area);
    else
        dialog_draw(&console->dialog, canvas, area, header_mode_word(console->connection.mode));
}

void console_draw(struct console *console, struct canvas *canvas)
{
    struct rect area = canvas_area(canvas);
    const bool is_large = canvas->width >= LARGE_WIDTH && canvas->height >= LARGE_HEIGHT;
    console->version += is_large != console->is_screen_large;
    console->is_screen_large = is_large;
    console->screen_width = canvas->width;
    canvas_clear(canvas);
    console_ready_pane(console);
    header_draw(console, canvas, rect_take_top(&area, 1));
    header_draw_tabs(console, canvas, rect_take_top(&area, 1));
    if (canvas->height >= ROOMY_HEIGHT)
        rect_take_top(&area, 1);
    if (canvas->height >= CRAMPED_HEIGHT)
        draw_bottom_bar(console, canvas, rect_take_bottom(&area, 1));
    draw_footers(console, canvas, &area);
    draw_staleness(console, canvas, &area);

    struct rect above_status = area;
    rect_take_bottom(&above_status, 1);
    draw_pane(console, canvas, above_status);
    if (console->shows_help || console->dialog.stage != STAGE_CLOSED)
        draw_overlay(console, canvas, console->prompt.kind == PROMPT_CLOSED ? area : above_status);
    if (console->prompt.kind != PROMPT_CLOSED ||
        (!console->shows_help && console->dialog.stage == STAGE_CLOSED))
        draw_status(console, canvas, area);
    console_send_poll_request(console);
}
