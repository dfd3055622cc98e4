/* A rate for the instance types of all queues: a CPU's price if they share one, else weights. */
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands/init/draft.h"
#include "cli/commands/price.h"
#include "cloud/fleet.h"
#include "rules/billing/weights.h"
#include "weights/design.h"

struct node_price {
    struct instance_price price;
    uint64_t cpus;
};

/* Which of Slurm's nodes run an instance type. */
struct node_choice {
    const struct snapshot *snapshot; /* NULL if there is no cluster */
    const char *partition;           /* NULL if there is none */
    const char *resource;            /* a feature that they may have besides the type; or "" */
    bool is_whole_partition;         /* if no node has either feature, all are of this type */
};

/* Of the partition's nodes with the feature, or all if it is NULL. False if they differ. */
static bool count_cpus(const struct node_choice *choice, const char *feature, uint64_t *cpus)
{
    for (size_t i = 0; i < choice->snapshot->node_count; i++) {
        const struct node *node = &choice->snapshot->nodes[i];
        if (!text_list_has(node->partitions, choice->partition) ||
            (feature && (feature[0] == '\0' || !text_list_has(node->features, feature))))
            continue;
        if (*cpus != 0 && *cpus != node->cpus)
            return false;
        *cpus = node->cpus;
    }
    return true;
}

/* Leaves `cpus` 0 if Slurm has no such nodes. */
static enum status slurm_cpus(const struct node_choice *choice, const char *instance,
                              uint64_t *cpus, struct error *error)
{
    const char *const features[] = {choice->resource, instance, NULL};
    size_t feature_count = COUNT_OF(features) - (choice->is_whole_partition ? 0 : 1);
    if (!choice->snapshot || !choice->partition)
        return STATUS_OK;
    for (size_t i = 0; i < feature_count && *cpus == 0; i++)
        if (!count_cpus(choice, features[i], cpus))
            return fail(error,
                        "the nodes of partition %s differ in their CPUs; say with --cpus how many "
                        "Slurm counts on a %s",
                        choice->partition, instance);
    return STATUS_OK;
}

/* Azure's list has no CPU count. Its names have it, except in the oldest series. 0 if not known. */
static uint64_t vcpus_of(const struct instance_price *price)
{
    const char *name = price->instance.text;
    if (price->vcpus > 0 ||
        (fnmatch("Standard_*_v[3-9]", name, 0) != 0 && fnmatch("Standard_F[0-9]*", name, 0) != 0))
        return price->vcpus;
    /* An E32-8s has 8 of an E32's. */
    const char *constrained = strchr(name, '-');
    return strtoull(constrained ? constrained + 1 : name + strcspn(name, "0123456789"), NULL, 10);
}

/* Slurm counts a node's vCPUs or its cores, less a few that are set aside. */
static void warn_of_other_size(const struct node_choice *choice, const struct node_price *node)
{
    const uint64_t vcpus = vcpus_of(&node->price);
    if (vcpus == 0 || (node->cpus <= vcpus && node->cpus * 5 >= vcpus * 2))
        return;
    session_warn("a %s has %" PRIu64 " vCPUs, but the nodes of %s have %" PRIu64
                 " CPUs; if they are of another size, the price is wrong",
                 node->price.instance.text, vcpus, choice->partition, node->cpus);
}

