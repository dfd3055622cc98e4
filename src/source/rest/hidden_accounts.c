/*
 * Under PrivateData=usage the shares leave out the accounts above a person's own rows, any of
 * which may be what blocks her. The database's lineage of those rows names them.
 */
#include <stdlib.h>
#include <string.h>

#include "cluster/slurm_json.h"
#include "source/rest/read.h"

/* A lineage is "/science/chem/", or for a user "/science/chem/0-ana/". */
static enum status take_lineage(void *context, const char *key, const cJSON *row,
                                struct error *error)
{
    struct snapshot *snapshot = ((struct reading *)context)->snapshot;
    char *lineage = memory_copy_text(slurm_json_text(row, "lineage"));
    const char *parent = "root";
    char *rest = NULL;

    (void)key;
    (void)error;
    for (char *name = strtok_r(lineage, "/", &rest); name != NULL && !text_starts_with(name, "0-");
         name = strtok_r(NULL, "/", &rest)) {
        const struct holder *present = snapshot_find_holder(snapshot, name);

        if (present == NULL || present->usage == KNOWLEDGE_HIDDEN) {
            struct holder *holder = snapshot_add_holder(snapshot, HOLDER_ACCOUNT);

            holder->key.account = arena_text(&snapshot->arena, name);
            holder->parent_account = arena_text(&snapshot->arena, parent);
            holder->limits = holder->usage = KNOWLEDGE_HIDDEN;
        }
        parent = name;
    }
    free(lineage);
    return STATUS_OK;
}

static bool has_root(const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder_key *key = &snapshot->holders[i].key;

        if (key->kind == HOLDER_ACCOUNT && text_equal(key->account, "root"))
            return true;
    }
    return false;
}

void read_hidden_accounts(struct api *api, struct snapshot *snapshot)
{
    struct buffer accounts = {0};
    struct buffer path = {0};
    struct error ignored;

    if (has_root(snapshot))
        return;
    snapshot_finish(snapshot);
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        if (snapshot->holders[i].usage == KNOWLEDGE_HIDDEN) {
            buffer_separate(&accounts, ",");
            buffer_add_text(&accounts, snapshot->holders[i].key.account);
        }
    }
    api_add_parameter(&path, "associations?cluster=", api->cluster);
    api_add_parameter(&path, "&account=", buffer_text(&accounts));
    if (accounts.length > 0)
        read_rows(api, SERVICE_DATABASE, path.bytes, "associations", take_lineage, snapshot,
                  &ignored);
    buffer_free(&accounts);
    buffer_free(&path);
}
