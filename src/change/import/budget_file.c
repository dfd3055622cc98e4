#include "change/import/budget_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/spreadsheet.h"
#include "change/import/budget_header.h"

#define FILE_MAX_BYTES ((size_t)32 << 20)
#define MAX_ROWS 200000
#define MAX_LINES_ABOVE_HEADER 100
#define DIGITS "0123456789"
#define SEVERAL_HOLDERS INT32_MAX

struct reader {
    const struct currency *currency;
    const struct snapshot *snapshot;
    struct budget_file *file;
    struct name_index altered_names; /* the holders that an export writes with a ? in them */
    const struct spreadsheet_row *row;
    struct budget_header header;
    size_t header_cells;
    /* Of the row that came closest to being a header, to explain why there is none. */
    size_t near_header_cells;
    struct error near_header_problem;
    struct error *error;
};

static const char *cell_of(const struct reader *reader, enum column_role role)
{
    return spreadsheet_cell(reader->row, reader->header.columns[role]);
}

static enum status check_currency(const struct reader *reader, const char *name)
{
    if (!*name || currency_is_called(reader->currency, name))
        return STATUS_OK;
    return fail(reader->error, "the budget is in \"%.40s\", but budgets here are in %s", name,
                reader->currency->code);
}

/* An export writes ? for a character that cannot be printed, and with -P for a |. */
static void index_altered_names(struct reader *reader, char separator)
{
    const struct snapshot *snapshot = reader->snapshot;
    struct buffer written = {0};
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        buffer_truncate(&written, 0);
        text_add_safe_utf8(&written, snapshot->holders[i].name);
        for (size_t at = 0; separator == '|' && at < written.length; at++) {
            if (written.bytes[at] == '|')
                written.bytes[at] = '?';
        }
        if (text_equal(buffer_text(&written), snapshot->holders[i].name))
            continue;
        const char *name = arena_text(&reader->file->arena, buffer_text(&written));
        bool is_taken = snapshot_find_holder(snapshot, name) ||
                        name_index_get(&reader->altered_names, name) != NO_INDEX;
        name_index_put(&reader->altered_names, name, is_taken ? SEVERAL_HOLDERS : (int32_t)i);
    }
    buffer_free(&written);
}

static enum status try_header(void *context, const struct spreadsheet_row *cells, bool *is_header,
                              struct error *error)
{
    struct reader *reader = context;
    const struct title_row row = {cells->cells, cells->count, reader->file->is_of_grants};
    const struct budget_header *header = &reader->header;
    reader->header = budget_header_of(row, reader->currency);
    const size_t required_found = budget_header_required_found(header);
    if (required_found == 1 && row.count > reader->near_header_cells &&
        budget_header_check(header, row, reader->currency, &reader->near_header_problem) !=
            STATUS_OK) {
        reader->near_header_cells = row.count;
        error_prefix(&reader->near_header_problem, "line %zu", cells->line);
    }
    *is_header = required_found == 2;
    if (!*is_header)
        return STATUS_OK;
    index_altered_names(reader, cells->separator);
    struct budget_file *file = reader->file;
    struct buffer ignored = {0};
    budget_header_list_ignored(header, row, &ignored);
    file->ignored_columns = arena_text(&file->arena, buffer_text(&ignored));
    buffer_free(&ignored);
    file->amount_title = arena_text(&file->arena, row.titles[header->amount_column]);
    file->counted_tres = header->counted_tres;
    reader->header_cells = row.count;
    return budget_header_check(header, row, reader->currency, error);
}

/* A row is not a comment just because its first column holds a ticket number, such as #17. */
static bool is_comment(const struct reader *reader)
{
    const char *holder = cell_of(reader, reader->header.name_role);
    return *spreadsheet_cell(reader->row, 0) == '#' && (*holder == '#' || reader->row->count == 1);
}

static bool is_repeated_header(const struct reader *reader)
{
    /* A shortcut: nearly every row has a number here. */
    if (isdigit((unsigned char)*spreadsheet_cell(reader->row, reader->header.amount_column)))
        return false;
    const struct budget_header again = budget_header_of(
        (struct title_row){reader->row->cells, reader->row->count, reader->file->is_of_grants},
        reader->currency);
    return memcmp(again.columns, reader->header.columns, sizeof again.columns) == 0 &&
           text_equal(again.counted_tres, reader->header.counted_tres);
}

/* Whether two cells, with the comma between them, read as 1,200 or $1,200.50. */
static bool reads_as_one_number(const char *first, const char *second)
{
    first += strcspn(first, DIGITS);
    size_t digits = strspn(first, DIGITS);
    return digits >= 1 && digits <= 3 && !first[digits] && *first != '0' &&
           strspn(second, DIGITS) == 3 && (!second[3] || second[3] == '.');
}

