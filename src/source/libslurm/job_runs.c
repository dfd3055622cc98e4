/* Past jobs from the database, read in slices of time so that memory stays bounded. */
#include <errno.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/name_index.h"
#include "base/text.h"
#include "source/libslurm/database.h"
#include "source/stored_text.h"

#define SHORTEST_SLICE_SECONDS (10 * MINUTE_SECONDS)
#define FIRST_SLICE_SECONDS (6 * HOUR_SECONDS)
#define LONGEST_SLICE_SECONDS (7 * DAY_SECONDS)
#define RUNS_IN_A_SLICE ((size_t)10000)

struct run_query {
    const struct job_run_request *request;
    job_run_visitor visit;
    void *context;
    struct database database;
    slurmdb_job_cond_t condition;
    struct name_index edited; /* the conditions in Slurm's log that name edited records */
    /* Sorted db_index values of the previous slice: a long run is in every slice it spans. */
    uint64_t *seen;
    size_t seen_count;
};

static const char *state_text(uint32_t state)
{
    static const char *const words[] = {
        [JOB_PENDING] = "PENDING",     [JOB_RUNNING] = "RUNNING",     [JOB_SUSPENDED] = "SUSPENDED",
        [JOB_COMPLETE] = "COMPLETED",  [JOB_CANCELLED] = "CANCELLED", [JOB_FAILED] = "FAILED",
        [JOB_TIMEOUT] = "TIMEOUT",     [JOB_NODE_FAIL] = "NODE_FAIL", [JOB_PREEMPTED] = "PREEMPTED",
        [JOB_BOOT_FAIL] = "BOOT_FAIL", [JOB_DEADLINE] = "DEADLINE",   [JOB_OOM] = "OUT_OF_MEMORY",
    };
    if (state & JOB_RESIZING)
        return "RESIZING";
    if (state & JOB_REQUEUE)
        return "REQUEUED";
    if (state & JOB_REVOKED)
        return "REVOKED";
    return (state & JOB_STATE_BASE) < COUNT_OF(words) ? words[state & JOB_STATE_BASE] : "UNKNOWN";
}

static const char *label_of(const slurmdb_job_rec_t *record, struct arena *arena)
{
    if (text_or_empty(record->array_task_str)[0]) {
        struct buffer tasks = {0};
        stored_add_task_ranges(&tasks, record->array_task_str);
        const char *label =
            arena_format(arena, "%" PRIu32 "_[%s]", record->array_job_id, buffer_text(&tasks));
        buffer_free(&tasks);
        return label;
    }
    if (record->array_job_id && record->array_task_id != NO_VAL)
        return arena_format(arena, "%" PRIu32 "_%" PRIu32, record->array_job_id,
                            record->array_task_id);
    if (record->het_job_id && record->het_job_id != NO_VAL)
        return arena_format(arena, "%" PRIu32 "+%" PRIu32, record->het_job_id,
                            record->het_job_offset);
    return arena_format(arena, "%" PRIu32, record->jobid);
}

static struct measured_memory memory_of_steps(const slurmdb_job_rec_t *record, struct arena *arena)
{
    struct records steps = records_of(record->steps, arena);
    struct measured_memory memory = {0};
    for (size_t i = 0; i < steps.count; i++) {
        const slurmdb_step_rec_t *step = steps.items[i];
        uint64_t task_kb =
            stored_count_of(step->stats.tres_usage_in_max, COMPAT_TRES_MEM, 0) / 1024;
        measured_memory_add_step(&memory, task_kb, step->ntasks < NO_VAL ? step->ntasks : 0,
                                 step->nnodes < NO_VAL ? step->nnodes : 0);
    }
    return memory;
}

