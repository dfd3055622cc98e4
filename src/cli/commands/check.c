/* A monitoring plugin: one line, performance data, and the plugins' own exit statuses. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "cli/commands/budget_list.h"
#include "cli/each_cluster.h"
#include "money/forecast.h"

/* In rising order of severity, which is not the order of their exit statuses. */
enum level {
    LEVEL_OK,
    LEVEL_UNKNOWN,
    LEVEL_WARNING,
    LEVEL_CRITICAL,
    LEVEL_COUNT
};

static const struct {
    const char *word;
    int exit_status;
} levels[LEVEL_COUNT] = {
    [LEVEL_OK] = {"OK", 0},
    [LEVEL_UNKNOWN] = {"UNKNOWN", 3},
    [LEVEL_WARNING] = {"WARNING", 1},
    [LEVEL_CRITICAL] = {"CRITICAL", 2},
};

enum {
    DEFAULT_WARNING_PERCENT = 80,
    DEFAULT_CRITICAL_PERCENT = 100,
    MOST_DAYS = 36500,
    MOST_NAMED = 5,
    PLUGIN_TIMEOUT_SECONDS = 10,
};

struct check {
    const struct priced_snapshot *priced;
    const char *cluster; /* whose turn it is, if there are several; else NULL */
    struct ratio warning_percent;
    struct ratio critical_percent;
    uint64_t days;      /* 0: no forecast */
    bool has_selection; /* by -A or -u, so that a spent ancestor has no row of its own */
    struct burn_index burns;

    size_t budget_count;
    size_t ended_count;
    size_t masked_count;
    size_t lapsed_count; /* whose grants have all ended */
    size_t counts[LEVEL_COUNT];
    struct buffer alerts[LEVEL_COUNT];
    struct buffer failures; /* what could not be read */
    struct buffer performance;
};

/* "|" starts the performance data, and a label can hold neither "=" nor a bare quote. */
static void add_plugin_text(const char *words, struct buffer *text)
{
    const size_t start = text->length;
    text_add_safe(text, words);
    for (char *byte = text->bytes + start; (byte = strpbrk(byte, "|='"));)
        *byte = '?';
}

static void add_name(const struct check *check, const struct balance *balance, struct buffer *text)
{
    if (check->cluster) {
        add_plugin_text(check->cluster, text);
        buffer_add_char(text, ':');
    }
    add_plugin_text(balance->holder->name, text);
    if (!balance->is_own_tres) {
        buffer_add_char(text, ' ');
        add_plugin_text(balance->rate.tres, text);
    }
}

static void add_alert(struct check *check, enum level level, const struct balance *balance,
                      const char *state)
{
    if (++check->counts[level] > MOST_NAMED)
        return;
    struct buffer *alerts = &check->alerts[level];
    buffer_separate(alerts, ", ");
    add_name(check, balance, alerts);
    buffer_add_char(alerts, ' ');
    add_plugin_text(state, alerts);
}

static void note_failure(void *context, const char *cluster, const struct error *error)
{
    struct check *check = context;
    struct buffer *failures = &check->failures;
    buffer_separate(failures, "; ");
    if (cluster) {
        add_plugin_text(cluster, failures);
        buffer_add_text(failures, ": ");
    }
    add_plugin_text(error->message, failures);
}

static void add_performance(struct check *check, const struct balance *balance)
{
    buffer_add_text(&check->performance, " '");
    add_name(check, balance, &check->performance);
    buffer_format(&check->performance, "'=%s%%;%s;%s;0;",
                  ratio_text(ratio_round(balance_percent(balance), 2, ROUND_DOWN), 2).text,
                  ratio_text_trimmed(check->warning_percent, 0, 2).text,
                  ratio_text_trimmed(check->critical_percent, 0, 2).text);
}

static void check_forecast(struct check *check, const struct balance *balance)
{
    const struct forecast forecast = forecast_of(check->priced, balance, &check->burns);
    if (forecast.outcome == FORECAST_RUNS_OUT &&
        forecast.runs_out_at - forecast.now < (int64_t)check->days * DAY_SECONDS)
        add_alert(check, LEVEL_WARNING, balance,
                  text_short("runs out %s", date_text(forecast.runs_out_at).text).text);
}

