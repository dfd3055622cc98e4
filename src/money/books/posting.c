#include "money/books/posting.h"

#include "base/clock.h"
#include "cluster/tres.h"

static const char *const kind_words[] = {
    "reading",    "open",   "price",  "counter",    "limit",  "factor",       "deposit",
    "adjustment", "charge", "refund", "correction", "terms",  "former_terms", "start",
    "end",        "lapse",  "reopen", "cancel",     "freeze", "thaw",         "kept_in",
    "job",        "sync",   "month",  "close",      "notice", NULL,
};

static const struct field fields[] = {
    FIELD_WORDS("kind", posting, kind, kind_words),
    FIELD(posting, holder),
    FIELD(posting, time),
    FIELD_AS("due", posting, is_due),
    FIELD(posting, grant),
    FIELD(posting, amount),
    FIELD(posting, share),
    FIELD(posting, text),
    FIELD_AS("used", posting, used_minutes),
    FIELD_AS("limit", posting, limit_minutes),
    FIELD_AS("estimate", posting, is_estimate),
    FIELD(posting, period_starts),
    FIELD(posting, period_ends),
    FIELD_AS("award", posting, terms.amount),
    FIELD_AS("carry", posting, terms.carry),
    FIELD_AS("starts", posting, terms.starts),
    FIELD_AS("ends", posting, terms.ends),
    FIELD_WORDS("every", posting, terms.every, renewal_words),
    FIELD_AS("code", posting, terms.code),
    FIELD_AS("email_entry", posting, terms.email_entry),
    FIELD(posting, tres),
    FIELD(posting, currency),
    FIELD(posting, price),
    FIELD(posting, safety),
    FIELD(posting, price_from),
    FIELD(posting, zone),
    FIELD_NESTED(FIELD_LIST, "usage", posting, usage, &schema_usage_line),
    FIELD_NESTED(FIELD_LIST, "bill", posting, bill, &schema_bill_line),
    FIELD_NESTED(FIELD_LIST, "notices", posting, notices, &schema_notice),
};

static const struct posting blank = {
    .holder = "",
    .grant = "",
    .amount = {0, 1},
    .share = {0, 1},
    .text = "",
    .limit_minutes = UNLIMITED,
    .terms = {.amount = {0, 1}, .carry = {0, 1}, .code = ""},
    .tres = "",
    .currency = "",
    .safety = {1, 1},
    .zone = "",
};

const struct schema schema_posting = {fields, COUNT_OF(fields), sizeof(struct posting), &blank};

struct posting posting_blank(enum posting_kind kind, const char *holder)
{
    struct posting posting = blank;
    posting.kind = kind;
    posting.holder = holder;
    return posting;
}

struct short_text posting_month_text(const struct posting *posting)
{
    return text_short("%.7s", date_text((posting->period_starts + posting->period_ends) / 2).text);
}
