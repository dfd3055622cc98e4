#include "cloud/sacct/reader.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cloud/sacct/row.h"
#include "cloud/sacct/runs.h"
#include "http/json_rows.h"

enum {
    MAX_TITLE_LINES = 50,
    MAX_ROW_LINES = 1000,
};

enum stage {
    STAGE_UNDECIDED, /* nothing but white space has come */
    STAGE_JSON,
    STAGE_TITLE,
    STAGE_HEADER, /* the header is pending, until the next line shows if dashes follow it */
    STAGE_ROWS,
};

struct sacct_reader {
    const struct sacct_options *options;
    enum stage stage;
    struct json_rows *json;
    struct buffer partial_line; /* the start of a line whose end has not come */
    uint64_t line;
    struct buffer pending; /* the header, or the lines so far of a row with line breaks in it */
    uint64_t pending_line;
    uint32_t gaps;
    bool has_rows;
    uint64_t bad_leading_lines; /* before the first row: neither remarks nor rows of --columns */
    struct error first_bad_line;
    struct layout layout;
    struct runs runs;
    struct row row;
};

static const struct json_rows_path json_path = {"jobs", runs_add_json_job, NULL};

struct sacct_reader *sacct_reader_new(const struct sacct_options *options,
                                      const struct job_sink *sink)
{
    struct sacct_reader *reader = memory_new(1, sizeof *reader);
    reader->options = options;
    reader->runs.sink = sink;
    return reader;
}

void sacct_reader_free(struct sacct_reader *reader)
{
    json_rows_free(reader->json);
    buffer_free(&reader->partial_line);
    buffer_free(&reader->pending);
    runs_free(&reader->runs);
    free(reader);
}

uint32_t sacct_reader_missing_columns(const struct sacct_reader *reader)
{
    return reader->gaps;
}

static struct span buffer_span(const struct buffer *buffer)
{
    return (struct span){buffer_text(buffer), buffer->length};
}

static uint32_t missing_columns(const struct layout *layout)
{
    bool has_tres = layout_has(layout, SACCT_TRES) || layout_has(layout, SACCT_REQ_TRES);
    bool has_gres = layout_has(layout, SACCT_GRES) || layout_has(layout, SACCT_REQ_GRES);
    bool has_nodes = layout_has(layout, SACCT_NODES) || layout_has(layout, SACCT_REQ_NODES);
    bool lacks_tasks = layout_has(layout, SACCT_MAX_RSS) && !layout_has(layout, SACCT_TASKS);
    return (layout_has(layout, SACCT_STATE) ? 0U : MISSING_STATE) |
           (has_tres || has_gres ? 0U : MISSING_GPUS) |
           (has_tres || has_nodes ? 0U : MISSING_NODES) | (lacks_tasks ? MISSING_TASKS : 0U) |
           (layout_has(layout, SACCT_ACCOUNT) ? 0U : MISSING_ACCOUNT) |
           (layout_has(layout, SACCT_USER) ? 0U : MISSING_USER);
}

static enum status begin_rows(struct sacct_reader *reader, struct error *error)
{
    reader->stage = STAGE_ROWS;
    reader->has_rows = true;
    reader->gaps |= missing_columns(&reader->layout);
    buffer_truncate(&reader->pending, 0);
    uint32_t fatal = reader->gaps & reader->options->required_columns;
    if (fatal != 0)
        return fail(error, "there is no column %s to choose jobs by",
                    (fatal & MISSING_ACCOUNT) != 0 ? "Account" : "User");
    return STATUS_OK;
}

static void keep_pending(struct sacct_reader *reader, struct span line)
{
    buffer_truncate(&reader->pending, 0);
    buffer_add(&reader->pending, line.start, line.length);
    reader->pending_line = reader->line;
}

