#include "ui/frame/key.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <wctype.h>

#include "base/memory.h"

static const struct named_key {
    const char *name;
    int32_t key;
} named_keys[] = {
    {"Space", ' '},
    {"Tab", PRESS_TAB},
    {"Enter", PRESS_ENTER},
    {"Esc", PRESS_ESCAPE},
    {"Up", PRESS_UP},
    {"Down", PRESS_DOWN},
    {"Left", PRESS_LEFT},
    {"Right", PRESS_RIGHT},
    {"PgUp", PRESS_PAGE_UP},
    {"PgDn", PRESS_PAGE_DOWN},
    {"Home", PRESS_HOME},
    {"End", PRESS_END},
    {"Delete", PRESS_DELETE},
    {"Backspace", PRESS_BACKSPACE},
    {"Shift-Tab", PRESS_BACK_TAB},
};

bool key_is_printable(int32_t key)
{
    return key >= ' ' && key < PRESS_UP && iswprint((wint_t)key);
}

struct short_text key_text(int32_t key)
{
    for (size_t i = 0; i < COUNT_OF(named_keys); i++) {
        if (named_keys[i].key == key)
            return text_short("%s", named_keys[i].name);
    }
    if (key >= PRESS_F1 && key <= PRESS_F12)
        return text_short("F%d", key - PRESS_F1 + 1);
    if (key >= CONTROL_KEY('A') && key <= CONTROL_KEY('Z'))
        return text_short("Ctrl-%c", 'A' + key - 1);
    return key_is_printable(key) ? text_short("%lc", (wint_t)key) : (struct short_text){""};
}

int32_t key_from_name(const char *name)
{
    static const char control[] = "Ctrl-";
    if (name[0] == '\0')
        return PRESS_NONE;
    struct glyph glyph = text_next_glyph(name);
    if (name[glyph.bytes] == '\0')
        return glyph.character != L'?' || name[0] == '?' ? (int32_t)glyph.character : PRESS_NONE;
    for (size_t i = 0; i < COUNT_OF(named_keys); i++) {
        if (text_equal_caseless(named_keys[i].name, name))
            return named_keys[i].key;
    }
    uint64_t number = 0;
    if (toupper((unsigned char)name[0]) == 'F' && text_to_count(name + 1, &number) && number >= 1 &&
        number <= 12)
        return PRESS_F1 + (int32_t)number - 1;
    if (strlen(name) == sizeof control && strncasecmp(name, control, sizeof control - 1) == 0) {
        int letter = toupper((unsigned char)name[sizeof control - 1]);
        if (letter >= 'A' && letter <= 'Z')
            return CONTROL_KEY(letter);
    }
    return PRESS_NONE;
}
