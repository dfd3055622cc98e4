/*
 * Well-formed records of the books, in any order and with any figures. Most changes to a journal's
 * text only damage a line, so here each few bytes choose the members of one posting.
 */
#include "fuzz.h"

#include "journal_checks.h"

#define FIRST_TIME 1798300000
#define MOST_RECORDS 40
#define PICK(choices, byte) ((choices)[(byte) % COUNT_OF(choices)])

struct choices {
    uint8_t kind, holder, grant, text, amount, price, used, limit, time, starts, ends, flags;
};

static struct ratio amount_from(uint8_t byte)
{
    static const int64_t numerators[] = {0, 1, -1, 7, 100, -250, 4999999, INT64_MAX};
    static const int64_t denominators[] = {1, 3, 100, 999983, INT64_MAX};
    return ratio_of(PICK(numerators, byte), PICK(denominators, byte / COUNT_OF(numerators)));
}

static uint64_t minutes_from(uint8_t byte)
{
    static const uint64_t extremes[] = {UNLIMITED, UNLIMITED - 2, (uint64_t)1 << 53};
    return byte < 250 ? (uint64_t)byte * byte * byte : PICK(extremes, byte);
}

static int64_t time_from(uint8_t byte)
{
    return byte ? FIRST_TIME + ((int64_t)byte * DAY_SECONDS / 4) : 0;
}

static struct posting posting_from(struct choices chosen)
{
    static const char *const holders[] = {"chem", "root", "chem/ana", "qos:q"};
    static const char *const grants[] = {"", "nsf", "doe"};
    static const char *const texts[] = {"", "root", "credit", "qos:q", "17"};
    struct posting posting = posting_blank((enum posting_kind)(chosen.kind % (POSTING_NOTICE + 1)),
                                           PICK(holders, chosen.holder));
    posting.time = FIRST_TIME + ((int64_t)chosen.time * DAY_SECONDS / 4);
    posting.grant = PICK(grants, chosen.grant);
    posting.text = PICK(texts, chosen.text);
    posting.amount = posting.terms.amount = amount_from(chosen.amount);
    posting.price = posting.share = posting.terms.carry = amount_from(chosen.price);
    posting.used_minutes = minutes_from(chosen.used);
    posting.limit_minutes = minutes_from(chosen.limit);
    posting.period_starts = posting.terms.starts = time_from(chosen.starts);
    posting.period_ends = posting.terms.ends = time_from(chosen.ends);
    posting.terms.every = (enum renewal)(chosen.flags & 3);
    posting.is_due = chosen.flags & 4;
    posting.is_estimate = chosen.flags & 8;
    posting.safety = chosen.flags & 16 ? ratio_of(9, 10) : ratio_whole(1);
    posting.tres = chosen.flags & 32 ? "billing" : "cpu";
    posting.currency = "USD";
    return posting;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer text = {0};
    for (size_t i = 0; i < size / sizeof(struct choices) && i < MOST_RECORDS; i++) {
        struct choices chosen;
        memcpy(&chosen, data + (i * sizeof chosen), sizeof chosen);
        const struct posting posting = posting_from(chosen);
        struct journal_entry entry = {.number = i + 1,
                                      .time = posting.time,
                                      .cluster = "lab",
                                      .action = CHANGE_SYNC,
                                      .postings = {&posting, 1},
                                      .outcome = OUTCOME_APPLIED,
                                      .outcome_time = posting.time};
        entry.user = entry.host = "root";
        entry.sudo_user = entry.reason = entry.key = entry.command = "";
        entry.jobs = entry.message = "";
        entry_format_intent(&entry, &text);
        entry_format_outcome(&entry, &text);
    }
    check_journal(&text);
    buffer_free(&text);
    return 0;
}
