#include "change/import/budget_file.h"

#include <csv.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "change/import/budget_header.h"
#include "change/import/exported_names.h"
#include "base/spreadsheet.h"

#define FILE_MAX_BYTES ((size_t)32 << 20)
#define MAX_ROWS 200000
#define MAX_COLUMNS 1000
#define MAX_CELL_BYTES 65536
#define MAX_LINES_ABOVE_HEADER 100
#define DIGITS "0123456789"
#define NO_BREAK_SPACE "\xc2\xa0"

/* The row most like a header, while none has been found. */
struct nearest_header {
    size_t cell_count;
    struct error lack;
};

struct reader {
    const struct currency *currency;
    struct budget_file *file;
    struct exported_names names;
    char separator;
    size_t line;

    /* The row under way. */
    const char *cells[MAX_COLUMNS];
    const char *untrimmed_cells[MAX_COLUMNS];
    size_t cell_count;
    size_t row_line;
    struct arena row_arena;

    size_t header_cells; /* 0 until the header is found */
    struct budget_header header;
    struct nearest_header *nearest;
    enum status status;
    struct error *error;
};

static const char *cell_at(const struct reader *reader, size_t column)
{
    return column < reader->cell_count ? reader->cells[column] : "";
}

static const char *cell_of(const struct reader *reader, enum role_of_column role)
{
    return cell_at(reader, reader->header.columns[role]);
}

static enum status check_currency(const struct reader *reader, const char *name)
{
    if (!*name || currency_is_called(reader->currency, name))
        return STATUS_OK;
    return fail(reader->error, "the budget is in \"%.40s\", but budgets here are in %s", name,
                reader->currency->code);
}

static enum status try_header(struct reader *reader)
{
    const struct title_row row = {reader->cells, reader->cell_count};
    const struct budget_header *header = &reader->header;
    struct nearest_header *nearest = reader->nearest;
    reader->header = budget_header_of(row, reader->currency);
    const size_t needs_met = budget_header_needs_met(header);
    if (needs_met == 1 && row.count > nearest->cell_count &&
        budget_header_check(header, row, reader->currency, &nearest->lack) != STATUS_OK) {
        nearest->cell_count = row.count;
        error_prefix(&nearest->lack, "line %zu", reader->row_line);
    }
    if (needs_met < 2)
        return STATUS_OK;
    struct budget_file *file = reader->file;
    struct buffer ignored = {0};
    budget_header_list_ignored(header, row, &ignored);
    file->ignored_columns = arena_text(&file->arena, buffer_text(&ignored));
    buffer_free(&ignored);
    file->amount_title = arena_text(&file->arena, row.titles[header->amount_column]);
    file->counted_tres = header->counted_tres;
    reader->header_cells = row.count;
    return budget_header_check(header, row, reader->currency, reader->error);
}

/* A first column of ticket numbers, such as #17, makes no comments. */
static bool is_comment(const struct reader *reader)
{
    const char *holder = cell_of(reader, reader->header.name_role);
    return *cell_at(reader, 0) == '#' && (*holder == '#' || reader->cell_count == 1);
}

static bool is_header_again(const struct reader *reader)
{
    /* The test that nearly every row stops at. */
    if (isdigit((unsigned char)*cell_at(reader, reader->header.amount_column)))
        return false;
    const struct budget_header again =
        budget_header_of((struct title_row){reader->cells, reader->cell_count}, reader->currency);
    return memcmp(again.columns, reader->header.columns, sizeof again.columns) == 0 &&
           text_equal(again.counted_tres, reader->header.counted_tres);
}

/* Whether two cells, with the comma between them, read as 1,200 or $1,200.50. */
static bool reads_as_one_figure(const char *first, const char *second)
{
    first += strcspn(first, DIGITS);
    size_t digits = strspn(first, DIGITS);
    return digits >= 1 && digits <= 3 && !first[digits] && *first != '0' &&
           strspn(second, DIGITS) == 3 && (!second[3] || second[3] == '.');
}

/* The tail of a split figure can also fill a cell that the row leaves out. */
static enum status check_budget_is_whole(const struct reader *reader)
{
    size_t column = reader->header.amount_column;
    if (reader->separator != ',')
        return STATUS_OK;
    const char *budget = cell_at(reader, column);
    const char *next = cell_at(reader, column + 1);
    bool is_out_of_place = reader->cell_count < reader->header_cells || *next == '0' ||
                           reader->header.columns[NOTE_COLUMN] != NO_COLUMN;
    if (!is_out_of_place || !reads_as_one_figure(budget, next))
        return STATUS_OK;
    return fail(reader->error, "%.20s,%.20s could be one amount: write %.20s%.20s or %.20s.00",
                budget, next, budget, next, budget);
}

