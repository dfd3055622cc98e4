#include "source/rest/rest.h"

#include <stdlib.h>
#include <strings.h>

#include "base/clock.h"
#include "http/client.h"
#include "source/rest/rest_source.h"

struct api *rest_api(struct source *source)
{
    return &((struct rest_source *)source)->api;
}

static enum status rest_prepare(struct source *source, struct error *error)
{
    return api_connect(rest_api(source), error);
}

enum status rest_source_begin(struct rest_source *rest, struct snapshot **snapshot,
                              struct error *error)
{
    struct api *api = &rest->api;

    if (api_connect(api, error) != STATUS_OK)
        return STATUS_FAILED;

    struct snapshot *begun = snapshot_new();
    begun->cluster.name = arena_text(&begun->arena, api->cluster);
    begun->cluster.needs_naming = api->settings.cluster != NULL;
    begun->cluster.release = arena_text(&begun->arena, api->release);
    begun->cluster.source = arena_format(&begun->arena, "slurmrestd v0.0.%d", api->version);
    begun->cluster.taken_at = begun->cluster.users_taken_at = clock_now();
    begun->cluster.parts = PART_PARTITIONS;
    if (read_partitions(api, begun, error) != STATUS_OK) {
        snapshot_release(begun);
        return STATUS_FAILED;
    }
    *snapshot = begun;
    return STATUS_OK;
}

enum status rest_source_fill(struct rest_source *rest, uint32_t parts, struct snapshot *snapshot,
                             struct error *error)
{
    struct api *api = &rest->api;
    enum status status = STATUS_OK;

    /* Small requests first, so that a failure does not waste a large one. */
    if (parts & PART_VIEWER)
        status = read_viewer(api, snapshot, error);
    if (status == STATUS_OK && (parts & PART_POLICY))
        status = read_policy(api, snapshot, error);
    if (status == STATUS_OK && (parts & PART_NODES) &&
        read_nodes(api, snapshot, error) != STATUS_OK) {
        status = parts & PART_JOBS ? STATUS_OK : STATUS_FAILED;
        parts &= ~(uint32_t)PART_NODES;
        snapshot->node_count = 0;
    }
    if (status == STATUS_OK && (parts & PART_JOBS))
        status = read_jobs(api, &rest->job_cache, snapshot, error);
    if (status == STATUS_OK && (parts & HOLDER_PARTS)) {
        status = read_associations(api, snapshot, error);
        parts |= HOLDER_PARTS;
    }
    if (status == STATUS_OK && snapshot->cluster.tres_names[0] == '\0')
        status = read_tres_names(api, snapshot, error);
    snapshot->cluster.parts |= parts;
    return status;
}

static const char *missing_data(const struct api *api)
{
    if (!api_has(api, API_SHARES))
        return "usage, QOS limits or policy";
    if (!api_has(api, API_QOS_LIMITS))
        return "QOS limits, QOS usage or policy";
    return api_has(api, API_CONFIGURATION) ? "QOS usage" : "QOS usage or policy";
}

enum status rest_source_fill_alone(struct rest_source *rest, const struct read_request *request,
                                   struct snapshot *snapshot, struct error *error)
{
    if ((request->parts & HOLDER_PARTS) && read_qos(&rest->api, snapshot, error) != STATUS_OK)
        return STATUS_FAILED;
    if (rest_source_fill(rest, request->parts, snapshot, error) != STATUS_OK ||
        read_settings(&rest->api, request, snapshot, error) != STATUS_OK)
        return STATUS_FAILED;
    infer_privacy(snapshot);
    snapshot->cluster.writes_by_row = true;

    const char *other = snapshot->cluster.unknown_reason;
    snapshot->cluster.unknown_reason =
        arena_format(&snapshot->arena, "%s%sslurmrestd v0.0.%d does not give %s", other,
                     other[0] != '\0' ? "; " : "", rest->api.version, missing_data(&rest->api));
    return STATUS_OK;
}

static enum status rest_read(struct source *source, const struct read_request *request,
                             struct snapshot **snapshot, struct error *error)
{
    struct rest_source *rest = (struct rest_source *)source;
    struct snapshot *read;

    if (request->other_cluster)
        return fail(error, "slurmrestd reads only its own cluster");
    if (rest_source_begin(rest, &read, error) != STATUS_OK)
        return STATUS_FAILED;
    if (rest_source_fill_alone(rest, request, read, error) != STATUS_OK) {
        snapshot_release(read);
        return STATUS_FAILED;
    }
    snapshot_finish(read);
    *snapshot = read;
    return STATUS_OK;
}

/* slurmdbd may have others, but one slurmrestd speaks to one controller. */
static enum status rest_clusters(struct source *source, enum cluster_scope scope,
                                 struct buffer *names, struct error *error)
{
    (void)scope;
    (void)error;
    buffer_add_text(names, rest_api(source)->cluster);
    return STATUS_OK;
}

static void rest_close(struct source *source)
{
    struct rest_source *rest = (struct rest_source *)source;

    snapshot_release(rest->job_cache.jobs);
    api_close(&rest->api);
    free(rest);
}

enum status rest_open(const struct source_settings *settings, struct source **source,
                      struct error *error)
{
    static const struct source_operations operations = {
        .prepare = rest_prepare,
        .read = rest_read,
        .history = rest_history,
        .job_runs = rest_job_runs,
        .shared_qos = rest_shared_qos,
        .clusters = rest_clusters,
        .stored_values = rest_stored_values,
        .write = rest_write,
        .close = rest_close,
    };
    struct rest_source *rest = memory_new(1, sizeof *rest);
    enum status status = api_open(&rest->api, settings, error);

    if (status != STATUS_OK) {
        free(rest);
        return status;
    }
    rest->source = (struct source){.operations = &operations, .name = "slurmrestd"};
    *source = &rest->source;
    return STATUS_OK;
}

bool rest_url_is_exposed(const char *url)
{
    static const char plain[] = "http://";

    return strncasecmp(url, plain, sizeof plain - 1) == 0 && !http_url_is_loopback(url);
}
