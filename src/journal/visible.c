/* The entries that a user is shown who cannot write the site's journal, or even read it. */
#include <stdlib.h>
#include <string.h>

#include "journal/state.h"
#include "money/priced_snapshot.h"

struct reasons_question {
    const struct snapshot *snapshot;
    const struct journal_filter *filter;
    char **lines; /* of each entry that is kept, newest first */
    size_t count;
    bool are_open;
};

static bool is_viewers(const struct snapshot *snapshot, const char *name)
{
    const struct holder *holder = snapshot_find_holder(snapshot, name);
    return holder && visibility_is_own_budget(snapshot, budget_owner_of(snapshot, holder));
}

static struct journal_entry viewers_part(const struct snapshot *snapshot,
                                         const struct journal_entry *entry, struct arena *arena)
{
    struct change *changes = arena_new(arena, entry->change_count, sizeof *changes);
    enum outcome *parts = arena_new(arena, entry->change_count, sizeof *parts);
    struct posting *postings = arena_new(arena, entry->postings.count, sizeof *postings);
    struct journal_entry part = *entry;
    part.changes = changes;
    part.parts = entry->parts ? parts : NULL;
    part.postings.items = postings;
    part.change_count = part.postings.count = 0;
    for (size_t i = 0; i < entry->change_count; i++) {
        const struct change *change = &entry->changes[i];
        if (change->kind == WRITE_WEIGHTS || !is_viewers(snapshot, change->holder))
            continue;
        parts[part.change_count] = entry_change_outcome(entry, i);
        changes[part.change_count++] = *change;
    }
    for (size_t i = 0; i < entry->postings.count; i++) {
        if (is_viewers(snapshot, entry->postings.items[i].holder))
            postings[part.postings.count++] = entry->postings.items[i];
    }
    return part;
}

static bool keep_viewers_part(void *context, const struct journal_entry *entry)
{
    struct reasons_question *asked = context;
    struct arena arena = {0};
    const struct journal_entry part = viewers_part(asked->snapshot, entry, &arena);
    if (!entry_has_only_readings(&part)) {
        struct buffer lines = {0};
        entry_format(&part, &lines);
        *APPEND(asked->lines, asked->count) = lines.bytes;
    }
    arena_free(&arena);
    return asked->filter->newest == 0 || asked->count < asked->filter->newest;
}

static void forget_lines(struct reasons_question *asked)
{
    while (asked->count > 0)
        free(asked->lines[--asked->count]);
    free((void *)asked->lines);
    asked->lines = NULL;
}

static void find_reasons(struct index *index, const struct journal_bytes *bytes, void *context)
{
    (void)bytes;
    struct reasons_question *asked = context;
    struct journal_filter filter = *asked->filter;
    filter.cluster = asked->snapshot->cluster.name;
    forget_lines(asked);
    asked->are_open = index_has_reasons(index, filter.cluster);
    index_each_reason(index, &filter, keep_viewers_part, asked);
}

/* The index follows the site's file and Slurm's PrivateData only at the next write. */
static bool add_open_reasons(const struct journal *site, const struct snapshot *snapshot,
                             const struct journal_filter *filter, struct journal_entries *entries)
{
    if (!site->opens_reasons || !snapshot || snapshot->policy.private_usage)
        return false;
    struct reasons_question asked = {.snapshot = snapshot, .filter = filter};
    struct error unread;
    const bool are_open =
        journal_ask(site, (struct index_question){TOPIC_BOOKS, find_reasons, &asked}, &unread) ==
            STATUS_OK &&
        asked.are_open;
    for (size_t i = asked.count; are_open && i-- > 0;)
        entries_parse(entries, asked.lines[i], strlen(asked.lines[i]));
    forget_lines(&asked);
    return are_open;
}

/* Merges the entries from `middle` on with those before, each in their journal's order. */
static void merge_by_time(struct journal_entries *entries, size_t middle)
{
    struct journal_entry *items = entries->items;
    const struct journal_entry *before = arena_copy(&entries->arena, items, middle, sizeof *items);
    for (size_t left = 0, right = middle, at = 0; left < middle; at++) {
        const bool takes_right = right < entries->count && items[right].time < before[left].time;
        items[at] = takes_right ? items[right++] : before[left++];
        entries->is_out_of_order = entries->is_out_of_order || takes_right;
    }
}

/* False if this user has never made an entry of their own. */
static bool add_own_entries(const struct journal *site, const struct journal_filter *filter,
                            struct journal_entries *entries)
{
    const struct journal *own = journal_own_in_use(site);
    struct journal_entries selected = {0};
    struct error unread;
    const bool has_own = own && journal_check(own, &unread) == STATUS_OK &&
                         journal_select(own, filter, &selected, &unread) == STATUS_OK &&
                         selected.last_number > 0;
    if (has_own) {
        const size_t site_count = entries->count;
        struct buffer lines = {0};
        for (size_t i = 0; i < selected.count; i++)
            entry_format(&selected.items[i], &lines);
        entries_parse(entries, buffer_text(&lines), lines.length);
        entries->damaged_lines += selected.damaged_lines;
        entries->newer_lines += selected.newer_lines;
        merge_by_time(entries, site_count);
        buffer_free(&lines);
    }
    entries_free(&selected);
    return has_own;
}

enum status journal_select_visible(const struct journal *site, const struct snapshot *snapshot,
                                   const struct journal_filter *filter,
                                   struct journal_entries *entries, struct error *error)
{
    const bool has_site = journal_select(site, filter, entries, error) == STATUS_OK ||
                          add_open_reasons(site, snapshot, filter, entries);
    return add_own_entries(site, filter, entries) || has_site ? STATUS_OK : STATUS_FAILED;
}
