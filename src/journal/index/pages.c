#include "journal/index/pages.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "journal/checksum.h"
#include "journal/index/sqlite.h"

enum {
    PAGE_BYTES = 4096,
    MOST_PAGES = 1 << 20,
    SAVE_WAIT_MS = 1000,
    SAVE_RETRY_MS = 5,
};

/* SQLite leaves the end of each page alone if the file's header says so. */
struct page_trailer {
    uint64_t generation; /* the first page's is the file's, and is 0 during a save */
    uint64_t checksum;
};

struct page {
    unsigned char content[PAGE_BYTES - sizeof(struct page_trailer)];
    struct page_trailer trailer;
};

/* sqlite.org/fileformat.html. Before 3.32, SQLite has no call that reserves the trailer. */
static const unsigned char empty_database[] = {
    'S', 'Q', 'L', 'i', 't', 'e', ' ', 'f', 'o', 'r', 'm', 'a', 't', ' ', '3', 0,
    /* The page size, two versions, the reserved bytes and three fixed fractions. */
    PAGE_BYTES >> 8, 0, 1, 1, sizeof(struct page_trailer), 64, 32, 32,
    /* The table of tables: a leaf with no cells, and where they would start. */
    [100] = 13, [105] = offsetof(struct page, trailer) >> 8, offsetof(struct page, trailer) & 255};

struct pages {
    sqlite3_vfs file_system;
    struct short_text name;
    const struct page_file *file;
    size_t count;
    struct page **changed; /* by number, from 0; NULL for one that is as in the file */
    size_t changed_count;
};

struct open_file {
    sqlite3_file base;
    struct pages *pages;
};

static off_t page_offset(size_t number)
{
    return (off_t)number * PAGE_BYTES;
}

static uint64_t page_checksum(const struct page *page, size_t number)
{
    return checksum_add_bytes(number, page, offsetof(struct page, trailer.checksum));
}

static bool read_generation(int descriptor, uint64_t *generation)
{
    return pread(descriptor, generation, sizeof *generation, offsetof(struct page, trailer)) ==
           sizeof *generation;
}

struct page_file page_file_of(int descriptor)
{
    struct page_file file = {descriptor, 0};
    struct stat facts;
    for (int waited_ms = 0; descriptor >= 0 && waited_ms < SAVE_WAIT_MS;
         waited_ms += SAVE_RETRY_MS) {
        if (!read_generation(descriptor, &file.generation))
            return (struct page_file){descriptor, 0};
        if (file.generation != 0 || fstat(descriptor, &facts) != 0 ||
            facts.st_mtime < time(NULL) - 2 * SAVE_WAIT_MS / 1000)
            break;
        poll(NULL, 0, SAVE_RETRY_MS);
    }
    return file;
}

/* The generation is read last: if it still holds, no save had begun when the page was read. */
static bool read_page(const struct page_file *file, size_t number, struct page *page)
{
    uint64_t generation = 0;
    return file && pread(file->descriptor, page, PAGE_BYTES, page_offset(number)) == PAGE_BYTES &&
           page->trailer.checksum == page_checksum(page, number) &&
           read_generation(file->descriptor, &generation) && generation == file->generation;
}

static struct page *changed_page(const struct pages *pages, size_t number)
{
    return number < pages->changed_count ? pages->changed[number] : NULL;
}

static struct page *page_to_change(struct pages *pages, size_t number)
{
    while (pages->changed_count <= number)
        *APPEND(pages->changed, pages->changed_count) = NULL;
    if (!pages->changed[number])
        pages->changed[number] = memory_new(1, sizeof(struct page));
    if (pages->count <= number)
        pages->count = number + 1;
    return pages->changed[number];
}

static void forget_changes(struct pages *pages)
{
    while (pages->changed_count > 0)
        free(pages->changed[--pages->changed_count]);
}

/* SQLite's file */

static int file_read(sqlite3_file *file, void *bytes, int length, sqlite3_int64 offset)
{
    const struct pages *pages = ((struct open_file *)file)->pages;
    const size_t number = (size_t)(offset / PAGE_BYTES);
    const struct page *changed = changed_page(pages, number);
    struct page stored;
    if (offset % PAGE_BYTES + length > PAGE_BYTES ||
        (!changed && !read_page(pages->file, number, &stored)))
        return SQLITE_IOERR_READ;
    memcpy(bytes, (const char *)(changed ? changed : &stored) + offset % PAGE_BYTES,
           (size_t)length);
    return SQLITE_OK;
}

static int file_write(sqlite3_file *file, const void *bytes, int length, sqlite3_int64 offset)
{
    if (length != PAGE_BYTES || offset % PAGE_BYTES != 0 || offset / PAGE_BYTES >= MOST_PAGES)
        return SQLITE_IOERR_WRITE;
    memcpy(page_to_change(((struct open_file *)file)->pages, (size_t)(offset / PAGE_BYTES)), bytes,
           PAGE_BYTES);
    return SQLITE_OK;
}

static int file_size(sqlite3_file *file, sqlite3_int64 *length)
{
    *length = page_offset(((struct open_file *)file)->pages->count);
    return SQLITE_OK;
}

/* The header has the true size, so pages beyond it do no harm. */
static int file_truncate(sqlite3_file *file, sqlite3_int64 length)
{
    (void)file;
    (void)length;
    return SQLITE_OK;
}

static int give_zero(sqlite3_file *file)
{
    (void)file;
    return 0;
}

static int do_nothing(sqlite3_file *file, int level)
{
    (void)level;
    return give_zero(file);
}

