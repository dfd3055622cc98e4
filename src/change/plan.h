/*
 * A plan is a set of changes with their effect, frozen on the snapshot that it was made from: a
 * refresh never alters it. Making one does no I/O. Only the gate carries one out.
 */
#ifndef BUDGETTOP_CHANGE_PLAN_H
#define BUDGETTOP_CHANGE_PLAN_H

#include <stdbool.h>
#include <stdint.h>

#include "journal/change.h"
#include "money/books/posting.h"
#include "money/priced_snapshot.h"
#include "rules/enforcement/effect.h"

/* What a snapshot needs for a plan to see everything. */
#define PLAN_PARTS PART_ALL

enum line_style {
    LINE_PLAIN,
    LINE_TITLE,
    LINE_DIM,
    LINE_GOOD,
    LINE_WARNING,
    LINE_DANGER,
};

struct plan_line {
    enum line_style style;
    const char *text;
};

/* What a plan of the books does to one holder's money. Budget and left are invalid with no limit.
 */
struct book_row {
    const char *holder;
    const char *text;
    struct rate rate; /* afterwards */
    struct book_figures {
        struct ratio budget;
        struct ratio spent;
        struct ratio left;
        uint64_t limit_minutes;
    } before, after;
};

/* A run of a job that a plan refunds or recharges. */
struct job_row {
    const char *job;
    const char *user;
    const char *account;
    const char *state;
    int64_t end_time;
    struct rate rate;
    struct ratio cost;
    struct ratio refund;
    bool is_edited;
};

struct plan {
    enum change_action action;
    const struct snapshot *snapshot; /* retained */
    const struct config *config;     /* borrowed */
    struct change *changes;          /* none if all is as asked already */
    size_t change_count;
    struct posting *postings; /* for the books; a plan may have these and no change */
    size_t posting_count;
    const char *title; /* of a plan of the books, which alone has the next four; else NULL */
    struct book_row *book_rows;
    size_t book_row_count;
    struct job_row *job_rows;
    size_t job_row_count;
    size_t unchanged_count; /* limits and weights that are as asked already */
    struct change *kept;    /* those, and any that it quotes: the gate sees if they change */
    size_t kept_count;
    struct amount amount;   /* of a raise or a lower */
    uint64_t undoes;        /* a journal entry, or 0 */
    bool is_undo_checked;   /* against Slurm's log; else the gate does that */
    const char *reset_name; /* what to type for a reset of usage; NULL if the plan has none */
    struct effect effect;
    bool may_kill_elsewhere; /* on other clusters; the notes say which jobs */
    struct plan_line *notes;
    size_t note_count;
    struct arena arena;
};

/*
 * Each of these gives a finished plan, which the caller frees, or fails with the cause: a bad
 * amount, an unknown holder, no permission. Holders and amounts are as a person typed them.
 * A NULL `tres` is the one configured for each holder.
 */

/*
 * CHANGE_SET, CHANGE_RAISE, CHANGE_LOWER or CHANGE_CLEAR (with a NULL amount) on each holder. A
 * percentage that is set is of the parent's budget.
 */
enum status plan_adjust(const struct priced_snapshot *priced, enum change_action action,
                        const char *const *holders, size_t holder_count, const char *tres,
                        const char *amount, struct plan **plan, struct error *error);
/* Sets each to an even part of `total`; with "", of all that their parent has not given to others.
 */
enum status plan_split(const struct priced_snapshot *priced, const char *const *holders,
                       size_t holder_count, const char *total, struct plan **plan,
                       struct error *error);
enum status plan_move(const struct priced_snapshot *priced, const char *from, const char *to,
                      const char *tres, const char *amount, struct plan **plan,
                      struct error *error);

struct budget_file;

/* The start of a new funding period, as typed. */
struct rollover {
    const char *holder;
    const char *amount;             /* the new period's; a percentage is of the present limit */
    bool is_subtree;                /* also each budget under the holder */
    const struct budget_file *file; /* if not NULL, holders and amounts in place of the above */
    const char *tres;               /* NULL for each holder's own */
    const char *carry;              /* the percentage of what is left; NULL for none */
    bool resets_usage;
};

/* Leaves each holder the amount and the carry to spend, on top of any usage that is not reset. */
enum status plan_rollover(const struct priced_snapshot *priced, const struct rollover *rollover,
                          struct plan **plan, struct error *error);

/* NULL is allowed. */
void plan_free(struct plan *plan);

/* Adds a line under the plan's figures. It is wrapped if it is too long. */
void plan_add_note(struct plan *plan, enum line_style style, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Whether there is nothing to write, in Slurm or in the books. */
bool plan_is_empty(const struct plan *plan);

bool plan_resets_usage(const struct plan *plan);
/* The name that must be typed, for a plan that kills jobs or resets usage; NULL if `y` will do. */
const char *plan_name_to_type(const struct plan *plan);
/*
 * For a plan of one limit that kills jobs: the lowest budget that lets them finish, as an amount
 * for CHANGE_SET on plan->changes[0].holder. False if there is none.
 */
bool plan_safe_amount(const struct plan *plan, struct short_text *amount);
/* The same as a limit; UNLIMITED if there is none. */
uint64_t plan_safe_minutes(const struct plan *plan);

/* To build a plan: plan_begin, then plan_add_*, then plan_end with the status so far. */

struct plan *plan_begin(const struct priced_snapshot *priced, enum change_action action) NEVER_NULL;
/* The balance that a typed holder and TRES (or NULL) name. */
enum status plan_find_balance(struct plan *plan, const struct priced_snapshot *priced,
                              const char *holder, const char *tres, struct balance *balance,
                              struct error *error);
/* Fails if the viewer may not change that limit, or cannot see it. */
enum status plan_check_balance(const struct plan *plan, const struct balance *balance,
                               struct error *error);
/* The limit that `action` with `amount` leaves. */
enum status plan_new_limit(enum change_action action, const struct rate *rate, uint64_t old_minutes,
                           struct amount amount, uint64_t *new_minutes, struct error *error);
/*
 * The limit that makes the budget `amount`, for a balance whose books are in use. `new_budget` is
 * for plan_add_budget.
 */
enum status plan_limit_for_budget(const struct balance *balance, struct amount amount,
                                  uint64_t *new_minutes, struct ratio *new_budget,
                                  struct error *error);

/* The amount, with a percentage of a budget that the books give turned into its minutes. */
struct amount plan_amount_of(const struct balance *balance, struct amount amount);

/* A limit that has this value already counts as unchanged, and needs no permission. */
enum status plan_add_limit(struct plan *plan, const struct balance *balance, uint64_t new_minutes,
                           struct error *error);
/* The same, for a limit that makes the books' budget exactly `new_budget`, unless that is invalid.
 */
enum status plan_add_budget(struct plan *plan, const struct balance *balance, uint64_t new_minutes,
                            struct ratio new_budget, struct error *error);

/* Copies the posting's texts. Its time, if 0, is the snapshot's. */
void plan_add_posting(struct plan *plan, struct posting posting);

/* Resets come after all limits. */
enum status plan_add_usage_reset(struct plan *plan, const struct holder *holder,
                                 struct error *error);
enum status plan_add_weights(struct plan *plan, const char *partition, const char *weights,
                             struct error *error);
/* With STATUS_OK, works out the effect and sets `finished`; else frees it. Returns `status`. */
enum status plan_end(struct plan *plan, enum status status, struct plan **finished);

/* The effect of the plan's changes on another snapshot. Holders that it lacks are skipped. */
struct effect plan_effect_on(const struct plan *plan, const struct snapshot *snapshot);

#endif
