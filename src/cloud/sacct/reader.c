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
    STAGE_HEADER, /* the header is held, until the next line shows whether it has a rule */
    STAGE_ROWS,
};

struct sacct_reader {
    const struct sacct_options *options;
    enum stage stage;
    struct json_rows *json;
    struct buffer unfinished; /* the start of a line whose end has not come */
    uint64_t line;
    struct buffer held; /* the header, or the lines so far of a row with line breaks in it */
    uint64_t held_line;
    uint32_t gaps;
    bool has_rows;
    uint64_t misfit_lines; /* before the first row: no remarks, and not of the columns given */
    struct error first_misfit;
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
    buffer_free(&reader->unfinished);
    buffer_free(&reader->held);
    runs_free(&reader->runs);
    free(reader);
}

uint32_t sacct_reader_gaps(const struct sacct_reader *reader)
{
    return reader->gaps;
}

static struct span buffer_span(const struct buffer *buffer)
{
    return (struct span){buffer_text(buffer), buffer->length};
}

static uint32_t layout_gaps(const struct layout *layout)
{
    bool has_tres = layout_has(layout, SACCT_TRES) || layout_has(layout, SACCT_REQ_TRES);
    bool has_gres = layout_has(layout, SACCT_GRES) || layout_has(layout, SACCT_REQ_GRES);
    bool has_nodes = layout_has(layout, SACCT_NODES) || layout_has(layout, SACCT_REQ_NODES);
    bool lacks_tasks = layout_has(layout, SACCT_MAX_RSS) && !layout_has(layout, SACCT_TASKS);
    return (layout_has(layout, SACCT_STATE) ? 0U : GAP_STATE) |
           (has_tres || has_gres ? 0U : GAP_GPUS) | (has_tres || has_nodes ? 0U : GAP_NODES) |
           (lacks_tasks ? GAP_TASKS : 0U) | (layout_has(layout, SACCT_ACCOUNT) ? 0U : GAP_ACCOUNT) |
           (layout_has(layout, SACCT_USER) ? 0U : GAP_USER);
}

static enum status begin_rows(struct sacct_reader *reader, struct error *error)
{
    reader->stage = STAGE_ROWS;
    reader->has_rows = true;
    reader->gaps |= layout_gaps(&reader->layout);
    buffer_truncate(&reader->held, 0);
    uint32_t fatal = reader->gaps & reader->options->fatal_gaps;
    if (fatal != 0)
        return fail(error, "there is no column %s to choose jobs by",
                    (fatal & GAP_ACCOUNT) != 0 ? "Account" : "User");
    return STATUS_OK;
}

static void hold(struct sacct_reader *reader, struct span line)
{
    buffer_truncate(&reader->held, 0);
    buffer_add(&reader->held, line.start, line.length);
    reader->held_line = reader->line;
}

static struct span id_field(const struct sacct_reader *reader)
{
    const struct span *fields = reader->row.fields;
    bool is_raw = !layout_has(&reader->layout, SACCT_ID) ||
                  (span_is_cut(fields[SACCT_ID]) && layout_has(&reader->layout, SACCT_RAW_ID) &&
                   !memchr(fields[SACCT_ID].start, '.', fields[SACCT_ID].length));
    return fields[is_raw ? SACCT_RAW_ID : SACCT_ID];
}

/* Whether the split line, which is no row, can be the rest of free text at either end of one. */
static bool is_stray_text(const struct sacct_reader *reader)
{
    const struct layout *layout = &reader->layout;
    const struct row *row = &reader->row;
    bool has_open_end = layout->columns[0].kind == CELL_FREE_TEXT ||
                        layout->columns[layout->column_count - 1].kind == CELL_FREE_TEXT;
    return has_open_end && row->cell_count * 2 <= layout->read_count &&
           (row->cell_count == 1 || !row_is_plausible(row, layout));
}

