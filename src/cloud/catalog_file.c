/* A catalogue from a CSV file, with the column names of the cloudspecs data set or plainer ones. */
#include "cloud/catalog.h"

#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/spreadsheet.h"
#include "cloud/span.h"

enum {
    MAX_FILE_BYTES = 16 << 20,
    MAX_INSTANCES = 10000,
    MAX_EXPONENT = 20,
    MAX_NUMBER = 1000000, /* of CPUs, GPUs, GB, or money an hour */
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
    const struct spreadsheet_row *row;
    size_t header_cells;
    size_t positions[CATALOG_COLUMN_COUNT]; /* SIZE_MAX if the file lacks the column */
    const char *currency;
};

static const char *cell(const struct catalog_reader *reader, enum catalog_column column)
{
    return spreadsheet_cell(reader->row, reader->positions[column]);
}

static bool is_absent(const char *text)
{
    return text[0] == '\0' || text_list_has("NULL,NA,N/A,-", text);
}

static struct short_text column_name(enum catalog_column column)
{
    return text_short("%.*s", (int)strcspn(column_names[column], ","), column_names[column]);
}

/* Also as $2.5E-01. */
static bool parse_decimal(const char *text, struct ratio *value)
{
    struct short_text plain = text_short("%s", text[0] == '$' ? text + 1 : text);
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
    return ratio_is_valid(*value) && ratio_compare(*value, ratio_whole(MAX_NUMBER)) <= 0;
}

static enum status read_number(const struct catalog_reader *reader, enum catalog_column column,
                               uint64_t scale, uint64_t *number, struct error *error)
{
    /* Three decimals are usual in a price, but with semicolons 1.024 GB is as likely to be 1024. */
    struct number_style style = {reader->row->separator, ".", ""};
    if (style.separator == ';')
        style.decimal_marks = column == MEMORY_COLUMN ? "" : ".,";
    struct buffer plain = {0};
    struct ratio value = RATIO_NONE;
    enum status status = spreadsheet_add_plain_number(&plain, cell(reader, column), style, error);
    const bool is_number = parse_decimal(buffer_text(&plain), &value);
    buffer_free(&plain);
    if (status != STATUS_OK)
        return fail(error, "%s \"%s\" may be in thousands; write it with no separator",
                    column_name(column).text, cell(reader, column));
    if (!is_number || !ratio_to_count(ratio_multiply(value, ratio_whole(scale)),
                                      column == PRICE_COLUMN ? ROUND_NEAREST : ROUND_DOWN, number))
        return fail(error, "%s \"%s\" is not a plain number up to a million, such as 1.5",
                    column_name(column).text, cell(reader, column));
    return STATUS_OK;
}

/* Slurm's GPU jobs do not run on FPGAs, video encoders or inference chips. */
static bool has_gpus(const struct catalog_reader *reader)
{
    static const char *const others[] = {"Inferentia", "Trainium", "Xilinx", "Habana", "Qualcomm"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strncasecmp(cell(reader, MODEL_COLUMN), others[i], strlen(others[i])) == 0)
            return false;
    return !is_absent(cell(reader, GPUS_COLUMN));
}

static bool is_restricted(const struct catalog_reader *reader, uint64_t cpus)
{
    uint64_t base_cpus = 0;
    struct error ignored;
    return text_list_has("arm64,aarch64", cell(reader, ARCH_COLUMN)) ||
           (read_number(reader, BASE_CPUS_COLUMN, 1, &base_cpus, &ignored) == STATUS_OK &&
            base_cpus < cpus);
}

/* Reads a value of the whole catalogue, such as its region. All rows that give it must agree. */
static enum status read_common_value(struct catalog_reader *reader, enum catalog_column column,
                                     const char **common, struct error *error)
{
    const char *text = cell(reader, column);
    if ((*common)[0] == '\0' && !is_absent(text))
        *common = arena_text(&reader->catalog->arena, text);
    if (!is_absent(text) && !text_equal_caseless(*common, text))
        return fail(error, "%s is \"%s\" here and \"%s\" above; a catalogue has one",
                    column_name(column).text, text, *common);
    return STATUS_OK;
}

