/* The history that recordings keep for forecasts and for the Burn-down pane. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "fuzz.h"
#include "query/burndown.h"
#include "query/recent_use.h"

#define NOW 1798200000

static struct snapshot *one_budget(void)
{
    static const struct counter counter = {"billing", 100000, 60000, 0};
    struct snapshot *snapshot = snapshot_new();
    snapshot->cluster.taken_at = NOW;
    snapshot->policy.is_known = snapshot->policy.is_multifactor = true;
    snapshot->policy.enforces_limits = true;
    struct holder *holder = snapshot_add_holder(snapshot, HOLDER_ACCOUNT);
    holder->key.account = "chem";
    holder->counters = (struct counter_list){&counter, 1};
    snapshot_finish(snapshot);
    return snapshot;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = memory_require(strndup((const char *)data, size));
    struct snapshot *snapshot = one_budget();
    struct config *config = config_new();
    struct priced_snapshot *priced = priced_snapshot_new(snapshot, config);
    const struct balance balance = balance_of(priced, snapshot_find_holder(snapshot, "chem"), NULL);

    struct query_answer recent;
    struct error error;
    (void)query_parse(&query_recent_use, text, &recent, &error);
    const struct forecast forecast =
        forecast_of(priced, &balance, &((struct recent_use *)recent.value)->burns);
    if (forecast.outcome == FORECAST_RUNS_OUT && forecast.runs_out_at < NOW)
        abort();
    (void)forecast_verdict_text(&forecast, &balance.rate);

    struct query_answer past;
    (void)query_parse(&query_burndown, text, &past, &error);
    const struct burndown_answer *answer = past.value;
    struct burndown burndown = {0};
    if (answer->use.starts > NOW - (BURNDOWN_MAX_DAYS * DAY_SECONDS))
        burndown = burndown_of(snapshot, &balance, &forecast, answer->use);

    burndown_free(&burndown);
    query_answer_free(&query_burndown, &past);
    query_answer_free(&query_recent_use, &recent);
    priced_snapshot_free(priced);
    config_free(config);
    snapshot_release(snapshot);
    free(text);
    return 0;
}
