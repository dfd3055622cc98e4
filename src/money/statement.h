/* What was used between two moments, and what it cost: the figures of `report`. */
#ifndef BUDGETTOP_MONEY_STATEMENT_H
#define BUDGETTOP_MONEY_STATEMENT_H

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

struct statement_row {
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
struct statement_factor {
    const struct holder *qos;
    struct ratio factor;
    bool is_used;      /* by a job of the statement */
    struct ratio cost; /* of those jobs, without the factor; invalid if one has no price */
};

/* Set the first group of members, and leave the rest zero. The caller calls statement_free. */
struct statement {
    const struct snapshot *snapshot; /* with accounts and users */
    const struct config *config;
    enum grouping grouping;
    const char *tres; /* NULL: each holder's own */
    int64_t starts;
    int64_t ends;
    struct selection selection; /* with subtrees */

    struct statement_row *rows;
    size_t count;
    struct statement_factor *factors;
    size_t factor_count;
    bool saw_others_usage; /* usage that slurmdbd's PrivateData would have hidden */
    bool saw_others_jobs;
    uint32_t price_day; /* of what is being added; see statement_read */
    bool lacks_runs;    /* set by the caller, if they could not be read */
    struct name_index rows_by_key;
    struct arena arena;
};

/* Lists `factors`. Call it before adding anything. */
void statement_begin(struct statement *statement);
/* Accounts and users are totalled from Slurm's history, which is what sreport prints. */
bool statement_uses_history(const struct statement *statement);
void statement_add_history(struct statement *statement, const struct usage_history *history);
/* Gives the time of QOS and partitions, which history lacks, everyone's energy, and factors. */
void statement_add_run(struct statement *statement, const struct job_run *run);
/* Drops rows with nothing in them and orders the rest. Nothing may be added afterwards. */
void statement_finish(struct statement *statement);
/* False where the database may have left out other people's usage. */
bool statement_is_whole(const struct statement *statement);
/* False where some of the row's jobs may have been kept from the viewer, or could not be read. */
bool statement_knows_charge(const struct statement *statement, const struct statement_row *row);
void statement_free(struct statement *statement);

/* The row as budgets were charged for it, at today's UsageFactors. */
struct statement_row statement_charged(const struct statement_row *row);
/* Rounded to nearest, as by sreport. */
uint64_t statement_minutes(const struct statement_row *row);
/* Of those minutes; invalid without a price. */
struct ratio statement_cost(const struct statement_row *row);
struct ratio statement_kwh(const struct statement_row *row);

#endif
