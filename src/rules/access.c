#include "rules/access.h"

#include <string.h>

#include "base/text.h"

static bool lists_cover_sub_accounts(const struct snapshot *snapshot)
{
    return !*snapshot->cluster.release || strcmp(snapshot->cluster.release, "23.02") >= 0;
}

static bool is_listed(const struct snapshot *snapshot, const char *list, const char *account,
                      bool if_unknown)
{
    if (text_list_has(list, account))
        return true;
    if (!lists_cover_sub_accounts(snapshot))
        return false;
    for (const struct holder *holder = snapshot_find_holder(snapshot, account); holder;
         holder = snapshot_parent(snapshot, holder)) {
        if (text_list_has(list, holder->key.account))
            return true;
        if (holder_is_root(holder))
            return false;
    }
    return if_unknown;
}

bool access_admits_account(const struct snapshot *snapshot, const struct partition *partition,
                           const char *account)
{
    if (*partition->allow_accounts)
        return is_listed(snapshot, partition->allow_accounts, account, true);
    return !is_listed(snapshot, partition->deny_accounts, account, false);
}

bool access_admits_qos(const struct partition *partition, const char *qos)
{
    return *partition->allow_qos ? text_list_has(partition->allow_qos, qos)
                                 : !text_list_has(partition->deny_qos, qos);
}

const char *access_allowed_qos(const struct snapshot *snapshot, const struct holder *association)
{
    while (association && !*association->settings.allowed_qos)
        association = snapshot_parent(snapshot, association);
    return association ? association->settings.allowed_qos : "";
}

const char *access_usual_qos(const struct snapshot *snapshot, const struct holder *association)
{
    const char *allowed = access_allowed_qos(snapshot, association);
    if (*association->settings.default_qos)
        return association->settings.default_qos;
    if (*allowed && !strchr(allowed, ','))
        return allowed;
    const struct holder *root = snapshot_find_holder(snapshot, "root");
    return root && *root->settings.default_qos ? root->settings.default_qos : "normal";
}

bool access_allows_qos(const struct snapshot *snapshot, const struct holder *association,
                       const char *qos)
{
    const char *allowed = access_allowed_qos(snapshot, association);
    return !*allowed || snapshot->policy.allows_any_qos || text_list_has(allowed, qos);
}
