#include "query/weights_design.h"

#include "rules/billing/tres_sum.h"
#include "weights/check.h"
#include "weights/design.h"

#define PRICE_SETTINGS (SETTING_CORE_PRICE | SETTING_NODE_PRICE)
/* Each of these decides what a CPU bills. */
#define SCALE_SETTINGS (SETTING_PER_CORE | SETTING_PER_NODE | PRICE_SETTINGS)

/* Of these kinds, the target's own last setting, else the last for all; NULL if there is none. */
static const struct design_setting *find_setting(const struct weights_design *design,
                                                 uint32_t kinds, const char *target)
{
    const struct design_setting *found = NULL;
    for (size_t i = 0; i < design->setting_count; i++) {
        const struct design_setting *setting = &design->settings[i];
        const bool applies = *setting->target ? text_equal(setting->target, target) ||
                                                    text_equal(setting->gpu_tres, target)
                                              : !found || !*found->target;
        if (applies && (setting->kind & kinds))
            found = setting;
    }
    return found;
}

static struct ratio setting_figure(const struct weights_design *design, enum setting_kind kind,
                                   const char *target)
{
    const struct design_setting *setting = find_setting(design, kind, target);
    return setting ? setting->figure : RATIO_NONE;
}

/* In the setting's own unit: billing or money. */
static struct ratio figure_per_cpu(const struct design_setting *setting, struct shape_list shapes,
                                   enum model_basis basis)
{
    if (setting->kind & (SETTING_PER_NODE | SETTING_NODE_PRICE))
        return ratio_divide(setting->figure, model_node_cpus(shapes, basis));
    return ratio_divide(setting->figure, ratio_whole(shape_core_cpus(shapes_smallest(shapes))));
}

static bool has_rate_card(const struct weights_design *design, const char *partition)
{
    const struct design_setting *price = find_setting(design, PRICE_SETTINGS, partition);
    return design->model == MODEL_RATE_CARD && price && price->kind == SETTING_CORE_PRICE;
}

/*
 * In money: one price for all the partition's GPUs or, if any type has its own, one for each type.
 * False if some GPU has none.
 */
static bool price_gpus(const struct weights_design *design, const struct tariff *present,
                       struct gpu_billing **prices, size_t *count)
{
    struct arena *arena = design->arena;
    const struct tres_list gres = shapes_total(present->shapes, arena).gres;
    const struct ratio usual = setting_figure(design, SETTING_GPU_PRICE, present->partition->name);
    struct gpu_billing *items = *prices = arena_new(arena, gres.count + 1, sizeof *items);
    uint64_t priced_gpus = 0;
    bool is_by_type = false;
    *count = 0;
    for (size_t i = 0; i < gres.count; i++) {
        const char *tres = gres.items[i].tres;
        if (!tres_is_type_of(tres, "gres/gpu"))
            continue;
        const struct design_setting *own = find_setting(design, SETTING_GPU_PRICE, tres);
        const bool has_own = own && *own->target;
        is_by_type |= has_own;
        items[(*count)++] = (struct gpu_billing){tres, has_own ? own->figure : usual};
        priced_gpus += has_own || ratio_is_valid(usual) ? gres.items[i].count : 0;
    }
    if (is_by_type)
        return priced_gpus == tres_list_count(gres, "gres/gpu");
    items[0] = (struct gpu_billing){"gres/gpu", usual};
    *count = tariff_has_gpus(present);
    return *count == 0 || ratio_is_valid(usual);
}

static const char *why_unchanged(const struct weights_design *design, const struct tariff *present)
{
    const struct design_setting *scale =
        find_setting(design, SCALE_SETTINGS, present->partition->name);
    bool is_named = design->has_named_partitions || (scale && *scale->target);
    if (present->shapes.count == 0)
        return "it has no nodes";
    if (!is_named && (present->kind == TARIFF_FREE || present->kind == TARIFF_SPONSORED))
        return "it is free; name it with -p to bill it";
    if (design->is_from_money && !find_setting(design, PRICE_SETTINGS, present->partition->name))
        return "no price was given for it";
    struct gpu_billing *gpus = NULL;
    size_t count = 0;
    if (has_rate_card(design, present->partition->name) &&
        !price_gpus(design, present, &gpus, &count))
        return "some of its GPUs have no --gpu-price";
    return NULL;
}

/*
 * The price of a billing-hour. The present one stays if it was given, if an unchanged partition
 * bills at it, or if the cheapest CPU still bills DESIGN_CPU_BILLING.
 */
static struct ratio unit_price(const struct weights_design *design)
{
    struct ratio lowest = RATIO_NONE;
    for (size_t i = 0; i < design->count; i++) {
        const struct partition_proposal *proposal = &design->proposals[i];
        if (proposal->why_unchanged)
            continue;
        struct ratio price =
            figure_per_cpu(find_setting(design, PRICE_SETTINGS, proposal->present.partition->name),
                           proposal->present.shapes, proposal->brief.basis);
        if (!ratio_is_valid(lowest) || ratio_compare(price, lowest) < 0)
            lowest = price;
    }
    struct ratio cheapest_billing = ratio_divide(lowest, design->rate.price);
    if (design->has_given_price ||
        (rate_has_price(&design->rate) && weights_design_unchanged_partition(design)) ||
        ratio_compare(cheapest_billing, ratio_whole(DESIGN_CPU_BILLING)) >= 0)
        return design->rate.price;
    return design_unit_price(lowest);
}

