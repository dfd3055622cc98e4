#include "source/module/installed_slurm.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "source/module/elf_constant.h"

#define CONFIGLESS_CACHE "/run/slurm/conf/slurm.conf"

/*
 * An upgrade may leave the old libslurm beside the new one. It replaces the plugins, though, and
 * libslurm refuses those of another release. So they tell which libslurm works.
 */
struct installed_slurm installed_slurm_under(const char *prefix, struct arena *arena)
{
    static const char *const folders[] = {"lib64/slurm", "lib/slurm", "lib/" MULTIARCH "/slurm",
                                          "lib/" MULTIARCH "/slurm-wlm"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *plugin =
            arena_format(arena, "%s/%s/accounting_storage_slurmdbd.so", prefix, folders[i]);
        uint32_t version;
        if (elf_constant_read(plugin, "plugin_version", &version, sizeof version))
            return (struct installed_slurm){
                arena_text(arena, prefix),
                arena_format(arena, "%02u.%02u", version >> 16 & 0xff, version >> 8 & 0xff)};
    }
    return (struct installed_slurm){0};
}

/* Keeps a link such as /opt/slurm/current, since a module built with that follows updates. */
static struct installed_slurm owner_of(char *command, struct arena *arena)
{
    char real[PATH_MAX];
    char resolved[PATH_MAX];
    if (!realpath(command, real))
        return (struct installed_slurm){0};
    const char *prefix = dirname(dirname(real));
    const char *named = dirname(dirname(command));
    const bool is_same = realpath(named, resolved) && text_equal(resolved, prefix);
    return installed_slurm_under(is_same ? named : prefix, arena);
}

struct installed_slurm installed_slurm_on_path(struct arena *arena)
{
    for (const char *rest = getenv("PATH"); rest && *rest; rest += strspn(rest, ":")) {
        const int length = (int)strcspn(rest, ":");
        char command[PATH_MAX];
        (void)snprintf(command, sizeof command, "%.*s/sinfo", length, rest);
        if (*rest == '/' && access(command, X_OK) == 0)
            return owner_of(command, arena);
        rest += length;
    }
    return (struct installed_slurm){0};
}

/* libslurm would wait a minute for a missing file, and query DNS if none is named. */
enum status installed_slurm_conf(const char *default_path, const char **path, struct error *error)
{
    const char *named = getenv("SLURM_CONF");
    const char *server = getenv("SLURM_CONF_SERVER");
    *path = NULL;
    if (named && named[0])
        *path = named;
    else if (access(default_path, F_OK) == 0)
        *path = default_path;
    else if (access(CONFIGLESS_CACHE, F_OK) == 0)
        *path = CONFIGLESS_CACHE;
    else if (server && server[0])
        return STATUS_OK;
    else
        return fail(error,
                    "no Slurm configuration on this host (%s does not exist): set SLURM_CONF or "
                    "SLURM_CONF_SERVER, give slurmrestd's address with --url, or try budgettop "
                    "--demo",
                    default_path);
    if (access(*path, R_OK) != 0)
        return fail(error,
                    "no Slurm configuration can be read at %s (%s): check SLURM_CONF, or try "
                    "budgettop --demo",
                    *path, strerror(errno));
    return STATUS_OK;
}
