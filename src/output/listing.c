#include "output/listing.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "output/cell.h"
#include "output/column_choice.h"
#include "output/layout.h"

enum {
    FLUSH_BYTES = 64 * 1024,
    MAX_HELD_ROWS = 100000,
};

struct listing {
    const char *cluster; /* NULL if that column is not printed */
    enum output_format format;
    FILE *stream;
    struct json_writer *json;

    struct column_choice choice; /* the next three are in its order */
    struct output_cell *cells;
    struct output_cell *prefixes; /* the separator, or the JSON key, that goes before each cell */
    struct layout_column *layout;
    struct output_cell **cell_of; /* by column; NULL if it is not printed */
    struct buffer scratch;
    struct buffer pending;

    /* A table holds its first rows back, to learn the widths. */
    bool is_holding;
    struct buffer held; /* cells, each with a NUL after it */
    size_t held_rows;
    struct listing *earlier; /* see listing_continue */
};

static void clear_cell(const struct listing *listing, struct output_cell *cell)
{
    static const char null[CELL_BLOCK_BYTES] = "null";
    cell->bytes = null;
    cell->length = cell->width = listing->format == OUTPUT_JSON ? strlen("null") : 0;
}

static void clear_cells(struct listing *listing)
{
    for (size_t i = 0; i < listing->choice.count; i++)
        clear_cell(listing, &listing->cells[i]);
}

static void hold_row(struct listing *listing)
{
    for (size_t i = 0; i < listing->choice.count; i++) {
        const struct output_cell *cell = &listing->cells[i];
        layout_measure(&listing->layout[i], cell->width);
        buffer_add(&listing->held, cell->bytes, cell->length);
        buffer_add_char(&listing->held, '\0');
    }
    listing->held_rows++;
}

static void begin_table(struct listing *listing, const struct output_options *options)
{
    for (size_t i = 0; i < listing->choice.count; i++) {
        const struct column *column = &listing->choice.columns[listing->choice.chosen[i]];
        listing->layout[i].is_right_aligned = column->flags & COLUMN_RIGHT;
        listing->layout[i].is_shown = !(column->flags & COLUMN_IF_FILLED) || options->fields;
        cell_set(&listing->cells[i], column->title ? column->title : column->key);
    }
    listing->is_holding = true;
    if (!options->no_header)
        hold_row(listing);
    clear_cells(listing);
}

static void set_prefixes(struct listing *listing)
{
    struct buffer *prefix = &listing->scratch;
    for (size_t i = 0; i < listing->choice.count; i++) {
        buffer_truncate(prefix, 0);
        if (listing->format == OUTPUT_JSON) {
            buffer_add_text(prefix, i ? ", " : "{");
            text_add_json(prefix, listing->choice.columns[listing->choice.chosen[i]].key);
            buffer_add_text(prefix, ": ");
        } else if (i) {
            buffer_add_char(prefix, listing->format == OUTPUT_CSV ? ',' : '|');
        }
        cell_set(&listing->prefixes[i], buffer_text(prefix));
    }
}

enum status listing_open(const struct column *columns, size_t column_count,
                         const struct output_options *options, FILE *stream,
                         struct json_writer *json, struct listing **listing, struct error *error)
{
    struct column_choice choice;
    if (column_choice_make(columns, column_count, options, &choice, error) != STATUS_OK) {
        column_choice_free(&choice);
        return STATUS_USAGE;
    }
    struct listing *opened = memory_new(1, sizeof *opened);
    *opened = (struct listing){
        .format = options->format,
        .stream = stream,
        .json = json,
        .choice = choice,
        .cells = memory_new(choice.count, sizeof *opened->cells),
        .prefixes = memory_new(choice.count, sizeof *opened->prefixes),
        .layout = memory_new(choice.count, sizeof *opened->layout),
        .cell_of = memory_new(column_count + 1, sizeof(struct output_cell *)),
    };
    for (size_t i = 0; i < choice.count; i++)
        opened->cell_of[choice.chosen[i]] = &opened->cells[i];
    set_prefixes(opened);
    clear_cells(opened);
    if (opened->format == OUTPUT_TABLE) {
        begin_table(opened, options);
    } else if (opened->format != OUTPUT_JSON && !options->no_header) {
        for (size_t i = 0; i <= column_count; i++)
            listing_text(opened, i, opened->choice.columns[i].key);
        listing_end_row(opened);
    }
    if (listing_wants(opened, opened->choice.cluster_column))
        opened->cluster = options->cluster;
    *listing = opened;
    return STATUS_OK;
}

