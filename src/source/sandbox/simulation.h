/* The inside of the sandbox, shared by the files of this folder. */
#ifndef BUDGETTOP_SOURCE_SANDBOX_SIMULATION_H
#define BUDGETTOP_SOURCE_SANDBOX_SIMULATION_H

#include <stdbool.h>
#include <stdint.h>

#include "source/source.h"

/* A template from which jobs are submitted. It lives in the state's arena. */
struct workload {
    struct job job;
    int64_t run_seconds;   /* 0: to its time limit */
    int64_t pause_seconds; /* between a job's end and the next submission */
    bool repeats;
    bool varies;    /* the two times above are randomised around these means */
    uint32_t watts; /* 0: neither energy nor memory use is measured */
    struct workload *earlier;
};

struct queued_job {
    struct job job; /* not yet visible while submit_time is in the future */
    const struct workload *workload;
    int64_t finishes_at;   /* while it runs; INT64_MAX for never */
    int64_t counted_until; /* its usage up to this moment is in the counters */
};

struct finished_run {
    const struct workload *workload;
    const char *label; /* "" where that is its id */
    struct tres_list allocated;
    uint32_t id;
    int64_t start_time;
    int64_t end_time;
    int64_t suspended_at; /* 0 unless it is suspended now */
    const char *state;
    const char *nodes; /* NULL where they are to be made up */
};

/* A holder's counters, with the fractions of a second that decay leaves. */
struct holder_usage {
    struct counter *counters;
    long double *used_seconds;
    size_t count;
};

struct sandbox {
    struct source source;
    struct snapshot *state;     /* without jobs; its holders' counters point into `usage` */
    struct holder_usage *usage; /* one for each holder */

    struct workload *newest_workload;
    struct queued_job *queue; /* in order of submission */
    size_t queue_count;
    struct finished_run *runs;
    size_t run_count;
    int64_t runs_known_from;        /* a midnight; 0 if there were no earlier runs */
    struct usage_history inherited; /* the real cluster's daily usage before that */
    struct transaction *transactions;
    size_t transaction_count;
    uint32_t next_job_id;
    uint64_t random_state;

    int64_t now;
    int64_t next_step;
    int64_t last_tick;
    bool needs_scheduling;
    bool has_decay; /* of any counter */
    int64_t speed;
    int64_t caught_up_ms; /* on clock_monotonic_ms: when `now` last caught up */
};

/* simulation.c: the clock. */

/* Takes over `state`, which is finished and has no jobs. */
struct sandbox *simulation_new(struct snapshot *state, int64_t speed) NEVER_NULL;
void simulation_free(struct sandbox *sandbox);
void simulation_advance(struct sandbox *sandbox, int64_t seconds);
void simulation_catch_up(struct sandbox *sandbox);
/* A uniform random value within the fraction `spread` (0 to 1) of `mean`. */
int64_t simulation_vary(struct sandbox *sandbox, int64_t mean, double spread);

/* quiet.c */

/* Just after a tick: until when nothing but charging and decay can happen. At most `latest`. */
int64_t quiet_until(const struct sandbox *sandbox, int64_t latest);

/* settings.c: the settings of cluster/setting.h, and the tree of accounts. */

/* `holder` is NULL for a QOS that does not exist. The text lives in `arena`, or in the state. */
const char *settings_stored(const struct sandbox *sandbox, const struct holder *holder,
                            const struct write_item *item, struct arena *arena);
/* Applies all of the request's settings. Holders may change their positions. */
void settings_apply(struct sandbox *sandbox, const struct write_request *request);
/* Likewise. Both are positions of accounts. */
void settings_move_account(struct sandbox *sandbox, int32_t account, int32_t parent);

/* sandbox.c */
extern const struct source_operations sandbox_operations;

/* counters.c: limits and usage. */

void counters_open(struct sandbox *sandbox);
void counters_free(struct sandbox *sandbox);
void counters_set_limit(struct sandbox *sandbox, int32_t holder, const char *tres,
                        uint64_t minutes);
/* Charges `seconds` of the job's run time to its association, the accounts above, and its QOS. */
void counters_charge(struct sandbox *sandbox, const struct job *job, int64_t seconds);
/* Adds what the job may still use to TRESRunMins, or takes it off again. */
void counters_add_run_mins(struct sandbox *sandbox, const struct queued_job *queued);
void counters_remove_run_mins(struct sandbox *sandbox, const struct queued_job *queued);
void counters_decay(struct sandbox *sandbox, int64_t seconds);
void counters_reset_all(struct sandbox *sandbox);
/* Like RawUsage=0: zeroes the descendants too, and subtracts from the ancestors. */
void counters_reset(struct sandbox *sandbox, int32_t holder);
/* Adds the holder's usage, times `factor`, to that of each account above it. */
void counters_add_to_ancestors(struct sandbox *sandbox, int32_t holder, double factor);

#define CHARGED_HOLDERS_MAX 256

/* scheduler.c: jobs. */

/* Copies the job and links it to its holders. */
struct workload *scheduler_add_workload(struct sandbox *sandbox, const struct job *job) NEVER_NULL;
/* The job's TRES with the billing that its partition's weights give now. */
struct tres_list scheduler_bill(struct sandbox *sandbox, const struct job *job);
/* The pointer is valid until the queue changes. */
struct queued_job *scheduler_submit(struct sandbox *sandbox, const struct workload *workload,
                                    int64_t submit_time) NEVER_NULL;
/* Adds a real cluster's job as it is, keeping its id and state. */
void scheduler_adopt(struct sandbox *sandbox, const struct job *job);
void scheduler_start(struct sandbox *sandbox, struct queued_job *queued, int64_t start_time);
/* Charges a running or suspended job for its usage up to `until`. */
void scheduler_charge(struct sandbox *sandbox, struct queued_job *queued, int64_t until);
/* Ends the jobs whose time has come, and notices new submissions. */
void scheduler_end_finished(struct sandbox *sandbox);
void scheduler_kill_over_limit(struct sandbox *sandbox);
/* Starts the jobs that may start, and gives the others their reason. */
void scheduler_run(struct sandbox *sandbox);

/* accounting.c: what the database would answer. */

/* Logs the holder's present limits. */
void accounting_log_limits(struct sandbox *sandbox, int32_t holder, int64_t time);
void accounting_history(const struct sandbox *sandbox, const struct history_request *request,
                        struct usage_history *history);
enum status accounting_job_runs(const struct sandbox *sandbox,
                                const struct job_run_request *request, job_run_visitor visit,
                                void *context, struct error *error);
void accounting_transactions(const struct sandbox *sandbox, int64_t since,
                             struct transaction_log *log);

#endif