static enum status choose_cpus(struct config_draft *draft, const struct session *session,
                               const struct node_choice *choice, struct node_price *node,
                               struct error *error)
{
    const char *given = session_value(session, "cpus");
    uint64_t vcpus = node->price.vcpus;
    node->cpus = 0;
    if (given) {
        if (!text_to_count(given, &node->cpus) || node->cpus == 0 || node->cpus > UINT32_MAX)
            return fail_usage(error, "--cpus takes the number of CPUs in a node, not \"%s\"",
                              given);
        config_draft_explain(draft, "  Divided by the %" PRIu64 " CPUs that --cpus gives.",
                             node->cpus);
        return STATUS_OK;
    }
    if (slurm_cpus(choice, node->price.instance.text, &node->cpus, error) != STATUS_OK)
        return STATUS_FAILED;
    if (node->cpus == 0 && vcpus == 0)
        return fail(error,
                    "neither the price list nor Slurm says how many CPUs a %s has: give --cpus",
                    node->price.instance.text);
    if (node->cpus > 0)
        warn_of_other_size(choice, node);
    if (node->cpus == 0) {
        node->cpus = vcpus;
        config_draft_explain(draft,
                             "  Divided by its %" PRIu64
                             " vCPUs, as Slurm's count of CPUs is not known. "
                             "If Slurm counts cores, divide by those.",
                             vcpus);
    } else if (vcpus != 0 && vcpus != node->cpus) {
        config_draft_explain(draft,
                             "  Divided by the %" PRIu64
                             " CPUs that Slurm counts on a node of %s, which "
                             "differs from its %" PRIu64 " vCPUs.",
                             node->cpus, choice->partition, vcpus);
    } else {
        config_draft_explain(draft,
                             "  Divided by the %" PRIu64 " CPUs that Slurm counts on a node of %s.",
                             node->cpus, choice->partition);
    }
    return STATUS_OK;
}

/* --cpus wins over Slurm's count, and that over the vCPUs. Explains the figures in the draft. */
static enum status node_price_find(struct config_draft *draft, const struct session *session,
                                   const struct price_query *query,
                                   const struct node_choice *choice, struct node_price *node,
                                   struct error *error)
{
    enum status status = price_find(query, &node->price, error);
    if (status != STATUS_OK)
        return status;
    const struct instance_price *price = &node->price;
    char *origin = price_origin(query, price);
    config_draft_explain(draft, "%s in %s costs %s %s an hour %s, from %s.", price->instance.text,
                         price->region.text, ratio_text_exact(price->hourly).text,
                         price->currency.text, query->is_spot ? "as spot" : "on demand", origin);
    free(origin);
    if (price->warning)
        session_warn("%s", price->warning);
    return choose_cpus(draft, session, choice, node, error);
}

static struct ratio node_price_of_cpu(const struct node_price *node)
{
    return ratio_divide(node->price.hourly, ratio_whole(node->cpus));
}

/* Keeps the draft's budgets in CPU-minutes of this node. */
static void node_price_use(struct config_draft *draft, const struct node_price *node)
{
    draft->currency = arena_text(&draft->arena, node->price.currency.text);
    draft->tres = "cpu";
    draft->price = arena_format(&draft->arena, "%s / %" PRIu64,
                                ratio_text_exact(node->price.hourly).text, node->cpus);
}

/* The members of one queue. */
struct queue {
    const char *name;
    size_t first;
    size_t count;
};

static struct queue queue_at(const struct fleet *fleet, size_t first)
{
    struct queue queue = {fleet->members[first].queue, first, 1};
    while (first + queue.count < fleet->count &&
           text_equal(fleet->members[first + queue.count].queue, queue.name))
        queue.count++;
    return queue;
}

static enum status price_queue(struct config_draft *draft, const struct session *session,
                               const struct snapshot *snapshot, const struct fleet *fleet,
                               struct queue queue, struct node_price *nodes, struct error *error)
{
    const struct fleet_member *members = &fleet->members[queue.first];
    bool has_one_resource = text_equal(members[0].resource, members[queue.count - 1].resource);
    for (size_t i = 0; i < queue.count; i++) {
        const char *named = session_value(session, "provider");
        enum provider provider =
            text_starts_with(members[i].instance, "Standard_") ? PROVIDER_AZURE : PROVIDER_AWS;
        if (named && provider_parse(named, &provider, error) != STATUS_OK)
            return STATUS_USAGE;
        struct price_query query =
            price_flags_query(session, provider, members[i].instance, fleet->region);
        struct node_choice choice = {snapshot, *queue.name ? queue.name : NULL, members[i].resource,
                                     has_one_resource};
        enum status status =
            node_price_find(draft, session, &query, &choice, &nodes[queue.first + i], error);
        if (status != STATUS_OK)
            return status;
        if (members[i].capacity[0] != '\0' && !text_equal(members[i].capacity, "on-demand"))
            config_draft_explain(draft, "  Queue %s buys it as %s, whose price is not in the list.",
                                 queue.name, members[i].capacity);
    }
    return STATUS_OK;
}

