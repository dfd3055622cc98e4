#include "cli/commands/init/node_price.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

static enum status choose_cpus(struct draft *draft, const struct session *session,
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
        draft_explain(draft, "  Divided by the %" PRIu64 " CPUs that --cpus gives.", node->cpus);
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
        draft_explain(draft,
                      "  Divided by its %" PRIu64 " vCPUs, as Slurm's count of CPUs is not known. "
                      "If Slurm counts cores, divide by those.",
                      vcpus);
    } else if (vcpus != 0 && vcpus != node->cpus) {
        draft_explain(draft,
                      "  Divided by the %" PRIu64 " CPUs that Slurm counts on a node of %s, which "
                      "differs from its %" PRIu64 " vCPUs.",
                      node->cpus, choice->partition, vcpus);
    } else {
        draft_explain(draft, "  Divided by the %" PRIu64 " CPUs that Slurm counts on a node of %s.",
                      node->cpus, choice->partition);
    }
    return STATUS_OK;
}

enum status node_price_find(struct draft *draft, const struct session *session,
                            const struct price_query *query, const struct node_choice *choice,
                            struct node_price *node, struct error *error)
{
    enum status status = price_find(query, &node->price, error);
    if (status != STATUS_OK)
        return status;
    const struct instance_price *price = &node->price;
    char *origin = price_origin(query, price);
    draft_explain(draft, "%s in %s costs %s %s an hour %s, from %s.", price->instance.text,
                  price->region.text, ratio_text_exact(price->hourly).text, price->currency.text,
                  query->is_spot ? "as spot" : "on demand", origin);
    free(origin);
    if (price->warning)
        session_warn("%s", price->warning);
    return choose_cpus(draft, session, choice, node, error);
}

struct ratio node_price_of_cpu(const struct node_price *node)
{
    return ratio_divide(node->price.hourly, ratio_whole(node->cpus));
}

void node_price_use(struct draft *draft, const struct node_price *node)
{
    draft->currency = arena_text(&draft->arena, node->price.currency.text);
    draft->tres = "cpu";
    draft->price = arena_format(&draft->arena, "%s / %" PRIu64,
                                ratio_text_exact(node->price.hourly).text, node->cpus);
}
