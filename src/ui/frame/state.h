/*
 * The inside of a console, for the files of this folder alone. Their calls go one way, which
 * tests/e2e/test_layout.py checks. A key passes paste_guard.c, input.c and then a pane or
 * dialog_keys.c; below those are links.c, connection.c, undo.c, books_dialog.c, change_dialog.c and
 * last console.c.
 */
#ifndef BUDGETTOP_UI_FRAME_STATE_H
#define BUDGETTOP_UI_FRAME_STATE_H

#include "query/jobs.h"
#include "source/feed.h"
#include "ui/frame/answers.h"
#include "ui/frame/control.h"
#include "ui/frame/dialog.h"
#include "ui/frame/keymap.h"
#include "ui/frame/pane.h"
#include "ui/terminal/theme.h"

struct pane {
    const struct pane_type *type;
    void *state;
    struct editor filter;
    uint64_t seen_version; /* of the console, at its last update */
    size_t count;          /* on its tab */
};

struct companion {
    const struct companion_type *type;
    void *context;
};

enum prompt_kind {
    PROMPT_CLOSED,
    PROMPT_FILTER, /* edits the pane's filter in place */
    PROMPT_PANE,
    PROMPT_COMPANION,
};

struct prompt {
    enum prompt_kind kind;
    bool is_restored; /* from a recording, and so for display only */
    size_t companion; /* whose it is */
    struct short_text name;
    struct short_text label;
    struct editor editor;
};

struct message {
    enum style style;
    struct error text; /* "" for none */
    uint64_t serial;
};

/* What polls are asked to read besides the usual. */
struct poll_request {
    char *watched_accounts;
    char *sent; /* the last request as text, so that it is not sent twice */
};

enum keyboard_mode {
    KEYBOARD_TYPING,
    KEYBOARD_CONFIRMING, /* a plan's `y` has come, and is held back to see whether text follows */
    KEYBOARD_PASTING,    /* between a terminal's brackets */
    KEYBOARD_DROPPING,   /* text without brackets has reached a plan */
};

struct keyboard {
    enum keyboard_mode mode;
    int64_t last_key_ms;
    bool is_busy; /* a key came a moment ago, and may be held down */
    int32_t confirming_key;
    int burst_keys; /* read since the last silence */
    int stray_keys; /* characters that did nothing, which suggests pasted text */
    int64_t stray_ms;
    struct editor pasted;
    bool has_line_break; /* since the last character in `pasted` */
    bool is_paste_cut;
};

/* A cluster that the console polls, in view or not. */
struct link {
    struct connection connection;
    struct journal *journal;
    struct feed *feed;
};

struct console {
    struct keymap keymap;
    struct theme theme;
    bool is_ascii;
    bool has_mouse;
    struct companion *companions;
    size_t companion_count;

    struct link links[CONSOLE_MAX_CLUSTERS];
    size_t link_count; /* 0 in a replay */
    size_t link_in_view;
    /* That link's, and from here to `live_usage` of its cluster. */
    struct connection connection;
    struct feed *feed;
    struct journal *journal;
    struct poll_request poll_request;
    struct task *resolving;
    struct task *writing;
    uint64_t marks_serial;
    int64_t timer_ran_at;  /* on a simulated clock */
    uint64_t timer_serial; /* of the snapshot that it last looked at */
    struct priced_snapshot *priced;
    uint64_t snapshot_serial;
    struct job_counts own_jobs; /* of a viewer who does not run the cluster */
    struct answers answers;
    struct error staleness; /* why the data is old; "" while it is fresh */
    struct forecast_inputs forecasts;
    struct live_index *live_usage;

    /* Rises with every change that a pane must be updated for. */
    uint64_t version;
    uint64_t forecasts_version;
    uint64_t counts_version;

    struct pane panes[PANE_COUNT];
    enum pane_id pane;
    enum units units;
    char *holder;
    char *scope_accounts;
    char *scope_users;
    bool is_scope_own;
    bool has_chosen_scope;
    bool was_recorded_writable; /* so that a replay's panes show the hints that were seen */
    bool was_recorded_writing;
    bool is_exploring; /* the viewer has left the recorded view */

