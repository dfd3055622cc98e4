/* Doctor's checks of the budgets that nodecay put in a QOS: each way round them. */
#include "query/doctor/checks.h"
#include "rules/access.h"
#include "rules/qos_budget.h"
#include "source/shared_qos.h"

struct kept_check {
    struct qos_budget budget;
    struct findings *findings;
    struct arena *arena;
};

static void report(const struct kept_check *check, const char *code, const char *text,
                   const char *effect, const char *command)
{
    findings_add(check->findings,
                 (struct finding){SEVERITY_WARNING, code, check->budget.account->name, text, effect,
                                  command, ""});
}

static const char *rerun_command(const struct kept_check *check)
{
    return arena_format(check->arena, "budgettop nodecay %s",
                        text_shell_word(check->arena, check->budget.account->name));
}

/* Each of the two names only the first such row: one command mends them all. */
static void check_lists(const struct kept_check *check)
{
    const struct qos_budget *budget = &check->budget;
    const struct snapshot *snapshot = budget->snapshot;
    struct buffer others = {0};
    bool has_other_default = false;
    for (const struct holder *row = budget->account;
         row < snapshot->holders + budget->account->subtree_end; row++) {
        if (!qos_budget_covers(budget, row) || !*row->settings.allowed_qos)
            continue;
        if (others.length == 0) {
            qos_budget_add_others(budget, row, false, &others);
            if (others.length > 0)
                report(check, "nodecay-other-qos",
                       arena_format(check->arena, "%s may use QOS %s as well as %s", row->name,
                                    buffer_text(&others), budget->qos->key.qos),
                       "a job that asks for it is neither charged to the budget nor stopped by it",
                       rerun_command(check));
        }
        const char *usual = access_usual_qos(snapshot, row);
        if (has_other_default || text_equal(usual, budget->qos->key.qos))
            continue;
        has_other_default = true;
        report(check, "nodecay-other-default",
               arena_format(check->arena, "the default QOS of %s is %s, not %s", row->name, usual,
                            budget->qos->key.qos),
               "a job that names no QOS misses the budget, or is refused", rerun_command(check));
    }
    buffer_free(&others);
}

static void check_pending_jobs(const struct kept_check *check)
{
    const struct snapshot *snapshot = check->budget.snapshot;
    for (size_t i = 0; i < snapshot->job_count; i++) {
        const struct job *job = &snapshot->jobs[i];
        if (!qos_budget_strands(&check->budget, job))
            continue;
        report(check, "nodecay-pending-job",
               arena_format(check->arena, "job %s waits in QOS %s", job->label, job->qos),
               "it will start outside the budget, or never", rerun_command(check));
        return;
    }
}

static void check_other_spenders(const struct kept_check *check)
{
    const struct qos_budget *budget = &check->budget;
    struct arena *arena = check->arena;
    const struct holder *outsider = qos_budget_outsider(budget);
    const struct partition *partition = qos_budget_own_partition(budget);
    if (outsider) {
        const char *account = text_shell_word(arena, outsider->key.account);
        const char *row = outsider->key.kind == HOLDER_USER
                              ? arena_format(arena, "user where name=%s account=%s",
                                             text_shell_word(arena, outsider->key.user), account)
                              : arena_format(arena, "account where name=%s", account);
        report(check, "nodecay-other-account",
               arena_format(arena, "%s may use %s too", outsider->name, budget->qos->name),
               "its jobs can spend this budget",
               arena_format(arena, "sacctmgr modify %s cluster=%s set QOS-=%s", row,
                            text_shell_word(arena, budget->snapshot->cluster.name),
                            text_shell_word(arena, budget->qos->key.qos)));
    }
    if (partition)
        findings_add(
            check->findings,
            (struct finding){
                SEVERITY_WARNING, "nodecay-own-partition", budget->account->name,
                arena_format(arena, "%s is the QOS of partition %s", budget->qos->name,
                             partition->name),
                "every job there spends this budget",
                arena_format(arena, "PartitionName=%s QOS=normal  # or any other", partition->name),
                "slurm.conf"});
}

