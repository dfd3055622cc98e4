/* Changes of GrpTRESMins in Slurm's transaction log, with names in place of ids. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/name_index.h"
#include "base/text.h"
#include "source/libslurm/chosen_cluster.h"
#include "source/stored_text.h"

/* Each id is a term of one SQL query. */
#define IDS_IN_A_QUERY 1000
/* The search for an earlier transaction starts with this span, and widens it by this factor. */
#define FIRST_SPAN_SECONDS 3600
#define SPAN_FACTOR 16

struct found_change {
    const slurmdb_txn_rec_t *entry;
    const char *association_id; /* NULL for a QOS */
    const char *holder;         /* NULL while it is not known */
    const char *limits;
    bool adds_row;
};

struct log_reader {
    struct database database;
    struct found_change *changes;
    size_t change_count;
    int64_t complete_since;
};

static bool adds_row(const slurmdb_txn_rec_t *entry)
{
    return entry->action == COMPAT_ACTION_ADD_ASSOCIATIONS ||
           entry->action == COMPAT_ACTION_ADD_QOS;
}

static void note_change(struct log_reader *reader, const slurmdb_txn_rec_t *entry,
                        struct stored_assignment assignment)
{
    struct arena *arena = &reader->database.arena;
    const char *cluster = text_or_empty(entry->clusters);
    struct found_change change = {
        .entry = entry, .limits = assignment.limits, .adds_row = adds_row(entry)};
    uint32_t id = assignment.id ? assignment.id : stored_association_id(entry->where_query);
    const char *qos = NULL;
    if (assignment.is_of_qos)
        qos = id_names_get(reader->database.qos, id);
    else if (!id && !cluster[0])
        qos = entry->where_query;
    else if (id && text_equal_caseless(cluster, chosen_cluster_name()))
        change.association_id = arena_format(arena, "%" PRIu32, id);
    if (qos)
        change.holder = arena_format(arena, "qos:%s", qos);
    else if (assignment.is_of_qos)
        change.holder = ""; /* it has been deleted, and its name with it */
    if (change.holder || change.association_id)
        *APPEND(reader->changes, reader->change_count) = change;
}

static const char *row_of(const struct found_change *change)
{
    return change->holder ? change->holder : change->association_id;
}

/* Most rows are added without a limit and never get one, and to look up their names is slow. */
static void drop_rows_without_limits(struct log_reader *reader)
{
    struct name_index limited = {0};
    for (size_t i = 0; i < reader->change_count; i++) {
        const struct found_change *change = &reader->changes[i];
        const char *limits = change->limits;
        if (!change->adds_row || stored_next_count(&limits, &(struct stored_count){0}))
            name_index_put(&limited, row_of(change), 0);
    }
    size_t kept = 0;
    for (size_t i = 0; i < reader->change_count; i++) {
        if (name_index_get(&limited, row_of(&reader->changes[i])) != NO_INDEX)
            reader->changes[kept++] = reader->changes[i];
    }
    reader->change_count = kept;
    name_index_free(&limited);
}

static void name_associations(struct log_reader *reader, struct records records, size_t from,
                              size_t to)
{
    struct arena *arena = &reader->database.arena;
    struct name_index by_id = {0};
    for (size_t i = 0; i < records.count; i++) {
        const slurmdb_assoc_rec_t *record = records.items[i];
        name_index_put(&by_id, arena_format(arena, "%" PRIu32, record->id), (int32_t)i);
    }
    for (struct found_change *change = reader->changes + from; change < reader->changes + to;
         change++) {
        int32_t at = change->holder ? NO_INDEX : name_index_get(&by_id, change->association_id);
        if (at == NO_INDEX)
            continue;
        struct holder_key key = association_key(records.items[at]);
        change->holder = holder_key_name(&key, arena);
    }
    name_index_free(&by_id);
}

static enum status look_up_associations(struct log_reader *reader, size_t from, size_t to,
                                        struct error *error)
{
    slurmdb_assoc_cond_t condition = {.id_list = names_new()};
    for (size_t i = from; i < to; i++)
        if (reader->changes[i].association_id)
            names_add(condition.id_list, reader->changes[i].association_id);
    if (!slurm_list_count(condition.id_list)) {
        association_condition_free(&condition);
        return STATUS_OK;
    }
    struct association_options options = {.with_deleted = true};
    struct records records;
    if (database_associations(&reader->database, &condition, options, &records, error) != STATUS_OK)
        return STATUS_FAILED;
    name_associations(reader, records, from, to);
    return STATUS_OK;
}

