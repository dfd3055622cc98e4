/* How each style looks in a theme. */
#include "ui/terminal/theme.h"

/* Themes made for btop use some colours only for decoration, which budgettop uses for text. */
#define MIN_TEXT_CONTRAST 2.5
#define GOOD_TEXT_CONTRAST 4.5

static const struct style_rule {
    enum theme_key key;
    bool is_bold;
    bool dims_if_plain; /* dim if its colour is that of plain text */
    bool is_reversed;
    bool is_decoration; /* need not be as legible as text */
} style_rules[STYLE_COUNT] = {
    [STYLE_NORMAL] = {.key = THEME_MAIN_FG},
    [STYLE_DIM] = {.key = THEME_GRAPH_TEXT, .dims_if_plain = true},
    [STYLE_STRONG] = {.key = THEME_TITLE, .is_bold = true},
    [STYLE_ACCENT] = {.key = THEME_PROC_MISC},
    [STYLE_KEY] = {.key = THEME_HI_FG, .is_bold = true},
    [STYLE_HEADING] = {.key = THEME_GRAPH_TEXT, .is_bold = true},
    [STYLE_BORDER] = {.key = THEME_DIV_LINE, .dims_if_plain = true, .is_decoration = true},
    [STYLE_GOOD] = {.key = THEME_CPU_START},
    [STYLE_WARNING] = {.key = THEME_CPU_MID},
    [STYLE_DANGER] = {.key = THEME_CPU_END, .is_bold = true},
    [STYLE_METER] = {.key = THEME_METER_BG, .dims_if_plain = true, .is_decoration = true},
    [STYLE_TAB] = {.key = THEME_HI_FG, .is_bold = true, .is_reversed = true},
    [STYLE_BADGE] = {.key = THEME_PROC_MISC, .is_bold = true, .is_reversed = true},
    [STYLE_BADGE_WARNING] = {.key = THEME_CPU_MID, .is_bold = true, .is_reversed = true},
    [STYLE_BADGE_DANGER] = {.key = THEME_CPU_END, .is_bold = true, .is_reversed = true},
};

static bool is_same(struct color one, struct color other)
{
    return one.kind == other.kind && one.value == other.value;
}

/* Blends `foreground` with `plain` until it can be read on `background`. */
static struct color make_legible(struct color foreground, struct color background,
                                 struct color plain)
{
    for (int step = 0; step < 2 && color_contrast(foreground, background) < MIN_TEXT_CONTRAST;
         step++)
        foreground = color_blend(foreground, plain);
    return color_contrast(foreground, background) < MIN_TEXT_CONTRAST ? plain : foreground;
}

/*
 * A theme that leaves a colour out has one of the terminal's, whose background is not known. On
 * white its yellow cannot be read, nor in xterm its green or cyan, so these suit black and white.
 */
static struct color for_any_background(struct color color, enum color_depth depth)
{
    static const uint32_t mid_tones[] = {[PALETTE_RED] = 0xe5383b,
                                         [PALETTE_GREEN] = 0x1f9254,
                                         [PALETTE_YELLOW] = 0xaf8700,
                                         [PALETTE_CYAN] = 0x0087d7,
                                         [PALETTE_GREY] = 0x808080};
    if (color.kind != COLOR_KIND_PALETTE)
        return color;
    if (depth >= DEPTH_256)
        return (struct color){COLOR_KIND_RGB, mid_tones[color.value]};
    if (color.value == PALETTE_CYAN || color.value == PALETTE_GREY)
        return (struct color){COLOR_KIND_DEFAULT, 0};
    return color.value == PALETTE_YELLOW ? (struct color){COLOR_KIND_PALETTE, PALETTE_MAGENTA}
                                         : color;
}

/* A selection that is light where the background is dark, or the reverse, suits none of its
 * colours. */
static bool is_spoilt_by_selection(struct color foreground, const struct color *colors)
{
    const double contrast = color_contrast(foreground, colors[THEME_SELECTED_BG]);
    return contrast < GOOD_TEXT_CONTRAST &&
           color_contrast(colors[THEME_SELECTED_BG], colors[THEME_MAIN_BG]) > contrast;
}

struct appearance theme_appearance(const struct theme *theme, enum color_depth depth,
                                   enum style style, bool is_selected)
{
    const struct style_rule *rule = &style_rules[style];
    const struct color *colors = theme->colors;
    struct color selection = color_reduce(colors[THEME_SELECTED_BG], depth);
    bool has_selection_color = depth >= DEPTH_256 && selection.kind != COLOR_KIND_DEFAULT &&
                               !is_same(selection, color_reduce(colors[THEME_MAIN_BG], depth));
    bool uses_selection_colors = is_selected && has_selection_color;
    bool is_inverted = is_selected && !has_selection_color;

    struct color background = colors[uses_selection_colors ? THEME_SELECTED_BG : THEME_MAIN_BG];
    struct color plain = colors[uses_selection_colors ? THEME_SELECTED_FG : THEME_MAIN_FG];
    struct color foreground = for_any_background(colors[rule->key], depth);
    if (style == STYLE_NORMAL || is_inverted || foreground.kind == COLOR_KIND_DEFAULT ||
        (uses_selection_colors && is_spoilt_by_selection(foreground, colors)))
        foreground = plain;
    else if (!rule->is_decoration || is_selected)
        foreground = make_legible(foreground, background, plain);

    struct appearance appearance = {color_reduce(foreground, depth),
                                    color_reduce(background, depth), rule->is_bold, false,
                                    rule->is_reversed != is_inverted};
    if (is_same(appearance.foreground, appearance.background))
        appearance.foreground = color_reduce(plain, depth);
    appearance.is_dim = rule->dims_if_plain && !is_selected &&
                        is_same(appearance.foreground, color_reduce(plain, depth));
    return appearance;
}
