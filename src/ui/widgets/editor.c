#include "ui/widgets/editor.h"

#include <string.h>

#include "ui/frame/key.h"

void editor_set(struct editor *editor, const char *text)
{
    size_t length = 0;
    while (text[length] != '\0') {
        size_t next = length + text_next_glyph(text + length).bytes;
        if (next > EDITOR_MAX_BYTES)
            break;
        length = next;
    }
    memmove(editor->text, text, length);
    editor->text[length] = '\0';
    editor->cursor = length;
}

static size_t next_position(const struct editor *editor, size_t position)
{
    const char *rest = editor->text + position;
    return *rest == '\0' ? position : position + text_next_glyph(rest).bytes;
}

static size_t previous_position(const struct editor *editor)
{
    size_t position = 0;
    while (next_position(editor, position) < editor->cursor)
        position = next_position(editor, position);
    return position;
}

static size_t word_start(const struct editor *editor)
{
    size_t position = editor->cursor;
    while (position > 0 && editor->text[position - 1] == ' ')
        position--;
    while (position > 0 && editor->text[position - 1] != ' ')
        position--;
    return position;
}

static void cut(struct editor *editor, size_t from, size_t to)
{
    memmove(editor->text + from, editor->text + to, strlen(editor->text + to) + 1);
    editor->cursor = from;
}

static void insert(struct editor *editor, int32_t key)
{
    struct short_text typed = text_short("%lc", (wint_t)key);
    size_t length = strlen(typed.text);
    if (strlen(editor->text) + length > EDITOR_MAX_BYTES)
        return;
    char *at = editor->text + editor->cursor;
    memmove(at + length, at, strlen(at) + 1);
    memcpy(at, typed.text, length);
    editor->cursor += length;
}

bool editor_press(struct editor *editor, int32_t key)
{
    if (key == PRESS_LEFT)
        editor->cursor = previous_position(editor);
    else if (key == PRESS_RIGHT)
        editor->cursor = next_position(editor, editor->cursor);
    else if (key == PRESS_HOME || key == CONTROL_KEY('A'))
        editor->cursor = 0;
    else if (key == PRESS_END || key == CONTROL_KEY('E'))
        editor->cursor = strlen(editor->text);
    else if (key == PRESS_BACKSPACE)
        cut(editor, previous_position(editor), editor->cursor);
    else if (key == PRESS_DELETE)
        cut(editor, editor->cursor, next_position(editor, editor->cursor));
    else if (key == CONTROL_KEY('K'))
        cut(editor, editor->cursor, strlen(editor->text));
    else if (key == CONTROL_KEY('U'))
        cut(editor, 0, editor->cursor);
    else if (key == CONTROL_KEY('W'))
        cut(editor, word_start(editor), editor->cursor);
    else if (key_is_printable(key))
        insert(editor, key);
    else
        return false;
    return true;
}

void editor_draw(const struct editor *editor, struct pen *pen)
{
    if (pen_room(pen) == 0)
        return;
    int offset = (int)(text_width(editor->text) - text_width(editor->text + editor->cursor));
    const char *shown = editor->text;
    if (offset >= pen_room(pen)) {
        pen_text(pen, STYLE_DIM, canvas_symbol(pen->canvas, SYMBOL_ELLIPSIS));
        while (offset > 0 && offset >= pen_room(pen)) {
            struct glyph glyph = text_next_glyph(shown);
            shown += glyph.bytes;
            offset -= glyph.columns;
        }
    }
    pen->canvas->cursor_x = int_min(pen->x + offset, pen->end - 1);
    pen->canvas->cursor_y = pen->y;
    pen_text(pen, STYLE_STRONG, shown);
}
