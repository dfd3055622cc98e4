#include "cli/commands/weights/design_print.h"

#include <math.h>

#include "money/prices.h"
#include "weights/check.h"
#include "weights/design.h"

const char *const design_model_words[] = {[MODEL_NODE_SHARE] = "node-share",
                                          [MODEL_CPU_EQUIVALENTS] = "cpu-equivalents",
                                          [MODEL_DOMINANT_SHARE] = "dominant-share",
                                          [MODEL_RATE_CARD] = "rate-card",
                                          NULL};
const char *const design_basis_words[] = {
    [BASIS_SMALLEST] = "smallest", [BASIS_TOTAL] = "total", NULL};

static struct tariff designed(const struct design_sheet *sheet,
                              const struct partition_design *design, const char *weights)
{
    struct tariff tariff = tariff_reweighted(&design->present, weights, sheet->arena);
    tariff.formula = sheet->formula;
    tariff.ignores_memory = false;
    return tariff;
}

static struct ratio partition_billing(const struct design_sheet *sheet,
                                      const struct partition_design *design)
{
    struct node_shape total = shapes_total(design->present.shapes, sheet->arena);
    return ratio_multiply(design->brief.cpu_billing, ratio_whole(total.cpus));
}

const struct partition *design_sheet_left_partition(const struct design_sheet *sheet)
{
    for (size_t i = 0; i < sheet->snapshot->partition_count; i++) {
        const struct tariff tariff =
            tariff_of(sheet->snapshot, &sheet->snapshot->partitions[i], sheet->arena);
        bool is_left = tariff.kind == TARIFF_BILLED && tariff.shapes.count > 0;
        for (size_t j = 0; j < sheet->count; j++)
            is_left &= sheet->designs[j].why_left ||
                       sheet->designs[j].present.partition != tariff.partition;
        if (is_left)
            return tariff.partition;
    }
    return NULL;
}

struct ratio design_sheet_cpu_price_now(const struct design_sheet *sheet,
                                        const struct partition_design *design)
{
    if (text_equal(sheet->configured.tres, "cpu"))
        return sheet->configured.price;
    if (!text_equal(sheet->configured.tres, "billing"))
        return RATIO_NONE;
    return ratio_multiply(sheet->configured.price,
                          ratio_from_double(weights_per_unit(&design->present.weights, "cpu")));
}

/* Whether the lines make Slurm allocate memory, which it does not yet. */
static bool starts_allocating_memory(const struct design_sheet *sheet)
{
    if (!sheet->designs[0].present.ignores_memory || design_node_without_memory(sheet->snapshot))
        return false;
    for (size_t i = 0; i < sheet->count; i++) {
        const struct partition_design *design = &sheet->designs[i];
        if (design->why_left)
            continue;
        const struct tariff tariff = designed(sheet, design, design->weights);
        if (weights_per_unit(&tariff.weights, "mem") > 0)
            return true;
    }
    return false;
}

static uint64_t default_memory_mb(const struct design_sheet *sheet,
                                  const struct partition_design *design)
{
    const struct tariff tariff = designed(sheet, design, design->weights);
    const bool is_needed = design->present.ignores_memory
                               ? starts_allocating_memory(sheet)
                               : weights_per_unit(&tariff.weights, "mem") > 0;
    return is_needed ? design_default_memory_mb(sheet->snapshot, &tariff) : 0;
}

/* With commas; "" if Slurm tracks all that the new weights need. */
static const char *untracked_tres(const struct design_sheet *sheet)
{
    struct buffer list = {0};
    for (size_t i = 0; i < sheet->count; i++) {
        const struct partition_design *design = &sheet->designs[i];
        if (design->why_left)
            continue;
        const struct tariff tariff = designed(sheet, design, design->weights);
        tariff_list_untracked(&tariff, sheet->snapshot->cluster.tres_names, &list);
    }
    const char *text = arena_text(sheet->arena, buffer_text(&list));
    buffer_free(&list);
    return text;
}

