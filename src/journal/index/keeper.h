/*
 * Keeps an index in step with a journal. It starts from the index's file, and builds one in memory
 * if that is missing, damaged or of another journal. No file stays open between calls.
 */
#ifndef BUDGETTOP_JOURNAL_INDEX_KEEPER_H
#define BUDGETTOP_JOURNAL_INDEX_KEEPER_H

#include "journal/index/index.h"

struct keeper;

/* NULL is a journal in memory, whose index has no file either. */
struct keeper *keeper_new(const char *journal_path, bool opens_reasons) NEVER_NULL;
void keeper_free(struct keeper *keeper);

/* For a journal in memory: the snapshot's books are those before the first entry. */
void keeper_start_from(struct keeper *keeper, const struct snapshot *snapshot);
/* Notes whether Slurm lets everyone see usage, if the snapshot knows. */
void keeper_note_policy(struct keeper *keeper, const struct snapshot *snapshot);
/* Says that the journal's lock has been taken, or given up. Under it the journal only grows. */
void keeper_note_lock(struct keeper *keeper, bool is_locked);

enum index_topic {
    TOPIC_ENTRIES,
    TOPIC_BOOKS, /* needs no journal that can be read, and builds no index if there are none */
};

/* `answer` may be called again with another index, and must then start over. */
struct index_question {
    enum index_topic topic;
    void (*answer)(struct index *index, const struct journal_bytes *bytes, void *context);
    void *context;
};

/*
 * Measures `bytes`, and has the question answered from an index that is up to date; one about books
 * is left unanswered if there are none. Fails if the journal cannot be read or, for books, if some
 * exist that this user can read nowhere.
 */
enum status keeper_ask(struct keeper *keeper, struct journal_bytes *bytes,
                       struct index_question question, struct error *error);
/* As of the last question: whether the index's file has books that the journal lacks. */
bool keeper_is_journal_cut(const struct keeper *keeper);
const char *keeper_index_path(const struct keeper *keeper);

/* Whether a question has left the index in memory ahead of its file. */
bool keeper_has_unsaved_work(const struct keeper *keeper);
/* Under the journal's lock: updates the file as far as it can, unless the journal is cut. */
void keeper_save(struct keeper *keeper, struct journal_bytes *bytes);
/* Makes the next question build an index from the journal alone. */
void keeper_start_afresh(struct keeper *keeper, const char *journal_path);

#endif
