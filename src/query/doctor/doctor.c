#include "query/doctor/doctor.h"

#include <inttypes.h>

#include "base/clock.h"
#include "journal/cross_check.h"
#include "journal/journal_access.h"
#include "query/doctor/checks.h"
#include "rules/permission.h"
#include "weights/check.h"

enum {
    MOST_PRICE_FINDINGS = 10,
    MOST_DISPUTE_FINDINGS = 10,
};

void doctor_note_source_failure(const struct error *cause, struct findings *findings)
{
    findings_add(findings,
                 (struct finding){
                     SEVERITY_ERROR, "source", "", cause->message,
                     "budgets can be neither seen nor changed, though Slurm still enforces them",
                     "scontrol ping && sacctmgr show cluster", ""});
}

static bool check_price(const struct doctor_options *options, const struct snapshot *snapshot,
                        const struct change *change, struct findings *findings)
{
    const struct holder *holder = snapshot_find_holder(snapshot, change->holder);
    if (!holder || book_is_open(holder_book(holder)) ||
        holder_counter(holder, change->rate.tres).limit_minutes == UNLIMITED)
        return false;
    const struct rate now =
        config_rate_of_tres(options->config, snapshot, holder, change->rate.tres);
    if (rate_equal(&now, &change->rate) &&
        text_equal(now.currency->code, change->rate.currency->code))
        return false;
    struct arena *arena = &findings->arena;
    const struct ratio limit = ratio_whole(holder_counter(holder, change->rate.tres).limit_minutes);
    const bool has_same_price = ratio_compare(now.price, change->rate.price) == 0;
    const char *fix = arena_format(
        arena, "%s = %s", has_same_price ? "safety" : "price",
        ratio_text_exact(has_same_price ? change->rate.safety : change->rate.price).text);
    if (!text_equal(now.currency->code, change->rate.currency->code))
        fix = arena_format(arena, "currency = %s", change->rate.currency->code);
    findings_add(findings,
                 (struct finding){
                     SEVERITY_WARNING, "price-changed", holder->name,
                     arena_format(arena, "its budget was last changed at %s; now the rate is %s",
                                  rate_price_text(&change->rate).text, rate_price_text(&now).text),
                     arena_format(arena,
                                  "the same limit that meant %s now reads %s; if the new price is "
                                  "meant, set the budget again",
                                  rate_text(&change->rate, rate_budget(&change->rate, limit)).text,
                                  rate_text(&now, rate_budget(&now, limit)).text),
                     fix, *options->config->path ? options->config->path : config_site_path(NULL)});
    return true;
}

/* Compares each holder's newest change that had a price. Open books have a price of their own. */
static void check_prices(const struct doctor_options *options, const struct snapshot *snapshot,
                         const struct journal_entries *entries, struct findings *findings)
{
    struct name_index seen = {0};
    size_t found = 0;
    for (size_t i = entries->count; i-- > 0;) {
        const struct journal_entry *entry = &entries->items[i];
        if (entry->outcome != OUTCOME_APPLIED ||
            !text_equal(entry->cluster, snapshot->cluster.name))
            continue;
        for (size_t j = 0; j < entry->change_count && found < MOST_PRICE_FINDINGS; j++) {
            const struct change *change = &entry->changes[j];
            if (change->kind != WRITE_LIMIT || !rate_has_price(&change->rate) ||
                name_index_get(&seen, change->holder) != NO_INDEX)
                continue;
            name_index_put(&seen, change->holder, 0);
            found += check_price(options, snapshot, change, findings);
        }
    }
    name_index_free(&seen);
}

static void note_unusable_journal(const struct doctor_options *options, const struct error *cause,
                                  struct findings *findings)
{
    const char *path = options->config->journal_path;
    struct buffer fix = {0};
    struct error again;
    if (journal_access_check(path, &fix, &again) == STATUS_OK || fix.length == 0) {
        buffer_add_text(&fix, "namei -l ");
        text_add_shell_word(&fix, path);
    }
    findings_add(findings, (struct finding){SEVERITY_ERROR, "journal", "", cause->message,
                                            "every change is refused, since none could be recorded",
                                            buffer_text(&fix), ""});
    buffer_free(&fix);
}

static void note_cut_journal(const struct doctor_options *options, const struct error *cause,
                             struct findings *findings)
{
    struct buffer fix = {0};
    buffer_add_text(&fix, "ls -l ");
    text_add_shell_word(&fix, options->config->journal_path);
    buffer_add_char(&fix, '*');
    findings_add(findings,
                 (struct finding){SEVERITY_ERROR, "journal-cut", "", cause->message,
                                  "sync is refused, and so is every change of a budget with books",
                                  buffer_text(&fix), ""});
    buffer_free(&fix);
}

