#include "journal/index/keeper.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "journal/index/file.h"

/* Each but the last can be spoilt by a save of another process. */
#define MOST_ATTEMPTS 4
/* The index is behind while a write is under way, which seldom takes this long. */
#define LONGEST_LAG_SECONDS 300

struct keeper {
    char *path; /* NULL in memory */
    struct page_file file;
    bool opens_reasons;
    int open_errno;
    bool is_file_damaged;
    struct books_mark filed_books; /* known even if damage was found later */

    struct index *filed; /* the file's, and what has been added to it; NULL if there is none */
    struct index *built; /* in place of that; NULL while it is of this journal */
    bool is_locked;
    bool has_matched_under_lock;
    uint64_t bookless_stamp; /* of a journal that was searched for postings in vain */

    char *cluster; /* of the next two; NULL for none */
    bool is_public;
    struct ledger first_books;
};

struct keeper *keeper_new(const char *journal_path, bool opens_reasons)
{
    struct keeper *keeper = memory_new(1, sizeof *keeper);
    keeper->path = journal_path ? index_file_path(journal_path) : NULL;
    keeper->file.descriptor = -1;
    keeper->opens_reasons = opens_reasons;
    return keeper;
}

static void drop(struct index **index)
{
    index_close(*index);
    *index = NULL;
}

static void drop_both(struct keeper *keeper)
{
    drop(&keeper->filed);
    drop(&keeper->built);
    keeper->has_matched_under_lock = false;
}

void keeper_free(struct keeper *keeper)
{
    drop_both(keeper);
    ledger_free(&keeper->first_books);
    free(keeper->cluster);
    free(keeper->path);
    free(keeper);
}

static void set_cluster(struct keeper *keeper, const struct snapshot *snapshot)
{
    free(keeper->cluster);
    keeper->cluster = memory_copy_text(snapshot->cluster.name);
}

void keeper_start_from(struct keeper *keeper, const struct snapshot *snapshot)
{
    set_cluster(keeper, snapshot);
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct book *book = holder_book(&snapshot->holders[i]);
        if (book)
            ledger_adopt(&keeper->first_books, book);
    }
    drop_both(keeper);
}

void keeper_note_policy(struct keeper *keeper, const struct snapshot *snapshot)
{
    if (!keeper->path || !snapshot->policy.is_known)
        return;
    set_cluster(keeper, snapshot);
    keeper->is_public = !snapshot->policy.private_usage;
}

void keeper_note_lock(struct keeper *keeper, bool is_locked)
{
    keeper->is_locked = is_locked;
    keeper->has_matched_under_lock = false;
}

/* The file */

/* Takes over the descriptor. What is in memory stands only if nobody has saved since. */
static void use_file(struct keeper *keeper, int descriptor)
{
    keeper->open_errno = descriptor < 0 ? errno : 0;
    const struct page_file file = page_file_of(descriptor);
    if (file.generation != keeper->file.generation) {
        drop_both(keeper);
        keeper->is_file_damaged = false;
        keeper->filed_books = (struct books_mark){0};
    }
    keeper->file = file;
}

static void close_file(struct keeper *keeper)
{
    if (keeper->file.descriptor >= 0)
        close(keeper->file.descriptor);
    keeper->file.descriptor = -1;
}

/* Drops the indexes that are broken, and tells whether there was one. */
static bool drop_broken(struct keeper *keeper)
{
    const bool is_filed_broken = keeper->filed && index_is_broken(keeper->filed);
    const bool is_built_broken = keeper->built && index_is_broken(keeper->built);
    keeper->is_file_damaged = keeper->is_file_damaged || is_filed_broken;
    if (is_filed_broken)
        drop(&keeper->filed);
    if (is_built_broken) {
        drop(&keeper->built);
        keeper->has_matched_under_lock = false;
    }
    return is_filed_broken || is_built_broken;
}

static void open_filed(struct keeper *keeper)
{
    if (keeper->filed || keeper->file.generation == 0 || keeper->is_file_damaged)
        return;
    keeper->filed = index_open(&keeper->file);
    if (!drop_broken(keeper))
        keeper->filed_books = index_state(keeper->filed)->books;
}

/* Following the journal */

