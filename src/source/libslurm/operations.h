/* The operations of source.h that keep nothing between calls. libslurm has been started. */
#ifndef BUDGETTOP_SOURCE_LIBSLURM_OPERATIONS_H
#define BUDGETTOP_SOURCE_LIBSLURM_OPERATIONS_H

#include "source/source.h"

enum status libslurm_history(const struct history_request *request, struct usage_history *history,
                             struct error *error);
enum status libslurm_job_runs(const struct job_run_request *request, job_run_visitor visit,
                              void *context, struct error *error);
enum status libslurm_transactions(int64_t since, struct transaction_log *log, struct error *error);
enum status libslurm_stored_values(struct write_request *request, struct arena *arena,
                                   struct error *error);
enum status libslurm_write(struct write_request *request, struct error *error);

#endif
