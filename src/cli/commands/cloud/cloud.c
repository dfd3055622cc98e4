/* budgettop cloud: what the job history would cost on AWS or Azure. */
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/commands/cloud/cloud.h"
#include "cloud/stream.h"

struct cloud_run {
    struct session *session;
    const char *input; /* NULL for the database */
    uint32_t lists;    /* enum cloud_list */
    struct catalog catalogs[ESTIMATE_CATALOGS];
    struct estimate_options options;
    struct summary summary;
    struct job_lines lines;
    struct arena arena;
};

static enum status choose_lists(struct cloud_run *run, struct error *error)
{
    static const char *const names[] = {"jobs", "totals", "instances", "accounts"};
    enum output_format format = session_output(run->session)->format;
    bool is_flat = format == OUTPUT_CSV || format == OUTPUT_PARSABLE;
    const char *asked = session_value(run->session, "list");
    if (!asked) {
        run->lists = is_flat ? LIST_JOBS : LIST_ALL;
        return STATUS_OK;
    }
    for (struct span rest = span_of(asked); run->lists == 0 || rest.length > 0;) {
        struct span name = span_take(&rest, ',');
        size_t found = 0;
        while (found < COUNT_OF(names) && !span_is_caseless(name, names[found]))
            found++;
        if (found == COUNT_OF(names))
            return fail_usage(error, "--list takes jobs, totals, instances and accounts");
        run->lists |= 1U << found;
    }
    if (is_flat && (run->lists & (run->lists - 1)) != 0)
        return fail_usage(error, "--csv and -P print one table: give --list one name");
    return STATUS_OK;
}

static enum status choose_fit(struct cloud_run *run, struct error *error)
{
    const char *rule = session_value_or(run->session, "fit", "cheapest");
    if (!text_equal_caseless(rule, "cheapest") && !text_equal_caseless(rule, "family"))
        return fail_usage(error, "--fit is cheapest or family, not \"%s\"", rule);
    run->options.rule = text_equal_caseless(rule, "family") ? FIT_FAMILY : FIT_CHEAPEST;
    run->options.any_nodes = session_has(run->session, "any-nodes");
    run->options.include_failed = session_has(run->session, "include-failed");
    run->options.customer_facing = session_has(run->session, "customer-facing");
    return STATUS_OK;
}

static void use_catalog(struct cloud_run *run, size_t position, enum provider provider)
{
    run->options.catalogs[position] = &run->catalogs[position];
    run->summary.provider_words[position] = provider_word(provider);
    run->summary.provider_titles[position] = provider_title(provider);
}

static enum status choose_catalogs(struct cloud_run *run, struct error *error)
{
    const char *name = session_value_or(run->session, "catalog", "current");
    enum provider provider = PROVIDER_AWS;
    if (provider_parse(session_value_or(run->session, "provider", "aws"), &provider, error) !=
        STATUS_OK)
        return STATUS_USAGE;
    use_catalog(run, 0, provider);
    if (catalog_builtin(name, provider, &run->catalogs[0])) {
        enum provider other = provider == PROVIDER_AWS ? PROVIDER_AZURE : PROVIDER_AWS;
        bool is_compared = (run->lists & LIST_ACCOUNTS) != 0 ||
                           session_output(run->session)->format == OUTPUT_JSON;
        if (is_compared && catalog_builtin(name, other, &run->catalogs[1]))
            use_catalog(run, 1, other);
        for (size_t i = 0; i < ESTIMATE_CATALOGS && run->options.rule == FIT_FAMILY; i++)
            catalog_keep_families(&run->catalogs[i]);
        return STATUS_OK;
    }
    if (access(name, F_OK) != 0)
        return fail(error, "--catalog is current, 2020 or a file, and there is no file %s", name);
    if (run->options.rule == FIT_FAMILY)
        return fail_usage(error, "--fit family needs the families of --catalog current or 2020");
    if (!session_has(run->session, "provider")) {
        run->summary.provider_words[0] = "cloud";
        run->summary.provider_titles[0] = "Cloud";
    }
    return catalog_load(name, &run->catalogs[0], error);
}

