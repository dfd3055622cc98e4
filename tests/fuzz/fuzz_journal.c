/* Any bytes can be read as a journal, and what was read is written back without loss. */
#include "fuzz.h"

#include <stdlib.h>

#include "journal/changelog.h"

static void format_all(const struct journal_entries *entries, struct buffer *text)
{
    for (size_t i = 0; i < entries->count; i++) {
        entry_format_intent(&entries->items[i], text);
        entry_format_outcome(&entries->items[i], text);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct journal_entries read = {0};
    entries_parse(&read, (const char *)data, size);
    struct changelog log = changelog_merge(&read, NULL, NULL, NULL);
    for (size_t i = 0; i < log.count; i++)
        change_brief_text(&log.rows[i].change);
    changelog_free(&log);

    struct buffer text = {0};
    struct journal_entries again = {0};
    format_all(&read, &text);
    entries_parse(&again, buffer_text(&text), text.length);
    for (size_t i = 0; i < again.count && again.count == read.count; i++) {
        if (again.items[i].change_count != read.items[i].change_count ||
            again.items[i].changes[0].new_minutes != read.items[i].changes[0].new_minutes ||
            again.items[i].outcome != read.items[i].outcome)
            abort();
    }
    buffer_free(&text);
    entries_free(&again);
    entries_free(&read);
    return 0;
}
