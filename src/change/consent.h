/* What the user must have agreed to: the jobs that a plan may kill, and a reset of usage. */
#ifndef BUDGETTOP_CHANGE_CONSENT_H
#define BUDGETTOP_CHANGE_CONSENT_H

#include "change/gate.h"

/* Fails, naming the flag that gives it, if the order lacks consent to its plan. */
enum status consent_check(const struct gate_order *order, struct error *error);
/* Consent covers only the jobs that the plan named. Fails if it would kill others in `fresh`. */
enum status consent_check_still_covers(const struct plan *plan, const struct snapshot *fresh,
                                       struct error *error);
/* Adds every job that the plan may kill, with commas. */
void consent_list_jobs(const struct plan *plan, struct buffer *text);

#endif
