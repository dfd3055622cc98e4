#include "cli/arguments.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

enum {
    GETOPT_OPERAND = 1,
    FIRST_LONG_CODE = 256
};

/* "-100" is an operand, to be refused as a negative amount rather than as an unknown flag. */
static const char number_starts[] = "0123456789.$";

/* Given twice, these add to their list, as in sshare. */
static const char list_flags[] = "accounts,users,clusters";

static void describe_for_getopt(const struct flag_set *set, struct option *options,
                                struct buffer *letters)
{
    buffer_add_text(letters, "-:");
    for (const char *start = number_starts; *start; start++)
        buffer_format(letters, "%c::", *start);
    for (size_t i = 0; i < set->count; i++) {
        const struct flag *flag = set->entries[i].flag;
        options[i] = (struct option){flag->name, flag->value ? required_argument : no_argument,
                                     NULL, FIRST_LONG_CODE + (int)i};
        if (set->entries[i].letter)
            buffer_format(letters, "%c%s", set->entries[i].letter, flag->value ? ":" : "");
    }
}

/* An abbreviation is refused: a script that used one would break when a flag is added. */
static const struct flag *flag_of_code(const struct flag_set *set, int code, const char *word)
{
    if (code >= FIRST_LONG_CODE) {
        const struct flag *flag = set->entries[code - FIRST_LONG_CODE].flag;
        return strcspn(word + 2, "=") == strlen(flag->name) ? flag : NULL;
    }
    for (size_t i = 0; i < set->count; i++)
        if (set->entries[i].letter == code)
            return set->entries[i].flag;
    return NULL;
}

static enum status refuse_flag(int code, const char *word, struct error *error)
{
    const struct short_text name = text_starts_with(word, "--")
                                       ? text_short("%.*s", (int)strcspn(word, "="), word)
                                       : text_short("-%c", optopt);
    if (code == ':')
        return fail_usage(error, "%s needs a value", name.text);
    if (code == '?' && optopt >= FIRST_LONG_CODE)
        return fail_usage(error, "%s takes no value", name.text);
    return fail_usage(error, "unknown flag %s", name.text);
}

static const char *extend_list(struct arguments *arguments, const char *name, const char *more)
{
    const char *earlier = arguments_value(arguments, name);
    struct buffer list = {0};
    buffer_add_text(&list, earlier ? earlier : "");
    for (char *rest = arena_copy(&arguments->arena, more, strlen(more) + 1, 1); rest;) {
        const char *item = text_trim(strsep(&rest, ","));
        if (*item) {
            buffer_separate(&list, ",");
            buffer_add_text(&list, item);
        }
    }
    const char *text = arena_text(&arguments->arena, buffer_text(&list));
    buffer_free(&list);
    return text;
}

static void add_flag(struct arguments *arguments, const struct flag *flag, const char *value)
{
    if (!flag->value)
        value = "";
    else if (text_list_has(list_flags, flag->name))
        value = extend_list(arguments, flag->name, value);
    *APPEND(arguments->flags, arguments->flag_count) = (struct given_flag){flag, value};
}

/* Reads on past a bad flag, since the command's name may follow it. */
static enum status read_words(int argc, char *const *argv, struct arguments *arguments,
                              struct error *error)
{
    struct flag_set set;
    struct option options[MOST_FLAGS + 1] = {0};
    struct buffer letters = {0};
    flags_of_command(arguments->command, &set);
    describe_for_getopt(&set, options, &letters);

    enum status status = STATUS_OK;
    optind = 0;
    for (int at = 1, code; (code = getopt_long(argc, argv, letters.bytes, options, NULL)) != -1;
         at = optind) {
        const struct flag *flag = flag_of_code(&set, code, argv[at]);
        if (flag)
            add_flag(arguments, flag, optarg);
        else if (code == GETOPT_OPERAND || (code < FIRST_LONG_CODE && strchr(number_starts, code)))
            *APPEND(arguments->operands, arguments->operand_count) = argv[at];
        else if (status == STATUS_OK)
            status = refuse_flag(code, argv[at], error);
    }
    for (int at = optind; at < argc; at++)
        *APPEND(arguments->operands, arguments->operand_count) = argv[at];
    buffer_free(&letters);
    return status;
}

