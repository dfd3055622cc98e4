#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

static enum status read_stream(FILE *stream, size_t max_bytes, struct buffer *content,
                               struct error *error)
{
    char block[16384];
    for (size_t length; (length = fread(block, 1, sizeof block, stream)) > 0;) {
        if (memchr(block, '\0', length))
            return fail(error, "not plain text (a workbook, or UTF-16?): save it as UTF-8 text");
        if (content->length + length > max_bytes)
            return fail(error, "larger than the limit of %s bytes", text_grouped(max_bytes).text);
        buffer_add(content, block, length);
    }
    return ferror(stream) ? fail(error, "%s", strerror(errno)) : STATUS_OK;
}

enum status file_read_keeping_byte_order_mark(const char *path, size_t max_bytes,
                                              struct buffer *content, struct error *error)
{
    const bool is_standard_input = text_equal(path, "-");
    FILE *stream = is_standard_input ? stdin : fopen(path, "re");
    if (!stream)
        return fail(error, "cannot read %s: %s", path, strerror(errno));
    buffer_add_text(content, "");
    const enum status status = read_stream(stream, max_bytes, content, error);
    if (!is_standard_input)
        fclose(stream);
    if (status != STATUS_OK) {
        buffer_free(content);
        return fail_within(error, "cannot read %s", is_standard_input ? "standard input" : path);
    }
    return STATUS_OK;
}

enum status file_read_text(const char *path, size_t max_bytes, struct buffer *content,
                           struct error *error)
{
    const enum status status = file_read_keeping_byte_order_mark(path, max_bytes, content, error);
    if (text_starts_with(buffer_text(content), FILE_BYTE_ORDER_MARK))
        buffer_consume(content, strlen(FILE_BYTE_ORDER_MARK));
    return status;
}

bool file_write_all(int descriptor, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t written = write(descriptor, (const char *)bytes + done, length - done);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0)
            done += (size_t)written;
    }
    return true;
}

enum status file_replace(const char *path, const char *bytes, size_t length, struct error *error)
{
    struct stat existing;
    if (stat(path, &existing) == 0 && !S_ISREG(existing.st_mode))
        return fail(error, "cannot write %s: it is not a regular file", path);

    char *temporary = memory_format("%s.XXXXXX", path);
    const int descriptor = mkostemp(temporary, O_CLOEXEC);
    enum status status = STATUS_OK;
    if (descriptor < 0 || fchmod(descriptor, 0644) != 0 ||
        !file_write_all(descriptor, bytes, length) || fsync(descriptor) != 0 ||
        rename(temporary, path) != 0)
        status = fail(error, "cannot write %s: %s", path, strerror(errno));
    if (descriptor >= 0) {
        close(descriptor);
        if (status != STATUS_OK)
            unlink(temporary);
    }
    free(temporary);
    return status;
}

enum status file_make_folder(const char *path, struct error *error)
{
    char *partial = memory_format("%s/", path);
    enum status status = STATUS_OK;
    for (char *slash = partial; status == STATUS_OK && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(partial, 0777) != 0 && errno != EEXIST)
            status = fail(error, "cannot make the folder %s: %s", partial, strerror(errno));
        *slash = '/';
    }
    free(partial);
    return status;
}

char *file_typed_path(const char *typed)
{
    const char *home = getenv("HOME");
    return home && *home && text_starts_with(typed, "~/") ? memory_format("%s%s", home, typed + 1)
                                                          : memory_copy_text(typed);
}

static char *user_path(const char *variable, const char *folder_in_home, const char *name)
{
    const char *folder = getenv(variable);
    if (folder && folder[0] == '/')
        return memory_format("%s/%s", folder, name);
    const char *home = getenv("HOME");
    return home && *home ? memory_format("%s/%s/%s", home, folder_in_home, name) : NULL;
}

char *file_user_config_path(const char *name)
{
    return user_path("XDG_CONFIG_HOME", ".config", name);
}

char *file_user_cache_path(const char *name)
{
    return user_path("XDG_CACHE_HOME", ".cache", name);
}

char *file_data_path(const char *name)
{
    char *program = realpath("/proc/self/exe", NULL);
    const char *folder = program ? dirname(program) : BUDGETTOP_DATADIR;
    const char *const places[][2] = {
        {folder, ""}, {folder, "/../share/budgettop"}, {BUDGETTOP_DATADIR, ""}};
    char *path = NULL;
    for (size_t i = 0; !path && i < COUNT_OF(places); i++) {
        path = memory_format("%s%s/%s", places[i][0], places[i][1], name);
        if (access(path, R_OK) != 0) {
            free(path);
            path = NULL;
        }
    }
    free(program);
    return path;
}
