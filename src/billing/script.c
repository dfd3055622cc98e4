#include "billing/script.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

#define DIRECTIVE "#SBATCH"
#define MAX_DIRECTIVE_BYTES ((size_t)1 << 18)

/* Of sbatch's other options: those that never change what a job is allocated. */
static const char harmless_options[] =
    "acctg-freq,begin,chdir,comment,container,container-id,contiguous,cpu-freq,deadline,delay-boot,"
    "dependency,distribution,error,export,export-file,extra,get-user-env,gid,gpu-bind,gpu-freq,"
    "gres-flags,hold,ignore-pbs,input,job-name,kill-on-invalid-dep,mail-type,mail-user,mcs-label,"
    "mem-bind,network,nice,no-kill,no-requeue,open-mode,output,oversubscribe,parsable,priority,"
    "profile,propagate,quiet,reboot,requeue,reservation,signal,switches,test-only,tmp,"
    "tres-bind,uid,verbose,wait,wait-all-nodes,wckey,wrap";
static const char harmless_letters[] = "bdDeHiJkmoQsvW";
static const char letters_without_value[] = "hHkOQsvVW";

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

static enum status set_option(struct job_request *request, const char *name, const char *attached,
                              struct words *words, struct error *error)
{
    if (attached || !request_option_takes_value(name))
        return request_set(request, name, attached ? attached : "", error);
    if (words->next == words->count)
        return fail(error, "--%s needs a value", name);
    return request_set(request, name, words->items[words->next++], error);
}

static void skip_value(struct words *words)
{
    if (words->next < words->count && words->items[words->next][0] != '-')
        words->next++;
}

static enum status read_long_option(char *word, struct words *words, struct job_request *request,
                                    struct error *error)
{
    char *attached = strchr(word, '=');
    if (attached)
        *attached++ = '\0';
    const char *name = request_option_of_prefix(word + 2);
    if (name)
        return set_option(request, name, attached, words, error);
    if (!text_list_has(harmless_options, word + 2))
        request_ignore(request, word);
    if (!attached)
        skip_value(words);
    return STATUS_OK;
}

static enum status read_letters(const char *word, struct words *words, struct job_request *request,
                                struct error *error)
{
    for (const char *at = word + 1; *at; at++) {
        const char *name = request_option_of_letter(*at);
        if (name)
            return set_option(request, name, at[1] ? at + 1 : NULL, words, error);
        if (!strchr(harmless_letters, *at))
            request_ignore(request, text_short("-%c", *at).text);
        if (!strchr(letters_without_value, *at)) {
            if (!at[1])
                skip_value(words);
            break;
        }
    }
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
                          : read_letters(word, words, request, error);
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
    return read_options(line, strlen(line), request, error);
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

/* sbatch also obeys other schedulers' lines. */
static void note_other_line(const char *line, int number, struct job_request *request)
{
    if (strncasecmp(line + strspn(line, " \t"), DIRECTIVE, strlen(DIRECTIVE)) == 0)
        request_ignore(request, text_short("line %d (sbatch skips it too)", number).text);
    else if (text_starts_with(line, "#PBS"))
        request_ignore(request, "the #PBS lines");
    else if (text_starts_with(line, "#BSUB"))
        request_ignore(request, "the #BSUB lines");
}

enum status script_parse(const char *text, struct job_request *request, struct error *error)
{
    size_t directive_bytes = 0;
    bool is_past_header = false;
    if (!*text)
        return fail(error, "the script is empty");
    for (int number = 1; *text; number++) {
        size_t length = strcspn(text, "\r\n");
        size_t skipped = is_past_header ? 0 : directive_length(text);
        if (skipped > 0) {
            directive_bytes += length;
            if (directive_bytes > MAX_DIRECTIVE_BYTES)
                return fail(error, "more than %zu KiB of #SBATCH lines", MAX_DIRECTIVE_BYTES >> 10);
            if (read_options(text + skipped, length - skipped, request, error) != STATUS_OK)
                return fail_within(error, "line %d", number);
        } else {
            const char *first = text + strspn(text, " \t");
            is_past_header |= first < text + length && *first != '#';
            note_other_line(text, number, request);
        }
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
    if (directive_bytes == 0 && !request->ignored)
        request_ignore(request, "the script, which has no #SBATCH line");
    return STATUS_OK;
}
