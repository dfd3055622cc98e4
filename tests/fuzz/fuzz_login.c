#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/login.h"
#include "cli/login_words.h"
#include "fuzz.h"

/* Any text that is quoted for a shell comes back as that one word. */
static void check_quoting(const char *text)
{
    struct buffer request = {0};
    struct login_words words;
    struct error error;
    buffer_add_text(&request, "show ");
    text_add_shell_word(&request, text);
    if (login_words_split(buffer_text(&request), &words, &error) == STATUS_OK) {
        if (words.count != 3 || !text_equal(words.items[2], text))
            abort();
        login_words_free(&words);
    } else if (request.length <= LOGIN_MAX_BYTES) {
        abort();
    }
    buffer_free(&request);
}

/* Judged by what the commands declare, and not by the list of --login. */
static void check_harmless(const struct arguments *arguments)
{
    const struct command *command = arguments->command;
    if (command->groups & FLAGS_CHANGING || !arguments_has(arguments, "readonly"))
        abort();
    for (size_t i = 0; i < arguments->flag_count; i++) {
        const char *kind = arguments->flags[i].flag->value;
        if (kind && text_list_has("FILE,DIR,URL,ADDRESS,NAME=VALUE", kind))
            abort();
    }
    for (size_t i = 0; i < arguments->operand_count; i++) {
        const char *operand = arguments->operands[i];
        if ((strstr(command->operands, "FILE") || strstr(command->operands, "SCRIPT")) &&
            !text_equal(operand, "-") && !(*operand == '/' && strstr(operand, "/lessons/")))
            abort();
    }
}

/* SSH_ORIGINAL_COMMAND. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *request = memory_require(strndup((const char *)data, size));
    struct arguments arguments;
    struct error error;
    check_quoting(request);
    if (login_parse(request, &(struct arguments){0}, &arguments, &error) == STATUS_OK)
        check_harmless(&arguments);
    arguments_free(&arguments);
    free(request);
    return 0;
}
