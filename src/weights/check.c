#include "weights/check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/ratio.h"
#include "weights/checker.h"
#include "weights/design.h"

/* GPU nodes cost tens of times as much for each CPU; beyond this, the unit must be another. */
#define SCALE_GAP 100

struct finding *checker_add(const struct checker *checker, enum severity severity, const char *code)
{
    struct finding *finding = &APPEND(checker->findings->items, checker->findings->count)->finding;
    *finding = (struct finding){
        .severity = severity,
        .code = code,
        .subject =
            arena_text(checker->arena, checker->tariff ? checker->tariff->partition->name : ""),
        .place = "slurm.conf",
    };
    return finding;
}

void checker_set_fix_kind(const struct checker *checker, enum fix_kind kind)
{
    checker->findings->items[checker->findings->count - 1].fix_kind = kind;
}

void checker_suggest(const struct checker *checker, struct weight_fix fix)
{
    checker->findings->items[checker->findings->count - 1].own_fix = fix;
}

const char *checker_scaled_weights(const struct weights *weights, double factor,
                                   struct arena *arena)
{
    struct buffer text = {0};
    if (weights->count == 0)
        buffer_format(&text, "CPU=%.15g", factor);
    for (size_t i = 0; i < weights->count; i++) {
        const char *item = weights->items[i].item;
        int name_length = (int)strcspn(item, "=");
        char *suffix = NULL;
        double number = strtod(item + name_length + 1, &suffix);
        buffer_separate(&text, ",");
        buffer_format(&text, "%.*s=%.15g%s", name_length, item, number * factor, suffix);
    }
    const char *scaled = arena_text(arena, buffer_text(&text));
    buffer_free(&text);
    return scaled;
}

void checker_advise_design(const struct checker *checker, struct finding *finding)
{
    finding->fix = arena_format(checker->arena, "budgettop weights design%s%s",
                                *finding->subject ? " -p " : "", finding->subject);
    finding->place = "";
}

static void check_priority_weights(const struct checker *checker)
{
    const struct snapshot *snapshot = checker->snapshot;
    if (!*snapshot->policy.priority_weight_tres)
        return;
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        if (*snapshot->partitions[i].billing_weights)
            return;
    }
    struct finding *finding = checker_add(checker, SEVERITY_NOTE, "priority-weights-only");
    finding->text = "PriorityWeightTRES is set, but no partition has TRESBillingWeights";
    finding->effect = "PriorityWeightTRES only orders the queue; usage, fair share and budgets "
                      "count CPUs alone";
    checker_advise_design(checker, finding);
}

static void check_syntax(const struct checker *checker)
{
    struct error error;
    if (weights_validate(checker->tariff->partition->billing_weights, "", &error) == STATUS_OK)
        return;
    bool is_refused = checker->tariff->kind == TARIFF_INVALID;
    struct finding *finding =
        checker_add(checker, is_refused ? SEVERITY_ERROR : SEVERITY_WARNING, "bad-weight");
    finding->text = arena_text(checker->arena, error.message);
    finding->effect = is_refused ? "slurmctld will not start with it, or will bill nonsense"
                                 : "Slurm takes it, but may not bill what was meant";
    checker_set_fix_kind(checker, FIX_REDESIGN);
    checker_advise_design(checker, finding);
}

static void check_tracking(const struct checker *checker)
{
    const char *tracked = checker->snapshot->cluster.tres_names;
    const struct weights *weights = &checker->tariff->weights;
    struct buffer missing = {0};
    tariff_list_untracked(checker->tariff, tracked, &missing);
    bool is_weighted = false;
    for (size_t i = 0; i < weights->count; i++)
        is_weighted |= text_list_has(buffer_text(&missing), weights->items[i].tres);
    if (missing.length > 0) {
        struct finding *finding =
            checker_add(checker, is_weighted ? SEVERITY_ERROR : SEVERITY_WARNING, "tres-untracked");
        finding->text =
            arena_format(checker->arena, "AccountingStorageTRES lacks %s", buffer_text(&missing));
        finding->effect = is_weighted ? "slurmctld will not start with a weight on it"
                                      : "the partition's GPUs can be neither billed nor limited";
        checker_set_fix_kind(checker, FIX_TRACK_TRES);
    }
    buffer_free(&missing);
}

static const char *or_none(const char *weights_text)
{
    return *weights_text ? weights_text : "none";
}

static void check_against_file(const struct checker *checker, const struct snapshot *on_file)
{
    const struct partition *live = checker->tariff->partition;
    const struct partition *written = on_file ? snapshot_find_partition(on_file, live->name) : NULL;
    if (!written || text_equal(written->billing_weights, live->billing_weights))
        return;
    struct tariff kept =
        tariff_reweighted(checker->tariff, written->billing_weights, checker->arena);
    if (kept.kind != TARIFF_INVALID && weights_equal(&kept.weights, &checker->tariff->weights))
        return;
    struct finding *finding = checker_add(checker, SEVERITY_WARNING, "differs-from-file");
    finding->text = arena_format(checker->arena, "the live weights are %s, but slurm.conf has %s",
                                 or_none(live->billing_weights), or_none(written->billing_weights));
    finding->effect = "the next reconfigure or restart changes prices to those of slurm.conf";
    checker_set_fix_kind(checker, FIX_SAVE_WEIGHTS);
}