/* Fills a zeroed list with what would still be wrong once every line is in place. */
static void check_outcome(const struct design_sheet *sheet, struct findings *findings)
{
    struct snapshot *after = snapshot_copy(sheet->snapshot);
    after->policy.formula = sheet->formula;
    after->policy.allocates_memory |= starts_allocating_memory(sheet);
    after->cluster.tres_names = "";
    for (size_t i = 0; i < sheet->count; i++) {
        const struct partition_design *design = &sheet->designs[i];
        struct partition *partition =
            &after->partitions[design->present.partition - sheet->snapshot->partitions];
        if (design->why_left)
            continue;
        partition->billing_weights = design->weights;
        if (default_memory_mb(sheet, design) > 0) {
            partition->default_mem_per_cpu_mb = default_memory_mb(sheet, design);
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

static void print_preamble(const struct design_sheet *sheet)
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
    const struct policy *policy = &sheet->snapshot->policy;
    printf("# %s\n", ideas[sheet->model]);
    puts("# Add each TRESBillingWeights to the partition's own line in slurm.conf.");
    if (sheet->model == MODEL_RATE_CARD) {
        print_how_prices_combine(policy);
        return;
    }
    if (sheet->formula != FORMULA_MAX_TRES)
        printf("# The %s formula adds terms, so each is only a part of the node's price.\n",
               formula_name(sheet->formula));
    if (policy->is_known && policy->formula == sheet->formula)
        return;
    if (policy->is_known)
        printf("# The cluster's formula is %s, and these weights need MAX_TRES in its place.\n",
               formula_name(policy->formula));
    if (policy->is_known && policy->formula == FORMULA_SUM && ratio_is_valid(sheet->minimum))
        puts("# The sum has no minimum charge: it would add the Node weight to every job.");
    const struct partition *left = design_sheet_left_partition(sheet);
    if (left)
        text_print_line(stdout, "# The formula is the whole cluster's: it applies to %s too.",
                        left->name);
    puts("# Keep any other PriorityFlags.\nPriorityFlags=MAX_TRES");
}

static void print_cluster_lines(const struct design_sheet *sheet)
{
    const struct snapshot *snapshot = sheet->snapshot;
    const char *untracked = untracked_tres(sheet);
    if (*untracked) {
        puts("# GPUs are billed only if Slurm tracks them.");
        text_print_line(
            stdout, "%s",
            weights_tracking_line(snapshot->cluster.tres_names, untracked, sheet->arena));
    }
    const struct node *bare = design_node_without_memory(snapshot);
    if (bare)
        text_print_line(stdout, "# Node %s has no RealMemory, so its memory cannot be billed.",
                        bare->name);
    if (bare)
        puts("# Give every node its RealMemory, which slurmd -C prints, and design again.");
    if (starts_allocating_memory(sheet))
        printf("# Memory is billed only if Slurm allocates it.\n%s  # keep any other flags\n",
               design_memory_setting(&snapshot->policy, sheet->arena));
}

static struct short_text held_text(const char *held, uint64_t billing)
{
    return text_short("%9s %9s", held, *held ? text_grouped(billing).text : "");
}

static void print_proof_row(const struct design_sheet *sheet, const struct partition_design *design,
                            const struct proof_row *row, bool has_gpus)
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
    if (sheet->model == MODEL_DOMINANT_SHARE)
        buffer_format(
            &line, " %9s",
            ratio_text_trimmed(
                ratio_divide(ratio_whole(row->by_all), partition_billing(sheet, design)), 0, 6)
                .text);
    if (rate_has_price(&sheet->rate))
        buffer_format(&line, "  %s", prices_text(&sheet->rate, (double)row->by_all).text);
    puts(buffer_text(&line));
    buffer_free(&line);
}

static void print_proof(const struct design_sheet *sheet, const struct partition_design *design,
                        const struct node_shape *shape)
{
    struct tariff tariff = designed(sheet, design, design->weights);
    struct proof_row rows[PROOF_ROWS];
    model_prove(&tariff, shape, rows);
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
           sheet->model == MODEL_DOMINANT_SHARE ? "     SHARE" : "",
           rate_has_price(&sheet->rate) ? "  AN HOUR" : "");
    for (size_t i = 0; i < PROOF_ROWS; i++)
        print_proof_row(sheet, design, &rows[i], has_gpus);
}

static enum model_basis other_basis(const struct partition_design *design)
{
    return design->brief.basis == BASIS_TOTAL ? BASIS_SMALLEST : BASIS_TOTAL;
}

