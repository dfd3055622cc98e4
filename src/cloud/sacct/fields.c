/* Reads the state, time and resources of a job from the fields of its row. */
#include "cloud/sacct/row.h"

#include "base/clock.h"

static bool reject_cell(const struct span *fields, enum sacct_field field,
                        struct short_text *problem)
{
    enum {
        SHOWN_BYTES = 32
    };
    struct span cell = fields[field];
    const char *name = sacct_field_name(field);
    if (span_is_cut(cell))
        *problem = text_short("%s is cut short; use sacct -P, or a wider column", name);
    else if (cell.length == 0)
        *problem = text_short("%s is empty", name);
    else
        *problem =
            text_short("%s \"%.*s\" is not as sacct writes it", name,
                       cell.length < SHOWN_BYTES ? (int)cell.length : SHOWN_BYTES, cell.start);
    return false;
}

/* Reads the field into `count`, unless that is set already. */
static bool fill_count(const struct span *fields, enum sacct_field field, uint64_t *count,
                       struct short_text *problem)
{
    return *count > 0 || fields[field].length == 0 || span_to_count(fields[field], count) ||
           reject_cell(fields, field, problem);
}

/* As a date, or as seconds since the epoch where SLURM_TIME_FORMAT is %s. */
static bool read_time(struct span cell, int64_t *timestamp)
{
    uint64_t seconds = 0;
    struct error ignored;
    if (span_to_count(cell, &seconds)) {
        *timestamp = (int64_t)seconds;
        return true;
    }
    return date_parse(text_short("%.*s", (int)cell.length, cell.start).text, timestamp, NULL,
                      &ignored) == STATUS_OK;
}

static bool read_elapsed(const struct span *fields, const struct layout *layout, uint64_t *seconds,
                         struct short_text *problem)
{
    if (layout_has(layout, SACCT_RAW_ELAPSED))
        return span_to_count(fields[SACCT_RAW_ELAPSED], seconds) ||
               reject_cell(fields, SACCT_RAW_ELAPSED, problem);
    if (layout_has(layout, SACCT_ELAPSED))
        return span_to_seconds(fields[SACCT_ELAPSED], seconds) ||
               reject_cell(fields, SACCT_ELAPSED, problem);
    int64_t start = 0;
    int64_t end = 0;
    if (!read_time(fields[SACCT_START], &start) || start < 0)
        return reject_cell(fields, SACCT_START, problem);
    if (!read_time(fields[SACCT_END], &end) || end < start)
        return reject_cell(fields, SACCT_END, problem);
    *seconds = (uint64_t)(end - start);
    return true;
}

/*
 * The columns that Slurm had before 20.11: "gpu:4" or "gpu:v100:4" for the whole job, with the
 * plugin's number 7696487 for "gpu" in some releases, and "PER_NODE:" in front in others.
 */
static bool fill_gres_gpus(const struct span *fields, enum sacct_field field, struct cloud_job *job,
                           struct short_text *problem)
{
    if (job->gpus > 0)
        return true;
    for (struct span rest = fields[field]; rest.length > 0;) {
        struct span item = span_take(&rest, ',');
        struct span name = span_take(&item, ':');
        uint64_t times = span_is(name, "PER_NODE") && job->nodes > 0 ? job->nodes : 1;
        if (span_starts_with(name, "PER_"))
            name = span_take(&item, ':');
        if (!span_is(name, "gpu") && !span_is(name, "7696487"))
            continue;
        uint64_t count = 1;
        for (uint64_t number = 0; item.length > 0;)
            count = span_to_count(span_take(&item, ':'), &number) ? number : 1;
        if (__builtin_add_overflow(job->gpus, saturated_product(count, times), &job->gpus))
            return reject_cell(fields, field, problem);
    }
    return !span_is_cut(fields[field]) || reject_cell(fields, field, problem);
}

/* Before Slurm 21.08 it ends in n (for each node), c (for each CPU) or ? (not known). */
static bool read_requested_memory(const struct span *fields, struct cloud_job *job,
                                  struct short_text *problem)
{
    struct span cell = fields[SACCT_REQ_MEM];
    if (cell.length == 0 || cell.start[cell.length - 1] == '?')
        return true;
    char last = cell.start[cell.length - 1];
    uint64_t times = 1;
    if (last == 'n' || last == 'c') {
        times = last == 'n' ? job->nodes : job->cpus;
        cell.length--;
    }
    uint64_t kb = 0;
    if (!span_to_kb(cell, KILO * KILO, &kb))
        return reject_cell(fields, SACCT_REQ_MEM, problem);
    if (kb > 0)
        job->requested_kb = saturated_product(kb, times > 0 ? times : 1);
    return true;
}

