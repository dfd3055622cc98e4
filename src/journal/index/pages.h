/*
 * The index's pages: those of its file, under those that have been changed in memory. SQLite sees
 * them as its file system, and so opens no file, follows no link and takes no lock.
 *
 * That lets a reader bring the index up to date for itself, and keeps it from holding up a writer.
 * The file is an ordinary SQLite database, whose pages each end with a checksum.
 */
#ifndef BUDGETTOP_JOURNAL_INDEX_PAGES_H
#define BUDGETTOP_JOURNAL_INDEX_PAGES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

struct pages;

/* The file that pages come from. Its owner may open it anew between calls. */
struct page_file {
    int descriptor;
    uint64_t generation; /* another after each save; 0 if there is no whole file */
};

/* Reads the generation, after waiting a moment for a save that is under way. */
struct page_file page_file_of(int descriptor);

/*
 * Borrows `file`; NULL gives an empty database. Reading a page fails if it is damaged, or if the
 * file has been saved again by another.
 */
struct pages *pages_open(const struct page_file *file) NEVER_NULL;
void pages_close(struct pages *pages);

/* For sqlite3_open_v2. */
const char *pages_file_system(const struct pages *pages);

/*
 * Writes the changed pages to `file`, which is the one that they came from, if any, and is from
 * then on. The caller keeps other writers out. On false the pages stay in memory. A full disk
 * leaves the file as it was, and a save that is cut short leaves it with no generation.
 */
bool pages_save(struct pages *pages, struct page_file *file);

#endif
