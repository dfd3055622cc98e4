/* The Budgets pane: the account tree, with the QOS budgets after it. */
#include <stdlib.h>

#include "ui/frame/pane.h"
#include "ui/panes/budgets/budgets.h"

#define ROWS_WORTH_A_GAP 40

static const char *const order_words[ORDER_COUNT] = {"name",   "trouble", "used", "left",
                                                     "budget", "spent",   "burn", "runs-out"};
static const char *const folding_words[FOLDING_COUNT] = {"usual", "none", "all"};

struct budgets {
    struct budget_tree tree;
    struct table table;
    struct name_list marks;
    struct budget_detail detail;
    struct overview overview;
    struct budget_boxes boxes;

    /* What the rows were built for. Moving the selection must not rebuild 60,000 of them. */
    uint64_t snapshot_serial;
    char *filter_and_scope;
    bool awaits_match; /* the selection has yet to move to a match for them */
    bool is_restored;
    bool was_sent_to_row; /* by another pane */
    uint64_t marks_serial;
};

static void close_budgets(void *state)
{
    struct budgets *budgets = state;
    budget_tree_free(&budgets->tree);
    table_free(&budgets->table);
    name_list_clear(&budgets->marks);
    overview_free(&budgets->overview);
    budget_boxes_free(&budgets->boxes);
    free(budgets->filter_and_scope);
}

static struct budget_table table_of(const struct budgets *budgets, struct console *console)
{
    return (struct budget_table){.console = console,
                                 .forecasts = console_forecasts(console),
                                 .tree = &budgets->tree,
                                 .marks = &budgets->marks};
}

static const struct budget_row *selected_row(const struct budgets *budgets)
{
    return budgets->tree.row_count > 0 ? &budgets->tree.rows[budgets->table.selected] : NULL;
}

static void publish_selection(const struct budgets *budgets, struct console *console)
{
    if (selected_row(budgets))
        console_select_holder(console, selected_row(budgets)->holder->name);
}

static void select_position(struct budgets *budgets, struct console *console, size_t position)
{
    struct budget_table table = table_of(budgets, console);
    struct table_model model = budget_table_model(&table);
    table_select(&budgets->table, &model, position);
}

static void rebuild(struct budgets *budgets, struct console *console)
{
    struct budget_table table = table_of(budgets, console);
    budget_tree_build(&budgets->tree, console, table.forecasts);
    struct table_model model = budget_table_model(&table);
    table_follow(&budgets->table, &model);
}

/* The row whose name is the filter, or with none the user's default account; else the first match.
 */
static void select_match(struct budgets *budgets, struct console *console)
{
    const struct budget_tree *tree = &budgets->tree;
    const bool has_filter = console_filter(console)[0] != '\0';
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    const char *user = has_filter ? "" : console_scope(console).users;
    const struct holder *account = *user ? snapshot_default_account(snapshot, user) : NULL;
    const char *wanted = account ? account->name : console_filter(console);
    size_t best = tree->row_count;
    for (size_t i = 0; i < tree->row_count; i++) {
        const bool is_wanted = text_equal_caseless(tree->rows[i].holder->name, wanted);
        if (is_wanted || (best == tree->row_count && tree->rows[i].is_match))
            best = i;
        if (is_wanted)
            break;
    }
    if (best < tree->row_count) {
        select_position(budgets, console, best);
        /* The first snapshot of a large cluster has no users, and so no default accounts. */
        budgets->awaits_match = *user && !account && !(snapshot->cluster.parts & PART_USERS);
    }
}

/* Unfolds the way to a holder that was selected in another pane, or that a filter uncovered. */
static void reveal(struct budgets *budgets, struct console *console, const struct holder *holder)
{
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    table_set_key(&budgets->table, holder->name);
    rebuild(budgets, console);
    if (!selected_row(budgets) || selected_row(budgets)->holder == holder ||
        console_filter(console)[0] != '\0')
        return;
    for (const struct holder *above = snapshot_parent(snapshot, holder); above;
         above = snapshot_parent(snapshot, above))
        budget_tree_fold(&budgets->tree, above->name, false);
    table_set_key(&budgets->table, holder->name);
    rebuild(budgets, console);
}

