/* --help, from what the commands declare. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/login_allowed.h"
#include "cli/paragraph.h"

#define MEANING_COLUMN 28

static void print_entry(const char *term, const char *meaning)
{
    const struct short_text label = text_short("  %s", term);
    const bool needs_own_line = strlen(label.text) + 2 > MEANING_COLUMN;
    if (needs_own_line)
        puts(label.text);
    paragraph_print(needs_own_line ? "" : label.text, MEANING_COLUMN, meaning);
}

enum flag_part {
    OWN_FLAGS,
    COMMON_FLAGS,
};

static void print_flags(const char *heading, const struct command *command, enum flag_part part,
                        bool is_login)
{
    struct flag_set set;
    flags_of_command(command, &set);
    const size_t end = part == OWN_FLAGS ? set.first_common : set.count;
    for (size_t i = part == OWN_FLAGS ? 0 : set.first_common; i < end; i++) {
        const struct flag *flag = set.entries[i].flag;
        if (is_login && !login_allows(command, flag))
            continue;
        if (heading)
            printf("\n%s\n", heading);
        heading = NULL;
        const struct short_text letter =
            set.entries[i].letter ? text_short("-%c,", set.entries[i].letter) : text_short("   ");
        print_entry(text_short("%s --%s%s%s", letter.text, flag->name, flag->value ? " " : "",
                               flag->value ? flag->value : "")
                        .text,
                    flag->help);
    }
}

static struct short_text synopsis_of(const struct command *command)
{
    const bool has_operands = command->operands && *command->operands;
    return text_short("%s%s%s", command->name, has_operands ? " " : "",
                      has_operands ? command->operands : "");
}

static void explain_operands(void)
{
    puts("\nHOLDER is an account, user or QOS: ACCOUNT, ACCOUNT/USER, ACCOUNT/USER/PARTITION\n"
         "or qos:NAME. AMOUNT is money (1000, 1,000.50, 2.5k), hours (500h), minutes\n"
         "(30000min) or, to raise or lower, a share of the budget (10%).");
}

static void print_overview(bool is_login)
{
    puts("Usage: budgettop [FLAGS] [COMMAND]\n\n"
         "Slurm's budgets (GrpTRESMins) as money. With no command it opens the console, or\n"
         "off a terminal prints show. 'budgettop COMMAND --help' lists a command's flags.\n\n"
         "Commands");
    for (size_t i = 0; i < command_count; i++)
        if (all_commands[i] != &command_console &&
            (!is_login || login_allows(all_commands[i], NULL)))
            print_entry(synopsis_of(all_commands[i]).text, all_commands[i]->summary);
    print_flags("Flags of the console", &command_console, OWN_FLAGS, is_login);
    print_flags("Flags of show, most of which other listings take too", &command_show, OWN_FLAGS,
                is_login);
    print_flags("Flags of a change", &command_set, OWN_FLAGS, is_login);
    print_flags("Flags of every command", &command_console, COMMON_FLAGS, is_login);
    if (is_login) {
        puts("\nThis login only reads. In the console, ? lists every key and q quits.");
        return;
    }
    explain_operands();
    puts("\nIn the console, 1 to 6 choose a pane; + raises, - lowers, = sets, m moves and\n"
         "u undoes; / filters, U switches units, ? lists every key and q quits.\n\n"
         "Exit status: 0 done; 1 failed or refused, nothing changed; 2 wrong usage;\n"
         "3 a write's outcome is partial or unknown.\n\n"
         "See also budgettop(1), and budgettop.conf(5) for prices and periods.");
}

void help_print(const struct command *command, bool is_login)
{
    if (command == &command_console) {
        print_overview(is_login);
        return;
    }
    const struct short_text synopsis = synopsis_of(command);
    printf("Usage: budgettop %s [FLAGS]\n\n", synopsis.text);
    paragraph_print("", 0, command->summary);
    print_flags("Flags", command, OWN_FLAGS, is_login);
    print_flags("Flags of every command", command, COMMON_FLAGS, is_login);
    if (strstr(synopsis.text, "HOLDER") || strstr(synopsis.text, "AMOUNT"))
        explain_operands();
}