/* Takes what was allocated, or where the input lacks that, what was requested. */
static bool read_resources(const struct span *fields, struct cloud_job *job,
                           struct short_text *problem)
{
    struct job_size given;
    struct job_size asked = {0};
    if (!job_size_parse(fields[SACCT_TRES], &given))
        return reject_cell(fields, SACCT_TRES, problem);
    if (fields[SACCT_REQ_TRES].length > 0 && !job_size_parse(fields[SACCT_REQ_TRES], &asked)) {
        if (fields[SACCT_TRES].length == 0)
            return reject_cell(fields, SACCT_REQ_TRES, problem);
        asked = (struct job_size){0};
    }
    if (!fill_count(fields, SACCT_CPUS, &given.cpus, problem) ||
        !fill_count(fields, SACCT_NODES, &given.nodes, problem))
        return false;
    job->cpus = first_set(given.cpus, asked.cpus);
    job->nodes = first_set(given.nodes, asked.nodes);
    job->gpus = given.gpus;
    job->requested_kb = first_set(asked.memory_kb, given.memory_kb);
    if (!fill_count(fields, SACCT_REQ_CPUS, &job->cpus, problem) ||
        !fill_count(fields, SACCT_REQ_NODES, &job->nodes, problem) ||
        !fill_gres_gpus(fields, SACCT_GRES, job, problem))
        return false;
    job->gpus = first_set(job->gpus, asked.gpus);
    return fill_gres_gpus(fields, SACCT_REQ_GRES, job, problem) &&
           read_requested_memory(fields, job, problem);
}

bool fields_read_job(const struct span *fields, const struct layout *layout, struct cloud_job *job,
                     struct short_text *problem)
{
    if (layout_has(layout, SACCT_STATE) && !run_state_parse(fields[SACCT_STATE], &job->state))
        return reject_cell(fields, SACCT_STATE, problem);
    job->never_started =
        span_is(fields[SACCT_START], "None") || span_is(fields[SACCT_START], "Unknown");
    /* Without a State column, End is "Unknown" for a job that has not ended. */
    if (!layout_has(layout, SACCT_STATE) && span_is(fields[SACCT_END], "Unknown"))
        job->state = job->never_started ? RUN_PENDING : RUN_RUNNING;
    if (job->state >= RUN_PENDING || job->never_started)
        return true;
    if (!read_elapsed(fields, layout, &job->elapsed_seconds, problem) ||
        !read_resources(fields, job, problem))
        return false;
    job->never_started =
        job->elapsed_seconds == 0 && job->state != RUN_COMPLETED &&
        (job->cpus == 0 || (layout_has(layout, SACCT_TRES) && fields[SACCT_TRES].length == 0));
    return fields_read_step(fields, job, problem);
}

/* Falls back on the job's nodes if the step's row has no count, or its AllocTRES is cut short. */
static uint64_t step_nodes(const struct span *fields, const struct cloud_job *job)
{
    struct job_size size;
    uint64_t nodes = 0;
    if (job->nodes <= 1)
        return 1;
    if (span_to_count(fields[SACCT_NODES], &nodes) && nodes > 0)
        return nodes;
    return job_size_parse(fields[SACCT_TRES], &size) && size.nodes > 0 ? size.nodes : job->nodes;
}

bool fields_read_step(const struct span *fields, struct cloud_job *job, struct short_text *problem)
{
    uint64_t kb = 0;
    uint64_t tasks = 0;
    if (fields[SACCT_MAX_RSS].length == 0)
        return true;
    if (!span_to_kb(fields[SACCT_MAX_RSS], 1, &kb))
        return reject_cell(fields, SACCT_MAX_RSS, problem);
    if (!fill_count(fields, SACCT_TASKS, &tasks, problem))
        return false;
    measured_memory_add_step(&job->measured, kb, tasks, tasks > 1 ? step_nodes(fields, job) : 1);
    return true;
}
