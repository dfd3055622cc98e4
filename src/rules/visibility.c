#include "rules/visibility.h"

#include "base/text.h"

bool visibility_may_be_limited(const struct snapshot *snapshot)
{
    return snapshot->viewer.role == ROLE_USER || snapshot->viewer.role == ROLE_COORDINATOR;
}

bool visibility_includes(const struct snapshot *snapshot, const char *account, const char *user)
{
    const struct viewer *viewer = &snapshot->viewer;
    if (!visibility_may_be_limited(snapshot) || (*user && text_equal(user, viewer->user)))
        return true;
    return snapshot_viewer_coordinates(snapshot, snapshot_find_holder(snapshot, account));
}

bool visibility_includes_history(const struct snapshot *snapshot, const struct holder *holder)
{
    if (visibility_includes(snapshot, holder->key.account, holder->key.user))
        return true;
    return holder->key.kind == HOLDER_ACCOUNT &&
           snapshot_find_holder(snapshot,
                                text_short("%s/%s", holder->name, snapshot->viewer.user).text);
}

bool visibility_hides_jobs(const struct snapshot *snapshot)
{
    return snapshot->policy.private_jobs && snapshot->viewer.role < ROLE_OPERATOR;
}

bool visibility_hides_usage(const struct snapshot *snapshot)
{
    return snapshot->policy.private_usage && snapshot->viewer.role < ROLE_OPERATOR;
}

bool visibility_includes_jobs(const struct snapshot *snapshot, const struct holder *holder)
{
    const struct viewer *viewer = &snapshot->viewer;
    if (!(snapshot->cluster.parts & PART_JOBS))
        return false;
    if (!visibility_hides_jobs(snapshot) ||
        (*viewer->user && text_equal(holder->key.user, viewer->user)))
        return true;
    return snapshot_viewer_coordinates(snapshot, holder);
}

bool visibility_includes_managed_jobs(const struct snapshot *snapshot)
{
    return (snapshot->cluster.parts & PART_JOBS) &&
           (!snapshot->policy.private_jobs || snapshot->viewer.role >= ROLE_COORDINATOR);
}

bool visibility_may_hide_holder(const struct snapshot *snapshot, const char *name)
{
    return !text_starts_with(name, "qos:") && visibility_hides_usage(snapshot);
}

const struct holder *nearest_unseen_holder(const struct snapshot *snapshot,
                                           const struct holder *holder)
{
    while (holder && holder->usage == KNOWLEDGE_KNOWN)
        holder = snapshot_parent(snapshot, holder);
    return holder;
}

bool visibility_is_own_budget(const struct snapshot *snapshot, const struct holder *holder)
{
    const char *user = snapshot->viewer.user;
    if (!*user)
        return false;
    if (holder->key.kind != HOLDER_QOS)
        return snapshot_viewer_coordinates(snapshot, holder) ||
               text_equal(holder->key.user, user) ||
               (holder->key.kind == HOLDER_ACCOUNT &&
                snapshot_account_has_user(snapshot, holder, user));
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *row = &snapshot->holders[i];
        if (text_equal(row->key.user, user) &&
            text_list_has(row->settings.allowed_qos, holder->key.qos))
            return true;
    }
    return false;
}
