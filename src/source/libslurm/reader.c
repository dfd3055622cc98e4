#include "source/libslurm/reader.h"

#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "source/libslurm/chosen_cluster.h"

/* The cache expires, because not every change advances slurmctld's update time. */
#define CACHE_MAX_AGE_MS 300000

static void clear_cache(struct cached_part *cache)
{
    snapshot_release(cache->rows);
    *cache = (struct cached_part){0};
}

void reader_clear(struct reader *reader)
{
    if (reader->conf)
        compat_free_conf(reader->conf);
    reader->conf = NULL;
    clear_cache(&reader->jobs);
    clear_cache(&reader->partitions);
    clear_cache(&reader->nodes);
    clear_cache(&reader->hidden_accounts);
}

enum status reader_refresh_conf(struct reader *reader, struct error *error)
{
    slurm_conf_t *conf = NULL;
    progress_await(DAEMON_SLURMCTLD);
    if (slurm_load_ctl_conf(reader->conf ? reader->conf->last_update : 0, &conf) != SLURM_SUCCESS)
        return reader->conf && errno == SLURM_NO_CHANGE_IN_DATA
                   ? STATUS_OK
                   : fail_slurm(error, DAEMON_SLURMCTLD, errno);
    if (!conf)
        return fail_slurm(error, DAEMON_SLURMCTLD, SLURM_ERROR);
    reader_clear(reader);
    reader->conf = conf;
    return chosen_cluster_check(conf, error);
}

/* Returns Slurm's error number. */
static int refresh_part(struct cached_part *cache, part_loader load)
{
    bool is_trusted = clock_monotonic_ms() - cache->loaded_ms < CACHE_MAX_AGE_MS;
    time_t update_time = is_trusted ? cache->update_time : 0;
    struct snapshot *rows = snapshot_new();
    rows->cluster.taken_at = clock_now();
    progress_await(DAEMON_SLURMCTLD);
    int slurm_errno = load(&update_time, rows);
    if (slurm_errno != SLURM_SUCCESS) {
        snapshot_release(rows);
        return cache->rows && slurm_errno == SLURM_NO_CHANGE_IN_DATA ? SLURM_SUCCESS : slurm_errno;
    }
    snapshot_shrink(rows);
    clear_cache(cache);
    *cache = (struct cached_part){rows, update_time, clock_monotonic_ms()};
    return SLURM_SUCCESS;
}

static bool is_optional(uint32_t parts, enum snapshot_part part)
{
    if (parts & PART_JOBS)
        return part != PART_JOBS;
    return (parts & PART_ACCOUNTS) && !(parts & PART_NODES);
}

static enum status read_cached_parts(struct reader *reader, struct snapshot *snapshot,
                                     struct error *error)
{
    const struct {
        enum snapshot_part part;
        struct cached_part *cache;
        part_loader load;
    } parts[] = {
        {PART_JOBS, &reader->jobs, jobs_load},
        {PART_PARTITIONS, &reader->partitions, partitions_load},
        {PART_NODES, &reader->nodes, nodes_load},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!(snapshot->cluster.parts & parts[i].part))
            continue;
        const int slurm_errno = refresh_part(parts[i].cache, parts[i].load);
        if (slurm_errno == SLURM_SUCCESS)
            snapshot_carry_over(snapshot, parts[i].cache->rows);
        else if (slurm_errno == ESLURM_ACCESS_DENIED &&
                 is_optional(snapshot->cluster.parts, parts[i].part))
            snapshot->cluster.parts &= ~(uint32_t)parts[i].part;
        else
            return fail_slurm(error, DAEMON_SLURMCTLD, slurm_errno);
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
    cluster->needs_naming = !chosen_cluster_is_local();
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
        status = read_cached_parts(reader, snapshot, error);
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
    if (reader_refresh_conf(reader, error) != STATUS_OK ||
        fill(reader, request, fresh, error) != STATUS_OK) {
        snapshot_release(fresh);
        reader_clear(reader);
        return STATUS_FAILED;
    }
    *snapshot = fresh;
    return STATUS_OK;
}
