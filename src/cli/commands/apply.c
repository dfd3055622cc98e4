#include <stdlib.h>

#include "change/import/batch.h"
#include "change/same_as.h"
#include "cli/changing.h"

/* Not in the error's message, which is too short for a long list. */
static void print_missing_holders(const struct snapshot *snapshot, const struct budget_file *file)
{
    struct arena arena = {0};
    size_t count = 0;
    struct missing_holder *missing = batch_missing_holders(snapshot, file, &arena, &count);
    if (count > 0)
        session_warn(
            "%s lacks %zu of the file's accounts, users and QOS. Check the spelling; these "
            "add them, an account under root unless you give it parent=NAME:",
            snapshot->cluster.name, count);
    for (size_t i = 0; i < count; i++) {
        char *command = same_as_adding(&missing[i].key, snapshot->cluster.name);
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