    struct keyboard keyboard;
    struct prompt prompt;
    struct dialog dialog;
    struct message message;
    bool shows_help;
    int help_top;
    int screen_width;
    bool is_screen_large; /* as it was last drawn */
    bool hides_boxes;

    const struct companion *acting; /* during its `act` or `submit` */
    bool was_warned_of_write;       /* on trying to quit */
    bool has_quit;
    bool wants_redraw;
};

/* console.c */
void console_notify(struct console *console, struct console_event event);
/* The pane in view, brought up to date; NULL while it lacks a snapshot. */
struct pane *console_ready_pane(struct console *console);
/* Frees the old text. NULL is "". */
void console_set_text(char **field, const char *text);
/* Whether nothing may be changed here; if so, `why` has the reason. */
bool console_refuses_changes(const struct console *console, struct error *why);
/* As console_offers, but for what a key really does, in a replay too. */
bool console_allows(const struct console *console, enum action action);
/* Whether it is allowed, and bound to a key. */
bool console_has_key_for(const struct console *console, enum action action);

/* change_dialog.c */
/* If not, it tells the user why. */
bool console_may_begin_change(struct console *console);
/* The steps of the console's dialog. A failure becomes its `problem`. */
void dialog_accept(struct console *console);
void dialog_suggest_targets(struct console *console);
void dialog_complete_target(struct console *console);
void dialog_switch_to_other_limit(struct console *console);
void dialog_take_safe_amount(struct console *console);

/* Adds what the budget has left, under the name of its row. */
void dialog_add_balance_line(struct console *console, const struct balance *balance);

/* books_dialog.c */
/* ACTION_ADD_GRANT, _END_GRANT or _FREEZE, on the selected holder. */
void console_begin_books_change(struct console *console, enum action action);
/* Any key but Esc, in one of its questions. */
enum action books_dialog_press(struct console *console, int32_t key);

/* awaited_plan.c */
/* Closes the dialog, and shows the plan or, after `refusal`, why there is none. */
void console_show_plan_or_refusal(struct console *console, enum status status, struct plan *plan,
                                  const char *refusal, const struct error *error);
/* For an open dialog, which takes the task over. */
void console_await_plan(struct console *console, const char *title, struct awaited_plan awaited);
/* Shows the plan or the failure once its task has answered. True if it did. */
bool console_collect_plan(struct console *console);

/* timer.c */
/* On a simulated cluster, runs sync as a site's timer would. True if that changed anything. */
bool console_run_timer(struct console *console);

/* dialog_keys.c */
/* Whether this key would apply its plan. */
bool dialog_is_confirmation(const struct dialog *dialog, int32_t key);
/* Gives a key to the console's open dialog, and returns the action that it stood for. */
enum action dialog_press(struct console *console, int32_t key);

/* input.c */
/* Whether the key is a character that would do nothing at all. */
bool console_is_stray_key(const struct console *console, int32_t key);
/* Whether the next key would go to a plan that can be applied. */
bool console_has_open_plan(const struct console *console);
/* Types printable text into the open text field. False if there is none. */
bool console_fill_field(struct console *console, const char *text);
/* A warning where it is seen: in the open dialog, or else above the bottom bar. Takes a literal. */
void console_warn(struct console *console, const char *words);

/* links.c */
void console_disconnect(struct console *console);

/* connection.c */
/* Takes what the feed in view has, if that is new. */
void console_take_poll(struct console *console);
/* These two are for the cluster in view, or in the view of all for each. */
void console_note_activity(struct console *console);
void console_refresh(struct console *console);
void console_send_poll_request(struct console *console);
/* Hands the dialog's plan to the gate. `is_name_typed`: the user typed the name to confirm. */
void console_write(struct console *console, bool is_name_typed);
bool console_shows_writing(const struct console *console);

/* header.c */
void header_draw(const struct console *console, struct canvas *canvas, struct rect line);
void header_draw_tabs(struct console *console, struct canvas *canvas, struct rect line);
/* "DEMO", "PRACTICE", "REPLAY"; "" for a real cluster. */
const char *header_mode_word(enum console_mode mode);

/* key_bar.c */
void key_bar_draw(const struct console *console, struct canvas *canvas, struct rect line);

/* help.c */
void help_draw(struct console *console, struct canvas *canvas, struct rect area);

#endif
