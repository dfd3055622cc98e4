#include "money/books/past.h"

#include "base/counts.h"

static bool belongs_to_time_before(const struct posting *posting)
{
    const enum posting_kind kind = posting->kind;
    return kind == POSTING_READING ||
           (posting->is_due &&
            (kind == POSTING_END || kind == POSTING_LAPSE || kind == POSTING_CORRECTION));
}

struct book_step book_step_of(const struct posting *posting, const struct book *book,
                              const struct book *root)
{
    const int64_t closed_until = root ? root->closed_until : 0;
    struct book_step step = {.posting = *posting};
    step.since = step.moment =
        signed_larger(posting->time - belongs_to_time_before(posting), closed_until);
    if (posting->kind != POSTING_READING || !book)
        return step;

    /* A day's first sync reads every counter that has moved. */
    const int64_t unmoved_until = signed_larger(book->read_at, root ? root->synced_at : 0);
    step.since = signed_smaller(signed_larger(unmoved_until, closed_until), step.moment);
    return step;
}
