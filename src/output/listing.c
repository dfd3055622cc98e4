#include "output/listing.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "output/aligned.h"

enum {
    FLUSH_BYTES = 64 * 1024
};

struct listing {
    const struct column *columns;
    enum output_format format;
    FILE *stream;
    struct json_writer *json;
    struct aligned_table *table;

    size_t *chosen; /* the column printed at each place */
    size_t chosen_count;
    struct buffer *cells;    /* by place, already in the format's spelling */
    struct buffer **cell_of; /* by column; NULL if it is not printed */
    struct buffer pending;
};

static bool is_called(const struct column *column, const char *name)
{
    return text_equal_caseless(column->key, name) ||
           (column->alias && text_equal_caseless(column->alias, name));
}

static enum status refuse_field(const struct column *columns, size_t count, const char *name,
                                struct error *error)
{
    struct buffer known = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_separate(&known, ", ");
        buffer_add_text(&known, columns[i].key);
    }
    error_format(error, "unknown field '%.64s': choose from %s", name, buffer_text(&known));
    buffer_free(&known);
    return STATUS_USAGE;
}

static void choose(struct listing *listing, size_t column)
{
    if (listing->cell_of[column])
        return;
    listing->cell_of[column] = &listing->cells[listing->chosen_count];
    listing->chosen[listing->chosen_count++] = column;
}

static enum status choose_named(struct listing *listing, size_t count, const char *fields,
                                struct error *error)
{
    char *copy = memory_copy_text(fields);
    char *rest = NULL;
    enum status status = STATUS_OK;
    for (char *name = strtok_r(copy, ", ", &rest); name && status == STATUS_OK;
         name = strtok_r(NULL, ", ", &rest)) {
        name[strcspn(name, "%")] = '\0'; /* sshare's widths: nothing is cut here */
        bool is_known = false;
        for (size_t i = 0; i < count; i++) {
            if (text_equal_caseless(name, "all") ||
                (!is_known && is_called(&listing->columns[i], name))) {
                choose(listing, i);
                is_known = true;
            }
        }
        if (!is_known)
            status = refuse_field(listing->columns, count, name, error);
    }
    free(copy);
    return status == STATUS_OK && !listing->chosen_count
               ? refuse_field(listing->columns, count, fields, error)
               : status;
}

static void choose_usual(struct listing *listing, size_t count)
{
    static const uint32_t left_out[] = {
        [OUTPUT_TABLE] = COLUMN_NOT_TABLE,
        [OUTPUT_PARSABLE] = COLUMN_NOT_FLAT,
        [OUTPUT_CSV] = COLUMN_NOT_FLAT,
        [OUTPUT_JSON] = COLUMN_NOT_JSON,
    };
    for (size_t i = 0; i < count; i++)
        if (!(listing->columns[i].flags & left_out[listing->format]))
            choose(listing, i);
}

static void begin_table(struct listing *listing, const struct output_options *options)
{
    struct aligned_column *columns = memory_new(listing->chosen_count, sizeof *columns);
    for (size_t i = 0; i < listing->chosen_count; i++) {
        const struct column *column = &listing->columns[listing->chosen[i]];
        columns[i] = (struct aligned_column){
            column->title ? column->title : column->key, column->flags & COLUMN_RIGHT,
            (column->flags & COLUMN_IF_FILLED) && !options->fields};
    }
    listing->table =
        aligned_new(columns, listing->chosen_count, !options->no_header, listing->stream);
    free(columns);
}

enum status listing_open(const struct column *columns, size_t column_count,
                         const struct output_options *options, FILE *stream,
                         struct json_writer *json, struct listing **listing, struct error *error)
{
    struct listing *opened = memory_new(1, sizeof *opened);
    *opened = (struct listing){
        .columns = columns,
        .format = options->format,
        .stream = stream,
        .json = json,
        .chosen = memory_new(column_count, sizeof *opened->chosen),
        .cells = memory_new(column_count, sizeof *opened->cells),
        .cell_of = memory_new(column_count, sizeof(struct buffer *)),
    };
    if (!options->fields) {
        choose_usual(opened, column_count);
    } else if (choose_named(opened, column_count, options->fields, error) != STATUS_OK) {
        listing_discard(opened);
        return STATUS_USAGE;
    }
    if (opened->format == OUTPUT_TABLE) {
        begin_table(opened, options);
    } else if (opened->format != OUTPUT_JSON && !options->no_header) {
        for (size_t i = 0; i < column_count; i++)
            listing_text(opened, i, columns[i].key);
        listing_end_row(opened);
    }
    *listing = opened;
    return STATUS_OK;
}

bool listing_wants(const struct listing *listing, size_t column)
{
    return listing->cell_of[column] != NULL;
}

enum output_format listing_format(const struct listing *listing)
{
    return listing->format;
}

/* NULL if the column is not printed. */
static struct buffer *empty_cell(struct listing *listing, size_t column)
{
    struct buffer *cell = listing->cell_of[column];
    if (cell && cell->length)
        buffer_truncate(cell, 0);
    return cell;
}

