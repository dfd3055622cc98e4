#include "base/text.h"

#include <ctype.h>
#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

enum {
    LAST_CODE_POINT = 0x10FFFF
};

struct short_text text_short(const char *format, ...)
{
    struct short_text result;
    va_list values;
    va_start(values, format);
    vsnprintf(result.text, sizeof result.text, format, values);
    va_end(values);
    return result;
}

static bool is_printable_ascii(char byte)
{
    return byte >= ' ' && byte <= '~';
}

/* Bidirectional controls would let one cell reorder the figures beside it. */
static bool changes_direction(wchar_t character)
{
    return character == 0x061C || character == 0x200E || character == 0x200F ||
           (character >= 0x202A && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

/* The length of the character in bytes, or 0 if the locale rejects it. */
static size_t decode(const char *text, wchar_t *character)
{
    mbstate_t state = {0};
    const size_t available = strnlen(text, 4);
    const size_t bytes = mbrtowc(character, text, available, &state);
    return bytes <= available && *character <= LAST_CODE_POINT ? bytes : 0;
}

struct glyph text_next_glyph(const char *text)
{
    if (is_printable_ascii(*text))
        return (struct glyph){(wchar_t)(unsigned char)*text, 1, 1};
    wchar_t character = 0;
    const size_t bytes = decode(text, &character);
    const int columns = bytes ? wcwidth(character) : -1;
    if (columns < 0 || changes_direction(character))
        return (struct glyph){L'?', bytes ? bytes : 1, 1};
    return (struct glyph){character, bytes, columns};
}

size_t text_width(const char *text)
{
    size_t columns = 0;
    while (*text) {
        const struct glyph glyph = text_next_glyph(text);
        columns += (size_t)glyph.columns;
        text += glyph.bytes;
    }
    return columns;
}

size_t text_fit(const char *text, size_t columns)
{
    size_t length = 0;
    while (text[length]) {
        const struct glyph glyph = text_next_glyph(text + length);
        if ((size_t)glyph.columns > columns)
            break;
        columns -= (size_t)glyph.columns;
        length += glyph.bytes;
    }
    return length;
}

size_t text_wrap(const char *text, size_t columns)
{
    const size_t fitting = text_fit(text, columns);
    if (!text[fitting])
        return fitting;
    for (size_t length = fitting; length > 0; length--)
        if (text[length] == ' ')
            return length;
    return fitting ? fitting : text_next_glyph(text).bytes;
}

static size_t printable_ascii_length(const char *text)
{
    size_t length = 0;
    while (is_printable_ascii(text[length]))
        length++;
    return length;
}

void text_add_safe(struct buffer *buffer, const char *text)
{
    const size_t plain = printable_ascii_length(text);
    buffer_add(buffer, text, plain);
    for (text += plain; *text;) {
        const struct glyph glyph = text_next_glyph(text);
        if (glyph.character == L'?')
            buffer_add_char(buffer, '?');
        else
            buffer_add(buffer, text, glyph.bytes);
        text += glyph.bytes;
    }
}

/* Returns the locale to go back to. */
static locale_t use_utf8(void)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    return uselocale(utf8);
}

void text_add_safe_utf8(struct buffer *buffer, const char *text)
{
    const size_t plain = printable_ascii_length(text);
    buffer_add(buffer, text, plain);
    if (!text[plain])
        return;
    locale_t previous = use_utf8();
    text_add_safe(buffer, text + plain);
    uselocale(previous);
}

void text_print(FILE *stream, const char *text)
{
    struct buffer safe = {0};
    text_add_safe(&safe, text);
    fputs(buffer_text(&safe), stream);
    buffer_free(&safe);
}

void text_print_line(FILE *stream, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *line = memory_format_list(format, values);
    va_end(values);
    text_print(stream, line);
    fputc('\n', stream);
    free(line);
}

void text_add_shell_word(struct buffer *buffer, const char *word)
{
    static const char harmless[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    if (*word && !word[strspn(word, harmless)]) {
        buffer_add_text(buffer, word);
        return;
    }
    buffer_add_char(buffer, '\'');
    for (; *word; word++) {
        if (*word == '\'')
            buffer_add_text(buffer, "'\\''");
        else
            buffer_add_char(buffer, *word);
    }
    buffer_add_char(buffer, '\'');
}

/* Returns the bytes consumed. */
static size_t add_json_special(struct buffer *buffer, const char *text)
{
    if (*text == '"' || *text == '\\') {
        buffer_format(buffer, "\\%c", *text);
        return 1;
    }
    wchar_t character = 0;
    locale_t previous = use_utf8();
    const size_t bytes = decode(text, &character);
    uselocale(previous);
    if (!bytes)
        buffer_add_text(buffer, "\\ufffd");
    else if (character < 0xA0 || changes_direction(character))
        buffer_format(buffer, "\\u%04x", (unsigned)character);
    else
        buffer_add(buffer, text, bytes);
    return bytes ? bytes : 1;
}

void text_add_json(struct buffer *buffer, const char *text)
{
    buffer_add_char(buffer, '"');
    while (*text) {
        size_t plain = 0;
        while (is_printable_ascii(text[plain]) && text[plain] != '"' && text[plain] != '\\')
            plain++;
        buffer_add(buffer, text, plain);
        text += plain;
        if (*text)
            text += add_json_special(buffer, text);
    }
    buffer_add_char(buffer, '"');
}

void text_add_printed_json(struct buffer *buffer, const char *json)
{
    while (*json) {
        const size_t plain = printable_ascii_length(json);
        buffer_add(buffer, json, plain);
        json += plain;
        if (*json)
            json += add_json_special(buffer, json);
    }
}

const char *text_shell_word(struct arena *arena, const char *word)
{
    struct buffer text = {0};
    text_add_shell_word(&text, word);
    const char *quoted = arena_text(arena, buffer_text(&text));
    buffer_free(&text);
    return quoted;
}

bool text_is_utf8(const char *text)
{
    locale_t previous = use_utf8();
    wchar_t character = 0;
    size_t bytes = 0;
    while (*text && (bytes = decode(text, &character)) > 0)
        text += bytes;
    uselocale(previous);
    return !*text;
}

bool text_equal(const char *left, const char *right)
{
    return strcmp(left, right) == 0;
}

bool text_equal_caseless(const char *left, const char *right)
{
    return strcasecmp(left, right) == 0;
}

bool text_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool text_list_has(const char *list, const char *item)
{
    const size_t item_length = strlen(item);
    while (list && *list) {
        const size_t length = strcspn(list, ",");
        if (length == item_length && strncasecmp(list, item, length) == 0)
            return true;
        list += length + (list[length] == ',');
    }
    return false;
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

char *text_lower(char *text)
{
    for (char *letter = text; *letter; letter++)
        if (*letter >= 'A' && *letter <= 'Z')
            *letter = (char)(*letter - 'A' + 'a');
    return text;
}

bool text_to_count(const char *text, uint64_t *count)
{
    uint64_t value = 0;
    if (!*text)
        return false;
    for (; *text; text++)
        if (*text < '0' || *text > '9' || __builtin_mul_overflow(value, 10U, &value) ||
            __builtin_add_overflow(value, (unsigned)(*text - '0'), &value))
            return false;
    *count = value;
    return true;
}

struct short_text text_grouped(uint64_t count)
{
    char digits[32];
    char *start = digits + sizeof digits - 1;
    *start = '\0';
    for (int written = 0; count || !written; written++, count /= 10) {
        if (written && written % 3 == 0)
            *--start = ',';
        *--start = (char)('0' + count % 10);
    }
    return text_short("%s", start);
}

const char *text_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
