/* Reads a spreadsheet of budgets or grants. Rows must come in order, each with a holder. */
#ifndef BUDGETTOP_TESTS_FUZZ_BUDGET_ROWS_H
#define BUDGETTOP_TESTS_FUZZ_BUDGET_ROWS_H

#include <stdlib.h>

#include "base/buffer.h"
#include "change/import/budget_file.h"

static void read_budget_rows(const uint8_t *data, size_t size, const struct currency *currency,
                             struct budget_file *file)
{
    struct buffer text = {0};
    struct error error = {""};
    struct snapshot *snapshot = snapshot_new();
    snapshot_add_holder(snapshot, HOLDER_ACCOUNT)->key.account = "#a\t";
    snapshot_finish(snapshot);
    buffer_add(&text, data, size);
    if (budget_file_parse(buffer_text(&text), currency, snapshot, file, &error) != STATUS_OK &&
        !*error.message)
        abort();
    for (size_t i = 0; i < file->count; i++) {
        if (!*file->rows[i].holder || (i > 0 && file->rows[i].line <= file->rows[i - 1].line))
            abort();
    }
    snapshot_release(snapshot);
    buffer_free(&text);
}

#endif
