#include "base/clock.h"
#include "cli/console_flags.h"
#include "recording/lessons.h"
#include "recording/timeline.h"
#include "ui/replay/player.h"
#include "ui/terminal/terminal.h"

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
    {"theme", 0, "NAME", "a theme's name or file"},
    {"ascii", 0, NULL, "draw with ASCII characters only"},
    {"mouse", 0, NULL, "use the mouse"},
    {0},
};

const struct command command_replay = {
    .name = "replay",
    .operands = "[FILE]",
    .max_operands = 1,
    .summary = "play a recording or a lesson; with no file, list the lessons",
    .flags = replay_flags,
    .run = run_replay,
};