static void print_difference(const struct design_sheet *sheet,
                             const struct partition_design *design)
{
    const char *own_word = design_basis_words[design->brief.basis];
    const char *other_word = design_basis_words[other_basis(design)];
    struct tariff own = designed(sheet, design, design->weights);
    struct tariff other = designed(sheet, design, design->other_weights);
    printf("# Its nodes are mixed. The above is --mixed %s; --mixed %s gives\n", own_word,
           other_word);
    text_print_line(stdout, "#   TRESBillingWeights=\"%s\"", design->other_weights);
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

static void print_change_of_price(const struct design_sheet *sheet,
                                  const struct partition_design *design)
{
    const struct ratio now = design_sheet_cpu_price_now(sheet, design);
    const struct ratio then = ratio_multiply(design->brief.cpu_billing, sheet->rate.price);
    if (ratio_is_valid(now) && ratio_is_valid(then) &&
        fabs(ratio_to_double(ratio_subtract(then, now))) > ratio_to_double(now) / 100)
        text_print_line(
            stdout, "# A CPU-hour here goes from %s to %s.",
            money_price_text(sheet->rate.currency, ratio_round(now, 6, ROUND_NEAREST)).text,
            money_price_text(sheet->rate.currency, ratio_round(then, 6, ROUND_NEAREST)).text);
}

static void print_design(const struct design_sheet *sheet, const struct partition_design *design)
{
    const char *name = design->present.partition->name;
    putchar('\n');
    if (design->why_left) {
        text_print_line(stdout, "# %s is left as it is: %s.", name, design->why_left);
        return;
    }
    const uint64_t default_mb = default_memory_mb(sheet, design);
    text_print_line(stdout, "%s",
                    design_partition_line(design->present.partition, design->weights, default_mb,
                                          sheet->arena));
    if (default_mb > 0)
        puts("# Without DefMemPerCPU, a job that names no memory gets all of a node's.");
    print_change_of_price(sheet, design);
    if (sheet->model == MODEL_DOMINANT_SHARE)
        printf("# The whole partition bills %s: a job's billing over that is its dominant share.\n",
               ratio_text_grouped(partition_billing(sheet, design), 0).text);
    print_dropped_weights(&design->present.weights);
    struct shape_list shapes = design->present.shapes;
    if (!shapes_are_mixed(shapes)) {
        struct node_shape shape = *shapes_smallest(shapes);
        shape.node_count = shapes_total(shapes, sheet->arena).node_count;
        print_proof(sheet, design, &shape);
        return;
    }
    for (size_t i = 0; i < shapes.count; i++)
        print_proof(sheet, design, &shapes.items[i]);
    if (design->other_weights)
        print_difference(sheet, design);
}

static bool must_change_price(const struct design_sheet *sheet)
{
    return rate_has_price(&sheet->rate) && rate_has_price(&sheet->configured) &&
           (!text_equal(sheet->configured.tres, "billing") ||
            ratio_compare(sheet->configured.price, sheet->rate.price) != 0);
}

/* Accounts and QOS with a price of their own keep its proportion to the site's. */
static void print_own_prices(const struct design_sheet *sheet)
{
    const struct ratio factor = ratio_divide(sheet->rate.price, sheet->configured.price);
    const char *old_tres = sheet->configured.tres;
    for (size_t i = 0; i < sheet->config->section_count; i++) {
        const struct rate_section *section = &sheet->config->sections[i];
        const struct holder *holder = snapshot_find_holder(sheet->snapshot, section->holder);
        const char *tres = *section->tres
                               ? section->tres
                               : config_rate(sheet->config, sheet->snapshot, holder).tres;
        if (!ratio_is_valid(section->price) || !text_equal(tres, old_tres))
            continue;
        const bool is_qos = text_starts_with(section->holder, "qos:");
        text_print_line(stdout, "#   [%s %s]", is_qos ? "qos" : "account",
                        section->holder + (is_qos ? sizeof "qos:" - 1 : 0));
        printf("#   tres = billing\n#   price = %s\n",
               ratio_text_exact(ratio_multiply(section->price, factor)).text);
    }
}

static void print_price(const struct design_sheet *sheet)
{
    if (!sheet->is_from_money && !must_change_price(sheet))
        return;
    printf("\n# In budgettop.conf, for every partition alike:\n"
           "#   [money]\n#   tres = billing\n#   price = %s\n",
           ratio_text_exact(sheet->rate.price).text);
    if (!must_change_price(sheet))
        return;
    print_own_prices(sheet);
    text_print_line(stdout, "# The price must change with the weights: it is now %s.",
                    rate_price_text(&sheet->configured).text);
    puts("# Slurm keeps limits and usage in minutes, so set every budget again afterwards.");
}

static const char *finding_text(const struct finding *finding, struct arena *arena)
{
    return arena_format(arena, "%s: %s", finding->subject, finding->text);
}

void design_sheet_print(const struct design_sheet *sheet)
{
    print_preamble(sheet);
    print_cluster_lines(sheet);
    for (size_t i = 0; i < sheet->count; i++)
        print_design(sheet, &sheet->designs[i]);
    print_price(sheet);
    struct findings findings = {0};
    check_outcome(sheet, &findings);
    if (findings.count > 0)
        puts("\n# With all of that in place, doctor will still warn:");
    for (size_t i = 0; i < findings.count; i++)
        text_print_line(stdout, "#   %s", finding_text(&findings.items[i], sheet->arena));
    findings_free(&findings);
}

static void put_proof(const struct tariff *tariff, const struct node_shape *shape,
                      struct json_writer *json)
{
    struct proof_row rows[PROOF_ROWS];
    model_prove(tariff, shape, rows);
    for (size_t i = 0; i < PROOF_ROWS; i++) {
        json_begin_object(json, NULL);
        json_put_text(json, "node", shape->first_node);
        json_put_text(json, "part", rows[i].part);
        json_put_count(json, "cpus", rows[i].cpus);
        json_put_count(json, "memory_mb", rows[i].memory_mb);
        json_put_count(json, "gpus", rows[i].gpus);
        json_put_count(json, "by_cpus", rows[i].by_cpus);
        json_put_count(json, "by_memory", rows[i].by_memory);
        if (rows[i].gpus > 0)
            json_put_count(json, "by_gpus", rows[i].by_gpus);
        else
            json_put_literal(json, "by_gpus", "null");
        json_put_count(json, "billing", rows[i].by_all);
        json_end_object(json);
    }
}

static void put_design(const struct design_sheet *sheet, const struct partition_design *design,
                       struct json_writer *json)
{
    struct tariff tariff = designed(sheet, design, design->weights);
    json_begin_object(json, NULL);
    json_put_text(json, "partition", tariff.partition->name);
    json_put_text(json, "weights", design->weights);
    const uint64_t default_mb = default_memory_mb(sheet, design);
    json_put_literal(json, "default_mem_per_cpu_mb",
                     default_mb > 0 ? ratio_text(ratio_whole(default_mb), 0).text : "null");
    json_put_text(json, "basis", design_basis_words[design->brief.basis]);
    json_put_text(json, "other_basis_weights", design->other_weights);
    json_put_literal(json, "partition_billing",
                     ratio_text(partition_billing(sheet, design), 0).text);
    json_begin_array(json, "proof");
    for (size_t i = 0; i < tariff.shapes.count; i++)
        put_proof(&tariff, &tariff.shapes.items[i], json);
    json_end_array(json);
    json_end_object(json);
}

void design_sheet_put(const struct design_sheet *sheet, struct json_writer *json)
{
    json_put_text(json, "model", design_model_words[sheet->model]);
    json_put_text(json, "formula", formula_name(sheet->formula));
    json_put_text(json, "price",
                  rate_has_price(&sheet->rate) ? ratio_text_exact(sheet->rate.price).text : NULL);
    json_put_flag(json, "price_must_change", must_change_price(sheet));
    struct findings findings = {0};
    check_outcome(sheet, &findings);
    json_begin_array(json, "warnings");
    for (size_t i = 0; i < findings.count; i++)
        json_put_text(json, NULL, finding_text(&findings.items[i], sheet->arena));
    json_end_array(json);
    findings_free(&findings);
    json_begin_array(json, "designs");
    for (size_t i = 0; i < sheet->count; i++) {
        if (!sheet->designs[i].why_left)
            put_design(sheet, &sheet->designs[i], json);
    }
    json_end_array(json);
}
