/* Waits in an empty plan dialog for what a child reads, and then shows the plan made from it. */
#include "ui/frame/rehearsal.h"
#include "ui/frame/state.h"

void console_show_plan_or_refusal(struct console *console, enum status status, struct plan *plan,
                                  const char *refusal, const struct error *error)
{
    dialog_close(&console->dialog);
    if (status == STATUS_OK)
        console_confirm_plan(console, plan);
    else
        console_say(console, STYLE_WARNING, "%s%s", refusal, error->message);
}

bool console_collect_plan(struct console *console)
{
    const struct awaited_plan awaited = console->dialog.awaited;
    if (!awaited.task || !task_advance(awaited.task))
        return rehearsal_collect(console);
    const struct buffer *answer = NULL;
    struct plan *plan = NULL;
    struct error error;
    enum status status = task_result(awaited.task, &answer, &error);
    if (status == STATUS_OK)
        status = awaited.make(console, answer, &plan, &error);
    console_show_plan_or_refusal(console, status, plan, awaited.refusal, &error);
    return true;
}

void console_await_plan(struct console *console, const char *title, struct awaited_plan awaited)
{
    console->dialog.title = title;
    console->dialog.awaited = awaited;
    console_collect_plan(console);
}
