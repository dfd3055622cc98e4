/* The nodecay command. It only makes its plan; run.c does the rest. */
#include "change/books/nodecay.h"

#include "cli/commands/change/run.h"

static enum status make_plan(struct session *session, struct plan_inputs inputs, struct plan **plan,
                             struct error *error)
{
    const struct nodecay nodecay = {
        .accounts = session->arguments.operands,
        .account_count = session->arguments.operand_count,
        .qos = session_value(session, "qos"),
    };
    struct source *source = NULL;
    if (session_source(session, &source, error) != STATUS_OK)
        return STATUS_FAILED;
    return plan_nodecay(source, inputs.priced, &nodecay, plan, error);
}

static enum status run_nodecay(struct session *session, struct error *error)
{
    return run_change(session, make_plan, NULL, error);
}

const struct command command_nodecay = {
    .name = "nodecay",
    .operands = "ACCOUNT...",
    .summary = "keep an account's budget in a QOS whose usage does not decay",
    .groups = FLAGS_CHANGING,
    .flags =
        (const struct flag[]){
            {"qos", 0, "NAME", "the QOS, new or existing (default ACCOUNT-CLUSTER)"},
            {0},
        },
    .run = run_nodecay,
};
