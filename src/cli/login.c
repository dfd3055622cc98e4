#include "cli/login.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/text.h"
#include "cli/login_allowed.h"
#include "cli/login_words.h"

/* The client chooses these. Any other might choose a file, as SLURM_CONF and TERMINFO do. */
static const char *const kept_variables[] = {"TERM", "COLORTERM", "NO_COLOR",
                                             "LANG", "LC_ALL",    "LC_CTYPE"};

static const char *original_command(void)
{
    const char *request = getenv("SSH_ORIGINAL_COMMAND");
    return request ? request : "";
}

static void copy_texts(struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->operand_count; i++)
        arguments->operands[i] = arena_text(&arguments->arena, arguments->operands[i]);
    for (size_t i = 0; i < arguments->flag_count; i++)
        arguments->flags[i].value = arena_text(&arguments->arena, arguments->flags[i].value);
}

/* Does nothing if the command has no such flag, as `show` has no --theme. */
static void add_flag(struct arguments *arguments, const char *name, const char *value)
{
    struct flag_set set;
    flags_of_command(arguments->command, &set);
    for (size_t i = 0; i < set.count; i++) {
        if (text_equal(set.entries[i].flag->name, name))
            *APPEND(arguments->flags, arguments->flag_count) =
                (struct given_flag){set.entries[i].flag, arena_text(&arguments->arena, value)};
    }
}

static enum status add_forced_flags(const struct arguments *forced, struct arguments *arguments,
                                    struct error *error)
{
    for (size_t i = 0; i < arguments->flag_count; i++) {
        const struct flag *flag = arguments->flags[i].flag;
        if (flag->value && arguments_has(forced, flag->name))
            return fail(error, "this login does not allow --%s, which the administrator has set",
                        flag->name);
    }
    for (size_t i = 0; i < forced->flag_count; i++)
        add_flag(arguments, forced->flags[i].flag->name, forced->flags[i].value);
    add_flag(arguments, "readonly", "");
    return STATUS_OK;
}

enum status login_parse(const char *request, const struct arguments *forced,
                        struct arguments *arguments, struct error *error)
{
    *arguments = (struct arguments){.command = &command_console};
    struct login_words words;
    if (login_words_split(request, &words, error) != STATUS_OK)
        return STATUS_FAILED;
    const enum status parsed = arguments_parse((int)words.count, words.items, arguments, error);
    copy_texts(arguments);
    login_words_free(&words);
    /* First, so that nobody is told how to spell a command that would then be refused. */
    if (login_allowed_check(arguments, error) != STATUS_OK)
        return STATUS_FAILED;
    return parsed == STATUS_OK ? add_forced_flags(forced, arguments, error) : parsed;
}

static enum status set_forced_variables(const struct arguments *forced, struct error *error)
{
    for (size_t i = 0; i < forced->flag_count; i++) {
        const char *setting = forced->flags[i].value;
        if (!text_equal(forced->flags[i].flag->name, "setenv"))
            continue;
        const size_t length = strcspn(setting, "=");
        char *name = memory_format("%.*s", (int)length, setting);
        const bool is_set = setting[length] && setenv(name, setting + length + 1, 1) == 0;
        free(name);
        if (!is_set)
            return fail_usage(error, "--setenv takes NAME=VALUE, not '%s'", setting);
    }
    return STATUS_OK;
}

static enum status confine(const struct arguments *forced, struct error *error)
{
    char *kept[COUNT_OF(kept_variables)];
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        const char *value = getenv(kept_variables[i]);
        /* With a slash, the name of a locale or a terminal is a path. */
        kept[i] = value && !strchr(value, '/') ? memory_copy_text(value) : NULL;
    }
    clearenv();
    setenv("PATH", "/usr/local/bin:/usr/bin:/bin", 1);
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        if (kept[i])
            setenv(kept_variables[i], kept[i], 1);
        free(kept[i]);
    }
    if (setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) != 0)
        return fail(error, "cannot turn off core files: %s", strerror(errno));
    return set_forced_variables(forced, error);
}

enum status login_begin(struct arguments *arguments, struct error *error)
{
    struct arguments forced = *arguments;
    char *request = memory_copy_text(original_command());
    *arguments = (struct arguments){.command = &command_console};
    enum status status = confine(&forced, error);
    if (arguments_has(&forced, "record") || arguments_has(&forced, "practice"))
        status = fail_usage(error, "--login takes neither --record nor --practice");
    if (status == STATUS_OK)
        status = login_parse(request, &forced, arguments, error);
    free(request);
    arguments_free(&forced);
    return status;
}

bool login_has_other_request(int argc, char *const *argv)
{
    struct login_words words;
    struct error ignored;
    if (login_words_split(original_command(), &words, &ignored) != STATUS_OK)
        return true;
    /* A site's wrapper may have checked the request, and run it as it is. */
    bool is_same = words.count == (size_t)argc;
    for (size_t i = 1; is_same && i < words.count; i++)
        is_same = text_equal(words.items[i], argv[i]);
    const bool is_empty = words.count == 1;
    login_words_free(&words);
    return !is_same && !is_empty;
}