static enum status read_instance(struct catalog_reader *reader, struct error *error)
{
    struct catalog *catalog = reader->catalog;
    struct instance instance = {0};
    if (!is_absent(cell(reader, PRICE_COLUMN)) &&
        read_number(reader, PRICE_COLUMN, PRICE_SCALE, &instance.hourly, error) != STATUS_OK)
        return STATUS_FAILED;
    if (instance.hourly == 0) {
        catalog->unpriced_rows++;
        return STATUS_OK;
    }
    if (read_number(reader, CPUS_COLUMN, 1, &instance.cpus, error) != STATUS_OK ||
        read_number(reader, MEMORY_COLUMN, KILO, &instance.memory_mb, error) != STATUS_OK ||
        (has_gpus(reader) &&
         read_number(reader, GPUS_COLUMN, 1, &instance.gpus, error) != STATUS_OK) ||
        read_common_value(reader, REGION_COLUMN, &catalog->region, error) != STATUS_OK ||
        read_common_value(reader, DATE_COLUMN, &catalog->date, error) != STATUS_OK ||
        read_common_value(reader, CURRENCY_COLUMN, &reader->currency, error) != STATUS_OK)
        return STATUS_FAILED;
    if (cell(reader, NAME_COLUMN)[0] == '\0' || instance.cpus == 0 || instance.memory_mb == 0)
        return fail(error, "an instance needs a name, CPUs and memory");
    if (catalog->count == MAX_INSTANCES)
        return fail(error, "a catalogue has at most %d instances", MAX_INSTANCES);
    instance.name = arena_text(&catalog->arena, cell(reader, NAME_COLUMN));
    instance.series = arena_text(&catalog->arena, cell(reader, SERIES_COLUMN));
    instance.is_restricted = is_restricted(reader, instance.cpus);
    *APPEND(catalog->instances, catalog->count) = instance;
    return STATUS_OK;
}

static size_t find_column(const struct spreadsheet_row *row, enum catalog_column column)
{
    for (size_t i = 0; i < row->count; i++) {
        struct short_text name = text_short("%s", row->cells[i]);
        for (char *gap = strpbrk(name.text, " -"); gap; gap = strpbrk(gap, " -"))
            *gap = '_';
        if (text_list_has(column_names[column], name.text))
            return i;
    }
    return SIZE_MAX;
}

static enum status try_header(void *context, const struct spreadsheet_row *row, bool *is_header,
                              struct error *error)
{
    (void)error;
    struct catalog_reader *reader = context;
    reader->header_cells = row->count;
    *is_header = true;
    for (enum catalog_column column = 0; column < CATALOG_COLUMN_COUNT && *is_header; column++) {
        reader->positions[column] = find_column(row, column);
        *is_header = reader->positions[column] != SIZE_MAX || column >= GPUS_COLUMN;
    }
    return STATUS_OK;
}

static enum status take_row(void *context, const struct spreadsheet_row *row, struct error *error)
{
    struct catalog_reader *reader = context;
    reader->row = row;
    size_t filled_cells = row->count;
    while (filled_cells > 0 && row->cells[filled_cells - 1][0] == '\0')
        filled_cells--;
    bool repeats_header = text_list_has(column_names[PRICE_COLUMN], cell(reader, PRICE_COLUMN));
    if (filled_cells == 0 || repeats_header)
        return STATUS_OK;
    if (filled_cells > reader->header_cells)
        return fail(error, "the row has more cells than the header");
    return read_instance(reader, error);
}

enum status catalog_parse(const char *text, struct catalog *catalog, struct error *error)
{
    static const struct spreadsheet_visitor visitor = {try_header, take_row, SIZE_MAX};
    *catalog = (struct catalog){.name = "", .date = "", .region = ""};
    struct catalog_reader reader = {.catalog = catalog, .currency = ""};
    bool has_header = false;
    if (spreadsheet_read(text, &visitor, &reader, &has_header, error) != STATUS_OK)
        return STATUS_FAILED;
    if (!has_header)
        return fail(error, "no header names the columns instance, price_hour, vcpus and ram_gib");
    if (catalog->count == 0)
        return fail(error, "no instance has a price");
    if (!currency_from_code(reader.currency[0] != '\0' ? reader.currency : "USD",
                            &catalog->currency))
        return fail(error, "\"%s\" is not a currency code", reader.currency);
    return STATUS_OK;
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
