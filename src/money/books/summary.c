#include "money/books/summary.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/zone.h"
#include "money/books/figures.h"

#define MOST_NAMED_JOBS 3

/* Postings that are told as one, such as all that a late sync lets lapse of one allowance. */
struct news {
    struct posting posting; /* the last of them, with the sum of their amounts */
    size_t count;
    bool is_change; /* of terms; or for a start, a renewal */
};

struct holder_news {
    const char *holder;
    struct news *items;
    size_t count;
    const struct posting *previous;
    size_t job_count;
};

static void add_money(struct buffer *text, const struct posting *posting, const struct rate *rate,
                      const char *if_positive, const char *if_negative)
{
    const bool is_negative = ratio_sign(posting->amount) < 0;
    buffer_format(
        text, "%s%s%s %s",
        rate_text(rate, is_negative ? ratio_negate(posting->amount) : posting->amount).text,
        *posting->grant ? " in " : "", posting->grant, is_negative ? if_negative : if_positive);
}

static void add_start(struct buffer *text, const struct news *news, const struct rate *rate)
{
    const struct posting *posting = &news->posting;
    buffer_format(text, "%s %s", posting->grant, news->is_change ? "renews" : "starts");
    if (news->count > 1)
        buffer_format(text, " %zu times, last", news->count);
    buffer_format(text, " with %s", rate_text(rate, posting->terms.amount).text);
    if (ratio_sign(posting->amount) > 0)
        buffer_format(text, " and %s carried", rate_text(rate, posting->amount).text);
}

static void add_notice(struct buffer *text, const struct notice *notice)
{
    switch (notice->kind) {
    case NOTICE_PERCENT:
        buffer_format(text, "%s%% spent", ratio_text_trimmed(notice->share, 0, 2).text);
        break;
    case NOTICE_RUNS_OUT:
        buffer_add_text(text, "runs out soon");
        break;
    case NOTICE_ENDING:
        buffer_format(text, "%s ends soon", notice->grant);
        break;
    case NOTICE_HELD:
        buffer_add_text(text, "jobs are held");
        break;
    case NOTICE_STATEMENT:
        buffer_format(text, "statements of %.7s", date_text(notice->date).text);
        break;
    }
}

static void add_mail(struct buffer *text, const struct news *news)
{
    const struct notice_list notices = news->posting.notices;
    if (notices.count > 0 && notices.items->kind == NOTICE_STATEMENT)
        buffer_format(text, "%zu mailed", news->count);
    else
        buffer_format(text, "mail to %zu address%s", news->count, news->count == 1 ? "" : "es");
    for (size_t i = 0; i < notices.count; i++) {
        buffer_add_text(text, i == 0 ? ": " : ", ");
        add_notice(text, &notices.items[i]);
    }
}

static void describe(struct buffer *text, const struct news *news, struct rate rate)
{
    const struct posting *posting = &news->posting;
    switch (posting->kind) {
    case POSTING_DEPOSIT:
        add_money(text, posting, &rate, *posting->text ? "credited" : "added", "taken off");
        break;
    case POSTING_ADJUSTMENT:
        add_money(text, posting, &rate, "added as an adjustment", "taken off as an adjustment");
        if (*posting->text)
            buffer_format(text, " for an edit by %s", posting->text);
        break;
    case POSTING_CHARGE:
        add_money(text, posting, &rate, "charged", "no longer charged");
        break;
    case POSTING_REFUND:
        add_money(text, posting, &rate,
                  *posting->text ? "given back too late, so it lapses" : "given back",
                  "charged again");
        break;
    case POSTING_CORRECTION:
        add_money(text, posting, &rate, "written off", "moved here as usage");
        break;
    case POSTING_LAPSE:
        add_money(text, posting, &rate, "lapses", "held back for running jobs");
        break;
    case POSTING_PRICE:
        rate = (struct rate){posting->tres, posting->price, posting->safety, rate.currency};
        buffer_format(text, "now %s", rate_price_text(&rate).text);
        break;
    case POSTING_TERMS:
        buffer_format(text, news->is_change ? "%s is now " : "new grant %s, ", posting->grant);
        grant_terms_describe(&posting->terms, &rate, text);
        break;
    case POSTING_START:
        add_start(text, news, &rate);
        break;
    case POSTING_END:
        buffer_format(text, "%s ends", posting->grant);
        break;
    case POSTING_REOPEN:
        buffer_format(text, "%s is live again", posting->grant);
        break;
    case POSTING_CANCEL:
        buffer_format(text, "%s is taken back", posting->grant);
        break;
    case POSTING_COUNTER:
        buffer_add_text(text, "balance restored");
        break;
    case POSTING_FREEZE:
        buffer_add_text(text, posting->is_due ? "frozen until its jobs end" : "frozen");
        break;
    case POSTING_THAW:
        buffer_add_text(text, "unfrozen");
        break;
    case POSTING_CLOSE:
        buffer_format(text, "%s is closed", posting_month_text(posting).text);
        break;
    case POSTING_NOTICE:
        add_mail(text, news);
        break;
    case POSTING_KEPT_IN:
        buffer_format(text, "budget kept in %s", *posting->text ? posting->text : posting->holder);
        break;
    default:
        if (news->count > 1)
            buffer_format(text, "%zu more jobs", news->count);
        else
            buffer_format(text, "job %s", posting->text);
    }
}

