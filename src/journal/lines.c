#include "journal/lines.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "journal/checksum.h"

/* Ten years of 2,000 accounts, read daily and renewed monthly, take an eighth of this. */
#define JOURNAL_MAX_MB 4096
#define BLOCK_BYTES ((size_t)256 << 10)

static enum status fail_to_read(const struct journal_bytes *bytes, int code, struct error *error)
{
    return fail(error, "cannot read the journal %s: %s", bytes->path,
                code ? strerror(code) : "it was cut while it was read");
}

enum status journal_bytes_measure(struct journal_bytes *bytes, struct error *error)
{
    bytes->stamp = bytes->length = bytes->path ? 0 : bytes->memory->length;
    if (!bytes->path)
        return STATUS_OK;
    if (bytes->descriptor < 0)
        return bytes->open_errno == ENOENT ? STATUS_OK
                                           : fail_to_read(bytes, bytes->open_errno, error);
    struct stat facts;
    if (fstat(bytes->descriptor, &facts) != 0 || !S_ISREG(facts.st_mode))
        return fail(error, "the journal %s is not a plain file; set [journal] path to one",
                    bytes->path);
    if (facts.st_size > (off_t)JOURNAL_MAX_MB << 20)
        return fail(error, "the journal %s is larger than %d MB; move it aside to begin a new one",
                    bytes->path, JOURNAL_MAX_MB);
    const int64_t marks[] = {facts.st_size,         (int64_t)facts.st_ino, facts.st_mtim.tv_sec,
                             facts.st_mtim.tv_nsec, facts.st_ctim.tv_sec,  facts.st_ctim.tv_nsec};
    bytes->length = (uint64_t)facts.st_size;
    bytes->stamp = checksum_add_bytes(0, marks, sizeof marks);
    return STATUS_OK;
}

/* On false, errno says why, or is 0 if the journal ends sooner. */
static bool add_range(const struct journal_bytes *bytes, uint64_t offset, size_t length,
                      struct buffer *text)
{
    errno = 0;
    if (offset > bytes->length || length > bytes->length - offset)
        return false;
    if (!bytes->path) {
        buffer_add(text, buffer_text(bytes->memory) + offset, length);
        return true;
    }
    while (length > 0) {
        char *room = buffer_room(text, length);
        const ssize_t got = pread(bytes->descriptor, room, length, (off_t)offset);
        if (got <= 0)
            return false;
        buffer_keep(text, room + got);
        offset += (uint64_t)got;
        length -= (size_t)got;
    }
    return true;
}

struct line_reader {
    line_visitor visit;
    void *context;
    struct buffer window; /* ends with the block that was read last */
    uint64_t window_offset;
    uint64_t line_offset; /* before the window, if the line is too long to keep */
};

static bool end_line(struct line_reader *reader, uint64_t ends)
{
    const struct line_place place = {reader->line_offset, ends - reader->line_offset};
    const char *text = place.length > ENTRY_MAX_BYTES
                           ? NULL
                           : buffer_text(&reader->window) + (place.offset - reader->window_offset);
    reader->line_offset = ends + 1;
    const bool is_blank = place.length == 0 || (text && place.length == 1 && *text == '\r');
    return is_blank || reader->visit(reader->context, text, place);
}

static bool take_block(struct line_reader *reader, size_t block_length)
{
    const char *starts = buffer_text(&reader->window);
    const char *ends = starts + reader->window.length;
    const char *next = ends - block_length;
    for (; (next = memchr(next, '\n', (size_t)(ends - next))); next++) {
        if (!end_line(reader, reader->window_offset + (uint64_t)(next - starts)))
            return false;
    }
    const uint64_t unfinished = reader->window_offset + reader->window.length - reader->line_offset;
    const size_t done = reader->window.length - (unfinished > ENTRY_MAX_BYTES ? 0 : unfinished);
    if (done > 0)
        buffer_consume(&reader->window, done);
    reader->window_offset += done;
    return true;
}

enum status journal_bytes_each_line(const struct journal_bytes *bytes, uint64_t starts,
                                    uint64_t ends, line_visitor visit, void *context,
                                    struct error *error)
{
    struct line_reader reader = {visit, context, {0}, starts, starts};
    enum status status = STATUS_OK;
    bool goes_on = true;
    for (uint64_t offset = starts; goes_on && offset < ends; offset += BLOCK_BYTES) {
        const size_t length = ends - offset < BLOCK_BYTES ? ends - offset : BLOCK_BYTES;
        if (!add_range(bytes, offset, length, &reader.window))
            status = fail_to_read(bytes, errno, error);
        goes_on = status == STATUS_OK && take_block(&reader, length);
    }
    if (goes_on && reader.line_offset < ends)
        end_line(&reader, ends);
    buffer_free(&reader.window);
    return status;
}

bool journal_bytes_break_at(const struct journal_bytes *bytes, uint64_t offset)
{
    if (offset == 0 || offset == bytes->length)
        return true;
    struct buffer around = {0};
    const bool has_break =
        add_range(bytes, offset - 1, 2, &around) && memchr(buffer_text(&around), '\n', 2);
    buffer_free(&around);
    return has_break;
}

bool journal_bytes_parse(const struct journal_bytes *bytes, struct line_place place,
                         struct journal_entries *entries)
{
    struct buffer text = {0};
    const bool is_read =
        place.length <= ENTRY_MAX_BYTES && add_range(bytes, place.offset, place.length, &text);
    if (is_read)
        entries_parse(entries, buffer_text(&text), text.length);
    buffer_free(&text);
    return is_read;
}
