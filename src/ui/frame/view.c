/* The console's view as JSON. Recordings hold it, so its keys and words never change. */
#include <limits.h>

#include "change/preview.h"
#include "cluster/json.h"
#include "ui/frame/state.h"

static const char *const unit_words[] = {"money", "hours", "raw"};
static const char *const stage_words[STAGE_COUNT] = {"",       "target",  "amount", "plan",
                                                     "reason", "failure", "term"};
static const char *const style_words[] = {
    [STYLE_NORMAL] = "plain",  [STYLE_DIM] = "dim",   [STYLE_STRONG] = "strong",
    [STYLE_ACCENT] = "accent", [STYLE_GOOD] = "good", [STYLE_WARNING] = "warning",
    [STYLE_DANGER] = "danger"};

static void put_text(cJSON *object, const char *key, const char *text)
{
    if (text && text[0] != '\0')
        cJSON_AddStringToObject(object, key, text);
}

static void put_flag(cJSON *object, const char *key, bool flag)
{
    if (flag)
        cJSON_AddTrueToObject(object, key);
}

static bool get_flag(const cJSON *object, const char *key)
{
    return cJSON_IsTrue(cJSON_GetObjectItem(object, key));
}

static size_t get_count(const cJSON *object, const char *key)
{
    uint64_t count = 0;
    bool is_valid = json_to_uint64(cJSON_GetObjectItem(object, key), &count) && count < INT_MAX / 2;
    return is_valid ? (size_t)count : 0;
}

/* NULL if it is closed. */
static cJSON *dialog_save(const struct dialog *dialog)
{
    if (dialog->stage == STAGE_CLOSED)
        return NULL;
    cJSON *view = memory_require(cJSON_CreateObject());
    put_text(view, "stage", stage_words[dialog->stage]);
    put_text(view, "title", dialog->title);
    cJSON *lines = cJSON_AddArrayToObject(view, "lines");
    for (size_t i = 0; i < dialog->line_count; i++) {
        cJSON *line = cJSON_CreateObject();
        put_text(line, "style", line_style_word(dialog->lines[i].style));
        put_text(line, "text", dialog->lines[i].text);
        cJSON_AddItemToArray(lines, line);
    }
    cJSON_AddItemToObject(view, "top", json_from_uint64(dialog->top));
    put_text(view, "question", dialog->question);
    put_text(view, "hint", dialog->hint);
    put_text(view, "problem", dialog->problem);
    bool asks_reason = dialog->stage == STAGE_REASON;
    put_text(view, "reason", asks_reason ? dialog->editor.text : dialog->reason);
    put_text(view, "name_to_type", dialog->name_to_type);
    put_flag(view, "has_safe_amount", dialog->has_safe_amount);
    put_text(view, "typed", asks_reason ? "" : dialog->editor.text);
    return view;
}

static void dialog_restore(struct dialog *dialog, const cJSON *view)
{
    dialog_open(dialog, pane_word_position(view, "stage", stage_words, STAGE_COUNT));
    struct arena *arena = &dialog->arena;
    const cJSON *line = NULL;
    cJSON_ArrayForEach(line, cJSON_GetObjectItem(view, "lines"))
    {
        dialog_add_line(dialog, line_style_parse(json_text(line, "style")),
                        json_text(line, "text"));
    }
    dialog->is_restored = true;
    dialog->title = arena_text(arena, json_text(view, "title"));
    dialog->top = get_count(view, "top");
    dialog->question = arena_text(arena, json_text(view, "question"));
    dialog->hint = arena_text(arena, json_text(view, "hint"));
    dialog->problem = arena_text(arena, json_text(view, "problem"));
    dialog->reason = arena_text(arena, json_text(view, "reason"));
    dialog->name_to_type = arena_text(arena, json_text(view, "name_to_type"));
    dialog->has_safe_amount = get_flag(view, "has_safe_amount");
    editor_set(&dialog->editor,
               json_text(view, dialog->stage == STAGE_REASON ? "reason" : "typed"));
}

static void save_panes(const struct console *console, cJSON *panes)
{
    for (size_t id = 0; id < PANE_COUNT; id++) {
        const struct pane *pane = &console->panes[id];
        cJSON *view = cJSON_AddObjectToObject(panes, all_panes[id].name);
        put_text(view, "filter", pane->filter.text);
        if (pane->type->save)
            pane->type->save(pane->state, view);
    }
}

