/* Requests and field readers that the parts of a snapshot share. */
#include "source/rest/rest_source.h"

#include <string.h>

#include "base/clock.h"
#include "cluster/slurm_json.h"
#include "source/worker/child.h"

#define HTTP_GATEWAY_TIMEOUT 504
/* libcurl may time out slightly before our own clock does. */
#define TIMEOUT_SLACK_MS 100

/* A refusal counts as an answer. */
static bool is_answered(struct api *api, enum api_service service, const char *path)
{
    const struct api_request request = {.service = service, .path = path};
    struct api_reply reply;
    struct error ignored;

    (void)api_send(api, &request, &reply, &ignored);
    cJSON_Delete(reply.document);
    return reply.status != 0 && reply.outcome != OUTCOME_IN_DOUBT;
}

enum status read_large(struct api *api, const struct api_request *request, struct api_reply *reply,
                       struct error *error)
{
    const int64_t due_ms = clock_monotonic_ms() + (api->settings.timeout_seconds * 1000);

    if (api_send(api, request, reply, error) == STATUS_OK)
        return STATUS_OK;

    const bool is_proxy_timeout = reply->status == HTTP_GATEWAY_TIMEOUT;
    const bool timed_out = is_proxy_timeout || clock_monotonic_ms() >= due_ms - TIMEOUT_SLACK_MS;
    /* A paused daemon times out in the same way, but then for small requests too. */
    if (!timed_out || reply->outcome != OUTCOME_IN_DOUBT ||
        !is_answered(api, SERVICE_CONTROLLER, "partitions") ||
        !is_answered(api, SERVICE_DATABASE, "tres"))
        return STATUS_FAILED;
    progress_note_overrun();
    return fail(error,
                "the request for %.*s timed out%s, though Slurm answers small ones; raise %s, or "
                "use --source libslurm",
                (int)strcspn(request->path, "?"), request->path,
                is_proxy_timeout ? " (HTTP 504)" : "",
                is_proxy_timeout ? "the proxy's time-out" : "timeout in [slurm]");
}

enum status read_rows(struct api *api, enum api_service service, const char *path, const char *rows,
                      json_row_visitor visit, struct snapshot *snapshot, struct error *error)
{
    struct reading reading = {api, snapshot};
    const struct api_request request = {
        .service = service,
        .path = path,
        .rows = rows,
        .visit = visit,
        .context = &reading,
    };

    return api_send(api, &request, NULL, error);
}

const char *read_text(struct snapshot *snapshot, const cJSON *row, const char *path)
{
    const char *text = slurm_json_text(row, path);

    return text[0] != '\0' ? arena_text(&snapshot->arena, text) : "";
}

uint64_t read_limit(const cJSON *row, const char *path, uint64_t otherwise)
{
    uint64_t minutes = otherwise;

    if (!slurm_json_count(row, path, &minutes) || minutes == UINT32_MAX - 1)
        return otherwise;
    return minutes >= UINT32_MAX ? UNLIMITED : minutes;
}

bool read_over_time(const cJSON *row, const char *path, uint64_t *minutes)
{
    uint64_t count = 0;

    if (!slurm_json_count(row, path, &count) || count == UINT16_MAX - 1)
        return false;
    *minutes = count >= UINT16_MAX ? UNLIMITED : count;
    return true;
}
