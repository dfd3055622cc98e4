/* What the console gives its panes and the rest of this folder: its state, and background queries.
 */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "money/budget_row.h"
#include "query/daily_uses.h"
#include "rules/permission.h"
#include "ui/frame/state.h"

/* The window moves once a day, and the database's last day is summed soon after midnight. */
#define RECENT_USE_MAX_AGE_SECONDS (2 * HOUR_SECONDS)

void console_set_text(char **field, const char *text)
{
    char *copy = memory_copy_text(text ? text : "");
    free(*field);
    *field = copy;
}

void console_notify(struct console *console, struct console_event event)
{
    for (size_t i = 0; i < console->companion_count; i++) {
        const struct companion *companion = &console->companions[i];
        if (companion->type->observe)
            companion->type->observe(companion->context, console, &event);
    }
}

struct pane *console_ready_pane(struct console *console)
{
    struct pane *pane = &console->panes[console->pane];
    if (!console->priced && !pane->type->needs_no_snapshot)
        return NULL;
    if (pane->type->update && pane->seen_version != console->version) {
        pane->type->update(pane->state, console);
        pane->seen_version = console->version;
    }
    return pane;
}

const struct priced_snapshot *console_priced_snapshot(const struct console *console)
{
    return console->priced;
}

uint64_t console_snapshot_serial(const struct console *console)
{
    return console->snapshot_serial;
}

const struct config *console_config(const struct console *console)
{
    return console->connection.config;
}

int64_t console_now(const struct console *console)
{
    return console->priced ? console->priced->snapshot->cluster.taken_at : 0;
}

const struct holder *console_holder(const struct console *console)
{
    if (!console->priced)
        return NULL;
    const struct snapshot *snapshot = console->priced->snapshot;
    if (console->holder[0] != '\0') {
        const struct holder *selected = snapshot_find_holder(snapshot, console->holder);
        return selected ? budget_owner_of(snapshot, selected) : NULL;
    }
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        if (holder->key.kind == HOLDER_ACCOUNT && !holder_is_root(holder))
            return holder;
    }
    return snapshot_holder_at(snapshot, 0);
}

void console_select_holder(struct console *console, const char *name)
{
    if (text_equal(console->holder, name))
        return;
    console_set_text(&console->holder, name);
    console->version++;
}

void console_show_pane(struct console *console, enum pane_id pane)
{
    console->pane = pane;
    console->version++;
}

bool console_shows_pane(const struct console *console, enum pane_id pane)
{
    return console->pane == pane;
}

bool console_shows_boxes(const struct console *console)
{
    return console->is_screen_large && !console->hides_boxes;
}

static void show_name(struct console *console, enum pane_id id, const char *name)
{
    struct pane *pane = &console->panes[id];
    editor_set(&pane->filter, "");
    pane->type->select(pane->state, name);
    console_show_pane(console, id);
}

void console_show_budget(struct console *console, const char *holder)
{
    console_select_holder(console, holder);
    show_name(console, PANE_BUDGETS, holder);
}

void console_show_ended_jobs(struct console *console, const char *holder)
{
    console_select_holder(console, holder);
    show_name(console, PANE_JOBS, holder);
}

void console_show_partition(struct console *console, const char *name)
{
    show_name(console, PANE_WEIGHTS, name);
}

struct scope console_scope(const struct console *console)
{
    return (struct scope){console->scope_accounts, console->scope_users, console->is_scope_own};
}

void console_narrow(struct console *console, const char *accounts, const char *users)
{
    console_set_text(&console->scope_accounts, accounts);
    console_set_text(&console->scope_users, users);
    console->is_scope_own = false;
    console->has_chosen_scope = true;
    console->version++;
}

size_t console_cluster_count(const struct console *console)
{
    return console->link_count > 1 ? console->link_count : 0;
}

struct cluster_view console_cluster_at(const struct console *console, size_t position)
{
    const struct link *link = &console->links[position];
    return (struct cluster_view){link->connection.name, link->connection.config,
                                 feed_state(link->feed)};
}

enum units console_units(const struct console *console)
{
    return console->units;
}

struct rate console_rate(const struct console *console, struct rate rate)
{
    return console->units == UNITS_MONEY ? rate : rate_in_hours(rate);
}

const char *console_filter(const struct console *console)
{
    return console->panes[console->pane].filter.text;
}

bool console_filter_matches(const struct console *console, const char *text)
{
    return strcasestr(text, console_filter(console)) != NULL;
}

bool console_refuses_changes(const struct console *console, struct error *why)
{
    if (!console->connection.source)
        error_format(why, "a replay changes nothing");
    else if (console->connection.is_readonly)
        error_format(why, "this console was started for looking only");
    else if (!console->priced)
        error_format(why, "the cluster has not answered yet");
    else if (!permission_to_change_any(console->priced->snapshot))
        error_format(why, "Slurm lets only an administrator, an operator or a coordinator change "
                          "a budget");
    else
        return false;
    return true;
}

