#include "cli/commands/weights/design_print.h"

#include <math.h>

#include "cli/commands/optional.h"
#include "money/prices.h"
#include "weights/design.h"

const char *const design_model_words[] = {[MODEL_NODE_SHARE] = "node-share",
                                          [MODEL_CPU_EQUIVALENTS] = "cpu-equivalents",
                                          [MODEL_DOMINANT_SHARE] = "dominant-share",
                                          [MODEL_RATE_CARD] = "rate-card",
                                          NULL};
const char *const design_basis_words[] = {
    [BASIS_SMALLEST] = "smallest", [BASIS_TOTAL] = "total", NULL};

static void print_how_prices_combine(const struct policy *policy)
{
    static const char *const ways[] = {
        [FORMULA_SUM] = "The cluster's formula is the sum, so a job pays for all three.",
        [FORMULA_MAX_TRES] = "Under the cluster's MAX_TRES a job pays only for the dearest of the "
                             "three.\n# To add them up, take MAX_TRES out of PriorityFlags.",
        [FORMULA_MAX_TRES_GRES] = "Under the cluster's MAX_TRES_GRES a job pays for its GPUs, and "
                                  "for the\n# dearer of its cores and its memory.",
    };
    printf("# %s\n", policy->is_known
                         ? ways[policy->formula]
                         : "A job pays for all three, unless PriorityFlags has MAX_TRES.");
}

static void print_preamble(const struct weights_design *design)
{
    static const char *const ideas[] = {
        [MODEL_NODE_SHARE] =
            "Node share: a job pays for the largest fraction of a node that it holds.",
        [MODEL_CPU_EQUIVALENTS] =
            "CPU equivalents: so much memory, or a GPU, counts as so many CPUs.",
        [MODEL_DOMINANT_SHARE] =
            "Dominant share: a job pays for the largest fraction of the partition that it holds.",
        [MODEL_RATE_CARD] = "Rate card: a core, a GB of memory and a GPU each have a price.",
    };
    const struct policy *policy = &design->snapshot->policy;
    printf("# %s\n", ideas[design->model]);
    puts("# Add each TRESBillingWeights to the partition's own line in slurm.conf.");
    if (design->model == MODEL_RATE_CARD) {
        print_how_prices_combine(policy);
        return;
    }
    if (design->formula != FORMULA_MAX_TRES)
        printf("# The %s formula adds terms, so each is only a part of the node's price.\n",
               formula_name(design->formula));
    if (policy->is_known && policy->formula == design->formula)
        return;
    if (policy->is_known)
        printf("# The cluster's formula is %s, and these weights need MAX_TRES in its place.\n",
               formula_name(policy->formula));
    if (policy->is_known && policy->formula == FORMULA_SUM && ratio_is_valid(design->minimum))
        puts("# The sum has no minimum charge: it would add the Node weight to every job.");
    const struct partition *left = weights_design_unchanged_partition(design);
    if (left)
        text_print_line(stdout, "# The formula is the whole cluster's: it applies to %s too.",
                        left->name);
    puts("# Keep any other PriorityFlags.\nPriorityFlags=MAX_TRES");
}

static void print_cluster_lines(const struct weights_design *design)
{
    const struct snapshot *snapshot = design->snapshot;
    const char *untracked = weights_design_untracked_tres(design);
    if (*untracked) {
        puts("# GPUs are billed only if Slurm tracks them.");
        text_print_line(
            stdout, "%s",
            weights_tracking_line(snapshot->cluster.tres_names, untracked, design->arena));
    }
    const struct node *bare = design_node_without_memory(snapshot);
    if (bare)
        text_print_line(stdout, "# Node %s has no RealMemory, so its memory cannot be billed.",
                        bare->name);
    if (bare)
        puts("# Give every node its RealMemory, which slurmd -C prints, and design again.");
    if (weights_design_starts_allocating_memory(design))
        printf("# Memory is billed only if Slurm allocates it.\n%s  # keep any other flags\n",
               design_memory_setting(&snapshot->policy, design->arena));
}

