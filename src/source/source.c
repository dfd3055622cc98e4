#include "source/source.h"

static enum status lacks(const struct source *source, const char *what, struct error *error)
{
    return fail(error, "%s cannot %s", source->name, what);
}

void source_close(struct source *source)
{
    if (source)
        source->operations->close(source);
}

enum status source_read(struct source *source, const struct read_request *request,
                        struct snapshot **snapshot, struct error *error)
{
    *snapshot = NULL;
    enum status status = source->operations->read(source, request, snapshot, error);
    if (status != STATUS_OK || snapshot_check_depth(*snapshot, error) == STATUS_OK)
        return status;
    snapshot_release(*snapshot);
    *snapshot = NULL;
    return STATUS_FAILED;
}

enum status source_history(struct source *source, const struct history_request *request,
                           struct usage_history *history, struct error *error)
{
    if (!source->operations->history)
        return lacks(source, "give past usage", error);
    return source->operations->history(source, request, history, error);
}

enum status source_transactions(struct source *source, int64_t since, struct transaction_log *log,
                                struct error *error)
{
    if (!source->operations->transactions)
        return lacks(source, "give Slurm's transaction log", error);
    return source->operations->transactions(source, since, log, error);
}

enum status source_job_runs(struct source *source, const struct job_run_request *request,
                            job_run_visitor visit, void *context, struct error *error)
{
    if (!source->operations->job_runs)
        return lacks(source, "give finished jobs", error);
    return source->operations->job_runs(source, request, visit, context, error);
}

enum status source_stored_values(struct source *source, struct write_request *request,
                                 struct arena *arena, struct error *error)
{
    if (!source->operations->stored_values)
        return lacks(source, "give the values that Slurm has stored", error);
    return source->operations->stored_values(source, request, arena, error);
}

enum status source_write(struct source *source, struct write_request *request, struct error *error)
{
    if (!source->operations->write)
        return lacks(source, "be changed", error);
    return source->operations->write(source, request, error);
}
