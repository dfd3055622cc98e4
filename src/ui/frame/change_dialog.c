/* The steps of a change, from the key that begins it to the plan that is to be confirmed. */
#include <string.h>
#include <strings.h>

#include "money/budget_row.h"
#include "rules/permission.h"
#include "ui/frame/dialog_shares.h"
#include "ui/frame/rehearsal.h"
#include "ui/frame/state.h"

#define MAX_LISTED_HOLDERS 6

static const struct wording {
    enum change_action change;
    const char *verb;
    const char *question;
} wordings[] = {
    [ACTION_RAISE] = {CHANGE_RAISE, "Raise", "Raise by"},
    [ACTION_LOWER] = {CHANGE_LOWER, "Lower", "Lower by"},
    [ACTION_SET] = {CHANGE_SET, "Set", "New budget"},
    [ACTION_MOVE] = {CHANGE_MOVE, "Move from", "Amount"},
    [ACTION_SPLIT] = {CHANGE_SET, "Split among", "Total"},
    [ACTION_CLEAR] = {CHANGE_CLEAR, "Clear", ""},
};

bool console_may_begin_change(struct console *console)
{
    struct error why;
    if (console_refuses_changes(console, &why))
        console_say(console, STYLE_WARNING, "Read-only: %s.", why.message);
    else if (console->writing)
        console_say(console, STYLE_WARNING, "The last change is still being written.");
    else
        return true;
    return false;
}

/* Takes over the plan. A reason that was typed already is kept. */
static void show_plan(struct console *console, struct plan *plan)
{
    struct dialog *dialog = &console->dialog;
    if (plan_is_empty(plan)) {
        plan_free(plan);
        dialog_close(dialog);
        console_say(console, STYLE_NORMAL, "No change: it is so already.");
        return;
    }
    if (console->staleness.message[0] != '\0')
        plan_add_note(plan, LINE_WARNING, "These figures are stale: %s",
                      console->staleness.message);
    struct short_text safe_amount;
    plan_free(dialog->plan);
    dialog->plan = plan;
    rehearsal_start(console);
    dialog_enter_stage(dialog, STAGE_PLAN);
    dialog->title = effect_is_deadly(&plan->effect) ? "Confirm: this can kill jobs" : "Confirm";
    dialog->name_to_type = arena_text(&dialog->arena, plan_name_to_type(plan));
    dialog->has_safe_amount = plan_safe_amount(plan, &safe_amount);
    dialog->top = 0;
    dialog_list_plan(dialog, console->screen_width);
}

void console_confirm_plan(struct console *console, struct plan *plan)
{
    if (!console_may_begin_change(console)) {
        plan_free(plan);
        return;
    }
    dialog_open(&console->dialog, STAGE_PLAN);
    show_plan(console, plan);
}

static const char *row_name(const struct console *console, const struct holder *holder)
{
    return budget_owner_of(console->priced->snapshot, holder)->name;
}

void dialog_add_balance_line(struct console *console, const struct balance *balance)
{
    struct dialog *dialog = &console->dialog;
    const struct rate *rate = &balance->rate;
    const char *name = row_name(console, balance->holder);
    struct buffer line = {0};
    if (balance->limit_state != LIMIT_SET)
        buffer_format(&line, "%s has no %s on %s", name,
                      balance->limit_state == LIMIT_NONE ? "limit" : "visible limit", rate->tres);
    else if (balance->usage != KNOWLEDGE_KNOWN)
        buffer_format(&line, "%s has a budget of %s", name,
                      rate_text(rate, balance_budget(balance)).text);
    else
        buffer_format(&line, "%s has %s left of %s", name,
                      rate_text(rate, balance_left(balance)).text,
                      rate_text(rate, balance_budget(balance)).text);
    if (balance->limit_state != LIMIT_SET && balance->usage == KNOWLEDGE_KNOWN)
        buffer_format(&line, ", and has spent %s", rate_text(rate, balance_spent(balance)).text);
    if (balance->limit_state == LIMIT_SET && !balance->is_own_tres)
        buffer_format(&line, " of %s", rate->tres);
    dialog_add_line(dialog, LINE_PLAIN, buffer_text(&line));
    buffer_free(&line);
}

