/* why: what keeps a job from starting, or what ended it. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/zone.h"
#include "cli/commands/why/json.h"
#include "cli/paragraph.h"
#include "cli/session.h"
#include "query/why_ended.h"
#include "rules/visibility.h"
#include "source/resizes.h"

#define MARGIN "  "
#define MOST_NAMED_JOBS 20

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

static void print_ended(struct session *session, const struct config *config, struct ended_job *job)
{
    struct json_writer *json = session_json(session);
    const struct zone_scope zone = zone_enter(config->timezone);
    if (json) {
        why_json_put_ended(json, job, &config->currency);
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

static bool is_waiting_job_of_viewer(const struct snapshot *snapshot, const struct job *job)
{
    return job->phase == PHASE_PENDING && text_equal(job->user, snapshot->viewer.user);
}

static void put_waiting_jobs(struct json_writer *json, const struct priced_snapshot *priced)
{
    const struct snapshot *snapshot = priced->snapshot;
    json_put_text(json, "user", snapshot->viewer.user);
    json_begin_array(json, "jobs");
    for (size_t i = 0; i < snapshot->job_count; i++) {
        if (!is_waiting_job_of_viewer(snapshot, &snapshot->jobs[i]))
            continue;
        struct diagnosis diagnosis = diagnosis_of(priced, &snapshot->jobs[i]);
        json_begin_object(json, NULL);
        why_json_put_diagnosis(json, &diagnosis);
        json_end_object(json);
        diagnosis_free(&diagnosis);
    }
    json_end_array(json);
}

/* Jobs of one account with the same headline. Only the first is explained in full. */
struct job_group {
    struct diagnosis first;
    struct explanation explanation;
    struct buffer others;
    size_t other_count;
};

struct job_groups {
    struct job_group *items;
    size_t count;
};

static void add_to_group(struct job_groups *groups, const struct priced_snapshot *priced,
                         const struct job *job)
{
    struct diagnosis diagnosis = diagnosis_of(priced, job);
    const struct explanation explanation = explanation_of(priced, &diagnosis, true);
    for (size_t i = 0; i < groups->count; i++) {
        struct job_group *group = &groups->items[i];
        if (!text_equal(group->explanation.headline, explanation.headline) ||
            !text_equal(group->first.job->account, job->account))
            continue;
        if (group->other_count++ < MOST_NAMED_JOBS) {
            buffer_separate(&group->others, ", ");
            buffer_add_text(&group->others, job->label);
        }
        diagnosis_free(&diagnosis);
        return;
    }
    *APPEND(groups->items, groups->count) =
        (struct job_group){.first = diagnosis, .explanation = explanation};
}

static void print_group(struct job_group *group)
{
    print_explanation(group->first.job->label, group->first.job->user, &group->explanation);
    if (group->other_count > MOST_NAMED_JOBS)
        buffer_format(&group->others, " and %zu more", group->other_count - MOST_NAMED_JOBS);
    if (group->other_count == 0)
        return;
    static const char label[] = "For the same reason:";
    buffer_add_text(&group->others, "; budgettop why JOBID has the figures.");
    putchar('\n');
    paragraph_print(label, sizeof label, buffer_text(&group->others));
}

static void print_waiting_jobs(const struct priced_snapshot *priced)
{
    const struct snapshot *snapshot = priced->snapshot;
    struct job_groups groups = {0};
    for (size_t i = 0; i < snapshot->job_count; i++) {
        if (is_waiting_job_of_viewer(snapshot, &snapshot->jobs[i]))
            add_to_group(&groups, priced, &snapshot->jobs[i]);
    }
    if (groups.count == 0)
        text_print_line(stdout, "No job of %s is waiting on %s.", snapshot->viewer.user,
                        snapshot->cluster.name);
    for (size_t i = 0; i < groups.count; i++) {
        if (i > 0)
            putchar('\n');
        print_group(&groups.items[i]);
        diagnosis_free(&groups.items[i].first);
        buffer_free(&groups.items[i].others);
    }
    free(groups.items);
}

static enum status explain_waiting_jobs(struct session *session, struct error *error)
{
    const struct priced_snapshot *priced = NULL;
    enum status status =
        session_read(session, &(struct read_request){.parts = PART_VIEWER}, &priced, error);
    if (status == STATUS_OK && !*priced->snapshot->viewer.user)
        return fail(error, "%s does not tell who you are, so give a job id",
                    priced->snapshot->cluster.source);
    if (status == STATUS_OK)
        status = read_for_user(session, priced->snapshot->viewer.user, &priced, error);
    if (status != STATUS_OK)
        return status;
    if (session_json(session))
        put_waiting_jobs(session_json(session), priced);
    else
        print_waiting_jobs(priced);
    return STATUS_OK;
}

static enum status run_why(struct session *session, struct error *error)
{
    const char *id = session_operand(session, 0);
    if (!id)
        return explain_waiting_jobs(session, error);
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
        why_json_put_diagnosis(json, &diagnosis);
    } else {
        const struct explanation explanation = explanation_of(priced, &diagnosis, true);
        print_explanation(job->label, job->user, &explanation);
    }
    diagnosis_free(&diagnosis);
    return STATUS_OK;
}

const struct command command_why = {
    .name = "why",
    .operands = "[JOBID]",
    .summary = "say whether a budget holds or killed a job; by default your waiting jobs",
    .groups = FLAGS_JSON,
    .run = run_why,
};
