#include "output/mail.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

#include "base/text.h"

#define TEXT_LINE_BYTES 72
#define ENCODED_LINE_BYTES 76
#define LONGEST_PLAIN_HEADER_BYTES 200
/* With its marks and the header's name, such a word fits a line. */
#define ENCODED_WORD_BYTES 39
/* Neither quoted-printable nor base64 can hold "=_". */
#define BOUNDARY "=_budgettop"

static const char name_characters[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.";

void mail_add_lines(struct buffer *text, const char *first_indent, const char *words)
{
    struct buffer safe = {0};
    text_add_safe_utf8(&safe, words);
    const size_t indent = strlen(first_indent);
    size_t column = indent;
    buffer_add_text(text, first_indent);
    for (const char *word = buffer_text(&safe); *(word += strspn(word, " "));) {
        const size_t length = strcspn(word, " ");
        if (column > indent && column + 1 + length > TEXT_LINE_BYTES) {
            buffer_format(text, "\n%*s", (int)indent, "");
            column = indent;
        } else if (column > indent) {
            buffer_add_char(text, ' ');
            column++;
        }
        buffer_add(text, word, length);
        column += length;
        word += length;
    }
    buffer_add_char(text, '\n');
    buffer_free(&safe);
}

void mail_add_paragraph(struct buffer *text, const char *words)
{
    buffer_separate(text, "\n");
    mail_add_lines(text, "", words);
}

static void add_base64(struct buffer *message, const char *bytes, size_t length)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < length; at += 3) {
        uint32_t bits = 0;
        char group[] = "====";
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (at + i < length ? (unsigned char)bytes[at + i] : 0U);
        for (size_t i = 0; i < 4 && i <= length - at; i++)
            group[i] = digits[bits >> (18 - 6 * i) & 63];
        buffer_add_text(message, group);
    }
}

/* A line of one full stop would end the message for sendmail, so none starts with one. */
static void add_quoted_printable(struct buffer *message, const char *text)
{
    size_t column = 0;
    for (const char *next = text; *next; next++) {
        const unsigned char byte = (unsigned char)*next;
        if (byte == '\n') {
            buffer_add_char(message, '\n');
            column = 0;
            continue;
        }
        if (column + sizeof "=XX" > ENCODED_LINE_BYTES) {
            buffer_add_text(message, "=\n");
            column = 0;
        }
        const bool is_plain = byte >= ' ' && byte <= '~' && byte != '=' &&
                              !(byte == '.' && column == 0) && !(byte == ' ' && next[1] == '\n');
        if (is_plain)
            buffer_add_char(message, *next);
        else
            buffer_format(message, "=%02X", byte);
        column += is_plain ? 1 : 3;
    }
}

static bool is_plain_header(const char *text)
{
    for (const char *byte = text; *byte; byte++) {
        if (*byte < ' ' || *byte > '~')
            return false;
    }
    return strlen(text) <= LONGEST_PLAIN_HEADER_BYTES && !strstr(text, "=?");
}

static void add_encoded_words(struct buffer *message, const char *text)
{
    while (*text) {
        size_t length = strnlen(text, ENCODED_WORD_BYTES);
        /* Each word has whole characters. */
        while (length > 1 && ((unsigned char)text[length] & 0xc0) == 0x80)
            length--;
        buffer_add_text(message, " =?UTF-8?B?");
        add_base64(message, text, length);
        buffer_add_text(message, "?=\n");
        text += length;
    }
}

static void add_subject(struct buffer *message, const char *subject)
{
    struct buffer safe = {0};
    text_add_safe_utf8(&safe, subject);
    buffer_add_text(message, "Subject:");
    if (is_plain_header(buffer_text(&safe)))
        buffer_format(message, " %s\n", buffer_text(&safe));
    else
        add_encoded_words(message, buffer_text(&safe));
    buffer_free(&safe);
}

/* strftime's names would be those of the locale. */
static void add_date(struct buffer *message, int64_t time)
{
    static const char months[][4] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                     "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    const time_t moment = (time_t)time;
    struct tm utc = {0};
    gmtime_r(&moment, &utc);
    buffer_format(message, "Date: %d %s %d %02d:%02d:%02d +0000\n", utc.tm_mday, months[utc.tm_mon],
                  utc.tm_year + 1900, utc.tm_hour, utc.tm_min, utc.tm_sec);
}

/* Without one, the mail server adds it. */
static void add_message_id(struct buffer *message, const char *from, int64_t time)
{
    const char *domain = strchr(from, '@');
    uint64_t unique = 0;
    if (domain && getrandom(&unique, sizeof unique, 0) == sizeof unique)
        buffer_format(message, "Message-ID: <%" PRId64 ".%016" PRIx64 "%s>\n", time, unique,
                      domain);
}

static void add_file_name(struct buffer *message, const char *name)
{
    if (!name[strspn(name, name_characters)]) {
        buffer_format(message, "filename=\"%s\"", name);
        return;
    }
    struct buffer safe = {0};
    text_add_safe_utf8(&safe, name);
    buffer_add_text(message, "filename*=UTF-8''");
    for (const char *byte = buffer_text(&safe); *byte; byte++) {
        if (strchr(name_characters, *byte))
            buffer_add_char(message, *byte);
        else
            buffer_format(message, "%%%02X", (unsigned char)*byte);
    }
    buffer_free(&safe);
}

static void add_attachment(struct buffer *message, const struct attachment *attachment)
{
    const size_t line_bytes = (size_t)ENCODED_LINE_BYTES / 4 * 3;
    buffer_format(message,
                  "\n--" BOUNDARY "\nContent-Type: %s; charset=UTF-8\n"
                  "Content-Transfer-Encoding: base64\nContent-Disposition: attachment;\n ",
                  attachment->type);
    add_file_name(message, attachment->name);
    buffer_add_text(message, "\n\n");
    for (size_t at = 0; at < attachment->length; at += line_bytes) {
        const size_t rest = attachment->length - at;
        add_base64(message, attachment->bytes + at, rest < line_bytes ? rest : line_bytes);
        buffer_add_char(message, '\n');
    }
}

void mail_format(const struct mail *mail, const char *from, int64_t time, struct buffer *message)
{
    buffer_format(message, "From: %s\nTo: %s\n", from, mail->to);
    add_subject(message, mail->subject);
    add_date(message, time);
    add_message_id(message, from, time);
    buffer_add_text(message, "Auto-Submitted: auto-generated\nMIME-Version: 1.0\n");
    if (mail->attachment_count > 0)
        buffer_add_text(message, "Content-Type: multipart/mixed; boundary=\"" BOUNDARY "\"\n\n"
                                 "--" BOUNDARY "\n");
    buffer_add_text(message, "Content-Type: text/plain; charset=UTF-8\n"
                             "Content-Transfer-Encoding: quoted-printable\n\n");
    add_quoted_printable(message, mail->text);
    for (size_t i = 0; i < mail->attachment_count; i++)
        add_attachment(message, &mail->attachments[i]);
    if (mail->attachment_count > 0)
        buffer_add_text(message, "\n--" BOUNDARY "--\n");
}
