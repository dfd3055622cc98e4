/* The QOS that the database's other clusters may use. */
#include "source/shared_qos.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "source/libslurm/chosen_cluster.h"

#define OUT_OF_SERVICE_SECONDS (30 * DAY_SECONDS)

/* Without an answer, as under PrivateData, it may have. */
static bool may_have_run_jobs(struct database *database, const char *cluster, int64_t since)
{
    slurmdb_job_cond_t condition = {.cluster_list = names_of_one(cluster),
                                    .db_flags = SLURMDB_JOB_FLAG_NOTSET,
                                    .flags = JOBCOND_FLAG_NO_STEP | JOBCOND_FLAG_NO_TRUNC,
                                    .usage_start = since,
                                    .usage_end = clock_now() + HOUR_SECONDS};
    database_begin();
    struct xlist *jobs = slurmdb_jobs_get(database->connection, &condition);
    const bool may_have = !jobs || slurm_list_count(jobs) > 0;
    database->is_broken = !jobs;
    list_release(jobs);
    list_release(condition.cluster_list);
    return may_have;
}

/* A controller's first start is an event, and its first jobs may not have reached slurmdbd. */
static bool may_be_new(struct database *database, const char *cluster, int64_t since)
{
    slurmdb_event_cond_t condition = {.cluster_list = names_of_one(cluster),
                                      .event_type = SLURMDB_EVENT_CLUSTER,
                                      .period_start = since};
    database_begin();
    struct xlist *reply = slurmdb_events_get(database->connection, &condition);
    const struct records events = records_of(reply, &database->arena);
    bool may_be = !reply;
    database->is_broken = !reply;
    for (size_t i = 0; i < events.count; i++)
        may_be = may_be || ((const slurmdb_event_rec_t *)events.items[i])->period_start >= since;
    list_release(reply);
    list_release(condition.cluster_list);
    return may_be;
}

/* The look back grows step by step, so as not to fetch a month of a busy cluster's jobs. */
static bool is_in_service(struct database *database, const slurmdb_cluster_rec_t *cluster)
{
    const int64_t now = clock_now();
    if (cluster->control_port || database->is_broken ||
        may_be_new(database, cluster->name, now - OUT_OF_SERVICE_SECONDS))
        return true;
    for (int64_t seconds = OUT_OF_SERVICE_SECONDS / 256; seconds <= OUT_OF_SERVICE_SECONDS;
         seconds *= 4) {
        if (may_have_run_jobs(database, cluster->name, now - seconds))
            return true;
    }
    return false;
}

static void add_clusters_in_service(struct database *database, struct records clusters,
                                    struct buffer *survey)
{
    struct buffer names = {0};
    for (size_t i = 0; i < clusters.count; i++) {
        const slurmdb_cluster_rec_t *cluster = clusters.items[i];
        if (!text_equal_caseless(cluster->name, chosen_cluster_name()) &&
            is_in_service(database, cluster))
            buffer_list_once(&names, cluster->name);
    }
    buffer_format(survey, "\n%s", buffer_text(&names));
    buffer_free(&names);
}

static struct xlist *other_names(struct records clusters)
{
    struct xlist *others = names_new();
    for (size_t i = 0; i < clusters.count; i++) {
        const char *name = ((const slurmdb_cluster_rec_t *)clusters.items[i])->name;
        if (!text_equal_caseless(name, chosen_cluster_name()))
            names_add(others, name);
    }
    return others;
}

/* The rows' own lists will do: what a row inherits is in the list of one above it. */
static enum status add_listed_qos(struct database *database, struct records clusters,
                                  struct buffer *names, struct error *error)
{
    slurmdb_assoc_cond_t condition = {.cluster_list = other_names(clusters)};
    if (slurm_list_count(condition.cluster_list) == 0) {
        association_condition_free(&condition);
        return STATUS_OK;
    }
    struct records rows;
    const struct association_options options = {.with_raw_qos = true};
    if (database_associations(database, &condition, options, &rows, error) != STATUS_OK ||
        database_load_qos(database, error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; i < rows.count; i++) {
        const slurmdb_assoc_rec_t *row = rows.items[i];
        const struct records ids = records_of(row->qos_list, &database->arena);
        for (size_t j = 0; j < ids.count; j++) {
            const long id = strtol(ids.items[j], NULL, 10);
            if (id > 0)
                buffer_list_once(names, text_or_empty(id_names_get(database->qos, (uint32_t)id)));
        }
    }
    return STATUS_OK;
}

enum status libslurm_shared_qos(struct source *source, struct buffer *names, struct error *error)
{
    (void)source;
    struct database database;
    struct records clusters;
    enum status status = database_open(&database, error);
    if (status == STATUS_OK)
        status = database_clusters(&database, &clusters, error);
    if (status == STATUS_OK)
        status = add_listed_qos(&database, clusters, names, error);
    if (status == STATUS_OK)
        add_clusters_in_service(&database, clusters, names);
    database_close(&database);
    return status;
}