static enum status visit_record(struct run_query *query, const slurmdb_job_rec_t *record,
                                struct arena *arena, struct error *error)
{
    struct job_run run = {
        .label = label_of(record, arena),
        .id = record->jobid,
        .user = text_or_empty(record->user)[0] ? record->user : user_name_of(record->uid, arena),
        .account = text_or_empty(record->account),
        .partition = text_or_empty(record->partition),
        .qos = text_or_empty(id_names_get(query->database.qos, record->qosid)),
        .state = state_text(record->state),
        .nodes = text_or_empty(record->nodes),
        .end_time = record->end,
        .allocated = database_tres_list(&query->database, record->tres_alloc_str, arena),
        .requested_mem_mb = stored_count_of(record->tres_req_str, COMPAT_TRES_MEM, 0),
        .measured = memory_of_steps(record, arena),
        .energy_joules = stored_count_of(record->tres_alloc_str, COMPAT_TRES_ENERGY, 0),
    };
    /* A job that was cancelled while it waited has a start time, but was given nothing. */
    if (run.allocated.count && record->start != NO_VAL && record->start) {
        run.start_time = record->start;
        run.elapsed_seconds = record->elapsed;
    }
    if (query->request->wants_edits)
        run.is_edited =
            name_index_get(&query->edited,
                           text_short("job_db_inx=%" PRIu64, record->db_index).text) != NO_INDEX;
    const char *users = text_or_empty(query->request->users);
    const char *job_ids = text_or_empty(query->request->job_ids);
    if ((users[0] && !text_list_has(users, run.user)) ||
        (job_ids[0] && !job_ids_name_run(job_ids, &run)))
        return STATUS_OK;
    return query->visit(query->context, &run, error);
}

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

static enum status visit_new_runs(struct run_query *query, struct records records,
                                  size_t *new_count, struct error *error)
{
    uint64_t *seen = memory_new(records.count + 1, sizeof *seen);
    if (records.count)
        qsort((void *)records.items, records.count, sizeof(void *), by_submission);
    struct arena arena = {0};
    enum status status = STATUS_OK;
    for (size_t i = 0; status == STATUS_OK && i < records.count; i++) {
        const slurmdb_job_rec_t *record = records.items[i];
        seen[i] = record->db_index;
        if (query->seen_count &&
            bsearch(&seen[i], query->seen, query->seen_count, sizeof *seen, by_index))
            continue;
        ++*new_count;
        status = visit_record(query, record, &arena, error);
    }
    arena_free(&arena);
    qsort(seen, records.count, sizeof *seen, by_index);
    free(query->seen);
    query->seen = seen;
    query->seen_count = records.count;
    return status;
}

static enum status visit_slice(struct run_query *query, int64_t starts, int64_t ends,
                               size_t *new_count, struct error *error)
{
    struct database *database = &query->database;
    query->condition.usage_start = starts;
    query->condition.usage_end = ends;
    database_begin();
    struct xlist *reply = slurmdb_jobs_get(database->connection, &query->condition);
    struct records records;
    enum status status = database_take(database, reply, errno, &records, error);
    if (status == STATUS_OK)
        status = visit_new_runs(query, records, new_count, error);
    database_forget_replies(database);
    return status;
}

static int64_t next_slice_seconds(int64_t seconds, size_t new_count)
{
    if (new_count > 2 * RUNS_IN_A_SLICE && seconds / 2 >= SHORTEST_SLICE_SECONDS)
        return seconds / 2;
    if (new_count < RUNS_IN_A_SLICE / 2 && seconds * 2 <= LONGEST_SLICE_SECONDS)
        return seconds * 2;
    return seconds;
}

static enum status visit_slices(struct run_query *query, struct error *error)
{
    /* Slurm takes a start of 0 for "midnight". */
    int64_t starts = query->request->starts > 0 ? query->request->starts : 1;
    int64_t soon = clock_now() + HOUR_SECONDS;
    int64_t ends = query->request->ends < soon ? query->request->ends : soon;
    for (int64_t seconds = FIRST_SLICE_SECONDS; starts < ends;) {
        int64_t slice_ends = starts + seconds < ends ? starts + seconds : ends;
        size_t new_count = 0;
        enum status status = visit_slice(query, starts, slice_ends, &new_count, error);
        if (status != STATUS_OK)
            return status;
        starts = slice_ends;
        seconds = next_slice_seconds(seconds, new_count);
    }
    return STATUS_OK;
}

