/* The log's rows as a table. */
#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "money/budget_row.h"
#include "query/log_news.h"
#include "ui/panes/log/log.h"
#include "ui/widgets/units.h"

#define ROOMY_WIDTH 100

enum {
    ENTRY,
    WHEN,
    WHO,
    ACTION,
    HOLDER,
    CHANGE,
    AFTER,
    TRES,
    STATE,
    REASON,
};

static const struct table_column columns[] = {
    [ENTRY] = {"#", TABLE_FIGURE, .drop_rank = 5, .hides_if_empty = true},
    [WHEN] = {"WHEN", TABLE_FIGURE, .drop_rank = 1},
    [WHO] = {"WHO", TABLE_TEXT, .drop_rank = 2, .min_width = 8},
    [ACTION] = {"ACTION", TABLE_WORD, .drop_rank = 6},
    [HOLDER] = {"HOLDER", TABLE_TEXT, .drop_rank = 0, .min_width = 12},
    [CHANGE] = {"CHANGE", TABLE_FIGURE, .drop_rank = 0},
    [AFTER] = {"AFTER", TABLE_FIGURE, .drop_rank = 4},
    [TRES] = {"TRES", TABLE_WORD, .drop_rank = 7, .hides_if_empty = true},
    [STATE] = {"STATE", TABLE_WORD, .drop_rank = 1, .hides_if_empty = true},
    [REASON] = {"REASON", TABLE_TEXT, .drop_rank = 3, .min_width = 20, .hides_if_empty = true},
};

static bool is_raise_or_lowering(const struct changelog_row *row)
{
    return row->change.kind == WRITE_LIMIT && row->has_old_value &&
           row->change.old_minutes != UNLIMITED && row->change.new_minutes != UNLIMITED;
}

static struct short_text change_text(const struct console *console, const struct changelog_row *row)
{
    const struct change *change = &row->change;
    if (!is_raise_or_lowering(row)) {
        bool is_set = change->kind == WRITE_LIMIT && change->new_minutes != UNLIMITED;
        return is_set ? text_short("set") : change_brief_text(change);
    }
    return units_step_text(console, change->rate, change->old_minutes, change->new_minutes);
}

/* Where the books are in use, the limit no longer gives the budget, so Slurm's log has none. */
static struct short_text budget_after_text(const struct console *console,
                                           const struct changelog_row *row)
{
    const struct change *change = &row->change;
    const struct rate rate = console_rate(console, change->rate);
    if (!row->entry && row->books && console_units(console) != UNITS_RAW)
        return (struct short_text){""};
    if (!ratio_is_valid(change->new_budget) || console_units(console) == UNITS_RAW)
        return units_budget_text(console, change->rate, change->new_minutes);
    return rate_text(&rate, budget_in_rate(change->new_budget, &change->rate, &rate));
}

const char *log_row_name(const struct console *console, const struct change *change)
{
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    const struct holder *holder =
        change->kind == WRITE_WEIGHTS ? NULL : snapshot_find_holder(snapshot, change->holder);
    return holder ? budget_owner_of(snapshot, holder)->name : change->holder;
}

/* Where it is narrow, the time of day is left to the lines below the table. */
static struct short_text when_text(const struct log_table *table, int64_t time)
{
    const struct short_text date = date_brief_text(time, console_now(table->console));
    if (table->width < ROOMY_WIDTH)
        return date;
    return text_short("%s %.5s", date.text, date_time_text(time).text + sizeof "2026-07-01");
}

static void fill_row(const void *context, size_t position, struct table_row *cells)
{
    const struct log_table *table = context;
    const struct changelog_row *row = table->rows[position].row;
    const struct change *change = &row->change;
    bool is_not_in_force = row->undone_by || row->outcome == OUTCOME_FAILED || row->dispute;
    enum style style = is_not_in_force ? STYLE_DIM : STYLE_NORMAL;
    enum style step_style = change->new_minutes > change->old_minutes ? STYLE_GOOD : STYLE_WARNING;
    if (row->entry) {
        table_set(cells, ENTRY, STYLE_DIM, "%" PRIu64, row->entry->number);
        table_set(cells, REASON, style, "%s", row->entry->reason);
    }
    if (row->entry && !*row->entry->reason && row->books)
        table_set(cells, REASON, STYLE_DIM, "%s", row->books);
    table_set(cells, WHEN, STYLE_DIM, "%s", when_text(table, row->time).text);
    table_set(cells, WHO, style, "%s", row->entry ? entry_author(row->entry) : row->user);
    table_set(cells, ACTION, row->entry ? style : STYLE_DIM, "%s", changelog_action_word(row));
    table_set(cells, HOLDER, style, "%s", log_row_name(table->console, change));
    const char *news = log_news_word(console_priced_snapshot(table->console), row);
    const struct short_text after = change->kind == WRITE_LIMIT
                                        ? budget_after_text(table->console, row)
                                        : (struct short_text){""};
    if (news)
        table_set(cells, CHANGE, style, "%s", news);
    else if (table->width < ROOMY_WIDTH && *after.text && !is_raise_or_lowering(row) &&
             change->new_minutes != UNLIMITED)
        table_set(cells, CHANGE, style, "=%s", after.text); /* AFTER may have no room */
    else
        table_set(cells, CHANGE, is_raise_or_lowering(row) && !is_not_in_force ? step_style : style,
                  "%s", change_text(table->console, row).text);
    table_set(cells, AFTER, style, "%s", after.text);
    const struct rate rate = console_rate(table->console, change->rate);
    if (change->kind == WRITE_LIMIT && !rate_has_price(&rate))
        table_set(cells, TRES, STYLE_DIM, "%s", rate.tres);
    table_set(cells, STATE, row->undone_by && !row->dispute ? STYLE_DIM : STYLE_DANGER, "%s",
              changelog_state_text(row));
}

static const char *row_key(const void *context, size_t position)
{
    return ((const struct log_table *)context)->rows[position].key.text;
}

struct table_model log_table_model(struct log_table *table)
{
    memcpy(table->columns, columns, sizeof columns);
    if (table->is_of_one_budget)
        table->columns[HOLDER].title = NULL;
    return (struct table_model){
        .columns = table->columns,
        .column_count = COUNT_OF(columns),
        .row_count = table->count,
        .context = table,
        .fill = fill_row,
        .key = row_key,
    };
}
