#include "cloud/job.h"

#include <strings.h>

#include "base/text.h"

static const char *const state_words[RUN_STATE_COUNT] = {
    [RUN_COMPLETED] = "COMPLETED",
    [RUN_FAILED] = "FAILED",
    [RUN_CANCELLED] = "CANCELLED",
    [RUN_TIMEOUT] = "TIMEOUT",
    [RUN_OUT_OF_MEMORY] = "OUT_OF_MEMORY",
    [RUN_NODE_FAIL] = "NODE_FAIL",
    [RUN_REQUEUED] = "REQUEUED",
    [RUN_PREEMPTED] = "PREEMPTED",
    [RUN_DEADLINE] = "DEADLINE",
    [RUN_BOOT_FAIL] = "BOOT_FAIL",
    [RUN_RESIZED] = "RESIZED",
    [RUN_REVOKED] = "REVOKED",
    [RUN_PENDING] = "PENDING",
    [RUN_RUNNING] = "RUNNING",
    [RUN_SUSPENDED] = "SUSPENDED",
};

const char *run_state_word(enum run_state state)
{
    return state_words[state];
}

bool run_state_parse(struct span text, enum run_state *state)
{
    enum {
        SHORTEST_DISTINCT = 3
    };
    struct span word = span_take(&text, ' ');
    bool is_cut = span_is_cut(word);
    size_t length = is_cut ? word.length - 1 : word.length;
    for (int known = 0; known < RUN_STATE_COUNT && length >= SHORTEST_DISTINCT; known++) {
        const char *known_word = state_words[known];
        if ((is_cut ? strlen(known_word) >= length : strlen(known_word) == length) &&
            strncasecmp(word.start, known_word, length) == 0) {
            *state = (enum run_state)known;
            return true;
        }
    }
    return false;
}

bool job_size_parse(struct span tres, struct job_size *size)
{
    uint64_t all_gpus = 0;
    uint64_t typed_gpus = 0;
    bool is_valid = !span_is_cut(tres);
    *size = (struct job_size){0};
    while (is_valid && tres.length > 0) {
        struct span value = span_take(&tres, ',');
        const struct span name = span_take(&value, '=');
        uint64_t count = 0;
        if (span_is(name, "cpu"))
            is_valid = span_to_count(value, &size->cpus);
        else if (span_is(name, "node"))
            is_valid = span_to_count(value, &size->nodes);
        else if (span_is(name, "mem"))
            is_valid = span_to_kb(value, KILO * KILO, &size->memory_kb);
        else if (span_is(name, "gres/gpu"))
            is_valid = span_to_count(value, &all_gpus);
        else if (span_starts_with(name, "gres/gpu:"))
            is_valid = span_to_count(value, &count) &&
                       !__builtin_add_overflow(typed_gpus, count, &typed_gpus);
        else
            is_valid = value.length > 0;
    }
    /* The untyped count, where the cluster tracks it, includes the typed ones. */
    size->gpus = larger(all_gpus, typed_gpus);
    return is_valid;
}

bool cloud_job_tres_count(const struct cloud_job *job, const char *tres, uint64_t *count)
{
    *count = 0;
    if (text_equal(tres, "cpu")) {
        *count = job->cpus;
        return true;
    }
    for (struct span rest = job->tres; rest.length > 0;) {
        struct span name = span_take(&rest, '=');
        struct span value = span_take(&rest, ',');
        if (!span_is(name, tres))
            continue;
        if (!text_equal(tres, "mem"))
            return span_to_count(value, count);
        bool is_valid = span_to_kb(value, KILO * KILO, count);
        *count /= KILO;
        return is_valid;
    }
    return job->tres.length > 0;
}

void job_sink_add_run(const struct job_sink *sink, const struct job_run *run)
{
    struct buffer tres = {0};
    tres_list_format(run->allocated, &tres);
    struct job_size size;
    bool has_size = job_size_parse(span_of(buffer_text(&tres)), &size);
    struct cloud_job job = {
        .id = run->label,
        .account = run->account,
        .user = run->user,
        .qos = run->qos,
        .tres = span_of(buffer_text(&tres)),
        .never_started =
            run->elapsed_seconds <= 0 && (run->start_time == 0 || run->allocated.count == 0),
        .elapsed_seconds = run->elapsed_seconds > 0 ? (uint64_t)run->elapsed_seconds : 0,
        .cpus = size.cpus,
        .gpus = size.gpus,
        .nodes = size.nodes,
        .measured = run->measured,
        .requested_kb = run->requested_mem_mb > 0 ? saturated_product(run->requested_mem_mb, KILO)
                                                  : size.memory_kb,
    };
    if (!run_state_parse(span_of(run->state), &job.state))
        sink->reject(sink->context, 0, job.id,
                     text_short("State \"%.20s\" is unknown", run->state).text);
    else if (!has_size)
        sink->reject(sink->context, 0, job.id, "its allocation cannot be read");
    else
        sink->job(sink->context, &job);
    buffer_free(&tres);
}
