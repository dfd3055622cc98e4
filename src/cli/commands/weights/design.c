/* budgettop weights design: reads the flags. query/weights_design.c works the weights out. */
#include <string.h>

#include "cli/commands/weights/design_print.h"
#include "cli/commands/weights/design_settings.h"
#include "cli/commands/weights_input.h"
#include "money/prices.h"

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

static enum status read_minimum(const char *text, struct weights_design *design,
                                struct error *error)
{
    size_t length = strcspn(text, "%");
    bool is_percent = text_equal(text + length, "%");
    if (ratio_parse(is_percent ? text_short("%.*s", (int)length, text).text : text,
                    &design->minimum))
        design->minimum = ratio_divide(design->minimum, ratio_whole(is_percent ? 100 : 1));
    if (ratio_sign(design->minimum) <= 0 || ratio_compare(design->minimum, ratio_whole(1)) > 0)
        return fail_usage(error, "bad --minimum '%s': expected a part of a node: 1/4, 0.25 or 25%%",
                          text);
    if (design->formula == FORMULA_SUM)
        return fail(error,
                    "the sum formula has no minimum charge: it would add a Node weight to "
                    "every job; a minimum needs PriorityFlags=MAX_TRES, or no --keep-formula");
    return STATUS_OK;
}

static enum status read_model(const struct session *session, struct weights_design *design,
                              struct error *error)
{
    bool has_equivalence =
        session_has(session, "gb-per-cpu") || session_has(session, "cpus-per-gpu");
    bool has_rate_card = session_has(session, "gb-price") || session_has(session, "gpu-price");
    int model = has_rate_card     ? MODEL_RATE_CARD
                : has_equivalence ? MODEL_CPU_EQUIVALENTS
                                  : MODEL_NODE_SHARE;
    if (choose_word(session, "model", design_model_words, &model, error) != STATUS_OK)
        return STATUS_USAGE;
    int basis = model == MODEL_DOMINANT_SHARE ? BASIS_TOTAL : BASIS_SMALLEST;
    if (choose_word(session, "mixed", design_basis_words, &basis, error) != STATUS_OK)
        return STATUS_USAGE;
    if (has_equivalence && model != MODEL_CPU_EQUIVALENTS)
        return fail_usage(error, "--gb-per-cpu and --cpus-per-gpu are for --model cpu-equivalents");
    if (has_rate_card && model != MODEL_RATE_CARD)
        return fail_usage(error, "--gb-price and --gpu-price are for --model rate-card");
    if (model == MODEL_RATE_CARD && !session_has(session, "core-price"))
        return fail_usage(error, "a rate card needs --core-price");
    design->is_from_money =
        session_has(session, "core-price") || session_has(session, "node-price");
    if (design->is_from_money &&
        (session_has(session, "per-core") || session_has(session, "per-node")))
        return fail_usage(error, "give either billing (--per-core, --per-node) or money "
                                 "(--core-price, --node-price), not both");
    const struct policy *policy = &design->snapshot->policy;
    if (session_has(session, "keep-formula") && !policy->is_known)
        return fail(error, "this source does not give the cluster's formula");
    design->model = (enum model)model;
    design->basis = (enum model_basis)basis;
    design->formula = session_has(session, "keep-formula") || model == MODEL_RATE_CARD
                          ? policy->formula
                          : FORMULA_MAX_TRES;
    const char *minimum = session_value(session, "minimum");
    return minimum ? read_minimum(minimum, design, error) : STATUS_OK;
}

static enum status design_weights(struct session *session, struct weights_input *input,
                                  struct error *error)
{
    struct weights_design design = {
        .snapshot = input->snapshot,
        .config = input->config,
        .rate = weights_input_rate(input),
        .configured = prices_billing_rate(input->config, input->snapshot, NULL),
        .has_named_partitions = session_has(session, "partition"),
        .has_given_price = ratio_is_valid(input->price),
        .arena = &input->arena,
    };
    if (!rate_has_price(&design.configured))
        design.configured = config_rate(input->config, input->snapshot, NULL);
    struct ratio price_now = design.rate.price;
    enum status status = read_model(session, &design, error);
    if (status == STATUS_OK)
        status = design_read_settings(session, &design, error);
    if (status == STATUS_OK)
        status = weights_design_make(&design, input->partitions, input->partition_count, error);
    if (status != STATUS_OK)
        return status;
    if (ratio_is_valid(price_now) && ratio_compare(price_now, design.rate.price) != 0)
        session_warn("the new price changes what every billing limit is worth; "
                     "--price %s keeps the present one",
                     ratio_text_exact(price_now).text);
    if (session_json(session))
        design_put_json(&design, session_json(session));
    else
        design_print(&design);
    return STATUS_OK;
}

static enum status run(struct session *session, struct error *error)
{
    return weights_input_run(session, design_weights, error);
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
    {0},
};

const struct command command_weights_design = {
    .name = "weights design",
    .summary = "work out billing weights from the nodes, and prove them",
    .groups = FLAGS_JSON,
    .flags = flags,
    .run = run,
};
