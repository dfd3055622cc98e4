/*
 * A cluster at one moment. A source fills one in and calls snapshot_finish; from then on it is
 * shared, read-only, by counted references. Its texts live in its arena and are never NULL.
 */
#ifndef BUDGETTOP_CLUSTER_SNAPSHOT_H
#define BUDGETTOP_CLUSTER_SNAPSHOT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"
#include "base/name_index.h"
#include "cluster/holder.h"
#include "cluster/job.h"
#include "cluster/partition.h"
#include "cluster/policy.h"

enum role {
    ROLE_UNKNOWN, /* the source cannot tell: Slurm decides at each write */
    ROLE_USER,
    ROLE_COORDINATOR,
    ROLE_OPERATOR,
    ROLE_ADMIN, /* also root and SlurmUser */
};

struct viewer {
    const char *user;
    enum role role;
    const char *coordinates; /* accounts, with commas */
};

/* Bits: what a read asks for, and what a snapshot holds. */
enum snapshot_part {
    PART_ACCOUNTS = 1 << 0, /* with the QOS */
    PART_USERS = 1 << 1,    /* every user row; without it there may still be some */
    PART_JOBS = 1 << 2,
    PART_PARTITIONS = 1 << 3,
    PART_NODES = 1 << 4,
    PART_POLICY = 1 << 5,
    PART_VIEWER = 1 << 6,
    PART_ALL = (1 << 7) - 1,
};

/* The parts of a snapshot that are not lists. */
struct cluster_facts {
    const char *name;
    bool needs_naming;          /* a command reaches it only with -M */
    const char *release;        /* "24.11.5" */
    const char *source;         /* "libslurm", "slurmrestd v0.0.42", "demo" */
    const char *tres_names;     /* every TRES that the cluster tracks, with commas */
    const char *unknown_reason; /* why anything here is KNOWLEDGE_UNKNOWN; else "" */
    int64_t taken_at;           /* on the source's clock: "now" for all arithmetic */
    int64_t users_taken_at;     /* of the oldest user row, as a poll may reuse earlier ones */
    uint32_t parts;             /* enum snapshot_part */
    bool writes_by_row; /* through slurmrestd: with no transaction, and only limits and weights */
    const char *books_problem; /* why the site's books could not be read; else "" */
    bool is_journal_cut;       /* the books come from an index that has more than the journal */
    uint64_t lost_entry; /* one whose line in the journal is damaged, so the books lack it; or 0 */
};

/* A QOS that has the budget of another cluster's account, and so is no holder here. */
struct foreign_qos {
    const char *holder;
    const char *cluster;
    const char *account;
};

struct snapshot {
    struct cluster_facts cluster;
    struct policy policy;
    struct viewer viewer;

    /* In tree order: an account, its users, its sub-accounts, each sorted by name; then the QOS. */
    struct holder *holders;
    size_t holder_count;
    struct job *jobs; /* by id */
    size_t job_count;
    struct partition *partitions;
    size_t partition_count;
    struct node *nodes;
    size_t node_count;
    struct foreign_qos *foreign_qos; /* from the journal, for messages; no schema carries it */
    size_t foreign_qos_count;

    struct arena arena;
    struct name_index holders_by_name;
    uint32_t references;
};

/* Empty, with one reference. */
struct snapshot *snapshot_new(void) NEVER_NULL;
const struct snapshot *snapshot_retain(const struct snapshot *snapshot);
/* NULL is allowed. */
void snapshot_release(const struct snapshot *snapshot);

/*
 * Each appends a row with empty texts and no figures, valid until the next of its kind is added.
 * The caller fills it in, with texts and lists from snapshot->arena (or literals).
 */
struct holder *snapshot_add_holder(struct snapshot *snapshot, enum holder_kind kind) NEVER_NULL;
struct job *snapshot_add_job(struct snapshot *snapshot) NEVER_NULL;
struct partition *snapshot_add_partition(struct snapshot *snapshot) NEVER_NULL;
struct node *snapshot_add_node(struct snapshot *snapshot) NEVER_NULL;
/* Copies all rows but holders. Running jobs age by the time between the two snapshots. */
void snapshot_carry_over(struct snapshot *snapshot, const struct snapshot *earlier);
void snapshot_carry_nodes_over(struct snapshot *snapshot, const struct snapshot *earlier);

