/* What was used between two moments, and what it cost. */
#ifndef BUDGETTOP_BUDGET_STATEMENT_H
#define BUDGETTOP_BUDGET_STATEMENT_H

#include <stdbool.h>
#include <stdint.h>

#include "cluster/history.h"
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
    bool has_mixed_prices; /* a partition whose accounts pay differently */
    struct ratio seconds;
    struct ratio cost; /* only kept if prices are mixed */
    double energy_joules;
};

/* Set the first group of members, and leave the rest zero. The caller calls statement_free. */
struct statement {
    const struct snapshot *snapshot; /* with accounts and users */
    const struct config *config;
    enum grouping grouping;
    const char *tres; /* NULL: each holder's own */
    int64_t starts;
    int64_t ends;
    const char *accounts; /* with commas, or NULL for all: with what lies under them; or a QOS */
    const char *users;    /* with commas, or NULL for all */

    struct statement_row *rows;
    size_t count;
    bool saw_stranger; /* usage that slurmdbd's PrivateData would have kept from the viewer */
    struct name_index rows_by_key;
    struct arena arena;
};

/* Accounts and users are totalled from Slurm's history, which is what sreport prints. */
bool statement_uses_history(const struct statement *statement);
void statement_add_history(struct statement *statement, const struct usage_history *history);
/* Gives the time of QOS and partitions, which history lacks, and everyone's energy. */
void statement_add_run(struct statement *statement, const struct job_run *run);
/* Drops rows with nothing in them and orders the rest. Nothing may be added afterwards. */
void statement_finish(struct statement *statement);
/* False where the database may have left out other people's usage. */
bool statement_is_whole(const struct statement *statement);
void statement_free(struct statement *statement);

/* Rounded to nearest, as by sreport. */
uint64_t statement_minutes(const struct statement_row *row);
/* Of those minutes; invalid without a price. */
struct ratio statement_cost(const struct statement_row *row);
struct ratio statement_kwh(const struct statement_row *row);

#endif
