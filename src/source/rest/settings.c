/* Associations' QOS lists and time limits. /shares lacks them, so they come from the database. */
#include "cluster/slurm_json.h"
#include "source/rest/fault.h"
#include "source/rest/rest_source.h"
#include "source/rest/stored_row.h"

/* slurmdbd's cost grows faster than the rows: 0.2 s for 1,200 of them, and 19 s for 60,000. */
#define MOST_ASSOCIATIONS 2000
#define MOST_ACCOUNT_LIST_BYTES 2000

void take_settings(struct snapshot *snapshot, struct holder *holder, const cJSON *row)
{
    struct arena *arena = &snapshot->arena;

    holder->settings = (struct holder_settings){
        .max_jobs = read_limit(row, "max.jobs.per.count", UNLIMITED),
        .is_default_account = cJSON_IsTrue(slurm_json_at(row, "is_default")),
        .default_qos = read_text(snapshot, row, "default.qos"),
        .allowed_qos = slurm_json_list(row, "qos", arena),
        .max_wall_minutes = read_limit(row, "max.jobs.per.wall_clock", UNLIMITED),
        .max_job_minutes = slurm_json_tres_list(row, "max.tres.minutes.per.job", arena),
        .max_running_minutes = slurm_json_tres_list(row, "max.tres.group.active", arena),
    };
}

static enum status take_row(void *context, const char *key, const cJSON *row, struct error *error)
{
    struct snapshot *snapshot = ((struct reading *)context)->snapshot;
    const struct holder_key found = stored_row_association_key(row);
    struct arena scratch = {0};
    const struct holder *holder = snapshot_find_holder(snapshot, holder_key_name(&found, &scratch));

    (void)key;
    (void)error;
    if (holder && holder->key.kind == found.kind && holder->settings.are_unknown)
        take_settings(snapshot, &snapshot->holders[snapshot_position(snapshot, holder)], row);
    arena_free(&scratch);
    return STATUS_OK;
}

static bool is_asked_for(const struct read_request *request, const struct viewer *viewer,
                         const struct holder_key *key)
{
    if (key->kind == HOLDER_ACCOUNT)
        return request->users_of_accounts &&
               text_list_has(request->users_of_accounts, key->account);
    return key->kind == HOLDER_USER && request->users &&
           (text_list_has(request->users, key->user) || text_equal(viewer->user, key->user));
}

/* The accounts of the rows that the request names, and those above them. */
static void list_accounts(const struct read_request *request, const struct snapshot *snapshot,
                          struct buffer *names)
{
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];

        if (!is_asked_for(request, &snapshot->viewer, &holder->key))
            continue;
        for (; holder && names->length < MOST_ACCOUNT_LIST_BYTES;
             holder = snapshot_parent(snapshot, holder))
            buffer_list_once(names, holder->key.account);
    }
}

static enum status read_accounts(struct api *api, const char *accounts, struct snapshot *snapshot,
                                 struct error *error)
{
    struct buffer path = {0};

    api_add_parameter(&path, "associations?cluster=", api->cluster);
    if (*accounts)
        api_add_parameter(&path, "&account=", accounts);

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

enum status read_settings(struct api *api, const struct read_request *request,
                          struct snapshot *snapshot, struct error *error)
{
    size_t count = 0;

    for (size_t i = 0; i < snapshot->holder_count; i++)
        count += snapshot->holders[i].settings.are_unknown;
    if (count == 0)
        return STATUS_OK;
    snapshot_finish(snapshot);
    if (count <= MOST_ASSOCIATIONS)
        return read_accounts(api, "", snapshot, error);

    struct buffer accounts = {0};

    list_accounts(request, snapshot, &accounts);

    const enum status status =
        accounts.length > 0 ? read_accounts(api, accounts.bytes, snapshot, error) : STATUS_OK;

    buffer_free(&accounts);
    return status;
}
