/* The parts of the doctor command that `init` ends with. */
#ifndef BUDGETTOP_CLI_COMMANDS_DOCTOR_H
#define BUDGETTOP_CLI_COMMANDS_DOCTOR_H

#include "cli/session.h"
#include "query/doctor/setup.h"

/*
 * Adds to `findings`, and gives a snapshot for the caller to release. If Slurm cannot be read there
 * is none, and the first finding says why.
 */
enum status doctor_collect(struct session *session, bool skips_weights, struct findings *findings,
                           struct snapshot **snapshot, struct error *error);
void doctor_print_finding(const struct finding *finding);
void doctor_print_step(struct setup_step step);

#endif
