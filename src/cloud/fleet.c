#include "cloud/fleet.h"

#include <ini.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "cluster/json.h"

enum {
    MAX_FILE_BYTES = 4 << 20,
    MAX_MEMBERS = 2000,
};

static enum status add_resource(struct fleet *fleet, const cJSON *queue, const cJSON *resource,
                                struct error *error)
{
    const cJSON *instances = cJSON_GetObjectItemCaseSensitive(resource, "Instances");
    if (cJSON_GetArraySize(instances) == 0)
        return fail(error, "%s of queue %s lists no Instances", resource->string, queue->string);
    const cJSON *instance = NULL;
    cJSON_ArrayForEach(instance, instances)
    {
        if (json_text(instance, "InstanceType")[0] == '\0')
            return fail(error, "an instance in queue %s has no InstanceType", queue->string);
        if (fleet->count == MAX_MEMBERS)
            return fail(error, "it has over %d instance types", MAX_MEMBERS);
        *APPEND(fleet->members, fleet->count) = (struct fleet_member){
            .queue = arena_text(&fleet->arena, queue->string),
            .resource = arena_text(&fleet->arena, resource->string),
            .instance = arena_text(&fleet->arena, json_text(instance, "InstanceType")),
            .capacity = arena_text(&fleet->arena, json_text(resource, "CapacityType")),
        };
    }
    return STATUS_OK;
}

static enum status add_queues(struct fleet *fleet, const cJSON *queues, struct error *error)
{
    if (!cJSON_IsObject(queues))
        return fail(error, "it is not a JSON object");
    const cJSON *queue = NULL;
    cJSON_ArrayForEach(queue, queues)
    {
        if (!cJSON_IsObject(queue))
            return fail(error, "%s is not a queue of compute resources", queue->string);
        const cJSON *resource = NULL;
        cJSON_ArrayForEach(resource, queue)
        {
            if (add_resource(fleet, queue, resource, error) != STATUS_OK)
                return STATUS_FAILED;
        }
    }
    return fleet->count > 0 ? STATUS_OK : fail(error, "it names no instance type");
}

static int take_region(void *context, const char *section, const char *key, const char *value)
{
    (void)section;
    struct fleet *fleet = context;
    if (text_equal(key, "region") && value && value[0] != '\0')
        fleet->region = arena_text(&fleet->arena, value);
    return 1;
}

static void read_region(struct fleet *fleet, const char *path)
{
    const char *slash = strrchr(path, '/');
    char *settings = memory_format("%.*sparallelcluster_slurm_resume.conf",
                                   slash ? (int)(slash + 1 - path) : 0, path);
    ini_parse(settings, take_region, fleet);
    free(settings);
}

enum status fleet_load(const char *path, struct fleet *fleet, struct error *error)
{
    struct buffer content = {0};
    if (file_read_text(path, MAX_FILE_BYTES, &content, error) != STATUS_OK)
        return STATUS_FAILED;
    cJSON *queues = cJSON_Parse(buffer_text(&content));
    enum status status = add_queues(fleet, queues, error);
    cJSON_Delete(queues);
    buffer_free(&content);
    if (status != STATUS_OK)
        return fail_within(error, "%s", path);
    read_region(fleet, path);
    return STATUS_OK;
}

void fleet_free(struct fleet *fleet)
{
    free(fleet->members);
    arena_free(&fleet->arena);
}