/*
 * Names, orders and links the rows. Of two holders with one name the later wins. An account that
 * rows refer to but that is missing (PrivateData) is added as hidden. May be called again.
 */
void snapshot_finish(struct snapshot *snapshot);
/* Fails if snapshot_finish had to cut the tree, so that some rows lack the limits above them. */
enum status snapshot_check_depth(const struct snapshot *snapshot, struct error *error);
/* Frees the room for more holders and jobs, so none may be added afterwards. */
void snapshot_shrink(struct snapshot *snapshot);
/* A deep copy that the caller may alter, and then finishes again if rows came or went. */
struct snapshot *snapshot_copy(const struct snapshot *snapshot) NEVER_NULL;

/* Each gives NULL if there is none. */
const struct holder *snapshot_holder_at(const struct snapshot *snapshot, int32_t position);
const struct holder *snapshot_find_holder(const struct snapshot *snapshot, const char *name);
/* By its name without "qos:". */
const struct holder *snapshot_find_qos(const struct snapshot *snapshot, const char *qos);
const struct holder *snapshot_parent(const struct snapshot *snapshot, const struct holder *holder);
const struct partition *snapshot_find_partition(const struct snapshot *snapshot, const char *name);
/* By id or by label. */
const struct job *snapshot_find_job(const struct snapshot *snapshot, const char *id);

/* For a name that a person typed, in any letter case. Fails with which part does not exist. */
enum status snapshot_resolve_holder(const struct snapshot *snapshot, const char *typed,
                                    const struct holder **holder, struct error *error);

int32_t snapshot_position(const struct snapshot *snapshot, const struct holder *holder);
/* Whether `holder` is `ancestor` or lies under it. */
bool snapshot_is_within(const struct snapshot *snapshot, const struct holder *holder,
                        const struct holder *ancestor);
/* Whether `holder`, which may be NULL, is one of `accounts` (with commas) or lies under one. */
bool snapshot_is_within_any(const struct snapshot *snapshot, const struct holder *holder,
                            const char *accounts);
/* Whether the viewer coordinates the holder's account, or one above it. NULL is allowed. */
bool snapshot_viewer_coordinates(const struct snapshot *snapshot, const struct holder *holder);
/* Whether the user has a row in the account itself, if only for some partition. */
bool snapshot_account_has_user(const struct snapshot *snapshot, const struct holder *account,
                               const char *user);
/* The account that the user's jobs have without -A; NULL if there is none, or it is not known. */
const struct holder *snapshot_default_account(const struct snapshot *snapshot, const char *user);
/* Whether the job's usage is added to the holder's. */
bool snapshot_job_counts_for(const struct snapshot *snapshot, const struct job *job,
                             const struct holder *holder);
/* Slurm charges for this time, but does not count it against the job's time limit. */
int64_t snapshot_suspended_seconds(const struct snapshot *snapshot, const struct job *job);
/* All of a heterogeneous job that is in the queue, for any job of the snapshot; else the job. */
struct job_range snapshot_components(const struct snapshot *snapshot, const struct job *job);
/* The job's positions as if it ran in `partition`, for a job that lists several or is made up. */
void snapshot_link_job(const struct snapshot *snapshot, struct job *job, const char *partition);
/* The last step of snapshot_finish: links every job, and spells partitions' QOS as holders do. */
void snapshot_link_all(struct snapshot *snapshot);

/* A command of budgettop or scontrol, with -M if the cluster needs it; any other text as it is. */
const char *snapshot_aim_command(const struct snapshot *snapshot, const char *command,
                                 struct arena *arena);

/* "admin", "operator", "coordinator", "user", "role unknown". */
const char *role_text(enum role role);

#endif