enum status listing_check_fields(const struct column *columns, size_t column_count,
                                 const struct output_options *options, struct error *error)
{
    struct column_choice choice;
    const enum status status = column_choice_make(columns, column_count, options, &choice, error);
    column_choice_free(&choice);
    return status;
}

void listing_continue(struct listing *listing, struct listing *earlier)
{
    listing->earlier = earlier;
}

bool listing_wants(const struct listing *listing, size_t column)
{
    return listing->cell_of[column] != NULL;
}

enum output_format listing_format(const struct listing *listing)
{
    return listing->format;
}

void listing_text(struct listing *listing, size_t column, const char *text)
{
    struct output_cell *cell = listing->cell_of[column];
    if (!cell)
        return;
    if (!text)
        clear_cell(listing, cell);
    else
        cell_set_text(cell, text, listing->format, &listing->scratch);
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

void listing_serial(struct listing *listing, size_t column, uint64_t number)
{
    if (listing_wants(listing, column))
        cell_set_count(listing->cell_of[column], number, false);
}

void listing_flag(struct listing *listing, size_t column, bool flag)
{
    if (listing_wants(listing, column))
        set_verbatim(listing, column, flag ? "true" : "false");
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

/* For every format but the table. */
static void add_row(const struct listing *listing, struct buffer *lines, char last)
{
    const struct output_cell *prefixes = listing->prefixes;
    const struct output_cell *cells = listing->cells;
    const size_t count = listing->choice.count;
    size_t max_bytes = CELL_BLOCK_BYTES;
    for (size_t i = 0; i < count; i++)
        max_bytes += prefixes[i].length + cells[i].length;
    char *end = buffer_room(lines, max_bytes);
    for (size_t i = 0; i < count; i++)
        end = cell_copy(cell_copy(end, &prefixes[i]), &cells[i]);
    *end++ = last;
    buffer_keep(lines, end);
}

/* Returns the row after it. */
static const char *load_held_row(struct listing *listing, const char *row)
{
    for (size_t i = 0; i < listing->choice.count; i++) {
        cell_set(&listing->cells[i], row);
        row += listing->cells[i].length + 1;
    }
    return row;
}

static void print_held_rows(struct listing *listing)
{
    for (const char *next = buffer_text(&listing->held); listing->held_rows; listing->held_rows--) {
        next = load_held_row(listing, next);
        layout_add_row(listing->layout, listing->choice.count, listing->cells, &listing->pending);
        if (listing->pending.length > FLUSH_BYTES)
            flush_pending(listing);
    }
    buffer_free(&listing->held);
    listing->is_holding = false;
    flush_pending(listing);
}

static void add_table_row(struct listing *listing)
{
    if (!listing->is_holding) {
        layout_add_row(listing->layout, listing->choice.count, listing->cells, &listing->pending);
        return;
    }
    hold_row(listing);
    /* Past the limit every column is shown, since a later row may fill it. */
    const bool is_at_limit = listing->held_rows >= MAX_HELD_ROWS && !listing->earlier;
    for (size_t i = 0; i < listing->choice.count; i++)
        listing->layout[i].is_shown |= listing->cells[i].length > 0 || is_at_limit;
    if (is_at_limit)
        print_held_rows(listing);
}

void listing_end_row(struct listing *listing)
{
    if (listing->cluster)
        listing_text(listing, listing->choice.cluster_column, listing->cluster);
    if (listing->format == OUTPUT_TABLE)
        add_table_row(listing);
    else if (listing->format == OUTPUT_JSON)
        add_row(listing, json_begin_element(listing->json), '}');
    else
        add_row(listing, &listing->pending, '\n');
    if (listing->pending.length > FLUSH_BYTES)
        flush_pending(listing);
    clear_cells(listing);
}

static void hand_rows_over(struct listing *listing)
{
    for (const char *next = buffer_text(&listing->held); listing->held_rows; listing->held_rows--) {
        next = load_held_row(listing->earlier, next);
        add_table_row(listing->earlier);
    }
}

void listing_close(struct listing *listing)
{
    if (listing->earlier)
        hand_rows_over(listing);
    else
        print_held_rows(listing);
    listing_discard(listing);
}

void listing_discard(struct listing *listing)
{
    if (!listing)
        return;
    for (size_t i = 0; i < listing->choice.count; i++) {
        cell_free(&listing->cells[i]);
        cell_free(&listing->prefixes[i]);
    }
    buffer_free(&listing->scratch);
    buffer_free(&listing->held);
    buffer_free(&listing->pending);
    free(listing->cell_of);
    free(listing->layout);
    free(listing->prefixes);
    free(listing->cells);
    column_choice_free(&listing->choice);
    free(listing);
}
