/* Where `cloud` takes its jobs from: a file that sacct wrote, or the database. */
#include "cli/commands/cloud/cloud.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "cloud/stream.h"

enum {
    PROGRESS_DELAY_MS = 500,
    PROGRESS_PAUSE_MS = 200,
};

struct input {
    const struct estimate *estimate;
    struct sacct_reader *reader;
    uint64_t bytes_read;
    uint64_t file_bytes;     /* 0 if not known */
    int64_t progress_due_ms; /* INT64_MAX off a terminal */
    int shown_columns;
};

static struct input begin_input(struct estimate *estimate)
{
    return (struct input){
        .estimate = estimate,
        .progress_due_ms =
            isatty(STDERR_FILENO) ? clock_monotonic_ms() + PROGRESS_DELAY_MS : INT64_MAX,
    };
}

static void clear_progress(struct input *input)
{
    if (input->shown_columns > 0)
        (void)fprintf(stderr, "%*s\r", input->shown_columns, "");
    input->shown_columns = 0;
}

static void show_progress(void *context)
{
    struct input *input = context;
    if (input->progress_due_ms == INT64_MAX || clock_monotonic_ms() < input->progress_due_ms)
        return;
    input->progress_due_ms = clock_monotonic_ms() + PROGRESS_PAUSE_MS;
    struct short_text share = {""};
    if (input->bytes_read <= input->file_bytes && input->file_bytes > 0)
        share = text_short(", %" PRIu64 "%%", input->bytes_read * 100 / input->file_bytes);
    /* The cursor goes back, so that a job's line on the same terminal replaces this one. */
    input->shown_columns = fprintf(stderr, "Reading: %s jobs%s\r",
                                   text_grouped(input->estimate->jobs_seen).text, share.text);
}

static enum status feed_reader(void *context, const char *bytes, size_t length, struct error *error)
{
    struct input *input = context;
    enum status status = sacct_reader_feed(input->reader, bytes, length, error);
    input->bytes_read += length;
    show_progress(input);
    return status;
}

enum status input_read_file(const char *path, const struct sacct_options *options,
                            struct estimate *estimate, uint32_t *gaps, struct error *error)
{
    struct input input = begin_input(estimate);
    struct stat file;
    if (!text_equal(path, "-") && stat(path, &file) == 0 && S_ISREG(file.st_mode))
        input.file_bytes = (uint64_t)file.st_size;
    struct job_sink sink = estimate_sink(estimate);
    input.reader = sacct_reader_new(options, &sink);
    enum status status = stream_file(path, feed_reader, &input, error);
    clear_progress(&input);
    if (status == STATUS_OK && sacct_reader_finish(input.reader, error) != STATUS_OK)
        status = fail_within(error, "%s", stream_name(path));
    *gaps = sacct_reader_missing_columns(input.reader);
    sacct_reader_free(input.reader);
    return status;
}

enum status input_read_database(struct session *session, struct time_range range,
                                struct estimate *estimate, struct error *error)
{
    struct input input = begin_input(estimate);
    struct source *source = NULL;
    enum status status = session_source(session, &source, error);
    if (status == STATUS_OK)
        status = cloud_read_database(source, estimate, range, show_progress, &input, error);
    clear_progress(&input);
    return status;
}
