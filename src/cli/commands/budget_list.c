#include "cli/commands/budget_list.h"

#include <stdlib.h>
#include <string.h>

#include "query/recent_use.h"

/* sshare's way to ask for no user rows is -u " ". */
static const char *list_of(const struct session *session, const char *flag)
{
    const char *list = session_value(session, flag);
    return list && *list ? list : NULL;
}

static bool is_among_accounts(const struct budget_list *list, const struct holder *holder)
{
    return selection_has_account(&list->selection, list->priced->snapshot, holder->key.account);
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
 * stopped in one that seems open. Reading every user is too slow for a login message, so only these
 * are read.
 */
static enum status read_users_of_stopped(struct session *session, struct read_request request,
                                         struct budget_list *list, struct error *error)
{
    const struct snapshot *snapshot = list->priced->snapshot;
    if ((snapshot->cluster.parts & PART_USERS) || !has_several_qos(snapshot))
        return STATUS_OK;
    if (!list->selection.users && has_spent_qos(list->priced)) {
        request.parts |= PART_USERS;
        return session_read(session, &request, &list->priced, error);
    }
    struct buffer accounts = {0};
    int32_t stopped_end = 0;
    for (int32_t at = 0; at < (int32_t)snapshot->holder_count; at++) {
        const struct holder *holder = &snapshot->holders[at];
        if (holder->key.kind != HOLDER_ACCOUNT)
            continue;
        if (at >= stopped_end && is_among_accounts(list, holder) &&
            balance_of(list->priced, holder, NULL).blockage.jobs == STOPS_ALL)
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
        status = session_read(session, &request, &list->priced, error);
    }
    buffer_free(&accounts);
    return status;
}

enum status budget_list_read_unchecked(struct session *session, struct read_request request,
                                       struct budget_list *list, struct error *error)
{
    *list =
        (struct budget_list){.selection = {list_of(session, "accounts"), list_of(session, "users"),
                                           session_has(session, "subtree")},
                             .has_all_users = session_has(session, "all")};
    list->has_qos_budgets = list->selection.users != NULL;
    char *accounts =
        text_lower(memory_copy_text(list->selection.accounts ? list->selection.accounts : ""));
    request.parts |= PART_ACCOUNTS;
    if (list->selection.users)
        request.users = list->selection.users;
    else if (list->has_all_users && list->selection.accounts && !list->selection.has_subtrees)
        request.users_of_accounts = accounts;
    else if (list->has_all_users)
        request.parts |= PART_USERS;

    enum status status = session_read(session, &request, &list->priced, error);
    if (status == STATUS_OK && (request.parts & PART_PARTITIONS))
        status = read_users_of_stopped(session, request, list, error);
    free(accounts);
    return status;
}

enum status budget_list_read(struct session *session, struct read_request request,
                             struct budget_list *list, struct error *error)
{
    const enum status status = budget_list_read_unchecked(session, request, list, error);
    return status == STATUS_OK ? selection_check(&list->selection, list->priced->snapshot, error)
                               : status;
}

enum status budget_list_read_burns(struct session *session, const struct budget_list *list,
                                   struct burn_index *burns, struct error *error)
{
    struct burn_window window = burn_window_for(list->priced->snapshot);
    window.has_users = list->selection.users || list->has_all_users;
    struct source *source = NULL;
    const enum status status = session_source(session, &source, error);
    return status == STATUS_OK
               ? recent_use_read(source, list->priced->snapshot, window, burns, error)
               : status;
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

static bool is_selected(const struct budget_list *list, const struct holder *holder)
{
    const struct holder_key *key = &holder->key;
    if (key->kind == HOLDER_QOS)
        return list->selection.accounts ? text_list_has(list->selection.accounts, holder->name)
                                        : !list->selection.users;
    if (!is_among_accounts(list, holder))
        return false;
    if (key->kind == HOLDER_USER)
        return list->selection.users ? text_list_has(list->selection.users, key->user)
                                     : list->has_all_users;
    return !list->selection.users ||
           has_member(list->priced->snapshot, holder, list->selection.users);
}

void budget_list_each_balance(const struct budget_list *list, balance_visitor visit, void *context)
{
    const struct snapshot *snapshot = list->priced->snapshot;
    /* The QOS come after every association. */
    bool *keeps_budget = memory_new(snapshot->holder_count + 1, sizeof *keeps_budget);
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        if (!keeps_budget[i] && !is_selected(list, holder))
            continue;
        const struct balance own = balance_of(list->priced, holder, NULL);
        if (own.budget_in && list->has_qos_budgets)
            keeps_budget[snapshot_position(snapshot, own.budget_in)] = true;
        visit(context, &own);
        for (size_t j = 0; j < holder->counters.count; j++) {
            const struct counter *counter = &holder->counters.items[j];
            if (counter->limit_minutes != UNLIMITED && !text_equal(counter->tres, own.rate.tres)) {
                const struct balance other = balance_of(list->priced, holder, counter->tres);
                visit(context, &other);
            }
        }
    }
    free(keeps_budget);
}
