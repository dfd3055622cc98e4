/* Asks a price service for one page, patiently. */
#ifndef BUDGETTOP_CLOUD_PRICE_SERVICE_H
#define BUDGETTOP_CLOUD_PRICE_SERVICE_H

#include "http/client.h"

enum {
    SERVICE_MAX_PAGES = 200
};

#define SERVICE_MAX_PAGE_BYTES ((size_t)32 << 20)

/*
 * Sets the request's limits, and tries again while the service is throttling or failing. The body
 * of a successful reply goes into the empty `body`. A failure has the service's own message.
 */
enum status service_fetch(struct http_request request, struct buffer *body, struct error *error);

#endif
