/* budgettop weights: each partition's billing weights as prices. */
#include <math.h>

#include "cli/commands/optional.h"
#include "cli/commands/weights_input.h"
#include "cli/paragraph.h"
#include "money/prices.h"
#include "query/doctor/ignored_weights.h"
#include "rules/billing/tariff.h"

#define AXIS_COLUMNS 16

enum {
    PARTITION,
    KIND,
    NODES,
    SHAPE,
    CPUS,
    MEMORY,
    GPUS,
    CPU_HOUR,
    GB_HOUR,
    GPU_HOUR,
    NODE_HOUR,
    CPU_BILLING,
    GB_BILLING,
    GPU_BILLING,
    NODE_BILLING,
    EVEN_GB,
    WEIGHTS,
    FORMULA,
};

static const struct column columns[] = {
    [PARTITION] = {"partition", "PARTITION", 0, NULL},
    [KIND] = {"kind", "KIND", COLUMN_NOT_TABLE, NULL},
    [NODES] = {"nodes", "NODES", COLUMN_RIGHT, NULL},
    [SHAPE] = {"shape", "EACH", COLUMN_NOT_FLAT | COLUMN_NOT_JSON, NULL},
    [CPUS] = {"cpus", "CPUS", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [MEMORY] = {"memory_mb", "MB", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [GPUS] = {"gpus", "GPUS", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [CPU_HOUR] = {"cpu_hour", "CPU", COLUMN_RIGHT, NULL},
    [GB_HOUR] = {"gb_hour", "GB", COLUMN_RIGHT, NULL},
    [GPU_HOUR] = {"gpu_hour", "GPU", COLUMN_RIGHT | COLUMN_IF_FILLED, NULL},
    [NODE_HOUR] = {"node_hour", "NODE", COLUMN_RIGHT, NULL},
    [CPU_BILLING] = {"cpu_billing", "CPU BILLING", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [GB_BILLING] = {"gb_billing", "GB BILLING", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [GPU_BILLING] = {"gpu_billing", "GPU BILLING", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [NODE_BILLING] = {"node_billing", "NODE BILLING", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [EVEN_GB] = {"even_gb_per_cpu", "EVEN GB/CPU", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [WEIGHTS] = {"weights", "WEIGHTS", COLUMN_NOT_TABLE, "TRESBillingWeights"},
    [FORMULA] = {"formula", "FORMULA", COLUMN_NOT_TABLE, NULL},
};

static void list_price(struct listing *listing, size_t column, const struct rate *rate,
                       double billing)
{
    if (!isnan(billing))
        listing_figure(
            listing, column, prices_text(rate, billing).text,
            ratio_text_trimmed(prices_hour(rate, billing), rate->currency->decimals, 10).text);
}

static void list_unknown(struct listing *listing, size_t price_column, size_t billing_column)
{
    listing_absent(listing, price_column, "unknown");
    listing_absent(listing, billing_column, "unknown");
}

static void list_shape(struct listing *listing, const struct tariff *tariff,
                       const struct node_shape *shape, const struct rate *rate, struct arena *arena)
{
    struct unit_billing units = tariff_units(tariff, shape);
    listing_text(listing, PARTITION, tariff->partition->name);
    listing_text(listing, KIND, tariff_kind_word(tariff->kind));
    listing_count(listing, NODES, shape ? shape->node_count : 0);
    if (shape) {
        listing_text(listing, SHAPE, shape_text_among(tariff->shapes, shape).text);
        listing_count(listing, CPUS, shape->cpus);
        listing_count(listing, MEMORY, shape->memory_mb);
        listing_count(listing, GPUS, shape_gpus(shape));
    }
    list_price(listing, CPU_HOUR, rate, units.cpu);
    list_price(listing, GB_HOUR, rate, units.gb);
    list_price(listing, GPU_HOUR, rate, units.gpu);
    list_price(listing, NODE_HOUR, rate, units.node);
    listing_number(listing, CPU_BILLING, ratio_from_double(units.cpu), 6);
    listing_number(listing, GB_BILLING, ratio_from_double(units.gb), 6);
    listing_number(listing, GPU_BILLING, ratio_from_double(units.gpu), 6);
    if (!isnan(units.node))
        listing_count(listing, NODE_BILLING, tariff_bill_whole(tariff, shape).billing);
    if (units.is_gpu_unknown)
        list_unknown(listing, GPU_HOUR, GPU_BILLING);
    if (units.is_node_unknown)
        list_unknown(listing, NODE_HOUR, NODE_BILLING);
    listing_number(listing, EVEN_GB, ratio_from_double(units.even_gb_per_cpu), 3);
    listing_text(listing, WEIGHTS, tariff->partition->billing_weights);
    listing_text(listing, FORMULA, tariff_formula_text(tariff, arena));
    listing_end_row(listing);
}

/* An axis of GB per CPU: '#' where memory bills more than the CPUs, and '|' at the node's own. */
static void print_memory_axis(const struct tariff *tariff)
{
    const struct node_shape *shape = shapes_smallest(tariff->shapes);
    double even = tariff_units(tariff, NULL).even_gb_per_cpu;
    if (isnan(even) || !shape || shape->memory_mb == 0) {
        text_print_line(stdout, "  %s", tariff_memory_text(tariff).text);
        return;
    }
    double own = (double)shape->memory_mb / MB_PER_GB / (double)shape->cpus;
    double scale = AXIS_COLUMNS / (2 * fmax(own, even));
    char axis[AXIS_COLUMNS + 1] = {0};
    for (int i = 0; i < AXIS_COLUMNS; i++)
        axis[i] = i + 0.5 < even * scale ? '.' : '#';
    axis[lround(own * scale)] = '|';
    text_print_line(stdout, "  %s  %s (| the node's %.1f)", axis, tariff_memory_text(tariff).text,
                    own);
}

static void print_tariff(const struct tariff *tariff, struct arena *arena)
{
    const struct partition *partition = tariff->partition;
    putchar('\n');
    text_print_line(stdout, "%s  %s", partition->name,
                    *partition->billing_weights ? partition->billing_weights : "(no weights)");
    if (tariff->kind == TARIFF_SPONSORED) {
        puts("  sponsored: free to those whom it admits");
    } else if (tariff->kind == TARIFF_FREE) {
        puts("  free, and open to everyone");
    } else if (tariff->kind == TARIFF_INVALID) {
        text_print_line(stdout, "  invalid: %s", tariff->fault);
    } else {
        text_print_line(stdout, "  billing = %s", tariff_formula_text(tariff, arena));
        print_memory_axis(tariff);
    }
}

static void print_heading(const struct policy *policy, const struct rate *rate)
{
    const char *formula = policy->is_known ? formula_name(policy->formula) : "unknown";
    if (rate_has_price(rate))
        text_print_line(stdout, "Prices of an hour, at %s. Formula: %s.",
                        rate_price_text(rate).text, formula);
    else
        text_print_line(stdout, "Billing units, as billing has no price. Formula: %s.", formula);
    if (!policy->is_known)
        puts("This source does not give PriorityFlags, so what depends on them is unknown.\n"
             "--source libslurm and --slurm-conf FILE give them.");
}

static void put_heading(struct json_writer *json, const struct policy *policy,
                        const struct rate *rate)
{
    json_put_text(json, "formula", policy->is_known ? formula_name(policy->formula) : NULL);
    json_put_text(json, "currency", rate->currency->code);
    put_price(json, rate);
}

static void warn_if_budgets_ignore_weights(struct session *session, struct weights_input *input)
{
    struct finding finding;
    const bool is_ignored = ignored_weights_find(input->snapshot, input->config, input->account,
                                                 &input->arena, &finding);
    if (session_json(session))
        json_put_flag(session_json(session), "ignored_by_budgets", is_ignored);
    if (is_ignored && session_is_for_people(session)) {
        putchar('\n');
        paragraph_print("Warning:", sizeof "Warning:",
                        arena_format(&input->arena, "%s; %s.", finding.text, finding.effect));
        paragraph_print_whole("To fix:", sizeof "Warning:", finding.fix);
    } else if (is_ignored) {
        session_warn("%s; see budgettop doctor", finding.text);
    }
}

static enum status show(struct session *session, struct weights_input *input, struct error *error)
{
    struct rate rate = weights_input_rate(input);
    struct arena *arena = &input->arena;
    if (session_json(session))
        put_heading(session_json(session), &input->snapshot->policy, &rate);
    struct listing *listing = NULL;
    enum status status =
        session_open_listing(session, "partitions", columns, COUNT_OF(columns), &listing, error);
    if (status != STATUS_OK)
        return status;
    if (session_is_for_people(session))
        print_heading(&input->snapshot->policy, &rate);
    struct tariff *tariffs = arena_new(arena, input->partition_count + 1, sizeof *tariffs);
    for (size_t i = 0; i < input->partition_count; i++) {
        tariffs[i] = tariff_of(input->snapshot, input->partitions[i], arena);
        if (tariffs[i].shapes.count == 0)
            list_shape(listing, &tariffs[i], NULL, &rate, arena);
        for (size_t j = 0; j < tariffs[i].shapes.count; j++)
            list_shape(listing, &tariffs[i], &tariffs[i].shapes.items[j], &rate, arena);
    }
    session_close_listing(session, listing);
    for (size_t i = 0; session_is_for_people(session) && i < input->partition_count; i++)
        print_tariff(&tariffs[i], arena);
    warn_if_budgets_ignore_weights(session, input);
    return STATUS_OK;
}

static enum status run(struct session *session, struct error *error)
{
    return weights_input_run(session, show, error);
}

static const struct flag flags[] = {
    PARTITION_FLAG,
    {"account", 'A', "ACCOUNT", "at this account's price"},
    PRICE_FLAG,
    SLURM_CONF_FLAG,
    {0},
};

const struct command command_weights = {
    .name = "weights",
    .summary = "show each partition's billing weights as prices",
    .groups = FLAGS_FORMAT,
    .flags = flags,
    .run = run,
};
