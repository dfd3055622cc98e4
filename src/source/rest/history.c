/* Past usage and past jobs, from the accounting database. */
#include "source/rest/rest_source.h"

#include <inttypes.h>

#include "base/clock.h"
#include "cluster/slurm_json.h"
#include "source/convert.h"
#include "source/rest/stored_row.h"

/* Slurm reads "utsN" as a Unix time in every version and time zone, if N is at least this. */
#define EARLIEST_UTS INT64_C(1000000)

struct usage_reading {
    const struct history_request *request;
    struct usage_history *history;
};

struct run_reading {
    const struct job_run_request *request;
    job_run_visitor visit;
    void *context;
    const char *job_id;      /* the one of job_ids that is being asked for; else NULL */
    const char *earlier_ids; /* whose runs have been visited */
    enum status visit_status;
    struct error visit_error;
};

static bool is_restricted(const char *list)
{
    return list && list[0] != '\0';
}

static void add_time_parameter(struct buffer *path, const char *name, int64_t moment)
{
    buffer_format(path, "&%s=uts%" PRId64, name, moment > EARLIEST_UTS ? moment : EARLIEST_UTS);
}

static enum status take_usage(void *context, const char *key, const cJSON *row, struct error *error)
{
    const struct usage_reading *reading = context;
    const struct holder_key holder = stored_row_association_key(row);
    const cJSON *accounting = slurm_json_at(row, "accounting");
    struct arena scratch = {0};

    (void)key;
    if (holder.account[0] == '\0' || !accounting)
        return fail(error, "a row lacks its account or accounting");
    if (holder.kind == HOLDER_USER && !reading->request->wants_users)
        return STATUS_OK;
    if (slurm_json_has_flag(row, "flags", "DELETED"))
        usage_history_add_removed(reading->history, &holder,
                                  slurm_json_text(row, "parent_account"));
    if (!accounting->child)
        return STATUS_OK;

    const char *name = holder_key_name(&holder, &reading->history->arena);
    const size_t first = reading->history->count;
    /* An account's row has a record for each association under it. */
    for (const cJSON *record = accounting->child; record; record = record->next) {
        *APPEND(reading->history->samples, reading->history->count) = (struct usage_sample){
            .holder = name,
            .tres = slurm_json_tres_name(slurm_json_at(record, "TRES"), &scratch),
            .starts = (int64_t)slurm_json_finite(record, "start"),
            .seconds = slurm_json_finite(record, "allocated.seconds"),
        };
    }
    samples_merge(reading->history, first);
    arena_free(&scratch);
    return STATUS_OK;
}

enum status rest_history(struct source *source, const struct history_request *request,
                         struct usage_history *history, struct error *error)
{
    struct api *api = rest_api(source);
    const char *const *flags = api->dialect->history_flags;
    struct usage_reading reading = {request, history};
    struct buffer path = {0};

    if (!flags)
        return fail(error,
                    "slurmrestd v0.0.%d has no history of usage: that needs v0.0.40 "
                    "(Slurm 23.11), or libslurm",
                    api->version);
    if (query_flags_check(api, QUERY_FEW_ASSOCIATIONS, flags,
                          "it has no history of usage: that needs a later release, or libslurm",
                          error) != STATUS_OK)
        return STATUS_FAILED;
    api_add_parameter(&path, "associations?cluster=", api->cluster);
    api_add_parameter(&path, "&account=", request->accounts);
    query_flags_add(&path, flags);
    add_time_parameter(&path, "usage_start", request->starts);
    add_time_parameter(&path, "usage_end", request->ends);

    const struct api_request query = {
        .service = SERVICE_DATABASE,
        .path = path.bytes,
        .rows = "associations",
        .visit = take_usage,
        .context = &reading,
    };
    enum status status = api_send(api, &query, NULL, error);
    buffer_free(&path);
    return status;
}

