#include "source/rest/read.h"

#include "cluster/slurm_json.h"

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
