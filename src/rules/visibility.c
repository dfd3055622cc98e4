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
