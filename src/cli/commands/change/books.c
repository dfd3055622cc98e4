/* The commands that write the books. Each only makes its plan; run.c does the rest. */
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/counts.h"
#include "base/zone.h"
#include "change/books/plans.h"
#include "cli/commands/change/run.h"
#include "cli/commands/run_choice.h"
#include "cluster/selection.h"

/* Makes a plan with what the database has to say. */
typedef enum status (*books_maker)(struct session *session, struct plan_inputs inputs,
                                   struct books_inputs books, struct plan **plan,
                                   struct error *error);

static enum status make_with_evidence(struct session *session, struct plan_inputs inputs,
                                      const struct priced_snapshot *priced, books_maker make,
                                      struct plan **plan, struct error *error)
{
    struct books_evidence evidence = {0};
    enum status status = books_evidence_read(
        inputs.source, priced, inputs.priced->snapshot->cluster.taken_at, &evidence, error);
    if (status == STATUS_OK)
        status = make(session, inputs, (struct books_inputs){priced, &evidence}, plan, error);
    books_evidence_free(&evidence);
    return status;
}

static enum status make_grant(struct session *session, struct plan_inputs inputs,
                              struct books_inputs books, struct plan **plan, struct error *error)
{
    const struct command *command = session->arguments.command;
    const bool adds = command == &command_grant_add;
    const struct grant_request request = {
        .holder = session_operand(session, 0),
        .name = adds ? session_value(session, "name") : session_operand(session, 1),
        .amount = adds ? session_operand(session, 1) : session_value(session, "amount"),
        .starts = session_value(session, "starts"),
        .ends = session_value(session, "ends"),
        .every = session_value(session, "every"),
        .carry = session_value(session, "carry"),
        .code = session_value(session, "code"),
        .email = session_value(session, "email"),
    };
    if (adds)
        return plan_grant_add(books, &request, plan, error);
    if (command == &command_grant_change)
        return plan_grant_change(books, &request, plan, error);
    if (command == &command_grant_end)
        return plan_grant_end(books, request.holder, request.name, plan, error);
    if (plan_grant_import(books, inputs.file, plan, error) != STATUS_OK)
        return fail_within(error, "%s", session_operand(session, 0));
    return STATUS_OK;
}

static enum status make_grant_plan(struct session *session, struct plan_inputs inputs,
                                   struct plan **plan, struct error *error)
{
    return make_with_evidence(session, inputs, inputs.priced, make_grant, plan, error);
}

static bool has_own_flag(const struct session *session)
{
    const struct flag *flag = session->arguments.command->flags;
    while (flag->name && !session_has(session, flag->name))
        flag++;
    return flag->name != NULL;
}

static enum status run_grant(struct session *session, struct error *error)
{
    const struct command *command = session->arguments.command;
    if (command == &command_grant_add && !session_has(session, "name"))
        return fail_usage(error, "grant add needs --name, such as the award's number");
    if (command == &command_grant_change && !has_own_flag(session))
        return fail_usage(error, "say what changes, such as --ends or --amount");
    const char *path = command == &command_grant_import ? session_operand(session, 0) : NULL;
    return run_change(session, make_grant_plan, path, error);
}

/* clang-format off */
#define TERMS_FLAGS                                                                       \
    {"starts", 0, "WHEN", "a date, or date and time; else today, or its period's start"},\
    {"ends", 0, "WHEN", "its last day, a date and time, or never"},                       \
    {"every", 0, "PERIOD", "renew it each month, quarter or year: an allowance"},         \
    {"carry", 0, "PERCENT", "the share of what is left that the next period gets"},       \
    {"code", 0, "TEXT", "its cost centre or order number"},                               \
    {"email", 0, "ADDRESS", "who is told about it"}
/* clang-format on */

const struct command command_grant_add = {
    .name = "grant add",
    .operands = "HOLDER AMOUNT",
    .summary = "add a grant, or with --every an allowance",
    .groups = FLAGS_CHANGING,
    .flags = (const struct flag[]){{"name", 0, "NAME", "what it is called"}, TERMS_FLAGS, {0}},
    .run = run_grant,
};

const struct command command_grant_change = {
    .name = "grant change",
    .operands = "HOLDER NAME",
    .summary = "extend or resize a grant",
    .groups = FLAGS_CHANGING,
    .flags = (const struct flag[]){{"amount", 0, "AMOUNT", "its new size"}, TERMS_FLAGS, {0}},
    .run = run_grant,
};

const struct command command_grant_end = {
    .name = "grant end",
    .operands = "HOLDER NAME",
    .summary = "end a grant now; what is unspent lapses",
    .groups = FLAGS_CHANGING,
    .run = run_grant,
};

const struct command command_grant_import = {
    .name = "grant import",
    .operands = "FILE",
    .summary = "add the grants in a CSV file: all of them or none",
    .groups = FLAGS_CHANGING,
    .run = run_grant,
};

