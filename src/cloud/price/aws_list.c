/* AWS's prices in their three forms: replies of GetProducts, their elements, an offer file. */
#include "cloud/price/offers.h"

#include <string.h>

#include "cluster/json.h"

enum {
    MAX_KEPT_ROWS = 20000
};

struct aws_reader {
    struct offers *offers;
    bool has_products;
    cJSON *products; /* of an offer file: the instance's, by SKU */
    struct name_index skus;
    cJSON *unmatched_terms; /* that came before their product */
    size_t kept_rows;
};

static const cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* Lists from before 2022 name a region only by its place. Later regions always have a code. */
static const char *region_of(const cJSON *attributes)
{
    static const char *const places[][2] = {
        {"N. Virginia", "us-east-1"},   {"Ohio", "us-east-2"},
        {"N. California", "us-west-1"}, {"Oregon", "us-west-2"},
        {"(Central)", "ca-central-1"},  {"Sao Paulo", "sa-east-1"},
        {"Ireland", "eu-west-1"},       {"London", "eu-west-2"},
        {"Paris", "eu-west-3"},         {"Frankfurt", "eu-central-1"},
        {"Stockholm", "eu-north-1"},    {"Milan", "eu-south-1"},
        {"Tokyo", "ap-northeast-1"},    {"Seoul", "ap-northeast-2"},
        {"Osaka", "ap-northeast-3"},    {"Singapore", "ap-southeast-1"},
        {"Sydney", "ap-southeast-2"},   {"Mumbai", "ap-south-1"},
        {"Hong Kong", "ap-east-1"},     {"Bahrain", "me-south-1"},
        {"Cape Town", "af-south-1"},    {"Beijing", "cn-north-1"},
        {"Ningxia", "cn-northwest-1"},
    };
    const char *location = json_text(attributes, "location");
    if (json_text(attributes, "regionCode")[0] != '\0')
        return json_text(attributes, "regionCode");
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (strstr(location, places[i][0]))
            return places[i][1];
    return location;
}

/* The first attribute that differs from a shared, on-demand Linux instance's; else "". */
static const char *skip_reason_of(const cJSON *attributes)
{
    static const char *const plain[][2] = {
        {"operatingSystem", "Linux"},
        {"tenancy", "Shared"},
        {"preInstalledSw", "NA"},
        {"capacitystatus", "Used"},
        {"marketoption", "OnDemand"},
        {"operation", "RunInstances"},
        {"locationType", "AWS Region,AWS Local Zone,AWS Wavelength Zone"},
    };
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        const char *value = json_text(attributes, plain[i][0]);
        if (value[0] != '\0' && !text_list_has(plain[i][1], value))
            return value;
    }
    return "";
}

static bool is_of_instance(const struct offers *offers, const cJSON *product)
{
    return text_equal_caseless(json_text(member(product, "attributes"), "instanceType"),
                               offers->query->instance);
}

