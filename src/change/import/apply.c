#include "change/import/apply.h"

#include <stdlib.h>
#include <string.h>

#define LINES_IN_MESSAGE 10

struct batch {
    struct plan *plan;
    const struct priced_snapshot *priced;
    const struct budget_file *file;
    const char *tres;
    struct requested_limit *limits;
    size_t count;
    size_t *lines; /* on which each limit is asked for */
    size_t line_count;
    struct name_index by_limit;
    size_t blank_rows;
};

static bool is_unlimited(const char *cell)
{
    return text_equal_caseless(cell, "unlimited");
}

static bool is_hidden_or_unknown(const char *cell)
{
    return text_equal_caseless(cell, "hidden") || text_equal_caseless(cell, "unknown");
}

/* A bare figure is in the unit of its column. */
static enum status parse_cell(const char *cell, enum amount_unit unit, const struct rate *rate,
                              struct amount *amount, struct error *error)
{
    if (amount_parse(cell, rate->currency, amount, error) != STATUS_OK)
        return STATUS_FAILED;
    if (amount->unit != AMOUNT_MONEY || unit == AMOUNT_MONEY)
        return STATUS_OK;
    struct ratio figure;
    if (!ratio_parse(cell, &figure))
        return fail(error, "'%s' is not a number of %s", cell,
                    unit == AMOUNT_HOURS ? "hours" : "minutes");
    amount->unit = unit;
    return STATUS_OK;
}

/* Whether a cell is this limit as `show` writes it. */
static bool cell_shows(const char *cell, enum amount_unit unit, const struct rate *rate,
                       uint64_t minutes)
{
    struct amount amount;
    struct error ignored;
    if (minutes == UNLIMITED)
        return is_unlimited(cell);
    return parse_cell(cell, unit, rate, &amount, &ignored) == STATUS_OK &&
           rate_displays_as(rate, minutes, amount);
}

static bool is_exported_budget(const struct budget_row *row, const struct balance *balance,
                               uint64_t exported_minutes)
{
    if (!balance->book)
        return cell_shows(row->budget, AMOUNT_MONEY, &balance->rate, exported_minutes);
    return text_equal(row->budget,
                      money_plain(balance->rate.currency, balance_budget(balance)).text);
}

/*
 * The first filled cell among budget, hours and minutes decides. An export has all three: its exact
 * minutes show which of the other cells was edited.
 */
static enum status wanted_minutes(struct plan *plan, const struct budget_row *row,
                                  struct requested_limit *limit, struct error *error)
{
    const struct balance *balance = &limit->balance;
    uint64_t *minutes = &limit->minutes;
    const struct rate *rate = &balance->rate;
    uint64_t exported = UNLIMITED;
    bool is_export = text_to_count(row->minutes, &exported) || is_unlimited(row->minutes);
    bool has_other_hours =
        is_export && *row->hours && !cell_shows(row->hours, AMOUNT_HOURS, rate, exported);
    bool budget_decides =
        *row->budget && !(has_other_hours && is_exported_budget(row, balance, exported));
    const char *cell = budget_decides ? row->budget : *row->hours ? row->hours : row->minutes;
    enum amount_unit unit = budget_decides ? AMOUNT_MONEY
                            : *row->hours  ? AMOUNT_HOURS
                                           : AMOUNT_MINUTES;

    /* An export's hours and minutes are Slurm's limit, which books in use tell from the budget. */
    bool is_budget = balance->book && plan->action == CHANGE_APPLY && !is_unlimited(cell) &&
                     (budget_decides || !is_export);
    if (!is_budget && cell_shows(cell, unit, rate, balance->limit_minutes)) {
        if (budget_decides && has_other_hours)
            plan_add_note(plan, LINE_WARNING,
                          "Line %zu: the budget decides, so limit_minutes is ignored.", row->line);
        *minutes = balance->limit_minutes;
        return STATUS_OK;
    }
    if (is_unlimited(cell)) {
        *minutes = UNLIMITED;
        return STATUS_OK;
    }
    if (text_equal_caseless(cell, "none"))
        return fail(error, "\"%s\" could mean no money or no limit: write 0 or unlimited", cell);
    struct amount amount;
    if (parse_cell(cell, unit, rate, &amount, error) != STATUS_OK)
        return STATUS_FAILED;
    if (is_budget)
        return plan_limit_for_budget(balance, amount, minutes, &limit->budget, error);
    return plan_new_limit(CHANGE_SET, rate, exported <= LIMIT_MAX_MINUTES ? exported : UNLIMITED,
                          amount, minutes, error);
}