static bool companions_offer(const struct console *console, enum action action)
{
    for (size_t i = 0; i < console->companion_count; i++) {
        const struct companion *companion = &console->companions[i];
        if (companion->type->offers && companion->type->offers(companion->context, console, action))
            return true;
    }
    return false;
}

bool console_allows(const struct console *console, enum action action)
{
    const struct action_info *info = action_info(action);
    struct error why;
    const struct pane *pane = &console->panes[console->pane];
    if (!pane_has_action(console->pane, action) ||
        (pane->type->withholds && pane->type->withholds(pane->state, action)))
        return false;
    if (action == ACTION_NEXT_CLUSTER || action == ACTION_SHOW(PANE_CLUSTERS))
        return console_cluster_count(console) > 0;
    if (action == ACTION_BOXES)
        return console->is_screen_large;
    if (info->group == GROUP_TRAINING)
        return companions_offer(console, action);
    return !info->mutates || !console_refuses_changes(console, &why);
}

bool console_has_key_for(const struct console *console, enum action action)
{
    return console->keymap.keys[action][0] != PRESS_NONE && console_allows(console, action);
}

bool console_is_readonly(const struct console *console)
{
    struct error why;
    return console->connection.source ? console_refuses_changes(console, &why)
                                      : !console->was_recorded_writable;
}

bool console_offers(const struct console *console, enum action action)
{
    const struct action_info *info = action_info(action);
    if (info->mutates)
        return pane_has_action(console->pane, action) && !console_is_readonly(console);
    return console_allows(console, action);
}

struct short_text console_key_name(const struct console *console, enum action action)
{
    return key_text(console->keymap.keys[action][0]);
}

void console_say(struct console *console, enum style style, const char *format, ...)
{
    struct error text;
    va_list values;
    va_start(values, format);
    (void)vsnprintf(text.message, sizeof text.message, format, values);
    va_end(values);
    console->message = (struct message){style, text, console->message.serial + 1};
}

void console_prompt(struct console *console, const char *name, const char *label,
                    const char *initial_text)
{
    struct prompt prompt = {.kind = console->acting ? PROMPT_COMPANION : PROMPT_PANE,
                            .name = text_short("%s", name),
                            .label = text_short("%s", label)};
    if (console->acting)
        prompt.companion = (size_t)(console->acting - console->companions);
    editor_set(&prompt.editor, initial_text);
    console->prompt = prompt;
}

struct journal *console_journal(const struct console *console)
{
    return console->journal;
}

uint64_t console_marks_serial(const struct console *console)
{
    return console->marks_serial;
}

void console_watch_accounts(struct console *console, const char *accounts)
{
    console_set_text(&console->poll_request.watched_accounts, accounts);
}

struct query_result console_ask_when(struct console *console, enum asking when,
                                     const struct query *query, const char *name,
                                     int64_t max_age_seconds, const void *question)
{
    struct source *source = console->connection.source;
    /* A database that cannot answer the forecasts' query is spared those of the boxes. */
    const struct forecast_inputs *history = when == ASK_AT_REST ? console_forecasts(console) : NULL;
    const bool may_start =
        when == ASK_NOW || (history && history->burns && !console->keyboard.is_busy);
    const struct fetch fetch = {.name = name,
                                .source = may_start ? source : NULL,
                                .now = console_now(console),
                                .max_age_seconds = max_age_seconds,
                                .query = query,
                                .question = question,
                                .is_for_box = when == ASK_AT_REST};
    struct query_result result = answers_fetch(&console->answers, &fetch);
    /* In a recorded view it was on its way. Anywhere else nobody had asked for it. */
    if (result.state == ANSWER_AWAITED && !source && console->is_exploring) {
        result.state = ANSWER_FAILED;
        result.problem = "it had not been opened by this point of the recording";
    } else if (result.state == ANSWER_AWAITED && history && history->has_history_failed) {
        result.state = ANSWER_FAILED;
        result.problem = "the history cannot be read";
    }
    return result;
}

struct query_result console_ask(struct console *console, const struct query *query,
                                const char *name, int64_t max_age_seconds, const void *question)
{
    return console_ask_when(console, ASK_NOW, query, name, max_age_seconds, question);
}

struct query_result console_daily_uses(struct console *console)
{
    return console_ask_when(console, ASK_AT_REST, &query_daily_uses, "days",
                            RECENT_USE_MAX_AGE_SECONDS, console->priced);
}

const struct forecast_inputs *console_forecasts(struct console *console)
{
    if (console->forecasts_version == console->version)
        return &console->forecasts;
    const struct query_result result = console_ask(console, &query_recent_use, "burn",
                                                   RECENT_USE_MAX_AGE_SECONDS, console->priced);
    const struct recent_use *recent = result.answer;
    live_index_free(console->live_usage);
    console->live_usage = live_index_new(console->priced->snapshot);
    console->forecasts = (struct forecast_inputs){
        .priced = console->priced,
        .burns = result.state == ANSWER_READY ? &recent->burns : NULL,
        .has_history_failed = result.state == ANSWER_FAILED,
        .live = console->live_usage,
    };
    console->forecasts_version = console->version;
    return &console->forecasts;
}
