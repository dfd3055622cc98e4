/* The accounts whose jobs are priced. A zeroed set is empty. It borrows the names. */
#ifndef BUDGETTOP_CLOUD_ACCOUNT_SET_H
#define BUDGETTOP_CLOUD_ACCOUNT_SET_H

#include "base/buffer.h"
#include "cluster/snapshot.h"

struct account_set {
    struct name_index names;
    struct buffer list; /* with commas; empty if it has all */
    bool has_all;
};

void account_set_add(struct account_set *set, const char *account);
/* An account and all below it. For root that includes accounts which have been deleted. */
void account_set_add_tree(struct account_set *set, const struct snapshot *snapshot,
                          const struct holder *top);
bool account_set_has(const struct account_set *set, const char *account);
void account_set_free(struct account_set *set);

#endif
