/* Which accounts, users and QOS the Budgets pane lists, and in what order. */
#include "ui/panes/budgets/budgets.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cluster/selection.h"

/* For the few users of each of many accounts, qsort takes longer to start than to sort. */
#define MOST_SORTED_BY_INSERTION 12

enum match_flag {
    MATCHES = 1 << 0,
    LEADS_TO_MATCH = 1 << 1,
};

struct visit {
    int32_t position;
    int indent;
    bool is_listed; /* even if no match is below it */
    double key;
};

struct walk {
    struct budget_tree *tree;
    const struct snapshot *snapshot;
    const struct forecast_inputs *forecasts;
    const struct holder *selected;
    uint8_t *match_flags; /* by position; NULL if the list is not narrowed */
    bool has_filter;
    struct visit *stack;
    size_t depth;
};

const char *budget_own_name(const struct holder *holder)
{
    const char *slash = holder->key.kind == HOLDER_USER ? strchr(holder->name, '/') : NULL;
    return slash ? slash + 1 : holder->name;
}

static void mark_match(struct walk *walk, int32_t position)
{
    if (position == NO_INDEX)
        return;
    position = snapshot_position(
        walk->snapshot, budget_owner_of(walk->snapshot, &walk->snapshot->holders[position]));
    if (!walk->match_flags)
        walk->match_flags = memory_new(walk->snapshot->holder_count, 1);
    walk->match_flags[position] |= MATCHES;
    for (int32_t above = walk->snapshot->holders[position].parent;
         above != NO_INDEX && !(walk->match_flags[above] & LEADS_TO_MATCH);
         above = walk->snapshot->holders[above].parent)
        walk->match_flags[above] |= LEADS_TO_MATCH;
}

static bool has_match_flag(const struct walk *walk, int32_t position, enum match_flag flag)
{
    return walk->match_flags && position != NO_INDEX && (walk->match_flags[position] & flag);
}

static void match_filter(struct walk *walk, const struct console *console)
{
    bool is_path = strchr(console_filter(console), '/') != NULL;
    walk->match_flags = memory_new(walk->snapshot->holder_count + 1, 1);
    for (size_t i = 0; i < walk->snapshot->holder_count; i++) {
        const struct holder *holder = &walk->snapshot->holders[i];
        if (console_filter_matches(console, is_path ? holder->name : budget_own_name(holder)))
            mark_match(walk, (int32_t)i);
    }
}

static void match_qos_budget(struct walk *walk, const struct holder *qos)
{
    if (qos && holder_has_limit(qos))
        mark_match(walk, snapshot_position(walk->snapshot, qos));
}

/* The accounts in scope, and the QOS budgets that they draw on. */
static void match_scope(struct walk *walk, struct scope scope)
{
    const struct snapshot *snapshot = walk->snapshot;
    const struct selection selection = {.accounts = scope.accounts, .users = scope.users};
    if (scope.accounts[0] == '\0' && scope.users[0] == '\0')
        return;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        if ((holder->key.kind == HOLDER_QOS && selection_names_qos(&selection, holder->key.qos)) ||
            (holder->key.kind == HOLDER_ACCOUNT &&
             selection_has_account(&selection, snapshot, holder->name)))
            mark_match(walk, (int32_t)i);
        else if (holder->key.kind == HOLDER_USER &&
                 selection_has_user(&selection, holder->key.user))
            mark_match(walk, holder->parent);
        else
            continue;
        match_qos_budget(
            walk, snapshot_find_holder(snapshot,
                                       text_short("qos:%s", holder->settings.default_qos).text));
    }
    for (size_t i = 0; i < snapshot->job_count && walk->match_flags; i++) {
        const struct job *job = &snapshot->jobs[i];
        const struct holder *holder = snapshot_holder_at(snapshot, job->holder);
        if (has_match_flag(walk, job->holder, MATCHES) ||
            (holder && has_match_flag(walk, holder->parent, MATCHES))) {
            match_qos_budget(walk, snapshot_holder_at(snapshot, job->job_qos));
            match_qos_budget(walk, snapshot_holder_at(snapshot, job->partition_qos));
        }
    }
    /* Someone with no account of their own is shown the rest; a name that was typed must match. */
    if (!walk->match_flags && !scope.is_own)
        walk->match_flags = memory_new(snapshot->holder_count + 1, 1);
}

