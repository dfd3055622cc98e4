/* A console's traffic with its source: polls, writes, and collecting what has finished. */
#include <stdlib.h>

#include "base/clock.h"
#include "change/gate.h"
#include "journal/resolve.h"
#include "ui/frame/state.h"

#define SECOND_MS 1000

/* Someone who does not run the cluster starts on their own accounts. */
static void choose_scope(struct console *console, const struct viewer *viewer)
{
    if (console->has_chosen_scope || !console->connection.source || viewer->user[0] == '\0')
        return;
    console->has_chosen_scope = true;
    if (viewer->role == ROLE_USER || viewer->role == ROLE_COORDINATOR) {
        console_narrow(console, viewer->coordinates, viewer->user);
        console->is_scope_own = true;
    }
}

void console_supply_snapshot(struct console *console, const struct snapshot *snapshot)
{
    struct priced_snapshot *priced = priced_snapshot_new(snapshot, console->connection.config);
    /* Doctor's findings, above all, follow from the policy. */
    if (console->priced &&
        !schema_equal(&schema_policy, &console->priced->snapshot->policy, &snapshot->policy))
        answers_expire(&console->answers);
    priced_snapshot_free(console->priced);
    console->priced = priced;
    console->own_jobs =
        visibility_may_be_limited(snapshot) ? job_counts_of_viewer(priced) : (struct job_counts){0};
    console->snapshot_serial++;
    console->version++;
    choose_scope(console, &snapshot->viewer);
    console_notify(console, (struct console_event){.kind = EVENT_SNAPSHOT});
}

void console_supply_answer(struct console *console, const struct answer *answer)
{
    answers_put(&console->answers, answer);
}

void console_forget_answers(struct console *console)
{
    answers_clear(&console->answers);
    console->version++;
}

bool console_answer_at(const struct console *console, size_t position, struct answer *answer)
{
    return answers_at(&console->answers, position, answer);
}

static bool is_in_view(const struct console *console, size_t link)
{
    return link == console->link_in_view || console->pane == PANE_CLUSTERS;
}

void console_note_activity(struct console *console)
{
    for (size_t i = 0; i < console->link_count; i++)
        if (is_in_view(console, i))
            feed_note_activity(console->links[i].feed);
}

void console_refresh(struct console *console)
{
    if (!console->feed)
        return;
    for (size_t i = 0; i < console->link_count; i++)
        if (is_in_view(console, i))
            feed_refresh(console->links[i].feed);
    answers_expire(&console->answers);
    console->version++;
}

void console_send_poll_request(struct console *console)
{
    if (!console->feed || !console->priced)
        return;
    struct buffer accounts = {0};
    const struct holder *holder = console_holder(console);
    buffer_add_text(&accounts, console->poll_request.watched_accounts);
    /* In Budgets the selection moves with every key, and unfolding says whose users are wanted. */
    if (console->pane != PANE_BUDGETS && holder && holder->key.kind != HOLDER_QOS)
        buffer_list_once(&accounts, holder->key.account);
    struct read_request request = {console->panes[console->pane].type->parts,
                                   buffer_text(&accounts), console->scope_users,
                                   .wants_fair_share = console->units == UNITS_RAW};
    char *text = memory_format("%u %d %s %s", request.parts, request.wants_fair_share,
                               request.users, request.users_of_accounts);
    if (!console->poll_request.sent || !text_equal(console->poll_request.sent, text))
        feed_focus(console->feed, &request);
    free(console->poll_request.sent);
    console->poll_request.sent = text;
    buffer_free(&accounts);
}

static void show_write_failure(struct console *console, const char *title, const char *message)
{
    console_say(console, STYLE_NORMAL, "%s", "");
    console->prompt.kind = PROMPT_CLOSED;
    console->shows_help = false;
    dialog_show_failure(&console->dialog, title, message);
}

static void collect_write(struct console *console)
{
    if (!console->writing || !task_advance(console->writing))
        return;
    const struct buffer *answer = NULL;
    struct error error;
    enum status status = task_result(console->writing, &answer, &error);
    struct gate_receipt receipt;
    const char *summary = gate_task_answer(answer, &receipt);
    const char *unrecorded = receipt.unrecorded.message;
    console->marks_serial += status == STATUS_OK;
    if (status == STATUS_UNCERTAIN)
        show_write_failure(console, "The outcome is not known", error.message);
    else if (status != STATUS_OK)
        show_write_failure(console, "Nothing was changed", error.message);
    else if (*unrecorded)
        show_write_failure(console, "Done, but not journalled", summary);
    else
        console_say(console, STYLE_GOOD, "Done: %s", summary);
    if (*unrecorded)
        dialog_add_line(&console->dialog, LINE_WARNING, unrecorded);
    /* So that the Log pane shows which rows were applied, and undo can take them back. */
    if (status == STATUS_UNCERTAIN && !console->resolving)
        console->resolving = task_start(console->connection.source, TASK_READS,
                                        journal_resolve_task, console->journal);
    task_free(console->writing);
    console->writing = NULL;
    console->was_warned_of_write = false;
    console_refresh(console);
    console_notify(console, (struct console_event){.kind = EVENT_VIEW});
}

