#include "weights/readers/conf_lines.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/text.h"
#include "rules/billing/request.h"

#define BLANKS " \t\r\v\f"
#define NO_BREAK_SPACE "\xc2\xa0"

enum {
    MAX_INCLUDE_DEPTH = 16,
    MAX_INCLUDES = 10000,
    MAX_PAIRS_IN_LINE = 200,
};

struct reader {
    struct conf_lines *lines;
    const char *main_path;
    const char *cluster; /* for %c */
    size_t bytes;
    int depth;
    int includes;
    bool is_error_placed;
};

static enum status read_text(struct reader *reader, const char *text, const char *path,
                             struct error *error);

/* Adds one line of the file without its comment and escapes. Says whether the next line continues
 * it. */
static bool add_physical_line(struct buffer *line, const char *text, size_t length)
{
    for (size_t i = 0; i < length && text[i] != '#'; i++) {
        if (text[i] == '\\') {
            const size_t next = i + 1 + strspn(text + i + 1, " \t");
            if (next >= length || (text[next] == '#' && next > i + 1))
                return true;
            i++;
        }
        buffer_add_char(line, text[i]);
    }
    return false;
}

static const char *part_of(const char *text, size_t length, struct arena *arena)
{
    return memcpy(arena_new(arena, length + 1, 1), text, length);
}

static enum status read_pair(const char **cursor, struct arena *arena, struct conf_pair *pair,
                             struct error *error)
{
    const char *key = *cursor;
    size_t key_length = 0;
    while (isalnum((unsigned char)key[key_length]) || key[key_length] == '_' ||
           key[key_length] == '.')
        key_length++;
    const char *equals = key + key_length + strspn(key + key_length, BLANKS);
    equals += *equals && strchr("+-*/", *equals);
    if (key_length == 0 || *equals != '=')
        return fail(error, "expected Key=Value at '%.40s'", key);

    const char *value = equals + 1 + strspn(equals + 1, BLANKS);
    const char *closing = *value == '"' ? strchr(value + 1, '"') : NULL;
    if (*value == '"' && !closing)
        return fail(error, "a quote is not closed in '%.40s'", key);
    /* To Slurm, quotes that do not hold the whole value are a part of it: "a","b". */
    const bool is_quoted = closing && (!closing[1] || strchr(BLANKS, closing[1]));
    value += is_quoted;
    size_t length = strcspn(value, is_quoted ? "\"" : BLANKS);
    *pair = (struct conf_pair){part_of(key, key_length, arena), part_of(value, length, arena)};
    *cursor = value + length + is_quoted;
    *cursor += strspn(*cursor, BLANKS);
    return STATUS_OK;
}

static enum status read_pairs(struct reader *reader, const char *text, struct conf_line line,
                              struct error *error)
{
    struct arena *arena = &reader->lines->arena;
    struct conf_pair pairs[MAX_PAIRS_IN_LINE];
    if (strstr(text, NO_BREAK_SPACE))
        return fail(error, "a no-break space, which Slurm does not take for a space");
    while (*text) {
        if (line.pair_count == MAX_PAIRS_IN_LINE)
            return fail(error, "more than %d settings in one line", MAX_PAIRS_IN_LINE);
        if (read_pair(&text, arena, &pairs[line.pair_count++], error) != STATUS_OK)
            return STATUS_FAILED;
    }
    line.pairs = arena_copy(arena, pairs, line.pair_count, sizeof *pairs);
    *APPEND(reader->lines->items, reader->lines->count) = line;
    const char *cluster = conf_line_value(&line, "ClusterName");
    if (cluster)
        reader->cluster = cluster;
    return STATUS_OK;
}

static const char *included_path(const struct reader *reader, const char *name)
{
    struct buffer path = {0};
    const char *slash = strrchr(reader->main_path, '/');
    if (*name != '/' && slash)
        buffer_add(&path, reader->main_path, (size_t)(slash + 1 - reader->main_path));
    else if (*name != '/')
        buffer_add_text(&path, "./");
    for (; *name; name++) {
        if (name[0] == '%' && name[1] == 'c') {
            buffer_format(&path, "%.64s", reader->cluster);
            name++;
        } else {
            buffer_add_char(&path, *name);
        }
    }
    const char *result = arena_text(&reader->lines->arena, buffer_text(&path));
    buffer_free(&path);
    return result;
}

