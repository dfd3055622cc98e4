/*
 * Random years of grants, jobs, refunds, prices, edits, undos, syncs and closed months in the
 * simulator. YEARS=20000 FIRST_SEED=5001 runs others; a failure prints its seed and its journal.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/zone.h"
#include "check.h"
#include "money/books/follow.h"
#include "source/sandbox/sandbox.h"
#include "support/fixture.h"
#include "support/months.h"

#define USUAL_YEARS 2000
#define YEARS_TO_ONE_WITH_STATEMENTS 4
#define YEAR_SECONDS (365 * DAY_SECONDS)
#define JANUARY_1 INT64_C(1798761600)
#define PICK(year, choices) ((choices)[draw(year, COUNT_OF(choices))])

static const char *const holders[] = {"chem", "bio", "science", "chem/ana", "qos:pot"};
static const char *const users[] = {"chem/ana", "chem/tom", "bio/ben"};
static const char *const names[] = {"a", "b", "c"};

struct year {
    uint64_t seed;
    uint64_t random;
    struct office office;
    struct buffer money;
    uint32_t last_job;
    uint32_t price_day;
    bool was_edited[COUNT_OF(holders)]; /* since its books last heard of it */
    struct buffer past[COUNT_OF(holders)];
    struct months months;
};

/* How often each kind of step was carried out, so that none is only ever refused. */
static size_t done_counts[CHANGE_NODECAY];
static size_t spared_job_count;
static size_t new_price_count;
static size_t closed_month_count;

static void print_journal(const struct year *year)
{
    struct journal_entries entries = {0};
    struct buffer lines = {0};
    struct error error;
    assert_int_equal(journal_read(year->office.journal, &entries, &error), STATUS_OK);
    for (size_t i = 0; i < entries.count; i++)
        entry_format_intent(&entries.items[i], &lines);
    fputs(buffer_text(&lines), stderr);
    buffer_free(&lines);
    entries_free(&entries);
}

static void require_at(const struct year *year, bool holds, const char *condition)
{
    if (holds)
        return;
    print_journal(year);
    fail_msg("seed %" PRIu64 " at %" PRId64 ": %s; last refusal: %s", year->seed,
             office_now(&year->office), condition, year->office.error.message);
}

#define require(year, condition) require_at(year, condition, #condition)

static void require_no(const struct year *year, const char *fault)
{
    require_at(year, !fault, fault);
}

static uint64_t draw(struct year *year, uint64_t below)
{
    return fixture_random(&year->random) % below;
}

static struct short_text some_money(struct year *year)
{
    return text_short("%" PRIu64 ".%02" PRIu64, 5 + draw(year, 400), draw(year, 100));
}

/* Half of them at night, when the clocks change. */
static struct short_text some_date(struct year *year, int64_t least_days)
{
    const int64_t moment =
        office_now(&year->office) + (least_days + (int64_t)draw(year, 120)) * DAY_SECONDS;
    return text_short("%s%s", date_text(moment).text, draw(year, 2) ? "" : "T02:30");
}

static struct ratio size_of(struct ratio value)
{
    return ratio_sign(value) < 0 ? ratio_negate(value) : value;
}

static void check_balance(struct year *year, size_t position)
{
    const struct office *office = &year->office;
    const struct balance balance = office_balance(office, holders[position]);
    if (!book_is_open(holder_book(balance.holder)))
        return;
    struct draft draft = draft_begin(office->priced->snapshot, office->config);
    follow_slurm(&draft, balance.holder, "");
    const struct book *book = draft_book(&draft, balance.holder);
    const struct book_totals totals = book_totals(book);

    /* Only an edit by hand leaves anything to adjust. */
    year->was_edited[position] &=
        holder_book(balance.holder)->limit_minutes != balance.limit_minutes;
    for (size_t i = 0; i < draft.count && !year->was_edited[position]; i++)
        require(year, draft.postings[i].kind == POSTING_READING);
    if (balance.limit_state == LIMIT_SET) {
        const struct ratio rounding =
            ratio_subtract(ratio_add(totals.left, totals.excess), balance_left(&balance));
        require(year, ratio_sign(rounding) >= 0 && ratio_is_valid(rounding));
        require(year, ratio_compare(rounding, rate_value(&balance.rate, ratio_whole(1))) < 0);
        require(year, ratio_compare(totals.budget, balance_budget(&balance)) == 0);
    }
    require(year, ratio_compare(totals.spent, balance_spent(&balance)) == 0);
    for (size_t i = 0; i < book->grants.count; i++) {
        const struct grant *grant = &book->grants.items[i];
        require(year, ratio_sign(grant->awarded) >= 0 && ratio_sign(grant->excess) >= 0);
        require(year, i == 0 || ratio_sign(grant->left) >= 0);
        if (grant->state == GRANT_LIVE)
            require(year, ratio_compare(ratio_multiply(grant->awarded, book->safety),
                                        ratio_add(grant->spent, grant->left)) == 0);
    }
    draft_free(&draft);
}

