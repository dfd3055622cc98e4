#include "cloud/sacct/runs.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/memory.h"
#include "cloud/sacct/fields.h"

static void reject_line(struct runs *runs, uint64_t line, const char *reason)
{
    runs->sink->reject(runs->sink->context, line, "", reason);
}

bool runs_reject_repeat(struct runs *runs, uint64_t key, uint64_t line, const char *id)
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
             (runs->key == 0 || !runs_reject_repeat(runs, runs->key, runs->job.line, runs->job.id)))
        runs->sink->job(runs->sink->context, &runs->job);
    runs->is_open = false;
}

static const char *keep_text(char **next, struct span text)
{
    char *kept = *next;
    memcpy(kept, text.start, text.length);
    kept[text.length] = '\0';
    *next += text.length + 1;
    return kept;
}

/* Copies the texts, as the row is gone by the time that the job is passed on. */
static void begin_job(struct runs *runs, const struct span *fields, struct span id, uint64_t line)
{
    enum {
        TEXT_COUNT = 5
    };
    size_t size = id.length + fields[SACCT_ACCOUNT].length + fields[SACCT_USER].length +
                  fields[SACCT_QOS].length + fields[SACCT_TRES].length + TEXT_COUNT;
    if (size > runs->texts_capacity) {
        runs->texts = memory_resize(runs->texts, size, 1);
        runs->texts_capacity = size;
    }
    char *next = runs->texts;
    runs->job = (struct cloud_job){.line = line};
    runs->job.id = keep_text(&next, id);
    runs->job.account = keep_text(&next, fields[SACCT_ACCOUNT]);
    runs->job.user = keep_text(&next, fields[SACCT_USER]);
    runs->job.qos = keep_text(&next, fields[SACCT_QOS]);
    runs->job.tres = (struct span){keep_text(&next, fields[SACCT_TRES]), fields[SACCT_TRES].length};
    runs->id = (struct span){runs->job.id, id.length};
}

/* A moment that differs between the runs of one job; empty if the row has none. */
static struct span run_moment(const struct span *fields)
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
    begin_job(runs, fields, id, line);
    runs->problem_line = fields_read_job(fields, layout, &runs->job, &runs->problem) ? 0 : line;
    struct span moment = run_moment(fields);
    bool has_run = runs->job.state < RUN_PENDING && !runs->job.never_started;
    runs->key = has_run && moment.length > 0 ? seen_key(id, moment, runs->job.elapsed_seconds) : 0;
}

/* Whether the id is the open run's with a step's name after it, or with that cut off. */
static bool is_step_of_open_run(const struct runs *runs, struct span id)
{
    size_t length = runs->id.length;
    return runs->is_open && id.length > length && memcmp(id.start, runs->id.start, length) == 0 &&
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

static bool has_step(struct span id)
{
    return memchr(id.start, '.', id.length) != NULL;
}

void runs_add_row(struct runs *runs, const struct layout *layout, const struct span *fields,
                  struct span id, uint64_t line)
{
    if (is_step_of_open_run(runs, id)) {
        if (runs->problem_line == 0 && !fields_read_step(fields, &runs->job, &runs->problem))
            runs->problem_line = line;
    } else if (has_step(id)) {
        reject_line(runs, line, "it is a step, and its job's row does not come before it");
    } else if (span_is_cut(id) && !memchr(id.start, '[', id.length)) {
        runs_flush(runs);
        reject_line(runs, line, "JobID is cut short; use sacct -P, or a wider column");
    } else {
        open_run(runs, layout, fields, id, line);
    }
}

void runs_free(struct runs *runs)
{
    seen_free(&runs->seen);
    free(runs->texts);
}
