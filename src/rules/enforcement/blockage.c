#include "rules/enforcement/blockage.h"

#include <stdlib.h>

#include "rules/enforcement/enforcement.h"

/* What the routes of one holder come to, whatever lies under it. */
struct survey {
    struct blockage blockage;
    struct route way; /* if any is open: the first, or the first that is not free */
};

struct known_holder {
    struct survey survey;
    struct blockage with_subtree;
    bool has_subtree;
};

struct blockages {
    const struct snapshot *snapshot;
    struct route_map *map;
    struct known_holder **known; /* by holder; NULL until it is surveyed */
    bool has_tight_qos;
    struct arena arena;
};

/* Whether a limit of the holder could stop some smallest job. Under `safe` any might. */
static bool is_tight(const struct snapshot *snapshot, const struct holder *holder)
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
    blockages->known = arena_new(&blockages->arena, snapshot->holder_count + 1, sizeof(void *));
    for (size_t i = snapshot->holder_count; i-- > 0 && snapshot->holders[i].key.kind == HOLDER_QOS;)
        blockages->has_tight_qos |= is_tight(snapshot, &snapshot->holders[i]);
    return blockages;
}

void blockages_free(struct blockages *blockages)
{
    arena_free(&blockages->arena);
    free(blockages);
}

/* A job with UsageFactor=0 is admitted on a spent budget, only to be killed at the next check. */
static struct blockage blockage_for(const struct snapshot *snapshot, struct job job)
{
    struct hold hold = {.is_spent = true};
    const bool is_held = enforcement_find_hold(snapshot, &job, &hold);
    job.phase = PHASE_RUNNING;
    if (!is_held && !enforcement_kills(snapshot, &job, &hold.limit))
        return (struct blockage){STOPS_NONE, NULL, NULL, false, NULL};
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

/* Words for a limit that stops `closed`, while `open` is not stopped. */
static struct blockage leaving_open(const struct snapshot *snapshot, struct blockage blockage,
                                    const struct route *closed, const struct route *open)
{
    const struct holder *qos = snapshot_holder_at(snapshot, open->job_qos);
    if (is_free(open) && text_equal(blockage.tres, "billing")) {
        blockage.jobs = STOPS_BUT_FREE;
    } else if (qos && (open->job_qos != closed->job_qos || open->partition == closed->partition)) {
        blockage.jobs = STOPS_BUT_QOS;
        blockage.name = qos->name;
    } else {
        blockage.jobs = STOPS_BUT_PARTITION;
        blockage.name = open->partition ? open->partition->name : "another partition";
    }
    return blockage;
}

/* The usual way is open. A QOS is named as such, and an association by what is left of it. */
static struct blockage beside_usual(const struct snapshot *snapshot, struct blockage blockage,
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
        blockage = leaving_open(snapshot, blockage, closed, usual);
    }
    return blockage;
}

/* A search for something that jobs can go without, and that none may now have. */
struct tres_search {
    const struct snapshot *snapshot;
    const struct holder *holder;
    struct routes routes;
    struct blockage found;
};

static bool is_offered(const struct route *route, const char *tres)
{
    return route->partition && tres_list_count(route->partition->total, tres) > 0;
}

static struct blockage blockage_of_tres(const struct tres_search *search, const char *tres)
{
    bool is_anywhere = true;
    for (size_t i = 0; i < search->routes.count; i++)
        is_anywhere = is_anywhere && !is_offered(&search->routes.items[i], tres);
    const struct tres_count one = {tres, 1};
    struct blockage first = {STOPS_NONE, NULL, NULL, false, NULL};
    for (size_t i = 0; i < search->routes.count; i++) {
        const struct route *route = &search->routes.items[i];
        if (!is_anywhere && !is_offered(route, tres))
            continue;
        struct job job = route_job(search->snapshot, route, search->holder);
        job.tres = (struct tres_list){&one, 1};
        const struct blockage blockage = blockage_for(search->snapshot, job);
        if (blockage.jobs == STOPS_NONE)
            return blockage;
        if (first.jobs == STOPS_NONE)
            first = blockage;
    }
    first.jobs = STOPS_TRES;
    return first;
}

