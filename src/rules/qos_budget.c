#include "rules/qos_budget.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "rules/access.h"

bool qos_budget_covers(const struct qos_budget *budget, const struct holder *row)
{
    if (!row || !snapshot_is_within(budget->snapshot, row, budget->account))
        return false;
    for (; row != budget->account; row = snapshot_parent(budget->snapshot, row))
        if (holder_book(row) && *holder_book(row)->kept_in)
            return false;
    return true;
}

static bool is_free(const struct snapshot *snapshot, const char *name)
{
    const struct holder *qos = snapshot_find_qos(snapshot, name);
    return qos && holder_is_free_qos(qos);
}

bool qos_budget_strands(const struct qos_budget *budget, const struct job *job)
{
    return job->phase == PHASE_PENDING &&
           qos_budget_covers(budget, snapshot_holder_at(budget->snapshot, job->holder)) &&
           !text_equal_caseless(job->qos, budget->qos->key.qos) &&
           !is_free(budget->snapshot, job->qos);
}

void qos_budget_add_others(const struct qos_budget *budget, const struct holder *row, bool are_free,
                           struct buffer *names)
{
    char *allowed = memory_copy_text(access_allowed_qos(budget->snapshot, row));
    for (char *rest = allowed; rest && *rest;) {
        const char *name = strsep(&rest, ",");
        if (!text_equal(name, budget->qos->key.qos) && is_free(budget->snapshot, name) == are_free)
            buffer_list_once(names, name);
    }
    free(allowed);
}

bool qos_is_offered(const struct snapshot *snapshot, const struct holder *qos)
{
    const char *last_list = NULL; /* most rows share it with the one before */
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const char *list = snapshot->holders[i].settings.allowed_qos;
        if (list != last_list && text_list_has(list, qos->key.qos))
            return true;
        last_list = list;
    }
    for (size_t i = 0; i < snapshot->partition_count; i++)
        if (text_equal(snapshot->partitions[i].qos, qos->key.qos))
            return true;
    return false;
}

const struct holder *qos_budget_outsider(const struct qos_budget *budget)
{
    for (size_t i = 0; i < budget->snapshot->holder_count; i++) {
        const struct holder *row = &budget->snapshot->holders[i];
        if (text_list_has(row->settings.allowed_qos, budget->qos->key.qos) &&
            !qos_budget_covers(budget, row))
            return row;
    }
    return NULL;
}

const struct partition *qos_budget_own_partition(const struct qos_budget *budget)
{
    for (size_t i = 0; i < budget->snapshot->partition_count; i++)
        if (text_equal(budget->snapshot->partitions[i].qos, budget->qos->key.qos))
            return &budget->snapshot->partitions[i];
    return NULL;
}

static bool admits_any_account(const struct qos_budget *budget, const struct partition *partition)
{
    const struct holder *end = budget->snapshot->holders + budget->account->subtree_end;
    for (const struct holder *row = budget->account; row < end; row++)
        if (row->key.kind == HOLDER_ACCOUNT && qos_budget_covers(budget, row) &&
            access_admits_account(budget->snapshot, partition, row->key.account))
            return true;
    return false;
}

const struct partition *qos_budget_masking_partition(const struct qos_budget *budget)
{
    for (size_t i = 0; i < budget->snapshot->partition_count; i++) {
        const struct partition *partition = &budget->snapshot->partitions[i];
        const struct holder *qos = snapshot_find_qos(budget->snapshot, partition->qos);
        if (qos && qos != budget->qos &&
            holder_counter(qos, budget->tres).limit_minutes != UNLIMITED &&
            admits_any_account(budget, partition))
            return partition;
    }
    return NULL;
}
