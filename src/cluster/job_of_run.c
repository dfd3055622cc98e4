#include "cluster/job_of_run.h"

#include "cluster/schema.h"

struct job job_of_run(const struct job_run *run)
{
    struct job job = *(const struct job *)schema_job.blank;
    job.user = run->user;
    job.account = run->account;
    job.partition = run->partition;
    job.qos = run->qos;
    job.tres = run->allocated;
    return job;
}
