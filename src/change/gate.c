/*
 * The path of one change, such as a raise. Read from gate_apply, near the end:
 *
 *   gate_apply       checks the order and the user's consent, and locks the journal
 *   apply_with_lock  resolves interrupted writes, re-reads Slurm, checks --id and the plan
 *   write_plan       checks that no other job would now be killed, and calls source_write
 *   record_intent    called back once Slurm's rows are locked: journals what is about to change
 *   record_outcome   after the source has written and read back: journals how it ended
 *
 * gate_rehearse takes the same path without the journal's lock, and record_intent stops it.
 */
#include "change/gate.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "change/books/follow_plan.h"
#include "change/consent.h"
#include "change/drift.h"
#include "change/own_journal.h"
#include "change/preview.h"
#include "change/rebase.h"
#include "change/shared_limit.h"
#include "change/undo.h"
#include "journal/author.h"
#include "journal/resolve.h"

#define REASON_MAX_BYTES 2000
#define KEY_MAX_BYTES 200

/* How a rehearsal stops the source. It never reaches the user. */
static const char rehearsal_end[] = "the rehearsal ends here";

/* The state of one gate_apply while it has the journal locked, or of one gate_rehearse. */
struct gate_run {
    const struct gate_order *order;
    const struct snapshot *fresh; /* read after the lock was taken */
    struct journal_entry entry;
    struct draft following; /* the postings of a plan that has none of its own */
    bool has_unresolved_postings;
    bool is_rehearsal;
    struct arena arena;
};

enum status gate_check_before_prompt(const struct gate_order *order, struct error *error)
{
    if (order->is_readonly)
        return fail(error, "read-only mode: nothing is changed");
    if (order->reason && strlen(order->reason) > REASON_MAX_BYTES)
        return fail(error, "the reason is longer than %d bytes", REASON_MAX_BYTES);
    if (order->key && (!*order->key || strlen(order->key) > KEY_MAX_BYTES))
        return fail(error, "--id takes a key of 1 to %d bytes", KEY_MAX_BYTES);
    /* The journal replaces invalid UTF-8, so a rerun would not find its key. */
    if (order->key && !text_is_utf8(order->key))
        return fail(error, "--id takes a key in UTF-8");
    if (plan_is_empty(order->plan))
        return STATUS_OK;
    const struct journal *journal = journal_for_changes(order->journal, order->plan->snapshot);
    if (journal_is_own(journal) && own_journal_check_plan(order->plan, error) != STATUS_OK)
        return STATUS_FAILED;
    return journal_check(journal, error);
}

static void save_usage_before_reset(struct gate_run *run)
{
    const struct plan *plan = run->order->plan;
    const struct snapshot *fresh = run->fresh;
    struct saved_counter *saved = NULL;
    size_t count = 0;
    for (size_t i = 0; i < plan->change_count; i++) {
        const struct holder *top = snapshot_find_holder(fresh, plan->changes[i].holder);
        if (!top || plan->changes[i].kind != WRITE_USAGE_RESET)
            continue;
        for (const struct holder *holder = top; holder < fresh->holders + top->subtree_end;
             holder++) {
            for (size_t j = 0; j < holder->counters.count; j++) {
                const struct counter *counter = &holder->counters.items[j];
                if (counter->used_seconds > 0)
                    *APPEND(saved, count) =
                        (struct saved_counter){holder->name, counter->tres, counter->used_seconds};
            }
        }
    }
    run->entry.counters = arena_copy(&run->arena, saved, count, sizeof *saved);
    run->entry.counter_count = count;
    free(saved);
}

static int64_t source_time(const struct source *source, const struct gate_run *run)
{
    return source->is_simulated ? run->fresh->cluster.taken_at : clock_now();
}

static void prepare_entry(const struct source *source, struct gate_run *run, uint64_t number)
{
    const struct gate_order *order = run->order;
    const struct plan *plan = order->plan;
    struct buffer jobs = {0};
    consent_list_jobs(plan, &jobs);
    run->entry = (struct journal_entry){
        .number = number,
        .is_own = journal_is_own(order->journal),
        .time = source_time(source, run),
        .cluster = plan->snapshot->cluster.name,
        .user = run->fresh->viewer.user,
        .sudo_user = "",
        .host = "",
        .action = plan->action,
        .reason = order->reason ? order->reason : "",
        .key = order->key ? order->key : "",
        .command = order->key && order->command ? order->command : "",
        .undoes = plan->undoes,
        .jobs = arena_text(&run->arena, buffer_text(&jobs)),
        .changes = plan->changes,
        .change_count = plan->change_count,
        .postings = {plan->postings, plan->posting_count},
        .message = "",
    };
    buffer_free(&jobs);
    if (!source->is_simulated)
        entry_identify_author(&run->entry, &run->arena);
    save_usage_before_reset(run);
}

