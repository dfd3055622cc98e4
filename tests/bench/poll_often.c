/*
 * Polls the cluster of SLURM_CONF without a pause, as the console's feed. It reads numbers of polls
 * from standard input, and answers each, once they are done, with its longest step in ms.
 */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "source/feed.h"

#define REST_MS 4000

static int64_t poll_once(struct feed *feed)
{
    int64_t longest_ms = 0;
    feed_refresh(feed);
    for (bool has_changed = false; !has_changed;) {
        (void)poll(&(struct pollfd){feed_descriptor(feed), POLLIN, 0}, 1, feed_timeout_ms(feed));
        int64_t began_ms = clock_monotonic_ms();
        has_changed = feed_advance(feed);
        int64_t took_ms = clock_monotonic_ms() - began_ms;
        longest_ms = took_ms > longest_ms ? took_ms : longest_ms;
    }
    return longest_ms;
}

/* A refresh can end in a sweep, whose memory the worker keeps until all of it has been read. */
static void let_worker_rest(struct feed *feed)
{
    while (poll(&(struct pollfd){feed_descriptor(feed), POLLIN, 0}, 1, REST_MS) > 0)
        feed_advance(feed);
}

int main(void)
{
    struct source_settings settings = {SOURCE_LIBSLURM, "", "", "", "", "", .timeout_seconds = 60};
    struct source *source;
    struct error error;
    if (source_open(&settings, &source, &error) != STATUS_OK)
        return EXIT_FAILURE;
    struct feed *feed = feed_open(source, 1000);
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        int64_t longest_ms = 0;
        for (long left = strtol(line, NULL, 10); left > 0; left--) {
            int64_t took_ms = poll_once(feed);
            longest_ms = took_ms > longest_ms ? took_ms : longest_ms;
        }
        let_worker_rest(feed);
        const struct feed_state *state = feed_state(feed);
        puts(state->is_stale ? state->problem.message : text_grouped((uint64_t)longest_ms).text);
        (void)fflush(stdout);
    }
    feed_close(feed);
    source_close(source);
    return EXIT_SUCCESS;
}