/* Uses the row that has been split. False if it is the header of a further export. */
static bool use_row(struct sacct_reader *reader, uint64_t line)
{
    struct row *row = &reader->row;
    const char *problem = row_find_fields(row, &reader->layout);
    if (!problem && row_is_job_id(id_field(reader))) {
        runs_add_row(&reader->runs, &reader->layout, row->fields, id_field(reader), line);
        return true;
    }
    if (is_stray_text(reader))
        return true;
    if (row->cell_count > 1 && layout_is_header(row->text))
        return false;
    if (!remark_is_harmless(row->text))
        runs_reject_text(&reader->runs, row->text, line, problem ? problem : "it has no job id");
    return true;
}

static void use_held_row(struct sacct_reader *reader)
{
    row_split(&reader->row, &reader->layout, buffer_span(&reader->held));
    if (!use_row(reader, reader->held_line))
        runs_reject_text(&reader->runs, reader->row.text, reader->held_line, "it has no job id");
    buffer_truncate(&reader->held, 0);
}

/* Whether the line that has been split is a row, or the start of one, and not the rest of one. */
static bool starts_row(struct sacct_reader *reader)
{
    struct row *row = &reader->row;
    const struct layout *layout = &reader->layout;
    if (row->cell_count >= layout->column_count)
        return !row_find_fields(row, layout) && row_is_job_id(id_field(reader));
    return row->cell_count >= layout->read_count && row_is_plausible(row, layout);
}

static void continue_held_row(struct sacct_reader *reader, struct span line)
{
    buffer_add_char(&reader->held, '\n');
    buffer_add(&reader->held, line.start, line.length);
    if (reader->row.cell_count == 1)
        return;
    row_split(&reader->row, &reader->layout, buffer_span(&reader->held));
    if (reader->row.cell_count >= reader->layout.column_count)
        use_held_row(reader);
}

static void read_row(struct sacct_reader *reader, struct span line)
{
    struct row *row = &reader->row;
    const struct layout *layout = &reader->layout;
    row_split(row, layout, line);
    if (reader->held.length > 0) {
        if (!starts_row(reader) && reader->held.length + line.length < ROW_MAX_BYTES &&
            reader->line - reader->held_line < MAX_ROW_LINES) {
            continue_held_row(reader, line);
            return;
        }
        use_held_row(reader);
        row_split(row, layout, line);
    }
    if (remark_is_comment(line) && layout->first_free_text > 0 && !starts_row(reader))
        return;
    if (row->cell_count < layout->column_count && row->cell_count > layout->first_free_text &&
        (row->cell_count > layout->first_free_text + 1 || row_is_plausible(row, layout)) &&
        !layout_is_header(line)) {
        hold(reader, line);
    } else if (!use_row(reader, reader->line)) {
        hold(reader, line);
        reader->stage = STAGE_HEADER;
    }
}

static enum status fail_without_header(struct error *error)
{
    return fail(error, "no line names the columns; for the output of sacct -n, give its --format "
                       "list as --columns");
}

/* Sets the layout of the columns given, if the line is a row of them or the start of one. */
static enum status fit_columns(struct sacct_reader *reader, struct span line, struct error *error)
{
    const struct sacct_options *options = reader->options;
    struct layout *layout = &reader->layout;
    struct row *row = &reader->row;
    if (layout_from_names(layout, options->columns, options->delimiter, line, error) != STATUS_OK)
        return STATUS_FAILED;
    row_split(row, layout, line);
    if (layout->delimiter_length == 0) {
        if (line.length > layout->columns[LAYOUT_FEWEST_COLUMNS - 1].start && starts_row(reader))
            return STATUS_OK;
        return fail(error, "it has no delimiter, and is misaligned with these columns: give "
                           "--delimiter, or the widths that sacct was given");
    }
    if (starts_row(reader) || (row->cell_count > 1 && row_is_plausible(row, layout)))
        return STATUS_OK;
    return fail(error, "its cells are not those that --columns names");
}

static enum status fail_without_rows(const struct sacct_reader *reader, struct error *error)
{
    if (reader->misfit_lines > 0)
        return fail(error, "%s", reader->first_misfit.message);
    return fail(error, "no line is a row of the columns that --columns names");
}

