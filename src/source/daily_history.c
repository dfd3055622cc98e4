/*
 * slurmdbd answers in days if both ends of a range are its own midnights, and otherwise in hours.
 * An answer in hours therefore means that it is in another time zone. To find which, we take one
 * known hourly sample and ask for the 24-hour ranges that contain it, until one comes back as a
 * day.
 */
#include "source/daily_history.h"

#include "base/clock.h"
#include "source/convert.h"

static enum status read_window(struct source *source, const struct burn_window *window,
                               struct usage_history *history, struct error *error)
{
    const struct history_request request = {window->starts, window->ends, NULL, window->has_users};
    usage_history_free(history);
    return source_history(source, &request, history, error);
}

static bool is_in_viewers_days(const struct burn_window *window,
                               const struct usage_history *history)
{
    size_t matched = 0;
    for (int day = 0; day < burn_window_days(window); day++) {
        const int64_t midnight = date_midnight(window->starts, day);
        for (size_t i = 0; i < history->count; i++)
            matched += history->samples[i].starts == midnight;
    }
    return matched == history->count;
}

/* The latest sample over a day old, preferring a small account (cheap to query); or NULL. */
static const struct usage_sample *choose_known_sample(const struct snapshot *snapshot,
                                                      const struct usage_history *history)
{
    const struct usage_sample *best = NULL;
    int32_t best_size = 0;
    for (size_t i = 0; i < history->count; i++) {
        const struct usage_sample *sample = &history->samples[i];
        const struct holder *holder = snapshot_find_holder(snapshot, sample->holder);
        if (!holder || holder->key.kind != HOLDER_ACCOUNT ||
            sample->starts > snapshot->cluster.taken_at - DAY_SECONDS)
            continue;
        const int32_t size = holder->subtree_end - snapshot_position(snapshot, holder);
        if (!best || sample->starts > best->starts ||
            (sample->starts == best->starts && size < best_size)) {
            best = sample;
            best_size = size;
        }
    }
    return best;
}

static bool has_sample_at(const struct usage_history *history, int64_t starts)
{
    for (size_t i = 0; i < history->count; i++)
        if (history->samples[i].starts == starts)
            return true;
    return false;
}

/*
 * If an answer lacks the known sample's hour, slurmdbd summed it into a day, so the range began at
 * its midnight. The first query is for that hour alone: if the zones differ by under an hour, the
 * known sample is itself a day.
 */
static enum status find_midnight(struct source *source, const struct usage_sample *known,
                                 int64_t *midnight, struct error *error)
{
    for (int64_t back = 0; back < DAY_SECONDS; back += HOUR_SECONDS) {
        *midnight = known->starts - back;
        const struct history_request request = {
            *midnight, *midnight + (back ? DAY_SECONDS : HOUR_SECONDS), known->holder, false};
        struct usage_history answer = {0};
        const enum status status = source_history(source, &request, &answer, error);
        const bool has_hour = has_sample_at(&answer, known->starts);
        usage_history_free(&answer);
        if (status != STATUS_OK || !has_hour)
            return status;
    }
    *midnight = known->starts;
    return STATUS_OK;
}

/* The answer is still in hours if daylight saving time began or ended within the window. */
static void sum_into_days(const struct burn_window *window, struct usage_history *history)
{
    struct usage_sample *samples = history->samples;
    for (size_t i = 0; i < history->count; i++)
        samples[i].starts -= (samples[i].starts - window->starts) % DAY_SECONDS;
    samples_merge(history, 0);
}

enum status daily_history_read(struct source *source, const struct snapshot *snapshot,
                               struct burn_window *window, struct usage_history *history,
                               struct error *error)
{
    enum status status = read_window(source, window, history, error);
    if (status != STATUS_OK || is_in_viewers_days(window, history))
        return status;
    const struct usage_sample *known = choose_known_sample(snapshot, history);
    if (known) {
        const int64_t now = snapshot->cluster.taken_at;
        const int days = burn_window_days(window);
        int64_t midnight = 0;
        status = find_midnight(source, known, &midnight, error);
        if (status != STATUS_OK)
            return status;
        window->ends = now - ((now - midnight) % DAY_SECONDS);
        window->starts = window->ends - (days * DAY_SECONDS);
        status = read_window(source, window, history, error);
    }
    if (status == STATUS_OK && history->count)
        sum_into_days(window, history);
    return status;
}