static void add_csv_text(struct buffer *cell, const char *text)
{
    const char first = text[strspn(text, " ")];
    if (first && strchr("=+-@", first))
        buffer_add_char(cell, '\'');
    text_add_safe_utf8(cell, text);
    if (!strpbrk(text, "\",;"))
        return;
    char *bare = buffer_take(cell);
    buffer_add_char(cell, '"');
    for (const char *byte = bare; *byte; byte++) {
        if (*byte == '"')
            buffer_add_char(cell, '"');
        buffer_add_char(cell, *byte);
    }
    buffer_add_char(cell, '"');
    free(bare);
}

void listing_text(struct listing *listing, size_t column, const char *text)
{
    struct buffer *cell = empty_cell(listing, column);
    if (!cell || !text)
        return;
    switch (listing->format) {
    case OUTPUT_TABLE:
        text_add_safe(cell, text);
        break;
    case OUTPUT_PARSABLE:
        text_add_safe_utf8(cell, text);
        for (char *bar = cell->bytes; (bar = strchr(bar, '|'));)
            *bar = '?';
        break;
    case OUTPUT_CSV:
        add_csv_text(cell, text);
        break;
    case OUTPUT_JSON:
        text_add_json(cell, text);
        break;
    }
}

static void set_verbatim(struct listing *listing, size_t column, const char *text)
{
    struct buffer *cell = empty_cell(listing, column);
    if (cell)
        buffer_add_text(cell, text);
}

void listing_count(struct listing *listing, size_t column, uint64_t count)
{
    if (!listing_wants(listing, column))
        return;
    char digits[32];
    char *start = digits + sizeof digits - 1;
    *start = '\0';
    for (int written = 0; count || !written; written++, count /= 10) {
        if (listing->format == OUTPUT_TABLE && written && written % 3 == 0)
            *--start = ',';
        *--start = (char)('0' + count % 10);
    }
    set_verbatim(listing, column, start);
}

void listing_flag(struct listing *listing, size_t column, bool flag)
{
    if (listing->format == OUTPUT_JSON)
        set_verbatim(listing, column, flag ? "true" : "false");
    else
        set_verbatim(listing, column, flag ? "yes" : "no");
}

void listing_number(struct listing *listing, size_t column, struct ratio value, int decimals)
{
    if (listing_wants(listing, column))
        set_verbatim(
            listing, column,
            (listing->format == OUTPUT_TABLE ? ratio_text_grouped : ratio_text)(value, decimals)
                .text);
}

void listing_figure(struct listing *listing, size_t column, const char *shown, const char *plain)
{
    if (listing->format == OUTPUT_TABLE)
        listing_text(listing, column, shown);
    else if (listing->format == OUTPUT_JSON)
        listing_text(listing, column, *plain ? plain : NULL);
    else
        set_verbatim(listing, column, plain);
}

void listing_money(struct listing *listing, size_t column, const struct currency *currency,
                   struct ratio amount)
{
    if (!listing_wants(listing, column))
        return;
    const struct short_text text = listing->format == OUTPUT_TABLE ? money_text(currency, amount)
                                                                   : money_plain(currency, amount);
    listing_figure(listing, column, text.text, text.text);
}

void listing_absent(struct listing *listing, size_t column, const char *word)
{
    listing_text(listing, column, listing->format == OUTPUT_JSON ? NULL : word);
}

static void flush_pending(struct listing *listing)
{
    fwrite(buffer_text(&listing->pending), 1, listing->pending.length, listing->stream);
    buffer_truncate(&listing->pending, 0);
}

static void end_flat_row(struct listing *listing)
{
    const char separator = listing->format == OUTPUT_CSV ? ',' : '|';
    for (size_t i = 0; i < listing->chosen_count; i++) {
        if (i)
            buffer_add_char(&listing->pending, separator);
        buffer_add(&listing->pending, listing->cells[i].bytes, listing->cells[i].length);
    }
    buffer_add_char(&listing->pending, '\n');
    if (listing->pending.length > FLUSH_BYTES)
        flush_pending(listing);
}

static void end_json_row(struct listing *listing)
{
    json_begin_object(listing->json, NULL);
    for (size_t i = 0; i < listing->chosen_count; i++)
        json_put_literal(listing->json, listing->columns[listing->chosen[i]].key,
                         listing->cells[i].length ? listing->cells[i].bytes : "null");
    json_end_object(listing->json);
}

void listing_end_row(struct listing *listing)
{
    if (listing->format == OUTPUT_TABLE)
        aligned_add_row(listing->table, listing->cells);
    else if (listing->format == OUTPUT_JSON)
        end_json_row(listing);
    else
        end_flat_row(listing);
    for (size_t i = 0; i < listing->chosen_count; i++)
        buffer_truncate(&listing->cells[i], 0);
}

void listing_close(struct listing *listing)
{
    if (listing->table)
        aligned_flush(listing->table);
    flush_pending(listing);
    listing_discard(listing);
}

void listing_discard(struct listing *listing)
{
    if (!listing)
        return;
    for (size_t i = 0; i < listing->chosen_count; i++)
        buffer_free(&listing->cells[i]);
    aligned_free(listing->table);
    buffer_free(&listing->pending);
    free(listing->cell_of);
    free(listing->cells);
    free(listing->chosen);
    free(listing);
}
