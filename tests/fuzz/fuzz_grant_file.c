/* Any text is a file of grants whose cells give sound terms, or is refused with a message. */
#include "fuzz.h"

#include "budget_rows.h"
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct currency currency;
    struct budget_file file = {.is_of_grants = true};
    currency_from_code("USD", &currency);
    read_budget_rows(data, size, &currency, &file);
    for (size_t i = 0; i < file.count; i++)
        check_terms(&file.rows[i], &currency);
    budget_file_free(&file);
    return 0;
}
