#include "source/worker/poller.h"

#include <malloc.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/text.h"
#include "cluster/schema.h"
#include "source/worker/pace.h"
#include "source/worker/wire.h"

/* slurmctld compares every association with every name asked for, so rotate through them. */
#define MOST_HELD_ACCOUNTS 16
/* A plan needs the nodes to size pending jobs by. They seldom change. */
#define NODES_MAX_AGE_MS (10 * 60 * 1000)

static int64_t microseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static bool is_held_by_association(const struct job *job)
{
    return job->phase == PHASE_PENDING && text_starts_with(job->reason, "AssocGrp") &&
           strstr(job->reason, "Minutes");
}

static void add_accounts_of_held_jobs(struct poller *poller, struct buffer *accounts)
{
    const struct snapshot *previous = poller->previous;
    size_t job_count = previous ? previous->job_count : 0;
    size_t added = 0;
    for (size_t seen = 0; seen < job_count && added < MOST_HELD_ACCOUNTS; seen++) {
        const struct job *job = &previous->jobs[poller->next_held_job++ % job_count];
        if (!is_held_by_association(job) || text_list_has(buffer_text(accounts), job->account))
            continue;
        buffer_separate(accounts, ",");
        buffer_add_text(accounts, job->account);
        added++;
    }
}

/* Drop old user rows if their account is gone, or if they were asked for and not returned. */
static bool keeps_users(const struct snapshot *fresh, const struct read_request *request,
                        const struct holder *account)
{
    return snapshot_find_holder(fresh, account->name) &&
           !text_list_has(request->users_of_accounts, account->name);
}

static void carry_users_over(struct snapshot *fresh, const struct snapshot *previous,
                             const struct read_request *request)
{
    bool is_account_kept = false;
    for (size_t i = 0; i < previous->holder_count; i++) {
        const struct holder *old = &previous->holders[i];
        if (old->key.kind == HOLDER_ACCOUNT)
            is_account_kept = keeps_users(fresh, request, old);
        if (old->key.kind != HOLDER_USER || !is_account_kept ||
            text_list_has(request->users, old->key.user) || snapshot_find_holder(fresh, old->name))
            continue;
        struct holder *holder = snapshot_add_holder(fresh, HOLDER_USER);
        *holder = *old;
        schema_adopt(&schema_holder, holder, &fresh->arena);
    }
    fresh->cluster.parts |= PART_USERS;
    fresh->cluster.users_taken_at = previous->cluster.users_taken_at;
    snapshot_finish(fresh);
}

/* Gives a snapshot for the caller to release. */
static enum status poll_once(struct poller *poller, struct read_request request,
                             struct snapshot **snapshot, struct poll_cost *cost,
                             struct error *error)
{
    struct buffer accounts = {0};
    buffer_add_text(&accounts, request.users_of_accounts);
    add_accounts_of_held_jobs(poller, &accounts);
    request.users_of_accounts = buffer_text(&accounts);

    if ((request.parts & PART_JOBS) && clock_monotonic_ms() >= poller->nodes_due_ms)
        request.parts |= PART_NODES;

    struct snapshot *fresh = NULL;
    int64_t started_us = microseconds(CLOCK_MONOTONIC);
    enum status status = source_read(poller->source, &request, &fresh, error);
    cost->read_us = microseconds(CLOCK_MONOTONIC) - started_us;
    if (status == STATUS_OK) {
        const struct snapshot *previous = poller->previous;
        if (previous && (previous->cluster.parts & ~fresh->cluster.parts & PART_USERS))
            carry_users_over(fresh, previous, &request);
        if (request.parts & PART_NODES) {
            poller->nodes_due_ms = clock_monotonic_ms() + NODES_MAX_AGE_MS;
        } else if (previous && (previous->cluster.parts & ~fresh->cluster.parts & PART_NODES)) {
            snapshot_carry_nodes_over(fresh, previous);
            fresh->cluster.parts |= PART_NODES;
        }
        if (poller->hook)
            poller->hook->complete(poller->hook, fresh);
        *snapshot = fresh;
        cost->holder_count = fresh->holder_count;
        cost->job_count = fresh->job_count;
    }
    buffer_free(&accounts);
    return status;
}

/* The console has the whole. The next poll only walks the holders, the nodes and the held jobs. */
static void keep_for_next_poll(struct poller *poller, struct snapshot *snapshot)
{
    size_t held_count = 0;
    for (size_t i = 0; i < snapshot->job_count; i++)
        if (is_held_by_association(&snapshot->jobs[i]))
            snapshot->jobs[held_count++] = snapshot->jobs[i];
    snapshot->job_count = held_count;
    name_index_free(&snapshot->holders_by_name);
    snapshot_shrink(snapshot);
    snapshot_release(poller->previous);
    poller->previous = snapshot;
}

static void answer(struct poller *poller, const struct channel *channel,
                   const struct read_request *request)
{
    int64_t cpu_before_us = microseconds(CLOCK_PROCESS_CPUTIME_ID);
    struct poll_cost cost = {0};
    struct error error = {""};
    struct snapshot *snapshot = NULL;
    enum status status = poll_once(poller, *request, &snapshot, &cost, &error);
    if (status == STATUS_OK) {
        wire_send_snapshot(channel, snapshot);
        keep_for_next_poll(poller, snapshot);
    }
    cost.cpu_us = microseconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_before_us;
    channel_send(channel, (struct frame_head){FRAME_POLL_COST, 1, sizeof cost}, &cost);
    channel_send_outcome(channel, status, &error);
    /* Return libslurm's freed reply, many times the snapshot's size, to the system. */
    malloc_trim(0);
}

void poller_main(struct channel *channel, void *context)
{
    while (!channel->is_closed) {
        channel_wait(channel, -1);
        struct frame *frame = channel_receive(channel);
        if (!frame)
            continue;
        struct arena arena = {0};
        answer(context, channel, wire_rows(frame, &arena));
        arena_free(&arena);
    }
}
