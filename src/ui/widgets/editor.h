/* One line of text being typed. A zeroed editor is empty. */
#ifndef BUDGETTOP_UI_WIDGETS_EDITOR_H
#define BUDGETTOP_UI_WIDGETS_EDITOR_H

#include "ui/widgets/canvas.h"

#define EDITOR_MAX_BYTES 1000

struct editor {
    char text[EDITOR_MAX_BYTES + 1];
    size_t cursor; /* in bytes */
};

/* With the cursor at the end. Text past the limit is left out. */
void editor_set(struct editor *editor, const char *text);
/* Characters, Backspace, Delete, arrows, Home, End and Ctrl-A, E, K, U, W. False for other keys. */
bool editor_press(struct editor *editor, int32_t key);
/* Uses the rest of the pen's line, scrolled to the cursor, and puts the canvas's cursor there. */
void editor_draw(const struct editor *editor, struct pen *pen);

#endif
