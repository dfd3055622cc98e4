/* live_usage HOLDER...: prints "HOLDER NOW COUNTED ESTIMATE", in billing-minutes. */
#include <inttypes.h>
#include <stdio.h>

#include "money/live_usage.h"
#include "source/source.h"

static void print_holders(const struct snapshot *snapshot, char *const *names)
{
    struct config *config = config_new();
    struct priced_snapshot *priced = priced_snapshot_new(snapshot, config);
    struct live_index *live = live_index_new(snapshot);
    for (; *names; names++) {
        const struct holder *holder = snapshot_find_holder(snapshot, *names);
        if (!holder)
            continue;
        const struct balance balance = balance_of(priced, holder, "billing");
        const struct ratio estimate = live_used_minutes(live, &balance);
        printf("%s %" PRId64 " %" PRIu64 " %s\n", *names, snapshot->cluster.taken_at,
               balance.used_minutes,
               ratio_is_valid(estimate) ? ratio_text(estimate, 0).text : "none");
    }
    live_index_free(live);
    priced_snapshot_free(priced);
    config_free(config);
}

int main(int argc, char **argv)
{
    const struct source_settings settings = {SOURCE_LIBSLURM,      "", "", "", "", "",
                                             .timeout_seconds = 60};
    const struct read_request request = {.parts = PART_ALL};
    struct source *source = NULL;
    struct snapshot *snapshot = NULL;
    struct error error;
    enum status status = source_open(&settings, &source, &error);
    if (status == STATUS_OK)
        status = source_read(source, &request, &snapshot, &error);
    if (status != STATUS_OK)
        fprintf(stderr, "%s\n", error.message);
    else if (argc > 1)
        print_holders(snapshot, argv + 1);
    snapshot_release(snapshot);
    source_close(source);
    return (int)status;
}
