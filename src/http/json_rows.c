/*
 * A lexer copies the tokens, without white space, either to the current row or to the remainder.
 * It checks only what it needs to find the rows; cJSON checks the rest.
 */
#include "http/json_rows.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/text.h"

#define WORD_MAX_BYTES 400 /* the largest double, written without an exponent, fits */
#define LARGEST_EXACT_INTEGER "9007199254740992"
#define CJSON_NUMBER_MAX_BYTES 63

enum lexer_state {
    BETWEEN_TOKENS,
    IN_STRING,
    AFTER_BACKSLASH,
    IN_WORD, /* a number, true, false, null, inf or nan */
};

/* Text on its way to cJSON. */
struct piece {
    struct buffer text;
    size_t values;
};

struct level {
    char closer;
    /* Outside the rows: where the current member's key stands in the remainder, quotes included. */
    size_t key_start;
    size_t key_length;
};

struct json_rows {
    const struct json_rows_path *paths;
    size_t path_count;
    void *context;
    json_row_visitor visit_document; /* NULL if there is one document */

    enum lexer_state state;
    uint64_t offset; /* of the bytes being fed */
    char word[WORD_MAX_BYTES + 1];
    size_t word_length;
    struct level levels[JSON_MAX_DEPTH];
    size_t depth;
    bool has_begun;

    struct piece remainder;
    size_t string_start; /* of the remainder's last string */

    const struct json_rows_path *splitting; /* NULL outside the rows */
    size_t split_depth;
    bool follows_comma;
    struct piece row;
    size_t row_value_start; /* past the colon of a member; else 0 */
};

struct json_rows *json_rows_new(const struct json_rows_path *paths, size_t count, void *context)
{
    struct json_rows *rows = memory_new(1, sizeof *rows);

    rows->paths = paths;
    rows->path_count = count;
    rows->context = context;
    return rows;
}

void json_rows_free(struct json_rows *rows)
{
    if (!rows)
        return;
    buffer_free(&rows->remainder.text);
    buffer_free(&rows->row.text);
    free(rows);
}

void json_rows_expect_several(struct json_rows *rows, json_row_visitor visit)
{
    rows->visit_document = visit;
}

static struct piece *current_piece(struct json_rows *rows)
{
    return rows->splitting ? &rows->row : &rows->remainder;
}

static bool is_skipping_rows(const struct json_rows *rows)
{
    return rows->splitting && !rows->splitting->visit;
}

static enum status emit(struct json_rows *rows, const char *bytes, size_t length,
                        struct error *error)
{
    struct piece *piece = current_piece(rows);

    if (is_skipping_rows(rows))
        return STATUS_OK;
    if (piece->text.length + length > JSON_ROW_MAX_BYTES)
        return fail(error, "a part of the JSON is larger than %zu MiB", JSON_ROW_MAX_BYTES >> 20);
    if (piece->values > JSON_ROW_MAX_VALUES)
        return fail(error, "a part of the JSON has more than %s values",
                    text_grouped(JSON_ROW_MAX_VALUES).text);
    buffer_add(&piece->text, bytes, length);
    return STATUS_OK;
}

static enum status malformed(struct error *error)
{
    return fail(error, "the JSON is malformed");
}

static cJSON *parse(const char *text, size_t length)
{
    return cJSON_ParseWithLengthOpts(text, length + 1, NULL, true);
}

static enum status visit_value(struct json_rows *rows, const char *key, struct error *error)
{
    const char *text = rows->row.text.bytes + rows->row_value_start;

    if (rows->splitting->wants && !rows->splitting->wants(rows->context, key, text))
        return STATUS_OK;

    cJSON *row = parse(text, rows->row.text.length - rows->row_value_start);
    enum status status =
        row ? rows->splitting->visit(rows->context, key, row, error) : malformed(error);
    cJSON_Delete(row);
    return status;
}

static enum status visit_member(struct json_rows *rows, struct error *error)
{
    if (rows->row_value_start == 0)
        return malformed(error);
    rows->row.text.bytes[rows->row_value_start - 1] = '\0';

    cJSON *key = parse(rows->row.text.bytes, rows->row_value_start - 1);
    enum status status =
        key && cJSON_IsString(key) ? visit_value(rows, key->valuestring, error) : malformed(error);
    cJSON_Delete(key);
    return status;
}

static enum status end_row(struct json_rows *rows, bool at_comma, struct error *error)
{
    bool is_required = at_comma || rows->follows_comma;
    enum status status;

