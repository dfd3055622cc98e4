#include "change/batch.h"
#include "cli/changing.h"

static enum status make_batch(struct session *session, const struct ledger *ledger,
                              struct plan **plan, struct error *error)
{
    const char *path = session_operand(session, 0);
    struct budget_file file = {0};
    enum status status = budget_file_read(path, &ledger->config->currency, &file, error);
    if (status == STATUS_OK &&
        plan_apply(ledger, &file, session_value(session, "tres"), plan, error) != STATUS_OK)
        status = fail_within(error, "%s", path);
    budget_file_free(&file);
    return status;
}

static enum status run_apply(struct session *session, struct error *error)
{
    return changing_run(session, 0, make_batch, error);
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