/* A coordinator's check ignores the accounts above theirs that PrivateData hides. */
static bool is_above_seen_account(const struct snapshot *snapshot, const struct holder *holder)
{
    for (int32_t at = snapshot_position(snapshot, holder); at < holder->subtree_end; at++) {
        const struct holder *below = &snapshot->holders[at];
        if (below->key.kind == HOLDER_ACCOUNT && below->limits == KNOWLEDGE_KNOWN)
            return true;
    }
    return false;
}

/* "100%", "100% (only free jobs)": says which jobs a spent budget still lets start. */
static struct short_text used_text(const struct balance *balance)
{
    const struct short_text percent = balance_percent_text(balance);
    if (!balance_is_spent(balance) || balance->budget_state >= BUDGET_BLOCKED)
        return percent;
    return text_short("%s (%s)", percent.text, balance_state_text(balance).text);
}

static struct short_text block_text(const struct balance *balance)
{
    if (balance->limited_by->key.kind != HOLDER_ACCOUNT)
        return text_short("is blocked by %s", balance->limited_by->name);
    return text_short("is blocked by an account above it");
}

static bool is_limited_by_ended(const struct check *check, const struct balance *balance)
{
    const struct balance limiting = balance_of(check->priced, balance->limited_by, NULL);
    return balance_grants_have_ended(&limiting);
}

static void check_balance(void *context, const struct balance *balance)
{
    struct check *check = context;
    const bool is_for_this_row =
        check->has_selection && balance->is_own_tres && balance->limited_by != balance->holder;
    const bool reports_block = is_for_this_row && balance->budget_state == BUDGET_BLOCKED &&
                               !is_limited_by_ended(check, balance);
    const bool reports_restriction = is_for_this_row && balance->budget_state == BUDGET_RESTRICTED;
    const bool is_skipped = balance->limit_state == LIMIT_NONE ||
                            (balance->limit_state == LIMIT_HIDDEN && !check->has_selection &&
                             is_above_seen_account(check->priced->snapshot, balance->holder));
    if (is_skipped && !reports_block && !reports_restriction)
        return;

    if (balance_grants_have_ended(balance)) {
        check->lapsed_count++;
        return;
    }

    const struct ratio percent = balance_percent(balance);
    const bool is_masked = balance->masked_by && balance->budget_state < BUDGET_RESTRICTED;
    check->budget_count += !is_masked;
    check->masked_count += is_masked;
    check->ended_count += balance->budget_state == BUDGET_ENDED;
    if (ratio_is_valid(percent))
        add_performance(check, balance);
    if (is_masked)
        return;
    if (reports_block)
        add_alert(check, LEVEL_CRITICAL, balance, block_text(balance).text);
    else if (ratio_compare(percent, check->critical_percent) >= 0)
        add_alert(check, LEVEL_CRITICAL, balance, used_text(balance).text);
    else if (ratio_compare(percent, check->warning_percent) >= 0)
        add_alert(check, LEVEL_WARNING, balance, used_text(balance).text);
    else if (reports_restriction)
        add_alert(check, LEVEL_WARNING, balance,
                  text_short("is restricted (%s)", balance_state_text(balance).text).text);
    else if (!ratio_is_valid(percent) || balance->budget_state == BUDGET_UNSEEN)
        add_alert(check, LEVEL_UNKNOWN, balance,
                  balance->usage == KNOWLEDGE_HIDDEN ? "is hidden" : "is unknown");
    else if (check->days)
        check_forecast(check, balance);
}

static enum level print_result(const struct check *check)
{
    struct buffer summary = {0};
    enum level worst = LEVEL_OK;
    for (enum level level = LEVEL_CRITICAL; level > LEVEL_OK; level--) {
        if (!check->counts[level])
            continue;
        worst = level > worst ? level : worst;
        buffer_separate(&summary, "; ");
        buffer_add_text(&summary, buffer_text(&check->alerts[level]));
        if (check->counts[level] > MOST_NAMED)
            buffer_format(&summary, " and %zu more", check->counts[level] - MOST_NAMED);
    }
    if (check->failures.length) {
        worst = worst == LEVEL_OK ? LEVEL_UNKNOWN : worst;
        buffer_separate(&summary, "; ");
        buffer_add_text(&summary, buffer_text(&check->failures));
    }
    if (worst == LEVEL_OK)
        buffer_format(&summary, "%zu budget%s under %s%%", check->budget_count,
                      text_plural(check->budget_count),
                      ratio_text_trimmed(check->warning_percent, 0, 2).text);
    if (worst == LEVEL_OK && check->masked_count)
        buffer_format(&summary, "; %zu masked by a QOS", check->masked_count);
    if (check->lapsed_count)
        buffer_format(&summary, "; %zu ENDED", check->lapsed_count);
    if (check->ended_count)
        buffer_format(&summary, "; %zu ended, with jobs still starting", check->ended_count);
    printf("BUDGETS %s - %s%s%s\n", levels[worst].word, buffer_text(&summary),
           check->performance.length ? " |" : "", buffer_text(&check->performance));
    buffer_free(&summary);
    return worst;
}

