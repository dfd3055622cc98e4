/* A catalogue from a CSV file, with the column names of the cloudspecs data set or plainer ones. */
#include "cloud/catalog.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "cloud/span.h"

enum {
    MAX_FILE_BYTES = 16 << 20,
    MAX_INSTANCES = 10000,
    MAX_EXPONENT = 20,
    MAX_FIGURE = 1000000, /* of CPUs, GPUs, GB, or money an hour */
};

enum catalog_column {
    NAME_COLUMN,
    PRICE_COLUMN,
    CPUS_COLUMN,
    MEMORY_COLUMN,
    GPUS_COLUMN, /* the first that may be missing */
    MODEL_COLUMN,
    SERIES_COLUMN,
    ARCH_COLUMN,
    BASE_CPUS_COLUMN,
    REGION_COLUMN,
    DATE_COLUMN,
    CURRENCY_COLUMN,
    CATALOG_COLUMN_COUNT,
};

static const char *const column_names[CATALOG_COLUMN_COUNT] = {
    [NAME_COLUMN] = "instance,name,instance_type",
    [PRICE_COLUMN] = "price_hour,price,hourly",
    [CPUS_COLUMN] = "vcpus,cpus",
    [MEMORY_COLUMN] = "ram_gib,memory_gib",
    [GPUS_COLUMN] = "accelerators,gpus",
    [MODEL_COLUMN] = "accelerator_model",
    [SERIES_COLUMN] = "family",
    [ARCH_COLUMN] = "arch",
    [BASE_CPUS_COLUMN] = "vcpus_base",
    [REGION_COLUMN] = "region",
    [DATE_COLUMN] = "date",
    [CURRENCY_COLUMN] = "currency",
};

struct catalog_reader {
    struct catalog *catalog;
    char separator;
    size_t line;
    size_t header_width;                    /* 0 until the header is found */
    size_t positions[CATALOG_COLUMN_COUNT]; /* counted from 1; 0 if absent */
    struct buffer cells[CATALOG_COLUMN_COUNT];
    size_t width; /* of the row being read, to its last cell that is not empty */
    size_t cell_count;
    const char *currency;
    enum status status;
    struct error *error;
};

static const char *cell(const struct catalog_reader *reader, enum catalog_column column)
{
    return buffer_text(&reader->cells[column]);
}

static bool is_absent(const char *text)
{
    return text[0] == '\0' || text_list_has("NULL,NA,N/A,-", text);
}

static struct short_text column_name(enum catalog_column column)
{
    return text_short("%.*s", (int)strcspn(column_names[column], ","), column_names[column]);
}

/*
 * Makes a spreadsheet's figure a plain decimal. Of a point and a comma, the first groups thousands.
 * A lone comma is decimal only where semicolons separate the cells.
 */
static void drop_local_marks(char *text, char separator)
{
    char *point = strchr(text, '.');
    char *comma = strchr(text, ',');
    if (comma && (point ? point < comma : separator == ';'))
        *comma = '.';
    char *group = !point || (comma && comma < point) ? comma : point;
    if (point && comma && labs(point - comma) == (long)strlen(",000"))
        memmove(group, group + 1, strlen(group));
}

/* Also as 2.5E-01. */
static bool parse_decimal(const char *text, char separator, struct ratio *value)
{
    struct short_text plain = text_short("%s", text[0] == '$' ? text + 1 : text);
    drop_local_marks(plain.text, separator);
    char *exponent = strpbrk(plain.text, "eE");
    uint64_t places = 0;
    if (exponent) {
        *exponent++ = '\0';
        if (!text_to_count(exponent + (*exponent == '-' || *exponent == '+'), &places) ||
            places > MAX_EXPONENT)
            return false;
    }
    if (!ratio_parse(plain.text, value))
        return false;
    for (; places > 0; places--)
        *value = (*exponent == '-' ? ratio_divide : ratio_multiply)(*value, ratio_whole(10));
    return ratio_is_valid(*value) && ratio_compare(*value, ratio_whole(MAX_FIGURE)) <= 0;
}

/* In a file with semicolons, 1.024 and 1,024 are each 1024 in some country. */
static bool may_be_thousands(const char *text, char separator)
{
    const char *mark = strpbrk(text, ".,");
    return separator == ';' && mark && text[0] != '0' && strlen(mark) == strlen(",000");
}

