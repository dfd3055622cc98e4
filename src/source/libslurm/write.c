/* Dispatches a write: the steps of enum write_step in order, or one partition's weights. */
#include <errno.h>
#include <stdlib.h>

#include "base/text.h"
#include "cluster/setting.h"
#include "source/libslurm/chosen_cluster.h"
#include "source/libslurm/reader.h"
#include "source/libslurm/write.h"

static enum status check_cluster(const struct write_request *request, struct error *error)
{
    if (!text_equal_caseless(text_or_empty(request->cluster), chosen_cluster_name()))
        return fail(error, "the change is for cluster %s, but %s cluster %s",
                    text_or_empty(request->cluster),
                    chosen_cluster_is_local() ? "slurm.conf is that of" : "this is",
                    chosen_cluster_name());
    if (chosen_cluster_is_local())
        return STATUS_OK;
    /* Only a controller's configuration says whose it is. */
    struct reader reader = {0};
    const enum status status = reader_refresh_conf(&reader, error);
    reader_clear(&reader);
    return status;
}

static enum status read_weights(const char *name, struct arena *arena, const char **weights,
                                struct error *error)
{
    struct snapshot *rows = snapshot_new();
    progress_await(DAEMON_SLURMCTLD);
    int slurm_errno = partitions_load(&(time_t){0}, rows);
    const struct partition *partition = snapshot_find_partition(rows, name);
    *weights = partition ? arena_text(arena, partition->billing_weights) : NULL;
    snapshot_release(rows);
    if (slurm_errno != SLURM_SUCCESS)
        return fail_slurm(error, DAEMON_SLURMCTLD, slurm_errno);
    return *weights ? STATUS_OK : fail(error, "there is no partition %s", name);
}

/* STATUS_FAILED only if Slurm refused. After any other error the change may have been made. */
static enum status send_weights(const struct write_item *item, struct error *error)
{
    update_part_msg_t update;
    slurm_init_part_desc_msg(&update);
    update.name = memory_copy_text(item->partition);
    update.billing_weights_str = memory_copy_text(item->new_text);
    progress_await(DAEMON_SLURMCTLD);
    int slurm_errno = slurm_update_partition(&update) == SLURM_SUCCESS ? SLURM_SUCCESS : errno;
    free(update.name);
    free(update.billing_weights_str);
    if (slurm_errno == ESLURM_USER_ID_MISSING || slurm_errno == ESLURM_ACCESS_DENIED)
        return fail(error, "Slurm denied you permission to change a partition: only an "
                           "administrator may");
    if (slurm_errno == ESLURM_INVALID_TRES_BILLING_WEIGHTS)
        return fail(error, "Slurm does not accept the weights \"%s\"", item->new_text);
    if (slurm_errno == SLURM_SUCCESS)
        return STATUS_OK;
    describe_slurm_error(DAEMON_SLURMCTLD, slurm_errno, error);
    return STATUS_UNCERTAIN;
}

/* slurmctld offers no lock, so the old weights are compared just before the update. */
static enum status write_weights(const struct write_request *request, struct arena *arena,
                                 struct error *error)
{
    const struct write_item *item = &request->items[0];
    const char *found;
    if (read_weights(item->partition, arena, &found, error) != STATUS_OK ||
        write_item_compare_weights(item, found, error) != STATUS_OK ||
        write_request_run_hook(request, error) != STATUS_OK)
        return STATUS_FAILED;
    enum status status = send_weights(item, error);
    if (status == STATUS_FAILED)
        return status;
    if (read_weights(item->partition, arena, &found, error) != STATUS_OK) {
        error_prefix(error, "the weights were sent, but could not be read back");
        return STATUS_UNCERTAIN;
    }
    if (text_equal(found, item->new_text))
        return STATUS_OK;
    if (status == STATUS_OK)
        error_format(error, "the weights of %s were read back as \"%s\"", item->partition, found);
    return STATUS_UNCERTAIN;
}

static enum status check_items(const struct write_request *request, struct error *error)
{
    for (size_t i = 0; i < request->count; i++) {
        const struct write_item *item = &request->items[i];
        if (item->kind == WRITE_WEIGHTS)
            return fail(error, "weights cannot be changed together with anything else");
        if (item->kind == WRITE_SETTING && write_item_check_setting(item, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    return STATUS_OK;
}

/* The hook runs once, before the first of the two transactions. */
static enum status write_database(const struct write_request *request, struct targets rows,
                                  struct arena *arena, struct error *error)
{
    struct targets new_qos = targets_of(request, STEP_NEW_QOS, arena);
    if (!new_qos.count)
        return rows.count ? limits_write(request, rows, error)
                          : write_request_run_hook(request, error);
    enum status status = new_qos_add(request, new_qos, error);
    if (status != STATUS_OK || !rows.count)
        return status;
    struct write_request rest = *request;
    rest.before_change = NULL;
    status = limits_write(&rest, rows, error);
    progress_note_change(true);
    if (status == STATUS_FAILED)
        error_prefix(error, "%s was added, but nothing else was changed", new_qos.items[0].name);
    return status == STATUS_OK ? STATUS_OK : STATUS_UNCERTAIN;
}

static enum status write_holders(const struct write_request *request, struct arena *arena,
                                 struct error *error)
{
    struct targets rows = targets_of(request, STEP_ROWS, arena);
    struct targets jobs = targets_of(request, STEP_JOBS, arena);
    struct targets resets = targets_of(request, STEP_RESETS, arena);
    if (check_items(request, error) != STATUS_OK ||
        (resets.count && usage_reset_check(resets, error) != STATUS_OK))
        return STATUS_FAILED;
    enum status status = write_database(request, rows, arena, error);
    if (status == STATUS_OK && jobs.count)
        status = job_qos_write(jobs, error);
    if (status != STATUS_OK || !resets.count)
        return status;
    status = usage_reset(resets, error);
    if (status == STATUS_OK || resets.count == request->count)
        return status;
    error_prefix(error, "the limits were changed, but usage %s",
                 status == STATUS_FAILED ? "was not reset" : "may not have been reset");
    return STATUS_UNCERTAIN;
}

enum status libslurm_write(struct source *source, struct write_request *request,
                           struct error *error)
{
    (void)source;
    if (check_cluster(request, error) != STATUS_OK)
        return STATUS_FAILED;
    struct arena arena = {0};
    bool is_of_weights = request->count == 1 && request->items[0].kind == WRITE_WEIGHTS;
    enum status status = is_of_weights ? write_weights(request, &arena, error)
                                       : write_holders(request, &arena, error);
    arena_free(&arena);
    return status;
}

enum status libslurm_stored_values(struct source *source, struct write_request *request,
                                   struct arena *arena, struct error *error)
{
    (void)source;
    if (check_cluster(request, error) != STATUS_OK)
        return STATUS_FAILED;
    for (struct write_item *item = request->items; item < request->items + request->count; item++)
        if (item->kind == WRITE_WEIGHTS &&
            read_weights(item->partition, arena, &item->old_text, error) != STATUS_OK)
            return STATUS_FAILED;
    struct targets new_qos = targets_of(request, STEP_NEW_QOS, arena);
    struct targets rows = targets_of(request, STEP_ROWS, arena);
    struct targets jobs = targets_of(request, STEP_JOBS, arena);
    if ((new_qos.count && new_qos_read(new_qos, arena, error) != STATUS_OK) ||
        (rows.count && limits_read_locked(rows, arena, error) != STATUS_OK))
        return STATUS_FAILED;
    return jobs.count ? job_qos_read(jobs, arena, error) : STATUS_OK;
}