static int by_id(const void *left_slot, const void *right_slot)
{
    const slurmdb_txn_rec_t *left = *(void *const *)left_slot;
    const slurmdb_txn_rec_t *right = *(void *const *)right_slot;
    return (left->id > right->id) - (left->id < right->id);
}

/* The time of this cluster's first entry, or `otherwise`. */
static int64_t earliest_of_cluster(struct records entries, int64_t otherwise)
{
    int64_t earliest = otherwise;
    for (size_t i = 0; i < entries.count; i++) {
        const slurmdb_txn_rec_t *entry = entries.items[i];
        if (entry->timestamp < earliest &&
            text_equal_caseless(text_or_empty(entry->clusters), chosen_cluster_name()))
            earliest = entry->timestamp;
    }
    return earliest;
}

/*
 * PurgeTXNAfter deletes a cluster's oldest transactions, and leaves no sign of it. So the log is
 * known to be whole only from the cluster's oldest one that is left.
 */
static enum status find_complete_since(struct log_reader *reader, struct records entries,
                                       int64_t since, struct error *error)
{
    reader->complete_since = earliest_of_cluster(entries, clock_now());
    int64_t span_seconds = FIRST_SPAN_SECONDS;
    for (int64_t ends = since; ends > 0 && reader->complete_since > since;
         span_seconds *= SPAN_FACTOR) {
        int64_t starts = ends > span_seconds ? ends - span_seconds : 0;
        slurmdb_txn_cond_t condition = {.time_start = starts, .time_end = ends};
        struct records earlier;
        if (database_transactions(&reader->database, &condition, &earlier, error) != STATUS_OK)
            return STATUS_FAILED;
        if (earliest_of_cluster(earlier, since) < since)
            reader->complete_since = since;
        ends = starts;
    }
    if (reader->complete_since < since)
        reader->complete_since = since;
    return STATUS_OK;
}

static enum status find_changes(struct log_reader *reader, int64_t since, struct error *error)
{
    struct database *database = &reader->database;
    struct records entries;
    if (database_load_tres(database, error) != STATUS_OK ||
        database_load_qos(database, error) != STATUS_OK ||
        database_transactions(database, &(slurmdb_txn_cond_t){.time_start = since}, &entries,
                              error) != STATUS_OK ||
        find_complete_since(reader, entries, since, error) != STATUS_OK)
        return STATUS_FAILED;
    if (entries.count)
        qsort((void *)entries.items, entries.count, sizeof(void *), by_id);
    for (size_t i = 0; i < entries.count; i++) {
        const slurmdb_txn_rec_t *entry = entries.items[i];
        size_t count_before = reader->change_count;
        struct stored_assignment assignment;
        for (const char *rest = entry->set_info; stored_next_assignment(&rest, &assignment);)
            note_change(reader, entry, assignment);
        if (adds_row(entry) && reader->change_count == count_before)
            note_change(reader, entry, (struct stored_assignment){.limits = ""});
    }
    drop_rows_without_limits(reader);
    size_t count = reader->change_count;
    for (size_t from = 0; from < count; from += IDS_IN_A_QUERY) {
        size_t to = count - from > IDS_IN_A_QUERY ? from + IDS_IN_A_QUERY : count;
        if (look_up_associations(reader, from, to, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    return STATUS_OK;
}

enum status libslurm_transactions(struct source *source, int64_t since, struct transaction_log *log,
                                  struct error *error)
{
    (void)source;
    struct log_reader reader = {0};
    enum status status = database_open(&reader.database, error);
    if (status == STATUS_OK)
        status = find_changes(&reader, since, error);
    for (size_t i = 0; status == STATUS_OK && i < reader.change_count; i++) {
        const struct found_change *change = &reader.changes[i];
        *APPEND(log->entries, log->count) = (struct transaction){
            .id = change->entry->id,
            .time = change->entry->timestamp,
            .actor = arena_text(&log->arena, change->entry->actor_name),
            /* Slurm forgets a row that is deleted within a day of being added. */
            .holder = arena_text(&log->arena, text_or_empty(change->holder)),
            .limits = database_tres_list(&reader.database, change->limits, &log->arena),
            .adds_row = change->adds_row,
        };
    }
    if (status == STATUS_OK)
        log->complete_since = reader.complete_since;
    free(reader.changes);
    database_close(&reader.database);
    return status;
}