/* The node whose CPU costs most (`sign` 1) or least (-1). */
static const struct node_price *extreme_of(const struct node_price *nodes, size_t count, int sign)
{
    const struct node_price *extreme = nodes;
    for (size_t i = 1; i < count; i++)
        if (ratio_compare(node_price_of_cpu(&nodes[i]), node_price_of_cpu(extreme)) == sign)
            extreme = &nodes[i];
    return extreme;
}

static bool share_a_cpu_price(const struct node_price *nodes, size_t count)
{
    return extreme_of(nodes, count, 1) == extreme_of(nodes, count, -1);
}

/*
 * CPUs carry the node's price. GPUs and memory can carry it too only under MAX_TRES, where a whole
 * node still bills it once, and only if the partition's nodes are all alike.
 */
static const char *queue_weights(const struct snapshot *snapshot, const char *queue,
                                 const struct node_price *node, struct ratio unit_price,
                                 struct arena *arena)
{
    struct node_shape shape = {.cpus = node->cpus};
    const struct partition *partition = snapshot ? snapshot_find_partition(snapshot, queue) : NULL;
    if (partition && snapshot->policy.formula == FORMULA_MAX_TRES) {
        struct shape_list shapes = shapes_of_partition(snapshot, partition, arena);
        if (shapes.count == 1 && shapes.items[0].cpus == node->cpus)
            shape = shapes.items[0];
        if (!snapshot->policy.allocates_memory)
            shape.memory_mb = 0;
    }
    return design_node_share(&shape, ratio_divide(node->price.hourly, unit_price), RATIO_NONE,
                             FORMULA_MAX_TRES, arena);
}

/* A weight on memory may need a default amount of it. */
static const char *queue_line(const struct snapshot *snapshot, const char *queue,
                              const char *weights, struct arena *arena)
{
    const struct partition *partition = snapshot ? snapshot_find_partition(snapshot, queue) : NULL;
    if (!partition || !strstr(weights, "Mem="))
        return weights_conf_line(queue, weights, arena);
    const struct tariff present = tariff_of(snapshot, partition, arena);
    const struct tariff tariff = tariff_reweighted(&present, weights, arena);
    return design_partition_line(partition, weights, design_default_memory_mb(snapshot, &tariff),
                                 arena);
}

static void use_weights(struct config_draft *draft, const struct snapshot *snapshot,
                        const struct fleet *fleet, const struct node_price *nodes,
                        const char *settings_place)
{
    struct ratio unit_price =
        design_unit_price(node_price_of_cpu(extreme_of(nodes, fleet->count, -1)));
    draft->currency = arena_text(&draft->arena, nodes[0].price.currency.text);
    draft->tres = "billing";
    draft->needs_weights = true;
    draft->price = arena_text(&draft->arena, ratio_text_exact(unit_price).text);
    config_draft_explain(draft,
                         "CPUs differ in price, so budgets are kept in billing. They are right "
                         "only once each queue has these weights:");
    bool weighs_gpus = false;
    for (size_t first = 0; first < fleet->count; first += queue_at(fleet, first).count) {
        struct queue queue = queue_at(fleet, first);
        const struct node_price *priciest = extreme_of(&nodes[first], queue.count, 1);
        const char *weights =
            queue_weights(snapshot, queue.name, priciest, unit_price, &draft->arena);
        config_draft_explain(draft, "  %s",
                             queue_line(snapshot, queue.name, weights, &draft->arena));
        weighs_gpus |= strstr(weights, "GRES/gpu") != NULL;
        if (!share_a_cpu_price(&nodes[first], queue.count))
            config_draft_explain(
                draft,
                "    A queue has one set of weights, so all its CPUs are charged as "
                "the dearest, those of %s.",
                priciest->price.instance.text);
    }
    config_draft_explain(
        draft,
        "Put each TRESBillingWeights with its queue in %s. Until then, budgettop weights "
        "set applies them.",
        settings_place);
    if (snapshot && weighs_gpus && !text_list_has(snapshot->cluster.tres_names, "gres/gpu")) {
        config_draft_explain(
            draft, "Slurm takes a weight on GPUs only if it tracks them, so first put this in %s:",
            settings_place);
        config_draft_explain(
            draft, "  %s",
            weights_tracking_line(snapshot->cluster.tres_names, "gres/gpu", &draft->arena));
    }
}

