#include "source/libslurm/database.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "source/libslurm/chosen_cluster.h"
#include "source/stored_text.h"

void database_begin(void)
{
    progress_await(DAEMON_SLURMDBD);
    errno = SLURM_SUCCESS;
}

enum status database_open(struct database *database, struct error *error)
{
    *database = (struct database){.is_broken = true};
    if (!strstr(text_or_empty(slurm_conf.accounting_storage_type), "slurmdbd"))
        return fail(error, "this cluster has no accounting database: slurm.conf needs "
                           "AccountingStorageType=accounting_storage/slurmdbd");
    database_begin();
    /* The handle is not NULL after a failure. */
    database->connection = slurmdb_connection_get(NULL);
    if (!database->connection || errno != SLURM_SUCCESS)
        return fail_slurm(error, DAEMON_SLURMDBD, errno);
    database->is_broken = false;
    tcp_no_delay(slurm_conf.accounting_storage_port);
    return STATUS_OK;
}

struct xlist *database_keep_reply(struct database *database)
{
    return database->replies[--database->reply_count];
}

void database_forget_replies(struct database *database)
{
    while (database->reply_count)
        list_release(database->replies[--database->reply_count]);
}

void database_close(struct database *database)
{
    database_begin();
    /* Closing a broken connection would crash. slurmdbd rolls back when this process exits. */
    if (database->connection && !database->is_broken)
        slurmdb_connection_close(&database->connection);
    database_forget_replies(database);
    free((void *)database->replies);
    arena_free(&database->arena);
    *database = (struct database){0};
}

enum status database_take(struct database *database, struct xlist *reply, int slurm_errno,
                          struct records *records, struct error *error)
{
    *records = records_of(reply, &database->arena);
    if (reply) {
        *APPEND(database->replies, database->reply_count) = reply;
        return STATUS_OK;
    }
    database->is_broken = true;
    return fail_slurm(error, DAEMON_SLURMDBD, slurm_errno);
}

enum status database_commit(struct database *database, bool keeps_changes, struct error *error)
{
    database_begin();
    if (keeps_changes)
        progress_await(DAEMON_BOTH);
    int slurm_errno = slurmdb_connection_commit(database->connection, keeps_changes);
    if (slurm_errno == SLURM_SUCCESS)
        return STATUS_OK;
    database->is_broken = true;
    return fail_slurm(error, DAEMON_SLURMDBD, slurm_errno == SLURM_ERROR ? errno : slurm_errno);
}

void association_condition_free(slurmdb_assoc_cond_t *condition)
{
    list_release(condition->acct_list);
    list_release(condition->cluster_list);
    list_release(condition->id_list);
    list_release(condition->partition_list);
    list_release(condition->user_list);
}

enum status database_associations(struct database *database, slurmdb_assoc_cond_t *condition,
                                  struct association_options options, struct records *records,
                                  struct error *error)
{
    if (!condition->cluster_list)
        condition->cluster_list = names_of_one(chosen_cluster_name());
    compat_set_options(condition, options);
    database_begin();
    struct xlist *reply = slurmdb_associations_get(database->connection, condition);
    int slurm_errno = errno;
    association_condition_free(condition);
    return database_take(database, reply, slurm_errno, records, error);
}

enum status database_qos(struct database *database, slurmdb_qos_cond_t *condition,
                         struct records *records, struct error *error)
{
    database_begin();
    struct xlist *reply = slurmdb_qos_get(database->connection, condition);
    int slurm_errno = errno;
    list_release(condition->name_list);
    return database_take(database, reply, slurm_errno, records, error);
}

enum status database_clusters(struct database *database, struct records *records,
                              struct error *error)
{
    slurmdb_cluster_cond_t condition;
    slurmdb_init_cluster_cond(&condition, false);
    database_begin();
    struct xlist *reply = slurmdb_clusters_get(database->connection, &condition);
    return database_take(database, reply, errno, records, error);
}

enum status database_load_qos(struct database *database, struct error *error)
{
    if (database->qos.capacity > 0)
        return STATUS_OK;
    slurmdb_qos_cond_t condition = {0};
    compat_with_deleted_qos(&condition);
    struct records records;
    if (database_qos(database, &condition, &records, error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; i < records.count; i++) {
        const slurmdb_qos_rec_t *record = records.items[i];
        id_names_put(&database->qos, record->id, arena_text(&database->arena, record->name),
                     &database->arena);
    }
    return STATUS_OK;
}

enum status database_transactions(struct database *database, slurmdb_txn_cond_t *condition,
                                  struct records *records, struct error *error)
{
    database_begin();
    struct xlist *reply = slurmdb_txn_get(database->connection, condition);
    int slurm_errno = errno;
    list_release(condition->id_list);
    list_release(condition->action_list);
    return database_take(database, reply, slurm_errno, records, error);
}

struct holder_key association_key(const slurmdb_assoc_rec_t *record)
{
    return (struct holder_key){
        .kind = text_or_empty(record->user)[0] ? HOLDER_USER : HOLDER_ACCOUNT,
        .account = text_or_empty(record->acct),
        .user = text_or_empty(record->user),
        .partition = text_or_empty(record->partition),
        .qos = "",
    };
}

enum status database_load_tres(struct database *database, struct error *error)
{
    slurmdb_tres_cond_t condition;
    slurmdb_init_tres_cond(&condition, false);
    condition.with_deleted = 1;
    database_begin();
    struct xlist *reply = slurmdb_tres_get(database->connection, &condition);
    struct records records;
    if (database_take(database, reply, errno, &records, error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; i < records.count; i++) {
        const slurmdb_tres_rec_t *record = records.items[i];
        const char *name = text_or_empty(record->name);
        id_names_put(
            &database->tres, record->id,
            arena_format(&database->arena, "%s%s%s", record->type, name[0] ? "/" : "", name),
            &database->arena);
    }
    return STATUS_OK;
}

struct tres_list database_tres_list(const struct database *database, const char *stored,
                                    struct arena *arena)
{
    struct stored_count count;
    size_t room = 0;
    for (const char *rest = stored; stored_next_count(&rest, &count);)
        room++;
    struct tres_count *items = arena_new(arena, room, sizeof *items);
    struct tres_list list = {items, 0};
    for (const char *rest = stored; stored_next_count(&rest, &count);) {
        const char *name = id_names_get(database->tres, count.id);
        if (name)
            items[list.count++] = (struct tres_count){arena_text(arena, name), count.count};
    }
    return list;
}
