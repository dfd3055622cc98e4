/*
 * Each holder's postings, for statements. The journal is cut into eras of some 24 days, and a row
 * has one holder's steps in one era, with its book before them. Private to this folder.
 */
#ifndef BUDGETTOP_SRC_JOURNAL_INDEX_PASTS_H
#define BUDGETTOP_SRC_JOURNAL_INDEX_PASTS_H

#include "journal/index/tables.h"

/* Collects one cluster's steps, and stores them when the era ends. Zeroed but for the first two. */
struct past_writer {
    struct index *index;
    const char *cluster;
    int64_t era;
    int64_t earliest; /* of the steps that wait */
    struct waiting_steps *rows;
    size_t count;
    struct name_index by_holder;
};

extern const struct schema schema_stored_step;

/* `ledger` is as before the posting. */
void past_writer_add(struct past_writer *writer, const struct ledger *ledger,
                     const struct journal_entry *entry, enum job_business business,
                     const struct posting *posting);
/* Stores what waits, and frees it. The writer may go on afterwards. */
void past_writer_flush(struct past_writer *writer);

#endif
