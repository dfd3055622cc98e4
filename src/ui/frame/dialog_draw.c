/* Draws a dialog: its lines, its text field and its keys. */
#include <stdlib.h>

#include "ui/frame/dialog.h"
#include "ui/widgets/widgets.h"

#define MIN_COLUMNS 52
#define MAX_COLUMNS 100
#define MAX_PROBLEM_LINES 6

int dialog_columns(int screen_width)
{
    return int_max(20, int_min(screen_width - 6, MAX_COLUMNS));
}

static enum style style_of(enum line_style style)
{
    static const enum style styles[] = {
        [LINE_PLAIN] = STYLE_NORMAL, [LINE_TITLE] = STYLE_STRONG,    [LINE_DIM] = STYLE_DIM,
        [LINE_GOOD] = STYLE_GOOD,    [LINE_WARNING] = STYLE_WARNING, [LINE_DANGER] = STYLE_DANGER};
    return styles[style];
}

static bool needs_name(const struct dialog *dialog)
{
    return dialog->stage == STAGE_PLAN && dialog->name_to_type[0] != '\0';
}

static int content_width(const struct dialog *dialog, int screen_width)
{
    int most = dialog_columns(screen_width);
    int width = int_max(MIN_COLUMNS, (int)text_width(dialog->title) + 14);
    for (size_t i = 0; i < dialog->line_count && width < most; i++)
        width = int_max(width, (int)text_width(dialog->lines[i].text));
    if (dialog->name_to_type[0] != '\0')
        width = int_max(width, MIN_COLUMNS + 12);
    return int_min(width, most);
}

/* Draws the lines from `top` on, wrapped again if the screen has shrunk. Returns their number. */
static size_t draw_lines(const struct dialog *dialog, struct canvas *canvas, struct rect area)
{
    size_t count = 0;
    for (size_t i = 0; i < dialog->line_count; i++) {
        const char *text = dialog->lines[i].text;
        do {
            char *line = widget_take_line(&text, area.width);
            if (count >= dialog->top && count - dialog->top < (size_t)area.height) {
                struct pen pen = pen_at(canvas, area, (int)(count - dialog->top));
                pen_text(&pen, style_of(dialog->lines[i].style), line);
            }
            free(line);
            count++;
        } while (*text != '\0');
    }
    return count;
}

static void draw_keys(const struct dialog *dialog, struct pen pen)
{
    if (dialog->stage == STAGE_FAILURE) {
        widget_hint(&pen, "Enter", "Close");
    } else if (dialog->stage == STAGE_REASON) {
        widget_hint(&pen, "Enter", "Keep");
        widget_hint(&pen, "Esc", "Back");
    } else if (dialog->stage == STAGE_PLAN && dialog->line_count == 0) {
        widget_hint(&pen, "Esc", "Cancel");
    } else if (dialog->stage == STAGE_PLAN) {
        if (dialog->hint[0] != '\0')
            pen_format(&pen, STYLE_DIM, "%s  ", dialog->hint);
        else
            widget_hint(&pen, needs_name(dialog) ? "Enter" : "y", "Apply");
        widget_hint(&pen, "Esc", "Cancel");
        if (dialog->has_safe_amount)
            widget_hint(&pen, "Tab", "Lowest safe budget");
        widget_hint(&pen, needs_name(dialog) ? "Ctrl-R" : "r", "Reason");
    } else {
        widget_hint(&pen, "Enter", dialog->stage == STAGE_AMOUNT ? "Preview" : "Next");
        widget_hint(&pen, "Esc", "Cancel");
        if (dialog->stage == STAGE_TARGET)
            widget_hint(&pen, "Tab", "Complete");
    }
}

bool dialog_has_field(const struct dialog *dialog)
{
    return dialog->question[0] != '\0' || needs_name(dialog);
}

static bool shows_reason(const struct dialog *dialog)
{
    return dialog->stage == STAGE_PLAN && dialog->reason[0] != '\0';
}

