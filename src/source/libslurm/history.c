/* Past usage, from the database's roll-ups. */
#include "source/convert.h"
#include "source/libslurm/database.h"

/* An account's row has a record for each of its descendants in each period. */
static void add_samples(const struct database *database, const slurmdb_assoc_rec_t *association,
                        struct usage_history *history)
{
    struct arena scratch = {0};
    struct records records = records_of(association->accounting_list, &scratch);
    struct holder_key key = association_key(association);
    const char *holder = records.count ? holder_key_name(&key, &history->arena) : "";
    const size_t first = history->count;
    for (size_t i = 0; i < records.count; i++) {
        const slurmdb_accounting_rec_t *record = records.items[i];
        const char *tres = id_names_get(database->tres, record->tres_rec.id);
        if (tres)
            *APPEND(history->samples, history->count) =
                (struct usage_sample){holder, tres, record->period_start, record->alloc_secs};
    }
    samples_merge(history, first);
    arena_free(&scratch);
}

/* Deleted accounts get a second query, since asking for parents slows every row of the first. */
static enum status add_removed(struct database *database, struct records records, bool wants_users,
                               struct usage_history *history, struct error *error)
{
    struct xlist *accounts = names_new();
    for (size_t i = 0; i < records.count; i++) {
        const slurmdb_assoc_rec_t *record = records.items[i];
        const struct holder_key key = association_key(record);
        if ((record->flags & ASSOC_FLAG_DELETED) && key.kind == HOLDER_ACCOUNT)
            names_add(accounts, key.account);
        else if ((record->flags & ASSOC_FLAG_DELETED) && wants_users)
            usage_history_add_removed(history, &key, "");
    }
    if (slurm_list_count(accounts) == 0) {
        list_release(accounts);
        return STATUS_OK;
    }
    slurmdb_assoc_cond_t condition = {.acct_list = accounts, .user_list = names_of_one("")};
    const struct association_options options = {.with_deleted = true, .with_parent = true};
    if (database_associations(database, &condition, options, &records, error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; i < records.count; i++) {
        const slurmdb_assoc_rec_t *record = records.items[i];
        const struct holder_key key = association_key(record);
        usage_history_add_removed(history, &key, text_or_empty(record->parent_acct));
    }
    return STATUS_OK;
}

static enum status query(struct database *database, const struct history_request *request,
                         struct usage_history *history, struct error *error)
{
    slurmdb_assoc_cond_t condition = {
        .acct_list = names_new(),
        /* Slurm takes 0 for "yesterday". */
        .usage_start = request->starts > 0 ? request->starts : 1,
        .usage_end = request->ends,
    };
    names_add_all(condition.acct_list, request->accounts);
    struct association_options options = {
        .with_usage = true,
        .with_deleted = true,
        .with_sub_accounts = slurm_list_count(condition.acct_list) > 0,
    };
    /* With sub-accounts Slurm applies a list of users to the wrong side of its join. */
    if (!request->wants_users && !options.with_sub_accounts)
        condition.user_list = names_of_one("");
    struct records records;
    if (database_associations(database, &condition, options, &records, error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; i < records.count; i++)
        if (request->wants_users || association_key(records.items[i]).kind == HOLDER_ACCOUNT)
            add_samples(database, records.items[i], history);
    return add_removed(database, records, request->wants_users, history, error);
}

enum status libslurm_history(struct source *source, const struct history_request *request,
                             struct usage_history *history, struct error *error)
{
    (void)source;
    if (request->ends <= request->starts)
        return STATUS_OK;
    struct database database;
    enum status status = database_open(&database, error);
    if (status == STATUS_OK)
        status = database_load_tres(&database, error);
    if (status == STATUS_OK)
        status = query(&database, request, history, error);
    database_close(&database);
    return status;
}
