/*
 * Slurm gives no sign when it loses a transaction: a deadlock, a modify that matches nothing or a
 * restart of slurmdbd drops the earlier changes and their locks, later calls still succeed, and the
 * commit returns 0. So every step is checked by reading, and never on the writer's word alone.
 */
#include "source/libslurm/limit_write.h"

#include "base/clock.h"
#include "base/text.h"
#include "source/stored_text.h"

#define MOST_LOCK_ATTEMPTS 200
/* As far as munge lets the clocks of two hosts differ. */
#define CLOCK_SKEW_SECONDS 300

struct change {
    struct targets targets;
    struct database writer;
    struct database witness; /* holds no lock, and so sees what is committed */
    struct row *found;       /* under the locks */
    uint32_t receipt;        /* the id of this transaction's last entry in Slurm's log */
};

static bool is_changed(const struct target *target)
{
    return target->item->old_minutes != target->item->new_minutes;
}

/* A connection goes on seeing the database as it was at its first read, until it rolls back. */
static enum status read_committed(struct change *change, struct row **rows, struct error *error)
{
    if (database_commit(&change->witness, false, error) != STATUS_OK ||
        rows_read(&change->witness, change->targets, rows, error) != STATUS_OK)
        return STATUS_FAILED;
    return rows_require(change->targets, *rows, error);
}

