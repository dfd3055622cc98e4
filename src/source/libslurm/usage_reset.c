/* Zeroes usage counters in the controller, as `sacctmgr ... RawUsage=0` does. */
#include "source/libslurm/write.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "source/libslurm/chosen_cluster.h"
#include "source/libslurm/reader.h"

/* The controller answers first and resets afterwards. */
#define READ_BACK_MS 10000
#define READ_BACK_PAUSE_NS 100000000

static enum status read_counters(struct targets targets, struct snapshot **snapshot,
                                 struct error *error)
{
    struct buffer accounts = {0};
    for (size_t i = 0; i < targets.count; i++) {
        if (targets.items[i].item->holder.kind != HOLDER_USER)
            continue;
        buffer_separate(&accounts, ",");
        buffer_add_text(&accounts, targets.items[i].item->holder.account);
    }
    struct read_request request = {.parts = PART_ACCOUNTS | PART_VIEWER,
                                   .users_of_accounts = buffer_text(&accounts)};
    struct reader reader = {0};
    enum status status = reader_read(&reader, &request, snapshot, error);
    reader_clear(&reader);
    buffer_free(&accounts);
    return status;
}

enum status usage_reset_check(struct targets targets, struct error *error)
{
    struct snapshot *snapshot = NULL;
    enum status status = read_counters(targets, &snapshot, error);
    if (status == STATUS_OK && snapshot->viewer.role != ROLE_ADMIN)
        status =
            fail(error, "Slurm denied you permission to reset usage: only an administrator may");
    for (size_t i = 0; status == STATUS_OK && i < targets.count; i++)
        if (!snapshot_find_holder(snapshot, targets.items[i].name))
            status = fail(error, "slurmctld does not know %s", targets.items[i].name);
    snapshot_release(snapshot);
    return status;
}

static enum status find_controller(struct database *database, slurmdb_cluster_rec_t **controller,
                                   struct error *error)
{
    slurmdb_cluster_cond_t condition;
    slurmdb_init_cluster_cond(&condition, false);
    condition.cluster_list = names_of_one(chosen_cluster_name());
    database_begin();
    struct xlist *reply = slurmdb_clusters_get(database->connection, &condition);
    int slurm_errno = errno;
    list_release(condition.cluster_list);
    struct records records;
    if (database_take(database, reply, slurm_errno, &records, error) != STATUS_OK)
        return STATUS_FAILED;
    *controller = records.count == 1 ? records.items[0] : NULL;
    if (!*controller || !(*controller)->control_port)
        return fail(error, "slurmctld has not registered with slurmdbd, so usage cannot be reset");
    return STATUS_OK;
}

static int send_reset(slurmdb_cluster_rec_t *controller, struct targets targets, struct row *rows)
{
    slurmdb_update_object_t associations = {slurm_list_create(NULL), SLURMDB_REMOVE_ASSOC_USAGE};
    slurmdb_update_object_t qos = {slurm_list_create(NULL), COMPAT_RESET_QOS_USAGE};
    slurmdb_qos_usage_t no_usage = {0};
    slurmdb_qos_rec_t *copies = memory_new(targets.count, sizeof *copies);
    for (size_t i = 0; i < targets.count; i++) {
        if (rows[i].qos) {
            copies[i] = *rows[i].qos;
            copies[i].usage = &no_usage;
            slurm_list_append(qos.objects, &copies[i]);
        } else {
            slurm_list_append(associations.objects, rows[i].association);
        }
    }
    struct xlist *updates = slurm_list_create(NULL);
    if (slurm_list_count(associations.objects))
        slurm_list_append(updates, &associations);
    if (slurm_list_count(qos.objects))
        slurm_list_append(updates, &qos);
    progress_note_change(true);
    progress_await(DAEMON_SLURMCTLD);
    int result =
        slurmdb_send_accounting_update(updates, controller->name, controller->control_host,
                                       (uint16_t)controller->control_port, controller->rpc_version);
    int slurm_errno = result == SLURM_ERROR && errno ? errno : result;
    list_release(updates);
    list_release(associations.objects);
    list_release(qos.objects);
    free(copies);
    return slurm_errno;
}

static enum status request_reset(struct targets targets, struct error *error)
{
    struct database database;
    slurmdb_cluster_rec_t *controller = NULL;
    struct row *rows = NULL;
    enum status status = database_open(&database, error);
    if (status == STATUS_OK)
        status = find_controller(&database, &controller, error);
    if (status == STATUS_OK)
        status = rows_read(&database, targets, &rows, error);
    if (status == STATUS_OK)
        status = rows_require(targets, rows, error);
    int slurm_errno = status == STATUS_OK ? send_reset(controller, targets, rows) : SLURM_SUCCESS;
    if (slurm_errno != SLURM_SUCCESS) {
        describe_slurm_error(DAEMON_SLURMCTLD, slurm_errno, error);
        status = slurm_errno == EACCES ? STATUS_FAILED : STATUS_UNCERTAIN;
    }
    database_close(&database);
    return status;
}

static double total_usage(const struct snapshot *snapshot, const char *name)
{
    const struct holder *holder = snapshot_find_holder(snapshot, name);
    double total = 0;
    for (size_t i = 0; holder && i < holder->counters.count; i++)
        total += (double)holder->counters.items[i].used_seconds;
    return total;
}

/* Running jobs may add usage right after a reset, so test for a decrease rather than for zero. */
static const char *first_not_reset(struct targets targets, const struct snapshot *before,
                                   const struct snapshot *after)
{
    for (size_t i = 0; i < targets.count; i++) {
        const char *name = targets.items[i].name;
        double total_before = total_usage(before, name);
        if (total_before > 0 && total_usage(after, name) >= total_before)
            return name;
    }
    return NULL;
}

static enum status await_reset(struct targets targets, const struct snapshot *before,
                               struct error *error)
{
    for (int64_t ends_ms = clock_monotonic_ms() + READ_BACK_MS;;) {
        struct snapshot *after = NULL;
        if (read_counters(targets, &after, error) != STATUS_OK) {
            error_prefix(error, "the reset of usage was sent, but could not be read back");
            return STATUS_UNCERTAIN;
        }
        const char *name = first_not_reset(targets, before, after);
        snapshot_release(after);
        if (!name)
            return STATUS_OK;
        if (clock_monotonic_ms() >= ends_ms)
            return fail_uncertain(error, "the reset was sent, but the usage of %s has not fallen",
                                  name);
        nanosleep(&(struct timespec){.tv_nsec = READ_BACK_PAUSE_NS}, NULL);
    }
}

enum status usage_reset(struct targets targets, struct error *error)
{
    struct snapshot *before = NULL;
    enum status status = read_counters(targets, &before, error);
    if (status == STATUS_OK)
        status = request_reset(targets, error);
    if (status == STATUS_OK)
        status = await_reset(targets, before, error);
    snapshot_release(before);
    return status;
}
