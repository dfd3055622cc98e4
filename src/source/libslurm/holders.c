/* Associations, QOS and the viewer's role, from the controller's association manager. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "source/libslurm/reader.h"
#include "source/stored_text.h"
#include "source/worker/one_shot.h"

/* slurmctld compares every row with every name, so beyond this many it is cheaper to read all. */
#define MOST_NAMES 200
/* Larger counts are Slurm's special values: INFINITE64, NO_VAL64, NO_CONSUME_VAL64. */
#define LARGEST_COUNT (UINT64_MAX - 3)

struct conversion {
    const slurm_conf_t *conf;
    struct snapshot *snapshot;
    struct buffer *lineages;
    struct arena scratch;
    struct buffer text;      /* scratch too */
    const char **tres_names; /* by position in Slurm's arrays */
    size_t tres_count;
    struct counter *counters; /* room for those of one row */
    struct id_names qos;
    const char *last_allowed_qos; /* most rows share it with the one before */
};

/* Frees both lists. An empty one does not filter, and `users` does not filter account rows. */
static enum status load(const slurm_conf_t *conf, uint32_t flags, struct xlist *accounts,
                        struct xlist *users, assoc_mgr_info_msg_t **reply, struct error *error)
{
    assoc_mgr_info_request_msg_t request = {
        .flags = flags, .acct_list = accounts, .user_list = users};
    *reply = NULL;
    progress_await(DAEMON_SLURMCTLD);
    int result = slurm_load_assoc_mgr_info(&request, reply);
    int slurm_errno = errno;
    list_release(accounts);
    list_release(users);
    /* Up to 23.11 a user with no association gets an empty reply; later ones send this error. */
    bool is_private = (conf->private_data & (PRIVATE_DATA_USAGE | PRIVATE_DATA_USERS)) != 0;
    if (is_private && (slurm_errno == SLURM_ERROR || slurm_errno == SLURM_SUCCESS ||
                       slurm_errno == ESLURM_PROTOCOL_INCOMPLETE_PACKET))
        slurm_errno = ESLURM_USER_ID_MISSING;
    if (result != SLURM_SUCCESS || !*reply)
        return fail_slurm(error, DAEMON_SLURMCTLD, slurm_errno);
    return STATUS_OK;
}

static void take_role(const slurmdb_user_rec_t *user, struct snapshot *snapshot,
                      struct arena *scratch)
{
    struct records coordinated = records_of(user->coord_accts, scratch);
    struct buffer names = {0};
    for (size_t i = 0; i < coordinated.count; i++) {
        buffer_separate(&names, ",");
        buffer_add_text(&names, text_or_empty(((slurmdb_coord_rec_t *)coordinated.items[i])->name));
    }
    snapshot->viewer.coordinates = arena_text(&snapshot->arena, buffer_text(&names));
    buffer_free(&names);
    if (user->admin_level >= SLURMDB_ADMIN_SUPER_USER)
        snapshot->viewer.role = ROLE_ADMIN;
    else if (user->admin_level == SLURMDB_ADMIN_OPERATOR)
        snapshot->viewer.role = ROLE_OPERATOR;
    else if (coordinated.count)
        snapshot->viewer.role = ROLE_COORDINATOR;
}

enum status viewer_read(const slurm_conf_t *conf, struct snapshot *snapshot, struct error *error)
{
    if (getuid() == 0 || getuid() == conf->slurm_user_id) {
        snapshot->viewer.role = ROLE_ADMIN;
        return STATUS_OK;
    }
    assoc_mgr_info_msg_t *reply;
    if (load(conf, ASSOC_MGR_INFO_FLAG_USERS, NULL, names_of_one(snapshot->viewer.user), &reply,
             error) != STATUS_OK)
        return STATUS_FAILED;
    struct arena scratch = {0};
    struct records users = records_of(reply->user_list, &scratch);
    snapshot->viewer.role = ROLE_USER;
    if (users.count)
        take_role(users.items[0], snapshot, &scratch);
    arena_free(&scratch);
    slurm_free_assoc_mgr_info_msg(reply);
    return STATUS_OK;
}

