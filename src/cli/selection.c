#include "cli/selection.h"

#include <stdlib.h>
#include <string.h>

#include "source/daily_history.h"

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

/* sshare's way to ask for no user rows is -u " ". */
static const char *list_of(const struct session *session, const char *flag)
{
    const char *list = session_value(session, flag);
    return list && *list ? list : NULL;
}

static bool is_among_accounts(const struct selection *selection, const struct holder *holder)
{
    if (!selection->accounts)
        return true;
    while (holder && !text_list_has(selection->accounts, holder->key.account))
        holder =
            selection->has_subtrees ? snapshot_parent(selection->priced->snapshot, holder) : NULL;
    return holder != NULL;
}

static bool has_several_qos(const struct snapshot *snapshot)
{
    return snapshot->holder_count > 1 &&
           snapshot->holders[snapshot->holder_count - 2].key.kind == HOLDER_QOS;
}

static bool has_spent_qos(const struct priced_snapshot *priced)
{
    const struct snapshot *snapshot = priced->snapshot;
    for (size_t i = snapshot->holder_count; i-- > 0 && snapshot->holders[i].key.kind == HOLDER_QOS;)
        if (balance_of(priced, &snapshot->holders[i], NULL).blockage.jobs > STOPS_TRES)
            return true;
    return false;
}

/*
 * Users with QOS lists of their own may start jobs in an account that seems to be stopped, or be
 * stopped in one that seems open. A login message is not worth a read of every user.
 */
static enum status read_users_of_stopped(struct session *session, struct read_request request,
                                         struct selection *selection, struct error *error)
{
    const struct snapshot *snapshot = selection->priced->snapshot;
    if ((snapshot->cluster.parts & PART_USERS) || !has_several_qos(snapshot))
        return STATUS_OK;
    if (!selection->users && has_spent_qos(selection->priced)) {
        request.parts |= PART_USERS;
        return session_read(session, &request, &selection->priced, error);
    }
    struct buffer accounts = {0};
    int32_t stopped_end = 0;
    for (int32_t at = 0; at < (int32_t)snapshot->holder_count; at++) {
        const struct holder *holder = &snapshot->holders[at];
        if (holder->key.kind != HOLDER_ACCOUNT)
            continue;
        if (at >= stopped_end && is_among_accounts(selection, holder) &&
            balance_of(selection->priced, holder, NULL).blockage.jobs == STOPS_ALL)
            stopped_end = holder->subtree_end;
        if (at < stopped_end) {
            buffer_separate(&accounts, ",");
            buffer_add_text(&accounts, holder->key.account);
        }
    }
    enum status status = STATUS_OK;
    if (accounts.length > 0) {
        if (request.users_of_accounts)
            buffer_format(&accounts, ",%s", request.users_of_accounts);
        request.users_of_accounts = buffer_text(&accounts);
        status = session_read(session, &request, &selection->priced, error);
    }
    buffer_free(&accounts);
    return status;
}

enum status selection_read_unchecked(struct session *session, struct read_request request,
                                     struct selection *selection, struct error *error)
{
    *selection = (struct selection){.accounts = list_of(session, "accounts"),
                                    .users = list_of(session, "users"),
                                    .has_all_users = session_has(session, "all"),
                                    .has_subtrees = session_has(session, "subtree")};
    selection->has_qos_budgets = selection->users != NULL;
    char *accounts = text_lower(memory_copy_text(selection->accounts ? selection->accounts : ""));
    request.parts |= PART_ACCOUNTS;
    if (selection->users)
        request.users = selection->users;
    else if (selection->has_all_users && selection->accounts && !selection->has_subtrees)
        request.users_of_accounts = accounts;
    else if (selection->has_all_users)
        request.parts |= PART_USERS;

    enum status status = session_read(session, &request, &selection->priced, error);
    if (status == STATUS_OK && (request.parts & PART_PARTITIONS))
        status = read_users_of_stopped(session, request, selection, error);
    free(accounts);
    return status;
}

enum status selection_check(const struct selection *selection, const struct snapshot *snapshot,
                            struct error *error)
{
    const enum status status = check_names(snapshot, selection->accounts, false, error);
    return status == STATUS_OK ? check_names(snapshot, selection->users, true, error) : status;
}

enum status selection_read(struct session *session, struct read_request request,
                           struct selection *selection, struct error *error)
{
    const enum status status = selection_read_unchecked(session, request, selection, error);
    return status == STATUS_OK ? selection_check(selection, selection->priced->snapshot, error)
                               : status;
}

enum status selection_read_burns(struct session *session, const struct selection *selection,
                                 struct burn_index *burns, struct error *error)
{
    struct burn_window window = burn_window_for(selection->priced->snapshot);
    window.has_users = selection->users || selection->has_all_users;
    struct usage_history history = {0};
    struct source *source = NULL;
    enum status status = session_source(session, &source, error);
    if (status == STATUS_OK)
        status = daily_history_read(source, selection->priced->snapshot, &window, &history, error);
    if (status == STATUS_OK)
        *burns = burn_index_of(window, &history);
    usage_history_free(&history);
    return status;
}

static bool has_member(const struct snapshot *snapshot, const struct holder *account,
                       const char *users)
{
    for (int32_t at = snapshot_position(snapshot, account) + 1;
         at < account->subtree_end && snapshot->holders[at].key.kind == HOLDER_USER; at++)
        if (text_list_has(users, snapshot->holders[at].key.user))
            return true;
    return false;
}

static bool is_selected(const struct selection *selection, const struct holder *holder)
{
    const struct holder_key *key = &holder->key;
    if (key->kind == HOLDER_QOS)
        return selection->accounts ? text_list_has(selection->accounts, holder->name)
                                   : !selection->users;
    if (!is_among_accounts(selection, holder))
        return false;
    if (key->kind == HOLDER_USER)
        return selection->users ? text_list_has(selection->users, key->user)
                                : selection->has_all_users;
    return !selection->users || has_member(selection->priced->snapshot, holder, selection->users);
}

void selection_each_balance(const struct selection *selection, balance_visitor visit, void *context)
{
    const struct snapshot *snapshot = selection->priced->snapshot;
    /* The QOS stand after every association. */
    bool *keeps_budget = memory_new(snapshot->holder_count + 1, sizeof *keeps_budget);
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        if (!keeps_budget[i] && !is_selected(selection, holder))
            continue;
        const struct balance own = balance_of(selection->priced, holder, NULL);
        if (own.budget_in && selection->has_qos_budgets)
            keeps_budget[snapshot_position(snapshot, own.budget_in)] = true;
        visit(context, &own);
        for (size_t j = 0; j < holder->counters.count; j++) {
            const struct counter *counter = &holder->counters.items[j];
            if (counter->limit_minutes != UNLIMITED && !text_equal(counter->tres, own.rate.tres)) {
                const struct balance other = balance_of(selection->priced, holder, counter->tres);
                visit(context, &other);
            }
        }
    }
    free(keeps_budget);
}
