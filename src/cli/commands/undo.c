#include "change/undo.h"
#include "cli/changing.h"

static enum status make_undo(struct session *session, struct plan_inputs inputs, struct plan **plan,
                             struct error *error)
{
    const char *typed = session_operand(session, 0);
    uint64_t number = 0;
    if (typed && (!text_to_count(typed, &number) || number == 0))
        return fail_usage(error, "\"%s\" is not the number of an entry; see budgettop log", typed);
    struct journal_entries entries = {0};
    enum status status = changing_read_journal(session, &entries, error);
    if (status == STATUS_OK)
        status = plan_undo(inputs.priced, &entries, number, plan, error);
    struct source *source = NULL;
    if (status == STATUS_OK)
        status = session_source(session, &source, error);
    if (status == STATUS_OK)
        status = undo_check_with_slurm(source, &entries, *plan, error);
    if (status == STATUS_OK)
        (*plan)->is_undo_checked = true;
    entries_free(&entries);
    return status;
}

static enum status run_undo(struct session *session, struct error *error)
{
    return changing_run(session, (struct changing){.make = make_undo}, error);
}

const struct command command_undo = {
    .name = "undo",
    .operands = "[ENTRY]",
    .max_operands = 1,
    .summary = "take back the last change, or an entry of the log",
    .groups = FLAGS_CHANGING,
    .run = run_undo,
};
