/* Prints the program's tables of commands, keys and settings, for the tests of the manual. */
#include <stdio.h>

#include "cli/command.h"
#include "config/settings.h"
#include "ui/frame/action.h"

int main(void)
{
    for (size_t i = 1; i < command_count; i++)
        printf("command\t%s\n", all_commands[i]->name);
    for (int action = 0; action < ACTION_COUNT; action++) {
        const struct action_info *info = action_info((enum action)action);
        if (info->group != GROUP_DIALOG)
            printf("action\t%s\t%s\n", info->name, info->keys);
    }
    for (size_t i = 0; i < setting_count; i++)
        printf("setting\t%s\n", all_settings[i].key);
    return 0;
}