static void check_free(const struct checker *checker)
{
    if (checker->tariff->kind != TARIFF_FREE)
        return;
    struct finding *finding = checker_add(checker, SEVERITY_WARNING, "free-for-all");
    finding->text = "it is free, and open to everyone";
    finding->effect = "anyone can run here without billing against a budget or fair share";
    finding->fix = arena_format(checker->arena, "PartitionName=%s AllowAccounts=ACCOUNT,...",
                                finding->subject);
}

static void check_mixed_nodes(const struct checker *checker)
{
    struct shape_list shapes = checker->tariff->shapes;
    if (!shapes_are_mixed(shapes))
        return;
    const struct node_shape *smallest = shapes_smallest(shapes);
    const struct node_shape *costliest = smallest == shapes.items ? smallest + 1 : shapes.items;
    uint64_t highest = 0;
    for (size_t i = 0; i < shapes.count; i++) {
        uint64_t billing = tariff_bill_whole(checker->tariff, &shapes.items[i]).billing;
        if (&shapes.items[i] != smallest && billing >= highest) {
            highest = billing;
            costliest = &shapes.items[i];
        }
    }
    struct finding *finding = checker_add(checker, SEVERITY_NOTE, "mixed-nodes");
    finding->text = arena_format(
        checker->arena, "it mixes %zu node shapes: one of %s bills %s, one of %s bills %s",
        shapes.count, shape_text_among(shapes, smallest).text,
        text_grouped(tariff_bill_whole(checker->tariff, smallest).billing).text,
        shape_text_among(shapes, costliest).text, text_grouped(highest).text);
    finding->effect = "one set of weights prices them all, so a share of a node is billed fairly "
                      "on one shape at most";
    checker_advise_design(checker, finding);
}

/* What a CPU bills, with its share of the node where CPUs alone are cheap. */
static double cpu_share_billing(const struct tariff *tariff)
{
    const struct node_shape *shape = shapes_smallest(tariff->shapes);
    return shape ? tariff_bill_whole(tariff, shape).exact / (double)shape->cpus
                 : weights_per_unit(&tariff->weights, "cpu");
}

static void check_scale(const struct checker *checker, const struct tariff *costliest)
{
    double here = cpu_share_billing(checker->tariff);
    double there = weights_per_unit(&costliest->weights, "cpu");
    if (here <= 0 || here >= DESIGN_CPU_BILLING || here * SCALE_GAP > there)
        return;
    struct finding *finding = checker_add(checker, SEVERITY_WARNING, "scales-differ");
    finding->text = arena_format(
        checker->arena, "its scale is not that of %s: a CPU's share bills %s here and %s there",
        costliest->partition->name, ratio_text_trimmed(ratio_from_double(here), 0, 3).text,
        ratio_text_trimmed(ratio_from_double(there), 0, 3).text);
    finding->effect = "a billing unit has one price everywhere, so this partition is almost free";
    checker_suggest(checker, (struct weight_fix){.weights = checker_scaled_weights(
                                                     &checker->tariff->weights,
                                                     pow(10, floor(log10(there / here) + 1e-9)),
                                                     checker->arena)});
}

static const struct tariff *with_costliest_cpu(const struct tariff *tariffs, size_t count)
{
    const struct tariff *costliest = tariffs;
    for (size_t i = 0; i < count; i++) {
        if (weights_per_unit(&tariffs[i].weights, "cpu") >
            weights_per_unit(&costliest->weights, "cpu"))
            costliest = &tariffs[i];
    }
    return costliest;
}

void checker_check_prices(const struct checker *checker, const struct tariff *costliest)
{
    if (checker->tariff->kind != TARIFF_BILLED || !checker->tariff->knows_formula)
        return;
    check_scale(checker, costliest);
    check_mixed_nodes(checker);
    if (checker->tariff->shapes.count > 0)
        checker_check_jobs(checker);
}

void weight_check(const struct snapshot *snapshot, const struct snapshot *on_file,
                  struct findings *findings)
{
    struct draft_findings drafts = {0};
    struct checker checker = {.snapshot = snapshot, .findings = &drafts, .arena = &findings->arena};
    struct arena scratch = {0};
    struct tariff *tariffs = arena_new(&scratch, snapshot->partition_count + 1, sizeof *tariffs);
    for (size_t i = 0; i < snapshot->partition_count; i++)
        tariffs[i] = tariff_of(snapshot, &snapshot->partitions[i], &scratch);
    const struct tariff *costliest = with_costliest_cpu(tariffs, snapshot->partition_count);

    check_priority_weights(&checker);
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        checker.tariff = &tariffs[i];
        check_syntax(&checker);
        check_tracking(&checker);
        check_against_file(&checker, on_file);
        check_free(&checker);
        checker_check_prices(&checker, costliest);
    }
    checker_merge_fixes(&checker, tariffs, costliest);
    for (size_t i = 0; i < drafts.count; i++)
        *APPEND(findings->items, findings->count) = drafts.items[i].finding;
    free(drafts.items);
    arena_free(&scratch);
}
