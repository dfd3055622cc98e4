/* budgettop init: a first configuration, from prices or from the cloud's price list. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/commands/init/advice.h"
#include "cli/commands/init/draft.h"
#include "cli/commands/price.h"
#include "cloud/fleet.h"
#include "journal/journal.h"
#include "query/doctor/ignored_weights.h"
#include "weights/check.h"

#define CLOUD_SAFETY "0.9"

static enum status fail_as_existing(const char *path, struct error *error)
{
    return fail(error,
                "%s exists, and init never writes over a configuration; budgettop doctor says "
                "what is left to do, and init --dry-run what init would write",
                path);
}

static enum status check_flags(const struct session *session, struct error *error)
{
    static const char *const cloud_flags[] = {"region",  "spot", "from",    "endpoint",
                                              "refresh", "cpus", "provider"};
    const bool has_price = session_has(session, "price");
    const bool has_rate_card = session_has(session, "core-price");
    const bool has_own_price = has_price || has_rate_card;
    const int sources = has_price + has_rate_card + session_has(session, "instance") +
                        session_has(session, "fleet-config");
    if (sources > 1)
        return fail_usage(error,
                          "choose one of --core-price, --price, --instance and --fleet-config");
    if (!has_rate_card && (session_has(session, "gpu-price") || session_has(session, "gb-price")))
        return fail_usage(error, "--gpu-price and --gb-price go with --core-price");
    for (size_t i = 0; has_own_price && i < COUNT_OF(cloud_flags); i++)
        if (session_has(session, cloud_flags[i]))
            return fail_usage(error, "--%s is for a cloud price, not for %s", cloud_flags[i],
                              has_price ? "--price" : "--core-price");
    if (!has_price && session_has(session, "tres"))
        return fail_usage(error, "--tres goes with --price; init chooses it for other prices");
    if (!has_own_price && session_has(session, "currency"))
        return fail_usage(error,
                          "--currency goes with a price of your own; a price list has its own");
    if (sources == 0 && access(FLEET_USUAL_PATH, F_OK) != 0)
        return fail_usage(
            error, "say what an hour costs, as in --core-price 0.05 --gpu-price 1.20, "
                   "or name a cloud instance with --instance; there is no " FLEET_USUAL_PATH);
    if (session_has(session, "provider") && !session_has(session, "instance"))
        return fail_usage(error, "--provider goes with --instance; ParallelCluster is on AWS");
    if (session->is_demo)
        return fail_usage(error, "the demo has its own prices, and needs no init");
    if (session->is_readonly && !session_has(session, "dry-run"))
        return fail(error, "init writes a file, which --readonly forbids; try --dry-run");
    return STATUS_OK;
}

static enum status config_draft_from_cloud(struct config_draft *draft, struct session *session,
                                           struct error *error)
{
    struct read_request request = {.parts = PART_PARTITIONS | PART_NODES | PART_POLICY};
    const struct priced_snapshot *priced = NULL;
    const struct snapshot *snapshot = NULL;
    if (session_read(session, &request, &priced, error) == STATUS_OK)
        snapshot = priced->snapshot;
    else
        session_warn("cannot ask Slurm how many CPUs it counts: %s", error->message);
    if (session_has(session, "instance"))
        return config_draft_from_instances(draft, session, snapshot, error);
    return config_draft_from_fleet(draft, session, snapshot,
                                   session_value_or(session, "fleet-config", FLEET_USUAL_PATH),
                                   error);
}

/* A configuration is read from any folder, so a path in it must not be relative. */
static const char *absolute_path(const char *path, struct arena *arena)
{
    char *folder = path[0] != '/' && path[0] != '\0' ? getcwd(NULL, 0) : NULL;
    const char *absolute =
        folder ? arena_format(arena, "%s/%s", folder, path) : arena_text(arena, path);
    free(folder);
    return absolute;
}

static enum status make_draft(struct config_draft *draft, struct session *session, const char *path,
                              struct error *error)
{
    const struct config *defaults = NULL;
    if (session_replace_config(session, "", path, error) != STATUS_OK ||
        session_config(session, &defaults, error) != STATUS_OK)
        return STATUS_FAILED;
    draft->journal_path =
        absolute_path(session_value_or(session, "journal", defaults->journal_path), &draft->arena);
    draft->keeps_decay = session_has(session, "keep-decay");
    draft->price = session_value(session, "price");
    const bool has_rate_card = session_has(session, "core-price");
    draft->safety =
        session_value_or(session, "safety", draft->price || has_rate_card ? "1" : CLOUD_SAFETY);
    draft->currency = session_value_or(session, "currency", "USD");
    draft->tres = session_value_or(session, "tres", "cpu");
    if (has_rate_card)
        return config_draft_from_rate_card(draft, session, error);
    return draft->price ? STATUS_OK : config_draft_from_cloud(draft, session, error);
}