static enum status include(struct reader *reader, const char *name, struct error *error)
{
    if (!reader->main_path)
        return fail(error, "Include needs a file to start from");
    if (reader->depth == MAX_INCLUDE_DEPTH)
        return fail(error, "Include is nested more than %d deep; does a file include itself?",
                    MAX_INCLUDE_DEPTH);
    if (++reader->includes > MAX_INCLUDES)
        return fail(error, "more than %d files are included", MAX_INCLUDES);
    const char *path = included_path(reader, name);
    struct buffer content = {0};
    enum status status = file_read_text(path, CONF_MAX_BYTES, &content, error);
    reader->depth++;
    if (status == STATUS_OK)
        status = read_text(reader, buffer_text(&content), path, error);
    reader->depth--;
    buffer_free(&content);
    return status;
}

static enum status read_line(struct reader *reader, char *text, struct conf_line place,
                             struct error *error)
{
    static const char keyword[] = "include";
    const size_t length = sizeof keyword - 1;
    text = text_trim(text);
    if (!*text)
        return STATUS_OK;
    bool is_include =
        strncasecmp(text, keyword, length) == 0 && isspace((unsigned char)text[length]);
    enum status status = is_include ? include(reader, text_trim(text + length), error)
                                    : read_pairs(reader, text, place, error);
    if (status == STATUS_OK || reader->is_error_placed)
        return status;
    reader->is_error_placed = true;
    return conf_line_fail(&place, error);
}

static enum status read_text(struct reader *reader, const char *text, const char *path,
                             struct error *error)
{
    reader->bytes += strlen(text);
    if (reader->bytes > CONF_MAX_BYTES)
        return fail(error, "the configuration is larger than %zu MiB", CONF_MAX_BYTES >> 20);
    struct buffer line = {0};
    enum status status = STATUS_OK;
    for (int number = 1; *text && status == STATUS_OK;) {
        struct conf_line place = {.path = path, .number = number};
        bool continues = true;
        for (; continues && *text; number++) {
            size_t length = strcspn(text, "\r\n");
            continues = add_physical_line(&line, text, length);
            text += length;
            text += *text == '\r';
            text += *text == '\n';
        }
        if (line.length > 0) {
            status = read_line(reader, line.bytes, place, error);
            buffer_truncate(&line, 0);
        }
    }
    buffer_free(&line);
    return status;
}

enum status conf_lines_parse(const char *text, const char *path, struct conf_lines *lines,
                             struct error *error)
{
    struct reader reader = {.lines = lines, .main_path = path, .cluster = ""};
    return read_text(&reader, text, arena_text(&lines->arena, path ? path : "slurm.conf"), error);
}

void conf_lines_free(struct conf_lines *lines)
{
    free(lines->items);
    arena_free(&lines->arena);
    *lines = (struct conf_lines){0};
}

const char *conf_line_value(const struct conf_line *line, const char *key)
{
    for (size_t i = line->pair_count; i > 0; i--) {
        if (text_equal_caseless(line->pairs[i - 1].key, key))
            return line->pairs[i - 1].value;
    }
    return NULL;
}

enum status conf_line_fail(const struct conf_line *line, struct error *error)
{
    return fail_within(error, "%s:%d", line->path, line->number);
}

/* The place of the NULL that ends the keys, if none matches. */
static size_t find_key(const char *const *keys, const char *key)
{
    size_t at = 0;
    while (keys[at] && !text_list_has(keys[at], key))
        at++;
    return at;
}

bool conf_keys_have(const char *const *keys, const char *key)
{
    return keys[find_key(keys, key)] != NULL;
}

void conf_values_add(struct conf_values *values, const struct conf_line *line)
{
    for (size_t i = 0; i < line->pair_count; i++) {
        size_t at = find_key(values->keys, line->pairs[i].key);
        if (values->keys[at]) {
            values->values[at] = line->pairs[i].value;
            values->lines[at] = line;
        }
    }
}

const char *conf_text(const struct conf_values *values, const char *key)
{
    const char *value = values->values[find_key(values->keys, key)];
    return value ? value : "";
}

enum status conf_count(const struct conf_values *values, const char *key, uint64_t max,
                       uint64_t *count, struct error *error)
{
    const char *text = conf_text(values, key);
    if (!*text || text_list_has("unlimited,infinite", text))
        return STATUS_OK;
    if (text_to_count(text, count) && *count <= max)
        return STATUS_OK;
    error_format(error, "%s=%.40s is not a whole number up to %" PRIu64, key, text, max);
    return conf_line_fail(values->lines[find_key(values->keys, key)], error);
}

enum status conf_minutes(const struct conf_values *values, const char *key, uint64_t *minutes,
                         struct error *error)
{
    const char *text = conf_text(values, key);
    if (!*text || text_equal_caseless(text, "none") || request_parse_time(text, minutes))
        return STATUS_OK;
    error_format(error, "%s=%.40s is not a time such as 1-12:00:00", key, text);
    return conf_line_fail(values->lines[find_key(values->keys, key)], error);
}
