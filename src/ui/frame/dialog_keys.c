/* What each key does in a dialog. This is the only place where a plan is confirmed. */
#include "ui/frame/state.h"

static enum action cancel(struct console *console)
{
    if (console->dialog.stage != STAGE_FAILURE)
        console_say(console, STYLE_DIM, "Cancelled: nothing was changed.");
    dialog_close(&console->dialog);
    return ACTION_CANCEL;
}

static enum action scroll(struct dialog *dialog, int32_t key)
{
    size_t step = key == PRESS_UP || key == PRESS_DOWN ? 1 : dialog->page_lines;
    if (key == PRESS_DOWN || key == PRESS_PAGE_DOWN) {
        dialog->top += step;
        return ACTION_DOWN;
    }
    dialog->top -= step < dialog->top ? step : dialog->top;
    return ACTION_UP;
}

bool dialog_is_confirmation(const struct dialog *dialog, int32_t key)
{
    if (dialog->stage != STAGE_PLAN || !dialog->plan)
        return false;
    if (dialog->name_to_type[0] == '\0')
        return key == 'y' || key == 'Y';
    return key == PRESS_ENTER && text_equal(dialog->editor.text, dialog->name_to_type);
}

static enum action press_for_name(struct dialog *dialog, int32_t key)
{
    if (key != PRESS_ENTER) {
        editor_press(&dialog->editor, key);
        return ACTION_TYPE;
    }
    dialog->problem = "That is not the name, so nothing has been changed.";
    return ACTION_ACCEPT;
}

static enum action press_in_plan(struct console *console, int32_t key)
{
    struct dialog *dialog = &console->dialog;
    bool needs_name = dialog->name_to_type[0] != '\0';
    if (dialog_task(dialog))
        return key == PRESS_ESCAPE ? cancel(console) : ACTION_TYPE;
    if (dialog_is_confirmation(dialog, key)) {
        console_write(console, needs_name);
        return ACTION_CONFIRM;
    }
    if (key == PRESS_UP || key == PRESS_DOWN || key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN)
        return scroll(dialog, key);
    if (key == PRESS_TAB && dialog->has_safe_amount) {
        dialog_take_safe_amount(console);
        return ACTION_TAKE_SAFE;
    }
    if (key == CONTROL_KEY('R') || (key == 'r' && !needs_name)) {
        dialog_enter_stage(dialog, STAGE_REASON);
        dialog->question = "Reason";
        editor_set(&dialog->editor, dialog->reason);
        return ACTION_REASON;
    }
    return needs_name && key != PRESS_ESCAPE ? press_for_name(dialog, key) : cancel(console);
}

static enum action press_in_reason(struct dialog *dialog, int32_t key)
{
    if (key != PRESS_ENTER && key != PRESS_ESCAPE) {
        editor_press(&dialog->editor, key);
        return ACTION_TYPE;
    }
    if (key == PRESS_ENTER)
        dialog->reason = arena_text(&dialog->arena, text_trim(dialog->editor.text));
    dialog_enter_stage(dialog, STAGE_PLAN);
    return key == PRESS_ENTER ? ACTION_ACCEPT : ACTION_CANCEL;
}

static enum action press_in_question(struct console *console, int32_t key)
{
    struct dialog *dialog = &console->dialog;
    if (key == PRESS_ESCAPE)
        return cancel(console);
    if (dialog->grant.holder)
        return books_dialog_press(console, key);
    if (key == PRESS_ENTER) {
        dialog_accept(console);
        return ACTION_ACCEPT;
    }
    if (key == PRESS_TAB && dialog->other_holder) {
        dialog_switch_to_other_limit(console);
        return ACTION_TYPE;
    }
    editor_press(&dialog->editor, key);
    if (dialog->stage == STAGE_TARGET && key == PRESS_TAB)
        dialog_complete_target(console);
    if (dialog->stage == STAGE_TARGET)
        dialog_suggest_targets(console);
    return ACTION_TYPE;
}

enum action dialog_press(struct console *console, int32_t key)
{
    struct dialog *dialog = &console->dialog;
    if (dialog->stage != STAGE_FAILURE)
        dialog->problem = "";
    switch (dialog->stage) {
    case STAGE_TARGET:
    case STAGE_AMOUNT:
    case STAGE_TERM:
        return press_in_question(console, key);
    case STAGE_PLAN:
        return press_in_plan(console, key);
    case STAGE_REASON:
        return press_in_reason(dialog, key);
    default:
        /* A failure can appear while keys meant for the pane are coming: those must not hide it. */
        return key == PRESS_ENTER || key == PRESS_ESCAPE || key == 'q' ? cancel(console)
                                                                       : ACTION_TYPE;
    }
}
