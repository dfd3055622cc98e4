/*
 * Where snapshots come from and writes go: one table of operations for libslurm, slurmrestd, the
 * sandbox and recordings. Every call blocks; the console uses feed.h and task.h instead.
 */
#ifndef BUDGETTOP_SOURCE_SOURCE_H
#define BUDGETTOP_SOURCE_SOURCE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"
#include "cluster/history.h"
#include "cluster/snapshot.h"
#include "cluster/write.h"

/*
 * Lists are comma-separated; NULL or "" means no filter. A source may return more than was asked
 * for. It leaves out nodes (when jobs are asked for) or partitions (when accounts are) if
 * PrivateData hides them, since they are only supporting data. The snapshot's `parts` say what it
 * holds.
 */
struct read_request {
    uint32_t parts; /* enum snapshot_part */
    /* Without PART_USERS: also the user rows of these accounts, and those of these users. */
    const char *users_of_accounts;
    const char *users;
    bool wants_fair_share; /* which may cost a further call */
    /* One more of source_clusters, to read in place of the source's own and without books; or NULL.
     */
    const char *other_cluster;
};

/*
 * From `starts` up to `ends`. As in Slurm, samples are months if both are starts of months, days
 * if both are midnights, else hours, all in slurmdbd's time zone; only finished hours are known.
 */
struct history_request {
    int64_t starts;
    int64_t ends;
    const char *accounts;
    bool wants_users; /* user rows too */
};

/* Asks for the runs that overlap the range, not cut to it. A few come in sacct's order. */
struct job_run_request {
    int64_t starts;
    int64_t ends;
    const char *accounts;
    const char *users;
    bool wants_steps; /* for the measured memory and CPU time */
    uint32_t qos_id;  /* if not 0, a source may leave out the jobs whose own QOS is another */
    /* If not NULL or "": every run of these jobs (see job_selector_next), whatever the range. */
    const char *job_ids;
    bool wants_edits; /* fills is_edited from Slurm's log, which slurmrestd alone does not give */
};

enum cluster_scope {
    CLUSTER_OWN,       /* the one that the source reads */
    CLUSTERS_IN_REACH, /* that one, then those that another `cluster` in its settings would reach */
};

struct source;

/* All but `read` and `close` may be NULL. The source_ call of that name then fails, saying why. */
struct source_operations {
    /* Optional. Runs before each call except `close`, to connect or to start a library. */
    enum status (*prepare)(struct source *source, struct error *error);
    enum status (*read)(struct source *source, const struct read_request *request,
                        struct snapshot **snapshot, struct error *error);
    enum status (*history)(struct source *source, const struct history_request *request,
                           struct usage_history *history, struct error *error);
    enum status (*job_runs)(struct source *source, const struct job_run_request *request,
                            job_run_visitor visit, void *context, struct error *error);
    enum status (*transactions)(struct source *source, int64_t since, struct transaction_log *log,
                                struct error *error);
    enum status (*shared_qos)(struct source *source, struct buffer *names, struct error *error);
    enum status (*clusters)(struct source *source, enum cluster_scope scope, struct buffer *names,
                            struct error *error);
    enum status (*stored_values)(struct source *source, struct write_request *request,
                                 struct arena *arena, struct error *error);
    enum status (*write)(struct source *source, struct write_request *request, struct error *error);
    void (*close)(struct source *source);
};

/* What adds to a source's snapshots that which Slurm does not know. It belongs to the journal. */
struct snapshot_hook {
    void (*complete)(struct snapshot_hook *hook, struct snapshot *snapshot);
    void (*forget_source)(struct snapshot_hook *hook); /* which is being closed */
};

/* The first member of each source's own structure. */
struct source {
    const struct source_operations *operations;
    const char *name;
    bool is_simulated;          /* no real cluster: it answers at once, in this process */
    bool reads_in_parts;        /* a read without PART_USERS costs much less than one with it */
    struct snapshot_hook *hook; /* or NULL */
};

enum source_choice {
    SOURCE_AUTOMATIC, /* libslurm; with a URL, slurmrestd and what libslurm can add */
    SOURCE_LIBSLURM,
    SOURCE_REST,
};

/* Texts must outlive the source. Only `cluster` may be NULL. */
struct source_settings {
    enum source_choice choice;
    const char *url;
    const char *user;
    const char *token_file;
    const char *token_command;
    const char *ca_file;
    int64_t timeout_seconds;
    /* Every call goes to this cluster, or fails. NULL: that of slurm.conf, or of slurmrestd. */
    const char *cluster;
    bool url_is_of_cluster; /* by the configuration, for a slurmrestd that does not say */
    bool has_own_token;     /* its token_file or token_command goes before SLURM_JWT */
};

/*
 * Opens a real cluster. Calls run in child processes, so libslurm cannot print to the caller's
 * terminal or exit it, and each call has a time-out. Fails at once, suggesting --demo, if this host
 * has no Slurm configuration and there is no URL.
 */
enum status source_open(const struct source_settings *settings, struct source **source,
                        struct error *error);
/* NULL is allowed. */
void source_close(struct source *source);

/* Gives a finished snapshot, which the caller releases. */
enum status source_read(struct source *source, const struct read_request *request,
                        struct snapshot **snapshot, struct error *error);
/* These two fill a zeroed list, which the caller frees even after a failure. */
enum status source_history(struct source *source, const struct history_request *request,
                           struct usage_history *history, struct error *error);
enum status source_transactions(struct source *source, int64_t since, struct transaction_log *log,
                                struct error *error);
enum status source_job_runs(struct source *source, const struct job_run_request *request,
                            job_run_visitor visit, void *context, struct error *error);

/*
 * Fills the empty `names`, with commas. The caller frees it even after a failure, which may leave
 * the source's own name in it. libslurm asks no controller for this; slurmrestd does.
 */
enum status source_clusters(struct source *source, enum cluster_scope scope, struct buffer *names,
                            struct error *error);

/*
 * Sets each item's old_minutes (or old_text, in `arena`) to the stored value, after waiting for
 * any write in progress on that row. Changes nothing. Used to find out whether an interrupted write
 * took effect.
 */
enum status source_stored_values(struct source *source, struct write_request *request,
                                 struct arena *arena, struct error *error);

/*
 * Only the gate in change/ may call this. Locks, compares, writes and reads back; never retries.
 * STATUS_OK: every change was read back, and the items hold the values written. STATUS_FAILED:
 * nothing changed. STATUS_UNCERTAIN: the outcome is partial or unknown.
 */
enum status source_write(struct source *source, struct write_request *request, struct error *error);

#endif
