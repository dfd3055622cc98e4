/* What a command declares about itself. The declaration drives parsing, --help and completion. */
#ifndef BUDGETTOP_CLI_COMMAND_H
#define BUDGETTOP_CLI_COMMAND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct session;

struct flag {
    const char *name;  /* "dry-run"; NULL ends a list */
    char letter;       /* 0 if it has none */
    const char *value; /* its name in the help, such as "FILE"; NULL if it takes none */
    const char *help;
};

/* Flags that commands share. A command's own flag of the same name or letter wins. */
enum flag_group {
    FLAGS_FORMAT = 1 << 0,   /* -o/--format, -n/--noheader, -P/--parsable2, --csv, --json */
    FLAGS_SELECT = 1 << 1,   /* -A/--accounts, -u/--users */
    FLAGS_CHANGING = 1 << 2, /* --reason, --dry-run, -y/--yes, --allow-kill, --id, --json */
    FLAGS_JSON = 1 << 3,     /* --json alone */
};

struct command {
    const char *name;     /* "show", "weights check"; "" for the console */
    const char *operands; /* "HOLDER AMOUNT", or "[FILE]" if all are optional; "..." for more */
    const char *summary;
    uint32_t groups;           /* enum flag_group */
    const struct flag *flags;  /* its own; may be NULL */
    bool is_monitoring_plugin; /* any failure is "UNKNOWN" on standard output, and exit 3 */
    /* Prints to standard output. On failure session_run prints the message, unless it is empty. */
    enum status (*run)(struct session *session, struct error *error);
};

enum {
    MOST_FLAGS = 96
};

/* All the flags that a command takes: its own, its groups', then those of every command. */
struct flag_set {
    struct {
        const struct flag *flag;
        char letter; /* 0 where an earlier flag has taken it */
    } entries[MOST_FLAGS];
    size_t count;
    size_t first_common; /* the first of those that every command takes */
};

void flags_of_command(const struct command *command, struct flag_set *set);
/*
 * Prints --help. For the console, which has no name, that is the whole program's help. A login is
 * told only of what it allows.
 */
void help_print(const struct command *command, bool is_login);

/* In the order of the help; the console is first. */
extern const struct command *const all_commands[];
extern const size_t command_count;

extern const struct command command_console, command_show, command_why, command_doctor,
    command_report, command_log, command_check, command_metrics, command_set, command_raise,
    command_lower, command_clear, command_move, command_apply, command_rollover, command_undo,
    command_nodecay, command_weights, command_weights_check, command_weights_design,
    command_weights_set, command_quote, command_init, command_price, command_cloud, command_replay,
    command_export, command_grant, command_grant_add, command_grant_change, command_grant_end,
    command_grant_import, command_sync, command_refund, command_recharge, command_charge,
    command_freeze, command_unfreeze, command_statement, command_close, command_notify,
    command_jobs, command_captions;

#endif
