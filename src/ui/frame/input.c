/* From a key to an action, which goes to a companion, else the pane, else act_on_console. */
#include <string.h>

#include "ui/frame/state.h"
#include "ui/terminal/theme_search.h"

#define HELP_PAGE_LINES 10

static void clear_message(struct console *console)
{
    console->message.text.message[0] = '\0';
}

static void set_filter(struct console *console, const char *text)
{
    editor_set(&console->panes[console->pane].filter, text);
    console->version++;
}

static void go_back(struct console *console)
{
    if (console_filter(console)[0] != '\0')
        set_filter(console, "");
    else if (console->pane != PANE_BUDGETS && console->pane != PANE_CLUSTERS)
        console_show_pane(console, PANE_BUDGETS);
    else
        console_narrow(console, NULL, NULL);
}

static void step_pane(struct console *console, int step)
{
    int pane = (int)console->pane;
    do
        pane = (pane + step + PANE_COUNT) % PANE_COUNT;
    while (!console_allows(console, ACTION_SHOW(pane)));
    console_show_pane(console, (enum pane_id)pane);
}

/* From the view of all it goes back to the cluster that was last in view. */
static void next_cluster(struct console *console)
{
    if (console->pane == PANE_CLUSTERS)
        console_show_pane(console, PANE_BUDGETS);
    else if (console_switch_cluster(console, (console->link_in_view + 1) % console->link_count))
        console_say(console, STYLE_DIM, "Cluster: %s", console->connection.name);
}

/* False if the pane leaves the action to the console. */
static bool act_on_pane(struct console *console, enum action action)
{
    struct pane *pane = console_ready_pane(console);
    return pane && pane->type->act && pane->type->act(pane->state, console, action);
}

static void quit(struct console *console)
{
    console->has_quit = !console->writing || console->was_warned_of_write;
    console->was_warned_of_write = console->writing != NULL;
    if (!console->has_quit)
        console_say(console, STYLE_WARNING,
                    "A change is still being written. %s again quits without its outcome.",
                    console_key_name(console, ACTION_QUIT).text);
}

static void next_units(struct console *console)
{
    static const char *const words[] = {"money", "hours", "minutes, as sshare has them"};
    console->units = (enum units)((console->units + 1) % COUNT_OF(words));
    console->version++;
    console_say(console, STYLE_DIM, "Units: %s", words[console->units]);
}

static void change_selected(struct console *console, enum action action)
{
    const struct holder *holder = console_holder(console);
    if (holder)
        console_begin_changes(console, action, &holder->name, 1);
}

static void act_on_console(struct console *console, enum action action)
{
    switch (action) {
    case ACTION_BACK:
        go_back(console);
        break;
    case ACTION_NEXT_PANE:
    case ACTION_PREVIOUS_PANE:
        step_pane(console, action == ACTION_NEXT_PANE ? 1 : -1);
        break;
    case ACTION_NEXT_CLUSTER:
        next_cluster(console);
        break;
    case ACTION_FILTER:
        set_filter(console, "");
        console->prompt = (struct prompt){.kind = PROMPT_FILTER, .label = {"Filter"}};
        break;
    case ACTION_UNITS:
        next_units(console);
        break;
    case ACTION_BOXES:
        console->hides_boxes = !console->hides_boxes;
        console->version++;
        break;
    case ACTION_RAISE:
    case ACTION_LOWER:
    case ACTION_SET:
    case ACTION_MOVE:
    case ACTION_CLEAR:
        change_selected(console, action);
        break;
    case ACTION_ADD_GRANT:
    case ACTION_END_GRANT:
    case ACTION_FREEZE:
        console_begin_books_change(console, action);
        break;
    case ACTION_UNDO:
        console_begin_undo(console, 0); /* in undo.c */
        break;
    case ACTION_THEME:
        theme_switch_to_next(&console->theme);
        console->wants_redraw = true;
        console_say(console, STYLE_DIM, "Theme: %s", console->theme.name);
        break;
    case ACTION_REFRESH:
        console_refresh(console);
        break;
    case ACTION_REDRAW:
        console->wants_redraw = true;
        break;
    case ACTION_HELP:
        console->shows_help = true;
        console->help_top = 0;
        break;
    case ACTION_QUIT:
        quit(console);
        break;
    default:
        if (action >= ACTION_FIRST_PANE && action <= ACTION_LAST_PANE)
            console_show_pane(console, (enum pane_id)(action - ACTION_FIRST_PANE));
    }
}

