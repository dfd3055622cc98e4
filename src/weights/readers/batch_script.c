#include "weights/readers/batch_script.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/text.h"
#include "weights/readers/sbatch_options.h"

#define DIRECTIVE "#SBATCH"
#define MAX_DIRECTIVE_BYTES ((size_t)1 << 18)

struct words {
    char **items;
    size_t count;
    size_t next;
};

/* Splits at blanks, with sbatch's quotes, backslashes and comments. */
static enum status split(const char *line, size_t length, struct words *words, struct error *error)
{
    struct buffer word = {0};
    char quote = '\0';
    bool is_begun = false;
    for (size_t i = 0; i < length && (quote || line[i] != '#'); i++) {
        bool is_gap = !quote && isspace((unsigned char)line[i]);
        if (is_gap && is_begun)
            *APPEND(words->items, words->count) = buffer_take(&word);
        is_begun = !is_gap;
        if (line[i] == '\\' && i + 1 < length)
            buffer_add_char(&word, line[++i]);
        else if (line[i] == quote)
            quote = '\0';
        else if (!quote && (line[i] == '"' || line[i] == '\''))
            quote = line[i];
        else if (!is_gap)
            buffer_add_char(&word, line[i]);
    }
    if (is_begun)
        *APPEND(words->items, words->count) = buffer_take(&word);
    return quote ? fail(error, "a quote is not closed") : STATUS_OK;
}

/* `attached` is a value in the option's own word, or NULL. */
static enum status set_option(const struct sbatch_option *option, const char *attached,
                              struct words *words, struct job_request *request, struct error *error)
{
    const enum option_arity arity = sbatch_option_arity(option);
    if (attached && arity == TAKES_NO_VALUE)
        return fail(error, "--%s takes no value", option->name);
    if (attached || arity != TAKES_VALUE)
        return sbatch_option_set(option, attached ? attached : "", request, error);
    if (words->next == words->count)
        return fail(error, "--%s needs a value", option->name);
    return sbatch_option_set(option, words->items[words->next++], request, error);
}

/* A site's SPANK plugins add options. Those for containers and X11 are common, and cost nothing. */
static void skip_unknown_option(const char *word, bool has_value, struct words *words,
                                struct job_request *request)
{
    if (!text_starts_with(word, "--container-") && !text_starts_with(word, "--no-container-") &&
        !text_equal(word, "--x11"))
        request_remark(request, &request->unpriced,
                       arena_format(&request->arena,
                                    "sbatch has no option %.60s, and refuses it unless a plugin "
                                    "adds it",
                                    word));
    if (!has_value && words->next < words->count && words->items[words->next][0] != '-')
        words->next++;
}

static enum status read_long_option(char *word, struct words *words, struct job_request *request,
                                    struct error *error)
{
    char *attached = strchr(word, '=');
    if (attached)
        *attached++ = '\0';
    const struct sbatch_option *option = NULL;
    if (sbatch_option_of_prefix(word + 2, &option, error) != STATUS_OK)
        return STATUS_FAILED;
    if (option)
        return set_option(option, attached, words, request, error);
    skip_unknown_option(word, attached != NULL, words, request);
    return STATUS_OK;
}

