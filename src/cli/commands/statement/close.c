/* budgettop close: records a month as closed, and writes its finance file and its statements. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/zone.h"
#include "cli/commands/dates.h"
#include "cli/commands/mailing.h"
#include "cli/commands/statement/close_plan.h"
#include "cli/commands/statement/month_files.h"
#include "cli/commands/statement/month_mail.h"
#include "cli/commands/statement/reading.h"
#include "cli/each_cluster.h"
#include "journal/clusters.h"

struct close_run {
    struct time_range month;
    const char *folder;
    struct finance_file finance;
    const char *finance_path; /* NULL until a cluster's month is closed */
    struct arena arena;
};

/* The names of -M, as "east+west", if the journal has other clusters too; else NULL. */
static const char *part_name(const struct session *session, struct arena *arena)
{
    const char *chosen = session_value(session, "clusters");
    if (!chosen || text_list_has(chosen, "all"))
        return NULL;
    struct buffer names = {0};
    struct error unreadable;
    bool leaves_any_out = false;
    (void)journal_clusters(session->journal, &names, &unreadable);
    for (char *rest = names.length ? names.bytes : NULL; rest && !leaves_any_out;)
        leaves_any_out = !text_list_has(chosen, strsep(&rest, ","));
    buffer_free(&names);

    char *name = text_lower(arena_copy(arena, chosen, strlen(chosen) + 1, 1));
    for (char *mark = name; (mark = strpbrk(mark, ",/"));)
        *mark = '+';
    return leaves_any_out ? name : NULL;
}

static void report_finance_file(struct session *session, const struct close_run *run)
{
    if (session_json(session)) {
        json_put_text(session_json(session), "finance_file", run->finance_path);
        return;
    }
    putchar('\n');
    text_print_line(stdout, "Wrote %s.", run->finance_path);
}

static void report_files(struct session *session, const struct close_run *run, const char *folder,
                         size_t count)
{
    struct json_writer *json = session_json(session);
    if (json && !session->is_among_several)
        report_finance_file(session, run);
    if (json)
        json_put_count(json, "statements", count);
    else if (session->is_among_several)
        text_print_line(stdout, "Wrote %s statement%s in %s.", text_grouped(count).text,
                        text_plural(count), folder);
    else
        text_print_line(stdout, "Wrote %s, and %s statement%s %s%s.", run->finance_path,
                        text_grouped(count).text, text_plural(count),
                        folder == run->folder ? "beside it" : "in ",
                        folder == run->folder ? "" : folder);
}

/* A part of the site must not replace the whole site's file, nor one cluster another's statements.
 */
static enum status write_stored(struct session *session, struct close_run *run,
                                const struct archive *archive, struct posting_list stored,
                                struct error *error)
{
    const char *part = part_name(session, &run->arena);
    const char *folder =
        part || session->is_among_several
            ? arena_format(&run->arena, "%s/%s", run->folder, archive->snapshot->cluster.name)
            : run->folder;
    run->finance_path =
        arena_format(&run->arena, "%s/finance-%s%s%s.csv", run->folder,
                     posting_month_text(stored.items).text, part ? "-" : "", part ? part : "");
    finance_file_add(&run->finance, archive, stored);
    if ((!session->is_among_several &&
         finance_file_write(&run->finance, run->finance_path, error) != STATUS_OK) ||
        file_make_folder(folder, error) != STATUS_OK ||
        month_files_write_statements(archive, stored, folder, error) != STATUS_OK)
        return STATUS_FAILED;
    report_files(session, run, folder, stored.count);
    return STATUS_OK;
}

static enum status write_files(struct session *session, struct close_run *run, struct error *error)
{
    const struct priced_snapshot *priced = NULL;
    struct reading reading;
    struct arena arena = {0};
    struct posting_list stored = {0};
    if (session_read(session, &(struct read_request){.parts = ARCHIVE_PARTS}, &priced, error) !=
        STATUS_OK)
        return STATUS_FAILED;

    enum status status = reading_begin(session, priced, &reading, error);
    if (status == STATUS_OK)
        status = journal_month(session->journal, priced->snapshot->cluster.name, run->month.starts,
                               NULL, &stored, &arena, error);
    if (status == STATUS_OK && stored.count == 0)
        status = fail(error, "the journal does not have it");
    if (status == STATUS_OK)
        status = write_stored(session, run, &reading.archive, stored, error);
    arena_free(&arena);
    reading_end(&reading);
    return status;
}