/* An unquoted 1,200 in a file with commas makes two cells, and would be read as 1. */
static enum status check_cell_count(const struct reader *reader)
{
    bool has_extra = false;
    for (size_t i = reader->header_cells; i < reader->cell_count; i++)
        has_extra = has_extra || *reader->cells[i];
    size_t budget = reader->header.amount_column;
    bool is_split = reader->separator == ',' && reader->cell_count > reader->header_cells &&
                    isdigit((unsigned char)*cell_at(reader, budget + 1));
    if (!has_extra && !is_split)
        return check_budget_is_whole(reader);
    return fail(reader->error, "it has %zu cells, and the header %zu%s", reader->cell_count,
                reader->header_cells, is_split ? "; put an amount with a comma in quotes" : "");
}

static const char *untrimmed_cell_of(const struct reader *reader, enum role_of_column role)
{
    size_t column = reader->header.columns[role];
    return column < reader->cell_count ? reader->untrimmed_cells[column] : "";
}

/* The holder that the row names to the letter, as an export does; else NULL. */
static enum status find_exported_holder(struct reader *reader, const struct holder **holder)
{
    const char *name = untrimmed_cell_of(reader, reader->header.name_role);
    const char *user = untrimmed_cell_of(reader, USER_COLUMN);
    const char *partition = untrimmed_cell_of(reader, PARTITION_COLUMN);
    bool is_whole = reader->header.name_role == HOLDER_COLUMN && strchr(name, '/');
    if (!is_whole && (*user || *partition))
        name = arena_format(&reader->row_arena, "%s/%s%s%s", name, user, *partition ? "/" : "",
                            partition);
    return exported_names_find(&reader->names, name, holder, reader->error);
}

static const char *holder_of(const struct reader *reader)
{
    struct arena *arena = &reader->file->arena;
    const char *account = cell_of(reader, reader->header.name_role);
    const char *user = cell_of(reader, USER_COLUMN);
    const char *partition = cell_of(reader, PARTITION_COLUMN);
    if (!*account || strchr(account, '/') || (!*user && !*partition))
        return arena_text(arena, account);
    return arena_format(arena, "%s/%s%s%s", account, user, *partition ? "/" : "", partition);
}

/* Slurm has no budget of one account in one QOS. */
static enum status check_qos(const struct reader *reader, const char *holder)
{
    const char *qos = cell_of(reader, QOS_COLUMN);
    if (!*qos || text_equal_caseless(holder, text_short("qos:%s", qos).text))
        return STATUS_OK;
    return fail(reader->error,
                "it names the QOS %.40s: for that budget write qos:%.40s as the holder, and for "
                "an account's empty the cell",
                qos, qos);
}

static enum status take_figure(const struct reader *reader, enum role_of_column role,
                               const char **figure)
{
    struct buffer plain = {0};
    enum status status =
        figure_add_plain(&plain, cell_of(reader, role), reader->separator, reader->error);
    *figure = plain.length > 0 ? arena_text(&reader->file->arena, text_trim(plain.bytes)) : "";
    buffer_free(&plain);
    return status;
}

static enum status take_row(struct reader *reader)
{
    struct budget_file *file = reader->file;
    const struct holder *exported = NULL;
    if (is_header_again(reader))
        return STATUS_OK;
    if (find_exported_holder(reader, &exported) != STATUS_OK)
        return STATUS_FAILED;
    if (!exported && is_comment(reader)) {
        file->commented_rows += reader->cell_count == reader->header_cells;
        return STATUS_OK;
    }
    struct budget_row row = {.line = reader->row_line};
    if (check_cell_count(reader) != STATUS_OK ||
        check_currency(reader, cell_of(reader, CURRENCY_COLUMN)) != STATUS_OK ||
        take_figure(reader, BUDGET_COLUMN, &row.budget) != STATUS_OK ||
        take_figure(reader, HOURS_COLUMN, &row.hours) != STATUS_OK ||
        take_figure(reader, MINUTES_COLUMN, &row.minutes) != STATUS_OK)
        return STATUS_FAILED;
    row.holder = exported ? arena_text(&file->arena, exported->name) : holder_of(reader);
    if (!*row.holder && !*row.budget && !*row.hours && !*row.minutes)
        return STATUS_OK;
    if (check_qos(reader, row.holder) != STATUS_OK)
        return STATUS_FAILED;
    if (!*row.holder)
        return fail(reader->error, "it has an amount, but no holder");
    if (file->count == MAX_ROWS)
        return fail(reader->error, "the file has more than %d rows; apply it in parts", MAX_ROWS);
    row.cluster = arena_text(&file->arena, cell_of(reader, CLUSTER_COLUMN));
    row.tres = arena_text(&file->arena, cell_of(reader, TRES_COLUMN));
    *APPEND(file->rows, file->count) = row;
    return STATUS_OK;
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
    if (reader->status != STATUS_OK)
        return;
    if (reader->cell_count == MAX_COLUMNS) {
        reader->status = fail(reader->error, "it has more than %d cells", MAX_COLUMNS);
        return;
    }
    char *cell = arena_new(&reader->row_arena, length + 1, 1);
    if (length > 0)
        memcpy(cell, bytes, length);
    reader->untrimmed_cells[reader->cell_count] =
        exported_names_unguard(arena_text(&reader->row_arena, cell));
    cell = trim_cell(cell);
    /* An apostrophe keeps a spreadsheet from reading the cell as a formula. */
    reader->cells[reader->cell_count++] = cell + (*cell == '\'');
}

