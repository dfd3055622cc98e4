/* Making and freeing a console, and what the terminal and the recorder ask of it. */
#include <stdlib.h>

#include "ui/frame/state.h"
#include "ui/terminal/theme_search.h"

#define USUAL_WIDTH 80

static void on_answer(void *context, const struct answer *answer)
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
    console->answers = (struct answers){.listener = on_answer, .context = console};
    console->version = 1;
    console->screen_width = USUAL_WIDTH;
    console_set_text(&console->holder, "");
    console_set_text(&console->scope_accounts, "");
    console_set_text(&console->scope_users, "");
    console_set_text(&console->poll_request.watched_accounts, "");
    for (size_t id = 0; id < PANE_COUNT; id++) {
        struct pane *pane = &console->panes[id];
        pane->type = all_panes[id].type;
        pane->state = memory_new(1, pane->type->state_size);
        if (pane->type->open)
            pane->type->open(pane->state);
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
    for (size_t id = 0; id < PANE_COUNT; id++) {
        if (console->panes[id].type->close)
            console->panes[id].type->close(console->panes[id].state);
        free(console->panes[id].state);
    }
    free(console->companions);
    free(console->holder);
    free(console->scope_accounts);
    free(console->scope_users);
    free(console->poll_request.watched_accounts);
    free(console);
}

void console_add_companion(struct console *console, const struct companion_type *type,
                           void *context)
{
    *APPEND(console->companions, console->companion_count) = (struct companion){type, context};
}

void console_update_all_panes(struct console *console)
{
    enum pane_id in_view = console->pane;
    console_ready_pane(console);
    for (enum pane_id id = 0; id < PANE_COUNT; id++) {
        struct pane *pane = &console->panes[id];
        if (id == in_view || pane->type->updates_only_in_view)
            continue;
        /* Its view is put back: a row selected now would be an old one when the pane is opened. */
        cJSON *view = memory_require(cJSON_CreateObject());
        if (pane->type->save)
            pane->type->save(pane->state, view);
        console->pane = id;
        console_ready_pane(console);
        if (pane->type->restore)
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
