/* A grant's terms, from what a person typed. Dates are read in the local zone. */
#ifndef BUDGETTOP_CHANGE_BOOKS_TERMS_H
#define BUDGETTOP_CHANGE_BOOKS_TERMS_H

#include "change/books/plans.h"

/* Lays what the request gives over `terms`, and checks the whole. Texts are borrowed. */
enum status terms_apply_request(const struct grant_request *request, const struct rate *rate,
                                int64_t now, struct grant_terms *terms, struct error *error);

enum status terms_check_name(const char *name, struct error *error);

/* Whether they are the same in all but the address. */
bool terms_equal(const struct grant_terms *left, const struct grant_terms *right);

#endif
