#include "change/drift.h"

#include <sys/stat.h>

#include "cluster/setting.h"
#include "config/clusters.h"
#include "rules/usage.h"

static bool adds_qos(const struct plan *plan, const char *name)
{
    for (size_t i = 0; plan->action == CHANGE_NODECAY && i < plan->change_count; i++) {
        const struct change *change = &plan->changes[i];
        if (text_equal(change->setting, SETTING_NAME) && text_equal(change->holder, name))
            return true;
    }
    return false;
}

static bool is_same_row(const struct holder *before, const struct holder *now)
{
    return now && now->key.kind == before->key.kind &&
           (!before->id || !now->id || before->id == now->id);
}

/* A parent that is hidden in either snapshot does not count as a move. */
static enum status check_parents(const struct plan *plan, const struct snapshot *fresh,
                                 const struct holder *before, const struct holder *now,
                                 struct error *error)
{
    for (;;) {
        const struct holder *old_parent = snapshot_parent(plan->snapshot, before);
        const struct holder *new_parent = snapshot_parent(fresh, now);
        if (!old_parent || !new_parent)
            return STATUS_OK;
        if (!text_equal(old_parent->name, new_parent->name))
            return fail(error, "%s has been moved from under %s to under %s", now->name,
                        old_parent->name, new_parent->name);
        before = old_parent;
        now = new_parent;
    }
}

static enum status check_rates(const struct plan *plan, const struct config *config,
                               const struct snapshot *fresh, struct error *error)
{
    for (size_t i = 0; i < plan->change_count; i++) {
        const struct change *change = &plan->changes[i];
        if (change->kind != WRITE_LIMIT)
            continue;
        const struct holder *holder = snapshot_find_holder(fresh, change->holder);
        /* The QOS takes the account's rate, which is checked with the account's own limit. */
        if (!holder || (plan->action == CHANGE_NODECAY && holder->key.kind == HOLDER_QOS))
            continue;
        struct rate now = config_rate_of_tres(config, fresh, holder, change->rate.tres);
        if (!rate_equal(&now, &change->rate) ||
            (rate_has_price(&now) && !text_equal(now.currency->code, change->rate.currency->code)))
            return fail(error, "the rate of %s has changed from %s to %s", change->holder,
                        rate_price_text(&change->rate).text, rate_price_text(&now).text);
    }
    return STATUS_OK;
}

enum status drift_check_rows_and_rates(const struct plan *plan, const struct snapshot *fresh,
                                       struct error *error)
{
    for (size_t i = 0; i < plan->change_count; i++) {
        const char *name = plan->changes[i].holder;
        if (plan->changes[i].kind == WRITE_WEIGHTS)
            continue;
        const struct holder *before = snapshot_find_holder(plan->snapshot, name);
        const struct holder *now = snapshot_find_holder(fresh, name);
        if (before->key.kind == HOLDER_QOS && adds_qos(plan, name)) {
            if (now)
                return fail(error, "%s has been added", name);
            continue;
        }
        if (!is_same_row(before, now))
            return fail(error, "%s has been deleted%s", name, now ? " and added again" : "");
        if (check_parents(plan, fresh, before, now, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    return check_rates(plan, plan->config, fresh, error);
}

enum status drift_check_site_file(const struct plan *plan, const struct snapshot *fresh,
                                  struct error *error)
{
    /* A pipe cannot be read twice. */
    const char *path = plan->config->path;
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return STATUS_OK;
    struct config *whole = config_new();
    enum status status = config_load_site(whole, path, error);
    struct config *config = config_for_cluster(whole, fresh->cluster.name);
    if (status == STATUS_OK && check_rates(plan, config, fresh, error) != STATUS_OK)
        status = fail(
            error, "%s in the configuration, which budgettop reads when it starts; start it again",
            error->message);
    config_free(config);
    config_free(whole);
    return status;
}

/* Running jobs and decay move the usage all the time, so only a reset or a spent budget counts. */
static enum status check_usage(const struct plan *plan, const struct snapshot *fresh,
                               const struct change *change, struct error *error)
{
    const struct holder *before = snapshot_find_holder(plan->snapshot, change->holder);
    const struct holder *now = snapshot_find_holder(fresh, change->holder);
    if (change->kind != WRITE_LIMIT || !now || before->usage != KNOWLEDGE_KNOWN ||
        now->usage != KNOWLEDGE_KNOWN)
        return STATUS_OK;
    uint64_t shown_minutes = holder_counter(before, change->rate.tres).used_seconds / 60;
    uint64_t used_minutes = holder_counter(now, change->rate.tres).used_seconds / 60;
    bool may_decay = !fresh->policy.is_known ||
                     usage_half_life_seconds(&fresh->policy, now, change->rate.tres) > 0;
    if (used_minutes < (may_decay ? shown_minutes / 2 : shown_minutes))
        return fail(error, "the usage of %s has been reset", change->holder);
    if (!plan_resets_usage(plan) && shown_minutes < change->new_minutes &&
        used_minutes >= change->new_minutes)
        return fail(error, "%s has spent the rest of its new budget", change->holder);
    return STATUS_OK;
}

static enum status check_other_limit(const struct snapshot *fresh, const char *name,
                                     const struct rate *rate, uint64_t shown_minutes,
                                     struct error *error)
{
    const struct holder *now = snapshot_find_holder(fresh, name);
    if (!now)
        return fail(error, "%s has been deleted", name);
    uint64_t minutes = holder_counter(now, rate->tres).limit_minutes;
    if (minutes == shown_minutes)
        return STATUS_OK;
    return fail(error, "the budget of %s has changed from %s to %s", name,
                change_budget_text(rate, shown_minutes).text,
                change_budget_text(rate, minutes).text);
}

enum status drift_check_shown_figures(const struct plan *plan, const struct snapshot *fresh,
                                      struct error *error)
{
    enum status status = STATUS_OK;
    for (size_t i = 0; i < plan->change_count && status == STATUS_OK; i++)
        status = check_usage(plan, fresh, &plan->changes[i], error);
    for (size_t i = 0; i < plan->kept_count && status == STATUS_OK; i++) {
        const struct change *kept = &plan->kept[i];
        status = check_other_limit(fresh, kept->holder, &kept->rate, kept->old_minutes, error);
    }
    for (size_t i = 0; i < plan->effect.overcommitment_count && status == STATUS_OK; i++) {
        const struct overcommitment *over = &plan->effect.overcommitments[i];
        struct rate rate =
            config_rate_of_tres(plan->config, plan->snapshot, over->parent, over->tres);
        status = check_other_limit(fresh, over->parent->name, &rate,
                                   holder_counter(over->parent, over->tres).limit_minutes, error);
    }
    if (status == STATUS_OK &&
        policy_enforcement(&fresh->policy) != policy_enforcement(&plan->snapshot->policy))
        return fail(error, "the way that Slurm enforces limits has changed");
    return status;
}
