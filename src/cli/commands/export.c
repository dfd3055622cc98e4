#include <stdlib.h>
#include <string.h>

#include "cli/console_flags.h"
#include "recording/anonymise.h"
#include "recording/lessons.h"
#include "ui/replay/cast.h"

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

static enum status check_flags(const struct session *session, struct rect *size,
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
    enum status status = check_flags(session, &size, error);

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
    {"theme", 0, "NAME", "a theme's name or file"},
    {"ascii", 0, NULL, "draw with ASCII characters only"},
    {"anonymise", 0, NULL, "replace every name, and drop reasons and captions"},
    {"keep-notes", 0, NULL, "keep reasons and captions, with the names in them replaced"},
    {0},
};

const struct command command_export = {
    .name = "export",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "print a recording as an asciicast, or without its names",
    .flags = export_flags,
    .run = run_export,
};
