/* Reads btop's theme format. */
#include "ui/terminal/theme.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r"

static const struct {
    const char *name;
    struct color fallback;
} theme_keys[THEME_KEY_COUNT] = {
    [THEME_MAIN_BG] = {"main_bg", {COLOR_KIND_DEFAULT, 0}},
    [THEME_MAIN_FG] = {"main_fg", {COLOR_KIND_DEFAULT, 0}},
    [THEME_TITLE] = {"title", {COLOR_KIND_DEFAULT, 0}},
    [THEME_HI_FG] = {"hi_fg", {COLOR_KIND_PALETTE, PALETTE_CYAN}},
    [THEME_SELECTED_BG] = {"selected_bg", {COLOR_KIND_DEFAULT, 0}},
    [THEME_SELECTED_FG] = {"selected_fg", {COLOR_KIND_DEFAULT, 0}},
    [THEME_INACTIVE_FG] = {"inactive_fg", {COLOR_KIND_PALETTE, PALETTE_GREY}},
    [THEME_GRAPH_TEXT] = {"graph_text", {COLOR_KIND_PALETTE, PALETTE_GREY}},
    [THEME_METER_BG] = {"meter_bg", {COLOR_KIND_PALETTE, PALETTE_GREY}},
    [THEME_PROC_MISC] = {"proc_misc", {COLOR_KIND_PALETTE, PALETTE_CYAN}},
    [THEME_DIV_LINE] = {"div_line", {COLOR_KIND_PALETTE, PALETTE_GREY}},
    [THEME_CPU_START] = {"cpu_start", {COLOR_KIND_PALETTE, PALETTE_GREEN}},
    [THEME_CPU_MID] = {"cpu_mid", {COLOR_KIND_PALETTE, PALETTE_YELLOW}},
    [THEME_CPU_END] = {"cpu_end", {COLOR_KIND_PALETTE, PALETTE_RED}},
};

static bool parse_hexadecimal(const char *digits, uint32_t *rgb)
{
    size_t length = strlen(digits);
    if ((length != 2 && length != 6) || strspn(digits, "0123456789abcdefABCDEF") != length)
        return false;
    *rgb = (uint32_t)strtoul(digits, NULL, 16) * (length == 2 ? 0x010101 : 1);
    return true;
}

static bool parse_decimal(const char *text, uint32_t *rgb)
{
    *rgb = 0;
    for (int channel = 0; channel < 3; channel++) {
        if (!isdigit((unsigned char)*text))
            return false;
        char *end = NULL;
        unsigned long value = strtoul(text, &end, 10);
        if (value > UINT8_MAX)
            return false;
        *rgb = *rgb << 8 | (uint32_t)value;
        text = end + strspn(end, BLANKS);
    }
    return *text == '\0';
}

static bool parse_color(const char *text, struct color *color)
{
    *color = (struct color){text[0] == '\0' ? COLOR_KIND_DEFAULT : COLOR_KIND_RGB, 0};
    if (text[0] == '#')
        return parse_hexadecimal(text + 1, &color->value);
    return text[0] == '\0' || parse_decimal(text, &color->value);
}

/* Cuts `theme[name] = "value" anything` into its two parts. False for any other line. */
static bool split_line(char *line, const char **name, const char **value)
{
    static const char start[] = "theme[";
    line += strspn(line, BLANKS);
    char *name_end = strchr(line, ']');
    if (!text_starts_with(line, start) || !name_end)
        return false;
    *name_end = '\0';
    *name = text_trim(line + strlen(start));
    char *rest = name_end + 1 + strspn(name_end + 1, BLANKS);
    if (*rest != '=')
        return false;
    rest += 1 + strspn(rest + 1, BLANKS);
    if (*rest == '"') {
        rest++;
        rest[strcspn(rest, "\"")] = '\0';
    }
    *value = text_trim(rest);
    return true;
}

static enum status parse_line(char *line, struct theme *theme, bool *is_set, struct error *error)
{
    const char *name = NULL;
    const char *value = NULL;
    if (!split_line(line, &name, &value))
        return STATUS_OK;
    for (size_t key = 0; key < THEME_KEY_COUNT; key++) {
        if (!text_equal_caseless(theme_keys[key].name, name))
            continue;
        if (!parse_color(value, &theme->colors[key]))
            return fail(error, "%s is \"%.40s\"; a colour is #RRGGBB, #GG, R G B or empty", name,
                        value);
        is_set[key] = true;
    }
    return STATUS_OK;
}

/* As in btop, some missing colours are derived from others. */
static void fill_in_missing_colors(struct theme *theme, const bool *is_set)
{
    struct color *colors = theme->colors;
    if (!is_set[THEME_METER_BG])
        colors[THEME_METER_BG] = colors[THEME_INACTIVE_FG];
    if (!is_set[THEME_GRAPH_TEXT])
        colors[THEME_GRAPH_TEXT] = colors[THEME_INACTIVE_FG];
    if (colors[THEME_CPU_END].kind == COLOR_KIND_DEFAULT)
        colors[THEME_CPU_MID] = colors[THEME_CPU_END] = colors[THEME_CPU_START];
    if (colors[THEME_CPU_MID].kind == COLOR_KIND_DEFAULT)
        colors[THEME_CPU_MID] = color_blend(colors[THEME_CPU_START], colors[THEME_CPU_END]);
}

void theme_set_default(struct theme *theme)
{
    *theme = (struct theme){.name = "default"};
    for (size_t key = 0; key < THEME_KEY_COUNT; key++)
        theme->colors[key] = theme_keys[key].fallback;
}

enum status theme_parse(const char *text, struct theme *theme, struct error *error)
{
    bool is_set[THEME_KEY_COUNT] = {false};
    theme_set_default(theme);
    char *copy = memory_copy_text(text);
    char *rest = copy;
    enum status status = STATUS_OK;
    for (int number = 1; rest && status == STATUS_OK; number++) {
        if (parse_line(strsep(&rest, "\n"), theme, is_set, error) != STATUS_OK)
            status = fail_within(error, "line %d", number);
    }
    free(copy);
    if (status == STATUS_OK && !memchr(is_set, true, sizeof is_set))
        return fail(error, "not a theme: it has no line such as theme[main_fg]=\"#c0c0c0\"");
    fill_in_missing_colors(theme, is_set);
    return status;
}