/* Postings made on top of ones whose outcome is unknown could pay something twice. */
static enum status set_postings(struct gate_run *run, struct error *error)
{
    struct plan *plan = run->order->plan;
    if (plan->posting_count == 0 && !run->entry.is_own) {
        draft_free(&run->following);
        run->following = follow_plan(plan, run->fresh);
        run->entry.postings = (struct posting_list){run->following.postings, run->following.count};
    }
    if (run->entry.postings.count > 0 && run->has_unresolved_postings)
        return fail(error,
                    "an earlier entry of the books was interrupted, and its outcome is still "
                    "unknown; see budgettop log");
    return STATUS_OK;
}

/* The source calls this just before it writes, with the values that it found under its lock. */
static enum status record_intent(void *context, const struct write_request *request,
                                 struct error *error)
{
    struct gate_run *run = context;
    bool is_lowered_further = rebase_on_request(run->order->plan, request);
    if (rebase_check_move(run->order->plan, run->fresh, error) != STATUS_OK ||
        (is_lowered_further &&
         consent_check_still_covers(run->order->plan, run->fresh, error) != STATUS_OK) ||
        set_postings(run, error) != STATUS_OK)
        return STATUS_FAILED;
    if (run->is_rehearsal)
        return fail(error, "%s", rehearsal_end);
    return journal_add_intent(run->order->journal, &run->entry, error);
}

static void record_outcome(const struct source *source, struct gate_run *run, enum status status,
                           struct gate_receipt *receipt, struct error *error)
{
    struct journal_entry *entry = &run->entry;
    receipt->entry = entry->number;
    entry->outcome_time = source_time(source, run);
    entry->outcome = status == STATUS_OK          ? OUTCOME_APPLIED
                     : status == STATUS_UNCERTAIN ? OUTCOME_UNKNOWN
                                                  : OUTCOME_FAILED;
    entry->message = status == STATUS_OK ? "" : error->message;
    if (journal_add_outcome(run->order->journal, entry, &receipt->unrecorded) != STATUS_OK)
        error_format(&receipt->unrecorded,
                     "the outcome of entry %" PRIu64 " is not in the journal: %s; the next start "
                     "will add it",
                     entry->number, receipt->unrecorded.message);
    if (status == STATUS_UNCERTAIN)
        error_format(error,
                     "%s; do not repeat it: `budgettop log` will find out what became of entry "
                     "%" PRIu64,
                     error->message, entry->number);
}

static enum status write_plan(struct source *source, struct gate_run *run, uint64_t number,
                              struct gate_receipt *receipt, struct error *error)
{
    const struct gate_order *order = run->order;
    struct plan *plan = order->plan;
    bool is_relative =
        order->is_unattended && (plan->action == CHANGE_RAISE || plan->action == CHANGE_LOWER ||
                                 plan->action == CHANGE_MOVE);
    struct write_request request =
        change_request(plan->changes, plan->change_count, plan->snapshot, &run->arena);
    if ((is_relative && rebase_on_fresh_limits(plan, run->fresh, &request, error) != STATUS_OK) ||
        consent_check_still_covers(run->order->plan, run->fresh, error) != STATUS_OK)
        return STATUS_FAILED;

    prepare_entry(source, run, number);
    request.before_change = record_intent;
    request.context = run;
    journal_mark_length(order->journal);
    if (order->before_write)
        order->before_write();
    enum status status = request.count > 0 ? source_write(source, &request, error)
                                           : record_intent(run, &request, error);
    struct error said_already;
    if (status == STATUS_OK)
        rebase_on_request(plan, &request);
    (void)set_postings(run, &said_already);
    /* The intent may have been added by a child process. Without one, nothing was written. */
    if (!run->is_rehearsal && journal_has_grown(order->journal))
        record_outcome(source, run, status, receipt, error);
    return status;
}

static enum status check_plan_still_holds(struct source *source, const struct gate_run *run,
                                          struct error *error)
{
    const struct plan *plan = run->order->plan;
    const struct snapshot *fresh = run->fresh;
    if (follow_plan_check_books(plan, fresh, error) != STATUS_OK ||
        drift_check_rows_and_rates(plan, fresh, error) != STATUS_OK ||
        (!run->order->is_unattended && drift_check_shown_figures(plan, fresh, error) != STATUS_OK))
        return fail(error, "%s since the plan was made", error->message);
    if (!source->is_simulated && drift_check_site_file(plan, fresh, error) != STATUS_OK)
        return STATUS_FAILED;
    if (!run->order->allows_kills_elsewhere &&
        shared_limit_check(source, run->order->plan, error) != STATUS_OK)
        return STATUS_FAILED;
    if (plan->undoes && !plan->is_undo_checked)
        return undo_check_with_slurm(source, run->order->journal, plan, error);
    return STATUS_OK;
}

static enum status read_cluster(struct source *source, struct gate_run *run, struct error *error)
{
    struct snapshot *fresh = NULL;
    if (source_read(source, &(struct read_request){.parts = PLAN_PARTS}, &fresh, error) !=
        STATUS_OK)
        return STATUS_FAILED;
    snapshot_release(run->fresh);
    run->fresh = fresh;
    return STATUS_OK;
}

