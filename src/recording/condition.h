/* One statement about a cluster, of which tasks are made: "medicine gets at most $500". */
#ifndef BUDGETTOP_RECORDING_CONDITION_H
#define BUDGETTOP_RECORDING_CONDITION_H

#include <cjson/cJSON.h>
#include <stdbool.h>

#include "base/buffer.h"
#include "base/memory.h"

/* condition.c has the wording of each. */
enum condition_kind {
    CONDITION_NO_KILL,
    CONDITION_NO_KILL_IN,
    CONDITION_NO_OTHER_REFUND,
    CONDITION_JOB_STARTS,
    CONDITION_JOB_REFUNDED,
    CONDITION_GRANT_LIVE,
    CONDITION_GRANT_ENDED,
    CONDITION_GRANT_AMOUNT,
    CONDITION_GRANT_ENDS,
    CONDITION_CHARGE,
    CONDITION_NO_FINDING,
    CONDITION_GETS,
    CONDITION_BUDGET,
    CONDITION_LEFT,
    CONDITION_UNKNOWN, /* added by a later release */
};

enum condition_part {
    CONDITION_JOB,
    CONDITION_HOLDER,
    CONDITION_GRANT,
    CONDITION_PARTITION,
    CONDITION_AMOUNT, /* it may start with "at most" or "at least" */
    CONDITION_DATE,
    CONDITION_TRES,
    CONDITION_FINDING,
    CONDITION_PART_COUNT,
};

struct condition {
    enum condition_kind kind;
    const char *parts[CONDITION_PART_COUNT]; /* as they were typed; "" where the kind has none */
};

/* The parts go into `arena`. Fails, listing the wordings, if `text` has none of them. */
enum status condition_parse(const char *text, struct arena *arena, struct condition *condition,
                            struct error *error);
/* Takes any JSON. */
struct condition condition_from_json(const cJSON *object, struct arena *arena);

/* These two take any kind but CONDITION_UNKNOWN. The caller deletes the JSON. */
void condition_add_text(const struct condition *condition, struct buffer *text);
cJSON *condition_to_json(const struct condition *condition) NEVER_NULL;

#endif
