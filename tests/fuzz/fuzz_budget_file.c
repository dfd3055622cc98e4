/*
 * Any text is a file of budgets, and of grants, or is refused with a message. Rows come in order,
 * each with a holder, and a grant's cells give terms that can be told, or a message.
 */
#include "fuzz.h"

#include <stdlib.h>

#include "change/books/terms.h"

#define NOW 1798761600

static void check_terms(const struct budget_row *row, const struct currency *currency)
{
    const struct rate rate = {"cpu", ratio_of(1, 20), ratio_whole(1), currency};
    const struct grant_request request = {
        .amount = row->budget,
        .starts = *row->starts ? row->starts : NULL,
        .ends = *row->ends ? row->ends : NULL,
        .every = *row->every ? row->every : NULL,
        .carry = *row->carry ? row->carry : NULL,
        .code = row->code,
        .email = row->email,
    };
    struct grant_terms terms = ((const struct grant *)schema_grant.blank)->terms;
    struct error error = {""};
    if (terms_apply_request(&request, &rate, NOW, &terms, &error) != STATUS_OK) {
        if (!*error.message)
            abort();
        return;
    }
    const struct period period = grant_period_at(&terms, NOW);
    const bool is_live = terms.starts <= NOW && (!terms.ends || terms.ends > NOW);
    if (ratio_sign(terms.amount) <= 0 ||
        (is_live && (period.starts > NOW || (period.ends && period.ends <= NOW))))
        abort();
}

static void read_as(const char *text, bool is_of_grants, const struct snapshot *snapshot)
{
    struct currency currency;
    currency_from_code("USD", &currency);
    struct budget_file file = {.is_of_grants = is_of_grants};
    struct error error = {""};
    if (budget_file_parse(text, &currency, snapshot, &file, &error) != STATUS_OK && !*error.message)
        abort();
    for (size_t i = 0; i < file.count; i++) {
        if (!*file.rows[i].holder || (i > 0 && file.rows[i].line <= file.rows[i - 1].line))
            abort();
        if (is_of_grants)
            check_terms(&file.rows[i], &currency);
    }
    budget_file_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer text = {0};
    buffer_add(&text, data, size);
    struct snapshot *snapshot = snapshot_new();
    snapshot_add_holder(snapshot, HOLDER_ACCOUNT)->key.account = "#a\t";
    snapshot_finish(snapshot);
    read_as(buffer_text(&text), false, snapshot);
    read_as(buffer_text(&text), true, snapshot);
    snapshot_release(snapshot);
    buffer_free(&text);
    return 0;
}
