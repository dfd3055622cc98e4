#include "source/libslurm/job_slices.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/counts.h"

#define SHORTEST_SLICE_SECONDS (10 * MINUTE_SECONDS)
#define FIRST_SLICE_SECONDS (6 * HOUR_SECONDS)
#define LONGEST_SLICE_SECONDS (7 * DAY_SECONDS)
#define RUNS_IN_A_SLICE ((size_t)10000)
/* Three of these are in memory at a time. */
#define RUNS_IN_AN_ENDED_SLICE ((size_t)3000)
#define RUNS_IN_A_BUSY_SLICE ((size_t)1000)
#define CONNECTIONS 2

/* How a slice's runs are asked for, and what is remembered of them. */
enum slice_kind {
    SLICE_OVERLAPPING, /* those that overlap it; they replace the runs seen */
    SLICE_LAST,        /* the same, but they are added to those seen */
    SLICE_ENDED,       /* those that ended in it, which no other such slice has */
};

struct slicing {
    struct record_reading reading;
    struct time_range range;
    uint64_t *seen; /* sorted db_index values: a long run overlaps many slices */
    size_t seen_count;
    size_t new_count; /* in the last slice */
};

/* One request and its reply. While it has a thread, nothing else uses it or its connection. */
struct fetch {
    struct database *database;
    slurmdb_job_cond_t condition;
    struct xlist *reply;
    int slurm_errno;
    bool is_begun;
    bool has_thread;
    pthread_t thread;
};

static int by_index(const void *left_slot, const void *right_slot)
{
    uint64_t left = *(const uint64_t *)left_slot;
    uint64_t right = *(const uint64_t *)right_slot;
    return (left > right) - (left < right);
}

static int by_submission(const void *left_slot, const void *right_slot)
{
    const slurmdb_job_rec_t *left = *(void *const *)left_slot;
    const slurmdb_job_rec_t *right = *(void *const *)right_slot;
    if (left->submit != right->submit)
        return left->submit < right->submit ? -1 : 1;
    if (left->array_job_id && left->array_job_id == right->array_job_id &&
        left->array_task_id != right->array_task_id)
        return left->array_task_id < right->array_task_id ? -1 : 1;
    uint32_t left_id = left->array_job_id ? left->array_job_id : left->jobid;
    uint32_t right_id = right->array_job_id ? right->array_job_id : right->jobid;
    if (left_id != right_id)
        return left_id < right_id ? -1 : 1;
    return by_index(&left->db_index, &right->db_index);
}

static bool is_new(const struct slicing *slicing, const slurmdb_job_rec_t *record,
                   enum slice_kind kind)
{
    /* A job that was never eligible overlaps nothing. */
    if (kind == SLICE_ENDED && (!record->eligible || record->eligible >= slicing->range.ends))
        return false;
    return !slicing->seen_count || !bsearch(&record->db_index, slicing->seen, slicing->seen_count,
                                            sizeof *slicing->seen, by_index);
}

static void remember(struct slicing *slicing, struct records records, enum slice_kind kind)
{
    if (kind == SLICE_OVERLAPPING)
        slicing->seen_count = 0;
    slicing->seen = memory_resize(slicing->seen, slicing->seen_count + records.count + 1,
                                  sizeof *slicing->seen);
    for (size_t i = 0; i < records.count; i++)
        slicing->seen[slicing->seen_count++] =
            ((const slurmdb_job_rec_t *)records.items[i])->db_index;
    qsort(slicing->seen, slicing->seen_count, sizeof *slicing->seen, by_index);
}

static enum status visit_new(struct slicing *slicing, struct records records, enum slice_kind kind,
                             struct error *error)
{
    if (records.count)
        qsort((void *)records.items, records.count, sizeof(void *), by_submission);
    struct arena arena = {0};
    enum status status = STATUS_OK;
    slicing->new_count = 0;
    for (size_t i = 0; status == STATUS_OK && i < records.count; i++) {
        if (!is_new(slicing, records.items[i], kind))
            continue;
        slicing->new_count++;
        status = slicing->reading.visit(slicing->reading.context, records.items[i], &arena, error);
    }
    arena_free(&arena);
    if (kind != SLICE_ENDED)
        remember(slicing, records, kind);
    return status;
}

static void *ask(void *context)
{
    struct fetch *fetch = context;
    errno = SLURM_SUCCESS;
    fetch->reply = slurmdb_jobs_get(fetch->database->connection, &fetch->condition);
    fetch->slurm_errno = errno;
    return NULL;
}

static void begin_fetch(struct fetch *fetch, struct time_range slice, bool wants_thread)
{
    fetch->condition.usage_start = slice.starts;
    fetch->condition.usage_end = slice.ends;
    fetch->is_begun = true;
    fetch->has_thread = wants_thread && pthread_create(&fetch->thread, NULL, ask, fetch) == 0;
}

/* The records last until database_forget_replies. */
static enum status finish_fetch(struct fetch *fetch, struct records *records, struct error *error)
{
    database_begin();
    if (fetch->has_thread)
        pthread_join(fetch->thread, NULL);
    else
        ask(fetch);
    fetch->is_begun = false;
    return database_take(fetch->database, fetch->reply, fetch->slurm_errno, records, error);
}

static enum status visit_slice(struct slicing *slicing, struct time_range slice,
                               enum slice_kind kind, struct error *error)
{
    struct fetch fetch = {.database = slicing->reading.database,
                          .condition = *slicing->reading.condition};
    struct records records;
    begin_fetch(&fetch, slice, false);
    enum status status = finish_fetch(&fetch, &records, error);
    if (status == STATUS_OK)
        status = visit_new(slicing, records, kind, error);
    database_forget_replies(fetch.database);
    return status;
}

