/*
 * The undo key, `u`: shows for confirmation the plan that takes back a journal entry
 * (change/undo.h). That is the last change still in force or, in the Log pane, the selected one.
 *
 * The journal may be on a slow file system, so a child reads it while an empty plan dialog is open.
 */
#include "change/undo.h"
#include "ui/frame/state.h"

struct undo_request {
    const struct console *console;
    uint64_t entry_number;
};

/* Answers with the entry's lines of the journal, or fails with the reason it cannot be undone. */
static enum status find_entry(struct source *source, void *context, struct buffer *answer,
                              struct error *error)
{
    (void)source;
    const struct undo_request *request = context;
    struct journal_entries entries = {0};
    struct plan *plan = NULL;
    const struct console *console = request->console;
    const struct snapshot *snapshot = console->priced->snapshot;
    enum status status =
        undo_read_entries(journal_for_changes(console->journal, snapshot), snapshot->cluster.name,
                          request->entry_number, &entries, error);
    if (status == STATUS_OK)
        status = plan_undo(console->priced, &entries, request->entry_number, &plan, error);
    if (status == STATUS_OK) {
        entry_format(entries_find(&entries, plan->undoes), answer);
        plan_free(plan);
    }
    entries_free(&entries);
    return status;
}

/* A plan cannot cross the pipe, so it is made again here, on the newest snapshot. */
static enum status plan_from_answer(const struct console *console, const struct buffer *lines,
                                    struct plan **plan, struct error *error)
{
    struct journal_entries entries = {0};
    entries_parse(&entries, buffer_text(lines), lines->length);
    const enum status status = plan_undo(console->priced, &entries,
                                         entries.count ? entries.items[0].number : 0, plan, error);
    entries_free(&entries);
    return status;
}

void console_begin_undo(struct console *console, uint64_t entry_number)
{
    if (!console_may_begin_change(console))
        return;
    struct undo_request request = {console, entry_number};
    dialog_open(&console->dialog, STAGE_PLAN);
    struct task *task = task_start(console->connection.source, TASK_READS, find_entry, &request);
    console_await_plan(console, "Reading the journal",
                       (struct awaited_plan){task, plan_from_answer, "Cannot undo: "});
}
