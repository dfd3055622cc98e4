#include "rules/billing/placement.h"

#include <stdlib.h>
#include <string.h>

#include "rules/billing/hostlist.h"
#include "rules/billing/job_layout.h"
#include "rules/billing/tres_sum.h"

struct host_set {
    struct name_index names;
    struct arena *arena;
};

/* What -C, -w, -x and their like ask of a node. */
struct node_choice {
    const char *constraint; /* NULL if there is none, or it is too complex to evaluate */
    struct host_set wanted;
    struct host_set excluded;
    uint64_t sockets;
    uint64_t cores_per_socket;
    uint64_t wanted_count; /* 0 if other nodes may join those of -w */
};

static enum status add_host(void *context, const char *name, struct error *error)
{
    (void)error;
    struct host_set *set = context;
    name_index_put(&set->names, arena_text(set->arena, name), 0);
    return STATUS_OK;
}

static bool is_plain_constraint(const char *constraint)
{
    return !strpbrk(constraint, "[]()*") && !(strchr(constraint, '|') && strpbrk(constraint, "&,"));
}

static bool meets_constraint(const char *features, const char *constraint)
{
    char *copy = memory_copy_text(constraint);
    char *rest = NULL;
    bool has_all = true;
    bool has_any = false;
    for (char *name = strtok_r(copy, "&,|", &rest); name; name = strtok_r(NULL, "&,|", &rest)) {
        has_all &= text_list_has(features, name);
        has_any |= text_list_has(features, name);
    }
    free(copy);
    return strchr(constraint, '|') ? has_any : has_all;
}

static bool admits(const void *context, const struct node *node)
{
    const struct node_choice *choice = context;
    return (choice->wanted_count == 0 ||
            name_index_get(&choice->wanted.names, node->name) != NO_INDEX) &&
           node->sockets >= choice->sockets && node->cores_per_socket >= choice->cores_per_socket &&
           name_index_get(&choice->excluded.names, node->name) == NO_INDEX &&
           (!choice->constraint || meets_constraint(node->features, choice->constraint));
}

/* Also narrows the request to the nodes that -w lists. */
static enum status choose_shapes(const struct snapshot *snapshot, const struct tariff *tariff,
                                 struct job_request *request, struct arena *arena,
                                 struct shape_list *shapes, struct error *error)
{
    *shapes = tariff->shapes;
    if (shapes->count == 0)
        return fail(error, "it has no nodes");
    if (!request->constraint && !request->node_list && !request->excluded_nodes &&
        request->sockets_per_node == 0 && request->cores_per_socket == 0)
        return STATUS_OK;
    struct node_choice choice = {.wanted.arena = arena,
                                 .excluded.arena = arena,
                                 .sockets = request->sockets_per_node,
                                 .cores_per_socket = request->cores_per_socket};
    if (request->constraint && is_plain_constraint(request->constraint))
        choice.constraint = request->constraint;
    enum status status = STATUS_OK;
    if (request->node_list)
        status = hostlist_each(request->node_list, add_host, &choice.wanted, error);
    if (status == STATUS_OK && request->excluded_nodes)
        status = hostlist_each(request->excluded_nodes, add_host, &choice.excluded, error);
    if (request->min_nodes == 0)
        request->min_nodes = request->max_nodes = choice.wanted.names.count;
    if (request->min_nodes <= choice.wanted.names.count)
        choice.wanted_count = choice.wanted.names.count;
    *shapes = shapes_admitted(snapshot, tariff->partition, admits, &choice, arena);
    name_index_free(&choice.wanted.names);
    name_index_free(&choice.excluded.names);
    if (status == STATUS_OK && shapes->count == 0)
        return fail(error, "none of its nodes is one that the job asks for");
    return status;
}

static struct placement single_placement(const struct tariff *tariff, struct tres_list allocated)
{
    struct bill bill = formula_bill(tariff->formula, &tariff->weights, allocated);
    return (struct placement){allocated, bill, {0}, bill.billing, bill.billing, ""};
}

static struct tres_list with_billing(const struct tariff *tariff, struct tres_list tres,
                                     struct arena *arena)
{
    struct tres_sum sum = {.arena = arena};
    tres_sum_add_list(&sum, tres, 1);
    tres_sum_add(&sum, "billing", single_placement(tariff, tres).bill.billing);
    return tres_sum_list(&sum);
}

static void widen(struct placement *placement, uint64_t billing, const char *caveat)
{
    if (billing >= placement->lowest_billing && billing <= placement->highest_billing)
        return;
    if (billing < placement->lowest_billing)
        placement->lowest_billing = billing;
    else
        placement->highest_billing = billing;
    if (!*placement->caveat)
        placement->caveat = caveat;
}

/* Whether Slurm chooses among types of GPU on one node that are weighted differently. */
static bool has_choice_of_gpus(const struct tariff *tariff, const struct node_shape *shape,
                               struct tres_list allocated)
{
    uint64_t gpus = tres_list_count(allocated, "gres/gpu");
    const char *first = NULL;
    for (size_t i = 0; gpus > 0 && i < shape->gres.count; i++) {
        const char *tres = shape->gres.items[i].tres;
        if (!tres_is_type_of(tres, "gres/gpu"))
            continue;
        first = first ? first : tres;
        if (weights_per_unit(&tariff->weights, tres) != weights_per_unit(&tariff->weights, first))
            return true;
    }
    return false;
}

