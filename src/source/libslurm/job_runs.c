/* Past jobs from the database: what to ask for, and each record as a run. */
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "base/name_index.h"
#include "base/text.h"
#include "source/libslurm/chosen_cluster.h"
#include "source/libslurm/job_slices.h"
#include "source/stored_text.h"

struct run_query {
    const struct job_run_request *request;
    job_run_visitor visit;
    void *context;
    struct database database;
    slurmdb_job_cond_t condition;
    struct name_index edited; /* the conditions in Slurm's log that name edited records */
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

static void measure_steps(const slurmdb_job_rec_t *record, struct job_run *run, struct arena *arena)
{
    struct records steps = records_of(record->steps, arena);
    for (size_t i = 0; i < steps.count; i++) {
        const slurmdb_step_rec_t *step = steps.items[i];
        uint64_t task_kb =
            stored_count_of(step->stats.tres_usage_in_max, COMPAT_TRES_MEM, 0) / 1024;
        measured_memory_add_step(&run->measured, task_kb, step->ntasks < NO_VAL ? step->ntasks : 0,
                                 step->nnodes < NO_VAL ? step->nnodes : 0);
        job_run_add_cpu_time(run, step->tot_cpu_sec, step->tot_cpu_usec);
    }
}

static enum status visit_record(void *context, const slurmdb_job_rec_t *record, struct arena *arena,
                                struct error *error)
{
    const struct run_query *query = context;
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
        .time_limit_minutes = record->timelimit < NO_VAL ? record->timelimit : 0,
        .energy_joules = stored_count_of(record->tres_alloc_str, COMPAT_TRES_ENERGY, 0),
    };
    measure_steps(record, &run, arena);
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

static struct record_reading reading_of(struct run_query *query)
{
    return (struct record_reading){&query->database, &query->condition, visit_record, query};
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
    return job_slices_read_whole(reading_of(query), error);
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
        if (text_equal_caseless(text_or_empty(entry->clusters), chosen_cluster_name()) &&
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
        .cluster_list = names_of_one(chosen_cluster_name()),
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
        status = text_or_empty(request->job_ids)[0]
                     ? visit_named(&query, error)
                     : job_slices_read(reading_of(&query),
                                       (struct time_range){request->starts, request->ends}, error);
    name_index_free(&query.edited);
    list_release(query.condition.step_list);
    list_release(query.condition.acct_list);
    list_release(query.condition.cluster_list);
    list_release(query.condition.qos_list);
    list_release(query.condition.userid_list);
    database_close(&query.database);
    return status;
}
