#include <string.h>

#include "cli/commands/weights/design_print.h"
#include "cli/commands/weights/design_settings.h"
#include "money/prices.h"
#include "rules/billing/tally.h"
#include "weights/design.h"

/* In the setting's own unit: billing or money. */
static struct ratio worth_of_cpu(const struct design_setting *setting, struct shape_list shapes,
                                 enum model_basis basis)
{
    if (text_list_has("per-node,node-price", setting->flag))
        return ratio_divide(setting->figure, model_node_cpus(shapes, basis));
    return ratio_divide(setting->figure, ratio_whole(shape_core_cpus(shapes_smallest(shapes))));
}

static enum status choose_word(const struct session *session, const char *flag,
                               const char *const *words, int *chosen, struct error *error)
{
    const char *typed = session_value(session, flag);
    if (!typed)
        return STATUS_OK;
    struct buffer known = {0};
    for (*chosen = 0; words[*chosen] && !text_equal_caseless(words[*chosen], typed); ++*chosen) {
        buffer_separate(&known, ", ");
        buffer_add_text(&known, words[*chosen]);
    }
    error_format(error, "bad --%s '%s': expected one of %s", flag, typed, buffer_text(&known));
    buffer_free(&known);
    return words[*chosen] ? STATUS_OK : STATUS_USAGE;
}

static enum status read_minimum(const char *text, struct design_sheet *sheet, struct error *error)
{
    size_t length = strcspn(text, "%");
    bool is_percent = text_equal(text + length, "%");
    if (ratio_parse(is_percent ? text_short("%.*s", (int)length, text).text : text,
                    &sheet->minimum))
        sheet->minimum = ratio_divide(sheet->minimum, ratio_whole(is_percent ? 100 : 1));
    if (ratio_sign(sheet->minimum) <= 0 || ratio_compare(sheet->minimum, ratio_whole(1)) > 0)
        return fail_usage(error, "bad --minimum '%s': expected a part of a node: 1/4, 0.25 or 25%%",
                          text);
    if (sheet->formula == FORMULA_SUM)
        return fail(error,
                    "the sum formula has no minimum charge: it would add a Node weight to "
                    "every job; a minimum needs PriorityFlags=MAX_TRES, or no --keep-formula");
    return STATUS_OK;
}

static enum status read_brief(const struct session *session, struct design_sheet *sheet,
                              struct model_brief *brief, struct error *error)
{
    bool has_equivalence =
        session_has(session, "gb-per-cpu") || session_has(session, "cpus-per-gpu");
    bool has_card = session_has(session, "gb-price") || session_has(session, "gpu-price");
    int model = has_card          ? MODEL_RATE_CARD
                : has_equivalence ? MODEL_CPU_EQUIVALENTS
                                  : MODEL_NODE_SHARE;
    if (choose_word(session, "model", design_model_words, &model, error) != STATUS_OK)
        return STATUS_USAGE;
    int basis = model == MODEL_DOMINANT_SHARE ? BASIS_TOTAL : BASIS_SMALLEST;
    if (choose_word(session, "mixed", design_basis_words, &basis, error) != STATUS_OK)
        return STATUS_USAGE;
    if (has_equivalence && model != MODEL_CPU_EQUIVALENTS)
        return fail_usage(error, "--gb-per-cpu and --cpus-per-gpu are for --model cpu-equivalents");
    if (has_card && model != MODEL_RATE_CARD)
        return fail_usage(error, "--gb-price and --gpu-price are for --model rate-card");
    if (model == MODEL_RATE_CARD && !session_has(session, "core-price"))
        return fail_usage(error, "a rate card needs --core-price");
    sheet->is_from_money = session_has(session, "core-price") || session_has(session, "node-price");
    if (sheet->is_from_money &&
        (session_has(session, "per-core") || session_has(session, "per-node")))
        return fail_usage(error, "give either billing (--per-core, --per-node) or money "
                                 "(--core-price, --node-price), not both");
    const struct policy *policy = &sheet->snapshot->policy;
    if (session_has(session, "keep-formula") && !policy->is_known)
        return fail(error, "this source does not give the cluster's formula");
    sheet->model = (enum model)model;
    sheet->formula = session_has(session, "keep-formula") || model == MODEL_RATE_CARD
                         ? policy->formula
                         : FORMULA_MAX_TRES;
    const char *minimum = session_value(session, "minimum");
    enum status status = minimum ? read_minimum(minimum, sheet, error) : STATUS_OK;
    *brief = (struct model_brief){.model = sheet->model,
                                  .basis = (enum model_basis)basis,
                                  .formula = sheet->formula,
                                  .minimum = sheet->minimum};
    return status;
}