/* An unquoted 1,200 also gives the right cell count if the row leaves out its last cell. */
static enum status check_amount_not_split(const struct reader *reader)
{
    size_t column = reader->header.amount_column;
    if (reader->row->separator != ',')
        return STATUS_OK;
    const char *budget = spreadsheet_cell(reader->row, column);
    const char *next = spreadsheet_cell(reader->row, column + 1);
    bool is_out_of_place = reader->row->count < reader->header_cells || *next == '0' ||
                           reader->header.columns[NOTE_COLUMN] != NO_COLUMN;
    if (!is_out_of_place || !reads_as_one_number(budget, next))
        return STATUS_OK;
    return fail(reader->error, "%.20s,%.20s could be one amount: write %.20s%.20s or %.20s.00",
                budget, next, budget, next, budget);
}

/* An unquoted 1,200 in a file with commas makes two cells, and would be read as 1. */
static enum status check_cell_count(const struct reader *reader)
{
    bool has_extra = false;
    for (size_t i = reader->header_cells; i < reader->row->count; i++)
        has_extra = has_extra || *reader->row->cells[i];
    size_t budget = reader->header.amount_column;
    bool is_split = reader->row->separator == ',' && reader->row->count > reader->header_cells &&
                    isdigit((unsigned char)*spreadsheet_cell(reader->row, budget + 1));
    if (!has_extra && !is_split)
        return check_amount_not_split(reader);
    return fail(reader->error, "it has %zu cells, and the header %zu%s", reader->row->count,
                reader->header_cells, is_split ? "; put an amount with a comma in quotes" : "");
}

/* The cell less only the apostrophe that an export puts before what looks like a formula. */
static const char *exported_cell_of(const struct reader *reader, enum column_role role)
{
    size_t column = reader->header.columns[role];
    const char *cell = column < reader->row->count ? reader->row->untrimmed_cells[column] : "";
    bool has_apostrophe = *cell == '\'' && strspn(cell + 1 + strspn(cell + 1, " "), "=+-@") > 0;
    return cell + has_apostrophe;
}

/* Finds the holder whose name the row has exactly as an export writes it; else sets NULL. */
static enum status find_exported_holder(struct reader *reader, const struct holder **holder)
{
    const char *name = exported_cell_of(reader, reader->header.name_role);
    const char *user = exported_cell_of(reader, USER_COLUMN);
    const char *partition = exported_cell_of(reader, PARTITION_COLUMN);
    bool is_whole = reader->header.name_role == HOLDER_COLUMN && strchr(name, '/');
    if (!is_whole && (*user || *partition))
        name = arena_format(&reader->file->arena, "%s/%s%s%s", name, user, *partition ? "/" : "",
                            partition);
    int32_t position = name_index_get(&reader->altered_names, name);
    if (position == SEVERAL_HOLDERS)
        return fail(
            reader->error,
            "%.80s stands for several accounts, users or QOS, whose names cannot be printed", name);
    *holder = position == NO_INDEX ? snapshot_find_holder(reader->snapshot, name)
                                   : snapshot_holder_at(reader->snapshot, position);
    return STATUS_OK;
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
    return fail(
        reader->error,
        "it names the QOS %.40s: for that budget write qos:%.40s in place of the account, and for "
        "an account's budget leave the QOS empty",
        qos, qos);
}

static enum status read_amount_cell(const struct reader *reader, enum column_role role,
                                    const char **figure)
{
    const char separator = reader->row->separator;
    /* Semicolons come from countries with a decimal comma, and tabs from anywhere. */
    const struct number_style style = {.separator = separator,
                                       .decimal_marks = separator == ',' ? "." : "",
                                       .thousands_marks = separator == ';' ? "" : ","};
    struct buffer plain = {0};
    enum status status =
        spreadsheet_add_plain_number(&plain, cell_of(reader, role), style, reader->error);
    *figure = plain.length > 0 ? arena_text(&reader->file->arena, text_trim(plain.bytes)) : "";
    buffer_free(&plain);
    return status;
}

/* A spreadsheet may save a day with the time 00:00:00, and an end includes its whole day. */
static const char *day_cell(const struct reader *reader, enum column_role role)
{
    const char *cell = cell_of(reader, role);
    const char *time = strrchr(cell, ' ');
    const bool is_midnight = time && text_list_has("00:00:00,00:00,0:00,0:00:00", time + 1);
    return arena_format(&reader->file->arena, "%.*s", (int)(is_midnight ? time - cell : INT32_MAX),
                        cell);
}

