/* A simulated cluster, in which jobs run, are held and are killed by Slurm's rules. */
#ifndef BUDGETTOP_SOURCE_SANDBOX_SANDBOX_H
#define BUDGETTOP_SOURCE_SANDBOX_SANDBOX_H

#include <stdint.h>

#include "source/source.h"

/* Simulated seconds in a real one, in the demo and in practice. */
#define SANDBOX_SPEED 60

/* The money settings of the demo, as the text of a configuration file. The caller frees it. */
char *sandbox_demo_config(void);
/*
 * Opens the demo university. BUDGETTOP_DEMO="seed=7,time=1798200000,speed=0" (any subset) sets its
 * random seed, opening time and speed. It fails only for a bad value there.
 */
enum status sandbox_open_demo(struct source **source, struct error *error);

/*
 * Simulates onward from a copy of `snapshot`, with the viewer as administrator. Speed 0 stops the
 * clock. Adds one line to `assumptions`, which may be NULL, for each thing that it had to assume.
 */
struct source *sandbox_open(const struct snapshot *snapshot, int64_t speed,
                            struct buffer *assumptions) NEVER_NULL;

/* Whether a sandbox would ever start this job: it does not simulate holds or dependencies. */
bool sandbox_may_start(const struct job *job);

/* The calls below take a source that one of the two above gave. The caller closes it. */

/*
 * Gives a sandbox from sandbox_open the history of whole days before the one on which it opened,
 * and leaves `days` empty. Without that, its history begins on that day.
 */
void sandbox_inherit_history(struct source *source, struct usage_history *days);
/* Gives it a run that had ended before it opened, and is in its counters. Texts are copied. */
void sandbox_inherit_run(struct source *source, const struct job_run *run);

/*
 * Submits a job now, and starts it if it may. It needs a user, an account, a partition, TRES and a
 * time limit; its texts are copied, and with no QOS it gets its row's default. With `run_seconds` 0
 * it runs to that limit. Gives its id.
 */
uint32_t sandbox_submit(struct source *source, const struct job *job, int64_t run_seconds);
/* Gives an account a new parent. Fails for an unknown name, or a parent under the account. */
enum status sandbox_move_account(struct source *source, const char *account, const char *parent,
                                 struct error *error);

/* Moves the clock on, with all that happens meanwhile. Uneventful time costs nothing. */
void sandbox_advance(struct source *source, int64_t seconds);

#endif
