/* The history that recordings keep for forecasts and for the Burn-down pane. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "fuzz.h"
#include "query/recent_use.h"
#include "query/burndown.h"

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

    struct burn_index burns = burn_answer_parse(text);
    const struct forecast forecast = forecast_of(priced, &balance, &burns);
    if (forecast.outcome == FORECAST_RUNS_OUT && forecast.runs_out_at < NOW)
        abort();
    (void)forecast_verdict_text(&forecast, &balance.rate);

    struct burndown_answer answer = {0};
    burndown_answer_parse(&answer, text);
    struct burndown burndown = {0};
    if (answer.use.starts > NOW - (BURNDOWN_MAX_DAYS * DAY_SECONDS))
        burndown = burndown_of(snapshot, &balance, &forecast, answer.use);

    burndown_free(&burndown);
    burndown_answer_free(&answer);
    burn_index_free(&burns);
    priced_snapshot_free(priced);
    config_free(config);
    snapshot_release(snapshot);
    free(text);
    return 0;
}
