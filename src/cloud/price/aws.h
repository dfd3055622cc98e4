/* What AWS's two modules share: aws_list.c reads the list, and aws_service.c fetches it. */
#ifndef BUDGETTOP_CLOUD_PRICE_AWS_H
#define BUDGETTOP_CLOUD_PRICE_AWS_H

#include "cloud/price/offers.h"

/* Adds the offers of one reply of GetProducts or, if `page` is NULL, of the query's file. */
enum status aws_read_list(struct offers *offers, const struct buffer *page, struct error *error);

#endif
