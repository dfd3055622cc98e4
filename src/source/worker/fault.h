/* Messages for a Slurm daemon's failures. Each names the cause and what to do. */
#ifndef BUDGETTOP_SOURCE_WORKER_FAULT_H
#define BUDGETTOP_SOURCE_WORKER_FAULT_H

#include "base/error.h"

enum daemon {
    DAEMON_NONE,
    DAEMON_SLURMCTLD,
    DAEMON_SLURMDBD,
    DAEMON_SLURMRESTD,
    DAEMON_BOTH, /* slurmdbd answers a commit only once slurmctld has taken the change */
};

/* Formats "DAEMON `what`; how to check it". */
void fault_describe(enum daemon daemon, const char *what, struct error *error);
void fault_describe_munge(const char *detail, struct error *error);

/* Messages for a child that hangs or has died. `log` is what it printed. */
void fault_explain_silence(enum daemon awaited, const char *log, struct error *error);
void fault_explain_death(enum daemon awaited, const char *log, int wait_status,
                         struct error *error);

#endif