static bool has_card(const struct design_sheet *sheet, const struct design_settings *settings,
                     const char *partition)
{
    const struct design_setting *price =
        design_settings_find(settings, DESIGN_PRICE_FLAGS, partition);
    return sheet->model == MODEL_RATE_CARD && price && text_equal(price->flag, "core-price");
}

/*
 * In money: one price for all the partition's GPUs or, if any type has its own, one for each type.
 * False if some GPU has none.
 */
static bool price_gpus(const struct design_settings *settings, const struct tariff *present,
                       struct arena *arena, struct gpu_billing **prices, size_t *count)
{
    const struct tres_list gres = shapes_total(present->shapes, arena).gres;
    const struct ratio usual =
        design_settings_figure(settings, "gpu-price", present->partition->name);
    struct gpu_billing *items = *prices = arena_new(arena, gres.count + 1, sizeof *items);
    uint64_t priced_gpus = 0;
    bool is_by_type = false;
    *count = 0;
    for (size_t i = 0; i < gres.count; i++) {
        const char *tres = gres.items[i].tres;
        if (!tally_is_type_of(tres, "gres/gpu"))
            continue;
        const struct design_setting *own = design_settings_find(settings, "gpu-price", tres);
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

static const char *why_left(const struct session *session, const struct design_sheet *sheet,
                            const struct design_settings *settings, const struct tariff *present)
{
    const struct design_setting *worth =
        design_settings_find(settings, DESIGN_WORTH_FLAGS, present->partition->name);
    bool is_named = session_has(session, "partition") || (worth && *worth->target);
    if (present->shapes.count == 0)
        return "it has no nodes";
    if (!is_named && (present->kind == TARIFF_FREE || present->kind == TARIFF_SPONSORED))
        return "it is free; name it with -p to bill it";
    if (sheet->is_from_money &&
        !design_settings_find(settings, DESIGN_PRICE_FLAGS, present->partition->name))
        return "no price was given for it";
    struct gpu_billing *gpus = NULL;
    size_t count = 0;
    if (has_card(sheet, settings, present->partition->name) &&
        !price_gpus(settings, present, sheet->arena, &gpus, &count))
        return "some of its GPUs have no --gpu-price";
    return NULL;
}

/* --price; else the configured one if it is fine enough, or prices other partitions; else a new. */
static struct ratio unit_price(const struct design_sheet *sheet, const struct weights_input *input,
                               const struct design_settings *settings)
{
    struct ratio lowest = RATIO_NONE;
    for (size_t i = 0; i < sheet->count; i++) {
        const struct partition_design *design = &sheet->designs[i];
        if (design->why_left)
            continue;
        struct ratio price = worth_of_cpu(
            design_settings_find(settings, DESIGN_PRICE_FLAGS, design->present.partition->name),
            design->present.shapes, design->brief.basis);
        if (!ratio_is_valid(lowest) || ratio_compare(price, lowest) < 0)
            lowest = price;
    }
    struct ratio cheapest_billing = ratio_divide(lowest, sheet->rate.price);
    if (ratio_is_valid(input->price) ||
        (rate_has_price(&sheet->rate) && design_sheet_left_partition(sheet)) ||
        ratio_compare(cheapest_billing, ratio_whole(DESIGN_CPU_BILLING)) >= 0)
        return sheet->rate.price;
    return design_unit_price(lowest);
}

/* Without prices in money: the price at which the usual partition's cores cost what they do now. */
static struct ratio price_keeping_cores(const struct design_sheet *sheet)
{
    const struct partition_design *usual = NULL;
    for (size_t i = 0; i < sheet->count; i++) {
        const struct partition_design *design = &sheet->designs[i];
        if (!design->why_left && (!usual || design->present.partition->is_default))
            usual = design;
    }
    if (!usual || design_sheet_left_partition(sheet))
        return sheet->rate.price;
    const struct ratio price =
        ratio_divide(design_sheet_cpu_price_now(sheet, usual), usual->brief.cpu_billing);
    /* A small change is a new price for that partition, and no new scale. */
    const double change = ratio_to_double(ratio_divide(price, sheet->rate.price));
    return ratio_sign(price) <= 0 || (change >= 0.5 && change <= 2) ? sheet->rate.price : price;
}

static void add_card(const struct design_sheet *sheet, const struct design_settings *settings,
                     const struct tariff *present, struct model_brief *brief)
{
    const struct ratio gb_price =
        design_settings_figure(settings, "gb-price", present->partition->name);
    brief->gb_billing =
        ratio_is_valid(gb_price) ? ratio_divide(gb_price, sheet->rate.price) : ratio_whole(0);
    struct gpu_billing *gpus = NULL;
    price_gpus(settings, present, sheet->arena, &gpus, &brief->gpu_count);
    for (size_t i = 0; i < brief->gpu_count; i++)
        gpus[i].billing = ratio_divide(gpus[i].billing, sheet->rate.price);
    brief->gpus = gpus;
}

static struct model_brief brief_on(const struct design_sheet *sheet,
                                   const struct design_settings *settings,
                                   const struct partition_design *design, enum model_basis basis)
{
    const char *name = design->present.partition->name;
    const struct design_setting *worth = design_settings_find(settings, DESIGN_WORTH_FLAGS, name);
    struct model_brief brief = design->brief;
    brief.basis = basis;
    brief.cpu_billing = worth ? worth_of_cpu(worth, design->present.shapes, basis)
                              : ratio_whole(DESIGN_CPU_BILLING);
    if (sheet->is_from_money)
        brief.cpu_billing = ratio_divide(brief.cpu_billing, sheet->rate.price);
    brief.gb_per_cpu = design_settings_figure(settings, "gb-per-cpu", name);
    brief.cpus_per_gpu = design_settings_figure(settings, "cpus-per-gpu", name);
    if (has_card(sheet, settings, name))
        add_card(sheet, settings, &design->present, &brief);
    else if (brief.model == MODEL_RATE_CARD)
        brief.model = MODEL_NODE_SHARE;
    return brief;
}

static enum status work_out(const struct design_sheet *sheet,
                            const struct design_settings *settings, struct partition_design *design,
                            struct error *error)
{
    struct shape_list shapes = design->present.shapes;
    design->brief = brief_on(sheet, settings, design, design->brief.basis);
    design->weights = model_weights(&design->brief, shapes, sheet->arena);
    if (shapes_are_mixed(shapes) && design->brief.model != MODEL_RATE_CARD) {
        struct model_brief other =
            brief_on(sheet, settings, design,
                     design->brief.basis == BASIS_TOTAL ? BASIS_SMALLEST : BASIS_TOTAL);
        design->other_weights = model_weights(&other, shapes, sheet->arena);
    }
    if (weights_validate(design->weights, "", error) != STATUS_OK)
        return fail_within(error, "the figures for %s are too extreme",
                           design->present.partition->name);
    return STATUS_OK;
}

static enum status design_all(struct session *session, struct weights_input *input,
                              struct design_sheet *sheet, struct error *error)
{
    struct design_settings settings = {0};
    struct model_brief brief;
    enum status status = read_brief(session, sheet, &brief, error);
    if (status == STATUS_OK)
        status = design_settings_read(session, input, &settings, error);
    if (status != STATUS_OK)
        return status;
    bool has_any = false;
    for (size_t i = 0; i < sheet->count; i++) {
        struct partition_design *design = &sheet->designs[i];
        design->present = tariff_of(sheet->snapshot, input->partitions[i], sheet->arena);
        design->brief = brief;
        design->why_left = why_left(session, sheet, &settings, &design->present);
        has_any |= !design->why_left;
    }
    if (!has_any)
        return fail(error, "there is no partition to design for: %s",
                    sheet->count > 0 ? sheet->designs[0].why_left : "the cluster has none");
    if (sheet->is_from_money)
        sheet->rate.price = unit_price(sheet, input, &settings);
    for (size_t i = 0; i < sheet->count && status == STATUS_OK; i++) {
        if (!sheet->designs[i].why_left)
            status = work_out(sheet, &settings, &sheet->designs[i], error);
    }
    if (status == STATUS_OK && !sheet->is_from_money && !ratio_is_valid(input->price))
        sheet->rate.price = price_keeping_cores(sheet);
    return status;
}

static enum status design(struct session *session, struct weights_input *input, struct error *error)
{
    struct design_sheet sheet = {
        .snapshot = input->snapshot,
        .config = input->config,
        .rate = weights_input_rate(input),
        .configured = prices_billing_rate(input->config, input->snapshot, NULL),
        .designs = arena_new(&input->arena, input->partition_count + 1, sizeof *sheet.designs),
        .count = input->partition_count,
        .arena = &input->arena,
    };
    if (!rate_has_price(&sheet.configured))
        sheet.configured = config_rate(input->config, input->snapshot, NULL);
    struct ratio price_now = sheet.rate.price;
    enum status status = design_all(session, input, &sheet, error);
    if (status != STATUS_OK)
        return status;
    if (ratio_is_valid(price_now) && ratio_compare(price_now, sheet.rate.price) != 0)
        session_warn("the new price changes what every billing limit is worth; "
                     "--price %s keeps the present one",
                     ratio_text_exact(price_now).text);
    if (session_json(session))
        design_sheet_put(&sheet, session_json(session));
    else
        design_sheet_print(&sheet);
    return STATUS_OK;
}

static enum status run(struct session *session, struct error *error)
{
    struct weights_input input = {0};
    struct weights_input_request request = {.partitions = session_value(session, "partition")};
    enum status status = weights_input_open(session, request, &input, error);
    if (status == STATUS_OK)
        status = design(session, &input, error);
    weights_input_close(&input);
    return status;
}

static const struct flag flags[] = {
    PARTITION_FLAG,
    {"model", 0, "MODEL", "node-share (the default), cpu-equivalents, dominant-share, rate-card"},
    {"per-core", 0, "[PART=]N", "what a core bills; by default 1000 for each of its CPUs"},
    {"per-node", 0, "[PART=]N", "what a whole node bills"},
    {"core-price", 0, "[PART=]MONEY", "what a core-hour costs"},
    {"gb-price", 0, "[PART=]MONEY", "a rate card: what a GB of memory costs an hour"},
    {"gpu-price", 0, "[PART=]MONEY", "a rate card: a GPU-hour; also TYPE=MONEY"},
    {"node-price", 0, "[PART=]MONEY", "what a node-hour costs"},
    {"gb-per-cpu", 0, "[PART=]N", "CPU equivalents: so many GB count as one CPU"},
    {"cpus-per-gpu", 0, "[PART=]N", "CPU equivalents: a GPU counts as so many CPUs"},
    {"minimum", 0, "FRACTION", "charge at least this much of each node, such as 1/4"},
    {"mixed", 0, "BASIS", "for mixed nodes, go by the smallest shape or by the total"},
    {"keep-formula", 0, NULL, "design for the cluster's formula, not for MAX_TRES"},
    PRICE_FLAG,
    SLURM_CONF_FLAG,
    {"json", 0, NULL, "print JSON"},
    {0},
};

const struct command command_weights_design = {
    .name = "weights design",
    .operands = "",
    .summary = "work out billing weights from the nodes, and prove them",
    .flags = flags,
    .run = run,
};
