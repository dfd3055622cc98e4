/* Which holders Slurm charges for a job. */
#include <string.h>

#include "base/text.h"
#include "cluster/snapshot.h"

enum {
    LONGEST_NAME_BYTES = 1024
};

/*
 * Slurm compares names in any letter case, and sacctmgr stores them in lower case, except user
 * names at some sites. So the parts of `name` are lowered from last to first, until it is found.
 */
static int32_t find_as_stored(const struct snapshot *snapshot, char *name)
{
    int32_t position = name_index_get(&snapshot->holders_by_name, name);
    for (char *at = name + strlen(name); position == NO_INDEX && at-- > name;) {
        if (*at < 'A' || *at > 'Z')
            continue;
        while (at > name && at[-1] != '/')
            at--;
        text_lower(at);
        position = name_index_get(&snapshot->holders_by_name, name);
    }
    return position;
}

static int32_t find_qos(const struct snapshot *snapshot, const char *qos)
{
    char name[LONGEST_NAME_BYTES];
    if (!*qos)
        return NO_INDEX;
    snprintf(name, sizeof name, "qos:%s", qos);
    return find_as_stored(snapshot, name);
}

const struct holder *snapshot_find_qos(const struct snapshot *snapshot, const char *qos)
{
    return snapshot_holder_at(snapshot, find_qos(snapshot, qos));
}

/* A job that was submitted before its user got a row for the partition stays with the plain row. */
static bool may_be_charged(const struct holder *row, const struct job *job)
{
    return row && (!row->id || !job->association_id || row->id == job->association_id);
}

static int32_t find_association(const struct snapshot *snapshot, const struct job *job,
                                const char *partition)
{
    char name[LONGEST_NAME_BYTES];
    snprintf(name, sizeof name, "%s/%s/%s", job->account, job->user, partition);
    int32_t position = find_as_stored(snapshot, name);
    if (may_be_charged(snapshot_holder_at(snapshot, position), job))
        return position;
    snprintf(name, sizeof name, "%s/%s", job->account, job->user);
    position = find_as_stored(snapshot, name);
    if (position != NO_INDEX)
        return position;
    snprintf(name, sizeof name, "%s", job->account);
    return find_as_stored(snapshot, name);
}

void snapshot_link_job(const struct snapshot *snapshot, struct job *job, const char *partition)
{
    char first_name[LONGEST_NAME_BYTES / 2];
    snprintf(first_name, sizeof first_name, "%.*s", (int)strcspn(partition, ","), partition);
    const struct partition *first = snapshot_find_partition(snapshot, first_name);
    job->partition_qos = first ? find_qos(snapshot, first->qos) : NO_INDEX;
    job->job_qos = find_qos(snapshot, job->qos);
    job->holder = find_association(snapshot, job, first_name);
}

int64_t snapshot_suspended_seconds(const struct snapshot *snapshot, const struct job *job)
{
    const int64_t now = snapshot->cluster.taken_at;
    if (job->start_time <= 0 || job->start_time >= now || job->elapsed_seconds < 0)
        return 0;
    const int64_t age_seconds = now - job->start_time;
    return age_seconds > job->elapsed_seconds ? age_seconds - job->elapsed_seconds : 0;
}

/* Slurm numbers the components of one submission in a row. */
struct job_range snapshot_components(const struct snapshot *snapshot, const struct job *job)
{
    const uint32_t leader_id = job_leader_id(job);
    const struct job *first = job;
    const struct job *end = job + 1;
    while (leader_id && first > snapshot->jobs && job_leader_id(first - 1) == leader_id)
        first--;
    while (leader_id && end < snapshot->jobs + snapshot->job_count &&
           job_leader_id(end) == leader_id)
        end++;
    return (struct job_range){first, (size_t)(end - first)};
}

static bool is_charged_alike(const struct job *left, const struct job *right)
{
    return left->association_id == right->association_id &&
           text_equal(left->account, right->account) && text_equal(left->user, right->user) &&
           text_equal(left->partition, right->partition) && text_equal(left->qos, right->qos);
}

void snapshot_link_all(struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        struct partition *partition = &snapshot->partitions[i];
        const struct holder *qos = snapshot_find_qos(snapshot, partition->qos);
        if (qos)
            partition->qos = qos->key.qos;
    }
    /* A long queue is mostly arrays and batches, whose jobs follow one another. */
    for (size_t i = 0; i < snapshot->job_count; i++) {
        struct job *job = &snapshot->jobs[i];
        if (i > 0 && is_charged_alike(job, job - 1)) {
            job->holder = job[-1].holder;
            job->job_qos = job[-1].job_qos;
            job->partition_qos = job[-1].partition_qos;
        } else {
            snapshot_link_job(snapshot, job, job->partition);
        }
    }
}
