/*
 * Values in the JSON that Slurm prints, from slurmrestd or `sacct --json`, whose shapes differ
 * between releases. A path is keys joined by dots; "" is the item itself, and NULL leads nowhere.
 */
#ifndef BUDGETTOP_CLUSTER_SLURM_JSON_H
#define BUDGETTOP_CLUSTER_SLURM_JSON_H

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stdint.h>

#include "cluster/history.h"

/* NULL if there is nothing at the path. */
const cJSON *slurm_json_at(const cJSON *item, const char *path);
/* A string, or the first of a list of strings; else "". */
const char *slurm_json_text(const cJSON *item, const char *path);
/* A string, or a list of them joined with commas, in `arena`. */
const char *slurm_json_list(const cJSON *item, const char *path, struct arena *arena);
/* Whether a string, or one in a list of them, is `flag` in any letter case. */
bool slurm_json_has_flag(const cJSON *item, const char *path, const char *flag);

/*
 * A number, bare or as {set, infinite, number}, without its fraction. Infinity is UNLIMITED. False
 * if it is absent, null or not set.
 */
bool slurm_json_count(const cJSON *item, const char *path, uint64_t *count);
/* The same, but 0 unless it is finite. It fits an int64_t. */
uint64_t slurm_json_finite(const cJSON *item, const char *path);
/* NAN unless it is finite. */
double slurm_json_real(const cJSON *item, const char *path);

/* "gres/gpu" for {"type": "gres", "name": "gpu"}, in `arena`. */
const char *slurm_json_tres_name(const cJSON *tres, struct arena *arena);
/* A list of {type, name, count}, without those that have no finite count, in `arena`. */
struct tres_list slurm_json_tres_list(const cJSON *item, const char *path, struct arena *arena);

/* A job of the accounting database. The run borrows from `row` and `arena`. */
enum status slurm_json_job_run(const cJSON *row, struct arena *arena, struct job_run *run,
                               struct error *error);

/* Where a job's row keeps the parts of its label. */
struct label_paths {
    const char *array_id;
    const char *array_task;
    const char *array_tasks;
    const char *het_id;
    const char *het_offset;
};

/* "17", "20_3", "20_[4-9]" or "31+1", in `arena`. */
const char *slurm_json_job_label(const cJSON *row, const struct label_paths *paths,
                                 struct arena *arena);

#endif
