#include "rules/freeze.h"

#include "base/text.h"
#include "rules/access.h"
#include "rules/enforcement/enforcement.h"

static const char association_reason[] = "AssocGrpJobsLimit";
static const char qos_reason[] = "QOSGrpJobsLimit";

static bool is_frozen(const struct holder *holder)
{
    return holder && holder->settings.max_jobs == 0;
}

static bool has_max_jobs(const struct holder *holder)
{
    return holder && holder->settings.max_jobs != UNLIMITED;
}

const struct holder *freeze_holder_of(const struct snapshot *snapshot, const struct holder *holder)
{
    const struct holder *kept_in = NULL;
    const bool is_qos = holder->key.kind == HOLDER_QOS;
    for (const struct holder *at = holder; at; at = snapshot_parent(snapshot, at)) {
        if (is_frozen(at))
            return at;
        if (!kept_in && holder_book(at) && *holder_book(at)->kept_in)
            kept_in = snapshot_find_holder(snapshot, holder_book(at)->kept_in);
    }
    if (is_qos)
        return NULL;
    const struct holder *qos =
        kept_in ? kept_in : snapshot_find_qos(snapshot, access_usual_qos(snapshot, holder));
    return is_frozen(qos) ? qos : NULL;
}

static bool is_of_a_partition(const struct snapshot *snapshot, const struct holder *qos,
                              const struct holder *holder)
{
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        const struct partition *partition = &snapshot->partitions[i];
        if (text_equal(partition->qos, qos->key.qos) &&
            (holder->key.kind == HOLDER_QOS
                 ? access_admits_qos(partition, holder->key.qos)
                 : access_admits_account(snapshot, partition, holder->key.account)))
            return true;
    }
    return false;
}

static bool masks(const struct snapshot *snapshot, const struct holder *qos,
                  const struct holder *holder)
{
    if (holder->key.kind == HOLDER_QOS)
        return !holder->over_partition_qos && is_of_a_partition(snapshot, qos, holder);
    for (const struct holder *row = holder; row < snapshot->holders + holder->subtree_end; row++)
        if (access_allows_qos(snapshot, row, qos->key.qos) || is_of_a_partition(snapshot, qos, row))
            return true;
    return false;
}

const struct holder *freeze_masking_qos(const struct snapshot *snapshot,
                                        const struct holder *holder)
{
    for (size_t i = snapshot->holder_count; i-- > 0;) {
        const struct holder *qos = &snapshot->holders[i];
        if (qos->key.kind != HOLDER_QOS)
            break;
        if (qos != holder && has_max_jobs(qos) && !is_frozen(qos) && masks(snapshot, qos, holder))
            return qos;
    }
    return NULL;
}

const struct holder *freeze_next_limit(const struct snapshot *snapshot, const struct job *job,
                                       const struct holder *previous)
{
    if (snapshot->policy.is_known && !snapshot->policy.enforces_limits)
        return NULL;
    if (!previous) {
        const struct holder *first = NULL;
        const struct holder *second = NULL;
        enforcement_qos_in_order(snapshot, job, &first, &second);
        if (has_max_jobs(first) || has_max_jobs(second))
            return has_max_jobs(first) ? first : second;
    }
    const struct holder *next =
        previous ? snapshot_parent(snapshot, previous) : snapshot_holder_at(snapshot, job->holder);
    while (next && !has_max_jobs(next))
        next = snapshot_parent(snapshot, next);
    return next;
}

const struct holder *freeze_holder_of_job(const struct snapshot *snapshot, const struct job *job)
{
    const struct holder *holder = freeze_next_limit(snapshot, job, NULL);
    while (holder && !is_frozen(holder))
        holder = freeze_next_limit(snapshot, job, holder);
    return holder;
}

const char *freeze_reason(const struct holder *holder)
{
    return holder->key.kind == HOLDER_QOS ? qos_reason : association_reason;
}

bool freeze_is_reason(const char *reason)
{
    return text_equal(reason, association_reason) || text_equal(reason, qos_reason);
}
