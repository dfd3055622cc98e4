/* Any input is priced or refused, and gives the same total however it is cut into pieces. */
#include "fuzz.h"

#include <stdlib.h>

#include "cloud/estimate.h"
#include "cloud/sacct/reader.h"

static const char *charged_tres(void *context, const char *account)
{
    (void)context;
    return account[0] == 'c' ? "billing" : "mem";
}

/* -1 if the input is refused. */
static wide_int price(const struct estimate_options *options, const struct sacct_options *form,
                      struct span input, size_t piece_bytes)
{
    struct estimate *estimate = estimate_new(options);
    struct job_sink sink = estimate_sink(estimate);
    struct sacct_reader *reader = sacct_reader_new(form, &sink);
    struct error error;
    enum status status = STATUS_OK;
    while (status == STATUS_OK && input.length > 0) {
        size_t length = input.length < piece_bytes ? input.length : piece_bytes;
        status = sacct_reader_feed(reader, input.start, length, &error);
        input = span_after(input, length);
    }
    if (status == STATUS_OK)
        status = sacct_reader_finish(reader, &error);
    estimate_finish(estimate);
    wide_int cost = status == STATUS_OK ? estimate->total.cost : -1;
    sacct_reader_free(reader);
    estimate_free(estimate);
    return cost;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum {
        SMALL_PIECE_BYTES = 7
    };
    struct catalog catalog = {0};
    if (!catalog_builtin("current", PROVIDER_AWS, &catalog))
        abort();
    struct estimate_options options = {
        .catalogs = {&catalog},
        .rule = size % 2 == 0 ? FIT_CHEAPEST : FIT_FAMILY,
        .include_failed = true,
        .charged_tres = charged_tres,
    };
    struct sacct_options form = {.columns = "JobID,JobName,State,Elapsed,AllocTRES%30,MaxRSS"};
    struct span input = {(const char *)data, size};
    if (price(&options, &form, input, SIZE_MAX) != price(&options, &form, input, SMALL_PIECE_BYTES))
        abort();
    catalog_free(&catalog);
    return 0;
}