static enum status find_balance(const struct console *console, const char *name, const char *tres,
                                struct balance *balance, struct error *error)
{
    const struct holder *holder = NULL;
    if (snapshot_resolve_holder(console->priced->snapshot, name, &holder, error) != STATUS_OK)
        return STATUS_FAILED;
    *balance = balance_of(console->priced, holder, tres);
    if (balance->kept_in)
        *balance = balance_of(console->priced, balance->kept_in, NULL);
    return STATUS_OK;
}

/* Lists the budgets to be changed, and gives the first one's balance. Fails if one may not be
 * changed. */
static enum status list_budgets(struct console *console, struct balance *first, struct error *error)
{
    struct dialog *dialog = &console->dialog;
    for (size_t i = 0; i < dialog->holder_count; i++) {
        struct balance balance;
        if (find_balance(console, dialog->holders[i], dialog->tres, &balance, error) != STATUS_OK ||
            permission_check_limit(console->priced->snapshot, balance.holder, error) != STATUS_OK)
            return STATUS_FAILED;
        if (dialog->action == ACTION_RAISE &&
            permission_check_raise(console->priced->snapshot, balance.holder, error) != STATUS_OK)
            return STATUS_FAILED;
        dialog->holders[i] = arena_text(&dialog->arena, balance.holder->name);
        if (i == 0)
            *first = balance;
        if (i < MAX_LISTED_HOLDERS)
            dialog_add_balance_line(console, &balance);
    }
    if (dialog->holder_count > MAX_LISTED_HOLDERS)
        dialog_add_line(dialog, LINE_DIM,
                        text_short("and %zu more", dialog->holder_count - MAX_LISTED_HOLDERS).text);
    return STATUS_OK;
}

static void ask_amount(struct console *console, const struct balance *first)
{
    struct dialog *dialog = &console->dialog;
    const bool is_relative = dialog->action == ACTION_RAISE || dialog->action == ACTION_LOWER;
    const bool is_split = dialog->action == ACTION_SPLIT;
    const struct holder *parent = dialog->action != ACTION_MOVE
                                      ? dialog_add_parent_line(dialog, console->priced, first)
                                      : NULL;
    dialog_enter_stage(dialog, STAGE_AMOUNT);
    dialog->question = arena_format(&dialog->arena, "%s%s", wordings[dialog->action].question,
                                    dialog->holder_count > 1 && !is_split ? " (each)" : "");
    const char *last = is_relative ? ", 30000min or 10%"
                       : parent    ? arena_format(&dialog->arena, " or 25%% of %s", parent->name)
                                   : " or 30000min";
    dialog->hint = arena_format(&dialog->arena, "such as %s500h%s",
                                rate_has_price(&first->rate) ? "250, 2.5k, " : "", last);
    if (is_split)
        dialog_add_split_line(dialog, console->priced);
}

/* Budgets whose names start with what has been typed. */
static size_t find_targets(const struct console *console, const char **found, size_t most)
{
    const struct snapshot *snapshot = console->priced->snapshot;
    const char *typed = console->dialog.editor.text;
    size_t count = 0;
    for (size_t i = 0; i < snapshot->holder_count && count < most; i++) {
        const struct holder *holder = &snapshot->holders[i];
        const struct holder *keeper = budget_holder_of(snapshot, holder);
        if (strncasecmp(holder->name, typed, strlen(typed)) == 0 && holder_has_limit(keeper) &&
            budget_owner_of(snapshot, holder) == holder &&
            !text_equal(keeper->name, console->dialog.holders[0]))
            found[count++] = holder->name;
    }
    return count;
}

void dialog_complete_target(struct console *console)
{
    const char *name = NULL;
    if (find_targets(console, &name, 1) > 0)
        editor_set(&console->dialog.editor, name);
}

void dialog_suggest_targets(struct console *console)
{
    const char *found[MAX_LISTED_HOLDERS];
    struct buffer names = {0};
    size_t count = find_targets(console, found, COUNT_OF(found));
    for (size_t i = 0; i < count; i++) {
        buffer_separate(&names, "  ");
        buffer_add_text(&names, found[i]);
    }
    console->dialog.hint = arena_text(&console->dialog.arena, buffer_text(&names));
    buffer_free(&names);
}