static enum status add_term(struct offers *offers, const cJSON *attributes, const cJSON *term,
                            struct error *error)
{
    const char *asked_region = offers->query->region;
    const cJSON *dimensions = member(term, "priceDimensions");
    const cJSON *dimension = NULL;
    cJSON_ArrayForEach(dimension, dimensions)
    {
        const cJSON *prices = member(dimension, "pricePerUnit");
        const cJSON *price = cJSON_IsObject(prices) ? prices->child : NULL;
        const char *unit = json_text(dimension, "unit");
        struct offer offer = {
            .instance = json_text(attributes, "instanceType"),
            .region = region_of(attributes),
            .skip_reason = unit[0] == '\0' || text_list_has("Hrs,Hours", unit)
                               ? skip_reason_of(attributes)
                               : unit,
            .currency = price ? price->string : "",
            .effective = json_text(term, "effectiveDate"),
        };
        offer.is_in_region = !asked_region || text_equal_caseless(offer.region, asked_region);
        if (!price || !cJSON_IsString(price) || !ratio_parse(price->valuestring, &offer.hourly))
            offer.hourly = RATIO_NONE;
        if (!text_to_count(json_text(attributes, "vcpu"), &offer.vcpus))
            offer.vcpus = 0;
        if (offers_add(offers, &offer, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    return STATUS_OK;
}

static enum status add_product(struct offers *offers, const cJSON *product, const cJSON *terms,
                               struct error *error)
{
    if (!is_of_instance(offers, product))
        return STATUS_OK;
    const cJSON *term = NULL;
    cJSON_ArrayForEach(term, terms)
    {
        if (add_term(offers, member(product, "attributes"), term, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    return STATUS_OK;
}

static bool mentions_instance(void *context, const char *key, const char *text)
{
    (void)key;
    const struct aws_reader *reader = context;
    return strcasestr(text, reader->offers->query->instance) != NULL;
}

/* An element is a string that holds JSON, unless a tool has decoded it. */
static enum status visit_element(void *context, const char *key, const cJSON *row,
                                 struct error *error)
{
    (void)key;
    struct aws_reader *reader = context;
    cJSON *decoded = cJSON_IsString(row) ? cJSON_Parse(row->valuestring) : NULL;
    const cJSON *element = cJSON_IsString(row) ? decoded : row;
    enum status status = add_product(reader->offers, member(element, "product"),
                                     member(member(element, "terms"), "OnDemand"), error);
    if (!cJSON_IsObject(element))
        status = fail(error, "an element of PriceList is not a product in JSON");
    cJSON_Delete(decoded);
    return status;
}

static bool wants_product(void *context, const char *key, const char *text)
{
    ((struct aws_reader *)context)->has_products = true;
    return key && mentions_instance(context, key, text);
}

static enum status keep_row(struct aws_reader *reader, cJSON **object, const char *key,
                            const cJSON *row, struct error *error)
{
    if (++reader->kept_rows > MAX_KEPT_ROWS)
        return fail(error, "there are over %d rows for the instance, or terms before products",
                    MAX_KEPT_ROWS);
    cJSON *copy = memory_require(cJSON_Duplicate(row, true));
    if (!*object)
        *object = memory_require(cJSON_CreateObject());
    cJSON_AddItemToObject(*object, key, copy);
    if (object == &reader->products)
        name_index_put(&reader->skus, copy->string, 0);
    return STATUS_OK;
}

static enum status visit_product(void *context, const char *key, const cJSON *row,
                                 struct error *error)
{
    struct aws_reader *reader = context;
    return is_of_instance(reader->offers, row)
               ? keep_row(reader, &reader->products, key, row, error)
               : STATUS_OK;
}

static bool wants_terms(void *context, const char *key, const char *text)
{
    (void)text;
    const struct aws_reader *reader = context;
    return key && (!reader->has_products || name_index_get(&reader->skus, key) != NO_INDEX);
}

static enum status visit_terms(void *context, const char *key, const cJSON *row,
                               struct error *error)
{
    struct aws_reader *reader = context;
    if (!reader->has_products)
        return keep_row(reader, &reader->unmatched_terms, key, row, error);
    return add_product(reader->offers, member(reader->products, key), row, error);
}

/* People save pages or their elements, one after another or in an array. */
static enum status visit_saved_value(void *context, const char *key, const cJSON *value,
                                     struct error *error)
{
    struct aws_reader *reader = context;
    if (cJSON_IsString(value) || member(value, "product"))
        return visit_element(reader, key, value, error);
    const cJSON *elements = cJSON_IsArray(value) ? value : member(value, "PriceList");
    if (!elements)
        return fail(error,
                    "it has neither \"PriceList\" nor \"products\", so it is no AWS price list");
    if (elements != value)
        offers_note_next_page(reader->offers, value, "NextToken");
    for (const cJSON *element = elements->child; element; element = element->next)
        if (visit_element(reader, NULL, element, error) != STATUS_OK)
            return STATUS_FAILED;
    return STATUS_OK;
}

static void forget_kept_rows(struct aws_reader *reader)
{
    name_index_free(&reader->skus);
    cJSON_Delete(reader->products);
    cJSON_Delete(reader->unmatched_terms);
    *reader = (struct aws_reader){.offers = reader->offers};
}

/* Called at the end of each document, whose rows have been visited. Matches up the rows kept. */
static enum status visit_document(void *context, const char *key, const cJSON *document,
                                  struct error *error)
{
    struct aws_reader *reader = context;
    enum status status = STATUS_OK;
    if (member(document, "product"))
        status = add_product(reader->offers, member(document, "product"), reader->unmatched_terms,
                             error);
    else if (!member(document, "products"))
        status = visit_saved_value(reader, key, document, error);
    for (const cJSON *product = reader->products ? reader->products->child : NULL;
         product && status == STATUS_OK; product = product->next)
        status = add_product(reader->offers, product,
                             member(reader->unmatched_terms, product->string), error);
    forget_kept_rows(reader);
    return status;
}

enum status aws_read_list(struct offers *offers, const struct buffer *page, struct error *error)
{
    static const struct json_rows_path paths[] = {
        {"PriceList", visit_element, mentions_instance},
        {"products", visit_product, wants_product},
        {"terms.OnDemand", visit_terms, wants_terms},
        {"terms.Reserved", NULL, NULL},
        {"", visit_saved_value, NULL},
    };
    struct aws_reader reader = {.offers = offers};
    struct json_rows *rows = json_rows_new(paths, COUNT_OF(paths), &reader);
    json_rows_expect_several(rows, visit_document);
    enum status status = offers_read_json(offers, page, rows, error);
    json_rows_free(rows);
    forget_kept_rows(&reader);
    return status;
}