/* Removes the command's words from the operands. False if they do not start with them. */
static bool take_name(struct arguments *arguments)
{
    size_t taken = 0;
    for (const char *name = arguments->command->name; *name; taken++) {
        const size_t length = strcspn(name, " ");
        if (taken == arguments->operand_count || strlen(arguments->operands[taken]) != length ||
            strncmp(arguments->operands[taken], name, length) != 0)
            return false;
        name += length + (name[length] == ' ');
    }
    arguments->operand_count -= taken;
    if (taken)
        memmove(arguments->operands, arguments->operands + taken,
                arguments->operand_count * sizeof *arguments->operands);
    return true;
}

/* The command line parsed as if for one command: which words are values depends on its flags. */
struct parse {
    struct arguments arguments;
    enum status status;
    struct error error;
    size_t score; /* 0 if the command is not named; higher with valid flags, or a two-word name */
};

static struct parse parse_for(const struct command *command, int argc, char *const *argv)
{
    struct parse parse = {.arguments.command = command};
    parse.status = read_words(argc, argv, &parse.arguments, &parse.error);
    if (*command->name && take_name(&parse.arguments))
        parse.score =
            (parse.status == STATUS_OK ? 2U : 1U) + (strchr(command->name, ' ') ? 2U : 0U);
    return parse;
}

static void keep_better(struct parse *best, struct parse *other, bool is_better)
{
    arguments_free(is_better ? &best->arguments : &other->arguments);
    if (is_better)
        *best = *other;
}

static size_t operand_count_of(const struct command *command)
{
    size_t count = command->operands && *command->operands;
    for (const char *at = command->operands; at && *at; at++)
        count += *at == ' ';
    return count;
}

static enum status check_operands(const struct arguments *arguments, struct error *error)
{
    const struct command *command = arguments->command;
    if (arguments_has(arguments, "help") || arguments_has(arguments, "version"))
        return STATUS_OK;
    const size_t declared = operand_count_of(command);
    if (arguments->operand_count < declared && *command->operands != '[')
        return fail_usage(error, "%s needs %s", command->name, command->operands);
    if (arguments->operand_count > declared && !(declared && strstr(command->operands, "...")))
        return fail_usage(error, "unexpected '%s' after %s", arguments->operands[declared],
                          command->name);
    return STATUS_OK;
}

enum status arguments_parse(int argc, char *const *argv, struct arguments *arguments,
                            struct error *error)
{
    struct parse best = parse_for(&command_console, argc, argv);
    for (size_t i = 1; i < command_count; i++) {
        struct parse other = parse_for(all_commands[i], argc, argv);
        /* With no command, listing flags mean show. */
        const bool is_implied = all_commands[i] == &command_show && best.status != STATUS_OK &&
                                other.status == STATUS_OK;
        keep_better(&best, &other, other.score > best.score || is_implied);
    }
    *arguments = best.arguments;
    *error = best.error;
    if (!best.score && arguments->operand_count && best.status == STATUS_OK)
        return fail_usage(error, "unknown command '%s'", arguments->operands[0]);
    return best.status == STATUS_OK ? check_operands(arguments, error) : best.status;
}

void arguments_free(struct arguments *arguments)
{
    free(arguments->operands);
    free(arguments->flags);
    arena_free(&arguments->arena);
    *arguments = (struct arguments){0};
}

const char *arguments_value(const struct arguments *arguments, const char *name)
{
    for (size_t i = arguments->flag_count; i-- > 0;)
        if (text_equal(arguments->flags[i].flag->name, name))
            return arguments->flags[i].value;
    return NULL;
}

bool arguments_has(const struct arguments *arguments, const char *name)
{
    return arguments_value(arguments, name) != NULL;
}
