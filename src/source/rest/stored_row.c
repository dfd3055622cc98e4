#include "source/rest/stored_row.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cluster/slurm_json.h"

struct search {
    const struct api *api;
    const struct write_item *item;
    cJSON *row;
    size_t matches;
};

static const char *const own_limits_only[] = {"Exclude limits from parents", NULL};

const char *stored_row_limits_path(enum holder_kind kind)
{
    return kind == HOLDER_QOS ? "limits.max.tres.minutes.total" : "max.tres.group.minutes";
}

struct holder_key stored_row_association_key(const cJSON *row)
{
    const char *user = slurm_json_text(row, "user");

    return (struct holder_key){
        .kind = user[0] != '\0' ? HOLDER_USER : HOLDER_ACCOUNT,
        .account = slurm_json_text(row, "account"),
        .user = user,
        .partition = slurm_json_text(row, "partition"),
        .qos = "",
    };
}

static bool is_match(const struct search *search, const cJSON *row)
{
    const struct holder_key *wanted = &search->item->holder;

    if (search->item->kind == WRITE_WEIGHTS)
        return text_equal(slurm_json_text(row, "name"), search->item->partition);
    if (wanted->kind == HOLDER_QOS)
        return text_equal(slurm_json_text(row, "name"), wanted->qos);

    const struct holder_key found = stored_row_association_key(row);
    return text_equal(slurm_json_text(row, "cluster"), search->api->cluster) &&
           text_equal(found.account, wanted->account) && text_equal(found.user, wanted->user) &&
           text_equal(found.partition, wanted->partition);
}

static enum status take_match(void *context, const char *key, const cJSON *row, struct error *error)
{
    struct search *search = context;
    const char *value_path = search->item->kind == WRITE_WEIGHTS
                                 ? search->api->dialect->partition->billing_weights
                                 : stored_row_limits_path(search->item->holder.kind);

    (void)key;
    if (!is_match(search, row) || search->matches++ > 0)
        return STATUS_OK;
    if (!slurm_json_at(row, value_path))
        return fail(error, "the row lacks %s", value_path);
    search->row = memory_require(cJSON_Duplicate(row, true));
    return STATUS_OK;
}

static struct api_request lookup(const struct api *api, const struct write_item *item,
                                 struct buffer *path)
{
    struct api_request request = {.service = SERVICE_DATABASE, .visit = take_match};

    if (item->kind == WRITE_WEIGHTS) {
        request.service = SERVICE_CONTROLLER;
        request.rows = "partitions";
        api_add_parameter(path, "partition/", item->partition);
    } else if (item->holder.kind == HOLDER_QOS) {
        request.rows = api->dialect->qos_rows;
        api_add_parameter(path, "qos/", item->holder.qos);
    } else {
        request.rows = "associations";
        api_add_parameter(path, "associations?cluster=", api->cluster);
        api_add_parameter(path, "&account=", item->holder.account);
        api_add_parameter(path, "&user=", item->holder.user);
        if (api_has(api, API_SAFE_WRITES))
            query_flags_add(path, own_limits_only);
    }
    request.path = buffer_text(path);
    return request;
}

enum status stored_row_fetch(struct api *api, const struct write_item *item, cJSON **row,
                             struct error *error)
{
    struct search search = {.api = api, .item = item};
    struct buffer path = {0};
    struct api_request request = lookup(api, item, &path);

    request.context = &search;

    enum status status = api_send(api, &request, NULL, error);
    if (status == STATUS_OK && search.matches != 1)
        status = fail(error, "Slurm shows %s such row", search.matches ? "more than one" : "no");
    if (status != STATUS_OK) {
        cJSON_Delete(search.row);
        search.row = NULL;
    }
    *row = search.row;
    buffer_free(&path);
    return status;
}

/* Of the TRES limits, a row inherits MaxTRES, MaxTRESPerNode, MaxTRESMins and MaxTRESRunMins. */
static bool may_show_inherited_limit(const cJSON *row)
{
    static const char *const paths[] = {
        "max.tres.per.job",
        "max.tres.per.node",
        "max.tres.minutes.per.job",
        "max.tres.minutes.total",
    };

    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const cJSON *limits = slurm_json_at(row, paths[i]);

        if (!limits || limits->child)
            return true;
    }
    return false;
}

