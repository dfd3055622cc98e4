/* What an ended job cost, and whether a budget killed it: Slurm says only TIMEOUT. */
#ifndef BUDGETTOP_QUERY_WHY_ENDED_H
#define BUDGETTOP_QUERY_WHY_ENDED_H

#include "query/run_costs.h"
#include "query/run_store.h"
#include "query/why_text.h"

enum budget_kill {
    KILL_NO,       /* it did not time out, or it reached its own time limit */
    KILL_UNLIKELY, /* it timed out early, but the budgets are not such as to do that */
    KILL_POSSIBLE,
    KILL_LIKELY,
};

/* For programs: "no", "unlikely", "possible", "likely". */
const char *budget_kill_word(enum budget_kill kill);

struct kill_verdict {
    enum budget_kill kill;
    const struct holder *holder; /* whose limit it was, if that is known; else NULL */
    const char *tres;
    const char *ground;
    bool sees_all; /* if not, further limits may apply */
};

/*
 * The snapshot should have the user's rows and the partitions. `log` has the changes since the run
 * ended, and is NULL if they are not known. Texts are in `arena`.
 */
struct kill_verdict kill_verdict_of(const struct snapshot *snapshot, const struct job_run *run,
                                    const struct transaction_log *log, struct arena *arena);

/* Zeroed, it is empty. Its owner calls ended_job_free. */
struct ended_job {
    struct run_store runs;
    struct job_run last; /* of its runs, or an array's tasks: the last to time out, or to end */
    struct run_totals totals; /* of them all */
    bool is_edited;
    struct kill_verdict verdict;
    struct arena arena;
};

/* Fills `runs` and `last`. Fails unless the database has that job, and its end. */
enum status ended_job_read(struct source *source, const char *id, struct ended_job *job,
                           struct error *error);
/* Fills the rest, which points into `priced`. It does without Slurm's log if it must. */
void ended_job_judge(struct ended_job *job, struct source *source,
                     const struct priced_snapshot *priced);
void ended_job_free(struct ended_job *job);

/* Texts live in the job's arena. Dates are in the present zone. */
struct explanation ended_job_explanation(struct ended_job *job);

#endif
