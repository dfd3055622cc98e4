/* The settings of cluster/setting.h in the database's records, which name each QOS by its id. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cluster/setting.h"
#include "source/libslurm/write.h"

static bool names_qos(const struct write_item *item)
{
    return write_item_sets(item, SETTING_QOS) || write_item_sets(item, SETTING_DEFAULT_QOS);
}

/* 0 for any other setting. */
static uint32_t flag_of(const struct write_item *item)
{
    if (write_item_sets(item, SETTING_NO_DECAY))
        return QOS_FLAG_NO_DECAY;
    return write_item_sets(item, SETTING_OVER_PARTITION) ? QOS_FLAG_OVER_PART_QOS : 0;
}

enum status setting_prepare(struct database *database, struct target *target, struct error *error)
{
    const char *names = target->item->new_text;
    if (!names_qos(target->item) || !target_is_changed(target))
        return STATUS_OK;
    if (database_load_qos(database, error) != STATUS_OK)
        return STATUS_FAILED;
    struct arena *arena = &database->arena;
    target->qos_ids = "";
    for (char *rest = arena_copy(arena, names, strlen(names) + 1, 1); rest;) {
        const char *name = strsep(&rest, ",");
        const uint32_t id = id_names_find(database->qos, name);
        if (!id)
            return fail(error, "there is no QOS %s", name);
        target->qos_ids =
            arena_format(arena, "%s%s%" PRIu32, target->qos_ids, *target->qos_ids ? "," : "", id);
    }
    return STATUS_OK;
}

static const char *qos_list_text(struct database *database, const slurmdb_assoc_rec_t *record)
{
    const struct records ids = records_of(record->qos_list, &database->arena);
    struct buffer names = {0};
    for (size_t i = 0; i < ids.count; i++) {
        const char *id = ids.items[i];
        const int sign_length = *id == '+' || *id == '-';
        const char *name =
            id_names_get(database->qos, (uint32_t)strtoul(id + sign_length, NULL, 10));
        if (!name)
            continue;
        buffer_separate(&names, ",");
        buffer_format(&names, "%.*s%s", sign_length, id, name);
    }
    const char *text = setting_sorted_list(buffer_text(&names), &database->arena);
    buffer_free(&names);
    return text;
}

enum status setting_read(struct database *database, const struct target *target, struct row *row,
                         struct error *error)
{
    const struct write_item *item = target->item;
    if (names_qos(item) && database_load_qos(database, error) != STATUS_OK)
        return STATUS_FAILED;
    if (write_item_sets(item, SETTING_MAX_JOBS)) {
        const uint32_t max_jobs = row->qos ? row->qos->grp_jobs : row->association->grp_jobs;
        row->setting =
            arena_text(&database->arena, setting_max_jobs_text(limit_or_unlimited(max_jobs)).text);
    } else if (row->qos && write_item_sets(item, SETTING_NAME)) {
        row->setting = row->qos->name;
    } else if (row->qos) {
        row->setting = row->qos->flags & flag_of(item) ? SETTING_ON : "";
    } else if (write_item_sets(item, SETTING_QOS)) {
        row->setting = qos_list_text(database, row->association);
    } else {
        row->setting = text_or_empty(id_names_get(database->qos, row->association->def_qos_id));
    }
    return STATUS_OK;
}

static uint32_t new_max_jobs(const struct write_item *item)
{
    return *item->new_text ? (uint32_t)setting_max_jobs_of(item->new_text) : INFINITE;
}

void setting_put_in_association(const struct target *target, slurmdb_assoc_rec_t *change)
{
    if (write_item_sets(target->item, SETTING_MAX_JOBS)) {
        change->grp_jobs = new_max_jobs(target->item);
    } else if (write_item_sets(target->item, SETTING_DEFAULT_QOS)) {
        change->def_qos_id = (uint32_t)strtoul(target->qos_ids, NULL, 10);
    } else {
        change->qos_list = names_new();
        names_add_all(change->qos_list, target->qos_ids);
    }
}

void setting_put_in_qos(const struct target *target, slurmdb_qos_rec_t *change)
{
    if (write_item_sets(target->item, SETTING_MAX_JOBS))
        change->grp_jobs = new_max_jobs(target->item);
    else
        change->flags =
            (change->flags & ~(uint32_t)QOS_FLAG_NOTSET) | QOS_FLAG_ADD | flag_of(target->item);
}
