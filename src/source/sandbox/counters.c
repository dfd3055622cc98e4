/* The sandbox's limits and usage counters, kept as slurmctld keeps them. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "rules/enforcement/enforcement.h"
#include "rules/usage.h"
#include "source/sandbox/simulation.h"

/* For a job with no time limit, Slurm adds INFINITE minutes to TRESRunMins. */
#define ENDLESS_SECONDS ((int64_t)UINT32_MAX * MINUTE_SECONDS)

static size_t counter_position(struct sandbox *sandbox, int32_t holder, const char *tres)
{
    struct holder_usage *usage = &sandbox->usage[holder];

    for (size_t i = 0; i < usage->count; i++)
        if (text_equal(usage->counters[i].tres, tres))
            return i;
    usage->used_seconds = memory_grow(usage->used_seconds, usage->count, sizeof(long double));
    *APPEND(usage->counters, usage->count) = (struct counter){
        .tres = arena_text(&sandbox->state->arena, tres),
        .limit_minutes = UNLIMITED,
    };
    sandbox->state->holders[holder].counters = (struct counter_list){usage->counters, usage->count};
    return usage->count - 1;
}

static uint64_t whole_seconds(long double seconds)
{
    if (!(seconds > 0))
        return 0;
    return seconds < (long double)INT64_MAX ? (uint64_t)seconds : INT64_MAX;
}

static void set_used(struct holder_usage *usage, size_t position, long double seconds)
{
    usage->used_seconds[position] = seconds > 0 ? seconds : 0;
    usage->counters[position].used_seconds = whole_seconds(seconds);
}

static void add_used(struct sandbox *sandbox, int32_t holder, const char *tres, long double seconds)
{
    const size_t position = counter_position(sandbox, holder, tres);
    struct holder_usage *usage = &sandbox->usage[holder];

    set_used(usage, position, usage->used_seconds[position] + seconds);
}

static void zero_used(struct sandbox *sandbox, size_t holder)
{
    struct holder_usage *usage = &sandbox->usage[holder];

    for (size_t i = 0; i < usage->count; i++)
        set_used(usage, i, 0);
    sandbox->state->holders[holder].raw_usage *= 0; /* which leaves an unknown one unknown */
}

void counters_open(struct sandbox *sandbox)
{
    struct snapshot *state = sandbox->state;

    sandbox->has_decay = state->policy.decay_half_life_seconds > 0;
    sandbox->usage = memory_new(state->holder_count, sizeof *sandbox->usage);
    for (int32_t holder = 0; (size_t)holder < state->holder_count; holder++) {
        const struct counter_list given = state->holders[holder].counters;

        sandbox->has_decay |= state->holders[holder].settings.half_life_seconds.count > 0;
        for (size_t i = 0; i < given.count; i++) {
            counters_set_limit(sandbox, holder, given.items[i].tres, given.items[i].limit_minutes);
            add_used(sandbox, holder, given.items[i].tres, given.items[i].used_seconds);
        }
    }
}

void counters_free(struct sandbox *sandbox)
{
    for (size_t i = 0; i < sandbox->state->holder_count; i++) {
        free(sandbox->usage[i].counters);
        free(sandbox->usage[i].used_seconds);
    }
    free(sandbox->usage);
}

void counters_set_limit(struct sandbox *sandbox, int32_t holder, const char *tres, uint64_t minutes)
{
    const size_t position = counter_position(sandbox, holder, tres);

    sandbox->usage[holder].counters[position].limit_minutes = minutes;
}

/* The positions of the job's QOS, association and ancestors. Returns how many there are. */
static size_t charged_holders(const struct snapshot *state, const struct job *job,
                              int32_t holders[CHARGED_HOLDERS_MAX])
{
    size_t count = 0;

    if (job->job_qos != NO_INDEX)
        holders[count++] = job->job_qos;
    if (job->partition_qos != NO_INDEX && job->partition_qos != job->job_qos)
        holders[count++] = job->partition_qos;
    for (int32_t at = job->holder; at != NO_INDEX && count < CHARGED_HOLDERS_MAX;
         at = state->holders[at].parent)
        holders[count++] = at;
    return count;
}

static bool counts_usage(const struct sandbox *sandbox)
{
    return policy_enforcement(&sandbox->state->policy) != ENFORCEMENT_NOT_COUNTED;
}

/* The share of usage that is left after `seconds`. */
static double decay_over(int64_t half_life_seconds, int64_t seconds)
{
    return half_life_seconds > 0
               ? pow(1 - usage_decay_per_second(half_life_seconds), (double)seconds)
               : 1;
}

