/* What was used between two moments, and what it cost: the figures of `report`. */
#ifndef BUDGETTOP_MONEY_REPORT_H
#define BUDGETTOP_MONEY_REPORT_H

#include <stdbool.h>
#include <stdint.h>

#include "cluster/history.h"
#include "cluster/selection.h"
#include "config/config.h"

enum grouping {
    BY_ACCOUNT_AND_USER,
    BY_ACCOUNT,
    BY_USER,
    BY_QOS,
    BY_PARTITION,
};

struct report_row {
    const char *name;    /* a holder or a partition */
    const char *account; /* "" for a QOS or a partition */
    const char *user;
    int32_t order; /* its place in the account tree */
    int32_t depth;
    struct rate rate;
    bool has_mixed_prices;    /* the price changed, or a partition's accounts pay differently */
    struct ratio added_price; /* private: of what is being added */
    struct ratio seconds;
    struct ratio cost;           /* only kept if prices are mixed */
    struct ratio factor_seconds; /* what UsageFactor adds to those two; below 0 if it takes off */
    struct ratio factor_cost;
    double energy_joules;
};

/* A QOS whose UsageFactor is not 1. */
struct report_factor {
    const struct holder *qos;
    struct ratio factor;
    bool is_used;      /* by a job of the report */
    struct ratio cost; /* of those jobs, without the factor; invalid if one has no price */
};

/* Set the first group of members, and leave the rest zero. The caller calls report_free. */
struct report {
    const struct snapshot *snapshot; /* with accounts and users */
    const struct config *config;
    enum grouping grouping;
    const char *tres; /* NULL: each holder's own */
    int64_t starts;
    int64_t ends;
    struct selection selection; /* with subtrees */

    struct report_row *rows;
    size_t count;
    struct report_factor *factors;
    size_t factor_count;
    bool saw_others_usage; /* usage that slurmdbd's PrivateData would have hidden */
    bool saw_others_jobs;
    uint32_t price_day; /* of what is being added; see report_read */
    bool lacks_runs;    /* set by the caller, if they could not be read */
    struct name_index rows_by_key;
    struct arena arena;
};

/* Lists `factors`. Call it before adding anything. */
void report_begin(struct report *report);
/* Accounts and users are totalled from Slurm's history, which is what sreport prints. */
bool report_uses_history(const struct report *report);
void report_add_history(struct report *report, const struct usage_history *history);
/* Gives the time of QOS and partitions, which history lacks, everyone's energy, and factors. */
void report_add_run(struct report *report, const struct job_run *run);
/* Drops rows with nothing in them and orders the rest. Nothing may be added afterwards. */
void report_finish(struct report *report);
/* False where the database may have left out other people's usage. */
bool report_is_whole(const struct report *report);
/* False where some of the row's jobs may have been kept from the viewer, or could not be read. */
bool report_knows_charge(const struct report *report, const struct report_row *row);
void report_free(struct report *report);

/* The row as budgets were charged for it, at today's UsageFactors. */
struct report_row report_charged(const struct report_row *row);
/* Rounded to nearest, as by sreport. */
uint64_t report_minutes(const struct report_row *row);
/* Of those minutes; invalid without a price. */
struct ratio report_cost(const struct report_row *row);
struct ratio report_kwh(const struct report_row *row);

#endif
