#include "recording/recording.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "cluster/json.h"
#include "recording/book_check.h"
#include "recording/difference.h"

#define HEADER_START "{\"format\":\"" RECORDING_FORMAT "\""
#define MAX_START_SECONDS UINT64_C(99999999999)

static enum status fail_too_large(const char *path, struct error *error)
{
    return fail(error, "%s is over %zu MB or %d lines, the most that a recording can be", path,
                RECORDING_MAX_BYTES >> 20, RECORDING_MAX_LINES);
}

/* Not file_read_text: a machine's crash can leave NUL bytes at the end, and the rest must play. */
static enum status read_content(FILE *file, const char *path, struct buffer *content,
                                struct error *error)
{
    char block[64 * 1024];
    struct stat facts;

    if (fstat(fileno(file), &facts) == 0 && (uintmax_t)facts.st_size > RECORDING_MAX_BYTES)
        return fail_too_large(path, error);
    while (!feof(file)) {
        const size_t length = fread(block, 1, sizeof block, file);

        if (ferror(file))
            return fail(error, "cannot read %s: %s", path, strerror(errno));
        buffer_add(content, block, length);
        if (content->length > RECORDING_MAX_BYTES)
            return fail_too_large(path, error);
        if (memchr(block, '\0', length))
            break;
    }
    return STATUS_OK;
}

enum status recording_open(const char *path, struct recording **recording, struct error *error)
{
    FILE *file = fopen(path, "re");
    struct buffer content = {0};

    if (!file)
        return fail(error, "cannot read %s: %s", path, strerror(errno));

    enum status status = read_content(file, path, &content, error);

    (void)fclose(file);
    if (status == STATUS_OK)
        status = recording_parse(&content, path, recording, error);
    buffer_free(&content);
    return status;
}

static enum status fail_before_first_frame(const struct recording *recording, struct error *error)
{
    return fail(error, "%s %s before its first frame, so there is nothing to play", recording->path,
                recording->flaw.text[0] != '\0' ? recording->flaw.text : "ends");
}

static enum status read_header(struct recording *recording, const char *line, struct error *error)
{
    cJSON *header = record_parse_json(line, NULL);
    const bool is_recording = text_equal(json_text(header, "format"), RECORDING_FORMAT);
    uint64_t version = 0;
    uint64_t started = 0;
    const bool has_all_fields =
        json_to_uint64(cJSON_GetObjectItemCaseSensitive(header, "version"), &version) &&
        json_to_uint64(cJSON_GetObjectItemCaseSensitive(header, "started"), &started);

    cJSON_Delete(header);
    if (!is_recording && (text_starts_with(line, HEADER_START) ||
                          text_starts_with(HEADER_START, buffer_text(&recording->content))))
        return fail_before_first_frame(recording, error);
    if (is_recording && version > RECORDING_VERSION)
        return fail(error, "%s is of format %" PRIu64 ", which needs a later budgettop",
                    recording->path, version);
    if (!is_recording || !has_all_fields || started > MAX_START_SECONDS)
        return fail(error, "%s is not a budgettop recording", recording->path);
    recording->started = (int64_t)started;
    return STATUS_OK;
}

static cJSON *parse_body(const struct record *record)
{
    const char *end = NULL;
    cJSON *body = record_parse_json(record->body, &end);

    if (cJSON_IsObject(body) && end[strspn(end, " \t")] == ']')
        return body;
    cJSON_Delete(body);
    return NULL;
}

/* False if the line is damaged. Snapshots, nearly all of a file, are parsed only when shown. */
static bool read_name_and_key(struct recording *recording, struct record *record)
{
    static const char *const name_keys[RECORD_UNKNOWN + 1] = {
        [RECORD_SOURCE] = "mode", [RECORD_ANSWER] = "name",  [RECORD_VIEW] = "",
        [RECORD_ACTION] = "name", [RECORD_CAPTION] = "text", [RECORD_TASK] = "text",
        [RECORD_END] = "",
    };

    if (!name_keys[record->kind])
        return true;

    cJSON *body = parse_body(record);

    if (!body)
        return false;
    record->name = arena_text(&recording->arena, json_text(body, name_keys[record->kind]));
    record->key = arena_text(&recording->arena, json_text(body, "key"));
    record->has_view = cJSON_GetObjectItemCaseSensitive(body, "view") != NULL;
    cJSON_Delete(body);
    return true;
}

/* What has been read so far, for checking the next line. */
struct index_state {
    uint32_t line;
    int64_t time_ms;
    bool has_frame; /* since the last source */
    bool has_any_frame;
    bool has_ended;
};

static bool add_record(struct recording *recording, const char *line, struct index_state *state)
{
    struct record record = {.line = state->line, .name = "", .key = ""};

    record.body = record_parse_start(line, &record.time_ms, &record.kind);
    if (!record.body || !read_name_and_key(recording, &record))
        return false;
    if (record.kind == RECORD_UNKNOWN)
        return true;
    if ((recording->record_count == 0 && record.kind != RECORD_SOURCE) ||
        (record.kind == RECORD_CHANGE && !state->has_frame))
        return false;
    if (record.time_ms < state->time_ms)
        record.time_ms = state->time_ms;
    state->time_ms = record.time_ms;
    if (record.kind == RECORD_SOURCE || record.kind == RECORD_FRAME)
        state->has_frame = record.kind == RECORD_FRAME;
    state->has_any_frame |= state->has_frame;
    state->has_ended = record.kind == RECORD_END;
    *APPEND(recording->records, recording->record_count) = record;
    return true;
}

