#include "money/priced_snapshot.h"

#include <stdlib.h>

#include "money/books/calendar.h"
#include "money/books/follow.h"
#include "rules/enforcement/admission.h"
#include "rules/usage.h"

struct tres_burn {
    const char *tres;
    double per_minute;
    bool is_endless; /* a job with no time limit holds some */
};

/* Totals of a holder's jobs, with those of the holders under it. */
struct holder_jobs {
    uint32_t running;
    uint32_t pending;
    uint32_t held;
    bool is_held_by_hidden_limit;
    struct tres_burn *burns;
    size_t burn_count;
};

struct holder_activity {
    int32_t *slots; /* by holder: 1 + its place in `jobs`, or 0 */
    struct holder_jobs *jobs;
    size_t count;
    struct budget_state_input input;
};

static struct tres_burn *find_burn(const struct holder_jobs *jobs, const char *tres)
{
    for (size_t i = 0; i < jobs->burn_count; i++)
        if (text_equal(jobs->burns[i].tres, tres))
            return &jobs->burns[i];
    return NULL;
}

static struct holder_jobs *jobs_at(struct holder_activity *activity, int32_t position)
{
    if (!activity->slots[position]) {
        (void)APPEND(activity->jobs, activity->count);
        activity->slots[position] = (int32_t)activity->count;
    }
    return &activity->jobs[activity->slots[position] - 1];
}

static void add_burn(struct holder_jobs *jobs, struct tres_burn more)
{
    struct tres_burn *burn = find_burn(jobs, more.tres);
    if (!burn) {
        burn = APPEND(jobs->burns, jobs->burn_count);
        burn->tres = more.tres;
    }
    burn->per_minute += more.per_minute;
    burn->is_endless = burn->is_endless || more.is_endless;
}

static void count_job(struct priced_snapshot *priced, const struct job *job, int32_t position)
{
    struct holder_jobs *jobs = jobs_at(priced->activity, position);
    if (job->phase == PHASE_PENDING) {
        jobs->pending++;
        jobs->held += enforcement_is_budget_reason(job->reason);
        return;
    }
    jobs->running += job->phase == PHASE_RUNNING;
    /* Slurm charges a suspended job as if it ran. */
    const double factor = enforcement_usage_factor(priced->snapshot, job);
    for (size_t i = 0; i < job->tres.count; i++) {
        const struct tres_count *held = &job->tres.items[i];
        const double per_minute = (double)held->count * factor;
        add_burn(jobs, (struct tres_burn){held->tres, per_minute,
                                          per_minute > 0 && job->time_limit_minutes == UNLIMITED});
    }
}

/* Children come after their parents, so one pass from the end totals the whole tree. */
static void add_up_tree(struct priced_snapshot *priced)
{
    struct holder_activity *activity = priced->activity;
    for (size_t position = priced->snapshot->holder_count; position-- > 0;) {
        const int32_t parent = priced->snapshot->holders[position].parent;
        if (parent == NO_INDEX || !activity->slots[position])
            continue;
        struct holder_jobs *total = jobs_at(activity, parent);
        const struct holder_jobs *part = jobs_at(activity, (int32_t)position);
        total->running += part->running;
        total->pending += part->pending;
        total->held += part->held;
        for (size_t i = 0; i < part->burn_count; i++)
            add_burn(total, part->burns[i]);
    }
}

/* Under PrivateData a held job is the only sign that a hidden ancestor has run out. */
static void note_hidden_hold(struct priced_snapshot *priced, const struct job *job,
                             struct pending_job_maker *maker)
{
    const struct snapshot *snapshot = priced->snapshot;
    if (!admission_is_held_by_hidden_limit(maker, job))
        return;
    for (int32_t at = job->holder; at != NO_INDEX && snapshot->holders[at].usage == KNOWLEDGE_KNOWN;
         at = snapshot->holders[at].parent)
        jobs_at(priced->activity, at)->is_held_by_hidden_limit = true;
}

static bool has_any_usage(const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct counter_list counters = snapshot->holders[i].counters;
        for (size_t j = 0; j < counters.count; j++)
            if (counters.items[j].used_seconds || counters.items[j].running_seconds)
                return true;
    }
    return false;
}

struct priced_snapshot *priced_snapshot_new(const struct snapshot *snapshot,
                                            const struct config *config)
{
    struct priced_snapshot *priced = memory_new(1, sizeof *priced);
    struct holder_activity *activity = memory_new(1, sizeof *activity);
    *priced = (struct priced_snapshot){snapshot_retain(snapshot), config,
                                       calendar_today(snapshot, config), activity};
    activity->slots = memory_new(snapshot->holder_count, sizeof *activity->slots);
    activity->input.has_any_usage = has_any_usage(snapshot);
    activity->input.map = route_map_new(snapshot);
    activity->input.blockages = blockages_new(snapshot, activity->input.map);
    struct arena scratch = {0};
    struct pending_job_maker maker = {.snapshot = snapshot, .arena = &scratch};
    for (size_t i = 0; i < snapshot->job_count; i++) {
        const struct job *job = &snapshot->jobs[i];
        const struct charged_holders charged = usage_charged_holders(job);
        for (size_t j = 0; j < charged.count; j++)
            count_job(priced, job, charged.positions[j]);
        note_hidden_hold(priced, job, &maker);
    }
    arena_free(&scratch);
    add_up_tree(priced);
    return priced;
}

