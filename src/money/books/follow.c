#include "money/books/follow.h"

#include "rules/usage.h"

enum status follow_check_counter(const struct snapshot *snapshot, const struct config *config,
                                 const struct holder *holder, struct error *error)
{
    const struct policy *policy = &snapshot->policy;
    if (!policy->is_known)
        return fail(error,
                    "%s does not tell whether usage decays or is reset, which the books must know; "
                    "run this with --source libslurm",
                    snapshot->cluster.source);
    if (policy_enforcement(policy) == ENFORCEMENT_NOT_COUNTED)
        return fail(error,
                    "this cluster counts no usage, so it can keep no books; slurm.conf needs "
                    "PriorityType=priority/multifactor and AccountingStorageEnforce=limits");
    if (policy->reset_period != RESET_NONE)
        return fail(error, "Slurm resets all usage, so it can keep no books; slurm.conf needs "
                           "PriorityUsageResetPeriod=NONE, and an allowance renews in its place");
    if (holder->usage != KNOWLEDGE_KNOWN || holder->limits != KNOWLEDGE_KNOWN)
        return fail(error, "the usage of %s is %s", holder->name,
                    holder->usage == KNOWLEDGE_HIDDEN ? "hidden from you (PrivateData)"
                                                      : "not known here; use --source libslurm");
    if (usage_half_life_seconds(policy, holder, config_rate(config, snapshot, holder).tres) == 0)
        return STATUS_OK;
    const bool is_qos = holder->key.kind == HOLDER_QOS;
    return fail(error,
                "the usage of %s decays, so it can keep no books: %s%s, or put "
                "PriorityDecayHalfLife=0 PriorityUsageResetPeriod=NONE in slurm.conf",
                holder->name, is_qos ? "give it the flag NoDecay" : "run budgettop nodecay ",
                holder->key.account);
}

enum status follow_check_rate(const struct book *book, const struct rate *rate, struct error *error)
{
    struct currency currency = *rate->currency;
    if (book_has_rate(book, rate) || (!book->is_in_use && !ratio_is_valid(book->price)))
        return STATUS_OK;
    (void)currency_from_code(book->currency, &currency);
    const struct rate posted = {book->tres, book->price, book->safety, &currency};
    return fail(
        error,
        "the configuration has %s, and the books %s; put the old rate back and give a new "
        "price a line \"price from DATE = ...\", or book the difference with budgettop sync "
        "--accept",
        rate_price_text(rate).text, rate_price_text(&posted).text);
}

uint64_t follow_used_minutes(const struct holder *holder, const struct book *book)
{
    return holder_counter(holder, book->tres).used_seconds / 60;
}

static void post_counter(struct draft *draft, const struct holder *holder, uint64_t used_minutes)
{
    struct posting posting = posting_blank(POSTING_COUNTER, holder->name);
    posting.used_minutes = used_minutes;
    posting.text = holder->parent_account;
    draft_post(draft, posting);
}

void follow_shift(struct draft *draft, const struct holder *holder, wide_int minutes)
{
    const struct book *book = draft_book(draft, holder);
    minutes = minutes < -(wide_int)book->used_minutes ? -(wide_int)book->used_minutes : minutes;
    const struct ratio value = ledger_value(book, ratio_whole(minutes));
    post_counter(draft, holder, (uint64_t)(book->used_minutes + minutes));
    if (minutes > 0)
        draft_spend(draft, POSTING_CORRECTION, book, value);
    else
        draft_give_back(draft, POSTING_CORRECTION, book, book->payer, ratio_negate(value));
}

void follow_counter(struct draft *draft, const struct holder *holder)
{
    const struct book *book = draft_book(draft, holder);
    struct posting reading = posting_blank(POSTING_READING, holder->name);
    reading.used_minutes = follow_used_minutes(holder, book);
    if (reading.used_minutes < book->used_minutes)
        follow_shift(draft, holder, (wide_int)reading.used_minutes - book->used_minutes);
    else if (reading.used_minutes > book->used_minutes)
        draft_post(draft, reading);
}

static void post_configured_rate(struct draft *draft, enum posting_kind kind,
                                 const struct holder *holder)
{
    const struct rate rate = config_rate(draft->config, draft->snapshot, holder);
    draft_post_rate(draft, kind, holder, &rate,
                    config_posted_price_day(draft->config, draft->snapshot, holder));
}

const struct book *follow_open(struct draft *draft, const struct holder *holder)
{
    post_configured_rate(draft, POSTING_OPEN, holder);
    return draft_book(draft, holder);
}

/* Takes the configured rate, which is not the posted one, and books what that does to `Left`. */
static void follow_rate(struct draft *draft, const struct holder *holder)
{
    const struct book *book = draft_book(draft, holder);
    if (!book->is_in_use) {
        follow_open(draft, holder);
        return;
    }
    post_configured_rate(draft, POSTING_PRICE, holder);
    if (follow_used_minutes(holder, book) != book->used_minutes)
        post_counter(draft, holder, follow_used_minutes(holder, book));
    draft_note_limit(draft, book, holder_counter(holder, book->tres).limit_minutes, "");
}

void follow_slurm(struct draft *draft, const struct holder *holder, const char *actor)
{
    const struct book *book = draft_book(draft, holder);
    const struct rate rate = config_rate(draft->config, draft->snapshot, holder);
    follow_counter(draft, holder);
    if (!book_has_rate(book, &rate))
        follow_rate(draft, holder);
    draft_note_limit(draft, book, holder_counter(holder, book->tres).limit_minutes, actor);
}

struct book_totals follow_totals(const struct snapshot *snapshot, const struct config *config,
                                 const struct holder *holder, const struct rate *rate)
{
    const struct book *book = holder_book(holder);
    const struct counter counter = holder_counter(holder, book->tres);
    const wide_int unread_minutes = (wide_int)(counter.used_seconds / 60) - book->used_minutes;
    struct book_totals totals = book_totals(book);

    if (unread_minutes < 0 || ratio_sign(totals.excess) != 0 ||
        counter.limit_minutes != book->limit_minutes || !book_has_rate(book, rate)) {
        struct draft draft = draft_begin(snapshot, config);
        follow_slurm(&draft, holder, "");
        totals = book_totals(draft_book(&draft, holder));
        draft_free(&draft);
    } else if (unread_minutes > 0) {
        const struct ratio unread = ledger_value(book, ratio_whole(unread_minutes));
        totals.spent = ratio_add(totals.spent, unread);
        totals.left = ratio_subtract(totals.left, unread);
    }
    return totals;
}