static enum status add_limit(struct batch *batch, const struct requested_limit *limit, size_t line,
                             struct error *error)
{
    const char *holder = limit->balance.holder->name;
    const char *key = arena_format(&batch->plan->arena, "%s %s", holder, limit->balance.rate.tres);
    int32_t earlier = name_index_get(&batch->by_limit, key);
    if (earlier != NO_INDEX && batch->limits && batch->limits[earlier].minutes != limit->minutes) {
        /* An export has an account and the QOS that keeps its budget: the edited row decides. */
        const struct holder *keeper = limit->balance.holder;
        const bool has_two_rows = budget_owner_of(batch->priced->snapshot, keeper) != keeper;
        const uint64_t present_minutes = limit->balance.limit_minutes;
        if (has_two_rows && batch->limits[earlier].minutes == present_minutes)
            batch->limits[earlier] = *limit;
        else if (!has_two_rows || limit->minutes != present_minutes)
            return fail(error, "%s has another budget on line %zu", holder, batch->lines[earlier]);
    }
    if (earlier == NO_INDEX) {
        name_index_put(&batch->by_limit, key, (int32_t)batch->count);
        *APPEND(batch->limits, batch->count) = *limit;
        *APPEND(batch->lines, batch->line_count) = line;
    }
    return STATUS_OK;
}

static const char *amount_cell(const struct budget_row *row)
{
    return *row->budget ? row->budget : *row->hours ? row->hours : row->minutes;
}

static bool is_for_cluster(const struct budget_row *row, const char *cluster)
{
    return !*row->cluster || text_equal_caseless(row->cluster, cluster);
}

static bool may_be_total(const struct budget_file *file, const struct budget_row *row)
{
    return row == &file->rows[file->count - 1] &&
           text_list_has("total,total:,totals,sum,grand total", row->holder);
}

bool budget_row_is_total(const struct snapshot *snapshot, const struct budget_file *file,
                         const struct budget_row *row)
{
    const struct holder *holder = NULL;
    struct error unknown;
    return may_be_total(file, row) &&
           snapshot_resolve_holder(snapshot, row->holder, &holder, &unknown) != STATUS_OK;
}

enum status budget_row_check_cluster(const struct budget_row *row, const struct snapshot *snapshot,
                                     struct error *error)
{
    const char *cluster = snapshot->cluster.name;
    if (!is_for_cluster(row, cluster))
        return fail(error, "it is for the cluster %.40s, and this is %s", row->cluster, cluster);
    return STATUS_OK;
}

enum status budget_row_amount(const struct budget_file *file, const struct budget_row *row,
                              const char *tres, struct arena *arena, const char **amount,
                              struct error *error)
{
    const char *named = *row->tres ? row->tres : file->counted_tres;
    const char *cell = amount_cell(row);
    struct ratio figure;
    if (*named && !text_equal_caseless(named, tres))
        return fail(error, "it counts %.40s, but the budget of %s is kept in %s", named,
                    row->holder, tres);
    if (!*cell)
        return fail(error, "it has no amount");
    const bool needs_unit = !*row->budget && ratio_parse(cell, &figure);
    *amount = needs_unit ? arena_format(arena, "%s%s", cell, *row->hours ? "h" : "min") : cell;
    return STATUS_OK;
}

void budget_file_note_ignored(struct plan *plan, const struct budget_file *file)
{
    if (file->commented_rows > 0)
        plan_add_note(plan, LINE_WARNING,
                      "%zu row%s with a leading # and no such account, user or QOS: ignored.",
                      file->commented_rows, text_plural(file->commented_rows));
    if (*file->ignored_columns)
        plan_add_note(plan, LINE_WARNING, "Columns ignored: %s.", file->ignored_columns);
}

/* Refuses "CPU Hours" for a budget kept in billing: a second limit is rarely what is meant. */
static enum status check_counted_tres(const struct batch *batch, const struct budget_row *row,
                                      const struct balance *balance, struct error *error)
{
    const char *title = batch->file->amount_title;
    const char *counted = batch->file->counted_tres;
    const char *kept = balance->rate.tres;
    if (!*counted || text_equal(counted, kept))
        return STATUS_OK;
    if (*row->tres || batch->tres)
        return fail(error, "\"%.40s\" counts %s, but the TRES given is %s", title, counted, kept);
    return fail(error,
                "\"%.40s\" counts %s, but the budget of %s is kept in %s: give --tres %s for a %s "
                "limit beside it, or call the column \"%s\" if it counts %s",
                title, counted, balance->holder->name, kept, counted, counted,
                *row->hours ? "hours" : "limit_minutes", kept);
}