static void act_on_help(struct console *console, enum action action)
{
    int step = action == ACTION_UP || action == ACTION_DOWN ? 1 : HELP_PAGE_LINES;
    if (action == ACTION_DOWN || action == ACTION_PAGE_DOWN)
        console->help_top += step;
    else if (action == ACTION_UP || action == ACTION_PAGE_UP)
        console->help_top = int_max(0, console->help_top - step);
    else
        console->shows_help = false;
}

static bool act_on_companions(struct console *console, enum action action)
{
    bool is_taken = false;
    for (size_t i = 0; i < console->companion_count && !is_taken; i++) {
        const struct companion *companion = &console->companions[i];
        console->acting = companion;
        is_taken =
            companion->type->act && companion->type->act(companion->context, console, action);
        console->acting = NULL;
    }
    return is_taken;
}

/* In a replay, the viewer's first key closes a recorded dialog or prompt. */
static bool close_restored_dialogs(struct console *console)
{
    bool was_open = console->dialog.stage != STAGE_CLOSED || console->prompt.kind != PROMPT_CLOSED;
    dialog_close(&console->dialog);
    console->prompt.kind = PROMPT_CLOSED;
    return was_open;
}

static void act_on_view(struct console *console, enum action action)
{
    struct error why;
    clear_message(console);
    if (!console->connection.source) {
        console->is_exploring = true;
        console->version++;
    }
    if (close_restored_dialogs(console) && action == ACTION_BACK)
        return;
    if (console->shows_help && (action != ACTION_QUIT || console->connection.source)) {
        act_on_help(console, action);
    } else if (console_allows(console, action)) {
        if (!act_on_pane(console, action))
            act_on_console(console, action);
    } else if (action_info(action)->mutates && console_refuses_changes(console, &why)) {
        console_say(console, STYLE_WARNING, "Read-only: %s.", why.message);
    }
}

static void notify_of_action(struct console *console, enum action action, int32_t key)
{
    /* So that observers find the selection where the next frame will show it. */
    console_ready_pane(console);
    console_notify(console, (struct console_event){EVENT_ACTION, action, key, NULL});
}

static void perform(struct console *console, enum action action, int32_t key)
{
    if (action == ACTION_NONE || !act_on_companions(console, action))
        act_on_view(console, action);
    notify_of_action(console, action == ACTION_NONE ? ACTION_CANCEL : action, key);
}

static bool has_open_prompt(const struct console *console)
{
    return console->prompt.kind != PROMPT_CLOSED && !console->prompt.is_restored;
}

/* A prompt can lie over a dialog, and then has the keys. */
static bool has_open_dialog(const struct console *console)
{
    return console->dialog.stage != STAGE_CLOSED && !console->dialog.is_restored &&
           !has_open_prompt(console);
}

static bool has_prompt_or_dialog(const struct console *console)
{
    return has_open_prompt(console) || has_open_dialog(console);
}

bool console_has_open_plan(const struct console *console)
{
    return has_open_dialog(console) && console->dialog.stage == STAGE_PLAN;
}

void console_warn(struct console *console, const char *words)
{
    if (has_open_dialog(console))
        console->dialog.problem = words;
    else
        console_say(console, STYLE_WARNING, "%s", words);
}

void console_act(struct console *console, enum action action)
{
    if (!has_prompt_or_dialog(console))
        perform(console, action, console->keymap.keys[action][0]);
}

/* Of actions that share a key, the last that applies; else any, so that a refusal can say why. */
static enum action action_of_key(const struct console *console, int32_t key)
{
    enum action found = ACTION_NONE;
    for (enum action action = ACTION_NONE; action < ACTION_COUNT; action++) {
        if (keymap_binds(&console->keymap, action, key) &&
            (found == ACTION_NONE || console_allows(console, action)))
            found = action;
    }
    return found;
}

bool console_is_stray_key(const struct console *console, int32_t key)
{
    return key_is_printable(key) && !has_prompt_or_dialog(console) &&
           !console_allows(console, action_of_key(console, key));
}

