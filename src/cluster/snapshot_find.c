/* Looking things up in a finished snapshot. */
#include <string.h>

#include "base/text.h"
#include "cluster/snapshot.h"

const struct holder *snapshot_holder_at(const struct snapshot *snapshot, int32_t position)
{
    return position >= 0 && (size_t)position < snapshot->holder_count ? &snapshot->holders[position]
                                                                      : NULL;
}

const struct holder *snapshot_find_holder(const struct snapshot *snapshot, const char *name)
{
    return snapshot_holder_at(snapshot, name_index_get(&snapshot->holders_by_name, name));
}

const struct holder *snapshot_parent(const struct snapshot *snapshot, const struct holder *holder)
{
    return snapshot_holder_at(snapshot, holder->parent);
}

const struct partition *snapshot_find_partition(const struct snapshot *snapshot, const char *name)
{
    for (size_t i = 0; i < snapshot->partition_count; i++)
        if (text_equal(snapshot->partitions[i].name, name))
            return &snapshot->partitions[i];
    return NULL;
}

const struct job *snapshot_find_job(const struct snapshot *snapshot, const char *id)
{
    uint64_t number = 0;
    const bool is_number = text_to_count(id, &number);
    for (size_t i = 0; i < snapshot->job_count; i++) {
        const struct job *job = &snapshot->jobs[i];
        if (is_number ? job->id == number : text_equal(job->label, id))
            return job;
    }
    return NULL;
}

static const struct holder *find_caseless(const struct snapshot *snapshot, const char *name)
{
    const int32_t exact = name_index_get(&snapshot->holders_by_name, name);
    if (exact != NO_INDEX)
        return snapshot_holder_at(snapshot, exact);
    for (size_t i = 0; i < snapshot->holder_count; i++)
        if (text_equal_caseless(snapshot->holders[i].name, name))
            return &snapshot->holders[i];
    return NULL;
}

static enum status explain_missing(const struct snapshot *snapshot, const struct holder_key *key,
                                   struct error *error)
{
    const char *cluster = snapshot->cluster.name;
    const bool may_be_hidden =
        snapshot->policy.private_usage && snapshot->viewer.role < ROLE_OPERATOR;
    const char *caveat = may_be_hidden ? " (that PrivateData lets you see)" : "";
    for (size_t i = 0; key->kind == HOLDER_QOS && i < snapshot->foreign_qos_count; i++) {
        const struct foreign_qos *qos = &snapshot->foreign_qos[i];
        if (text_equal(qos->holder + strlen("qos:"), key->qos))
            return fail(error, "%s has the budget of %s on the cluster %s; use -M %s", qos->holder,
                        qos->account, qos->cluster, qos->cluster);
    }
    if (key->kind == HOLDER_QOS)
        return fail(error, "there is no QOS '%s' on %s", key->qos, cluster);
    if (!find_caseless(snapshot, key->account))
        return fail(error, "there is no account '%s' on %s%s", key->account, cluster, caveat);
    if (*key->partition)
        return fail(error, "account %s has no row for user '%s' in partition '%s'%s", key->account,
                    key->user, key->partition, caveat);
    return fail(error, "account %s has no row for user '%s'%s", key->account, key->user, caveat);
}

enum status snapshot_resolve_holder(const struct snapshot *snapshot, const char *typed,
                                    const struct holder **holder, struct error *error)
{
    /* An account's own name may have slashes, or spaces at its ends. */
    const int32_t exact = name_index_get(&snapshot->holders_by_name, typed);
    if (exact != NO_INDEX) {
        *holder = &snapshot->holders[exact];
        return STATUS_OK;
    }
    struct arena arena = {0};
    struct holder_key key;
    enum status status = holder_key_parse(typed, &arena, &key, error);
    if (status == STATUS_OK) {
        *holder = find_caseless(snapshot, holder_key_name(&key, &arena));
        if (!*holder)
            status = explain_missing(snapshot, &key, error);
    }
    arena_free(&arena);
    return status;
}

int32_t snapshot_position(const struct snapshot *snapshot, const struct holder *holder)
{
    return holder ? (int32_t)(holder - snapshot->holders) : NO_INDEX;
}

bool snapshot_is_within(const struct snapshot *snapshot, const struct holder *holder,
                        const struct holder *ancestor)
{
    return holder && holder >= ancestor &&
           snapshot_position(snapshot, holder) < ancestor->subtree_end;
}

bool snapshot_job_counts_for(const struct snapshot *snapshot, const struct job *job,
                             const struct holder *holder)
{
    const int32_t position = snapshot_position(snapshot, holder);
    if (holder->key.kind == HOLDER_QOS)
        return position == job->job_qos || position == job->partition_qos;
    return job->holder >= position && job->holder < holder->subtree_end;
}

bool snapshot_is_within_any(const struct snapshot *snapshot, const struct holder *holder,
                            const char *accounts)
{
    while (holder && !(*holder->key.account && text_list_has(accounts, holder->key.account)))
        holder = snapshot_parent(snapshot, holder);
    return holder != NULL;
}

bool snapshot_viewer_coordinates(const struct snapshot *snapshot, const struct holder *holder)
{
    return snapshot_is_within_any(snapshot, holder, snapshot->viewer.coordinates);
}

bool snapshot_account_has_user(const struct snapshot *snapshot, const struct holder *account,
                               const char *user)
{
    for (int32_t at = snapshot_position(snapshot, account) + 1; at < account->subtree_end; at++) {
        const struct holder_key *key = &snapshot->holders[at].key;
        if (text_equal(key->account, account->key.account) && text_equal_caseless(key->user, user))
            return true;
    }
    return false;
}

const struct holder *snapshot_default_account(const struct snapshot *snapshot, const char *user)
{
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *row = &snapshot->holders[i];
        if (row->settings.is_default_account && text_equal_caseless(row->key.user, user))
            return snapshot_parent(snapshot, row);
    }
    return NULL;
}
