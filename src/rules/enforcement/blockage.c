#include "rules/enforcement/blockage.h"

#include <stdlib.h>

#include "rules/enforcement/enforcement.h"

/* The result for one holder's own routes, ignoring the holders under it. */
struct route_result {
    struct blockage blockage;
    struct route route; /* an open one, billed if possible; or else the first closed one */
};

struct cached_holder {
    struct route_result own;
    struct blockage with_subtree;
    bool has_subtree;
};

struct blockages {
    const struct snapshot *snapshot;
    struct route_map *map;
    struct cached_holder **cached; /* by holder; NULL until it is checked */
    bool any_qos_may_block;
    struct arena arena;
};

/* Whether a limit of the holder could stop some smallest job. Under `safe` any might. */
static bool has_limit_that_may_block(const struct snapshot *snapshot, const struct holder *holder)
{
    for (size_t i = 0; i < holder->counters.count; i++) {
        const struct counter *counter = &holder->counters.items[i];
        if (counter->limit_minutes != UNLIMITED &&
            (snapshot->policy.is_safe || counter->used_seconds / 60 >= counter->limit_minutes))
            return true;
    }
    return false;
}

struct blockages *blockages_new(const struct snapshot *snapshot, struct route_map *map)
{
    struct blockages *blockages = memory_new(1, sizeof *blockages);
    blockages->snapshot = snapshot;
    blockages->map = map;
    blockages->cached = arena_new(&blockages->arena, snapshot->holder_count + 1, sizeof(void *));
    for (size_t i = snapshot->holder_count; i-- > 0 && snapshot->holders[i].key.kind == HOLDER_QOS;)
        blockages->any_qos_may_block |= has_limit_that_may_block(snapshot, &snapshot->holders[i]);
    return blockages;
}

void blockages_free(struct blockages *blockages)
{
    arena_free(&blockages->arena);
    free(blockages);
}

static struct blockage blockage_for(const struct snapshot *snapshot, struct job job)
{
    struct hold hold;
    if (!enforcement_stops(snapshot, &job, &hold))
        return (struct blockage){.jobs = STOPS_NONE};
    const struct counter *counter = &hold.limit.counter;
    const bool fits_alone =
        !hold.is_spent &&
        counter->limit_minutes - (counter->used_seconds / 60) >= hold.asked_minutes;
    return (struct blockage){STOPS_ALL, hold.limit.holder, counter->tres, fits_alone, NULL};
}

static bool is_free(const struct route *route)
{
    return tres_list_count(route->smallest, "billing") == 0;
}

/* Describes a blockage of `closed` by what still runs on `open`: "only in qos:low". */
static struct blockage name_open_route(const struct snapshot *snapshot, struct blockage blockage,
                                       const struct route *closed, const struct route *open)
{
    const struct holder *qos = snapshot_holder_at(snapshot, open->job_qos);
    if (is_free(open) && text_equal(blockage.tres, "billing")) {
        blockage.jobs = STOPS_ALL_EXCEPT_FREE;
    } else if (qos && (open->job_qos != closed->job_qos || open->partition == closed->partition)) {
        blockage.jobs = STOPS_ALL_EXCEPT_QOS;
        blockage.name = qos->name;
    } else {
        blockage.jobs = STOPS_ALL_EXCEPT_PARTITION;
        blockage.name = open->partition ? open->partition->name : "another partition";
    }
    return blockage;
}

/* The usual route is open, so describes the closed one if it can: "not in gpu". */
static struct blockage name_closed_route(const struct snapshot *snapshot, struct blockage blockage,
                                         const struct route *closed, const struct route *usual)
{
    const int32_t position = snapshot_position(snapshot, blockage.holder);
    if (closed->partition && closed->partition != usual->partition &&
        (closed->job_qos == usual->job_qos || position == closed->partition_qos)) {
        blockage.jobs = STOPS_PARTITION;
        blockage.name = closed->partition->name;
    } else if (position == closed->job_qos) {
        blockage.jobs = STOPS_QOS;
    } else {
        blockage = name_open_route(snapshot, blockage, closed, usual);
    }
    return blockage;
}

