/* The commands that draw the console: live, as a replay, or into an exported asciicast. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "cli/session.h"
#include "recording/anonymise.h"
#include "recording/lessons.h"
#include "recording/timeline.h"
#include "ui/frame/control.h"
#include "ui/replay/cast.h"
#include "ui/replay/player.h"
#include "ui/replay/training.h"
#include "ui/terminal/terminal.h"

/* clang-format off */
#define DRAWING_FLAGS                                \
    {"theme", 0, "NAME", "a theme's name or file"},  \
    {"ascii", 0, NULL, "draw with ASCII characters only"}
/* clang-format on */

/* Not connected yet. The caller frees it. */
static enum status console_from_flags(const struct session *session, const struct config *config,
                                      struct console **console, struct error *error)
{
    const struct console_settings settings = {config, session_value(session, "theme"),
                                              session_has(session, "ascii"),
                                              session_has(session, "mouse")};
    return console_new(&settings, console, error);
}

/* Reads only the user's own configuration: a recording has its prices in it. */
static enum status console_for_recording(const struct session *session, struct console **console,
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
    puts("\nPlay one with: budgettop replay LESSON");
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

#define DEFAULT_SIZE "100x30"
#define SMALLEST_SIDE 10
#define LARGEST_SIDE 500

static bool read_side(const char *text, int *side)
{
    uint64_t count = 0;

    if (!text_to_count(text, &count) || count < SMALLEST_SIDE || count > LARGEST_SIDE)
        return false;
    *side = (int)count;
    return true;
}

static enum status read_size(const char *given, struct rect *size, struct error *error)
{
    const size_t length = strcspn(given, "xX");

    if (given[length] == '\0' ||
        !read_side(text_short("%.*s", (int)length, given).text, &size->width) ||
        !read_side(given + length + 1, &size->height))
        return fail_usage(error,
                          "--size takes columns and rows from %d to %d, such as %s, not '%s'",
                          SMALLEST_SIDE, LARGEST_SIDE, DEFAULT_SIZE, given);
    return STATUS_OK;
}

static enum status read_export_flags(const struct session *session, struct rect *size,
                                     struct error *error)
{
    const char *given_size = session_value(session, "size");

    if (!session_has(session, "cast") && !session_has(session, "anonymise"))
        return fail_usage(error, "choose --cast, --anonymise or both");
    if (session_has(session, "keep-notes") && !session_has(session, "anonymise"))
        return fail_usage(error, "--keep-notes goes with --anonymise");
    if ((given_size || session_has(session, "theme") || session_has(session, "ascii")) &&
        !session_has(session, "cast"))
        return fail_usage(error, "--size, --theme and --ascii go with --cast");
    return read_size(given_size ? given_size : DEFAULT_SIZE, size, error);
}

/* Prints the copy, unless a cast is wanted: then it takes the original's place. */
static enum status anonymise(const struct session *session, struct recording **recording,
                             struct error *error)
{
    struct recording *original = *recording;
    struct buffer copy = {0};
    enum status status =
        anonymise_recording(original, session_has(session, "keep-notes"), &copy, error);

    *recording = NULL;
    if (status == STATUS_OK && session_has(session, "cast"))
        status = recording_parse(&copy, original->path, recording, error);
    else if (status == STATUS_OK)
        (void)fwrite(copy.bytes, 1, copy.length, stdout);
    buffer_free(&copy);
    recording_free(original);
    return status;
}

static enum status run_export(struct session *session, struct error *error)
{
    struct rect size = {0};
    struct recording *recording = NULL;
    struct console *console = NULL;
    enum status status = read_export_flags(session, &size, error);

    if (status == STATUS_OK)
        status = lessons_open_file_or_lesson(session_operand(session, 0), &recording, error);
    if (status != STATUS_OK)
        return status;
    if (recording->flaw.text[0] != '\0')
        session_warn("%s %s; the export goes up to there", recording->path, recording->flaw.text);
    if (session_has(session, "anonymise"))
        status = anonymise(session, &recording, error);
    if (status == STATUS_OK && session_has(session, "cast"))
        status = console_for_recording(session, &console, error);
    if (!console) {
        recording_free(recording);
        return status;
    }
    status = cast_export(console, recording, size.width, size.height, stdout, error);
    console_free(console);
    return status;
}

static const struct flag export_flags[] = {
    {"cast", 0, NULL, "write an asciicast (version 2), for asciinema"},
    {"size", 0, "COLUMNSxROWS", "of the cast's screen; " DEFAULT_SIZE " by default"},
    DRAWING_FLAGS,
    {"anonymise", 0, NULL, "replace every name, and drop reasons and captions"},
    {"keep-notes", 0, NULL, "keep reasons and captions, with the names in them replaced"},
    {0},
};

const struct command command_export = {
    .name = "export",
    .operands = "FILE",
    .summary = "print a recording as an asciicast, or without its names",
    .flags = export_flags,
    .run = run_export,
};