static struct span id_field(const struct sacct_reader *reader)
{
    const struct span *fields = reader->row.fields;
    bool is_raw = !layout_has(&reader->layout, SACCT_ID) ||
                  (span_is_cut(fields[SACCT_ID]) && layout_has(&reader->layout, SACCT_RAW_ID) &&
                   !memchr(fields[SACCT_ID].start, '.', fields[SACCT_ID].length));
    return fields[is_raw ? SACCT_RAW_ID : SACCT_ID];
}

/* Whether a line that is not a row may be part of multi-line text in the first or last column. */
static bool is_rest_of_free_text(const struct sacct_reader *reader)
{
    const struct layout *layout = &reader->layout;
    const struct row *row = &reader->row;
    bool has_free_text_at_an_end = layout->columns[0].kind == CELL_FREE_TEXT ||
                                   layout->columns[layout->column_count - 1].kind == CELL_FREE_TEXT;
    return has_free_text_at_an_end && row->cell_count * 2 <= layout->needed_count &&
           (row->cell_count == 1 || !row_matches_columns(row, layout));
}

/* Passes on or rejects the split row. False if it is the header of a further export. */
static bool use_row(struct sacct_reader *reader, uint64_t line)
{
    struct row *row = &reader->row;
    const char *problem = row_find_fields(row, &reader->layout);
    if (!problem && row_is_job_id(id_field(reader))) {
        runs_add_row(&reader->runs, &reader->layout, row->fields, id_field(reader), line);
        return true;
    }
    if (is_rest_of_free_text(reader))
        return true;
    if (row->cell_count > 1 && layout_is_header(row->text))
        return false;
    if (!remark_is_harmless(row->text))
        runs_reject_text(&reader->runs, row->text, line, problem ? problem : "it has no job id");
    return true;
}

static void use_pending_row(struct sacct_reader *reader)
{
    row_split(&reader->row, &reader->layout, buffer_span(&reader->pending));
    if (!use_row(reader, reader->pending_line))
        runs_reject_text(&reader->runs, reader->row.text, reader->pending_line, "it has no job id");
    buffer_truncate(&reader->pending, 0);
}

/* Whether the line that has been split is a row, or the start of one, and not the rest of one. */
static bool starts_row(struct sacct_reader *reader)
{
    struct row *row = &reader->row;
    const struct layout *layout = &reader->layout;
    if (row->cell_count >= layout->column_count)
        return !row_find_fields(row, layout) && row_is_job_id(id_field(reader));
    return row->cell_count >= layout->needed_count && row_matches_columns(row, layout);
}

static void continue_pending_row(struct sacct_reader *reader, struct span line)
{
    buffer_add_char(&reader->pending, '\n');
    buffer_add(&reader->pending, line.start, line.length);
    if (reader->row.cell_count == 1)
        return;
    row_split(&reader->row, &reader->layout, buffer_span(&reader->pending));
    if (reader->row.cell_count >= reader->layout.column_count)
        use_pending_row(reader);
}

static void read_row(struct sacct_reader *reader, struct span line)
{
    struct row *row = &reader->row;
    const struct layout *layout = &reader->layout;
    row_split(row, layout, line);
    if (reader->pending.length > 0) {
        if (!starts_row(reader) && reader->pending.length + line.length < ROW_MAX_BYTES &&
            reader->line - reader->pending_line < MAX_ROW_LINES) {
            continue_pending_row(reader, line);
            return;
        }
        use_pending_row(reader);
        row_split(row, layout, line);
    }
    if (remark_is_comment(line) && layout->first_free_text > 0 && !starts_row(reader))
        return;
    if (row->cell_count < layout->column_count && row->cell_count > layout->first_free_text &&
        (row->cell_count > layout->first_free_text + 1 || row_matches_columns(row, layout)) &&
        !layout_is_header(line)) {
        keep_pending(reader, line);
    } else if (!use_row(reader, reader->line)) {
        keep_pending(reader, line);
        reader->stage = STAGE_HEADER;
    }
}

static enum status fail_without_header(struct error *error)
{
    return fail(error, "no line names the columns; for the output of sacct -n, give its --format "
                       "list as --columns");
}