static bool note_filter_and_scope(struct budgets *budgets, const struct console *console)
{
    struct scope scope = console_scope(console);
    char *filter_and_scope =
        memory_format("%s\n%s\n%s", console_filter(console), scope.accounts, scope.users);
    bool has_changed =
        !budgets->filter_and_scope || !text_equal(budgets->filter_and_scope, filter_and_scope);
    free(budgets->filter_and_scope);
    budgets->filter_and_scope = filter_and_scope;
    if (has_changed)
        budgets->awaits_match = !text_equal(filter_and_scope, "\n\n");
    return has_changed;
}

static void update_selected(struct budgets *budgets, struct console *console)
{
    if (!selected_row(budgets))
        return;
    const struct holder *holder = selected_row(budgets)->holder;
    budgets->detail = budget_detail_of(console, holder);
    if (!console_shows_boxes(console))
        return;
    overview_update(&budgets->overview, console);
    budget_boxes_update(&budgets->boxes, console, holder);
}

static void update_budgets(void *state, struct console *console)
{
    struct budgets *budgets = state;
    const struct holder *holder = console_holder(console);
    const char *key = budgets->table.selected_key;
    bool has_new_filter = note_filter_and_scope(budgets, console);
    if (budgets->is_restored)
        budgets->awaits_match = false;
    else if (budgets->marks_serial != console_marks_serial(console))
        name_list_clear(&budgets->marks);

    budgets->awaits_match &= !budgets->was_sent_to_row;
    if (holder && key &&
        (has_new_filter || budgets->was_sent_to_row || !text_equal(holder->name, key)) &&
        !budgets->awaits_match)
        reveal(budgets, console, holder);
    else if (has_new_filter || budgets->is_restored ||
             budgets->snapshot_serial != console_snapshot_serial(console))
        rebuild(budgets, console);
    if (budgets->awaits_match)
        select_match(budgets, console);
    publish_selection(budgets, console);
    update_selected(budgets, console);
    budgets->snapshot_serial = console_snapshot_serial(console);
    budgets->marks_serial = console_marks_serial(console);
    budgets->is_restored = budgets->was_sent_to_row = false;
}

/* The accounts whose users are on the screen, or would be if they had been fetched. */
static void watch_users_in_view(const struct budgets *budgets, struct console *console)
{
    const struct table *table = &budgets->table;
    struct buffer accounts = {0};
    for (size_t i = table->top;
         i < budgets->tree.row_count && i < table->top + (size_t)table->page_rows; i++) {
        const struct budget_row *row = &budgets->tree.rows[i];
        if (row->branch == BRANCH_UNFOLDED || row->holder->key.kind == HOLDER_USER)
            buffer_list_once(&accounts, row->holder->key.account);
    }
    console_watch_accounts(console, buffer_text(&accounts));
    buffer_free(&accounts);
}

static void draw_empty(const struct console *console, struct canvas *canvas, struct rect area)
{
    struct scope scope = console_scope(console);
    if (console_filter(console)[0] != '\0' || scope.accounts[0] != '\0' || scope.users[0] != '\0')
        widget_notice(canvas, area, "Nothing matches", "No account, user or QOS has that name.");
    else
        widget_notice(canvas, area, "No accounts",
                      "Slurm shows you no account on this cluster. An admin adds one with "
                      "sacctmgr add account.");
}

static void draw_budgets(void *state, struct console *console, struct canvas *canvas,
                         struct rect area)
{
    struct budgets *budgets = state;
    if (!selected_row(budgets)) {
        draw_empty(console, canvas, area);
        return;
    }
    struct budget_table table = table_of(budgets, console);
    if (console_shows_boxes(console)) {
        overview_draw_totals(&budgets->overview, console, canvas,
                             rect_take_top(&area, area.height > ROWS_WORTH_A_GAP ? 2 : 1));
        budget_boxes_draw(&budgets->boxes, &budgets->detail, &budgets->overview, console, canvas,
                          widget_take_boxes(&area, budgets->tree.row_count));
        table.uses = budgets->overview.uses;
    } else {
        budget_detail_draw(console, &budgets->detail, canvas, &area);
    }
    table.width = area.width;
    struct table_model model = budget_table_model(&table);
    table_draw(&budgets->table, &model, canvas, area);
    watch_users_in_view(budgets, console);
}

