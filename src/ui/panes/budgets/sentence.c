/* The first line below the table: what the selected row's state means, or else its forecast. */
#include <ctype.h>
#include <string.h>

#include "ui/panes/budgets/budgets.h"

/* "its gres/gpu limit", "the billing limit of science". */
static void add_limit_name(const struct snapshot *snapshot, const struct balance *balance,
                           struct buffer *words)
{
    if (!balance->limited_by || !balance_is_limited_elsewhere(balance)) {
        buffer_add_text(words, "its budget");
        return;
    }
    const struct holder *owner = budget_owner_of(snapshot, balance->limited_by);
    if (owner == budget_owner_of(snapshot, balance->holder))
        buffer_format(words, "its %s limit", balance->limiting_tres);
    else if (holder_has_limit(balance->limited_by) &&
             !text_equal(balance->limiting_tres, balance->rate.tres))
        buffer_format(words, "the %s limit of %s", balance->limiting_tres, owner->name);
    else if (holder_has_limit(balance->limited_by))
        buffer_format(words, "the budget of %s", owner->name);
    else
        buffer_format(words, "a hidden budget at or above %s", balance->limited_by->name);
}

static void add_limited_by(const struct console *console, const struct balance *balance,
                           struct buffer *words)
{
    const struct priced_snapshot *priced = console_priced_snapshot(console);
    struct balance limited_by = balance_of(priced, balance->limited_by, balance->limiting_tres);
    limited_by = balance_in_rate(limited_by, console_rate(console, limited_by.rate));
    if (limited_by.usage == KNOWLEDGE_KNOWN)
        buffer_add_text(words, "Limited by ");
    add_limit_name(priced->snapshot, balance, words);
    if (limited_by.usage != KNOWLEDGE_KNOWN)
        buffer_add_text(words, " has too little for a waiting job.");
    else
        buffer_format(words, ": %s left, %s used.",
                      rate_text(&limited_by.rate, balance_left(&limited_by)).text,
                      balance_percent_text(&limited_by).text);
}

static void add_why_hidden(const struct snapshot *snapshot, const struct balance *balance,
                           struct buffer *words)
{
    const struct holder_key *key = &balance->holder->key;
    if (balance->usage != KNOWLEDGE_HIDDEN && balance->limit_state != LIMIT_HIDDEN)
        buffer_format(words, "Unknown: %s",
                      snapshot->cluster.unknown_reason[0] != '\0'
                          ? snapshot->cluster.unknown_reason
                          : "this source does not say whether usage is counted");
    else if (key->kind == HOLDER_QOS)
        buffer_add_text(words, "Hidden by PrivateData: only an operator or an admin sees it.");
    else
        buffer_format(words, "Hidden by PrivateData. An admin can make you a coordinator of %s.",
                      key->account);
}

/* ": its gres/gpu limit is spent" */
static void add_blocking_limit(const struct snapshot *snapshot, const struct balance *balance,
                               struct buffer *words)
{
    add_limit_name(snapshot, balance, words);
    buffer_add_text(words, balance->blockage.is_by_running_jobs ? " is claimed by running jobs"
                                                                : " is spent");
}

static void add_restriction(const struct snapshot *snapshot, const struct balance *balance,
                            struct buffer *words)
{
    const enum stopped_jobs jobs = balance->blockage.jobs;
    const bool names_place = jobs != STOPS_TRES && jobs != STOPS_ALL_EXCEPT_FREE;
    buffer_format(words, "%s%s: ", names_place ? "Jobs start, but " : "",
                  blockage_text(&balance->blockage).text);
    add_blocking_limit(snapshot, balance, words);
    buffer_add_text(words, jobs == STOPS_TRES ? ". Other jobs start." : ".");
}

/* What the state (money/budget_state.c) means for the people who submit jobs: why a row is blocked.
 */