static bool is_wanted(const struct run_reading *reading, const struct job_run *run)
{
    const char *users = reading->request->users;

    /* slurmrestd's own filter fails for a user whom its host no longer knows. */
    if (is_restricted(users) && !text_list_has(users, run->user))
        return false;
    return !reading->job_id ||
           (job_ids_name_run(reading->job_id, run) && !job_ids_name_run(reading->earlier_ids, run));
}

static enum status take_run(void *context, const char *key, const cJSON *row, struct error *error)
{
    struct run_reading *reading = context;
    struct arena scratch = {0};
    struct job_run run;
    enum status status = slurm_json_job_run(row, &scratch, &run, error);

    (void)key;
    if (status == STATUS_OK && is_wanted(reading, &run)) {
        status = reading->visit_status = reading->visit(reading->context, &run, error);
        if (status != STATUS_OK)
            reading->visit_error = *error;
    }
    arena_free(&scratch);
    return status;
}

/* Older versions do all this by default. Without the last, 23.11 omits every job that ran. */
static const char *const run_flags[] = {"show_duplicates", "disable_truncate_usage_time",
                                        "scheduler_unset", NULL};

/* With a `job_id` that is not 0, all of that job, whenever it ran. */
static enum status send_run_query(struct api *api, struct run_reading *reading, uint32_t job_id,
                                  struct error *error)
{
    const struct job_run_request *request = reading->request;
    struct buffer path = {0};

    api_add_parameter(&path, "jobs?cluster=", api->cluster);
    api_add_parameter(&path, "&account=", request->accounts);
    /* By id, since v0.0.38 does not accept a QOS name. */
    if (request->qos_id != 0)
        buffer_format(&path, "&qos=%" PRIu32, request->qos_id);
    if (job_id != 0)
        buffer_format(&path, "&step=%" PRIu32, job_id);
    add_time_parameter(&path, "start_time", job_id != 0 ? 0 : request->starts);
    add_time_parameter(&path, "end_time", job_id != 0 ? clock_now() + HOUR_SECONDS : request->ends);
    if (!request->wants_steps)
        buffer_add_text(&path, "&skip_steps=true");
    if (api_has(api, API_QUERY_FLAGS))
        query_flags_add(&path, run_flags);

    const struct api_request query = {
        .service = SERVICE_DATABASE,
        .path = path.bytes,
        .rows = "jobs",
        .visit = take_run,
        .context = reading,
        .has_any_length = true,
    };
    enum status status = api_send(api, &query, NULL, error);
    buffer_free(&path);
    if (reading->visit_status == STATUS_OK)
        return status;
    *error = reading->visit_error;
    return reading->visit_status;
}

/* A query for each, since no way of listing several works in every version. */
static enum status send_job_queries(struct api *api, struct run_reading *reading,
                                    struct error *error)
{
    const char *all = reading->request->job_ids;
    enum status status = job_ids_check(all, error);
    struct job_selector job;

    for (const char *at = all, *rest = all; status == STATUS_OK && job_selector_next(&rest, &job);
         at = rest) {
        struct arena scratch = {0};

        reading->earlier_ids = arena_format(&scratch, "%.*s", (int)(at - all), all);
        reading->job_id = arena_format(&scratch, "%.*s", (int)(rest - at), at);
        status = send_run_query(api, reading, job.id, error);
        arena_free(&scratch);
    }
    return status;
}

enum status rest_job_runs(struct source *source, const struct job_run_request *request,
                          job_run_visitor visit, void *context, struct error *error)
{
    struct api *api = rest_api(source);
    struct run_reading reading = {.request = request, .visit = visit, .context = context};

    if (query_flags_check(api, QUERY_NO_JOBS, run_flags,
                          "its list of past jobs may be wrong; use --source libslurm",
                          error) != STATUS_OK)
        return STATUS_FAILED;
    return is_restricted(request->job_ids) ? send_job_queries(api, &reading, error)
                                           : send_run_query(api, &reading, 0, error);
}
