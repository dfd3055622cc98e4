#include "change/books/terms.h"

#include <string.h>

#include "base/clock.h"
#include "base/email.h"

#define LONGEST_NAME_BYTES 80
#define LONGEST_CODE_BYTES 200

static enum status check_text(const char *what, const char *text, size_t longest_bytes,
                              struct error *error)
{
    struct buffer safe = {0};
    text_add_safe_utf8(&safe, text);
    const bool is_plain = text_equal(buffer_text(&safe), text);
    buffer_free(&safe);
    if (!is_plain || strlen(text) > longest_bytes)
        return fail(error, "a grant's %s is one line of UTF-8, of %zu bytes at most", what,
                    longest_bytes);
    return STATUS_OK;
}

enum status terms_check_name(const char *name, struct error *error)
{
    if (!name || !name[strspn(name, " \t")])
        return fail(error, "a grant needs a name");
    return check_text("name", name, LONGEST_NAME_BYTES, error);
}

static enum status read_renewal(const char *typed, enum renewal *every, struct error *error)
{
    static const char *const spellings[] = {
        [RENEWS_NEVER] = "never,once,no,none",
        [RENEWS_MONTHLY] = "month,monthly",
        [RENEWS_QUARTERLY] = "quarter,quarterly",
        [RENEWS_YEARLY] = "year,yearly,annual,annually",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (text_list_has(spellings[i], typed)) {
            *every = (enum renewal)i;
            return STATUS_OK;
        }
    }
    return fail(error, "an allowance renews every month, quarter or year, not '%.40s'", typed);
}

static enum status read_amount(const char *typed, const struct rate *rate, struct ratio *value,
                               struct error *error)
{
    struct amount amount;
    if (amount_parse(typed, rate->currency, &amount, error) != STATUS_OK ||
        rate_amount_value(rate, amount, value, error) != STATUS_OK)
        return STATUS_FAILED;
    if (ratio_compare(*value, rate_budget(rate, ratio_whole(1))) < 0)
        return fail(error, "a grant must buy at least one %s-minute, Slurm's smallest step",
                    rate->tres);
    return STATUS_OK;
}

static enum status read_dates(const struct grant_request *request, int64_t now,
                              struct grant_terms *terms, struct error *error)
{
    if (request->starts && date_parse(request->starts, &terms->starts, NULL, error) != STATUS_OK)
        return fail_within(error, "its start");
    if (!request->starts && !terms->starts)
        terms->starts = renewal_calendar_start(terms->every, now);
    if (request->ends && text_equal_caseless(request->ends, "never"))
        terms->ends = 0;
    else if (request->ends && date_parse_end(request->ends, &terms->ends, error) != STATUS_OK)
        return fail_within(error, "its end");

    if (terms->starts <= 0)
        return fail(error, "it starts before 1970");
    if (request->starts && terms->ends && terms->ends <= terms->starts)
        return fail(error, "it ends (%s) before it starts (%s)", grant_end_text(terms->ends).text,
                    grant_start_text(terms->starts).text);
    return STATUS_OK;
}

enum status terms_apply_request(const struct grant_request *request, const struct rate *rate,
                                int64_t now, struct grant_terms *terms, struct error *error)
{
    if ((request->amount &&
         read_amount(request->amount, rate, &terms->amount, error) != STATUS_OK) ||
        (request->every && read_renewal(request->every, &terms->every, error) != STATUS_OK) ||
        (request->carry &&
         amount_parse_share(request->carry, "carry", &terms->carry, error) != STATUS_OK) ||
        (request->code &&
         check_text("code", request->code, LONGEST_CODE_BYTES, error) != STATUS_OK) ||
        (request->email && *request->email && email_check(request->email, error) != STATUS_OK) ||
        read_dates(request, now, terms, error) != STATUS_OK)
        return STATUS_FAILED;
    if (terms->every == RENEWS_NEVER && ratio_sign(terms->carry) > 0)
        return fail(error, "only an allowance has a carry: say that it renews every month, quarter "
                           "or year");
    if (request->code)
        terms->code = request->code;
    if (request->email)
        terms->email_entry = 0;
    return STATUS_OK;
}

bool terms_equal(const struct grant_terms *left, const struct grant_terms *right)
{
    return ratio_compare(left->amount, right->amount) == 0 &&
           ratio_compare(left->carry, right->carry) == 0 && left->starts == right->starts &&
           left->ends == right->ends && left->every == right->every &&
           text_equal(left->code, right->code);
}