static enum status read_journal_and_cluster(struct source *source, struct gate_run *run,
                                            struct error *error)
{
    const struct journal *journal = run->order->journal;
    struct journal_filter filter = {.cluster = run->order->plan->snapshot->cluster.name,
                                    .is_unresolved = true};
    struct journal_entries open = {0};
    enum status status = journal_select(journal, &filter, &open, error);
    /* Without the lock, such an entry may only be a colleague's write under way. */
    for (size_t i = 0; i < open.count && !run->is_rehearsal; i++)
        run->has_unresolved_postings |=
            open.items[i].outcome == OUTCOME_UNKNOWN && open.items[i].postings.count > 0;
    if (status == STATUS_OK && open.newer_lines > 0)
        status = fail(error, "the journal has entries from a later budgettop; use that release");
    run->entry.number = journal_next_number(journal, &open);
    entries_free(&open);
    return status == STATUS_OK ? read_cluster(source, run, error) : status;
}

/*
 * This write could overwrite the values that show the outcome of an interrupted one. One that
 * cannot be resolved does not block it, unless both are in the books.
 */
static void resolve_interrupted_writes(struct source *source, struct journal *journal)
{
    struct buffer summary = {0};
    struct error ignored;
    journal_resolve_task(source, journal, &summary, &ignored);
    buffer_free(&summary);
}

static enum status apply_with_lock(struct source *source, struct gate_run *run,
                                   struct gate_receipt *receipt, struct error *error)
{
    const struct gate_order *order = run->order;
    resolve_interrupted_writes(source, order->journal);
    if (read_journal_and_cluster(source, run, error) != STATUS_OK)
        return STATUS_FAILED;
    enum status status = gate_check_key(order->plan->snapshot->cluster.name, order, receipt, error);
    if (status != STATUS_OK || receipt->was_repeat)
        return status;

    status = check_plan_still_holds(source, run, error);
    if (status == STATUS_OK)
        status = write_plan(source, run, run->entry.number, receipt, error);
    /* Only the final status shows this: a row may be refused after an earlier one was written. */
    if (status == STATUS_FAILED)
        error_format(error, "%s; nothing was changed", error->message);
    return status;
}

static struct gate_order with_writers_journal(struct gate_order order)
{
    order.journal = journal_for_changes(order.journal, order.plan->snapshot);
    return order;
}

static void free_run(struct gate_run *run)
{
    draft_free(&run->following);
    arena_free(&run->arena);
    snapshot_release(run->fresh);
}

enum status gate_apply(struct source *source, const struct gate_order *order,
                       struct gate_receipt *receipt, struct error *error)
{
    *receipt = (struct gate_receipt){0};
    const struct gate_order routed = with_writers_journal(*order);
    if (gate_check_before_prompt(&routed, error) != STATUS_OK ||
        consent_check(&routed, error) != STATUS_OK)
        return STATUS_FAILED;
    if (plan_is_empty(order->plan))
        return STATUS_OK;
    if (journal_lock(routed.journal, error) != STATUS_OK)
        return STATUS_FAILED;

    struct gate_run run = {.order = &routed};
    const enum status status = apply_with_lock(source, &run, receipt, error);
    free_run(&run);
    journal_unlock(routed.journal);
    return status;
}

enum status gate_rehearse(struct source *source, const struct gate_order *order,
                          struct error *error)
{
    const struct gate_order routed = with_writers_journal(*order);
    struct gate_run run = {.order = &routed, .is_rehearsal = true};
    struct gate_receipt unused = {0};
    const bool is_passed =
        gate_check_before_prompt(&routed, error) == STATUS_OK &&
        read_journal_and_cluster(source, &run, error) == STATUS_OK &&
        check_plan_still_holds(source, &run, error) == STATUS_OK &&
        write_plan(source, &run, run.entry.number, &unused, error) == STATUS_FAILED &&
        strstr(error->message, rehearsal_end);
    free_run(&run);
    return is_passed ? STATUS_OK : STATUS_FAILED;
}

enum status gate_task(struct source *source, void *order, struct buffer *answer,
                      struct error *error)
{
    struct gate_receipt receipt;
    enum status status = gate_apply(source, order, &receipt, error);
    buffer_add(answer, &receipt, sizeof receipt);
    if (status == STATUS_OK)
        preview_add_summary(((const struct gate_order *)order)->plan, answer);
    return status;
}

const char *gate_task_answer(const struct buffer *answer, struct gate_receipt *receipt)
{
    *receipt = (struct gate_receipt){0};
    /* A task that died has no answer. */
    if (answer->length < sizeof *receipt)
        return "";
    memcpy(receipt, answer->bytes, sizeof *receipt);
    return answer->bytes + sizeof *receipt;
}