/* Who paid for what, and at which price, may only ever be added to. */
static void check_past(struct year *year, size_t position)
{
    struct charge_span *spans = NULL;
    size_t count = 0;
    struct arena arena = {0};
    struct buffer past = {0};
    require(year, journal_spans(year->office.journal, "lab", holders[position], &spans, &count,
                                &arena, &year->office.error) == STATUS_OK);
    for (size_t i = 0; i < count; i++) {
        buffer_add(&past, &spans[i].starts, sizeof spans[i].starts);
        buffer_add(&past, &spans[i].amount, sizeof spans[i].amount);
        buffer_add(&past, &spans[i].price, sizeof spans[i].price);
        buffer_add_text(&past, spans[i].grant);
    }
    struct buffer *known = &year->past[position];
    require(year, past.length >= known->length &&
                      memcmp(buffer_text(&past), buffer_text(known), known->length) == 0);
    buffer_free(known);
    *known = past;
    arena_free(&arena);
}

static enum status add_seconds(void *sum, const struct job_run *run, struct error *error)
{
    (void)error;
    *(int64_t *)sum += run->elapsed_seconds;
    return STATUS_OK;
}

/* By running them, and no others: how long the jobs that had started get under these limits. */
static int64_t seconds_of_running_jobs(const struct snapshot *limits, const struct snapshot *jobs)
{
    struct snapshot *copy = snapshot_copy(limits);
    copy->job_count = 0;
    for (size_t i = 0; i < jobs->job_count; i++) {
        if (jobs->jobs[i].phase == PHASE_RUNNING)
            *snapshot_add_job(copy) = jobs->jobs[i];
    }
    struct source *source = sandbox_open(copy, 0, NULL);
    sandbox_advance(source, DAY_SECONDS);

    const struct job_run_request all = {.ends = INT64_MAX};
    struct error error;
    int64_t seconds = 0;
    assert_int_equal(source_job_runs(source, &all, add_seconds, &seconds, &error), STATUS_OK);
    source_close(source);
    snapshot_release(copy);
    return seconds;
}

static void check_calendar(struct year *year, const struct book *book)
{
    const int64_t now = office_now(&year->office);
    for (size_t i = 1; book && i < book->grants.count; i++) {
        const struct grant *grant = &book->grants.items[i];
        const struct grant_terms *terms = &grant->terms;
        if (grant->state == GRANT_ENDED)
            continue;
        require(year, !terms->ends || now < terms->ends);
        require(year, (grant->state == GRANT_FUTURE) == (now < terms->starts));
        if (terms->every == RENEWS_NEVER || grant->state == GRANT_FUTURE)
            continue;
        require(year, grant->period_starts <= now && now < grant->period_ends);
        require(year, grant->period_ends == terms->ends ||
                          grant->period_ends - grant->period_starts > 27 * DAY_SECONDS);
    }
}

static bool has_date(const struct plan *plan, const char *holder)
{
    for (size_t i = 0; i < plan->posting_count; i++) {
        const enum posting_kind kind = plan->postings[i].kind;
        if (text_equal(plan->postings[i].holder, holder) &&
            (kind == POSTING_START || kind == POSTING_END || kind == POSTING_LAPSE ||
             kind == POSTING_CORRECTION || kind == POSTING_ADJUSTMENT))
            return true;
    }
    return false;
}

static bool step_sync(struct year *year)
{
    struct office *office = &year->office;
    struct priced_snapshot *before = priced_snapshot_new(office->priced->snapshot, office->config);
    require(year, office_sync(office, SYNC_USUAL));
    for (size_t i = 0; i < office->plan->note_count; i++)
        require(year, !strstr(office->plan->notes[i].text, "left alone"));

    if (office->plan->change_count > 0 && before->snapshot->job_count > 0) {
        require(year, seconds_of_running_jobs(office->priced->snapshot, before->snapshot) >=
                          seconds_of_running_jobs(before->snapshot, before->snapshot));
        for (size_t i = 0; i < office->plan->posting_count; i++)
            spared_job_count += office->plan->postings[i].kind == POSTING_FREEZE;
    }
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        const struct balance old =
            balance_of(before, snapshot_find_holder(before->snapshot, holders[i]), NULL);
        const struct balance new = office_balance(office, holders[i]);
        check_calendar(year, holder_book(new.holder));
        if (has_date(office->plan, holders[i]) || old.limit_state != LIMIT_SET)
            continue;
        const struct ratio moved = size_of(ratio_subtract(balance_left(&new), balance_left(&old)));
        const struct ratio dearer = ratio_larger(old.rate.price, new.rate.price);
        require(year, ratio_compare(ratio_multiply(moved, ratio_whole(60)), dearer) < 0);
        require(year, ratio_compare(balance_spent(&new), balance_spent(&old)) == 0);
        require(year, ratio_compare(balance_budget(&new), balance_budget(&old)) == 0);
        new_price_count += !rate_equal(&old.rate, &new.rate);
    }
    priced_snapshot_free(before);

    if (draw(year, 4) == 0) {
        require(year, office_sync(office, SYNC_USUAL));
        require(year, office->plan->change_count == 0 || office->priced->snapshot->job_count > 0);
    }
    return true;
}

