#include "journal/lock_holder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/file.h"
#include "base/text.h"
#include "journal/journal_access.h"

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
        buffer_format(text, "%s (%s, process %" PRIu64 ")", journal_access_name(facts.st_uid).text,
                      text_trim(name.bytes), pid);
    buffer_free(&name);
    return is_seen;
}

bool lock_holder_add(int descriptor, struct buffer *text)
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
