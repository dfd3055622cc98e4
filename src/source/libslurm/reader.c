#include "source/libslurm/reader.h"

#include <errno.h>
#include <unistd.h>

#include "base/clock.h"

/* Not every change moves the controller's update time. */
#define TRUST_UNCHANGED_MS 300000

static void forget(struct remembered *remembered)
{
    snapshot_release(remembered->rows);
    *remembered = (struct remembered){0};
}

void reader_forget(struct reader *reader)
{
    if (reader->conf)
        compat_free_conf(reader->conf);
    reader->conf = NULL;
    forget(&reader->jobs);
    forget(&reader->partitions);
    forget(&reader->nodes);
    forget(&reader->hidden_accounts);
}

static enum status renew_conf(struct reader *reader, struct error *error)
{
    slurm_conf_t *conf = NULL;
    progress_await(DAEMON_SLURMCTLD);
    if (slurm_load_ctl_conf(reader->conf ? reader->conf->last_update : 0, &conf) != SLURM_SUCCESS)
        return reader->conf && errno == SLURM_NO_CHANGE_IN_DATA
                   ? STATUS_OK
                   : fail_slurm(error, DAEMON_SLURMCTLD, errno);
    if (!conf)
        return fail_slurm(error, DAEMON_SLURMCTLD, SLURM_ERROR);
    reader_forget(reader);
    reader->conf = conf;
    return STATUS_OK;
}

/* Gives Slurm's error number. */
static int renew(struct remembered *remembered, part_loader load)
{
    bool is_trusted = clock_monotonic_ms() - remembered->loaded_ms < TRUST_UNCHANGED_MS;
    time_t update_time = is_trusted ? remembered->update_time : 0;
    struct snapshot *rows = snapshot_new();
    rows->cluster.taken_at = clock_now();
    progress_await(DAEMON_SLURMCTLD);
    int number = load(&update_time, rows);
    if (number != SLURM_SUCCESS) {
        snapshot_release(rows);
        return remembered->rows && number == SLURM_NO_CHANGE_IN_DATA ? SLURM_SUCCESS : number;
    }
    forget(remembered);
    *remembered = (struct remembered){rows, update_time, clock_monotonic_ms()};
    return SLURM_SUCCESS;
}

static bool can_go_without(uint32_t parts, enum snapshot_part part)
{
    if (parts & PART_JOBS)
        return part != PART_JOBS;
    return (parts & PART_ACCOUNTS) && !(parts & PART_NODES);
}

static enum status read_remembered_parts(struct reader *reader, struct snapshot *snapshot,
                                         struct error *error)
{
    const struct {
        enum snapshot_part part;
        struct remembered *remembered;
        part_loader load;
    } parts[] = {
        {PART_JOBS, &reader->jobs, jobs_load},
        {PART_PARTITIONS, &reader->partitions, partitions_load},
        {PART_NODES, &reader->nodes, nodes_load},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!(snapshot->cluster.parts & parts[i].part))
            continue;
        const int number = renew(parts[i].remembered, parts[i].load);
        if (number == SLURM_SUCCESS)
            snapshot_carry_over(snapshot, parts[i].remembered->rows);
        else if (number == ESLURM_ACCESS_DENIED &&
                 can_go_without(snapshot->cluster.parts, parts[i].part))
            snapshot->cluster.parts &= ~(uint32_t)parts[i].part;
        else
            return fail_slurm(error, DAEMON_SLURMCTLD, number);
    }
    return STATUS_OK;
}

static uint32_t parts_given(const struct read_request *request)
{
    bool wants_holders = (request->parts & PART_USERS) || text_or_empty(request->users)[0] ||
                         text_or_empty(request->users_of_accounts)[0];
    return request->parts | PART_POLICY | (wants_holders ? PART_ACCOUNTS : 0);
}

static void describe_cluster(const slurm_conf_t *conf, struct snapshot *snapshot)
{
    struct cluster_facts *cluster = &snapshot->cluster;
    cluster->name = arena_text(&snapshot->arena, conf->cluster_name);
    cluster->release = arena_text(&snapshot->arena, conf->version);
    cluster->source = "libslurm";
    cluster->tres_names = arena_text(&snapshot->arena, conf->accounting_storage_tres);
    cluster->taken_at = cluster->users_taken_at = clock_now();
    snapshot->viewer.user = user_name_of(getuid(), &snapshot->arena);
    policy_from_conf(conf, snapshot);
}

static enum status fill(struct reader *reader, const struct read_request *request,
                        struct snapshot *snapshot, struct error *error)
{
    describe_cluster(reader->conf, snapshot);
    uint32_t parts = snapshot->cluster.parts = parts_given(request);
    struct buffer lineages = {0};
    enum status status = STATUS_OK;
    if (parts & PART_VIEWER)
        status = viewer_read(reader->conf, snapshot, error);
    if (status == STATUS_OK && (parts & PART_ACCOUNTS))
        status = holders_read(reader->conf, request, snapshot, &lineages, error);
    if (status == STATUS_OK)
        status = read_remembered_parts(reader, snapshot, error);
    if (status == STATUS_OK)
        snapshot_finish(snapshot);
    if (status == STATUS_OK && (parts & PART_ACCOUNTS) && snapshot->policy.private_usage)
        hidden_accounts_place(&reader->hidden_accounts, buffer_text(&lineages), snapshot);
    buffer_free(&lineages);
    return status;
}

enum status reader_read(struct reader *reader, const struct read_request *request,
                        struct snapshot **snapshot, struct error *error)
{
    struct snapshot *fresh = snapshot_new();
    if (renew_conf(reader, error) != STATUS_OK ||
        fill(reader, request, fresh, error) != STATUS_OK) {
        snapshot_release(fresh);
        reader_forget(reader);
        return STATUS_FAILED;
    }
    *snapshot = fresh;
    return STATUS_OK;
}
