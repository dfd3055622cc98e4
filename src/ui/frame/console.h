/* What the console gives its panes. To make and run a console, see ui/frame/control.h. */
#ifndef BUDGETTOP_UI_FRAME_CONSOLE_H
#define BUDGETTOP_UI_FRAME_CONSOLE_H

#include "money/priced_snapshot.h"
#include "query/recent_use.h"
#include "ui/frame/action.h"
#include "ui/widgets/style.h"

struct console;
struct feed_state;
struct journal;
struct plan;
struct query_result;

/* NULL until the first snapshot has come. */
const struct priced_snapshot *console_priced_snapshot(const struct console *console);
/* Changes with every new snapshot. */
uint64_t console_snapshot_serial(const struct console *console);
const struct config *console_config(const struct console *console);
/* The snapshot's time. A pane that reads any other clock will not replay as it was seen. */
int64_t console_now(const struct console *console);
/* The last 30 days of every row, for a large screen; blank until they have been read. */
struct query_result console_daily_uses(struct console *console);
/* For forecast_summary_of. It starts the background read of recent use, if that is due. */
const struct forecast_inputs *console_forecasts(struct console *console);

/*
 * The account, user or QOS selected in Budgets, which other panes are about; NULL if none.
 * Selecting the QOS that keeps an account's budget selects that account.
 */
const struct holder *console_holder(const struct console *console);
void console_select_holder(struct console *console, const char *name);
void console_show_pane(struct console *console, enum pane_id pane);
bool console_shows_pane(const struct console *console, enum pane_id pane);
/* Whether the screen is large enough for a pane's extra boxes, and the user has not hidden them. */
bool console_shows_boxes(const struct console *console);
/* Shows Budgets, with that row selected and no filter to hide it. */
void console_show_budget(struct console *console, const char *holder);
/* Selects the holder, and shows its ended jobs. */
void console_show_ended_jobs(struct console *console, const char *holder);
/* Shows Weights, with that partition selected and no filter to hide it. */
void console_show_partition(struct console *console, const char *name);

/* Which accounts the user started on: those listed and those of `users`. Lists have commas. */
struct scope {
    const char *accounts;
    const char *users;
    bool is_own; /* the viewer's own, by default */
};

/* Both lists are "" once the user has asked for everything. */
struct scope console_scope(const struct console *console);
/* Makes every poll read the users of these accounts (with commas), besides the selected one's. */
void console_watch_accounts(struct console *console, const char *accounts);
/* Rises when what the user has marked no longer holds: after a write, and on another cluster. */
uint64_t console_marks_serial(const struct console *console);

/* One of the clusters of -M. All is borrowed. */
struct cluster_view {
    const char *name;
    const struct config *config;
    const struct feed_state *feed;
};

/* 0 unless there are several. */
size_t console_cluster_count(const struct console *console);
struct cluster_view console_cluster_at(const struct console *console, size_t position);
/* Turns all panes to that cluster. False if it will not, in which case it has said why. */
bool console_switch_cluster(struct console *console, size_t position);

enum units {
    UNITS_MONEY,
    UNITS_HOURS,
    UNITS_RAW, /* sshare's: minutes */
};

enum units console_units(const struct console *console);
/* `rate` for the present units: without its price and reserve, unless they are money. */
struct rate console_rate(const struct console *console, struct rate rate);

/* The filter of the pane in view; "" for none. The console edits and shows it. */
const char *console_filter(const struct console *console);
/* Whether `text` has the filter in it, in any letter case. */
bool console_filter_matches(const struct console *console, const char *text);

/* Whether the user can change nothing; in a replay, whether the recorded user could not. */
bool console_is_readonly(const struct console *console);
/* Whether the action applies here and now; a mutating one never does in read-only mode. */
bool console_offers(const struct console *console, enum action action);
/* The first key bound to it, for a hint such as "+ raises it". */
struct short_text console_key_name(const struct console *console, enum action action);

/* A message above the bottom bar, until the next key. */
void console_say(struct console *console, enum style style, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Asks for a line of text, which goes to the pane's `submit` with `name`. Texts are copied. */
void console_prompt(struct console *console, const char *name, const char *label,
                    const char *initial_text);

enum answer_state {
    ANSWER_AWAITED,
    ANSWER_READY,
    ANSWER_FAILED,
};

/* A query's answer as recordings keep it. */
struct answer {
    const char *name;
    enum answer_state state;
    const char *text; /* if ready: its JSON; if failed: the cause; else "" */
    uint64_t serial;  /* differs whenever the text does, so that it is parsed only once */
};

struct query_result {
    enum answer_state state;
    const void *answer;  /* of the query's own type; blank unless it is ready, and never NULL */
    const char *problem; /* if it failed; else "" */
    uint64_t serial;     /* differs whenever the answer does */
};

/*
 * The answer called `name`, at once. Runs the query in the background if there is no answer yet, or
 * it is older than `max_age_seconds` on the snapshots' clock, or a change has been written since;
 * the old answer is given meanwhile. `question` is needed during this call only. A replay runs no
 * query. Call it from `update`: the console owns the result, which lasts until the next one.
 *
 * A name is a kind, then for one account, user or QOS a colon and its name: "log", "cloud:chem".
 */
struct query_result console_ask(struct console *console, const struct query *query,
                                const char *name, int64_t max_age_seconds, const void *question);

enum asking {
    ASK_NOW,
    ASK_AT_REST, /* for a box: once the keys have come to rest, and no other box's query runs */
    ASK_NEVER,   /* only an answer that is there already */
};

/* The same, with a say in when the query may start. */
struct query_result console_ask_when(struct console *console, enum asking when,
                                     const struct query *query, const char *name,
                                     int64_t max_age_seconds, const void *question);
/* For queries that read the journal; NULL in a replay. */
struct journal *console_journal(const struct console *console);

/*
 * Opens the change dialog for ACTION_RAISE, _LOWER or _SET with `amount` already typed ("" for
 * none). `tres` is NULL for the holder's own. In read-only mode it says why it will not.
 */
void console_begin_change(struct console *console, enum action action, const char *holder,
                          const char *tres, const char *amount);
/* The same for several at once; also for ACTION_CLEAR, _SPLIT, and _MOVE from the first. */
void console_begin_changes(struct console *console, enum action action, const char *const *holders,
                           size_t holder_count);
/* The same for undoing a journal entry, in undo.c; 0 is the last change. */
void console_begin_undo(struct console *console, uint64_t entry_number);

struct run_name {
    const char *label;
    int64_t start_time;
};

/* The same for refunding all that is left of these runs, in refund.c. */
void console_begin_refund(struct console *console, const struct run_name *names, size_t count);
/* Shows a plan for confirmation, and takes it over. */
void console_confirm_plan(struct console *console, struct plan *plan);

#endif
