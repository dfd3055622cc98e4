/*
 * Changes limits and settings by compare-and-set, in one transaction: lock the rows, read and
 * compare them, modify, check that the transaction is still alive, commit, and read back on a new
 * connection.
 *
 * Slurm does not report a lost transaction. A deadlock, a modify that matches nothing or a restart
 * of slurmdbd drops the earlier changes and their locks, yet later calls succeed and the commit
 * returns 0. So every step is verified by reading, and never only through the writer's connection.
 */
#include "source/libslurm/write.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "cluster/setting.h"
#include "source/stored_text.h"

#define MOST_LOCK_ATTEMPTS 200
/* The most that munge lets two hosts' clocks differ. */
#define CLOCK_SKEW_SECONDS 300

struct limit_write {
    struct targets targets;
    struct database writer;
    struct database observer; /* holds no lock, and so sees what is committed */
    struct row *found;        /* the committed rows, as read while the locks are held */
    uint32_t log_entry_id;    /* an entry of this transaction in Slurm's log; 0 if not found */
};

/* Rolls back first: until then a connection sees the database as of its first read. */
static enum status read_committed(struct limit_write *writing, struct row **rows,
                                  struct error *error)
{
    if (database_commit(&writing->observer, false, error) != STATUS_OK ||
        rows_read(&writing->observer, writing->targets, rows, error) != STATUS_OK)
        return STATUS_FAILED;
    return rows_require(writing->targets, *rows, error);
}

