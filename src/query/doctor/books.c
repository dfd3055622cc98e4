/* Doctor's checks of the books: what waits for sync, and what sync has to leave alone. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "money/books/calendar.h"
#include "money/books/falls.h"
#include "money/books/follow.h"
#include "query/doctor/checks.h"

#define MOST_FINDINGS_OF_A_KIND 10

struct books_check {
    const struct snapshot *snapshot;
    const struct config *config;
    struct findings *findings;
    struct fall *falls;
    uint32_t today;
    size_t revalued_count;
    size_t lost_count;
    size_t unusable_count;
};

static void check_counter(struct books_check *check, const struct holder *holder)
{
    struct arena *arena = &check->findings->arena;
    const struct fall *fall = &check->falls[snapshot_position(check->snapshot, holder)];
    const struct holder *parent = snapshot_parent(check->snapshot, holder);
    const bool is_topmost_loss =
        fall->lost == holder && !(parent && check->falls[holder->parent].lost == parent);
    if (is_topmost_loss && check->lost_count++ < MOST_FINDINGS_OF_A_KIND)
        findings_add(
            check->findings,
            (struct finding){
                SEVERITY_ERROR, "counter-lost", holder->name,
                arena_format(arena,
                             "its usage has fallen from %s to %s minutes since its last reading",
                             text_grouped(holder_book(holder)->used_minutes).text,
                             text_grouped(follow_used_minutes(holder, holder_book(holder))).text),
                "its budget and those above it have been refilled, and sync leaves them alone; "
                "sync --accept would keep the new balances",
                "budgettop sync --restore", ""});

    struct error cause;
    if (holder_book(holder)->is_in_use && check->snapshot->policy.is_known &&
        follow_check_counter(check->snapshot, check->config, holder, &cause) != STATUS_OK &&
        check->unusable_count++ == 0)
        findings_add(check->findings,
                     (struct finding){SEVERITY_ERROR, "books-stopped", holder->name, cause.message,
                                      "its grants neither start nor end, like those of every "
                                      "budget with such a counter",
                                      "budgettop sync --dry-run", ""});
}

static void check_rate(struct books_check *check, const struct holder *holder)
{
    const struct book *book = holder_book(holder);
    struct rate rate;
    uint32_t price_from = 0;
    struct error cause;
    if (calendar_due_rate(check->snapshot, check->config, holder, check->today, &rate, &price_from))
        rate.price = book->price;
    else
        rate = config_rate(check->config, check->snapshot, holder);
    if (follow_check_rate(book, &rate, &cause) != STATUS_OK &&
        (holder_has_limit(holder) || holder_is_root(holder)) &&
        check->revalued_count++ < MOST_FINDINGS_OF_A_KIND)
        findings_add(
            check->findings,
            (struct finding){SEVERITY_WARNING, "price-changed", holder->name, cause.message,
                             "its limit now stands for other money, and sync leaves it alone",
                             "budgettop sync --accept", ""});
}

static void check_limit(const struct books_check *check, const struct holder *holder)
{
    const struct book *book = holder_book(holder);
    if (book_totals(book).named[GRANT_LIVE] == 0 ||
        holder_counter(holder, book->tres).limit_minutes != UNLIMITED)
        return;
    struct arena *arena = &check->findings->arena;
    const struct rate rate = config_rate(check->config, check->snapshot, holder);
    const struct ratio budget = book_totals(book).budget;
    findings_add(check->findings,
                 (struct finding){SEVERITY_WARNING, "grant-without-limit", holder->name,
                                  "it has a live grant, but its limit has been cleared",
                                  "its jobs run whatever the grant has left",
                                  arena_format(arena, "budgettop set %s %s%s",
                                               text_shell_word(arena, holder->name),
                                               ratio_text(budget, rate_decimals(&rate)).text,
                                               rate_has_price(&rate) ? "" : "h"),
                                  ""});
}

/* One sync by hand looks like a timer that works, until the next day's readings fail to come. */
static void check_timer(const struct books_check *check)
{
    const int64_t synced_at = books_synced_at(check->snapshot);
    const int64_t silent_seconds = check->snapshot->cluster.taken_at - synced_at;
    if (!synced_at || silent_seconds <= 2 * DAY_SECONDS)
        return;
    findings_add(check->findings,
                 (struct finding){
                     SEVERITY_WARNING, "sync-stopped", "",
                     arena_format(&check->findings->arena, "sync has taken no readings for %s",
                                  duration_brief_text(silent_seconds).text),
                     "grants will not start, renew or end, and a month's charges will be estimates",
                     "systemctl status budgettop-sync.timer budgettop-sync.service", ""});
}

static void check_due(const struct books_check *check)
{
    const struct snapshot *snapshot = check->snapshot;
    const int64_t now = snapshot->cluster.taken_at;
    const int64_t synced_at = books_synced_at(snapshot);
    const struct holder *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        if (!*calendar_due_text(snapshot, check->config, holder, check->today).text)
            continue;
        first = first && !holder_is_root(first) ? first : holder;
        count += !holder_is_root(holder);
    }
    if (!first) {
        check_timer(check);
        return;
    }

    struct arena *arena = &check->findings->arena;
    const struct short_text others =
        count > 1 ? text_short(", like %zu more budget%s", count - 1, text_plural(count - 1))
                  : (struct short_text){""};
    const struct short_text last = synced_at ? text_short("last took readings %s ago",
                                                          duration_brief_text(now - synced_at).text)
                                             : (struct short_text){"has never run"};
    findings_add(
        check->findings,
        (struct finding){
            SEVERITY_WARNING, "sync-due", first->name,
            arena_format(arena, "%s%s; sync %s",
                         calendar_due_text(snapshot, check->config, first, check->today).text,
                         others.text, last.text),
            "until it runs, Slurm enforces the old limits; budgettop-sync.timer runs it "
            "unattended",
            "budgettop sync", ""});
}

static void check_journal(const struct books_check *check)
{
    struct arena *arena = &check->findings->arena;
    const uint64_t lost = check->snapshot->cluster.lost_entry;
    if (lost)
        findings_add(
            check->findings,
            (struct finding){SEVERITY_ERROR, "journal-damaged", "",
                             arena_format(arena,
                                          "entry %" PRIu64
                                          " of the journal cannot be read, so the books lack it",
                                          lost),
                             "a grant may be missing, and refunds are refused; put its first line "
                             "back from a copy, or delete both its lines to go on without it",
                             arena_format(arena, "grep -n '\"entry\":%" PRIu64 ",' %s", lost,
                                          text_shell_word(arena, check->config->journal_path)),
                             ""});
}

void doctor_check_books(const struct snapshot *snapshot, const struct config *config,
                        struct findings *findings)
{
    struct books_check check = {.snapshot = snapshot,
                                .config = config,
                                .findings = findings,
                                .falls = falls_find(snapshot),
                                .today = calendar_today(snapshot, config)};
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        if (!book_is_open(holder_book(holder)) || holder->usage != KNOWLEDGE_KNOWN ||
            holder->limits != KNOWLEDGE_KNOWN)
            continue;
        check_counter(&check, holder);
        check_rate(&check, holder);
        check_limit(&check, holder);
    }
    check_journal(&check);
    check_due(&check);
    free(check.falls);
}
