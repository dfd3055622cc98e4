/* Accounts, users and QOS. */
#include <math.h>
#include <stdlib.h>

#include "cluster/slurm_json.h"
#include "source/convert.h"
#include "source/rest/fault.h"
#include "source/rest/rest_source.h"
#include "source/rest/stored_row.h"

static const cJSON *first_of(const cJSON *row, const char *path)
{
    const cJSON *list = slurm_json_at(row, path);

    return list && cJSON_IsArray(list) ? list->child : NULL;
}

static void take_tres_names(struct snapshot *snapshot, const cJSON *limit)
{
    struct buffer names = {0};

    for (; limit; limit = limit->next) {
        buffer_separate(&names, ",");
        buffer_add_text(&names, slurm_json_text(limit, "name"));
    }
    snapshot->cluster.tres_names = arena_text(&snapshot->arena, buffer_text(&names));
    buffer_free(&names);
}

static bool take_seconds(const cJSON *entry, const char *tres, uint64_t *seconds)
{
    return text_equal(slurm_json_text(entry, "name"), tres) &&
           slurm_json_count(entry, "value", seconds) && *seconds != UNLIMITED;
}

/* The three lists of a row name the same TRES in the same order. */
static void take_counters(struct holder *holder, const cJSON *row, struct arena *arena)
{
    const cJSON *used = first_of(row, "tres.usage");
    const cJSON *running = first_of(row, "tres.run_seconds");
    struct counter *counters = NULL;
    size_t count = 0;

    for (const cJSON *limit = first_of(row, "tres.group_minutes"); limit; limit = limit->next) {
        struct counter counter = {slurm_json_text(limit, "name"), UNLIMITED, 0, 0};

        slurm_json_count(limit, "value", &counter.limit_minutes);
        if (!take_seconds(used, counter.tres, &counter.used_seconds)) {
            holder->usage = KNOWLEDGE_UNKNOWN;
            counter.used_seconds = 0;
        }
        if (!take_seconds(running, counter.tres, &counter.running_seconds))
            counter.running_seconds = 0;
        if (counter.limit_minutes != UNLIMITED || counter.used_seconds || counter.running_seconds) {
            counter.tres = arena_text(arena, counter.tres);
            *APPEND(counters, count) = counter;
        }
        used = used ? used->next : NULL;
        running = running ? running->next : NULL;
    }
    if (count > 0)
        holder->counters =
            (struct counter_list){arena_copy(arena, counters, count, sizeof *counters), count};
    free(counters);
}

static enum status take_share(void *context, const char *key, const cJSON *row, struct error *error)
{
    struct snapshot *snapshot = ((struct reading *)context)->snapshot;
    const cJSON *first_limit = first_of(row, "tres.group_minutes");
    bool is_user = slurm_json_has_flag(row, "type", "USER");
    const char *name = read_text(snapshot, row, "name");
    const char *parent = read_text(snapshot, row, "parent");

    (void)key;
    if (name[0] == '\0' || !first_limit || (is_user && parent[0] == '\0'))
        return fail(error, "a row lacks its name, its account or tres.group_minutes");
    if (snapshot->cluster.tres_names[0] == '\0')
        take_tres_names(snapshot, first_limit);

    struct holder *holder = snapshot_add_holder(snapshot, is_user ? HOLDER_USER : HOLDER_ACCOUNT);
    holder->key.account = is_user ? parent : name;
    holder->key.user = is_user ? name : "";
    holder->key.partition = read_text(snapshot, row, "partition");
    holder->parent_account = is_user ? "" : parent;
    holder->id = (uint32_t)slurm_json_finite(row, "id");
    holder->limits = holder->usage = KNOWLEDGE_KNOWN;
    holder->settings.are_unknown = true;
    holder->raw_usage = slurm_json_real(row, "usage");
    holder->fair_share = is_user ? slurm_json_real(row, "fairshare.factor") : NAN;
    take_counters(holder, row, &snapshot->arena);
    if (holder->usage == KNOWLEDGE_UNKNOWN)
        snapshot->cluster.unknown_reason = "slurmrestd sent no number for some usage";
    return STATUS_OK;
}

