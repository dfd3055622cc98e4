#include "cloud/account_set.h"

bool account_set_has(const struct account_set *set, const char *account)
{
    return set->has_all || name_index_get(&set->names, account) != NO_INDEX;
}

void account_set_add(struct account_set *set, const char *account)
{
    if (account_set_has(set, account))
        return;
    name_index_put(&set->names, account, 0);
    buffer_separate(&set->list, ",");
    buffer_add_text(&set->list, account);
}

void account_set_add_tree(struct account_set *set, const struct snapshot *snapshot,
                          const struct holder *top)
{
    if (holder_is_root(top)) {
        set->has_all = true;
        buffer_truncate(&set->list, 0);
        return;
    }
    for (int32_t i = snapshot_position(snapshot, top); i < top->subtree_end; i++)
        account_set_add(set, snapshot->holders[i].key.account);
}

void account_set_free(struct account_set *set)
{
    name_index_free(&set->names);
    buffer_free(&set->list);
}