/* Without prices in money: the price at which the usual partition's cores cost what they do now. */
static struct ratio price_keeping_cores(const struct weights_design *design)
{
    const struct partition_proposal *usual = NULL;
    for (size_t i = 0; i < design->count; i++) {
        const struct partition_proposal *proposal = &design->proposals[i];
        if (!proposal->why_unchanged && (!usual || proposal->present.partition->is_default))
            usual = proposal;
    }
    if (!usual || weights_design_unchanged_partition(design))
        return design->rate.price;
    const struct ratio price =
        ratio_divide(weights_design_cpu_price_now(design, usual), usual->brief.cpu_billing);
    /* A small change is a new price for that partition, and no new scale. */
    const double change = ratio_to_double(ratio_divide(price, design->rate.price));
    return ratio_sign(price) <= 0 || (change >= 0.5 && change <= 2) ? design->rate.price : price;
}

static void add_rate_card(const struct weights_design *design, const struct tariff *present,
                          struct model_options *brief)
{
    const struct ratio gb_price =
        setting_figure(design, SETTING_GB_PRICE, present->partition->name);
    brief->gb_billing =
        ratio_is_valid(gb_price) ? ratio_divide(gb_price, design->rate.price) : ratio_whole(0);
    struct gpu_billing *gpus = NULL;
    price_gpus(design, present, &gpus, &brief->gpu_count);
    for (size_t i = 0; i < brief->gpu_count; i++)
        gpus[i].billing = ratio_divide(gpus[i].billing, design->rate.price);
    brief->gpus = gpus;
}

static struct model_options brief_on(const struct weights_design *design,
                                     const struct partition_proposal *proposal,
                                     enum model_basis basis)
{
    const char *name = proposal->present.partition->name;
    const struct design_setting *scale = find_setting(design, SCALE_SETTINGS, name);
    struct model_options brief = proposal->brief;
    brief.basis = basis;
    brief.cpu_billing = scale ? figure_per_cpu(scale, proposal->present.shapes, basis)
                              : ratio_whole(DESIGN_CPU_BILLING);
    if (design->is_from_money)
        brief.cpu_billing = ratio_divide(brief.cpu_billing, design->rate.price);
    brief.gb_per_cpu = setting_figure(design, SETTING_GB_PER_CPU, name);
    brief.cpus_per_gpu = setting_figure(design, SETTING_CPUS_PER_GPU, name);
    if (has_rate_card(design, name))
        add_rate_card(design, &proposal->present, &brief);
    else if (brief.model == MODEL_RATE_CARD)
        brief.model = MODEL_NODE_SHARE;
    return brief;
}

static enum status propose_weights(const struct weights_design *design,
                                   struct partition_proposal *proposal, struct error *error)
{
    struct shape_list shapes = proposal->present.shapes;
    proposal->brief = brief_on(design, proposal, proposal->brief.basis);
    proposal->weights = model_weights(&proposal->brief, shapes, design->arena);
    if (shapes_are_mixed(shapes) && proposal->brief.model != MODEL_RATE_CARD) {
        struct model_options other =
            brief_on(design, proposal, weights_design_other_basis(proposal));
        proposal->other_weights = model_weights(&other, shapes, design->arena);
    }
    if (weights_validate(proposal->weights, "", error) != STATUS_OK)
        return fail_within(error, "the figures for %s are too extreme",
                           proposal->present.partition->name);
    return STATUS_OK;
}

enum status weights_design_make(struct weights_design *design,
                                const struct partition *const *partitions, size_t count,
                                struct error *error)
{
    design->proposals = arena_new(design->arena, count + 1, sizeof *design->proposals);
    design->count = count;
    bool has_any = false;
    for (size_t i = 0; i < count; i++) {
        struct partition_proposal *proposal = &design->proposals[i];
        proposal->present = tariff_of(design->snapshot, partitions[i], design->arena);
        proposal->brief = (struct model_options){.model = design->model,
                                                 .basis = design->basis,
                                                 .formula = design->formula,
                                                 .minimum = design->minimum};
        proposal->why_unchanged = why_unchanged(design, &proposal->present);
        has_any |= !proposal->why_unchanged;
    }
    if (!has_any)
        return fail(error, "there is no partition to design for: %s",
                    count > 0 ? design->proposals[0].why_unchanged : "the cluster has none");
    if (design->is_from_money)
        design->rate.price = unit_price(design);
    for (size_t i = 0; i < count; i++) {
        if (!design->proposals[i].why_unchanged &&
            propose_weights(design, &design->proposals[i], error) != STATUS_OK)
            return STATUS_FAILED;
    }
    if (!design->is_from_money && !design->has_given_price)
        design->rate.price = price_keeping_cores(design);
    return STATUS_OK;
}

