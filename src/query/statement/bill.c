/* An account's lines of the finance file: its own users' usage, its charges and its refunds. */
#include <stdlib.h>

#include "query/statement/closing.h"

struct bill {
    struct billing *billing;
    const struct statement *statement;
    struct bill_lines lines;
};

static struct account_month *month_of(const struct billing *billing, const struct holder *account)
{
    return &billing->accounts[snapshot_position(billing->archive->snapshot, account)];
}

static void add_line(struct bill *bill, struct bill_line line)
{
    for (size_t i = 0; i < bill->lines.count; i++) {
        struct bill_line *other = &bill->lines.items[i];
        if (other->kind == line.kind && other->entry == line.entry &&
            text_equal(other->code, line.code) && text_equal(other->grant, line.grant)) {
            other->amount = ratio_add(other->amount, line.amount);
            return;
        }
    }
    *APPEND(bill->lines.items, bill->lines.count) = line;
}

/* The code of the account's own section, and not one that it inherits; or "". */
static const char *own_code(const struct config *config, const struct holder *account)
{
    const int32_t position = name_index_get(&config->sections_by_holder, account->name);
    return position == NO_INDEX ? "" : config->sections[position].code;
}

/* Shares the line among the grants with codes that paid for the account's usage. Gives what is
 * left. */
static struct ratio add_for_payers(struct bill *bill, const struct holder *account,
                                   struct bill_line line)
{
    const struct account_month *month = month_of(bill->billing, account);
    struct ratio unshared = ratio_whole(0);
    for (size_t i = 0; i < month->payer_count; i++)
        unshared = ratio_add(unshared, month->payers[i].paid);

    struct ratio rest = line.amount;
    for (size_t i = 0; i < month->payer_count; i++) {
        const struct payer *payer = &month->payers[i];
        if (!*payer->code)
            continue;
        const struct ratio share = ratio_divide(payer->paid, unshared);
        const struct ratio part =
            ratio_compare(share, ratio_whole(1)) == 0
                ? rest
                : statement_rounded(bill->statement, ratio_from_double(ratio_to_double(rest) *
                                                                       ratio_to_double(share)));
        add_line(bill, (struct bill_line){line.kind, payer->code, payer->grant, line.text,
                                          line.entry, part});
        rest = ratio_subtract(rest, part);
        unshared = ratio_subtract(unshared, payer->paid);
    }
    return rest;
}

/* Up the tree, a grant's code comes before its account's. */
static void add_under_nearest_code(struct bill *bill, struct bill_line line, bool knows_payer)
{
    const struct archive *archive = bill->billing->archive;
    const struct config *config = archive->live->config;
    const struct holder *account = bill->statement->holder;
    const struct grant *grant = book_find_grant(bill->statement->movements.book, line.grant);
    line.amount = statement_rounded(bill->statement, line.amount);
    line.code = grant ? grant->terms.code : "";
    for (; account && !*line.code; account = snapshot_parent(archive->snapshot, account)) {
        if (!knows_payer || account != bill->statement->holder)
            line.amount = add_for_payers(bill, account, line);
        line.code = own_code(config, account);
    }
    line.code = *line.code ? line.code : config->money.code;
    add_line(bill, line);
}

static bool has_sub_accounts(const struct snapshot *snapshot, const struct holder *account)
{
    const struct holder *last = &snapshot->holders[account->subtree_end - 1];
    return last != account && !text_equal(last->key.account, account->key.account);
}

static struct ratio usage_with_sub_accounts(const struct statement *statement)
{
    struct ratio usage = movements_usage(&statement->movements, NULL);
    for (size_t i = 0; i < statement->tally.lines.count; i++) {
        if (statement->tally.lines.items[i].is_outside_books)
            usage = ratio_add(usage, usage_line_value(&statement->tally.lines.items[i]));
    }
    return usage;
}

static bool has_same_rates(const struct account_month *left, const struct account_month *right)
{
    return text_equal(left->last_rate.tres, right->last_rate.tres) &&
           ratio_compare(left->first_rate.price, right->first_rate.price) == 0 &&
           ratio_compare(left->last_rate.price, right->last_rate.price) == 0;
}

/* Its counter less those of the accounts right under it. Invalid if they do not count alike. */
static struct ratio usage_by_counters(const struct billing *billing, const struct holder *parent,
                                      size_t *child_count)
{
    const struct holder *holders = billing->archive->snapshot->holders;
    const struct account_month *own = month_of(billing, parent);
    struct ratio usage = own->has_own_counter && !own->has_lost_child ? own->usage : RATIO_NONE;
    for (const struct holder *child = parent + 1; child < holders + parent->subtree_end;
         child = holders + child->subtree_end) {
        const struct account_month *month = month_of(billing, child);
        if (child->key.kind != HOLDER_ACCOUNT || ratio_sign(month->usage) == 0)
            continue;
        ++*child_count;
        usage = month->has_own_counter && has_same_rates(own, month)
                    ? ratio_subtract(usage, month->usage)
                    : RATIO_NONE;
    }
    return usage;
}

/* Each counter is in whole minutes, so a parent with no jobs of its own is still left with a few.
 */
static struct ratio usage_of_own_users(const struct bill *bill, struct ratio *unbilled)
{
    const struct statement *statement = bill->statement;
    struct ratio by_records = ratio_whole(0);
    for (size_t i = 0; i < statement->tally.lines.count; i++) {
        if (*statement->tally.lines.items[i].user)
            by_records = ratio_add(by_records, usage_line_value(&statement->tally.lines.items[i]));
    }
    size_t child_count = 0;
    const struct ratio by_counters =
        usage_by_counters(bill->billing, statement->holder, &child_count);
    if (ratio_sign(by_records) > 0 && ratio_sign(by_counters) > 0)
        return by_counters;
    const struct ratio rounding =
        rate_value(&statement->rate, ratio_whole(2 * (wide_int)(child_count + 1)));
    if (ratio_compare(by_counters, rounding) > 0)
        *unbilled = by_counters;
    return by_records;
}