static struct short_text held_text(const char *held, uint64_t billing)
{
    return text_short("%9s %9s", held, *held ? text_grouped(billing).text : "");
}

static void print_proof_row(const struct weights_design *design,
                            const struct partition_proposal *proposal,
                            const struct sample_bill *row, bool has_gpus)
{
    struct buffer line = {0};
    buffer_format(&line, "#   %-8s %5s %9s %s", row->part, text_grouped(row->cpus).text,
                  text_grouped(row->by_cpus).text,
                  held_text(shape_memory_text(row->memory_mb).text, row->by_memory).text);
    if (has_gpus)
        buffer_format(
            &line, " %s",
            held_text(row->gpus > 0 ? text_grouped(row->gpus).text : "", row->by_gpus).text + 5);
    buffer_format(&line, " %9s", text_grouped(row->by_all).text);
    if (design->model == MODEL_DOMINANT_SHARE)
        buffer_format(
            &line, " %9s",
            ratio_text_trimmed(ratio_divide(ratio_whole(row->by_all),
                                            weights_design_partition_billing(design, proposal)),
                               0, 6)
                .text);
    if (rate_has_price(&design->rate))
        buffer_format(&line, "  %s", prices_text(&design->rate, (double)row->by_all).text);
    puts(buffer_text(&line));
    buffer_free(&line);
}

static void print_proof(const struct weights_design *design,
                        const struct partition_proposal *proposal, const struct node_shape *shape)
{
    struct tariff tariff = weights_design_tariff(design, proposal, proposal->weights);
    struct sample_bill rows[SAMPLE_BILLS];
    model_sample_bills(&tariff, shape, rows);
    bool has_gpus = shape_gpus(shape) > 0;
    struct buffer heading = {0};
    buffer_format(&heading, "# On %s node%s of %s", text_grouped(shape->node_count).text,
                  text_plural(shape->node_count), shape_text_among(tariff.shapes, shape).text);
    if (shape->reserved_mb > 0)
        buffer_format(&heading, " (after a MemSpecLimit of %s)",
                      shape_memory_text(shape->reserved_mb).text);
    text_print_line(stdout, "%s:", buffer_text(&heading));
    buffer_free(&heading);
    printf("#   %-8s %5s %9s %9s %9s%s %9s%s%s\n", "PART", "CPUS", "BILL", "MEMORY", "BILLS",
           has_gpus ? " GPUS      BILL" : "", "TOGETHER",
           design->model == MODEL_DOMINANT_SHARE ? "     SHARE" : "",
           rate_has_price(&design->rate) ? "  AN HOUR" : "");
    for (size_t i = 0; i < SAMPLE_BILLS; i++)
        print_proof_row(design, proposal, &rows[i], has_gpus);
}

static void print_other_basis(const struct weights_design *design,
                              const struct partition_proposal *proposal)
{
    const char *own_word = design_basis_words[proposal->brief.basis];
    const char *other_word = design_basis_words[weights_design_other_basis(proposal)];
    struct tariff own = weights_design_tariff(design, proposal, proposal->weights);
    struct tariff other = weights_design_tariff(design, proposal, proposal->other_weights);
    printf("# Its nodes are mixed. The above is --mixed %s; --mixed %s gives\n", own_word,
           other_word);
    text_print_line(stdout, "#   TRESBillingWeights=\"%s\"", proposal->other_weights);
    printf("#   %-32s %10s %10s\n", "A whole node bills", own_word, other_word);
    for (size_t i = 0; i < own.shapes.count; i++) {
        const struct node_shape *shape = &own.shapes.items[i];
        text_print_line(stdout, "#   %-32s %10s %10s", shape_text_among(own.shapes, shape).text,
                        text_grouped(tariff_bill_whole(&own, shape).billing).text,
                        text_grouped(tariff_bill_whole(&other, shape).billing).text);
    }
}