static bool is_offered(const struct route *route, const char *tres)
{
    return route->partition && tres_list_count(route->partition->total, tres) > 0;
}

/* STOPS_TRES if a job that asks for one unit of `tres` is stopped on every route that has it. */
static struct blockage blockage_of_tres(const struct snapshot *snapshot,
                                        const struct holder *holder, struct routes routes,
                                        const char *tres)
{
    bool is_offered_nowhere = true;
    for (size_t i = 0; i < routes.count; i++)
        is_offered_nowhere = is_offered_nowhere && !is_offered(&routes.items[i], tres);
    const struct tres_count one = {tres, 1};
    struct blockage first = {.jobs = STOPS_NONE};
    for (size_t i = 0; i < routes.count; i++) {
        const struct route *route = &routes.items[i];
        if (!is_offered_nowhere && !is_offered(route, tres))
            continue;
        struct job job = route_job(snapshot, route, holder);
        job.tres = (struct tres_list){&one, 1};
        const struct blockage blockage = blockage_for(snapshot, job);
        if (blockage.jobs == STOPS_NONE)
            return blockage;
        if (first.jobs == STOPS_NONE)
            first = blockage;
    }
    first.jobs = STOPS_TRES;
    return first;
}

static bool can_jobs_do_without(const char *tres)
{
    return text_starts_with(tres, "gres/") || text_starts_with(tres, "license/") ||
           text_starts_with(tres, "bb/");
}

/* Finds an optional TRES that no job can now have. gres/gpu is preferred to gres/gpu:a100. */
static struct blockage find_blocked_tres(const struct snapshot *snapshot,
                                         const struct holder *holder, struct routes routes)
{
    struct blockage found = {.jobs = STOPS_NONE};
    for (size_t i = 0; i < routes.count && !found.holder; i++) {
        if (i > 0 && routes.items[i].partition_qos == NO_INDEX)
            continue;
        const struct job job = route_job(snapshot, &routes.items[i], holder);
        for (struct limit_walk walk = limit_walk_of(snapshot, &job); limit_walk_next(&walk);) {
            const char *tres = walk.limit.counter.tres;
            if (!can_jobs_do_without(tres) || (found.tres && !text_starts_with(found.tres, tres)))
                continue;
            const struct blockage blockage = blockage_of_tres(snapshot, holder, routes, tres);
            if (blockage.jobs != STOPS_NONE)
                found = blockage;
        }
    }
    return found;
}

static struct route_result check_routes(const struct snapshot *snapshot,
                                        const struct holder *holder, struct routes routes)
{
    const struct route *open = NULL;
    const struct route *closed = NULL;
    struct blockage first = {.jobs = STOPS_NONE};
    for (size_t i = 0; i < routes.count; i++) {
        const struct route *route = &routes.items[i];
        const struct blockage blockage = blockage_for(snapshot, route_job(snapshot, route, holder));
        if (blockage.jobs == STOPS_NONE && (!open || (is_free(open) && !is_free(route)))) {
            open = route;
        } else if (blockage.jobs != STOPS_NONE && !closed && !(open && route->is_qos_unlisted)) {
            closed = route;
            first = blockage;
        }
    }
    if (!open)
        return (struct route_result){first, closed ? *closed : (struct route){0}};
    /* The usual route is listed first, so this asks whether that one is closed. */
    if (closed && (closed < open || is_free(open)))
        return (struct route_result){name_open_route(snapshot, first, closed, open), *open};
    const struct blockage of_tres = find_blocked_tres(snapshot, holder, routes);
    if (!closed || (of_tres.jobs != STOPS_NONE && first.holder->key.kind == HOLDER_QOS))
        return (struct route_result){of_tres, *open};
    return (struct route_result){name_closed_route(snapshot, first, closed, open), *open};
}