enum status stored_row_check_not_inherited(struct api *api, const cJSON *row,
                                           const struct write_item *item, struct error *error)
{
    if (item->kind == WRITE_WEIGHTS || item->holder.kind == HOLDER_QOS ||
        !may_show_inherited_limit(row))
        return STATUS_OK;
    return query_flags_check(api, QUERY_FEW_ASSOCIATIONS, own_limits_only,
                             "a change could pin the parent's MaxTRES limits on this row; run "
                             "budgettop on a host with Slurm's commands, without --source rest",
                             error);
}

static bool is_tres(const cJSON *entry, const char *tres)
{
    struct arena scratch = {0};
    bool has_name = text_equal(slurm_json_tres_name(entry, &scratch), tres);

    arena_free(&scratch);
    return has_name;
}

static cJSON *find_tres(const cJSON *list, const char *tres)
{
    cJSON *entry = list ? list->child : NULL;

    while (entry && !is_tres(entry, tres))
        entry = entry->next;
    return entry;
}

/* Casts const away: every row here is the caller's own copy. */
static cJSON *limits_of(const cJSON *row, const struct write_item *item)
{
    return (cJSON *)slurm_json_at(row, stored_row_limits_path(item->holder.kind));
}

uint64_t stored_row_limit(const cJSON *row, const struct write_item *item)
{
    uint64_t minutes = UNLIMITED;

    slurm_json_count(find_tres(limits_of(row, item), item->tres), "count", &minutes);
    return minutes;
}

const char *stored_row_weights(const struct api *api, const cJSON *row)
{
    return slurm_json_text(row, api->dialect->partition->billing_weights);
}

/* As text, because cJSON would print a large count with an exponent. */
static void set_count(cJSON *entry, uint64_t count)
{
    cJSON_DeleteItemFromObjectCaseSensitive(entry, "count");
    cJSON_AddRawToObject(entry, "count", text_short("%" PRId64, (int64_t)count).text);
}

/* NOLINTNEXTLINE(misc-no-recursion): the splitter limits the depth. */
static void make_counts_exact(cJSON *tree)
{
    uint64_t count;

    if (slurm_json_at(tree, "type") && slurm_json_count(tree, "count", &count))
        set_count(tree, count);
    for (cJSON *child = tree->child; child; child = child->next)
        make_counts_exact(child);
}

/* Sets `*key` to `path`'s last key, and returns the object for it, created if needed. */
static cJSON *make_parent(cJSON *object, const char *path, const char **key)
{
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
        struct short_text name = text_short("%.*s", (int)(dot - path), path);
        cJSON *child = cJSON_GetObjectItemCaseSensitive(object, name.text);

        object = child ? child : cJSON_AddObjectToObject(object, name.text);
    }
    *key = path;
    return object;
}

static void put(cJSON *object, const char *path, cJSON *value)
{
    const char *key;
    cJSON *parent = make_parent(object, path, &key);

    cJSON_AddItemToObject(parent, key, memory_require(value));
}

static cJSON *copy_of(const cJSON *row, const char *const *paths)
{
    cJSON *copy = memory_require(cJSON_CreateObject());

    for (; *paths; paths++) {
        const cJSON *value = slurm_json_at(row, *paths);

        if (value)
            put(copy, *paths, cJSON_Duplicate(value, true));
    }
    make_counts_exact(copy);
    return copy;
}

static void set_limit(cJSON *change, const struct write_item *item)
{
    cJSON *limits = limits_of(change, item);
    size_t type_length = strcspn(item->tres, "/");

    cJSON_Delete(cJSON_DetachItemViaPointer(limits, find_tres(limits, item->tres)));
    /* An association loses the limits that are left out. A QOS keeps them, unless they are -1. */
    if (item->new_minutes == UNLIMITED && item->holder.kind != HOLDER_QOS)
        return;

    cJSON *entry = memory_require(cJSON_CreateObject());
    cJSON_AddStringToObject(entry, "type", text_short("%.*s", (int)type_length, item->tres).text);
    if (item->tres[type_length] != '\0')
        cJSON_AddStringToObject(entry, "name", item->tres + type_length + 1);
    set_count(entry, item->new_minutes);
    cJSON_AddItemToArray(limits, entry);
}

