/* A small simulated site with books, driven through the real plans and the gate. */
#ifndef BUDGETTOP_TESTS_UNIT_SUPPORT_OFFICE_H
#define BUDGETTOP_TESTS_UNIT_SUPPORT_OFFICE_H

#include "change/books/plans.h"
#include "change/gate.h"
#include "query/statement/closing.h"

/*
 * root > science > chem (ana, tom) and bio (ben); root > art (ana); the QOS normal, double
 * (UsageFactor 2), free (0) and pot. Nothing has a limit at first. A job's billing is its CPUs.
 */
struct office {
    struct source *source;
    struct config *config;
    struct journal *journal;
    struct priced_snapshot *priced; /* as of the last call */
    struct books_evidence evidence;
    struct plan *plan;  /* the last one that was made */
    struct error error; /* why the last one was refused */
};

/* `money` is the text of [money]. With `is_safe`, Slurm holds jobs and kills none. */
void office_open(struct office *office, const char *money, int64_t time, bool is_safe);
void office_close(struct office *office);
void office_configure(struct office *office, const char *money);

void office_look(struct office *office);
int64_t office_now(const struct office *office);
void office_advance(struct office *office, int64_t seconds);
struct balance office_balance(const struct office *office, const char *holder);
const struct book *office_book(const struct office *office, const char *holder);

/* Each gives whether the plan was made and applied. None allows a kill. */
bool office_add(struct office *office, struct grant_request request);
bool office_change(struct office *office, struct grant_request request);
bool office_end(struct office *office, const char *holder, const char *name);
bool office_import(struct office *office, const char *text);
bool office_sync(struct office *office, enum sync_mode mode);
bool office_charge(struct office *office, const char *holder, const char *amount, bool is_credit);
bool office_freeze(struct office *office, enum change_action action, const char *holder);
bool office_adjust(struct office *office, enum change_action action, const char *holder,
                   const char *amount);
bool office_apply(struct office *office, const char *text);
bool office_rollover(struct office *office, struct rollover rollover);
/* `percent` and `to_account` may be NULL. */
bool office_refund(struct office *office, uint32_t job, const char *percent,
                   const char *to_account);
bool office_undo(struct office *office, uint64_t entry);

/* The month that holds `moment`. Its postings are then the plan's. */
bool office_close_month(struct office *office, int64_t moment);

/* As of the last call. The caller calls archive_close. */
void office_open_archive(struct office *office, struct archive *archive);

/* Submits a job that runs to its time limit. `who` is "chem/ana". */
uint32_t office_submit(struct office *office, const char *who, const char *qos, uint64_t cpus,
                       uint64_t minutes);

/* As sacctmgr would, behind the books' back. */
void office_edit_limit(struct office *office, const char *holder, const char *tres,
                       uint64_t minutes);
void office_reset_usage(struct office *office, const char *holder);
void office_set_usage_factor(struct office *office, const char *qos, double factor);

#endif
