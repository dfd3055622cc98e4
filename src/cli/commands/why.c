/* why: what keeps a job from starting, or what ended it. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/zone.h"
#include "cli/commands/optional.h"
#include "cli/paragraph.h"
#include "cli/session.h"
#include "query/why_ended.h"
#include "rules/visibility.h"
#include "source/resizes.h"

#define MARGIN "  "

/* A task that has not started is part of its array's one record. */
static bool record_includes(const char *id, const struct job *job)
{
    const size_t length = strcspn(id, "_");
    const char *label = job->label;
    if (strncmp(label, id, length) != 0 || (label[length] != '_' && label[length] != '+'))
        return false;
    uint64_t task = 0;
    return !id[length] || (text_to_count(id + length + 1, &task) && job_has_task(job, task));
}

/* NULL if it is not in the queue. */
static const struct job *find_job(const struct snapshot *snapshot, const char *id)
{
    const struct job *job = snapshot_find_job(snapshot, id);
    for (size_t i = 0; !job && i < snapshot->job_count; i++)
        if (record_includes(id, &snapshot->jobs[i]))
            job = &snapshot->jobs[i];
    return job;
}

/* `user` may be a text of the last snapshot, which this one replaces. */
static enum status read_for_user(struct session *session, const char *user,
                                 const struct priced_snapshot **priced, struct error *error)
{
    char *name = memory_copy_text(user);
    const struct read_request request = {.parts = PART_ALL & ~PART_USERS, .users = name};
    const enum status status = session_read(session, &request, priced, error);
    free(name);
    return status;
}

/* The first read finds whose job it is, so that the second need not fetch every user's row. */
static enum status read_job(struct session *session, const char *id,
                            const struct priced_snapshot **priced, const struct job **job,
                            struct error *error)
{
    const struct read_request request = {.parts = PART_JOBS | PART_POLICY | PART_VIEWER};
    enum status status = session_read(session, &request, priced, error);
    *job = status == STATUS_OK ? find_job((*priced)->snapshot, id) : NULL;
    if (!*job)
        return status;
    status = read_for_user(session, (*job)->user, priced, error);
    *job = status == STATUS_OK ? find_job((*priced)->snapshot, id) : NULL;
    return status;
}

static void print_explanation(const char *label_of_job, const char *user,
                              const struct explanation *explanation)
{
    text_print_line(stdout, "Job %s of %s %s.", label_of_job, user, explanation->headline);
    putchar('\n');
    size_t indent = 0;
    for (size_t i = 0; i < explanation->count; i++) {
        const size_t columns = text_width(explanation->lines[i].label) + (2 * strlen(MARGIN));
        indent = columns > indent ? columns : indent;
    }
    for (size_t i = 0; i < explanation->count; i++) {
        const struct explanation_line *line = &explanation->lines[i];
        char *label = memory_format(MARGIN "%s", line->label);
        if (line->is_command)
            paragraph_print_whole(label, indent, line->text);
        else
            paragraph_print(label, indent, line->text);
        free(label);
    }
}

static void put_value(struct json_writer *json, const char *key, const struct rate *rate,
                      struct ratio minutes)
{
    json_put_money(json, key, rate->currency,
                   rate_has_price(rate) ? rate_value(rate, minutes) : RATIO_NONE);
}

static void put_shortfall(struct json_writer *json, const struct shortfall *shortfall)
{
    if (!shortfall || shortfall->missing_minutes == UNLIMITED) {
        json_put_literal(json, "shortfall_minutes", "null");
        json_put_literal(json, "shortfall", "null");
        json_put_literal(json, "raise", "null");
        return;
    }
    json_put_count(json, "shortfall_minutes", shortfall->missing_minutes);
    const struct rate *rate = &shortfall->rate;
    const struct ratio missing = rate_value(rate, ratio_whole(shortfall->missing_minutes));
    json_put_money(json, "shortfall", rate->currency,
                   rate_has_price(rate) ? ratio_round(missing, rate->currency->decimals, ROUND_UP)
                                        : RATIO_NONE);
    json_put_text(json, "raise", shortfall_amount_text(shortfall).text);
}