static enum status read_letters(const char *word, struct words *words, struct job_request *request,
                                struct error *error)
{
    for (const char *at = word + 1; *at; at++) {
        const struct sbatch_option *option = sbatch_option_of_letter(*at);
        if (!option)
            return fail(error, "'%.80s' is not an option of sbatch", word);
        if (sbatch_option_arity(option) != TAKES_NO_VALUE)
            return set_option(option, at[1] ? at + 1 : NULL, words, request, error);
        if (set_option(option, NULL, words, request, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    return STATUS_OK;
}

/* sbatch reads -mem=4G as -m em=4G, which it refuses, and -exclusive as -e xclusive. */
static enum status read_one_dash_word(const char *word, struct words *words,
                                      struct job_request *request, struct error *error)
{
    const enum status status = read_letters(word, words, request, error);
    const struct sbatch_option *meant =
        sbatch_option_of_name(text_short("%.*s", (int)strcspn(word + 1, "="), word + 1).text);
    if (!meant)
        return status;
    if (status != STATUS_OK)
        return fail(error, "sbatch refuses '%.80s': --%s needs two dashes", word, meant->name);
    request_remark(request, &request->warnings,
                   arena_format(&request->arena,
                                "sbatch reads %.60s as -%c %.60s; --%s needs two "
                                "dashes",
                                word, word[1], word + 2, meant->name));
    return STATUS_OK;
}

static enum status read_option(struct words *words, struct job_request *request,
                               struct error *error)
{
    char *word = words->items[words->next++];
    if (text_list_has("hetjob,packjob,:", word))
        return fail(error, "this is a heterogeneous job; quote each of its components alone");
    if (word[0] != '-' || !word[1])
        return fail(error, "'%.80s' is not an option of sbatch", word);
    return word[1] == '-' ? read_long_option(word, words, request, error)
                          : read_one_dash_word(word, words, request, error);
}

static enum status read_options(const char *line, size_t length, struct job_request *request,
                                struct error *error)
{
    struct words words = {0};
    enum status status = split(line, length, &words, error);
    while (status == STATUS_OK && words.next < words.count)
        status = read_option(&words, request, error);
    for (size_t i = 0; i < words.count; i++)
        free(words.items[i]);
    free(words.items);
    return status;
}

enum status script_parse_options(const char *line, struct job_request *request, struct error *error)
{
    const enum status status = read_options(line, strlen(line), request, error);
    return status == STATUS_OK ? request_finish(request, error) : status;
}

/* The length of the word that begins a line of options, or 0. #SLURM is its old spelling. */
static size_t directive_length(const char *line)
{
    static const char *const directives[] = {DIRECTIVE, "#SLURM"};
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (text_starts_with(line, directives[i]))
            return strlen(directives[i]);
    }
    return 0;
}

/* Whether a #PBS or #BSUB line has only options for names, files and mail. */
static bool is_only_names_and_mail(const char *line, size_t length, const char *letters)
{
    for (size_t i = 1; i + 1 < length; i++) {
        if (line[i] == '-' && isspace((unsigned char)line[i - 1]) && !strchr(letters, line[i + 1]))
            return false;
    }
    return true;
}

struct script_reader {
    struct job_request *request;
    size_t directive_bytes;
    bool is_past_header;
    const char *foreign_word; /* of another scheduler's line that can change the job; or NULL */
};

static void note_other_line(struct script_reader *reader, const char *line, size_t length,
                            int number)
{
    struct job_request *request = reader->request;
    const char *first = line + strspn(line, " \t");
    reader->is_past_header |= first < line + length && *first != '#';
    if (strncasecmp(first, DIRECTIVE, strlen(DIRECTIVE)) == 0)
        request_remark(request, &request->warnings,
                       text_short("the quote leaves out line %d, as sbatch does", number).text);
    else if (text_starts_with(line, "#PBS") && !is_only_names_and_mail(line, length, "NoejmMSVrk"))
        reader->foreign_word = "#PBS";
    else if (text_starts_with(line, "#BSUB") && !is_only_names_and_mail(line, length, "oe"))
        reader->foreign_word = "#BSUB";
}

static enum status read_line(struct script_reader *reader, const char *line, size_t length,
                             int number, struct error *error)
{
    const size_t skipped = reader->is_past_header ? 0 : directive_length(line);
    if (skipped == 0) {
        note_other_line(reader, line, length, number);
        return STATUS_OK;
    }
    reader->directive_bytes += length;
    if (reader->directive_bytes > MAX_DIRECTIVE_BYTES)
        return fail(error, "more than %zu KiB of #SBATCH lines", MAX_DIRECTIVE_BYTES >> 10);
    if (read_options(line + skipped, length - skipped, reader->request, error) != STATUS_OK)
        return fail_within(error, "line %d", number);
    return STATUS_OK;
}

static enum status check_form(const char *text, struct error *error)
{
    if (!text[strspn(text, " \t\n")])
        return fail(error, "the script is empty");
    if (strstr(text, "\r\n") || text[strcspn(text, "\r\n")] == '\r')
        return fail(error, "sbatch refuses a script with DOS line ends (CRLF); dos2unix fixes it");
    if (text_starts_with(text, FILE_BYTE_ORDER_MARK))
        return fail(error, "sbatch refuses a script that begins with a byte order mark; dos2unix "
                           "removes it");
    return STATUS_OK;
}

enum status script_parse(const char *text, struct job_request *request, struct error *error)
{
    if (check_form(text, error) != STATUS_OK)
        return STATUS_FAILED;
    if (!text_starts_with(text, "#!"))
        request_remark(request, &request->warnings,
                       "sbatch refuses a script whose first line does not begin with #!");
    struct script_reader reader = {.request = request};
    for (int number = 1; *text; number++) {
        const size_t length = strcspn(text, "\n");
        if (read_line(&reader, text, length, number, error) != STATUS_OK)
            return STATUS_FAILED;
        text += length + (text[length] == '\n');
    }
    if (reader.foreign_word && !request->ignores_pbs)
        request_remark(
            request, &request->unpriced,
            text_short("sbatch obeys the %s lines, which quote does not read", reader.foreign_word)
                .text);
    else if (reader.directive_bytes == 0)
        request_remark(request, &request->warnings, "the script has no #SBATCH line");
    return STATUS_OK;
}
