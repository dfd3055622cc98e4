/* Which jobs the Jobs pane lists, and in what order. */
#include "ui/panes/jobs/jobs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/counts.h"
#include "source/resizes.h"
#include "ui/widgets/units.h"

#define MOST_JOBS_IN_A_BOX 40

static bool is_in_scope(const struct console *console, enum job_scope scope, const struct job *job)
{
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    const struct holder *holder = scope == SCOPE_HOLDER ? console_holder(console) : NULL;
    if (holder)
        return snapshot_job_counts_for(snapshot, job, holder);
    if (scope == SCOPE_OWN)
        return job_is_viewers(snapshot, job) ||
               snapshot_viewer_coordinates(snapshot, snapshot_holder_at(snapshot, job->holder));
    return scope != SCOPE_HELD || job_is_held(job);
}

static bool passes_filter(const struct console *console, const struct job *job)
{
    const char *const texts[] = {job->label,     job->user, job->account, job->name,
                                 job->partition, job->qos,  job->reason};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (console_filter_matches(console, texts[i]))
            return true;
    return false;
}

static int state_rank(const struct job *job)
{
    static const int ranks[] = {[PHASE_RUNNING] = 1, [PHASE_SUSPENDED] = 2, [PHASE_PENDING] = 3};
    return job_is_held(job) ? 0 : ranks[job->phase];
}

static double highest_first(const struct console *console, const struct job_cost *cost,
                            struct ratio minutes, double if_absent)
{
    const double value = ratio_to_double(units_of(console, cost->rate, minutes));
    return isnan(value) ? -if_absent : -value;
}

static struct listed_job sort_key(const struct console *console, const struct job *job,
                                  const struct job_cost *cost, enum job_order order)
{
    struct listed_job listed = {.job = job, .name = ""};
    if (order == JOBS_BY_STATE)
        listed.rank = state_rank(job);
    if (order == JOBS_BY_STATE || order == JOBS_BY_PER_HOUR)
        listed.figure = highest_first(console, cost, cost->per_hour, 0);
    else if (order == JOBS_BY_SO_FAR)
        listed.figure = highest_first(console, cost, cost->so_far, -1);
    else if (order == JOBS_BY_AT_MOST)
        listed.figure = highest_first(console, cost, cost->at_most, INFINITY);
    else if (order != JOBS_BY_ID)
        listed.name = order == JOBS_BY_USER ? job->user : job->account;
    return listed;
}

static int compare_jobs(const void *left_item, const void *right_item)
{
    const struct listed_job *left = left_item;
    const struct listed_job *right = right_item;
    const int by_name = strcmp(left->name, right->name);
    if (by_name || left->rank != right->rank)
        return by_name ? by_name : left->rank - right->rank;
    if (left->figure != right->figure)
        return left->figure < right->figure ? -1 : 1;
    return (left->job->id > right->job->id) - (left->job->id < right->job->id);
}

/* The database learns of a resize a moment later, so the answer is renewed often at first. */
static const char *fetch_resizes(struct console *console)
{
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    int64_t latest = 0;
    for (size_t i = 0; i < snapshot->job_count; i++)
        if (job_was_resized(&snapshot->jobs[i]))
            latest = signed_larger(latest, snapshot->jobs[i].resize_time);
    if (!latest)
        return "";
    const int64_t max_age_seconds = signed_larger(1, (snapshot->cluster.taken_at - latest) / 2);
    const struct resizes_answer *resizes =
        console_ask(console, &query_resizes, "resizes", max_age_seconds, snapshot).answer;
    return resizes->json;
}

struct diagnosis job_list_diagnosis(const struct job_list *list, const struct job *job)
{
    const struct priced_snapshot *priced = console_priced_snapshot(list->console);
    struct diagnosis diagnosis = diagnosis_of(priced, job);
    job_cost_correct(&diagnosis.cost, priced->snapshot, job,
                     resizes_find(list->resizes, job, &diagnosis.arena));
    return diagnosis;
}

struct job_list job_list_of(struct console *console, struct job_choice choice)
{
    struct arena scratch = {0};
    const struct priced_snapshot *priced = console_priced_snapshot(console);
    struct job_list list = {.console = console,
                            .items =
                                memory_new(priced->snapshot->job_count + 1, sizeof *list.items),
                            .counts = {.money_per_hour = ratio_whole(0)},
                            .resizes = fetch_resizes(console)};
    for (size_t i = 0; i < priced->snapshot->job_count; i++) {
        const struct job *job = &priced->snapshot->jobs[i];
        if (!is_in_scope(console, choice.scope, job) || !passes_filter(console, job))
            continue;
        struct job_cost cost = job_cost_of(priced, job);
        job_cost_correct(&cost, priced->snapshot, job, resizes_find(list.resizes, job, &scratch));
        list.items[list.count++] = sort_key(console, job, &cost, choice.order);
        job_counts_add(&list.counts, priced, job);
    }
    arena_free(&scratch);
    qsort(list.items, list.count, sizeof *list.items, compare_jobs);
    for (size_t i = 0; choice.is_reversed && i < list.count / 2; i++) {
        const struct listed_job first = list.items[i];
        list.items[i] = list.items[list.count - 1 - i];
        list.items[list.count - 1 - i] = first;
    }
    return list;
}

/* Keeps the list in order, and drops what falls off its end. */
static void insert(struct job_list *list, struct listed_job listed)
{
    size_t at = list->count;
    for (; at > 0 && compare_jobs(&listed, &list->items[at - 1]) < 0; at--)
        list->items[at] = list->items[at - 1];
    list->items[at] = listed;
    list->count += list->count < MOST_JOBS_IN_A_BOX;
    list->total++;
}

static bool is_about(const struct snapshot *snapshot, struct job_subject subject,
                     const struct job *job)
{
    if (subject.holder)
        return snapshot_job_counts_for(snapshot, job, subject.holder);
    return subject.partition ? text_list_has(job->partition, subject.partition->name)
                             : job_is_viewers(snapshot, job);
}

struct job_list job_list_of_first(struct console *console, struct job_subject subject)
{
    const struct priced_snapshot *priced = console_priced_snapshot(console);
    const struct snapshot *snapshot = priced->snapshot;
    const char *tres = config_rate(priced->config, snapshot, subject.holder).tres;
    struct job_list list = {.console = console,
                            .items = memory_new(MOST_JOBS_IN_A_BOX + 1, sizeof *list.items),
                            .subject = subject,
                            .resizes = fetch_resizes(console)};
    for (size_t i = 0; i < snapshot->job_count; i++) {
        const struct job *job = &snapshot->jobs[i];
        if (!is_about(snapshot, subject, job))
            continue;
        const uint64_t size = job->phase == PHASE_PENDING ? 0 : tres_list_count(job->tres, tres);
        insert(&list, (struct listed_job){job, "", state_rank(job), -(double)size});
    }
    return list;
}
