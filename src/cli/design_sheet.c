#include "cli/design_sheet.h"

#include "billing/check.h"
#include "billing/design.h"
#include "budget/prices.h"

const char *const design_model_words[] = {[MODEL_NODE_SHARE] = "node-share",
                                          [MODEL_CPU_EQUIVALENTS] = "cpu-equivalents",
                                          [MODEL_DOMINANT_SHARE] = "dominant-share",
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

static void print_preamble(const struct design_sheet *sheet)
{
    static const char *const ideas[] = {
        [MODEL_NODE_SHARE] =
            "Node share: a job pays for the largest fraction of a node that it holds.",
        [MODEL_CPU_EQUIVALENTS] =
            "CPU equivalents: so much memory, or a GPU, counts as so many CPUs.",
        [MODEL_DOMINANT_SHARE] =
            "Dominant share: a job pays for the largest fraction of the partition that it holds.",
    };
    const struct policy *policy = &sheet->snapshot->policy;
    printf("# %s\n", ideas[sheet->model]);
    puts("# Add each TRESBillingWeights to the partition's own line in slurm.conf.");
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
    puts("# Keep any other PriorityFlags.\nPriorityFlags=MAX_TRES");
}

static void print_tracking(const struct design_sheet *sheet)
{
    const char *tracked = sheet->snapshot->cluster.tres_names;
    for (size_t i = 0; i < sheet->count; i++) {
        struct node_shape total = shapes_total(sheet->designs[i].present.shapes, sheet->arena);
        if (!sheet->designs[i].why_left && shape_gpus(&total) > 0 &&
            !text_list_has(tracked, "gres/gpu")) {
            puts("# GPUs are billed only if Slurm tracks them.");
            text_print_line(stdout, "%s", weights_tracking_line(tracked, "gres/gpu", sheet->arena));
            return;
        }
    }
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
    struct bill core = tariff_bill_part(&tariff, shape, shape_core_cpus(shape), 0, 0);
    if ((double)core.billing <= core.exact * (1 - WEIGHT_NOTABLE_LOSS))
        printf("# One core comes to %.3g, which Slurm truncates: use larger figures.\n",
               core.exact);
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

static void print_design(const struct design_sheet *sheet, const struct partition_design *design)
{
    const char *name = design->present.partition->name;
    putchar('\n');
    if (design->why_left) {
        text_print_line(stdout, "# %s is left as it is: %s.", name, design->why_left);
        return;
    }
    text_print_line(stdout, "%s", weights_conf_line(name, design->weights, sheet->arena));
    if (sheet->model == MODEL_DOMINANT_SHARE)
        printf("# The whole partition bills %s: a job's billing over that is its dominant share.\n",
               ratio_text_grouped(partition_billing(sheet, design), 0).text);
    print_dropped_weights(&design->present.weights);
    struct shape_list shapes = design->present.shapes;
    if (!design->other_weights) {
        struct node_shape shape = *shapes_smallest(shapes);
        shape.node_count = shapes_total(shapes, sheet->arena).node_count;
        print_proof(sheet, design, &shape);
        return;
    }
    for (size_t i = 0; i < shapes.count; i++)
        print_proof(sheet, design, &shapes.items[i]);
    print_difference(sheet, design);
}

void design_sheet_print(const struct design_sheet *sheet)
{
    print_preamble(sheet);
    print_tracking(sheet);
    if (sheet->designs[0].present.ignores_memory)
        printf("# Memory is billed only if Slurm allocates it.\n%s\n",
               design_memory_line(&sheet->snapshot->policy, sheet->arena));
    for (size_t i = 0; i < sheet->count; i++)
        print_design(sheet, &sheet->designs[i]);
    if (sheet->is_from_money)
        printf("\n# In budgettop.conf, for every partition alike:\n"
               "#   [money]\n#   tres = billing\n#   price = %s\n",
               ratio_text_exact(sheet->rate.price).text);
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
    json_begin_array(json, "designs");
    for (size_t i = 0; i < sheet->count; i++) {
        if (!sheet->designs[i].why_left)
            put_design(sheet, &sheet->designs[i], json);
    }
    json_end_array(json);
}
