#include "source/module/choice.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "source/module/elf_constant.h"
#include "source/module/installed_slurm.h"

#define NAME_START "slurm-"
#define OTHER_WAYS "give slurmrestd's address with --url, or try budgettop --demo"

struct search {
    struct arena *arena;
    const char *program_folder;
    const char *prefix;    /* where the program is installed; NULL in a build folder */
    const char *folder;    /* of the modules */
    const char **releases; /* that have a module, the newest first */
    size_t count;
};

static void find_folder(struct search *search)
{
    /* Not realpath, which fails once an upgrade has replaced the running program. */
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        strcpy(program, "/");
    char *folder = dirname(program);
    search->program_folder = arena_text(search->arena, folder);
    search->folder = arena_format(search->arena, "%s/slurm-modules", folder);
    if (access(search->folder, F_OK) == 0)
        return;
    search->prefix = arena_text(search->arena, dirname(folder));
    search->folder = arena_format(search->arena, "%s/lib/budgettop", search->prefix);
    if (access(search->folder, F_OK) == 0)
        return;
    search->prefix = MODULE_PREFIX;
    search->folder = MODULE_PREFIX "/lib/budgettop";
}

static int is_module(const struct dirent *entry)
{
    return fnmatch(NAME_START "[0-9][0-9].[0-9][0-9].so", entry->d_name, 0) == 0;
}

static void list_releases(struct search *search)
{
    struct dirent **entries = NULL;
    const int count = scandir(search->folder, &entries, is_module, alphasort);
    search->count = count > 0 ? (size_t)count : 0;
    search->releases = arena_new(search->arena, search->count, sizeof *search->releases);
    for (size_t i = 0; i < search->count; i++) {
        search->releases[search->count - 1 - i] =
            arena_format(search->arena, "%.5s", entries[i]->d_name + strlen(NAME_START));
        free(entries[i]);
    }
    free(entries);
}

static const char *module_path(const struct search *search, const char *release)
{
    return arena_format(search->arena, "%s/" NAME_START "%s.so", search->folder, release);
}

/* False for the module of another build. */
static bool read_label(const char *path, struct module_label *label)
{
    return elf_constant_read(path, "module_label", label, sizeof *label) &&
           strncmp(label->stamp, MODULE_STAMP, sizeof label->stamp) == 0;
}

/* A timer may have no Slurm on PATH. Then it is the one that is now where a module was built. */
static struct installed_slurm find_slurm(const struct search *search)
{
    struct installed_slurm slurm = installed_slurm_on_path(search->arena);
    for (size_t i = 0; !slurm.release && i < search->count; i++) {
        struct module_label label;
        if (read_label(module_path(search, search->releases[i]), &label))
            slurm = installed_slurm_under(label.slurm_prefix, search->arena);
    }
    return slurm;
}

static const char *advise(const struct search *search, const char *slurm_prefix,
                          const char *release)
{
    struct arena *arena = search->arena;
    const bool is_packaged = search->prefix && text_equal(search->prefix, "/usr");
    const char *package =
        is_packaged ? arena_format(arena, "install budgettop-slurm%s; or ", release) : "";
    const char *slurm = slurm_prefix ? text_shell_word(arena, slurm_prefix) : "PREFIX";
    const char *rest = search->prefix ? arena_format(arena, "--prefix=%s && make install-module",
                                                     text_shell_word(arena, search->prefix))
                                      : "&& make";
    return arena_format(arena,
                        "%sin the source of this budgettop, run `./configure --with-slurm=%s %s`; "
                        "or " OTHER_WAYS,
                        package, slurm, rest);
}

static bool contains(const char *folder, const char *path)
{
    const size_t length = strlen(folder);
    return text_equal(folder, "/") ||
           (strncmp(folder, path, length) == 0 && (path[length] == '/' || !path[length]));
}

/* Whoever can replace the program is trusted: its owner, and a group that may write its folder. */
static bool is_trusted(const struct stat *about, uid_t program_owner, const struct stat *folder)
{
    const bool trusts_group = folder->st_mode & S_IWGRP && folder->st_gid == about->st_gid;
    const bool is_sticky = S_ISDIR(about->st_mode) && about->st_mode & S_ISVTX;
    return (about->st_uid == 0 || about->st_uid == geteuid() || about->st_uid == program_owner) &&
           (is_sticky || !(about->st_mode & (trusts_group ? S_IWOTH : S_IWOTH | S_IWGRP)));
}

/* Checks the module and each folder above it, up to one that holds the program too. */
static enum status check_trust(const struct search *search, char *path, struct error *error)
{
    struct stat program;
    struct stat folder;
    if (stat("/proc/self/exe", &program) != 0 || stat(search->program_folder, &folder) != 0)
        return fail(error, "cannot tell who owns this program: %s", strerror(errno));
    for (; !contains(path, search->program_folder); path = dirname(path)) {
        struct stat about;
        if (lstat(path, &about) != 0 || !is_trusted(&about, program.st_uid, &folder))
            return fail(error,
                        "another user can change %s, so no module is loaded from there: give it "
                        "to the program's owner, and run `chmod go-w` on it",
                        path);
    }
    return STATUS_OK;
}

enum status module_choose(struct module_choice *choice, struct arena *arena, struct error *error)
{
    struct search search = {.arena = arena};
    find_folder(&search);
    list_releases(&search);
    const struct installed_slurm slurm = find_slurm(&search);
    if (!slurm.release && search.count == 0)
        return fail(error, "found no Slurm on PATH, and no module for libslurm in %s: " OTHER_WAYS,
                    search.folder);

    /* For a Slurm that is laid out in an unknown way, the newest module is worth a try. */
    const char *release = slurm.release ? slurm.release : search.releases[0];
    const char *path = module_path(&search, release);
    char real[PATH_MAX];
    choice->advice = advise(&search, slurm.prefix, release);
    if (!realpath(path, real) || access(real, R_OK) != 0)
        return fail(error, "the Slurm in %s is %s, which needs the module %s (%s): %s",
                    slurm.prefix ? slurm.prefix : "use", release, path, strerror(errno),
                    choice->advice);
    choice->path = arena_text(arena, real);
    if (check_trust(&search, real, error) != STATUS_OK)
        return STATUS_FAILED;
    if (!read_label(choice->path, &choice->label))
        return fail(error, "the module for Slurm %s, %s, is from another build of budgettop: %s",
                    release, path, choice->advice);
    return STATUS_OK;
}
