/* Prometheus' text format. A figure that is hidden, unknown or unlimited has no sample. */
#include "base/file.h"
#include "cli/commands/budget_list.h"
#include "cli/each_cluster.h"
#include "money/forecast.h"

enum family {
    LIMIT,
    USED,
    USED_RATIO,
    SPENT_RATIO,
    BUDGET,
    SPENT,
    LEFT,
    BLOCKED,
    RESTRICTED,
    ENDED,
    UNSEEN,
    RUNS_OUT,
    USAGE_COUNTED,
    LAST_SUCCESS,
    UP,
    FAMILY_COUNT
};

/* All are gauges, since usage decays and is reset. */
static const struct {
    const char *name;
    const char *help;
} families[FAMILY_COUNT] = {
    [LIMIT] = {"limit_tres_seconds", "GrpTRESMins, in seconds of the TRES."},
    [USED] = {"used_tres_seconds", "GrpTRESRaw, in seconds of the TRES."},
    [USED_RATIO] = {"used_ratio", "The share of the limit that is used."},
    [SPENT_RATIO] = {"spent_ratio",
                     "The share of the budget that is spent; none once its grants have ended."},
    [BUDGET] = {"budget_money", "The budget that the limit stands for, with its reserve."},
    [SPENT] = {"spent_money", "What the usage has cost."},
    [LEFT] = {"left_money", "What can still be spent; negative when overspent."},
    [BLOCKED] = {"blocked", "1 if budgets let no job of this account, user or QOS start."},
    [RESTRICTED] = {"restricted", "1 if budgets stop some of its jobs, and others start."},
    [ENDED] = {"ended", "1 if its configured period is over, and its jobs still start."},
    [UNSEEN] = {"unseen", "1 if the limit or the usage is hidden or unknown."},
    [RUNS_OUT] = {"runs_out_timestamp_seconds", "When the budget is forecast to run out."},
    [USAGE_COUNTED] = {"usage_counted", "1 if Slurm counts usage against limits."},
    [LAST_SUCCESS] = {"last_success_timestamp_seconds", "When these figures were read from Slurm."},
    [UP] = {"cluster_up", "With several clusters: 1 if this one was read, and 0 if that failed."},
};

enum {
    RATIO_DECIMALS = 6
};

struct metrics {
    const struct priced_snapshot *priced;
    const struct burn_index *burns; /* NULL: no forecast */
    struct buffer samples[FAMILY_COUNT];
    struct buffer labels;
    bool has_failure; /* of one cluster among several */
};

static void add_label(struct buffer *labels, const char *name, const char *value)
{
    struct buffer safe = {0};
    text_add_safe_utf8(&safe, value);
    buffer_separate(labels, ",");
    buffer_format(labels, "%s=\"", name);
    for (const char *byte = buffer_text(&safe); *byte; byte++) {
        if (*byte == '"' || *byte == '\\')
            buffer_add_char(labels, '\\');
        buffer_add_char(labels, *byte);
    }
    buffer_add_char(labels, '"');
    buffer_free(&safe);
}

static void add_sample(struct metrics *metrics, enum family family, struct ratio value,
                       int decimals)
{
    if (ratio_is_valid(value))
        buffer_format(&metrics->samples[family], "budgettop_%s{%s} %s\n", families[family].name,
                      buffer_text(&metrics->labels), ratio_text(value, decimals).text);
}

static void add_share(struct metrics *metrics, enum family family, struct ratio percent)
{
    add_sample(metrics, family,
               ratio_round(ratio_divide(percent, ratio_whole(100)), RATIO_DECIMALS, ROUND_DOWN),
               RATIO_DECIMALS);
}

static void add_balance(void *context, const struct balance *balance)
{
    struct metrics *metrics = context;
    buffer_truncate(&metrics->labels, 0);
    add_label(&metrics->labels, "cluster", metrics->priced->snapshot->cluster.name);
    add_label(&metrics->labels, "holder", balance->holder->name);
    add_label(&metrics->labels, "tres", balance->rate.tres);

    const bool is_blocked = balance->budget_state >= BUDGET_BLOCKED;
    const bool is_unseen =
        balance->usage != KNOWLEDGE_KNOWN || balance->holder->limits != KNOWLEDGE_KNOWN;
    if (balance->limit_state == LIMIT_SET)
        add_sample(metrics, LIMIT, ratio_whole((wide_int)balance->limit_minutes * 60), 0);
    if (balance->usage == KNOWLEDGE_KNOWN)
        add_sample(metrics, USED, ratio_whole((wide_int)balance->used_minutes * 60), 0);
    add_share(metrics, USED_RATIO, balance_used_percent(balance));
    if (!balance_grants_have_ended(balance))
        add_share(metrics, SPENT_RATIO, balance_percent(balance));
    const bool is_restricted = !is_blocked && balance->blockage.jobs != STOPS_NONE;
    const bool sees_all =
        !is_unseen && !nearest_unseen_holder(metrics->priced->snapshot, balance->holder);
    if (is_blocked || sees_all)
        add_sample(metrics, BLOCKED, ratio_whole(is_blocked), 0);
    if (is_restricted || sees_all)
        add_sample(metrics, RESTRICTED, ratio_whole(is_restricted), 0);
    if (balance->budget_state == BUDGET_ENDED)
        add_sample(metrics, ENDED, ratio_whole(1), 0);
    add_sample(metrics, UNSEEN, ratio_whole(is_unseen), 0);
    if (metrics->burns) {
        const struct forecast forecast = forecast_of(metrics->priced, balance, metrics->burns);
        add_sample(metrics, RUNS_OUT,
                   forecast.runs_out_at ? ratio_whole(forecast.runs_out_at) : RATIO_NONE, 0);
    }
    if (!rate_has_price(&balance->rate))
        return;
    const struct currency *currency = balance->rate.currency;
    add_label(&metrics->labels, "currency", currency->code);
    add_sample(metrics, BUDGET, balance_budget(balance), currency->decimals);
    add_sample(metrics, SPENT, balance_spent(balance), currency->decimals);
    add_sample(metrics, LEFT, balance_left(balance), currency->decimals);
}