/* Clearing the way for a first limit is no news, and a new grant's terms say that it starts. */
static bool is_news(const struct posting *posting, const struct posting *previous)
{
    const bool follows_terms = previous && previous->kind == POSTING_TERMS;
    switch (posting->kind) {
    case POSTING_READING:
    case POSTING_OPEN:
    case POSTING_LIMIT:
    case POSTING_FACTOR:
    case POSTING_FORMER_TERMS:
    case POSTING_SYNC:
    case POSTING_MONTH:
        return false;
    case POSTING_COUNTER:
        return !posting->is_due;
    case POSTING_NOTICE:
        return *posting->text;
    case POSTING_END:
        return posting->period_ends == 0;
    case POSTING_START:
    case POSTING_CORRECTION:
    case POSTING_ADJUSTMENT:
        return !follows_terms;
    default:
        return true;
    }
}

static bool has_renewed(const struct posting *start, struct posting_list earlier)
{
    for (size_t i = earlier.count; i-- > 0 && earlier.items[i].time == start->time;) {
        const struct posting *end = &earlier.items[i];
        if (end->kind == POSTING_END && text_equal(end->holder, start->holder))
            return text_equal(end->grant, start->grant) && end->period_ends != 0;
        if (!text_equal(end->holder, start->holder))
            break;
    }
    return false;
}

static bool has_same_notices(const struct posting *left, const struct posting *right)
{
    for (size_t i = 0; i < left->notices.count; i++) {
        if (!notice_find(right->notices, &left->notices.items[i]))
            return false;
    }
    return left->notices.count == right->notices.count;
}

static bool is_told_with(const struct news *news, const struct news *more)
{
    const struct posting *left = &news->posting;
    const struct posting *right = &more->posting;
    if (left->kind == POSTING_NOTICE && right->kind == POSTING_NOTICE)
        return has_same_notices(left, right);
    return left->kind == right->kind && news->is_change == more->is_change &&
           text_equal(left->grant, right->grant) && text_equal(left->text, right->text) &&
           (left->kind == POSTING_START || ratio_sign(left->amount) == ratio_sign(right->amount));
}

static void add_news(struct holder_news *told, struct news more)
{
    const enum posting_kind kind = more.posting.kind;
    size_t at = 0;
    if (kind == POSTING_JOB && ++told->job_count > MOST_NAMED_JOBS + 1) {
        for (at = told->count - 1; told->items[at].posting.kind != POSTING_JOB;)
            at--;
    } else {
        while (at < told->count && !is_told_with(&told->items[at], &more))
            at++;
    }
    for (size_t i = 0;
         kind == POSTING_LAPSE && ratio_sign(more.posting.amount) < 0 && i < told->count; i++) {
        struct posting *lapse = &told->items[i].posting;
        if (lapse->kind == POSTING_LAPSE && ratio_sign(lapse->amount) > 0 &&
            text_equal(lapse->grant, more.posting.grant))
            lapse->amount =
                ratio_larger(ratio_whole(0), ratio_add(lapse->amount, more.posting.amount));
    }
    if (at == told->count) {
        *APPEND(told->items, told->count) = more;
        return;
    }
    if (kind != POSTING_START)
        more.posting.amount = ratio_add(more.posting.amount, told->items[at].posting.amount);
    more.count += told->items[at].count;
    told->items[at] = more;
}

static struct holder_news *gather(struct posting_list postings, size_t *count)
{
    struct holder_news *all = NULL;
    struct name_index by_holder = {0};
    for (size_t i = 0; i < postings.count; i++) {
        const struct posting *posting = &postings.items[i];
        if (posting->kind == POSTING_READING || posting->kind == POSTING_LIMIT)
            continue;
        int32_t at = name_index_get(&by_holder, posting->holder);
        if (at == NO_INDEX || !all) {
            at = (int32_t)*count;
            name_index_put(&by_holder, posting->holder, at);
            APPEND(all, *count)->holder = posting->holder;
        }
        const struct posting *previous = all[at].previous;
        const bool is_change = posting->kind == POSTING_START
                                   ? has_renewed(posting, (struct posting_list){postings.items, i})
                                   : previous && previous->kind == POSTING_FORMER_TERMS;
        if (is_news(posting, previous))
            add_news(&all[at], (struct news){*posting, 1, is_change});
        if (posting->kind != POSTING_CORRECTION && posting->kind != POSTING_ADJUSTMENT)
            all[at].previous = posting;
    }
    name_index_free(&by_holder);
    return all;
}

struct posting_summaries postings_summarise(struct posting_list postings,
                                            const struct config *config,
                                            const struct snapshot *snapshot, struct arena *arena)
{
    struct posting_summaries summaries = {0};
    size_t count = 0;
    struct holder_news *all = gather(postings, &count);
    const struct zone_scope zone = zone_enter(count > 0 ? config->timezone : NULL);

    for (size_t i = 0; i < count; i++) {
        const struct holder *holder =
            snapshot ? snapshot_find_holder(snapshot, all[i].holder) : NULL;
        struct buffer text = {0};
        for (size_t j = 0; j < all[i].count; j++) {
            buffer_separate(&text, "; ");
            describe(&text, &all[i].items[j], config_rate(config, snapshot, holder));
        }
        if (text.length > 0) {
            const char *name = arena_text(arena, all[i].holder);
            name_index_put(&summaries.by_holder, name, (int32_t)summaries.count);
            *APPEND(summaries.items, summaries.count) =
                (struct posting_summary){name, arena_text(arena, buffer_text(&text))};
        }
        buffer_free(&text);
        free(all[i].items);
    }
    zone_leave(zone);
    free(all);
    return summaries;
}

void posting_summaries_free(struct posting_summaries *summaries)
{
    free(summaries->items);
    name_index_free(&summaries->by_holder);
    *summaries = (struct posting_summaries){0};
}
