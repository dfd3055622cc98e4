/* Azure's Retail Prices, which needs no key. */
#include "cloud/price/offers.h"

#include <string.h>

#include "base/clock.h"
#include "cluster/json.h"

#define PRICES_PATH "/api/retail/prices"

/* The service lists other products under the names of its virtual machines. */
static const char *skip_reason_of(const cJSON *row, bool wants_spot)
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

/* The list keeps a price that has ended beside its successor, and announces new ones. */
static struct short_text skip_reason_of_dates(const cJSON *row, int64_t now, int64_t *changes_at)
{
    const char *start = json_text(row, "effectiveStartDate");
    const char *end = json_text(row, "effectiveEndDate");
    const int64_t starts = offer_parse_time(start, 0);
    const int64_t ends = offer_parse_time(end, DAY_SECONDS);
    *changes_at = starts > now ? starts : ends;
    if (starts > now)
        return text_short("not in effect until %.10s", start);
    if (end[0] != '\0' && ends == 0)
        return text_short("its effectiveEndDate \"%.24s\" cannot be read", end);
    return end[0] != '\0' && ends <= now ? text_short("ended on %.10s", end)
                                         : (struct short_text){""};
}

static bool mentions_instance(void *offers, const char *key, const char *text)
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
        .skip_reason = skip_reason_of(row, query->is_spot),
        .currency =
            json_text(row, "currencyCode")[0] != '\0' ? json_text(row, "currencyCode") : "USD",
        .effective = json_text(row, "effectiveStartDate"),
    };
    struct short_text date_reason;
    if (offer.skip_reason[0] == '\0') {
        date_reason = skip_reason_of_dates(row, ((struct offers *)offers)->now, &offer.changes_at);
        offer.skip_reason = date_reason.text;
    }
    offer.is_in_region = !query->region || text_equal_caseless(offer.region, query->region);
    /* The list's six decimals at most come back from a double unchanged. */
    offer.hourly = ratio_from_double(
        cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(row, "retailPrice")));
    return offers_add(offers, &offer, error);
}

/* People save pages or their rows, one after another or in an array. */
static enum status visit_saved_value(void *context, const char *key, const cJSON *value,
                                     struct error *error)
{
    struct offers *offers = context;
    if (cJSON_GetObjectItemCaseSensitive(value, "armSkuName"))
        return visit_item(offers, key, value, error);
    const cJSON *items = cJSON_IsArray(value) ? value : cJSON_GetObjectItem(value, "Items");
    if (!cJSON_IsArray(items))
        return fail(error,
                    "it has neither \"Items\" nor \"armSkuName\", so it is no Azure price list");
    if (items != value)
        offers_note_next_page(offers, value, "NextPageLink");
    for (const cJSON *item = items->child; item; item = item->next)
        if (visit_item(offers, NULL, item, error) != STATUS_OK)
            return STATUS_FAILED;
    return STATUS_OK;
}

enum status azure_read_list(struct offers *offers, const struct buffer *page, struct error *error)
{
    static const struct json_rows_path paths[] = {
        {"Items", visit_item, mentions_instance},
        {"items", visit_item, mentions_instance},
        {"", visit_saved_value, NULL},
    };
    struct json_rows *rows = json_rows_new(paths, COUNT_OF(paths), offers);
    json_rows_expect_several(rows, visit_saved_value);
    enum status status = offers_read_json(offers, page, rows, error);
    json_rows_free(rows);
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

enum status azure_fetch_page(const struct price_query *query, const char *next_page,
                             struct buffer *page, struct error *error)
{
    const char *endpoint = query->endpoint ? query->endpoint : "https://prices.azure.com";
    struct buffer url = {0};
    if (next_page[0] == '\0')
        add_first_url(endpoint, query, &url);
    for (const char *link = next_page; *link != '\0'; link++)
        buffer_add(&url, *link == ' ' ? "%20" : link, *link == ' ' ? strlen("%20") : 1);
    enum status status = STATUS_OK;
    if (is_same_origin(buffer_text(&url), endpoint))
        status = service_fetch((struct http_request){.url = buffer_text(&url)}, page, error);
    else
        status = fail(error, "its next page is on another server: %s", buffer_text(&url));
    buffer_free(&url);
    return status;
}
