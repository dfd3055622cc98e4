#include "cloud/sacct/row.h"

#include <ctype.h>

enum {
    MAX_EXTRA_DELIMITERS = 1000
};

static struct span cell_at(const struct row *row, const struct layout *layout, size_t position)
{
    /* Fixed-width columns have one space between them. */
    const size_t gap = larger(layout->delimiter_length, 1);
    const size_t end = smaller(row->starts[position + 1] - gap, row->text.length);
    const size_t start = smaller(row->starts[position], end);
    return span_trim((struct span){row->text.start + start, end - start});
}

/* Both split_ functions note where each cell after the first starts, and return the cell count. */
static size_t split_at_delimiter(uint32_t *starts, struct span text, const struct layout *layout)
{
    size_t count = 1;
    struct span rest = text;
    for (layout_take_cell(layout, &rest); rest.start; layout_take_cell(layout, &rest))
        starts[count++] = (uint32_t)(rest.start - text.start);
    return count;
}

static size_t split_with_quotes(uint32_t *starts, struct span text, const struct layout *layout)
{
    size_t count = 1;
    bool is_quoted = false;
    bool began_with_quote = false;
    bool is_leading = true;
    for (uint32_t i = 0; i < text.length; i++) {
        char character = text.start[i];
        if (character == '"' && (is_leading || began_with_quote)) {
            began_with_quote = true;
            is_quoted = !is_quoted;
        }
        is_leading = is_leading && character == ' ';
        if (character == layout->delimiter[0] && !is_quoted) {
            starts[count++] = i + 1;
            began_with_quote = false;
            is_leading = true;
        }
    }
    /* sacct itself quotes nothing, so a lone quote is a user's text. */
    return is_quoted ? split_at_delimiter(starts, text, layout) : count;
}

/* Whether `item` is a "name=count" for a name that `list` does not have yet. */
static bool continues_tres(struct span list, struct span item)
{
    enum {
        MAX_LIST_BYTES = 2000
    };
    struct span name = span_take(&item, '=');
    if (item.length == 0 || list.length > MAX_LIST_BYTES || !memchr(list.start, '=', list.length))
        return false;
    while (list.length > 0) {
        struct span listed = span_take(&list, '=');
        if (listed.length == name.length && memcmp(listed.start, name.start, name.length) == 0)
            return false;
        span_take(&list, ',');
    }
    return true;
}

/* With --delimiter=, each item of a TRES list looks like a cell. */
static void rejoin_tres_lists(struct row *row, const struct layout *layout)
{
    size_t kept = 1;
    for (size_t i = 1; i < row->cell_count; i++) {
        uint32_t start = row->starts[kept - 1];
        struct span list = {row->text.start + start, row->starts[i] - 1 - start};
        bool has_spare = kept + (row->cell_count - i) > layout->column_count;
        if (!has_spare || !continues_tres(list, cell_at(row, layout, i)))
            row->starts[kept++] = row->starts[i];
    }
    row->starts[kept] = row->starts[row->cell_count];
    row->cell_count = kept;
}

void row_split(struct row *row, const struct layout *layout, struct span text)
{
    row->text = text;
    row->starts[0] = 0;
    if (layout->delimiter_length == 0) {
        row->cell_count = layout->column_count;
        for (size_t i = 1; i <= layout->column_count; i++)
            row->starts[i] = layout->columns[i].start;
        return;
    }
    row->cell_count = layout->has_quotes && memchr(text.start, '"', text.length)
                          ? split_with_quotes(row->starts, text, layout)
                          : split_at_delimiter(row->starts, text, layout);
    row->starts[row->cell_count] = (uint32_t)(text.length + layout->delimiter_length);
    if (row->cell_count > layout->column_count && text_equal(layout->delimiter, ","))
        rejoin_tres_lists(row, layout);
}

bool row_is_job_id(struct span text)
{
    size_t digits = 0;
    while (digits < text.length && text.start[digits] >= '0' && text.start[digits] <= '9')
        digits++;
    return digits > 0 && (digits == text.length || text.start[digits] == '.' ||
                          text.start[digits] == '_' || text.start[digits] == '+');
}

static bool looks_like(struct span cell, enum cell_kind kind)
{
    uint64_t figure = 0;
    enum run_state state = RUN_COMPLETED;
    bool is_numeric = cell.length == 0 || isdigit((unsigned char)cell.start[0]);
    switch (kind) {
    case CELL_ID:
        return row_is_job_id(cell);
    case CELL_STATE:
        return run_state_parse(cell, &state);
    case CELL_DURATION:
        return span_to_seconds(span_take(&cell, '.'), &figure);
    case CELL_COUNT:
        return cell.length == 0 || span_to_count(cell, &figure);
    case CELL_REQUIRED_COUNT:
        return span_to_count(cell, &figure);
    case CELL_DATE:
        return is_numeric || span_is(cell, "Unknown") || span_is(cell, "None");
    case CELL_MEMORY:
        return is_numeric && !memchr(cell.start, ':', cell.length);
    case CELL_TRES:
        return cell.length == 0 || memchr(cell.start, '=', cell.length);
    default:
        return true;
    }
}

