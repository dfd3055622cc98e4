#include "journal/journal_access.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
#include <libgen.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

#define USUAL_GROUP "budgettop"
#define OWN_JOURNAL "budgettop/journal.jsonl"

struct short_text login_name_of(uid_t user)
{
    const struct passwd *account = getpwuid(user);
    return account ? text_short("%s", account->pw_name) : text_short("%u", user);
}

static char *folder_of(const char *path)
{
    char *scratch = memory_copy_text(path);
    char *folder = memory_copy_text(dirname(scratch));
    free(scratch);
    return folder;
}

/* The group that has `access` to a file or folder. NULL for root's, or its owner's own. */
static const char *sharing_group(const struct stat *facts, mode_t access)
{
    const struct passwd *owner = getpwuid(facts->st_uid);
    const struct group *group = getgrgid(facts->st_gid);
    if (!(facts->st_mode & access) || !group || facts->st_gid == 0 ||
        (owner && text_equal(owner->pw_name, group->gr_name)))
        return NULL;
    return group->gr_name;
}

static void add_step(struct buffer *script, const char *command, const char *word, const char *last)
{
    buffer_separate(script, " && ");
    buffer_format(script, "%s ", command);
    text_add_shell_word(script, word);
    if (last) {
        buffer_add_char(script, ' ');
        text_add_shell_word(script, last);
    }
}

/* For a journal that the user cannot write or, with `closed_folder`, cannot even reach. */
static void add_sharing_steps(struct buffer *script, const char *user, const char *path,
                              const char *closed_folder, const struct stat *facts)
{
    const char *group = sharing_group(facts, closed_folder ? S_IXGRP : S_IWGRP);
    const char *joined = group ? group : USUAL_GROUP;
    if (!group)
        add_step(script, "groupadd -f", joined, NULL);
    add_step(script, "usermod -aG", joined, user);
    if (closed_folder && !group) {
        add_step(script, "chgrp", joined, closed_folder);
        add_step(script, "chmod g+x", closed_folder, NULL);
    }
    if (closed_folder) {
        char *folder = folder_of(path);
        add_step(script, "mkdir -p", folder, NULL);
        add_step(script, "touch", path, NULL);
        free(folder);
    }
    if (closed_folder || !group) {
        add_step(script, "chgrp", joined, path);
        add_step(script, "chmod 660", path, NULL);
    }
}

/*
 * The command never replaces a file, since the journal may exist by the time it is run. Nor does
 * it make an existing folder writable, since that may be /var/log.
 */
static void add_fix(struct buffer *fix, const char *path, const char *nearest,
                    const struct stat *facts)
{
    struct short_text user = login_name_of(geteuid());
    char *folder = folder_of(path);
    bool is_file = text_equal(path, nearest);
    bool is_missing = !is_file && faccessat(AT_FDCWD, nearest, X_OK, AT_EACCESS) == 0;
    struct buffer script = {0};
    if (!is_missing) {
        add_sharing_steps(&script, user.text, path, is_file ? NULL : nearest, facts);
    } else if (text_equal(folder, nearest)) {
        add_step(&script, "touch", path, NULL);
        add_step(&script, "chown", user.text, path);
        add_step(&script, "chmod 660", path, NULL);
    } else {
        add_step(&script, "install -d -o", user.text, folder);
    }
    if (strstr(buffer_text(&script), " && ")) {
        buffer_add_text(fix, "sudo sh -c ");
        text_add_shell_word(fix, buffer_text(&script));
    } else {
        buffer_format(fix, "sudo %s", buffer_text(&script));
    }
    if (!is_missing)
        buffer_add_text(fix, "  # then log in again");
    buffer_free(&script);
    free(folder);
}

/* `nearest` is the journal itself or, if that cannot be seen, the nearest folder that can. */
static enum status check_nearest(const char *path, const char *nearest, const struct stat *facts,
                                 struct buffer *fix, struct error *error)
{
    bool is_file = text_equal(path, nearest);
    if (is_file && !S_ISREG(facts->st_mode))
        return fail(error, "the journal %s is not a plain file; set [journal] path to one", path);
    if (!is_file && !S_ISDIR(facts->st_mode))
        return fail(error, "cannot write the journal %s: %s is not a folder", path, nearest);
    if (faccessat(AT_FDCWD, nearest, W_OK | (is_file ? R_OK : X_OK), AT_EACCESS) == 0)
        return STATUS_OK;
    if (errno != EACCES)
        return fail(error, "cannot write the journal %s: %s", path, strerror(errno));

