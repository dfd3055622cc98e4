#include "journal/index/file.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "journal/lines.h"

#define READ_AND_WRITE 0666
#define READ_BY_ALL 0444
#define OWNER_ONLY 0600

char *index_file_path(const char *journal_path)
{
    return memory_format("%s.index", journal_path);
}

/* Whoever can add a file to a folder can replace the journal too, unless it is a sticky one. */
static bool is_from_a_journal_writer(const struct stat *facts, const char *journal_path)
{
    struct stat journal;
    struct stat folder;
    if (facts->st_uid == 0 || facts->st_uid == geteuid())
        return true;
    char *scratch = memory_copy_text(journal_path);
    const bool is_sticky = stat(dirname(scratch), &folder) != 0 || (folder.st_mode & S_ISVTX);
    free(scratch);
    return !is_sticky || (lstat(journal_path, &journal) == 0 &&
                          (facts->st_uid == journal.st_uid || (journal.st_mode & S_IWOTH) ||
                           (facts->st_gid == journal.st_gid && (journal.st_mode & S_IWGRP))));
}

static bool is_trusted(const struct stat *facts, const char *journal_path)
{
    return S_ISREG(facts->st_mode) && facts->st_nlink == 1 &&
           is_from_a_journal_writer(facts, journal_path);
}

/* The name is looked at first, so that EACCES means a file that exists. */
static int open_trusted(const char *path, const char *journal_path, int access)
{
    struct stat facts;
    if (lstat(path, &facts) == 0 && is_trusted(&facts, journal_path)) {
        const int descriptor = open(path, access | JOURNAL_OPEN_FLAGS);
        if (descriptor < 0 || (fstat(descriptor, &facts) == 0 && is_trusted(&facts, journal_path)))
            return descriptor;
        close(descriptor);
    }
    errno = ENOENT;
    return -1;
}

int index_file_open_to_read(const char *path, const char *journal_path)
{
    return open_trusted(path, journal_path, O_RDONLY);
}

int index_file_open_to_write(const char *path, const char *journal_path)
{
    const int descriptor = open_trusted(path, journal_path, O_RDWR);
    if (descriptor >= 0 || errno != ENOENT)
        return descriptor;
    unlink(path);
    return open(path, O_RDWR | O_CREAT | O_EXCL | JOURNAL_OPEN_FLAGS, OWNER_ONLY);
}

bool index_file_share(int descriptor, int journal_descriptor, bool is_public)
{
    struct stat journal;
    struct stat facts;
    if (fstat(journal_descriptor, &journal) != 0 || fstat(descriptor, &facts) != 0)
        return false;
    if (facts.st_uid != journal.st_uid)
        (void)!fchown(descriptor, journal.st_uid, (gid_t)-1);
    const bool has_same_group =
        facts.st_gid == journal.st_gid || fchown(descriptor, (uid_t)-1, journal.st_gid) == 0;

    mode_t mode = journal.st_mode & READ_AND_WRITE;
    if (!has_same_group && !(mode & S_IWOTH))
        mode &= ~(mode_t)S_IRWXG;
    if (is_public)
        mode |= READ_BY_ALL;
    return (facts.st_mode & ALLPERMS) == mode || fchmod(descriptor, mode) == 0 ||
           !(facts.st_mode & ~mode & S_IROTH);
}
