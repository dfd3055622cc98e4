/* Any catalogue that is accepted holds a job, and not for nothing. */
#include "fuzz.h"

#include <stdlib.h>

#include "cloud/fit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer text = {0};
    buffer_add(&text, data, size);
    struct catalog catalog = {0};
    struct error error;
    if (catalog_parse(buffer_text(&text), &catalog, &error) == STATUS_OK) {
        const struct demand demand = {.cpus = 48, .nodes = 2, .memory = KILO * MEMORY_SCALE};
        struct fitter *fitter = fitter_new(&catalog, FIT_CHEAPEST, false);
        struct fit fit = fitter_fit(fitter, &demand);
        if (!fit.instance || fit.instance->hourly == 0 ||
            fit.count * fit.instance->cpus < demand.cpus ||
            catalog_customer_name(&catalog, fit.instance).text[0] == '\0')
            abort();
        fitter_free(fitter);
    }
    catalog_free(&catalog);
    buffer_free(&text);
    return 0;
}