static void print_dropped_weights(const struct weights *present)
{
    for (size_t i = 0; i < present->count; i++) {
        const struct weight *weight = &present->items[i];
        if (!text_list_has("cpu,mem,node", weight->tres) &&
            !text_starts_with(weight->tres, "gres/gpu"))
            text_print_line(stdout, "# It now also has %s: add that back, on the new scale.",
                            weight->item);
    }
}

static void print_change_of_price(const struct weights_design *design,
                                  const struct partition_proposal *proposal)
{
    const struct ratio now = weights_design_cpu_price_now(design, proposal);
    const struct ratio then = ratio_multiply(proposal->brief.cpu_billing, design->rate.price);
    if (ratio_is_valid(now) && ratio_is_valid(then) &&
        fabs(ratio_to_double(ratio_subtract(then, now))) > ratio_to_double(now) / 100)
        text_print_line(
            stdout, "# A CPU-hour here goes from %s to %s.",
            money_price_text(design->rate.currency, ratio_round(now, 6, ROUND_NEAREST)).text,
            money_price_text(design->rate.currency, ratio_round(then, 6, ROUND_NEAREST)).text);
}

static void print_proposal(const struct weights_design *design,
                           const struct partition_proposal *proposal)
{
    const char *name = proposal->present.partition->name;
    putchar('\n');
    if (proposal->why_unchanged) {
        text_print_line(stdout, "# %s is left as it is: %s.", name, proposal->why_unchanged);
        return;
    }
    const uint64_t default_mb = weights_design_default_memory_mb(design, proposal);
    text_print_line(stdout, "%s",
                    design_partition_line(proposal->present.partition, proposal->weights,
                                          default_mb, design->arena));
    if (default_mb > 0)
        puts("# Without DefMemPerCPU, a job that names no memory gets all of a node's.");
    print_change_of_price(design, proposal);
    if (design->model == MODEL_DOMINANT_SHARE)
        printf("# The whole partition bills %s: a job's billing over that is its dominant share.\n",
               ratio_text_grouped(weights_design_partition_billing(design, proposal), 0).text);
    print_dropped_weights(&proposal->present.weights);
    struct shape_list shapes = proposal->present.shapes;
    if (!shapes_are_mixed(shapes)) {
        struct node_shape shape = *shapes_smallest(shapes);
        shape.node_count = shapes_total(shapes, design->arena).node_count;
        print_proof(design, proposal, &shape);
        return;
    }
    for (size_t i = 0; i < shapes.count; i++)
        print_proof(design, proposal, &shapes.items[i]);
    if (proposal->other_weights)
        print_other_basis(design, proposal);
}

/* Accounts and QOS with a price of their own keep its proportion to the site's. */
static void print_own_prices(const struct weights_design *design)
{
    const struct ratio factor = ratio_divide(design->rate.price, design->configured.price);
    const char *old_tres = design->configured.tres;
    for (size_t i = 0; i < design->config->section_count; i++) {
        const struct rate_section *section = &design->config->sections[i];
        const struct holder *holder = snapshot_find_holder(design->snapshot, section->holder);
        const char *tres = *section->tres
                               ? section->tres
                               : config_rate(design->config, design->snapshot, holder).tres;
        if (!ratio_is_valid(section->price) || !text_equal(tres, old_tres))
            continue;
        const bool is_qos = text_starts_with(section->holder, "qos:");
        text_print_line(stdout, "#   [%s %s]", is_qos ? "qos" : "account",
                        section->holder + (is_qos ? sizeof "qos:" - 1 : 0));
        printf("#   tres = billing\n#   price = %s\n",
               ratio_text_exact(ratio_multiply(section->price, factor)).text);
    }
}