struct tariff weights_design_tariff(const struct weights_design *design,
                                    const struct partition_proposal *proposal, const char *weights)
{
    struct tariff tariff = tariff_reweighted(&proposal->present, weights, design->arena);
    tariff.formula = design->formula;
    tariff.ignores_memory = false;
    return tariff;
}

struct ratio weights_design_partition_billing(const struct weights_design *design,
                                              const struct partition_proposal *proposal)
{
    struct node_shape total = shapes_total(proposal->present.shapes, design->arena);
    return ratio_multiply(proposal->brief.cpu_billing, ratio_whole(total.cpus));
}

const struct partition *weights_design_unchanged_partition(const struct weights_design *design)
{
    for (size_t i = 0; i < design->snapshot->partition_count; i++) {
        const struct tariff tariff =
            tariff_of(design->snapshot, &design->snapshot->partitions[i], design->arena);
        bool is_unchanged = tariff.kind == TARIFF_BILLED && tariff.shapes.count > 0;
        for (size_t j = 0; j < design->count; j++)
            is_unchanged &= design->proposals[j].why_unchanged ||
                            design->proposals[j].present.partition != tariff.partition;
        if (is_unchanged)
            return tariff.partition;
    }
    return NULL;
}

struct ratio weights_design_cpu_price_now(const struct weights_design *design,
                                          const struct partition_proposal *proposal)
{
    if (text_equal(design->configured.tres, "cpu"))
        return design->configured.price;
    if (!text_equal(design->configured.tres, "billing"))
        return RATIO_NONE;
    return ratio_multiply(design->configured.price,
                          ratio_from_double(weights_per_unit(&proposal->present.weights, "cpu")));
}

enum model_basis weights_design_other_basis(const struct partition_proposal *proposal)
{
    return proposal->brief.basis == BASIS_TOTAL ? BASIS_SMALLEST : BASIS_TOTAL;
}

bool weights_design_starts_allocating_memory(const struct weights_design *design)
{
    if (!design->proposals[0].present.ignores_memory ||
        design_node_without_memory(design->snapshot))
        return false;
    for (size_t i = 0; i < design->count; i++) {
        const struct partition_proposal *proposal = &design->proposals[i];
        if (proposal->why_unchanged)
            continue;
        const struct tariff tariff = weights_design_tariff(design, proposal, proposal->weights);
        if (weights_per_unit(&tariff.weights, "mem") > 0)
            return true;
    }
    return false;
}

uint64_t weights_design_default_memory_mb(const struct weights_design *design,
                                          const struct partition_proposal *proposal)
{
    const struct tariff tariff = weights_design_tariff(design, proposal, proposal->weights);
    const bool is_needed = proposal->present.ignores_memory
                               ? weights_design_starts_allocating_memory(design)
                               : weights_per_unit(&tariff.weights, "mem") > 0;
    return is_needed ? design_default_memory_mb(design->snapshot, &tariff) : 0;
}

const char *weights_design_untracked_tres(const struct weights_design *design)
{
    struct buffer list = {0};
    for (size_t i = 0; i < design->count; i++) {
        const struct partition_proposal *proposal = &design->proposals[i];
        if (proposal->why_unchanged)
            continue;
        const struct tariff tariff = weights_design_tariff(design, proposal, proposal->weights);
        tariff_list_untracked(&tariff, design->snapshot->cluster.tres_names, &list);
    }
    const char *text = arena_text(design->arena, buffer_text(&list));
    buffer_free(&list);
    return text;
}

void weights_design_check(const struct weights_design *design, struct findings *findings)
{
    struct snapshot *after = snapshot_copy(design->snapshot);
    after->policy.formula = design->formula;
    after->policy.allocates_memory |= weights_design_starts_allocating_memory(design);
    after->cluster.tres_names = "";
    for (size_t i = 0; i < design->count; i++) {
        const struct partition_proposal *proposal = &design->proposals[i];
        struct partition *partition =
            &after->partitions[proposal->present.partition - design->snapshot->partitions];
        if (proposal->why_unchanged)
            continue;
        partition->billing_weights = proposal->weights;
        if (weights_design_default_memory_mb(design, proposal) > 0) {
            partition->default_mem_per_cpu_mb = weights_design_default_memory_mb(design, proposal);
            partition->default_mem_per_node_mb = 0;
        }
    }
    weight_check(after, NULL, findings);
    snapshot_release(after);
    size_t kept = 0;
    for (size_t i = 0; i < findings->count; i++) {
        if (findings->items[i].severity != SEVERITY_NOTE)
            findings->items[kept++] = findings->items[i];
    }
    findings->count = kept;
}

bool weights_design_changes_price(const struct weights_design *design)
{
    return rate_has_price(&design->rate) && rate_has_price(&design->configured) &&
           (!text_equal(design->configured.tres, "billing") ||
            ratio_compare(design->configured.price, design->rate.price) != 0);
}