/* Whether the columns from `first` up to `end` match the cells `shift` places to their right. */
static bool columns_fit(const struct row *row, const struct layout *layout, size_t first,
                        size_t end, size_t shift)
{
    for (size_t i = first; i < end; i++)
        if (!looks_like(cell_at(row, layout, i + shift), layout->columns[i].kind))
            return false;
    return true;
}

bool row_matches_columns(const struct row *row, const struct layout *layout)
{
    size_t end = row->cell_count < layout->column_count ? row->cell_count : layout->column_count;
    return columns_fit(row, layout, 0, end, 0);
}

static void take_fields(struct row *row, const struct layout *layout, size_t first, size_t end,
                        size_t shift)
{
    for (size_t i = first; i < end; i++)
        if (layout->columns[i].field != SACCT_FIELD_COUNT)
            row->fields[layout->columns[i].field] = cell_at(row, layout, i + shift);
}

/* Raises `shift` until these columns match their cells. False unless exactly one shift does. */
static bool find_shift(const struct row *row, const struct layout *layout, size_t first, size_t end,
                       size_t *shift)
{
    size_t extra = row->cell_count - layout->column_count;
    /* The last columns of a row have every extra cell before them. */
    if (end == layout->column_count) {
        *shift = extra;
        return columns_fit(row, layout, first, end, extra);
    }
    size_t matches = 0;
    for (size_t tried = *shift; tried <= smaller(extra, MAX_EXTRA_DELIMITERS); tried++) {
        if (columns_fit(row, layout, first, end, tried)) {
            matches++;
            *shift = tried;
        }
    }
    return matches == 1;
}

/*
 * A delimiter inside free text, such as JobName, adds a cell and shifts all later columns. So each
 * group of columns between two of free text is searched for separately.
 */
static const char *realign_fields(struct row *row, const struct layout *layout)
{
    size_t shift = 0;
    take_fields(row, layout, 0, layout->first_free_text, 0);
    for (size_t first = layout->first_free_text + 1; first < layout->needed_count;) {
        size_t end = first;
        bool is_read = false;
        for (; end < layout->column_count && layout->columns[end].kind != CELL_FREE_TEXT; end++)
            is_read = is_read || layout->columns[end].field != SACCT_FIELD_COUNT;
        if (is_read && !find_shift(row, layout, first, end, &shift))
            return "text in it has the delimiter, so its cells are ambiguous; use a rarer "
                   "--delimiter";
        take_fields(row, layout, first, end, shift);
        first = end + 1;
    }
    return NULL;
}

static bool has_text_at(struct span text, size_t offset)
{
    return offset < text.length && text.start[offset] != ' ';
}

/*
 * sacct pads each cell with bytes on one side, and ends it with a space. A count that is too long
 * for its column is not cut, and pushes the rest of the row along.
 */
static bool is_aligned(const struct row *row, const struct layout *layout)
{
    const struct span text = row->text;
    for (size_t i = 0; i < layout->column_count; i++) {
        const size_t start = row->starts[i];
        const size_t end = row->starts[i + 1] - 1;
        if (has_text_at(text, end))
            return false;
        if (layout->columns[i].field != SACCT_FIELD_COUNT && !has_text_at(text, start) &&
            !has_text_at(text, end - 1) && cell_at(row, layout, i).length > 0)
            return false;
    }
    const size_t width = row->starts[layout->column_count];
    return text.length <= width || span_trim(span_after(text, width)).length == 0;
}

const char *row_find_fields(struct row *row, const struct layout *layout)
{
    for (size_t field = 0; field < SACCT_FIELD_COUNT; field++)
        row->fields[field] = span_of("");
    if (layout->delimiter_length == 0 && !is_aligned(row, layout))
        return "it is misaligned with the fixed-width columns; use sacct -P";
    if (row->cell_count < layout->needed_count)
        return "it has too few cells";
    if (row->cell_count > layout->column_count) {
        if (layout->first_free_text != LAYOUT_MAX_COLUMNS)
            return realign_fields(row, layout);
        for (size_t i = layout->column_count; i < row->cell_count; i++)
            if (cell_at(row, layout, i).length > 0)
                return "it has too many cells";
    }
    take_fields(row, layout, 0, layout->needed_count, 0);
    return NULL;
}
