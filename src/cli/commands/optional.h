/* Texts and figures that may be absent: null in JSON, and an empty cell in a listing. */
#ifndef BUDGETTOP_CLI_COMMANDS_OPTIONAL_H
#define BUDGETTOP_CLI_COMMANDS_OPTIONAL_H

#include "cluster/tres.h"
#include "config/rate.h"
#include "output/json_writer.h"

/* For listing_text and json_put_text, which take NULL as absent. */
static inline const char *null_if_empty(const char *text)
{
    return *text ? text : NULL;
}

static inline void put_count_if(struct json_writer *json, const char *key, bool is_present,
                                uint64_t count)
{
    if (is_present)
        json_put_count(json, key, count);
    else
        json_put_text(json, key, NULL);
}

static inline void put_finite(struct json_writer *json, const char *key, uint64_t count)
{
    put_count_if(json, key, count != UNLIMITED, count);
}

static inline void put_price(struct json_writer *json, const struct rate *rate)
{
    json_put_text(json, "price", rate_has_price(rate) ? ratio_text_exact(rate->price).text : NULL);
}

#endif
