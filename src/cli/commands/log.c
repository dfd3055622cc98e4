/* budgettop log: the changes of budgets, from the journal and from Slurm's transaction log. */
#include "query/log.h"
#include "base/clock.h"
#include "cli/session.h"

enum {
    ENTRY,
    TIME,
    WHO,
    USER,
    SUDO_USER,
    ACTION,
    KIND,
    HOLDER,
    TRES,
    OLD_STATE,
    OLD_BUDGET,
    NEW_BUDGET,
    OLD_MINUTES,
    NEW_MINUTES,
    PRICE,
    CURRENCY,
    OLD_WEIGHTS,
    NEW_WEIGHTS,
    STATE,
    OUTCOME,
    UNDOES,
    UNDONE_BY,
    KEY,
    JOBS,
    MESSAGE,
    REASON,
    ROW_OUTCOME,
    SLURM_LOG,
    DISPUTE,
    BOOKS,
    SETTING,
    OLD_SETTING,
    NEW_SETTING,
    JOURNAL,
};

#define TABLE_ONLY (COLUMN_NOT_FLAT | COLUMN_NOT_JSON)

static const struct column columns[] = {
    [ENTRY] = {"entry", "ENTRY", COLUMN_RIGHT, NULL},
    [TIME] = {"time", "TIME", 0, NULL},
    [WHO] = {"who", "WHO", TABLE_ONLY, NULL},
    [USER] = {"user", "USER", COLUMN_NOT_TABLE, NULL},
    [SUDO_USER] = {"sudo_user", "SUDO USER", COLUMN_NOT_TABLE, NULL},
    [ACTION] = {"action", "ACTION", 0, NULL},
    [KIND] = {"kind", "KIND", COLUMN_NOT_TABLE, NULL},
    [HOLDER] = {"holder", "HOLDER", 0, NULL},
    [TRES] = {"tres", "TRES", 0, NULL},
    [OLD_STATE] = {"old_state", "OLD STATE", COLUMN_NOT_TABLE, NULL},
    [OLD_BUDGET] = {"old_budget", "BEFORE", COLUMN_RIGHT, NULL},
    [NEW_BUDGET] = {"new_budget", "AFTER", COLUMN_RIGHT, NULL},
    [OLD_MINUTES] = {"old_minutes", "OLD MINUTES", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [NEW_MINUTES] = {"new_minutes", "NEW MINUTES", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [PRICE] = {"price", "PRICE/H", COLUMN_RIGHT | COLUMN_IF_FILLED, NULL},
    [CURRENCY] = {"currency", "CURRENCY", COLUMN_NOT_TABLE, NULL},
    [OLD_WEIGHTS] = {"old_weights", "OLD WEIGHTS", COLUMN_NOT_TABLE, NULL},
    [NEW_WEIGHTS] = {"new_weights", "NEW WEIGHTS", COLUMN_IF_FILLED, NULL},
    [STATE] = {"state", "STATE", TABLE_ONLY | COLUMN_IF_FILLED, NULL},
    [OUTCOME] = {"outcome", "OUTCOME", COLUMN_NOT_TABLE, NULL},
    [UNDOES] = {"undoes", "UNDOES", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [UNDONE_BY] = {"undone_by", "UNDONE BY", COLUMN_RIGHT | COLUMN_NOT_TABLE, NULL},
    [KEY] = {"id", "ID", COLUMN_NOT_TABLE, NULL},
    [JOBS] = {"jobs", "JOBS NAMED", COLUMN_IF_FILLED, NULL},
    [MESSAGE] = {"message", "MESSAGE", COLUMN_NOT_TABLE, NULL},
    [REASON] = {"reason", "REASON", COLUMN_IF_FILLED, NULL},
    [ROW_OUTCOME] = {"row_outcome", "ROW OUTCOME", COLUMN_NOT_TABLE, NULL},
    [SLURM_LOG] = {"slurm_log", "SLURM LOG", COLUMN_NOT_TABLE, NULL},
    [DISPUTE] = {"dispute", "DISPUTE", COLUMN_IF_FILLED, NULL},
    [BOOKS] = {"books", "BOOKS", COLUMN_IF_FILLED, NULL},
    [SETTING] = {"setting", "SETTING", COLUMN_NOT_TABLE, NULL},
    [OLD_SETTING] = {"old_setting", "OLD SETTING", COLUMN_NOT_TABLE, NULL},
    [NEW_SETTING] = {"new_setting", "NEW SETTING", COLUMN_NOT_TABLE, NULL},
    [JOURNAL] = {"journal", "JOURNAL", COLUMN_NOT_TABLE | COLUMN_NOT_FLAT, NULL},
};

struct log_filter {
    int64_t starts;
    int64_t ends;
    const char *cluster;         /* by -M; else NULL */
    const char *name;            /* NULL for all */
    const struct holder *holder; /* if it still exists */
    const struct snapshot *snapshot;
};

static void put_text_if_any(struct listing *listing, size_t column, const char *text)
{
    if (*text)
        listing_text(listing, column, text);
}

static void put_limit(struct listing *listing, size_t budget_column, size_t minutes_column,
                      const struct rate *rate, uint64_t minutes, struct ratio budget)
{
    if (minutes == UNLIMITED) {
        listing_absent(listing, budget_column, "unlimited");
        listing_absent(listing, minutes_column, "unlimited");
        return;
    }
    listing_count(listing, minutes_column, minutes);
    listing_figure(listing, budget_column, rate_text(rate, budget).text,
                   money_plain(rate->currency, rate_has_price(rate) ? budget : RATIO_NONE).text);
}

static void put_limit_change(struct listing *listing, const struct changelog_row *row)
{
    const struct change *change = &row->change;
    const struct rate *rate = &change->rate;
    listing_text(listing, TRES, rate->tres);
    listing_text(listing, OLD_STATE,
                 limit_state_word(!row->has_old_value                ? LIMIT_UNKNOWN
                                  : change->old_minutes == UNLIMITED ? LIMIT_NONE
                                                                     : LIMIT_SET));
    if (row->has_old_value) {
        put_limit(listing, OLD_BUDGET, OLD_MINUTES, rate, change->old_minutes,
                  change_old_budget(change));
    } else {
        listing_absent(listing, OLD_BUDGET, "unknown");
        listing_absent(listing, OLD_MINUTES, "unknown");
    }
    put_limit(listing, NEW_BUDGET, NEW_MINUTES, rate, change->new_minutes,
              change_new_budget(change));
    if (rate_has_price(rate)) {
        listing_figure(listing, PRICE, money_price_text(rate->currency, rate->price).text,
                       ratio_text_exact(rate->price).text);
        listing_text(listing, CURRENCY, rate->currency->code);
    }
}

static void put_setting(struct listing *listing, const struct change *change)
{
    if (!*change->setting)
        return;
    listing_text(listing, SETTING, change->setting);
    listing_text(listing, OLD_SETTING, change->old_text);
    listing_text(listing, NEW_SETTING, change->new_text);
    listing_figure(listing, NEW_BUDGET, change_brief_text(change).text, "");
}

static void put_entry(struct listing *listing, const struct journal_entry *entry)
{
    listing_serial(listing, ENTRY, entry->number);
    listing_text(listing, JOURNAL, entry->is_own ? "own" : "site");
    if (entry->undoes)
        listing_serial(listing, UNDOES, entry->undoes);
    put_text_if_any(listing, SUDO_USER, entry->sudo_user);
    put_text_if_any(listing, KEY, entry->key);
    put_text_if_any(listing, JOBS, entry->jobs);
    put_text_if_any(listing, MESSAGE, entry->message);
    listing_text(listing, REASON, entry->reason);
}

static const char *slurm_log_word(const struct changelog_row *row)
{
    if (row->dispute)
        return "disputed";
    return row->is_confirmed || !row->entry ? "confirmed" : "unchecked";
}

static void put_row(struct listing *listing, const struct changelog_row *row)
{
    const struct change *change = &row->change;
    listing_text(listing, TIME, date_time_text(row->time).text);
    listing_text(listing, WHO, changelog_who_text(row).text);
    listing_text(listing, USER, row->user);
    listing_text(listing, ACTION, changelog_action_word(row));
    listing_text(listing, KIND, changelog_kind_word(row));
    listing_text(listing, BOOKS, row->books);
    listing_text(listing, HOLDER, change->holder);
    listing_text(listing, STATE, changelog_state_text(row));
    listing_text(listing, OUTCOME,
                 outcome_word(row->entry ? row->entry->outcome : OUTCOME_APPLIED));
    listing_text(listing, ROW_OUTCOME, outcome_word(row->outcome));
    listing_text(listing, SLURM_LOG, slurm_log_word(row));
    listing_text(listing, DISPUTE, row->dispute);
    if (row->undone_by)
        listing_serial(listing, UNDONE_BY, row->undone_by);
    if (row->entry)
        put_entry(listing, row->entry);
    if (change->kind == WRITE_LIMIT) {
        put_limit_change(listing, row);
    } else if (change->kind == WRITE_WEIGHTS) {
        listing_text(listing, OLD_WEIGHTS, change->old_text);
        listing_text(listing, NEW_WEIGHTS, change->new_text);
    } else if (change->kind == WRITE_SETTING) {
        put_setting(listing, change);
    } else {
        listing_figure(listing, NEW_BUDGET, change_brief_text(change).text, "");
    }
    listing_end_row(listing);
}

static bool is_selected(const struct log_filter *filter, const struct changelog_row *row)
{
    if (row->time < filter->starts || row->time >= filter->ends)
        return false;
    if (!filter->name || text_equal_caseless(row->change.holder, filter->name))
        return true;
    return filter->holder && log_row_is_within(row, filter->snapshot, filter->holder);
}

/* An account, user or QOS that has been deleted still has its history. */
static enum status find_holder(struct log_filter *filter, const struct changelog *log,
                               struct error *error)
{
    if (!filter->name || !filter->snapshot ||
        snapshot_resolve_holder(filter->snapshot, filter->name, &filter->holder, error) ==
            STATUS_OK)
        return STATUS_OK;
    filter->holder = NULL;
    for (size_t i = 0; i < log->count; i++) {
        if (text_equal_caseless(log->rows[i].change.holder, filter->name))
            return STATUS_OK;
    }
    return STATUS_FAILED;
}

static enum status print_log(struct session *session, const struct changelog *log,
                             struct log_filter *filter, struct error *error)
{
    if (find_holder(filter, log, error) != STATUS_OK)
        return STATUS_FAILED;
    struct listing *listing = NULL;
    enum status status =
        session_open_listing(session, "entries", columns, COUNT_OF(columns), &listing, error);
    if (status != STATUS_OK)
        return status;
    size_t disputed = 0;
    for (size_t i = 0; i < log->count; i++) {
        if (!is_selected(filter, &log->rows[i]))
            continue;
        put_row(listing, &log->rows[i]);
        disputed += log->rows[i].dispute != NULL;
    }
    session_close_listing(session, listing);
    if (disputed > 0)
        session_warn("Slurm's log disputes %zu row%s of the journal, which may have been edited",
                     disputed, text_plural(disputed));
    return STATUS_OK;
}

static enum status read_slurm_log(struct session *session, struct log_filter *filter,
                                  struct transaction_log *transactions, struct error *error)
{
    const struct priced_snapshot *priced = NULL;
    struct source *source = NULL;
    struct read_request request = {.parts = PART_ACCOUNTS | PART_USERS | PART_POLICY | PART_VIEWER};
    if (session_read(session, &request, &priced, error) != STATUS_OK ||
        session_source(session, &source, error) != STATUS_OK)
        return STATUS_FAILED;
    filter->snapshot = priced->snapshot;
    int64_t now = priced->snapshot->cluster.taken_at;
    int64_t since = cross_check_since(now, session_has(session, "from") ? filter->starts : now);
    return source_transactions(source, since, transactions, error);
}

/* A holder that has been deleted is known by any row that it ever had. */
static enum status select_entries(const struct journal *journal, const struct log_filter *filter,
                                  struct journal_entries *entries, struct error *error)
{
    struct journal_filter wanted = {.cluster = filter->cluster, .skips_readings = true};
    const struct holder *holder = NULL;
    if (!filter->name || !filter->snapshot ||
        snapshot_resolve_holder(filter->snapshot, filter->name, &holder, error) == STATUS_OK) {
        wanted.since = filter->starts ? filter->starts - CROSS_CHECK_WRITE_SECONDS : 0;
        wanted.until = filter->ends < INT64_MAX ? filter->ends + CROSS_CHECK_SKEW_SECONDS : 0;
    }
    return journal_select_visible(journal, filter->snapshot, &wanted, entries, error);
}

/* Either half is worth showing when the other cannot be had. */
static enum status read_both(struct session *session, struct log_filter *filter,
                             struct journal_entries *entries, struct transaction_log *transactions,
                             struct error *error)
{
    struct error journal_problem;
    struct journal *journal = NULL;
    if (session_resolved_journal(session, &journal, error) != STATUS_OK)
        return STATUS_FAILED;
    enum status slurm_status = read_slurm_log(session, filter, transactions, error);
    enum status journal_status = select_entries(journal, filter, entries, &journal_problem);
    if (slurm_status != STATUS_OK && journal_status != STATUS_OK)
        return fail(error, "%s; %s", journal_problem.message, error->message);
    if (slurm_status != STATUS_OK && entries->count == 0 && entries->last_number == 0 &&
        !filter->snapshot)
        return STATUS_FAILED;
    if (journal_status != STATUS_OK)
        session_warn("showing Slurm's log alone: %s", journal_problem.message);
    if (slurm_status != STATUS_OK)
        session_warn("showing the journal alone: %s", error->message);
    if (entries->damaged_lines > 0)
        session_warn("passed over %zu damaged line%s of the journal", entries->damaged_lines,
                     text_plural(entries->damaged_lines));
    if (entries->newer_lines > 0)
        session_warn("passed over %zu line%s that a later budgettop wrote", entries->newer_lines,
                     text_plural(entries->newer_lines));
    return STATUS_OK;
}

static enum status run_log(struct session *session, struct error *error)
{
    struct log_filter filter = {.ends = INT64_MAX, .name = session_operand(session, 0)};
    const char *from = session_value(session, "from");
    const char *to = session_value(session, "to");
    if ((from && date_parse(from, &filter.starts, NULL, error) != STATUS_OK) ||
        (to && date_parse_end(to, &filter.ends, error) != STATUS_OK))
        return STATUS_USAGE;
    if (from && to && filter.starts >= filter.ends)
        return fail_usage(error, "--from %s is after --to %s", from, to);
    const struct config *config = NULL;
    enum status status = session_config(session, &config, error);
    if (status != STATUS_OK)
        return status;
    filter.cluster = session_cluster_name(session);

    struct journal_entries entries = {0};
    struct transaction_log transactions = {0};
    status = read_both(session, &filter, &entries, &transactions, error);
    if (status == STATUS_OK) {
        struct changelog log = changelog_merge(&entries, &transactions, config, filter.snapshot);
        status = print_log(session, &log, &filter, error);
        changelog_free(&log);
    }
    entries_free(&entries);
    transaction_log_free(&transactions);
    return status;
}

const struct command command_log = {
    .name = "log",
    .operands = "[HOLDER]",
    .summary = "list the changes of budgets, those made with sacctmgr too",
    .groups = FLAGS_FORMAT,
    .flags =
        (const struct flag[]){
            {"from", 0, "DATE", "the first day to list"},
            {"to", 0, "DATE", "the last day to list"},
            {0},
        },
    .run = run_log,
};
