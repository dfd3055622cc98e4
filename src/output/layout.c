#include "output/layout.h"

#include "output/cell.h"

size_t layout_width(const struct layout_column *columns, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += columns[i].is_shown ? columns[i].width + LAYOUT_GAP : 0;
    return total > 0 ? total - LAYOUT_GAP : 0;
}

bool layout_drop_column(struct layout_column *columns, size_t count)
{
    struct layout_column *dropped = NULL;
    for (size_t i = 1; i < count; i++)
        if (columns[i].is_shown && (!dropped || columns[i].drop_rank >= dropped->drop_rank))
            dropped = &columns[i];
    if (dropped)
        dropped->is_shown = false;
    return dropped != NULL;
}

void layout_widen(struct layout_column *columns, size_t count, size_t width)
{
    size_t total = layout_width(columns, count);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = 0; i < count && total < width; i++) {
            if (columns[i].is_shown && columns[i].width < columns[i].max_width) {
                columns[i].width++;
                total++;
                has_grown = true;
            }
        }
    }
}

/* Like cell_copy, it may write a block beyond the end that it returns. */
static char *add_spaces(char *to, size_t count)
{
    if (count <= CELL_BLOCK_BYTES)
        memset(to, ' ', CELL_BLOCK_BYTES);
    else
        memset(to, ' ', count);
    return to + count;
}

void layout_add_row(struct layout_column *columns, size_t count, const struct output_cell *cells,
                    struct buffer *text)
{
    size_t max_bytes = CELL_BLOCK_BYTES;
    for (size_t i = 0; i < count; i++)
        max_bytes += columns[i].width + cells[i].length + LAYOUT_GAP;
    char *end = buffer_room(text, max_bytes);
    size_t pending_spaces = 0; /* written only when text follows them */
    for (size_t i = 0; i < count; i++) {
        if (!columns[i].is_shown)
            continue;
        layout_measure(&columns[i], cells[i].width);
        const size_t padding = columns[i].width - cells[i].width;
        const size_t leading = columns[i].is_right_aligned ? padding : 0;
        pending_spaces += leading;
        if (cells[i].length) {
            end = cell_copy(add_spaces(end, pending_spaces), &cells[i]);
            pending_spaces = 0;
        }
        pending_spaces += padding - leading + LAYOUT_GAP;
    }
    *end++ = '\n';
    buffer_keep(text, end);
}
