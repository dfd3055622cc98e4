/* Any text is a file of budgets, or is refused with a message. */
#include "fuzz.h"

#include "budget_rows.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct currency currency;
    struct budget_file file = {0};
    currency_from_code("USD", &currency);
    read_budget_rows(data, size, &currency, &file);
    budget_file_free(&file);
    return 0;
}