    add_fix(fix, path, nearest, facts);
    error_format(error,
                 "you cannot write the journal %s, and no change is made without it; to fix "
                 "that: %s",
                 path, buffer_text(fix));
    return STATUS_FAILED;
}

enum status journal_access_check(const char *path, struct buffer *fix, struct error *error)
{
    struct stat facts;
    if (lstat(path, &facts) == 0)
        return check_nearest(path, path, &facts, fix, error);
    char *nearest = folder_of(path);
    while (stat(nearest, &facts) != 0) {
        char *above = folder_of(nearest);
        bool is_top = text_equal(above, nearest);
        free(nearest);
        nearest = above;
        if (is_top) {
            free(nearest);
            return fail(error, "cannot write the journal %s: no folder above it can be seen", path);
        }
    }
    enum status status = check_nearest(path, nearest, &facts, fix, error);
    free(nearest);
    return status;
}

static bool is_another_users(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && facts.st_uid != geteuid();
}

char *journal_access_own_path(void)
{
    const char *state = getenv("XDG_STATE_HOME");
    if (state && state[0] == '/')
        return memory_format("%s/" OWN_JOURNAL, state);
    /* Under su or sudo, HOME may still be that of whoever ran them. */
    const char *home = getenv("HOME");
    if (!home || home[0] != '/' || is_another_users(home)) {
        const struct passwd *account = getpwuid(geteuid());
        home = account ? account->pw_dir : NULL;
    }
    return home ? memory_format("%s/.local/state/" OWN_JOURNAL, home) : NULL;
}

enum status journal_access_check_own(const char *path, struct error *error)
{
    struct buffer fix = {0};
    enum status status = journal_access_check(path, &fix, error);
    if (fix.length > 0 || is_another_users(path))
        status = fail(error,
                      "you can write neither the site's journal nor your own, %s; set "
                      "XDG_STATE_HOME to a folder of yours",
                      path);
    buffer_free(&fix);
    return status;
}

#define NAME_MAX_BYTES 4096

/* A line of /proc/locks: "1: FLOCK  ADVISORY  WRITE 4711 fe:00:1173859 0 EOF". */
enum lock_field {
    KIND_FIELD = 1, /* "->" for a process that only waits */
    PID_FIELD = 4,
    FILE_FIELD,
    FIELD_COUNT,
};

static bool is_flock_on(char *line, const char *file, uint64_t *pid)
{
    const char *fields[FIELD_COUNT];
    char *rest = NULL;
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        fields[i] = strtok_r(i == 0 ? line : NULL, " ", &rest);
        if (!fields[i])
            return false;
    }
    return text_equal(fields[KIND_FIELD], "FLOCK") && text_equal(fields[FILE_FIELD], file) &&
           text_to_count(fields[PID_FIELD], pid);
}

static bool add_process(uint64_t pid, struct buffer *text)
{
    struct stat facts;
    struct buffer name = {0};
    struct error ignored;
    bool is_seen = stat(text_short("/proc/%" PRIu64, pid).text, &facts) == 0 &&
                   file_read_text(text_short("/proc/%" PRIu64 "/comm", pid).text, NAME_MAX_BYTES,
                                  &name, &ignored) == STATUS_OK &&
                   name.length > 0;
    if (is_seen)
        buffer_format(text, "%s (%s, process %" PRIu64 ")", login_name_of(facts.st_uid).text,
                      text_trim(name.bytes), pid);
    buffer_free(&name);
    return is_seen;
}

bool journal_access_add_lock_owner(int descriptor, struct buffer *text)
{
    struct stat facts;
    FILE *locks = fstat(descriptor, &facts) == 0 ? fopen("/proc/locks", "re") : NULL;
    if (!locks)
        return false;
    struct short_text file = text_short("%02x:%02x:%ju", major(facts.st_dev), minor(facts.st_dev),
                                        (uintmax_t)facts.st_ino);
    char *line = NULL;
    size_t capacity = 0;
    bool is_found = false;
    for (uint64_t pid = 0; !is_found && getline(&line, &capacity, locks) > 0;)
        is_found = is_flock_on(line, file.text, &pid) && add_process(pid, text);
    free(line);
    (void)fclose(locks);
    return is_found;
}
