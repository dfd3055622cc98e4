/* A console's life, and what it gives its panes. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "rules/permission.h"
#include "ui/frame/forecast_cache.h"
#include "ui/frame/state.h"
#include "ui/terminal/theme_search.h"

#define USUAL_WIDTH 80

static const struct pane_type *const pane_types[PANE_COUNT] = {
    [PANE_BUDGETS] = &pane_budgets, [PANE_BURNDOWN] = &pane_burndown, [PANE_JOBS] = &pane_jobs,
    [PANE_WEIGHTS] = &pane_weights, [PANE_LOG] = &pane_log,           [PANE_DOCTOR] = &pane_doctor,
    [PANE_CLOUD] = &pane_cloud,
};

static void hear_of_answer(void *context, const struct answer *answer)
{
    struct console *console = context;
    console->version++;
    if (answer)
        console_notify(console, (struct console_event){.kind = EVENT_ANSWER, .answer = answer});
}

static enum status apply_settings(struct console *console, const struct console_settings *settings,
                                  struct error *error)
{
    const struct display_settings *display = &settings->config->display;
    const char *theme = settings->theme ? settings->theme : display->theme;
    console->is_ascii = settings->is_ascii || display->ascii;
    console->has_mouse = settings->has_mouse || display->mouse;
    theme_set_default(&console->theme);
    if (theme[0] != '\0' && theme_load(theme, &console->theme, error) != STATUS_OK)
        return STATUS_FAILED;
    return keymap_load(&console->keymap, settings->config, error);
}

enum status console_new(const struct console_settings *settings, struct console **made,
                        struct error *error)
{
    struct console *console = memory_new(1, sizeof *console);
    if (apply_settings(console, settings, error) != STATUS_OK) {
        free(console);
        return STATUS_FAILED;
    }
    console->answers = (struct answers){.listener = hear_of_answer, .context = console};
    console->version = 1;
    console->screen_width = USUAL_WIDTH;
    console_set_text(&console->holder, "");
    console_set_text(&console->scope_accounts, "");
    console_set_text(&console->scope_users, "");
    console_set_text(&console->focus.watched_accounts, "");
    for (size_t id = 0; id < PANE_COUNT; id++) {
        console->panes[id].type = pane_types[id];
        console->panes[id].state = pane_types[id]->open();
    }
    *made = console;
    return STATUS_OK;
}

void console_free(struct console *console)
{
    if (!console)
        return;
    /* A companion may own the source, which the feed borrows. */
    console_disconnect(console);
    while (console->companion_count > 0) {
        const struct companion *companion = &console->companions[--console->companion_count];
        if (companion->type->close)
            companion->type->close(companion->context);
    }
    for (size_t id = 0; id < PANE_COUNT; id++)
        console->panes[id].type->close(console->panes[id].state);
    free(console->companions);
    free(console->holder);
    free(console->scope_accounts);
    free(console->scope_users);
    free(console->focus.watched_accounts);
    free(console);
}

void console_set_text(char **field, const char *text)
{
    char *copy = memory_copy_text(text ? text : "");
    free(*field);
    *field = copy;
}

void console_add_companion(struct console *console, const struct companion_type *type,
                           void *context)
{
    *APPEND(console->companions, console->companion_count) = (struct companion){type, context};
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
    if (!console->priced)
        return NULL;
    if (pane->seen_version != console->version) {
        pane->type->update(pane->state, console);
        pane->seen_version = console->version;
    }
    return pane;
}

void console_update_all_panes(struct console *console)
{
    enum pane_id in_view = console->pane;
    console_ready_pane(console);
    /* Budgets would move the selection, and the cloud's query is too heavy to run unasked. */
    for (enum pane_id id = PANE_BURNDOWN; id < PANE_CLOUD; id++) {
        /* Its first update picks a row, which by the time it is opened would be an old one. */
        struct pane *pane = &console->panes[id];
        if (id == in_view)
            continue;
        cJSON *view = memory_require(cJSON_CreateObject());
        pane->type->save(pane->state, view);
        console->pane = id;
        console_ready_pane(console);
        pane->type->restore(pane->state, view);
        pane->seen_version = 0;
        cJSON_Delete(view);
    }
    console->pane = in_view;
}

const struct theme *console_theme(const struct console *console)
{
    return &console->theme;
}

bool console_is_ascii(const struct console *console)
{
    return console->is_ascii;
}

bool console_has_mouse(const struct console *console)
{
    return console->has_mouse;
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

const struct forecast_cache *console_forecasts(struct console *console)
{

    if (!console->forecasts)
        console->forecasts = forecast_cache_new();
    if (console->forecast_cache_version != console->version) {
        forecast_cache_update(console->forecasts, console);
        console->forecast_cache_version = console->version;
    }
    return console->forecasts;
}

const struct holder *console_holder(const struct console *console)
{
    if (!console->priced)
        return NULL;
    const struct snapshot *snapshot = console->priced->snapshot;
    if (console->holder[0] != '\0')
        return snapshot_find_holder(snapshot, console->holder);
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

void console_show_partition(struct console *console, const char *name)
{
    struct pane *pane = &console->panes[PANE_WEIGHTS];
    editor_set(&pane->filter, "");
    pane->type->select(pane->state, name);
    console_show_pane(console, PANE_WEIGHTS);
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

enum units console_units(const struct console *console)
{
    return console->units;
}

struct rate console_rate(const struct console *console, struct rate rate)
{
    if (console->units != UNITS_MONEY) {
        rate.price = RATIO_NONE;
        rate.safety = ratio_whole(1);
    }
    return rate;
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
        error_format(why, "budgettop was started with --readonly");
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
    if (!(info->panes & IN_PANE(console->pane)))
        return false;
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
        return (info->panes & IN_PANE(console->pane)) && !console_is_readonly(console);
    return console_allows(console, action);
}

struct short_text console_key_name(const struct console *console, enum action action)
{
    return key_text(console->keymap.keys[action][0]);
}

void console_say(struct console *console, enum style style, const char *format, ...)
{
    struct error words;
    va_list values;
    va_start(values, format);
    (void)vsnprintf(words.message, sizeof words.message, format, values);
    va_end(values);
    console->message = (struct message){style, words, console->message.serial + 1};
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