/* `place` is where the cluster's settings for Slurm are kept. */
static enum status price_fleet(struct config_draft *draft, const struct session *session,
                               const struct snapshot *snapshot, const struct fleet *fleet,
                               const char *settings_place, struct error *error)
{
    if (fleet->count > 1 && session_has(session, "cpus"))
        return fail_usage(error, "--cpus is for one instance type, and there are several");
    enum status status = STATUS_OK;
    struct node_price *nodes = memory_new(fleet->count + 1, sizeof *nodes);
    for (size_t first = 0; status == STATUS_OK && first < fleet->count;
         first += queue_at(fleet, first).count)
        status = price_queue(draft, session, snapshot, fleet, queue_at(fleet, first), nodes, error);
    if (status == STATUS_OK && share_a_cpu_price(nodes, fleet->count))
        node_price_use(draft, &nodes[0]);
    else if (status == STATUS_OK)
        use_weights(draft, snapshot, fleet, nodes, settings_place);
    free(nodes);
    return status;
}

enum status config_draft_from_fleet(struct config_draft *draft, const struct session *session,
                                    const struct snapshot *snapshot, const char *path,
                                    struct error *error)
{
    struct fleet fleet = {0};
    enum status status = fleet_load(path, &fleet, error);
    if (status == STATUS_OK)
        status = price_fleet(draft, session, snapshot, &fleet,
                             "ParallelCluster's CustomSlurmSettings", error);
    fleet_free(&fleet);
    return status;
}

static const char *default_partition(const struct snapshot *snapshot)
{
    for (size_t i = 0; snapshot && i < snapshot->partition_count; i++)
        if (snapshot->partitions[i].is_default || snapshot->partition_count == 1)
            return snapshot->partitions[i].name;
    return "";
}

static bool has_queue(const struct fleet *fleet, const char *name)
{
    for (size_t i = 0; i < fleet->count; i++)
        if (text_equal(fleet->members[i].queue, name))
            return true;
    return false;
}

/* [PARTITION=]TYPE */
static enum status add_instance(const char *text, const struct snapshot *snapshot,
                                struct fleet *fleet, struct error *error)
{
    const char *equals = strchr(text, '=');
    const char *queue = equals ? arena_format(&fleet->arena, "%.*s", (int)(equals - text), text)
                               : default_partition(snapshot);
    if (equals && snapshot && !snapshot_find_partition(snapshot, queue))
        return fail(error, "--instance: there is no partition '%s'", queue);
    if (has_queue(fleet, queue) || (fleet->count > 0 && (!*queue || has_queue(fleet, ""))))
        return fail_usage(error, "give one --instance for each partition, as PARTITION=TYPE");
    *APPEND(fleet->members, fleet->count) =
        (struct fleet_member){queue, "", equals ? equals + 1 : text, ""};
    return STATUS_OK;
}

enum status config_draft_from_instances(struct config_draft *draft, const struct session *session,
                                        const struct snapshot *snapshot, struct error *error)
{
    struct fleet fleet = {0};
    enum status status = STATUS_OK;
    for (size_t i = 0; i < session->arguments.flag_count && status == STATUS_OK; i++) {
        const struct given_flag *given = &session->arguments.flags[i];
        if (text_equal(given->flag->name, "instance"))
            status = add_instance(given->value, snapshot, &fleet, error);
    }
    if (status == STATUS_OK)
        status = price_fleet(draft, session, snapshot, &fleet, "slurm.conf", error);
    for (size_t i = 0; status == STATUS_OK && snapshot && i < snapshot->partition_count; i++)
        if (!has_queue(&fleet, snapshot->partitions[i].name))
            config_draft_explain(draft, "Partition %s has no --instance, so it is charged %s.",
                                 snapshot->partitions[i].name,
                                 draft->needs_weights ? "by the weights that it has"
                                                      : "this price too");
    fleet_free(&fleet);
    return status;
}
