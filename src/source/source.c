#include "source/source.h"

static enum status prepare(struct source *source, bool is_supported, const char *action,
                           struct error *error)
{
    if (!is_supported)
        return fail(error, "%s cannot %s", source->name, action);
    return source->operations->prepare ? source->operations->prepare(source, error) : STATUS_OK;
}

void source_close(struct source *source)
{
    if (source && source->hook)
        source->hook->forget_source(source->hook);
    if (source)
        source->operations->close(source);
}

enum status source_read(struct source *source, const struct read_request *request,
                        struct snapshot **snapshot, struct error *error)
{
    *snapshot = NULL;
    if (prepare(source, true, "be read", error) != STATUS_OK)
        return STATUS_FAILED;
    enum status status = source->operations->read(source, request, snapshot, error);
    if (status != STATUS_OK)
        return status;
    if (snapshot_check_depth(*snapshot, error) != STATUS_OK) {
        snapshot_release(*snapshot);
        *snapshot = NULL;
        return STATUS_FAILED;
    }
    if (source->hook && !request->other_cluster)
        source->hook->complete(source->hook, *snapshot);
    return STATUS_OK;
}

enum status source_history(struct source *source, const struct history_request *request,
                           struct usage_history *history, struct error *error)
{
    if (prepare(source, source->operations->history != NULL, "give past usage", error) != STATUS_OK)
        return STATUS_FAILED;
    return source->operations->history(source, request, history, error);
}

enum status source_transactions(struct source *source, int64_t since, struct transaction_log *log,
                                struct error *error)
{
    if (prepare(source, source->operations->transactions != NULL, "give Slurm's transaction log",
                error) != STATUS_OK)
        return STATUS_FAILED;
    return source->operations->transactions(source, since, log, error);
}

enum status source_job_runs(struct source *source, const struct job_run_request *request,
                            job_run_visitor visit, void *context, struct error *error)
{
    if (prepare(source, source->operations->job_runs != NULL, "give finished jobs", error) !=
        STATUS_OK)
        return STATUS_FAILED;
    return source->operations->job_runs(source, request, visit, context, error);
}

enum status source_clusters(struct source *source, enum cluster_scope scope, struct buffer *names,
                            struct error *error)
{
    if (prepare(source, source->operations->clusters != NULL, "name its clusters", error) !=
        STATUS_OK)
        return STATUS_FAILED;
    return source->operations->clusters(source, scope, names, error);
}

enum status source_stored_values(struct source *source, struct write_request *request,
                                 struct arena *arena, struct error *error)
{
    if (prepare(source, source->operations->stored_values != NULL,
                "give the values that Slurm has stored", error) != STATUS_OK)
        return STATUS_FAILED;
    return source->operations->stored_values(source, request, arena, error);
}

enum status source_write(struct source *source, struct write_request *request, struct error *error)
{
    if (prepare(source, source->operations->write != NULL, "be changed", error) != STATUS_OK)
        return STATUS_FAILED;
    return source->operations->write(source, request, error);
}
