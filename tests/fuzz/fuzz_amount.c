#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "cluster/tres.h"
#include "config/rate.h"
#include "fuzz.h"

/* All that is typed as one word: amounts, dates, durations and lists of TRES. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct currency dollar = {"USD", "$", 2};
    const struct rate rate = {"cpu", ratio_of(943, 10000), ratio_of(9, 10), &dollar};
    char *text = memory_require(strndup((const char *)data, size));
    struct error error;
    struct amount amount;
    uint64_t minutes = 0;
    if (amount_parse(text, &dollar, &amount, &error) == STATUS_OK) {
        if (!ratio_is_valid(amount.value) || ratio_sign(amount.value) < 0)
            abort();
        if (rate_minutes(&rate, amount, 1000, &minutes, &error) == STATUS_OK &&
            amount.unit == AMOUNT_MONEY &&
            ratio_compare(rate_budget(&rate, ratio_whole(minutes)), amount.value) > 0)
            abort();
    }
    int64_t seconds = 0;
    (void)date_parse_end(text, &seconds, &error);
    if (duration_parse(text, &seconds) && seconds < 0)
        abort();
    struct arena arena = {0};
    struct tres_list list;
    (void)tres_list_parse(text, &arena, &list, &error);
    arena_free(&arena);
    free(text);
    return 0;
}
