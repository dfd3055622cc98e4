#include "fixture.h"

#include <stdlib.h>
#include <string.h>

#include "../check.h"
#include "cluster/json.h"

static void read_row(const cJSON *tree, const char *key, const struct schema *schema, void *row,
                     struct arena *arena)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(tree, key);
    struct error error;
    if (item && row_from_json(schema, item, row, arena, &error) != STATUS_OK)
        fail_msg("%s: %s", key, error.message);
}

static void *read_rows(const cJSON *tree, const char *key, const struct schema *schema,
                       size_t *count, struct arena *arena)
{
    const cJSON *array = cJSON_GetObjectItemCaseSensitive(tree, key);
    void *rows = NULL;
    struct error error;
    if (rows_from_json(schema, array, &rows, count, arena, &error) != STATUS_OK)
        fail_msg("%s: %s", key, error.message);
    return rows;
}

struct snapshot *fixture_snapshot(const char *json)
{
    char *text = memory_copy_text(json);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    cJSON *tree = cJSON_Parse(text);
    assert_true(cJSON_IsObject(tree));
    struct snapshot *read = snapshot_new();
    struct arena *arena = &read->arena;
    read_row(tree, "cluster", &schema_cluster_facts, &read->cluster, arena);
    read_row(tree, "policy", &schema_policy, &read->policy, arena);
    read_row(tree, "viewer", &schema_viewer, &read->viewer, arena);
    read->holders = read_rows(tree, "holders", &schema_holder, &read->holder_count, arena);
    read->jobs = read_rows(tree, "jobs", &schema_job, &read->job_count, arena);
    read->partitions =
        read_rows(tree, "partitions", &schema_partition, &read->partition_count, arena);
    read->nodes = read_rows(tree, "nodes", &schema_node, &read->node_count, arena);
    snapshot_finish(read);
    cJSON_Delete(tree);
    free(text);
    return read;
}

struct config *fixture_config(const char *text)
{
    struct config *config = config_new();
    struct error error;
    if (config_parse(config, text, "test.conf", &error) != STATUS_OK)
        fail_msg("%s", error.message);
    return config;
}

struct ratio fixture_ratio(const char *text)
{
    struct ratio value = RATIO_NONE;
    assert_true(ratio_parse(text, &value));
    return value;
}

uint64_t fixture_random(uint64_t *seed)
{
    *seed ^= *seed << 13;
    *seed ^= *seed >> 7;
    *seed ^= *seed << 17;
    return *seed;
}
