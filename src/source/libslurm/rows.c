/* Reads, locks and modifies the database rows that a write names. */
#include "source/libslurm/write.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/name_index.h"
#include "base/text.h"
#include "cluster/setting.h"
#include "source/libslurm/chosen_cluster.h"
#include "source/stored_text.h"

static const char *subject_of(const struct write_item *item)
{
    return text_or_empty(item->kind == WRITE_SETTING ? item->setting : item->tres);
}

static int by_name_and_subject(const void *left_slot, const void *right_slot)
{
    const struct target *left = left_slot;
    const struct target *right = right_slot;
    int order = strcmp(left->name, right->name);
    return order ? order : strcmp(subject_of(left->item), subject_of(right->item));
}

static enum write_step step_of(const struct write_item *item)
{
    if (item->kind == WRITE_WEIGHTS)
        return STEP_WEIGHTS;
    if (item->kind == WRITE_USAGE_RESET)
        return STEP_RESETS;
    if (item->kind == WRITE_SETTING && item->job_id)
        return STEP_JOBS;
    return write_item_sets(item, SETTING_NAME) ? STEP_NEW_QOS : STEP_ROWS;
}

struct targets targets_of(const struct write_request *request, enum write_step step,
                          struct arena *arena)
{
    struct targets targets = {arena_new(arena, request->count, sizeof(struct target)), 0};
    for (struct write_item *item = request->items; item < request->items + request->count; item++)
        if (step_of(item) == step)
            targets.items[targets.count++] =
                (struct target){.item = item, .name = holder_key_name(&item->holder, arena)};
    qsort(targets.items, targets.count, sizeof(struct target), by_name_and_subject);
    return targets;
}

bool target_is_changed(const struct target *target)
{
    const struct write_item *item = target->item;
    return item->kind == WRITE_SETTING ? !text_equal(item->old_text, item->new_text)
                                       : item->old_minutes != item->new_minutes;
}

static void add_once(struct xlist *names, struct name_index *added, const char *name)
{
    if (name_index_get(added, name) != NO_INDEX)
        return;
    name_index_put(added, name, 0);
    names_add(names, name);
}

static enum status get_associations(struct database *database, struct targets targets,
                                    struct records *records, struct error *error)
{
    slurmdb_assoc_cond_t condition = {.acct_list = names_new(), .user_list = names_new()};
    struct name_index accounts = {0};
    struct name_index users = {0};
    for (size_t i = 0; i < targets.count; i++) {
        const struct holder_key *key = &targets.items[i].item->holder;
        if (key->kind == HOLDER_QOS)
            continue;
        add_once(condition.acct_list, &accounts, key->account);
        add_once(condition.user_list, &users, key->user);
    }
    name_index_free(&accounts);
    name_index_free(&users);
    if (slurm_list_count(condition.acct_list))
        return database_associations(database, &condition,
                                     (struct association_options){.with_raw_qos = true}, records,
                                     error);
    association_condition_free(&condition);
    return STATUS_OK;
}

static enum status get_qos(struct database *database, struct targets targets,
                           struct records *records, struct error *error)
{
    slurmdb_qos_cond_t condition = {.name_list = names_new()};
    for (size_t i = 0; i < targets.count; i++)
        if (targets.items[i].item->holder.kind == HOLDER_QOS)
            names_add(condition.name_list, targets.items[i].item->holder.qos);
    if (slurm_list_count(condition.name_list))
        return database_qos(database, &condition, records, error);
    list_release(condition.name_list);
    return STATUS_OK;
}

/* A lookup key. Unlike a holder's name, it tells the account "a/b" from user b of account a. */
static const char *identity_of(const struct holder_key *key, struct arena *arena)
{
    if (key->kind == HOLDER_QOS)
        return arena_format(arena, "qos\n%s", key->qos);
    return arena_format(arena, "%s\n%s\n%s", key->account, key->user, key->partition);
}

