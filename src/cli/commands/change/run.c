#include "cli/commands/change/run.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "change/gate.h"
#include "change/own_journal.h"
#include "change/preview.h"
#include "change/shared_limit.h"

static void print_plan(const struct plan *plan, FILE *stream)
{
    struct preview preview =
        preview_of(plan, (struct preview_options){.columns = session_columns(stream)});
    for (size_t i = 0; i < preview.count; i++)
        text_print_line(stream, "%s", preview.lines[i].text);
    preview_free(&preview);
    fflush(stream);
}

/* Fails unless the user agrees. A typed name also allows the kills and the reset. */
static enum status ask_for_consent(struct gate_order *order, struct error *error)
{
    if (!isatty(STDIN_FILENO))
        return fail(error, "nothing was changed: there is no terminal to ask on; add --yes");
    const struct plan *plan = order->plan;
    bool needs_name = (effect_is_deadly(&plan->effect) && !order->allows_kills) ||
                      (plan_resets_usage(plan) && !order->allows_reset);
    if (needs_name) {
        fputs("Type ", stderr);
        text_print(stderr, plan_name_to_type(plan));
        fputs(" to go on, anything else to cancel: ", stderr);
    } else {
        fputs("Apply? [y/N] ", stderr);
    }

    char *line = NULL;
    size_t capacity = 0;
    const char *answer = getline(&line, &capacity, stdin) > 0 ? text_trim(line) : "";
    bool agrees = needs_name
                      ? text_equal(answer, plan_name_to_type(plan))
                      : text_equal_caseless(answer, "y") || text_equal_caseless(answer, "yes");
    free(line);
    if (!agrees)
        return fail(error, "cancelled: nothing was changed");
    order->allows_kills = order->allows_kills || needs_name;
    order->allows_reset = order->allows_reset || needs_name;
    return STATUS_OK;
}

static void report_repeat(struct session *session, const struct priced_snapshot *priced,
                          uint64_t entry)
{
    if (!session_has(session, "json")) {
        printf("No change: this was done before, as entry %" PRIu64 ".\n", entry);
        return;
    }
    struct plan *nothing = plan_begin(priced, CHANGE_SET);
    plan_json_write(session_json(session), nothing, "repeat", entry);
    plan_free(nothing);
}

static void report(struct session *session, const struct plan *plan,
                   const struct gate_receipt *receipt)
{
    bool is_dry_run = session_has(session, "dry-run");
    if (session_has(session, "json")) {
        const char *result = plan_is_empty(plan) ? "unchanged" : is_dry_run ? "dry_run" : "applied";
        plan_json_write(session_json(session), plan, result, receipt->entry);
    } else if (!plan_is_empty(plan) && is_dry_run) {
        puts("Dry run: nothing was changed.");
    } else if (!plan_is_empty(plan)) {
        struct buffer summary = {0};
        preview_add_summary(plan, &summary);
        if (session->is_demo)
            text_print_line(stdout, "Done in the demo, which ends here: %s", buffer_text(&summary));
        else
            text_print_line(stdout, "Done and read back: %s (entry %" PRIu64 ")",
                            buffer_text(&summary), receipt->entry);
        buffer_free(&summary);
    }
}

