/* The clouds that budgettop knows. */
#ifndef BUDGETTOP_CLOUD_PROVIDER_H
#define BUDGETTOP_CLOUD_PROVIDER_H

#include "base/error.h"

enum provider {
    PROVIDER_AWS,
    PROVIDER_AZURE,
    PROVIDER_COUNT,
};

/* "aws", "azure" */
const char *provider_word(enum provider provider);
/* "AWS", "Azure" */
const char *provider_title(enum provider provider);
/* In any letter case. Fails with STATUS_USAGE. */
enum status provider_parse(const char *text, enum provider *provider, struct error *error);

#endif
