/* The keys that add a grant, end one and freeze a budget, from their questions to their plan. */
#include <string.h>
#include <strings.h>

#include "money/books/follow.h"
#include "money/budget_row.h"
#include "query/budget_grants.h"
#include "rules/permission.h"
#include "source/shared_qos.h"
#include "ui/frame/state.h"

#define MAX_LISTED_GRANTS 8

static void ask(struct dialog *dialog, enum dialog_stage stage, const char *question,
                const char *hint)
{
    dialog_enter_stage(dialog, stage);
    dialog->question = question;
    dialog->hint = hint;
}

/* `evidence` may be NULL. */
static enum status make_plan(const struct console *console, const struct grant_request *request,
                             const struct books_evidence *evidence, struct plan **plan,
                             struct error *error)
{
    const struct books_inputs inputs = {console->priced, evidence};
    return console->dialog.action == ACTION_ADD_GRANT
               ? plan_grant_add(inputs, request, plan, error)
               : plan_grant_end(inputs, request->holder, request->name, plan, error);
}

/* Plans a new grant with stand-ins for what is still to be asked, so that each answer is judged. */
static enum status try_request(const struct console *console, struct grant_request request,
                               struct error *error)
{
    const struct holder *holder = snapshot_find_holder(console->priced->snapshot, request.holder);
    struct short_text unused_name = {"new"};
    for (size_t i = 0; holder && book_find_grant(holder_book(holder), unused_name.text); i++)
        unused_name = text_short("new %zu", i);
    request.name = request.name ? request.name : unused_name.text;

    struct plan *plan = NULL;
    const enum status status = make_plan(console, &request, NULL, &plan, error);
    plan_free(plan);
    return status;
}

static enum status read_sharing(struct source *source, void *context, struct buffer *answer,
                                struct error *error)
{
    (void)context;
    return shared_qos_survey(source, NULL, answer, error);
}

static enum status plan_with_sharing(const struct console *console, const struct buffer *names,
                                     struct plan **plan, struct error *error)
{
    return make_plan(console, &console->dialog.grant,
                     &(struct books_evidence){.shared_qos = *names}, plan, error);
}

/* A QOS that other clusters share takes no grant, which only the database can tell. */
static enum status finish(struct console *console, struct grant_request request,
                          struct error *error)
{
    struct dialog *dialog = &console->dialog;
    struct plan *plan = NULL;
    if (make_plan(console, &request, NULL, &plan, error) != STATUS_OK)
        return STATUS_FAILED;
    if (!text_starts_with(request.holder, "qos:")) {
        console_show_plan_or_refusal(console, STATUS_OK, plan, "", error);
        return STATUS_OK;
    }
    plan_free(plan);
    dialog_enter_stage(dialog, STAGE_PLAN);
    dialog->grant = request;
    dialog->line_count = 0;
    struct task *task = task_start(console->connection.source, TASK_READS, read_sharing, NULL);
    console_await_plan(console, "Asking Slurm", (struct awaited_plan){task, plan_with_sharing, ""});
    return STATUS_OK;
}

/* Cuts `text` at the first of the separators that it has, and gives the rest; else NULL. */
static const char *split(char *text, const char *const *separators)
{
    for (; *separators; separators++) {
        char *found = strcasestr(text, *separators);
        if (found) {
            *found = '\0';
            return text_trim(found + strlen(*separators));
        }
    }
    return NULL;
}

static void add_answer(struct dialog *dialog)
{
    dialog_add_line(dialog, LINE_DIM,
                    arena_format(&dialog->arena, "%s: %s", dialog->question, dialog->editor.text));
}

static enum status accept_term(struct console *console, char *typed, struct error *error)
{
    struct dialog *dialog = &console->dialog;
    struct grant_request request = dialog->grant;
    if (request.name) {
        const char *last = split(typed, (const char *const[]){" to ", NULL});
        request.starts = last ? text_trim(typed) : NULL;
        request.ends = last || !*typed ? last : typed;
        return finish(console, request, error);
    }
    if (request.amount) {
        request.name = typed;
    } else {
        request.every = split(typed, (const char *const[]){"/", " a ", " per ", " every ", NULL});
        request.amount = text_trim(typed);
    }
    if (try_request(console, request, error) != STATUS_OK)
        return STATUS_FAILED;

    add_answer(dialog);
    dialog->grant = request;
    if (request.name)
        ask(dialog, STAGE_AMOUNT, "Last day", "YYYY-MM-DD, or FIRST to LAST; nothing for no end");
    else
        ask(dialog, STAGE_TERM, "Name", "such as the award's number");
    return STATUS_OK;
}

/* The first grant that can be ended after the one named `after`, going round; NULL if none can. */
static const struct grant *next_open_grant(const struct console *console, const char *after)
{
    const struct holder *holder =
        snapshot_find_holder(console->priced->snapshot, console->dialog.grant.holder);
    const struct book *book = holder ? holder_book(holder) : NULL;
    if (!book)
        return NULL;
    const struct grant *named = book_find_grant(book, after);
    const size_t count = book->grants.count;
    const size_t first = named ? (size_t)(named - book->grants.items) + 1 : 0;
    for (size_t i = 0; i < count; i++) {
        const struct grant *grant = &book->grants.items[(first + i) % count];
        if (*grant->name && grant->state != GRANT_ENDED &&
            (named || strncasecmp(grant->name, after, strlen(after)) == 0))
            return grant;
    }
    return NULL;
}

