/*
 * Under PrivateData=usage the controller leaves out the accounts above a person's own rows. Their
 * place in the tree comes from those rows' lineage or, before Slurm 23.11, from the database.
 */
#include <string.h>

#include "base/clock.h"
#include "cluster/schema.h"
#include "source/convert.h"
#include "source/libslurm/database.h"
#include "source/libslurm/reader.h"
#include "source/worker/call.h"
#include "source/worker/wire.h"

/* Reads must keep working while slurmdbd is down, so it is asked rarely, with a short time-out. */
#define CACHE_MS 600000
#define TIMEOUT_SECONDS 3
#define MAX_TREE_DEPTH 64

static void add_from_lineages(struct snapshot *snapshot, const char *lineages)
{
    struct buffer copy = {0};
    buffer_add_text(&copy, lineages);
    char *lines = NULL;
    for (char *line = strtok_r(copy.bytes, "\n", &lines); line; line = strtok_r(NULL, "\n", &lines))
        hidden_add_lineage(snapshot, line);
    buffer_free(&copy);
}

static bool lacks_parent(const struct holder *holder)
{
    return holder->key.kind == HOLDER_ACCOUNT && holder->usage == KNOWLEDGE_HIDDEN &&
           !holder->parent_account[0] && !holder_is_root(holder);
}

/* Sends the accounts named, and replaces the names with those of their parents. */
static enum status send_tree_level(struct database *database, struct wire_writer *writer,
                                   struct xlist **accounts, struct error *error)
{
    slurmdb_assoc_cond_t condition = {.acct_list = *accounts, .user_list = names_of_one("")};
    struct records records;
    *accounts = names_new();
    if (database_associations(database, &condition,
                              (struct association_options){.with_parent = true}, &records,
                              error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; i < records.count; i++) {
        const slurmdb_assoc_rec_t *record = records.items[i];
        struct holder row = {.key.account = record->acct, .parent_account = record->parent_acct};
        wire_add(writer, &row);
        names_add_all(*accounts, record->parent_acct);
    }
    return STATUS_OK;
}

struct query {
    const struct snapshot *snapshot;
    struct snapshot *answer;
};

static enum status send_ancestry(const struct channel *channel, void *context, struct error *error)
{
    const struct snapshot *snapshot = ((struct query *)context)->snapshot;
    struct xlist *accounts = names_new();
    for (size_t i = 0; i < snapshot->holder_count; i++)
        if (lacks_parent(&snapshot->holders[i]))
            names_add(accounts, snapshot->holders[i].name);
    struct wire_writer writer = {.channel = channel, .type = FRAME_HOLDERS};
    struct database database;
    enum status status = database_open(&database, error);
    for (int depth = 0; status == STATUS_OK && depth < MAX_TREE_DEPTH && slurm_list_count(accounts);
         depth++)
        status = send_tree_level(&database, &writer, &accounts, error);
    wire_finish(&writer);
    database_close(&database);
    list_release(accounts);
    return status;
}

static enum status take_ancestry(struct frame *frame, void *context, struct error *error)
{
    (void)error;
    wire_receive_snapshot(frame, &((struct query *)context)->answer);
    return STATUS_OK;
}

/* If the database does not answer, the accounts stay at the top of the tree. */
static void add_from_database(struct cached_part *known, struct snapshot *snapshot)
{
    if (!known->rows || clock_monotonic_ms() - known->loaded_ms >= CACHE_MS) {
        struct query query = {snapshot, snapshot_new()};
        struct call call = {send_ancestry, take_ancestry, &query, TIMEOUT_SECONDS, false, NULL};
        struct error unused;
        (void)call_run(&call, &unused);
        snapshot_release(known->rows);
        *known = (struct cached_part){.rows = query.answer, .loaded_ms = clock_monotonic_ms()};
    }
    for (size_t i = 0; i < known->rows->holder_count; i++) {
        const struct holder *row = &known->rows->holders[i];
        hidden_add_account(snapshot, row->key.account, row->parent_account);
    }
}

void hidden_accounts_place(struct cached_part *known, const char *lineages,
                           struct snapshot *snapshot)
{
    bool is_needed = false;
    for (size_t i = 0; i < snapshot->holder_count && !is_needed; i++)
        is_needed = lacks_parent(&snapshot->holders[i]);
    if (!is_needed)
        return;
    if (lineages[0])
        add_from_lineages(snapshot, lineages);
    else
        add_from_database(known, snapshot);
    snapshot_finish(snapshot);
}