static enum status read_grant_cells(const struct reader *reader, struct budget_row *row)
{
    struct arena *arena = &reader->file->arena;
    row->grant = arena_text(arena, cell_of(reader, GRANT_COLUMN));
    row->starts = day_cell(reader, STARTS_COLUMN);
    row->ends = day_cell(reader, ENDS_COLUMN);
    row->every = arena_text(arena, cell_of(reader, EVERY_COLUMN));
    row->code = arena_text(arena, cell_of(reader, CODE_COLUMN));
    row->email = arena_text(arena, cell_of(reader, EMAIL_COLUMN));
    if (read_amount_cell(reader, CARRY_COLUMN, &row->carry) != STATUS_OK)
        return STATUS_FAILED;

    struct ratio carry;
    if (ratio_parse(row->carry, &carry) && ratio_sign(carry) > 0 &&
        ratio_compare(carry, ratio_whole(1)) <= 0)
        return fail(reader->error,
                    "the carry %s could be a share or a percentage: write it with %%", row->carry);
    return STATUS_OK;
}

static enum status take_row(void *context, const struct spreadsheet_row *cells, struct error *error)
{
    struct reader *reader = context;
    reader->row = cells;
    struct budget_file *file = reader->file;
    const struct holder *exported = NULL;
    if (is_repeated_header(reader))
        return STATUS_OK;
    if (find_exported_holder(reader, &exported) != STATUS_OK)
        return STATUS_FAILED;
    if (!exported && is_comment(reader)) {
        file->commented_rows += reader->row->count == reader->header_cells;
        return STATUS_OK;
    }
    struct budget_row row = {.line = cells->line};
    if (check_cell_count(reader) != STATUS_OK ||
        check_currency(reader, cell_of(reader, CURRENCY_COLUMN)) != STATUS_OK ||
        read_amount_cell(reader, BUDGET_COLUMN, &row.budget) != STATUS_OK ||
        read_amount_cell(reader, HOURS_COLUMN, &row.hours) != STATUS_OK ||
        read_amount_cell(reader, MINUTES_COLUMN, &row.minutes) != STATUS_OK)
        return STATUS_FAILED;
    row.holder = exported ? arena_text(&file->arena, exported->name) : holder_of(reader);
    if (!*row.holder && !*cell_of(reader, GRANT_COLUMN) && !*row.budget && !*row.hours &&
        !*row.minutes)
        return STATUS_OK;
    if (check_qos(reader, row.holder) != STATUS_OK)
        return STATUS_FAILED;
    if (!*row.holder)
        return fail(error, "it has %s, but no account, user or QOS",
                    file->is_of_grants ? "a grant" : "an amount");
    if (file->count == MAX_ROWS)
        return fail(error, "the file has more than %d rows; apply it in parts", MAX_ROWS);
    if (file->is_of_grants && read_grant_cells(reader, &row) != STATUS_OK)
        return STATUS_FAILED;
    row.cluster = arena_text(&file->arena, cell_of(reader, CLUSTER_COLUMN));
    row.tres = arena_text(&file->arena, cell_of(reader, TRES_COLUMN));
    *APPEND(file->rows, file->count) = row;
    return STATUS_OK;
}

enum status budget_file_parse(const char *text, const struct currency *currency,
                              const struct snapshot *snapshot, struct budget_file *file,
                              struct error *error)
{
    static const struct spreadsheet_visitor visitor = {try_header, take_row,
                                                       MAX_LINES_ABOVE_HEADER};
    struct reader reader = {
        .currency = currency, .snapshot = snapshot, .file = file, .error = error};
    bool has_header = false;
    const enum status status = spreadsheet_read(text, &visitor, &reader, &has_header, error);
    name_index_free(&reader.altered_names);
    if (status != STATUS_OK)
        return status;
    if (has_header)
        return file->count > 0 ? STATUS_OK : fail(error, "it has a header, but no budgets");
    if (reader.near_header_cells > 0)
        return fail(error, "%s", reader.near_header_problem.message);
    return fail(error,
                "no header in its first %d lines names the columns \"holder\" (or \"account\") "
                "%s",
                MAX_LINES_ABOVE_HEADER,
                file->is_of_grants ? "\"grant\" and \"amount\"" : "and \"budget\"");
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
        const char *const cells[] = {row->cluster, row->holder,  row->tres,  row->budget,
                                     row->hours,   row->minutes, row->grant, row->starts,
                                     row->ends,    row->every,   row->carry, row->code,
                                     row->email};
        for (size_t i = 0; i < COUNT_OF(cells) && cells[i]; i++) {
            const size_t length = strlen(cells[i]);
            for (size_t at = 0; at <= length; at++)
                checksum = (checksum ^ (unsigned char)cells[i][at]) * UINT64_C(0x100000001b3);
        }
    }
    return checksum;
}