static void print_price(const struct weights_design *design)
{
    if (!design->is_from_money && !weights_design_changes_price(design))
        return;
    printf("\n# In budgettop.conf, for every partition alike:\n"
           "#   [money]\n#   tres = billing\n#   price = %s\n",
           ratio_text_exact(design->rate.price).text);
    if (!weights_design_changes_price(design))
        return;
    print_own_prices(design);
    text_print_line(stdout, "# The price must change with the weights: it is now %s.",
                    rate_price_text(&design->configured).text);
    puts("# Slurm keeps limits and usage in minutes, so set every budget again afterwards.");
}

static const char *finding_text(const struct finding *finding, struct arena *arena)
{
    return arena_format(arena, "%s: %s", finding->subject, finding->text);
}

void design_print(const struct weights_design *design)
{
    print_preamble(design);
    print_cluster_lines(design);
    for (size_t i = 0; i < design->count; i++)
        print_proposal(design, &design->proposals[i]);
    print_price(design);
    struct findings findings = {0};
    weights_design_check(design, &findings);
    if (findings.count > 0)
        puts("\n# With all of that in place, doctor will still warn:");
    for (size_t i = 0; i < findings.count; i++)
        text_print_line(stdout, "#   %s", finding_text(&findings.items[i], design->arena));
    findings_free(&findings);
}

static void put_proof(const struct tariff *tariff, const struct node_shape *shape,
                      struct json_writer *json)
{
    struct sample_bill rows[SAMPLE_BILLS];
    model_sample_bills(tariff, shape, rows);
    for (size_t i = 0; i < SAMPLE_BILLS; i++) {
        json_begin_object(json, NULL);
        json_put_text(json, "node", shape->first_node);
        json_put_text(json, "part", rows[i].part);
        json_put_count(json, "cpus", rows[i].cpus);
        json_put_count(json, "memory_mb", rows[i].memory_mb);
        json_put_count(json, "gpus", rows[i].gpus);
        json_put_count(json, "by_cpus", rows[i].by_cpus);
        json_put_count(json, "by_memory", rows[i].by_memory);
        put_count_if(json, "by_gpus", rows[i].gpus > 0, rows[i].by_gpus);
        json_put_count(json, "billing", rows[i].by_all);
        json_end_object(json);
    }
}

static void put_proposal(const struct weights_design *design,
                         const struct partition_proposal *proposal, struct json_writer *json)
{
    struct tariff tariff = weights_design_tariff(design, proposal, proposal->weights);
    json_begin_object(json, NULL);
    json_put_text(json, "partition", tariff.partition->name);
    json_put_text(json, "weights", proposal->weights);
    const uint64_t default_mb = weights_design_default_memory_mb(design, proposal);
    put_count_if(json, "default_mem_per_cpu_mb", default_mb > 0, default_mb);
    json_put_text(json, "basis", design_basis_words[proposal->brief.basis]);
    json_put_text(json, "other_basis_weights", proposal->other_weights);
    json_put_literal(json, "partition_billing",
                     ratio_text(weights_design_partition_billing(design, proposal), 0).text);
    json_begin_array(json, "proof");
    for (size_t i = 0; i < tariff.shapes.count; i++)
        put_proof(&tariff, &tariff.shapes.items[i], json);
    json_end_array(json);
    json_end_object(json);
}

void design_put_json(const struct weights_design *design, struct json_writer *json)
{
    json_put_text(json, "model", design_model_words[design->model]);
    json_put_text(json, "formula", formula_name(design->formula));
    put_price(json, &design->rate);
    json_put_flag(json, "price_must_change", weights_design_changes_price(design));
    struct findings findings = {0};
    weights_design_check(design, &findings);
    json_begin_array(json, "warnings");
    for (size_t i = 0; i < findings.count; i++)
        json_put_text(json, NULL, finding_text(&findings.items[i], design->arena));
    json_end_array(json);
    findings_free(&findings);
    json_begin_array(json, "designs");
    for (size_t i = 0; i < design->count; i++) {
        if (!design->proposals[i].why_unchanged)
            put_proposal(design, &design->proposals[i], json);
    }
    json_end_array(json);
}
