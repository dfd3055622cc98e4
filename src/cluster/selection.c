#include "cluster/selection.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static bool has_row_for_user(const struct snapshot *snapshot, const char *user)
{
    for (size_t i = 0; i < snapshot->holder_count; i++)
        if (text_equal_caseless(snapshot->holders[i].key.user, user))
            return true;
    return false;
}

static enum status check_name(const struct snapshot *snapshot, const char *name, bool is_user,
                              struct error *error)
{
    const struct holder *holder = NULL;
    if (is_user)
        return has_row_for_user(snapshot, name)
                   ? STATUS_OK
                   : fail(error, "user '%s' has no account on %s that you may see", name,
                          snapshot->cluster.name);
    if (strchr(name, '/'))
        return fail_usage(error, "-A takes accounts and qos:NAME; pick users with -u");
    return snapshot_resolve_holder(snapshot, name, &holder, error);
}

static enum status check_names(const struct snapshot *snapshot, const char *list, bool are_users,
                               struct error *error)
{
    char *copy = memory_copy_text(list ? list : "");
    char *rest = NULL;
    enum status status = STATUS_OK;
    for (const char *name = strtok_r(copy, ",", &rest); name && status == STATUS_OK;
         name = strtok_r(NULL, ",", &rest))
        status = check_name(snapshot, name, are_users, error);
    free(copy);
    return status;
}

enum status selection_check(const struct selection *selection, const struct snapshot *snapshot,
                            struct error *error)
{
    const enum status status = check_names(snapshot, selection->accounts, false, error);
    return status == STATUS_OK ? check_names(snapshot, selection->users, true, error) : status;
}

bool selection_has_user(const struct selection *selection, const char *user)
{
    return !selection->users || text_list_has(selection->users, user);
}

static bool has_every_account(const struct selection *selection)
{
    return !selection->accounts ||
           (selection->has_subtrees && text_list_has(selection->accounts, "root"));
}

bool selection_has_account(const struct selection *selection, const struct snapshot *snapshot,
                           const char *account)
{
    if (has_every_account(selection) || text_list_has(selection->accounts, account))
        return true;
    return selection->has_subtrees && snapshot &&
           snapshot_is_within_any(snapshot, snapshot_find_holder(snapshot, account),
                                  selection->accounts);
}

bool selection_names_qos(const struct selection *selection, const char *qos)
{
    char *name = memory_format("qos:%s", qos);
    const bool is_named = selection->accounts && text_list_has(selection->accounts, name);
    free(name);
    return is_named;
}

bool selection_names_any_qos(const struct selection *selection)
{
    return selection->accounts && strcasestr(selection->accounts, "qos:");
}

char *selection_account_filter(const struct selection *selection, const struct snapshot *snapshot)
{
    struct buffer list = {0};
    const bool is_filtered = !has_every_account(selection) && !selection_names_any_qos(selection);
    for (size_t i = 0; is_filtered && i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        if (holder->key.kind == HOLDER_ACCOUNT &&
            selection_has_account(selection, snapshot, holder->name)) {
            buffer_separate(&list, ",");
            buffer_add_text(&list, holder->name);
        }
    }
    return buffer_take(&list);
}