static int file_is_locked(sqlite3_file *file, int *is_locked)
{
    *is_locked = give_zero(file);
    return SQLITE_OK;
}

static int file_control(sqlite3_file *file, int operation, void *argument)
{
    (void)file;
    (void)operation;
    (void)argument;
    return SQLITE_NOTFOUND;
}

static int system_open(sqlite3_vfs *system, const char *name, sqlite3_file *file, int flags,
                       int *granted)
{
    static const sqlite3_io_methods methods = {
        .iVersion = 1,
        .xClose = give_zero,
        .xRead = file_read,
        .xWrite = file_write,
        .xTruncate = file_truncate,
        .xSync = do_nothing,
        .xFileSize = file_size,
        .xLock = do_nothing,
        .xUnlock = do_nothing,
        .xCheckReservedLock = file_is_locked,
        .xFileControl = file_control,
        .xSectorSize = give_zero,
        .xDeviceCharacteristics = give_zero,
    };
    (void)name;
    const bool is_database = flags & SQLITE_OPEN_MAIN_DB;
    *(struct open_file *)file =
        (struct open_file){{is_database ? &methods : NULL}, system->pAppData};
    if (granted)
        *granted = flags;
    return is_database ? SQLITE_OK : SQLITE_CANTOPEN;
}

static int system_delete(sqlite3_vfs *system, const char *name, int syncs_folder)
{
    (void)system;
    (void)name;
    (void)syncs_folder;
    return SQLITE_OK;
}

static int system_access(sqlite3_vfs *system, const char *name, int flags, int *exists)
{
    (void)system;
    (void)name;
    (void)flags;
    *exists = 0;
    return SQLITE_OK;
}

static int system_full_name(sqlite3_vfs *system, const char *name, int capacity, char *full)
{
    (void)system;
    (void)snprintf(full, (size_t)capacity, "%s", name);
    return SQLITE_OK;
}

static size_t pages_in(int descriptor)
{
    const off_t length = lseek(descriptor, 0, SEEK_END);
    return length > 0 && length <= page_offset(MOST_PAGES) ? (size_t)(length / PAGE_BYTES) : 0;
}

struct pages *pages_open(const struct page_file *file)
{
    struct pages *pages = memory_new(1, sizeof *pages);
    pages->name = text_short("pages-%p", (void *)pages);
    pages->file = file;
    if (file)
        pages->count = pages_in(file->descriptor);
    else
        memcpy(page_to_change(pages, 0), empty_database, sizeof empty_database);

    /* The usual one supplies the clock and random numbers. */
    sqlite3_vfs *system = &pages->file_system;
    *system = *(sqlite3_vfs *)memory_require(sqlite.vfs_find(NULL));
    system->szOsFile = sizeof(struct open_file);
    system->zName = pages->name.text;
    system->pAppData = pages;
    system->xOpen = system_open;
    system->xDelete = system_delete;
    system->xAccess = system_access;
    system->xFullPathname = system_full_name;
    sqlite.vfs_register(system, false);
    return pages;
}

void pages_close(struct pages *pages)
{
    sqlite.vfs_unregister(&pages->file_system);
    forget_changes(pages);
    free((void *)pages->changed);
    free(pages);
}

const char *pages_file_system(const struct pages *pages)
{
    return pages->name.text;
}

/* Saving */

static bool write_changed(const struct pages *pages, size_t first, size_t end, struct page_file to)
{
    for (size_t number = first; number < end; number++) {
        struct page *page = changed_page(pages, number);
        if (!page)
            continue;
        page->trailer.generation = to.generation;
        page->trailer.checksum = page_checksum(page, number);
        if (pwrite(to.descriptor, page, PAGE_BYTES, page_offset(number)) != PAGE_BYTES)
            return false;
    }
    return true;
}

static bool mark_as_being_saved(int descriptor)
{
    const uint64_t none = 0;
    return pwrite(descriptor, &none, sizeof none, offsetof(struct page, trailer)) == sizeof none &&
           fdatasync(descriptor) == 0;
}

static uint64_t generation_after(uint64_t generation)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return checksum_add_bytes(generation, &now, sizeof now) | 1;
}

static bool write_out(struct pages *pages, struct page_file *file)
{
    struct page first;
    if (!changed_page(pages, 0)) {
        if (!read_page(pages->file, 0, &first))
            return false;
        *page_to_change(pages, 0) = first;
    }
    /* New pages go first, as only they can find the disk full, and the first page last. */
    const struct page_file saved = {file->descriptor, generation_after(file->generation)};
    const size_t old_count = pages_in(saved.descriptor);
    if (!write_changed(pages, old_count > 0 ? old_count : 1, pages->count, saved)) {
        (void)!ftruncate(saved.descriptor, page_offset(old_count));
        return false;
    }
    if (!mark_as_being_saved(saved.descriptor) || !write_changed(pages, 1, old_count, saved) ||
        ftruncate(saved.descriptor, page_offset(pages->count)) != 0 ||
        fdatasync(saved.descriptor) != 0 || !write_changed(pages, 0, 1, saved))
        return false;
    forget_changes(pages);
    *file = saved;
    pages->file = file;
    return true;
}

/* A limit on the size of files must not end a command whose change has been made. */
bool pages_save(struct pages *pages, struct page_file *file)
{
    struct sigaction usual;
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, &usual);
    const bool is_saved = write_out(pages, file);
    sigaction(SIGXFSZ, &usual, NULL);
    return is_saved;
}