/* Dates on the command line are the site's, as the books' are. */
static enum status parse_site_date(const struct config *config, const char *typed, bool is_end,
                                   int64_t *moment, struct error *error)
{
    const struct zone_scope zone = zone_enter(config->timezone);
    const enum status status =
        is_end ? date_parse_end(typed, moment, error) : date_parse(typed, moment, NULL, error);
    zone_leave(zone);
    return status == STATUS_OK ? STATUS_OK : STATUS_USAGE;
}

static enum status make_sync(struct session *session, struct plan_inputs inputs,
                             struct books_inputs books, struct plan **plan, struct error *error)
{
    (void)inputs;
    const enum sync_mode mode = session_has(session, "restore")  ? SYNC_RESTORE
                                : session_has(session, "accept") ? SYNC_ACCEPT
                                                                 : SYNC_USUAL;
    const enum status status = plan_sync(books, mode, plan, error);
    for (size_t i = 0; status == STATUS_OK && i < (*plan)->note_count; i++) {
        if ((*plan)->notes[i].style == LINE_WARNING && !isatty(STDOUT_FILENO))
            session_warn("%s", (*plan)->notes[i].text);
    }
    return status;
}

/* The cluster as it would be at the end of that day, if no job ran until then. */
static enum status make_sync_plan(struct session *session, struct plan_inputs inputs,
                                  struct plan **plan, struct error *error)
{
    const char *typed = session_value(session, "on");
    const struct snapshot *snapshot = inputs.priced->snapshot;
    int64_t moment = 0;
    if (!typed)
        return make_with_evidence(session, inputs, inputs.priced, make_sync, plan, error);
    if (parse_site_date(inputs.priced->config, typed, true, &moment, error) != STATUS_OK)
        return STATUS_USAGE;
    moment -= strchr(typed, ':') ? 0 : MINUTE_SECONDS;
    if (moment + MINUTE_SECONDS < snapshot->cluster.taken_at)
        return fail_usage(error, "--on looks ahead, and %s has passed", typed);

    struct snapshot *later = snapshot_copy(snapshot);
    later->cluster.taken_at = signed_larger(moment, snapshot->cluster.taken_at);
    later->job_count = 0;
    struct priced_snapshot *priced = priced_snapshot_new(later, inputs.priced->config);
    const enum status status = make_with_evidence(session, inputs, priced, make_sync, plan, error);
    if (status == STATUS_OK)
        plan_add_note(*plan, LINE_DIM, "This takes the usage to stay as it is until then.");
    priced_snapshot_free(priced);
    snapshot_release(later);
    return status;
}

static enum status run_sync(struct session *session, struct error *error)
{
    if (session_has(session, "on") && !session_has(session, "dry-run"))
        return fail_usage(error, "--on only shows what will happen, so it goes with --dry-run");
    if (session_has(session, "restore") && session_has(session, "accept"))
        return fail_usage(error, "choose one of --restore and --accept");
    return run_change(session, make_sync_plan, NULL, error);
}

const struct command command_sync = {
    .name = "sync",
    .summary = "do what is due: start, renew and end grants, post prices, take readings",
    .groups = FLAGS_CHANGING,
    .flags =
        (const struct flag[]){
            {"on", 0, "DATE", "with --dry-run: show what will be due by the end of that day"},
            {"restore", 0, NULL, "give budgets whose counter was lost their last balance"},
            {"accept", 0, NULL, "keep a lost counter or an edited price, and book the difference"},
            {0},
        },
    .run = run_sync,
};

static int64_t earliest_opening(const struct snapshot *snapshot)
{
    int64_t earliest = INT64_MAX;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct book *book = holder_book(&snapshot->holders[i]);
        if (book_is_open(book))
            earliest = signed_smaller(earliest, book->opened_at);
    }
    return earliest;
}

static enum status read_range(const struct session *session, const struct priced_snapshot *priced,
                              struct run_filter *filter, struct error *error)
{
    struct time_range *range = &filter->range;
    if (run_choice_range(session, priced->config, range, error) != STATUS_OK)
        return STATUS_USAGE;
    if (filter->job_ids)
        return STATUS_OK;

    const int64_t after_now = priced->snapshot->cluster.taken_at + 1;
    range->ends = session_has(session, "to") ? signed_smaller(range->ends, after_now) : after_now;
    range->starts =
        session_has(session, "from") ? range->starts : earliest_opening(priced->snapshot);
    if (range->starts == INT64_MAX)
        return fail_usage(error, "no books are open yet, so say how far back to look with --from");
    return STATUS_OK;
}

