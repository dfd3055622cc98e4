/* Finds Slurm's configuration, starts the library at the first call, and hands each call on. */
#include "source/libslurm/libslurm.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "source/libslurm/munge_check.h"
#include "source/libslurm/operations.h"
#include "source/libslurm/reader.h"

#define CONFIGLESS_CACHE "/run/slurm/conf/slurm.conf"

struct libslurm {
    struct source source;
    const char *conf_path; /* NULL: libslurm fetches it from SLURM_CONF_SERVER */
    struct reader reader;
};

/* libslurm would wait a minute for a file that is missing, and with none named ask DNS. */
static enum status find_configuration(const char **path, struct error *error)
{
    const char *named = getenv("SLURM_CONF");
    const char *server = getenv("SLURM_CONF_SERVER");
    *path = NULL;
    if (named && named[0])
        *path = named;
    else if (access(DEFAULT_SLURM_CONF, F_OK) == 0)
        *path = DEFAULT_SLURM_CONF;
    else if (access(CONFIGLESS_CACHE, F_OK) == 0)
        *path = CONFIGLESS_CACHE;
    else if (server && server[0])
        return STATUS_OK;
    else
        return fail(error,
                    "no Slurm configuration on this host (%s does not exist): set SLURM_CONF or "
                    "SLURM_CONF_SERVER, give slurmrestd's address with --url, or try budgettop "
                    "--demo",
                    DEFAULT_SLURM_CONF);
    if (access(*path, R_OK) != 0)
        return fail(error,
                    "no Slurm configuration can be read at %s (%s): check SLURM_CONF, or try "
                    "budgettop --demo",
                    *path, strerror(errno));
    return STATUS_OK;
}

static enum status get_ready(struct source *source, struct error *error)
{
    static bool is_started;
    struct libslurm *libslurm = (struct libslurm *)source;
    if (!is_started) {
        /* That token is meant for slurmrestd, but libslurm would give up munge for it. */
        unsetenv("SLURM_JWT");
        if (!libslurm->conf_path)
            unsetenv("SLURM_CONF");
        /* A reply is a great many small blocks: merging them as they are freed is faster. */
        mallopt(M_MXFAST, 0);
        progress_await(DAEMON_NONE);
        slurm_init(libslurm->conf_path);
        is_started = true;
    }
    return munge_check(error);
}

static enum status read_cluster(struct source *source, const struct read_request *request,
                                struct snapshot **snapshot, struct error *error)
{
    if (get_ready(source, error) != STATUS_OK)
        return STATUS_FAILED;
    return reader_read(&((struct libslurm *)source)->reader, request, snapshot, error);
}

static enum status read_history(struct source *source, const struct history_request *request,
                                struct usage_history *history, struct error *error)
{
    if (get_ready(source, error) != STATUS_OK)
        return STATUS_FAILED;
    return libslurm_history(request, history, error);
}

static enum status read_job_runs(struct source *source, const struct job_run_request *request,
                                 job_run_visitor visit, void *context, struct error *error)
{
    if (get_ready(source, error) != STATUS_OK)
        return STATUS_FAILED;
    return libslurm_job_runs(request, visit, context, error);
}

static enum status read_transactions(struct source *source, int64_t since,
                                     struct transaction_log *log, struct error *error)
{
    if (get_ready(source, error) != STATUS_OK)
        return STATUS_FAILED;
    return libslurm_transactions(since, log, error);
}

static enum status read_stored_values(struct source *source, struct write_request *request,
                                      struct arena *arena, struct error *error)
{
    if (get_ready(source, error) != STATUS_OK)
        return STATUS_FAILED;
    return libslurm_stored_values(request, arena, error);
}

static enum status write_cluster(struct source *source, struct write_request *request,
                                 struct error *error)
{
    if (get_ready(source, error) != STATUS_OK)
        return STATUS_FAILED;
    return libslurm_write(request, error);
}

static void close_source(struct source *source)
{
    reader_forget(&((struct libslurm *)source)->reader);
    free(source);
}

static const struct source_operations operations = {
    .read = read_cluster,
    .history = read_history,
    .job_runs = read_job_runs,
    .transactions = read_transactions,
    .stored_values = read_stored_values,
    .write = write_cluster,
    .close = close_source,
};

enum status libslurm_open(struct source **source, struct error *error)
{
    const char *conf_path;
    if (find_configuration(&conf_path, error) != STATUS_OK)
        return STATUS_FAILED;
    struct libslurm *libslurm = memory_new(1, sizeof *libslurm);
    libslurm->source =
        (struct source){.operations = &operations, .name = "libslurm", .reads_in_parts = true};
    libslurm->conf_path = conf_path;
    *source = &libslurm->source;
    return STATUS_OK;
}
