#include "source/removed.h"

#include "base/clock.h"

/* Any history lists them, so ask for the present hour's, which is empty. */
enum status removed_holders_restore(struct source *source, const struct snapshot *snapshot,
                                    bool wants_users, const struct snapshot **restored,
                                    struct error *error)
{
    const int64_t now = snapshot->cluster.taken_at;
    const struct history_request request = {now, now + HOUR_SECONDS, NULL, wants_users};
    struct usage_history history = {0};
    const enum status status = source_history(source, &request, &history, error);
    *restored = usage_history_restore_removed(&history, snapshot);
    usage_history_free(&history);
    return status;
}
