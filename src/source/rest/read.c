#include "source/rest/read.h"

#include "base/clock.h"
#include "cluster/slurm_json.h"
#include "source/worker/progress.h"

#define HTTP_GATEWAY_TIMEOUT 504
/* libcurl's clock may call time a moment before ours. */
#define TIMEOUT_SLACK_MS 100

static bool answers_small_request(struct api *api, enum api_service service)
{
    const struct api_request request = {
        .service = service, .path = service == SERVICE_DATABASE ? "tres" : "partitions"};
    struct error ignored;

    return api_send(api, &request, NULL, &ignored) == STATUS_OK;
}

enum status read_large(struct api *api, const struct api_request *request, struct api_reply *reply,
                       struct error *error)
{
    const int64_t due_ms = clock_monotonic_ms() + (api->settings.timeout_seconds * 1000);

    if (api_send(api, request, reply, error) == STATUS_OK)
        return STATUS_OK;

    const bool timed_out =
        reply->status == HTTP_GATEWAY_TIMEOUT || clock_monotonic_ms() >= due_ms - TIMEOUT_SLACK_MS;
    /* A paused daemon times out in the same way, but then for every request. */
    if (timed_out && reply->outcome == OUTCOME_OPEN && answers_small_request(api, request->service))
        progress_note_overrun();
    return STATUS_FAILED;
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

uint64_t read_minutes(const cJSON *row, const char *path, uint64_t otherwise)
{
    uint64_t minutes = otherwise;

    if (!slurm_json_count(row, path, &minutes) || minutes == UINT32_MAX - 1)
        return otherwise;
    return minutes >= UINT32_MAX ? UNLIMITED : minutes;
}
