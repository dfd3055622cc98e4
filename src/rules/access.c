#include "rules/access.h"

#include <string.h>

#include "base/text.h"

/* Since 23.02, AllowAccounts and DenyAccounts cover sub-accounts. */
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
    return !*partition->deny_accounts ||
           !is_listed(snapshot, partition->deny_accounts, account, false);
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

const char *access_default_qos_of_job(const struct snapshot *snapshot, const struct job *job)
{
    const struct holder *row = snapshot_holder_at(snapshot, job->holder);
    if (row)
        return access_usual_qos(snapshot, row);
    const char *agreed = NULL;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        if (holder->key.kind != HOLDER_USER || !text_equal(holder->key.user, job->user))
            continue;
        const char *usual = access_usual_qos(snapshot, holder);
        agreed = !agreed || text_equal(agreed, usual) ? usual : "normal";
    }
    return agreed ? agreed : "normal";
}

bool access_can_spend_in_qos(const struct snapshot *snapshot, const struct holder *holder,
                             const struct holder *qos_holder)
{
    /* UsageFactor=0 makes a job free in its own QOS. In a partition's QOS it is still charged. */
    const char *qos = qos_holder->key.qos;
    if (!holder_is_free_qos(qos_holder) && (text_list_has(holder->settings.allowed_qos, qos) ||
                                            text_equal(holder->settings.default_qos, qos)))
        return true;
    for (size_t i = 0; i < snapshot->partition_count; i++)
        if (text_equal(snapshot->partitions[i].qos, qos) &&
            access_admits_account(snapshot, &snapshot->partitions[i], holder->key.account))
            return true;
    return false;
}

const char *access_obstacle(const struct snapshot *snapshot, const struct partition *partition,
                            const struct job *job, bool is_qos_explicit, struct arena *arena)
{
    const struct holder *row = snapshot_holder_at(snapshot, job->holder);
    const bool is_seen = row && row->usage == KNOWLEDGE_KNOWN;
    if (*job->user && is_seen && row->key.kind != HOLDER_USER)
        return arena_format(arena,
                            snapshot_account_has_user(snapshot, row, job->user)
                                ? "%s is in account %s only for other partitions"
                                : "%s is not in account %s",
                            job->user, row->key.account);
    if (is_seen && !access_allows_qos(snapshot, row, job->qos))
        return arena_format(arena, "%s may not use QOS %s", row->name, job->qos);
    if (*job->account && !access_admits_account(snapshot, partition, job->account))
        return arena_format(arena, "the partition does not admit account %s", job->account);
    if ((is_qos_explicit || is_seen) && !access_admits_qos(partition, job->qos))
        return arena_format(arena, "the partition does not admit QOS %s", job->qos);
    return "";
}
