#include "cloud/price/price.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/file.h"
#include "cloud/price/offers.h"
#include "cloud/stream.h"
#include "cluster/json.h"

enum {
    MAX_NAME_BYTES = 60,
    CACHE_VERSION = 2,
    MAX_CACHE_BYTES = 1 << 16,
};

static const char *service_name(enum provider provider)
{
    return provider == PROVIDER_AWS ? "the AWS Price List" : "Azure Retail Prices";
}

/* Names go into a filter, a command line and a file's name. */
static enum status check_name(const char *name, const char *what, struct error *error)
{
    bool is_valid = isalnum((unsigned char)name[0]) && strlen(name) <= MAX_NAME_BYTES;
    for (const char *next = name; *next != '\0'; next++)
        is_valid = is_valid && (isalnum((unsigned char)*next) || strchr("._- ", *next));
    return is_valid ? STATUS_OK : fail_usage(error, "\"%s\" is not the name of %s", name, what);
}

/* In lower case and without spaces, so that Azure's "East US" is eastus. */
static struct short_text normalised_name(const char *typed)
{
    struct short_text plain = {""};
    for (size_t length = 0; *typed != '\0'; typed++)
        if (*typed != ' ')
            plain.text[length++] = (char)tolower((unsigned char)*typed);
    return plain;
}

/* "F4s v2" and "F4s_v2" are Standard_F4s_v2. */
static struct short_text azure_size(const char *typed)
{
    bool has_tier = strncasecmp(typed, "Standard", strlen("Standard")) == 0 ||
                    strncasecmp(typed, "Basic", strlen("Basic")) == 0;
    struct short_text size = text_short("%s%s", has_tier ? "" : "Standard_", typed);
    for (char *space = strchr(size.text, ' '); space; space = strchr(space, ' '))
        *space = '_';
    return size;
}

/* In the order that AWS's own tools follow. */
static const char *aws_endpoint_of_environment(void)
{
    const char *const values[] = {getenv("AWS_ENDPOINT_URL_PRICING"), getenv("AWS_ENDPOINT_URL")};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (values[i] && values[i][0] != '\0')
            return values[i];
    return NULL;
}

static enum status check_query(const struct price_query *query, struct error *error)
{
    if (check_name(query->instance, "an instance type", error) != STATUS_OK ||
        (query->region && check_name(query->region, "a region", error) != STATUS_OK))
        return STATUS_USAGE;
    if (!query->region && !query->file)
        return fail_usage(error, "prices differ by region: give --region, such as %s",
                          query->provider == PROVIDER_AWS ? "us-east-1" : "eastus");
    if (query->endpoint && !text_starts_with(query->endpoint, "http://") &&
        !text_starts_with(query->endpoint, "https://"))
        return fail_usage(error, "the endpoint \"%s\" does not start with https://",
                          query->endpoint);
    if (query->is_spot && query->provider == PROVIDER_AWS)
        return fail(error, "the AWS Price List has no spot prices; see "
                           "aws ec2 describe-spot-price-history");
    return STATUS_OK;
}

static enum status read_offers(const struct price_query *query, struct instance_price *price,
                               struct error *error)
{
    struct offers offers = {.query = query, .now = clock_now()};
    const bool is_aws = query->provider == PROVIDER_AWS;
    const price_list_reader read_list = is_aws ? aws_read_list : azure_read_list;
    enum status status = STATUS_OK;
    if (query->file)
        status = read_list(&offers, NULL, error);
    else if (service_read_pages(&offers, is_aws ? aws_fetch_page : azure_fetch_page, read_list,
                                error) != STATUS_OK)
        status = fail_within(error, "cannot ask %s", service_name(query->provider));
    if (status == STATUS_OK)
        status = offers_choose(&offers, price, error);
    offers_free(&offers);
    return status;
}

/* The query must have passed check_query. NULL with no home folder. The caller frees it. */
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
    bool is_valid = json_to_uint64(cJSON_GetObjectItem(entry, "version"), &version) &&
                    json_to_uint64(cJSON_GetObjectItem(entry, "fetched_at"), &fetched_at) &&
                    json_to_uint64(cJSON_GetObjectItem(entry, "changes_at"), &changes_at) &&
                    json_to_uint64(cJSON_GetObjectItem(entry, "vcpus"), &price->vcpus) &&
                    ratio_parse(json_text(entry, "hourly"), &price->hourly);
    price->fetched_at = fetched_at <= UINT32_MAX ? (int64_t)fetched_at : 0;
    price->changes_at = changes_at <= UINT32_MAX ? (int64_t)changes_at : 0;
    return is_valid && version == CACHE_VERSION && price->fetched_at > 0 &&
           ratio_sign(price->hourly) > 0 &&
           text_equal(json_text(entry, "endpoint"), endpoint_of(query));
}

/* Of any age. False if there is none, or it is damaged or from another endpoint. */
static bool cache_load(const struct price_query *query, struct instance_price *price)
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

/* A failure is ignored: the price is fetched again next time. */
static void cache_store(const struct price_query *query, const struct instance_price *price)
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

static enum status cached_or_fetched_price(const struct price_query *query,
                                           struct instance_price *price, struct error *error)
{
    struct instance_price cached;
    bool is_cached = cache_load(query, &cached);
    int64_t now = clock_now();
    if (is_cached && !query->skips_cache && cached.fetched_at <= now &&
        now - cached.fetched_at < DAY_SECONDS &&
        (cached.changes_at == 0 || now < cached.changes_at)) {
        *price = cached;
        return STATUS_OK;
    }
    if (read_offers(query, price, error) == STATUS_OK) {
        price->fetched_at = now;
        cache_store(query, price);
        return STATUS_OK;
    }
    if (is_cached)
        error_format(error, "%s (on %s it was %s %s an hour)", error->message,
                     date_text(cached.fetched_at).text, ratio_text_exact(cached.hourly).text,
                     cached.currency.text);
    return STATUS_FAILED;
}

enum status price_find(const struct price_query *query, struct instance_price *price,
                       struct error *error)
{
    struct price_query plain = *query;
    if (!plain.endpoint && plain.provider == PROVIDER_AWS)
        plain.endpoint = aws_endpoint_of_environment();
    enum status status = check_query(&plain, error);
    if (status != STATUS_OK)
        return status;
    struct short_text instance = query->provider == PROVIDER_AWS ? normalised_name(query->instance)
                                                                 : azure_size(query->instance);
    struct short_text region = normalised_name(query->region ? query->region : "");
    plain.instance = instance.text;
    plain.region = query->region ? region.text : NULL;
    return (plain.file ? read_offers : cached_or_fetched_price)(&plain, price, error);
}

char *price_origin(const struct price_query *query, const struct instance_price *price)
{
    if (query->file)
        return memory_copy_text(stream_name(query->file));
    return memory_format("%s on %s%s", service_name(query->provider),
                         date_text(price->fetched_at).text, price->is_cached ? " (cached)" : "");
}
