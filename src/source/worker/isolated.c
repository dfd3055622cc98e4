#include "source/worker/isolated.h"

#include <stdlib.h>
#include <string.h>

#include "source/shared_qos.h"
#include "source/worker/call.h"
#include "source/worker/child.h"
#include "source/worker/one_shot.h"
#include "source/worker/wire.h"

#define UNWRAPPED_TIMEOUT_SECONDS 30

struct isolated {
    struct source source;
    struct source *inner;
    int64_t timeout_seconds;
    struct child last_reader; /* which may take long to give its memory back */
};

static struct child *last_reader(struct source *source)
{
    return &((struct isolated *)source)->last_reader;
}

static enum status run(struct source *source, struct call call, struct error *error)
{
    call_await_exit(last_reader(source));
    call.timeout_seconds = isolated_timeout_seconds(source);
    return call_run(&call, error);
}

struct reading {
    struct source *source;
    const struct read_request *request;
    struct snapshot *snapshot;
};

static enum status send_snapshot(const struct channel *channel, void *context, struct error *error)
{
    struct reading *reading = context;
    one_shot_declare();
    enum status status = source_read(reading->source, reading->request, &reading->snapshot, error);
    if (status == STATUS_OK)
        wire_send_snapshot(channel, reading->snapshot);
    return status;
}

static enum status take_snapshot(struct frame *frame, void *context, struct error *error)
{
    (void)error;
    wire_receive_snapshot(frame, &((struct reading *)context)->snapshot);
    return STATUS_OK;
}

static enum status isolated_read(struct source *source, const struct read_request *request,
                                 struct snapshot **snapshot, struct error *error)
{
    struct reading reading = {isolated_inner(source), request, NULL};
    struct call call = {.work = send_snapshot,
                        .take = take_snapshot,
                        .context = &reading,
                        .exiting = last_reader(source)};
    enum status status = run(source, call, error);
    if (status == STATUS_OK)
        *snapshot = reading.snapshot;
    else
        snapshot_release(reading.snapshot);
    return status;
}

struct history_query {
    struct source *source;
    const struct history_request *request;
    struct usage_history *history;
};

static enum status send_history(const struct channel *channel, void *context, struct error *error)
{
    struct history_query *query = context;
    struct usage_history history = {0};
    enum status status = source_history(query->source, query->request, &history, error);
    wire_send_rows(channel, FRAME_SAMPLES, history.samples, history.count);
    wire_send_rows(channel, FRAME_HOLDERS, history.removed, history.removed_count);
    return status;
}

static enum status take_history(struct frame *frame, void *context, struct error *error)
{
    (void)error;
    struct usage_history *history = ((struct history_query *)context)->history;
    const void *rows = wire_rows(frame, &history->arena);
    for (size_t i = 0; i < frame->head.count; i++) {
        if (frame->head.type == FRAME_HOLDERS)
            *APPEND(history->removed, history->removed_count) = ((const struct holder *)rows)[i];
        else
            *APPEND(history->samples, history->count) = ((const struct usage_sample *)rows)[i];
    }
    return STATUS_OK;
}

static enum status isolated_history(struct source *source, const struct history_request *request,
                                    struct usage_history *history, struct error *error)
{
    struct history_query query = {isolated_inner(source), request, history};
    struct call call = {.work = send_history, .take = take_history, .context = &query};
    return run(source, call, error);
}

struct log_query {
    struct source *source;
    int64_t since;
    struct transaction_log *log;
};

static enum status send_log(const struct channel *channel, void *context, struct error *error)
{
    struct log_query *query = context;
    struct transaction_log log = {0};
    enum status status = source_transactions(query->source, query->since, &log, error);
    wire_send_rows(channel, FRAME_TRANSACTIONS, log.entries, log.count);
    channel_send(channel, (struct frame_head){FRAME_COMPLETE_SINCE, 1, sizeof log.complete_since},
                 &log.complete_since);
    return status;
}