static enum status take_limits(struct holder *holder, const cJSON *row, struct arena *arena,
                               struct error *error)
{
    const char *path = stored_row_limits_path(holder->key.kind);

    if (!cJSON_IsArray(slurm_json_at(row, path)))
        return fail(error, "a row lacks %s", path);

    struct tres_list limits = slurm_json_tres_list(row, path, arena);
    struct counter *counters = arena_new(arena, limits.count, sizeof *counters);
    for (size_t i = 0; i < limits.count; i++)
        counters[i] = (struct counter){limits.items[i].tres, limits.items[i].count, 0, 0};
    holder->counters = (struct counter_list){counters, limits.count};
    holder->limits = KNOWLEDGE_KNOWN;
    return STATUS_OK;
}

static enum status take_association(void *context, const char *key, const cJSON *row,
                                    struct error *error)
{
    const struct reading *reading = context;
    struct snapshot *snapshot = reading->snapshot;
    const struct holder_key found = stored_row_association_key(row);

    (void)key;
    if (found.account[0] == '\0')
        return fail(error, "a row lacks its account");
    if (!text_equal(slurm_json_text(row, "cluster"), reading->api->cluster))
        return STATUS_OK;

    struct holder *holder = snapshot_add_holder(snapshot, found.kind);
    holder->key = holder_key_copy(&found, &snapshot->arena);
    if (found.kind == HOLDER_ACCOUNT)
        holder->parent_account = read_text(snapshot, row, "parent_account");
    take_settings(snapshot, holder, row);
    holder->usage = KNOWLEDGE_UNKNOWN;
    return take_limits(holder, row, &snapshot->arena, error);
}

static enum status take_lineage(void *context, const char *key, const cJSON *row,
                                struct error *error)
{
    (void)key;
    (void)error;
    hidden_add_lineage(((struct reading *)context)->snapshot, slurm_json_text(row, "lineage"));
    return STATUS_OK;
}

bool shows_whole_tree(const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        if (holder_is_root(&snapshot->holders[i]) &&
            snapshot->holders[i].limits != KNOWLEDGE_HIDDEN)
            return true;
    }
    return false;
}

/*
 * Under PrivateData=usage, /shares omits the accounts above the viewer's own rows, though any of
 * them may block her jobs. The database's lineage of those rows names them. If the database does
 * not answer, the accounts stay at the top of the tree.
 */
static void read_hidden_accounts(struct api *api, struct snapshot *snapshot)
{
    struct buffer accounts = {0};
    struct buffer path = {0};
    struct error ignored;

    if (shows_whole_tree(snapshot))
        return;
    snapshot_finish(snapshot);
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *parent = snapshot_parent(snapshot, &snapshot->holders[i]);

        /* The database may hide the hidden account too, but not the row below it. */
        if (parent && parent->usage == KNOWLEDGE_HIDDEN) {
            buffer_separate(&accounts, ",");
            buffer_add_text(&accounts, snapshot->holders[i].key.account);
        }
    }
    api_add_parameter(&path, "associations?cluster=", api->cluster);
    api_add_parameter(&path, "&account=", buffer_text(&accounts));
    if (accounts.length > 0)
        read_rows(api, SERVICE_DATABASE, path.bytes, "associations", take_lineage, snapshot,
                  &ignored);
    buffer_free(&accounts);
    buffer_free(&path);
}

enum status read_associations(struct api *api, struct snapshot *snapshot, struct error *error)
{
    struct reading reading = {api, snapshot};
    struct api_reply reply;

