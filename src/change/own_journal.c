#include "change/own_journal.h"

enum status own_journal_check_plan(const struct plan *plan, struct error *error)
{
    if (plan->posting_count == 0)
        return STATUS_OK;
    return fail(error,
                "this goes in the books, which are in the site's journal %s, and you cannot write "
                "that; you can set and lower budgets, and an administrator can do the rest",
                plan->config->journal_path);
}

static bool changes_open_books(const struct plan *plan)
{
    for (size_t i = 0; i < plan->change_count; i++) {
        const struct change *change = &plan->changes[i];
        const struct holder *holder = snapshot_find_holder(plan->snapshot, change->holder);
        const struct book *book = holder ? holder_book(holder) : NULL;
        if (book && book_is_open(book) && text_equal(book->tres, change->rate.tres))
            return true;
    }
    return false;
}

void own_journal_add_notes(struct plan *plan)
{
    if (plan->change_count == 0 || plan->posting_count > 0)
        return;
    plan_add_note(plan, LINE_DIM, "This goes in your own journal, as you cannot write the site's.");
    if (*plan->snapshot->cluster.books_problem)
        plan_add_note(
            plan, LINE_WARNING,
            "You cannot read the site's books, so these are Slurm's own figures, with any "
            "past periods. Its next sync books the difference as an adjustment.");
    else if (changes_open_books(plan))
        plan_add_note(plan, LINE_PLAIN,
                      "The site's next sync books the difference as an adjustment.");
}