/* `usual` is that share by the cluster's half-life, which most counters have. */
static double counter_decay(const struct snapshot *state, const struct holder *holder,
                            const char *tres, double usual, int64_t seconds)
{
    const int64_t half_life_seconds = usage_half_life_seconds(&state->policy, holder, tres);

    return half_life_seconds == state->policy.decay_half_life_seconds
               ? usual
               : decay_over(half_life_seconds, seconds);
}

void counters_charge(struct sandbox *sandbox, const struct job *job, int64_t seconds)
{
    struct snapshot *state = sandbox->state;
    int32_t holders[CHARGED_HOLDERS_MAX];
    const size_t count = counts_usage(sandbox) ? charged_holders(state, job, holders) : 0;
    const double scaled = (double)seconds * enforcement_usage_factor(state, job);
    const double usual = decay_over(state->policy.decay_half_life_seconds, seconds);

    for (size_t i = 0; i < count; i++) {
        struct holder *holder = &state->holders[holders[i]];
        const long double charged = holder->no_decay ? scaled : scaled * usual;

        for (size_t j = 0; j < job->tres.count; j++) {
            const struct tres_count *item = &job->tres.items[j];
            const long double kept =
                scaled * counter_decay(state, holder, item->tres, usual, seconds);

            add_used(sandbox, holders[i], item->tres, kept * item->count);
        }
        holder->raw_usage += (double)(charged * tres_list_count(job->tres, "billing"));
    }
}

/* The job's part of TRESRunMins. Slurm counts it down from the start, even while suspended. */
static double remaining_seconds(const struct queued_job *queued)
{
    const struct job *job = &queued->job;

    if (job->time_limit_minutes >= UINT32_MAX)
        return (double)ENDLESS_SECONDS;
    return (double)(job->time_limit_minutes * MINUTE_SECONDS) -
           ((double)queued->counted_until - (double)job->start_time);
}

/* The same figure is added and later subtracted, so a sum that overflows is restored exactly. */
static void change_run_mins(struct sandbox *sandbox, const struct queued_job *queued, bool adds)
{
    const struct job *job = &queued->job;
    int32_t holders[CHARGED_HOLDERS_MAX];
    const size_t count = counts_usage(sandbox) ? charged_holders(sandbox->state, job, holders) : 0;
    const long double scaled =
        remaining_seconds(queued) * enforcement_usage_factor(sandbox->state, job);

    for (size_t j = 0; j < job->tres.count; j++) {
        const uint64_t reserved = whole_seconds(scaled * job->tres.items[j].count);

        for (size_t i = 0; i < count; i++) {
            const size_t position = counter_position(sandbox, holders[i], job->tres.items[j].tres);

            sandbox->usage[holders[i]].counters[position].running_seconds +=
                adds ? reserved : -reserved;
        }
    }
}

void counters_add_run_mins(struct sandbox *sandbox, const struct queued_job *queued)
{
    change_run_mins(sandbox, queued, true);
}

void counters_remove_run_mins(struct sandbox *sandbox, const struct queued_job *queued)
{
    change_run_mins(sandbox, queued, false);
}

void counters_decay(struct sandbox *sandbox, int64_t seconds)
{
    const struct snapshot *state = sandbox->state;
    const double usual = decay_over(state->policy.decay_half_life_seconds, seconds);

    for (size_t i = 0; sandbox->has_decay && i < state->holder_count; i++) {
        struct holder *holder = &state->holders[i];
        struct holder_usage *usage = &sandbox->usage[i];

        for (size_t j = 0; j < usage->count; j++)
            set_used(usage, j,
                     usage->used_seconds[j] *
                         counter_decay(state, holder, usage->counters[j].tres, usual, seconds));
        holder->raw_usage *= holder->no_decay ? 1 : usual;
    }
}

void counters_reset_all(struct sandbox *sandbox)
{
    for (size_t i = 0; i < sandbox->state->holder_count; i++)
        zero_used(sandbox, i);
}

void counters_add_to_ancestors(struct sandbox *sandbox, int32_t holder, double factor)
{
    struct holder *holders = sandbox->state->holders;
    const struct holder_usage *usage = &sandbox->usage[holder];

    for (int32_t above = holders[holder].parent; above != NO_INDEX; above = holders[above].parent) {
        for (size_t i = 0; i < usage->count; i++)
            add_used(sandbox, above, usage->counters[i].tres, usage->used_seconds[i] * factor);
        if (holders[above].raw_usage + (holders[holder].raw_usage * factor) >= 0)
            holders[above].raw_usage += holders[holder].raw_usage * factor;
    }
}

void counters_reset(struct sandbox *sandbox, int32_t holder)
{
    const struct holder *holders = sandbox->state->holders;

    counters_add_to_ancestors(sandbox, holder, -1);
    for (int32_t below = holder; below < holders[holder].subtree_end; below++)
        zero_used(sandbox, (size_t)below);
}
