#include "cloud/sacct/runs.h"

#include <ctype.h>

#include "cloud/sacct/row.h"
#include "cluster/slurm_json.h"

static void reject_line(struct runs *runs, uint64_t line, const char *reason)
{
    runs->sink->reject(runs->sink->context, line, "", reason);
}

/* Notes a key from seen_key. If it is known already, rejects the run and returns true. */
static bool reject_repeat(struct runs *runs, uint64_t key, uint64_t line, const char *id)
{
    if (seen_add(&runs->seen, key))
        return false;
    runs->sink->reject(runs->sink->context, line, id, "it repeats an earlier run");
    return true;
}

void runs_flush(struct runs *runs)
{
    if (runs->is_open && runs->problem_line != 0)
        runs->sink->reject(runs->sink->context, runs->problem_line, runs->job.id,
                           runs->problem.text);
    else if (runs->is_open &&
             (runs->key == 0 || !reject_repeat(runs, runs->key, runs->job.line, runs->job.id)))
        runs->sink->job(runs->sink->context, &runs->job);
    runs->is_open = false;
}

static const char *keep_text(struct buffer *kept, struct span text)
{
    buffer_truncate(kept, 0);
    buffer_add(kept, text.start, text.length);
    return kept->bytes;
}

/* A time that differs between the runs of a requeued job; empty if the row has none. */
static struct span run_timestamp(const struct span *fields)
{
    if (fields[SACCT_START].length > 0)
        return fields[SACCT_START];
    return fields[SACCT_END].length > 0 ? fields[SACCT_END] : fields[SACCT_SUBMIT];
}

static void open_run(struct runs *runs, const struct layout *layout, const struct span *fields,
                     struct span id, uint64_t line)
{
    runs_flush(runs);
    runs->is_open = true;
    runs->job = (struct cloud_job){
        .id = keep_text(&runs->id, id),
        .account = keep_text(&runs->account, fields[SACCT_ACCOUNT]),
        .user = keep_text(&runs->user, fields[SACCT_USER]),
        .qos = keep_text(&runs->qos, fields[SACCT_QOS]),
        .tres = span_of(keep_text(&runs->tres, fields[SACCT_TRES])),
        .line = line,
    };
    runs->problem_line = fields_read_job(fields, layout, &runs->job, &runs->problem) ? 0 : line;
    struct span timestamp = run_timestamp(fields);
    bool has_run = runs->job.state < RUN_PENDING && !runs->job.never_started;
    runs->key =
        has_run && timestamp.length > 0 ? seen_key(id, timestamp, runs->job.elapsed_seconds) : 0;
}

/* Whether the id is the open run's with a step's name after it, or with that cut off. */
static bool is_step_of_open_run(const struct runs *runs, struct span id)
{
    size_t length = runs->id.length;
    return runs->is_open && id.length > length && memcmp(id.start, runs->id.bytes, length) == 0 &&
           (id.start[length] == '.' || (id.length == length + 1 && span_is_cut(id)));
}

static bool names_step_of_open_run(const struct runs *runs, struct span text)
{
    for (size_t i = 0; i < text.length; i++) {
        const bool starts_word = i == 0 || !isalnum((unsigned char)text.start[i - 1]);
        if (starts_word && is_step_of_open_run(runs, span_after(text, i)))
            return true;
    }
    return false;
}

void runs_reject_text(struct runs *runs, struct span text, uint64_t line, const char *reason)
{
    if (runs->problem_line != 0 || !names_step_of_open_run(runs, text)) {
        reject_line(runs, line, reason);
        return;
    }
    runs->problem_line = line;
    runs->problem = text_short("%s", reason);
}

void runs_add_row(struct runs *runs, const struct layout *layout, const struct span *fields,
                  struct span id, uint64_t line)
{
    if (is_step_of_open_run(runs, id)) {
        if (runs->problem_line == 0 && !fields_read_step(fields, &runs->job, &runs->problem))
            runs->problem_line = line;
    } else if (memchr(id.start, '.', id.length)) {
        reject_line(runs, line, "it is a step, and its job's row does not come before it");
    } else if (span_is_cut(id) && !memchr(id.start, '[', id.length)) {
        runs_flush(runs);
        reject_line(runs, line, "JobID is cut short; use sacct -P, or a wider column");
    } else {
        open_run(runs, layout, fields, id, line);
    }
}

enum status runs_add_json_job(void *runs, const char *key, const cJSON *row, struct error *error)
{
    (void)key;
    struct runs *receiver = runs;
    struct arena arena = {0};
    struct job_run run;
    enum status status = slurm_json_job_run(row, &arena, &run, error);
    if (status == STATUS_OK) {
        struct span start = {(const char *)&run.start_time, sizeof run.start_time};
        uint64_t run_key = seen_key(span_of(run.label), start, (uint64_t)run.elapsed_seconds);
        if (run.start_time == 0 || !reject_repeat(receiver, run_key, 0, run.label))
            job_sink_add_run(receiver->sink, &run);
    }
    arena_free(&arena);
    return status;
}

void runs_free(struct runs *runs)
{
    seen_free(&runs->seen);
    buffer_free(&runs->id);
    buffer_free(&runs->account);
    buffer_free(&runs->user);
    buffer_free(&runs->qos);
    buffer_free(&runs->tres);
}