static void add_usage(struct bill *bill, bool is_parent, struct ratio *unbilled)
{
    const struct statement *statement = bill->statement;
    struct bill_line line = {BILL_USAGE, "", "",
                             "",         0,  ratio_add(statement->usage, statement->outside_usage)};
    if (is_parent)
        line.amount = usage_of_own_users(bill, unbilled);
    for (size_t i = 0; !is_parent && i < statement->grant_count; i++) {
        const struct statement_grant *payer = &statement->grants[i];
        add_under_nearest_code(
            bill, (struct bill_line){BILL_USAGE, "", payer->grant->name, "", 0, payer->usage},
            true);
        line.amount = ratio_subtract(line.amount, payer->usage);
    }
    add_under_nearest_code(bill, line, !is_parent);
}

static void add_entry(struct bill *bill, const struct statement_line *line, bool knows_payer)
{
    const enum bill_kind kind = line->kind == LINE_CHARGE ? BILL_CHARGE : BILL_REFUND;
    add_under_nearest_code(bill,
                           (struct bill_line){kind, "", line->grant, line->text, line->entry,
                                              ratio_negate(line->amount)},
                           knows_payer);
}

/* For what is on no line of the statement. */
static void add_movement(struct bill *bill, const struct movements *movements,
                         struct movement movement, bool knows_payer)
{
    const struct statement_line line = {
        .kind = line_kind_of(&movement),
        .entry = movement.entry,
        .grant = "",
        .text = movement_text(movements, &movement, bill->billing->arena),
        .amount = movement.amount};
    add_entry(bill, &line, knows_payer);
}

static bool has_line_for(const struct statement *statement, uint64_t entry)
{
    for (size_t i = 0; i < statement->line_count; i++) {
        if (statement->lines[i].entry == entry &&
            (statement->lines[i].kind == LINE_CHARGE || statement->lines[i].kind == LINE_REFUND))
            return true;
    }
    return false;
}

/* A parent's statement also has the refunds of its sub-accounts, so it goes by its own jobs. */
static void add_entries(struct bill *bill, bool is_parent)
{
    const struct statement *statement = bill->statement;
    for (size_t i = 0; i < statement->line_count; i++) {
        const struct statement_line *line = &statement->lines[i];
        if ((line->kind == LINE_CHARGE || line->kind == LINE_REFUND) &&
            !(is_parent && line->business != JOBS_UNTOUCHED))
            add_entry(bill, line,
                      *line->grant || line->kind == LINE_CHARGE ||
                          line->business != JOBS_UNTOUCHED);
    }
    struct movement sum = {.entry = 0};
    for (size_t i = 0; i <= statement->own_movement_count; i++) {
        const struct movement *job =
            i < statement->own_movement_count ? &statement->movements.items[i] : NULL;
        if (job && job->kind != MOVED_NOTHING_FOR_JOB)
            continue;
        if (job && job->entry == sum.entry) {
            sum.amount = ratio_add(sum.amount, job->amount);
            continue;
        }
        if (sum.entry && (is_parent || !has_line_for(statement, sum.entry)))
            add_movement(bill, &statement->movements, sum, !is_parent);
        if (job)
            sum = *job;
    }
}

/* `charge` touches one row, so that of a user is on no account's statement. */
static enum status add_charges_of_users(struct bill *bill, struct error *error)
{
    const struct archive *archive = bill->billing->archive;
    const struct holder *account = bill->statement->holder;
    enum status status = STATUS_OK;
    for (const struct holder *user = account + 1;
         status == STATUS_OK && user < archive->snapshot->holders + account->subtree_end &&
         user->key.kind == HOLDER_USER;
         user++) {
        if (!book_is_open(holder_book(user)) || !holder_book(user)->is_in_use)
            continue;
        struct arena past = {0};
        struct movements movements;
        status = archive_movements(archive, user, bill->billing->month, &movements, &past, error);
        for (size_t i = 0; i < movements.count; i++) {
            const struct movement *movement = &movements.items[i];
            if (movement->business == JOBS_UNTOUCHED &&
                (movement->kind == MOVED_BY_CHARGE || movement->kind == MOVED_BY_REFUND))
                add_movement(bill, &movements, *movement, false);
        }
        movements_free(&movements);
        arena_free(&past);
    }
    return status;
}

enum status bill_account(struct billing *billing, const struct statement *statement,
                         struct bill_lines *lines, struct ratio *unbilled, struct error *error)
{
    struct bill bill = {billing, statement, {0}};
    const bool is_parent = has_sub_accounts(billing->archive->snapshot, statement->holder);
    month_of(billing, statement->holder)->usage = usage_with_sub_accounts(statement);
    *unbilled = ratio_whole(0);
    add_usage(&bill, is_parent, unbilled);
    add_entries(&bill, is_parent);
    const enum status status = add_charges_of_users(&bill, error);

    *lines =
        (struct bill_lines){arena_new(billing->arena, bill.lines.count, sizeof *lines->items), 0};
    for (size_t i = 0; i < bill.lines.count; i++) {
        struct bill_line line = bill.lines.items[i];
        if (ratio_sign(line.amount) == 0)
            continue;
        line.amount = rate_has_price(&statement->rate) ? line.amount : RATIO_NONE;
        schema_adopt(&schema_bill_line, &line, billing->arena);
        lines->items[lines->count++] = line;
    }
    free(bill.lines.items);
    return status;
}
