/*
 * ncurses' functions, which ncurses_load fills in. Its variables, such as stdscr and COLS, are not
 * used: some systems build them as functions.
 */
#ifndef BUDGETTOP_UI_TERMINAL_NCURSES_H
#define BUDGETTOP_UI_TERMINAL_NCURSES_H

#include "base/error.h"

#define NCURSES_WIDECHAR 1
#define NCURSES_NOMACROS 1
#include <curses.h>

#define NCURSES_FUNCTIONS(X) \
    X(curs_set)              \
    X(define_key)            \
    X(delscreen)             \
    X(endwin)                \
    X(getmaxx)               \
    X(getmaxy)               \
    X(getmouse)              \
    X(has_colors)            \
    X(init_extended_pair)    \
    X(is_term_resized)       \
    X(keypad)                \
    X(leaveok)               \
    X(mouseinterval)         \
    X(mousemask)             \
    X(mvwadd_wch)            \
    X(newterm)               \
    X(newwin)                \
    X(nodelay)               \
    X(noecho)                \
    X(raw)                   \
    X(resize_term)           \
    X(set_escdelay)          \
    X(setcchar)              \
    X(start_color)           \
    X(tigetnum)              \
    X(tigetstr)              \
    X(typeahead)             \
    X(use_default_colors)    \
    X(wclear)                \
    X(wget_wch)              \
    X(wmove)                 \
    X(wrefresh)

#define NCURSES_MEMBER(name) __typeof__(name) *(name);

extern struct ncurses {
    NCURSES_FUNCTIONS(NCURSES_MEMBER)
} ncurses;

enum status ncurses_load(struct error *error);

#endif
