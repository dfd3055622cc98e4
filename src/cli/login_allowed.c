#include "cli/login_allowed.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "recording/lessons.h"

enum allowed_operands {
    OPERANDS_NONE,
    OPERANDS_NAMES, /* of holders or jobs */
    OPERANDS_STANDARD_INPUT,
    OPERANDS_LESSON,
};

struct allowed_command {
    const struct command *command;
    enum allowed_operands operands;
    const char *flags;
};

/* List a flag only if it changes nothing, and its value is never a file, a URL or a command. */
static const char shared_flags[] =
    "accounts,users,clusters,format,noheader,parsable2,csv,json,demo,readonly,help,version";

static const struct allowed_command allowed_commands[] = {
    {&command_console, OPERANDS_NONE, "theme,ascii,mouse"},
    {&command_show, OPERANDS_NONE, "all,subtree,forecast,on"},
    {&command_why, OPERANDS_NAMES, ""},
    {&command_doctor, OPERANDS_NONE, "all"},
    {&command_jobs, OPERANDS_NAMES, "month,from,to,state,node,sort,waste"},
    {&command_statement, OPERANDS_NAMES, "month,from,to,html"},
    {&command_report, OPERANDS_NONE, "month,from,to,by,tres,all"},
    {&command_log, OPERANDS_NAMES, "from,to"},
    {&command_check, OPERANDS_NONE, "warning,critical,days,all,subtree"},
    {&command_metrics, OPERANDS_NONE, "forecast,all,subtree"},
    {&command_grant, OPERANDS_NAMES, ""},
    {&command_weights, OPERANDS_NONE, "partition,account,price"},
    {&command_weights_check, OPERANDS_NONE, "partition,strict"},
    /* No option in a script makes quote open a file: --nodefile and --bbf only get a remark. */
    {&command_quote, OPERANDS_STANDARD_INPUT,
     "brief,partition,account,qos,user,time,time-min,nodes,ntasks,ntasks-per-node,"
     "ntasks-per-socket,ntasks-per-core,ntasks-per-gpu,cpus-per-task,cpus-per-gpu,mincpus,"
     "sockets-per-node,cores-per-socket,threads-per-core,hint,mem,mem-per-cpu,mem-per-gpu,gres,"
     "gpus,gpus-per-node,gpus-per-socket,gpus-per-task,tres-per-task,licenses,exclusive,"
     "constraint,nodelist,exclude,array,alloc,weights,max-tres,max-tres-gres,price"},
    {&command_cloud, OPERANDS_NONE,
     "from,to,provider,fit,include-failed,any-nodes,customer-facing,list"},
    {&command_replay, OPERANDS_LESSON, "paused,theme,ascii,mouse"},
};

static const struct allowed_command *find_allowed(const struct command *command)
{
    for (size_t i = 0; i < COUNT_OF(allowed_commands); i++) {
        if (allowed_commands[i].command == command)
            return &allowed_commands[i];
    }
    return NULL;
}

bool login_allows(const struct command *command, const struct flag *flag)
{
    const struct allowed_command *allowed = find_allowed(command);
    return allowed && (!flag || text_list_has(shared_flags, flag->name) ||
                       text_list_has(allowed->flags, flag->name));
}

static enum status refuse_command(const char *name, struct error *error)
{
    struct buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(allowed_commands); i++) {
        const struct command *command = allowed_commands[i].command;
        buffer_separate(&names, ", ");
        buffer_add_text(&names, command == &command_console ? "the console" : command->name);
    }
    error_format(error, "this login does not allow '%.100s'; it has %s", name, buffer_text(&names));
    buffer_free(&names);
    return STATUS_FAILED;
}

static enum status check_flag(const struct command *command, const struct given_flag *given,
                              struct error *error)
{
    const char *name = given->flag->name;
    if (!login_allows(command, given->flag))
        return fail(error, "this login does not allow --%s", name);
    if (text_equal(name, "theme") && strpbrk(given->value, "/."))
        return fail(error, "this login does not allow --theme with a file; give a theme's name");
    return STATUS_OK;
}

static enum status choose_lesson(const char **operand, struct arena *arena, struct error *error)
{
    char *path = lessons_find(*operand);
    if (!path)
        return fail(error, "this login does not allow the file '%.100s'; replay lists the lessons",
                    *operand);
    *operand = arena_text(arena, path);
    free(path);
    return STATUS_OK;
}

static enum status check_operand(const struct allowed_command *allowed, const char **operand,
                                 struct arena *arena, struct error *error)
{
    switch (allowed->operands) {
    case OPERANDS_NAMES:
        return STATUS_OK;
    case OPERANDS_LESSON:
        return choose_lesson(operand, arena, error);
    case OPERANDS_STANDARD_INPUT:
        if (text_equal(*operand, "-"))
            return STATUS_OK;
        return fail(error,
                    "this login does not allow the file '%.100s'; send yours with: ssh HOST %s - "
                    "< FILE",
                    *operand, allowed->command->name);
    case OPERANDS_NONE:
        break;
    }
    return fail(error, "this login does not allow '%.100s' after %s", *operand,
                allowed->command->name);
}

enum status login_allowed_check(struct arguments *arguments, struct error *error)
{
    /* A word that names no command is left as an operand of the console. */
    if (arguments->command == &command_console && arguments->operand_count > 0)
        return refuse_command(arguments->operands[0], error);
    const struct allowed_command *allowed = find_allowed(arguments->command);
    if (!allowed)
        return refuse_command(arguments->command->name, error);
    for (size_t i = 0; i < arguments->flag_count; i++) {
        if (check_flag(arguments->command, &arguments->flags[i], error) != STATUS_OK)
            return STATUS_FAILED;
    }
    for (size_t i = 0; i < arguments->operand_count; i++) {
        if (check_operand(allowed, &arguments->operands[i], &arguments->arena, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    return STATUS_OK;
}
