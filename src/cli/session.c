#include "cli/session.h"

#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli/each_cluster.h"
#include "cli/login.h"
#include "journal/resolve.h"
#include "source/sandbox/sandbox.h"

#define PLUGIN_UNKNOWN 3

/* The cluster that warnings are about, if there are several. */
static const char *warned_cluster;

const char *session_value(const struct session *session, const char *flag)
{
    return arguments_value(&session->arguments, flag);
}

const char *session_value_or(const struct session *session, const char *flag, const char *otherwise)
{
    const char *value = session_value(session, flag);
    return value ? value : otherwise;
}

bool session_has(const struct session *session, const char *flag)
{
    return arguments_has(&session->arguments, flag);
}

const char *session_operand(const struct session *session, size_t position)
{
    return position < session->arguments.operand_count ? session->arguments.operands[position]
                                                       : NULL;
}

static enum status load_demo_rates(struct config *config, struct error *error)
{
    char *text = sandbox_demo_config();
    const enum status status = config_parse(config, text, "the demo", error);
    free(text);
    return status;
}

/* Takes over `site`, which was loaded with this status, and adds the user's file. */
static enum status adopt_config(struct session *session, struct config *site, enum status status,
                                struct error *error)
{
    if (status != STATUS_OK || config_load_user(site, error) != STATUS_OK) {
        config_free(site);
        return STATUS_FAILED;
    }
    session->whole_config = site;
    return STATUS_OK;
}

static enum status load_config(struct session *session, struct error *error)
{
    struct config *site = config_new();
    const enum status status =
        session->is_demo ? load_demo_rates(site, error)
                         : config_load_site(site, session_value(session, "config"), error);
    return adopt_config(session, site, status, error);
}

static void follow_cluster(struct session *session)
{
    const struct cluster none = {0};
    const struct cluster *cluster = session->cluster ? session->cluster : &none;
    session->config = cluster->config;
    session->source = cluster->source;
    session->journal = cluster->journal;
}

void session_begin_turn(struct session *session, struct cluster *cluster, bool is_among_several)
{
    session->cluster = cluster;
    session->is_among_several = is_among_several;
    session->output.cluster = cluster->name ? cluster->name : "";
    session->output.shows_cluster = is_among_several && session->output.format != OUTPUT_JSON;
    warned_cluster = is_among_several ? cluster->name : NULL;
    follow_cluster(session);
}

void session_end_turn(struct session *session)
{
    priced_snapshot_free(session->priced);
    if (session->journal && !session->is_readonly)
        journal_keep_index(session->journal);
    if (session->cluster)
        cluster_close(session->cluster);
    session->priced = NULL;
    session->output.cluster = "";
    session->is_among_several = false;
    warned_cluster = NULL;
    follow_cluster(session);
}

enum status session_choose_clusters(struct session *session, struct error *error)
{
    const struct cluster_flags flags = {session_value(session, "clusters"),
                                        session_value(session, "url"), session->source_choice,
                                        session->is_demo, session->longest_timeout_seconds};
    if (session->cluster)
        return STATUS_OK;
    if (!session->whole_config && load_config(session, error) != STATUS_OK)
        return STATUS_FAILED;
    const enum status status =
        clusters_choose(&session->clusters, session->whole_config, flags, error);
    if (status == STATUS_OK)
        session_begin_turn(session, session->clusters.items, false);
    else
        clusters_free(&session->clusters);
    return status;
}

enum status session_open_clusters(struct session *session, const struct cluster **clusters,
                                  size_t *count, struct error *error)
{
    enum status status = session_choose_clusters(session, error);
    for (size_t i = 0; status == STATUS_OK && i < session->clusters.count; i++)
        status = cluster_open(&session->clusters, &session->clusters.items[i], error);
    if (status == STATUS_OK && session->clusters.problem)
        session_warn("there may be more clusters: %s", session->clusters.problem);
    follow_cluster(session);
    *clusters = session->clusters.items;
    *count = session->clusters.count;
    return status;
}