void priced_snapshot_free(struct priced_snapshot *priced)
{
    if (!priced)
        return;
    for (size_t i = 0; i < priced->activity->count; i++)
        free(priced->activity->jobs[i].burns);
    blockages_free(priced->activity->input.blockages);
    route_map_free(priced->activity->input.map);
    free(priced->activity->jobs);
    free(priced->activity->slots);
    free(priced->activity);
    snapshot_release(priced->snapshot);
    free(priced);
}

static const struct holder_jobs *jobs_of(const struct priced_snapshot *priced,
                                         const struct holder *holder)
{
    static const struct holder_jobs none;
    const int32_t slot = priced->activity->slots[snapshot_position(priced->snapshot, holder)];
    return slot ? &priced->activity->jobs[slot - 1] : &none;
}

static enum limit_state limit_state_of(const struct holder *holder, const struct counter *counter)
{
    if (holder->limits != KNOWLEDGE_KNOWN)
        return holder->limits == KNOWLEDGE_HIDDEN ? LIMIT_HIDDEN : LIMIT_UNKNOWN;
    return counter->limit_minutes == UNLIMITED ? LIMIT_NONE : LIMIT_SET;
}

static const struct holder *named_or(const struct snapshot *snapshot, const char *name,
                                     const struct holder *otherwise)
{
    const struct holder *named = *name ? snapshot_find_holder(snapshot, name) : NULL;
    return named ? named : otherwise;
}

const struct holder *budget_holder_of(const struct snapshot *snapshot, const struct holder *holder)
{
    const struct book *book = holder_book(holder);
    return book ? named_or(snapshot, book->kept_in, holder) : holder;
}

const struct holder *budget_owner_of(const struct snapshot *snapshot, const struct holder *holder)
{
    const struct book *book = holder_book(holder);
    return book ? named_or(snapshot, book->stands_for, holder) : holder;
}

static void add_books(const struct priced_snapshot *priced, struct balance *balance)
{
    const struct holder *holder = balance->holder;
    const struct book *book = holder_book(holder);
    if (!book || !balance->is_own_tres)
        return;
    const struct holder *keeper = budget_holder_of(priced->snapshot, holder);
    balance->kept_in = keeper != holder ? keeper : NULL;
    if (!book_is_open(book) || !book->is_in_use || holder->usage != KNOWLEDGE_KNOWN ||
        holder->limits != KNOWLEDGE_KNOWN)
        return;
    balance->book = book;
    balance->totals = follow_totals(priced->snapshot, priced->config, holder, &balance->rate);
}

struct balance balance_without_state(const struct priced_snapshot *priced,
                                     const struct holder *holder, const char *tres)
{
    struct balance balance = {.holder = holder, .usage = holder->usage};
    balance.rate = config_rate(priced->config, priced->snapshot, holder);
    balance.is_own_tres = !tres || text_equal(tres, balance.rate.tres);
    if (!balance.is_own_tres)
        balance.rate = config_rate_of_tres(priced->config, priced->snapshot, holder, tres);

    const struct counter counter = holder_counter(holder, balance.rate.tres);
    balance.limit_state = limit_state_of(holder, &counter);
    balance.limit_minutes = balance.limit_state == LIMIT_SET ? counter.limit_minutes : UNLIMITED;
    const struct holder_jobs *jobs = jobs_of(priced, holder);
    const struct tres_burn *burn = find_burn(jobs, counter.tres);
    if (holder->usage == KNOWLEDGE_KNOWN) {
        balance.used_minutes = counter.used_seconds / 60;
        balance.promised_minutes =
            burn && burn->is_endless ? UNLIMITED : counter.running_seconds / 60;
    }
    add_books(priced, &balance);
    balance.jobs_known = visibility_includes_jobs(priced->snapshot, holder);
    if (balance.jobs_known) {
        balance.burn_per_minute = burn ? burn->per_minute : 0;
        balance.running_jobs = jobs->running;
        balance.pending_jobs = jobs->pending;
        balance.held_jobs = jobs->held;
    }
    return balance;
}

static struct budget_state_input state_input_of(const struct priced_snapshot *priced,
                                                const struct holder *holder)
{
    struct budget_state_input input = priced->activity->input;
    input.is_held_by_hidden_limit = jobs_of(priced, holder)->is_held_by_hidden_limit;
    return input;
}

struct balance balance_of(const struct priced_snapshot *priced, const struct holder *holder,
                          const char *tres)
{
    struct balance balance = balance_without_state(priced, holder, tres);
    budget_state_fill(priced, state_input_of(priced, holder), &balance);
    return balance;
}

bool balance_may_be_stopped(const struct priced_snapshot *priced, const struct holder *holder)
{
    return budget_state_may_stop(priced->snapshot, state_input_of(priced, holder), holder);
}

struct balance balance_shown(const struct priced_snapshot *priced, const struct balance *balance)
{
    if (balance->kept_in)
        return balance_of(priced, balance->kept_in, NULL);
    if (!balance->budget_in || balance->limit_state == LIMIT_SET ||
        balance->holder->key.kind != HOLDER_ACCOUNT)
        return *balance;
    return balance_of(priced, balance->budget_in, NULL);
}
