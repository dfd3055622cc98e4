/* The QOS that the database's other clusters may use. */
#include "source/shared_qos.h"

#include "cluster/slurm_json.h"
#include "source/rest/rest_source.h"

struct cluster_search {
    const char *own;
    struct buffer others;
    struct buffer in_service;
};

static enum status take_cluster(void *context, const char *key, const cJSON *row,
                                struct error *error)
{
    struct cluster_search *search = context;
    const char *name = slurm_json_text(row, "name");

    (void)key;
    (void)error;
    if (!text_equal_caseless(name, search->own)) {
        buffer_list_once(&search->others, name);
        /* One that has no TRES has never had a controller. */
        if (cJSON_GetArraySize(slurm_json_at(row, "tres")) > 0)
            buffer_list_once(&search->in_service, name);
    }
    return STATUS_OK;
}

static enum status take_qos_list(void *names, const char *key, const cJSON *row,
                                 struct error *error)
{
    const cJSON *list = slurm_json_at(row, "qos");

    (void)key;
    (void)error;
    for (const cJSON *name = list ? list->child : NULL; name; name = name->next)
        buffer_list_once(names, slurm_json_text(name, ""));
    return STATUS_OK;
}

enum status rest_shared_qos(struct source *source, struct buffer *names, struct error *error)
{
    struct api *api = rest_api(source);
    struct cluster_search search = {.own = api->cluster};
    struct buffer path = {0};
    struct api_request request = {SERVICE_DATABASE, "clusters", .rows = "clusters",
                                  .visit = take_cluster, .context = &search};
    enum status status = api_send(api, &request, NULL, error);

    if (status == STATUS_OK && search.others.length > 0) {
        api_add_parameter(&path, "associations?cluster=", search.others.bytes);
        request = (struct api_request){SERVICE_DATABASE, path.bytes, .rows = "associations",
                                       .visit = take_qos_list, .context = names};
        status = api_send(api, &request, NULL, error);
    }
    buffer_format(names, "\n%s", buffer_text(&search.in_service));
    buffer_free(&search.in_service);
    buffer_free(&path);
    buffer_free(&search.others);
    return status;
}
