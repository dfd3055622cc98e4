#include "query/log.h"

#include <inttypes.h>

#include "cluster/json.h"
#include "journal/cross_check.h"

#define MOST_ROWS 2000

static void add_record(struct buffer *records, const struct journal_entry *entry,
                       void (*format)(const struct journal_entry *, struct buffer *))
{
    buffer_separate(records, ",");
    format(entry, records);
    buffer_truncate(records, records->length - 1);
}

/* The newest entries. Gives the time from which they are complete. */
static int64_t add_entries(const struct journal_entries *entries, struct buffer *answer)
{
    size_t first = entries->count;
    for (size_t rows = 0; first > 0 && rows < MOST_ROWS; first--)
        rows += entries->items[first - 1].change_count;
    struct buffer records = {0};
    for (size_t i = first; i < entries->count; i++) {
        struct journal_entry entry = entries->items[i];
        /* The pane shows none of these, so a recording need not hold them. */
        entry.host = "";
        entry.key = "";
        entry.counter_count = 0;
        add_record(&records, &entry, entry_format_intent);
        if (entry.outcome_time > 0)
            add_record(&records, &entry, entry_format_outcome);
    }
    buffer_format(answer, "\"journal\":[%s]", buffer_text(&records));
    buffer_free(&records);
    return first > 0 && first < entries->count ? entries->items[first].time : 0;
}

/* The newest of a log that was read from `cut_at`, or 0, to go with the entries. */
static void add_transactions(const struct transaction_log *log, int64_t cut_at,
                             struct buffer *answer)
{
    size_t count = log->count < MOST_ROWS ? log->count : MOST_ROWS;
    const struct transaction *first = count > 0 ? &log->entries[log->count - count] : NULL;
    buffer_add_text(answer, "\"transactions\":");
    json_add_and_delete(rows_to_json(&schema_transaction, first, count), answer);
    int64_t complete_since = log->complete_since;
    if (first && count < log->count && first[-1].time > cut_at)
        cut_at = first[-1].time;
    /* An entry just after a cut may have its transaction just before it. */
    if (complete_since != 0 && cut_at != 0 && complete_since < cut_at + CROSS_CHECK_SKEW_SECONDS)
        complete_since = cut_at + CROSS_CHECK_SKEW_SECONDS;
    buffer_format(answer, ",\"complete_since\":%" PRId64, complete_since);
}

enum status log_answer_work(struct source *source, void *question, struct buffer *answer,
                            struct error *error)
{
    const struct log_question *asked = question;
    struct log_answer found = {0};
    bool has_journal = journal_read(asked->journal, &found.entries, error) == STATUS_OK;
    if (!has_journal)
        error_format(&found.problem, "Slurm's log alone: %s", error->message);
    buffer_add_char(answer, '{');
    int64_t complete_since = add_entries(&found.entries, answer);

    int64_t since = cross_check_since(asked->now, asked->now);
    since = complete_since > since ? complete_since : since;
    bool has_log = source_transactions(source, since, &found.transactions, error) == STATUS_OK;
    if (!has_log)
        error_format(&found.problem, "The journal alone: %s", error->message);
    buffer_add_char(answer, ',');
    add_transactions(&found.transactions, complete_since, answer);
    buffer_add_text(answer, ",\"problem\":");
    text_add_json(answer, found.problem.message);
    buffer_add_char(answer, '}');
    log_answer_free(&found);
    return has_journal || has_log ? STATUS_OK : STATUS_FAILED;
}

void log_answer_parse(struct log_answer *answer, const char *text)
{
    cJSON *document = cJSON_Parse(text);
    const cJSON *records = cJSON_GetObjectItemCaseSensitive(document, "journal");
    for (const cJSON *record = records ? records->child : NULL; record; record = record->next)
        entries_add_record(&answer->entries, record);

    struct transaction_log *log = &answer->transactions;
    void *rows = NULL;
    if (rows_from_json(&schema_transaction,
                       cJSON_GetObjectItemCaseSensitive(document, "transactions"), &rows,
                       &log->count, &log->arena, &answer->problem) == STATUS_OK)
        error_format(&answer->problem, "%s", json_text(document, "problem"));
    else
        log->count = 0;
    log->entries = rows;
    uint64_t complete_since = 0;
    if (answer->problem.message[0] == '\0' &&
        json_to_uint64(cJSON_GetObjectItemCaseSensitive(document, "complete_since"),
                       &complete_since) &&
        complete_since <= INT64_MAX)
        log->complete_since = (int64_t)complete_since;
    cJSON_Delete(document);
}

void log_answer_free(struct log_answer *answer)
{
    entries_free(&answer->entries);
    transaction_log_free(&answer->transactions);
    *answer = (struct log_answer){0};
}
