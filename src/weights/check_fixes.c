/* One line for each partition, and one for AccountingStorageTRES, in place of many that conflict.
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
static struct weight_fix whole_fix(const struct checker *checker, const struct tariff *tariff,
                                   const struct tariff *dearest)
{
    const char *name = tariff->partition->name;
    struct weight_fix whole = {0};
    struct weight_fix next = first_needed_fix(checker->findings, name);
    for (int round = 0; next.weights && round < MOST_ROUNDS; round++) {
        whole = (struct weight_fix){next.weights, whole.needs_max_tres || next.needs_max_tres,
                                    whole.scales_all || next.scales_all};
        const struct tariff fixed = with_fix(tariff, whole, checker->arena);
        struct draft_findings remaining = {0};
        checker_try_prices(&(struct checker){checker->snapshot, &fixed, &remaining, checker->arena},
                           dearest);
        next = first_needed_fix(&remaining, name);
        free(remaining.items);
    }
    return whole;
}

static const char *line_of(const struct checker *checker, struct weight_fix fix)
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

static bool is_about(const struct finding *finding, const struct checker *checker, const char *code)
{
    return text_equal(finding->subject, checker->tariff->partition->name) &&
           (!code || text_equal(finding->code, code));
}

static bool has_finding(const struct checker *checker, const char *code)
{
    for (size_t i = 0; i < checker->findings->count; i++) {
        if (is_about(&checker->findings->items[i].finding, checker, code))
            return true;
    }
    return false;
}

/* A note's own fix is a matter of taste, so it is offered only where nothing else is to change. */
static void give_lines(const struct checker *checker, struct weight_fix fix, const char *tracking)
{
    if (!fix.weights && has_finding(checker, "differs-from-file"))
        fix.weights = checker->tariff->partition->billing_weights;
    const bool needs_design = has_finding(checker, "bad-weight");
    for (size_t i = 0; i < checker->findings->count; i++) {
        struct finding *finding = &checker->findings->items[i].finding;
        const bool is_note = finding->severity == SEVERITY_NOTE;
        if (finding->fix || !is_about(finding, checker, NULL))
            continue;
        if (text_equal(finding->code, "tres-untracked"))
            finding->fix = tracking;
        else if (needs_design ||
                 (is_note && (fix.weights || has_finding(checker, "no-default-memory"))))
            checker_advise_design(checker, finding);
        else
            finding->fix = line_of(checker, is_note ? checker->findings->items[i].own_fix : fix);
    }
}

void checker_join_fixes(const struct checker *checker, const struct tariff *tariffs,
                        const struct tariff *dearest)
{
    const struct snapshot *snapshot = checker->snapshot;
    const size_t count = snapshot->partition_count;
    struct weight_fix *fixes = arena_new(checker->arena, count + 1, sizeof *fixes);
    struct buffer untracked = {0};
    bool scales_all = false;
    for (size_t i = 0; i < count; i++) {
        fixes[i] = whole_fix(checker, &tariffs[i], dearest);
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
        give_lines(&(struct checker){snapshot, &tariffs[i], checker->findings, checker->arena}, fix,
                   tracking);
    }
}
