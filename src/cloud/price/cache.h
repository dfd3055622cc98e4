/* The last price that a service gave for each query, in the user's cache folder. */
#ifndef BUDGETTOP_CLOUD_PRICE_CACHE_H
#define BUDGETTOP_CLOUD_PRICE_CACHE_H

#include "cloud/price/price.h"

/* For both, the query's instance and region must be safe in a file's name. */

/* Of any age. False if there is none, or it is damaged or from another endpoint. */
bool price_cache_load(const struct price_query *query, struct instance_price *price);
/* A price that cannot be stored is only asked for again. */
void price_cache_store(const struct price_query *query, const struct instance_price *price);

#endif