static void accept_target(struct console *console)
{
    struct dialog *dialog = &console->dialog;
    struct balance balance;
    struct error error;
    if (dialog->editor.text[0] == '\0')
        return;
    if (find_balance(console, dialog->editor.text, NULL, &balance, &error) != STATUS_OK) {
        dialog->problem = arena_text(&dialog->arena, error.message);
        return;
    }
    dialog->target = arena_text(&dialog->arena, balance.holder->name);
    dialog->title =
        arena_format(&dialog->arena, "%s to %s", dialog->title, row_name(console, balance.holder));
    dialog_add_balance_line(console, &balance);
    ask_amount(console, &balance);
}

static enum status make_plan(struct console *console, struct error *error)
{
    const struct dialog *dialog = &console->dialog;
    const char *amount = dialog->action == ACTION_CLEAR ? NULL : dialog->editor.text;
    struct plan *plan = NULL;
    enum status status = STATUS_OK;
    if (dialog->action == ACTION_MOVE)
        status = plan_move(console->priced, dialog->holders[0], dialog->target, NULL, amount, &plan,
                           error);
    else if (dialog->action == ACTION_SPLIT)
        status = plan_split(console->priced, dialog->holders, dialog->holder_count, amount, &plan,
                            error);
    else
        status = plan_adjust(console->priced, wordings[dialog->action].change, dialog->holders,
                             dialog->holder_count, dialog->tres, amount, &plan, error);
    if (status == STATUS_OK)
        show_plan(console, plan);
    return status;
}

void dialog_accept(struct console *console)
{
    struct error error;
    if (console->dialog.stage == STAGE_TARGET)
        accept_target(console);
    else if (make_plan(console, &error) != STATUS_OK)
        console->dialog.problem = arena_text(&console->dialog.arena, error.message);
}

static void begin(struct console *console, enum action action, const char *const *holders,
                  size_t holder_count, const char *tres)
{
    struct dialog *dialog = &console->dialog;
    struct arena *arena = &dialog->arena;
    if (holder_count == 0 || !console_may_begin_change(console))
        return;
    dialog_open(dialog, STAGE_TARGET);
    dialog->action = action;
    dialog->tres = tres ? arena_text(arena, tres) : NULL;
    dialog->holder_count = action == ACTION_MOVE ? 1 : holder_count;
    dialog->holders = (const char **)arena_new(arena, holder_count, sizeof *dialog->holders);
    for (size_t i = 0; i < holder_count; i++)
        dialog->holders[i] = arena_text(arena, holders[i]);
    struct balance first = {0};
    struct error error;
    const enum status status = list_budgets(console, &first, &error);
    if (first.holder)
        dialog->title = arena_format(arena, "%s %s", wordings[action].verb,
                                     dialog->holder_count == 1
                                         ? row_name(console, first.holder)
                                         : text_short("%zu marked budgets", holder_count).text);
    if (status != STATUS_OK ||
        (action == ACTION_CLEAR && make_plan(console, &error) != STATUS_OK)) {
        dialog_close(dialog);
        console_say(console, STYLE_WARNING, "%s", error.message);
    } else if (action == ACTION_MOVE) {
        dialog->question = "Move to";
        editor_set(&dialog->editor, holder_count > 1 ? holders[1] : "");
        dialog_suggest_targets(console);
    } else if (action != ACTION_CLEAR) {
        ask_amount(console, &first);
    }
}

static const char *limit_name(struct console *console, const struct balance *balance)
{
    struct arena *arena = &console->dialog.arena;
    if (balance->is_own_tres)
        return arena_format(arena, "the budget of %s", row_name(console, balance->holder));
    return arena_format(arena, "the %s limit of %s", balance->rate.tres, balance->holder->name);
}

static bool can_raise(const struct console *console, const struct balance *balance)
{
    struct error unused;
    return balance->limit_state == LIMIT_SET &&
           permission_check_limit(console->priced->snapshot, balance->holder, &unused) == STATUS_OK;
}

