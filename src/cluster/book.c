#include "cluster/book.h"

#include "cluster/tres.h"

const char *const grant_state_words[] = {"future", "live", "ended", NULL};
const char *const renewal_words[] = {"", "month", "quarter", "year", NULL};
const char *const notice_kind_words[] = {"percent", "runs_out",  "ending",
                                         "held",    "statement", NULL};

static const struct field grant_fields[] = {
    FIELD(grant, name),
    FIELD_WORDS("state", grant, state, grant_state_words),
    FIELD_AS("amount", grant, terms.amount),
    FIELD_AS("carry", grant, terms.carry),
    FIELD_AS("starts", grant, terms.starts),
    FIELD_AS("ends", grant, terms.ends),
    FIELD_WORDS("every", grant, terms.every, renewal_words),
    FIELD_AS("code", grant, terms.code),
    FIELD_AS("email_entry", grant, terms.email_entry),
    FIELD(grant, was_changed),
    FIELD(grant, period_starts),
    FIELD(grant, period_ends),
    FIELD(grant, awarded),
    FIELD(grant, spent),
    FIELD(grant, left),
    FIELD(grant, excess),
    FIELD(grant, lapsed),
};

static const struct grant blank_grant = {
    .name = "",
    .state = GRANT_LIVE,
    .terms = {.amount = {0, 1}, .carry = {0, 1}, .code = ""},
    .awarded = {0, 1},
    .spent = {0, 1},
    .left = {0, 1},
    .excess = {0, 1},
    .lapsed = {0, 1},
};

const struct schema schema_grant = {grant_fields, COUNT_OF(grant_fields), sizeof(struct grant),
                                    &blank_grant};

static const struct field entry_field = {.name = "entry", .type = FIELD_UINT64};
static const struct schema schema_entry_number = {&entry_field, 1, sizeof(uint64_t), NULL};

static const struct field notice_fields[] = {
    FIELD_WORDS("kind", notice, kind, notice_kind_words),
    FIELD(notice, holder),
    FIELD(notice, tres),
    FIELD(notice, grant),
    FIELD(notice, share),
    FIELD(notice, date),
    FIELD(notice, spent),
    FIELD_AS("limit", notice, limit_minutes),
    FIELD(notice, period_starts),
    FIELD_AS("over", notice, is_over),
    FIELD_NESTED(FIELD_LIST, "entries", notice, entries, &schema_entry_number),
};

static const struct notice blank_notice = {
    .holder = "", .tres = "", .grant = "", .share = {0, 1}, .spent = {0, 1}};

const struct schema schema_notice = {notice_fields, COUNT_OF(notice_fields), sizeof(struct notice),
                                     &blank_notice};

static const struct field book_fields[] = {
    FIELD(book, holder),
    FIELD(book, entry),
    FIELD_AS("frozen_since", book, freeze.since),
    FIELD_AS("frozen_by", book, freeze.actor),
    FIELD_AS("is_frozen_by_sync", book, freeze.is_by_sync),
    FIELD_AS("earlier_max_jobs", book, freeze.earlier_max_jobs),
    FIELD(book, kept_in),
    FIELD(book, stands_for),
    FIELD(book, has_posted_price),
    FIELD(book, price_from),
    FIELD(book, synced_at),
    FIELD(book, closed_until),
    FIELD(book, warned_at),
    FIELD_NESTED(FIELD_LIST, "notices", book, notices, &schema_notice),
    FIELD(book, opened_at),
    FIELD(book, is_in_use),
    FIELD(book, tres),
    FIELD(book, currency),
    FIELD(book, price),
    FIELD(book, safety),
    FIELD(book, read_at),
    FIELD(book, used_minutes),
    FIELD(book, limit_minutes),
    FIELD(book, parent),
    FIELD(book, usage_factor),
    FIELD(book, payer),
    FIELD(book, payer_period_starts),
    FIELD_NESTED(FIELD_LIST, "grants", book, grants, &schema_grant),
};

static const struct book blank_book = {
    .holder = "",
    .freeze = {.actor = "", .earlier_max_jobs = UNLIMITED},
    .kept_in = "",
    .stands_for = "",
    .tres = "",
    .currency = "",
    .safety = {1, 1},
    .limit_minutes = UNLIMITED,
    .parent = "",
    .usage_factor = 1,
    .payer = "",
    .payer_period_starts = -1,
};

const struct schema schema_book = {book_fields, COUNT_OF(book_fields), sizeof(struct book),
                                   &blank_book};

bool book_is_open(const struct book *book)
{
    return book && book->opened_at != 0 && book->grants.count > 0;
}

struct grant *book_find_grant(const struct book *book, const char *name)
{
    for (size_t i = 0; book && i < book->grants.count; i++) {
        if (text_equal_caseless(book->grants.items[i].name, name))
            return &book->grants.items[i];
    }
    return NULL;
}

struct notice *notice_find(struct notice_list notices, const struct notice *like)
{
    for (size_t i = 0; i < notices.count; i++) {
        struct notice *notice = &notices.items[i];
        if (notice->kind == like->kind && notice->date == like->date &&
            (like->kind == NOTICE_STATEMENT || text_equal(notice->holder, like->holder)) &&
            text_equal(notice->tres, like->tres) && text_equal(notice->grant, like->grant) &&
            ratio_compare(notice->share, like->share) == 0)
            return notice;
    }
    return NULL;
}
