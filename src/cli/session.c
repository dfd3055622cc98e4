#include "cli/session.h"

#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "cli/login.h"
#include "journal/resolve.h"
#include "source/sandbox/sandbox.h"

enum {
    PLUGIN_UNKNOWN = 3,
    USUAL_COLUMNS = 100,
};

size_t session_columns(FILE *stream)
{
    struct winsize size;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
                                                                            : USUAL_COLUMNS;
}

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
    session->config = site;
    return STATUS_OK;
}

enum status session_config(struct session *session, const struct config **config,
                           struct error *error)
{
    if (!session->config) {
        struct config *site = config_new();
        const enum status status =
            session->is_demo ? load_demo_rates(site, error)
                             : config_load_site(site, session_value(session, "config"), error);
        if (adopt_config(session, site, status, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    *config = session->config;
    return STATUS_OK;
}

static void drop_cluster_and_config(struct session *session)
{
    priced_snapshot_free(session->priced);
    if (session->journal && !session->is_readonly)
        journal_keep_index(session->journal);
    journal_close(session->journal);
    source_close(session->source);
    config_free(session->config);
    session->priced = NULL;
    session->journal = NULL;
    session->source = NULL;
    session->config = NULL;
}

enum status session_replace_config(struct session *session, const char *text, const char *path,
                                   struct error *error)
{
    drop_cluster_and_config(session);
    struct config *site = config_new();
    site->path = arena_text(&site->arena, path);
    return adopt_config(session, site, config_parse(site, text, path, error), error);
}

static enum status open_real_source(struct session *session, const struct config *config,
                                    struct error *error)
{
    struct source_settings *settings = &session->source_settings;
    settings->url = session_value_or(session, "url", config->rest.url);
    settings->user = config->rest.user;
    settings->token_file = config->rest.token_file;
    settings->token_command = config->rest.token_command;
    settings->ca_file = config->rest.ca_file;
    settings->timeout_seconds = config->timeout_seconds;
    if (session->longest_timeout_seconds &&
        session->longest_timeout_seconds < config->timeout_seconds)
        settings->timeout_seconds = session->longest_timeout_seconds;
    if (settings->choice == SOURCE_REST && !*settings->url)
        return fail_usage(error, "--source rest needs --url, or url in the [rest] section");
    return source_open(settings, &session->source, error);
}

static enum status open_source(struct session *session, struct error *error)
{
    const struct config *config = NULL;
    enum status status = session_config(session, &config, error);
    if (status == STATUS_OK)
        status = session->is_demo ? sandbox_open_demo(&session->source, error)
                                  : open_real_source(session, config, error);
    if (status != STATUS_OK)
        return status;
    if (!session->journal)
        session->journal = journal_open(config, session->source);
    return STATUS_OK;
}

enum status session_source(struct session *session, struct source **source, struct error *error)
{
    const enum status status = session->source ? STATUS_OK : open_source(session, error);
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
        session->journal = journal_open(config, NULL);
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
    snapshot_release(snapshot);
    return STATUS_OK;
}

const struct output_options *session_output(const struct session *session)
{
    return &session->output;
}

bool session_is_for_people(const struct session *session)
{
    const struct output_options *output = &session->output;
    return output->format == OUTPUT_TABLE && !output->fields && !output->no_header;
}

struct json_writer *session_json(struct session *session)
{
    if (session->output.format != OUTPUT_JSON)
        return NULL;
    if (!session->json.stream)
        json_begin_document(&session->json, stdout);
    return &session->json;
}

enum status session_open_listing(struct session *session, const char *key,
                                 const struct column *columns, size_t column_count,
                                 struct listing **listing, struct error *error)
{
    struct json_writer *json = session_json(session);
    const enum status status =
        listing_open(columns, column_count, &session->output, stdout, json, listing, error);
    if (status == STATUS_OK && json)
        json_begin_array(json, key);
    return status;
}

void session_close_listing(struct session *session, struct listing *listing)
{
    listing_close(listing);
    if (session_json(session))
        json_end_array(&session->json);
}

void session_warn(const char *format, ...)
{
    struct error warning;
    va_list values;
    va_start(values, format);
    vsnprintf(warning.message, sizeof warning.message, format, values);
    va_end(values);
    fflush(stdout);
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
    if (!choice)
        return STATUS_OK;
    if (!text_equal_caseless(choice, "libslurm") && !text_equal_caseless(choice, "rest"))
        return fail_usage(error, "--source takes libslurm or rest, not '%s'", choice);
    session->source_settings.choice =
        text_equal_caseless(choice, "rest") ? SOURCE_REST : SOURCE_LIBSLURM;
    return STATUS_OK;
}

static enum status dispatch(struct session *session, struct error *error)
{
    const struct command *command = session->arguments.command;
    if (session_has(session, "help")) {
        help_print(command);
        return STATUS_OK;
    }
    if (session_has(session, "version")) {
        puts("budgettop " PACKAGE_VERSION);
        return STATUS_OK;
    }
    if (read_output_flags(session, error) != STATUS_OK ||
        read_source_flags(session, error) != STATUS_OK)
        return STATUS_USAGE;
    return command->run(session, error);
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
