#include "query/log.h"

#include "base/counts.h"
#include "cluster/selection.h"
#include "money/priced_snapshot.h"

#define MAX_ROWS 2000
/* One entry may have all those rows, so entries are read in steps that grow by this factor. */
#define WIDENING 4

static const struct field fields[] = {
    FIELD_NESTED(FIELD_JSON, "journal", log_answer, journal_json, NULL),
    FIELD_NESTED(FIELD_LIST, "transactions", log_answer, transactions.entries, &schema_transaction),
    FIELD_AS("complete_since", log_answer, transactions.complete_since),
    FIELD(log_answer, problem),
};
static const struct schema schema = SCHEMA_OF(log_answer, fields);

static void add_record(struct buffer *records, const struct journal_entry *entry,
                       void (*format)(const struct journal_entry *, struct buffer *))
{
    buffer_separate(records, ",");
    format(entry, records);
    buffer_truncate(records, records->length - 1);
}

static size_t rows_of(const struct journal_entry *entry)
{
    return entry->change_count > 0 ? entry->change_count : 1;
}

/* Reads all the entries, or enough for the oldest of them to be beyond the rows that are kept. */
static enum status select_newest(const struct log_question *asked, struct journal_entries *entries,
                                 struct error *error)
{
    struct journal_filter filter = {.newest = 2, .skips_readings = true};
    for (;; filter.newest *= WIDENING) {
        if (journal_select_visible(asked->journal, asked->snapshot, &filter, entries, error) !=
            STATUS_OK)
            return STATUS_FAILED;
        size_t rows = 0;
        for (size_t i = 1; i < entries->count; i++)
            rows += rows_of(&entries->items[i]);
        if (rows >= MAX_ROWS || entries->count < filter.newest)
            return STATUS_OK;
        entries_free(entries);
    }
}

/* Formats the newest entries. Returns the time from which they are complete; 0 if all fit. */
static int64_t format_entries(struct log_answer *log, struct arena *arena)
{
    const struct journal_entries *entries = &log->entries;
    size_t first = entries->count;
    for (size_t rows = 0; first > 0 && rows < MAX_ROWS; first--)
        rows += rows_of(&entries->items[first - 1]);
    struct buffer records = {0};
    for (size_t i = first; i < entries->count; i++) {
        const struct journal_entry entry = entry_for_log(entries->items[i], &log->entries.arena);
        add_record(&records, &entry, entry_format_intent);
        if (entry.outcome_time > 0)
            add_record(&records, &entry, entry_format_outcome);
    }
    log->journal_json = arena_format(arena, "[%s]", buffer_text(&records));
    buffer_free(&records);
    return first > 0 && first < entries->count ? entries->items[first].time : 0;
}

/* Keeps the newest of a log that was read from `cut_at`, or 0, to go with the entries. */
static void trim_transactions(struct transaction_log *log, int64_t cut_at)
{
    if (log->count > MAX_ROWS) {
        const size_t dropped = log->count - MAX_ROWS;
        cut_at = signed_larger(cut_at, log->entries[dropped - 1].time);
        log->entries += dropped;
        log->count = MAX_ROWS;
    }
    /* An entry just after a cut may have its transaction just before it. */
    if (log->complete_since != 0 && cut_at != 0)
        log->complete_since = signed_larger(log->complete_since, cut_at + CROSS_CHECK_SKEW_SECONDS);
}

static enum status run(struct source *source, const void *question, struct query_answer *answer,
                       struct error *error)
{
    const struct log_question *asked = question;
    struct log_answer *log = answer->value;
    const bool has_journal = select_newest(asked, &log->entries, error) == STATUS_OK;
    if (!has_journal)
        log->problem = arena_format(&answer->arena, "Slurm's log alone: %s", error->message);
    const int64_t cut_at = format_entries(log, &answer->arena);

    const int64_t since = signed_larger(cut_at, cross_check_since(asked->now, asked->now));
    struct transaction_log all = {0};
    const bool has_log = source_transactions(source, since, &all, error) == STATUS_OK;
    if (!has_log)
        log->problem = arena_format(&answer->arena, "The journal alone: %s", error->message);
    log->transactions = (struct transaction_log){
        .entries = all.entries, .count = all.count, .complete_since = all.complete_since};
    trim_transactions(&log->transactions, cut_at);
    schema_adopt(&schema, log, &answer->arena);
    transaction_log_free(&all);
    return has_journal || has_log ? STATUS_OK : STATUS_FAILED;
}

static bool finish(struct query_answer *answer, const cJSON *json)
{
    struct log_answer *log = answer->value;
    const cJSON *records = cJSON_GetObjectItemCaseSensitive(json, "journal");
    for (const cJSON *record = records ? records->child : NULL; record; record = record->next)
        entries_add_record(&log->entries, record);
    /* With a half missing, Slurm's log can dispute nothing. */
    if (log->problem[0] != '\0')
        log->transactions.complete_since = 0;
    return log->transactions.complete_since >= 0;
}

static void release(void *value)
{
    entries_free(&((struct log_answer *)value)->entries);
}

const struct query query_log = {&schema, run, finish, release};

bool log_row_is_within(const struct changelog_row *row, const struct snapshot *snapshot,
                       const struct holder *holder)
{
    const struct holder *changed = row->change.kind == WRITE_WEIGHTS
                                       ? NULL
                                       : snapshot_find_holder(snapshot, row->change.holder);
    if (changed && holder->key.kind == HOLDER_ACCOUNT)
        changed = budget_owner_of(snapshot, changed);
    if (!changed || holder->key.kind != HOLDER_ACCOUNT || changed->key.kind == HOLDER_QOS)
        return changed == holder;
    const struct selection subtree = {.accounts = holder->name, .has_subtrees = true};
    return selection_has_account(&subtree, snapshot, changed->key.account);
}