static bool step_grant(struct year *year)
{
    static const char *const renewals[] = {NULL, NULL, "month", "month", "quarter"};
    const struct short_text amount = some_money(year);
    const struct short_text starts = some_date(year, -60);
    const struct short_text ends = some_date(year, 1);
    struct grant_request request = {.holder = PICK(year, holders), .name = PICK(year, names)};
    const struct grant *grant =
        book_find_grant(office_book(&year->office, request.holder), request.name);
    request.ends = draw(year, 4) ? ends.text : NULL;
    request.amount = !grant || draw(year, 2) ? amount.text : NULL;
    if (grant)
        return draw(year, 2) ? office_change(&year->office, request)
                             : office_end(&year->office, request.holder, request.name);
    request.starts = draw(year, 2) ? starts.text : NULL;
    request.every = PICK(year, renewals);
    request.carry = request.every && draw(year, 2) ? "33" : NULL;
    return office_add(&year->office, request);
}

static void step_price(struct year *year)
{
    static const char *const prices[] = {"0.055", "0.66", "1 / 3", "2.5", "0.0943"};
    const int64_t moment = office_now(&year->office) + (int64_t)draw(year, 30) * DAY_SECONDS;
    if (date_day_number(moment) <= year->price_day)
        return;
    year->price_day = date_day_number(moment);
    buffer_format(&year->money, "price from %s = %s\n", date_text(moment).text, PICK(year, prices));
    office_configure(&year->office, buffer_text(&year->money));
}

static void step_edit(struct year *year)
{
    const size_t position = draw(year, COUNT_OF(holders));
    const uint64_t used = office_balance(&year->office, holders[position]).used_minutes;
    office_edit_limit(&year->office, holders[position], "billing",
                      draw(year, 6) ? draw(year, used + 40000) : UNLIMITED);
    year->was_edited[position] = true;
}

static void step_job(struct year *year)
{
    static const char *const qos[] = {"normal", "normal", "double", "free", "pot"};
    const uint64_t minutes = 30 + draw(year, 900);
    year->last_job = office_submit(&year->office, PICK(year, users), PICK(year, qos),
                                   1 + draw(year, 8), minutes);
    if (draw(year, 2))
        office_advance(&year->office, (int64_t)draw(year, minutes * 120));
}

/* Stops just before a grant's date, starts a job, and syncs just after it. */
static bool step_across_date(struct year *year)
{
    const struct book *book = office_book(&year->office, draw(year, 2) ? "chem" : "science");
    const int64_t event = book_is_open(book) ? book_next_event(book) : 0;
    const int64_t wait_seconds = event - office_now(&year->office) - HOUR_SECONDS;
    if (wait_seconds < 0)
        return false;
    office_advance(&year->office, wait_seconds);
    year->last_job = office_submit(&year->office, "chem/ana", "normal", 2, 300);
    office_advance(&year->office, HOUR_SECONDS + (int64_t)draw(year, 900));
    return step_sync(year);
}

static void take_step(struct year *year)
{
    static const enum change_action adjustments[] = {CHANGE_SET, CHANGE_RAISE, CHANGE_LOWER,
                                                     CHANGE_CLEAR};
    struct office *office = &year->office;
    const uint64_t kind = draw(year, 26);
    const uint32_t job = year->last_job ? 1 + (uint32_t)draw(year, year->last_job) : 1;
    const struct short_text amount = some_money(year);
    const char *holder = PICK(year, holders);
    bool is_done = false;

    if (kind < 4)
        is_done = step_grant(year);
    else if (kind < 8)
        step_job(year);
    else if (kind < 12)
        office_advance(office, (int64_t)draw(year, 150 * DAY_SECONDS));
    else if (kind < 15)
        is_done = step_sync(year);
    else if (kind < 17)
        is_done = step_across_date(year);
    else if (kind < 19)
        is_done =
            office_refund(office, job, draw(year, 2) ? "40" : NULL, draw(year, 3) ? NULL : "bio");
    else if (kind < 21)
        is_done = office_undo(office, draw(year, 2) ? 0 : draw(year, 12));
    else if (kind == 21)
        is_done = office_adjust(office, PICK(year, adjustments), holder, amount.text);
    else if (kind == 22)
        is_done = office_charge(office, holder, amount.text, draw(year, 2));
    else if (kind == 23)
        step_price(year);
    else if (kind == 24)
        step_edit(year);
    else
        is_done = office_freeze(office, draw(year, 3) ? CHANGE_UNFREEZE : CHANGE_FREEZE, holder);
    if (is_done && !plan_is_empty(office->plan))
        done_counts[office->plan->action]++;
}

