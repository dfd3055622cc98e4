#include "journal/entry.h"

#include <stdlib.h>
#include <string.h>

#include "cluster/json.h"

/* No real journal has this many entries, so a higher number does not advance the numbering. */
#define HIGHEST_COUNTED_ENTRY UINT32_MAX
/* The end of the year 9999. */
#define LATEST_TIME UINT64_C(253402300799)

static const char *const outcome_words[] = {
    "unknown", "applied", "failed", "partial", "undetermined",
};

const char *outcome_word(enum outcome outcome)
{
    return outcome_words[outcome];
}

/* Reading. Each function gives false for an invalid record. */

static bool get_count(const cJSON *object, const char *key, uint64_t *count)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    return item && json_to_uint64(item, count);
}

static bool get_minutes(const cJSON *object, const char *key, uint64_t *minutes)
{
    *minutes = UNLIMITED;
    return cJSON_IsNull(cJSON_GetObjectItemCaseSensitive(object, key)) ||
           get_count(object, key, minutes);
}

static bool get_time(const cJSON *object, const char *key, int64_t *time)
{
    uint64_t seconds = 0;
    if (!get_count(object, key, &seconds) || seconds > LATEST_TIME)
        return false;
    *time = (int64_t)seconds;
    return true;
}

static const char *get_text(const cJSON *object, const char *key, struct arena *arena)
{
    const char *text = json_text(object, key);
    return *text ? arena_text(arena, text) : "";
}

static bool get_rate(const cJSON *object, struct rate *rate, struct arena *arena)
{
    struct currency *currency = arena_new(arena, 1, sizeof *currency);
    const char *price = json_text(object, "price");
    rate->tres = get_text(object, "tres", arena);
    rate->currency = currency;
    if (*price && !(ratio_parse(price, &rate->price) &&
                    currency_from_code(json_text(object, "currency"), currency)))
        return false;
    return *rate->tres && ratio_parse(json_text(object, "safety"), &rate->safety) &&
           ratio_sign(rate->safety) > 0;
}

static bool get_change(const cJSON *object, struct change *change, struct arena *arena)
{
    const char *kind = json_text(object, "kind");
    if (text_equal(kind, change_kind_word(WRITE_WEIGHTS))) {
        *change = change_blank(WRITE_WEIGHTS, get_text(object, "partition", arena));
        change->old_text = get_text(object, "old_weights", arena);
        change->new_text = get_text(object, "new_weights", arena);
        return *change->holder;
    }
    if (text_equal(kind, change_kind_word(WRITE_SETTING))) {
        uint64_t job_id = 0;
        *change = change_blank(WRITE_SETTING, get_text(object, "holder", arena));
        change->setting = get_text(object, "setting", arena);
        change->job_id = get_count(object, "job", &job_id) ? (uint32_t)job_id : 0;
        change->old_text = get_text(object, "old", arena);
        change->new_text = get_text(object, "new", arena);
        return *change->holder && *change->setting;
    }
    bool is_reset = text_equal(kind, change_kind_word(WRITE_USAGE_RESET));
    *change =
        change_blank(is_reset ? WRITE_USAGE_RESET : WRITE_LIMIT, get_text(object, "holder", arena));
    if (is_reset || !*change->holder)
        return *change->holder;
    (void)ratio_parse(json_text(object, "old_budget"), &change->old_budget);
    (void)ratio_parse(json_text(object, "new_budget"), &change->new_budget);
    return text_equal(kind, change_kind_word(WRITE_LIMIT)) &&
           get_minutes(object, "old_minutes", &change->old_minutes) &&
           get_minutes(object, "new_minutes", &change->new_minutes) &&
           get_rate(object, &change->rate, arena);
}

