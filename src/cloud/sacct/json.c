#include "cloud/sacct/json.h"

#include "cluster/slurm_json.h"

enum status sacct_json_visit_job(void *runs, const char *key, const cJSON *row, struct error *error)
{
    (void)key;
    struct runs *receiver = runs;
    struct arena arena = {0};
    struct job_run run;
    enum status status = slurm_json_job_run(row, &arena, &run, error);
    if (status == STATUS_OK) {
        struct span start = {(const char *)&run.start_time, sizeof run.start_time};
        uint64_t run_key = seen_key(span_of(run.label), start, (uint64_t)run.elapsed_seconds);
        if (run.start_time == 0 || !runs_reject_repeat(receiver, run_key, 0, run.label))
            job_sink_add_run(receiver->sink, &run);
    }
    arena_free(&arena);
    return status;
}
