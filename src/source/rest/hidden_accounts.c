/*
 * Under PrivateData=usage the shares leave out the accounts above a person's own rows, any of
 * which may be what blocks her. The database's lineage of those rows names them.
 */
#include "cluster/slurm_json.h"
#include "source/hidden.h"
#include "source/rest/read.h"

static enum status take_lineage(void *context, const char *key, const cJSON *row,
                                struct error *error)
{
    (void)key;
    (void)error;
    hidden_add_lineage(((struct reading *)context)->snapshot, slurm_json_text(row, "lineage"));
    return STATUS_OK;
}

bool shows_whole_tree(const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        if (holder_is_root(&snapshot->holders[i]) &&
            snapshot->holders[i].limits != KNOWLEDGE_HIDDEN)
            return true;
    }
    return false;
}

void read_hidden_accounts(struct api *api, struct snapshot *snapshot)
{
    struct buffer accounts = {0};
    struct buffer path = {0};
    struct error ignored;

    if (shows_whole_tree(snapshot))
        return;
    snapshot_finish(snapshot);
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *parent = snapshot_parent(snapshot, &snapshot->holders[i]);

        /* The database may hide the hidden account too, but not the row below it. */
        if (parent && parent->usage == KNOWLEDGE_HIDDEN) {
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
