/* Submits jobs to a sandbox. It is all in this header because a benchmark uses it too. */
#ifndef BUDGETTOP_TESTS_SANDBOX_LOAD_H
#define BUDGETTOP_TESTS_SANDBOX_LOAD_H

#include "cluster/schema.h"
#include "source/sandbox/simulation.h"

/* Jobs to submit now. Texts are copied. */
struct sandbox_load {
    const char *holder; /* the user's row: "chem/ana" */
    const char *partition;
    const char *qos;  /* NULL for none */
    const char *tres; /* "cpu=4,mem=8G"; billing is added by the partition's weights */
    uint64_t time_limit_minutes;
    int64_t run_seconds; /* how long each job takes; 0 for its time limit */
    uint32_t jobs;
    bool is_steady; /* each job that ends is submitted again at once */
};

/* Fails for an unknown holder or partition, or a TRES list that cannot be read. */
static inline enum status sandbox_submit_load(struct source *source,
                                              const struct sandbox_load *load, struct error *error)
{
    struct sandbox *sandbox = (struct sandbox *)source;
    struct snapshot *state = sandbox->state;
    struct job job = *(const struct job *)schema_job.blank;
    const struct holder *holder = NULL;

    simulation_catch_up(sandbox);
    if (snapshot_resolve_holder(state, load->holder, &holder, error) != STATUS_OK ||
        tres_list_parse(load->tres, &state->arena, &job.tres, error) != STATUS_OK)
        return STATUS_FAILED;
    if (!snapshot_find_partition(state, load->partition)) {
        error_format(error, "there is no partition %s", load->partition);
        return STATUS_FAILED;
    }
    job.name = "load";
    job.user = holder->key.user;
    job.account = holder->key.account;
    job.partition = load->partition;
    job.qos = load->qos ? load->qos : "";
    job.time_limit_minutes = load->time_limit_minutes;

    struct workload *workload = scheduler_add_workload(sandbox, &job);

    workload->run_seconds = load->run_seconds;
    workload->repeats = load->is_steady;
    for (uint32_t i = 0; i < load->jobs; i++)
        scheduler_submit(sandbox, workload, sandbox->now);
    scheduler_run(sandbox);
    return STATUS_OK;
}

#endif
