/* Changes of GrpTRESMins in Slurm's transaction log, with names in place of ids. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/name_index.h"
#include "base/text.h"
#include "source/libslurm/database.h"
#include "source/libslurm/operations.h"
#include "source/stored_text.h"

/* Each id is a term of one SQL query. */
#define IDS_IN_A_QUERY 1000

struct found_change {
    const slurmdb_txn_rec_t *entry;
    const char *association_id; /* NULL for a QOS */
    const char *holder;         /* NULL while it is not known */
    const char *limits;
};

struct decoding {
    struct database database;
    struct found_change *changes;
    size_t change_count;
    struct id_names qos;
};

static void note_change(struct decoding *decoding, const slurmdb_txn_rec_t *entry,
                        struct stored_assignment assignment)
{
    struct arena *arena = &decoding->database.arena;
    const char *cluster = text_or_empty(entry->clusters);
    struct found_change change = {.entry = entry, .limits = assignment.limits};
    uint32_t id = assignment.id ? assignment.id : stored_association_id(entry->where_query);
    const char *qos = NULL;
    if (assignment.is_of_qos)
        qos = id_names_get(decoding->qos, id);
    else if (!id && !cluster[0])
        qos = entry->where_query;
    else if (id && text_equal_caseless(cluster, slurm_conf.cluster_name))
        change.association_id = arena_format(arena, "%" PRIu32, id);
    if (qos)
        change.holder = arena_format(arena, "qos:%s", qos);
    /* A row that is added without limits has the column all the same. */
    bool is_change =
        assignment.id || stored_next_count(&assignment.limits, &(struct stored_count){0});
    if (is_change && (change.holder || change.association_id))
        *APPEND(decoding->changes, decoding->change_count) = change;
}

static void name_associations(struct decoding *decoding, struct records records, size_t from,
                              size_t to)
{
    struct arena *arena = &decoding->database.arena;
    struct name_index by_id = {0};
    for (size_t i = 0; i < records.count; i++) {
        const slurmdb_assoc_rec_t *record = records.items[i];
        name_index_put(&by_id, arena_format(arena, "%" PRIu32, record->id), (int32_t)i);
    }
    for (struct found_change *change = decoding->changes + from; change < decoding->changes + to;
         change++) {
        int32_t at = change->holder ? NO_INDEX : name_index_get(&by_id, change->association_id);
        if (at == NO_INDEX)
            continue;
        struct holder_key key = association_key(records.items[at]);
        change->holder = holder_key_name(&key, arena);
    }
    name_index_free(&by_id);
}

static enum status look_up_associations(struct decoding *decoding, size_t from, size_t to,
                                        struct error *error)
{
    slurmdb_assoc_cond_t condition = {.id_list = names_new()};
    for (size_t i = from; i < to; i++)
        if (decoding->changes[i].association_id)
            names_add(condition.id_list, decoding->changes[i].association_id);
    if (!slurm_list_count(condition.id_list)) {
        association_condition_free(&condition);
        return STATUS_OK;
    }
    struct association_options options = {.with_deleted = true};
    struct records records;
    if (database_associations(&decoding->database, &condition, options, &records, error) !=
        STATUS_OK)
        return STATUS_FAILED;
    name_associations(decoding, records, from, to);
    return STATUS_OK;
}

static int by_id(const void *left_slot, const void *right_slot)
{
    const slurmdb_txn_rec_t *left = *(void *const *)left_slot;
    const slurmdb_txn_rec_t *right = *(void *const *)right_slot;
    return (left->id > right->id) - (left->id < right->id);
}

static enum status find_changes(struct decoding *decoding, int64_t since, struct error *error)
{
    struct database *database = &decoding->database;
    struct records entries;
    if (database_load_tres(database, error) != STATUS_OK ||
        database_qos_names(database, &decoding->qos, error) != STATUS_OK ||
        database_transactions(database, since, 0, &entries, error) != STATUS_OK)
        return STATUS_FAILED;
    if (entries.count)
        qsort((void *)entries.items, entries.count, sizeof(void *), by_id);
    for (size_t i = 0; i < entries.count; i++) {
        const slurmdb_txn_rec_t *entry = entries.items[i];
        struct stored_assignment assignment;
        for (const char *rest = entry->set_info; stored_next_assignment(&rest, &assignment);)
            note_change(decoding, entry, assignment);
    }
    size_t count = decoding->change_count;
    for (size_t from = 0; from < count; from += IDS_IN_A_QUERY) {
        size_t to = count - from > IDS_IN_A_QUERY ? from + IDS_IN_A_QUERY : count;
        if (look_up_associations(decoding, from, to, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    return STATUS_OK;
}

enum status libslurm_transactions(int64_t since, struct transaction_log *log, struct error *error)
{
    struct decoding decoding = {0};
    enum status status = database_open(&decoding.database, error);
    if (status == STATUS_OK)
        status = find_changes(&decoding, since, error);
    for (size_t i = 0; status == STATUS_OK && i < decoding.change_count; i++) {
        const struct found_change *change = &decoding.changes[i];
        /* Slurm forgets a row that is deleted within a day of being added, and hides others'. */
        if (!change->holder)
            continue;
        *APPEND(log->entries, log->count) = (struct transaction){
            .id = change->entry->id,
            .time = change->entry->timestamp,
            .actor = arena_text(&log->arena, change->entry->actor_name),
            .holder = arena_text(&log->arena, change->holder),
            .limits = database_tres_list(&decoding.database, change->limits, &log->arena),
        };
    }
    free(decoding.changes);
    database_close(&decoding.database);
    return status;
}
