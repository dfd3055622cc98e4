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

static enum status make_rollover(struct session *session, const struct ledger *ledger,
                                 struct plan **plan, struct error *error)
{
    const char *path = session_value(session, "file");
    struct budget_file file = {0};
    struct rollover rollover = {
        .holder = session_operand(session, 0),
        .amount = session_operand(session, 1),
        .is_subtree = session_has(session, "subtree"),
        .file = path ? &file : NULL,
        .tres = session_value(session, "tres"),
        .carry = session_value(session, "carry"),
        .resets_usage = session_has(session, "reset-usage"),
    };
    enum status status =
        path ? budget_file_read(path, &ledger->config->currency, &file, error) : STATUS_OK;
    if (status == STATUS_OK)
        status = plan_rollover(ledger, &rollover, plan, error);
    budget_file_free(&file);
    return status;
}

static enum status run_rollover(struct session *session, struct error *error)
{
    bool has_file = session_has(session, "file");
    if (has_file && (session_operand(session, 0) || session_has(session, "subtree")))
        return fail_usage(error, "--file names the holders, so it takes no HOLDER or --subtree");
    if (!has_file && !session_operand(session, 1))
        return fail_usage(error, "rollover needs HOLDER and AMOUNT, or --file");
    return changing_run(session, 0, make_rollover, error);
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
