#include "ui/replay/tasks/judge.h"

#include <stdlib.h>

#include "ui/replay/tasks/checks.h"

struct judge {
    struct task_scene at_start; /* its `now` is its `start` */
};

static const condition_check checks[CONDITION_UNKNOWN] = {
    [CONDITION_NO_KILL] = check_no_kill,
    [CONDITION_NO_KILL_IN] = check_no_kill,
    [CONDITION_NO_OTHER_REFUND] = check_no_other_refund,
    [CONDITION_JOB_STARTS] = check_job_starts,
    [CONDITION_JOB_REFUNDED] = check_job_refunded,
    [CONDITION_GRANT_LIVE] = check_grant,
    [CONDITION_GRANT_ENDED] = check_grant,
    [CONDITION_GRANT_AMOUNT] = check_grant,
    [CONDITION_GRANT_ENDS] = check_grant,
    [CONDITION_CHARGE] = check_charge,
    [CONDITION_NO_FINDING] = check_no_finding,
    [CONDITION_GETS] = check_budget,
    [CONDITION_BUDGET] = check_budget,
    [CONDITION_LEFT] = check_budget,
};

static struct priced_snapshot *read_sandbox(struct source *sandbox, const struct config *config)
{
    struct snapshot *snapshot = NULL;
    struct error never;

    (void)source_read(sandbox, &(struct read_request){.parts = PART_ALL}, &snapshot, &never);

    struct priced_snapshot *priced = priced_snapshot_new(snapshot, config);

    snapshot_release(snapshot);
    return priced;
}

struct judge *judge_open(const struct lesson_task *task, struct source *sandbox,
                         const struct config *config)
{
    struct judge *judge = memory_new(1, sizeof *judge);
    /* First, so that the snapshot has the books. */
    struct journal *journal = journal_open(config, sandbox);
    struct priced_snapshot *start = read_sandbox(sandbox, config);

    judge->at_start = (struct task_scene){task, sandbox, journal, start, start};
    return judge;
}

void judge_close(struct judge *judge)
{
    if (!judge)
        return;
    priced_snapshot_free(judge->at_start.start);
    journal_close(judge->at_start.journal);
    free(judge);
}

enum status judge_check_demand(const struct judge *judge, struct demand *demand,
                               struct arena *arena, struct error *error)
{
    const struct task_scene *scene = &judge->at_start;
    struct condition *condition = &demand->condition;
    const enum truth truth = checks[condition->kind](scene, condition, error);
    const struct holder *holder = NULL;
    struct error no_holder;

    if (truth == TRUTH_UNKNOWN)
        return STATUS_FAILED;
    /* Only a finding that is there shows that its code is spelt right. */
    if (condition->kind == CONDITION_NO_FINDING && truth == TRUTH_TRUE)
        return fail(error, "doctor does not find '%s' at that moment",
                    condition->parts[CONDITION_FINDING]);
    if (demand->kind == DEMAND_GOAL && truth == TRUTH_TRUE)
        return fail(error, "the goal is met from the start; what must stay so is a rule");
    if (demand->kind == DEMAND_RULE && truth == TRUTH_FALSE)
        return fail(error, "the rule is broken from the start (%s); what must come about is a goal",
                    error->message);
    /* Anonymising would take another spelling for another name. */
    if (condition->parts[CONDITION_HOLDER][0] != '\0' &&
        snapshot_resolve_holder(scene->start->snapshot, condition->parts[CONDITION_HOLDER], &holder,
                                &no_holder) == STATUS_OK)
        condition->parts[CONDITION_HOLDER] = arena_text(arena, holder->name);
    return STATUS_OK;
}

static bool all_hold(const struct task_scene *scene, enum demand_kind kind, struct error *cause)
{
    for (size_t i = 0; i < scene->task->demand_count; i++) {
        const struct demand *demand = &scene->task->demands[i];

        if (demand->kind == kind &&
            checks[demand->condition.kind](scene, &demand->condition, cause) != TRUTH_TRUE)
            return false;
    }
    return true;
}

struct task_verdict judge_verdict(const struct judge *judge)
{
    struct task_scene scene = judge->at_start;
    struct task_verdict verdict = {TASK_DONE, {""}};

    scene.now = read_sandbox(scene.sandbox, scene.start->config);
    if (!all_hold(&scene, DEMAND_RULE, &verdict.cause))
        verdict.progress = TASK_GONE_WRONG;
    else if (!all_hold(&scene, DEMAND_GOAL, &verdict.cause))
        verdict.progress = TASK_NOT_YET;
    priced_snapshot_free(scene.now);
    return verdict;
}