/* The first row decides the delimiter, so a title must not be taken for it. */
static enum status read_headerless(struct sacct_reader *reader, struct span line,
                                   struct error *error)
{
    struct error misfit;
    if (fit_columns(reader, line, &misfit) == STATUS_OK) {
        if (begin_rows(reader, error) != STATUS_OK)
            return STATUS_FAILED;
        read_row(reader, line);
        return STATUS_OK;
    }
    if (remark_is_harmless(line))
        return STATUS_OK;
    runs_reject_text(&reader->runs, line, reader->line, misfit.message);
    if (reader->misfit_lines++ == 0)
        error_format(&reader->first_misfit, "line %" PRIu64 ": %s", reader->line, misfit.message);
    return reader->misfit_lines > MAX_TITLE_LINES ? fail_without_rows(reader, error) : STATUS_OK;
}

static enum status read_title(struct sacct_reader *reader, struct span line, struct error *error)
{
    if (memchr(line.start, '\r', line.length))
        return fail(error,
                    "lines end in a carriage return alone; convert them with tr '\\r' '\\n'");
    if (span_starts_with(line, "%YAML"))
        return fail(error, "it is YAML; give sacct --json or -P in place of --yaml");
    if (!remark_is_comment(line) && layout_is_header(line)) {
        hold(reader, line);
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
    struct span header = buffer_span(&reader->held);
    bool is_rule = layout_is_rule(line);
    struct error problem;
    enum status status =
        is_rule ? layout_from_rule(&reader->layout, header, line, &problem)
                : layout_from_header(&reader->layout, header, reader->options->delimiter, &problem);
    /* With the columns given, it was a title that speaks of them. */
    if (status != STATUS_OK && reader->options->columns && !is_rule) {
        reader->stage = STAGE_TITLE;
        buffer_truncate(&reader->held, 0);
        return read_title(reader, line, error);
    }
    if (status != STATUS_OK || begin_rows(reader, &problem) != STATUS_OK)
        return fail(error, "line %" PRIu64 ": %s", reader->held_line, problem.message);
    if (!is_rule)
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
    struct buffer *unfinished = &reader->unfinished;
    if (memchr(rest.start, '\0', rest.length))
        return fail(error, "it has NUL bytes, so it is not sacct's text; if it is compressed or in "
                           "UTF-16, pipe it through zcat or iconv");
    for (const char *end; (end = memchr(rest.start, '\n', rest.length));) {
        struct span line = {rest.start, (size_t)(end - rest.start)};
        rest = span_after(rest, line.length + 1);
        if (unfinished->length > 0) {
            buffer_add(unfinished, line.start, line.length);
            line = buffer_span(unfinished);
        }
        if (read_line(reader, line, error) != STATUS_OK)
            return STATUS_FAILED;
        buffer_truncate(unfinished, 0);
    }
    buffer_add(unfinished, rest.start, rest.length);
    return unfinished->length > ROW_MAX_BYTES ? fail_too_long(reader, error) : STATUS_OK;
}

static void choose_form(struct sacct_reader *reader, struct span text)
{
    for (size_t i = 0; i < text.length && reader->stage == STAGE_UNDECIDED; i++)
        if (!isspace((unsigned char)text.start[i]))
            reader->stage = text.start[i] == '{' ? STAGE_JSON : STAGE_TITLE;
    if (reader->stage == STAGE_JSON)
        reader->json = json_rows_new(&json_path, 1, &reader->runs);
}

enum status sacct_reader_feed(void *reader, const char *bytes, size_t length, struct error *error)
{
    struct sacct_reader *fed = reader;
    if (fed->stage == STAGE_UNDECIDED)
        choose_form(fed, (struct span){bytes, length});
    if (fed->stage == STAGE_JSON)
        return json_rows_feed(fed->json, bytes, length, error);
    return feed_text(fed, (struct span){bytes, length}, error);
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
    if (read_line(reader, buffer_span(&reader->unfinished), error) != STATUS_OK)
        return STATUS_FAILED;
    if (reader->stage == STAGE_HEADER && read_after_header(reader, span_of(""), error) != STATUS_OK)
        return STATUS_FAILED;
    if (!reader->has_rows)
        return reader->options->columns ? fail_without_rows(reader, error)
                                        : fail_without_header(error);
    if (reader->held.length > 0)
        use_held_row(reader);
    runs_flush(&reader->runs);
    return STATUS_OK;
}
