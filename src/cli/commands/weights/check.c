/* budgettop weights check: billing weights that charge jobs wrongly. */
#include "weights/check.h"
#include "cli/commands/optional.h"
#include "cli/commands/weights_input.h"
#include "weights/readers/slurm_conf.h"

enum {
    PARTITION,
    SEVERITY,
    CODE,
    TEXT,
    EFFECT,
    FIX
};

static const struct column columns[] = {
    [PARTITION] = {"partition", "PARTITION", 0, NULL},
    [SEVERITY] = {"severity", "SEVERITY", 0, NULL},
    [CODE] = {"code", "CODE", 0, NULL},
    [TEXT] = {"text", "FINDING", 0, NULL},
    [EFFECT] = {"effect", "EFFECT", 0, NULL},
    [FIX] = {"mend", "MEND", 0, NULL},
};

static void keep_chosen_partitions(struct findings *findings, const struct weights_input *input)
{
    size_t kept = 0;
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        bool is_chosen = !*finding->subject;
        for (size_t j = 0; j < input->partition_count && !is_chosen; j++)
            is_chosen = text_equal(finding->subject, input->partitions[j]->name);
        if (is_chosen)
            findings->items[kept++] = *finding;
    }
    findings->count = kept;
}

static void print_findings(const struct findings *findings, size_t partition_count)
{
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        text_print_line(
            stdout, "%s: %s: %s; %s [%s]", *finding->subject ? finding->subject : "(cluster)",
            severity_word(finding->severity), finding->text, finding->effect, finding->code);
        text_print_line(stdout, "    fix: %s", finding->fix);
    }
    if (findings->count == 0)
        printf("No findings in %zu partition%s.\n", partition_count, text_plural(partition_count));
}

static enum status list_findings(struct session *session, const struct findings *findings,
                                 struct error *error)
{
    struct listing *listing = NULL;
    enum status status =
        session_open_listing(session, "findings", columns, COUNT_OF(columns), &listing, error);
    if (status != STATUS_OK)
        return status;
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        listing_text(listing, PARTITION, null_if_empty(finding->subject));
        listing_text(listing, SEVERITY, severity_word(finding->severity));
        listing_text(listing, CODE, finding->code);
        listing_text(listing, TEXT, finding->text);
        listing_text(listing, EFFECT, finding->effect);
        listing_text(listing, FIX, finding->fix);
        listing_end_row(listing);
    }
    session_close_listing(session, listing);
    return STATUS_OK;
}

static void find_problems(struct session *session, const struct snapshot *snapshot,
                          struct findings *findings)
{
    bool is_live = !session_has(session, "slurm-conf") && !session->is_demo;
    struct snapshot *on_file = is_live ? slurm_conf_of_cluster(snapshot) : NULL;
    if (!snapshot->policy.is_known)
        session_warn("this source does not give the formula, so what jobs pay was not checked");
    else if (is_live && !on_file)
        session_warn("the live weights were not compared with slurm.conf: cannot read '%s' here",
                     snapshot->policy.slurm_conf_path);
    weight_check(snapshot, on_file, findings);
    snapshot_release(on_file);
}

static enum status check(struct session *session, struct weights_input *input, struct error *error)
{
    struct findings findings = {0};
    find_problems(session, input->snapshot, &findings);
    keep_chosen_partitions(&findings, input);
    enum status status = STATUS_OK;
    if (session_is_for_people(session))
        print_findings(&findings, input->partition_count);
    else
        status = list_findings(session, &findings, error);
    for (size_t i = 0; session_has(session, "strict") && i < findings.count; i++) {
        if (findings.items[i].severity != SEVERITY_NOTE)
            session->exit_status = STATUS_FAILED;
    }
    findings_free(&findings);
    return status;
}

static enum status run(struct session *session, struct error *error)
{
    return weights_input_run(session, check, error);
}

static const struct flag flags[] = {
    PARTITION_FLAG,
    {"strict", 0, NULL, "exit with 1 after a warning or an error"},
    SLURM_CONF_FLAG,
    {0},
};

const struct command command_weights_check = {
    .name = "weights check",
    .summary = "find billing weights that charge jobs wrongly",
    .groups = FLAGS_FORMAT,
    .flags = flags,
    .run = run,
};