static void check_qos_settings(const struct kept_check *check)
{
    const struct holder *qos = check->budget.qos;
    struct arena *arena = check->arena;
    const struct partition *masking = qos_budget_masking_partition(&check->budget);
    if (!qos->no_decay)
        report(check, "nodecay-flag",
               arena_format(arena, "%s has lost the flag NoDecay", qos->name),
               "where usage decays, the budget refills by itself", rerun_command(check));
    if (masking && !qos->over_partition_qos)
        report(check, "nodecay-partition-qos",
               arena_format(arena,
                            "QOS %s of partition %s has a %s limit, and %s lacks OverPartQOS",
                            masking->qos, masking->name, check->budget.tres, qos->name),
               "jobs in that partition run on a spent budget", rerun_command(check));
    if (qos->usage_factor != 1)
        report(check, "nodecay-usage-factor",
               arena_format(arena, "%s has UsageFactor %g", qos->name, qos->usage_factor),
               "jobs are not charged the account's price",
               arena_format(arena, "sacctmgr modify qos name=%s set UsageFactor=1",
                            text_shell_word(arena, qos->key.qos)));
}

static void check_shared(const struct kept_check *check, const char *shared)
{
    const struct holder *qos = check->budget.qos;
    if (shared_qos_sharing(shared, qos) == QOS_SHARED)
        report(check, "nodecay-shared",
               arena_format(check->arena, "%s is in use on another cluster", qos->name),
               "each cluster can spend all of its limit, so grants on it are refused",
               arena_format(check->arena,
                            "sacctmgr show assoc where qos=%s format=Cluster,Account,User",
                            text_shell_word(check->arena, qos->key.qos)));
}

static void check_account(struct kept_check *check, const struct config *config, const char *shared)
{
    struct qos_budget *budget = &check->budget;
    const char *kept_in = holder_book(budget->account)->kept_in;
    budget->qos = snapshot_find_holder(budget->snapshot, kept_in);
    /* With a limit of its own again, the account has gone back on purpose. */
    if (!budget->qos &&
        holder_counter(budget->account, config_rate(config, budget->snapshot, budget->account).tres)
                .limit_minutes != UNLIMITED)
        return;
    if (!budget->qos) {
        findings_add(
            check->findings,
            (struct finding){
                SEVERITY_ERROR, "nodecay-qos-deleted", budget->account->name,
                arena_format(check->arena, "its budget was in %s, which has been deleted", kept_in),
                "the limit and the usage are gone; after this command, set the budget again",
                rerun_command(check), ""});
        return;
    }
    budget->tres = config_rate(config, budget->snapshot, budget->qos).tres;
    check_lists(check);
    check_pending_jobs(check);
    check_other_spenders(check);
    check_qos_settings(check);
    check_shared(check, shared);
}

static bool is_kept(const struct holder *holder)
{
    return holder_book(holder) && *holder_book(holder)->kept_in;
}

void doctor_check_nodecay(struct source *source, const struct snapshot *snapshot,
                          const struct config *config, struct findings *findings)
{
    size_t first = 0;
    while (first < snapshot->holder_count && !is_kept(&snapshot->holders[first]))
        first++;
    if (first == snapshot->holder_count)
        return;
    /* A database that does not answer has a finding of its own. */
    struct buffer shared = {0};
    struct error ignored;
    shared_qos_survey(source, NULL, &shared, &ignored);
    for (size_t i = first; i < snapshot->holder_count; i++) {
        struct kept_check check = {
            {snapshot, &snapshot->holders[i], NULL, ""}, findings, &findings->arena};
        if (is_kept(check.budget.account))
            check_account(&check, config, buffer_text(&shared));
    }
    buffer_free(&shared);
    if (snapshot->policy.is_known && snapshot->policy.allows_any_qos)
        findings_add(
            findings,
            (struct finding){SEVERITY_ERROR, "nodecay-not-enforced", "",
                             "budgets are kept in QOS, but AccountingStorageEnforce lacks qos",
                             "with --qos, any job can leave its budget or spend another's",
                             "AccountingStorageEnforce=associations,limits,qos  # keep any others",
                             "slurm.conf"});
}
