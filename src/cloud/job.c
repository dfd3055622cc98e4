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
    if (span_is(text, "COMPLETED")) {
        *state = RUN_COMPLETED;
        return true;
    }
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

bool cloud_job_set_tres(struct cloud_job *job, struct span tres, uint64_t *memory_kb)
{
    uint64_t all_gpus = 0;
    uint64_t typed_gpus = 0;
    bool is_valid = !span_is_cut(tres);
    job->tres = tres;
    while (is_valid && tres.length > 0) {
        struct span name = span_take(&tres, '=');
        struct span value = span_take(&tres, ',');
        uint64_t count = 0;
        if (span_is(name, "cpu")) {
            is_valid = span_to_count(value, &job->cpus);
        } else if (span_is(name, "node")) {
            is_valid = span_to_count(value, &job->nodes);
        } else if (span_is(name, "mem")) {
            is_valid = span_to_kb(value, KILO * KILO, memory_kb);
        } else if (span_is(name, "gres/gpu")) {
            is_valid = span_to_count(value, &all_gpus);
        } else if (span_starts_with(name, "gres/gpu:")) {
            is_valid = span_to_count(value, &count) &&
                       !__builtin_add_overflow(typed_gpus, count, &typed_gpus);
        } else {
            is_valid = value.length > 0;
        }
    }
    /* The untyped count, where the cluster tracks it, includes the typed ones. */
    job->gpus = all_gpus > typed_gpus ? all_gpus : typed_gpus;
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
    struct cloud_job job = {
        .id = run->label,
        .account = run->account,
        .user = run->user,
        .qos = run->qos,
        .never_started =
            run->elapsed_seconds <= 0 && (run->start_time == 0 || run->allocated.count == 0),
        .elapsed_seconds = run->elapsed_seconds > 0 ? (uint64_t)run->elapsed_seconds : 0,
        .measured_kb = run->largest_step_rss_kb,
    };
    struct buffer tres = {0};
    tres_list_format(run->allocated, &tres);
    if (!run_state_parse(span_of(run->state), &job.state)) {
        sink->reject(sink->context, 0, job.id,
                     text_short("State \"%.20s\" is unknown", run->state).text);
    } else if (!cloud_job_set_tres(&job, span_of(buffer_text(&tres)), &job.requested_kb)) {
        sink->reject(sink->context, 0, job.id, "its allocation cannot be read");
    } else {
        if (run->requested_mem_mb > 0 &&
            __builtin_mul_overflow(run->requested_mem_mb, KILO, &job.requested_kb))
            job.requested_kb = UINT64_MAX;
        sink->job(sink->context, &job);
    }
    buffer_free(&tres);
}
