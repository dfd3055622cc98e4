/* Which QOS an association may use. The shares do not say, so the database is asked as well. */
#include "cluster/slurm_json.h"
#include "source/rest/fault.h"
#include "source/rest/read.h"
#include "source/rest/stored_row.h"

/* slurmdbd's cost grows faster than the rows: 0.2 s for 1,200 of them, and 19 s for 60,000. */
#define MOST_ASSOCIATIONS 2000

void take_allowed_qos(struct snapshot *snapshot, struct holder *holder, const cJSON *row)
{
    holder->default_qos = read_text(snapshot, row, "default.qos");
    holder->allowed_qos = slurm_json_list(row, "qos", &snapshot->arena);
}

static bool lacks_allowed_qos(const struct holder *holder)
{
    return holder->key.kind != HOLDER_QOS && holder->limits == KNOWLEDGE_KNOWN &&
           holder->allowed_qos[0] == '\0';
}

static enum status take_row(void *context, const char *key, const cJSON *row, struct error *error)
{
    struct snapshot *snapshot = ((struct reading *)context)->snapshot;
    const struct holder_key found = stored_row_association_key(row);
    struct arena scratch = {0};
    const struct holder *holder = snapshot_find_holder(snapshot, holder_key_name(&found, &scratch));

    (void)key;
    (void)error;
    if (holder && holder->key.kind == found.kind && lacks_allowed_qos(holder))
        take_allowed_qos(snapshot, &snapshot->holders[snapshot_position(snapshot, holder)], row);
    arena_free(&scratch);
    return STATUS_OK;
}

enum status read_allowed_qos(struct api *api, struct snapshot *snapshot, struct error *error)
{
    struct buffer path = {0};
    size_t count = 0;

    for (size_t i = 0; i < snapshot->holder_count; i++)
        count += lacks_allowed_qos(&snapshot->holders[i]);
    if (!api_has(api, API_SHARES) || count == 0 || count > MOST_ASSOCIATIONS)
        return STATUS_OK;
    snapshot_finish(snapshot);
    api_add_parameter(&path, "associations?cluster=", api->cluster);

    struct reading reading = {api, snapshot};
    const struct api_request request = {
        .service = SERVICE_DATABASE,
        .path = path.bytes,
        .rows = "associations",
        .visit = take_row,
        .context = &reading,
    };
    struct api_reply reply;
    enum status status = api_send(api, &request, &reply, error);

    cJSON_Delete(reply.document);
    buffer_free(&path);
    return reply.status == HTTP_NOT_FOUND ? STATUS_OK : status;
}
