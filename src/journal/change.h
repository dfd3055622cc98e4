/* One changed value, as a plan proposes it and the journal records it. */
#ifndef BUDGETTOP_JOURNAL_CHANGE_H
#define BUDGETTOP_JOURNAL_CHANGE_H

#include <stdbool.h>
#include <stdint.h>

#include "cluster/snapshot.h"
#include "cluster/write.h"
#include "config/rate.h"

enum change_action {
    CHANGE_SET,
    CHANGE_RAISE,
    CHANGE_LOWER,
    CHANGE_CLEAR,
    CHANGE_MOVE,
    CHANGE_APPLY,
    CHANGE_ROLLOVER,
    CHANGE_UNDO,
    CHANGE_WEIGHTS,
    /* From here on, entries of the books. */
    CHANGE_GRANT,
    CHANGE_SYNC,
    CHANGE_REFUND,
    CHANGE_RECHARGE,
    CHANGE_CHARGE,
    CHANGE_FREEZE,
    CHANGE_UNFREEZE,
    CHANGE_NODECAY,
    CHANGE_CLOSE,
    CHANGE_NOTIFY,
};

/* Sync, close and notify: they cannot be undone, and a bare undo passes over them. */
static inline bool change_action_is_routine(enum change_action action)
{
    return action == CHANGE_SYNC || action == CHANGE_CLOSE || action == CHANGE_NOTIFY;
}

/* Texts are never NULL, and belong to the plan or the journal's entries. */
struct change {
    enum write_kind kind;
    const char *holder; /* for WRITE_WEIGHTS, the partition */

    /* WRITE_LIMIT */
    struct rate rate;     /* with the TRES */
    uint64_t old_minutes; /* UNLIMITED for no limit, as for the next */
    uint64_t new_minutes;
    struct ratio old_budget; /* by books that are in use; else invalid, as for the next */
    struct ratio new_budget;

    /* WRITE_SETTING, as in struct write_item */
    const char *setting;
    uint32_t job_id;

    /* WRITE_WEIGHTS and WRITE_SETTING */
    const char *old_text;
    const char *new_text;
};

struct change change_blank(enum write_kind kind, const char *holder);

/* The command's name: "set", "raise"... "weights". */
const char *change_action_word(enum change_action action);
bool change_action_parse(const char *word, enum change_action *action);
/* "limit", "usage_reset", "weights", "setting". */
const char *change_kind_word(enum write_kind kind);

/* The budget that a limit stands for; invalid for UNLIMITED. */
struct ratio change_budget(const struct rate *rate, uint64_t limit_minutes);
/* The same for people: "$1,250.00", "500.0 h", "unlimited". */
struct short_text change_budget_text(const struct rate *rate, uint64_t limit_minutes);
/* A change's budgets: by the books where they are in use, else as above. */
static inline struct ratio change_old_budget(const struct change *change)
{
    return ratio_is_valid(change->old_budget) ? change->old_budget
                                              : change_budget(&change->rate, change->old_minutes);
}

static inline struct ratio change_new_budget(const struct change *change)
{
    return ratio_is_valid(change->new_budget) ? change->new_budget
                                              : change_budget(&change->rate, change->new_minutes);
}

static inline struct short_text change_old_budget_text(const struct change *change)
{
    return change->old_minutes == UNLIMITED ? text_short("unlimited")
                                            : rate_text(&change->rate, change_old_budget(change));
}

static inline struct short_text change_new_budget_text(const struct change *change)
{
    return change->new_minutes == UNLIMITED ? text_short("unlimited")
                                            : rate_text(&change->rate, change_new_budget(change));
}

/* "+$500.00", "-$20.00", "set to $900.00", "cleared", "usage reset", "new weights". */
struct short_text change_brief_text(const struct change *change);

/* The limit that a logged transaction leaves on one TRES; UNLIMITED if it lists none. */
uint64_t logged_limit_minutes(struct tres_list limits, const char *tres);

/* For changes whose holders the snapshot has. It borrows from both; its items are in `arena`. */
struct write_request change_request(const struct change *changes, size_t count,
                                    const struct snapshot *snapshot, struct arena *arena);

#endif