static void add_sentence(const struct console *console, const struct balance *balance,
                         struct buffer *words)
{
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    if (balance->budget_state == BUDGET_SPENT) {
        buffer_add_text(words, "Spent: no job starts until the budget is raised.");
    } else if (balance->budget_state == BUDGET_BLOCKED) {
        buffer_add_text(words, "Blocked: ");
        add_blocking_limit(snapshot, balance, words);
        buffer_add_text(words, ", so no job starts.");
    } else if (balance->budget_state == BUDGET_ENDED && balance->blockage.jobs != STOPS_NONE) {
        buffer_add_text(words, "Its period has ended. ");
        add_restriction(snapshot, balance, words);
    } else if (balance->budget_state == BUDGET_ENDED) {
        buffer_add_text(words, "Its period has ended, but nothing stops its jobs: Slurm knows no "
                               "end date.");
    } else if (balance->budget_state == BUDGET_RESTRICTED) {
        add_restriction(snapshot, balance, words);
    } else if (balance->budget_state == BUDGET_MASKED && balance->masked_by) {
        buffer_format(words, "This limit stops no job: Slurm checks that of %s instead.",
                      balance->masked_by->name);
    } else if (balance->budget_state == BUDGET_MASKED) {
        buffer_format(words, "Spent, but its jobs start: none of them needs %s.",
                      balance->rate.tres);
    } else if (balance->budget_state == BUDGET_NOT_COUNTED) {
        buffer_add_text(words, "This cluster does not enforce the limit. Doctor says what to do.");
    } else if (balance->budget_state == BUDGET_UNSEEN || balance->usage != KNOWLEDGE_KNOWN) {
        add_why_hidden(snapshot, balance, words);
    } else if (balance->budget_in && balance->limited_by == balance->budget_in &&
               budget_owner_of(snapshot, balance->budget_in) == balance->budget_in) {
        buffer_format(words, "Its budget is kept in %s.", balance->budget_in->name);
    } else if (balance->limit_state == LIMIT_NONE && !balance->limited_by) {
        buffer_add_text(words, "No limit: jobs are not held back by a budget here.");
    } else if (balance->limit_state == LIMIT_NONE ||
               (balance_is_limited_elsewhere(balance) &&
                (balance->budget_state >= BUDGET_LOW || balance->limited_by == balance->holder))) {
        add_limited_by(console, balance, words);
    } else if (balance->budget_state == BUDGET_COMMITTED) {
        buffer_add_text(words, "Running jobs may use all that is left.");
    }
}

/* What the books say comes before the state, which it explains. Returns its style. */
static enum style add_news_of_books(const struct console *console, const struct balance *balance,
                                    const struct forecast_summary *summary, struct buffer *words)
{
    const struct priced_snapshot *priced = console_priced_snapshot(console);
    const struct short_text due = budget_due_text(priced, balance);
    const struct short_text freeze = budget_freeze_text(priced, balance);
    const bool has_ended = balance_grants_have_ended(balance);
    budget_add_doubt(priced, balance, words);
    if (words->length > 0)
        return STYLE_DANGER;

    if (has_ended && balance_is_spent(balance)) {
        buffer_add_text(words, "Its grants have ended: no job starts until it gets more money.");
    } else if (has_ended) {
        buffer_add_text(words,
                        "Its grants have ended. Running jobs finish, and then the rest lapses.");
    } else if (*freeze.text && balance->budget_state >= BUDGET_FROZEN) {
        buffer_format(words, "%s: no new job starts.", freeze.text);
    } else if (*due.text && balance->budget_state != BUDGET_BLOCKED) {
        buffer_format(words, "Waiting for budgettop sync: %s.", due.text);
        return STYLE_WARNING;
    } else if (balance->budget_state == BUDGET_SPENT && summary->refills) {
        buffer_format(words, "Spent: %s.", summary->verdict.text);
    }
    return widget_balance_style(balance);
}

void budget_sentence_draw(const struct console *console, const struct balance *balance,
                          const struct forecast_summary *summary, struct canvas *canvas,
                          struct rect line)
{
    struct buffer words = {0};
    enum style style = add_news_of_books(console, balance, summary, &words);
    if (words.length == 0) {
        style = balance->budget_state > BUDGET_UNSEEN ? style : STYLE_NORMAL;
        add_sentence(console, balance, &words);
    }
    if (words.length == 0 && summary->verdict.text[0] != '\0') {
        buffer_format(&words, "%s.", summary->verdict.text);
        style = summary->is_urgent ? STYLE_WARNING : style;
    } else if (words.length == 0) {
        buffer_format(&words, "%s of the budget is spent.", balance_percent_text(balance).text);
    }
    /* A sentence that begins with a holder's name keeps its spelling. */
    struct short_text first = text_short("%.*s", (int)strcspn(words.bytes, " ,:"), words.bytes);
    if (!snapshot_find_holder(console_priced_snapshot(console)->snapshot, first.text))
        words.bytes[0] = (char)toupper((unsigned char)words.bytes[0]);
    widget_paragraph(canvas, &line, style, buffer_text(&words));
    buffer_free(&words);
}
