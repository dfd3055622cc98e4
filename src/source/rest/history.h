/* What the accounting database remembers. Both need a connected API. */
#ifndef BUDGETTOP_SOURCE_REST_HISTORY_H
#define BUDGETTOP_SOURCE_REST_HISTORY_H

#include "source/rest/api.h"

enum status history_read_usage(struct api *api, const struct history_request *request,
                               struct usage_history *history, struct error *error);
enum status history_read_job_runs(struct api *api, const struct job_run_request *request,
                                  job_run_visitor visit, void *context, struct error *error);

#endif