static bool get_changes(const cJSON *array, struct journal_entry *entry, struct arena *arena)
{
    if (!cJSON_IsArray(array))
        return false;
    struct change *changes = NULL;
    bool is_valid = true;
    for (const cJSON *item = array->child; item && is_valid; item = item->next)
        is_valid = get_change(item, APPEND(changes, entry->change_count), arena);
    entry->changes = arena_copy(arena, changes, entry->change_count, sizeof *changes);
    free(changes);
    return is_valid;
}

static bool get_postings(const cJSON *record, struct journal_entry *entry, struct arena *arena)
{
    const cJSON *array = cJSON_GetObjectItemCaseSensitive(record, "postings");
    struct posting usual = posting_blank(POSTING_READING, "");
    if (!cJSON_IsArray(array) || !get_time(record, "posted", &usual.time))
        return !array;

    struct posting *postings =
        arena_new(arena, (size_t)cJSON_GetArraySize(array), sizeof *postings);
    struct error ignored;
    entry->postings.items = postings;
    for (const cJSON *item = array->child; item; item = item->next) {
        struct posting *posting = &postings[entry->postings.count++];
        *posting = usual;
        if (row_from_json(&schema_posting, item, posting, arena, &ignored) != STATUS_OK ||
            !*posting->holder)
            return false;
    }
    return true;
}

static bool get_counters(const cJSON *array, struct journal_entry *entry, struct arena *arena)
{
    if (!cJSON_IsArray(array))
        return !array;
    struct saved_counter *counters = NULL;
    bool is_valid = true;
    for (const cJSON *item = array->child; item && is_valid; item = item->next) {
        struct saved_counter *counter = APPEND(counters, entry->counter_count);
        counter->holder = get_text(item, "holder", arena);
        counter->tres = get_text(item, "tres", arena);
        is_valid = get_count(item, "used_seconds", &counter->used_seconds);
    }
    entry->counters = arena_copy(arena, counters, entry->counter_count, sizeof *counters);
    free(counters);
    return is_valid;
}

static bool read_intent(struct journal_entries *entries, const cJSON *record, uint64_t number)
{
    struct arena *arena = &entries->arena;
    struct journal_entry entry = {
        .number = number,
        .is_own = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(record, "own")),
        .cluster = get_text(record, "cluster", arena),
        .user = get_text(record, "user", arena),
        .sudo_user = get_text(record, "sudo_user", arena),
        .host = get_text(record, "host", arena),
        .reason = get_text(record, "reason", arena),
        .key = get_text(record, "id", arena),
        .command = get_text(record, "command", arena),
        .jobs = get_text(record, "jobs", arena),
        .message = "",
    };
    if (!get_count(record, "undoes", &entry.undoes))
        entry.undoes = 0;
    if (!get_time(record, "time", &entry.time) ||
        !change_action_parse(json_text(record, "action"), &entry.action) ||
        !get_changes(cJSON_GetObjectItemCaseSensitive(record, "changes"), &entry, arena) ||
        !get_counters(cJSON_GetObjectItemCaseSensitive(record, "counters"), &entry, arena) ||
        !get_postings(record, &entry, arena) || entry.change_count + entry.postings.count == 0)
        return false;
    if (entries->count > 0 && number <= entries->items[entries->count - 1].number)
        entries->is_out_of_order = true;
    *APPEND(entries->items, entries->count) = entry;
    return true;
}

static bool get_outcome(const cJSON *word, enum outcome *outcome)
{
    for (size_t i = 0; cJSON_IsString(word) && i < COUNT_OF(outcome_words); i++) {
        if (text_equal(word->valuestring, outcome_words[i])) {
            *outcome = (enum outcome)i;
            return true;
        }
    }
    return false;
}

/* NULL unless there is an outcome for each change. */
static const enum outcome *get_parts(const cJSON *array, size_t count, struct arena *arena)
{
    if (!cJSON_IsArray(array) || (size_t)cJSON_GetArraySize(array) != count)
        return NULL;
    enum outcome *parts = arena_new(arena, count, sizeof *parts);
    size_t position = 0;
    for (const cJSON *item = array->child; item; item = item->next) {
        if (!get_outcome(item, &parts[position++]))
            return NULL;
    }
    return parts;
}

