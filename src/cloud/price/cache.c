#include "cloud/price/cache.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "cluster/json.h"

enum {
    CACHE_VERSION = 2,
    MAX_CACHE_BYTES = 1 << 16,
};

/* NULL with no home. The caller frees it. */
static char *cache_path(const struct price_query *query)
{
    char *name = memory_format("prices/%s-%s-%s%s.json", provider_word(query->provider),
                               query->region, query->instance, query->is_spot ? "-spot" : "");
    char *path = file_user_cache_path(name);
    free(name);
    return path;
}

static const char *endpoint_of(const struct price_query *query)
{
    return query->endpoint ? query->endpoint : "";
}

static bool read_entry(const cJSON *entry, const struct price_query *query,
                       struct instance_price *price)
{
    uint64_t version = 0;
    uint64_t fetched_at = 0;
    uint64_t changes_at = 0;
    *price = (struct instance_price){
        .instance = text_short("%s", json_text(entry, "instance")),
        .region = text_short("%s", json_text(entry, "region")),
        .currency = text_short("%s", json_text(entry, "currency")),
        .effective = text_short("%s", json_text(entry, "effective")),
        .is_cached = true,
    };
    bool is_sound = json_to_uint64(cJSON_GetObjectItem(entry, "version"), &version) &&
                    json_to_uint64(cJSON_GetObjectItem(entry, "fetched_at"), &fetched_at) &&
                    json_to_uint64(cJSON_GetObjectItem(entry, "changes_at"), &changes_at) &&
                    json_to_uint64(cJSON_GetObjectItem(entry, "vcpus"), &price->vcpus) &&
                    ratio_parse(json_text(entry, "hourly"), &price->hourly);
    price->fetched_at = fetched_at <= UINT32_MAX ? (int64_t)fetched_at : 0;
    price->changes_at = changes_at <= UINT32_MAX ? (int64_t)changes_at : 0;
    return is_sound && version == CACHE_VERSION && price->fetched_at > 0 &&
           ratio_sign(price->hourly) > 0 &&
           text_equal(json_text(entry, "endpoint"), endpoint_of(query));
}

bool price_cache_load(const struct price_query *query, struct instance_price *price)
{
    char *path = cache_path(query);
    struct buffer content = {0};
    struct error ignored;
    cJSON *entry = NULL;
    if (path && file_read_text(path, MAX_CACHE_BYTES, &content, &ignored) == STATUS_OK)
        entry = cJSON_Parse(buffer_text(&content));
    bool is_loaded = entry && read_entry(entry, query, price);
    cJSON_Delete(entry);
    buffer_free(&content);
    free(path);
    return is_loaded;
}

void price_cache_store(const struct price_query *query, const struct instance_price *price)
{
    char *path = cache_path(query);
    if (!path)
        return;
    cJSON *entry = memory_require(cJSON_CreateObject());
    cJSON_AddNumberToObject(entry, "version", CACHE_VERSION);
    cJSON_AddStringToObject(entry, "endpoint", endpoint_of(query));
    cJSON_AddStringToObject(entry, "instance", price->instance.text);
    cJSON_AddStringToObject(entry, "region", price->region.text);
    cJSON_AddStringToObject(entry, "currency", price->currency.text);
    cJSON_AddStringToObject(entry, "effective", price->effective.text);
    cJSON_AddStringToObject(entry, "hourly", ratio_text_exact(price->hourly).text);
    cJSON_AddItemToObject(entry, "vcpus", json_from_uint64(price->vcpus));
    cJSON_AddItemToObject(entry, "fetched_at", json_from_uint64((uint64_t)price->fetched_at));
    cJSON_AddItemToObject(entry, "changes_at", json_from_uint64((uint64_t)price->changes_at));
    char *text = memory_require(cJSON_Print(entry));
    char *folder = memory_format("%.*s", (int)(strrchr(path, '/') - path), path);
    struct error ignored;
    if (file_make_folder(folder, &ignored) == STATUS_OK)
        file_replace(path, text, strlen(text), &ignored);
    free(folder);
    cJSON_free(text);
    cJSON_Delete(entry);
    free(path);
}
