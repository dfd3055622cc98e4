#include "journal/syslog_copy.h"

#include <syslog.h>

/* Frees the line. */
static void copy_to_syslog(struct buffer *line)
{
    openlog("budgettop", LOG_PID, LOG_USER);
    syslog(LOG_NOTICE, "%.*s", (int)(line->length - 1), buffer_text(line));
    closelog();
    buffer_free(line);
}

/* Syslog cuts long messages, so each change and each posting gets its own. */
void syslog_copy_intent(const struct journal_entry *entry)
{
    struct buffer line = {0};
    struct journal_entry part = *entry;
    part.counter_count = 0;
    part.postings.count = 0;
    part.change_count = 1;
    for (size_t i = 0; i < entry->change_count; i++) {
        part.changes = &entry->changes[i];
        entry_format_intent(&part, &line);
        copy_to_syslog(&line);
        part.jobs = "";
    }
    part.change_count = 0;
    for (size_t i = 0; i < entry->postings.count; i++) {
        const struct posting posting = entry_posting_without_address(entry->postings.items[i]);
        if (entry_posting_is_reading(&posting) || posting.kind == POSTING_LIMIT)
            continue;
        part.postings = (struct posting_list){&posting, 1};
        entry_format_intent(&part, &line);
        copy_to_syslog(&line);
        part.jobs = "";
    }
}

void syslog_copy_outcome(const struct journal_entry *entry)
{
    if (entry_has_only_readings(entry))
        return;
    struct buffer line = {0};
    entry_format_outcome(entry, &line);
    copy_to_syslog(&line);
}
