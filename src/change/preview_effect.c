#include "change/preview_effect.h"

#include "base/clock.h"
#include "rules/enforcement/time_to_limit.h"
#include "rules/usage.h"

static const char *when_text(struct page *page, const struct job_effect *effect)
{
    if (effect->holder->usage != KNOWLEDGE_KNOWN)
        return page_text(page, "usage %s", knowledge_word(effect->holder->usage));
    bool is_suspended = effect->job->phase == PHASE_SUSPENDED;
    if (effect->seconds_left == 0)
        return is_suspended ? "once it resumes" : "at any moment";
    return page_text(page, "in about %s%s", duration_brief_text(effect->seconds_left).text,
                     is_suspended ? ", if resumed" : "");
}

/* The adjective for the started jobs that have this outcome. */
static const char *phase_text(const struct effect *effect, enum effect_kind outcome)
{
    size_t suspended = 0;
    for (size_t i = 0; i < effect->job_count; i++)
        suspended +=
            effect->jobs[i].kind == outcome && effect->jobs[i].job->phase == PHASE_SUSPENDED;
    if (suspended == 0)
        return "running";
    return suspended == effect_count(effect, outcome) ? "suspended" : "started";
}

static void add_job_table(struct page *page, const struct plan *plan, enum effect_kind outcome)
{
    for (size_t i = 0; i < plan->effect.job_count; i++) {
        const struct job_effect *effect = &plan->effect.jobs[i];
        if (effect->kind != outcome)
            continue;
        const struct job *job = effect->job;
        uint64_t cpus = tres_list_count(job->tres, "cpu");
        bool is_changed_budget =
            plan->change_count == 1 && text_equal(effect->holder->name, plan->changes[0].holder);
        const char *cause = is_changed_budget ? "" : page_text(page, "by %s", effect->holder->name);
        if (effect->dies_with)
            cause = page_text(page, "with %s", effect->dies_with->label);
        page_row(page, outcome == EFFECT_KILLED ? LINE_DANGER : LINE_WARNING,
                 CELLS(page_text(page, "  %s", job->label), job->user,
                       page_text(page, "%s CPU%s", text_grouped(cpus).text, cpus == 1 ? " " : "s"),
                       page_text(page, "%s", duration_text(job->elapsed_seconds).text),
                       outcome == EFFECT_KILLED ? cause : when_text(page, effect),
                       outcome == EFFECT_KILLED ? NULL : cause));
    }
    page_end_table(page, (struct table_shape){.left_cells = 2});
}

static void add_why_no_budget_is_safe(struct page *page, const struct plan *plan)
{
    for (size_t i = 0; effect_is_deadly(&plan->effect) && i < plan->effect.job_count; i++) {
        const struct job *job = plan->effect.jobs[i].job;
        if (job->phase == PHASE_PENDING ||
            time_to_limit_job_seconds(plan->snapshot, job) != NEVER_ENDS)
            continue;
        const char *why = job->time_limit_minutes == UNLIMITED ? "has no time limit"
                          : job->phase == PHASE_SUSPENDED
                              ? "is charged for as long as it is suspended"
                              : "may run on without end, by OverTimeLimit";
        page_line(page, LINE_PLAIN,
                  page_text(page, "No budget is sure to be enough: %s %s.", job->label, why));
        return;
    }
}

static bool is_any_killed_by_other_budget(const struct plan *plan)
{
    for (size_t i = 0; i < plan->effect.job_count; i++)
        if (plan->effect.jobs[i].kind == EFFECT_KILLED &&
            !text_equal(plan->effect.jobs[i].holder->name, plan->changes[0].holder))
            return true;
    return false;
}

static void add_safe_budget(struct page *page, const struct plan *plan, bool offers_tab)
{
    struct short_text amount;
    if (!plan_safe_amount(plan, &amount)) {
        add_why_no_budget_is_safe(page, plan);
        return;
    }
    const struct rate *rate = &plan->changes[0].rate;
    struct ratio budget = RATIO_NONE;
    struct short_text shown = ratio_parse(amount.text, &budget) ? rate_text(rate, budget) : amount;
    const char *whose = is_any_killed_by_other_budget(plan)
                            ? page_text(page, " of %s", plan->changes[0].holder)
                            : "";
    page_line(page, LINE_PLAIN,
              page_text(page, "Lowest budget%s that lets them finish: %s%s", whose, shown.text,
                        offers_tab ? " (Tab takes it)" : ""));
    if (!plan->snapshot->policy.is_known)
        page_line(page, LINE_DIM,
                  "It leaves out slurm.conf's OverTimeLimit, which is unknown here.");
}