static bool it_or_ancestor_may_block(const struct snapshot *snapshot, const struct holder *holder)
{
    while (holder && !has_limit_that_may_block(snapshot, holder))
        holder = snapshot_parent(snapshot, holder);
    return holder != NULL;
}

static struct cached_holder *cached_of(struct blockages *blockages, const struct holder *holder)
{
    struct cached_holder **cached =
        &blockages->cached[snapshot_position(blockages->snapshot, holder)];
    if (!*cached) {
        *cached = arena_new(&blockages->arena, 1, sizeof **cached);
        (*cached)->own =
            check_routes(blockages->snapshot, holder, routes_of(blockages->map, holder));
    }
    return *cached;
}

static bool may_be_blocked(const struct blockages *blockages, const struct holder *holder)
{
    return blockages->any_qos_may_block || it_or_ancestor_may_block(blockages->snapshot, holder);
}

/* If every user under the account is visible and blocked: its own first user. Otherwise NULL. */
static const struct holder *first_user_if_all_blocked(struct blockages *blockages,
                                                      const struct holder *account)
{
    const struct snapshot *snapshot = blockages->snapshot;
    if (account->key.kind != HOLDER_ACCOUNT || account->usage != KNOWLEDGE_KNOWN ||
        !(snapshot->cluster.parts & PART_USERS))
        return NULL;
    const struct holder *first = NULL;
    for (const struct holder *row = account + 1; row < snapshot->holders + account->subtree_end;
         row++) {
        if (row->key.kind != HOLDER_USER)
            continue;
        if (!may_be_blocked(blockages, row) ||
            cached_of(blockages, row)->own.blockage.jobs != STOPS_ALL)
            return NULL;
        if (!first && snapshot_parent(snapshot, row) == account)
            first = row;
    }
    return first;
}

struct blockage blockage_of(struct blockages *blockages, const struct holder *holder)
{
    const struct snapshot *snapshot = blockages->snapshot;
    const int32_t position = snapshot_position(snapshot, holder);
    if (blockages->cached[position] && blockages->cached[position]->has_subtree)
        return blockages->cached[position]->with_subtree;
    const struct holder *user = first_user_if_all_blocked(blockages, holder);
    if (!user && !may_be_blocked(blockages, holder))
        return (struct blockage){.jobs = STOPS_NONE};
    struct cached_holder *cached = cached_of(blockages, holder);
    struct blockage blockage = cached->own.blockage;
    if (user && blockage.jobs != STOPS_ALL)
        blockage = cached_of(blockages, user)->own.blockage;
    for (int32_t below = position + 1;
         !user && blockage.jobs == STOPS_ALL && below < holder->subtree_end; below++) {
        const struct route_result *row = &cached_of(blockages, &snapshot->holders[below])->own;
        if (row->blockage.jobs != STOPS_ALL)
            blockage = name_open_route(snapshot, blockage, &cached->own.route, &row->route);
    }
    cached->with_subtree = blockage;
    cached->has_subtree = true;
    return blockage;
}

struct short_text blockage_text(const struct blockage *blockage)
{
    static const char typed_gpu[] = "gres/gpu:";
    switch (blockage->jobs) {
    case STOPS_NONE:
    case STOPS_ALL:
        break;
    case STOPS_TRES:
        if (text_starts_with(blockage->tres, typed_gpu))
            return text_short("no %s GPUs", blockage->tres + sizeof typed_gpu - 1);
        return text_short("no %s",
                          text_equal(blockage->tres, "gres/gpu") ? "GPUs" : blockage->tres);
    case STOPS_QOS:
        return text_short("not in %s", blockage->holder->name);
    case STOPS_PARTITION:
        return text_short("not in %s", blockage->name);
    case STOPS_ALL_EXCEPT_QOS:
    case STOPS_ALL_EXCEPT_PARTITION:
        return text_short("only in %s", blockage->name);
    case STOPS_ALL_EXCEPT_FREE:
        return text_short("only free jobs");
    }
    return (struct short_text){""};
}