static enum status read_figure(const struct catalog_reader *reader, enum catalog_column column,
                               uint64_t scale, uint64_t *figure)
{
    struct ratio value;
    if (column == MEMORY_COLUMN && may_be_thousands(cell(reader, column), reader->separator))
        return fail(reader->error, "%s \"%s\" may be in thousands; write it with no separator",
                    column_name(column).text, cell(reader, column));
    if (!parse_decimal(cell(reader, column), reader->separator, &value) ||
        !ratio_to_count(ratio_multiply(value, ratio_whole(scale)),
                        column == PRICE_COLUMN ? ROUND_NEAREST : ROUND_DOWN, figure))
        return fail(reader->error, "%s \"%s\" is not a plain number up to a million, such as 1.5",
                    column_name(column).text, cell(reader, column));
    return STATUS_OK;
}

/* Slurm's GPU jobs do not run on FPGAs, video encoders or inference chips. */
static bool has_gpus(const struct catalog_reader *reader)
{
    static const char *const others[] = {"Inferentia", "Trainium", "Xilinx", "Habana", "Qualcomm"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (span_is_caseless((struct span){cell(reader, MODEL_COLUMN),
                                           strnlen(cell(reader, MODEL_COLUMN), strlen(others[i]))},
                             others[i]))
            return false;
    return !is_absent(cell(reader, GPUS_COLUMN));
}

static bool is_restricted(const struct catalog_reader *reader, uint64_t cpus)
{
    struct ratio base_cpus;
    return text_list_has("arm64,aarch64", cell(reader, ARCH_COLUMN)) ||
           (parse_decimal(cell(reader, BASE_CPUS_COLUMN), reader->separator, &base_cpus) &&
            ratio_compare(base_cpus, ratio_whole(cpus)) < 0);
}

/* A fact of the whole catalogue, which every row that states it must agree on. */
static enum status read_fact(struct catalog_reader *reader, enum catalog_column column,
                             const char **fact)
{
    const char *text = cell(reader, column);
    if ((*fact)[0] == '\0' && !is_absent(text))
        *fact = arena_text(&reader->catalog->arena, text);
    if (!is_absent(text) && !text_equal_caseless(*fact, text))
        return fail(reader->error, "%s is \"%s\" here and \"%s\" above; a catalogue has one",
                    column_name(column).text, text, *fact);
    return STATUS_OK;
}

static enum status read_instance(struct catalog_reader *reader)
{
    struct catalog *catalog = reader->catalog;
    struct instance instance = {0};
    if (reader->width > reader->header_width)
        return fail(reader->error, "the row has more cells than the header");
    if (!is_absent(cell(reader, PRICE_COLUMN)) &&
        read_figure(reader, PRICE_COLUMN, PRICE_SCALE, &instance.hourly) != STATUS_OK)
        return STATUS_FAILED;
    if (instance.hourly == 0) {
        catalog->unpriced_rows++;
        return STATUS_OK;
    }
    if (read_figure(reader, CPUS_COLUMN, 1, &instance.cpus) != STATUS_OK ||
        read_figure(reader, MEMORY_COLUMN, KILO, &instance.memory_mb) != STATUS_OK ||
        (has_gpus(reader) && read_figure(reader, GPUS_COLUMN, 1, &instance.gpus) != STATUS_OK) ||
        read_fact(reader, REGION_COLUMN, &catalog->region) != STATUS_OK ||
        read_fact(reader, DATE_COLUMN, &catalog->date) != STATUS_OK ||
        read_fact(reader, CURRENCY_COLUMN, &reader->currency) != STATUS_OK)
        return STATUS_FAILED;
    if (cell(reader, NAME_COLUMN)[0] == '\0' || instance.cpus == 0 || instance.memory_mb == 0)
        return fail(reader->error, "an instance needs a name, CPUs and memory");
    if (catalog->count == MAX_INSTANCES)
        return fail(reader->error, "a catalogue has at most %d instances", MAX_INSTANCES);
    instance.name = arena_text(&catalog->arena, cell(reader, NAME_COLUMN));
    instance.series = arena_text(&catalog->arena, cell(reader, SERIES_COLUMN));
    instance.is_restricted = is_restricted(reader, instance.cpus);
    *APPEND(catalog->instances, catalog->count) = instance;
    return STATUS_OK;
}

static void take_title(struct catalog_reader *reader, struct span title)
{
    struct short_text name = text_short("%.*s", (int)title.length, title.start);
    for (char *gap = strpbrk(name.text, " -"); gap; gap = strpbrk(gap, " -"))
        *gap = '_';
    for (size_t column = 0; column < CATALOG_COLUMN_COUNT; column++)
        if (reader->positions[column] == 0 && text_list_has(column_names[column], name.text))
            reader->positions[column] = reader->cell_count;
}

static void take_cell(void *bytes, size_t length, void *context)
{
    struct catalog_reader *reader = context;
    reader->cell_count++;
    struct span text = span_trim((struct span){length > 0 ? bytes : "", length});
    if (text.length == 0)
        return;
    reader->width = reader->cell_count;
    if (reader->header_width == 0) {
        take_title(reader, text);
        return;
    }
    for (size_t column = 0; column < CATALOG_COLUMN_COUNT; column++)
        if (reader->positions[column] == reader->cell_count)
            buffer_add(&reader->cells[column], text.start, text.length);
}

/* Rows above the one that names all the required columns are titles. */
static void end_title_row(struct catalog_reader *reader)
{
    reader->header_width = reader->cell_count;
    for (size_t column = 0; column < GPUS_COLUMN; column++)
        if (reader->positions[column] == 0)
            reader->header_width = 0;
    if (reader->header_width == 0)
        memset(reader->positions, 0, sizeof reader->positions);
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    struct catalog_reader *reader = context;
    bool repeats_header = text_list_has(column_names[PRICE_COLUMN], cell(reader, PRICE_COLUMN));
    if (reader->header_width == 0)
        end_title_row(reader);
    else if (reader->status == STATUS_OK && reader->width > 0 && !repeats_header &&
             read_instance(reader) != STATUS_OK)
        reader->status = fail_within(reader->error, "line %zu", reader->line);
    for (size_t column = 0; column < CATALOG_COLUMN_COUNT; column++)
        buffer_truncate(&reader->cells[column], 0);
    reader->cell_count = 0;
    reader->width = 0;
}

static void read_rows(struct catalog_reader *reader, const char *text)
{
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)reader->separator);
    while (*text != '\0' && reader->status == STATUS_OK) {
        size_t length = strcspn(text, "\n");
        length += text[length] == '\n';
        reader->line++;
        if (csv_parse(&parser, text, length, take_cell, end_row, reader) != length)
            reader->status =
                fail(reader->error, "line %zu: %s", reader->line, csv_strerror(csv_error(&parser)));
        text += length;
    }
    csv_fini(&parser, take_cell, end_row, reader);
    csv_free(&parser);
    for (size_t column = 0; column < CATALOG_COLUMN_COUNT; column++)
        buffer_free(&reader->cells[column]);
}

