#include "change/journal_access.h"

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

struct short_text journal_access_user(void)
{
    const struct passwd *account = getpwuid(geteuid());
    return account ? text_short("%s", account->pw_name) : text_short("%u", geteuid());
}

static char *folder_of(const char *path)
{
    char *scratch = memory_copy_text(path);
    char *folder = memory_copy_text(dirname(scratch));
    free(scratch);
    return folder;
}

/* The group through which a file is shared. Its owner's own group is no group to join. */
static const char *sharing_group(const struct stat *facts)
{
    const struct passwd *owner = getpwuid(facts->st_uid);
    if (!(facts->st_mode & S_IWGRP) || (owner && owner->pw_gid == facts->st_gid))
        return NULL;
    const struct group *group = getgrgid(facts->st_gid);
    return group ? group->gr_name : NULL;
}

/* Makes a group for a file or folder that is not shared yet, and puts the user in it. */
static void add_sharing_script(struct buffer *cure, const char *user, const char *path,
                               bool is_folder)
{
    struct buffer script = {0};
    buffer_add_text(&script, "groupadd -f " USUAL_GROUP " && usermod -aG " USUAL_GROUP " ");
    text_add_shell_word(&script, user);
    buffer_add_text(&script, " && chgrp " USUAL_GROUP " ");
    text_add_shell_word(&script, path);
    buffer_format(&script, " && chmod %s ", is_folder ? "g+rwxs" : "g+rw");
    text_add_shell_word(&script, path);
    buffer_add_text(cure, "sudo sh -c ");
    text_add_shell_word(cure, buffer_text(&script));
    buffer_free(&script);
}

/* No cure replaces a file: one that is run late must not cost the journal. */
static void add_cure(struct buffer *cure, const char *obstacle, const struct stat *facts,
                     const char *missing_folder)
{
    struct short_text user = journal_access_user();
    const char *group = sharing_group(facts);
    if (missing_folder) {
        buffer_add_text(cure, "sudo install -d -o ");
        text_add_shell_word(cure, user.text);
        buffer_add_char(cure, ' ');
        text_add_shell_word(cure, missing_folder);
        return;
    }
    if (group) {
        buffer_add_text(cure, "sudo usermod -aG ");
        text_add_shell_word(cure, group);
        buffer_add_char(cure, ' ');
        text_add_shell_word(cure, user.text);
    } else {
        add_sharing_script(cure, user.text, obstacle, S_ISDIR(facts->st_mode));
    }
    buffer_add_text(cure, "  # then log in again");
}

/* `nearest` is the journal itself or, if that cannot be seen, the nearest folder that can. */
static enum status check_nearest(const char *path, const char *nearest, const struct stat *facts,
                                 struct error *error)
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

    char *folder = folder_of(path);
    bool lacks_folder = !is_file && access(folder, F_OK) != 0 && errno == ENOENT;
    struct buffer cure = {0};
    add_cure(&cure, nearest, facts, lacks_folder ? folder : NULL);
    error_format(error,
                 "you cannot write the journal %s, and no change is made without it; to mend "
                 "that: %s",
                 path, buffer_text(&cure));
    buffer_free(&cure);
    free(folder);
    return STATUS_FAILED;
}

enum status journal_access_check(const char *path, struct error *error)
{
    struct stat facts;
    if (lstat(path, &facts) == 0)
        return check_nearest(path, path, &facts, error);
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
    enum status status = check_nearest(path, nearest, &facts, error);
    free(nearest);
    return status;
}
