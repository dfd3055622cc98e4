/* What plans of the books need to know from the database, beyond a snapshot. */
#ifndef BUDGETTOP_CHANGE_BOOKS_EVIDENCE_H
#define BUDGETTOP_CHANGE_BOOKS_EVIDENCE_H

#include "money/books/late_usage.h"
#include "money/priced_snapshot.h"
#include "source/source.h"

/* Zeroed, it knows nothing, which plans accept. Its owner calls books_evidence_free. */
struct books_evidence {
    struct late_usage *late;             /* for the dates that sync has missed; or NULL */
    struct transaction_log transactions; /* who edited the limits that differ from the books' */
    struct buffer shared_qos;            /* a survey, as source/shared_qos.h has it */
};

/*
 * Fills zeroed evidence, asking only for what this snapshot's books call for. No job is later than
 * `now`. It fails only if the shared QOS cannot be found out.
 */
enum status books_evidence_read(struct source *source, const struct priced_snapshot *priced,
                                int64_t now, struct books_evidence *evidence, struct error *error);
void books_evidence_free(struct books_evidence *evidence);

/* Who last changed the holder's limits; "" if that is not known. */
const char *books_evidence_actor(const struct books_evidence *evidence,
                                 const struct holder *holder);

/*
 * Whether the database has the book's limit, so that a controller with another has yet to hear of
 * it. slurmdbd tells the controllers one by one, and waits for any that hangs.
 */
bool books_evidence_confirms_limit(const struct books_evidence *evidence, const struct book *book);

bool books_evidence_is_shared(const struct books_evidence *evidence, const struct holder *holder);
/* Fails for a QOS that a cluster which cannot be read may share. */
enum status books_evidence_check_sharing(const struct books_evidence *evidence,
                                         const struct holder *holder, struct error *error);
bool books_evidence_has_other_clusters(const struct books_evidence *evidence);

#endif