/* The signal still ends the command, so that it also stops a shell's loop of them. */
static void warn_that_the_write_goes_on(int number)
{
    static const char words[] = "\nbudgettop: interrupted, but the write goes on: `budgettop log` "
                                "will show how it ended\n";
    ssize_t ignored = write(STDERR_FILENO, words, sizeof words - 1);
    (void)ignored;
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

/* A signal that is ignored, as under nohup, stays ignored. */
static void handle_interruptions(void (*handler)(int))
{
    static const int numbers[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (signal(numbers[i], handler) == SIG_IGN)
            (void)signal(numbers[i], SIG_IGN);
    }
}

static void watch_for_interruptions(void)
{
    handle_interruptions(warn_that_the_write_goes_on);
}

static enum status confirm_and_apply(struct session *session, struct source *source,
                                     struct gate_order *order, struct gate_receipt *receipt,
                                     struct error *error)
{
    const struct plan *plan = order->plan;
    const char *typed_name = session_value(session, "confirm");
    order->allows_reset =
        typed_name && plan_resets_usage(plan) && text_equal(typed_name, plan_name_to_type(plan));
    bool is_dry_run = session_has(session, "dry-run");
    bool asks = !order->is_unattended && !is_dry_run && !plan_is_empty(plan);
    /* The user must see the plan before the prompt, even if standard output is redirected. */
    if (asks && (session_has(session, "json") || (!isatty(STDOUT_FILENO) && isatty(STDERR_FILENO))))
        print_plan(plan, stderr);
    else if (!session_has(session, "json"))
        print_plan(plan, stdout);
    if (is_dry_run)
        return STATUS_OK;
    if (asks && (gate_check_before_prompt(order, error) != STATUS_OK ||
                 ask_for_consent(order, error) != STATUS_OK))
        return STATUS_FAILED;
    /* A closed output pipe must not replace the exit status, which gives the write's outcome. */
    signal(SIGPIPE, SIG_IGN);
    enum status status = gate_apply(source, order, receipt, error);
    handle_interruptions(SIG_DFL);
    if (*receipt->unrecorded.message)
        session_warn("%s", receipt->unrecorded.message);
    return status;
}

/* If the database does not answer, the gate will say so. */
static void note_shared_limits(struct source *source, struct plan *plan)
{
    struct buffer answer = {0};
    struct error unanswered;
    if (shared_limit_examine(source, plan, &answer, &unanswered) == STATUS_OK)
        shared_limit_add_notes(plan, buffer_text(&answer));
    buffer_free(&answer);
}

/* The command with its operands, its own flags and its file: all that decides what it changes. */
static void describe_command(const struct session *session, const struct budget_file *file,
                             struct buffer *text)
{
    const struct command *command = session->arguments.command;
    buffer_add_text(text, command->name);
    for (size_t i = 0; session_operand(session, i); i++) {
        buffer_add_char(text, ' ');
        text_add_shell_word(text, session_operand(session, i));
    }
    for (const struct flag *flag = command->flags; flag && flag->name; flag++) {
        if (!session_has(session, flag->name) || text_equal(flag->name, "confirm"))
            continue;
        buffer_format(text, " --%s", flag->name);
        if (flag->value) {
            buffer_add_char(text, ' ');
            text_add_shell_word(text, session_value(session, flag->name));
        }
    }
    for (const char *const *name = (const char *const[]){"accounts", "users", NULL}; *name;
         name++) {
        if (session_has(session, *name))
            buffer_format(text, " --%s %s", *name, session_value(session, *name));
    }
    if (file)
        buffer_format(text, " # rows with checksum %016" PRIx64, budget_file_checksum(file));
}

/* --id is checked here as well as in the gate, since a rerun's plan may be impossible to make. */
static enum status plan_and_apply(struct session *session, plan_maker make_plan,
                                  struct plan_inputs inputs, struct error *error)
{
    struct buffer command = {0};
    describe_command(session, inputs.file, &command);
    struct gate_order order = {
        .journal = journal_for_changes(inputs.journal, inputs.priced->snapshot),
        .reason = session_value(session, "reason"),
        .key = session_value(session, "id"),
        .command = buffer_text(&command),
        .is_readonly = session->is_readonly,
        .allows_kills = session_has(session, "allow-kill"),
        .allows_kills_elsewhere = session_has(session, "allow-kill"),
        .is_unattended = session_has(session, "yes"),
        .before_write = inputs.source->is_simulated ? NULL : watch_for_interruptions,
    };
    const char *cluster = inputs.priced->snapshot->cluster.name;
    struct gate_receipt receipt = {0};
    enum status status = gate_check_key(cluster, &order, &receipt, error);
    if (status == STATUS_UNCERTAIN) {
        /* The first run may still be writing; this waits for its lock. */
        status = session_resolved_journal(session, &inputs.journal, error);
        if (status == STATUS_OK)
            status = gate_check_key(cluster, &order, &receipt, error);
    }
    if (status == STATUS_OK && !receipt.was_repeat) {
        status = make_plan(session, inputs, &order.plan, error);
        if (status == STATUS_OK && journal_is_own(order.journal))
            own_journal_add_notes(order.plan);
        if (status == STATUS_OK) {
            note_shared_limits(inputs.source, order.plan);
            status = confirm_and_apply(session, inputs.source, &order, &receipt, error);
        }
    }
    if (status == STATUS_OK && receipt.was_repeat)
        report_repeat(session, inputs.priced, receipt.entry);
    else if (status == STATUS_OK)
        report(session, order.plan, &receipt);
    plan_free(order.plan);
    buffer_free(&command);
    return status;
}

/*
 * A plan of the books is refused if another entry comes between it and the gate. With nobody to ask
 * there is no need to let one, but close reads for too long to hold the others up. If the lock
 * cannot be had, the gate will say why.
 */
static bool lock_for_books(const struct session *session, struct journal *journal)
{
    const char *name = session->arguments.command->name;
    enum change_action action = CHANGE_SET;
    struct error refused;
    return session_has(session, "yes") && !session_has(session, "dry-run") &&
           !session->is_readonly &&
           change_action_parse(text_short("%.*s", (int)strcspn(name, " "), name).text, &action) &&
           action >= CHANGE_GRANT && action != CHANGE_CLOSE &&
           journal_lock(journal, &refused) == STATUS_OK;
}

/* The file is read first, so that a slow pipe does not leave the plan with an old snapshot. */
enum status run_change(struct session *session, plan_maker make_plan, const char *file_path,
                       struct error *error)
{
    const struct config *config = NULL;
    struct source *source = NULL;
    struct journal *journal = NULL;
    struct buffer file_text = {0};
    enum status status = session_config(session, &config, error);
    if (status == STATUS_OK && file_path)
        status = budget_file_read(file_path, &file_text, error);
    if (status == STATUS_OK)
        status = session_source(session, &source, error);
    if (status == STATUS_OK)
        status = session_resolved_journal(session, &journal, error);
    if (status != STATUS_OK) {
        buffer_free(&file_text);
        return status;
    }

    const struct read_request request = {.parts = PLAN_PARTS};
    struct budget_file file = {.is_of_grants = session->arguments.command == &command_grant_import};
    struct plan_inputs inputs = {
        .file = file_path ? &file : NULL, .source = source, .journal = journal};
    const bool holds_lock = lock_for_books(session, journal);
    status = session_read(session, &request, &inputs.priced, error);
    if (status == STATUS_OK && inputs.file &&
        budget_file_parse(buffer_text(&file_text), &config->currency, inputs.priced->snapshot,
                          &file, error) != STATUS_OK)
        status = fail_within(error, "%s", file_path);
    if (status == STATUS_OK)
        status = plan_and_apply(session, make_plan, inputs, error);
    if (holds_lock)
        journal_unlock(journal);
    budget_file_free(&file);
    buffer_free(&file_text);
    return status;
}
