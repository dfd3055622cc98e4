#include "ui/frame/rehearsal.h"

#include "change/gate.h"
#include "change/own_journal.h"
#include "change/shared_limit.h"
#include "ui/frame/state.h"

/* The answer is a byte for whether the user's own journal is written, then shared_limit_examine's.
 */
static enum status rehearse(struct source *source, void *context, struct buffer *answer,
                            struct error *error)
{
    struct gate_order *order = context;
    buffer_add_char(answer, (char)journal_gives_own(order->journal, order->plan->snapshot));
    if (shared_limit_examine(source, order->plan, answer, error) != STATUS_OK ||
        shared_limit_refuse_kills(answer->bytes + 1, error) != STATUS_OK)
        return STATUS_FAILED;
    order->allows_kills_elsewhere = true; /* that has just been checked */
    return gate_rehearse(source, order, error);
}

void rehearsal_start(struct console *console)
{
    struct dialog *dialog = &console->dialog;
    struct source *source = console->connection.source;
    struct gate_order order = {.plan = dialog->plan, .journal = console->journal};
    task_free(dialog->rehearsal);
    dialog->rehearsal =
        source->is_simulated ? NULL : task_start(source, TASK_READS, rehearse, &order);
}

static void refuse(struct dialog *dialog, const char *reason)
{
    plan_free(dialog->plan);
    dialog->plan = NULL;
    dialog_enter_stage(dialog, STAGE_FAILURE);
    dialog->title = "Nothing was changed: this would be refused";
    dialog->name_to_type = "";
    dialog->has_safe_amount = false;
    dialog->problem = arena_text(&dialog->arena, reason);
}

bool rehearsal_collect(struct console *console)
{
    struct dialog *dialog = &console->dialog;
    struct error why;
    if (dialog->plan && console_refuses_changes(console, &why)) {
        task_free(dialog->rehearsal);
        dialog->rehearsal = NULL;
        refuse(dialog, why.message);
        return true;
    }
    if (!dialog->rehearsal || !task_advance(dialog->rehearsal))
        return false;
    const struct buffer *answer = NULL;
    struct error error;
    const enum status status = task_result(dialog->rehearsal, &answer, &error);
    if (answer->length > 1)
        shared_limit_add_notes(dialog->plan, answer->bytes + 1);
    if (status == STATUS_OK && answer->bytes[0])
        own_journal_add_notes(dialog->plan);
    dialog_list_plan(dialog, console->screen_width);
    if (status != STATUS_OK)
        refuse(dialog, error.message);
    task_free(dialog->rehearsal);
    dialog->rehearsal = NULL;
    dialog->hint = "";
    return true;
}
