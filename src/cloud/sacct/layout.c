#include "cloud/sacct/layout.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "base/memory.h"

#define NOT_READ SACCT_FIELD_COUNT

enum {
    MAX_WIDTH = 100000
};

struct known_column {
    const char *name;
    enum sacct_field field;
    enum cell_kind kind;
    uint32_t default_width;
};

/* The NOT_READ columns help to find the others in a row whose free text contains the delimiter. */
static const struct known_column known_columns[] = {
    {"JobID", SACCT_ID, CELL_ID, 12},
    {"JobIDRaw", SACCT_RAW_ID, CELL_ID, 12},
    {"State", SACCT_STATE, CELL_STATE, 10},
    {"Elapsed", SACCT_ELAPSED, CELL_DURATION, 10},
    {"ElapsedRaw", SACCT_RAW_ELAPSED, CELL_REQUIRED_COUNT, 10},
    {"Start", SACCT_START, CELL_DATE, 19},
    {"End", SACCT_END, CELL_DATE, 19},
    {"Submit", SACCT_SUBMIT, CELL_DATE, 19},
    {"AllocCPUS", SACCT_CPUS, CELL_REQUIRED_COUNT, 10},
    {"NCPUS", SACCT_CPUS, CELL_REQUIRED_COUNT, 10},
    {"ReqCPUS", SACCT_REQ_CPUS, CELL_REQUIRED_COUNT, 8},
    {"NNodes", SACCT_NODES, CELL_REQUIRED_COUNT, 8},
    {"AllocNodes", SACCT_NODES, CELL_COUNT, 10},
    {"ReqNodes", SACCT_REQ_NODES, CELL_COUNT, 8},
    {"AllocTRES", SACCT_TRES, CELL_TRES, 10},
    {"ReqTRES", SACCT_REQ_TRES, CELL_TRES, 10},
    {"AllocGRES", SACCT_GRES, CELL_WORD, 12},
    {"ReqGRES", SACCT_REQ_GRES, CELL_WORD, 12},
    {"ReqMem", SACCT_REQ_MEM, CELL_MEMORY, 10},
    {"MaxRSS", SACCT_MAX_RSS, CELL_MEMORY, 10},
    {"NTasks", SACCT_TASKS, CELL_COUNT, 8},
    {"Account", SACCT_ACCOUNT, CELL_WORD, 10},
    {"User", SACCT_USER, CELL_WORD, 9},
    {"QOS", SACCT_QOS, CELL_WORD, 10},
    {"JobName", NOT_READ, CELL_FREE_TEXT, 10},
    {"SubmitLine", NOT_READ, CELL_FREE_TEXT, 20},
    {"Comment", NOT_READ, CELL_FREE_TEXT, 14},
    {"AdminComment", NOT_READ, CELL_FREE_TEXT, 15},
    {"SystemComment", NOT_READ, CELL_FREE_TEXT, 15},
    {"Constraints", NOT_READ, CELL_FREE_TEXT, 19},
    {"Extra", NOT_READ, CELL_FREE_TEXT, 14},
    {"Licenses", NOT_READ, CELL_FREE_TEXT, 10},
    {"WorkDir", NOT_READ, CELL_FREE_TEXT, 20},
    {"StdErr", NOT_READ, CELL_FREE_TEXT, 20},
    {"StdIn", NOT_READ, CELL_FREE_TEXT, 20},
    {"StdOut", NOT_READ, CELL_FREE_TEXT, 20},
    {"NodeList", NOT_READ, CELL_FREE_TEXT, 15},
    {"Eligible", NOT_READ, CELL_DATE, 19},
    {"CPUTime", NOT_READ, CELL_DURATION, 10},
    {"TotalCPU", NOT_READ, CELL_DURATION, 10},
    {"UserCPU", NOT_READ, CELL_DURATION, 10},
    {"SystemCPU", NOT_READ, CELL_DURATION, 10},
    {"Suspended", NOT_READ, CELL_DURATION, 10},
    {"CPUTimeRAW", NOT_READ, CELL_REQUIRED_COUNT, 10},
    {"UID", NOT_READ, CELL_COUNT, 6},
    {"GID", NOT_READ, CELL_COUNT, 6},
    {"MaxVMSize", NOT_READ, CELL_MEMORY, 10},
    {"AveRSS", NOT_READ, CELL_MEMORY, 10},
    {"Partition", NOT_READ, CELL_WORD, 10},
    {"Cluster", NOT_READ, CELL_WORD, 10},
    {"Group", NOT_READ, CELL_WORD, 9},
    {"ExitCode", NOT_READ, CELL_WORD, 8},
    {"Timelimit", NOT_READ, CELL_WORD, 10},
};