static enum status write_new_file(const char *path, const struct buffer *text, struct error *error)
{
    enum {
        READABLE_BY_ALL = 0644
    };
    char *copy = memory_copy_text(path);
    enum status status = file_make_folder(dirname(copy), error);
    free(copy);
    if (status != STATUS_OK)
        return status;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, READABLE_BY_ALL);
    if (descriptor < 0 && errno == EEXIST)
        return fail_as_existing(path, error);
    if (descriptor < 0)
        return fail(error, "cannot write %s: %s; run init as root, or name a file with --config",
                    path, strerror(errno));
    if (fchmod(descriptor, READABLE_BY_ALL) != 0 ||
        !file_write_all(descriptor, buffer_text(text), text->length) || fsync(descriptor) != 0) {
        status = fail(error, "cannot write %s: %s", path, strerror(errno));
        unlink(path);
    }
    close(descriptor);
    return status;
}

/* The file is written, so nothing here fails the command. */
static void finish_setup(const struct config_draft *draft, struct session *session,
                         const char *path)
{
    const struct config *config = NULL;
    struct error problem;
    (void)fputs(buffer_text(&draft->reasons), stdout);
    if (session_config(session, &config, &problem) == STATUS_OK) {
        struct rate rate = config_rate(config, NULL, NULL);
        text_print_line(stdout, "Wrote %s: %s.", path, rate_price_text(&rate).text);
    }
    if (journal_create(draft->journal_path, session_value(session, "group"), &problem) == STATUS_OK)
        text_print_line(stdout, "The journal is %s.", draft->journal_path);
    else
        session_warn("the journal is not set up: %s", problem.message);
    if (advice_print(draft, session, &problem) != STATUS_OK)
        session_warn("there is no cluster to examine, so run budgettop doctor later: %s",
                     problem.message);
}

/* For --dry-run, whose standard output is the file alone. */
static void preview_advice(struct config_draft *draft, struct session *session)
{
    const struct read_request request = {.parts = WEIGHT_CHECK_PARTS | PART_JOBS};
    const struct priced_snapshot *priced = NULL;
    struct finding finding;
    struct error unused;
    if (session_read(session, &request, &priced, &unused) != STATUS_OK)
        return;
    (void)fflush(stdout);
    (void)advice_print_conf_changes(stderr, draft, priced->snapshot);
    if (ignored_weights_find(priced->snapshot, priced->config, NULL, &draft->arena, &finding))
        session_warn("%s; %s. To fix that: %s", finding.text, finding.effect, finding.fix);
}

static enum status run_init(struct session *session, struct error *error)
{
    const char *path = config_site_path(session_value(session, "config"));
    bool is_dry_run = session_has(session, "dry-run");
    struct stat present;
    if (!is_dry_run && lstat(path, &present) == 0)
        return fail_as_existing(path, error);
    struct config_draft draft = {0};
    struct buffer text = {0};
    enum status status = check_flags(session, error);
    if (status == STATUS_OK)
        status = make_draft(&draft, session, path, error);
    if (status == STATUS_OK)
        status = config_draft_format(&draft, &text, error);
    if (status == STATUS_OK && session_replace_config(session, buffer_text(&text),
                                                      "the new configuration", error) != STATUS_OK)
        status = STATUS_USAGE;
    if (status == STATUS_OK && is_dry_run) {
        (void)fputs(buffer_text(&text), stdout);
        preview_advice(&draft, session);
    }
    if (status == STATUS_OK && !is_dry_run)
        status = write_new_file(path, &text, error);
    if (status == STATUS_OK && !is_dry_run)
        status = session_replace_config(session, buffer_text(&text), path, error);
    if (status == STATUS_OK && !is_dry_run)
        finish_setup(&draft, session, path);
    buffer_free(&text);
    config_draft_free(&draft);
    return status;
}

static const struct flag flags[] = {
    {"core-price", 0, "[PART=]MONEY", "what a core-hour costs; init works out the billing weights"},
    {"gpu-price", 0, "[PART=]MONEY", "with --core-price: a GPU-hour; also TYPE=MONEY"},
    {"gb-price", 0, "[PART=]MONEY", "with --core-price: a GB of memory for an hour (0)"},
    {"price", 0, "PRICE", "of one TRES-hour: a decimal, or \"node price / count\""},
    {"tres", 0, "NAME", "with --price: the TRES that budgets are kept in (cpu)"},
    {"currency", 0, "CODE", "of those prices (USD)"},
    {"instance", 0, "[PART=]TYPE",
     "take the price of this cloud instance type; one for each partition"},
    {"provider", 0, "NAME", "aws, or azure (the default for a Standard_ size)"},
    {"fleet-config", 0, "FILE", "ParallelCluster's fleet-config.json, if not in its usual place"},
    PRICE_FLAGS,
    {"cpus", 0, "COUNT", "the CPUs that Slurm counts on a node, where it cannot be asked"},
    {"safety", 0, "SHARE", "how much of a budget becomes the limit (1; 0.9 for cloud prices)"},
    {"keep-decay", 0, NULL, "leave fair share's decay on; each budget then needs nodecay"},
    {"journal", 0, "FILE", "keep the journal here"},
    {"group", 0, "NAME", "let this unix group write the journal"},
    {"dry-run", 0, NULL, "print the configuration, and write nothing"},
    {0},
};

const struct command command_init = {
    .name = "init",
    .summary = "set a price, and say what slurm.conf needs and what to run next",
    .flags = flags,
    .run = run_init,
};
