#include "money/books/late_usage.h"

#include <stdlib.h>

#include "base/counts.h"
#include "rules/usage.h"

void charged_rows_of(const struct snapshot *snapshot, const struct job_run *run,
                     struct charged_rows *rows)
{
    struct job job = *(const struct job *)schema_job.blank;
    job.user = run->user;
    job.account = run->account;
    job.partition = run->partition;
    job.qos = run->qos;
    snapshot_link_job(snapshot, &job, run->partition);

    rows->count = 0;
    rows->qos = snapshot_holder_at(snapshot, job.job_qos);
    const struct charged_holders charged = usage_charged_holders(&job);
    for (size_t i = 0; i < charged.count; i++) {
        for (const struct holder *holder = snapshot_holder_at(snapshot, charged.positions[i]);
             holder && rows->count < MOST_CHARGED_HOLDERS;
             holder = snapshot_parent(snapshot, holder))
            rows->holders[rows->count++] = holder;
    }
}

struct missed_date {
    int64_t moment;
    const char *tres;
    double later_seconds;
    struct missed_date *next; /* of the same holder */
};

struct late_usage {
    const struct snapshot *snapshot;
    struct missed_date **dates; /* by the position of a holder */
    int64_t since;
    struct arena arena;
};

struct late_usage *late_usage_new(const struct draft *rehearsal)
{
    const struct snapshot *snapshot = rehearsal->snapshot;
    struct late_usage *late = memory_new(1, sizeof *late);
    late->snapshot = snapshot_retain(snapshot);
    late->dates = arena_new(&late->arena, snapshot->holder_count, sizeof *late->dates);
    for (size_t i = 0; i < rehearsal->count; i++) {
        const struct posting *posting = &rehearsal->postings[i];
        if (!posting->is_estimate)
            continue;
        const struct holder *holder = snapshot_find_holder(snapshot, posting->holder);
        struct missed_date **first = &late->dates[snapshot_position(snapshot, holder)];
        const struct missed_date date = {posting->time, holder_book(holder)->tres, 0, *first};
        *first = arena_copy(&late->arena, &date, 1, sizeof date);
        late->since = late->since ? signed_smaller(late->since, date.moment) : date.moment;
    }
    return late;
}

void late_usage_free(struct late_usage *late)
{
    if (!late)
        return;
    snapshot_release(late->snapshot);
    arena_free(&late->arena);
    free(late);
}

int64_t late_usage_since(const struct late_usage *late)
{
    return late->since;
}

enum status late_usage_add_run(void *late, const struct job_run *run, struct error *error)
{
    (void)error;
    const struct late_usage *usage = late;
    const struct snapshot *snapshot = usage->snapshot;
    struct charged_rows rows;
    charged_rows_of(snapshot, run, &rows);
    const double factor = usage_factor_of_qos(rows.qos);

    for (size_t i = 0; i < rows.count; i++) {
        for (struct missed_date *date = usage->dates[snapshot_position(snapshot, rows.holders[i])];
             date; date = date->next) {
            struct time_range part;
            if (run_within(run->start_time, run->end_time,
                           (struct time_range){date->moment, snapshot->cluster.taken_at}, &part))
                date->later_seconds += factor * (double)(part.ends - part.starts) *
                                       (double)tres_list_count(run->allocated, date->tres);
        }
    }
    return STATUS_OK;
}

bool late_usage_minutes_since(const struct late_usage *late, const struct holder *holder,
                              int64_t moment, double *minutes)
{
    const struct missed_date *date =
        late ? late->dates[snapshot_position(late->snapshot, holder)] : NULL;
    while (date && date->moment != moment)
        date = date->next;
    if (date)
        *minutes = date->later_seconds / 60;
    return date != NULL;
}
