/* Stopping a holder's new jobs with GrpJobs=0, and putting back what it had. */
#include <inttypes.h>

#include "change/books/bookkeeping.h"
#include "rules/freeze.h"
#include "rules/permission.h"

static const char *jobs_text(struct plan *plan, uint64_t max_jobs)
{
    return max_jobs == UNLIMITED ? "" : arena_format(&plan->arena, "%" PRIu64, max_jobs);
}

static void change_max_jobs(struct plan *plan, const struct holder *holder, uint64_t max_jobs)
{
    if (holder->settings.max_jobs == max_jobs)
        return;
    struct change change = change_blank(WRITE_SETTING, holder->name);
    change.setting = "GrpJobs";
    change.old_text = jobs_text(plan, holder->settings.max_jobs);
    change.new_text = jobs_text(plan, max_jobs);
    *APPEND(plan->changes, plan->change_count) = change;
}

void bookkeeping_freeze(struct bookkeeping *books, const struct holder *holder)
{
    const struct book *book = draft_book(&books->draft, holder);
    const bool takes_over = book && book->freeze.since && holder->settings.max_jobs == 0;
    struct posting posting = posting_blank(POSTING_FREEZE, holder->name);
    posting.limit_minutes = takes_over ? book->freeze.earlier_max_jobs : holder->settings.max_jobs;
    posting.text = books->snapshot->viewer.user;
    draft_post(&books->draft, posting);
    change_max_jobs(books->plan, holder, 0);

    const struct holder *masking = freeze_masking_qos(books->snapshot, holder);
    if (masking)
        plan_add_note(books->plan, LINE_WARNING,
                      "Jobs of %s still start in %s, whose own GrpJobs masks the freeze.",
                      holder->name, masking->name);
}

/* A GrpJobs that someone has set since is theirs, and stays. */
void bookkeeping_thaw(struct bookkeeping *books, const struct holder *holder)
{
    const struct book *book = draft_book(&books->draft, holder);
    if (holder->settings.max_jobs == 0)
        change_max_jobs(books->plan, holder,
                        book && book->freeze.since ? book->freeze.earlier_max_jobs : UNLIMITED);
    draft_post(&books->draft, posting_blank(POSTING_THAW, holder->name));
}

static void add_freeze(struct bookkeeping *books, const struct holder *holder)
{
    const struct book *book = holder_book(holder);
    if (holder->settings.max_jobs == 0 &&
        !(book && book->freeze.since && book->freeze.is_by_sync)) {
        books->plan->unchanged_count++;
        return;
    }
    bookkeeping_freeze(books, holder);
    const struct balance balance = balance_of(books->priced, holder, NULL);
    plan_add_note(books->plan, LINE_PLAIN, "No new job starts. The budget stays as it is.");
    if (balance.running_jobs + balance.pending_jobs > 0)
        plan_add_note(books->plan, balance.pending_jobs > 0 ? LINE_WARNING : LINE_PLAIN,
                      "Running jobs finish (%" PRIu32 "), and waiting ones are held (%" PRIu32 ").",
                      balance.running_jobs, balance.pending_jobs);
}

/* Sync freezes the QOS that keeps an account's budget, and a person the account. */
static enum status add_thaw(struct bookkeeping *books, const struct holder *holder,
                            struct error *error)
{
    if (holder->settings.max_jobs != 0)
        holder = budget_holder_of(books->snapshot, holder);
    const struct book *book = holder_book(holder);
    if (holder->settings.max_jobs != 0) {
        const struct holder *frozen = freeze_holder_of(books->snapshot, holder);
        books->plan->unchanged_count++;
        return frozen
                   ? fail(error, "%s is not frozen itself, but %s is", holder->name, frozen->name)
                   : STATUS_OK;
    }
    if (!book || !book->freeze.since)
        plan_add_note(books->plan, LINE_WARNING,
                      "budgettop did not set this GrpJobs=0, so it is cleared.");
    else if (book->freeze.is_by_sync)
        plan_add_note(books->plan, LINE_WARNING,
                      "New jobs can spend what is held back for the running ones, and get them "
                      "killed. sync will freeze it again, unless it gets money first.");
    bookkeeping_thaw(books, holder);
    return permission_check_limit(books->snapshot, holder, error);
}

enum status plan_freeze(struct books_inputs inputs, enum change_action action, const char *holder,
                        struct plan **plan, struct error *error)
{
    struct bookkeeping books;
    const struct holder *found = NULL;
    enum status status = bookkeeping_begin(&books, inputs, action, error);
    if (status == STATUS_OK && books.snapshot->cluster.writes_by_row)
        status = fail(error, "%s cannot be done safely through slurmrestd; use --source libslurm",
                      change_action_word(action));
    if (status == STATUS_OK)
        status = snapshot_resolve_holder(books.snapshot, holder, &found, error);
    if (status == STATUS_OK)
        status = permission_check_limit(books.snapshot, found, error);
    if (status != STATUS_OK)
        return bookkeeping_end(&books, status, plan, error);

    bookkeeping_set_title(&books, "%s %s", action == CHANGE_FREEZE ? "Freeze" : "Unfreeze",
                          found->name);
    if (action == CHANGE_FREEZE)
        add_freeze(&books, found);
    else
        status = add_thaw(&books, found, error);
    return bookkeeping_end(&books, status, plan, error);
}
