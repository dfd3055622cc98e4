/* Gathers a job's row and the rows of its steps, which follow it, into one run. */
#ifndef BUDGETTOP_CLOUD_SACCT_RUNS_H
#define BUDGETTOP_CLOUD_SACCT_RUNS_H

#include <cjson/cJSON.h>

#include "base/buffer.h"
#include "base/text.h"
#include "cloud/job.h"
#include "cloud/sacct/layout.h"
#include "cloud/sacct/seen.h"

/* Zeroed, with its `sink` set, it is ready. Its owner calls runs_free. */
struct runs {
    const struct job_sink *sink;
    struct seen_runs seen;

    /* The run whose steps may still come. */
    bool is_open;
    struct cloud_job job;
    /* The job's texts are copied, as its row is gone by the time that the job is passed on. */
    struct buffer id, account, user, qos, tres;
    uint64_t key;          /* from seen_key; 0 if a repeat could not be recognised */
    uint64_t problem_line; /* 0 if all its rows could be read */
    struct short_text problem;
};

/* `id` is the row's field that passes row_is_job_id. */
void runs_add_row(struct runs *runs, const struct layout *layout, const struct span *fields,
                  struct span id, uint64_t line);
/* A row that cannot be read. If it is a step of the open run, that run is rejected with it. */
void runs_reject_text(struct runs *runs, struct span text, uint64_t line, const char *reason);
/* A json_row_visitor for one element of "jobs" in sacct --json, of any release since 21.08. */
enum status runs_add_json_job(void *runs, const char *key, const cJSON *row, struct error *error);
/* Passes on the open run. */
void runs_flush(struct runs *runs);
void runs_free(struct runs *runs);

#endif