const char *session_cluster_name(const struct session *session)
{
    return session->cluster && session_has(session, "clusters") ? session->cluster->name : NULL;
}

enum status session_config(struct session *session, const struct config **config,
                           struct error *error)
{
    const enum status status = session_choose_clusters(session, error);
    *config = session->config;
    return status;
}

static void drop_cluster_and_config(struct session *session)
{
    session_end_turn(session);
    clusters_free(&session->clusters);
    config_free(session->whole_config);
    session->cluster = NULL;
    session->whole_config = NULL;
    follow_cluster(session);
}

enum status session_replace_config(struct session *session, const char *text, const char *path,
                                   struct error *error)
{
    drop_cluster_and_config(session);
    struct config *site = config_new();
    site->path = arena_text(&site->arena, path);
    return adopt_config(session, site, config_parse(site, text, path, error), error);
}

enum status session_source(struct session *session, struct source **source, struct error *error)
{
    enum status status = session_choose_clusters(session, error);
    if (status == STATUS_OK)
        status = cluster_open(&session->clusters, session->cluster, error);
    follow_cluster(session);
    *source = session->source;
    return status;
}

static void resolve_interrupted_writes(const struct session *session)
{
    struct buffer summary = {0};
    struct error problem;
    const enum status status =
        journal_resolve_task(session->source, session->journal, &summary, &problem);
    if (summary.length > 0)
        session_warn("%s", buffer_text(&summary));
    if (status != STATUS_OK)
        session_warn("%s", problem.message);
    buffer_free(&summary);
}

enum status session_resolved_journal(struct session *session, struct journal **journal,
                                     struct error *error)
{
    const struct config *config = NULL;
    struct source *source = NULL;
    struct error ignored;
    const enum status status = session_config(session, &config, error);
    if (status != STATUS_OK)
        return status;
    if (session_source(session, &source, &ignored) == STATUS_OK && !session->is_readonly)
        resolve_interrupted_writes(session);
    if (!session->journal)
        session->journal = session->cluster->journal = journal_open(config, NULL);
    *journal = session->journal;
    return STATUS_OK;
}

enum status session_read(struct session *session, const struct read_request *request,
                         const struct priced_snapshot **priced, struct error *error)
{
    const struct config *config = NULL;
    struct source *source = NULL;
    struct snapshot *snapshot = NULL;
    enum status status = session_config(session, &config, error);
    if (status == STATUS_OK)
        status = session_source(session, &source, error);
    if (status == STATUS_OK)
        status = source_read(source, request, &snapshot, error);
    if (status != STATUS_OK)
        return status;
    priced_snapshot_free(session->priced);
    *priced = session->priced = priced_snapshot_new(snapshot, config);
    session->output.cluster = snapshot->cluster.name;
    snapshot_release(snapshot);
    return STATUS_OK;
}

void session_warn(const char *format, ...)
{
    struct error warning;
    va_list values;
    va_start(values, format);
    vsnprintf(warning.message, sizeof warning.message, format, values);
    va_end(values);
    fflush(stdout);
    if (warned_cluster)
        error_prefix(&warning, "%s", warned_cluster);
    text_print_line(stderr, "budgettop: %s", warning.message);
}

static enum status read_output_flags(struct session *session, struct error *error)
{
    struct output_options *output = &session->output;
    if (session_has(session, "parsable2") + session_has(session, "csv") +
            session_has(session, "json") >
        1)
        return fail_usage(error, "choose one of -P, --csv and --json");
    if (session_has(session, "parsable2"))
        output->format = OUTPUT_PARSABLE;
    else if (session_has(session, "csv"))
        output->format = OUTPUT_CSV;
    else if (session_has(session, "json"))
        output->format = OUTPUT_JSON;
    output->no_header = session_has(session, "noheader");
    output->fields = session_value(session, "format");
    output->cluster = "";
    return STATUS_OK;
}