static void begin_raise(struct console *console, const struct balance *chosen,
                        const struct balance *other)
{
    struct dialog *dialog = &console->dialog;
    begin(console, ACTION_RAISE, &chosen->holder->name, 1,
          chosen->is_own_tres ? NULL : chosen->rate.tres);
    if (dialog->stage != STAGE_AMOUNT)
        return;
    if (!chosen->is_own_tres)
        dialog->title = arena_format(&dialog->arena, "Raise %s", limit_name(console, chosen));
    if (!can_raise(console, other))
        return;
    dialog->other_holder = arena_text(&dialog->arena, other->holder->name);
    dialog->other_tres = arena_text(&dialog->arena, other->rate.tres);
    dialog_add_line(dialog, balance_is_spent(other) ? LINE_WARNING : LINE_DIM,
                    arena_format(&dialog->arena, "Tab switches to %s%s.",
                                 limit_name(console, other),
                                 balance_is_spent(other) ? ", which is spent" : ""));
}

void dialog_switch_to_other_limit(struct console *console)
{
    const struct dialog *dialog = &console->dialog;
    struct balance present;
    struct balance other;
    struct error error;
    /* A balance borrows the name of its TRES, and the dialog's own texts are about to go. */
    struct arena names = {0};
    const char *tres = dialog->tres ? arena_text(&names, dialog->tres) : NULL;
    const char *other_tres = arena_text(&names, dialog->other_tres);
    if (find_balance(console, dialog->holders[0], tres, &present, &error) == STATUS_OK &&
        find_balance(console, dialog->other_holder, other_tres, &other, &error) == STATUS_OK)
        begin_raise(console, &other, &present);
    else
        console->dialog.problem = arena_text(&console->dialog.arena, error.message);
    arena_free(&names);
}

/*
 * Offers the limit that stops a row's jobs, or the QOS that keeps its budget. Another holder's
 * limit comes first only if the row has none in force. False if there is no such limit to raise.
 */
static bool offer_blocking_limit(struct console *console, const char *name)
{
    struct balance own;
    struct error unused;
    if (!console->priced || find_balance(console, name, NULL, &own, &unused) != STATUS_OK)
        return false;
    own = balance_of_row(console->priced, budget_owner_of(console->priced->snapshot, own.holder));
    const bool is_stopped = own.blockage.holder && balance_is_limited_elsewhere(&own);
    if (!is_stopped && !own.budget_in)
        return false;
    const struct balance other =
        is_stopped ? balance_of(console->priced, own.limited_by, own.limiting_tres)
                   : balance_of(console->priced, own.budget_in, NULL);
    if (!can_raise(console, &other))
        return false;
    if (other.holder == own.holder || own.masked_by || !can_raise(console, &own))
        begin_raise(console, &other, &own);
    else
        begin_raise(console, &own, &other);
    return true;
}

/* The holder whose figures a row shows: itself, or the QOS that keeps its budget. */
static const char *shown_holder(struct console *console, const char *name)
{
    struct balance own;
    struct error unused;
    if (!console->priced || find_balance(console, name, NULL, &own, &unused) != STATUS_OK)
        return name;
    return balance_shown(console->priced, &own).holder->name;
}

void console_begin_changes(struct console *console, enum action action, const char *const *holders,
                           size_t holder_count)
{
    if (holder_count == 1 && (action == ACTION_LOWER || action == ACTION_SET)) {
        const char *shown = shown_holder(console, holders[0]);
        begin(console, action, &shown, 1, NULL);
    } else if (action != ACTION_RAISE || holder_count != 1 ||
               !offer_blocking_limit(console, holders[0])) {
        begin(console, action, holders, holder_count, NULL);
    }
}

void console_begin_change(struct console *console, enum action action, const char *holder,
                          const char *tres, const char *amount)
{
    begin(console, action, &holder, 1, tres);
    if (console->dialog.stage == STAGE_AMOUNT)
        editor_set(&console->dialog.editor, amount);
}

void dialog_take_safe_amount(struct console *console)
{
    const struct plan *unsafe = console->dialog.plan;
    struct short_text amount;
    struct plan *plan = NULL;
    struct error error;
    if (!plan_safe_amount(unsafe, &amount))
        return;
    if (plan_adjust(console->priced, CHANGE_SET, &unsafe->changes[0].holder, 1,
                    unsafe->changes[0].rate.tres, amount.text, &plan, &error) == STATUS_OK)
        show_plan(console, plan);
    else
        console->dialog.problem = arena_text(&console->dialog.arena, error.message);
}