/* Names no user: anonymising a recording could not find a name in this text. */
static void note_dispute(const struct journal_entry *entry, enum agreement agreement,
                         struct findings *findings)
{
    const char *instead = agreement == AGREEMENT_OTHER_USER        ? "another user for it"
                          : agreement == AGREEMENT_OTHER_OLD_VALUE ? "another old value for it"
                                                                   : "no such change";
    struct arena *arena = &findings->arena;
    findings_add(
        findings,
        (struct finding){
            SEVERITY_WARNING, "journal-disputed", "",
            arena_format(arena,
                         "the journal has entry %" PRIu64 " (%s, %s), but Slurm's log has %s",
                         entry->number, change_action_word(entry->action),
                         date_time_text(entry->time).text, instead),
            "the journal may have been edited, and the entry cannot be undone; syslog has each "
            "line as it was written",
            "budgettop log", ""});
}

static void check_disputes(const struct journal_entries *entries, const char *cluster,
                           const struct transaction_log *log, struct findings *findings)
{
    struct cross_check comparison = cross_check_of(entries, cluster, log);
    size_t found = 0;
    for (size_t i = entries->count; i-- > 0 && found < MOST_DISPUTE_FINDINGS;) {
        const struct journal_entry *entry = &entries->items[i];
        size_t position = cross_check_first_dispute(&comparison, entry);
        if (position == entry->change_count)
            continue;
        note_dispute(entry, comparison.verdicts[i][position].agreement, findings);
        found++;
    }
    cross_check_free(&comparison);
}

/* The controller answers without the database, which history and every write need. */
static void check_database(struct source *source, const struct snapshot *snapshot,
                           const struct journal_entries *entries, struct findings *findings)
{
    const bool is_needed = text_starts_with(snapshot->cluster.source, "libslurm") &&
                           permission_to_change_any(snapshot);
    if (!source->operations->transactions || (!is_needed && entries->count == 0))
        return;
    const int64_t now = snapshot->cluster.taken_at;
    struct transaction_log log = {0};
    struct error error;
    if (source_transactions(source, entries->count > 0 ? cross_check_since(now, now) : now, &log,
                            &error) == STATUS_OK)
        check_disputes(entries, snapshot->cluster.name, &log, findings);
    else if (is_needed)
        findings_add(
            findings,
            (struct finding){SEVERITY_ERROR, "database", "", error.message,
                             "no budget can be changed, and there is no history to forecast from",
                             "systemctl restart slurmdbd", ""});
    transaction_log_free(&log);
}

/* Gives the entries that Slurm's log can be held against. */
static enum status read_journal(const struct doctor_options *options,
                                const struct snapshot *snapshot, struct journal_entries *entries,
                                struct findings *findings, struct error *error)
{
    if (!snapshot)
        return journal_select(options->journal, &(struct journal_filter){.newest = 1}, entries,
                              error);
    const int64_t now = snapshot->cluster.taken_at;
    struct journal_filter filter = {.cluster = snapshot->cluster.name, .is_last_change = true};
    if (journal_select(options->journal, &filter, entries, error) != STATUS_OK)
        return STATUS_FAILED;
    check_prices(options, snapshot, entries, findings);
    entries_free(entries);
    filter = cross_check_filter(snapshot->cluster.name, cross_check_since(now, now));
    return journal_select(options->journal, &filter, entries, error);
}

static void check_journal(const struct doctor_options *options, const struct snapshot *snapshot,
                          struct journal_entries *entries, struct findings *findings)
{
    const bool may_write =
        !options->is_readonly && (!snapshot || (permission_to_change_any(snapshot) &&
                                                !journal_gives_own(options->journal, snapshot)));
    struct error error;
    if ((may_write && journal_check(options->journal, &error) != STATUS_OK) ||
        read_journal(options, snapshot, entries, findings, &error) != STATUS_OK) {
        if (may_write)
            note_unusable_journal(options, &error, findings);
    } else if (journal_check_not_cut(options->journal, &error) != STATUS_OK) {
        note_cut_journal(options, &error, findings);
    }
}

struct snapshot *doctor_examine(const struct doctor_options *options, struct source *source,
                                struct findings *findings)
{
    const struct read_request request = {.parts = PART_ACCOUNTS | PART_VIEWER | PART_JOBS |
                                                  WEIGHT_CHECK_PARTS |
                                                  (options->reads_users ? PART_USERS : 0)};
    struct snapshot *snapshot = NULL;
    struct error error;
    if (source_read(source, &request, &snapshot, &error) == STATUS_OK) {
        doctor_check_policy(snapshot, options->config, findings);
        doctor_check_budgets(snapshot, options->config, findings);
        doctor_check_nodecay(source, snapshot, options->config, findings);
        doctor_check_jobs(snapshot, findings);
        doctor_check_books(snapshot, options->config, findings);
        if (!options->skips_weights)
            doctor_check_weights(snapshot, options->config, source->is_simulated, findings);
    } else {
        snapshot = NULL;
        doctor_note_source_failure(&error, findings);
    }
    struct journal_entries entries = {0};
    check_journal(options, snapshot, &entries, findings);
    if (snapshot) {
        check_database(source, snapshot, &entries, findings);
        doctor_check_clusters(source, snapshot, options->config, findings);
    }
    entries_free(&entries);
    return snapshot;
}