/* Backwards, because the stack gives its last visit first. */
static int compare_visits(const void *left_item, const void *right_item)
{
    const struct visit *left = left_item;
    const struct visit *right = right_item;
    if (!isnan(left->key) != !isnan(right->key))
        return isnan(left->key) ? -1 : 1;
    if (left->key < right->key || left->key > right->key)
        return left->key < right->key ? 1 : -1;
    return (left->position < right->position) - (left->position > right->position);
}

/* A QOS that keeps an account's budget has that account's row. */
static void push(struct walk *walk, int32_t position, int indent, bool is_listed)
{
    if (!is_listed && !has_match_flag(walk, position, MATCHES | LEADS_TO_MATCH))
        return;
    const struct holder *holder = &walk->snapshot->holders[position];
    if (budget_owner_of(walk->snapshot, holder) != holder)
        return;
    double key = walk->tree->order == ORDER_NAME
                     ? (double)position
                     : budget_sort_key(walk->forecasts, holder, walk->tree->order);
    walk->stack[walk->depth++] =
        (struct visit){position, indent, is_listed || has_match_flag(walk, position, MATCHES),
                       walk->tree->is_reversed ? -key : key};
}

static void sort_pushed(struct walk *walk, size_t first)
{
    struct visit *visits = walk->stack + first;
    const size_t count = walk->depth - first;
    if (count > MOST_SORTED_BY_INSERTION) {
        qsort(visits, count, sizeof *visits, compare_visits);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const struct visit visit = visits[i];
        size_t at = i;
        for (; at > 0 && compare_visits(&visit, &visits[at - 1]) < 0; at--)
            visits[at] = visits[at - 1];
        visits[at] = visit;
    }
}

/* Root and a QOS are in every cluster, so they are listed only if they have a limit or are asked
 * for. */
static bool needs_row(const struct walk *walk, int32_t position)
{
    const struct holder *holder = &walk->snapshot->holders[position];
    return holder_has_limit(holder) || holder == walk->selected ||
           walk->tree->folding == FOLDING_NONE || has_match_flag(walk, position, MATCHES);
}

static bool has_sub_accounts(const struct snapshot *snapshot, const struct holder *account)
{
    return !text_equal(snapshot->holders[account->subtree_end - 1].key.account,
                       account->key.account);
}

static bool is_unfolded(const struct walk *walk, int32_t position)
{
    const struct budget_tree *tree = walk->tree;
    const struct holder *account = &walk->snapshot->holders[position];
    if (name_list_has(&tree->unfolded, account->name))
        return true;
    if (name_list_has(&tree->folded, account->name))
        return false;
    if (tree->folding != FOLDING_USUAL)
        return tree->folding == FOLDING_NONE;
    return has_sub_accounts(walk->snapshot, account) ||
           (!walk->has_filter && has_match_flag(walk, position, MATCHES));
}

static void push_children(struct walk *walk, struct visit parent, bool has_row, bool lists_all)
{
    const struct holder *holders = walk->snapshot->holders;
    size_t first = walk->depth;
    for (int32_t child = parent.position + 1; child < holders[parent.position].subtree_end;
         child = holders[child].subtree_end) {
        if (has_row || holders[child].key.kind == HOLDER_ACCOUNT || needs_row(walk, child))
            push(walk, child, parent.indent + has_row, lists_all);
    }
    sort_pushed(walk, first);
}

static void add_row(struct walk *walk, struct visit visit, enum branch branch)
{
    walk->tree->rows[walk->tree->row_count++] =
        (struct budget_row){&walk->snapshot->holders[visit.position], visit.indent, branch,
                            has_match_flag(walk, visit.position, MATCHES)};
}

