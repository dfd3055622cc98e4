/* A key is a character's code, or one of the values below. */
#ifndef BUDGETTOP_UI_FRAME_KEY_H
#define BUDGETTOP_UI_FRAME_KEY_H

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

#define CONTROL_KEY(letter) ((letter) - 'A' + 1)

/* Not KEY_...: curses has those names. */
enum special_key {
    PRESS_NONE = 0,
    PRESS_TAB = '\t',
    PRESS_ENTER = '\n',
    PRESS_ESCAPE = 27,
    PRESS_BACKSPACE = 127,
    PRESS_UP = 0x110000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_DELETE,
    PRESS_BACK_TAB,
    PRESS_F1,
    PRESS_F12 = PRESS_F1 + 11,
    PRESS_PASTE_START, /* the brackets that a terminal puts around pasted text */
    PRESS_PASTE_END,
};

/* "q", "Space", "Enter", "Ctrl-L", "F1". */
struct short_text key_text(int32_t key);
/* Reads those names, the longer ones in any letter case. PRESS_NONE for anything else. */
int32_t key_from_name(const char *name);
bool key_is_printable(int32_t key);

#endif
