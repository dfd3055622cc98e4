/* budgettop show: each budget, with what is spent and what is left. */
#include <string.h>

#include "cli/commands/budget_list.h"
#include "cli/commands/show/past.h"
#include "cli/commands/show/row.h"

enum {
    ON_REQUEST = COLUMN_NOT_TABLE | COLUMN_NOT_FLAT | COLUMN_NOT_JSON,
    JSON_ONLY = COLUMN_NOT_TABLE | COLUMN_NOT_FLAT,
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
    budget_list_each_balance(&list, show_put_row, &show);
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
