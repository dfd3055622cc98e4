#include "change/rollover.h"
#include "cli/changing.h"

static const struct flag rollover_flags[] = {
    {"carry", 0, "PERCENT", "add this share of what is left (default 0)"},
    {"subtree", 0, NULL, "also roll over each budget under HOLDER"},
    {"file", 0, "FILE", "take holders and amounts from a CSV file, as apply does"},
    {"reset-usage", 0, NULL, "also zero the usage counters; cannot be undone"},
    {"confirm", 0, "NAME", "with --yes: the name that a reset asks to have typed"},
    {"tres", 0, "NAME", "the TRES whose limit changes, if not the holder's own"},
    {0},
};

static enum status make_rollover(struct session *session, struct plan_inputs inputs,
                                 struct plan **plan, struct error *error)
{
    const struct rollover rollover = {
        .holder = session_operand(session, 0),
        .amount = session_operand(session, 1),
        .is_subtree = session_has(session, "subtree"),
        .file = inputs.file,
        .tres = session_value(session, "tres"),
        .carry = session_value(session, "carry"),
        .resets_usage = session_has(session, "reset-usage"),
    };
    return plan_rollover(inputs.priced, &rollover, plan, error);
}

static enum status run_rollover(struct session *session, struct error *error)
{
    const char *path = session_value(session, "file");
    if (path && (session_operand(session, 0) || session_has(session, "subtree")))
        return fail_usage(error, "--file names the holders, so it takes no HOLDER or --subtree");
    if (!path && !session_operand(session, 1))
        return fail_usage(error, "rollover needs HOLDER and AMOUNT, or --file");
    return changing_run(session, (struct changing){.make = make_rollover, .file_path = path},
                        error);
}

const struct command command_rollover = {
    .name = "rollover",
    .operands = "[HOLDER AMOUNT]",
    .max_operands = 2,
    .summary = "start a new period with AMOUNT to spend, and a share of what is left",
    .groups = FLAGS_CHANGING,
    .flags = rollover_flags,
    .run = run_rollover,
};
