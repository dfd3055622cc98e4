#include "change/reprice.h"
#include "cli/changing.h"
#include "rules/billing/weights.h"

static enum status make_plan(struct session *session, struct plan_inputs inputs, struct plan **plan,
                             struct error *error)
{
    return reprice_plan(inputs.priced, session_operand(session, 0), session_operand(session, 1),
                        plan, error);
}

static enum status run(struct session *session, struct error *error)
{
    /* A slip of the keyboard is found without asking the cluster. */
    if (weights_validate(session_operand(session, 1), "", error) != STATUS_OK)
        return STATUS_FAILED;
    return changing_run(session, (struct changing){.make = make_plan}, error);
}

const struct command command_weights_set = {
    .name = "weights set",
    .operands = "PARTITION STRING",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "try other billing weights on the running cluster",
    .groups = FLAGS_CHANGING,
    .run = run,
};
