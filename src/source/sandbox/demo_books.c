/* Makes up the demo's books, by passing each date since funding began as sync would have. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/counts.h"
#include "money/books/calendar.h"
#include "money/books/follow.h"
#include "source/sandbox/university.h"

#define TRES "billing"

static uint64_t billed_seconds(const struct sandbox *sandbox, const struct holder *holder,
                               const struct job *job, struct time_range run, int64_t until)
{
    if (run.starts >= until || !snapshot_job_counts_for(sandbox->state, job, holder))
        return 0;
    return tres_list_count(job->tres, TRES) *
           (uint64_t)(signed_smaller(run.ends, until) - run.starts);
}

static uint64_t used_seconds_at(const struct sandbox *sandbox, const struct holder *holder,
                                int64_t moment)
{
    uint64_t seconds = 0;
    for (size_t i = 0; i < sandbox->run_count; i++) {
        const struct finished_run *run = &sandbox->runs[i];
        seconds += billed_seconds(sandbox, holder, &run->workload->job,
                                  (struct time_range){run->start_time, run->end_time}, moment);
    }
    for (size_t i = 0; i < sandbox->queue_count; i++) {
        const struct job *job = &sandbox->queue[i].job;
        if (job->phase == PHASE_RUNNING)
            seconds += billed_seconds(sandbox, holder, job,
                                      (struct time_range){job->start_time, sandbox->now}, moment);
    }
    return seconds;
}

static void post_award(struct draft *draft, const struct demo_award *award, int64_t opening)
{
    struct posting posting = posting_blank(POSTING_TERMS, award->holder);
    posting.grant = award->name;
    posting.terms.amount = ratio_whole(award->dollars);
    posting.terms.starts = draft->now;
    posting.terms.every = award->every;
    if (award->days_left > 0)
        posting.terms.ends = date_midnight(opening, award->days_left);
    else if (award->months_left > 0)
        posting.terms.ends = date_month_start(opening, award->months_left);

    const struct period period = grant_period_at(&posting.terms, draft->now);
    posting.period_starts = period.starts;
    posting.period_ends = period.ends;
    draft_post(draft, posting);
}

static void write_limit(struct sandbox *sandbox, struct draft *draft, const struct holder *holder)
{
    const struct book *book = draft_book(draft, holder);
    const int32_t position = snapshot_position(sandbox->state, holder);
    uint64_t minutes = 0;
    if (!ratio_to_count(book_wanted_limit(book), ROUND_DOWN, &minutes) ||
        minutes == book->limit_minutes)
        return;
    draft_note_limit(draft, book, minutes, "");
    counters_set_limit(sandbox, position, TRES, minutes);
    accounting_log_limits(sandbox, position, draft->now);
}

/* Its last reading is that of the opening day's sync, at midnight. */
static void keep_book(struct sandbox *sandbox, struct draft *draft, const struct holder *holder)
{
    const int64_t midnight = date_midnight(sandbox->now, 0);
    struct counter counter = {.tres = TRES};
    struct holder then = *holder;
    then.counters = (struct counter_list){&counter, 1};
    draft->now = date_month_start(sandbox->now, -DEMO_MONTHS_PAST);

    const struct book *book = follow_open(draft, &then);
    for (size_t i = 0; i < demo_award_count; i++)
        if (text_equal(demo_awards[i].holder, holder->name))
            post_award(draft, &demo_awards[i], sandbox->now);
    while (draft->now < midnight) {
        const int64_t event = book_next_event(book);
        draft->now = event ? signed_smaller(event, midnight) : midnight;
        counter.used_seconds = used_seconds_at(sandbox, holder, draft->now);
        calendar_catch_up(draft, &then, (struct usage_split){0});
        write_limit(sandbox, draft, holder);
    }
}

/* As a first sync would have long ago, so that its jobs can be refunded. */
static void open_plain_book(const struct sandbox *sandbox, struct draft *draft,
                            const struct holder *holder)
{
    const int64_t midnight = date_midnight(sandbox->now, 0);
    struct counter counter = holder_counter(holder, TRES);
    struct holder then = *holder;
    struct posting reading = posting_blank(POSTING_READING, holder->name);
    then.counters = (struct counter_list){&counter, 1};
    counter.used_seconds = 0;
    draft->now = date_month_start(sandbox->now, -DEMO_MONTHS_PAST);
    follow_open(draft, &then);
    reading.time = midnight;
    reading.used_minutes = used_seconds_at(sandbox, holder, midnight) / 60;
    draft_post(draft, reading);
}

static void post_all(struct sandbox *sandbox, struct draft *draft)
{
    for (size_t i = 0; i < demo_award_count; i++)
        if (!ledger_find(&draft->ledger, demo_awards[i].holder))
            keep_book(sandbox, draft, snapshot_find_holder(sandbox->state, demo_awards[i].holder));

    for (size_t i = 0; i < sandbox->state->holder_count; i++) {
        const struct holder *holder = &sandbox->state->holders[i];
        if (holder->key.kind == HOLDER_ACCOUNT && !ledger_find(&draft->ledger, holder->name))
            open_plain_book(sandbox, draft, holder);
    }

    draft->now = sandbox->now;
    for (size_t i = 0; i < demo_holder_count; i++) {
        if (!demo_holders[i].kept_in)
            continue;
        const struct holder *qos = snapshot_find_qos(sandbox->state, demo_holders[i].kept_in);
        struct posting kept = posting_blank(POSTING_KEPT_IN, demo_holders[i].name);
        kept.text = qos->name;
        follow_open(draft, qos);
        draft_post(draft, kept);
    }
    draft->now = date_midnight(sandbox->now, 0);
    draft_post(draft, posting_blank(POSTING_SYNC, "root"));
}

static int compare_transactions(const void *left_item, const void *right_item)
{
    const struct transaction *left = left_item;
    const struct transaction *right = right_item;
    if (left->time != right->time)
        return left->time < right->time ? -1 : 1;
    return (left->id > right->id) - (left->id < right->id);
}

void demo_books_generate(struct sandbox *sandbox, const struct config *config)
{
    struct snapshot *state = sandbox->state;
    struct draft draft = draft_begin(state, config);
    post_all(sandbox, &draft);
    for (size_t i = 0; i < state->holder_count; i++) {
        const struct book *book = ledger_find(&draft.ledger, state->holders[i].name);
        if (!book)
            continue;
        struct book *copy = arena_copy(&state->arena, book, 1, sizeof *book);
        schema_adopt(&schema_book, copy, &state->arena);
        state->holders[i].book = (struct book_slot){copy, 1};
    }
    draft_free(&draft);

    qsort(sandbox->transactions, sandbox->transaction_count, sizeof *sandbox->transactions,
          compare_transactions);
    for (size_t i = 0; i < sandbox->transaction_count; i++)
        sandbox->transactions[i].id = i + 1;
}
