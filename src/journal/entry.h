/* The journal's entries, and their stored form. */
#ifndef BUDGETTOP_JOURNAL_ENTRY_H
#define BUDGETTOP_JOURNAL_ENTRY_H

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stdint.h>

#include "journal/change.h"
#include "money/books/posting.h"

/* An entry that needs nothing of the books is written in the first format. */
#define ENTRY_FIRST_FORMAT 1
#define ENTRY_BOOKS_FORMAT 2
/* Of one line. */
#define ENTRY_MAX_BYTES ((size_t)32 << 20)
/* Of a coordinator's own journal, so that no number of the site's is mistaken for one of theirs. */
#define ENTRY_FIRST_OWN_NUMBER 1000001

enum outcome {
    OUTCOME_UNKNOWN, /* under way, or interrupted and not resolved yet */
    OUTCOME_APPLIED,
    OUTCOME_FAILED,
    OUTCOME_PARTIAL,
    OUTCOME_UNDETERMINED, /* interrupted, and Slurm no longer shows whether it was applied */
};

/* A counter as it stood before a reset. */
struct saved_counter {
    const char *holder;
    const char *tres;
    uint64_t used_seconds;
};

/* One plan that reached Slurm. Texts are never NULL. */
struct journal_entry {
    uint64_t number; /* from 1 */
    bool is_own;     /* in a coordinator's own journal */
    int64_t time;
    const char *cluster;
    const char *user;
    const char *sudo_user; /* who ran sudo; else "" */
    const char *host;
    enum change_action action;
    const char *reason;
    const char *key;     /* --id */
    const char *command; /* with a key: what was asked for, as typed */
    uint64_t undoes;     /* an earlier entry, or 0 */
    const char *jobs;    /* named as killed or at risk, with commas */
    const struct change *changes;
    size_t change_count;
    const struct saved_counter *counters;
    size_t counter_count;
    struct posting_list postings; /* an entry may have these and no change */

    enum outcome outcome;
    const enum outcome *parts; /* of each change, if it is known for a partial outcome; or NULL */
    int64_t outcome_time;
    bool is_resolved_later; /* the outcome was found later, by asking Slurm */
    const char *message;    /* why it was not applied */
};

/* Oldest first, of every cluster that shares the journal. A zeroed list is empty. */
struct journal_entries {
    struct journal_entry *items;
    size_t count;
    uint64_t last_number; /* the highest entry number, ignoring absurdly large ones */
    uint64_t free_number; /* in a selection: the first after that which the journal lacks */
    bool is_out_of_order; /* by number */
    size_t damaged_lines; /* skipped */
    size_t newer_lines;   /* in a later format; skipped */
    struct arena arena;
};

/* Adds the entries in `length` bytes of a journal. No content makes it fail. */
void entries_parse(struct journal_entries *entries, const char *bytes, size_t length);
/* The same for one line that is parsed already; NULL counts as damaged. */
void entries_add_record(struct journal_entries *entries, const cJSON *record);
/* The entry whose outcome the line gives; 0 if it is anything else, or NULL. */
uint64_t entry_number_of_outcome(const cJSON *record);
/* Whether such a line says that the postings of its entry count. */
bool entry_outcome_has_postings(const cJSON *record);
void entries_free(struct journal_entries *entries);

/* A number that no entry has. */
uint64_t entries_next_number(const struct journal_entries *entries);

/* Each gives NULL if there is none. */
const struct journal_entry *entries_find(const struct journal_entries *entries, uint64_t number);
/* The newest entry with this --id that did not fail. */
const struct journal_entry *entries_find_key(const struct journal_entries *entries,
                                             const char *cluster, const char *key);

/* By position, the number of the undo that cancels each entry, or 0. The caller frees it. */
uint64_t *entries_undone_by(const struct journal_entries *entries) NEVER_NULL;

/* Who ran sudo, or else the user. */
const char *entry_author(const struct journal_entry *entry);
/* The outcome of the change at this position: the entry's own, unless its parts are known. */
enum outcome entry_change_outcome(const struct journal_entry *entry, size_t position);

/* Whether it only notes what Slurm has: a reading, an opening, a factor, a month's usage, or that
 * sync has run. */
bool entry_posting_is_reading(const struct posting *posting);
/* Whether it has no change, and no other posting. */
bool entry_has_only_readings(const struct journal_entry *entry);
/* For a copy that others than the journal's readers may see. */
struct posting entry_posting_without_address(struct posting posting);
/* What a log shows of it: no host, --id, counter, reading or address. Postings are in `arena`. */
struct journal_entry entry_for_log(struct journal_entry entry, struct arena *arena);

/*
 * Visits the postings that count: none while the outcome is unknown, and none of a holder whose
 * change failed, unless that was of a job. An undetermined one counts, so that nothing is ever paid
 * twice.
 */
void entry_each_posting_in_force(const struct journal_entry *entry,
                                 void (*visit)(void *context, const struct posting *posting),
                                 void *context);

/* Each adds one line, with its line break. */
void entry_format_intent(const struct journal_entry *entry, struct buffer *line);
void entry_format_outcome(const struct journal_entry *entry, struct buffer *line);
/* Adds the intent and, if it has one, the outcome. */
void entry_format(const struct journal_entry *entry, struct buffer *lines);

/* "unknown", "applied", "failed", "partial", "undetermined". */
const char *outcome_word(enum outcome outcome);

#endif