static void save_prompt_and_messages(const struct console *console, cJSON *view)
{
    const struct prompt *prompt = &console->prompt;
    const struct message *message = &console->message;
    if (prompt->kind == PROMPT_FILTER || prompt->kind == PROMPT_PANE) {
        cJSON *object =
            cJSON_AddObjectToObject(view, prompt->kind == PROMPT_PANE ? "prompt" : "filtering");
        put_text(object, "label", prompt->label.text);
        put_text(object, "typed", prompt->editor.text);
    }
    if (message->text.message[0] != '\0') {
        cJSON *object = cJSON_AddObjectToObject(view, "message");
        if ((size_t)message->style < COUNT_OF(style_words))
            put_text(object, "style", style_words[message->style]);
        put_text(object, "text", message->text.message);
    }
    if (console->shows_help)
        cJSON_AddNumberToObject(view, "help", console->help_top);
    put_text(view, "stale", console->staleness.message);
}

cJSON *console_save_view(const struct console *console)
{
    cJSON *view = memory_require(cJSON_CreateObject());
    put_text(view, "pane", all_panes[console->pane].name);
    put_text(view, "holder", console->holder);
    put_text(view, "units", unit_words[console->units]);
    put_text(view, "accounts", console->scope_accounts);
    put_text(view, "users", console->scope_users);
    put_flag(view, "own", console->is_scope_own);
    put_flag(view, "boxes_hidden", console->hides_boxes);
    put_flag(view, "writable", !console_is_readonly(console));
    put_flag(view, "writing", console_shows_writing(console));
    save_panes(console, cJSON_AddObjectToObject(view, "panes"));
    save_prompt_and_messages(console, view);
    if (console->dialog.stage != STAGE_CLOSED)
        cJSON_AddItemToObject(view, "dialog", dialog_save(&console->dialog));
    return view;
}

static void restore_panes(struct console *console, const cJSON *panes, const char *in_view)
{
    console->pane = PANE_BUDGETS;
    for (enum pane_id id = 0; id < PANE_COUNT; id++) {
        struct pane *pane = &console->panes[id];
        const cJSON *view = cJSON_GetObjectItem(panes, all_panes[id].name);
        editor_set(&pane->filter, json_text(view, "filter"));
        if (pane->type->restore)
            pane->type->restore(pane->state, view);
        if (text_equal(all_panes[id].name, in_view))
            console->pane = id;
    }
}

static void restore_prompt_and_messages(struct console *console, const cJSON *view)
{
    const cJSON *prompt = cJSON_GetObjectItem(view, "prompt");
    if (!prompt)
        prompt = cJSON_GetObjectItem(view, "filtering");
    const cJSON *message = cJSON_GetObjectItem(view, "message");
    if (console->prompt.kind != PROMPT_COMPANION) {
        console->prompt = (struct prompt){.kind = prompt ? PROMPT_PANE : PROMPT_CLOSED,
                                          .is_restored = true,
                                          .label = text_short("%s", json_text(prompt, "label"))};
        editor_set(&console->prompt.editor, json_text(prompt, "typed"));
    }
    enum style style = pane_word_position(message, "style", style_words, COUNT_OF(style_words));
    console_say(console, style, "%s", json_text(message, "text"));
    console->shows_help = cJSON_GetObjectItem(view, "help") != NULL;
    console->help_top = (int)get_count(view, "help");
    error_format(&console->staleness, "%s", json_text(view, "stale"));
}

void console_restore_view(struct console *console, const cJSON *view)
{
    restore_panes(console, cJSON_GetObjectItem(view, "panes"), json_text(view, "pane"));
    console_set_text(&console->holder, json_text(view, "holder"));
    console->units = pane_word_position(view, "units", unit_words, COUNT_OF(unit_words));
    console_narrow(console, json_text(view, "accounts"), json_text(view, "users"));
    console->is_scope_own = get_flag(view, "own");
    console->hides_boxes = get_flag(view, "boxes_hidden");
    console->was_recorded_writable = get_flag(view, "writable");
    console->was_recorded_writing = get_flag(view, "writing");
    console->is_exploring = false;
    restore_prompt_and_messages(console, view);
    dialog_restore(&console->dialog, cJSON_GetObjectItem(view, "dialog"));
}
