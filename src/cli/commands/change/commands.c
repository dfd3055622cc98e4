/* The commands that change the cluster. Each only makes its plan; run.c does the rest. */
#include <stdlib.h>
#include <string.h>

#include "change/import/apply.h"
#include "change/reprice.h"
#include "change/slurm_command.h"
#include "change/undo.h"
#include "cli/commands/change/run.h"
#include "rules/billing/weights.h"

static const struct flag tres_flags[] = {
    {"tres", 0, "NAME", "the TRES whose limit changes, if not the configured one"},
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
    return run_change(session, make_adjustment, NULL, error);
}

static enum status make_move(struct session *session, struct plan_inputs inputs, struct plan **plan,
                             struct error *error)
{
    return plan_move(inputs.priced, session_operand(session, 0), session_operand(session, 1),
                     session_value(session, "tres"), session_operand(session, 2), plan, error);
}

static enum status run_move(struct session *session, struct error *error)
{
    return run_change(session, make_move, NULL, error);
}

const struct command command_set = {
    .name = "set",
    .operands = "HOLDER AMOUNT",
    .summary = "set a budget: 1000, 500h, 30000min, or 25% of its parent's",
    .groups = FLAGS_CHANGING,
    .flags = tres_flags,
    .run = run_adjustment,
};

const struct command command_raise = {
    .name = "raise",
    .operands = "HOLDER AMOUNT",
    .summary = "add an amount, or a percentage (10%), to a budget",
    .groups = FLAGS_CHANGING,
    .flags = tres_flags,
    .run = run_adjustment,
};

const struct command command_lower = {
    .name = "lower",
    .operands = "HOLDER AMOUNT",
    .summary = "take an amount, or a percentage, off a budget",
    .groups = FLAGS_CHANGING,
    .flags = tres_flags,
    .run = run_adjustment,
};

const struct command command_clear = {
    .name = "clear",
    .operands = "HOLDER",
    .summary = "remove a budget, leaving no limit",
    .groups = FLAGS_CHANGING,
    .flags = tres_flags,
    .run = run_adjustment,
};

const struct command command_move = {
    .name = "move",
    .operands = "FROM TO AMOUNT",
    .summary = "move an amount between two budgets: both sides or neither",
    .groups = FLAGS_CHANGING,
    .flags = tres_flags,
    .run = run_move,
};

/* Not in the error's message, which is too short for a long list. */
static void print_missing_holders(const struct snapshot *snapshot, const struct budget_file *file)
{
    struct arena arena = {0};
    size_t count = 0;
    struct missing_holder *missing = budget_file_missing_holders(snapshot, file, &arena, &count);
    if (count > 0)
        session_warn(
            "%s lacks %zu of the file's accounts, users and QOS. Check the spelling; these "
            "add them, an account under root unless you give it parent=NAME:",
            snapshot->cluster.name, count);
    for (size_t i = 0; i < count; i++) {
        char *command = slurm_command_to_add(&missing[i].key, snapshot->cluster.name);
        if (command)
            text_print_line(stderr, "  %s", command);
        else
            text_print_line(stderr, "  # line %zu: sacctmgr would misread the name %s",
                            missing[i].line, holder_key_name(&missing[i].key, &arena));
        free(command);
    }
    free(missing);
    arena_free(&arena);
}

static enum status make_batch(struct session *session, struct plan_inputs inputs,
                              struct plan **plan, struct error *error)
{
    if (plan_apply(inputs.priced, inputs.file, session_value(session, "tres"), plan, error) ==
        STATUS_OK)
        return STATUS_OK;
    print_missing_holders(inputs.priced->snapshot, inputs.file);
    return fail_within(error, "%s", session_operand(session, 0));
}

static enum status run_apply(struct session *session, struct error *error)
{
    return run_change(session, make_batch, session_operand(session, 0), error);
}