static enum status choose_dates(struct cloud_run *run, int64_t now, struct error *error)
{
    const char *from = session_value(run->session, "from");
    const char *to = session_value(run->session, "to");
    struct summary *summary = &run->summary;
    summary->ends = now + 1;
    if (to && date_parse_end(to, &summary->ends, error) != STATUS_OK)
        return fail_usage(error, "--to: %s", error->message);
    summary->starts = date_midnight(summary->ends - 1, -ESTIMATE_USUAL_DAYS);
    if (from && date_parse(from, &summary->starts, NULL, error) != STATUS_OK)
        return fail_usage(error, "--from: %s", error->message);
    if (summary->starts >= summary->ends)
        return fail_usage(error, "--from is not before %s", to ? "--to" : "now");
    return STATUS_OK;
}

static enum status choose_input(struct cloud_run *run, struct error *error)
{
    const struct session *session = run->session;
    run->input = session_value(session, "input");
    if (run->input && (session_has(session, "from") || session_has(session, "to")))
        return fail_usage(error, "--from and --to are for the database; for --input, "
                                 "give the dates to sacct");
    if (!run->input && (session_has(session, "columns") || session_has(session, "delimiter")))
        return fail_usage(error, "--columns and --delimiter need --input FILE, or - for a pipe");
    if (session_value_or(session, "delimiter", "|")[0] == '\0')
        return fail_usage(error, "--delimiter is empty");
    return !run->input ? choose_dates(run, clock_now(), error) : STATUS_OK;
}

/* A file needs the cluster only to tell which rate an account inherits. */
static enum status read_cluster(struct cloud_run *run, struct error *error)
{
    struct cluster_rates *rates = &run->summary.rates;
    enum status status = session_config(run->session, &rates->config, error);
    if (status != STATUS_OK || (run->input && rates->config->section_count == 0))
        return status;
    const struct priced_snapshot *priced = NULL;
    status =
        session_read(run->session, &(struct read_request){.parts = PART_ACCOUNTS}, &priced, error);
    if (status == STATUS_OK)
        run->options.snapshot = rates->snapshot = priced->snapshot;
    if (!run->input)
        return status == STATUS_OK ? choose_dates(run, priced->snapshot->cluster.taken_at, error)
                                   : status;
    if (status != STATUS_OK)
        session_warn("the cluster's accounts cannot be read, so one with no section of its own "
                     "in the configuration is charged at the site's rate, not at its parent's");
    return STATUS_OK;
}

static const char *trimmed_list(const char *typed, struct arena *arena)
{
    const char *list = NULL;
    for (struct span rest = span_of(typed ? typed : ""); rest.length > 0;) {
        const struct span name = span_trim(span_take(&rest, ','));
        list = arena_format(arena, "%s%s%.*s", list ? list : "", list ? "," : "", (int)name.length,
                            name.start);
    }
    return list;
}

/* A file may be of another cluster, so its accounts go by their names alone. */
static enum status choose_jobs(struct cloud_run *run, struct error *error)
{
    const struct selection accounts = {
        .accounts = trimmed_list(session_value(run->session, "accounts"), &run->arena)};
    run->options.selection =
        (struct selection){accounts.accounts, session_value(run->session, "users"), !run->input};
    if (run->input)
        return STATUS_OK;
    if (selection_names_any_qos(&accounts))
        return fail_usage(error, "-A takes accounts here, and no QOS");
    return selection_check(&accounts, run->summary.rates.snapshot, error);
}

static const char *charged_tres(void *context, const char *account)
{
    const struct cloud_run *run = context;
    struct rate rate = charge_rate(&run->summary.rates, account);
    return rate_has_price(&rate) ? rate.tres : NULL;
}

static void print_job(void *context, const struct priced_job *priced)
{
    const struct cloud_run *run = context;
    job_lines_add(&run->lines, priced);
}

