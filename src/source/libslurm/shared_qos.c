/* The QOS that the database's other clusters may use. */
#include "source/shared_qos.h"

#include <stdlib.h>

#include "base/text.h"
#include "source/libslurm/chosen_cluster.h"

static enum status add_other_clusters(struct database *database, struct xlist *others,
                                      struct error *error)
{
    struct records clusters;
    if (database_clusters(database, &clusters, error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; i < clusters.count; i++) {
        const char *name = ((const slurmdb_cluster_rec_t *)clusters.items[i])->name;
        if (!text_equal_caseless(name, chosen_cluster_name()))
            names_add(others, name);
    }
    return STATUS_OK;
}

/* The rows' own lists will do: what a row inherits is in the list of one above it. */
static enum status add_listed_qos(struct database *database, struct buffer *names,
                                  struct error *error)
{
    slurmdb_assoc_cond_t condition = {.cluster_list = names_new()};
    enum status status = add_other_clusters(database, condition.cluster_list, error);
    if (status != STATUS_OK || slurm_list_count(condition.cluster_list) == 0) {
        association_condition_free(&condition);
        return status;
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
                shared_qos_add(names, text_or_empty(id_names_get(database->qos, (uint32_t)id)));
        }
    }
    return STATUS_OK;
}

enum status libslurm_shared_qos(struct source *source, struct buffer *names, struct error *error)
{
    (void)source;
    struct database database;
    enum status status = database_open(&database, error);
    if (status == STATUS_OK)
        status = add_listed_qos(&database, names, error);
    database_close(&database);
    return status;
}
