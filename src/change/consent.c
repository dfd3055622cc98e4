#include "change/consent.h"

#define JOBS_IN_MESSAGE 20

static bool kills_job(const struct effect *effect, uint32_t id)
{
    for (size_t i = 0; i < effect->job_count && effect_kind_is_deadly(effect->jobs[i].kind); i++) {
        if (effect->jobs[i].job->id == id)
            return true;
    }
    return false;
}

/* Adds the jobs that `effect` may kill and `named` (or NULL) does not. Returns their count. */
static size_t list_killed_jobs(const struct effect *effect, const struct effect *named, size_t most,
                               struct buffer *text)
{
    size_t count = 0;
    for (size_t i = 0; i < effect->job_count && effect_kind_is_deadly(effect->jobs[i].kind); i++) {
        const struct job *job = effect->jobs[i].job;
        if ((named && kills_job(named, job->id)) || ++count > most)
            continue;
        buffer_separate(text, ",");
        buffer_add_text(text, job->label);
    }
    if (count > most)
        buffer_format(text, " and %zu more", count - most);
    return count;
}

void consent_list_jobs(const struct plan *plan, struct buffer *text)
{
    list_killed_jobs(&plan->effect, NULL, SIZE_MAX, text);
}

enum status consent_check(const struct gate_order *order, struct error *error)
{
    const struct plan *plan = order->plan;
    if (plan_resets_usage(plan) && !order->allows_reset)
        return fail(error, "a reset of usage cannot be undone: confirm it with --confirm %s",
                    plan_name_to_type(plan));
    if (!effect_is_deadly(&plan->effect) || order->allows_kills)
        return STATUS_OK;
    struct buffer jobs = {0};
    size_t count = list_killed_jobs(&plan->effect, NULL, JOBS_IN_MESSAGE, &jobs);
    if (count > 0)
        error_format(error, "refused: this may kill job%s %s; add --allow-kill to go on",
                     text_plural(count), buffer_text(&jobs));
    else
        error_format(error,
                     "refused: this may kill jobs that you cannot see; add --allow-kill to go on");
    buffer_free(&jobs);
    return STATUS_FAILED;
}

enum status consent_check_still_covers(const struct plan *plan, const struct snapshot *fresh,
                                       struct error *error)
{
    struct effect now = plan_effect_on(plan, fresh);
    struct buffer jobs = {0};
    size_t count = list_killed_jobs(&now, &plan->effect, JOBS_IN_MESSAGE, &jobs);
    enum status status = STATUS_OK;
    if (count > 0)
        status =
            fail(error,
                 "by now this may kill job%s %s, which the plan did not name; make the plan again",
                 text_plural(count), buffer_text(&jobs));
    else if (now.may_kill_hidden && !plan->effect.may_kill_hidden)
        status = fail(error, "the running jobs can no longer be seen");
    buffer_free(&jobs);
    effect_free(&now);
    return status;
}
