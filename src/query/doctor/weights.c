/* Doctor's checks of the billing weights. */
#include "money/prices.h"
#include "query/doctor/checks.h"
#include "rules/billing/tariff.h"
#include "weights/check.h"
#include "weights/readers/slurm_conf.h"

/* False only if every budget has a price in another TRES. */
static bool may_use_billing(const struct snapshot *snapshot, const struct config *config)
{
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        const struct rate rate = config_rate(config, snapshot, holder);
        if (!rate_has_price(&rate) || text_equal(rate.tres, "billing") ||
            holder_counter(holder, "billing").limit_minutes != UNLIMITED)
            return true;
    }
    return false;
}

/* Where only some partitions have weights, `weights check` finds that their scales differ. */
static bool check_missing(const struct snapshot *snapshot, const struct config *config,
                          struct findings *findings)
{
    const struct rate rate = config_rate(config, snapshot, NULL);
    if (!prices_need_weights(rate.tres, rate.price) || snapshot->partition_count == 0)
        return false;
    struct arena *arena = &findings->arena;
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        const struct partition *partition = &snapshot->partitions[i];
        if (*partition->billing_weights &&
            tariff_of(snapshot, partition, arena).kind == TARIFF_BILLED)
            return false;
    }
    findings_add(
        findings,
        (struct finding){
            SEVERITY_WARNING, "weights-missing", "",
            "the price is for billing weights, but no partition has any that charge",
            arena_format(arena, "a CPU-hour costs %s, and GPUs and memory nothing",
                         prices_text(&rate, 1).text),
            arena_format(arena,
                         "grep PartitionName %s  # if init wrote it; else budgettop weights design",
                         text_shell_word(arena, config->path)),
            ""});
    return true;
}

void doctor_check_weights(const struct snapshot *snapshot, const struct config *config,
                          bool is_simulated, struct findings *findings)
{
    const bool do_warnings_matter =
        !check_missing(snapshot, config, findings) && may_use_billing(snapshot, config);
    struct snapshot *on_file = is_simulated ? NULL : slurm_conf_of_cluster(snapshot);
    struct findings found = {0};
    weight_check(snapshot, on_file, &found);
    for (size_t i = 0; i < found.count; i++) {
        const struct finding *finding = &found.items[i];
        if (finding->severity == SEVERITY_ERROR ||
            (finding->severity == SEVERITY_WARNING &&
             (do_warnings_matter || text_list_has("bad-weight,differs-from-file", finding->code))))
            findings_add(findings, *finding);
    }
    findings_free(&found);
    snapshot_release(on_file);
}
