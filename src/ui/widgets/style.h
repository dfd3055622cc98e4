/* What a piece of the screen means. The theme decides how that looks. */
#ifndef BUDGETTOP_UI_WIDGETS_STYLE_H
#define BUDGETTOP_UI_WIDGETS_STYLE_H

/* A terminal may have no colour: say every state in a word or a symbol as well. */
enum style {
    STYLE_NORMAL,
    STYLE_DIM,     /* labels, units, notes, absent figures */
    STYLE_STRONG,  /* titles, and the figure that matters most */
    STYLE_ACCENT,  /* a curve, a command to copy */
    STYLE_KEY,     /* the name of a key */
    STYLE_HEADING, /* column titles */
    STYLE_BORDER,  /* boxes, rules and axes */
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_DANGER,
    STYLE_METER, /* the empty part of a bar */
    STYLE_TAB,   /* the pane in view */
    STYLE_BADGE,
    STYLE_BADGE_WARNING,
    STYLE_BADGE_DANGER,
    STYLE_COUNT,
};

#endif