const struct command command_apply = {
    .name = "apply",
    .operands = "FILE",
    .summary = "set the budgets in a CSV file: all of them or none",
    .groups = FLAGS_CHANGING,
    .flags =
        (const struct flag[]){
            {"tres", 0, "NAME", "the TRES of rows that name none, if not the configured one"},
            {0},
        },
    .run = run_apply,
};

static const struct flag rollover_flags[] = {
    {"carry", 0, "PERCENT", "add this share of what is left (default 0)"},
    {"subtree", 0, NULL, "also roll over each budget under HOLDER"},
    {"file", 0, "FILE", "take names and amounts from a CSV file, as apply does"},
    {"reset-usage", 0, NULL, "also zero the usage counters; cannot be undone"},
    {"confirm", 0, "NAME", "with --yes: the name that a reset asks to have typed"},
    {"tres", 0, "NAME", "the TRES whose limit changes, if not the configured one"},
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
        return fail_usage(
            error, "--file names the accounts, users and QOS, so it takes no HOLDER or --subtree");
    if (!path && !session_operand(session, 1))
        return fail_usage(error, "rollover needs HOLDER and AMOUNT, or --file");
    return run_change(session, make_rollover, path, error);
}

const struct command command_rollover = {
    .name = "rollover",
    .operands = "[HOLDER AMOUNT]",
    .summary = "start a new period with AMOUNT to spend, and a share of what is left",
    .groups = FLAGS_CHANGING,
    .flags = rollover_flags,
    .run = run_rollover,
};

/* Also as the log's table has it: 1,000,001. */
static bool read_entry_number(const char *typed, uint64_t *number)
{
    struct buffer digits = {0};
    for (const char *at = typed; *at; at++) {
        if (*at != ',')
            buffer_add_char(&digits, *at);
    }
    const bool is_number = text_to_count(buffer_text(&digits), number) && *number > 0 &&
                           (!strchr(typed, ',') || text_equal(text_grouped(*number).text, typed));
    buffer_free(&digits);
    return is_number;
}

static enum status make_undo(struct session *session, struct plan_inputs inputs, struct plan **plan,
                             struct error *error)
{
    const char *typed = session_operand(session, 0);
    uint64_t number = 0;
    if (typed && !read_entry_number(typed, &number))
        return fail_usage(error, "\"%s\" is not the number of an entry; see budgettop log", typed);
    struct journal_entries entries = {0};
    const struct journal *journal = journal_for_changes(inputs.journal, inputs.priced->snapshot);
    enum status status =
        undo_read_entries(journal, inputs.priced->snapshot->cluster.name, number, &entries, error);
    if (status == STATUS_OK)
        status = plan_undo(inputs.priced, &entries, number, plan, error);
    if (status == STATUS_OK)
        status = undo_check_with_slurm(inputs.source, journal, *plan, error);
    if (status == STATUS_OK)
        (*plan)->is_undo_checked = true;
    entries_free(&entries);
    return status;
}

static enum status run_undo(struct session *session, struct error *error)
{
    return run_change(session, make_undo, NULL, error);
}

const struct command command_undo = {
    .name = "undo",
    .operands = "[ENTRY]",
    .summary = "take back the last change, or an entry of the log",
    .groups = FLAGS_CHANGING,
    .run = run_undo,
};

static enum status make_weights(struct session *session, struct plan_inputs inputs,
                                struct plan **plan, struct error *error)
{
    return plan_weights(inputs.priced, session_operand(session, 0), session_operand(session, 1),
                        plan, error);
}

static enum status run_weights_set(struct session *session, struct error *error)
{
    /* A typing mistake is found without asking the cluster. */
    if (weights_validate(session_operand(session, 1), "", error) != STATUS_OK)
        return STATUS_FAILED;
    return run_change(session, make_weights, NULL, error);
}

const struct command command_weights_set = {
    .name = "weights set",
    .operands = "PARTITION STRING",
    .summary = "try other billing weights on the running cluster",
    .groups = FLAGS_CHANGING,
    .run = run_weights_set,
};
