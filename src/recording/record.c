#include "recording/record.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define MAX_TIME_DIGITS 12

static const char *const kind_words[RECORD_UNKNOWN] = {
    [RECORD_SOURCE] = "source",   [RECORD_FRAME] = "frame", [RECORD_CHANGE] = "change",
    [RECORD_ANSWER] = "answer",   [RECORD_VIEW] = "view",   [RECORD_ACTION] = "action",
    [RECORD_CAPTION] = "caption", [RECORD_TASK] = "task",   [RECORD_END] = "end",
};

const char *record_kind_word(enum record_kind kind)
{
    return kind_words[kind];
}

void record_format_header(struct buffer *line, int64_t started)
{
    buffer_format(line, "{\"format\":\"%s\",\"version\":%d,\"started\":%" PRId64 "}\n",
                  RECORDING_FORMAT, RECORDING_VERSION, started);
}

void record_add_json(struct buffer *text, const cJSON *value)
{
    char *printed = memory_require(cJSON_PrintUnformatted(value));

    text_add_printed_json(text, printed);
    cJSON_free(printed);
}

void record_format(struct buffer *line, int64_t time_ms, enum record_kind kind, const cJSON *body)
{
    buffer_format(line, "[%" PRId64 ",\"%s\",", time_ms, kind_words[kind]);
    record_add_json(line, body);
    buffer_add_text(line, "]\n");
}

/* Skips blanks and then `wanted`. NULL if another character comes, or if `text` is NULL. */
static const char *skip_past(const char *text, char wanted)
{
    if (!text)
        return NULL;
    text += strspn(text, " \t");
    return *text == wanted ? text + 1 : NULL;
}

const char *record_parse_start(const char *line, int64_t *time_ms, enum record_kind *kind)
{
    const char *digits = skip_past(line, '[');
    const size_t digit_count = digits ? strspn(digits, "0123456789") : 0;

    if (digit_count == 0 || digit_count > MAX_TIME_DIGITS)
        return NULL;

    const char *word = skip_past(skip_past(digits + digit_count, ','), '"');

    if (!word)
        return NULL;

    const size_t length = strcspn(word, "\"");

    *time_ms = strtoll(digits, NULL, 10);
    *kind = RECORD_UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(kind_words); i++)
        if (strncmp(kind_words[i], word, length) == 0 && kind_words[i][length] == '\0')
            *kind = (enum record_kind)i;
    return skip_past(skip_past(word + length, '"'), ',');
}

bool record_is_too_large(const char *text)
{
    size_t values = 0;

    /* A value costs cJSON some 80 bytes, however short it is. */
    for (; *text != '\0' && *text != '\n'; text++)
        values += *text == ',' || *text == '[' || *text == '{';
    return values > RECORD_MAX_VALUES;
}

cJSON *record_parse_json(const char *text, const char **end)
{
    if (record_is_too_large(text))
        return NULL;
    return cJSON_ParseWithLengthOpts(text, strcspn(text, "\n"), end, false);
}
