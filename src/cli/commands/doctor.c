/* budgettop doctor: prints the findings of query/doctor/doctor.h. */
#include <stdlib.h>

#include "cli/commands/doctor.h"
#include "cli/paragraph.h"
#include "query/doctor/audience.h"
#include "query/doctor/doctor.h"
#include "rules/visibility.h"

enum doctor_column {
    SEVERITY,
    CODE,
    SUBJECT,
    TEXT,
    EFFECT,
    FIX,
    PLACE
};

#define INDENT 9

static const struct column columns[] = {
    [SEVERITY] = {"severity", "SEVERITY", 0, NULL}, [CODE] = {"code", "CODE", 0, NULL},
    [SUBJECT] = {"subject", "SUBJECT", 0, NULL},    [TEXT] = {"text", "FINDING", 0, NULL},
    [EFFECT] = {"effect", "EFFECT", 0, NULL},       [FIX] = {"mend", "MEND", 0, NULL},
    [PLACE] = {"place", "PLACE", 0, NULL},
};

void doctor_print_finding(const struct finding *finding)
{
    char *headline = memory_format("%s%s%s [%s]", finding->subject, *finding->subject ? ": " : "",
                                   finding->text, finding->code);
    paragraph_print(finding->severity == SEVERITY_ERROR ? "ERROR" : "WARNING", INDENT, headline);
    free(headline);
    paragraph_print("  effect", INDENT, finding->effect);
    if (*finding->place)
        text_print_line(stdout, "%-*sin %s:", INDENT, "  fix", finding->place);
    paragraph_print_whole(*finding->place ? "" : "  fix", INDENT, finding->fix);
    putchar('\n');
}

void doctor_print_step(struct setup_step step)
{
    text_print_line(stdout, "Next, %s:", step.what);
    text_print_line(stdout, "    %s", step.command);
}

struct tally {
    size_t errors;
    size_t warnings;
};

static struct short_text tally_text(struct tally tally)
{
    return text_short("%zu error%s, %zu warning%s", tally.errors, text_plural(tally.errors),
                      tally.warnings, text_plural(tally.warnings));
}

/* With a snapshot, those that do not concern its viewer are only counted. */
static void print_findings(const struct findings *findings, const struct snapshot *snapshot)
{
    struct tally shown = {0};
    struct tally for_admins = {0};
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        const bool is_shown = !snapshot || doctor_concerns_viewer(snapshot, finding);
        struct tally *tally = is_shown ? &shown : &for_admins;
        tally->errors += finding->severity == SEVERITY_ERROR;
        tally->warnings += finding->severity != SEVERITY_ERROR;
        if (is_shown)
            doctor_print_finding(finding);
    }
    if (shown.errors || shown.warnings)
        printf("%s.\n", tally_text(shown).text);
    else
        puts(findings->count ? "No findings about your own budgets." : "No findings.");
    if (for_admins.errors || for_admins.warnings)
        printf("For administrators: %s. budgettop doctor --all lists them.\n",
               tally_text(for_admins).text);
}

static enum status list_findings(struct session *session, const struct findings *findings,
                                 struct error *error)
{
    struct listing *listing = NULL;
    const enum status status =
        session_open_listing(session, "findings", columns, COUNT_OF(columns), &listing, error);
    if (status != STATUS_OK)
        return status;
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        listing_text(listing, SEVERITY, severity_word(finding->severity));
        listing_text(listing, CODE, finding->code);
        listing_text(listing, SUBJECT, finding->subject);
        listing_text(listing, TEXT, finding->text);
        listing_text(listing, EFFECT, finding->effect);
        listing_text(listing, FIX, finding->fix);
        listing_text(listing, PLACE, finding->place);
        listing_end_row(listing);
    }
    session_close_listing(session, listing);
    return STATUS_OK;
}

enum status doctor_collect(struct session *session, bool skips_weights, struct findings *findings,
                           struct snapshot **snapshot, struct error *error)
{
    const struct config *config = NULL;
    struct source *source = NULL;
    if (session_config(session, &config, error) != STATUS_OK)
        return STATUS_FAILED;
    const enum status opened = session_source(session, &source, error);
    if (opened == STATUS_USAGE)
        return opened;
    if (opened != STATUS_OK) {
        doctor_note_source_failure(error, findings);
        return STATUS_OK;
    }
    struct journal *journal = journal_open(config, source);
    *snapshot = doctor_examine(
        &(struct doctor_options){config, journal, session->is_readonly, true, skips_weights},
        source, findings);
    journal_close(journal);
    return STATUS_OK;
}

static void print_next_step(struct session *session, const struct snapshot *snapshot,
                            const struct findings *findings)
{
    const struct config *config = NULL;
    struct error unused;
    if (!snapshot || visibility_may_be_limited(snapshot) ||
        session_config(session, &config, &unused) != STATUS_OK)
        return;
    const struct setup_step step = setup_next_step(snapshot, config, findings);
    if (step.what) {
        putchar('\n');
        doctor_print_step(step);
    }
}

static enum status run_doctor(struct session *session, struct error *error)
{
    struct findings findings = {0};
    struct snapshot *snapshot = NULL;
    enum status status = doctor_collect(session, false, &findings, &snapshot, error);
    const struct output_options *output = session_output(session);
    if (status == STATUS_OK && output->format == OUTPUT_TABLE && !output->fields) {
        print_findings(&findings, session_has(session, "all") ? NULL : snapshot);
        print_next_step(session, snapshot, &findings);
    } else if (status == STATUS_OK) {
        status = list_findings(session, &findings, error);
    }
    session->exit_status = findings_count(&findings, SEVERITY_ERROR) ? STATUS_FAILED : STATUS_OK;
    findings_free(&findings);
    snapshot_release(snapshot);
    return status;
}

static const struct flag flags[] = {
    {"all", 'a', NULL, "also list the findings that are for administrators"},
    {0},
};

const struct command command_doctor = {
    .name = "doctor",
    .operands = "",
    .summary = "find what keeps budgets from working, and how to fix it",
    .groups = FLAGS_FORMAT,
    .flags = flags,
    .run = run_doctor,
};
