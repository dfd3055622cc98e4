#include "recording/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "cluster/json.h"
#include "recording/difference.h"
#include "recording/record.h"

/*
 * A new frame is written when the changes since the last are this many times its size. That limits
 * both the share of frames in a file and the work of a seek, whatever the cluster's size.
 */
#define CHANGES_PER_FRAME 4

struct written_answer {
    char *name;
    char *text;
};

struct writer {
    int descriptor;
    char *path;
    struct error problem; /* "" while all is well */
    size_t bytes;
    size_t lines;
    bool needs_sync;

    const struct snapshot *snapshot;
    size_t frame_bytes;
    size_t change_bytes;
    char *view;
    struct written_answer *answers;
    size_t answer_count;
};

const char *writer_problem(const struct writer *writer)
{
    return writer->problem.message[0] != '\0' ? writer->problem.message : NULL;
}

static void note_failure(struct writer *writer, const char *cause)
{
    if (!writer_problem(writer))
        error_format(&writer->problem, "cannot write %s: %s", writer->path, cause);
}

/* Frees the line, and returns its length. */
static size_t put_line(struct writer *writer, struct buffer *line)
{
    const size_t length = line->length;

    writer->bytes += length;
    if (writer->bytes > RECORDING_MAX_BYTES || ++writer->lines > RECORDING_MAX_LINES)
        note_failure(writer, "it has reached the largest size of a recording");
    if (!writer_problem(writer) && !file_write_all(writer->descriptor, line->bytes, length))
        note_failure(writer, strerror(errno));
    writer->needs_sync = true;
    buffer_free(line);
    return length;
}

/* Deletes the body, and returns the line's length. */
static size_t put_record(struct writer *writer, int64_t time_ms, enum record_kind kind, cJSON *body)
{
    struct buffer line = {0};

    record_format(&line, time_ms, kind, body);
    cJSON_Delete(body);
    return put_line(writer, &line);
}

static cJSON *object_with(const char *key, const char *text)
{
    cJSON *object = memory_require(cJSON_CreateObject());

    cJSON_AddStringToObject(object, key, text);
    return object;
}

enum status writer_open(const char *path, int64_t started, struct writer **writer,
                        struct error *error)
{
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    struct buffer line = {0};

    if (descriptor < 0 && errno == EEXIST)
        return fail(error, "%s exists, and a recording never replaces a file", path);
    if (descriptor < 0)
        return fail(error, "cannot create %s: %s", path, strerror(errno));
    /* Reaching `ulimit -f` must end the recording, as a full disk does, and not the program. */
    (void)signal(SIGXFSZ, SIG_IGN);
    *writer = memory_new(1, sizeof **writer);
    (*writer)->descriptor = descriptor;
    (*writer)->path = memory_copy_text(path);
    record_format_header(&line, started);
    put_line(*writer, &line);
    return STATUS_OK;
}

bool writer_needs_sync(const struct writer *writer)
{
    return writer->needs_sync;
}

void writer_sync(struct writer *writer)
{
    if (writer->needs_sync && fdatasync(writer->descriptor) != 0)
        note_failure(writer, strerror(errno));
    writer->needs_sync = false;
}

static void clear_last_written(struct writer *writer)
{
    snapshot_release(writer->snapshot);
    writer->snapshot = NULL;
    free(writer->view);
    writer->view = NULL;
    for (size_t i = 0; i < writer->answer_count; i++) {
        free(writer->answers[i].name);
        free(writer->answers[i].text);
    }
    writer->answer_count = 0;
}

enum status writer_close(struct writer *writer, int64_t time_ms, struct error *error)
{
    put_record(writer, time_ms, RECORD_END, memory_require(cJSON_CreateObject()));
    writer_sync(writer);
    if (close(writer->descriptor) != 0)
        note_failure(writer, strerror(errno));

    const enum status status =
        !writer_problem(writer) ? STATUS_OK : fail(error, "%s", writer->problem.message);

    clear_last_written(writer);
    free(writer->answers);
    free(writer->path);
    free(writer);
    return status;
}

void writer_add_source(struct writer *writer, int64_t time_ms, const char *mode,
                       const struct config *config)
{
    cJSON *body = object_with("mode", mode);
    struct buffer rates = {0};

    config_format_rates(config, &rates);
    cJSON_AddStringToObject(body, "rates", buffer_text(&rates));
    buffer_free(&rates);
    put_record(writer, time_ms, RECORD_SOURCE, body);
    clear_last_written(writer);
}

void writer_add_snapshot(struct writer *writer, int64_t time_ms, const struct snapshot *snapshot)
{
    if (!writer->snapshot || writer->change_bytes > CHANGES_PER_FRAME * writer->frame_bytes) {
        writer->frame_bytes = put_record(writer, time_ms, RECORD_FRAME, snapshot_to_json(snapshot));
        writer->change_bytes = 0;
    } else {
        cJSON *difference = difference_between(writer->snapshot, snapshot);

        if (difference->child)
            writer->change_bytes += put_record(writer, time_ms, RECORD_CHANGE, difference);
        else
            cJSON_Delete(difference);
    }
    snapshot_retain(snapshot);
    snapshot_release(writer->snapshot);
    writer->snapshot = snapshot;
}

/* Whether `text` differs from `*written`, which then becomes a copy of it. */
static bool store_if_changed(char **written, const char *text)
{
    if (*written && text_equal(*written, text))
        return false;
    free(*written);
    *written = memory_copy_text(text);
    return true;
}

void writer_add_answer(struct writer *writer, int64_t time_ms, const char *name, bool has_failed,
                       const char *text)
{
    size_t at = 0;

    while (at < writer->answer_count && !text_equal(writer->answers[at].name, name))
        at++;
    if (at == writer->answer_count)
        APPEND(writer->answers, writer->answer_count)->name = memory_copy_text(name);
    if (!store_if_changed(&writer->answers[at].text, text))
        return;

    cJSON *body = object_with("name", name);

    cJSON_AddStringToObject(body, has_failed ? "failure" : "text", text);
    put_record(writer, time_ms, RECORD_ANSWER, body);
}

static bool add_view_if_new(struct writer *writer, cJSON *body, const cJSON *view)
{
    struct buffer text = {0};

    record_add_json(&text, view);

    const bool is_new = store_if_changed(&writer->view, buffer_text(&text));

    if (is_new)
        cJSON_AddRawToObject(body, "view", buffer_text(&text));
    buffer_free(&text);
    return is_new;
}

void writer_add_view(struct writer *writer, int64_t time_ms, const cJSON *view)
{
    cJSON *body = memory_require(cJSON_CreateObject());

    if (add_view_if_new(writer, body, view))
        put_record(writer, time_ms, RECORD_VIEW, body);
    else
        cJSON_Delete(body);
}

void writer_add_action(struct writer *writer, int64_t time_ms, const char *name, const char *key,
                       const cJSON *view)
{
    cJSON *body = object_with("name", name);

    cJSON_AddStringToObject(body, "key", key);
    add_view_if_new(writer, body, view);
    put_record(writer, time_ms, RECORD_ACTION, body);
}

void writer_add_caption(struct writer *writer, int64_t time_ms, const char *text)
{
    put_record(writer, time_ms, RECORD_CAPTION, object_with("text", text));
}
