#include "change/batch.h"
#include "cli/changing.h"

static enum status make_batch(struct session *session, struct plan_inputs inputs,
                              struct plan **plan, struct error *error)
{
    if (plan_apply(inputs.ledger, inputs.file, session_value(session, "tres"), plan, error) !=
        STATUS_OK)
        return fail_within(error, "%s", session_operand(session, 0));
    return STATUS_OK;
}

static enum status run_apply(struct session *session, struct error *error)
{
    const struct changing changing = {.make = make_batch, .file_path = session_operand(session, 0)};
    return changing_run(session, changing, error);
}

const struct command command_apply = {
    .name = "apply",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "set the budgets in a CSV file: all of them or none",
    .groups = FLAGS_CHANGING,
    .flags =
        (const struct flag[]){
            {"tres", 0, "NAME", "the TRES of rows that name none, if not each holder's own"},
            {0},
        },
    .run = run_apply,
};
