#include "ui/frame/dialog.h"

#include <stdlib.h>

#include "change/preview.h"

void dialog_close(struct dialog *dialog)
{
    task_free(dialog->awaited.task);
    task_free(dialog->rehearsal);
    plan_free(dialog->plan);
    free(dialog->lines);
    arena_free(&dialog->arena);
    *dialog = (struct dialog){0};
}

void dialog_enter_stage(struct dialog *dialog, enum dialog_stage stage)
{
    dialog->stage = stage;
    dialog->question = dialog->problem = "";
    dialog->hint = stage == STAGE_PLAN && dialog->rehearsal ? "Checking" : "";
    dialog->is_seen = false;
    editor_set(&dialog->editor, "");
}

void dialog_open(struct dialog *dialog, enum dialog_stage stage)
{
    dialog_close(dialog);
    dialog_enter_stage(dialog, stage);
    dialog->title = dialog->reason = dialog->name_to_type = "";
}

void dialog_add_line(struct dialog *dialog, enum line_style style, const char *text)
{
    *APPEND(dialog->lines, dialog->line_count) =
        (struct plan_line){style, arena_text(&dialog->arena, text)};
}

void dialog_list_plan(struct dialog *dialog, int screen_width)
{
    const size_t columns = (size_t)dialog_columns(screen_width);
    struct preview preview = preview_of(dialog->plan, (struct preview_options){columns, true});
    dialog->line_count = 0;
    for (size_t i = 0; i < preview.count; i++)
        dialog_add_line(dialog, preview.lines[i].style, preview.lines[i].text);
    preview_free(&preview);
}

struct task *dialog_running_task(const struct dialog *dialog)
{
    return dialog->rehearsal ? dialog->rehearsal : dialog->awaited.task;
}

struct task *dialog_task(const struct dialog *dialog)
{
    return dialog->awaited.task;
}

void dialog_show_failure(struct dialog *dialog, const char *title, const char *message)
{
    dialog_open(dialog, STAGE_FAILURE);
    dialog->title = title;
    dialog_add_line(dialog, LINE_PLAIN, message);
}
