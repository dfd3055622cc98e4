#include "fixture.h"

#include <stdlib.h>
#include <string.h>

#include "../check.h"
#include "cluster/json.h"

struct snapshot *fixture_snapshot(const char *json)
{
    char *text = memory_copy_text(json);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    cJSON *tree = cJSON_Parse(text);
    struct snapshot *snapshot = NULL;
    struct error error;
    const enum status status = snapshot_from_json(tree, &snapshot, &error);
    cJSON_Delete(tree);
    free(text);
    if (status != STATUS_OK)
        fail_msg("%s", error.message);
    return snapshot;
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