static void take_tres_names(struct conversion *conversion, const assoc_mgr_info_msg_t *reply)
{
    struct snapshot *snapshot = conversion->snapshot;
    size_t count = conversion->tres_count = reply->tres_cnt;
    conversion->tres_names = (const char **)arena_new(&conversion->scratch, count, sizeof(char *));
    conversion->counters = arena_new(&conversion->scratch, count, sizeof(struct counter));
    struct buffer all = {0};
    for (size_t i = 0; i < count; i++) {
        conversion->tres_names[i] = arena_text(&snapshot->arena, reply->tres_names[i]);
        buffer_separate(&all, ",");
        buffer_add_text(&all, conversion->tres_names[i]);
    }
    snapshot->cluster.tres_names = arena_text(&snapshot->arena, buffer_text(&all));
    buffer_free(&all);
}

/* Truncates as sshare does. A reset can leave an ancestor slightly below zero. */
static uint64_t whole_seconds(long double seconds)
{
    if (!(seconds > 0))
        return 0;
    return seconds < (long double)LARGEST_COUNT ? (uint64_t)seconds : LARGEST_COUNT;
}

struct tres_arrays {
    size_t count;
    const uint64_t *limit_minutes;
    const long double *used_seconds;
    const uint64_t *running_seconds;
};

static struct counter_list counters_of(struct conversion *conversion, struct tres_arrays arrays)
{
    size_t count = 0;
    for (size_t i = 0; i < arrays.count && i < conversion->tres_count; i++) {
        bool is_limited = arrays.limit_minutes && arrays.limit_minutes[i] <= LARGEST_COUNT;
        struct counter counter = {
            .tres = conversion->tres_names[i],
            .limit_minutes = is_limited ? arrays.limit_minutes[i] : UNLIMITED,
            .used_seconds = arrays.used_seconds ? whole_seconds(arrays.used_seconds[i]) : 0,
            .running_seconds = arrays.running_seconds ? arrays.running_seconds[i] : 0,
        };
        if (is_limited || counter.used_seconds || counter.running_seconds)
            conversion->counters[count++] = counter;
    }
    if (!count)
        return (struct counter_list){0};
    return (struct counter_list){arena_copy(&conversion->snapshot->arena, conversion->counters,
                                            count, sizeof(struct counter)),
                                 count};
}

static struct tres_list limits_of(struct conversion *conversion, const uint64_t *limits,
                                  size_t count)
{
    struct tres_count *items = NULL;
    size_t kept = 0;
    for (size_t i = 0; limits && i < count && i < conversion->tres_count; i++) {
        if (limits[i] <= LARGEST_COUNT)
            *APPEND(items, kept) = (struct tres_count){conversion->tres_names[i], limits[i]};
    }
    const struct tres_list list = {
        kept ? arena_copy(&conversion->snapshot->arena, items, kept, sizeof *items) : NULL, kept};
    free(items);
    return list;
}

/* Stored by TRES id. The controller names TRES by position, which gives only Slurm's own ids. */
static struct tres_list half_lives_of(struct conversion *conversion, const char *stored)
{
    uint64_t seconds[COMPAT_TRES_BUILT_IN_COUNT];
    if (!stored)
        return (struct tres_list){0};
    for (uint32_t i = 0; i < COUNT_OF(seconds); i++)
        seconds[i] = stored_count_of(stored, i + 1, UNLIMITED);
    return limits_of(conversion, seconds, COUNT_OF(seconds));
}

