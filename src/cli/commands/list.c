/* Every command. A new one is also declared in cli/command.h, and described in the manual page. */
#include "cli/command.h"

/* clang-format off */
const struct command *const all_commands[] = {
    &command_console, &command_show, &command_why, &command_doctor, &command_jobs,
    &command_statement, &command_report, &command_log, &command_check, &command_metrics,

    &command_set, &command_raise, &command_lower, &command_clear, &command_move, &command_apply,
    &command_rollover, &command_undo,

    &command_grant, &command_grant_add, &command_grant_change, &command_grant_end,
    &command_grant_import, &command_sync, &command_refund, &command_recharge, &command_charge,
    &command_freeze, &command_unfreeze, &command_nodecay, &command_close, &command_notify,

    &command_weights, &command_weights_check, &command_weights_design, &command_weights_set,
    &command_quote, &command_init, &command_price, &command_cloud, &command_replay, &command_export,
    &command_captions,
};
/* clang-format on */
const size_t command_count = sizeof all_commands / sizeof all_commands[0];
