#include "journal/journal_access.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <libgen.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

#define USUAL_GROUP "budgettop"

struct short_text journal_access_name(uid_t user)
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

/* The group that has `access` to a file or folder. Its owner's own group is no group to join. */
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
 * No fix replaces a file, since it may be run late; and none lets anyone write in a folder that
 * exists, since that may be /var/log.
 */
static void add_fix(struct buffer *fix, const char *path, const char *nearest,
                    const struct stat *facts)
{
    struct short_text user = journal_access_name(geteuid());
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
