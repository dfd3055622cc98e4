/* budgettop price: what an hour of one instance type costs. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "cli/commands/optional.h"
#include "cli/commands/price.h"

enum {
    PRICE_DECIMALS = 10
};

struct price_query price_flags_query(const struct session *session, enum provider provider,
                                     const char *instance, const char *known_region)
{
    struct price_query query = {
        .provider = provider,
        .instance = instance,
        .file = session_value(session, "from"),
        .endpoint = session_value(session, "endpoint"),
        .is_spot = session_has(session, "spot"),
        .skips_cache = session_has(session, "refresh"),
    };
    bool asks_aws = provider == PROVIDER_AWS && !query.file;
    const char *const regions[] = {session_value(session, "region"), known_region,
                                   asks_aws ? getenv("AWS_REGION") : NULL,
                                   asks_aws ? getenv("AWS_DEFAULT_REGION") : NULL};
    for (size_t i = 0; i < COUNT_OF(regions) && !query.region; i++)
        if (regions[i] && regions[i][0] != '\0')
            query.region = regions[i];
    return query;
}

static struct short_text price_text(struct ratio price)
{
    return ratio_text_trimmed(price, 2, PRICE_DECIMALS);
}

static void put_instance_price(struct json_writer *json, const struct price_query *query,
                               const struct instance_price *price)
{
    json_put_text(json, "provider", provider_word(query->provider));
    json_put_text(json, "instance", price->instance.text);
    json_put_text(json, "region", price->region.text);
    json_put_text(json, "market", query->is_spot ? "spot" : "on-demand");
    json_put_text(json, "hourly", price_text(price->hourly).text);
    json_put_text(json, "currency", price->currency.text);
    put_count_if(json, "vcpus", price->vcpus > 0, price->vcpus);
    json_put_text(json, "effective", null_if_empty(price->effective.text));
    json_put_text(json, "fetched",
                  price->fetched_at != 0 ? date_time_text(price->fetched_at).text : NULL);
    json_put_flag(json, "cached", price->is_cached);
    json_begin_array(json, "warnings");
    if (price->warning)
        json_put_text(json, NULL, price->warning);
    json_end_array(json);
}

static void print_price(const struct price_query *query, const struct instance_price *price)
{
    text_print_line(stdout, "%s in %s: %s %s an hour, Linux %s", price->instance.text,
                    price->region.text, price_text(price->hourly).text, price->currency.text,
                    query->is_spot ? "spot" : "on demand");
    if (price->vcpus > 0)
        text_print_line(stdout, "%" PRIu64 " vCPU%s: %s %s a vCPU-hour", price->vcpus,
                        text_plural(price->vcpus),
                        price_text(ratio_divide(price->hourly, ratio_whole(price->vcpus))).text,
                        price->currency.text);
    char *origin = price_origin(query, price);
    text_print_line(stdout, "From %s%s%s", origin,
                    price->effective.text[0] != '\0' ? "; in effect since " : "",
                    price->effective.text);
    free(origin);
}

static enum status run_price(struct session *session, struct error *error)
{
    enum provider provider = PROVIDER_AWS;
    if (provider_parse(session_operand(session, 0), &provider, error) != STATUS_OK)
        return STATUS_USAGE;
    struct price_query query =
        price_flags_query(session, provider, session_operand(session, 1), NULL);
    struct instance_price price;
    enum status status = price_find(&query, &price, error);
    if (status != STATUS_OK)
        return status;
    if (session_json(session))
        put_instance_price(session_json(session), &query, &price);
    else
        print_price(&query, &price);
    if (price.warning)
        session_warn("%s", price.warning);
    return STATUS_OK;
}

static const struct flag flags[] = {
    PRICE_FLAGS,
    {0},
};

const struct command command_price = {
    .name = "price",
    .operands = "aws|azure INSTANCE",
    .summary = "the hourly Linux price of a cloud instance",
    .groups = FLAGS_JSON,
    .flags = flags,
    .run = run_price,
};
