#include "simulated.h"

#include <inttypes.h>
#include <stdlib.h>

#include "../check.h"
#include "base/text.h"

struct source *simulated_demo(int seed, int64_t time)
{
    struct source *source = NULL;
    struct error error;

    setenv("BUDGETTOP_DEMO", text_short("seed=%d,time=%" PRId64 ",speed=0", seed, time).text, 1);
    assert_int_equal(sandbox_open_demo(&source, &error), STATUS_OK);
    return source;
}

struct snapshot *simulated_read(struct source *source)
{
    struct snapshot *snapshot = NULL;
    struct error error;

    assert_int_equal(
        source_read(source, &(struct read_request){.parts = PART_ALL}, &snapshot, &error),
        STATUS_OK);
    return snapshot;
}

struct counter simulated_counter(struct source *source, const char *holder, const char *tres)
{
    struct snapshot *snapshot = simulated_read(source);
    const struct holder *found = snapshot_find_holder(snapshot, holder);

    assert_non_null(found);

    struct counter counter = holder_counter(found, tres);

    counter.tres = tres;
    snapshot_release(snapshot);
    return counter;
}

void simulated_set_limit(struct source *source, const char *holder, const char *tres,
                         uint64_t minutes)
{
    struct snapshot *snapshot = simulated_read(source);
    const struct holder *found = snapshot_find_holder(snapshot, holder);
    struct write_item item = {
        .holder = found->key,
        .tres = tres,
        .old_minutes = holder_counter(found, tres).limit_minutes,
        .new_minutes = minutes,
    };
    struct write_request request = {.cluster = snapshot->cluster.name, .items = &item, .count = 1};
    struct error error;

    assert_int_equal(source_write(source, &request, &error), STATUS_OK);
    snapshot_release(snapshot);
}