static void add_qos(struct conversion *conversion, const slurmdb_qos_rec_t *record)
{
    struct holder *holder = snapshot_add_holder(conversion->snapshot, HOLDER_QOS);
    const slurmdb_qos_usage_t *usage = record->usage;
    holder->key.qos = arena_text(&conversion->snapshot->arena, record->name);
    holder->id = record->id;
    holder->limits = holder->usage = KNOWLEDGE_KNOWN;
    holder->counters = counters_of(
        conversion, (struct tres_arrays){usage->tres_cnt, record->grp_tres_mins_ctld,
                                         usage->usage_tres_raw, usage->grp_used_tres_run_secs});
    holder->raw_usage = (double)whole_seconds(usage->usage_raw);
    holder->usage_factor = record->usage_factor;
    holder->no_decay = (record->flags & QOS_FLAG_NO_DECAY) != 0;
    holder->over_partition_qos = (record->flags & QOS_FLAG_OVER_PART_QOS) != 0;
    holder->usage_factor_safe = (record->flags & QOS_FLAG_USAGE_FACTOR_SAFE) != 0;
    holder->deny_on_limit = (record->flags & QOS_FLAG_DENY_LIMIT) != 0;
    holder->over_partition_time = (record->flags & QOS_FLAG_PART_TIME_LIMIT) != 0;
    holder->settings.max_wall_minutes = limit_or_unlimited(record->max_wall_pj);
    holder->settings.max_jobs = limit_or_unlimited(record->grp_jobs);
    holder->settings.max_job_minutes =
        limits_of(conversion, record->max_tres_mins_pj_ctld, usage->tres_cnt);
    holder->settings.max_running_minutes =
        limits_of(conversion, record->grp_tres_run_mins_ctld, usage->tres_cnt);
    holder->settings.half_life_seconds = half_lives_of(conversion, COMPAT_HALF_LIVES(record));
    id_names_put(&conversion->qos, record->id, holder->key.qos, &conversion->scratch);
}

/* Without Fair Tree the controller works out a user's figure only when a job or sshare needs it. */
static double fair_share_of(const struct conversion *conversion, const slurmdb_assoc_usage_t *usage)
{
    if (!conversion->snapshot->policy.is_multifactor)
        return NAN;
    if (conversion->conf->priority_flags & PRIORITY_FLAGS_FAIR_TREE)
        return usage->fs_factor;
    if (usage->usage_efctv >= (long double)NO_VAL - 1)
        return NAN;
    if (usage->shares_norm <= 0)
        return 0;
    return exp2(-(double)usage->usage_efctv / usage->shares_norm /
                fmax(1, conversion->conf->fs_dampening_factor));
}

/* An account that was added while the controller ran may have only its parent's id. */
static const char *parent_of(const slurmdb_assoc_rec_t *record, struct records all)
{
    for (size_t i = 0; !record->parent_acct && record->parent_id && i < all.count; i++) {
        const slurmdb_assoc_rec_t *other = all.items[i];
        if (other->id == record->parent_id)
            return other->acct;
    }
    return record->parent_acct;
}

/* slurmctld lists QOS ids, inherited ones included. */
static const char *allowed_qos_of(struct conversion *conversion, const slurmdb_assoc_rec_t *record)
{
    struct records ids = records_of(record->qos_list, &conversion->scratch);
    buffer_truncate(&conversion->text, 0);
    for (size_t i = 0; i < ids.count; i++) {
        const char *name = id_names_get(conversion->qos, (uint32_t)strtoul(ids.items[i], NULL, 10));
        if (!name)
            continue;
        buffer_separate(&conversion->text, ",");
        buffer_add_text(&conversion->text, name);
    }
    if (!text_equal(conversion->last_allowed_qos, buffer_text(&conversion->text)))
        conversion->last_allowed_qos =
            arena_text(&conversion->snapshot->arena, buffer_text(&conversion->text));
    return conversion->last_allowed_qos;
}