static struct index *current(const struct keeper *keeper)
{
    return keeper->built ? keeper->built : keeper->filed;
}

static bool is_of_this_journal(const struct keeper *keeper, const struct journal_bytes *bytes)
{
    const struct index *index = current(keeper);
    const bool has_only_grown = !keeper->path || keeper->has_matched_under_lock;
    return index && ((has_only_grown && index_state(index)->journal_bytes <= bytes->length) ||
                     index_matches(index, bytes));
}

static void build(struct keeper *keeper)
{
    keeper->built = index_open(NULL);
    index_await(keeper->built, keeper->filed_books);
    if (keeper->first_books.count > 0)
        index_start_from(keeper->built, keeper->cluster, &keeper->first_books);
}

static enum status follow_journal(struct keeper *keeper, const struct journal_bytes *bytes,
                                  struct error *error)
{
    bool is_usable = is_of_this_journal(keeper, bytes);
    /* What was added in memory may have ended in a line that was still being written. */
    if (!is_usable && current(keeper) && index_is_changed(current(keeper))) {
        drop_both(keeper);
        open_filed(keeper);
        is_usable = is_of_this_journal(keeper, bytes);
    }
    if (!is_usable)
        build(keeper);
    keeper->has_matched_under_lock = keeper->is_locked;
    if (index_catch_up(current(keeper), bytes, error) == STATUS_OK)
        return STATUS_OK;
    drop_both(keeper);
    return STATUS_FAILED;
}

static bool look_for_postings(void *context, const char *text, struct line_place place)
{
    static const char key[] = "\"postings\"";
    bool *is_found = context;
    *is_found = text && memmem(text, place.length, key, sizeof key - 1);
    return !*is_found;
}

/* A search costs far less than parsing, which a site with no books is spared. */
static bool may_have_books(struct keeper *keeper, const struct journal_bytes *bytes)
{
    const struct index_state *state = current(keeper) ? index_state(current(keeper)) : NULL;
    if (keeper->first_books.count > 0 || keeper->filed_books.posting_count > 0 ||
        (state && (state->books.posting_count > 0 || !keeper->path)))
        return true;
    if (bytes->stamp == keeper->bookless_stamp || (state && state->journal_stamp == bytes->stamp))
        return false;
    bool is_found = false;
    struct error ignored;
    if (journal_bytes_each_line(bytes, 0, bytes->length, look_for_postings, &is_found, &ignored) !=
            STATUS_OK ||
        is_found)
        return true;
    keeper->bookless_stamp = bytes->stamp;
    return false;
}

/* Questions */

static bool has_fallen_behind(const struct index *index, const char *journal_path)
{
    const struct index_state *state = index_state(index);
    struct stat facts;
    return state->books.posting_count > 0 && lstat(journal_path, &facts) == 0 &&
           (uint64_t)facts.st_size != state->journal_bytes &&
           facts.st_mtime < clock_now() - LONGEST_LAG_SECONDS;
}

/* The file is closed to others only when it has books. */
static enum status answer_without_journal(struct keeper *keeper, const struct journal_bytes *bytes,
                                          struct index_question question, struct error *error)
{
    struct stat facts;
    drop(&keeper->built);
    keeper->has_matched_under_lock = false;
    if (keeper->filed && has_fallen_behind(keeper->filed, bytes->path))
        return fail(error, "the books in %s are not up to date; the next sync mends that",
                    keeper->path);
    if (keeper->filed)
        question.answer(keeper->filed, bytes, question.context);
    else if (keeper->open_errno != 0 && keeper->open_errno != ENOENT)
        return fail(error, "cannot read the books in %s: %s", keeper->path,
                    strerror(keeper->open_errno));
    else if (fstat(keeper->file.descriptor, &facts) == 0 && facts.st_size > 0)
        return fail(error, "the index %s is damaged; the next change or sync builds it again",
                    keeper->path);
    return STATUS_OK;
}

