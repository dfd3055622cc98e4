#include "change/shared_limit.h"

#include <stdlib.h>
#include <string.h>

#include "source/shared_qos.h"

#define MOST_JOBS_NAMED 10

/* What is found becomes two lines: the QOS that other clusters may use, and what may be killed
 * there. */
struct examination {
    const struct plan *plan;
    struct buffer shared;
    struct buffer kills;
};

static bool is_of_qos_limit(const struct plan *plan, const struct change *change)
{
    const struct holder *holder =
        change->kind == WRITE_LIMIT ? snapshot_find_holder(plan->snapshot, change->holder) : NULL;
    return holder && holder->key.kind == HOLDER_QOS;
}

/* Clearing a QOS's limit may kill too, as the accounts' limits then count again. */
static bool may_kill(const struct plan *plan, const struct change *change)
{
    return is_of_qos_limit(plan, change) &&
           (change->new_minutes < change->old_minutes || change->new_minutes == UNLIMITED);
}

static bool has_change(const struct plan *plan,
                       bool (*matches)(const struct plan *, const struct change *))
{
    for (size_t i = 0; i < plan->change_count; i++) {
        if (matches(plan, &plan->changes[i]))
            return true;
    }
    return false;
}

static struct effect effect_on(const struct plan *plan, const struct snapshot *other)
{
    struct limit_edit *edits = NULL;
    size_t count = 0;
    for (size_t i = 0; i < plan->change_count; i++) {
        const struct change *change = &plan->changes[i];
        const struct holder *holder = snapshot_find_holder(other, change->holder);
        if (holder && is_of_qos_limit(plan, change))
            *APPEND(edits, count) =
                (struct limit_edit){holder, change->rate.tres, change->new_minutes};
    }
    const struct effect effect = effect_of(other, edits, count);
    free(edits);
    return effect;
}

static void note_kills(void *context, const struct snapshot *other)
{
    struct examination *found = context;
    struct effect effect = effect_on(found->plan, other);
    size_t count = 0;
    while (count < effect.job_count && effect_kind_is_deadly(effect.jobs[count].kind))
        count++;
    if (effect_is_deadly(&effect)) {
        buffer_separate(&found->kills, ", and ");
        buffer_format(&found->kills, "job%s%s", text_plural(count),
                      count ? "" : " that you cannot see");
        for (size_t i = 0; i < count && i < MOST_JOBS_NAMED; i++)
            buffer_format(&found->kills, "%s %s", i ? "," : "", effect.jobs[i].job->label);
        if (count > MOST_JOBS_NAMED)
            buffer_format(&found->kills, " and %zu more", count - MOST_JOBS_NAMED);
        buffer_format(&found->kills, " on %s", other->cluster.name);
    }
    effect_free(&effect);
}

static void note_sharing(struct examination *found, const char *survey)
{
    const struct plan *plan = found->plan;
    bool risks_unread = false;
    for (size_t i = 0; i < plan->change_count; i++) {
        const struct change *change = &plan->changes[i];
        if (!is_of_qos_limit(plan, change))
            continue;
        const enum qos_sharing sharing =
            shared_qos_sharing(survey, snapshot_find_holder(plan->snapshot, change->holder));
        if (sharing == QOS_SHARED)
            buffer_list_once(&found->shared, change->holder);
        risks_unread = risks_unread || (sharing != QOS_NOT_SHARED && may_kill(plan, change));
    }
    char *unread = shared_qos_line(survey, SURVEY_UNREAD);
    /* nodecay takes only a QOS that is new, or known not to be shared. */
    if (risks_unread && *unread && plan->action != CHANGE_NODECAY) {
        buffer_separate(&found->kills, ", and ");
        buffer_format(&found->kills, "jobs on %s, which cannot be read", unread);
    }
    free(unread);
}

enum status shared_limit_examine(struct source *source, const struct plan *plan,
                                 struct buffer *found, struct error *error)
{
    struct examination examination = {.plan = plan};
    if (source->is_simulated || !has_change(plan, is_of_qos_limit))
        return STATUS_OK;
    const struct cluster_visitor visitor = {PLAN_PARTS, note_kills, &examination};
    struct buffer survey = {0};
    const enum status status =
        shared_qos_survey(source, has_change(plan, may_kill) ? &visitor : NULL, &survey, error);
    note_sharing(&examination, buffer_text(&survey));
    buffer_free(&survey);
    if (status == STATUS_OK)
        buffer_format(found, "%s\n%s", buffer_text(&examination.shared),
                      buffer_text(&examination.kills));
    buffer_free(&examination.shared);
    buffer_free(&examination.kills);
    return status;
}

static const char *kills_in(const char *found)
{
    const char *line_end = strchr(found, '\n');
    return line_end ? line_end + 1 : "";
}

void shared_limit_add_notes(struct plan *plan, const char *found)
{
    const int length = (int)strcspn(found, "\n");
    if (length > 0)
        plan_add_note(plan, LINE_WARNING,
                      "Other clusters use %.*s too. The limit changes for all of them, and each "
                      "counts alone, so it can be spent once on each.",
                      length, found);
    plan->may_kill_elsewhere = *kills_in(found);
    if (plan->may_kill_elsewhere)
        plan_add_note(plan, LINE_DANGER, "This may kill %s. That takes --allow-kill.",
                      kills_in(found));
}

static enum status refuse_kills(const char *found, const char *way_on, struct error *error)
{
    if (!*kills_in(found))
        return STATUS_OK;
    return fail(error, "refused: all clusters share a QOS's limit, so this may kill %s; %s",
                kills_in(found), way_on);
}

enum status shared_limit_refuse_kills(const char *found, struct error *error)
{
    return refuse_kills(found, "to go on, run it as a command with --allow-kill", error);
}

enum status shared_limit_check(struct source *source, const struct plan *plan, struct error *error)
{
    struct buffer answer = {0};
    enum status status = STATUS_OK;
    if (has_change(plan, may_kill))
        status = shared_limit_examine(source, plan, &answer, error);
    if (status == STATUS_OK)
        status = refuse_kills(buffer_text(&answer), "add --allow-kill to go on", error);
    buffer_free(&answer);
    return status;
}