static enum status read_percent(const struct session *session, const char *flag,
                                struct ratio *percent, struct error *error)
{
    const char *text = session_value(session, flag);
    if (!text)
        return STATUS_OK;
    const size_t length = strcspn(text, "%");
    if (strlen(text) > length + 1 ||
        !ratio_parse(text_short("%.*s", (int)length, text).text, percent))
        return fail_usage(error, "--%s takes a percentage, such as 80, not '%s'", flag, text);
    return STATUS_OK;
}

static enum status read_thresholds(const struct session *session, struct check *check,
                                   struct error *error)
{
    check->warning_percent = ratio_whole(DEFAULT_WARNING_PERCENT);
    check->critical_percent = ratio_whole(DEFAULT_CRITICAL_PERCENT);
    if (read_percent(session, "warning", &check->warning_percent, error) != STATUS_OK ||
        read_percent(session, "critical", &check->critical_percent, error) != STATUS_OK)
        return STATUS_USAGE;
    const char *days = session_value(session, "days");
    if (days && (!text_to_count(days, &check->days) || check->days > MOST_DAYS))
        return fail_usage(error, "--days takes a whole number of days, not '%s'", days);
    return STATUS_OK;
}

static enum status check_budgets(struct session *session, void *context, struct error *error)
{
    struct check *check = context;
    const struct read_request request = {.parts = VERDICT_PARTS |
                                                  (check->days ? PART_JOBS | PART_VIEWER : 0)};
    struct budget_list list;
    if (budget_list_read(session, request, &list, error) != STATUS_OK)
        return STATUS_FAILED;
    check->priced = list.priced;
    check->cluster = session->is_among_several ? session->cluster->name : NULL;
    if (policy_enforcement(&list.priced->snapshot->policy) == ENFORCEMENT_NOT_COUNTED)
        return fail(error,
                    "this cluster counts no usage against budgets; budgettop doctor says why");
    /* A budget that is spent is critical even while the database is down. */
    if (check->days && budget_list_read_burns(session, &list, &check->burns, error) != STATUS_OK) {
        const struct error problem = {"no forecast, as the history cannot be read"};
        note_failure(check, check->cluster, &problem);
        session_warn("%s", error->message);
    }
    check->has_selection = list.selection.accounts || list.selection.users;
    list.has_qos_budgets = true;
    budget_list_each_balance(&list, check_balance, check);
    burn_index_free(&check->burns);
    return STATUS_OK;
}

static enum status run_check(struct session *session, struct error *error)
{
    struct check check = {0};
    enum status status = read_thresholds(session, &check, error);
    session->longest_timeout_seconds = PLUGIN_TIMEOUT_SECONDS;
    if (status == STATUS_OK)
        status = each_cluster_run(
            session, &(struct cluster_work){check_budgets, note_failure, &check}, error);
    if (status == STATUS_OK)
        session->exit_status = levels[print_result(&check)].exit_status;
    for (size_t level = 0; level < LEVEL_COUNT; level++)
        buffer_free(&check.alerts[level]);
    buffer_free(&check.performance);
    buffer_free(&check.failures);
    return status;
}

static const struct flag flags[] = {
    {"warning", 'w', "PERCENT", "warn when this much of a budget is used; 80 by default"},
    {"critical", 'c', "PERCENT", "critical when this much is used; 100 by default"},
    {"days", 0, "N", "also warn of a budget that is forecast to run out within N days"},
    {"all", 'a', NULL, "check users' budgets too"},
    SUBTREE_FLAG,
    {0},
};

const struct command command_check = {
    .name = "check",
    .summary = "act as a monitoring plugin: exit 0, 1, 2 or 3",
    .groups = FLAGS_SELECT,
    .flags = flags,
    .is_monitoring_plugin = true,
    .run = run_check,
};