static enum status read_jobs(struct cloud_run *run, struct estimate *estimate, struct error *error)
{
    const struct selection *selection = &run->options.selection;
    if (!run->input) {
        const struct time_range range = {run->summary.starts, run->summary.ends};
        return input_read_database(run->session, range, estimate, error);
    }
    struct sacct_options options = {
        .columns = session_value(run->session, "columns"),
        .delimiter = session_value(run->session, "delimiter"),
        .required_columns =
            (selection->accounts ? MISSING_ACCOUNT : 0U) | (selection->users ? MISSING_USER : 0U),
    };
    enum status status = input_read_file(run->input, &options, estimate, &run->summary.gaps, error);
    if (status != STATUS_OK || estimate->ended_jobs_seen > 0 || !estimate->first_read_error)
        return status;
    /* A total of 0 would pass for an answer. */
    summary_warn_of_unpriced(estimate);
    return fail(error, "%s: no ended job can be read; the first bad row fails because %s",
                stream_name(run->input), estimate->first_read_error);
}

static void close_job_lines(struct cloud_run *run, const struct estimate *estimate)
{
    if (run->lines.is_table && estimate->total.jobs == 0) {
        listing_discard(run->lines.listing);
        return;
    }
    session_close_listing(run->session, run->lines.listing);
    if (run->lines.is_table)
        putchar('\n');
}

static enum status price_and_print(struct cloud_run *run, struct error *error)
{
    run->options.charged_tres = charged_tres;
    run->options.context = run;
    if ((run->lists & LIST_JOBS) != 0) {
        run->options.visit = print_job;
        if (job_lines_open(&run->lines, run->session, &run->catalogs[0].currency, error) !=
            STATUS_OK)
            return STATUS_USAGE;
    }
    struct estimate *estimate = estimate_new(&run->options);
    run->summary.estimate = estimate;
    enum status status = read_jobs(run, estimate, error);
    if (status != STATUS_OK) {
        listing_discard(run->lines.listing);
    } else {
        estimate_finish(estimate);
        if (run->lines.listing)
            close_job_lines(run, estimate);
        status = summary_print_tables(&run->summary, run->session, run->lists, error);
    }
    if (status == STATUS_OK) {
        summary_print_notes(&run->summary, run->session);
        summary_warn_of_unpriced(estimate);
    }
    estimate_free(estimate);
    return status;
}

static enum status run_cloud(struct session *session, struct error *error)
{
    static enum status (*const steps[])(struct cloud_run *, struct error *) = {
        choose_lists, choose_fit,  choose_input,    choose_catalogs,
        read_cluster, choose_jobs, price_and_print,
    };
    struct cloud_run run = {.session = session};
    enum status status = STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(steps) && status == STATUS_OK; i++)
        status = steps[i](&run, error);
    for (size_t i = 0; i < ESTIMATE_CATALOGS; i++)
        catalog_free(&run.catalogs[i]);
    arena_free(&run.arena);
    return status;
}

static const struct flag flags[] = {
    {"from", 0, "DATE", "the first day of jobs from the database (30 days before the last)"},
    {"to", 0, "DATE", "the last day (today)"},
    {"input", 0, "FILE", "read sacct's output in place of the database; - is a pipe"},
    {"columns", 0, "LIST", "the --format that sacct was given, for input with no header"},
    {"delimiter", 0, "TEXT", "the --delimiter that sacct was given, where it is not evident"},
    {"provider", 0, "NAME", "aws (the default) or azure"},
    {"catalog", 0, "NAME", "current (the default), 2020, or a CSV file of instances"},
    {"fit", 0, "RULE", "cheapest (the default), or family for the 2020 calculator's rule"},
    {"include-failed", 0, NULL, "also price jobs that ended without completing"},
    {"any-nodes", 0, NULL, "let a job run on any number of instances"},
    {"customer-facing", 0, NULL, "name instances by kind and size, such as GPU(large)"},
    {"list", 0, "TABLES", "print only these of jobs, totals, instances, accounts"},
    {0},
};

const struct command command_cloud = {
    .name = "cloud",
    .operands = "",
    .summary = "what the job history would cost on AWS or Azure",
    .groups = FLAGS_FORMAT | FLAGS_SELECT,
    .flags = flags,
    .run = run_cloud,
};