static bool read_outcome(struct journal_entries *entries, const cJSON *record, uint64_t number)
{
    const struct journal_entry *found = entries_find(entries, number);
    if (!found)
        return false;
    struct journal_entry *entry = &entries->items[found - entries->items];
    enum outcome outcome = OUTCOME_UNKNOWN;
    if (!get_outcome(cJSON_GetObjectItemCaseSensitive(record, "outcome"), &outcome) ||
        !get_time(record, "time", &entry->outcome_time))
        return false;
    const cJSON *parts = cJSON_GetObjectItemCaseSensitive(record, "parts");
    entry->outcome = outcome;
    entry->parts =
        outcome == OUTCOME_PARTIAL ? get_parts(parts, entry->change_count, &entries->arena) : NULL;
    entry->is_resolved_later = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(record, "settled"));
    entry->message = get_text(record, "message", &entries->arena);
    return true;
}

static bool read_record(struct journal_entries *entries, const cJSON *record)
{
    uint64_t version = 0;
    uint64_t number = 0;
    if (!cJSON_IsObject(record) || !get_count(record, "version", &version) || version == 0)
        return false;
    if (version > ENTRY_BOOKS_FORMAT) {
        entries->newer_lines++;
        return true;
    }
    if (!get_count(record, "entry", &number) || number == 0 || number == UNLIMITED)
        return false;
    if (number > entries->last_number && number <= HIGHEST_COUNTED_ENTRY)
        entries->last_number = number;
    const char *kind = json_text(record, "record");
    if (text_equal(kind, "intent"))
        return read_intent(entries, record, number);
    return text_equal(kind, "outcome") && read_outcome(entries, record, number);
}

void entries_add_record(struct journal_entries *entries, const cJSON *record)
{
    if (!read_record(entries, record))
        entries->damaged_lines++;
}

uint64_t entry_number_of_outcome(const cJSON *record)
{
    uint64_t number = 0;
    return cJSON_IsObject(record) && text_equal(json_text(record, "record"), "outcome") &&
                   get_count(record, "entry", &number)
               ? number
               : 0;
}

bool entry_outcome_has_postings(const cJSON *record)
{
    uint64_t version = 0;
    const char *outcome = json_text(record, "outcome");
    return get_count(record, "version", &version) && version == ENTRY_BOOKS_FORMAT &&
           !text_equal(outcome, outcome_word(OUTCOME_FAILED)) &&
           !text_equal(outcome, outcome_word(OUTCOME_UNKNOWN));
}

void entries_parse(struct journal_entries *entries, const char *bytes, size_t length)
{
    for (size_t start = 0; start < length;) {
        const char *line = bytes + start;
        const char *end = memchr(line, '\n', length - start);
        size_t line_length = end ? (size_t)(end - line) : length - start;
        start += line_length + 1;
        if (line_length == 0 || (line_length == 1 && *line == '\r'))
            continue;
        cJSON *record =
            line_length <= ENTRY_MAX_BYTES ? cJSON_ParseWithLength(line, line_length) : NULL;
        entries_add_record(entries, record);
        cJSON_Delete(record);
    }
}

void entries_free(struct journal_entries *entries)
{
    free(entries->items);
    arena_free(&entries->arena);
    *entries = (struct journal_entries){0};
}

const char *entry_author(const struct journal_entry *entry)
{
    return *entry->sudo_user ? entry->sudo_user : entry->user;
}

enum outcome entry_change_outcome(const struct journal_entry *entry, size_t position)
{
    return entry->parts ? entry->parts[position] : entry->outcome;
}

bool entry_posting_is_reading(const struct posting *posting)
{
    return posting->kind == POSTING_READING || posting->kind == POSTING_OPEN ||
           posting->kind == POSTING_FACTOR || posting->kind == POSTING_SYNC ||
           posting->kind == POSTING_MONTH || (posting->kind == POSTING_NOTICE && !*posting->text);
}