static void visit_holder(struct walk *walk, struct visit visit)
{
    const struct holder *holder = &walk->snapshot->holders[visit.position];
    bool is_childless =
        holder->subtree_end == visit.position + 1 &&
        (holder->key.kind != HOLDER_ACCOUNT || (walk->snapshot->cluster.parts & PART_USERS));
    if (is_childless) {
        add_row(walk, visit, BRANCH_LEAF);
    } else if (holder_is_root(holder) && has_sub_accounts(walk->snapshot, holder) &&
               !needs_row(walk, visit.position)) {
        push_children(walk, visit, false, visit.is_listed);
    } else {
        bool lists_all = visit.is_listed && is_unfolded(walk, visit.position);
        bool is_open = lists_all || has_match_flag(walk, visit.position, LEADS_TO_MATCH);
        add_row(walk, visit, is_open ? BRANCH_UNFOLDED : BRANCH_FOLDED);
        if (is_open)
            push_children(walk, visit, true, lists_all);
    }
}

/* QOS and accounts count the same jobs, so they are never sorted in among each other. */
static void push_tops(struct walk *walk, bool are_qos)
{
    const struct holder *holders = walk->snapshot->holders;
    size_t first = walk->depth;
    for (int32_t top = 0; top < (int32_t)walk->snapshot->holder_count;
         top = holders[top].subtree_end) {
        if ((holders[top].key.kind == HOLDER_QOS) == are_qos && (!are_qos || needs_row(walk, top)))
            push(walk, top, 0, !walk->match_flags);
    }
    sort_pushed(walk, first);
}

static void list_by_trouble(struct walk *walk)
{
    int32_t listed_end = walk->match_flags ? 0 : INT32_MAX;
    for (int32_t position = 0; position < (int32_t)walk->snapshot->holder_count; position++) {
        const struct holder *holder = &walk->snapshot->holders[position];
        bool is_match = has_match_flag(walk, position, MATCHES);
        if (is_match && holder->subtree_end > listed_end)
            listed_end = holder->subtree_end;
        bool is_account = holder->key.kind == HOLDER_ACCOUNT && !holder_is_root(holder);
        if (position < listed_end && (is_account || is_match || holder_has_limit(holder)))
            push(walk, position, 0, true);
    }
    sort_pushed(walk, 0);
    while (walk->depth > 0)
        add_row(walk, walk->stack[--walk->depth], BRANCH_LEAF);
}

bool *budget_scope_rows(const struct snapshot *snapshot, struct scope scope)
{
    struct walk walk = {.snapshot = snapshot};
    match_scope(&walk, scope);
    if (!walk.match_flags)
        return NULL;
    bool *rows = memory_new(walk.snapshot->holder_count + 1, sizeof *rows);
    for (int32_t at = 0; at < (int32_t)walk.snapshot->holder_count; at++) {
        const int32_t parent = walk.snapshot->holders[at].parent;
        rows[at] = has_match_flag(&walk, at, MATCHES) || (parent != NO_INDEX && rows[parent]);
    }
    free(walk.match_flags);
    return rows;
}

void budget_tree_build(struct budget_tree *tree, const struct console *console,
                       const struct forecast_inputs *forecasts)
{
    struct walk walk = {.tree = tree,
                        .snapshot = forecasts->priced->snapshot,
                        .forecasts = forecasts,
                        .selected = console_holder(console),
                        .has_filter = console_filter(console)[0] != '\0'};
    if (walk.has_filter)
        match_filter(&walk, console);
    else
        match_scope(&walk, console_scope(console));
    /* No holder is pushed or listed twice. */
    walk.stack = memory_resize(NULL, walk.snapshot->holder_count, sizeof *walk.stack);
    tree->rows = memory_resize(tree->rows, walk.snapshot->holder_count, sizeof *tree->rows);
    tree->row_count = 0;
    if (tree->order == ORDER_TROUBLE) {
        list_by_trouble(&walk);
    } else {
        push_tops(&walk, true);
        push_tops(&walk, false);
    }
    while (walk.depth > 0)
        visit_holder(&walk, walk.stack[--walk.depth]);
    free(walk.stack);
    free(walk.match_flags);
}

void budget_tree_fold(struct budget_tree *tree, const char *account, bool is_folded)
{
    name_list_set(&tree->folded, account, is_folded);
    name_list_set(&tree->unfolded, account, !is_folded);
}

void budget_tree_fold_all(struct budget_tree *tree, enum folding folding)
{
    tree->folding = folding;
    name_list_clear(&tree->folded);
    name_list_clear(&tree->unfolded);
}

void budget_tree_free(struct budget_tree *tree)
{
    budget_tree_fold_all(tree, FOLDING_USUAL);
    free(tree->rows);
}