const char *sacct_field_name(enum sacct_field field)
{
    for (size_t i = 0; i < COUNT_OF(known_columns); i++)
        if (known_columns[i].field == field)
            return known_columns[i].name;
    return "";
}

static const struct known_column *find_column(struct span name)
{
    static const struct known_column other = {"", NOT_READ, CELL_WORD, 0};
    for (size_t i = 0; i < COUNT_OF(known_columns); i++)
        if (span_is_caseless(span_trim(name), known_columns[i].name))
            return &known_columns[i];
    return &other;
}

static bool is_name_character(char character)
{
    return isalnum((unsigned char)character) != 0;
}

/* Removes and returns the leading letters and digits, or without `is_word` the other characters. */
static struct span take_word_or_gap(struct span *rest, bool is_word)
{
    struct span run = {rest->start, 0};
    while (run.length < rest->length && is_name_character(run.start[run.length]) == is_word)
        run.length++;
    *rest = span_after(*rest, run.length);
    return run;
}

bool layout_is_header(struct span line)
{
    /* A title or a comment may quote the command that made the file. */
    if (memmem(line.start, line.length, "sacct ", strlen("sacct ")))
        return false;
    size_t names = 0;
    size_t known = 0;
    bool has_id = false;
    for (take_word_or_gap(&line, false); line.length > 0; take_word_or_gap(&line, false)) {
        struct span name = take_word_or_gap(&line, true);
        if (isdigit((unsigned char)name.start[0]) || ++names > LAYOUT_MAX_COLUMNS * (size_t)2)
            return false;
        const struct known_column *column = find_column(name);
        known += column->name[0] != '\0';
        has_id = has_id || column->kind == CELL_ID;
    }
    return known >= (has_id ? 2 : 3);
}

bool layout_is_dashes(struct span line)
{
    for (size_t i = 0; i < line.length; i++)
        if (line.start[i] != '-' && line.start[i] != ' ')
            return false;
    return memchr(line.start, '-', line.length) != NULL;
}

static enum status init_layout(struct layout *layout, struct span delimiter, struct error *error)
{
    *layout = (struct layout){.first_free_text = LAYOUT_MAX_COLUMNS};
    for (size_t field = 0; field < SACCT_FIELD_COUNT; field++)
        layout->positions[field] = LAYOUT_MAX_COLUMNS;
    if (delimiter.length > LAYOUT_MAX_DELIMITER)
        return fail(error, "a delimiter has at most %d characters", LAYOUT_MAX_DELIMITER);
    if (delimiter.length == 1 && strchr("._+", delimiter.start[0]))
        return fail(error, "the delimiter %c is also part of job ids; give sacct another",
                    delimiter.start[0]);
    memcpy(layout->delimiter, delimiter.start, delimiter.length);
    layout->delimiter_length = delimiter.length;
    return STATUS_OK;
}

static enum status add_column(struct layout *layout, const struct known_column *known, size_t width,
                              struct error *error)
{
    size_t position = layout->column_count;
    if (position == LAYOUT_MAX_COLUMNS)
        return fail(error, "there are more than %d columns", LAYOUT_MAX_COLUMNS);
    struct layout_column *column = &layout->columns[layout->column_count++];
    column->kind = known->kind;
    column->field = NOT_READ;
    column[1].start = column->start + (uint32_t)width + 1;
    if (known->field != NOT_READ && !layout_has(layout, known->field)) {
        column->field = known->field;
        layout->positions[known->field] = position;
        layout->needed_count = position + 1;
    }
    if (known->kind == CELL_FREE_TEXT && position < layout->first_free_text)
        layout->first_free_text = position;
    return STATUS_OK;
}

static enum status check_columns(const struct layout *layout, struct error *error)
{
    const char *missing = NULL;
    if (!layout_has(layout, SACCT_ID) && !layout_has(layout, SACCT_RAW_ID))
        missing = "JobID";
    else if (!layout_has(layout, SACCT_ELAPSED) && !layout_has(layout, SACCT_RAW_ELAPSED) &&
             !(layout_has(layout, SACCT_START) && layout_has(layout, SACCT_END)))
        missing = "Elapsed";
    else if (!layout_has(layout, SACCT_TRES) && !layout_has(layout, SACCT_CPUS) &&
             !layout_has(layout, SACCT_REQ_TRES) && !layout_has(layout, SACCT_REQ_CPUS))
        missing = "AllocTRES or AllocCPUS";
    if (!missing)
        return STATUS_OK;
    return fail(error,
                "there is no column %s; use sacct -a -D -P -o "
                "JobID,Account,User,QOS,State,Start,Elapsed,AllocTRES,ReqMem,MaxRSS,NTasks",
                missing);
}

/* What stands between the first two names, without quotes or padding. */
static struct span header_delimiter(struct span header)
{
    take_word_or_gap(&header, false);
    take_word_or_gap(&header, true);
    struct span between = take_word_or_gap(&header, false);
    struct span padded = span_trim(span_trim(between));
    return padded.length > 0 ? padded : (struct span){between.start, between.length > 0};
}