/* The journal is measured after the index is opened, so that it is never the older of the two. */
static enum status try_to_answer(struct keeper *keeper, struct journal_bytes *bytes,
                                 struct index_question question, struct error *error)
{
    const bool is_of_books = question.topic == TOPIC_BOOKS;
    if (keeper->file.generation != 0 && index_load_sqlite(error) != STATUS_OK)
        return STATUS_FAILED;
    open_filed(keeper);
    if (journal_bytes_measure(bytes, error) != STATUS_OK)
        return is_of_books ? answer_without_journal(keeper, bytes, question, error) : STATUS_FAILED;
    if (is_of_books && !may_have_books(keeper, bytes))
        return STATUS_OK;
    if (index_load_sqlite(error) != STATUS_OK || follow_journal(keeper, bytes, error) != STATUS_OK)
        return STATUS_FAILED;
    const bool uses_file = is_of_books && keeper->filed && keeper_is_journal_cut(keeper);
    question.answer(uses_file ? keeper->filed : current(keeper), bytes, question.context);
    return STATUS_OK;
}

static enum status ask(struct keeper *keeper, struct journal_bytes *bytes,
                       int (*open_file)(const char *, const char *), struct index_question question,
                       struct error *error)
{
    for (int attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
        if (keeper->path)
            use_file(keeper, open_file(keeper->path, bytes->path));
        if (attempt == MOST_ATTEMPTS && !keeper->filed)
            keeper->is_file_damaged = true;
        const enum status status = try_to_answer(keeper, bytes, question, error);
        close_file(keeper);
        if (!drop_broken(keeper))
            return status;
    }
    return fail(error, "the journal cannot be indexed, as it changes while it is read; try again");
}

enum status keeper_ask(struct keeper *keeper, struct journal_bytes *bytes,
                       struct index_question question, struct error *error)
{
    return ask(keeper, bytes, index_file_open_to_read, question, error);
}

bool keeper_is_journal_cut(const struct keeper *keeper)
{
    return keeper->built && index_lacks_books(keeper->built);
}

const char *keeper_index_path(const struct keeper *keeper)
{
    return keeper->path;
}

/* Saving */

bool keeper_has_unsaved_work(const struct keeper *keeper)
{
    return keeper->path && current(keeper) && index_is_changed(current(keeper)) &&
           index_state(current(keeper))->journal_bytes > 0 && !keeper_is_journal_cut(keeper);
}

static void open_or_close_reasons(const struct keeper *keeper, struct index *index,
                                  const struct journal_bytes *bytes)
{
    if (!keeper->opens_reasons)
        index_close_reasons(index, "");
    else if (keeper->cluster && keeper->is_public)
        index_open_reasons(index, bytes, keeper->cluster);
    else if (keeper->cluster)
        index_close_reasons(index, keeper->cluster);
}

static void save_index(struct index *index, const struct journal_bytes *bytes, void *context)
{
    struct keeper *keeper = context;
    if (keeper->file.descriptor < 0 || keeper_is_journal_cut(keeper))
        return;
    if (keeper->cluster)
        index_set_public(index, keeper->cluster, keeper->is_public);
    open_or_close_reasons(keeper, index, bytes);
    const bool is_public = index_is_public(index);
    if (index_is_broken(index) ||
        !index_file_share(keeper->file.descriptor, bytes->descriptor, is_public) ||
        !index_is_changed(index) || !index_save(index, &keeper->file))
        return;
    if (keeper->built)
        drop(&keeper->filed);
    keeper->filed = index;
    keeper->built = NULL;
    keeper->is_file_damaged = false;
    keeper->filed_books = index_state(index)->books;
}

/* One who cannot write the file still reads it, and so builds nothing in vain. */
static int open_to_save(const char *path, const char *journal_path)
{
    const int descriptor = index_file_open_to_write(path, journal_path);
    return descriptor >= 0 ? descriptor : index_file_open_to_read(path, journal_path);
}

void keeper_save(struct keeper *keeper, struct journal_bytes *bytes)
{
    struct error ignored;
    if (keeper->path)
        ask(keeper, bytes, open_to_save, (struct index_question){TOPIC_ENTRIES, save_index, keeper},
            &ignored);
}

void keeper_start_afresh(struct keeper *keeper, const char *journal_path)
{
    if (keeper->path)
        use_file(keeper, index_file_open_to_read(keeper->path, journal_path));
    close_file(keeper);
    drop_both(keeper);
    keeper->is_file_damaged = true;
    keeper->filed_books = (struct books_mark){0};
}
