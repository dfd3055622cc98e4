#include "rules/permission.h"

#include <string.h>

#include "base/text.h"

bool permission_to_change_any(const struct snapshot *snapshot)
{
    return snapshot->viewer.role != ROLE_USER;
}

static enum status require_admin(const struct snapshot *snapshot, const char *action,
                                 struct error *error)
{
    const struct viewer *viewer = &snapshot->viewer;
    if (viewer->role == ROLE_ADMIN || viewer->role == ROLE_UNKNOWN)
        return STATUS_OK;
    return fail(error, "%s may not %s: Slurm allows that to administrators only", viewer->user,
                action);
}

enum status permission_check_qos(const struct snapshot *snapshot, struct error *error)
{
    return require_admin(snapshot, "change the budget of a QOS", error);
}

enum status permission_check_limit(const struct snapshot *snapshot, const struct holder *holder,
                                   struct error *error)
{
    const struct viewer *viewer = &snapshot->viewer;
    if (holder->key.kind == HOLDER_QOS)
        return permission_check_qos(snapshot, error);
    if (viewer->role == ROLE_USER)
        return fail(error,
                    "%s may not change budgets: Slurm allows that to administrators, operators "
                    "and account coordinators; ask one, or use sudo",
                    viewer->user);
    if (viewer->role == ROLE_COORDINATOR &&
        !snapshot_viewer_coordinates(snapshot, snapshot_parent(snapshot, holder)))
        return fail(error,
                    "%s may not change %s: a coordinator may change only the users and "
                    "sub-accounts under %s",
                    viewer->user, holder->name, viewer->coordinates);
    return STATUS_OK;
}

/*
 * Checked beforehand because of moves over slurmrestd: by the time Slurm refused the raise, the
 * other budget would be lowered, and restoring it is a raise too.
 */
enum status permission_check_raise(const struct snapshot *snapshot, const struct holder *holder,
                                   struct error *error)
{
    if (snapshot->viewer.role != ROLE_COORDINATOR || strcmp(snapshot->cluster.release, "24.05") < 0)
        return STATUS_OK;
    return fail(error,
                "%s may not raise %s: from Slurm 24.05 on, a coordinator can set, lower or clear a "
                "limit, but not raise one; ask an operator or an administrator",
                snapshot->viewer.user, holder->name);
}

enum status permission_check_usage_reset(const struct snapshot *snapshot, struct error *error)
{
    return require_admin(snapshot, "reset usage", error);
}

enum status permission_check_weights(const struct snapshot *snapshot, struct error *error)
{
    return require_admin(snapshot, "change billing weights", error);
}