enum status catalog_parse(const char *text, struct catalog *catalog, struct error *error)
{
    *catalog = (struct catalog){.name = "", .date = "", .region = ""};
    for (const char *separator = ",;\t|"; *separator != '\0'; separator++) {
        struct catalog_reader reader = {
            .catalog = catalog, .separator = *separator, .currency = "", .error = error};
        read_rows(&reader, text);
        if (reader.status != STATUS_OK)
            return reader.status;
        if (reader.header_width == 0)
            continue;
        if (catalog->count == 0)
            return fail(error, "no instance has a price");
        if (!currency_from_code(reader.currency[0] != '\0' ? reader.currency : "USD",
                                &catalog->currency))
            return fail(error, "\"%s\" is not a currency code", reader.currency);
        return STATUS_OK;
    }
    return fail(error, "no header names the columns instance, price_hour, vcpus and ram_gib");
}

enum status catalog_load(const char *path, struct catalog *catalog, struct error *error)
{
    struct buffer content = {0};
    enum status status = file_read_text(path, MAX_FILE_BYTES, &content, error);
    if (status == STATUS_OK && catalog_parse(buffer_text(&content), catalog, error) != STATUS_OK)
        status = fail_within(error, "%s", path);
    catalog->name = arena_text(&catalog->arena, path);
    buffer_free(&content);
    return status;
}