/* Of a TRES and one of its types, the TRES says more. */
static bool seek_stopped_tres(void *context, const struct job_limit *limit)
{
    struct tres_search *search = context;
    const char *tres = limit->counter.tres;
    const bool is_optional = text_starts_with(tres, "gres/") ||
                             text_starts_with(tres, "license/") || text_starts_with(tres, "bb/");
    if (!is_optional || (search->found.tres && !text_starts_with(search->found.tres, tres)))
        return true;
    const struct blockage blockage = blockage_of_tres(search, tres);
    if (blockage.jobs != STOPS_NONE)
        search->found = blockage;
    return true;
}

static struct blockage find_stopped_tres(const struct snapshot *snapshot,
                                         const struct holder *holder, struct routes routes)
{
    struct tres_search search = {snapshot, holder, routes, {STOPS_NONE, NULL, NULL, false, NULL}};
    for (size_t i = 0; i < routes.count && !search.found.holder; i++) {
        if (i > 0 && routes.items[i].partition_qos == NO_INDEX)
            continue;
        const struct job job = route_job(snapshot, &routes.items[i], holder);
        enforcement_each_limit(snapshot, &job, seek_stopped_tres, &search);
    }
    return search.found;
}

static struct survey survey_routes(const struct snapshot *snapshot, const struct holder *holder,
                                   struct routes routes)
{
    const struct route *open = NULL;
    const struct route *closed = NULL;
    struct blockage first = {STOPS_NONE, NULL, NULL, false, NULL};
    for (size_t i = 0; i < routes.count; i++) {
        const struct route *route = &routes.items[i];
        const struct blockage blockage = blockage_for(snapshot, route_job(snapshot, route, holder));
        if (blockage.jobs == STOPS_NONE && (!open || (is_free(open) && !is_free(route)))) {
            open = route;
        } else if (blockage.jobs != STOPS_NONE && !closed && !(open && route->is_unlisted)) {
            closed = route;
            first = blockage;
        }
    }
    if (!open)
        return (struct survey){first, closed ? *closed : (struct route){0}};
    if (closed && (closed < open || is_free(open)))
        return (struct survey){leaving_open(snapshot, first, closed, open), *open};
    const struct blockage of_tres = find_stopped_tres(snapshot, holder, routes);
    if (!closed || (of_tres.jobs != STOPS_NONE && first.holder->key.kind == HOLDER_QOS))
        return (struct survey){of_tres, *open};
    return (struct survey){beside_usual(snapshot, first, closed, open), *open};
}

static bool has_tight_chain(const struct snapshot *snapshot, const struct holder *holder)
{
    while (holder && !is_tight(snapshot, holder))
        holder = snapshot_parent(snapshot, holder);
    return holder != NULL;
}

static struct known_holder *surveyed(struct blockages *blockages, const struct holder *holder)
{
    struct known_holder **known = &blockages->known[snapshot_position(blockages->snapshot, holder)];
    if (!*known) {
        *known = arena_new(&blockages->arena, 1, sizeof **known);
        (*known)->survey =
            survey_routes(blockages->snapshot, holder, routes_of(blockages->map, holder));
    }
    return *known;
}

static bool may_be_stopped(const struct blockages *blockages, const struct holder *holder)
{
    return blockages->has_tight_qos || has_tight_chain(blockages->snapshot, holder);
}

/* If every user under an account is in view and stopped: the first of its own. Otherwise NULL. */
static const struct holder *first_of_stopped_users(struct blockages *blockages,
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
        if (!may_be_stopped(blockages, row) ||
            surveyed(blockages, row)->survey.blockage.jobs != STOPS_ALL)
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
    if (blockages->known[position] && blockages->known[position]->has_subtree)
        return blockages->known[position]->with_subtree;
    const struct holder *user = first_of_stopped_users(blockages, holder);
    if (!user && !may_be_stopped(blockages, holder))
        return (struct blockage){STOPS_NONE, NULL, NULL, false, NULL};
    struct known_holder *known = surveyed(blockages, holder);
    struct blockage blockage = known->survey.blockage;
    if (user && blockage.jobs != STOPS_ALL)
        blockage = surveyed(blockages, user)->survey.blockage;
    for (int32_t below = position + 1;
         !user && blockage.jobs == STOPS_ALL && below < holder->subtree_end; below++) {
        const struct survey *survey = &surveyed(blockages, &snapshot->holders[below])->survey;
        if (survey->blockage.jobs != STOPS_ALL)
            blockage = leaving_open(snapshot, blockage, &known->survey.way, &survey->way);
    }
    known->with_subtree = blockage;
    known->has_subtree = true;
    return blockage;
}