struct span layout_take_cell(const struct layout *layout, struct span *rest)
{
    struct span cell = *rest;
    const char *end = memmem(cell.start, cell.length, layout->delimiter, layout->delimiter_length);
    if (!end) {
        rest->start = NULL;
        return cell;
    }
    cell.length = (size_t)(end - cell.start);
    *rest = span_after(*rest, cell.length + layout->delimiter_length);
    return cell;
}

static void note_quoting(struct layout *layout, struct span line)
{
    layout->has_quotes = layout->delimiter_length == 1 &&
                         (layout->delimiter[0] != '|' || span_starts_with(line, "\""));
}

enum status layout_from_header(struct layout *layout, struct span header, const char *delimiter,
                               struct error *error)
{
    struct span between = delimiter ? span_of(delimiter) : header_delimiter(header);
    if (span_is(between, " ") && memmem(header.start, header.length, "  ", 2))
        return fail(error,
                    "a fixed-width header needs the line of dashes that sacct puts under it");
    enum status status = init_layout(layout, between, error);
    note_quoting(layout, header);
    while (status == STATUS_OK && header.start)
        status = add_column(layout, find_column(layout_take_cell(layout, &header)), 0, error);
    return status == STATUS_OK ? check_columns(layout, error) : status;
}

enum status layout_from_dashes(struct layout *layout, struct span header, struct span dashes,
                               struct error *error)
{
    enum status status = init_layout(layout, span_of(""), error);
    bool lacks_name = false;
    while (status == STATUS_OK && dashes.length > 0) {
        size_t width = span_take(&dashes, ' ').length;
        /* Match names to columns by order: a pasted header has often lost its leading spaces. */
        header = span_trim(header);
        struct span name = width > 0 ? span_take(&header, ' ') : span_of("");
        lacks_name = lacks_name || (width > 0 && name.length == 0);
        status = add_column(layout, find_column(name), width, error);
    }
    if (status == STATUS_OK && (lacks_name || span_trim(header).length > 0))
        return fail(error, "the header does not have one name for each run of dashes under it");
    return status == STATUS_OK ? check_columns(layout, error) : status;
}

static size_t count_of(struct span text, char wanted)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.start[i] == wanted;
    return count;
}

/* The first common delimiter that gives at least half the columns; "" for fixed widths. */
static const char *row_delimiter(struct span row, size_t column_count)
{
    static const char *const usual[] = {"|", "\t", ";", ","};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (count_of(row, usual[i][0]) * 2 >= column_count &&
            (usual[i][0] != ',' || !memmem(row.start, row.length, "  ", 2)))
            return usual[i];
    return "";
}

/* "JobID", or with its width "JobID%20" or "JobID%-20". */
static enum status add_named_column(struct layout *layout, struct span item, struct error *error)
{
    struct span name = span_take(&item, '%');
    const struct known_column *known = find_column(name);
    uint64_t width = known->default_width;
    span_skip(&item, "-");
    if (item.length > 0 && (!span_to_count(span_trim(item), &width) || width > MAX_WIDTH))
        return fail(error, "the width of %.*s is not a number", (int)name.length, name.start);
    if (width == 0 && layout->delimiter_length == 0)
        return fail(error,
                    "the first row has no delimiter: give --delimiter, or for fixed widths "
                    "that of %.*s, as in %.*s%%10",
                    (int)name.length, name.start, (int)name.length, name.start);
    return add_column(layout, known, width, error);
}

/* --parsable ends each row with a delimiter, and so with one more cell, which is empty. */
static bool has_closing_delimiter(const struct layout *layout, struct span row)
{
    size_t cells = 0;
    struct span last = row;
    for (; row.start; cells++)
        last = layout_take_cell(layout, &row);
    return cells == layout->column_count + 1 && last.length == 0;
}

enum status layout_from_names(struct layout *layout, const char *names, const char *delimiter,
                              struct span first_row, struct error *error)
{
    struct span rest = span_of(names);
    char separator = strchr(names, '|') ? '|' : ',';
    if (!delimiter)
        delimiter = row_delimiter(first_row, count_of(rest, separator) + 1);
    enum status status = init_layout(layout, span_of(delimiter), error);
    note_quoting(layout, first_row);
    while (status == STATUS_OK && rest.length > 0)
        status = add_named_column(layout, span_take(&rest, separator), error);
    if (status != STATUS_OK)
        return status;
    if (layout->delimiter_length > 0 && has_closing_delimiter(layout, first_row))
        status = add_column(layout, find_column(span_of("")), 0, error);
    return status == STATUS_OK ? check_columns(layout, error) : status;
}
