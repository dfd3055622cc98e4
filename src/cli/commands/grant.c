/* budgettop grant: each grant and allowance, with what is spent, left and lapsed. */
#include "base/zone.h"
#include "cli/commands/optional.h"
#include "cli/session.h"
#include "journal/addresses.h"
#include "money/books/calendar.h"
#include "money/books/follow.h"

enum grant_column {
    HOLDER,
    NAME,
    STATE,
    AMOUNT,
    SPENT,
    LEFT,
    LAPSED,
    STARTS,
    ENDS,
    EVERY,
    CARRY,
    RENEWS,
    CODE,
    EMAIL,
    AWARDED,
    EXCESS,
};

static const struct column columns[] = {
    [HOLDER] = {"holder", "HOLDER", 0, NULL},
    [NAME] = {"name", "GRANT", 0, NULL},
    [STATE] = {"state", "STATE", 0, NULL},
    [AMOUNT] = {"amount", "AMOUNT", COLUMN_RIGHT, NULL},
    [SPENT] = {"spent", "SPENT", COLUMN_RIGHT, NULL},
    [LEFT] = {"left", "LEFT", COLUMN_RIGHT, NULL},
    [LAPSED] = {"lapsed", "LAPSED", COLUMN_RIGHT, NULL},
    [STARTS] = {"starts", "STARTS", 0, NULL},
    [ENDS] = {"ends", "ENDS", COLUMN_IF_FILLED, NULL},
    [EVERY] = {"every", "EVERY", COLUMN_IF_FILLED, NULL},
    [CARRY] = {"carry", "CARRY", COLUMN_RIGHT | COLUMN_IF_FILLED, NULL},
    [RENEWS] = {"renews_on", "RENEWS", COLUMN_IF_FILLED, NULL},
    [CODE] = {"code", "CODE", COLUMN_IF_FILLED, NULL},
    [EMAIL] = {"email", "EMAIL", COLUMN_NOT_TABLE, NULL},
    [AWARDED] = {"this_period", "THIS PERIOD", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [EXCESS] = {"held_back", "HELD BACK", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
};

struct grant_listing {
    const struct priced_snapshot *priced;
    struct listing *listing;
    struct address_book addresses;
    size_t due_count;
};

/* Hours have their unit in every format, so that they are never taken for money. */
static void put_value(struct listing *listing, size_t column, const struct rate *rate,
                      struct ratio value)
{
    if (rate_has_price(rate))
        listing_money(listing, column, rate->currency, value);
    else
        listing_figure(listing, column, rate_text(rate, value).text,
                       text_short("%sh", ratio_text(value, 2).text).text);
}

static void put_terms(struct grant_listing *list, const struct holder *holder,
                      const struct grant *grant)
{
    struct listing *listing = list->listing;
    const struct grant_terms *terms = &grant->terms;
    const struct contact inherited =
        config_contact(list->priced->config, list->priced->snapshot, holder);
    const int64_t ends = grant->state == GRANT_ENDED ? grant->period_ends : terms->ends;

    listing_text(listing, STARTS, grant_start_text(terms->starts).text);
    if (ends)
        listing_text(listing, ENDS, grant_end_text(ends).text);
    listing_text(listing, EVERY, null_if_empty(renewal_words[terms->every]));
    if (ratio_sign(terms->carry) > 0) {
        const struct ratio percent = ratio_multiply(terms->carry, ratio_whole(100));
        listing_text(listing, CARRY,
                     text_short("%s%%", ratio_text_trimmed(percent, 0, 9).text).text);
    }
    if (grant->state == GRANT_LIVE && grant->period_ends != terms->ends)
        listing_text(listing, RENEWS, grant_start_text(grant->period_ends).text);
    listing_text(listing, CODE, null_if_empty(*terms->code ? terms->code : inherited.code));
    if (listing_wants(listing, EMAIL))
        listing_text(listing, EMAIL,
                     null_if_empty(terms->email_entry
                                       ? address_of_grant(&list->addresses, holder->name, grant)
                                       : inherited.email));
}

static void put_grants(struct grant_listing *list, const struct holder *holder)
{
    const struct priced_snapshot *priced = list->priced;
    const struct rate rate = config_rate(priced->config, priced->snapshot, holder);
    struct draft draft = draft_begin(priced->snapshot, priced->config);
    const struct book *book = draft_book(&draft, holder);
    if (holder->usage == KNOWLEDGE_KNOWN && holder->limits == KNOWLEDGE_KNOWN)
        follow_slurm(&draft, holder, "");

    for (size_t i = 1; i < book->grants.count; i++) {
        const struct grant *grant = &book->grants.items[i];
        const bool is_future = grant->state == GRANT_FUTURE;
        listing_text(list->listing, HOLDER, budget_owner_of(priced->snapshot, holder)->name);
        listing_text(list->listing, NAME, grant->name);
        listing_text(list->listing, STATE, grant_state_words[grant->state]);
        put_value(list->listing, AMOUNT, &rate, grant_amount(grant));
        put_value(list->listing, SPENT, &rate, grant->spent);
        put_value(list->listing, LEFT, &rate,
                  is_future ? ratio_multiply(grant->terms.amount, book->safety)
                            : ratio_add(grant->left, grant->excess));
        put_value(list->listing, LAPSED, &rate, grant->lapsed);
        put_value(list->listing, AWARDED, &rate, grant->awarded);
        put_value(list->listing, EXCESS, &rate, grant->excess);
        put_terms(list, holder, grant);
        listing_end_row(list->listing);
    }
    list->due_count += *calendar_due_text(priced->snapshot, priced->config, holder, 0).text != '\0';
    draft_free(&draft);
}

static void put_chosen(struct grant_listing *list, const struct holder *chosen)
{
    const struct snapshot *snapshot = list->priced->snapshot;
    const struct zone_scope zone = zone_enter(list->priced->config->timezone);
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        const struct book *book = holder_book(holder);
        if (book_is_open(book) && book->grants.count > 1 && holder->usage != KNOWLEDGE_HIDDEN &&
            (!chosen || holder == chosen ||
             snapshot_is_within(snapshot, budget_owner_of(snapshot, holder), chosen)))
            put_grants(list, holder);
    }
    zone_leave(zone);
}

static enum status run_grant(struct session *session, struct error *error)
{
    const struct read_request request = {.parts = PART_ACCOUNTS | PART_USERS | PART_POLICY};
    const char *typed = session_operand(session, 0);
    const struct holder *chosen = NULL;
    struct grant_listing list = {0};
    enum status status = session_read(session, &request, &list.priced, error);
    if (status != STATUS_OK)
        return status;
    const struct snapshot *snapshot = list.priced->snapshot;
    if (*snapshot->cluster.books_problem)
        return fail(error, "the books cannot be read: %s", snapshot->cluster.books_problem);
    if (typed && snapshot_resolve_holder(snapshot, typed, &chosen, error) != STATUS_OK)
        return STATUS_FAILED;

    struct json_writer *json = session_json(session);
    if (json) {
        json_put_text(json, "cluster", snapshot->cluster.name);
        json_put_text(json, "currency", list.priced->config->currency.code);
    }
    status =
        session_open_listing(session, "grants", columns, COUNT_OF(columns), &list.listing, error);
    if (status != STATUS_OK)
        return status;
    list.addresses.journal = session->journal;
    put_chosen(&list, chosen);
    session_close_listing(session, list.listing);
    address_book_free(&list.addresses);
    if (list.due_count > 0)
        session_warn("%zu budget%s a grant that is due to start, renew or end: run budgettop sync",
                     list.due_count, list.due_count == 1 ? " has" : "s have");
    return STATUS_OK;
}

const struct command command_grant = {
    .name = "grant",
    .operands = "[HOLDER]",
    .summary = "list grants and allowances; see also grant add, change, end and import",
    .groups = FLAGS_FORMAT,
    .run = run_grant,
};
