/* api_connect: finds the API version to use, and the cluster's name. */
#include <stdlib.h>

#include "cluster/slurm_json.h"
#include "source/rest/api.h"
#include "source/rest/fault.h"

/* Slurm adds a version with each release, so this reaches years ahead. */
#define UNKNOWN_VERSIONS_TRIED 12

static void set_text(char **text, const char *value)
{
    free(*text);
    *text = memory_copy_text(value);
}

static enum status take_cluster(void *context, const char *key, const cJSON *row,
                                struct error *error)
{
    struct api *api = context;
    const char *name = slurm_json_text(row, slurm_json_at(row, "job_id") ? "cluster" : "name");

    (void)key;
    (void)error;
    set_text(&api->cluster, name);
    return STATUS_OK;
}

/* Replies before v0.0.40 do not name the cluster, and a database may serve several. */
static enum status find_cluster(struct api *api, struct error *error)
{
    struct api_request request = {
        .service = SERVICE_DATABASE,
        .path = "clusters",
        .rows = "clusters",
        .visit = take_cluster,
        .context = api,
    };
    struct api_reply reply;

    if (api_send(api, &request, &reply, error) != STATUS_OK)
        return STATUS_FAILED;
    cJSON_Delete(reply.document);
    if (reply.row_count != 1) {
        set_text(&api->cluster, "");
        request.service = SERVICE_CONTROLLER;
        request.path = request.rows = "jobs";
        if (api_send(api, &request, NULL, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    if (api->cluster[0] == '\0' && api->settings.url_is_of_cluster)
        set_text(&api->cluster, api->settings.cluster);
    if (api->cluster[0] == '\0')
        return fail(error,
                    "slurmrestd v0.0.%d names its cluster only in jobs, there are none, and the "
                    "database has %zu clusters; give its url in [rest NAME], or use --source "
                    "libslurm",
                    api->version, reply.row_count);
    return STATUS_OK;
}

static enum status check_cluster(const struct api *api, struct error *error)
{
    const char *wanted = api->settings.cluster;
    if (!wanted || text_equal_caseless(wanted, api->cluster))
        return STATUS_OK;
    return fail(error, "%s serves the cluster %s, not %s; give the right url in [rest %s]",
                api->settings.url, api->cluster, wanted, wanted);
}

/* Asks for partitions, not for a ping: that succeeds with a dead controller or a bad token. */
static enum status try_version(struct api *api, int version, bool *is_offered, struct error *error)
{
    const struct api_request request = {.path = "partitions", .rows = "partitions"};
    struct api_reply reply;

    api->version = version;
    api->dialect = dialect_of(version);

    enum status status = api_send(api, &request, &reply, error);
    *is_offered = reply.status != HTTP_NOT_FOUND;
    if (status != STATUS_OK)
        return status;

    const cJSON *facts = slurm_json_at(reply.document, api->dialect->slurm_facts);
    set_text(&api->release, slurm_json_text(facts, "release"));
    set_text(&api->cluster, slurm_json_text(facts, "cluster"));
    cJSON_Delete(reply.document);
    if (api->cluster[0] == '\0' && find_cluster(api, error) != STATUS_OK)
        return STATUS_FAILED;
    return check_cluster(api, error);
}

enum status api_connect(struct api *api, struct error *error)
{
    const int known_count = DIALECT_NEWEST - DIALECT_OLDEST + 1;

    if (api->is_connected)
        return STATUS_OK;
    /* The known versions from the newest down, then unknown ones from the nearest up. */
    for (int i = 0; i < known_count + UNKNOWN_VERSIONS_TRIED; i++) {
        int version = i < known_count ? DIALECT_NEWEST - i : DIALECT_OLDEST + i;
        bool is_offered;
        enum status status = try_version(api, version, &is_offered, error);

        if (is_offered) {
            api->is_connected = status == STATUS_OK;
            return status;
        }
    }
    return fail(error,
                "%s offers no version of slurmrestd's API from v0.0.%d on; check the URL, and that "
                "Slurm is 22.05 or later",
                api->settings.url, DIALECT_OLDEST);
}
