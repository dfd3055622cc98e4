/* Any text is a budget file or is refused with a message; rows come in order, each with a holder.
 */
#include "fuzz.h"

#include <stdlib.h>

#include "change/import/budget_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer text = {0};
    buffer_add(&text, data, size);
    struct currency currency;
    currency_from_code("USD", &currency);
    struct budget_file file = {0};
    struct error error = {""};
    struct snapshot *snapshot = snapshot_new();
    snapshot_add_holder(snapshot, HOLDER_ACCOUNT)->key.account = "#a\t";
    snapshot_finish(snapshot);
    if (budget_file_parse(buffer_text(&text), &currency, snapshot, &file, &error) != STATUS_OK &&
        !*error.message)
        abort();
    for (size_t i = 0; i < file.count; i++) {
        if (!*file.rows[i].holder || (i > 0 && file.rows[i].line <= file.rows[i - 1].line))
            abort();
    }
    budget_file_free(&file);
    snapshot_release(snapshot);
    buffer_free(&text);
    return 0;
}
