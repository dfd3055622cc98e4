#include "ui/frame/dialog.h"

#include <stdlib.h>

void dialog_close(struct dialog *dialog)
{
    task_free(dialog->awaited.task);
    plan_free(dialog->plan);
    free(dialog->lines);
    arena_free(&dialog->arena);
    *dialog = (struct dialog){0};
}

void dialog_enter_stage(struct dialog *dialog, enum dialog_stage stage)
{
    dialog->stage = stage;
    dialog->question = dialog->hint = dialog->problem = "";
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
