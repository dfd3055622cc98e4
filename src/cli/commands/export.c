/* The commands that print a recording: as an asciicast, as a changed copy, or its captions. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/commands/console.h"
#include "recording/anonymise.h"
#include "recording/captions.h"
#include "recording/lessons.h"
#include "ui/replay/cast.h"
#include "ui/replay/tasks/recaption.h"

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

    if (!session_has(session, "cast") && !session_has(session, "anonymise") &&
        !session_has(session, "captions"))
        return fail_usage(error, "choose --cast, --anonymise, --captions or several");
    if (session_has(session, "keep-notes") && !session_has(session, "anonymise"))
        return fail_usage(error, "--keep-notes goes with --anonymise");
    if ((given_size || session_has(session, "theme") || session_has(session, "ascii")) &&
        !session_has(session, "cast"))
        return fail_usage(error, "--size, --theme and --ascii go with --cast");
    return read_size(given_size ? given_size : DEFAULT_SIZE, size, error);
}

static enum status open_recording(const struct session *session, struct recording **recording,
                                  struct error *error)
{
    if (lessons_open_file_or_lesson(session_operand(session, 0), recording, error) != STATUS_OK)
        return STATUS_FAILED;
    if ((*recording)->flaw.text[0] != '\0')
        session_warn("%s %s; the output goes up to there", (*recording)->path,
                     (*recording)->flaw.text);
    return STATUS_OK;
}

/* Adds the lines of a changed copy of the recording to `copy`. */
typedef enum status (*recording_edit)(const struct session *session, struct recording *recording,
                                      struct buffer *copy, struct error *error);

static enum status recaption(const struct session *session, struct recording *recording,
                             struct buffer *copy, struct error *error)
{
    const char *path = session_value(session, "captions");
    struct buffer text = {0};
    enum status status = file_read_text(path, CAPTIONS_MAX_BYTES, &text, error);
    const char *name = text_equal(path, "-") ? "standard input" : path;

    /* As a failed `captions >FILE` leaves it. */
    if (status == STATUS_OK && text.length == 0)
        status = fail(error, "%s is empty; to remove every caption, leave a line with #", name);
    if (status == STATUS_OK)
        status = recaption_recording(recording, buffer_text(&text), name, copy, error);
    buffer_free(&text);
    return status;
}

static enum status anonymise(const struct session *session, struct recording *recording,
                             struct buffer *copy, struct error *error)
{
    const enum kept_notes given = session_has(session, "captions") ? KEEP_CAPTIONS : KEEP_NO_NOTES;

    return anonymise_recording(
        recording, session_has(session, "keep-notes") ? KEEP_CAPTIONS_AND_REASONS : given, copy,
        error);
}

/* Prints the copy if `is_last`; else that takes the original's place. */
static enum status edit_recording(const struct session *session, recording_edit edit, bool is_last,
                                  struct recording **recording, struct error *error)
{
    struct recording *original = *recording;
    struct buffer copy = {0};
    enum status status = edit(session, original, &copy, error);

    *recording = NULL;
    if (status == STATUS_OK && is_last)
        (void)fwrite(copy.bytes, 1, copy.length, stdout);
    else if (status == STATUS_OK)
        status = recording_parse(&copy, original->path, recording, error);
    buffer_free(&copy);
    recording_free(original);
    return status;
}

/* A copy with real names is as private as the recording, whatever the umask of the shell. */
static void make_output_private(void)
{
    struct stat output;

    if (fstat(STDOUT_FILENO, &output) == 0 && S_ISREG(output.st_mode))
        (void)fchmod(STDOUT_FILENO, output.st_mode & S_IRWXU);
}

static enum status run_export(struct session *session, struct error *error)
{
    const bool is_cast = session_has(session, "cast");
    const bool is_anonymous = session_has(session, "anonymise");
    struct rect size = {0};
    struct recording *recording = NULL;
    struct console *console = NULL;
    enum status status = read_export_flags(session, &size, error);

    if (status == STATUS_OK)
        status = open_recording(session, &recording, error);
    if (status == STATUS_OK && !is_anonymous && !is_cast)
        make_output_private();
    if (status == STATUS_OK && session_has(session, "captions"))
        status = edit_recording(session, recaption, !is_anonymous && !is_cast, &recording, error);
    if (status == STATUS_OK && is_anonymous)
        status = edit_recording(session, anonymise, !is_cast, &recording, error);
    if (status == STATUS_OK && is_cast)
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
    {"captions", 0, "FILE", "replace the captions and tasks with this file's"},
    {"anonymise", 0, NULL, "replace every name, and drop reasons and captions"},
    {"keep-notes", 0, NULL, "keep reasons and captions, with the names in them replaced"},
    {0},
};

const struct command command_export = {
    .name = "export",
    .operands = "FILE",
    .summary = "print a recording as an asciicast, anonymised or recaptioned",
    .flags = export_flags,
    .run = run_export,
};

static enum status run_captions(struct session *session, struct error *error)
{
    struct recording *recording = NULL;
    struct buffer text = {0};
    enum status status = open_recording(session, &recording, error);

    buffer_add_text(&text, "# Edit this, then: budgettop export --captions THIS RECORDING >NEW\n"
                           "# Give a task the time of the first key that does it:\n"
                           "#   0:30.500   task: Get job 17 started without going over 500.\n"
                           "#              goal: job 17 starts\n"
                           "#              rule: chem gets at most 500\n"
                           "# man budgettop-recording has all the conditions.\n\n");
    if (status == STATUS_OK)
        status = captions_list(recording, &text, error);
    if (status == STATUS_OK)
        (void)fputs(text.bytes, stdout);
    buffer_free(&text);
    recording_free(recording);
    return status;
}

const struct command command_captions = {
    .name = "captions",
    .operands = "FILE",
    .summary = "print a recording's captions and tasks, as text to edit",
    .run = run_captions,
};