/* Asks for whole jobs: slurmdbd would pair each heterogeneous job with every offset given. */
static enum status visit_named(struct run_query *query, struct error *error)
{
    const char *rest = query->request->job_ids;
    if (job_ids_check(rest, error) != STATUS_OK)
        return STATUS_FAILED;
    query->condition.step_list = slurm_list_create(free);
    for (struct job_selector job; job_selector_next(&rest, &job);) {
        slurm_selected_step_t *step = memory_new(1, sizeof *step);
        step->array_task_id = step->het_job_offset = NO_VAL;
        step->step_id.step_id = step->step_id.step_het_comp = NO_VAL;
        step->step_id.job_id = job.id;
        slurm_list_append(query->condition.step_list, step);
    }
    size_t count = 0;
    return visit_slice(query, 1, clock_now() + HOUR_SECONDS, &count, error);
}

/* Comments and exit codes can be edited too, but they change no cost. */
static enum status find_edits(struct run_query *query, struct error *error)
{
    struct database *database = &query->database;
    slurmdb_txn_cond_t condition = {
        .action_list = names_of_one(text_short("%u", COMPAT_ACTION_MODIFY_JOB).text)};
    struct records entries;
    if (database_transactions(database, &condition, &entries, error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; i < entries.count; i++) {
        const slurmdb_txn_rec_t *entry = entries.items[i];
        if (text_equal_caseless(text_or_empty(entry->clusters), slurm_conf.cluster_name) &&
            strstr(text_or_empty(entry->set_info), "tres_alloc"))
            name_index_put(&query->edited, arena_text(&database->arena, entry->where_query), 0);
    }
    return STATUS_OK;
}

/* NULL if this host does not know a name. All jobs are then fetched, and filtered by name here. */
static struct xlist *uids_of(const char *users, struct arena *arena)
{
    struct xlist *names = names_new();
    names_add_all(names, users);
    struct records records = records_of(names, arena);
    struct xlist *uids = names_new();
    for (size_t i = 0; uids && i < records.count; i++) {
        const struct passwd *entry = getpwnam(records.items[i]);
        if (entry) {
            names_add(uids, text_short("%u", entry->pw_uid).text);
        } else {
            list_release(uids);
            uids = NULL;
        }
    }
    list_release(names);
    return uids;
}

enum status libslurm_job_runs(struct source *source, const struct job_run_request *request,
                              job_run_visitor visit, void *context, struct error *error)
{
    (void)source;
    struct run_query query = {.request = request, .visit = visit, .context = context};
    enum status status = database_open(&query.database, error);
    query.condition = (slurmdb_job_cond_t){
        .acct_list = names_new(),
        .cluster_list = names_of_one(slurm_conf.cluster_name),
        .userid_list = uids_of(request->users, &query.database.arena),
        .db_flags = SLURMDB_JOB_FLAG_NOTSET,
        .flags = JOBCOND_FLAG_DUP | JOBCOND_FLAG_NO_TRUNC,
    };
    if (request->qos_id)
        query.condition.qos_list = names_of_one(text_short("%" PRIu32, request->qos_id).text);
    if (!request->wants_steps)
        query.condition.flags |= JOBCOND_FLAG_NO_STEP;
    names_add_all(query.condition.acct_list, request->accounts);
    if (status == STATUS_OK)
        status = database_load_tres(&query.database, error);
    if (status == STATUS_OK)
        status = database_load_qos(&query.database, error);
    if (status == STATUS_OK && request->wants_edits)
        status = find_edits(&query, error);
    if (status == STATUS_OK)
        status = text_or_empty(request->job_ids)[0] ? visit_named(&query, error)
                                                    : visit_slices(&query, error);
    name_index_free(&query.edited);
    list_release(query.condition.step_list);
    list_release(query.condition.acct_list);
    list_release(query.condition.cluster_list);
    list_release(query.condition.qos_list);
    list_release(query.condition.userid_list);
    free(query.seen);
    database_close(&query.database);
    return status;
}
