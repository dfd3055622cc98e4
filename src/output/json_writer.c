#include "output/json_writer.h"

#include <inttypes.h>

enum {
    DOCUMENT_VERSION = 1,
    FLUSH_BYTES = 64 * 1024,
    MAX_INDENTED_DEPTH = 2, /* so that each row of a listing is one line */
};

static void flush(struct json_writer *json)
{
    fwrite(buffer_text(&json->pending), 1, json->pending.length, json->stream);
    buffer_truncate(&json->pending, 0);
}

static void new_line(struct json_writer *json)
{
    buffer_add_char(&json->pending, '\n');
    for (int i = 0; i < json->depth; i++)
        buffer_add(&json->pending, "  ", 2);
}

static void begin_value(struct json_writer *json, const char *key)
{
    if (json->pending.length > FLUSH_BYTES)
        flush(json);
    if (json->needs_comma)
        buffer_add_char(&json->pending, ',');
    if (json->depth <= MAX_INDENTED_DEPTH + json->outer_depth)
        new_line(json);
    else if (json->needs_comma)
        buffer_add_char(&json->pending, ' ');
    if (key) {
        text_add_json(&json->pending, key);
        buffer_add_text(&json->pending, ": ");
    }
    json->needs_comma = true;
}

static void open_bracket(struct json_writer *json, char bracket)
{
    buffer_add_char(&json->pending, bracket);
    const uint64_t bit = UINT64_C(1) << json->depth++;
    json->arrays = bracket == '[' ? json->arrays | bit : json->arrays & ~bit;
    json->needs_comma = false;
}

static void close_bracket(struct json_writer *json, char bracket)
{
    json->depth--;
    if (json->needs_comma && json->depth < MAX_INDENTED_DEPTH + json->outer_depth)
        new_line(json);
    buffer_add_char(&json->pending, bracket);
    json->needs_comma = true;
}

void json_begin_document(struct json_writer *json, FILE *stream)
{
    *json = (struct json_writer){.stream = stream};
    open_bracket(json, '{');
    json_put_count(json, "version", DOCUMENT_VERSION);
}

void json_end_document(struct json_writer *json)
{
    close_bracket(json, '}');
    buffer_add_char(&json->pending, '\n');
    flush(json);
    json_discard_document(json);
}

void json_discard_document(struct json_writer *json)
{
    buffer_free(&json->pending);
    *json = (struct json_writer){0};
}

void json_begin_object(struct json_writer *json, const char *key)
{
    begin_value(json, key);
    open_bracket(json, '{');
}

void json_end_object(struct json_writer *json)
{
    close_bracket(json, '}');
}

void json_begin_array(struct json_writer *json, const char *key)
{
    begin_value(json, key);
    open_bracket(json, '[');
}

void json_end_array(struct json_writer *json)
{
    close_bracket(json, ']');
}

void json_end_to_depth(struct json_writer *json, int depth)
{
    while (json->depth > depth)
        close_bracket(json, json->arrays >> (json->depth - 1) & 1 ? ']' : '}');
}

struct buffer *json_begin_element(struct json_writer *json)
{
    begin_value(json, NULL);
    return &json->pending;
}

void json_put_literal(struct json_writer *json, const char *key, const char *literal)
{
    begin_value(json, key);
    buffer_add_text(&json->pending, literal);
}

void json_put_text(struct json_writer *json, const char *key, const char *text)
{
    begin_value(json, key);
    if (text)
        text_add_json(&json->pending, text);
    else
        buffer_add_text(&json->pending, "null");
}

void json_put_count(struct json_writer *json, const char *key, uint64_t count)
{
    json_put_literal(json, key, text_short("%" PRIu64, count).text);
}

void json_put_flag(struct json_writer *json, const char *key, bool flag)
{
    json_put_literal(json, key, flag ? "true" : "false");
}

void json_put_money(struct json_writer *json, const char *key, const struct currency *currency,
                    struct ratio amount)
{
    json_put_text(json, key, ratio_is_valid(amount) ? money_plain(currency, amount).text : NULL);
}