static enum status read_source_flags(struct session *session, struct error *error)
{
    const char *choice = session_value(session, "source");
    session->is_demo = session_has(session, "demo");
    session->is_readonly = session_has(session, "readonly");
    if (session->is_demo && (choice || session_has(session, "url")))
        return fail_usage(error, "--demo uses no cluster, so it takes neither --source nor --url");
    if (session->is_demo && session_has(session, "config"))
        session_warn("--demo has its own prices, and ignores --config");
    if (!*session_value_or(session, "clusters", "all"))
        return fail_usage(error, "-M takes the names of clusters, or all");
    if (!choice)
        return STATUS_OK;
    if (!text_equal_caseless(choice, "libslurm") && !text_equal_caseless(choice, "rest"))
        return fail_usage(error, "--source takes libslurm or rest, not '%s'", choice);
    session->source_choice = text_equal_caseless(choice, "rest") ? SOURCE_REST : SOURCE_LIBSLURM;
    return STATUS_OK;
}

static enum status dispatch(struct session *session, struct error *error)
{
    const struct command *command = session->arguments.command;
    if (session_has(session, "help")) {
        help_print(command, session->is_login);
        return STATUS_OK;
    }
    if (session_has(session, "version")) {
        puts("budgettop " PACKAGE_VERSION);
        return STATUS_OK;
    }
    if (read_output_flags(session, error) != STATUS_OK ||
        read_source_flags(session, error) != STATUS_OK)
        return STATUS_USAGE;
    return each_cluster_run_command(session, error);
}

static enum status finish_output(struct session *session, enum status status, struct error *error)
{
    if (status == STATUS_OK && session->json.stream)
        json_end_document(&session->json);
    json_discard_document(&session->json);
    if ((fflush(stdout) == 0 && !ferror(stdout)) || status != STATUS_OK)
        return status;
    /* Status 1 promises that nothing changed, so a change that was made keeps its 0. */
    if (session->arguments.command->groups & FLAGS_CHANGING) {
        session_warn("cannot write the output: %s", strerror(errno));
        return STATUS_OK;
    }
    return fail(error, "cannot write the output: %s", strerror(errno));
}

static int report_failure(const struct session *session, enum status status,
                          const struct error *error)
{
    const struct command *command = session->arguments.command;
    if (status == STATUS_OK)
        return session->exit_status;
    if (command->is_monitoring_plugin) {
        text_print_line(stdout, "BUDGETS UNKNOWN - %s", error->message);
        return PLUGIN_UNKNOWN;
    }
    if (*error->message)
        session_warn("%s", error->message);
    if (status == STATUS_USAGE)
        fprintf(stderr, "Try 'budgettop %s%s--help'.\n", command->name, *command->name ? " " : "");
    return (int)status;
}

static enum status read_arguments(struct session *session, int argc, char *const *argv,
                                  struct error *error)
{
    const enum status status = arguments_parse(argc, argv, &session->arguments, error);
    if (status != STATUS_OK || session_has(session, "help") || session_has(session, "version"))
        return status;
    session->is_login = session_has(session, "login");
    if (session->is_login)
        return login_begin(&session->arguments, error);
    if (session_has(session, "setenv"))
        return fail_usage(error, "--setenv goes with --login");
    if (session->arguments.command == &command_console && session_has(session, "readonly") &&
        login_has_other_request(argc, argv))
        session_warn("the command that ssh sent was not run: for that, sshd's ForceCommand needs "
                     "--login in place of --readonly");
    return STATUS_OK;
}

int session_run(int argc, char *const *argv)
{
    struct session session = {0};
    struct error error = {""};
    enum status status = read_arguments(&session, argc, argv, &error);
    /* Characters only: figures and dates are spelled one way. After --login has vetted LANG. */
    setlocale(LC_CTYPE, "");
    if (status == STATUS_OK)
        status = finish_output(&session, dispatch(&session, &error), &error);
    const int exit_status = report_failure(&session, status, &error);
    drop_cluster_and_config(&session);
    arguments_free(&session.arguments);
    return exit_status;
}