static void select_parent(struct budgets *budgets, struct console *console)
{
    const struct budget_row *rows = budgets->tree.rows;
    for (size_t i = budgets->table.selected; i-- > 0;) {
        if (rows[i].indent < selected_row(budgets)->indent) {
            select_position(budgets, console, i);
            return;
        }
    }
}

static void fold(struct budgets *budgets, struct console *console, bool is_folded)
{
    const struct budget_row *row = selected_row(budgets);
    if (row->branch == (is_folded ? BRANCH_UNFOLDED : BRANCH_FOLDED) ||
        (!is_folded && row->branch == BRANCH_UNFOLDED)) {
        size_t row_count = budgets->tree.row_count;
        budget_tree_fold(&budgets->tree, row->holder->name, is_folded);
        rebuild(budgets, console);
        if (row_count != budgets->tree.row_count || selected_row(budgets)->branch == BRANCH_FOLDED)
            return;
    }
    if (is_folded)
        select_parent(budgets, console);
}

static void fold_all(struct budgets *budgets, struct console *console)
{
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    const struct holder *holder = selected_row(budgets)->holder;
    budget_tree_fold_all(&budgets->tree, (budgets->tree.folding + 1) % FOLDING_COUNT);
    /* If the selected row is folded away, the nearest row above it takes the selection. */
    for (; holder; holder = snapshot_parent(snapshot, holder)) {
        table_set_key(&budgets->table, holder->name);
        rebuild(budgets, console);
        if (!selected_row(budgets) || selected_row(budgets)->holder == holder)
            break;
    }
}

static void sort(struct budgets *budgets, struct console *console, enum action action)
{
    struct budget_tree *tree = &budgets->tree;
    unsigned step = action == ACTION_SORT_NEXT ? 1 : ORDER_COUNT - 1;
    if (action != ACTION_SORT_REVERSE)
        tree->order = (tree->order + step) % ORDER_COUNT;
    tree->is_reversed = action == ACTION_SORT_REVERSE && !tree->is_reversed;
    reveal(budgets, console, selected_row(budgets)->holder);
    console_say(console, STYLE_DIM, "Sorted by %s%s", order_words[tree->order],
                tree->is_reversed ? ", reversed" : "");
}

static void mark(struct budgets *budgets, struct console *console)
{
    const char *name = selected_row(budgets)->holder->name;
    name_list_set(&budgets->marks, name, !name_list_has(&budgets->marks, name));
    select_position(budgets, console, budgets->table.selected + 1);
    if (budgets->marks.count > 0)
        console_say(console, STYLE_DIM, "%zu marked: the next change is for %s. %s unmarks.",
                    budgets->marks.count, budgets->marks.count > 1 ? "them all" : "that one",
                    console_key_name(console, ACTION_BACK).text);
}

/* A move is from the first mark to the second; with one mark, from it to the selected row. */
static bool change_marked(struct budgets *budgets, struct console *console, enum action action)
{
    const struct name_list *marks = &budgets->marks;
    if (action == ACTION_SPLIT && marks->count < 2) {
        console_say(console, STYLE_WARNING, "Mark two or more rows with %s, then split.",
                    console_key_name(console, ACTION_MARK).text);
        return true;
    }
    if (marks->count == 0)
        return false;
    const char *selected = selected_row(budgets)->holder->name;
    if (action == ACTION_MOVE && marks->count > 2)
        console_say(console, STYLE_WARNING, "A move is between two budgets, and %zu are marked.",
                    marks->count);
    else if (action == ACTION_MOVE && marks->count == 1 && !name_list_has(marks, selected))
        console_begin_changes(console, action, (const char *[]){marks->names[0], selected}, 2);
    else
        console_begin_changes(console, action, (const char *const *)marks->names, marks->count);
    return true;
}

