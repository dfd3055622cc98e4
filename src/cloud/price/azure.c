/* Azure's Retail Prices, which needs no key. */
#include "cloud/price/offers.h"

#include <string.h>

#include "cloud/price/service.h"
#include "cloud/stream.h"
#include "cluster/json.h"
#include "http/json_rows.h"

#define PRICES_PATH "/api/retail/prices"

/* The service lists other products under the names of its virtual machines. */
static const char *objection_to(const cJSON *row, bool wants_spot)
{
    static const char *const other_products[][2] = {
        {" Win", "Windows"},
        {"Cloud Services", "Cloud Services"},
        {"CloudServices", "Cloud Services"},
        {"Dedicated Host", "Dedicated Host"},
        {"DedicatedHost", "Dedicated Host"},
    };
    if (!text_equal(json_text(row, "type"), "Consumption"))
        return json_text(row, "type")[0] != '\0' ? json_text(row, "type") : "no type";
    for (size_t i = 0; i < COUNT_OF(other_products); i++)
        if (strstr(json_text(row, "productName"), other_products[i][0]))
            return other_products[i][1];
    const char *const plain[][2] = {{"serviceName", "Virtual Machines"},
                                    {"unitOfMeasure", "1 Hour"}};
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        const char *value = json_text(row, plain[i][0]);
        if (value[0] != '\0' && !text_equal(value, plain[i][1]))
            return value;
    }
    struct short_text names =
        text_short("%.38s %.38s", json_text(row, "skuName"), json_text(row, "meterName"));
    if (strstr(names.text, " Low Priority"))
        return "Low Priority";
    if ((strstr(names.text, " Spot") != NULL) != wants_spot)
        return wants_spot ? "on demand" : "Spot";
    return "";
}

static bool names_instance(void *offers, const char *key, const char *text)
{
    (void)key;
    return strcasestr(text, ((struct offers *)offers)->query->instance) != NULL;
}

static enum status visit_item(void *offers, const char *key, const cJSON *row, struct error *error)
{
    (void)key;
    const struct price_query *query = ((struct offers *)offers)->query;
    if (!text_equal_caseless(json_text(row, "armSkuName"), query->instance))
        return STATUS_OK;
    struct offer offer = {
        .instance = json_text(row, "armSkuName"),
        .region = json_text(row, "armRegionName"),
        .objection = objection_to(row, query->is_spot),
        .currency =
            json_text(row, "currencyCode")[0] != '\0' ? json_text(row, "currencyCode") : "USD",
        .effective = json_text(row, "effectiveStartDate"),
    };
    offer.is_in_region = !query->region || text_equal_caseless(offer.region, query->region);
    /* The list's six decimals at most come back from a double unchanged. */
    offer.hourly = ratio_from_double(
        cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(row, "retailPrice")));
    return offers_add(offers, &offer, error);
}

/* Reads `page` or, if that is NULL, the query's file. Tools save the rows under other names. */
static enum status read_list(struct offers *offers, const struct buffer *page,
                             struct buffer *next_link, struct error *error)
{
    static const struct json_rows_path paths[] = {
        {"Items", visit_item, names_instance},
        {"items", visit_item, names_instance},
    };
    struct json_rows *rows = json_rows_new(paths, COUNT_OF(paths), offers);
    const char *name = page ? "its reply" : stream_name(offers->query->file);
    cJSON *remainder = NULL;
    enum status status = page ? json_rows_feed(rows, buffer_text(page), page->length, error)
                              : stream_file(offers->query->file, json_rows_feed, rows, error);
    if (status == STATUS_OK && json_rows_finish(rows, &remainder, error) != STATUS_OK)
        status = fail_within(error, "%s", name);
    if (status == STATUS_OK && !cJSON_IsArray(cJSON_GetObjectItem(remainder, "Items")))
        status = fail(error, "%s has no \"Items\", so it is no Azure price list", name);
    buffer_truncate(next_link, 0);
    for (const char *link = json_text(remainder, "NextPageLink"); *link != '\0'; link++)
        buffer_add(next_link, *link == ' ' ? "%20" : link, *link == ' ' ? strlen("%20") : 1);
    cJSON_Delete(remainder);
    json_rows_free(rows);
    return status;
}

enum status azure_read_file(struct offers *offers, struct error *error)
{
    struct buffer next_link = {0};
    enum status status = read_list(offers, NULL, &next_link, error);
    offers->is_partial = next_link.length > 0;
    buffer_free(&next_link);
    return status;
}

static size_t origin_length(const char *url)
{
    const char *host = strstr(url, "://");
    return host ? (size_t)(host + 3 - url) + strcspn(host + 3, "/?#") : 0;
}

/* Azure's links spell out the usual port. */
static size_t origin_length_without_usual_port(const char *url)
{
    size_t length = origin_length(url);
    const char *port = text_starts_with(url, "https:") ? ":443" : ":80";
    bool has_port = length > strlen(port) && text_starts_with(url + length - strlen(port), port);
    return has_port ? length - strlen(port) : length;
}

static bool is_same_origin(const char *left, const char *right)
{
    size_t length = origin_length_without_usual_port(left);
    return length == origin_length_without_usual_port(right) &&
           strncasecmp(left, right, length) == 0;
}

static void add_first_url(const char *endpoint, const struct price_query *query, struct buffer *url)
{
    const char *path = endpoint + origin_length(endpoint);
    bool has_path = path[0] != '\0' && !text_equal(path, "/");
    buffer_format(url, "%.*s%s%c$filter=", (int)origin_length(endpoint), endpoint,
                  has_path ? path : PRICES_PATH, strchr(path, '?') ? '&' : '?');
    struct buffer filter = {0};
    buffer_format(&filter,
                  "serviceName eq 'Virtual Machines' and armRegionName eq '%s' and "
                  "armSkuName eq '%s'",
                  query->region, query->instance);
    http_add_escaped(url, buffer_text(&filter));
    buffer_free(&filter);
}

enum status azure_ask(struct offers *offers, struct error *error)
{
    const struct price_query *query = offers->query;
    const char *endpoint = query->endpoint ? query->endpoint : "https://prices.azure.com";
    struct buffer url = {0};
    struct buffer page = {0};
    add_first_url(endpoint, query, &url);
    enum status status = STATUS_OK;
    for (int pages = 0; status == STATUS_OK && url.length > 0; pages++) {
        buffer_truncate(&page, 0);
        if (pages == SERVICE_MAX_PAGES)
            status = fail(error, "its pages do not end");
        else if (!is_same_origin(buffer_text(&url), endpoint))
            status = fail(error, "its next page is on another server: %s", buffer_text(&url));
        else
            status = service_fetch((struct http_request){.url = buffer_text(&url)}, &page, error);
        if (status == STATUS_OK)
            status = read_list(offers, &page, &url, error);
    }
    buffer_free(&url);
    buffer_free(&page);
    return status;
}