/* The problem takes the place of the hint. */
static int note_height(const struct dialog *dialog, int width)
{
    if (dialog->problem[0] != '\0')
        return int_min(widget_paragraph_height(dialog->problem, width), MAX_PROBLEM_LINES);
    return dialog->stage == STAGE_TARGET || dialog->stage == STAGE_AMOUNT ||
           dialog->stage == STAGE_TERM;
}

static int form_height(const struct dialog *dialog, int width)
{
    int height = shows_reason(dialog) + dialog_has_field(dialog) + note_height(dialog, width);
    return height + (height > 0) + 1;
}

static void draw_form(const struct dialog *dialog, struct canvas *canvas, struct rect area)
{
    draw_keys(dialog,
              pen_at(canvas, rect_take_bottom(&area, area.height > dialog_has_field(dialog)), 0));
    if (shows_reason(dialog)) {
        struct pen pen = pen_at(canvas, rect_take_top(&area, 1), 0);
        pen_text(&pen, STYLE_DIM, "Reason: ");
        pen_text(&pen, STYLE_NORMAL, dialog->reason);
    }
    if (dialog_has_field(dialog)) {
        struct pen pen = pen_at(canvas, rect_take_top(&area, 1), 0);
        if (needs_name(dialog))
            pen_format(&pen, STYLE_DANGER, "Type %s to go on: ", dialog->name_to_type);
        else
            pen_format(&pen, STYLE_KEY, "%s: ", dialog->question);
        editor_draw(&dialog->editor, &pen);
    }
    struct rect note = rect_take_top(&area, note_height(dialog, area.width));
    if (dialog->problem[0] != '\0')
        widget_paragraph(canvas, &note, STYLE_DANGER, dialog->problem);
    else
        widget_paragraph(canvas, &note, STYLE_DIM, dialog->hint);
}

static void draw_body(struct dialog *dialog, struct canvas *canvas, struct rect area, size_t total)
{
    struct pen below = pen_at(canvas, rect_take_bottom(&area, 1), 0);
    dialog->page_lines = (size_t)area.height;
    size_t last_top = total > dialog->page_lines ? total - dialog->page_lines : 0;
    if (dialog->top > last_top)
        dialog->top = last_top;
    draw_lines(dialog, canvas, area);
    widget_scroll_bar(canvas, (struct rect){area.x + area.width, area.y, 1, area.height},
                      dialog->top, total);
    size_t unseen = last_top - dialog->top;
    if (unseen > 0)
        pen_format(&below, STYLE_WARNING, "%s %zu more line%s", canvas_symbol(canvas, SYMBOL_DOWN),
                   unseen, text_plural(unseen));
}

void dialog_draw(struct dialog *dialog, struct canvas *canvas, struct rect area, const char *badge)
{
    bool is_practice = text_equal(badge, "PRACTICE");
    bool is_dangerous = dialog->stage == STAGE_FAILURE || dialog->name_to_type[0] != '\0';
    enum style frame = is_dangerous ? STYLE_DANGER : is_practice ? STYLE_WARNING : STYLE_ACCENT;
    int width = int_min(content_width(dialog, area.width), area.width - 4);
    size_t total = draw_lines(dialog, canvas, (struct rect){0, 0, width, 0});
    int body = total < (size_t)area.height ? (int)total + 1 : area.height;
    int form = form_height(dialog, width);

    struct rect inside = widget_dialog(canvas, area, width, body + form, frame, dialog->title);
    struct pen edge = {canvas, inside.x, inside.y - 1, inside.x + inside.width};
    if (badge[0] != '\0')
        pen_right(&edge, is_practice ? STYLE_BADGE_WARNING : STYLE_BADGE, " %s ", badge);
    struct rect form_area = rect_take_bottom(&inside, form);
    draw_body(dialog, canvas, inside, total);
    draw_form(dialog, canvas, form_area);
}
