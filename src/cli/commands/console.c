#include "cli/console_flags.h"
#include "ui/replay/training.h"
#include "ui/terminal/terminal.h"

static enum status watch(struct session *session, struct console *console,
                         const struct config *config, struct error *error)
{
    struct connection connection = {.mode = session->is_demo ? CONSOLE_DEMO : CONSOLE_LIVE,
                                    .config = config,
                                    .is_readonly = session->is_readonly};
    enum status status = session_source(session, &connection.source, error);
    if (status != STATUS_OK)
        return status;
    console_connect(console, &connection);
    if (session_has(session, "accounts") || session_has(session, "users"))
        console_narrow(console, session_value(session, "accounts"),
                       session_value(session, "users"));
    status = training_attach(console, session_value(session, "record"),
                             session_has(session, "practice"), error);
    return status == STATUS_OK ? terminal_run(console, error) : status;
}

static enum status run_console(struct session *session, struct error *error)
{
    if (!terminal_is_present()) {
        if (session_has(session, "record") || session_has(session, "practice"))
            return fail_usage(error, "--record and --practice need a terminal");
        return command_show.run(session, error);
    }
    const struct config *config = NULL;
    enum status status = session_config(session, &config, error);
    if (status != STATUS_OK)
        return status;
    struct console *console = NULL;
    status = console_from_flags(session, config, &console, error);
    if (status == STATUS_OK)
        status = watch(session, console, config, error);
    console_free(console);
    return status;
}

const struct command command_console = {
    .name = "",
    .operands = "",
    .summary = "open the console; off a terminal, print as show does",
    .groups = FLAGS_CONSOLE | FLAGS_SELECT,
    .run = run_console,
};