static enum status take_log(struct frame *frame, void *context, struct error *error)
{
    (void)error;
    struct transaction_log *log = ((struct log_query *)context)->log;
    if (frame->head.type == FRAME_COMPLETE_SINCE) {
        memcpy(&log->complete_since, frame->payload, sizeof log->complete_since);
        return STATUS_OK;
    }
    const struct transaction *entries = wire_rows(frame, &log->arena);
    for (size_t i = 0; i < frame->head.count; i++)
        *APPEND(log->entries, log->count) = entries[i];
    return STATUS_OK;
}

static enum status isolated_transactions(struct source *source, int64_t since,
                                         struct transaction_log *log, struct error *error)
{
    struct log_query query = {isolated_inner(source), since, log};
    return run(source, (struct call){.work = send_log, .take = take_log, .context = &query}, error);
}

struct run_query {
    struct source *source;
    const struct job_run_request *request;
    job_run_visitor visit;
    void *context;
};

static enum status send_run(void *context, const struct job_run *job_run, struct error *error)
{
    (void)error;
    wire_add(context, job_run);
    return STATUS_OK;
}

static enum status send_runs(const struct channel *channel, void *context, struct error *error)
{
    struct run_query *query = context;
    struct wire_writer writer = {.channel = channel, .type = FRAME_JOB_RUNS};
    enum status status = source_job_runs(query->source, query->request, send_run, &writer, error);
    wire_finish(&writer);
    return status;
}

static enum status take_runs(struct frame *frame, void *context, struct error *error)
{
    struct run_query *query = context;
    struct arena arena = {0};
    const struct job_run *runs = wire_rows(frame, &arena);
    enum status status = STATUS_OK;
    for (size_t i = 0; status == STATUS_OK && i < frame->head.count; i++)
        status = query->visit(query->context, &runs[i], error);
    arena_free(&arena);
    return status;
}

static enum status isolated_job_runs(struct source *source, const struct job_run_request *request,
                                     job_run_visitor visit, void *context, struct error *error)
{
    struct run_query query = {isolated_inner(source), request, visit, context};
    struct call call = {.work = send_runs, .take = take_runs, .context = &query};
    return run(source, call, error);
}

struct names_query {
    struct source *source;
    struct buffer *names;
    enum cluster_scope scope;
};

static void send_names(const struct channel *channel, const struct buffer *names)
{
    channel_send(channel, (struct frame_head){FRAME_ANSWER, 1, names->length}, buffer_text(names));
}

static enum status take_names(struct frame *frame, void *context, struct error *error)
{
    (void)error;
    if (frame->head.length > 0)
        buffer_add(((struct names_query *)context)->names, frame->payload, frame->head.length);
    return STATUS_OK;
}

static enum status send_shared(const struct channel *channel, void *context, struct error *error)
{
    struct names_query *query = context;
    enum status status = source_shared_qos(query->source, query->names, error);
    send_names(channel, query->names);
    return status;
}

static enum status isolated_shared_qos(struct source *source, struct buffer *names,
                                       struct error *error)
{
    struct names_query query = {.source = isolated_inner(source), .names = names};
    struct call call = {.work = send_shared, .take = take_names, .context = &query};
    return run(source, call, error);
}

static enum status send_clusters(const struct channel *channel, void *context, struct error *error)
{
    struct names_query *query = context;
    enum status status = source_clusters(query->source, query->scope, query->names, error);
    send_names(channel, query->names);
    return status;
}

static enum status isolated_clusters(struct source *source, enum cluster_scope scope,
                                     struct buffer *names, struct error *error)
{
    struct names_query query = {isolated_inner(source), names, scope};
    struct call call = {.work = send_clusters, .take = take_names, .context = &query};
    return run(source, call, error);
}

