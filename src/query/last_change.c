#include "query/last_change.h"

#include <stdlib.h>

#include "base/clock.h"

struct last_change {
    const char *holder;
    const char *tres;
    uint32_t time;
    uint64_t new_minutes;
    const char *brief;
};

static const struct field row_fields[] = {
    FIELD(last_change, holder),      FIELD(last_change, tres),  FIELD(last_change, time),
    FIELD(last_change, new_minutes), FIELD(last_change, brief),
};
static const struct schema row_schema = SCHEMA_OF(last_change, row_fields);
static const struct field fields[] = {
    FIELD_NESTED(FIELD_LIST, NULL, last_changes, items, &row_schema)};
static const struct schema schema = SCHEMA_OF(last_changes, fields);

static struct last_changes newest_of(const struct journal_entries *entries, const char *cluster,
                                     struct arena *arena)
{
    struct name_index seen = {0};
    struct last_change *rows = NULL;
    size_t count = 0;
    for (size_t i = entries->count; i-- > 0;) {
        const struct journal_entry *entry = &entries->items[i];
        if (entry->outcome != OUTCOME_APPLIED || !text_equal(entry->cluster, cluster))
            continue;
        for (size_t j = 0; j < entry->change_count; j++) {
            const struct change *change = &entry->changes[j];
            if (change->kind != WRITE_LIMIT || name_index_get(&seen, change->holder) != NO_INDEX)
                continue;
            name_index_put(&seen, change->holder, 0);
            *APPEND(rows, count) = (struct last_change){
                arena_text(arena, change->holder), arena_text(arena, change->rate.tres),
                (uint32_t)entry->time, change->new_minutes,
                arena_text(arena, change_brief_text(change).text)};
        }
    }
    const struct last_changes changes = {arena_copy(arena, rows, count, sizeof *rows), count};
    free(rows);
    name_index_free(&seen);
    return changes;
}

static enum status run(struct source *source, const void *question, struct query_answer *answer,
                       struct error *error)
{
    (void)source;
    const struct last_change_question *asked = question;
    struct journal_entries entries = {0};
    const struct journal_filter filter = {.cluster = asked->cluster, .is_last_change = true};
    const enum status status =
        journal_select_visible(asked->journal, NULL, &filter, &entries, error);
    *(struct last_changes *)answer->value = newest_of(&entries, asked->cluster, &answer->arena);
    entries_free(&entries);
    return status;
}

const struct query query_last_changes = {.schema = &schema, .run = run};

struct short_text last_change_text(const struct last_changes *changes, const struct holder *holder,
                                   int64_t now)
{
    for (size_t i = 0; i < changes->count; i++) {
        const struct last_change *change = &changes->items[i];
        if (!text_equal(change->holder, holder->name))
            continue;
        if (holder->limits == KNOWLEDGE_KNOWN &&
            holder_counter(holder, change->tres).limit_minutes != change->new_minutes)
            return (struct short_text){"see the log"};
        return text_short("%s, %s", date_brief_text(change->time, now).text, change->brief);
    }
    return (struct short_text){""};
}
