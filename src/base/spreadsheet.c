#include "base/spreadsheet.h"

#include <csv.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define MAX_CELL_BYTES 65536
#define NO_BREAK_SPACE "\xc2\xa0"

/* One pass over the text, with one separator. */
struct reader {
    const struct spreadsheet_visitor *visitor;
    void *context;
    size_t line;
    struct spreadsheet_row row;
    struct arena row_arena;
    bool has_header;
    enum status status;
    struct error *error;
};

const char *spreadsheet_cell(const struct spreadsheet_row *row, size_t column)
{
    return column < row->count ? row->cells[column] : "";
}

/* Names pasted from a web page or a mail bring no-break spaces. */
static char *trim_cell(char *cell)
{
    const size_t width = strlen(NO_BREAK_SPACE);
    cell = text_trim(cell);
    while (text_starts_with(cell, NO_BREAK_SPACE))
        cell += width;
    for (size_t end = strlen(cell); end >= width && text_equal(cell + end - width, NO_BREAK_SPACE);
         end -= width)
        cell[end - width] = '\0';
    return text_trim(cell);
}

static void on_cell(void *bytes, size_t length, void *context)
{
    struct reader *reader = context;
    struct spreadsheet_row *row = &reader->row;
    if (reader->status != STATUS_OK)
        return;
    if (row->count == SPREADSHEET_MAX_COLUMNS) {
        reader->status = fail(reader->error, "it has more than %d cells", SPREADSHEET_MAX_COLUMNS);
        return;
    }
    char *cell = arena_new(&reader->row_arena, length + 1, 1);
    if (length > 0)
        memcpy(cell, bytes, length);
    row->untrimmed_cells[row->count] = arena_text(&reader->row_arena, cell);
    cell = trim_cell(cell);
    /* An apostrophe keeps a spreadsheet from reading the cell as a formula. */
    row->cells[row->count++] = cell + (*cell == '\'');
}

static void on_row_end(int terminator, void *context)
{
    (void)terminator;
    struct reader *reader = context;
    const struct spreadsheet_visitor *visitor = reader->visitor;
    struct spreadsheet_row *row = &reader->row;
    if (reader->status == STATUS_OK && row->count > 0)
        reader->status =
            reader->has_header
                ? visitor->take_row(reader->context, row, reader->error)
                : visitor->try_header(reader->context, row, &reader->has_header, reader->error);
    if (reader->status == STATUS_OK)
        row->line = reader->line + 1;
    row->count = 0;
    arena_free(&reader->row_arena);
}

static int is_space(unsigned char byte)
{
    return byte == ' ';
}

static int is_line_end(unsigned char byte)
{
    return byte == '\n';
}

static void feed(struct reader *reader, struct csv_parser *parser, const char *bytes, size_t length)
{
    for (size_t done = 0; done < length && reader->status == STATUS_OK; done += MAX_CELL_BYTES) {
        size_t part = length - done < MAX_CELL_BYTES ? length - done : MAX_CELL_BYTES;
        if (csv_parse(parser, bytes + done, part, on_cell, on_row_end, reader) != part)
            reader->status = fail(reader->error, "%s", csv_strerror(csv_error(parser)));
        else if (csv_get_buffer_size(parser) > 2 * (size_t)MAX_CELL_BYTES)
            reader->status = fail(reader->error, "a cell is longer than %d bytes; is a quote open?",
                                  MAX_CELL_BYTES);
    }
}

/* Feeds libcsv a line at a time, so that line numbers are right with LF, CRLF or CR endings. */
static void read_lines(struct reader *reader, const char *text)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)reader->row.separator);
    csv_set_space_func(&parser, is_space);
    csv_set_term_func(&parser, is_line_end);
    csv_set_blk_size(&parser, MAX_CELL_BYTES);
    reader->row.line = 1;
    for (reader->line = 1; *text && reader->status == STATUS_OK; reader->line++) {
        if (!reader->has_header && reader->line > reader->visitor->last_header_line)
            break;
        size_t length = strcspn(text, "\r\n");
        feed(reader, &parser, text, length);
        feed(reader, &parser, "\n", 1);
        text += length;
        text += text_starts_with(text, "\r\n") ? 2 : *text != '\0';
    }
    if (reader->status == STATUS_OK && reader->row.line != reader->line)
        reader->status = fail(reader->error, "a quote is never closed");
    csv_free(&parser);
    arena_free(&reader->row_arena);
}

enum status spreadsheet_read(const char *text, const struct spreadsheet_visitor *visitor,
                             void *context, bool *has_header, struct error *error)
{
    *has_header = false;
    for (const char *separator = ",;\t|"; *separator && !*has_header; separator++) {
        struct reader reader = {
            .visitor = visitor, .context = context, .row.separator = *separator, .error = error};
        read_lines(&reader, text);
        *has_header = reader.has_header;
        if (reader.has_header && reader.status != STATUS_OK)
            return fail_within(error, "line %zu", reader.row.line);
    }
    return STATUS_OK;
}