struct writing {
    struct source *source;
    struct write_request *request;
    struct arena *arena;           /* for stored texts; NULL in a write, which changes none */
    const struct channel *channel; /* in the child */
    size_t items_taken;            /* in the parent */
};

static void send_items(const struct writing *writing)
{
    wire_send_rows(writing->channel, FRAME_WRITE_ITEMS, writing->request->items,
                   writing->request->count);
}

static enum status take_items(struct frame *frame, void *context, struct error *error)
{
    (void)error;
    struct writing *writing = context;
    struct arena arena = {0};
    const struct write_item *items = wire_rows(frame, &arena);
    for (size_t i = 0; i < frame->head.count; i++) {
        size_t position = writing->items_taken++ % writing->request->count;
        struct write_item *item = &writing->request->items[position];
        item->old_minutes = items[i].old_minutes;
        item->new_minutes = items[i].new_minutes;
        if (writing->arena && (item->kind == WRITE_WEIGHTS || item->kind == WRITE_SETTING))
            item->old_text = arena_text(writing->arena, items[i].old_text);
    }
    arena_free(&arena);
    return STATUS_OK;
}

static enum status send_stored(const struct channel *channel, void *context, struct error *error)
{
    struct writing *writing = context;
    writing->channel = channel;
    enum status status =
        source_stored_values(writing->source, writing->request, writing->arena, error);
    if (status == STATUS_OK)
        send_items(writing);
    return status;
}

static enum status isolated_stored_values(struct source *source, struct write_request *request,
                                          struct arena *arena, struct error *error)
{
    struct writing writing = {.source = isolated_inner(source), .request = request, .arena = arena};
    struct call call = {.work = send_stored, .take = take_items, .context = &writing};
    return run(source, call, error);
}

/* Sends the items now too, so that the parent has them even if this child dies mid-write. */
static enum status announce(void *context, const struct write_request *request, struct error *error)
{
    const struct writing *writing = context;
    const struct write_request *original = writing->request;
    struct write_request announced = *request;
    announced.before_change = original->before_change;
    announced.context = original->context;
    send_items(writing);
    enum status status = write_request_run_hook(&announced, error);
    progress_note_change(status == STATUS_OK);
    return status;
}

static enum status do_write(const struct channel *channel, void *context, struct error *error)
{
    struct writing *writing = context;
    writing->channel = channel;
    struct write_request request = *writing->request;
    request.before_change = announce;
    request.context = writing;
    enum status status = source_write(writing->source, &request, error);
    send_items(writing);
    return status;
}

static enum status isolated_write(struct source *source, struct write_request *request,
                                  struct error *error)
{
    struct writing writing = {.source = isolated_inner(source), .request = request};
    struct call call = {.work = do_write, .take = take_items, .context = &writing, .writes = true};
    return run(source, call, error);
}

static void isolated_close(struct source *source)
{
    call_await_exit(last_reader(source));
    source_close(isolated_inner(source));
    free(source);
}

static const struct source_operations operations = {
    .read = isolated_read,
    .history = isolated_history,
    .job_runs = isolated_job_runs,
    .transactions = isolated_transactions,
    .shared_qos = isolated_shared_qos,
    .clusters = isolated_clusters,
    .stored_values = isolated_stored_values,
    .write = isolated_write,
    .close = isolated_close,
};

struct source *isolated_wrap(struct source *inner, int64_t timeout_seconds)
{
    struct isolated *isolated = memory_new(1, sizeof *isolated);
    *isolated = (struct isolated){*inner, inner, timeout_seconds, {0}};
    isolated->source.operations = &operations;
    return &isolated->source;
}

struct source *isolated_inner(struct source *source)
{
    return source->operations == &operations ? ((struct isolated *)source)->inner : source;
}

int64_t isolated_timeout_seconds(const struct source *source)
{
    return source->operations == &operations ? ((const struct isolated *)source)->timeout_seconds
                                             : UNWRAPPED_TIMEOUT_SECONDS;
}
