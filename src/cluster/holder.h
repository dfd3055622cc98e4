/* A holder is an account, user or QOS, which can have a GrpTRESMins: chem, chem/ana, qos:grant. */
#ifndef BUDGETTOP_CLUSTER_HOLDER_H
#define BUDGETTOP_CLUSTER_HOLDER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"
#include "cluster/book.h"
#include "cluster/tres.h"

enum holder_kind {
    HOLDER_ACCOUNT,
    HOLDER_USER, /* also a user in one partition */
    HOLDER_QOS,
};

/* Whether a holder's limits, or its usage, could be read. */
enum knowledge {
    KNOWLEDGE_KNOWN,
    KNOWLEDGE_HIDDEN,  /* PrivateData keeps it from this viewer */
    KNOWLEDGE_UNKNOWN, /* this source cannot give it */
};

/* What Slurm identifies a row by. Parts that do not apply are "". */
struct holder_key {
    enum holder_kind kind;
    const char *account;
    const char *user;
    const char *partition;
    const char *qos;
};

/* One TRES of one holder. A TRES with no limit, no usage and no running job needs none. */
struct counter {
    const char *tres;
    uint64_t limit_minutes;   /* GrpTRESMins, or UNLIMITED */
    uint64_t used_seconds;    /* GrpTRESRaw, before sshare divides it by 60 */
    uint64_t running_seconds; /* TRESRunMins, likewise: what running jobs may still use */
};

struct counter_list {
    const struct counter *items;
    size_t count;
};

/* Other settings that affect a holder's jobs. An association's include what it inherits. */
struct holder_settings {
    bool are_unknown;                 /* the source gave the row's budget, but not these */
    bool is_default_account;          /* of a user's row */
    const char *default_qos;          /* of an association; "" if it has none or it is not known */
    const char *allowed_qos;          /* of an association, with commas; "" if not known */
    uint64_t max_wall_minutes;        /* MaxWall, or UNLIMITED */
    struct tres_list max_job_minutes; /* MaxTRESMins */
    struct tres_list max_running_minutes; /* GrpTRESRunMins */
    uint64_t max_jobs; /* GrpJobs, which is not inherited; or UNLIMITED. A freeze sets it to 0 */
    struct tres_list half_life_seconds; /* TresDecayHalfLife, from Slurm 26.11 */
};

/* A list of one book at most, so that a schema can carry it. */
struct book_slot {
    const struct book *book;
    size_t count;
};

struct holder {
    struct holder_key key;
    const char *parent_account; /* of an account; "" for root, or if it is not known */
    uint32_t id;                /* the association's or QOS's id; 0 if not known */
    enum knowledge limits;
    enum knowledge usage;
    struct counter_list counters;
    struct holder_settings settings;
    double raw_usage;  /* sshare's RawUsage; NAN if the source lacks it */
    double fair_share; /* sshare's FairShare; NAN if the source lacks it */

    /* Of a QOS only. */
    double usage_factor;
    bool no_decay;
    bool over_partition_qos;
    bool usage_factor_safe;
    bool deny_on_limit;
    bool over_partition_time; /* the flag PartitionTimeLimit */

    struct book_slot book; /* read it with holder_book */

    /* Set by snapshot_finish. */
    const char *name;
    int32_t parent;      /* position in the snapshot, or NO_INDEX */
    int32_t subtree_end; /* descendants are at the positions after this holder's and before this */
    int32_t depth;       /* 0 for root, a QOS, or an account whose parent is not known */
};

/* Splits a holder's name, in lower case as Slurm keeps it (except the user's name). */
enum status holder_key_parse(const char *name, struct arena *arena, struct holder_key *key,
                             struct error *error);
const char *holder_key_name(const struct holder_key *key, struct arena *arena);
struct holder_key holder_key_copy(const struct holder_key *key, struct arena *arena);

/* An absent counter is returned as unlimited and unused: check `limits` and `usage` first. */
struct counter holder_counter(const struct holder *holder, const char *tres);
/* NULL if the books have nothing on it, or cannot be read. */
const struct book *holder_book(const struct holder *holder);
bool holder_has_limit(const struct holder *holder);
bool holder_is_root(const struct holder *holder);
/* A QOS with UsageFactor=0, whose jobs are charged to no budget. */
bool holder_is_free_qos(const struct holder *holder);

enum counter_figure {
    COUNTER_LIMIT,   /* GrpTRESMins */
    COUNTER_USED,    /* GrpTRESRaw */
    COUNTER_RUNNING, /* TRESRunMins */
};

/* Adds "cpu=120,billing=40", in minutes, as sshare does; TRES that have no counter are left out. */
void holder_format_counters(const struct holder *holder, enum counter_figure figure,
                            struct buffer *text);

#endif