/* Sets the layout from --columns. Fails unless the line is such a row, or the start of one. */
static enum status try_given_columns(struct sacct_reader *reader, struct span line,
                                     struct error *error)
{
    const struct sacct_options *options = reader->options;
    struct layout *layout = &reader->layout;
    struct row *row = &reader->row;
    if (layout_from_names(layout, options->columns, options->delimiter, line, error) != STATUS_OK)
        return STATUS_FAILED;
    row_split(row, layout, line);
    if (layout->delimiter_length == 0) {
        if (line.length > layout->columns[LAYOUT_MIN_COLUMNS - 1].start && starts_row(reader))
            return STATUS_OK;
        return fail(error, "it has no delimiter, and is misaligned with these columns: give "
                           "--delimiter, or the widths that sacct was given");
    }
    if (starts_row(reader) || (row->cell_count > 1 && row_matches_columns(row, layout)))
        return STATUS_OK;
    return fail(error, "its cells are not those that --columns names");
}

static enum status fail_without_rows(const struct sacct_reader *reader, struct error *error)
{
    if (reader->bad_leading_lines > 0)
        return fail(error, "%s", reader->first_bad_line.message);
    return fail(error, "no line is a row of the columns that --columns names");
}

/* The first row decides the delimiter, so a title must not be taken for it. */
static enum status read_headerless(struct sacct_reader *reader, struct span line,
                                   struct error *error)
{
    struct error problem;
    if (try_given_columns(reader, line, &problem) == STATUS_OK) {
        if (begin_rows(reader, error) != STATUS_OK)
            return STATUS_FAILED;
        read_row(reader, line);
        return STATUS_OK;
    }
    if (remark_is_harmless(line))
        return STATUS_OK;
    runs_reject_text(&reader->runs, line, reader->line, problem.message);
    if (reader->bad_leading_lines++ == 0)
        error_format(&reader->first_bad_line, "line %" PRIu64 ": %s", reader->line,
                     problem.message);
    return reader->bad_leading_lines > MAX_TITLE_LINES ? fail_without_rows(reader, error)
                                                       : STATUS_OK;
}

static enum status read_title(struct sacct_reader *reader, struct span line, struct error *error)
{
    if (memchr(line.start, '\r', line.length))
        return fail(error,
                    "lines end in a carriage return alone; convert them with tr '\\r' '\\n'");
    if (span_starts_with(line, "%YAML"))
        return fail(error, "it is YAML; give sacct --json or -P in place of --yaml");
    if (!remark_is_comment(line) && layout_is_header(line)) {
        keep_pending(reader, line);
        reader->stage = STAGE_HEADER;
        return STATUS_OK;
    }
    if (reader->options->columns)
        return read_headerless(reader, line, error);
    return reader->line > MAX_TITLE_LINES ? fail_without_header(error) : STATUS_OK;
}

static enum status read_after_header(struct sacct_reader *reader, struct span line,
                                     struct error *error)
{
    struct span header = buffer_span(&reader->pending);
    bool is_dashes = layout_is_dashes(line);
    struct error problem;
    enum status status = is_dashes ? layout_from_dashes(&reader->layout, header, line, &problem)
                                   : layout_from_header(&reader->layout, header,
                                                        reader->options->delimiter, &problem);
    /* With --columns, what looked like a header was a title that mentions some columns. */
    if (status != STATUS_OK && reader->options->columns && !is_dashes) {
        reader->stage = STAGE_TITLE;
        buffer_truncate(&reader->pending, 0);
        return read_title(reader, line, error);
    }
    if (status != STATUS_OK || begin_rows(reader, &problem) != STATUS_OK)
        return fail(error, "line %" PRIu64 ": %s", reader->pending_line, problem.message);
    if (!is_dashes)
        read_row(reader, line);
    return STATUS_OK;
}

static enum status fail_too_long(const struct sacct_reader *reader, struct error *error)
{
    return fail(error, "line %" PRIu64 " is longer than %zu MiB", reader->line + 1,
                ROW_MAX_BYTES >> 20);
}