static enum status read_row(struct batch *batch, const struct budget_row *row, struct error *error)
{
    if (is_hidden_or_unknown(amount_cell(row)))
        return STATUS_OK;
    if (budget_row_check_cluster(row, batch->priced->snapshot, error) != STATUS_OK)
        return STATUS_FAILED;
    struct requested_limit limit = {0};
    if (plan_find_balance(batch->plan, batch->priced, row->holder,
                          *row->tres ? row->tres : batch->tres, &limit.balance,
                          error) != STATUS_OK) {
        if (!may_be_total(batch->file, row))
            return STATUS_FAILED;
        plan_add_note(batch->plan, LINE_DIM, "Line %zu is a total, and is ignored.", row->line);
        return STATUS_OK;
    }
    if (!*amount_cell(row)) {
        batch->blank_rows++;
        return STATUS_OK;
    }
    if (check_counted_tres(batch, row, &limit.balance, error) != STATUS_OK)
        return STATUS_FAILED;
    if (wanted_minutes(batch->plan, row, &limit, error) != STATUS_OK)
        return fail_within(error, "%s", limit.balance.holder->name);
    if (limit.minutes != limit.balance.limit_minutes &&
        plan_check_balance(batch->plan, &limit.balance, error) != STATUS_OK)
        return STATUS_FAILED;
    return add_limit(batch, &limit, row->line, error);
}

enum status budget_file_requested_limits(struct plan *plan, const struct priced_snapshot *priced,
                                         const struct budget_file *file, const char *tres,
                                         struct requested_limit **limits, size_t *count,
                                         struct error *error)
{
    struct batch batch = {.plan = plan, .priced = priced, .file = file, .tres = tres};
    struct buffer other_lines = {0};
    size_t bad_rows = 0;
    for (size_t i = 0; i < file->count && bad_rows <= LINES_IN_MESSAGE; i++) {
        const struct budget_row *row = &file->rows[i];
        struct error problem;
        if (read_row(&batch, row, &problem) == STATUS_OK)
            continue;
        if (bad_rows++ == 0)
            error_format(error, "line %zu: %s", row->line, problem.message);
        else
            buffer_format(&other_lines, "%s%zu", other_lines.length > 0 ? ", " : "", row->line);
    }
    if (bad_rows > 1)
        error_format(error, "%s (and see line%s %s%s)", error->message, text_plural(bad_rows - 1),
                     buffer_text(&other_lines), bad_rows > LINES_IN_MESSAGE ? "..." : "");
    if (batch.blank_rows > 0)
        plan_add_note(plan, LINE_WARNING, "%zu row%s with no amount: left as %s.", batch.blank_rows,
                      text_plural(batch.blank_rows), batch.blank_rows == 1 ? "it is" : "they are");
    budget_file_note_ignored(plan, file);
    buffer_free(&other_lines);
    name_index_free(&batch.by_limit);
    free(batch.lines);
    *limits = batch.limits;
    *count = batch.count;
    return bad_rows == 0 ? STATUS_OK : STATUS_FAILED;
}

enum status plan_apply(const struct priced_snapshot *priced, const struct budget_file *file,
                       const char *tres, struct plan **plan, struct error *error)
{
    struct plan *draft = plan_begin(priced, CHANGE_APPLY);
    struct requested_limit *limits = NULL;
    size_t count = 0;
    enum status status =
        budget_file_requested_limits(draft, priced, file, tres, &limits, &count, error);
    for (size_t i = 0; i < count && status == STATUS_OK; i++)
        status = ratio_is_valid(limits[i].budget)
                     ? plan_add_budget(draft, &limits[i].balance, limits[i].minutes,
                                       limits[i].budget, error)
                     : plan_add_limit(draft, &limits[i].balance, limits[i].minutes, error);
    free(limits);
    return plan_end(draft, status, plan);
}

/* Adds the name in lower case, as Slurm ignores case. False if it was there already. */
static bool add_name(struct name_index *known, const char *name, struct arena *arena)
{
    const char *lower = text_lower(arena_copy(arena, name, strlen(name) + 1, 1));
    const bool is_new = name_index_get(known, lower) == NO_INDEX;
    name_index_put(known, lower, 0);
    return is_new;
}

struct missing_holder *budget_file_missing_holders(const struct snapshot *snapshot,
                                                   const struct budget_file *file,
                                                   struct arena *arena, size_t *count)
{
    struct name_index known = {0};
    for (size_t i = 0; i < snapshot->holder_count; i++)
        add_name(&known, snapshot->holders[i].name, arena);
    struct missing_holder *missing = NULL;
    *count = 0;
    for (size_t i = 0; i < file->count; i++) {
        const struct budget_row *row = &file->rows[i];
        struct holder_key key;
        struct error ignored;
        if (is_hidden_or_unknown(amount_cell(row)) ||
            !is_for_cluster(row, snapshot->cluster.name) || may_be_total(file, row) ||
            snapshot_find_holder(snapshot, row->holder) ||
            holder_key_parse(row->holder, arena, &key, &ignored) != STATUS_OK)
            continue;
        if (key.kind == HOLDER_USER && add_name(&known, key.account, arena))
            *APPEND(missing, *count) =
                (struct missing_holder){{HOLDER_ACCOUNT, key.account, "", "", ""}, row->line};
        if (add_name(&known, holder_key_name(&key, arena), arena))
            *APPEND(missing, *count) = (struct missing_holder){key, row->line};
    }
    name_index_free(&known);
    return missing;
}
