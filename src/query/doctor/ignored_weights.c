#include "query/doctor/ignored_weights.h"

#include "rules/billing/tariff.h"
#include "weights/check.h"

struct partition_summary {
    struct tariff usual; /* the default partition's if it is billed, else the first that is */
    const char *free_partition;
    bool has_gpus;
    bool has_weights; /* under which two jobs of as many CPUs bill differently */
};

static bool weighs_more_than_cpus(const struct weights *weights)
{
    for (size_t i = 0; i < weights->count; i++) {
        if (weights->items[i].per_unit > 0 && !text_equal(weights->items[i].tres, "cpu"))
            return true;
    }
    return false;
}

static struct partition_summary summarise_partitions(const struct snapshot *snapshot,
                                                     struct arena *arena)
{
    struct partition_summary summary = {0};
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        const struct tariff tariff = tariff_of(snapshot, &snapshot->partitions[i], arena);
        summary.has_gpus |= tariff_has_gpus(&tariff);
        if (tariff.kind == TARIFF_FREE || tariff.kind == TARIFF_SPONSORED) {
            summary.free_partition = tariff.partition->name;
            summary.has_weights = true;
        }
        if (tariff.kind != TARIFF_BILLED)
            continue;
        summary.has_weights |=
            weighs_more_than_cpus(&tariff.weights) ||
            (summary.usual.partition && !weights_equal(&tariff.weights, &summary.usual.weights));
        if (!summary.usual.partition || tariff.partition->is_default)
            summary.usual = tariff;
    }
    return summary;
}

/* Whether budgets could switch to billing with the weights as they are. */
static bool are_weights_usable(const struct snapshot *snapshot)
{
    struct findings findings = {0};
    weight_check(snapshot, NULL, &findings);
    bool are_usable = snapshot->policy.is_known;
    for (size_t i = 0; i < findings.count; i++)
        are_usable &= findings.items[i].severity == SEVERITY_NOTE ||
                      text_list_has("free-for-all,no-default-memory", findings.items[i].code);
    findings_free(&findings);
    return are_usable;
}

static void set_fix(const struct snapshot *snapshot, const struct config *config,
                    const struct rate *rate, const struct partition_summary *summary,
                    struct arena *arena, struct finding *finding)
{
    const bool is_of_cpus = text_equal(rate->tres, "cpu");
    const double cpu_weight =
        summary->usual.partition ? weights_per_unit(&summary->usual.weights, "cpu") : 0;
    if (is_of_cpus && cpu_weight > 0 && are_weights_usable(snapshot)) {
        const struct ratio price = ratio_divide(rate->price, ratio_from_double(cpu_weight));
        finding->fix =
            arena_format(arena, "tres = billing (and price = %s), then set each budget again",
                         ratio_text_exact(price).text);
        finding->place = *config->path ? config->path : config_site_path(NULL);
        return;
    }
    const struct node_shape *shape = shapes_smallest(summary->usual.shapes);
    const struct ratio core_price =
        ratio_multiply(rate->price, ratio_whole(shape ? shape_core_cpus(shape) : 1));
    finding->fix = arena_format(
        arena, "budgettop weights design --core-price %s%s  # gives weights, and tres = billing",
        is_of_cpus ? ratio_text_exact(core_price).text : "PRICE",
        summary->has_gpus ? " --gpu-price PRICE" : "");
}

bool ignored_weights_find(const struct snapshot *snapshot, const struct config *config,
                          const struct holder *holder, struct arena *arena, struct finding *finding)
{
    const struct rate rate = config_rate(config, snapshot, holder);
    if (!rate_has_price(&rate) || !text_list_has("cpu,node", rate.tres))
        return false;
    const struct partition_summary summary = summarise_partitions(snapshot, arena);
    if (!summary.has_gpus && !summary.has_weights)
        return false;
    *finding = (struct finding){
        .severity = SEVERITY_WARNING,
        .code = "tres-ignores-weights",
        .subject = holder ? holder->name : "",
        .text = arena_format(arena, "budgets are kept in %s, which ignores the cluster's %s%s%s",
                             rate.tres, summary.has_gpus ? "GPUs" : "",
                             summary.has_gpus && summary.has_weights ? " and " : "",
                             summary.has_weights ? "billing weights" : ""),
        .effect = arena_format(
            arena, "%s%s",
            summary.has_gpus ? "GPUs and memory cost nothing" : "memory costs nothing",
            summary.free_partition
                ? arena_format(arena, ", and the free partition %s is charged like any other",
                               summary.free_partition)
                : ", and every partition has one price"),
        .place = "",
    };
    set_fix(snapshot, config, &rate, &summary, arena, finding);
    return true;
}
