#include "source/libslurm/chosen_cluster.h"

#include "base/text.h"

const char *chosen_cluster_name(void)
{
    return working_cluster_rec ? working_cluster_rec->name : text_or_empty(slurm_conf.cluster_name);
}

bool chosen_cluster_is_local(void)
{
    return !working_cluster_rec;
}

static enum status fail_unknown(const char *name, struct records clusters, struct error *error)
{
    struct buffer known = {0};
    for (size_t i = 0; i < clusters.count; i++) {
        buffer_separate(&known, ", ");
        buffer_add_text(&known, ((const slurmdb_cluster_rec_t *)clusters.items[i])->name);
    }
    error_format(error, "there is no cluster '%.64s': slurmdbd has %s", name, buffer_text(&known));
    buffer_free(&known);
    return STATUS_FAILED;
}

static enum status find_record(const char *name, struct records clusters,
                               slurmdb_cluster_rec_t **found, struct error *error)
{
    slurmdb_cluster_rec_t *record = NULL;
    for (size_t i = 0; i < clusters.count && !record; i++) {
        if (text_equal_caseless(((slurmdb_cluster_rec_t *)clusters.items[i])->name, name))
            record = clusters.items[i];
    }
    if (!record)
        return fail_unknown(name, clusters, error);
    if (!record->control_port)
        return fail(error,
                    "the slurmctld of %s is down, or has not registered with slurmdbd; see "
                    "`sacctmgr show cluster %s`",
                    record->name, record->name);
    if (slurmdb_setup_cluster_rec(record) != SLURM_SUCCESS)
        return fail(error,
                    "libslurm cannot use the slurmctld of %s, at %s; try `sinfo -M %s`, or give "
                    "its slurmrestd's url in [rest %s]",
                    record->name, text_or_empty(record->control_host), record->name, record->name);
    *found = record;
    return STATUS_OK;
}

static enum status look_up(struct chosen_cluster *chosen, struct error *error)
{
    struct database database;
    struct records clusters;
    enum status status = database_open(&database, error);
    if (status == STATUS_OK)
        status = database_clusters(&database, &clusters, error);
    if (status == STATUS_OK)
        status = find_record(chosen->name, clusters, &chosen->record, error);
    if (status == STATUS_OK)
        chosen->records = database_keep_reply(&database);
    database_close(&database);
    return status;
}

enum status chosen_cluster_enter(struct chosen_cluster *chosen, struct error *error)
{
    working_cluster_rec = chosen->record;
    if (chosen->record || !chosen->name || text_equal_caseless(chosen->name, chosen_cluster_name()))
        return STATUS_OK;
    const enum status status = look_up(chosen, error);
    working_cluster_rec = chosen->record;
    return status;
}

void chosen_cluster_forget(struct chosen_cluster *chosen)
{
    if (!chosen->record)
        return;
    working_cluster_rec = NULL;
    list_release(chosen->records);
    *chosen = (struct chosen_cluster){.name = chosen->name};
}

enum status chosen_cluster_check(const slurm_conf_t *conf, struct error *error)
{
    const slurmdb_cluster_rec_t *record = working_cluster_rec;
    if (!record || text_equal_caseless(text_or_empty(conf->cluster_name), record->name))
        return STATUS_OK;
    return fail(error,
                "slurmdbd has %s:%u as the address of %s, but from this host that is the "
                "slurmctld of %s",
                record->control_host, record->control_port, record->name,
                text_or_empty(conf->cluster_name));
}

enum status libslurm_clusters(struct source *source, enum cluster_scope scope, struct buffer *names,
                              struct error *error)
{
    (void)source;
    buffer_add_text(names, chosen_cluster_name());
    if (scope == CLUSTER_OWN)
        return STATUS_OK;
    struct database database;
    struct records clusters = {0};
    enum status status = database_open(&database, error);
    if (status == STATUS_OK)
        status = database_clusters(&database, &clusters, error);
    for (size_t i = 0; i < clusters.count; i++) {
        const char *name = ((const slurmdb_cluster_rec_t *)clusters.items[i])->name;
        if (!text_equal_caseless(name, chosen_cluster_name()))
            buffer_format(names, ",%s", name);
    }
    database_close(&database);
    return status;
}
