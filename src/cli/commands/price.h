/* The flags with which `price` and `init` say where a price comes from. */
#ifndef BUDGETTOP_CLI_COMMANDS_PRICE_H
#define BUDGETTOP_CLI_COMMANDS_PRICE_H

#include "cli/session.h"
#include "cloud/price/price.h"

/* For a command's list of flags. */
/* clang-format off */
#define PRICE_FLAGS                                                                       \
    {"region", 0, "REGION", "such as eu-north-1 or eastus; for AWS, $AWS_REGION will do"}, \
    {"spot", 0, NULL, "the spot price, which only Azure lists"},                           \
    {"from", 0, "FILE", "read a saved reply or an offer file in place of the service"},   \
    {"endpoint", 0, "URL", "ask this address in place of the provider's"},                 \
    {"refresh", 0, NULL, "ask again, though the price was fetched in the last day"}
/* clang-format on */

/* `known_region` stands in for --region, and may be NULL. Texts are borrowed. */
struct price_query price_flags_query(const struct session *session, enum provider provider,
                                     const char *instance, const char *known_region);

#endif
