/*
 * Making and driving a console. Nothing here needs a terminal: ui/terminal/terminal.h runs one on a
 * real screen with these same calls.
 */
#ifndef BUDGETTOP_UI_FRAME_CONTROL_H
#define BUDGETTOP_UI_FRAME_CONTROL_H

#include <cjson/cJSON.h>
#include <poll.h>

#include "ui/frame/console.h"
#include "ui/frame/key.h"
#include "ui/widgets/canvas.h"

struct theme;

enum console_mode {
    CONSOLE_LIVE,
    CONSOLE_DEMO,
    CONSOLE_PRACTICE,
    CONSOLE_REPLAY,
};

/* Where the console's data comes from. It borrows all of it until the next console_connect, or its
 * end. */
struct connection {
    enum console_mode mode;
    const struct config *config; /* for money */
    struct source *source;       /* NULL in a replay, which is given its data and so cannot write */
    bool is_readonly;
    const char *name; /* needed for one of several */
};

struct console_settings {
    const struct config *config; /* for [keys] and [display]; needed during console_new only */
    const char *theme;           /* a name or a file; NULL for the configuration's */
    bool is_ascii;               /* these two are also taken from the configuration */
    bool has_mouse;
};

/* Fails on an unknown theme or a bad line of [keys]. Connect it before any other call. */
enum status console_new(const struct console_settings *settings, struct console **made,
                        struct error *error);
/* Closes the companions, last first. NULL is allowed. */
void console_free(struct console *console);
/* Drops the snapshot, all answers and any dialog; the panes keep their views. */
void console_connect(struct console *console, const struct connection *connection);
/* The same for several real clusters, from 2 to CONSOLE_MAX_CLUSTERS. It polls them all at once. */
void console_connect_several(struct console *console, const struct connection *connections,
                             size_t count);
/* That of the cluster in view. */
const struct connection *console_connection(const struct console *console);
/* Shows only these accounts, or these users', until Esc. Lists have commas, or are NULL. */
void console_narrow(struct console *console, const char *accounts, const char *users);

/*
 * A key from a terminal, where it may be part of a paste or have been typed ahead of a plan. Only
 * those that a person meant are acted on (paste_guard.c). Times are on any clock that never steps
 * back.
 */
void console_receive(struct console *console, int32_t key, int64_t now_ms);
/* Tells it that no key is waiting. */
void console_note_no_input(struct console *console, int64_t now_ms);
/* Tells it that what was just drawn is being shown, with no key waiting. A plan then takes keys. */
void console_note_shown(struct console *console);
/* How soon it needs console_note_no_input, or -1. */
int console_no_input_timeout_ms(const struct console *console, int64_t now_ms);
/* Whether what arrives now is pasted text, even if it reads as Ctrl-C or a click. */
bool console_is_amid_paste(const struct console *console, int64_t now_ms);

/* A key, as if typed by someone who has seen the screen. */
void console_press(struct console *console, int32_t key);
/* Each character of `keys`; a key's name stands in angle brackets: "/chem<Enter>+250<Enter>y". */
void console_type(struct console *console, const char *keys);
/* As if its key had been pressed. Not for the actions of dialogs. */
void console_act(struct console *console, enum action action);
/* On the canvas as it was last drawn. */
void console_click(struct console *console, const struct canvas *canvas, int x, int y);
void console_draw(struct console *console, struct canvas *canvas);
const struct theme *console_theme(const struct console *console);
bool console_is_ascii(const struct console *console);
bool console_has_mouse(const struct console *console);
bool console_has_quit(const struct console *console);
/* Whether the user has asked, since the last call, for the whole screen to be painted again. */
bool console_take_redraw(struct console *console);

#define CONSOLE_MAX_CLUSTERS 32
#define CONSOLE_MAX_DESCRIPTORS (8 + CONSOLE_MAX_CLUSTERS)

/* For poll(): fills in what to watch and returns how many; and the longest wait, or -1. */
size_t console_descriptors(const struct console *console, struct pollfd *descriptors);
int console_timeout_ms(const struct console *console);
/* Collects the polls, answers and outcomes that have arrived, and never waits. Call it after every
 * wake-up. */
void console_advance(struct console *console);
/* Whether a write has been confirmed and its outcome has not come yet. */
bool console_is_writing(const struct console *console);

/* Makes every pane ask for its answers, in view or not, so that a recording holds them. */
void console_update_all_panes(struct console *console);

/* For a replay. The snapshot is retained; texts are copied. */
void console_supply_snapshot(struct console *console, const struct snapshot *snapshot);
void console_supply_answer(struct console *console, const struct answer *answer);
void console_forget_answers(struct console *console);
/* The answers that have come, for a full frame. False past the last. */
bool console_answer_at(const struct console *console, size_t position, struct answer *answer);

/*
 * The state of the screen: the pane, each pane's view and filter, the units, a
 * prompt, a dialog with its lines, the message, and why the data is stale. The caller deletes it.
 */
cJSON *console_save_view(const struct console *console);
/* Accepts any JSON. A restored dialog is for display only: it has no plan, and any key closes it.
 */
void console_restore_view(struct console *console, const cJSON *view);

enum console_event_kind {
    EVENT_ACTION,   /* after it has been done */
    EVENT_VIEW,     /* the view changed with no key: a write's outcome, data gone stale */
    EVENT_SNAPSHOT, /* console_priced_snapshot has the new one */
    EVENT_ANSWER,
    EVENT_CONNECTED, /* after console_connect */
};

struct console_event {
    enum console_event_kind kind;
    enum action action;
    int32_t key; /* that caused the action, or PRESS_NONE */
    const struct answer *answer;
};

/* A recorder, a player or a practice switch, working beside the panes. Every call is optional. */
struct companion_type {
    void (*observe)(void *context, struct console *console, const struct console_event *event);
    /* Which actions of GROUP_TRAINING it takes just now. */
    bool (*offers)(const void *context, const struct console *console, enum action action);
    /* Gets every action outside a live dialog or prompt before the pane does; true if handled. */
    bool (*act)(void *context, struct console *console, enum action action);
    /* The text of a console_prompt that its `act` opened. */
    enum status (*submit)(void *context, struct console *console, const char *prompt_name,
                          const char *text, struct error *error);
    /* How soon it needs `advance`, or -1. */
    int (*timeout_ms)(const void *context);
    void (*advance)(void *context, struct console *console);
    /* A word for the header, such as "REC", or NULL. The mode's own badge is the console's. */
    const char *(*badge)(const void *context);
    /* The moment that the header shows in a replay; 0 for the snapshot's. */
    int64_t (*clock)(const void *context);
    /* Lines of its own above the bottom bar. */
    int (*footer_height)(const void *context, int width);
    void (*draw_footer)(void *context, struct console *console, struct canvas *canvas,
                        struct rect area);
    void (*close)(void *context);
};

void console_add_companion(struct console *console, const struct companion_type *type,
                           void *context);

#endif
