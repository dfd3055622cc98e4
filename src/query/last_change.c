#include "query/last_change.h"

#include "base/clock.h"
#include "cluster/json.h"
#include "journal/journal.h"

#define MAX_AGE_SECONDS 60

struct inquiry {
    const struct journal *journal;
    const char *cluster;
};

static cJSON *describe(const struct journal_entry *entry, const struct change *change)
{
    cJSON *item = cJSON_CreateObject();
    cJSON_AddStringToObject(item, "holder", change->holder);
    cJSON_AddStringToObject(item, "tres", change->rate.tres);
    cJSON_AddItemToObject(item, "time", json_from_uint64((uint64_t)entry->time));
    cJSON_AddItemToObject(item, "new_minutes", json_from_uint64(change->new_minutes));
    cJSON_AddStringToObject(item, "brief", change_brief_text(change).text);
    return item;
}

static void list_newest(const struct journal_entries *entries, const char *cluster, cJSON *list)
{
    struct name_index seen = {0};
    for (size_t i = entries->count; i-- > 0;) {
        const struct journal_entry *entry = &entries->items[i];
        if (entry->outcome != OUTCOME_APPLIED || !text_equal(entry->cluster, cluster))
            continue;
        for (size_t j = 0; j < entry->change_count; j++) {
            const struct change *change = &entry->changes[j];
            if (change->kind != WRITE_LIMIT || name_index_get(&seen, change->holder) != NO_INDEX)
                continue;
            name_index_put(&seen, change->holder, 0);
            cJSON_AddItemToArray(list, describe(entry, change));
        }
    }
    name_index_free(&seen);
}

static enum status read_last_changes(struct source *source, void *context, struct buffer *answer,
                                     struct error *error)
{
    (void)source;
    const struct inquiry *inquiry = context;
    struct journal_entries entries = {0};
    enum status status = journal_read(inquiry->journal, &entries, error);
    if (status == STATUS_OK) {
        cJSON *list = memory_require(cJSON_CreateArray());
        list_newest(&entries, inquiry->cluster, list);
        json_add_and_delete(list, answer);
    }
    entries_free(&entries);
    return status;
}

void last_changes_update(struct last_changes *changes, struct console *console)
{
    struct inquiry inquiry = {console_journal(console),
                              console_priced_snapshot(console)->snapshot->cluster.name};
    struct answer answer =
        console_fetch(console, "last-changes", MAX_AGE_SECONDS, read_last_changes, &inquiry);
    if (answer.serial == changes->serial)
        return;
    cJSON_Delete(changes->list);
    changes->list = answer.state == ANSWER_READY ? cJSON_Parse(answer.text) : NULL;
    changes->serial = answer.serial;
}

void last_changes_free(struct last_changes *changes)
{
    cJSON_Delete(changes->list);
}

struct short_text last_change_text(const struct last_changes *changes, const struct holder *holder,
                                   int64_t now)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, changes->list)
    {
        uint64_t time = 0;
        uint64_t minutes = 0;
        if (!text_equal(json_text(item, "holder"), holder->name) ||
            !json_to_uint64(cJSON_GetObjectItem(item, "time"), &time) || time > UINT32_MAX ||
            !json_to_uint64(cJSON_GetObjectItem(item, "new_minutes"), &minutes))
            continue;
        if (holder->limits == KNOWLEDGE_KNOWN &&
            holder_counter(holder, json_text(item, "tres")).limit_minutes != minutes)
            return (struct short_text){"see the log"};
        return text_short("%s, %s", date_brief_text((int64_t)time, now).text,
                          json_text(item, "brief"));
    }
    return (struct short_text){""};
}
