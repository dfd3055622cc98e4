/* One row of show's listing. */
#ifndef BUDGETTOP_SRC_CLI_COMMANDS_SHOW_ROW_H
#define BUDGETTOP_SRC_CLI_COMMANDS_SHOW_ROW_H

#include "money/burn.h"
#include "money/priced_snapshot.h"
#include "output/listing.h"

enum show_column {
    HOLDER,
    ACCOUNT,
    USER,
    PARTITION,
    PARENT,
    TRES,
    LIMIT_STATE,
    LIMIT_MINUTES,
    USED_MINUTES,
    BUDGET,
    SPENT,
    LEFT,
    RESERVE,
    PERCENT,
    PRICE,
    SAFETY,
    HOURS,
    PER_DAY,
    RUNS_OUT,
    FORECAST,
    STATE,
    LIMITED_BY,
    LIMITING_TRES,
    RESTRICTION,
    BUDGET_IN,
    PROMISED,
    BURN,
    RUNNING,
    PENDING,
    HELD,
    GRP_TRES_MINS,
    GRP_TRES_RAW,
    TRES_RUN_MINS,
    RAW_USAGE,
    FAIR_SHARE,
    ENDED,
    DUE,
    KEPT_IN,
    NOT_GIVEN_OUT,
    COLUMN_COUNT
};

struct show {
    struct column columns[COLUMN_COUNT];
    const struct priced_snapshot *priced;
    const struct snapshot *snapshot;
    struct listing *listing;
    bool wants_forecast;
    bool has_burns;
    struct burn_index burns;
    bool omits_qos;
    bool is_table;
    bool is_for_people;
    bool is_indented;
    bool saw_hidden;
    bool saw_unknown;
    bool saw_due;
    bool saw_over_promise;
    struct buffer scratch;
};

/* For budget_list_each_balance, with a struct show. */
void show_put_row(void *context, const struct balance *balance);

#endif
