/* One element of "jobs" in sacct --json, of any release since 21.08. */
#ifndef BUDGETTOP_CLOUD_SACCT_JSON_H
#define BUDGETTOP_CLOUD_SACCT_JSON_H

#include <cjson/cJSON.h>

#include "cloud/sacct/runs.h"

/* A json_row_visitor whose context is a struct runs. */
enum status sacct_json_visit_job(void *runs, const char *key, const cJSON *row,
                                 struct error *error);

#endif
