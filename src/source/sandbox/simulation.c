#include "source/sandbox/simulation.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/counts.h"

/* slurmctld looks for jobs to end this often. The sandbox also schedules at this pace. */
#define STEP_SECONDS 30

struct sandbox *simulation_new(struct snapshot *state, int64_t speed)
{
    struct sandbox *sandbox = memory_new(1, sizeof *sandbox);

    sandbox->source = (struct source){
        .operations = &sandbox_operations,
        .name = state->cluster.source,
        .is_simulated = true,
    };
    sandbox->state = state;
    sandbox->next_job_id = 1;
    sandbox->now = state->cluster.taken_at;
    sandbox->next_step = sandbox->now + STEP_SECONDS;
    sandbox->last_tick = sandbox->now;
    sandbox->speed = speed;
    sandbox->caught_up_ms = clock_monotonic_ms();
    counters_open(sandbox);
    return sandbox;
}

void simulation_free(struct sandbox *sandbox)
{
    counters_free(sandbox);
    snapshot_release(sandbox->state);
    free(sandbox->queue);
    free(sandbox->runs);
    usage_history_free(&sandbox->inherited);
    free(sandbox->transactions);
    free(sandbox);
}

static bool is_reset_due(const struct sandbox *sandbox)
{
    int64_t starts = 0;
    int64_t ends = 0;

    return policy_reset_window(&sandbox->state->policy, sandbox->last_tick, &starts, &ends) &&
           ends <= sandbox->now;
}

/* What the priority plugin does once in each PriorityCalcPeriod. It charges suspended jobs too. */
static void tick(struct sandbox *sandbox)
{
    if (is_reset_due(sandbox))
        counters_reset_all(sandbox);
    counters_decay(sandbox, sandbox->now - sandbox->last_tick);
    for (size_t i = 0; i < sandbox->queue_count; i++)
        if (sandbox->queue[i].job.phase != PHASE_PENDING)
            scheduler_charge(sandbox, &sandbox->queue[i], sandbox->now);
    sandbox->last_tick = sandbox->now;
    sandbox->needs_scheduling = true;
}

static void step(struct sandbox *sandbox)
{
    scheduler_end_finished(sandbox);
    if (sandbox->now - sandbox->last_tick >= sandbox->state->policy.calc_period_seconds)
        tick(sandbox);
    if (!sandbox->needs_scheduling)
        return;
    sandbox->needs_scheduling = false;
    scheduler_kill_over_limit(sandbox);
    scheduler_run(sandbox);
}

/* Ticks with no event between them come to the same as the last one alone. */
static int64_t seconds_to_next_step(const struct sandbox *sandbox, int64_t until)
{
    const int64_t period_seconds = signed_larger(sandbox->state->policy.calc_period_seconds, 1);
    const int64_t tick_seconds =
        (int64_t)divide_up((uint64_t)period_seconds, STEP_SECONDS) * STEP_SECONDS;

    if (sandbox->last_tick != sandbox->now || sandbox->needs_scheduling ||
        until - sandbox->now < tick_seconds)
        return STEP_SECONDS;

    const int64_t ticks = (quiet_until(sandbox, until) - sandbox->now) / tick_seconds;

    return ticks > 0 ? ticks * tick_seconds : STEP_SECONDS;
}

void simulation_advance(struct sandbox *sandbox, int64_t seconds)
{
    const int64_t until = sandbox->now + seconds;

    while (sandbox->next_step <= until) {
        sandbox->now = sandbox->next_step;
        step(sandbox);
        sandbox->next_step += seconds_to_next_step(sandbox, until);
    }
    sandbox->now = until;
}

void simulation_catch_up(struct sandbox *sandbox)
{
    const int64_t now_ms = clock_monotonic_ms();
    const int64_t speed = sandbox->speed;

    simulation_advance(sandbox, (now_ms * speed / 1000) - (sandbox->caught_up_ms * speed / 1000));
    sandbox->caught_up_ms = now_ms;
}

int64_t simulation_vary(struct sandbox *sandbox, int64_t mean, double spread)
{
    /* Knuth's 64-bit linear congruential generator, of which only the high bits are good. */
    sandbox->random_state =
        (sandbox->random_state * UINT64_C(6364136223846793005)) + 1442695040888963407U;
    const double draw = (double)(sandbox->random_state >> 40) / (1 << 23) - 1;

    return mean + (int64_t)((double)mean * spread * draw);
}