static void on_row_end(int terminator, void *context)
{
    (void)terminator;
    struct reader *reader = context;
    if (reader->status == STATUS_OK && reader->cell_count > 0)
        reader->status = reader->header_cells > 0 ? take_row(reader) : try_header(reader);
    if (reader->status == STATUS_OK)
        reader->row_line = reader->line + 1;
    reader->cell_count = 0;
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

/* Line by line, so that rows know their line whichever way lines end. */
static void read_lines(struct reader *reader, const char *text)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)reader->separator);
    csv_set_space_func(&parser, is_space);
    csv_set_term_func(&parser, is_line_end);
    csv_set_blk_size(&parser, MAX_CELL_BYTES);
    reader->row_line = 1;
    for (reader->line = 1; *text && reader->status == STATUS_OK; reader->line++) {
        if (reader->header_cells == 0 && reader->line > MAX_LINES_ABOVE_HEADER)
            break;
        size_t length = strcspn(text, "\r\n");
        feed(reader, &parser, text, length);
        feed(reader, &parser, "\n", 1);
        text += length;
        text += text_starts_with(text, "\r\n") ? 2 : *text != '\0';
    }
    if (reader->status == STATUS_OK && reader->row_line != reader->line)
        reader->status = fail(reader->error, "a quote is never closed");
    csv_free(&parser);
    arena_free(&reader->row_arena);
}

enum status budget_file_parse(const char *text, const struct currency *currency,
                              const struct snapshot *snapshot, struct budget_file *file,
                              struct error *error)
{
    struct nearest_header nearest = {0};
    for (const char *separator = ",;\t|"; *separator; separator++) {
        struct reader reader = {.currency = currency,
                                .file = file,
                                .separator = *separator,
                                .nearest = &nearest,
                                .error = error};
        reader.names = exported_names_of(snapshot, *separator);
        read_lines(&reader, text);
        exported_names_free(&reader.names);
        if (reader.header_cells == 0)
            continue;
        if (reader.status != STATUS_OK)
            return fail_within(error, "line %zu", reader.row_line);
        return file->count > 0 ? STATUS_OK : fail(error, "it has a header, but no budgets");
    }
    if (nearest.cell_count > 0)
        return fail(error, "%s", nearest.lack.message);
    return fail(error,
                "no header in its first %d lines names the columns \"holder\" (or \"account\") "
                "and \"budget\"",
                MAX_LINES_ABOVE_HEADER);
}

enum status budget_file_read(const char *path, struct buffer *text, struct error *error)
{
    return file_read_text(path, FILE_MAX_BYTES, text, error);
}

void budget_file_free(struct budget_file *file)
{
    free(file->rows);
    arena_free(&file->arena);
    *file = (struct budget_file){0};
}

/* FNV-1a, of 64 bits, over each cell with its NUL. */
uint64_t budget_file_checksum(const struct budget_file *file)
{
    uint64_t checksum = UINT64_C(0xcbf29ce484222325);
    for (size_t position = 0; position < file->count; position++) {
        const struct budget_row *row = &file->rows[position];
        const char *const cells[] = {row->cluster, row->holder, row->tres,
                                     row->budget,  row->hours,  row->minutes};
        for (size_t i = 0; i < COUNT_OF(cells); i++) {
            const size_t length = strlen(cells[i]);
            for (size_t at = 0; at <= length; at++)
                checksum = (checksum ^ (unsigned char)cells[i][at]) * UINT64_C(0x100000001b3);
        }
    }
    return checksum;
}