static void put_limits(struct json_writer *json, const struct diagnosis *diagnosis)
{
    json_begin_array(json, "limits");
    for (size_t i = 0; i < diagnosis->shortfall_count; i++) {
        const struct shortfall *shortfall = &diagnosis->shortfalls[i];
        const struct counter *counter = &shortfall->limit.counter;
        const bool is_known = shortfall->limit.holder->usage == KNOWLEDGE_KNOWN;
        json_begin_object(json, NULL);
        json_put_text(json, "holder", shortfall->limit.holder->name);
        json_put_text(json, "tres", counter->tres);
        json_put_count(json, "limit_minutes", counter->limit_minutes);
        put_count_if(json, "used_minutes", is_known, counter->used_seconds / 60);
        put_count_if(json, "running_minutes", is_known, counter->running_seconds / 60);
        json_put_count(json, "job_count", shortfall->limit.job_count);
        put_shortfall(json, shortfall);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_diagnosis(struct json_writer *json, const struct diagnosis *diagnosis)
{
    static const char *const states[] = {
        [PHASE_PENDING] = "pending", [PHASE_RUNNING] = "running", [PHASE_SUSPENDED] = "suspended"};
    const struct job *job = &diagnosis->candidate;
    const struct job_cost *cost = &diagnosis->cost;
    const struct shortfall *limited_by =
        diagnosis->cause == CAUSE_BUDGET ? &diagnosis->shortfalls[0] : NULL;
    const bool will_be_killed = diagnosis->cause == CAUSE_NONE && diagnosis->shortfall_count;
    const uint64_t ends_in_seconds =
        diagnosis->shortfall_count ? (uint64_t)diagnosis->shortfalls[0].seconds_left : UNLIMITED;
    json_put_text(json, "job", job->label);
    json_put_text(json, "user", job->user);
    json_put_text(json, "account", job->account);
    json_put_text(json, "partition", job->partition);
    json_put_text(json, "state", states[job->phase]);
    json_put_text(json, "reason", job->phase == PHASE_PENDING ? job->reason : NULL);
    json_put_text(json, "cause", wait_cause_word(diagnosis->cause));
    json_put_text(json, "blocked_by", limited_by ? limited_by->limit.holder->name : NULL);
    json_put_text(json, "tres", limited_by ? limited_by->rate.tres : diagnosis->unseen_tres);
    put_shortfall(json, limited_by);
    put_finite(json, "max_time_minutes",
               diagnosis->cause == CAUSE_UNSEEN_BUDGET ? UNLIMITED : diagnosis->max_time_minutes);
    put_finite(json, "time_limit_minutes", job->time_limit_minutes);
    put_finite(json, "killed_in_seconds", will_be_killed ? ends_in_seconds : UNLIMITED);
    put_finite(json, "killed_after_seconds",
               diagnosis->would_be_killed ? ends_in_seconds : UNLIMITED);
    json_put_flag(json, "needs_time_min", diagnosis->needs_time_min);
    put_finite(json, "fitting_tasks", diagnosis->fitting_tasks);
    json_put_text(json, "free_qos", diagnosis->free_qos);
    json_put_flag(json, "sees_all_limits", diagnosis->sees_all);
    put_value(json, "per_hour", &cost->rate, cost->per_hour);
    put_value(json, "cost_so_far", &cost->rate, cost->so_far);
    put_value(json, "cost_at_most", &cost->rate, cost->at_most);
    json_put_flag(json, "cost_is_at_least", cost->is_at_least);
    put_limits(json, diagnosis);
}

/* Only warns if the database cannot be reached: the rest of the answer still holds. */
static void correct_for_resizes(struct session *session, const struct priced_snapshot *priced,
                                struct diagnosis *diagnosis)
{
    const struct job *job = diagnosis->job;
    struct source *source = NULL;
    struct buffer resizes = {0};
    struct error error;
    if (session_source(session, &source, &error) != STATUS_OK ||
        resizes_read(source, (struct job_range){job, 1}, &resizes, &error) != STATUS_OK)
        session_warn("its size before it was resized is unknown: %s", error.message);
    job_cost_correct(&diagnosis->cost, priced->snapshot, job,
                     resizes_find(buffer_text(&resizes), job, &diagnosis->arena));
    buffer_free(&resizes);
}

/* With every key that a job in the queue has, so that no script misses one. */
static void put_ended(struct json_writer *json, const struct ended_job *job,
                      const struct currency *currency)
{
    static const char *const null_keys[] = {
        "reason",        "blocked_by",       "shortfall_minutes", "shortfall",
        "raise",         "max_time_minutes", "killed_in_seconds", "killed_after_seconds",
        "fitting_tasks", "free_qos",         "per_hour"};
    const struct job_run *run = &job->last;
    const struct kill_verdict *verdict = &job->verdict;
    json_put_text(json, "job", run->label);
    json_put_text(json, "user", run->user);
    json_put_text(json, "account", run->account);
    json_put_text(json, "partition", run->partition);
    json_put_text(json, "state", "ended");
    json_put_text(json, "end_state", run->state);
    json_put_text(json, "end", date_time_text(run->end_time).text);
    json_put_count(json, "elapsed_seconds", (uint64_t)run->elapsed_seconds);
    put_count_if(json, "time_limit_minutes", run->time_limit_minutes > 0, run->time_limit_minutes);
    json_put_text(json, "killed_by_budget", budget_kill_word(verdict->kill));
    json_put_text(json, "killed_by", verdict->holder ? verdict->holder->name : NULL);
    json_put_text(json, "tres", verdict->tres);
    json_put_money(json, "cost", currency, job->totals.priced.cost);
    json_put_money(json, "refunded", currency, job->totals.priced.refunded);
    json_put_money(json, "cost_so_far", currency, job->totals.priced.cost);
    json_put_money(json, "cost_at_most", currency, job->totals.priced.cost);
    json_put_flag(json, "cost_is_at_least", false);
    json_put_text(json, "cause", wait_cause_word(CAUSE_NONE));
    json_put_flag(json, "needs_time_min", false);
    json_put_flag(json, "sees_all_limits", verdict->sees_all);
    for (size_t i = 0; i < COUNT_OF(null_keys); i++)
        json_put_text(json, null_keys[i], NULL);
    json_begin_array(json, "limits");
    json_end_array(json);
}

static void print_ended(struct session *session, const struct config *config, struct ended_job *job)
{
    struct json_writer *json = session_json(session);
    const struct zone_scope zone = zone_enter(config->timezone);
    if (json) {
        put_ended(json, job, &config->currency);
    } else {
        const struct explanation explanation = ended_job_explanation(job);
        print_explanation(job->last.label, job->last.user, &explanation);
    }
    zone_leave(zone);
}

static enum status explain_ended(struct session *session, const char *id,
                                 const struct priced_snapshot *priced, struct error *error)
{
    struct source *source = NULL;
    struct ended_job job = {0};
    if (session_source(session, &source, error) != STATUS_OK)
        return STATUS_FAILED;
    if (ended_job_read(source, id, &job, error) != STATUS_OK) {
        ended_job_free(&job);
        return fail(error, "job %s is not in the queue of %s%s, and %s; see sacct -j %s", id,
                    priced->snapshot->cluster.name,
                    visibility_hides_jobs(priced->snapshot) ? ", or PrivateData hides it" : "",
                    error->message, id);
    }
    const enum status status = read_for_user(session, job.last.user, &priced, error);
    if (status == STATUS_OK) {
        ended_job_judge(&job, source, priced);
        print_ended(session, priced->config, &job);
    }
    ended_job_free(&job);
    return status;
}

static enum status run_why(struct session *session, struct error *error)
{
    const char *id = session_operand(session, 0);
    if (*id < '0' || *id > '9' || id[strspn(id, "0123456789_+[]-,:%")])
        return fail_usage(error, "\"%s\" is not a job id as squeue shows it, such as 17 or 20_3",
                          id);
    const struct priced_snapshot *priced = NULL;
    const struct job *job = NULL;
    const enum status status = read_job(session, id, &priced, &job, error);
    if (status != STATUS_OK)
        return status;
    if (!job)
        return explain_ended(session, id, priced, error);

    struct diagnosis diagnosis = diagnosis_of(priced, job);
    correct_for_resizes(session, priced, &diagnosis);
    struct json_writer *json = session_json(session);
    if (json) {
        put_diagnosis(json, &diagnosis);
    } else {
        const struct explanation explanation = explanation_of(priced, &diagnosis, true);
        print_explanation(job->label, job->user, &explanation);
    }
    diagnosis_free(&diagnosis);
    return STATUS_OK;
}

const struct command command_why = {
    .name = "why",
    .operands = "JOBID",
    .summary = "say whether a budget holds or killed a job, and what would start it",
    .groups = FLAGS_JSON,
    .run = run_why,
};
