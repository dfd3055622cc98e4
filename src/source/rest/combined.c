/* slurmrestd, with libslurm to fill its gaps and to do the writes. */
#include <stdlib.h>

#include "cluster/schema.h"
#include "source/rest/rest.h"
#include "source/rest/rest_source.h"
#include "source/shared_qos.h"
#include "source/worker/isolated.h"

struct combined {
    struct source source;
    struct rest_source *rest;
    struct source *libslurm; /* isolated: reads get a child of their own, other calls do not */
};

/* Many clusters are called "cluster" or "linux", so their partitions must agree too. */
static bool is_same_cluster(const struct snapshot *remote, const struct snapshot *local)
{
    size_t shared = 0;

    for (size_t i = 0; i < remote->partition_count; i++) {
        const struct partition *partition = &remote->partitions[i];
        const struct partition *local_partition = snapshot_find_partition(local, partition->name);

        if (local_partition && !text_equal(local_partition->nodes, partition->nodes))
            return false;
        shared += local_partition != NULL;
    }
    return text_equal_caseless(remote->cluster.name, local->cluster.name) &&
           (shared > 0 || remote->partition_count == 0);
}

/* Reads through libslurm. NULL, with the reason, if that fails or reaches another cluster. */
static struct snapshot *read_local(struct combined *combined, const struct snapshot *remote,
                                   struct read_request request, struct error *reason)
{
    struct snapshot *local;

    request.parts |= PART_PARTITIONS;
    if (source_read(combined->libslurm, &request, &local, reason) != STATUS_OK)
        return NULL;
    if (is_same_cluster(remote, local))
        return local;
    error_format(reason, "it reaches another cluster, %s", local->cluster.name);
    snapshot_release(local);
    return NULL;
}

/* The viewer comes from libslurm, because writes will go through it. */
static struct read_request local_request(const struct api *api, const struct read_request *request)
{
    uint32_t parts = request->parts & (PART_POLICY | PART_VIEWER);
    struct read_request local = *request;

    if (!api_has(api, API_JOB_SHARING))
        parts |= request->parts & PART_JOBS;
    if (!api_has(api, API_SHARES)) {
        local.parts = parts | (request->parts & HOLDER_PARTS);
        return local;
    }
    /* All rows are needed for the QOS, and for the association settings that /shares lacks. */
    return (struct read_request){.parts =
                                     parts | (request->parts & HOLDER_PARTS ? HOLDER_PARTS : 0)};
}

static void adopt_local(struct snapshot *snapshot, const struct snapshot *local, bool only_qos)
{
    for (size_t i = 0; i < local->holder_count; i++) {
        if (only_qos && local->holders[i].key.kind != HOLDER_QOS)
            continue;

        struct holder *holder = snapshot_add_holder(snapshot, local->holders[i].key.kind);
        *holder = local->holders[i];
        schema_adopt(&schema_holder, holder, &snapshot->arena);
    }
    /* Most versions of the API omit which partition is the default. */
    snapshot->partition_count = 0;
    snapshot_carry_over(snapshot, local);
    snapshot->policy = local->policy;
    schema_adopt(&schema_policy, &snapshot->policy, &snapshot->arena);
    snapshot->viewer = local->viewer;
    schema_adopt(&schema_viewer, &snapshot->viewer, &snapshot->arena);
    snapshot->cluster.tres_names = arena_text(&snapshot->arena, local->cluster.tres_names);
    snapshot->cluster.unknown_reason = arena_text(&snapshot->arena, local->cluster.unknown_reason);
    snapshot->cluster.source =
        arena_format(&snapshot->arena, "%s and libslurm", snapshot->cluster.source);
    snapshot->cluster.parts |= local->cluster.parts;
}

/* /shares lacks the associations' settings, so copy libslurm's. */
static void adopt_settings(struct snapshot *snapshot, const struct snapshot *local)
{
    struct arena names = {0};

    for (size_t i = 0; i < snapshot->holder_count; i++) {
        struct holder *holder = &snapshot->holders[i];
        const struct holder *known =
            snapshot_find_holder(local, holder_key_name(&holder->key, &names));

        if (known && known->key.kind == holder->key.kind) {
            holder->settings = known->settings;
            schema_adopt(&schema_holder, holder, &snapshot->arena);
        }
    }
    arena_free(&names);
}

static enum status fill(struct combined *combined, const struct read_request *request,
                        struct snapshot *snapshot, struct error *error)
{
    struct rest_source *rest = combined->rest;
    bool has_shares = api_has(&rest->api, API_SHARES);
    struct error reason;
    struct snapshot *local =
        read_local(combined, snapshot, local_request(&rest->api, request), &reason);

