#include "output/listing.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "output/aligned.h"
#include "output/cell.h"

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
    struct output_cell *cells; /* by place */
    struct output_cell
        *leads; /* by place: the separator, or the JSON key, that goes before a cell */
    struct output_cell **cell_of; /* by column; NULL if it is not printed */
    struct buffer spelled;        /* scratch */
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

static void set_leads(struct listing *listing)
{
    struct buffer *lead = &listing->spelled;
    for (size_t i = 0; i < listing->chosen_count; i++) {
        buffer_truncate(lead, 0);
        if (listing->format == OUTPUT_JSON) {
            buffer_add_text(lead, i ? ", " : "{");
            text_add_json(lead, listing->columns[listing->chosen[i]].key);
            buffer_add_text(lead, ": ");
        } else if (i) {
            buffer_add_char(lead, listing->format == OUTPUT_CSV ? ',' : '|');
        }
        cell_set(&listing->leads[i], buffer_text(lead));
    }
}

static void clear_cell(const struct listing *listing, struct output_cell *cell)
{
    static const char null[CELL_BLOCK_BYTES] = "null";
    cell->bytes = null;
    cell->length = cell->width = listing->format == OUTPUT_JSON ? strlen("null") : 0;
}

static void clear_cells(struct listing *listing)
{
    for (size_t i = 0; i < listing->chosen_count; i++)
        clear_cell(listing, &listing->cells[i]);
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
        .leads = memory_new(column_count, sizeof *opened->leads),
        .cell_of = memory_new(column_count, sizeof(struct output_cell *)),
    };
    if (!options->fields) {
        choose_usual(opened, column_count);
    } else if (choose_named(opened, column_count, options->fields, error) != STATUS_OK) {
        listing_discard(opened);
        return STATUS_USAGE;
    }
    set_leads(opened);
    clear_cells(opened);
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

/* Whether a spreadsheet would run the text. */
static bool is_formula(const char *text)
{
    while (*text == ' ')
        text++;
    return *text == '=' || *text == '+' || *text == '-' || *text == '@';
}

/* Readers of CSV drop these unless the cell is quoted. */
static bool has_outer_space(const char *text)
{
    return *text == ' ' || (*text && text[strlen(text) - 1] == ' ');
}

static void add_csv_text(struct buffer *spelled, const char *text)
{
    struct buffer safe = {0};
    buffer_add_text(&safe, is_formula(text) ? "'" : "");
    text_add_safe_utf8(&safe, text);
    const char *quote = strpbrk(text, "\",;") || has_outer_space(safe.bytes) ? "\"" : "";
    buffer_add_text(spelled, quote);
    for (const char *byte = safe.bytes; *byte; byte++) {
        if (*byte == '"')
            buffer_add_char(spelled, '"');
        buffer_add_char(spelled, *byte);
    }
    buffer_add_text(spelled, quote);
    buffer_free(&safe);
}

/* Kept out of line, so that a plain text does not pay for its stack frame. */
__attribute__((noinline)) static const char *spell_text(struct listing *listing, const char *text)
{
    struct buffer *spelled = &listing->spelled;
    buffer_truncate(spelled, 0);
    switch (listing->format) {
    case OUTPUT_TABLE:
        text_add_safe(spelled, text);
        break;
    case OUTPUT_PARSABLE:
        text_add_safe_utf8(spelled, text);
        for (char *bar = spelled->bytes; (bar = strchr(bar, '|'));)
            *bar = '?';
        break;
    case OUTPUT_CSV:
        add_csv_text(spelled, text);
        break;
    case OUTPUT_JSON:
        text_add_json(spelled, text);
        break;
    }
    return buffer_text(spelled);
}

void listing_text(struct listing *listing, size_t column, const char *text)
{
    struct output_cell *cell = listing->cell_of[column];
    if (!cell)
        return;
    if (!text)
        clear_cell(listing, cell);
    else if ((listing->format == OUTPUT_CSV && (is_formula(text) || has_outer_space(text))) ||
             !cell_set_plain(cell, text, listing->format == OUTPUT_JSON))
        cell_set(cell, spell_text(listing, text));
}

static void set_verbatim(struct listing *listing, size_t column, const char *text)
{
    struct output_cell *cell = listing->cell_of[column];
    if (cell && *text)
        cell_set(cell, text);
    else if (cell)
        clear_cell(listing, cell);
}

void listing_count(struct listing *listing, size_t column, uint64_t count)
{
    if (listing_wants(listing, column))
        cell_set_count(listing->cell_of[column], count, listing->format == OUTPUT_TABLE);
}

void listing_decimal(struct listing *listing, size_t column, const struct decimal *value)
{
    if (!listing_wants(listing, column))
        return;
    const char quote = listing->format == OUTPUT_JSON ? '"' : '\0';
    const struct decimal plain = {value->digits, value->decimals, false, quote, quote};
    cell_set_decimal(listing->cell_of[column], listing->format == OUTPUT_TABLE ? value : &plain);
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

static void add_row(const struct listing *listing, struct buffer *lines, char last)
{
    const struct output_cell *leads = listing->leads;
    const struct output_cell *cells = listing->cells;
    const size_t count = listing->chosen_count;
    size_t most_bytes = CELL_BLOCK_BYTES;
    for (size_t i = 0; i < count; i++)
        most_bytes += leads[i].length + cells[i].length;
    char *end = buffer_room(lines, most_bytes);
    for (size_t i = 0; i < count; i++)
        end = cell_copy(cell_copy(end, &leads[i]), &cells[i]);
    *end++ = last;
    buffer_keep(lines, end);
}

void listing_end_row(struct listing *listing)
{
    if (listing->format == OUTPUT_TABLE)
        aligned_add_row(listing->table, listing->cells);
    else if (listing->format == OUTPUT_JSON)
        add_row(listing, json_begin_element(listing->json), '}');
    else
        add_row(listing, &listing->pending, '\n');
    if (listing->pending.length > FLUSH_BYTES)
        flush_pending(listing);
    clear_cells(listing);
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
    for (size_t i = 0; i < listing->chosen_count; i++) {
        cell_free(&listing->cells[i]);
        cell_free(&listing->leads[i]);
    }
    buffer_free(&listing->spelled);
    aligned_free(listing->table);
    buffer_free(&listing->pending);
    free(listing->cell_of);
    free(listing->leads);
    free(listing->cells);
    free(listing->chosen);
    free(listing);
}
