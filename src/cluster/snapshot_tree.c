/* snapshot_finish: Slurm sends rows without parent pointers, so the tree is rebuilt from names. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cluster/snapshot.h"

/* Far past any real tree. A chain this long is cut, which bounds recursion and ends a loop. */
enum {
    MAX_TREE_DEPTH = 200
};

static const char *parent_name(const struct holder *holder)
{
    if (holder->key.kind == HOLDER_USER)
        return holder->key.account;
    return holder->key.kind == HOLDER_ACCOUNT && !holder_is_root(holder) ? holder->parent_account
                                                                         : "";
}

static void name_and_drop_duplicates(struct snapshot *snapshot)
{
    struct name_index *index = &snapshot->holders_by_name;
    name_index_free(index);
    name_index_reserve(index, snapshot->holder_count);
    size_t kept = 0;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        struct holder holder = snapshot->holders[i];
        holder.name = holder.key.kind == HOLDER_ACCOUNT
                          ? holder.key.account
                          : holder_key_name(&holder.key, &snapshot->arena);
        int32_t position = name_index_get(index, holder.name);
        if (position == NO_INDEX) {
            position = (int32_t)kept++;
            name_index_put(index, holder.name, position);
        }
        snapshot->holders[position] = holder;
    }
    snapshot->holder_count = kept;
}

static int32_t add_hidden_account(struct snapshot *snapshot, const char *name)
{
    struct holder *account = snapshot_add_holder(snapshot, HOLDER_ACCOUNT);
    account->key.account = account->name = name;
    account->limits = account->usage = KNOWLEDGE_HIDDEN;
    const int32_t position = snapshot_position(snapshot, account);
    name_index_put(&snapshot->holders_by_name, name, position);
    return position;
}

static void link_parents(struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const char *name = parent_name(&snapshot->holders[i]);
        int32_t parent = *name ? name_index_get(&snapshot->holders_by_name, name) : NO_INDEX;
        if (*name && parent == NO_INDEX)
            parent = add_hidden_account(snapshot, name);
        snapshot->holders[i].parent = parent;
    }
    struct holder *holders = snapshot->holders;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        int32_t depth = 0;
        for (int32_t at = holders[i].parent; at != NO_INDEX && depth < MAX_TREE_DEPTH;
             at = holders[at].parent)
            depth++;
        if (depth == MAX_TREE_DEPTH)
            holders[i].parent = NO_INDEX;
    }
}

static int sibling_rank(const struct holder *holder)
{
    if (holder->key.kind == HOLDER_ACCOUNT)
        return holder_is_root(holder) ? 0 : 2;
    return holder->key.kind == HOLDER_USER ? 1 : 3;
}

static int compare_siblings(const void *left_position, const void *right_position, void *holders)
{
    const struct holder *left = (const struct holder *)holders + *(const int32_t *)left_position;
    const struct holder *right = (const struct holder *)holders + *(const int32_t *)right_position;
    if (left->parent != right->parent)
        return left->parent < right->parent ? -1 : 1;
    int order = sibling_rank(left) - sibling_rank(right);
    if (!order)
        order = strverscmp(left->key.user, right->key.user);
    return order ? order : strverscmp(left->name, right->name);
}

struct ordering {
    const struct holder *unordered;
    const int32_t *by_parent;  /* positions, siblings together and in order */
    const size_t *first_child; /* where in by_parent the children of (position - 1) start */
    size_t count;
    struct holder *ordered;
    int32_t placed;
};

static void place_children(struct ordering *ordering, int32_t old_parent, int32_t parent,
                           int32_t depth)
{
    for (size_t i = ordering->first_child[old_parent + 1]; i < ordering->count; i++) {
        const int32_t old_position = ordering->by_parent[i];
        if (ordering->unordered[old_position].parent != old_parent)
            break;
        const int32_t position = ordering->placed++;
        struct holder *holder = &ordering->ordered[position];
        *holder = ordering->unordered[old_position];
        holder->parent = parent;
        holder->depth = depth;
        place_children(ordering, old_position, position, depth + 1);
        holder->subtree_end = ordering->placed;
    }
}

static void order_as_tree(struct snapshot *snapshot)
{
    const size_t count = snapshot->holder_count;
    int32_t *by_parent = memory_new(count, sizeof *by_parent);
    size_t *first_child = memory_new(count + 1, sizeof *first_child);
    for (size_t i = 0; i < count; i++) {
        by_parent[i] = (int32_t)i;
        first_child[i + 1] = count;
    }
    qsort_r(by_parent, count, sizeof *by_parent, compare_siblings, snapshot->holders);
    for (size_t i = count; i-- > 0;)
        first_child[snapshot->holders[by_parent[i]].parent + 1] = i;

    struct holder *unordered = memcpy(memory_resize(NULL, count, sizeof *unordered),
                                      snapshot->holders, count * sizeof *unordered);
    struct ordering ordering = {unordered, by_parent, first_child, count, snapshot->holders, 0};
    place_children(&ordering, NO_INDEX, NO_INDEX, 0);
    for (size_t i = 0; i < count; i++)
        name_index_put(&snapshot->holders_by_name, snapshot->holders[i].name, (int32_t)i);
    free(unordered);
    free(first_child);
    free(by_parent);
}

static int compare_jobs(const void *left, const void *right)
{
    const uint32_t left_id = ((const struct job *)left)->id;
    const uint32_t right_id = ((const struct job *)right)->id;
    return (left_id > right_id) - (left_id < right_id);
}

void snapshot_finish(struct snapshot *snapshot)
{
    name_and_drop_duplicates(snapshot);
    link_parents(snapshot);
    if (snapshot->holder_count)
        order_as_tree(snapshot);
    if (snapshot->job_count)
        qsort(snapshot->jobs, snapshot->job_count, sizeof *snapshot->jobs, compare_jobs);
    snapshot_link_all(snapshot);
}

enum status snapshot_check_depth(const struct snapshot *snapshot, struct error *error)
{
    for (size_t i = 0; i < snapshot->holder_count; i = (size_t)snapshot->holders[i].subtree_end) {
        const struct holder *top = &snapshot->holders[i];
        if (*parent_name(top))
            return fail(error, "the account tree has more than %d levels, at %s", MAX_TREE_DEPTH,
                        top->name);
    }
    return STATUS_OK;
}