static void add_cluster_sample(struct metrics *metrics, const char *cluster, enum family family,
                               int64_t value)
{
    buffer_truncate(&metrics->labels, 0);
    add_label(&metrics->labels, "cluster", cluster);
    add_sample(metrics, family, ratio_whole(value), 0);
}

static enum status add_cluster(struct session *session, void *context, struct error *error)
{
    struct metrics *metrics = context;
    const bool forecasts = session_has(session, "forecast");
    const struct read_request request = {.parts = VERDICT_PARTS |
                                                  (forecasts ? PART_JOBS | PART_VIEWER : 0)};
    struct budget_list list;
    const enum status status = budget_list_read(session, request, &list, error);
    if (status != STATUS_OK)
        return status;
    list.has_qos_budgets = true;

    /* The controller's figures are printed even while the database is down. */
    struct burn_index burns = {0};
    const bool has_burns =
        forecasts && budget_list_read_burns(session, &list, &burns, error) == STATUS_OK;
    if (forecasts && !has_burns)
        session_warn("no forecast: %s", error->message);
    metrics->priced = list.priced;
    metrics->burns = has_burns ? &burns : NULL;
    budget_list_each_balance(&list, add_balance, metrics);
    metrics->burns = NULL;
    burn_index_free(&burns);

    const struct cluster_facts *cluster = &list.priced->snapshot->cluster;
    const enum enforcement enforcement = policy_enforcement(&list.priced->snapshot->policy);
    if (enforcement != ENFORCEMENT_UNKNOWN)
        add_cluster_sample(metrics, cluster->name, USAGE_COUNTED,
                           enforcement != ENFORCEMENT_NOT_COUNTED);
    add_cluster_sample(metrics, cluster->name, LAST_SUCCESS, cluster->taken_at);
    if (session->is_among_several)
        add_cluster_sample(metrics, cluster->name, UP, 1);
    return STATUS_OK;
}

static void note_failure(void *context, const char *cluster, const struct error *error)
{
    struct metrics *metrics = context;
    metrics->has_failure = true;
    add_cluster_sample(metrics, cluster, UP, 0);
    session_warn("%s", error->message);
}

static enum status print_metrics(const struct session *session, const struct metrics *metrics,
                                 struct error *error)
{
    struct buffer text = {0};
    for (size_t family = 0; family < FAMILY_COUNT; family++) {
        const char *name = families[family].name;
        if (metrics->samples[family].length)
            buffer_format(&text, "# HELP budgettop_%s %s\n# TYPE budgettop_%s gauge\n", name,
                          families[family].help, name);
        buffer_add_text(&text, buffer_text(&metrics->samples[family]));
    }
    const char *path = session_value(session, "output");
    enum status status = STATUS_OK;
    if (path)
        status = file_replace(path, buffer_text(&text), text.length, error);
    else
        fputs(buffer_text(&text), stdout);
    buffer_free(&text);
    return status;
}

static enum status run_metrics(struct session *session, struct error *error)
{
    struct metrics metrics = {0};
    enum status status = each_cluster_run(
        session, &(struct cluster_work){add_cluster, note_failure, &metrics}, error);
    if (status == STATUS_OK)
        status = print_metrics(session, &metrics, error);
    if (metrics.has_failure)
        session->exit_status = STATUS_FAILED;
    for (size_t family = 0; family < FAMILY_COUNT; family++)
        buffer_free(&metrics.samples[family]);
    buffer_free(&metrics.labels);
    return status;
}

static const struct flag flags[] = {
    {"output", 'o', "FILE",
     "replace this file in one step, for node_exporter's textfile collector"},
    {"forecast", 0, NULL, "add run-out dates, which costs a query of the database"},
    {"all", 'a', NULL, "include users"},
    SUBTREE_FLAG,
    {0},
};

const struct command command_metrics = {
    .name = "metrics",
    .summary = "print budgets as Prometheus metrics",
    .groups = FLAGS_SELECT,
    .flags = flags,
    .run = run_metrics,
};
