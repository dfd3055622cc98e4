/* A site runs sync from a timer. In the demo and in practice the console stands in for that. */
#include "base/clock.h"
#include "base/counts.h"
#include "base/zone.h"
#include "change/gate.h"
#include "ui/frame/state.h"

/* How often it looks whether what is held back for running jobs can lapse. */
#define HELD_BACK_PAUSE_SECONDS (5 * MINUTE_SECONDS)

static bool has_work(const struct priced_snapshot *priced, int64_t ran_at)
{
    const struct snapshot *snapshot = priced->snapshot;
    const int64_t now = snapshot->cluster.taken_at;
    bool has_books = priced->config->has_dated_prices;
    int64_t synced_at = ran_at;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct book *book = holder_book(&snapshot->holders[i]);
        if (!book_is_open(book)) {
            synced_at = signed_larger(synced_at, book ? book->synced_at : 0);
            continue;
        }
        const int64_t event = book_next_event(book);
        if ((event > ran_at && event <= now) ||
            (now - ran_at >= HELD_BACK_PAUSE_SECONDS && ratio_sign(book_totals(book).excess) > 0))
            return true;
        synced_at = signed_larger(synced_at, book->synced_at);
        has_books = true;
    }

    const struct zone_scope zone = zone_enter(has_books ? priced->config->timezone : NULL);
    const bool is_new_day = synced_at < date_midnight(now, 0);
    zone_leave(zone);
    return has_books && is_new_day;
}

/* A sync that fails leaves things due, and the screens say so, as they would at a site. */
static bool run_sync(struct console *console)
{
    struct source *source = console->connection.source;
    struct books_evidence evidence = {0};
    struct gate_order order = {.journal = console->journal};
    struct gate_receipt receipt = {0};
    struct error unused;
    if (books_evidence_read(source, console->priced, console_now(console), &evidence, &unused) ==
            STATUS_OK &&
        plan_sync((struct books_inputs){console->priced, &evidence}, SYNC_USUAL, &order.plan,
                  &unused) == STATUS_OK &&
        !plan_is_empty(order.plan))
        (void)gate_apply(source, &order, &receipt, &unused);
    plan_free(order.plan);
    books_evidence_free(&evidence);
    return receipt.entry != 0;
}

/* It waits for an open dialog, since the gate would refuse a plan whose books had moved. */
bool console_run_timer(struct console *console)
{
    const struct source *source = console->connection.source;
    if (!source || !source->is_simulated || !console->priced || console->writing ||
        console->dialog.stage != STAGE_CLOSED || console->timer_serial == console->snapshot_serial)
        return false;
    console->timer_serial = console->snapshot_serial;
    if (!has_work(console->priced, console->timer_ran_at))
        return false;
    console->timer_ran_at = console_now(console);
    return run_sync(console);
}