static cJSON *make_change(const struct api *api, const cJSON *row, const struct write_item *item)
{
    static const char *const partition[] = {"name", NULL};
    /* slurmrestd clears omitted flags and preempt modes. The id stops it from creating a QOS. */
    static const char *const qos[] = {
        "id", "name", "flags", "preempt.mode", "limits.max.tres.minutes.total", NULL,
    };
    static const char *const association[] = {
        "account", "cluster", "user", "partition", "max.tres", NULL,
    };

    if (item->kind == WRITE_WEIGHTS) {
        cJSON *change = copy_of(row, partition);

        put(change, api->dialect->partition->billing_weights, cJSON_CreateString(item->new_text));
        return change;
    }

    cJSON *change = copy_of(row, item->holder.kind == HOLDER_QOS ? qos : association);
    /* [] means "no change". If "qos" is omitted, the inherited list is stored as the row's own. */
    if (item->holder.kind != HOLDER_QOS)
        put(change, "qos", cJSON_CreateArray());
    set_limit(change, item);
    return change;
}

enum api_outcome stored_row_post(struct api *api, const cJSON *row, const struct write_item *item,
                                 struct error *error)
{
    if (stored_row_check_not_inherited(api, row, item, error) != STATUS_OK)
        return OUTCOME_REFUSED;

    const char *list = item->kind == WRITE_WEIGHTS       ? "partitions"
                       : item->holder.kind == HOLDER_QOS ? "qos"
                                                         : "associations";
    cJSON *change = make_change(api, row, item);
    char *text = memory_require(cJSON_PrintUnformatted(change));
    char *body = memory_format("{\"%s\":[%s]}", list, text);
    const struct api_request request = {
        .service = item->kind == WRITE_WEIGHTS ? SERVICE_CONTROLLER : SERVICE_DATABASE,
        .path = list,
        .body = body,
    };
    struct api_reply reply;

    api_send(api, &request, &reply, error);
    cJSON_Delete(reply.document);
    free(body);
    cJSON_free(text);
    cJSON_Delete(change);
    return reply.outcome;
}

/* Slurm may list the same TRES in another order after a write. */
/* NOLINTNEXTLINE(misc-no-recursion): the splitter limits the depth. */
static bool is_same(const cJSON *left, const cJSON *right)
{
    if (!left || !right || cJSON_GetArraySize(left) != cJSON_GetArraySize(right))
        return false;
    if (!left->child)
        return cJSON_Compare(left, right, true);
    for (const cJSON *child = left->child; child; child = child->next) {
        const cJSON *other = right->child;

        if (child->string)
            other = cJSON_GetObjectItemCaseSensitive(right, child->string);
        while (!child->string && other && !cJSON_Compare(child, other, true))
            other = other->next;
        if (!is_same(child, other))
            return false;
    }
    return true;
}

static void remove_value(const struct api *api, cJSON *row, const struct write_item *item)
{
    const struct partition_paths *paths = api->dialect->partition;

    if (item->kind == WRITE_WEIGHTS) {
        /* The partition's total billing follows from its weights. */
        const char *const changed[] = {paths->billing_weights, paths->total};

        for (size_t i = 0; i < COUNT_OF(changed); i++) {
            const char *key;
            cJSON *parent = make_parent(row, changed[i], &key);

            cJSON_DeleteItemFromObjectCaseSensitive(parent, key);
        }
    } else {
        cJSON *limits = limits_of(row, item);

        cJSON_Delete(cJSON_DetachItemViaPointer(limits, find_tres(limits, item->tres)));
    }
}

const char *stored_row_difference(const struct api *api, cJSON *before, cJSON *after,
                                  const struct write_item *item)
{
    remove_value(api, before, item);
    remove_value(api, after, item);
    for (const cJSON *field = before->child; field; field = field->next) {
        if (!is_same(field, cJSON_GetObjectItemCaseSensitive(after, field->string)))
            return field->string;
    }
    return NULL;
}