static struct row *index_rows(struct records associations, struct records qos,
                              struct name_index *by_name, struct arena *arena)
{
    struct row *rows = arena_new(arena, associations.count + qos.count, sizeof *rows);
    int32_t count = 0;
    for (size_t i = 0; i < associations.count; i++) {
        slurmdb_assoc_rec_t *record = associations.items[i];
        struct holder_key key = association_key(record);
        rows[count] =
            (struct row){record, NULL, record->id, text_or_empty(record->grp_tres_mins), ""};
        name_index_put(by_name, identity_of(&key, arena), count++);
    }
    for (size_t i = 0; i < qos.count; i++) {
        slurmdb_qos_rec_t *record = qos.items[i];
        struct holder_key key = {.kind = HOLDER_QOS, .qos = record->name};
        rows[count] =
            (struct row){NULL, record, record->id, text_or_empty(record->grp_tres_mins), ""};
        name_index_put(by_name, identity_of(&key, arena), count++);
    }
    return rows;
}

enum status rows_read(struct database *database, struct targets targets, struct row **rows,
                      struct error *error)
{
    struct records associations = {0};
    struct records qos = {0};
    if (get_associations(database, targets, &associations, error) != STATUS_OK ||
        get_qos(database, targets, &qos, error) != STATUS_OK)
        return STATUS_FAILED;
    struct name_index by_name = {0};
    const struct row *found = index_rows(associations, qos, &by_name, &database->arena);
    *rows = arena_new(&database->arena, targets.count, sizeof **rows);
    enum status status = STATUS_OK;
    for (size_t i = 0; status == STATUS_OK && i < targets.count; i++) {
        int32_t at =
            name_index_get(&by_name, identity_of(&targets.items[i].item->holder, &database->arena));
        (*rows)[i] = at == NO_INDEX ? (struct row){.limits = "", .setting = ""} : found[at];
        if (at != NO_INDEX && targets.items[i].item->kind == WRITE_SETTING)
            status = setting_read(database, &targets.items[i], &(*rows)[i], error);
    }
    name_index_free(&by_name);
    return status;
}

enum status rows_require(struct targets targets, const struct row *rows, struct error *error)
{
    for (size_t i = 0; i < targets.count; i++)
        if (!rows[i].association && !rows[i].qos)
            return fail(error, "%s is not in Slurm's database, or is hidden from you",
                        targets.items[i].name);
    return STATUS_OK;
}

uint64_t row_limit_minutes(const struct row *row, const struct target *target)
{
    return stored_count_of(row->limits, target->tres_id, UNLIMITED);
}

bool row_has_old_value(const struct row *row, const struct target *target)
{
    const struct write_item *item = target->item;
    return item->kind == WRITE_SETTING ? text_equal(row->setting, item->old_text)
                                       : row_limit_minutes(row, target) == item->old_minutes;
}

bool row_has_new_value(const struct row *row, const struct target *target)
{
    const struct write_item *item = target->item;
    return item->kind == WRITE_SETTING ? text_equal(row->setting, item->new_text)
                                       : row_limit_minutes(row, target) == item->new_minutes;
}

/* One modify of one row. */
struct row_change {
    const struct target *row;
    char *limits;            /* NULL leaves them */
    struct targets settings; /* the row's targets, of which the changed settings are sent */
};

static bool changes_setting(const struct target *target)
{
    return target->item->kind == WRITE_SETTING && target_is_changed(target);
}

static struct xlist *modify_association(struct database *database, struct row_change wanted,
                                        int *slurm_errno)
{
    const struct holder_key *key = &wanted.row->item->holder;
    /* Without these lists Slurm would match every cluster, and all of a user's partition rows. */
    slurmdb_assoc_cond_t condition = {
        .cluster_list = names_of_one(chosen_cluster_name()),
        .acct_list = names_of_one(key->account),
    };
    if (key->kind == HOLDER_USER) {
        condition.user_list = names_of_one(key->user);
        condition.partition_list = names_of_one(key->partition);
    }
    slurmdb_assoc_rec_t change;
    slurmdb_init_assoc_rec(&change, false);
    change.grp_tres_mins = wanted.limits;
    for (size_t i = 0; i < wanted.settings.count; i++)
        if (changes_setting(&wanted.settings.items[i]))
            setting_put_in_association(&wanted.settings.items[i], &change);
    database_begin();
    struct xlist *changed = slurmdb_associations_modify(database->connection, &condition, &change);
    *slurm_errno = errno;
    association_condition_free(&condition);
    list_release(change.qos_list);
    return changed;
}