static enum status rehearse(struct session *session, void *context, struct error *error)
{
    const struct close_run *run = context;
    struct error problem;
    const enum status status = run_change(session, close_make_plan, NULL, error);
    if (status == STATUS_OK && session_has(session, "mail") &&
        month_mail_send(session, run->month.starts, &problem) != STATUS_OK)
        session_warn("the month's mail is left out: %s", problem.message);
    return status;
}

static enum status close_cluster(struct session *session, void *context, struct error *error)
{
    struct close_run *run = context;
    const enum status status = run_change(session, close_make_plan, NULL, error);
    if (status == STATUS_OK && write_files(session, run, error) != STATUS_OK)
        return fail(error, "the month is closed, but %s; run this again to write its files",
                    error->message);
    if (status == STATUS_OK && session_has(session, "mail") &&
        month_mail_send(session, run->month.starts, error) != STATUS_OK)
        return fail(error, "the month is closed, but %s; run this again to send its mail",
                    error->message);
    return status;
}

static enum status prepare_folder(const char *folder, struct error *error)
{
    if (!*folder)
        return fail_usage(error,
                          "close needs --output DIR, for the finance file and the statements");
    if (file_make_folder(folder, error) != STATUS_OK)
        return STATUS_FAILED;
    char *inside = memory_format("%s/.", folder);
    const int fault = access(inside, W_OK) == 0 ? 0 : errno;
    free(inside);
    return fault ? fail(error, "cannot write in %s: %s", folder, strerror(fault)) : STATUS_OK;
}

static void finish_several(struct session *session, struct close_run *run)
{
    struct error problem;
    if (run->finance.cluster_count < session->clusters.count || session->clusters.problem) {
        session_warn("there is no finance file, as it would lack a cluster: run this again, or "
                     "leave that one out with -M");
    } else if (finance_file_write(&run->finance, run->finance_path, &problem) == STATUS_OK) {
        report_finance_file(session, run);
    } else {
        session_warn("the month is closed, but %s; run this again to write it", problem.message);
        session->exit_status = STATUS_FAILED;
    }
}

static enum status close_and_write(struct session *session, struct close_run *run,
                                   struct error *error)
{
    if (dates_read_month(session_operand(session, 0), clock_now(), &run->month, error) != STATUS_OK)
        return STATUS_USAGE;
    /* "last" must mean one month on every cluster, and in the command that --id remembers. */
    if (text_equal_caseless(session_operand(session, 0), "last"))
        session->arguments.operands[0] =
            arena_format(&session->arguments.arena, "%.7s", date_text(run->month.starts).text);
    if (session_has(session, "so-far") &&
        (!session_has(session, "dry-run") || session_has(session, "mail")))
        return fail_usage(error, "--so-far goes with --dry-run, and not with --mail");
    if (session_has(session, "so-far") && *run->folder && session->is_readonly)
        return fail(error, "--output writes a file, which --readonly forbids");
    if (session_has(session, "dry-run"))
        return each_cluster_run(session, &(struct cluster_work){rehearse, NULL, run}, error);
    if (session_has(session, "mail") && mailing_check(session, error) != STATUS_OK)
        return STATUS_FAILED;
    enum status status = prepare_folder(run->folder, error);
    if (status == STATUS_OK)
        status = each_cluster_run(session, &(struct cluster_work){close_cluster, NULL, run}, error);
    if (status == STATUS_OK && each_cluster_is_several(session))
        finish_several(session, run);
    return status;
}

static enum status run_close(struct session *session, struct error *error)
{
    const struct config *config = NULL;
    if (session_config(session, &config, error) != STATUS_OK)
        return STATUS_FAILED;
    struct close_run run = {.folder = session_value_or(session, "output", "")};
    const struct zone_scope zone = zone_enter(config->timezone);
    const enum status status = close_and_write(session, &run, error);
    zone_leave(zone);
    finance_file_free(&run.finance);
    arena_free(&run.arena);
    return status;
}

const struct command command_close = {
    .name = "close",
    .operands = "MONTH",
    .summary = "close a month, and write its finance file and every statement",
    .groups = FLAGS_CHANGING,
    .flags =
        (const struct flag[]){{"output", 0, "DIR", "the folder for those files"},
                              {"mail", 0, NULL, "send each address its accounts' statements"},
                              {"so-far", 0, NULL, "with --dry-run: try a month that is not over"},
                              {0}},
    .run = run_close,
};