void console_write(struct console *console, bool is_name_typed)
{
    struct error why;
    const struct dialog *dialog = &console->dialog;
    struct gate_order order = {.plan = dialog->plan,
                               .journal = console->journal,
                               .reason = dialog->reason[0] != '\0' ? dialog->reason : NULL,
                               .is_readonly = console_refuses_changes(console, &why),
                               .allows_kills = is_name_typed,
                               .allows_reset = is_name_typed};
    console->writing = task_start(console->connection.source, TASK_WRITES, gate_task, &order);
    dialog_close(&console->dialog);
}

bool console_is_writing(const struct console *console)
{
    return console->writing != NULL;
}

bool console_shows_writing(const struct console *console)
{
    return console->connection.source ? console->writing != NULL : console->was_recorded_writing;
}

static void collect_resolution(struct console *console)
{
    if (!console->resolving || !task_advance(console->resolving))
        return;
    const struct buffer *report = NULL;
    struct error error;
    if (task_result(console->resolving, &report, &error) != STATUS_OK) {
        console_say(console, STYLE_WARNING,
                    "An earlier change is still unsettled; budgettop log says why.");
    } else if (report->length > 0) {
        console_say(console, STYLE_WARNING, "%s", buffer_text(report));
        console_refresh(console);
    }
    task_free(console->resolving);
    console->resolving = NULL;
    console_notify(console, (struct console_event){.kind = EVENT_VIEW});
}

void console_take_poll(struct console *console)
{
    const struct feed_state *state = feed_state(console->feed);
    if (state->snapshot && (!console->priced || console->priced->snapshot != state->snapshot))
        console_supply_snapshot(console, state->snapshot);
    const char *staleness = state->is_stale ? state->problem.message : "";
    if (!text_equal(console->staleness.message, staleness)) {
        error_format(&console->staleness, "%s", staleness);
        console_notify(console, (struct console_event){.kind = EVENT_VIEW});
    }
}

static void collect_polls(struct console *console)
{
    for (size_t i = 0; i < console->link_count; i++) {
        struct feed *feed = console->links[i].feed;
        const bool has_changed = feed_advance(feed);
        console->version += has_changed && console->pane == PANE_CLUSTERS;
        if (feed_state(feed)->snapshot && !console->priced)
            choose_scope(console, &feed_state(feed)->snapshot->viewer);
    }
    if (console->feed)
        console_take_poll(console);
}

void console_advance(struct console *console)
{
    collect_write(console);
    collect_resolution(console);
    collect_polls(console);
    if (console_run_timer(console)) {
        console_refresh(console);
        collect_polls(console);
    }
    if (console_collect_plan(console))
        console_notify(console, (struct console_event){.kind = EVENT_VIEW});
    answers_advance(&console->answers);
    /* A replay is given only what a live console kept, and cannot fetch it again. */
    if (console->feed && answers_trim(&console->answers))
        console->version++;
    for (size_t i = 0; i < console->companion_count; i++) {
        const struct companion *companion = &console->companions[i];
        if (companion->type->advance)
            companion->type->advance(companion->context, console);
    }
}

size_t console_descriptors(const struct console *console, struct pollfd *descriptors)
{
    size_t count = answers_descriptors(&console->answers, descriptors);
    for (size_t i = 0; i < console->link_count; i++)
        descriptors[count++] = (struct pollfd){feed_descriptor(console->links[i].feed), POLLIN, 0};
    const struct task *const tasks[] = {console->resolving, console->writing,
                                        dialog_running_task(&console->dialog)};
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        if (tasks[i])
            descriptors[count++] = (struct pollfd){task_descriptor(tasks[i]), POLLIN, 0};
    }
    return count;
}

static int sooner(int left_ms, int right_ms)
{
    return left_ms < 0 || right_ms < 0 ? int_max(left_ms, right_ms) : int_min(left_ms, right_ms);
}

int console_timeout_ms(const struct console *console)
{
    int timeout_ms = -1;
    if (console->writing && task_descriptor(console->writing) < 0)
        return 0;
    for (size_t i = 0; i < console->link_count; i++) {
        const struct feed *feed = console->links[i].feed;
        const int64_t age_ms = clock_monotonic_ms() - feed_state(feed)->received_ms;
        timeout_ms = sooner(timeout_ms, feed_timeout_ms(feed));
        if (is_in_view(console, i) && feed_state(feed)->snapshot &&
            console->connection.mode == CONSOLE_LIVE)
            timeout_ms = sooner(timeout_ms, (int)(SECOND_MS - age_ms % SECOND_MS));
    }
    for (size_t i = 0; i < console->companion_count; i++) {
        const struct companion *companion = &console->companions[i];
        if (companion->type->timeout_ms)
            timeout_ms = sooner(timeout_ms, companion->type->timeout_ms(companion->context));
    }
    return timeout_ms;
}