struct posting entry_posting_without_address(struct posting posting)
{
    if (posting.kind == POSTING_TERMS || posting.kind == POSTING_FORMER_TERMS)
        posting.text = "";
    if (posting.kind == POSTING_NOTICE && *posting.text)
        posting.text = "-";
    return posting;
}

struct journal_entry entry_for_log(struct journal_entry entry, struct arena *arena)
{
    const struct posting_list all = entry.postings;
    struct posting *kept = arena_new(arena, all.count, sizeof *kept);
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].kind != POSTING_READING && all.items[i].kind != POSTING_MONTH)
            kept[count++] = entry_posting_without_address(all.items[i]);
    }
    entry.postings = (struct posting_list){kept, count};
    entry.host = entry.key = entry.command = "";
    entry.counter_count = 0;
    return entry;
}

bool entry_has_only_readings(const struct journal_entry *entry)
{
    for (size_t i = 0; i < entry->postings.count; i++) {
        if (!entry_posting_is_reading(&entry->postings.items[i]))
            return false;
    }
    return entry->change_count == 0;
}

void entry_each_posting_in_force(const struct journal_entry *entry,
                                 void (*visit)(void *context, const struct posting *posting),
                                 void *context)
{
    if (entry->outcome == OUTCOME_UNKNOWN || entry->outcome == OUTCOME_FAILED)
        return;
    struct name_index failed = {0};
    for (size_t i = 0; i < entry->change_count; i++) {
        if (entry_change_outcome(entry, i) == OUTCOME_FAILED && !entry->changes[i].job_id)
            name_index_put(&failed, entry->changes[i].holder, 0);
    }
    for (size_t i = 0; i < entry->postings.count; i++) {
        if (name_index_get(&failed, entry->postings.items[i].holder) == NO_INDEX)
            visit(context, &entry->postings.items[i]);
    }
    name_index_free(&failed);
}

uint64_t entries_next_number(const struct journal_entries *entries)
{
    uint64_t number = entries->free_number > entries->last_number ? entries->free_number
                                                                  : entries->last_number + 1;
    while (entries_find(entries, number))
        number++;
    return number;
}

static int compare_number(const void *number, const void *entry)
{
    const uint64_t wanted = *(const uint64_t *)number;
    const uint64_t found = ((const struct journal_entry *)entry)->number;
    return (wanted > found) - (wanted < found);
}

const struct journal_entry *entries_find(const struct journal_entries *entries, uint64_t number)
{
    if (entries->count > 0 && !entries->is_out_of_order)
        return bsearch(&number, entries->items, entries->count, sizeof *entries->items,
                       compare_number);
    for (size_t i = entries->count; number > 0 && i-- > 0;) {
        if (entries->items[i].number == number)
            return &entries->items[i];
    }
    return NULL;
}

const struct journal_entry *entries_find_key(const struct journal_entries *entries,
                                             const char *cluster, const char *key)
{
    for (size_t i = entries->count; *key && i-- > 0;) {
        const struct journal_entry *entry = &entries->items[i];
        if (entry->outcome != OUTCOME_FAILED && text_equal(entry->key, key) &&
            text_equal(entry->cluster, cluster))
            return entry;
    }
    return NULL;
}

/* From the newest, since an undo that was undone itself cancels nothing. */
uint64_t *entries_undone_by(const struct journal_entries *entries)
{
    uint64_t *undone_by = memory_new(entries->count + 1, sizeof *undone_by);
    for (size_t i = entries->count; i-- > 0;) {
        const struct journal_entry *entry = &entries->items[i];
        const struct journal_entry *undone = entries_find(entries, entry->undoes);
        if (undone && entry->outcome == OUTCOME_APPLIED && undone_by[i] == 0)
            undone_by[undone - entries->items] = entry->number;
    }
    return undone_by;
}
