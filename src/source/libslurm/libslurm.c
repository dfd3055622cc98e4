/* The libslurm source: finds slurm.conf, starts the library at the first call, checks munged. */
#include "source/libslurm/libslurm.h"

#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/text.h"
#include "source/libslurm/chosen_cluster.h"
#include "source/libslurm/reader.h"
#include "source/libslurm/write.h"
#include "source/module/installed_slurm.h"
#include "source/worker/one_shot.h"

#define DEFAULT_MUNGE_SOCKET "/run/munge/munge.socket.2"
#define SOCKET_KEY "socket="

struct libslurm {
    struct source source;
    const char *conf_path; /* NULL: libslurm fetches it from SLURM_CONF_SERVER */
    struct chosen_cluster cluster;
    struct reader reader;
};

/* AuthInfo is a list of options or, in its old form, the path alone. */
static struct sockaddr_un munge_address(const char *auth_info)
{
    const char *option = strstr(auth_info, SOCKET_KEY);
    const char *path = auth_info[0] == '/' ? auth_info : DEFAULT_MUNGE_SOCKET;
    if (option)
        path = option + strlen(SOCKET_KEY);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%.*s", (int)strcspn(path, ","),
                   path);
    return address;
}

/* With munged dead, libslurm would retry its socket for most of a minute without a message. */
static enum status munge_check(struct error *error)
{
    if (!text_equal(text_or_empty(slurm_conf.authtype), "auth/munge"))
        return STATUS_OK;
    struct sockaddr_un address = munge_address(text_or_empty(slurm_conf.authinfo));
    /* The wrong socket type on purpose: the kernel rejects it, so a live munged logs nothing. */
    int probe = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return STATUS_OK;
    bool is_dead =
        connect(probe, (struct sockaddr *)&address, sizeof address) != 0 && errno == ECONNREFUSED;
    close(probe);
    if (!is_dead)
        return STATUS_OK;
    fault_describe_munge("munged has died", error);
    return STATUS_FAILED;
}

static void start_library(const char *conf_path)
{
    /* SLURM_JWT is meant for slurmrestd, but would make libslurm use JWT instead of munge. */
    unsetenv("SLURM_JWT");
    if (!conf_path)
        unsetenv("SLURM_CONF");
    /* A reply is a great many small blocks: merging them as they are freed is faster. */
    mallopt(M_MXFAST, 0);
    one_shot_prepare_heap();
    progress_await(DAEMON_NONE);
    /* As in Slurm's own commands. Its regular expressions for slurm.conf are slower in UTF-8. */
    locale_t plain = memory_require(newlocale(LC_ALL_MASK, "C", NULL));
    locale_t usual = uselocale(plain);
    slurm_init(conf_path);
    uselocale(usual);
    freelocale(plain);
}

static enum status prepare(struct source *source, struct error *error)
{
    static bool is_started;
    struct libslurm *libslurm = (struct libslurm *)source;
    if (!is_started)
        start_library(libslurm->conf_path);
    is_started = true;
    if (munge_check(error) != STATUS_OK)
        return STATUS_FAILED;
    return chosen_cluster_enter(&libslurm->cluster, error);
}

/* The next call's `prepare` goes back to the source's own cluster. */
static enum status read_other_cluster(const struct read_request *request,
                                      struct snapshot **snapshot, struct error *error)
{
    struct chosen_cluster other = {.name = request->other_cluster};
    struct reader reader = {0};
    enum status status = chosen_cluster_enter(&other, error);
    if (status == STATUS_OK)
        status = reader_read(&reader, request, snapshot, error);
    reader_clear(&reader);
    chosen_cluster_forget(&other);
    return status;
}

static enum status read_cluster(struct source *source, const struct read_request *request,
                                struct snapshot **snapshot, struct error *error)
{
    struct libslurm *libslurm = (struct libslurm *)source;
    if (request->other_cluster)
        return read_other_cluster(request, snapshot, error);
    const enum status status = reader_read(&libslurm->reader, request, snapshot, error);
    if (status != STATUS_OK)
        chosen_cluster_forget(&libslurm->cluster);
    return status;
}

static void close_source(struct source *source)
{
    reader_clear(&((struct libslurm *)source)->reader);
    chosen_cluster_forget(&((struct libslurm *)source)->cluster);
    free(source);
}

static const struct source_operations operations = {
    .prepare = prepare,
    .read = read_cluster,
    .history = libslurm_history,
    .job_runs = libslurm_job_runs,
    .transactions = libslurm_transactions,
    .shared_qos = libslurm_shared_qos,
    .clusters = libslurm_clusters,
    .stored_values = libslurm_stored_values,
    .write = libslurm_write,
    .close = close_source,
};

enum status libslurm_open(const struct source_settings *settings, struct source **source,
                          struct error *error)
{
    (void)settings;
    const char *conf_path;
    if (installed_slurm_conf(DEFAULT_SLURM_CONF, &conf_path, error) != STATUS_OK)
        return STATUS_FAILED;
    struct libslurm *libslurm = memory_new(1, sizeof *libslurm);
    libslurm->source =
        (struct source){.operations = &operations, .name = "libslurm", .reads_in_parts = true};
    libslurm->conf_path = conf_path;
    libslurm->cluster.name = settings->cluster;
    *source = &libslurm->source;
    return STATUS_OK;
}
