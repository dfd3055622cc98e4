#include "cli/commands/price.h"

#include <stdlib.h>

struct price_query price_flags_query(const struct session *session, enum provider provider,
                                     const char *instance, const char *known_region)
{
    struct price_query query = {
        .provider = provider,
        .instance = instance,
        .file = session_value(session, "from"),
        .endpoint = session_value(session, "endpoint"),
        .is_spot = session_has(session, "spot"),
        .skips_cache = session_has(session, "refresh"),
    };
    bool asks_aws = provider == PROVIDER_AWS && !query.file;
    const char *const regions[] = {session_value(session, "region"), known_region,
                                   asks_aws ? getenv("AWS_REGION") : NULL,
                                   asks_aws ? getenv("AWS_DEFAULT_REGION") : NULL};
    for (size_t i = 0; i < COUNT_OF(regions) && !query.region; i++)
        if (regions[i] && regions[i][0] != '\0')
            query.region = regions[i];
    return query;
}