/* `next` is the line after the header, or NULL. A last line with no line break is left out. */
static enum status index_lines(struct recording *recording, char *next, struct error *error)
{
    struct index_state state = {.line = 1};

    for (char *end = NULL; !state.has_ended && next && (end = strchr(next, '\n')); next = end + 1) {
        *end = '\0';
        if (++state.line > RECORDING_MAX_LINES)
            return fail_too_large(recording->path, error);
        if (next[strspn(next, " \t\r")] != '\0' && !add_record(recording, next, &state)) {
            recording->flaw = text_short("is damaged at line %" PRIu32, state.line);
            break;
        }
    }
    if (state.has_ended)
        recording->flaw.text[0] = '\0';
    return state.has_any_frame ? STATUS_OK : fail_before_first_frame(recording, error);
}

enum status recording_parse(struct buffer *content, const char *path, struct recording **recording,
                            struct error *error)
{
    struct recording *opened = memory_new(1, sizeof *opened);

    buffer_add_text(content, "");
    if (text_starts_with(content->bytes, FILE_BYTE_ORDER_MARK))
        buffer_consume(content, strlen(FILE_BYTE_ORDER_MARK));
    opened->content = *content;
    *content = (struct buffer){0};
    opened->path = arena_text(&opened->arena, path);
    opened->flaw = text_short("is cut short");

    char *header_end = strchr(opened->content.bytes, '\n');

    if (read_header(opened, opened->content.bytes, error) != STATUS_OK ||
        index_lines(opened, header_end ? header_end + 1 : NULL, error) != STATUS_OK) {
        recording_free(opened);
        return STATUS_FAILED;
    }
    *recording = opened;
    return STATUS_OK;
}

void recording_free(struct recording *recording)
{
    if (!recording)
        return;
    snapshot_release(recording->draft);
    free(recording->records);
    buffer_free(&recording->content);
    arena_free(&recording->arena);
    free(recording);
}

struct active_records recording_active_records(const struct recording *recording, size_t position)
{
    struct active_records active = {.source = recording->records};

    for (const struct record *record = recording->records; record < recording->records + position;
         record++) {
        if (record->kind == RECORD_SOURCE) {
            active.source = record;
            active.snapshot = NULL;
        }
        if (record->kind == RECORD_FRAME || record->kind == RECORD_CHANGE)
            active.snapshot = record;
        if (record->has_view)
            active.view = record;
        if (record->kind == RECORD_CAPTION)
            active.caption = record;
    }
    return active;
}

static enum status fail_at(const struct recording *recording, const struct record *record,
                           struct error *error)
{
    return fail_within(error, "%s is damaged at line %" PRIu32, recording->path, record->line);
}

enum status recording_body(const struct recording *recording, const struct record *record,
                           cJSON **body, struct error *error)
{
    *body = parse_body(record);
    if (*body)
        return STATUS_OK;
    if (record_is_too_large(record->body))
        error_format(error, "it has over %d values", RECORD_MAX_VALUES);
    else
        error_format(error, "it is not JSON");
    return fail_at(recording, record, error);
}

enum status recording_rates(const struct recording *recording, const struct record *source,
                            struct config **config, struct error *error)
{
    cJSON *body = NULL;

    if (recording_body(recording, source, &body, error) != STATUS_OK)
        return STATUS_FAILED;

    struct config *rates = config_new();
    const enum status status = config_parse(rates, json_text(body, "rates"), "rates", error);

    cJSON_Delete(body);
    if (status != STATUS_OK) {
        config_free(rates);
        return fail_at(recording, source, error);
    }
    *config = rates;
    return STATUS_OK;
}

static enum status apply_to_draft(struct recording *recording, const struct record *record,
                                  struct error *error)
{
    cJSON *body = NULL;

    recording->last_applied = NULL;
    if (recording_body(recording, record, &body, error) != STATUS_OK)
        return STATUS_FAILED;
    if (record->kind == RECORD_FRAME) {
        snapshot_release(recording->draft);
        recording->draft = snapshot_new();
    }

    const enum status status = difference_apply(recording->draft, body, error);

    cJSON_Delete(body);
    if (status != STATUS_OK)
        return fail_at(recording, record, error);
    recording->last_applied = record;
    return STATUS_OK;
}

enum status recording_snapshot(struct recording *recording, const struct record *record,
                               struct snapshot **snapshot, struct error *error)
{
    const struct record *next = record;

    while (next != recording->last_applied && next->kind != RECORD_FRAME)
        next--;
    if (next == recording->last_applied)
        next++;
    for (; next <= record; next++)
        if ((next->kind == RECORD_FRAME || next->kind == RECORD_CHANGE) &&
            apply_to_draft(recording, next, error) != STATUS_OK)
            return STATUS_FAILED;
    *snapshot = snapshot_copy(recording->draft);
    snapshot_finish(*snapshot);
    book_check_snapshot(*snapshot);
    return STATUS_OK;
}
