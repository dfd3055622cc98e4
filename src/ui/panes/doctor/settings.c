#include "ui/panes/doctor/settings.h"

#include "base/clock.h"
#include "rules/usage.h"
#include "ui/widgets/widgets.h"

#define LABEL_COLUMNS 14
#define ROWS_WORTH_KEYS 36

struct sheet {
    struct canvas *canvas;
    struct rect area;
    bool names_keys; /* of slurm.conf, which only those who run the cluster can change */
};

static void draw_setting(struct sheet *sheet, const char *label, const char *meaning,
                         const char *key)
{
    widget_field(sheet->canvas, &sheet->area, LABEL_COLUMNS, label, STYLE_NORMAL, meaning);
    if (sheet->names_keys)
        widget_field(sheet->canvas, &sheet->area, LABEL_COLUMNS, "", STYLE_DIM, key);
}

static const char *limit_meaning(const struct policy *policy)
{
    switch (policy_enforcement(policy)) {
    case ENFORCEMENT_HOLDS:
        return "A job starts only if all its time can be paid for, and then is never killed.";
    case ENFORCEMENT_KILLS:
        return "A job starts while anything is left, and is killed when nothing is.";
    default:
        return "Nothing happens, and no usage is counted against it.";
    }
}

static struct short_text decay_meaning(const struct policy *policy)
{
    if (!policy->decay_half_life_seconds)
        return text_short("None: what is spent stays spent.");
    return text_short("Half of what is spent comes back every %s.",
                      duration_brief_text(policy->decay_half_life_seconds).text);
}

static struct short_text reset_meaning(const struct policy *policy, int64_t now)
{
    int64_t starts = 0;
    int64_t ends = 0;
    if (policy_reset_window(policy, now, &starts, &ends))
        return text_short("All usage goes back to zero on %s.", date_brief_text(ends, now).text);
    return text_short(policy->reset_period == RESET_NOW
                          ? "All usage goes back to zero at every restart or reconfigure."
                          : "None.");
}

static const char *privacy_meaning(const struct policy *policy)
{
    static const char *const meanings[2][2] = {
        {"Everyone sees all usage and all jobs.", "Users see all usage, but only their own jobs."},
        {"Users see all jobs, but only their own usage.",
         "Users see only their own usage and jobs."}};
    return meanings[policy->private_usage][policy->private_jobs];
}

static void draw_policy(struct sheet *sheet, const struct snapshot *snapshot)
{
    static const char *const formulas[] = {
        [FORMULA_SUM] = "The sum of all that a job holds.",
        [FORMULA_MAX_TRES] = "The dearest of a job's CPUs, memory and GPUs.",
        [FORMULA_MAX_TRES_GRES] = "The dearer of a job's CPUs and memory, and its GPUs on top."};
    const struct policy *policy = &snapshot->policy;
    draw_setting(sheet, "At the limit", limit_meaning(policy),
                 "AccountingStorageEnforce, PriorityType");
    draw_setting(sheet, "Counted",
                 text_short("Every %s, and when a job ends.",
                            duration_brief_text(usage_calc_period_seconds(snapshot)).text)
                     .text,
                 "PriorityCalcPeriod");
    draw_setting(sheet, "Decay", decay_meaning(policy).text, "PriorityDecayHalfLife");
    draw_setting(sheet, "Reset", reset_meaning(policy, snapshot->cluster.taken_at).text,
                 "PriorityUsageResetPeriod");
    draw_setting(sheet, "Billing", formulas[policy->formula], "PriorityFlags");
    draw_setting(sheet, "Privacy", privacy_meaning(policy), "PrivateData");
}

static void draw_fact(struct sheet *sheet, const char *label, const char *text)
{
    if (*text)
        widget_field(sheet->canvas, &sheet->area, LABEL_COLUMNS, label, STYLE_NORMAL, text);
}

static struct short_text count_text(const struct snapshot *snapshot, enum holder_kind kind)
{
    size_t count = 0;
    size_t limited = 0;
    size_t unseen = 0;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        if (holder->key.kind != kind)
            continue;
        count++;
        limited += holder_has_limit(budget_holder_of(snapshot, holder));
        unseen += holder->limits != KNOWLEDGE_KNOWN;
    }
    if (unseen > 0)
        return text_short("%s; the limits of %s cannot be seen", text_grouped(count).text,
                          text_grouped(unseen).text);
    return text_short("%s, %s with a limit", text_grouped(count).text, text_grouped(limited).text);
}

static void draw_facts(struct sheet *sheet, const struct console *console)
{
    const struct priced_snapshot *priced = console_priced_snapshot(console);
    const struct snapshot *snapshot = priced->snapshot;
    const struct rate rate = config_rate(priced->config, snapshot, NULL);
    draw_fact(sheet, "Slurm", snapshot->cluster.release);
    draw_fact(sheet, "Through", snapshot->cluster.source);
    draw_fact(sheet, "Usual price", rate_price_text(&rate).text);
    draw_fact(sheet, "Accounts", count_text(snapshot, HOLDER_ACCOUNT).text);
    if (snapshot->cluster.parts & PART_USERS)
        draw_fact(sheet, "Members", count_text(snapshot, HOLDER_USER).text);
    draw_fact(sheet, "QOS", count_text(snapshot, HOLDER_QOS).text);
}

void doctor_settings_draw(const struct console *console, struct canvas *canvas, struct rect area)
{
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    struct sheet sheet = {canvas, widget_box(canvas, area, "How budgets work on this cluster"),
                          !visibility_may_be_limited(snapshot) && area.height >= ROWS_WORTH_KEYS};
    if (snapshot->policy.is_known)
        draw_policy(&sheet, snapshot);
    else
        widget_paragraph(canvas, &sheet.area, STYLE_DIM, "This source does not say.");
    rect_take_top(&area, sheet.area.y - area.y + 1);
    sheet.area = widget_box(canvas, area, "What you can see");
    draw_facts(&sheet, console);
}
