/*
 * The plans of the books. As those of plan.h, each gives a finished plan, which the caller frees,
 * or fails with the cause. Names, amounts and dates are as a person typed them.
 */
#ifndef BUDGETTOP_CHANGE_BOOKS_PLANS_H
#define BUDGETTOP_CHANGE_BOOKS_PLANS_H

#include "change/books/evidence.h"
#include "change/books/runs.h"
#include "change/import/budget_file.h"
#include "change/plan.h"
#include "journal/journal.h"

/* Borrowed while a plan is made. The snapshot has PLAN_PARTS. */
struct books_inputs {
    const struct priced_snapshot *priced;
    const struct books_evidence *evidence; /* NULL if none was read */
};

/* NULL for what is not given. */
struct grant_request {
    const char *holder;
    const char *name;
    const char *amount;
    const char *starts;
    const char *ends; /* or "never" */
    const char *every;
    const char *carry;
    const char *code;
    const char *email;
};

enum status plan_grant_add(struct books_inputs inputs, const struct grant_request *request,
                           struct plan **plan, struct error *error);
enum status plan_grant_change(struct books_inputs inputs, const struct grant_request *request,
                              struct plan **plan, struct error *error);
enum status plan_grant_end(struct books_inputs inputs, const char *holder, const char *name,
                           struct plan **plan, struct error *error);

/* Of a file that is of grants. A bad row fails it all, naming its line. */
enum status plan_grant_import(struct books_inputs inputs, const struct budget_file *file,
                              struct plan **plan, struct error *error);

enum sync_mode {
    SYNC_USUAL,   /* leaves alone the budgets with a lost counter or an edited rate */
    SYNC_RESTORE, /* gives those with a lost counter their last balance */
    SYNC_ACCEPT,  /* books the difference for both */
};

/* Each budget that it has to leave alone is a warning among the plan's notes. */
enum status plan_sync(struct books_inputs inputs, enum sync_mode mode, struct plan **plan,
                      struct error *error);

enum status plan_charge(struct books_inputs inputs, const char *holder, const char *amount,
                        bool is_credit, struct plan **plan, struct error *error);

struct refund_request {
    const struct run_list *runs;
    const struct journal *journal; /* is read, for what was charged and refunded before */
    const char *percent;           /* of each run's cost; NULL for all that is not yet refunded */
    const char *to_account;        /* for a recharge; else NULL */
};

enum status plan_refund(struct books_inputs inputs, const struct refund_request *request,
                        struct plan **plan, struct error *error);

/* CHANGE_FREEZE or CHANGE_UNFREEZE. */
enum status plan_freeze(struct books_inputs inputs, enum change_action action, const char *holder,
                        struct plan **plan, struct error *error);

/* Posts the opposite of an applied entry today. plan_undo calls it where the books are in use. */
enum status plan_opposite(struct books_inputs inputs, const struct journal_entry *entry,
                          struct plan **plan, struct error *error);

#endif