    rows->follows_comma = at_comma;
    if (is_skipping_rows(rows))
        return STATUS_OK;
    if (rows->row.text.length == 0)
        return is_required ? malformed(error) : STATUS_OK;
    if (rows->levels[rows->split_depth - 1].closer == '}')
        status = visit_member(rows, error);
    else
        status = visit_value(rows, NULL, error);
    buffer_truncate(&rows->row.text, 0);
    rows->row.values = 0;
    rows->row_value_start = 0;
    return status;
}

/* Whether `path` names the value that starts here. */
static bool is_at_path(const struct json_rows *rows, const char *path)
{
    for (size_t i = 0; i < rows->depth; i++) {
        const struct level *level = &rows->levels[i];
        size_t length = strcspn(path, ".");

        if (length == 0 || level->closer != '}' || level->key_length != length + 2 ||
            memcmp(rows->remainder.text.bytes + level->key_start + 1, path, length) != 0)
            return false;
        path += length + (path[length] == '.');
    }
    return path[0] == '\0';
}

static enum status open_level(struct json_rows *rows, char opener, struct error *error)
{
    if (rows->depth == JSON_MAX_DEPTH)
        return fail(error, "the JSON is nested more than %d deep", JSON_MAX_DEPTH);
    current_piece(rows)->values++;
    if (emit(rows, &opener, 1, error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; !rows->splitting && i < rows->path_count; i++) {
        if (is_at_path(rows, rows->paths[i].path) && (rows->depth > 0 || opener == '[')) {
            rows->splitting = &rows->paths[i];
            rows->split_depth = rows->depth + 1;
        }
    }
    rows->levels[rows->depth++] = (struct level){.closer = opener == '{' ? '}' : ']'};
    return STATUS_OK;
}

static bool is_between_rows(const struct json_rows *rows)
{
    return rows->splitting && rows->depth == rows->split_depth;
}

static enum status close_level(struct json_rows *rows, char closer, struct error *error)
{
    if (rows->levels[rows->depth - 1].closer != closer)
        return malformed(error);
    if (is_between_rows(rows)) {
        if (end_row(rows, false, error) != STATUS_OK)
            return STATUS_FAILED;
        rows->splitting = NULL;
    }
    rows->depth--;
    return emit(rows, &closer, 1, error);
}

static enum status take_colon(struct json_rows *rows, struct error *error)
{
    struct level *level = &rows->levels[rows->depth - 1];