static struct xlist *modify_qos(struct database *database, struct row_change wanted,
                                int *slurm_errno)
{
    slurmdb_qos_cond_t condition = {.name_list = names_of_one(wanted.row->item->holder.qos)};
    slurmdb_qos_rec_t change;
    slurmdb_init_qos_rec(&change, false, NO_VAL);
    change.grp_tres_mins = wanted.limits;
    for (size_t i = 0; i < wanted.settings.count; i++)
        if (changes_setting(&wanted.settings.items[i]))
            setting_put_in_qos(&wanted.settings.items[i], &change);
    database_begin();
    struct xlist *changed = slurmdb_qos_modify(database->connection, &condition, &change);
    *slurm_errno = errno;
    list_release(condition.name_list);
    return changed;
}

static const char *who_may_change(const struct holder_key *key)
{
    if (key->kind == HOLDER_QOS)
        return "only an administrator may change a QOS";
    if (key->kind == HOLDER_USER)
        return "that takes an operator, an administrator or a coordinator of the account";
    return "that takes an operator, an administrator or a coordinator of an account above it";
}

static enum status explain_refusal(const struct target *target, int slurm_errno,
                                   struct error *error)
{
    const char *fix = who_may_change(&target->item->holder);
    if (slurm_errno == ESLURM_ACCESS_DENIED)
        return fail(error, "Slurm denied you permission to change %s: %s%s", target->name, fix,
                    target->item->holder.kind == HOLDER_QOS
                        ? ""
                        : " (unless slurmdbd.conf has DisableCoordDBD)");
    if (slurm_errno == COMPAT_COORDINATOR_MAY_NOT_RAISE)
        return fail(error,
                    "Slurm denied you permission to raise %s: this release lets a coordinator "
                    "only set or lower a limit, so ask an operator or an administrator",
                    target->name);
    /* Slurm gives these to a plain user changing her own row, and to a deadlock's victim. */
    if (slurm_errno == SLURM_NO_CHANGE_IN_DATA || slurm_errno == SLURM_SUCCESS ||
        slurm_errno == EINTR)
        return fail(error,
                    "Slurm did not take the change to %s: another writer was in the way, or you "
                    "lack permission (%s)",
                    target->name, fix);
    describe_slurm_error(DAEMON_SLURMDBD, slurm_errno, error);
    return fail_within(error, "%s", target->name);
}

/*
 * Exactly one row must match. With none, Slurm has silently rolled back the transaction. For a
 * setting it also lists the rows that inherit it, but the lock has shown that only one matches.
 */
static enum status modify(struct database *database, struct row_change wanted, struct error *error)
{
    const struct target *target = wanted.row;
    const struct holder_key *key = &target->item->holder;
    int slurm_errno;
    struct xlist *changed = key->kind == HOLDER_QOS
                                ? modify_qos(database, wanted, &slurm_errno)
                                : modify_association(database, wanted, &slurm_errno);
    int count = changed ? slurm_list_count(changed) : 0;
    list_release(changed);
    if (slurm_errno == COMPAT_DEFAULT_QOS_LOST)
        return fail(error, "a user or an account under %s would lose its default QOS",
                    target->name);
    if (count == 1 || (count > 1 && wanted.settings.count > 0))
        return STATUS_OK;
    if (count > 1)
        return fail(error, "%s matches %d rows of Slurm's database", target->name, count);
    database->is_broken = true;
    return explain_refusal(target, slurm_errno, error);
}

enum status rows_lock(struct database *database, struct targets targets, struct error *error)
{
    /* Merging an empty text changes nothing, but takes the row's lock. */
    for (size_t i = 0; i < targets.count; i++)
        if (modify(database, (struct row_change){&targets.items[i], (char[]){""}, {0}}, error) !=
            STATUS_OK)
            return STATUS_FAILED;
    return STATUS_OK;
}

enum status row_modify(struct database *database, struct targets of_row, struct error *error)
{
    struct buffer limits = {0};
    struct targets settings = {0};
    for (size_t i = 0; i < of_row.count; i++) {
        const struct target *target = &of_row.items[i];
        if (changes_setting(target))
            settings = of_row;
        /* UNLIMITED is sent as its digits: from 25.11 on, -1 would subtract a minute. */
        if (target->item->kind == WRITE_LIMIT && target_is_changed(target))
            buffer_format(&limits, "%s%" PRIu32 "=%" PRIu64, limits.length ? "," : "",
                          target->tres_id, target->item->new_minutes);
    }
    const enum status status =
        limits.length || settings.count
            ? modify(database, (struct row_change){of_row.items, limits.bytes, settings}, error)
            : STATUS_OK;
    buffer_free(&limits);
    return status;
}
