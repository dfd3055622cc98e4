/* budgettop show: each budget, with what is spent and what is left. */
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "cli/commands/budget_list.h"
#include "cli/commands/optional.h"
#include "cli/commands/show_past.h"
#include "money/books/calendar.h"
#include "money/forecast.h"
#include "money/given_out.h"

enum show_column {
    HOLDER,
    ACCOUNT,
    USER,
    PARTITION,
    PARENT,
    TRES,
    LIMIT_STATE,
    LIMIT_MINUTES,
    USED_MINUTES,
    BUDGET,
    SPENT,
    LEFT,
    RESERVE,
    PERCENT,
    PRICE,
    SAFETY,
    HOURS,
    PER_DAY,
    RUNS_OUT,
    FORECAST,
    STATE,
    LIMITED_BY,
    LIMITING_TRES,
    RESTRICTION,
    BUDGET_IN,
    PROMISED,
    BURN,
    RUNNING,
    PENDING,
    HELD,
    GRP_TRES_MINS,
    GRP_TRES_RAW,
    TRES_RUN_MINS,
    RAW_USAGE,
    FAIR_SHARE,
    ENDED,
    DUE,
    KEPT_IN,
    NOT_GIVEN_OUT,
    COLUMN_COUNT
};

enum {
    ON_REQUEST = COLUMN_NOT_TABLE | COLUMN_NOT_FLAT | COLUMN_NOT_JSON,
    JSON_ONLY = COLUMN_NOT_TABLE | COLUMN_NOT_FLAT,
    HOUR_DECIMALS = 2,
    PERCENT_DECIMALS = 1,
    FAIR_SHARE_DECIMALS = 6,
    PRICE_DECIMALS = 15,
};

