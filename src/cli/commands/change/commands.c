/* set, raise, lower, clear and move. */
#include "cli/changing.h"

static const struct flag tres_flags[] = {
    {"tres", 0, "NAME", "the TRES whose limit changes, if not the holder's own"},
    {0},
};

static enum status make_adjustment(struct session *session, struct plan_inputs inputs,
                                   struct plan **plan, struct error *error)
{
    enum change_action action = CHANGE_SET;
    change_action_parse(session->arguments.command->name, &action);
    const char *holder = session_operand(session, 0);
    return plan_adjust(inputs.priced, action, &holder, 1, session_value(session, "tres"),
                       session_operand(session, 1), plan, error);
}

static enum status run_adjustment(struct session *session, struct error *error)
{
    return changing_run(session, (struct changing){.make = make_adjustment}, error);
}

static enum status make_move(struct session *session, struct plan_inputs inputs, struct plan **plan,
                             struct error *error)
{
    return plan_move(inputs.priced, session_operand(session, 0), session_operand(session, 1),
                     session_value(session, "tres"), session_operand(session, 2), plan, error);
}

static enum status run_move(struct session *session, struct error *error)
{
    return changing_run(session, (struct changing){.make = make_move}, error);
}

const struct command command_set = {
    .name = "set",
    .operands = "HOLDER AMOUNT",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "set a budget, in money (1000), hours (500h) or minutes (30000min)",
    .groups = FLAGS_CHANGING,
    .flags = tres_flags,
    .run = run_adjustment,
};

const struct command command_raise = {
    .name = "raise",
    .operands = "HOLDER AMOUNT",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "add an amount, or a percentage (10%), to a budget",
    .groups = FLAGS_CHANGING,
    .flags = tres_flags,
    .run = run_adjustment,
};

const struct command command_lower = {
    .name = "lower",
    .operands = "HOLDER AMOUNT",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "take an amount, or a percentage, off a budget",
    .groups = FLAGS_CHANGING,
    .flags = tres_flags,
    .run = run_adjustment,
};

const struct command command_clear = {
    .name = "clear",
    .operands = "HOLDER",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "remove a budget, leaving no limit",
    .groups = FLAGS_CHANGING,
    .flags = tres_flags,
    .run = run_adjustment,
};

const struct command command_move = {
    .name = "move",
    .operands = "FROM TO AMOUNT",
    .min_operands = 3,
    .max_operands = 3,
    .summary = "move an amount between two budgets: both sides or neither",
    .groups = FLAGS_CHANGING,
    .flags = tres_flags,
    .run = run_move,
};
