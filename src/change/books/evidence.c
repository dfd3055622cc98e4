#include "change/books/evidence.h"

#include <stdlib.h>

#include "base/counts.h"
#include "base/zone.h"
#include "money/books/calendar.h"
#include "source/shared_qos.h"

static void read_late_usage(struct source *source, const struct priced_snapshot *priced,
                            int64_t now, struct books_evidence *evidence)
{
    const struct snapshot *snapshot = priced->snapshot;
    const struct zone_scope zone = zone_enter(priced->config->timezone);
    struct draft rehearsal = draft_begin(snapshot, priced->config);
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        if (book_is_open(holder_book(&snapshot->holders[i])))
            calendar_catch_up(&rehearsal, &snapshot->holders[i], (struct usage_split){0});
    }
    evidence->late = late_usage_new(&rehearsal);
    draft_free(&rehearsal);
    zone_leave(zone);

    const struct job_run_request request = {.starts = late_usage_since(evidence->late),
                                            .ends = now};
    struct error unread;
    if (request.starts && request.starts < now &&
        source_job_runs(source, &request, late_usage_add_run, evidence->late, &unread) !=
            STATUS_OK) {
        late_usage_free(evidence->late);
        evidence->late = NULL;
    }
}

static void read_transactions(struct source *source, const struct snapshot *snapshot,
                              struct books_evidence *evidence)
{
    int64_t since = INT64_MAX;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        const struct book *book = holder_book(holder);
        if (book_is_open(book) &&
            holder_counter(holder, book->tres).limit_minutes != book->limit_minutes)
            since = signed_smaller(since, book->read_at);
    }
    struct error unread;
    if (since != INT64_MAX &&
        source_transactions(source, since, &evidence->transactions, &unread) != STATUS_OK)
        transaction_log_free(&evidence->transactions);
}

enum status books_evidence_read(struct source *source, const struct priced_snapshot *priced,
                                int64_t now, struct books_evidence *evidence, struct error *error)
{
    read_late_usage(source, priced, now, evidence);
    read_transactions(source, priced->snapshot, evidence);
    return shared_qos_survey(source, NULL, &evidence->shared_qos, error);
}

void books_evidence_free(struct books_evidence *evidence)
{
    late_usage_free(evidence->late);
    transaction_log_free(&evidence->transactions);
    buffer_free(&evidence->shared_qos);
    *evidence = (struct books_evidence){0};
}

static const struct transaction *last_change_of(const struct books_evidence *evidence,
                                                const char *holder)
{
    for (size_t i = evidence->transactions.count; i-- > 0;) {
        if (text_equal(evidence->transactions.entries[i].holder, holder))
            return &evidence->transactions.entries[i];
    }
    return NULL;
}

const char *books_evidence_actor(const struct books_evidence *evidence, const struct holder *holder)
{
    const struct transaction *last = last_change_of(evidence, holder->name);
    return last ? last->actor : "";
}

bool books_evidence_confirms_limit(const struct books_evidence *evidence, const struct book *book)
{
    const struct transaction *last = last_change_of(evidence, book->holder);
    uint64_t minutes = UNLIMITED;
    for (size_t i = 0; last && i < last->limits.count; i++) {
        if (text_equal(last->limits.items[i].tres, book->tres))
            minutes = last->limits.items[i].count;
    }
    return last && minutes == book->limit_minutes;
}

bool books_evidence_is_shared(const struct books_evidence *evidence, const struct holder *holder)
{
    return shared_qos_sharing(buffer_text(&evidence->shared_qos), holder) == QOS_SHARED;
}

enum status books_evidence_check_sharing(const struct books_evidence *evidence,
                                         const struct holder *holder, struct error *error)
{
    return shared_qos_check_known(buffer_text(&evidence->shared_qos), holder, error);
}

bool books_evidence_has_other_clusters(const struct books_evidence *evidence)
{
    char *clusters = shared_qos_line(buffer_text(&evidence->shared_qos), SURVEY_CLUSTERS);
    const bool has_any = *clusters;
    free(clusters);
    return has_any;
}