static const struct column usual_columns[COLUMN_COUNT] = {
    [HOLDER] = {"holder", "HOLDER", 0, NULL},
    [ACCOUNT] = {"account", "ACCOUNT", ON_REQUEST, NULL},
    [USER] = {"user", "USER", ON_REQUEST, NULL},
    [PARTITION] = {"partition", "PARTITION", ON_REQUEST, NULL},
    [PARENT] = {"parent", "PARENT", JSON_ONLY, NULL},
    [TRES] = {"tres", "TRES", 0, NULL},
    [LIMIT_STATE] = {"limit_state", "LIMIT", COLUMN_NOT_TABLE, NULL},
    [LIMIT_MINUTES] = {"limit_minutes", "LIMIT MIN", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [USED_MINUTES] = {"used_minutes", "USED MIN", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [BUDGET] = {"budget", "BUDGET", COLUMN_RIGHT, NULL},
    [SPENT] = {"spent", "SPENT", COLUMN_RIGHT, NULL},
    [LEFT] = {"left", "LEFT", COLUMN_RIGHT, NULL},
    [RESERVE] = {"reserve", "RESERVE", COLUMN_RIGHT | COLUMN_IF_FILLED, NULL},
    [PERCENT] = {"percent", "USED", COLUMN_RIGHT, NULL},
    [PRICE] = {"price", "PRICE/H", COLUMN_RIGHT | COLUMN_IF_FILLED, NULL},
    [SAFETY] = {"safety", "SAFETY", COLUMN_RIGHT | JSON_ONLY, NULL},
    [HOURS] = {"hours", "HOURS", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [PER_DAY] = {"per_day", "A DAY", COLUMN_RIGHT | ON_REQUEST, NULL},
    [RUNS_OUT] = {"runs_out", "RUNS OUT", ON_REQUEST, NULL},
    [FORECAST] = {"forecast", "FORECAST", ON_REQUEST, NULL},
    [STATE] = {"state", "STATE", COLUMN_IF_FILLED, NULL},
    [LIMITED_BY] = {"binding", "BINDING", ON_REQUEST, NULL},
    [LIMITING_TRES] = {"binding_tres", "BINDING TRES", ON_REQUEST, NULL},
    [RESTRICTION] = {"restriction", "RESTRICTION", JSON_ONLY, NULL},
    [BUDGET_IN] = {"budget_in", "BUDGET IN", JSON_ONLY, NULL},
    [PROMISED] = {"promised", "PROMISED", COLUMN_RIGHT | ON_REQUEST, NULL},
    [BURN] = {"burn_per_hour", "BURN/H", COLUMN_RIGHT | ON_REQUEST, "burn"},
    [RUNNING] = {"running", "RUNNING", COLUMN_RIGHT | ON_REQUEST, NULL},
    [PENDING] = {"pending", "PENDING", COLUMN_RIGHT | ON_REQUEST, NULL},
    [HELD] = {"held", "HELD", COLUMN_RIGHT | ON_REQUEST, NULL},
    [GRP_TRES_MINS] = {"GrpTRESMins", "GrpTRESMins", ON_REQUEST, NULL},
    [GRP_TRES_RAW] = {"GrpTRESRaw", "GrpTRESRaw", ON_REQUEST, NULL},
    [TRES_RUN_MINS] = {"TRESRunMins", "TRESRunMins", ON_REQUEST, NULL},
    [RAW_USAGE] = {"RawUsage", "RawUsage", COLUMN_RIGHT | ON_REQUEST, NULL},
    [FAIR_SHARE] = {"FairShare", "FairShare", COLUMN_RIGHT | ON_REQUEST, NULL},
    [ENDED] = {"ended", "ENDED", JSON_ONLY, NULL},
    [DUE] = {"due", "DUE", COLUMN_NOT_FLAT | COLUMN_IF_FILLED, NULL},
    [KEPT_IN] = {"kept_in", "KEPT IN", JSON_ONLY, NULL},
    [NOT_GIVEN_OUT] = {"not_given_out", "NOT GIVEN OUT", COLUMN_RIGHT | ON_REQUEST, NULL},
};

struct show {
    struct column columns[COLUMN_COUNT];
    const struct priced_snapshot *priced;
    const struct snapshot *snapshot;
    struct listing *listing;
    bool wants_forecast;
    bool has_burns;
    struct burn_index burns;
    bool omits_qos;
    bool is_table;
    bool is_for_people;
    bool is_indented;
    bool saw_hidden;
    bool saw_unknown;
    bool saw_due;
    bool saw_over_promise;
    struct buffer scratch;
};

/* A table shows hours where there is no price. Elsewhere these columns hold money or nothing. */
static void put_figure(struct show *show, enum show_column column, const struct rate *rate,
                       struct ratio value, const char *absent)
{
    if (!ratio_is_valid(value))
        listing_absent(show->listing, column, absent);
    else if (rate_has_price(rate))
        listing_money(show->listing, column, rate->currency, value);
    else if (show->is_table)
        listing_text(show->listing, column, rate_text(rate, value).text);
}

static void put_value(struct show *show, enum show_column column, const struct balance *balance,
                      struct ratio (*value_of)(const struct balance *), const char *absent)
{
    if (listing_wants(show->listing, column))
        put_figure(show, column, &balance->rate, value_of(balance), absent);
}

static void put_names(struct show *show, const struct holder *holder)
{
    const struct holder *parent = snapshot_parent(show->snapshot, holder);
    if (show->is_indented)
        buffer_format(&show->scratch, "%*s%s", holder->depth, "", holder->name);
    listing_text(show->listing, HOLDER,
                 show->is_indented ? buffer_text(&show->scratch) : holder->name);
    buffer_truncate(&show->scratch, 0);
    listing_text(show->listing, ACCOUNT, holder->key.account);
    listing_text(show->listing, USER, holder->key.user);
    listing_text(show->listing, PARTITION, holder->key.partition);
    listing_text(show->listing, PARENT, parent ? parent->name : NULL);
}

static void put_budget(struct show *show, const struct balance *balance)
{
    struct listing *listing = show->listing;
    const char *no_limit =
        balance->limit_state == LIMIT_NONE ? "unlimited" : limit_state_word(balance->limit_state);
    const char *no_usage = knowledge_word(balance->usage);
    const char *no_figure = balance->limit_state == LIMIT_SET ? no_usage : no_limit;
    if (balance->limit_state == LIMIT_NONE)
        no_figure = show->is_table ? "-" : "";

    listing_text(listing, LIMIT_STATE, limit_state_word(balance->limit_state));
    if (balance->limit_state == LIMIT_SET) {
        listing_count(listing, LIMIT_MINUTES, balance->limit_minutes);
        listing_number(listing, HOURS, ratio_of(balance->limit_minutes, 60), HOUR_DECIMALS);
    } else {
        listing_absent(listing, LIMIT_MINUTES, no_limit);
        listing_absent(listing, HOURS, no_limit);
    }
    if (balance->usage == KNOWLEDGE_KNOWN)
        listing_count(listing, USED_MINUTES, balance->used_minutes);
    else
        listing_absent(listing, USED_MINUTES, no_usage);

    put_value(show, BUDGET, balance, balance_budget, no_limit);
    put_value(show, SPENT, balance, balance_spent, no_usage);
    put_value(show, LEFT, balance, balance_left, no_figure);
    put_value(show, RESERVE, balance, balance_reserve, "");
    put_value(show, PROMISED, balance, balance_promised,
              balance->usage == KNOWLEDGE_KNOWN ? "unlimited" : no_usage);
    if (show->is_table)
        listing_text(listing, PERCENT, balance_percent_text(balance).text);
    else if (listing_wants(listing, PERCENT))
        listing_number(listing, PERCENT,
                       ratio_round(balance_percent(balance), PERCENT_DECIMALS, ROUND_DOWN),
                       PERCENT_DECIMALS);
}

static void put_rate(struct show *show, const struct rate *rate)
{
    listing_text(show->listing, TRES, rate->tres);
    if (!rate_has_price(rate))
        return;
    if (listing_wants(show->listing, PRICE)) {
        const struct short_text price = show->is_table
                                            ? money_price_text(rate->currency, rate->price)
                                            : ratio_text_trimmed(rate->price, 0, PRICE_DECIMALS);
        listing_figure(show->listing, PRICE, price.text, price.text);
    }
    if (listing_wants(show->listing, SAFETY)) {
        const struct short_text safety = ratio_text_trimmed(rate->safety, 0, PRICE_DECIMALS);
        listing_figure(show->listing, SAFETY, safety.text, safety.text);
    }
}

static struct short_text state_text(const struct balance *balance)
{
    const struct short_text text = balance_state_text(balance);
    const struct holder *qos =
        balance->holder->key.kind == HOLDER_ACCOUNT ? balance->budget_in : NULL;
    if (!qos || balance->kept_in || strstr(text.text, qos->name))
        return text;
    return text_short("%s%sbudget in %s", text.text, *text.text ? "; " : "", qos->name);
}

static void put_state(struct show *show, const struct balance *balance)
{
    struct listing *listing = show->listing;
    listing_text(listing, STATE,
                 show->is_table ? state_text(balance).text
                                : budget_state_word(balance->budget_state));
    listing_text(listing, LIMITED_BY, balance->limited_by ? balance->limited_by->name : NULL);
    listing_text(listing, LIMITING_TRES, balance->limiting_tres);
    const struct short_text restriction = blockage_text(&balance->blockage);
    listing_text(listing, RESTRICTION, null_if_empty(restriction.text));
    listing_text(listing, BUDGET_IN, balance->budget_in ? balance->budget_in->name : NULL);
    put_value(show, BURN, balance, balance_burn_per_hour, "hidden");
    const uint32_t counts[] = {balance->running_jobs, balance->pending_jobs, balance->held_jobs};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (balance->jobs_known)
            listing_count(listing, RUNNING + i, counts[i]);
        else
            listing_absent(listing, RUNNING + i, "hidden");
    }
}

static void put_books(struct show *show, const struct balance *own, const struct balance *shown)
{
    listing_flag(show->listing, ENDED, balance_grants_have_ended(shown));
    listing_text(show->listing, KEPT_IN, own->kept_in ? own->kept_in->name : NULL);
    if (!own->is_own_tres || !listing_wants(show->listing, DUE))
        return;
    const struct short_text due =
        calendar_due_text(show->snapshot, show->priced->config, shown->holder, show->priced->today);
    listing_text(show->listing, DUE, null_if_empty(due.text));
    show->saw_due = show->saw_due || *due.text;
}

/* Unasked, a table has it only where something has been given out. */
static void put_not_given_out(struct show *show, const struct balance *balance)
{
    if (balance->holder->key.kind != HOLDER_ACCOUNT || !listing_wants(show->listing, NOT_GIVEN_OUT))
        return;
    const struct given_out given = given_out_of(show->priced, balance->holder, balance->rate.tres);
    if (ratio_is_valid(given.rest) && (given.budget_count > 0 || !show->is_for_people))
        put_figure(show, NOT_GIVEN_OUT, &given.rate, given.rest, "");
    show->saw_over_promise = show->saw_over_promise || ratio_sign(given.rest) < 0;
}

static void put_forecast(struct show *show, const struct balance *balance)
{
    static const char *const words[] = {
        [FORECAST_NONE] = "unknown", [FORECAST_TOO_LITTLE_HISTORY] = "unknown",
        [FORECAST_LASTS] = "lasts",  [FORECAST_RUNS_OUT] = "runs_out",
        [FORECAST_SPENT] = "spent",  [FORECAST_ENDED] = "ended"};
    const struct forecast forecast =
        forecast_of(show->priced, balance, show->has_burns ? &show->burns : NULL);
    const char *word = balance->limit_state == LIMIT_NONE ? NULL : words[forecast.outcome];
    put_figure(show, PER_DAY, &balance->rate, rate_value(&balance->rate, forecast.minutes_per_day),
               balance->usage == KNOWLEDGE_HIDDEN ? "hidden" : "unknown");
    listing_text(show->listing, FORECAST, word);
    if (forecast.outcome == FORECAST_RUNS_OUT)
        listing_text(show->listing, RUNS_OUT, date_text(forecast.runs_out_at).text);
    else if (word && show->is_table)
        listing_text(show->listing, RUNS_OUT, word);
}

static void put_raw_list(struct show *show, enum show_column column, const struct holder *holder,
                         enum counter_figure figure)
{
    if (!listing_wants(show->listing, column))
        return;
    const enum knowledge knowledge = figure == COUNTER_LIMIT ? holder->limits : holder->usage;
    holder_format_counters(holder, figure, &show->scratch);
    if (knowledge == KNOWLEDGE_KNOWN)
        listing_text(show->listing, column, buffer_text(&show->scratch));
    else
        listing_absent(show->listing, column, knowledge_word(knowledge));
    buffer_truncate(&show->scratch, 0);
}

static void put_raw(struct show *show, const struct holder *holder)
{
    put_raw_list(show, GRP_TRES_MINS, holder, COUNTER_LIMIT);
    put_raw_list(show, GRP_TRES_RAW, holder, COUNTER_USED);
    put_raw_list(show, TRES_RUN_MINS, holder, COUNTER_RUNNING);
    if (listing_wants(show->listing, RAW_USAGE))
        listing_number(show->listing, RAW_USAGE, ratio_from_double(floor(holder->raw_usage)), 0);
    if (listing_wants(show->listing, FAIR_SHARE))
        listing_number(show->listing, FAIR_SHARE, ratio_from_double(holder->fair_share),
                       FAIR_SHARE_DECIMALS);
}

/* Without the TRES column, a holder's further rows could not be told from its first. */
static void put_row(void *context, const struct balance *balance)
{
    struct show *show = context;
    if (!balance->is_own_tres && !listing_wants(show->listing, TRES))
        return;
    const struct holder *holder = balance->holder;
    if (holder->key.kind == HOLDER_QOS &&
        (show->omits_qos ||
         (show->is_indented && budget_owner_of(show->snapshot, holder) != holder &&
          balance->is_own_tres)))
        return;
    show->saw_hidden =
        show->saw_hidden || holder->usage == KNOWLEDGE_HIDDEN || holder->limits == KNOWLEDGE_HIDDEN;
    show->saw_unknown = show->saw_unknown || holder->usage == KNOWLEDGE_UNKNOWN ||
                        holder->limits == KNOWLEDGE_UNKNOWN;
    put_names(show, holder);
    /* Without `nodecay`, an account's row shows its QOS's figures only where STATE says so. */
    const struct balance shown =
        balance->kept_in || (show->is_table && listing_wants(show->listing, STATE))
            ? balance_shown(show->priced, balance)
            : *balance;
    put_rate(show, &shown.rate);
    put_budget(show, &shown);
    put_state(show, balance->kept_in && balance->budget_state != BUDGET_FROZEN ? &shown : balance);
    put_books(show, balance, &shown);
    put_not_given_out(show, balance);
    if (show->wants_forecast)
        put_forecast(show, &shown);
    put_raw(show, holder);
    listing_end_row(show->listing);
}

static bool wants_any(const struct listing *listing, enum show_column first, enum show_column last)
{
    for (size_t column = first; column <= last; column++)
        if (listing_wants(listing, column))
            return true;
    return false;
}

static void choose_columns(const struct session *session, struct show *show)
{
    memcpy(show->columns, usual_columns, sizeof show->columns);
    if (session_has(session, "all"))
        show->columns[NOT_GIVEN_OUT].flags = COLUMN_RIGHT | COLUMN_NOT_FLAT | COLUMN_IF_FILLED;
    if (!session_has(session, "forecast"))
        return;
    show->columns[PER_DAY].flags = COLUMN_RIGHT;
    show->columns[RUNS_OUT].flags = 0;
    show->columns[FORECAST].flags = COLUMN_NOT_TABLE;
}

/* Asks Slurm only for what the chosen columns need. */
static enum status choose_parts_to_read(const struct session *session, struct show *show,
                                        struct read_request *request, struct error *error)
{
    struct listing *listing = NULL;
    if (listing_open(show->columns, COLUMN_COUNT, session_output(session), stdout, NULL, &listing,
                     error) != STATUS_OK)
        return STATUS_USAGE;
    request->parts = wants_any(listing, STATE, BUDGET_IN) ? VERDICT_PARTS : 0;
    show->wants_forecast = wants_any(listing, PER_DAY, FORECAST);
    if (show->wants_forecast || wants_any(listing, PROMISED, HELD))
        request->parts |= PART_JOBS | PART_PARTITIONS | PART_POLICY | PART_VIEWER;
    if (listing_wants(listing, NOT_GIVEN_OUT))
        request->parts |= PART_USERS;
    /* With only sshare's name columns, a QOS's row would have no name. */
    show->omits_qos = wants_any(listing, ACCOUNT, PARTITION) && !listing_wants(listing, HOLDER) &&
                      !session_has(session, "accounts");
    request->wants_fair_share = listing_wants(listing, FAIR_SHARE);
    listing_discard(listing);
    return STATUS_OK;
}

static void warn_of_missing_figures(const struct show *show)
{
    if (show->saw_unknown && *show->snapshot->cluster.unknown_reason)
        session_warn("unknown: %s", show->snapshot->cluster.unknown_reason);
    if (*show->snapshot->cluster.books_problem)
        session_warn("these are Slurm's own figures, without the grants: %s",
                     show->snapshot->cluster.books_problem);
    if (!show->is_table)
        return;
    if (show->saw_due)
        session_warn("these figures will change when budgettop sync has done what is due");
    if (show->saw_over_promise)
        session_warn("where NOT GIVEN OUT is below 0, the account is over-promised by that much");
    if (show->saw_hidden)
        session_warn("PrivateData hides some figures from you; an admin can make you a coordinator "
                     "of your account");
    if (policy_enforcement(&show->snapshot->policy) == ENFORCEMENT_NOT_COUNTED)
        session_warn("this cluster counts no usage against budgets; budgettop doctor says why");
}

static bool has_budget_in_qos(const struct snapshot *snapshot)
{
    for (size_t i = snapshot->holder_count;
         i-- > 0 && snapshot->holders[i].key.kind == HOLDER_QOS;) {
        if (budget_owner_of(snapshot, &snapshot->holders[i]) != &snapshot->holders[i])
            return true;
    }
    return false;
}

static enum status run_show(struct session *session, struct error *error)
{
    if (session_has(session, "on"))
        return show_past(session, error);
    struct read_request request = {0};
    struct budget_list list;
    struct show show = {.is_table = session_output(session)->format == OUTPUT_TABLE,
                        .is_for_people = session_is_for_people(session)};
    choose_columns(session, &show);
    enum status status = choose_parts_to_read(session, &show, &request, error);
    if (status == STATUS_OK)
        status = budget_list_read(session, request, &list, error);
    if (status != STATUS_OK)
        return status;

    show.priced = list.priced;
    show.snapshot = list.priced->snapshot;
    show.is_indented = show.is_table && !list.selection.accounts && !list.selection.users;
    if (session->is_among_several || has_budget_in_qos(show.snapshot))
        show.columns[KEPT_IN].flags = COLUMN_NOT_TABLE;
    struct json_writer *json = session_json(session);
    if (json) {
        json_put_text(json, "cluster", show.snapshot->cluster.name);
        json_put_text(json, "currency", list.priced->config->currency.code);
    }
    status =
        session_open_listing(session, "budgets", show.columns, COLUMN_COUNT, &show.listing, error);
    if (status != STATUS_OK)
        return status;
    show.has_burns = show.wants_forecast &&
                     budget_list_read_burns(session, &list, &show.burns, error) == STATUS_OK;
    if (show.wants_forecast && !show.has_burns)
        session_warn("no forecast: %s", error->message);
    budget_list_each_balance(&list, put_row, &show);
    session_close_listing(session, show.listing);
    buffer_free(&show.scratch);
    burn_index_free(&show.burns);
    warn_of_missing_figures(&show);
    return STATUS_OK;
}

static const struct flag flags[] = {
    {"all", 'a', NULL, "list users too"},
    SUBTREE_FLAG,
    {"forecast", 0, NULL,
     "add daily spending and run-out dates, which costs a query of the database"},
    {"on", 0, "DATE", "as the books had them at the end of that day"},
    {0},
};

const struct command command_show = {
    .name = "show",
    .summary = "list budgets: what each account, user or QOS has, has spent and has left",
    .groups = FLAGS_SELECT | FLAGS_FORMAT,
    .flags = flags,
    .run = run_show,
};
