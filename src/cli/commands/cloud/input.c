/* Where `cloud` takes its jobs from: a file that sacct wrote, or the database. */
#include "cli/commands/cloud/cloud.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "cli/progress.h"
#include "cloud/stream.h"

struct input {
    const struct estimate *estimate;
    struct sacct_reader *reader;
    uint64_t bytes_read;
    uint64_t file_bytes; /* 0 if not known */
    struct progress_line progress;
};

static struct input begin_input(struct estimate *estimate)
{
    return (struct input){.estimate = estimate, .progress = progress_line_begin("Reading")};
}

static void show_progress(void *context)
{
    struct input *input = context;
    if (!progress_line_is_due(&input->progress))
        return;
    struct short_text share = {""};
    if (input->bytes_read <= input->file_bytes && input->file_bytes > 0)
        share = text_short(", %" PRIu64 "%%", input->bytes_read * 100 / input->file_bytes);
    progress_line_say(
        &input->progress,
        text_short("%s jobs%s", text_grouped(input->estimate->jobs_seen).text, share.text).text);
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
    progress_line_clear(&input.progress);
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
    progress_line_clear(&input.progress);
    return status;
}
