#include <stdlib.h>
#include <string.h>

#include "config/config.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = memory_require(strndup((const char *)data, size));
    struct config *config = config_new();
    struct buffer rates = {0};
    struct error error;
    if (config_parse(config, text, "fuzz.conf", &error) == STATUS_OK)
        config_format_rates(config, &rates);
    buffer_free(&rates);
    config_free(config);
    free(text);
    return 0;
}