static enum status connect_both(struct limit_write *writing, struct error *error)
{
    if (database_open(&writing->observer, error) != STATUS_OK ||
        database_load_tres(&writing->observer, error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; i < writing->targets.count; i++) {
        struct target *target = &writing->targets.items[i];
        if (target->item->kind != WRITE_LIMIT)
            continue;
        target->tres_id = id_names_find(writing->observer.tres, target->item->tres);
        if (!target->tres_id)
            return fail(error, "Slurm does not track a TRES named %s", target->item->tres);
    }
    if (read_committed(writing, &writing->found, error) != STATUS_OK)
        return STATUS_FAILED;
    return database_open(&writing->writer, error);
}

static enum status check_targets(struct limit_write *writing, struct error *error)
{
    for (size_t i = 0; i < writing->targets.count; i++) {
        struct target *target = &writing->targets.items[i];
        const slurmdb_qos_rec_t *qos = writing->found[i].qos;
        if (target->item->kind == WRITE_SETTING) {
            if (i && text_equal(target->name, target[-1].name) &&
                write_item_sets(target[-1].item, target->item->setting))
                return fail(error, "the %s of %s is named twice", target->item->setting,
                            target->name);
            if (setting_prepare(&writing->observer, target, error) != STATUS_OK)
                return STATUS_FAILED;
            continue;
        }
        if (i && text_equal(target->name, target[-1].name) && target->tres_id == target[-1].tres_id)
            return fail(error, "the %s limit of %s is named twice", target->item->tres,
                        target->name);
        if (qos && (qos->flags & COMPAT_QOS_RELATIVE))
            return fail(error,
                        "%s has the flag Relative, so its limits are percentages: change it "
                        "with sacctmgr",
                        target->name);
    }
    return STATUS_OK;
}

/*
 * slurmdbd merges a QOS change into a value that it read before taking the lock. If another writer
 * committed in between, the merge would undo that change, so the caller rolls back and locks again.
 */
static enum status is_writer_up_to_date(struct limit_write *writing, bool *is_up_to_date,
                                        struct error *error)
{
    struct row *seen = NULL;
    *is_up_to_date = true;
    for (size_t i = 0; i < writing->targets.count; i++) {
        if (!writing->found[i].qos)
            continue;
        if (!seen && rows_read(&writing->writer, writing->targets, &seen, error) != STATUS_OK)
            return STATUS_FAILED;
        if (!text_equal(seen[i].limits, writing->found[i].limits))
            *is_up_to_date = false;
    }
    return STATUS_OK;
}

static enum status lock_and_read(struct limit_write *writing, struct error *error)
{
    for (int attempt = 0; attempt < MOST_LOCK_ATTEMPTS; attempt++) {
        bool is_up_to_date;
        if (rows_lock(&writing->writer, writing->targets, error) != STATUS_OK ||
            read_committed(writing, &writing->found, error) != STATUS_OK ||
            is_writer_up_to_date(writing, &is_up_to_date, error) != STATUS_OK)
            return STATUS_FAILED;
        if (is_up_to_date)
            return STATUS_OK;
        if (database_commit(&writing->writer, false, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    return fail(error, "others keep changing the same QOS; try again");
}

static enum status fail_transaction_lost(struct error *error)
{
    return fail(error, "slurmdbd lost the transaction, in a restart or a deadlock; try again");
}

/*
 * Fails if the transaction was lost: the writer no longer sees its own changes, or another writer
 * has committed to a row that should be locked.
 */
static enum status check_transaction_alive(struct limit_write *writing, struct error *error)
{
    struct row *own;
    struct row *committed;
    if (rows_read(&writing->writer, writing->targets, &own, error) != STATUS_OK ||
        read_committed(writing, &committed, error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; i < writing->targets.count; i++) {
        const struct target *target = &writing->targets.items[i];
        if (!text_equal(committed[i].limits, writing->found[i].limits) ||
            !text_equal(committed[i].setting, writing->found[i].setting) ||
            (target_is_changed(target) && !row_has_new_value(&own[i], target)))
            return fail_transaction_lost(error);
    }
    return STATUS_OK;
}

static bool is_entry_for(const slurmdb_txn_rec_t *entry, const struct target *target,
                         const struct row *row)
{
    struct stored_assignment assignment;
    for (const char *rest = entry->set_info; stored_next_assignment(&rest, &assignment);)
        if (assignment.id == row->id && assignment.is_of_qos == (row->qos != NULL) &&
            stored_count_of(assignment.limits, target->tres_id, UNLIMITED) ==
                target->item->new_minutes)
            return true;
    return false;
}

/*
 * Finds this transaction's entry in Slurm's log. Seeing that entry later proves the commit, which
 * the limit itself cannot: someone else may change it again before it is read back.
 */
static enum status find_log_entry(struct limit_write *writing, size_t limit, struct error *error)
{
    struct records entries;
    slurmdb_txn_cond_t recent = {.time_start = clock_now() - CLOCK_SKEW_SECONDS};
    if (database_transactions(&writing->writer, &recent, &entries, error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; i < entries.count; i++) {
        const slurmdb_txn_rec_t *entry = entries.items[i];
        if (entry->id > writing->log_entry_id &&
            is_entry_for(entry, &writing->targets.items[limit], &writing->found[limit]))
            writing->log_entry_id = entry->id;
    }
    return STATUS_OK;
}

static enum status compare(const struct target *target, const struct row *row, struct error *error)
{
    if (target->item->kind == WRITE_SETTING)
        return write_item_compare_setting(target->item, row->setting, error);
    return write_item_compare_limit(target->item, row_limit_minutes(row, target), error);
}

static const struct write_item *last_item(const struct targets *of_row)
{
    const struct write_item *last = of_row->items[0].item;
    for (size_t i = 1; i < of_row->count; i++)
        if (of_row->items[i].item > last)
            last = of_row->items[i].item;
    return last;
}

static int by_request_order(const void *left_row, const void *right_row)
{
    const struct write_item *left = last_item(left_row);
    const struct write_item *right = last_item(right_row);
    return (left > right) - (left < right);
}

/* In the request's order, since Slurm checks at each step that every row keeps its default QOS. */
static enum status modify_rows(struct limit_write *writing, struct error *error)
{
    const struct targets targets = writing->targets;
    struct targets *rows = arena_new(&writing->writer.arena, targets.count, sizeof *rows);
    size_t count = 0;
    for (size_t i = 0; i < targets.count; i++) {
        if (i == 0 || !text_equal(targets.items[i].name, targets.items[i - 1].name))
            rows[count++].items = &targets.items[i];
        rows[count - 1].count++;
    }
    qsort(rows, count, sizeof *rows, by_request_order);
    for (size_t i = 0; i < count; i++)
        if (row_modify(&writing->writer, rows[i], error) != STATUS_OK)
            return STATUS_FAILED;
    return STATUS_OK;
}

static enum status compare_and_modify(struct limit_write *writing,
                                      const struct write_request *request, bool *has_changes,
                                      struct error *error)
{
    struct targets targets = writing->targets;
    for (size_t i = 0; i < targets.count; i++)
        if (compare(&targets.items[i], &writing->found[i], error) != STATUS_OK)
            return STATUS_FAILED;
    if (write_request_run_hook(request, error) != STATUS_OK)
        return STATUS_FAILED;
    progress_note_change(false);
    size_t limit = targets.count;
    for (size_t i = 0; i < targets.count; i++) {
        if (!target_is_changed(&targets.items[i]))
            continue;
        *has_changes = true;
        if (targets.items[i].item->kind == WRITE_LIMIT)
            limit = i;
    }
    if (modify_rows(writing, error) != STATUS_OK ||
        (limit < targets.count && find_log_entry(writing, limit, error) != STATUS_OK))
        return STATUS_FAILED;
    return check_transaction_alive(writing, error);
}

struct read_back {
    bool has_log_entry;
    size_t new_count; /* how many of the changed targets hold the new value */
    size_t old_count;
    size_t changed_count;
};

static enum status read_log_entry(struct database *database, uint32_t id, struct records *entries,
                                  struct error *error)
{
    slurmdb_txn_cond_t condition = {.id_list = names_of_one(text_short("%" PRIu32, id).text)};
    return database_transactions(database, &condition, entries, error);
}

static enum status read_back_on(struct database *fresh, const struct limit_write *writing,
                                struct read_back *seen, struct error *error)
{
    struct row *rows;
    struct records entries = {0};
    if (rows_read(fresh, writing->targets, &rows, error) != STATUS_OK ||
        (writing->log_entry_id &&
         read_log_entry(fresh, writing->log_entry_id, &entries, error) != STATUS_OK))
        return STATUS_FAILED;
    *seen = (struct read_back){.has_log_entry = entries.count == 1};
    for (size_t i = 0; i < writing->targets.count; i++) {
        const struct target *target = &writing->targets.items[i];
        if (!target_is_changed(target))
            continue;
        seen->changed_count++;
        seen->new_count += row_has_new_value(&rows[i], target);
        seen->old_count += row_has_old_value(&rows[i], target);
    }
    return STATUS_OK;
}

static enum status read_back(const struct limit_write *writing, bool waits_for_commit,
                             struct read_back *seen, struct error *error)
{
    struct database fresh;
    enum status status = database_open(&fresh, error);
    if (status == STATUS_OK && waits_for_commit)
        status = rows_lock(&fresh, writing->targets, error);
    if (status == STATUS_OK && waits_for_commit)
        status = database_commit(&fresh, false, error);
    if (status == STATUS_OK)
        status = read_back_on(&fresh, writing, seen, error);
    database_close(&fresh);
    return status;
}

static enum status commit_and_read_back(struct limit_write *writing, struct error *error)
{
    progress_note_change(true);
    /* slurmdbd may still be carrying out a commit that failed, so then wait for its locks. */
    bool has_failed = database_commit(&writing->writer, true, error) != STATUS_OK;
    struct read_back seen;
    if (read_back(writing, has_failed, &seen, error) != STATUS_OK) {
        error_prefix(error, "the change was sent, but could not be read back");
        return STATUS_UNCERTAIN;
    }
    if (writing->log_entry_id ? seen.has_log_entry : seen.new_count == seen.changed_count)
        return STATUS_OK;
    if (!writing->log_entry_id && seen.old_count != seen.changed_count)
        return fail_uncertain(error, "the limits that were read back are neither the old ones nor "
                                     "the new");
    progress_note_change(false);
    return fail_transaction_lost(error);
}

/* If one connection broke, slurmdbd may have dropped the other too. */
static void disconnect(struct limit_write *writing)
{
    if (writing->writer.is_broken || writing->observer.is_broken)
        writing->writer.is_broken = writing->observer.is_broken = true;
    database_close(&writing->writer);
    database_close(&writing->observer);
}

enum status limits_write(const struct write_request *request, struct targets targets,
                         struct error *error)
{
    struct limit_write writing = {.targets = targets};
    bool has_changes = false;
    enum status status = connect_both(&writing, error);
    if (status == STATUS_OK)
        status = check_targets(&writing, error);
    if (status == STATUS_OK)
        status = lock_and_read(&writing, error);
    if (status == STATUS_OK)
        status = compare_and_modify(&writing, request, &has_changes, error);
    if (status == STATUS_OK && has_changes) {
        status = commit_and_read_back(&writing, error);
        /* Skip closing it: if slurmdbd has restarted, that would crash and lose the outcome. */
        writing.writer.is_broken = true;
    }
    disconnect(&writing);
    return status;
}

enum status limits_read_locked(struct targets targets, struct arena *arena, struct error *error)
{
    struct limit_write writing = {.targets = targets};
    enum status status = connect_both(&writing, error);
    if (status == STATUS_OK)
        status = rows_lock(&writing.writer, targets, error);
    if (status == STATUS_OK)
        status = read_committed(&writing, &writing.found, error);
    for (size_t i = 0; status == STATUS_OK && i < targets.count; i++) {
        struct write_item *item = targets.items[i].item;
        if (item->kind == WRITE_SETTING)
            item->old_text = arena_text(arena, writing.found[i].setting);
        else
            item->old_minutes = row_limit_minutes(&writing.found[i], &targets.items[i]);
    }
    disconnect(&writing);
    return status;
}