static void add_association(struct conversion *conversion, const slurmdb_assoc_rec_t *record,
                            struct records all)
{
    struct snapshot *snapshot = conversion->snapshot;
    const slurmdb_assoc_usage_t *usage = record->usage;
    bool is_user = text_or_empty(record->user)[0];
    struct holder *holder = snapshot_add_holder(snapshot, is_user ? HOLDER_USER : HOLDER_ACCOUNT);
    holder->key.account = arena_text(&snapshot->arena, record->acct);
    if (is_user) {
        holder->key.user = arena_text(&snapshot->arena, record->user);
        holder->key.partition = arena_text(&snapshot->arena, record->partition);
        holder->fair_share = fair_share_of(conversion, usage);
    } else {
        holder->parent_account = arena_text(&snapshot->arena, parent_of(record, all));
    }
    holder->settings = (struct holder_settings){
        .is_default_account = is_user && record->is_def == 1,
        .default_qos = text_or_empty(id_names_get(conversion->qos, record->def_qos_id)),
        .allowed_qos = allowed_qos_of(conversion, record),
        .max_wall_minutes = limit_or_unlimited(record->max_wall_pj),
        .max_jobs = limit_or_unlimited(record->grp_jobs),
        .half_life_seconds = half_lives_of(conversion, COMPAT_HALF_LIVES(record)),
        .max_job_minutes = limits_of(conversion, record->max_tres_mins_ctld, usage->tres_cnt),
        .max_running_minutes =
            limits_of(conversion, record->grp_tres_run_mins_ctld, usage->tres_cnt),
    };
    holder->id = record->id;
    holder->limits = holder->usage = KNOWLEDGE_KNOWN;
    holder->counters = counters_of(
        conversion, (struct tres_arrays){usage->tres_cnt, record->grp_tres_mins_ctld,
                                         usage->usage_tres_raw, usage->grp_used_tres_run_secs});
    holder->raw_usage = (double)whole_seconds(usage->usage_raw);
    if (snapshot->policy.private_usage && COMPAT_LINEAGE(record))
        buffer_format(conversion->lineages, "%s\n", text_or_empty(COMPAT_LINEAGE(record)));
}

static enum status add_rows(struct conversion *conversion, uint32_t flags, struct xlist *accounts,
                            struct xlist *users, struct error *error)
{
    assoc_mgr_info_msg_t *reply;
    if (load(conversion->conf, flags, accounts, users, &reply, error) != STATUS_OK)
        return STATUS_FAILED;
    take_tres_names(conversion, reply);
    struct records qos = records_of(reply->qos_list, &conversion->scratch);
    for (size_t i = 0; i < qos.count; i++)
        add_qos(conversion, qos.items[i]);
    struct records records = records_of(reply->assoc_list, &conversion->scratch);
    for (size_t i = 0; i < records.count; i++) {
        const slurmdb_assoc_rec_t *record = records.items[i];
        if (!accounts || text_or_empty(record->user)[0])
            add_association(conversion, record, records);
    }
    if (!one_shot_is_declared())
        slurm_free_assoc_mgr_info_msg(reply);
    return STATUS_OK;
}

static size_t name_count(const char *list)
{
    size_t count = list && list[0];
    for (const char *at = text_or_empty(list); *at; at++)
        count += *at == ',';
    return count;
}

/* Always reads the viewer's own rows: under PrivateData only they name her accounts. */
static enum status add_chosen_rows(struct conversion *conversion,
                                   const struct read_request *request, struct error *error)
{
    struct xlist *users = names_of_one(conversion->snapshot->viewer.user);
    names_add_all(users, request->users);
    if (add_rows(conversion, ASSOC_MGR_INFO_FLAG_ASSOC | ASSOC_MGR_INFO_FLAG_QOS, NULL, users,
                 error) != STATUS_OK)
        return STATUS_FAILED;
    if (!name_count(request->users_of_accounts))
        return STATUS_OK;
    struct xlist *accounts = names_new();
    names_add_all(accounts, request->users_of_accounts);
    return add_rows(conversion, ASSOC_MGR_INFO_FLAG_ASSOC, accounts, NULL, error);
}

enum status holders_read(const slurm_conf_t *conf, const struct read_request *request,
                         struct snapshot *snapshot, struct buffer *lineages, struct error *error)
{
    if (!strstr(text_or_empty(conf->accounting_storage_type), "slurmdbd"))
        return fail(error, "this cluster has no accounts, and so no budgets: slurm.conf needs "
                           "AccountingStorageType=accounting_storage/slurmdbd");
    if (name_count(request->users) + name_count(request->users_of_accounts) > MOST_NAMES)
        snapshot->cluster.parts |= PART_USERS;
    struct conversion conversion = {
        .conf = conf, .snapshot = snapshot, .lineages = lineages, .last_allowed_qos = ""};
    enum status status =
        snapshot->cluster.parts & PART_USERS
            ? add_rows(&conversion, ASSOC_MGR_INFO_FLAG_ASSOC | ASSOC_MGR_INFO_FLAG_QOS, NULL, NULL,
                       error)
            : add_chosen_rows(&conversion, request, error);
    arena_free(&conversion.scratch);
    buffer_free(&conversion.text);
    return status;
}