static bool act_on_row(struct budgets *budgets, struct console *console, enum action action)
{
    struct budget_table table = table_of(budgets, console);
    struct table_model model = budget_table_model(&table);
    switch (action) {
    case ACTION_LEFT:
    case ACTION_RIGHT:
        fold(budgets, console, action == ACTION_LEFT);
        return true;
    case ACTION_OPEN:
        if (selected_row(budgets)->branch == BRANCH_FOLDED)
            fold(budgets, console, false);
        else
            console_show_pane(console, PANE_BURNDOWN);
        return true;
    case ACTION_FOLD_ALL:
        fold_all(budgets, console);
        return true;
    case ACTION_SORT_NEXT:
    case ACTION_SORT_PREVIOUS:
    case ACTION_SORT_REVERSE:
        sort(budgets, console, action);
        return true;
    case ACTION_MARK:
        mark(budgets, console);
        return true;
    case ACTION_RAISE:
    case ACTION_LOWER:
    case ACTION_SET:
    case ACTION_MOVE:
    case ACTION_SPLIT:
    case ACTION_CLEAR:
        return change_marked(budgets, console, action);
    default:
        return table_act(&budgets->table, &model, action);
    }
}

static bool act_on_budgets(void *state, struct console *console, enum action action)
{
    struct budgets *budgets = state;
    /* The filter goes first, so that marks can be gathered over several searches. */
    if (action == ACTION_BACK && budgets->marks.count > 0 && console_filter(console)[0] == '\0') {
        name_list_clear(&budgets->marks);
        return true;
    }
    if (!selected_row(budgets))
        return action_info(action)->mutates && action != ACTION_UNDO;
    bool is_taken = act_on_row(budgets, console, action);
    budgets->awaits_match &= !is_taken;
    publish_selection(budgets, console);
    return is_taken;
}

static void select_row(void *state, const char *name)
{
    struct budgets *budgets = state;
    table_set_key(&budgets->table, name);
    budgets->was_sent_to_row = true;
}

static void save_budgets(const void *state, cJSON *view)
{
    const struct budgets *budgets = state;
    const struct budget_tree *tree = &budgets->tree;
    table_save(&budgets->table, view);
    cJSON_AddStringToObject(view, "order", order_words[tree->order]);
    cJSON_AddBoolToObject(view, "reversed", tree->is_reversed);
    cJSON_AddStringToObject(view, "folding", folding_words[tree->folding]);
    name_list_save(&tree->unfolded, view, "unfolded");
    name_list_save(&tree->folded, view, "folded");
    name_list_save(&budgets->marks, view, "marked");
}

static void restore_budgets(void *state, const cJSON *view)
{
    struct budgets *budgets = state;
    struct budget_tree *tree = &budgets->tree;
    table_restore(&budgets->table, view);
    tree->order = pane_word_position(view, "order", order_words, ORDER_COUNT);
    tree->is_reversed = cJSON_IsTrue(cJSON_GetObjectItem(view, "reversed"));
    tree->folding = pane_word_position(view, "folding", folding_words, FOLDING_COUNT);
    name_list_restore(&tree->unfolded, view, "unfolded");
    name_list_restore(&tree->folded, view, "folded");
    name_list_restore(&budgets->marks, view, "marked");
    budgets->is_restored = true;
}

static const enum action actions[] = {
    ACTION_FILTER,    ACTION_SORT_NEXT, ACTION_SORT_PREVIOUS, ACTION_SORT_REVERSE, ACTION_FOLD_ALL,
    ACTION_UNITS,     ACTION_BOXES,     ACTION_RAISE,         ACTION_LOWER,        ACTION_SET,
    ACTION_MOVE,      ACTION_SPLIT,     ACTION_UNDO,          ACTION_CLEAR,        ACTION_MARK,
    ACTION_ADD_GRANT, ACTION_END_GRANT, ACTION_FREEZE,        ACTION_NONE};

const struct pane_type pane_budgets = {
    .actions = actions,
    .updates_only_in_view = true, /* an update moves the selection */
    .state_size = sizeof(struct budgets),
    .close = close_budgets,
    .update = update_budgets,
    .draw = draw_budgets,
    .act = act_on_budgets,
    .select = select_row,
    .save = save_budgets,
    .restore = restore_budgets,
};
