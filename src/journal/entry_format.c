/* Writes an entry as lines of the journal. */
#include <inttypes.h>

#include "cluster/json.h"
#include "journal/entry.h"

/* The largest integer that every JSON reader keeps exactly. */
#define EXACT_IN_JSON (UINT64_C(1) << 53)

static void put_text(struct buffer *line, const char *key, const char *text)
{
    buffer_format(line, ",\"%s\":", key);
    text_add_json(line, text);
}

static void put_text_if_any(struct buffer *line, const char *key, const char *text)
{
    if (*text)
        put_text(line, key, text);
}

static void put_count(struct buffer *line, const char *key, uint64_t count)
{
    if (count == UNLIMITED)
        buffer_format(line, ",\"%s\":null", key);
    else if (count >= EXACT_IN_JSON)
        buffer_format(line, ",\"%s\":\"%" PRIu64 "\"", key, count);
    else
        buffer_format(line, ",\"%s\":%" PRIu64, key, count);
}

static void put_ratio_if_any(struct buffer *line, const char *key, struct ratio value)
{
    if (ratio_is_valid(value))
        put_text(line, key, ratio_text_exact(value).text);
}

static int format_of(const struct journal_entry *entry)
{
    return entry->postings.count > 0 || entry->action >= CHANGE_GRANT ? ENTRY_BOOKS_FORMAT
                                                                      : ENTRY_FIRST_FORMAT;
}

static void put_start(struct buffer *line, const char *record, const struct journal_entry *entry,
                      int64_t time)
{
    buffer_format(line, "{\"version\":%d", format_of(entry));
    put_text(line, "record", record);
    put_count(line, "entry", entry->number);
    put_count(line, "time", (uint64_t)time);
}

static void put_change(struct buffer *line, const struct change *change)
{
    buffer_format(line, "{\"kind\":\"%s\"", change_kind_word(change->kind));
    put_text(line, change->kind == WRITE_WEIGHTS ? "partition" : "holder", change->holder);
    if (change->kind == WRITE_WEIGHTS) {
        put_text(line, "old_weights", change->old_text);
        put_text(line, "new_weights", change->new_text);
    } else if (change->kind == WRITE_LIMIT) {
        put_text(line, "tres", change->rate.tres);
        put_count(line, "old_minutes", change->old_minutes);
        put_count(line, "new_minutes", change->new_minutes);
        if (rate_has_price(&change->rate)) {
            put_text(line, "price", ratio_text_exact(change->rate.price).text);
            put_text(line, "currency", change->rate.currency->code);
        }
        put_text(line, "safety", ratio_text_exact(change->rate.safety).text);
        put_ratio_if_any(line, "old_budget", change->old_budget);
        put_ratio_if_any(line, "new_budget", change->new_budget);
    } else if (change->kind == WRITE_SETTING) {
        put_text(line, "setting", change->setting);
        if (change->job_id)
            put_count(line, "job", change->job_id);
        put_text(line, "old", change->old_text);
        put_text(line, "new", change->new_text);
    }
    buffer_add_char(line, '}');
}

/* Most postings are of one moment, which is written once. */
static void put_postings(struct buffer *line, struct posting_list postings)
{
    struct posting usual = posting_blank(POSTING_READING, "");
    usual.time = postings.items[postings.count - 1].time;
    put_count(line, "posted", (uint64_t)usual.time);
    for (size_t i = 0; i < postings.count; i++) {
        buffer_add_text(line, i > 0 ? "," : ",\"postings\":[");
        cJSON *object = row_to_json(&schema_posting, &postings.items[i], &usual);
        char *printed = memory_require(cJSON_PrintUnformatted(object));
        text_add_printed_json(line, printed);
        cJSON_free(printed);
        cJSON_Delete(object);
    }
    buffer_add_char(line, ']');
}

void entry_format_intent(const struct journal_entry *entry, struct buffer *line)
{
    put_start(line, "intent", entry, entry->time);
    if (entry->is_own)
        buffer_add_text(line, ",\"own\":true");
    put_text(line, "cluster", entry->cluster);
    put_text(line, "user", entry->user);
    put_text_if_any(line, "sudo_user", entry->sudo_user);
    put_text(line, "host", entry->host);
    put_text(line, "action", change_action_word(entry->action));
    put_text(line, "reason", entry->reason);
    put_text_if_any(line, "id", entry->key);
    put_text_if_any(line, "command", entry->command);
    if (entry->undoes)
        put_count(line, "undoes", entry->undoes);
    put_text_if_any(line, "jobs", entry->jobs);
    buffer_add_text(line, ",\"changes\":[");
    for (size_t i = 0; i < entry->change_count; i++) {
        buffer_add_text(line, i > 0 ? "," : "");
        put_change(line, &entry->changes[i]);
    }
    for (size_t i = 0; i < entry->counter_count; i++) {
        buffer_add_text(line, i > 0 ? ",{\"holder\":" : "],\"counters\":[{\"holder\":");
        text_add_json(line, entry->counters[i].holder);
        put_text(line, "tres", entry->counters[i].tres);
        put_count(line, "used_seconds", entry->counters[i].used_seconds);
        buffer_add_char(line, '}');
    }
    buffer_add_char(line, ']');
    if (entry->postings.count > 0)
        put_postings(line, entry->postings);
    buffer_add_text(line, "}\n");
}

void entry_format_outcome(const struct journal_entry *entry, struct buffer *line)
{
    put_start(line, "outcome", entry, entry->outcome_time);
    put_text(line, "outcome", outcome_word(entry->outcome));
    for (size_t i = 0; entry->parts && i < entry->change_count; i++)
        buffer_format(line, "%s\"%s\"%s", i == 0 ? ",\"parts\":[" : ",",
                      outcome_word(entry->parts[i]), i + 1 == entry->change_count ? "]" : "");
    if (entry->is_resolved_later)
        buffer_add_text(line, ",\"settled\":true");
    put_text_if_any(line, "message", entry->message);
    buffer_add_text(line, "}\n");
}

void entry_format(const struct journal_entry *entry, struct buffer *lines)
{
    entry_format_intent(entry, lines);
    if (entry->outcome_time > 0)
        entry_format_outcome(entry, lines);
}
