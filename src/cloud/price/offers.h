/* Private to price/: reads a price list's rows ("offers") for one instance type, and picks one. */
#ifndef BUDGETTOP_CLOUD_PRICE_OFFERS_H
#define BUDGETTOP_CLOUD_PRICE_OFFERS_H

#include "base/memory.h"
#include "cloud/price/price.h"
#include "http/client.h"
#include "http/json_rows.h"

#define SERVICE_MAX_PAGE_BYTES ((size_t)32 << 20)

/* Texts are never NULL. */
struct offer {
    const char *instance;
    const char *region;
    bool is_in_region;       /* or no region was asked for */
    const char *skip_reason; /* why it is not the price wanted, such as "Windows"; else "" */
    const char *currency;
    const char *effective;
    int64_t changes_at; /* when a row of the right kind comes into effect, or ends; else 0 */
    struct ratio hourly;
    uint64_t vcpus;
};

/* Zeroed, with its query and time set, it is empty. Its owner calls offers_free. */
struct offers {
    const struct price_query *query;
    int64_t now;
    struct offer *items;
    size_t count;
    struct buffer next_page; /* the link or token that the last page read gave; else empty */
    struct arena arena;
};

/*
 * "2026-07-01T00:00:00Z", in UTC unless it has an offset. A bare date is given `bare_date_seconds`.
 * 0 if the text is not a date.
 */
int64_t offer_parse_time(const char *text, int64_t bare_date_seconds);

/* Copies the offer. Fails past a number that no real list reaches. */
enum status offers_add(struct offers *offers, const struct offer *offer, struct error *error);
/* Feeds `page` or, if that is NULL, the query's file to a reader of several documents. */
enum status offers_read_json(struct offers *offers, const struct buffer *page,
                             struct json_rows *rows, struct error *error);
/* Keeps the page's member `key` as `next_page`. */
void offers_note_next_page(struct offers *offers, const cJSON *page, const char *key);
/* Takes the one price above 0 that has no skip_reason. Fails, listing them, for none or several. */
enum status offers_choose(const struct offers *offers, struct instance_price *price,
                          struct error *error);
void offers_free(struct offers *offers);

/* Adds the offers in `page` or, if that is NULL, in the query's file. */
typedef enum status (*price_list_reader)(struct offers *offers, const struct buffer *page,
                                         struct error *error);
/* Fills the empty `page` with the one that `next_page` names or, if that is "", with the first. */
typedef enum status (*page_fetcher)(const struct price_query *query, const char *next_page,
                                    struct buffer *page, struct error *error);

enum status aws_read_list(struct offers *offers, const struct buffer *page, struct error *error);
enum status aws_fetch_page(const struct price_query *query, const char *next_page,
                           struct buffer *page, struct error *error);
enum status azure_read_list(struct offers *offers, const struct buffer *page, struct error *error);
enum status azure_fetch_page(const struct price_query *query, const char *next_page,
                             struct buffer *page, struct error *error);

/* Adds the offers of every page that the service has for the query. */
enum status service_read_pages(struct offers *offers, page_fetcher fetch_page,
                               price_list_reader read_list, struct error *error);
/*
 * Sets the request's limits, and tries again while the service is throttling or failing. The body
 * of a successful reply goes into the empty `body`. A failure has the service's own message.
 */
enum status service_fetch(struct http_request request, struct buffer *body, struct error *error);

#endif