/* After a slice of `seconds` that had `count` runs. */
static int64_t next_slice_seconds(int64_t seconds, size_t count, size_t wanted_count)
{
    if (count > 2 * wanted_count && seconds / 2 >= SHORTEST_SLICE_SECONDS)
        return seconds / 2;
    if (count < wanted_count / 2 && seconds * 2 <= LONGEST_SLICE_SECONDS)
        return seconds * 2;
    return seconds;
}

/* Takes a slice off the start of `rest`. Slurm includes both of its ends. */
static void begin_next(struct fetch *fetch, struct time_range *rest, int64_t seconds)
{
    if (rest->starts >= rest->ends)
        return;
    const int64_t ends = signed_smaller(rest->starts + seconds, rest->ends);
    begin_fetch(fetch, (struct time_range){rest->starts, ends - 1}, true);
    rest->starts = ends;
}

/* The database, slurmdbd and this program would each wait for the others, so two are under way. */
static enum status take_turns(struct slicing *slicing, struct fetch *fetches,
                              struct time_range rest, int64_t seconds, struct error *error)
{
    for (size_t i = 0; i < CONNECTIONS; i++)
        begin_next(&fetches[i], &rest, seconds);
    enum status status = STATUS_OK;
    for (size_t turn = 0; fetches[turn].is_begun; turn = (turn + 1) % CONNECTIONS) {
        struct fetch *fetch = &fetches[turn];
        struct records records;
        struct error later_error;
        const enum status fetched =
            finish_fetch(fetch, &records, status == STATUS_OK ? error : &later_error);
        status = status == STATUS_OK ? fetched : status;
        if (status != STATUS_OK)
            continue;
        seconds = next_slice_seconds(fetch->condition.usage_end + 1 - fetch->condition.usage_start,
                                     records.count, RUNS_IN_AN_ENDED_SLICE);
        begin_next(fetch, &rest, seconds);
        status = visit_new(slicing, records, SLICE_ENDED, error);
        database_forget_replies(fetch->database);
    }
    return status;
}

/*
 * The database finds the runs that overlap a slice by going through its whole table, but those that
 * ended in one by an index; it takes a list of states to ask for that. The runs that outlast the
 * range are read first, so that none is missed by ending meanwhile.
 */
static enum status visit_by_ends(struct slicing *slicing, int64_t starts, int64_t seconds,
                                 struct error *error)
{
    static const uint32_t ended_states[] = {
        JOB_COMPLETE,  JOB_CANCELLED, JOB_FAILED, JOB_TIMEOUT, JOB_NODE_FAIL, JOB_PREEMPTED,
        JOB_BOOT_FAIL, JOB_DEADLINE,  JOB_OOM,    JOB_REQUEUE, JOB_RESIZING,  JOB_REVOKED};
    slurmdb_job_cond_t condition = *slicing->reading.condition;
    condition.state_list = names_new();
    for (size_t i = 0; i < COUNT_OF(ended_states); i++)
        names_add(condition.state_list, text_short("%" PRIu32, ended_states[i]).text);

    const int64_t ends = signed_smaller(slicing->range.ends, clock_now());
    struct database second;
    struct fetch fetches[CONNECTIONS] = {
        {.database = slicing->reading.database, .condition = condition},
        {.database = &second, .condition = condition}};
    enum status status = database_open(&second, error);
    if (status == STATUS_OK)
        status = visit_slice(slicing, (struct time_range){ends - 1, slicing->range.ends},
                             SLICE_LAST, error);
    if (status == STATUS_OK)
        status = take_turns(slicing, fetches, (struct time_range){starts, ends}, seconds, error);
    database_close(&second);
    list_release(condition.state_list);
    return status;
}

static enum status visit_slices(struct slicing *slicing, struct error *error)
{
    /* Slurm takes a start of 0 for "midnight". */
    int64_t starts = signed_larger(slicing->range.starts, 1);
    const int64_t ends = slicing->range.ends;
    for (int64_t seconds = FIRST_SLICE_SECONDS; starts < ends;) {
        const struct time_range slice = {starts, signed_smaller(starts + seconds, ends)};
        const enum status status = visit_slice(slicing, slice, SLICE_OVERLAPPING, error);
        if (status != STATUS_OK)
            return status;
        starts = slice.ends;
        if (slicing->new_count >= RUNS_IN_A_BUSY_SLICE && starts + 2 * seconds < ends)
            return visit_by_ends(
                slicing, starts,
                next_slice_seconds(seconds, slicing->new_count, RUNS_IN_AN_ENDED_SLICE), error);
        seconds = next_slice_seconds(seconds, slicing->new_count, RUNS_IN_A_SLICE);
    }
    return STATUS_OK;
}

enum status job_slices_read(struct record_reading reading, struct time_range range,
                            struct error *error)
{
    range.ends = signed_smaller(range.ends, clock_now() + HOUR_SECONDS);
    struct slicing slicing = {.reading = reading, .range = range};
    const enum status status = visit_slices(&slicing, error);
    free(slicing.seen);
    return status;
}

enum status job_slices_read_whole(struct record_reading reading, struct error *error)
{
    struct slicing slicing = {.reading = reading, .range = {1, clock_now() + HOUR_SECONDS}};
    const enum status status = visit_slice(&slicing, slicing.range, SLICE_OVERLAPPING, error);
    free(slicing.seen);
    return status;
}
