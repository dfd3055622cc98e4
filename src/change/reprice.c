#include "change/reprice.h"

#include <math.h>

#include "money/prices.h"
#include "rules/billing/tariff.h"
#include "weights/check.h"

#define MAX_SHAPES_SHOWN 3

static void add_price(struct plan *plan, const struct rate *rate, const char *label, double before,
                      double after)
{
    if (!isnan(before) || !isnan(after))
        plan_add_note(plan, before == after ? LINE_DIM : LINE_PLAIN, "  %-36s %12s %12s", label,
                      prices_text(rate, before).text, prices_text(rate, after).text);
}

static void add_prices(struct plan *plan, const struct tariff *before, const struct tariff *after)
{
    struct rate rate = prices_billing_rate(plan->config, plan->snapshot, NULL);
    plan_add_note(plan, LINE_TITLE, "%-38s %12s %12s",
                  rate_has_price(&rate) ? "Price of an hour" : "Billing", "NOW", "AFTER");
    struct shape_list shapes = before->shapes;
    struct unit_billing old = tariff_units(before, NULL);
    struct unit_billing new = tariff_units(after, NULL);
    add_price(plan, &rate, "CPU", old.cpu, new.cpu);
    add_price(plan, &rate, "GB", old.gb, new.gb);
    for (size_t i = 0; i < shapes.count && i < MAX_SHAPES_SHOWN; i++) {
        old = tariff_units(before, &shapes.items[i]);
        new = tariff_units(after, &shapes.items[i]);
        add_price(plan, &rate, "GPU", old.gpu, new.gpu);
        add_price(plan, &rate, text_short("Node: %s", shape_text(&shapes.items[i]).text).text,
                  old.node, new.node);
    }
    if (rate_has_price(&rate))
        plan_add_note(plan, LINE_DIM, "  at %s", rate_price_text(&rate).text);
}

static void add_warnings(struct plan *plan, const struct partition *partition, const char *weights)
{
    struct snapshot *copy = snapshot_copy(plan->snapshot);
    copy->partitions[partition - plan->snapshot->partitions].billing_weights = weights;
    struct findings findings = {0};
    weight_check(copy, NULL, &findings);
    for (size_t i = 0; i < findings.count; i++) {
        const struct finding *finding = &findings.items[i];
        if (finding->severity != SEVERITY_NOTE && text_equal(finding->subject, partition->name))
            plan_add_note(plan, LINE_WARNING, "Afterwards, %s.", finding->text);
    }
    findings_free(&findings);
    snapshot_release(copy);
}

enum status plan_weights(const struct priced_snapshot *priced, const char *partition,
                         const char *weights, struct plan **plan, struct error *error)
{
    const struct snapshot *snapshot = priced->snapshot;
    enum status status = weights_validate(weights, snapshot->cluster.tres_names, error);
    if (status != STATUS_OK)
        return status;
    struct plan *draft = plan_begin(priced, CHANGE_WEIGHTS);
    status = plan_end(draft, plan_add_weights(draft, partition, weights, error), plan);
    const struct partition *found = snapshot_find_partition(snapshot, partition);
    if (status != STATUS_OK || !found || (*plan)->change_count == 0)
        return status;

    struct arena arena = {0};
    struct tariff before = tariff_of(snapshot, found, &arena);
    struct tariff after = tariff_reweighted(&before, weights, &arena);
    add_prices(*plan, &before, &after);
    add_warnings(*plan, found, weights);
    plan_add_note(*plan, LINE_PLAIN,
                  "To make it last, put this on the partition's line in slurm.conf:");
    plan_add_note(*plan, LINE_PLAIN, "  %s", weights_conf_line(found->name, weights, &arena));
    arena_free(&arena);
    return STATUS_OK;
}
