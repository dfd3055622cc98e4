#include "source/worker/fault.h"

#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>

static const struct {
    const char *name;
    const char *advice;
} daemons[] = {
    [DAEMON_NONE] = {"Slurm", "check slurm.conf, and try `scontrol ping`"},
    [DAEMON_SLURMCTLD] = {"slurmctld", "check the controller with `scontrol ping`"},
    [DAEMON_SLURMDBD] = {"slurmdbd", "check it and its database with `sacctmgr show cluster`"},
    [DAEMON_SLURMRESTD] = {"slurmrestd", "check it and the daemons behind it"},
    [DAEMON_BOTH] = {"slurmctld or slurmdbd",
                     "a commit waits for slurmdbd and the controllers of all its clusters, so try "
                     "`scontrol ping`, `sinfo -M all` and `sacctmgr show cluster`"},
};

struct line {
    const char *start;
    int length;
};

void fault_describe(enum daemon daemon, const char *what, struct error *error)
{
    error_format(error, "%s %s; %s", daemons[daemon].name, what, daemons[daemon].advice);
}

void fault_describe_munge(const char *detail, struct error *error)
{
    error_format(error,
                 "cannot authenticate to Slurm (%s); check that munged runs on this host and on "
                 "the controller, with one key",
                 detail);
}

/* The first error that libslurm printed is the cause, and the later ones follow from it. */
static struct line first_error_line(const char *log)
{
    static const char *const levels[] = {"error: ", "fatal: "};
    const char *start = log + strspn(log, "\n");
    for (size_t i = 0; i < sizeof levels / sizeof levels[0]; i++) {
        const char *level = strstr(log, levels[i]);
        if (level) {
            start = level + strlen(levels[i]);
            break;
        }
    }
    return (struct line){start, (int)strcspn(start, "\n")};
}

static bool blames_munge(const char *log)
{
    return strstr(log, "Munge encode failed") || strstr(log, "If munged is up");
}

void fault_explain_silence(enum daemon awaited, const char *log, struct error *error)
{
    struct line line = first_error_line(log);
    if (blames_munge(log)) {
        fault_describe_munge("munge does not answer", error);
    } else if (line.length) {
        error_format(error, "is not answering (%.*s)", line.length, line.start);
        fault_describe(awaited, error->message, error);
    } else {
        fault_describe(awaited, "is not answering", error);
    }
}

void fault_explain_death(enum daemon awaited, const char *log, int wait_status, struct error *error)
{
    struct line line = first_error_line(log);
    if (WIFSIGNALED(wait_status))
        error_format(error, "the process that talks to Slurm was ended by signal %d (%s)",
                     WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)));
    else if (blames_munge(log))
        fault_describe_munge("munge does not answer", error);
    else if ((awaited == DAEMON_SLURMDBD || awaited == DAEMON_BOTH) &&
             strstr(log, "undefined symbol: slurmdbd_"))
        /* When slurmdbd drops the connection, libslurm dies on a symbol that it lacks. */
        fault_describe(DAEMON_SLURMDBD, "dropped the connection", error);
    else if (line.length)
        error_format(error, "libslurm gave up: %.*s", line.length, line.start);
    else
        error_format(error, "the process that talks to Slurm ended without an answer");
}
