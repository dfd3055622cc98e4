#include "rules/enforcement/routes.h"

#include <stdlib.h>

#include "base/counts.h"
#include "base/text.h"
#include "rules/access.h"
#include "rules/billing/formula.h"
#include "rules/enforcement/enforcement.h"

struct route_map {
    const struct snapshot *snapshot;
    struct route *by_partition; /* the default partition first; each lacks its job_qos */
    size_t partition_count;
    bool names_accounts; /* some partition has AllowAccounts or DenyAccounts */
    struct route anywhere;
    size_t first_qos;      /* the position of the first QOS among the holders */
    struct routes *by_qos; /* from there on; kept, as each costs a pass over the associations */

    const struct holder *last; /* whose routes these are */
    struct route *routes;
    size_t route_count;
    struct arena arena;
};

static struct tres_list smallest_job_in(const struct snapshot *snapshot,
                                        const struct partition *partition, struct arena *arena)
{
    struct tres_count held[] = {{"cpu", 1}, {"mem", 1}, {"node", 1}, {"billing", 1}};
    const uint64_t nodes = partition ? tres_list_count(partition->total, "node") : 0;
    if (nodes > 0 && (partition->is_exclusive || snapshot->policy.allocates_nodes))
        held[0].count = larger(1, tres_list_count(partition->total, "cpu") / nodes);
    if (partition)
        held[3].count = formula_bill_text(snapshot->policy.formula, partition->billing_weights,
                                          (struct tres_list){held, 3});
    return (struct tres_list){arena_copy(arena, held, COUNT_OF(held), sizeof *held),
                              COUNT_OF(held)};
}

static int32_t position_of_qos(const struct route_map *map, const char *name)
{
    for (size_t i = map->first_qos; i < map->snapshot->holder_count; i++)
        if (text_equal_caseless(map->snapshot->holders[i].key.qos, name))
            return (int32_t)i;
    return NO_INDEX;
}

/* Who is in a unix group is not known, so such a partition is taken to be for others. */
static void add_partitions(struct route_map *map, bool are_default)
{
    const struct snapshot *snapshot = map->snapshot;
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        const struct partition *partition = &snapshot->partitions[i];
        if (partition->is_default == are_default && !partition->is_closed &&
            (!*partition->allow_groups || partition->is_default))
            map->by_partition[map->partition_count++] =
                (struct route){partition, NO_INDEX, position_of_qos(map, partition->qos),
                               smallest_job_in(snapshot, partition, &map->arena), false};
    }
}

struct route_map *route_map_new(const struct snapshot *snapshot)
{
    struct route_map *map = memory_new(1, sizeof *map);
    map->snapshot = snapshot;
    map->first_qos = snapshot->holder_count;
    while (map->first_qos > 0 && snapshot->holders[map->first_qos - 1].key.kind == HOLDER_QOS)
        map->first_qos--;
    map->by_partition =
        arena_new(&map->arena, snapshot->partition_count + 1, sizeof *map->by_partition);
    map->by_qos =
        arena_new(&map->arena, snapshot->holder_count - map->first_qos, sizeof *map->by_qos);
    add_partitions(map, true);
    add_partitions(map, false);
    for (size_t i = 0; i < map->partition_count; i++) {
        const struct partition *partition = map->by_partition[i].partition;
        map->names_accounts |= *partition->allow_accounts || *partition->deny_accounts;
    }
    map->anywhere = (struct route){NULL, NO_INDEX, NO_INDEX,
                                   smallest_job_in(snapshot, NULL, &map->arena), false};
    return map;
}

void route_map_free(struct route_map *map)
{
    free(map->routes);
    arena_free(&map->arena);
    free(map);
}

static void add_route(struct route_map *map, struct route route, int32_t job_qos,
                      bool is_qos_unlisted)
{
    route.job_qos = job_qos;
    route.is_qos_unlisted = is_qos_unlisted;
    *APPEND(map->routes, map->route_count) = route;
}

/* A user's rows are adjacent, and the one without a partition comes first. */
static bool has_row_for(const struct snapshot *snapshot, const struct holder *plain,
                        const char *partition)
{
    const struct holder *end = snapshot->holders + snapshot->holder_count;
    for (const struct holder *row = plain + 1;
         row < end && *row->key.partition && text_equal(row->key.user, plain->key.user); row++)
        if (text_equal_caseless(row->key.partition, partition))
            return true;
    return false;
}

static bool charges_jobs_in(const struct snapshot *snapshot, const struct holder *association,
                            const struct partition *partition)
{
    const struct holder_key *key = &association->key;
    if (*key->partition ? !text_equal_caseless(key->partition, partition->name)
                        : *key->user && has_row_for(snapshot, association, partition->name))
        return false;
    return access_admits_account(snapshot, partition, key->account);
}

static void add_routes_in_qos(struct route_map *map, const struct holder *association, int32_t qos,
                              bool is_unlisted, bool needs_partition)
{
    const struct holder *holder = snapshot_holder_at(map->snapshot, qos);
    if (!needs_partition)
        add_route(map, map->anywhere, qos, is_unlisted);
    for (size_t i = 0; needs_partition && i < map->partition_count; i++) {
        const struct partition *partition = map->by_partition[i].partition;
        if (charges_jobs_in(map->snapshot, association, partition) &&
            (!holder || access_admits_qos(partition, holder->key.qos)))
            add_route(map, map->by_partition[i], qos, is_unlisted);
    }
}

