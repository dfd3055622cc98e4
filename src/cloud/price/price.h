/* The hourly Linux price of one instance type, from a provider's price list. */
#ifndef BUDGETTOP_CLOUD_PRICE_PRICE_H
#define BUDGETTOP_CLOUD_PRICE_PRICE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/ratio.h"
#include "cloud/provider.h"

/* Texts are borrowed. */
struct price_query {
    enum provider provider;
    const char *instance;
    const char *region;   /* may be NULL with a file that has one region */
    const char *file;     /* a saved reply or an offer file; NULL to ask the service */
    const char *endpoint; /* NULL for the provider's own */
    bool is_spot;
    bool skips_cache;
};

struct instance_price {
    struct short_text instance; /* as the list spells it */
    struct short_text region;
    struct short_text currency;
    struct short_text effective; /* the date since which the price holds; "" if not stated */
    struct ratio hourly;         /* above 0 */
    uint64_t vcpus;              /* 0 if the list does not say */
    int64_t fetched_at;          /* 0 for a file */
    int64_t changes_at;          /* when the list says that the price ends or changes; else 0 */
    const char *warning;         /* for whoever shows the price to pass on; static, or NULL */
    bool is_cached;
};

/*
 * An answer of the service is kept for a day, or until it changes. No price, or several, is a
 * failure that lists what was found. STATUS_USAGE if the query is malformed.
 */
enum status price_find(const struct price_query *query, struct instance_price *price,
                       struct error *error);

/* "the AWS Price List on 2026-07-01", or the file's name. The caller frees it. */
char *price_origin(const struct price_query *query, const struct instance_price *price);

#endif