static enum status connect_both(struct change *change, struct error *error)
{
    if (database_open(&change->witness, error) != STATUS_OK ||
        database_load_tres(&change->witness, error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; i < change->targets.count; i++) {
        struct target *target = &change->targets.items[i];
        target->tres_id = database_tres_id(&change->witness, target->item->tres);
        if (!target->tres_id)
            return fail(error, "Slurm does not track a TRES named %s", target->item->tres);
    }
    if (read_committed(change, &change->found, error) != STATUS_OK)
        return STATUS_FAILED;
    return database_open(&change->writer, error);
}

static enum status check_targets(const struct change *change, struct error *error)
{
    for (size_t i = 0; i < change->targets.count; i++) {
        const struct target *target = &change->targets.items[i];
        const slurmdb_qos_rec_t *qos = change->found[i].qos;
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

/* Slurm merges a change into a QOS as the writer saw it before its wait for the lock. */
static enum status is_writer_up_to_date(struct change *change, bool *is_up_to_date,
                                        struct error *error)
{
    struct row *seen = NULL;
    *is_up_to_date = true;
    for (size_t i = 0; i < change->targets.count; i++) {
        if (!change->found[i].qos)
            continue;
        if (!seen && rows_read(&change->writer, change->targets, &seen, error) != STATUS_OK)
            return STATUS_FAILED;
        if (!text_equal(seen[i].limits, change->found[i].limits))
            *is_up_to_date = false;
    }
    return STATUS_OK;
}

static enum status lock_and_read(struct change *change, struct error *error)
{
    for (int attempt = 0; attempt < MOST_LOCK_ATTEMPTS; attempt++) {
        bool is_up_to_date;
        if (rows_lock(&change->writer, change->targets, error) != STATUS_OK ||
            read_committed(change, &change->found, error) != STATUS_OK ||
            is_writer_up_to_date(change, &is_up_to_date, error) != STATUS_OK)
            return STATUS_FAILED;
        if (is_up_to_date)
            return STATUS_OK;
        if (database_commit(&change->writer, false, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    return fail(error, "others keep changing the same QOS; try again");
}

static enum status fail_lost(struct error *error)
{
    return fail(error, "slurmdbd lost the transaction, in a restart or a deadlock; try again");
}

/* The writer must still see every change, and nobody else may have got in while it was at work. */
static enum status check_intact(struct change *change, struct error *error)
{
    struct row *own;
    struct row *committed;
    if (rows_read(&change->writer, change->targets, &own, error) != STATUS_OK ||
        read_committed(change, &committed, error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; i < change->targets.count; i++) {
        const struct target *target = &change->targets.items[i];
        if (!text_equal(committed[i].limits, change->found[i].limits) ||
            (is_changed(target) && row_limit_minutes(&own[i], target) != target->item->new_minutes))
            return fail_lost(error);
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

/* The value read back cannot show a commit, since a colleague may change it next. This entry can.
 */
static enum status find_receipt(struct change *change, size_t last, struct error *error)
{
    struct records entries;
    if (database_transactions(&change->writer, clock_now() - CLOCK_SKEW_SECONDS, 0, &entries,
                              error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; i < entries.count; i++) {
        const slurmdb_txn_rec_t *entry = entries.items[i];
        if (entry->id > change->receipt &&
            is_entry_for(entry, &change->targets.items[last], &change->found[last]))
            change->receipt = entry->id;
    }
    return STATUS_OK;
}

static enum status compare_and_modify(struct change *change, const struct write_request *request,
                                      bool *has_changes, struct error *error)
{
    struct targets targets = change->targets;
    for (size_t i = 0; i < targets.count; i++) {
        uint64_t found_minutes = row_limit_minutes(&change->found[i], &targets.items[i]);
        if (write_item_compare_limit(targets.items[i].item, found_minutes, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    if (write_request_announce(request, error) != STATUS_OK)
        return STATUS_FAILED;
    progress_note_change(false);
    size_t last = 0;
    for (size_t i = 0; i < targets.count; i++) {
        if (!is_changed(&targets.items[i]))
            continue;
        if (row_modify(&change->writer, &targets.items[i], error) != STATUS_OK)
            return STATUS_FAILED;
        *has_changes = true;
        last = i;
    }
    if (*has_changes && find_receipt(change, last, error) != STATUS_OK)
        return STATUS_FAILED;
    return check_intact(change, error);
}

struct read_back {
    bool has_receipt;
    size_t new_count; /* of changed rows that hold the new value */
    size_t old_count;
    size_t changed_count;
};

static enum status read_back_on(struct database *fresh, const struct change *change,
                                struct read_back *seen, struct error *error)
{
    struct row *rows;
    struct records entries = {0};
    if (rows_read(fresh, change->targets, &rows, error) != STATUS_OK ||
        (change->receipt &&
         database_transactions(fresh, 0, change->receipt, &entries, error) != STATUS_OK))
        return STATUS_FAILED;
    *seen = (struct read_back){.has_receipt = entries.count == 1};
    for (size_t i = 0; i < change->targets.count; i++) {
        const struct target *target = &change->targets.items[i];
        if (!is_changed(target))
            continue;
        seen->changed_count++;
        seen->new_count += row_limit_minutes(&rows[i], target) == target->item->new_minutes;
        seen->old_count += row_limit_minutes(&rows[i], target) == target->item->old_minutes;
    }
    return STATUS_OK;
}

static enum status read_back(const struct change *change, bool waits_for_commit,
                             struct read_back *seen, struct error *error)
{
    struct database fresh;
    enum status status = database_open(&fresh, error);
    if (status == STATUS_OK && waits_for_commit)
        status = rows_lock(&fresh, change->targets, error);
    if (status == STATUS_OK && waits_for_commit)
        status = database_commit(&fresh, false, error);
    if (status == STATUS_OK)
        status = read_back_on(&fresh, change, seen, error);
    database_close(&fresh);
    return status;
}

static enum status commit_and_read_back(struct change *change, struct error *error)
{
    progress_note_change(true);
    /* After a commit that failed, slurmdbd may still be carrying it out. */
    bool has_failed = database_commit(&change->writer, true, error) != STATUS_OK;
    struct read_back seen;
    if (read_back(change, has_failed, &seen, error) != STATUS_OK) {
        error_prefix(error, "the change was sent, but could not be read back");
        return STATUS_UNCERTAIN;
    }
    if (change->receipt ? seen.has_receipt : seen.new_count == seen.changed_count)
        return STATUS_OK;
    if (!change->receipt && seen.old_count != seen.changed_count)
        return fail_uncertain(error, "the limits that were read back are neither the old ones nor "
                                     "the new");
    progress_note_change(false);
    return fail_lost(error);
}

/* A slurmdbd that failed one connection may have dropped the other. */
static void disconnect(struct change *change)
{
    if (change->writer.is_broken || change->witness.is_broken)
        change->writer.is_broken = change->witness.is_broken = true;
    database_close(&change->writer);
    database_close(&change->witness);
}

enum status limits_write(const struct write_request *request, struct targets targets,
                         struct error *error)
{
    struct change change = {.targets = targets};
    bool has_changes = false;
    enum status status = connect_both(&change, error);
    if (status == STATUS_OK)
        status = check_targets(&change, error);
    if (status == STATUS_OK)
        status = lock_and_read(&change, error);
    if (status == STATUS_OK)
        status = compare_and_modify(&change, request, &has_changes, error);
    if (status == STATUS_OK && has_changes) {
        status = commit_and_read_back(&change, error);
        /* Nothing is left to roll back, and a restart since must not cost a known outcome. */
        change.writer.is_broken = true;
    }
    disconnect(&change);
    return status;
}

enum status limits_read_settled(struct targets targets, struct error *error)
{
    struct change change = {.targets = targets};
    enum status status = connect_both(&change, error);
    if (status == STATUS_OK)
        status = rows_lock(&change.writer, targets, error);
    if (status == STATUS_OK)
        status = read_committed(&change, &change.found, error);
    for (size_t i = 0; status == STATUS_OK && i < targets.count; i++)
        targets.items[i].item->old_minutes = row_limit_minutes(&change.found[i], &targets.items[i]);
    disconnect(&change);
    return status;
}