static enum status read_line(struct sacct_reader *reader, struct span line, struct error *error)
{
    if (line.length > ROW_MAX_BYTES)
        return fail_too_long(reader, error);
    reader->line++;
    while (line.length > 0 && line.start[line.length - 1] == '\r')
        line.length--;
    if (line.length == 0)
        return STATUS_OK;
    if (reader->stage == STAGE_HEADER)
        return read_after_header(reader, line, error);
    if (reader->stage != STAGE_ROWS)
        return read_title(reader, line, error);
    read_row(reader, line);
    return STATUS_OK;
}

static enum status feed_text(struct sacct_reader *reader, struct span rest, struct error *error)
{
    struct buffer *partial_line = &reader->partial_line;
    if (memchr(rest.start, '\0', rest.length))
        return fail(error, "it has NUL bytes, so it is not sacct's text; if it is compressed or in "
                           "UTF-16, pipe it through zcat or iconv");
    for (const char *end; (end = memchr(rest.start, '\n', rest.length));) {
        struct span line = {rest.start, (size_t)(end - rest.start)};
        rest = span_after(rest, line.length + 1);
        if (partial_line->length > 0) {
            buffer_add(partial_line, line.start, line.length);
            line = buffer_span(partial_line);
        }
        if (read_line(reader, line, error) != STATUS_OK)
            return STATUS_FAILED;
        buffer_truncate(partial_line, 0);
    }
    buffer_add(partial_line, rest.start, rest.length);
    return partial_line->length > ROW_MAX_BYTES ? fail_too_long(reader, error) : STATUS_OK;
}

static void detect_format(struct sacct_reader *reader, struct span text)
{
    for (size_t i = 0; i < text.length && reader->stage == STAGE_UNDECIDED; i++)
        if (!isspace((unsigned char)text.start[i]))
            reader->stage = text.start[i] == '{' ? STAGE_JSON : STAGE_TITLE;
    if (reader->stage == STAGE_JSON)
        reader->json = json_rows_new(&json_path, 1, &reader->runs);
}

enum status sacct_reader_feed(void *reader, const char *bytes, size_t length, struct error *error)
{
    struct sacct_reader *self = reader;
    if (self->stage == STAGE_UNDECIDED)
        detect_format(self, (struct span){bytes, length});
    if (self->stage == STAGE_JSON)
        return json_rows_feed(self->json, bytes, length, error);
    return feed_text(self, (struct span){bytes, length}, error);
}

static enum status finish_json(struct sacct_reader *reader, struct error *error)
{
    cJSON *remainder = NULL;
    enum status status = json_rows_finish(reader->json, &remainder, error);
    if (status == STATUS_OK && !cJSON_IsArray(cJSON_GetObjectItemCaseSensitive(remainder, "jobs")))
        status = fail(error, "it is JSON with no list \"jobs\", so not from sacct --json");
    else if (status == STATUS_OK &&
             cJSON_GetArraySize(cJSON_GetObjectItemCaseSensitive(remainder, "errors")) > 0)
        status = fail(error, "sacct reported \"errors\" in it, so jobs may be missing");
    cJSON_Delete(remainder);
    return status;
}

enum status sacct_reader_finish(struct sacct_reader *reader, struct error *error)
{
    if (reader->stage == STAGE_UNDECIDED)
        return reader->options->columns ? STATUS_OK : fail(error, "it is empty");
    if (reader->stage == STAGE_JSON)
        return finish_json(reader, error);
    if (read_line(reader, buffer_span(&reader->partial_line), error) != STATUS_OK)
        return STATUS_FAILED;
    if (reader->stage == STAGE_HEADER && read_after_header(reader, span_of(""), error) != STATUS_OK)
        return STATUS_FAILED;
    if (!reader->has_rows)
        return reader->options->columns ? fail_without_rows(reader, error)
                                        : fail_without_header(error);
    if (reader->pending.length > 0)
        use_pending_row(reader);
    runs_flush(&reader->runs);
    return STATUS_OK;
}