    if (api_has(api, API_SHARES)) {
        const struct api_request request = {
            .path = "shares", .rows = "shares.shares", .visit = take_share, .context = &reading};
        const enum status status = read_large(api, &request, &reply, error);

        cJSON_Delete(reply.document);
        /* Every cluster has a root account, so an empty list means that rows are hidden. */
        if (status == STATUS_OK && reply.row_count == 0)
            return fail(error, "%s", no_association_message);
        if (status == STATUS_OK)
            read_hidden_accounts(api, snapshot);
        /* A proxy may block this expensive path. The database still has the limits. */
        if (reply.status != HTTP_NOT_FOUND)
            return status;
        snapshot->cluster.unknown_reason = "usage comes from /shares, which answers HTTP 404";
    }

    const struct api_request request = {
        .service = SERVICE_DATABASE,
        .path = "associations",
        .rows = "associations",
        .visit = take_association,
        .context = &reading,
    };
    const enum status status = read_large(api, &request, &reply, error);

    cJSON_Delete(reply.document);
    return status;
}

static enum status take_qos(void *context, const char *key, const cJSON *row, struct error *error)
{
    const struct reading *reading = context;
    struct holder *holder = snapshot_add_holder(reading->snapshot, HOLDER_QOS);
    double usage_factor = slurm_json_real(row, "usage_factor");

    (void)key;
    holder->key.qos = read_text(reading->snapshot, row, "name");
    if (holder->key.qos[0] == '\0')
        return fail(error, "a row lacks its name");
    holder->id = (uint32_t)slurm_json_finite(row, "id");
    holder->limits = holder->usage = KNOWLEDGE_UNKNOWN;
    holder->usage_factor = isnan(usage_factor) ? 1 : usage_factor;
    holder->no_decay = slurm_json_has_flag(row, "flags", "NO_DECAY");
    holder->over_partition_qos = slurm_json_has_flag(row, "flags", "OVERRIDE_PARTITION_QOS");
    holder->usage_factor_safe = slurm_json_has_flag(row, "flags", "USAGE_FACTOR_SAFE");
    holder->deny_on_limit = slurm_json_has_flag(row, "flags", "DENY_LIMIT");
    holder->over_partition_time = slurm_json_has_flag(row, "flags", "PARTITION_TIME_LIMIT");
    holder->settings.max_wall_minutes = read_limit(row, "limits.max.wall_clock.per.job", UNLIMITED);
    holder->settings.max_jobs = read_limit(row, "limits.max.active_jobs.count", UNLIMITED);
    /* A relative QOS holds percentages, which only the controller turns into minutes. */
    if (!api_has(reading->api, API_QOS_LIMITS) || slurm_json_has_flag(row, "flags", "RELATIVE"))
        return STATUS_OK;

    struct arena *arena = &reading->snapshot->arena;
    holder->settings.max_job_minutes =
        slurm_json_tres_list(row, "limits.max.tres.minutes.per.job", arena);
    holder->settings.max_running_minutes =
        slurm_json_tres_list(row, "limits.max.tres.minutes.per.qos", arena);
    return take_limits(holder, row, arena, error);
}

enum status read_qos(struct api *api, struct snapshot *snapshot, struct error *error)
{
    return read_rows(api, SERVICE_DATABASE, "qos", api->dialect->qos_rows, take_qos, snapshot,
                     error);
}

enum status read_tres_names(struct api *api, struct snapshot *snapshot, struct error *error)
{
    const struct api_request request = {.service = SERVICE_DATABASE, .path = "tres"};
    struct api_reply reply;
    struct buffer names = {0};

    if (api_send(api, &request, &reply, error) != STATUS_OK)
        return reply.status == HTTP_NOT_FOUND ? STATUS_OK : STATUS_FAILED;
    for (const cJSON *tres = first_of(reply.document, "TRES"); tres; tres = tres->next) {
        /* A placeholder between the ids of Slurm's own TRES and the site's. */
        if (slurm_json_has_flag(tres, "type", "dynamic_offset"))
            continue;
        buffer_separate(&names, ",");
        buffer_add_text(&names, slurm_json_tres_name(tres, &snapshot->arena));
    }
    snapshot->cluster.tres_names = arena_text(&snapshot->arena, buffer_text(&names));
    buffer_free(&names);
    cJSON_Delete(reply.document);
    return STATUS_OK;
}