void preview_add_killed_jobs(struct page *page, const struct plan *plan, bool offers_tab)
{
    size_t killed = effect_count(&plan->effect, EFFECT_KILLED);
    size_t at_risk = effect_count(&plan->effect, EFFECT_AT_RISK);
    if (killed > 0) {
        page_line(page, LINE_DANGER,
                  page_text(page,
                            "Slurm will kill %zu running job%s within 30 s. Undo cannot bring %s "
                            "back.",
                            killed, text_plural(killed), killed == 1 ? "it" : "them"));
        add_job_table(page, plan, EFFECT_KILLED);
    }
    if (at_risk > 0) {
        page_line(page, LINE_DANGER,
                  page_text(page, "%zu %s job%s at risk: %s.", at_risk,
                            phase_text(&plan->effect, EFFECT_AT_RISK),
                            at_risk == 1 ? " is" : "s are",
                            plan->snapshot->policy.is_known
                                ? "Slurm kills jobs when their budget runs out"
                                : "this cluster may kill jobs when their budget runs out"));
        add_job_table(page, plan, EFFECT_AT_RISK);
    }
    if (plan->effect.may_kill_hidden)
        page_line(page, LINE_DANGER, "This may kill running jobs that you cannot see.");
    add_safe_budget(page, plan, offers_tab);
}

/* "17", "20_[1-9] (4 tasks can start)". */
static void add_label(struct buffer *labels, const struct job_effect *effect)
{
    const uint64_t fewest = effect->fewest_tasks;
    const uint64_t most = effect->most_tasks;
    const uint64_t all = job_tasks(effect->job).count;
    buffer_separate(labels, ", ");
    buffer_add_text(labels, effect->job->label);
    if (all == 1 || most == 0 || fewest == all)
        return;
    buffer_add_text(labels, " (");
    if (fewest == most)
        buffer_format(labels, "%s task%s", text_grouped(most).text, text_plural(most));
    else if (fewest == 0 && most < all)
        buffer_format(labels, "up to %s task%s", text_grouped(most).text, text_plural(most));
    else if (fewest == 0)
        buffer_add_text(labels, "some tasks");
    else
        buffer_format(labels, "%s or more tasks", text_grouped(fewest).text);
    buffer_add_text(labels, " can start)");
}

/* "2 pending jobs will be held: 17, 18". */
static void add_job_list(struct page *page, const struct plan *plan, enum effect_kind outcome,
                         enum line_style style, const char *consequence)
{
    size_t count = effect_count(&plan->effect, outcome);
    if (count == 0)
        return;
    struct buffer labels = {0};
    for (size_t i = 0; i < plan->effect.job_count; i++) {
        if (plan->effect.jobs[i].kind == outcome)
            add_label(&labels, &plan->effect.jobs[i]);
    }
    page_line(page, style,
              page_text(page, "%zu %s job%s %s: %s", count,
                        outcome < EFFECT_HELD ? phase_text(&plan->effect, outcome) : "pending",
                        text_plural(count), consequence, buffer_text(&labels)));
    buffer_free(&labels);
}

static void add_warning_on_released(struct page *page, const struct plan *plan)
{
    struct buffer unfinished = {0};
    struct buffer overrunning = {0};
    for (size_t i = 0; i < plan->effect.job_count; i++) {
        const struct job_effect *effect = &plan->effect.jobs[i];
        if (!effect->may_not_finish && !effect->needs_time_min)
            continue;
        struct buffer *labels = effect->may_not_finish ? &unfinished : &overrunning;
        buffer_separate(labels, ", ");
        buffer_add_text(labels, effect->job->label);
    }
    if (unfinished.length > 0)
        page_line(page, LINE_WARNING,
                  page_text(page, "Once started, may be killed part-way as the budget ends: %s",
                            buffer_text(&unfinished)));
    if (overrunning.length > 0)
        page_line(page, LINE_WARNING,
                  page_text(page, "Let in by --time-min, and may then run over the budget: %s",
                            buffer_text(&overrunning)));
    buffer_free(&unfinished);
    buffer_free(&overrunning);
}