/* If its list of QOS is unknown, only the default one is used. */
static void add_association_routes(struct route_map *map, const struct holder *association,
                                   bool needs_partition)
{
    const struct snapshot *snapshot = map->snapshot;
    const char *usual_name = access_usual_qos(snapshot, association);
    const int32_t usual = position_of_qos(map, usual_name);
    const char *list = access_allowed_qos(snapshot, association);
    const bool knows_list = *list || snapshot->policy.allows_any_qos;
    if (access_allows_qos(snapshot, association, usual_name))
        add_routes_in_qos(map, association, usual, false, needs_partition);
    for (size_t i = map->first_qos; knows_list && i < snapshot->holder_count; i++) {
        const char *name = snapshot->holders[i].key.qos;
        if ((int32_t)i != usual && access_allows_qos(snapshot, association, name))
            add_routes_in_qos(map, association, (int32_t)i, !text_list_has(list, name),
                              needs_partition);
    }
}

static bool is_usable_in(const struct route_map *map, const struct holder *qos,
                         const struct partition *partition)
{
    if (!access_admits_qos(partition, qos->key.qos))
        return false;
    const char *refusing_list = NULL; /* most rows share theirs with the one before */
    for (size_t i = 0; i < map->first_qos; i++) {
        const struct holder *association = &map->snapshot->holders[i];
        const char *list = access_allowed_qos(map->snapshot, association);
        if (list == refusing_list)
            continue;
        if (!access_allows_qos(map->snapshot, association, qos->key.qos))
            refusing_list = list;
        else if (association->limits != KNOWLEDGE_HIDDEN &&
                 charges_jobs_in(map->snapshot, association, partition))
            return true;
    }
    return false;
}

static struct routes qos_routes(struct route_map *map, const struct holder *qos)
{
    const int32_t position = snapshot_position(map->snapshot, qos);
    struct routes *kept = &map->by_qos[(size_t)position - map->first_qos];
    if (kept->count > 0)
        return *kept;
    map->last = NULL;
    map->route_count = 0;
    for (size_t i = 0; i < map->partition_count; i++) {
        const struct route *route = &map->by_partition[i];
        if (route->partition_qos == position)
            add_route(map, *route, NO_INDEX, false);
        else if (is_usable_in(map, qos, route->partition))
            add_route(map, *route, position, false);
    }
    if (map->route_count == 0)
        add_route(map, map->anywhere, position, false);
    kept->items = arena_copy(&map->arena, map->routes, map->route_count, sizeof *map->routes);
    kept->count = map->route_count;
    return *kept;
}

static bool is_for_all_partitions(const struct snapshot *snapshot, const struct holder *holder)
{
    const struct holder *next =
        snapshot_holder_at(snapshot, snapshot_position(snapshot, holder) + 1);
    return !*holder->key.partition && !(*holder->key.user && next && *next->key.partition);
}

static bool has_same_routes(const struct route_map *map, const struct holder *left,
                            const struct holder *right)
{
    const struct snapshot *snapshot = map->snapshot;
    return left == right ||
           ((!map->names_accounts || text_equal(left->key.account, right->key.account)) &&
            text_equal(access_allowed_qos(snapshot, left), access_allowed_qos(snapshot, right)) &&
            text_equal(left->settings.default_qos, right->settings.default_qos) &&
            is_for_all_partitions(snapshot, left) && is_for_all_partitions(snapshot, right));
}

struct routes routes_of(struct route_map *map, const struct holder *holder)
{
    if (holder->key.kind == HOLDER_QOS)
        return qos_routes(map, holder);
    if (map->last && has_same_routes(map, map->last, holder))
        return (struct routes){map->routes, map->route_count};
    map->last = holder;
    map->route_count = 0;
    add_association_routes(map, holder, true);
    if (map->route_count == 0)
        add_association_routes(map, holder, false);
    if (map->route_count == 0)
        add_route(map, map->anywhere, NO_INDEX, false);
    return (struct routes){map->routes, map->route_count};
}

struct job route_job(const struct snapshot *snapshot, const struct route *route,
                     const struct holder *holder)
{
    return (struct job){
        .phase = PHASE_PENDING,
        .time_limit_minutes = 1,
        .tres = route->smallest,
        .holder = holder->key.kind == HOLDER_QOS ? NO_INDEX : snapshot_position(snapshot, holder),
        .job_qos = route->job_qos,
        .partition_qos = route->partition_qos,
    };
}

const struct holder *routes_masking_qos(const struct snapshot *snapshot, struct routes routes,
                                        const struct holder *holder, const char *tres)
{
    const struct holder *first = NULL;
    for (size_t i = 0; i < routes.count; i++) {
        const struct job job = route_job(snapshot, &routes.items[i], holder);
        const struct holder *mask = enforcement_mask(snapshot, &job, tres);
        if (!mask || mask == holder)
            return NULL;
        first = first ? first : mask;
    }
    return first;
}