    if (!local) {
        enum status status = rest_source_fill_alone(rest, request, snapshot, error);

        snapshot->cluster.unknown_reason =
            arena_format(&snapshot->arena, "%s, and libslurm cannot help: %s",
                         snapshot->cluster.unknown_reason, reason.message);
        return status;
    }
    adopt_local(snapshot, local, has_shares);

    uint32_t remote_parts =
        (PART_JOBS & ~local->cluster.parts) | PART_NODES | (has_shares ? HOLDER_PARTS : 0);
    enum status status = rest_source_fill(rest, request->parts & remote_parts, snapshot, error);
    if (has_shares)
        adopt_settings(snapshot, local);
    snapshot_release(local);
    return status;
}

/* libslurm if it reaches the same cluster now, else slurmrestd; NULL if that does not answer. */
static struct source *choose_source(struct source *source, struct error *error)
{
    struct combined *combined = (struct combined *)source;
    struct snapshot *remote;
    struct error reason;

    if (rest_source_begin(combined->rest, &remote, error) != STATUS_OK)
        return NULL;

    struct snapshot *local = read_local(combined, remote, (struct read_request){0}, &reason);
    struct source *chosen = local ? isolated_inner(combined->libslurm) : &combined->rest->source;
    snapshot_release(local);
    snapshot_release(remote);
    return chosen;
}

static enum status combined_read(struct source *source, const struct read_request *request,
                                 struct snapshot **snapshot, struct error *error)
{
    struct combined *combined = (struct combined *)source;
    struct snapshot *read;

    if (request->other_cluster) {
        struct source *chosen = choose_source(source, error);

        return chosen ? source_read(chosen, request, snapshot, error) : STATUS_FAILED;
    }
    if (rest_source_begin(combined->rest, &read, error) != STATUS_OK)
        return STATUS_FAILED;
    if (fill(combined, request, read, error) != STATUS_OK) {
        snapshot_release(read);
        return STATUS_FAILED;
    }
    snapshot_finish(read);
    *snapshot = read;
    return STATUS_OK;
}

static enum status combined_history(struct source *source, const struct history_request *request,
                                    struct usage_history *history, struct error *error)
{
    struct source *chosen = choose_source(source, error);

    return chosen ? source_history(chosen, request, history, error) : STATUS_FAILED;
}

static enum status combined_job_runs(struct source *source, const struct job_run_request *request,
                                     job_run_visitor visit, void *context, struct error *error)
{
    struct source *chosen = request->wants_edits ? choose_source(source, error)
                                                 : &((struct combined *)source)->rest->source;

    return chosen ? source_job_runs(chosen, request, visit, context, error) : STATUS_FAILED;
}

static enum status combined_shared_qos(struct source *source, struct buffer *names,
                                       struct error *error)
{
    struct source *chosen = choose_source(source, error);

    return chosen ? source_shared_qos(chosen, names, error) : STATUS_FAILED;
}

static enum status combined_clusters(struct source *source, enum cluster_scope scope,
                                     struct buffer *names, struct error *error)
{
    struct source *chosen = scope == CLUSTER_OWN ? &((struct combined *)source)->rest->source
                                                 : choose_source(source, error);

    return chosen ? source_clusters(chosen, scope, names, error) : STATUS_FAILED;
}

static enum status combined_transactions(struct source *source, int64_t since,
                                         struct transaction_log *log, struct error *error)
{
    struct source *chosen = choose_source(source, error);

    return chosen ? source_transactions(chosen, since, log, error) : STATUS_FAILED;
}

static enum status combined_stored_values(struct source *source, struct write_request *request,
                                          struct arena *arena, struct error *error)
{
    struct source *chosen = choose_source(source, error);

    return chosen ? source_stored_values(chosen, request, arena, error) : STATUS_FAILED;
}

static enum status combined_write(struct source *source, struct write_request *request,
                                  struct error *error)
{
    struct source *chosen = choose_source(source, error);

    return chosen ? source_write(chosen, request, error) : STATUS_FAILED;
}

static void combined_close(struct source *source)
{
    struct combined *combined = (struct combined *)source;

    source_close(&combined->rest->source);
    source_close(combined->libslurm);
    free(combined);
}

struct source *rest_combine(struct source *rest, struct source *libslurm)
{
    static const struct source_operations operations = {
        .read = combined_read,
        .history = combined_history,
        .job_runs = combined_job_runs,
        .transactions = combined_transactions,
        .shared_qos = combined_shared_qos,
        .clusters = combined_clusters,
        .stored_values = combined_stored_values,
        .write = combined_write,
        .close = combined_close,
    };

    if (!libslurm)
        return rest;

    struct combined *combined = memory_new(1, sizeof *combined);
    *combined = (struct combined){
        .source = {.operations = &operations, .name = "slurmrestd and libslurm"},
        .rest = (struct rest_source *)rest,
        .libslurm = libslurm,
    };
    return &combined->source;
}