static void add_cut_short(struct page *page, const struct plan *plan)
{
    int64_t soonest = INT64_MAX;
    for (size_t i = 0; i < plan->effect.job_count; i++) {
        const struct job_effect *effect = &plan->effect.jobs[i];
        if (effect->kind == EFFECT_CUT_SHORT && effect->seconds_left < soonest)
            soonest = effect->seconds_left;
    }
    if (soonest == INT64_MAX)
        return;
    const char *consequence =
        soonest == 0
            ? "may still be killed at any moment, as the budget stays spent"
            : page_text(page, "will be killed if still running when the budget ends, in about %s",
                        duration_brief_text(soonest).text);
    add_job_list(page, plan, EFFECT_CUT_SHORT, LINE_WARNING, consequence);
}

static void add_enforcement_note(struct page *page, const struct plan *plan)
{
    enum enforcement enforcement = policy_enforcement(&plan->snapshot->policy);
    if (plan->may_kill_elsewhere)
        return;
    if (enforcement == ENFORCEMENT_NOT_COUNTED)
        page_line(
            page, LINE_WARNING,
            "This cluster counts no usage, so no budget is ever spent: see budgettop doctor.");
    else if (enforcement == ENFORCEMENT_HOLDS)
        page_line(page, LINE_GOOD, "No running job is killed: this cluster only holds new ones.");
    else if (!effect_is_deadly(&plan->effect) &&
             effect_count(&plan->effect, EFFECT_CUT_SHORT) == 0 &&
             effect_count(&plan->effect, EFFECT_CROWDED_OUT) == 0)
        page_line(page, LINE_GOOD, "No running job is killed.");
}

/* Decay takes usage off the counter, so a limit caps the pace of spending and not its total. */
static void add_decay_warning(struct page *page, const struct plan *plan)
{
    const struct policy *policy = &plan->snapshot->policy;
    const enum enforcement enforcement = policy_enforcement(policy);
    if (enforcement == ENFORCEMENT_UNKNOWN || enforcement == ENFORCEMENT_NOT_COUNTED)
        return;
    for (size_t i = 0; i < plan->change_count; i++) {
        const struct change *change = &plan->changes[i];
        const struct holder *holder = snapshot_find_holder(plan->snapshot, change->holder);
        if (change->kind != WRITE_LIMIT || change->new_minutes == UNLIMITED ||
            change->new_minutes == 0 || !holder)
            continue;
        const int64_t half_life_seconds =
            usage_half_life_seconds(policy, holder, change->rate.tres);
        if (half_life_seconds <= 0)
            continue;
        page_line(page, LINE_WARNING,
                  page_text(page, "%s will refill: usage decays here, by half every %s.",
                            plan->change_count == 1 ? "This budget" : "Budgets",
                            duration_brief_text(half_life_seconds).text));
        return;
    }
}

void preview_add_other_effects(struct page *page, const struct plan *plan)
{
    if (plan->action == CHANGE_CLOSE)
        return;
    add_enforcement_note(page, plan);
    add_cut_short(page, plan);
    add_job_list(page, plan, EFFECT_CROWDED_OUT, LINE_WARNING,
                 "may be killed if waiting jobs start and spend the same budget");
    add_job_list(page, plan, EFFECT_HELD, LINE_WARNING, "will be held");
    add_job_list(page, plan, EFFECT_MAY_BE_HELD, LINE_WARNING, "may be held, as Slurm chooses");
    add_job_list(page, plan, EFFECT_RELEASED, LINE_GOOD, "will be released");
    add_job_list(page, plan, EFFECT_MAY_BE_RELEASED, LINE_PLAIN,
                 "may be released, as Slurm chooses");
    add_warning_on_released(page, plan);
    add_decay_warning(page, plan);
    for (size_t i = 0; i < plan->effect.overcommitment_count && plan->action != CHANGE_SYNC; i++) {
        const struct overcommitment *over = &plan->effect.overcommitments[i];
        struct rate rate =
            config_rate_of_tres(plan->config, plan->snapshot, over->parent, over->tres);
        const uint64_t excess_minutes = over->children_minutes - over->parent_minutes;
        page_line(page, LINE_WARNING,
                  books_are_in_use_within(plan->snapshot, over->parent) || plan->title
                      ? page_text(page, "The budgets under %s promise %s more than it has.",
                                  over->parent->name,
                                  change_budget_text(&rate, excess_minutes).text)
                      : page_text(page, "The budgets under %s add up to %s, more than its own %s.",
                                  over->parent->name,
                                  change_budget_text(&rate, over->children_minutes).text,
                                  change_budget_text(&rate, over->parent_minutes).text));
    }
}