static enum status submit(struct console *console, const struct prompt *prompt, struct error *error)
{
    enum status status = STATUS_OK;
    if (prompt->kind == PROMPT_COMPANION) {
        const struct companion *companion = &console->companions[prompt->companion];
        console->acting = companion;
        status = companion->type->submit(companion->context, console, prompt->name.text,
                                         prompt->editor.text, error);
        console->acting = NULL;
    } else if (prompt->kind == PROMPT_PANE) {
        struct pane *pane = console_ready_pane(console);
        status =
            pane->type->submit(pane->state, console, prompt->name.text, prompt->editor.text, error);
    }
    return status;
}

static enum action press_in_prompt(struct console *console, int32_t key)
{
    struct prompt *prompt = &console->prompt;
    clear_message(console);
    if (key == PRESS_ENTER) {
        /* Closed first, because whoever takes the text may open another. */
        struct prompt answered = *prompt;
        struct error error;
        prompt->kind = PROMPT_CLOSED;
        if (submit(console, &answered, &error) != STATUS_OK) {
            *prompt = answered;
            console_say(console, STYLE_DANGER, "%s", error.message);
        }
        return ACTION_ACCEPT;
    }
    if (key == PRESS_ESCAPE) {
        if (prompt->kind == PROMPT_FILTER)
            set_filter(console, "");
        prompt->kind = PROMPT_CLOSED;
        return ACTION_CANCEL;
    }
    bool is_edit = editor_press(&prompt->editor, key);
    if (prompt->kind == PROMPT_FILTER && is_edit) {
        set_filter(console, prompt->editor.text);
    } else if (prompt->kind == PROMPT_FILTER && (key == PRESS_UP || key == PRESS_DOWN)) {
        act_on_pane(console, key == PRESS_UP ? ACTION_UP : ACTION_DOWN);
    }
    return ACTION_TYPE;
}

void console_press(struct console *console, int32_t key)
{
    console_note_activity(console);
    if (!has_prompt_or_dialog(console)) {
        perform(console, action_of_key(console, key), key);
    } else if (key == CONTROL_KEY('L')) {
        console->wants_redraw = true;
    } else if (has_open_prompt(console)) {
        notify_of_action(console, press_in_prompt(console, key), key);
    } else if (!key_is_printable(key) && keymap_binds(&console->keymap, ACTION_CAPTION, key) &&
               console_allows(console, ACTION_CAPTION)) {
        act_on_companions(console, ACTION_CAPTION);
        notify_of_action(console, ACTION_CAPTION, key);
    } else {
        notify_of_action(console, dialog_press(console, key), key);
    }
}

bool console_fill_field(struct console *console, const char *text)
{
    if (!has_open_prompt(console) &&
        !(has_open_dialog(console) && dialog_has_field(&console->dialog)))
        return false;
    for (struct glyph glyph; *text != '\0'; text += glyph.bytes) {
        glyph = text_next_glyph(text);
        if (has_open_prompt(console))
            press_in_prompt(console, (int32_t)glyph.character);
        else
            dialog_press(console, (int32_t)glyph.character);
    }
    notify_of_action(console, ACTION_TYPE, PRESS_NONE);
    return true;
}

void console_type(struct console *console, const char *keys)
{
    while (*keys != '\0') {
        struct glyph glyph = text_next_glyph(keys);
        int length = keys[0] == '<' ? (int)strcspn(keys + 1, ">") : 0;
        int32_t named = length > 1 && keys[length + 1] == '>'
                            ? key_from_name(text_short("%.*s", length, keys + 1).text)
                            : PRESS_NONE;
        console_press(console, named != PRESS_NONE ? named : (int32_t)glyph.character);
        keys += named != PRESS_NONE ? (size_t)length + 2 : glyph.bytes;
        console_advance(console);
    }
}

void console_click(struct console *console, const struct canvas *canvas, int x, int y)
{
    for (size_t i = 0; i < canvas->target_count; i++) {
        struct click_target target = canvas->targets[i];
        if (x < target.area.x || x >= target.area.x + target.area.width || y < target.area.y ||
            y >= target.area.y + target.area.height)
            continue;
        console->keyboard.is_busy = true; /* the rows on the way are not looked at */
        for (int repeat = 0; repeat < target.repeats; repeat++)
            console_act(console, target.action);
        return;
    }
}

bool console_has_quit(const struct console *console)
{
    return console->has_quit;
}

bool console_take_redraw(struct console *console)
{
    bool was_wanted = console->wants_redraw;
    console->wants_redraw = false;
    return was_wanted;
}
