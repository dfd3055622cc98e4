/* Adds QOS, with nothing set but their names. */
#include <errno.h>
#include <string.h>

#include "cluster/setting.h"
#include "source/libslurm/write.h"

enum status new_qos_read(struct targets targets, struct arena *arena, struct error *error)
{
    struct database database;
    struct row *rows = NULL;
    enum status status = database_open(&database, error);
    if (status == STATUS_OK)
        status = rows_read(&database, targets, &rows, error);
    for (size_t i = 0; status == STATUS_OK && i < targets.count; i++)
        targets.items[i].item->old_text = arena_text(arena, rows[i].setting);
    database_close(&database);
    return status;
}

static enum status send_records(struct database *database, struct targets targets,
                                struct error *error)
{
    struct xlist *records = slurm_list_create(NULL);
    for (size_t i = 0; i < targets.count; i++) {
        const char *name = targets.items[i].item->new_text;
        slurmdb_qos_rec_t *record = arena_new(&database->arena, 1, sizeof *record);
        slurmdb_init_qos_rec(record, false, NO_VAL);
        record->name = record->description =
            arena_copy(&database->arena, name, strlen(name) + 1, 1);
        slurm_list_append(records, record);
    }
    database_begin();
    const int result = slurmdb_qos_add(database->connection, records);
    const int slurm_errno = result == SLURM_ERROR ? errno : result;
    list_release(records);
    if (result == SLURM_SUCCESS)
        return STATUS_OK;
    database->is_broken = true;
    if (slurm_errno == ESLURM_ACCESS_DENIED)
        return fail(error, "Slurm denied you permission to add a QOS: only an administrator may");
    return fail_slurm(error, DAEMON_SLURMDBD, slurm_errno);
}

/* Adding a QOS that exists would clear all its settings. */
static enum status check_absent(struct database *database, struct targets targets,
                                struct error *error)
{
    struct row *rows = NULL;
    if (rows_read(database, targets, &rows, error) != STATUS_OK)
        return STATUS_FAILED;
    for (size_t i = 0; i < targets.count; i++)
        if (rows[i].qos)
            return fail(error, "%s has been added by someone else", targets.items[i].name);
    return STATUS_OK;
}

static enum status commit_and_read_back(struct database *database, struct targets targets,
                                        struct error *error)
{
    struct row *rows = NULL;
    if (database_commit(database, true, error) == STATUS_OK &&
        rows_read(database, targets, &rows, error) == STATUS_OK &&
        rows_require(targets, rows, error) == STATUS_OK)
        return STATUS_OK;
    error_prefix(error, "the new QOS was sent, but could not be read back");
    return STATUS_UNCERTAIN;
}

enum status new_qos_add(const struct write_request *request, struct targets targets,
                        struct error *error)
{
    struct database database;
    enum status status = database_open(&database, error);
    if (status == STATUS_OK)
        status = check_absent(&database, targets, error);
    if (status == STATUS_OK)
        status = write_request_run_hook(request, error);
    if (status == STATUS_OK)
        status = send_records(&database, targets, error);
    if (status == STATUS_OK)
        status = commit_and_read_back(&database, targets, error);
    database_close(&database);
    return status;
}
