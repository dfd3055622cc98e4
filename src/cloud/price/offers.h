/* The rows that a price list has for one instance type, and the choice of the right one. */
#ifndef BUDGETTOP_CLOUD_PRICE_OFFERS_H
#define BUDGETTOP_CLOUD_PRICE_OFFERS_H

#include "base/memory.h"
#include "cloud/price/price.h"

/* Texts are never NULL. */
struct offer {
    const char *instance;
    const char *region;
    bool is_in_region;     /* or no region was asked for */
    const char *objection; /* what makes it the wrong kind of row, such as "Windows"; else "" */
    const char *currency;
    const char *effective;
    struct ratio hourly;
    uint64_t vcpus;
};

/* Zeroed, with its query set, it is empty. Its owner calls offers_free. */
struct offers {
    const struct price_query *query;
    struct offer *items;
    size_t count;
    bool is_partial; /* a file that is one page of several */
    struct arena arena;
};

/* Copies the offer. Fails past a number that no real list reaches. */
enum status offers_add(struct offers *offers, const struct offer *offer, struct error *error);
/* The one price above 0 that has no objection. */
enum status offers_choose(const struct offers *offers, struct instance_price *price,
                          struct error *error);
void offers_free(struct offers *offers);

/* Each adds all that its provider has for the query: from the query's file, or the service. */
enum status aws_read_file(struct offers *offers, struct error *error);
enum status aws_ask(struct offers *offers, struct error *error);
enum status azure_read_file(struct offers *offers, struct error *error);
enum status azure_ask(struct offers *offers, struct error *error);

#endif