static void check_fresh_index(struct year *year)
{
    struct office *office = &year->office;
    const struct snapshot *kept = snapshot_retain(office->priced->snapshot);
    require(year, journal_rebuild_index(office->journal, &office->error) == STATUS_OK);
    office_look(office);
    for (size_t i = 0; i < kept->holder_count; i++)
        require(year, schema_equal(&schema_holder, &kept->holders[i],
                                   &office->priced->snapshot->holders[i]));
    for (size_t i = 0; i < COUNT_OF(holders); i++)
        check_past(year, i);
    snapshot_release(kept);
}

static void check_statements(struct year *year)
{
    require_no(year, months_check_present(&year->months, PICK(year, holders)));
    if (draw(year, 3) == 0)
        require_no(year, months_close(&year->months));
}

static void check_year_of_statements(struct year *year, int64_t starts)
{
    for (size_t i = 0; i < COUNT_OF(holders); i++)
        require_no(year, months_check_sequence(&year->months, holders[i], starts));
    require_no(year, months_check_closed_are_unchanged(&year->months));
    closed_month_count += year->months.compared_count;
}

static void live_a_year(uint64_t seed)
{
    static const char *const zones[] = {"Europe/Berlin", "America/Santiago", "Australia/Lord_Howe",
                                        "UTC"};
    static const char *const rates[] = {"price = 0.6", "price = 0.05\nsafety = 0.9",
                                        "price = 3 / 7"};
    struct year year = {.seed = seed, .random = seed * UINT64_C(0x9e3779b97f4a7c15)};
    const char *zone_name = PICK(&year, zones);
    const struct zone_scope zone = zone_enter(zone_name);
    buffer_format(&year.money, "timezone = %s\n%s\n", zone_name, PICK(&year, rates));
    const int64_t starts = JANUARY_1 + (int64_t)draw(&year, YEAR_SECONDS);
    office_open(&year.office, buffer_text(&year.money), starts, draw(&year, 4) == 0);
    year.months = (struct months){.office = &year.office, .next_to_close = starts};
    const bool has_statements = seed % YEARS_TO_ONE_WITH_STATEMENTS == 0;

    while (office_now(&year.office) < starts + YEAR_SECONDS) {
        take_step(&year);
        for (size_t i = 0; i < COUNT_OF(holders); i++) {
            check_balance(&year, i);
            check_past(&year, i);
        }
        if (has_statements)
            check_statements(&year);
    }
    check_fresh_index(&year);
    if (has_statements)
        check_year_of_statements(&year, starts);
    months_free(&year.months);

    for (size_t i = 0; i < COUNT_OF(holders); i++)
        buffer_free(&year.past[i]);
    buffer_free(&year.money);
    office_close(&year.office);
    zone_leave(zone);
}

static uint64_t count_from_environment(const char *name, uint64_t otherwise)
{
    uint64_t count = otherwise;
    assert_true(!getenv(name) || text_to_count(getenv(name), &count));
    return count;
}

static void test_the_books_hold_through_random_years(void **state)
{
    (void)state;
    static const enum change_action expected[] = {
        CHANGE_SET,  CHANGE_RAISE,  CHANGE_LOWER,    CHANGE_UNDO,   CHANGE_GRANT,
        CHANGE_SYNC, CHANGE_REFUND, CHANGE_RECHARGE, CHANGE_CHARGE, CHANGE_FREEZE,
    };
    const uint64_t first = count_from_environment("FIRST_SEED", 1);
    const uint64_t years = count_from_environment("YEARS", USUAL_YEARS);
    for (uint64_t seed = first; seed < first + years; seed++)
        live_a_year(seed);

    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        print_message("%s: %zu\n", change_action_word(expected[i]), done_counts[expected[i]]);
        assert_true(done_counts[expected[i]] >= years / 100);
    }
    print_message("frozen for a job: %zu; new prices: %zu\n", spared_job_count, new_price_count);
    print_message("closed months with usage: %zu\n", closed_month_count);
    assert_true(closed_month_count >= years / 10);
    assert_true(spared_job_count >= years / 100 && new_price_count >= years / 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_the_books_hold_through_random_years)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