/* --sockets-per-node only chooses nodes: the tasks may land on fewer sockets, or more. */
static void widen_over_sockets(const struct allocation_site *site, const struct tariff *tariff,
                               const struct job_request *request, struct arena *arena,
                               struct placement *placement)
{
    const uint64_t extremes[] = {1, site->shape->sockets};
    for (size_t i = 0; i < COUNT_OF(extremes); i++) {
        struct job_request other = *request;
        struct allocation allocation;
        struct error error;
        other.sockets_per_node = extremes[i];
        if (allocation_make(site, &other, false, arena, &allocation, &error) == STATUS_OK)
            widen(placement, single_placement(tariff, allocation.tres).bill.billing,
                  "Slurm gives GPUs for each socket that its tasks land on");
    }
}

static enum status place_on_shape(const struct allocation_site *site, const struct tariff *tariff,
                                  const struct job_request *request, struct arena *arena,
                                  struct placement *placement, struct error *error)
{
    struct allocation packed;
    struct allocation spread;
    if (allocation_make(site, request, false, arena, &packed, error) != STATUS_OK ||
        allocation_make(site, request, true, arena, &spread, error) != STATUS_OK)
        return STATUS_FAILED;
    /* Of a range in -N, Slurm gives as many nodes as are free. */
    const bool has_range = request->max_nodes > request->min_nodes;
    const struct allocation *usual = has_range ? &spread : &packed;
    *placement = single_placement(tariff, usual->tres);
    placement->asked = with_billing(tariff, usual->asked, arena);
    if (request->gpus_per_socket.count > 0)
        widen_over_sockets(site, tariff, request, arena, placement);
    if (has_range)
        widen(placement, single_placement(tariff, packed.tres).bill.billing,
              "Slurm gives it fewer nodes if no more are free");
    else
        widen(placement, single_placement(tariff, spread.tres).bill.billing,
              "Slurm may spread it over more nodes (-N fixes how many)");
    if (!request_names_gpu_type(request) && has_choice_of_gpus(tariff, site->shape, usual->tres))
        placement->caveat = "its nodes have GPUs of several prices, and the job names no type";
    if (!*placement->caveat && tres_list_count(usual->tres, "node") > site->shape->node_count)
        placement->caveat = "it needs more nodes than there are of the shape that it is priced on";
    if (*usual->caveat)
        placement->caveat = usual->caveat;
    return STATUS_OK;
}

static void merge(struct placement *placement, struct placement other)
{
    static const char caveat[] = "the partition has nodes of several shapes";
    struct placement cheaper = other;
    if (other.bill.billing > placement->bill.billing) {
        cheaper = *placement;
        *placement = other;
    }
    widen(placement, cheaper.lowest_billing, caveat);
    widen(placement, cheaper.highest_billing, caveat);
    if (cheaper.bill.billing != placement->bill.billing)
        placement->caveat = caveat;
}

static enum status check_overflow(const struct placement *placement, struct error *error)
{
    return placement->highest_billing < UINT64_MAX
               ? STATUS_OK
               : fail(error, "its billing would overflow Slurm's 64 bits");
}

enum status placement_find(const struct snapshot *snapshot, const struct tariff *tariff,
                           const struct job_request *request, struct arena *arena,
                           struct placement *placement, struct error *error)
{
    if (tariff->kind == TARIFF_INVALID)
        return fail(error, "%s", tariff->fault);
    if (!snapshot->policy.is_known)
        return fail(error, "this source does not give the cluster's formula and defaults");
    struct job_request narrowed = *request;
    struct shape_list shapes;
    if (choose_shapes(snapshot, tariff, &narrowed, arena, &shapes, error) != STATUS_OK)
        return STATUS_FAILED;
    struct allocation_site site = {snapshot->cluster.release, &snapshot->policy, tariff->partition,
                                   tariff->shapes.items, shapes_total(shapes, arena).node_count};
    if (job_layout_check_memory(&site, &narrowed, error) != STATUS_OK)
        return STATUS_FAILED;
    /* A job may span shapes, so each is tried as if all the nodes were like it. */
    bool is_placed = false;
    for (size_t i = 0; i < shapes.count; i++) {
        struct placement here;
        site.shape = &shapes.items[i];
        if (place_on_shape(&site, tariff, &narrowed, arena, &here, error) != STATUS_OK)
            continue;
        if (is_placed)
            merge(placement, here);
        else
            *placement = here;
        is_placed = true;
    }
    return is_placed ? check_overflow(placement, error) : STATUS_FAILED;
}

static enum status check_given(struct tres_list allocated, struct error *error)
{
    if (allocated.count == 0)
        return fail(error, "it is empty; expected such as cpu=4,mem=8G");
    for (size_t i = 0; i < allocated.count; i++) {
        if (weights_check_tres(allocated.items[i].tres, error) != STATUS_OK)
            return fail_within(error, "'%.80s'", allocated.items[i].tres);
    }
    return STATUS_OK;
}

enum status placement_given(const struct tariff *tariff, struct tres_list allocated,
                            struct arena *arena, struct placement *placement, struct error *error)
{
    if (check_given(allocated, error) != STATUS_OK)
        return STATUS_FAILED;
    struct tres_sum sum = {.arena = arena};
    for (size_t i = 0; i < allocated.count; i++) {
        const struct tres_count *item = &allocated.items[i];
        int untyped_length = (int)strcspn(item->tres, ":");
        const char *untyped = arena_format(arena, "%.*s", untyped_length, item->tres);
        if (text_starts_with(item->tres, "gres/") && tres_list_count(allocated, untyped) == 0)
            tres_sum_add(&sum, untyped, item->count);
        if (!text_equal(item->tres, "billing"))
            tres_sum_add(&sum, item->tres, item->count);
    }
    if (tres_list_count(allocated, "node") == 0)
        tres_sum_add(&sum, "node", 1);
    *placement = single_placement(tariff, tres_sum_list(&sum));
    placement->asked = with_billing(tariff, placement->allocated, arena);
    return check_overflow(placement, error);
}
