/* A rate for a site's own prices of cores, memory and GPUs, with the weights that it needs. */
#include <string.h>

#include "cli/commands/init/draft.h"
#include "cli/commands/weights/design_settings.h"
#include "money/prices.h"
#include "weights/design.h"

static const char weights_reason[] =
    "The weights set those prices, for jobs that start from then on.";

static enum status make_design(struct weights_design *design, const struct session *session,
                               struct error *error)
{
    const struct snapshot *snapshot = design->snapshot;
    const struct partition **partitions =
        arena_new(design->arena, snapshot->partition_count + 1, sizeof(struct partition *));
    for (size_t i = 0; i < snapshot->partition_count; i++)
        partitions[i] = &snapshot->partitions[i];
    enum status status = design_read_settings(session, design, error);
    if (status == STATUS_OK)
        status = weights_design_make(design, partitions, snapshot->partition_count, error);
    const struct partition *left =
        status == STATUS_OK ? weights_design_unchanged_partition(design) : NULL;
    if (left)
        return fail_usage(error, "partition %s needs a price too: %s", left->name,
                          design->proposals[left - snapshot->partitions].why_unchanged);
    return status;
}

static void add_cluster_changes(struct config_draft *draft, const struct weights_design *design)
{
    const struct snapshot *snapshot = design->snapshot;
    const char *untracked = weights_design_untracked_tres(design);
    if (*untracked)
        conf_changes_add(
            &draft->conf_changes,
            (struct conf_change){
                "", weights_tracking_line(snapshot->cluster.tres_names, untracked, design->arena),
                "GPUs are billed only if Slurm tracks them. This keeps all that it tracks now."});
    if (weights_design_starts_allocating_memory(design))
        conf_changes_add(
            &draft->conf_changes,
            (struct conf_change){"", design_memory_setting(&snapshot->policy, design->arena),
                                 "Memory is billed only if Slurm allocates it; keep any other "
                                 "flags."});
}

static void add_weights(struct config_draft *draft, const struct weights_design *design,
                        const struct partition_proposal *proposal)
{
    const struct partition *partition = proposal->present.partition;
    if (proposal->why_unchanged)
        return;
    const char *line =
        design_partition_line(partition, proposal->weights,
                              weights_design_default_memory_mb(design, proposal), design->arena);
    buffer_format(&draft->weight_lines, "  %s\n", line);
    conf_changes_add(&draft->conf_changes,
                     (struct conf_change){arena_text(design->arena, partition->name),
                                          strchr(line, ' ') + 1, weights_reason});
}

static void explain(struct config_draft *draft, const struct session *session,
                    const struct snapshot *snapshot)
{
    static const char *const things[][2] = {
        {"core-price", "a core"}, {"gb-price", "a GB of memory"}, {"gpu-price", "a GPU"}};
    struct buffer prices = {0};
    for (size_t i = 0; i < session->arguments.flag_count; i++) {
        const struct given_flag *given = &session->arguments.flags[i];
        for (size_t j = 0; j < COUNT_OF(things); j++) {
            if (!text_equal(given->flag->name, things[j][0]))
                continue;
            buffer_separate(&prices, ", ");
            buffer_format(&prices, "%s %s", things[j][1], given->value);
        }
    }
    config_draft_explain(draft, "Prices for an hour, in %s: %s.", draft->currency,
                         buffer_text(&prices));
    buffer_free(&prices);
    if (snapshot->policy.is_known && snapshot->policy.formula != FORMULA_SUM)
        config_draft_explain(draft,
                             "Under the cluster's %s these are not all added up: budgettop "
                             "weights shows what a job pays.",
                             formula_name(snapshot->policy.formula));
}

static void warn_of_revalued_limits(const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        if (holder_counter(&snapshot->holders[i], "billing").limit_minutes == UNLIMITED)
            continue;
        session_warn("%s has a limit in billing, which the new weights revalue; once they are in "
                     "place, set every such budget again, or keep the old weights with "
                     "--tres billing --price",
                     snapshot->holders[i].name);
        return;
    }
}

enum status config_draft_from_rate_card(struct config_draft *draft, struct session *session,
                                        struct error *error)
{
    const struct read_request request = {.parts = PART_ACCOUNTS | PART_PARTITIONS | PART_NODES |
                                                  PART_POLICY};
    const struct priced_snapshot *priced = NULL;
    if (session_read(session, &request, &priced, error) != STATUS_OK)
        return fail_within(error, "--core-price needs the cluster's partitions");
    const struct snapshot *snapshot = priced->snapshot;
    const struct rate unpriced = prices_billing_rate(priced->config, snapshot, NULL);
    struct weights_design design = {.snapshot = snapshot,
                                    .config = priced->config,
                                    .arena = &draft->arena,
                                    .model = MODEL_RATE_CARD,
                                    .formula = snapshot->policy.formula,
                                    .is_from_money = true,
                                    .configured = unpriced,
                                    .rate = unpriced};
    const enum status status = make_design(&design, session, error);
    if (status != STATUS_OK)
        return status;
    draft->tres = "billing";
    draft->price = arena_text(&draft->arena, ratio_text_exact(design.rate.price).text);
    draft->needs_weights = true;
    explain(draft, session, snapshot);
    add_cluster_changes(draft, &design);
    for (size_t i = 0; i < design.count; i++)
        add_weights(draft, &design, &design.proposals[i]);
    warn_of_revalued_limits(snapshot);
    return STATUS_OK;
}