    if (level->closer != '}')
        return malformed(error);
    if (!rows->splitting) {
        level->key_start = rows->string_start;
        level->key_length = rows->remainder.text.length - rows->string_start;
    } else if (is_between_rows(rows) && !is_skipping_rows(rows)) {
        if (rows->row_value_start != 0)
            return malformed(error);
        rows->row_value_start = rows->row.text.length + 1;
    }
    return emit(rows, ":", 1, error);
}

static bool is_word_byte(char byte)
{
    return (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') ||
           (byte >= 'A' && byte <= 'Z') || byte == '.' || byte == '-' || byte == '+';
}

static bool is_space(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

/* The string that stands for a word which cJSON would reject or round; NULL for any other word. */
static const char *word_as_string(const char *word, size_t length)
{
    static const size_t exact_digits = sizeof LARGEST_EXACT_INTEGER - 1;
    const char *magnitude = word + (word[0] == '-' || word[0] == '+');

    if (isdigit((unsigned char)magnitude[0])) {
        size_t digits = length < exact_digits ? 0 : strspn(magnitude, "0123456789");
        bool is_inexact =
            digits > exact_digits ||
            (digits == exact_digits && memcmp(magnitude, LARGEST_EXACT_INTEGER, digits) > 0);
        return is_inexact || length > CJSON_NUMBER_MAX_BYTES ? word : NULL;
    }
    if (text_equal_caseless(magnitude, "inf") || text_equal_caseless(magnitude, "infinity"))
        return word[0] == '-' ? "-inf" : "inf";
    return text_equal_caseless(magnitude, "nan") ? "nan" : NULL;
}

static enum status end_word(struct json_rows *rows, struct error *error)
{
    const struct buffer *text = &current_piece(rows)->text;
    char quoted[WORD_MAX_BYTES + 3];

    rows->state = BETWEEN_TOKENS;
    /* Without the space between them, two words would read as one. */
    if (text->length > 0 && is_word_byte(text->bytes[text->length - 1]))
        return malformed(error);
    rows->word[rows->word_length] = '\0';

    const char *string = word_as_string(rows->word, rows->word_length);
    if (!string)
        return emit(rows, rows->word, rows->word_length, error);
    return emit(rows, quoted, (size_t)snprintf(quoted, sizeof quoted, "\"%s\"", string), error);
}

/* The scan_ functions advance `*at` by at least a byte, or change the state. */
static enum status scan_word(struct json_rows *rows, const char **at, const char *end,
                             struct error *error)
{
    for (; *at < end && is_word_byte(**at); ++*at) {
        if (rows->word_length == WORD_MAX_BYTES)
            return malformed(error);
        rows->word[rows->word_length++] = **at;
    }
    return *at < end ? end_word(rows, error) : STATUS_OK;
}

/* Copies from `start`, which is the opening quote if that is among these bytes. */
static enum status scan_string(struct json_rows *rows, const char *start, const char **at,
                               const char *end, struct error *error)
{
    const char *next = *at;

    while (next < end && rows->state != BETWEEN_TOKENS) {
        if (rows->state == AFTER_BACKSLASH) {
            rows->state = IN_STRING;
            next++;
        }
        while (next < end && *next != '"' && *next != '\\')
            next++;
        if (next < end)
            rows->state = *next++ == '"' ? BETWEEN_TOKENS : AFTER_BACKSLASH;
    }
    *at = next;
    return emit(rows, start, (size_t)(next - start), error);
}

static enum status scan_outside(struct json_rows *rows, char byte, uint64_t offset,
                                struct error *error)
{
    if (rows->has_begun && !rows->visit_document)
        return fail(error, "more text follows the end of the JSON");
    if (offset < sizeof FILE_BYTE_ORDER_MARK - 1 && byte == FILE_BYTE_ORDER_MARK[offset])
        return STATUS_OK;
    if (byte == '"' && rows->visit_document) {
        rows->has_begun = true;
        rows->state = IN_STRING;
        return emit(rows, &byte, 1, error);
    }
    if (byte != '{' && byte != '[')
        return fail(error, "%s %s", rows->has_begun ? "what follows the JSON is" : "it is",
                    byte == '<' ? "an HTML or XML page, not JSON" : "not JSON");
    rows->has_begun = true;
    return open_level(rows, byte, error);
}

static enum status scan_token(struct json_rows *rows, const char **at, const char *end,
                              struct error *error)
{
    const char *start = (*at)++;

    switch (*start) {
    case '{':
    case '[':
        return open_level(rows, *start, error);
    case '}':
    case ']':
        return close_level(rows, *start, error);
    case ':':
        return take_colon(rows, error);
    case ',':
        current_piece(rows)->values++;
        return is_between_rows(rows) ? end_row(rows, true, error) : emit(rows, ",", 1, error);
    case '"':
        rows->state = IN_STRING;
        rows->string_start = rows->remainder.text.length;
        return scan_string(rows, start, at, end, error);
    default:
        rows->state = IN_WORD;
        rows->word[0] = *start;
        rows->word_length = 1;
        return is_word_byte(*start) ? STATUS_OK : malformed(error);
    }
}

static bool is_between_documents(const struct json_rows *rows)
{
    return rows->depth == 0 && rows->state == BETWEEN_TOKENS;
}

static enum status end_document(struct json_rows *rows, struct error *error)
{
    cJSON *document = parse(rows->remainder.text.bytes, rows->remainder.text.length);
    enum status status =
        document ? rows->visit_document(rows->context, NULL, document, error) : malformed(error);

    cJSON_Delete(document);
    buffer_truncate(&rows->remainder.text, 0);
    rows->remainder.values = 0;
    rows->string_start = 0;
    return status;
}

enum status json_rows_feed(void *reader, const char *bytes, size_t length, struct error *error)
{
    struct json_rows *rows = reader;
    const char *end = bytes + length;
    enum status status = STATUS_OK;

    for (const char *at = bytes; at < end && status == STATUS_OK;) {
        if (rows->state == IN_WORD) {
            status = scan_word(rows, &at, end, error);
        } else if (rows->state != BETWEEN_TOKENS) {
            status = scan_string(rows, at, &at, end, error);
        } else if (is_space(*at)) {
            while (at < end && is_space(*at))
                at++;
        } else if (rows->depth == 0) {
            status = scan_outside(rows, *at, rows->offset + (uint64_t)(at - bytes), error);
            at++;
        } else {
            status = scan_token(rows, &at, end, error);
        }
        if (status == STATUS_OK && rows->visit_document && is_between_documents(rows) &&
            rows->remainder.text.length > 0)
            status = end_document(rows, error);
    }
    rows->offset += length;
    return status;
}

enum status json_rows_finish(struct json_rows *rows, cJSON **remainder, struct error *error)
{
    *remainder = NULL;
    if (!rows->has_begun)
        return fail(error, "it is empty, not JSON");
    if (!is_between_documents(rows))
        return fail(error, "the JSON is cut short after %s bytes", text_grouped(rows->offset).text);
    if (rows->visit_document)
        return STATUS_OK;
    *remainder = parse(rows->remainder.text.bytes, rows->remainder.text.length);
    return *remainder ? STATUS_OK : malformed(error);
}