static enum status make_refund(struct session *session, struct plan_inputs inputs,
                               struct books_inputs books, struct plan **plan, struct error *error)
{
    const bool is_recharge = session->arguments.command == &command_recharge;
    struct buffer ids = {0};
    struct run_filter filter = run_choice_filter(session, &ids);
    struct run_list runs = {0};
    const struct refund_request request = {&runs, inputs.journal, session_value(session, "percent"),
                                           is_recharge ? session_value(session, "to") : NULL};
    const struct selection selection = {filter.accounts, NULL, false};

    enum status status = selection_check(&selection, books.priced->snapshot, error);
    if (status == STATUS_OK && !is_recharge)
        status = read_range(session, books.priced, &filter, error);
    if (status == STATUS_OK)
        status = run_list_read(inputs.source, &filter, &runs, error);
    if (status == STATUS_OK)
        status = plan_refund(books, &request, plan, error);
    run_list_free(&runs);
    buffer_free(&ids);
    return status;
}

static enum status make_refund_plan(struct session *session, struct plan_inputs inputs,
                                    struct plan **plan, struct error *error)
{
    return make_with_evidence(session, inputs, inputs.priced, make_refund, plan, error);
}

static enum status run_refund(struct session *session, struct error *error)
{
    if (run_choice_check(session, error) != STATUS_OK)
        return STATUS_USAGE;
    if (session->arguments.command == &command_recharge && !session_has(session, "to"))
        return fail_usage(error, "recharge needs --to ACCOUNT");
    if (!run_choice_is_made(session))
        return fail_usage(error,
                          "name the jobs, or choose them with --node, --state, --from or -A");
    return run_change(session, make_refund_plan, NULL, error);
}

#define PERCENT_FLAG                                                                           \
    {                                                                                          \
        "percent", 0, "N", "this share of each job; by default all that is not yet given back" \
    }

const struct command command_refund = {
    .name = "refund",
    .operands = "[JOBID...]",
    .summary = "give back what ended jobs were charged",
    .groups = FLAGS_CHANGING | FLAGS_SELECT,
    .flags =
        (const struct flag[]){
            PERCENT_FLAG,
            {"node", 0, "NODES", "the jobs that ran on one of these nodes"},
            {"state", 0, "STATES", "those that ended so, such as NODE_FAIL"},
            {"from", 0, "WHEN", "those that ran since then; by default since the books opened"},
            {"to", 0, "WHEN", "those that ran until then"},
            {0},
        },
    .run = run_refund,
};

const struct command command_recharge = {
    .name = "recharge",
    .operands = "JOBID...",
    .summary = "move what ended jobs were charged to the right account",
    .groups = FLAGS_CHANGING,
    .flags =
        (const struct flag[]){{"to", 0, "ACCOUNT", "the account that pays"}, PERCENT_FLAG, {0}},
    .run = run_refund,
};

static enum status make_charge(struct session *session, struct plan_inputs inputs,
                               struct books_inputs books, struct plan **plan, struct error *error)
{
    (void)inputs;
    return plan_charge(books, session_operand(session, 0), session_operand(session, 1),
                       session_has(session, "credit"), plan, error);
}

static enum status make_charge_plan(struct session *session, struct plan_inputs inputs,
                                    struct plan **plan, struct error *error)
{
    return make_with_evidence(session, inputs, inputs.priced, make_charge, plan, error);
}

static enum status run_charge(struct session *session, struct error *error)
{
    if (!*session_value_or(session, "reason", ""))
        return fail_usage(error, "a charge needs a --reason, which its statement will show");
    return run_change(session, make_charge_plan, NULL, error);
}

const struct command command_charge = {
    .name = "charge",
    .operands = "HOLDER AMOUNT",
    .summary = "charge for something that is no job, such as storage",
    .groups = FLAGS_CHANGING,
    .flags = (const struct flag[]){{"credit", 0, NULL, "give the amount back instead"}, {0}},
    .run = run_charge,
};

static enum status make_freeze_plan(struct session *session, struct plan_inputs inputs,
                                    struct plan **plan, struct error *error)
{
    const bool freezes = session->arguments.command == &command_freeze;
    return plan_freeze((struct books_inputs){inputs.priced, NULL},
                       freezes ? CHANGE_FREEZE : CHANGE_UNFREEZE, session_operand(session, 0), plan,
                       error);
}

static enum status run_freeze(struct session *session, struct error *error)
{
    return run_change(session, make_freeze_plan, NULL, error);
}

const struct command command_freeze = {
    .name = "freeze",
    .operands = "ACCOUNT",
    .summary = "stop an account's new jobs; running ones finish, and its budget stays",
    .groups = FLAGS_CHANGING,
    .run = run_freeze,
};

const struct command command_unfreeze = {
    .name = "unfreeze",
    .operands = "ACCOUNT",
    .summary = "let a frozen account's jobs start again",
    .groups = FLAGS_CHANGING,
    .run = run_freeze,
};
