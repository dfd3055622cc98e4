/* The flags that commands share. */
#include "base/text.h"
#include "cli/command.h"

static const struct flag common_flags[] = {
    {"clusters", 'M', "LIST", "these clusters, or all; a change takes one"},
    {"config", 0, "FILE", "the site's configuration, in place of /etc/budgettop.conf"},
    {"source", 0, "SOURCE", "use libslurm or rest alone"},
    {"url", 0, "URL", "slurmrestd's address; the token comes from SLURM_JWT"},
    {"demo", 0, NULL, "use a simulated cluster"},
    {"readonly", 'r', NULL, "refuse every change"},
    {"help", 'h', NULL, "show this help"},
    {"version", 'V', NULL, "show the version"},
    {0},
};

static const struct flag format_flags[] = {
    {"format", 'o', "FIELDS", "the columns to print, with commas, or all"},
    {"noheader", 'n', NULL, "leave out the header"},
    {"parsable2", 'P', NULL, "separate the columns with |"},
    {"csv", 0, NULL, "print CSV"},
    {0},
};

static const struct flag select_flags[] = {
    {"accounts", 'A', "LIST", "only these accounts"},
    {"users", 'u', "LIST", "only these users"},
    {0},
};

static const struct flag changing_flags[] = {
    {"reason", 0, "TEXT", "why, for the journal"},
    {"dry-run", 0, NULL, "show the plan and change nothing"},
    {"yes", 'y', NULL, "do not ask; never enough to kill a job"},
    {"allow-kill", 0, NULL, "go ahead even if Slurm will kill running jobs"},
    {"id", 0, "KEY", "do nothing if a change with this key was made before"},
    {0},
};

static const struct flag json_flags[] = {
    {"json", 0, NULL, "print JSON"},
    {0},
};

static const struct flag login_flags[] = {
    {"login", 0, NULL, "for sshd's ForceCommand: run what the client asks for, if it only reads"},
    {"setenv", 0, "NAME=VALUE", "with --login, which drops the environment: set this variable"},
    {0},
};

static void add_flags(struct flag_set *set, const struct flag *flags)
{
    for (const struct flag *flag = flags; flag && flag->name && set->count < MOST_FLAGS; flag++) {
        bool is_new = true;
        char letter = flag->letter;
        for (size_t i = 0; i < set->count; i++) {
            is_new = is_new && !text_equal(set->entries[i].flag->name, flag->name);
            if (set->entries[i].letter == letter)
                letter = 0;
        }
        if (is_new) {
            set->entries[set->count].flag = flag;
            set->entries[set->count++].letter = letter;
        }
    }
}

void flags_of_command(const struct command *command, struct flag_set *set)
{
    set->count = 0;
    add_flags(set, command->flags);
    add_flags(set, command->groups & FLAGS_SELECT ? select_flags : NULL);
    add_flags(set, command->groups & FLAGS_FORMAT ? format_flags : NULL);
    add_flags(set, command->groups & FLAGS_CHANGING ? changing_flags : NULL);
    add_flags(set,
              command->groups & (FLAGS_JSON | FLAGS_FORMAT | FLAGS_CHANGING) ? json_flags : NULL);
    add_flags(set, command == &command_console ? login_flags : NULL);
    set->first_common = set->count;
    add_flags(set, common_flags);
}
