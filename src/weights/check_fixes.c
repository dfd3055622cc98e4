/*
 * Merges the findings' fixes, which would conflict, into one slurm.conf line for each partition and
 * one for AccountingStorageTRES.
 */
#include <stdlib.h>

#include "weights/checker.h"
#include "weights/design.h"

/* Each round fixes one finding, and a partition has few kinds of them. */
#define MOST_ROUNDS 12

static struct weight_fix first_needed_fix(const struct draft_findings *findings,
                                          const char *partition)
{
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i].finding;
        if (findings->items[i].own_fix.weights && finding->severity != SEVERITY_NOTE &&
            text_equal(finding->subject, partition))
            return findings->items[i].own_fix;
    }
    return (struct weight_fix){0};
}

static struct tariff with_fix(const struct tariff *tariff, struct weight_fix fix,
                              struct arena *arena)
{
    struct tariff fixed = fix.weights ? tariff_reweighted(tariff, fix.weights, arena) : *tariff;
    if (fix.needs_max_tres)
        fixed.formula = FORMULA_MAX_TRES;
    return fixed;
}

/* Fixes a finding and checks again, until the weights give no warning. */
static struct weight_fix combined_fix(const struct checker *checker, const struct tariff *tariff,
                                      const struct tariff *costliest)
{
    const char *name = tariff->partition->name;
    struct weight_fix combined = {0};
    struct weight_fix next = first_needed_fix(checker->findings, name);
    for (int round = 0; next.weights && round < MOST_ROUNDS; round++) {
        combined = (struct weight_fix){next.weights, combined.needs_max_tres || next.needs_max_tres,
                                       combined.scales_all || next.scales_all};
        const struct tariff fixed = with_fix(tariff, combined, checker->arena);
        struct draft_findings remaining = {0};
        checker_check_prices(
            &(struct checker){checker->snapshot, &fixed, &remaining, checker->arena}, costliest);
        next = first_needed_fix(&remaining, name);
        free(remaining.items);
    }
    return combined;
}

static const char *conf_line_of(const struct checker *checker, struct weight_fix fix)
{
    const struct tariff fixed = with_fix(checker->tariff, fix, checker->arena);
    const bool bills_memory = !fixed.ignores_memory && weights_per_unit(&fixed.weights, "mem") > 0;
    const char *line = design_partition_line(
        fixed.partition, fix.weights,
        bills_memory ? design_default_memory_mb(checker->snapshot, &fixed) : 0, checker->arena);
    return arena_format(
        checker->arena, "%s%s%s", line, fix.needs_max_tres ? "  # with PriorityFlags=MAX_TRES" : "",
        fix.scales_all ? "  # scale every partition, billing limit and price to match" : "");
}

static bool needs_fix(const struct checker *checker, enum fix_kind kind)
{
    for (size_t i = 0; i < checker->findings->count; i++) {
        const struct draft_finding *draft = &checker->findings->items[i];
        if (draft->fix_kind == kind &&
            text_equal(draft->finding.subject, checker->tariff->partition->name))
            return true;
    }
    return false;
}

/* A note's fix is optional, so it is offered only if nothing else has to change. */
static void set_fixes(const struct checker *checker, struct weight_fix fix, const char *tracking)
{
    const struct partition *partition = checker->tariff->partition;
    if (!fix.weights && needs_fix(checker, FIX_SAVE_WEIGHTS))
        fix.weights = partition->billing_weights;
    const bool has_other_change = fix.weights || needs_fix(checker, FIX_DEFAULT_MEMORY);
    for (size_t i = 0; i < checker->findings->count; i++) {
        struct draft_finding *draft = &checker->findings->items[i];
        struct finding *finding = &draft->finding;
        const bool is_note = finding->severity == SEVERITY_NOTE;
        if (finding->fix || !text_equal(finding->subject, partition->name))
            continue;
        if (draft->fix_kind == FIX_TRACK_TRES)
            finding->fix = tracking;
        else if (needs_fix(checker, FIX_REDESIGN) || (is_note && has_other_change))
            checker_advise_design(checker, finding);
        else
            finding->fix = conf_line_of(checker, is_note ? draft->own_fix : fix);
    }
}

void checker_merge_fixes(const struct checker *checker, const struct tariff *tariffs,
                         const struct tariff *costliest)
{
    const struct snapshot *snapshot = checker->snapshot;
    const size_t count = snapshot->partition_count;
    struct weight_fix *fixes = arena_new(checker->arena, count + 1, sizeof *fixes);
    struct buffer untracked = {0};
    bool scales_all = false;
    for (size_t i = 0; i < count; i++) {
        fixes[i] = combined_fix(checker, &tariffs[i], costliest);
        scales_all |= fixes[i].scales_all;
        tariff_list_untracked(&tariffs[i], snapshot->cluster.tres_names, &untracked);
    }
    const char *tracking = weights_tracking_line(snapshot->cluster.tres_names,
                                                 buffer_text(&untracked), checker->arena);
    buffer_free(&untracked);
    for (size_t i = 0; i < count; i++) {
        struct weight_fix fix = fixes[i];
        if (scales_all && fix.weights && !fix.scales_all) {
            const struct tariff fixed = with_fix(&tariffs[i], fix, checker->arena);
            fix.weights =
                checker_scaled_weights(&fixed.weights, DESIGN_CPU_BILLING, checker->arena);
            fix.scales_all = true;
        }
        set_fixes(&(struct checker){snapshot, &tariffs[i], checker->findings, checker->arena}, fix,
                  tracking);
    }
}
