/* How each style looks in a theme. */
#include "ui/terminal/theme.h"

/* Themes made for btop use some colours for decoration that here carry text. */
#define LEAST_TEXT_CONTRAST 2.5

static const struct recipe {
    enum theme_key key;
    bool is_bold;
    bool is_faint; /* dim, where it has no colour of its own */
    bool is_reversed;
    bool is_scenery; /* need not be as legible as text */
} recipes[STYLE_COUNT] = {
    [STYLE_NORMAL] = {.key = THEME_MAIN_FG},
    [STYLE_DIM] = {.key = THEME_GRAPH_TEXT, .is_faint = true},
    [STYLE_STRONG] = {.key = THEME_TITLE, .is_bold = true},
    [STYLE_ACCENT] = {.key = THEME_PROC_MISC},
    [STYLE_KEY] = {.key = THEME_HI_FG, .is_bold = true},
    [STYLE_HEADING] = {.key = THEME_GRAPH_TEXT, .is_bold = true},
    [STYLE_BORDER] = {.key = THEME_DIV_LINE, .is_faint = true, .is_scenery = true},
    [STYLE_GOOD] = {.key = THEME_CPU_START},
    [STYLE_WARNING] = {.key = THEME_CPU_MID},
    [STYLE_DANGER] = {.key = THEME_CPU_END, .is_bold = true},
    [STYLE_METER] = {.key = THEME_METER_BG, .is_faint = true, .is_scenery = true},
    [STYLE_TAB] = {.key = THEME_HI_FG, .is_bold = true, .is_reversed = true},
    [STYLE_BADGE] = {.key = THEME_PROC_MISC, .is_bold = true, .is_reversed = true},
    [STYLE_BADGE_WARNING] = {.key = THEME_CPU_MID, .is_bold = true, .is_reversed = true},
    [STYLE_BADGE_DANGER] = {.key = THEME_CPU_END, .is_bold = true, .is_reversed = true},
};

static bool is_same(struct color one, struct color other)
{
    return one.kind == other.kind && one.value == other.value;
}

/* Moves `ink` towards `plain` until it can be read on `paper`. */
static struct color make_legible(struct color ink, struct color paper, struct color plain)
{
    for (int step = 0; step < 2 && color_contrast(ink, paper) < LEAST_TEXT_CONTRAST; step++)
        ink = color_blend(ink, plain);
    return color_contrast(ink, paper) < LEAST_TEXT_CONTRAST ? plain : ink;
}

struct look theme_look(const struct theme *theme, enum color_depth depth, enum style style,
                       bool is_selected)
{
    const struct recipe *recipe = &recipes[style];
    const struct color *colors = theme->colors;
    struct color selection = color_reduce(colors[THEME_SELECTED_BG], depth);
    bool has_selection_color = depth >= DEPTH_256 && selection.kind != INK_DEFAULT &&
                               !is_same(selection, color_reduce(colors[THEME_MAIN_BG], depth));
    bool is_painted = is_selected && has_selection_color;
    bool is_inverted = is_selected && !has_selection_color;

    struct color paper = colors[is_painted ? THEME_SELECTED_BG : THEME_MAIN_BG];
    struct color plain = colors[is_painted ? THEME_SELECTED_FG : THEME_MAIN_FG];
    struct color ink = colors[recipe->key];
    if (style == STYLE_NORMAL || is_inverted || ink.kind == INK_DEFAULT)
        ink = plain;
    else if (!recipe->is_scenery || is_selected)
        ink = make_legible(ink, paper, plain);

    struct look look = {color_reduce(ink, depth), color_reduce(paper, depth), recipe->is_bold,
                        false, recipe->is_reversed != is_inverted};
    if (is_same(look.foreground, look.background))
        look.foreground = color_reduce(plain, depth);
    look.is_dim =
        recipe->is_faint && !is_selected && is_same(look.foreground, color_reduce(plain, depth));
    return look;
}