enum action books_dialog_press(struct console *console, int32_t key)
{
    struct dialog *dialog = &console->dialog;
    const bool ends = dialog->action == ACTION_END_GRANT;
    if (key != PRESS_ENTER) {
        const struct grant *next =
            ends && key == PRESS_TAB ? next_open_grant(console, dialog->editor.text) : NULL;
        if (next)
            editor_set(&dialog->editor, next->name);
        else
            editor_press(&dialog->editor, key);
        return ACTION_TYPE;
    }
    const char *text = dialog->editor.text;
    char *typed = text_trim(arena_copy(&dialog->arena, text, strlen(text) + 1, 1));
    const struct grant_request named = {.holder = dialog->grant.holder, .name = typed};
    struct error error;
    if ((ends ? finish(console, named, &error) : accept_term(console, typed, &error)) != STATUS_OK)
        dialog->problem = arena_text(&dialog->arena, error.message);
    return ACTION_ACCEPT;
}

static void list_open_grants(struct console *console, const struct balance *balance)
{
    struct dialog *dialog = &console->dialog;
    struct grant_lines lines = grant_lines_of(console_forecasts(console), balance);
    for (size_t i = 0; i < lines.count && dialog->line_count < MAX_LISTED_GRANTS; i++) {
        const struct grant_line *line = &lines.items[i];
        if (!*line->name || line->state == GRANT_ENDED)
            continue;
        const bool is_live = line->state == GRANT_LIVE;
        dialog_add_line(
            dialog, LINE_PLAIN,
            arena_format(&dialog->arena, "%s: %s%s, %s", line->name,
                         rate_text(&balance->rate, is_live ? line->left : line->amount).text,
                         is_live ? " left" : "", line->brief.text));
    }
    grant_lines_free(&lines);
}

static enum status begin_ending(struct console *console, const struct balance *balance,
                                const char *row, struct error *error)
{
    struct dialog *dialog = &console->dialog;
    const struct grant *first = next_open_grant(console, "");
    if (!first)
        return fail(error, "%s has no grant to end.", row);
    if (next_open_grant(console, first->name) == first)
        return finish(console,
                      (struct grant_request){.holder = dialog->grant.holder,
                                             .name = arena_text(&dialog->arena, first->name)},
                      error);
    dialog->title = arena_format(&dialog->arena, "End a grant of %s", row);
    list_open_grants(console, balance);
    ask(dialog, STAGE_TARGET, "Which", "what it has left lapses now");
    return STATUS_OK;
}

static enum status begin_adding(struct console *console, const struct balance *balance,
                                const char *row, struct error *error)
{
    struct dialog *dialog = &console->dialog;
    const struct snapshot *snapshot = console->priced->snapshot;
    if (permission_check_limit(snapshot, balance->holder, error) != STATUS_OK ||
        follow_check_counter(snapshot, console->priced->config, balance->holder, error) !=
            STATUS_OK)
        return STATUS_FAILED;
    dialog->title = arena_format(&dialog->arena, "Add a grant to %s", row);
    dialog_add_balance_line(console, balance);
    ask(dialog, STAGE_TERM, "Amount",
        rate_has_price(&balance->rate) ? "such as 5000, or 100/month, /quarter or /year"
                                       : "such as 5000h, or 100h/month, /quarter or /year");
    return STATUS_OK;
}

static void begin_freeze(struct console *console, const struct holder *holder)
{
    const struct holder *keeper = budget_holder_of(console->priced->snapshot, holder);
    const bool is_frozen = holder->settings.max_jobs == 0 || keeper->settings.max_jobs == 0;
    struct plan *plan = NULL;
    struct error error;
    const enum status status =
        plan_freeze((struct books_inputs){console->priced, NULL},
                    is_frozen ? CHANGE_UNFREEZE : CHANGE_FREEZE, holder->name, &plan, &error);
    console_show_plan_or_refusal(console, status, plan, "", &error);
}

void console_begin_books_change(struct console *console, enum action action)
{
    const struct holder *holder = console_holder(console);
    if (!holder || !console_may_begin_change(console))
        return;
    if (action == ACTION_FREEZE) {
        begin_freeze(console, holder);
        return;
    }
    const struct balance own = balance_of_row(console->priced, holder);
    const struct balance balance = balance_shown(console->priced, &own);
    const char *row = budget_owner_of(console->priced->snapshot, balance.holder)->name;
    struct dialog *dialog = &console->dialog;
    struct error error;
    dialog_open(dialog, STAGE_TERM);
    dialog->action = action;
    dialog->grant.holder = arena_text(&dialog->arena, balance.holder->name);
    if ((action == ACTION_ADD_GRANT ? begin_adding(console, &balance, row, &error)
                                    : begin_ending(console, &balance, row, &error)) != STATUS_OK)
        console_show_plan_or_refusal(console, STATUS_FAILED, NULL, "", &error);
}
