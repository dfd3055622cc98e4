/* The plan that charges or credits one row for something that is no job. */
#include "change/books/bookkeeping.h"

static enum status add_charge(struct bookkeeping *books, const char *typed_holder,
                              const char *typed_amount, bool is_credit, struct error *error)
{
    const struct config *config = books->priced->config;
    const struct holder *holder = NULL;
    struct amount amount;
    struct ratio value;
    if (amount_parse(typed_amount, &config->currency, &amount, error) != STATUS_OK ||
        bookkeeping_find(books, typed_holder, &holder, error) != STATUS_OK)
        return STATUS_FAILED;

    /* A charge is spent like usage, so no reserve is taken from it. */
    struct rate rate = config_rate(config, books->snapshot, holder);
    rate.safety = ratio_whole(1);
    if (rate_amount_value(&rate, amount, &value, error) != STATUS_OK)
        return fail_within(error, "%s", holder->name);
    if (ratio_sign(value) == 0)
        return fail(error, "a charge or a credit must be more than 0");
    if (books_evidence_is_shared(books->evidence, holder))
        return fail(error, "other clusters share the limit of %s, so it takes no charges",
                    holder->name);
    if (books_evidence_check_sharing(books->evidence, holder, error) != STATUS_OK ||
        bookkeeping_touch(books, holder, error) != STATUS_OK)
        return STATUS_FAILED;

    const struct book *book = draft_book(&books->draft, holder);
    if (is_credit)
        draft_give_back(&books->draft, POSTING_REFUND, book, NULL, value);
    else
        draft_spend(&books->draft, POSTING_CHARGE, book, value);
    bookkeeping_set_title(books, "%s %s %s", is_credit ? "Credit" : "Charge",
                          budget_owner_of(books->snapshot, holder)->name,
                          rate_text(&rate, value).text);
    return STATUS_OK;
}

enum status plan_charge(struct books_inputs inputs, const char *holder, const char *amount,
                        bool is_credit, struct plan **plan, struct error *error)
{
    struct bookkeeping books;
    enum status status = bookkeeping_begin(&books, inputs, CHANGE_CHARGE, error);
    if (status == STATUS_OK)
        status = add_charge(&books, holder, amount, is_credit, error);
    return bookkeeping_end(&books, status, plan, error);
}
