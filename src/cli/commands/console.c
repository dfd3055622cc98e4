/* The commands that draw the console: live, or as a replay. */
#include "cli/commands/console.h"

#include "base/clock.h"
#include "recording/lessons.h"
#include "recording/timeline.h"
#include "ui/replay/player.h"
#include "ui/replay/training.h"
#include "ui/terminal/terminal.h"

/* Not connected yet. The caller frees it. */
static enum status console_from_flags(const struct session *session, const struct config *config,
                                      struct console **console, struct error *error)
{
    const struct console_settings settings = {config, session_value(session, "theme"),
                                              session_has(session, "ascii"),
                                              session_has(session, "mouse")};
    return console_new(&settings, console, error);
}

enum status console_for_recording(const struct session *session, struct console **console,
                                  struct error *error)
{
    struct config *config = config_new();
    enum status status = config_load_user(config, error);
    if (status == STATUS_OK)
        status = console_from_flags(session, config, console, error);
    config_free(config);
    return status;
}

static enum status connect_clusters(struct session *session, struct console *console,
                                    struct error *error)
{
    struct connection connections[CONSOLE_MAX_CLUSTERS];
    const struct cluster *clusters = NULL;
    size_t count = 0;
    const enum status status = session_open_clusters(session, &clusters, &count, error);
    if (status != STATUS_OK)
        return status;
    if (count > CONSOLE_MAX_CLUSTERS)
        return fail_usage(error, "the console shows up to %d clusters, not %zu: name some with -M",
                          CONSOLE_MAX_CLUSTERS, count);
    if (count > 1 && session_has(session, "practice"))
        return fail_usage(error, "--practice copies one cluster: name it with -M");
    for (size_t i = 0; i < count; i++)
        connections[i] = (struct connection){.mode = session->is_demo ? CONSOLE_DEMO : CONSOLE_LIVE,
                                             .config = clusters[i].config,
                                             .source = clusters[i].source,
                                             .is_readonly = session->is_readonly,
                                             .name = clusters[i].name};
    if (count > 1)
        console_connect_several(console, connections, count);
    else
        console_connect(console, connections);
    return STATUS_OK;
}

static enum status connect_and_run(struct session *session, struct console *console,
                                   struct error *error)
{
    enum status status = connect_clusters(session, console, error);
    if (status != STATUS_OK)
        return status;
    if (session_has(session, "accounts") || session_has(session, "users"))
        console_narrow(console, session_value(session, "accounts"),
                       session_value(session, "users"));
    /* Without the recorder, no key writes a file. */
    if (!session->is_login)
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
        status = connect_and_run(session, console, error);
    console_free(console);
    return status;
}

static const struct flag console_flags[] = {
    DRAWING_FLAGS,
    {"mouse", 0, NULL, "use the mouse"},
    {"record", 0, "FILE", "record the session to a new file"},
    {"practice", 0, NULL, "work on a simulated copy of the cluster"},
    {0},
};

const struct command command_console = {
    .name = "",
    .summary = "open the console; off a terminal, print as show does",
    .groups = FLAGS_SELECT,
    .flags = console_flags,
    .run = run_console,
};

enum lesson_column {
    LESSON_NAME,
    LESSON_LENGTH,
    LESSON_TITLE,
};

static const struct column lesson_columns[] = {
    [LESSON_NAME] = {"lesson", "LESSON", 0, NULL},
    [LESSON_LENGTH] = {"length", "LENGTH", COLUMN_RIGHT, NULL},
    [LESSON_TITLE] = {"title", "TITLE", 0, NULL},
};

static void list_lesson(void *listing, const char *name, const struct recording *lesson)
{
    struct timeline timeline;

    timeline_open(&timeline, lesson);
    listing_text(listing, LESSON_NAME, name);
    listing_text(listing, LESSON_LENGTH, duration_text(timeline.length_ms / 1000).text);
    listing_text(listing, LESSON_TITLE, lesson_title(lesson));
    listing_end_row(listing);
    timeline_close(&timeline);
}

static enum status list_lessons(struct session *session, struct error *error)
{
    struct listing *listing = NULL;
    enum status status = session_open_listing(session, "lessons", lesson_columns,
                                              COUNT_OF(lesson_columns), &listing, error);

    if (status == STATUS_OK)
        status = lessons_each(list_lesson, listing, error);
    if (status != STATUS_OK) {
        listing_discard(listing);
        return status;
    }
    session_close_listing(session, listing);
    puts("\nPlay one with: budgettop replay LESSON. Then P starts its task.");
    return STATUS_OK;
}

static enum status run_replay(struct session *session, struct error *error)
{
    const char *name = session_operand(session, 0);
    struct recording *recording = NULL;
    struct console *console = NULL;

    if (!name)
        return list_lessons(session, error);

    enum status status = lessons_open_file_or_lesson(name, &recording, error);

    if (status == STATUS_OK && !terminal_is_present())
        status = fail_usage(error, "replay needs a terminal; export --cast writes to a file");
    if (status == STATUS_OK)
        status = console_for_recording(session, &console, error);
    if (status != STATUS_OK) {
        recording_free(recording);
        return status;
    }
    status = player_attach(console, recording, session_has(session, "paused"), error);
    if (status == STATUS_OK)
        status = terminal_run(console, error);
    console_free(console);
    return status;
}

static const struct flag replay_flags[] = {
    {"paused", 0, NULL, "wait on the first frame"},
    DRAWING_FLAGS,
    {"mouse", 0, NULL, "use the mouse"},
    {0},
};

const struct command command_replay = {
    .name = "replay",
    .operands = "[FILE]",
    .summary = "play a recording or a lesson; with no file, list the lessons",
    .flags = replay_flags,
    .run = run_replay,
};
