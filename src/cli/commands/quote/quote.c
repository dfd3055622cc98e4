/* budgettop quote: what a job would cost, from sbatch's options or a batch script. */
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/commands/quote/brief.h"
#include "cli/commands/quote/print.h"
#include "cli/commands/weights_input.h"
#include "query/quote_payer.h"
#include "weights/readers/batch_script.h"
#include "weights/readers/sbatch_options.h"

static enum status read_script(const char *path, struct job_request *request, struct error *error)
{
    struct buffer content = {0};
    enum status status = file_read_keeping_byte_order_mark(path, SCRIPT_MAX_BYTES, &content, error);
    if (status == STATUS_OK && script_parse(buffer_text(&content), request, error) != STATUS_OK)
        status = fail_within(error, "%s", path);
    buffer_free(&content);
    return status;
}

static enum status read_request(const struct session *session, struct job_request *request,
                                struct error *error)
{
    const char *script = session_operand(session, 0);
    if (script && read_script(script, request, error) != STATUS_OK)
        return STATUS_FAILED;
    sbatch_options_override(request);
    /* SBATCH_* variables are this user's: they do not apply with --user or --alloc. */
    if (!session_has(session, "user") && !session_has(session, "alloc") &&
        sbatch_options_of_environment(request, error) != STATUS_OK)
        return STATUS_FAILED;
    sbatch_options_override(request);
    for (size_t i = 0; i < session->arguments.flag_count; i++) {
        const struct given_flag *given = &session->arguments.flags[i];
        const char *name = given->flag->name;
        const struct sbatch_option *option = sbatch_option_of_name(name);
        if (!option || text_equal(name, "clusters"))
            continue;
        if (session_has(session, "alloc") &&
            !text_list_has("partition,account,qos,time,time-min,array", name))
            return fail_usage(error, "--alloc is the whole allocation, so --%s has no part", name);
        if (sbatch_option_set(option, given->value, request, error) != STATUS_OK)
            return STATUS_USAGE;
    }
    /* As in sbatch, -M goes before the script's; the session has followed it. */
    if (session_has(session, "clusters"))
        request->clusters = NULL;
    if (request_finish(request, error) != STATUS_OK)
        return script ? fail_within(error, "%s", script) : STATUS_USAGE;
    if (session_has(session, "alloc"))
        request->unpriced.count = 0;
    return STATUS_OK;
}

/* Slurm matches a generic resource and its type in their exact letter case. */
static enum status check_spelling(const struct snapshot *snapshot, const char *typed,
                                  struct error *error)
{
    const char *count = strrchr(typed, ':');
    const bool has_count = count && count[1] >= '0' && count[1] <= '9';
    const struct short_text name =
        text_short("%.*s", (int)(has_count ? (size_t)(count - typed) : strlen(typed)), typed);
    const char *similar = NULL;
    for (size_t i = 0; i < snapshot->node_count; i++) {
        const char *gres = snapshot->nodes[i].gres;
        if (strstr(gres, name.text))
            return STATUS_OK;
        similar = strcasestr(gres, name.text) ? gres : similar;
    }
    return similar ? fail(error, "Slurm refuses '%s' for its letter case: the nodes have %.200s",
                          name.text, similar)
                   : STATUS_OK;
}

static enum status check_cluster(const struct snapshot *snapshot, struct job_request *request,
                                 struct error *error)
{
    const struct cluster_facts *cluster = &snapshot->cluster;
    for (size_t i = 0; i < request->gres_as_typed.count; i++) {
        if (check_spelling(snapshot, request->gres_as_typed.items[i], error) != STATUS_OK)
            return STATUS_FAILED;
    }
    if (request->newest_option && *cluster->release &&
        strcmp(cluster->release, request->newest_option_release) < 0)
        return fail(error, "the sbatch of Slurm %s refuses --%s, which came with %s",
                    cluster->release, request->newest_option, request->newest_option_release);
    if (request->clusters && !text_equal_caseless(request->clusters, cluster->name))
        request_remark(request, &request->unpriced, "--clusters may send it to another cluster");
    return STATUS_OK;
}

/* For --weights with --alloc: a cluster of one partition, whose formula is Slurm's default. */
static struct snapshot *made_up_cluster(const char *partition_name)
{
    struct snapshot *snapshot = snapshot_new();
    struct partition *partition = snapshot_add_partition(snapshot);
    partition->name = arena_text(&snapshot->arena, partition_name);
    partition->is_default = true;
    partition->max_time_minutes = UNLIMITED;
    snapshot->policy.is_known = true;
    snapshot->policy.formula = FORMULA_SUM;
    snapshot_finish(snapshot);
    return snapshot;
}

static void keep_default_partition(struct weights_input *input)
{
    for (size_t i = 0; i < input->partition_count; i++) {
        if (input->partitions[i]->is_default) {
            input->partitions[0] = input->partitions[i];
            input->partition_count = 1;
        }
    }
}

static struct tariff tariff_for(const struct session *session, struct weights_input *input,
                                const struct partition *partition)
{
    struct tariff tariff = tariff_of(input->snapshot, partition, &input->arena);
    if (session_has(session, "weights"))
        tariff = tariff_reweighted(&tariff, session_value(session, "weights"), &input->arena);
    if (session_has(session, "max-tres") || session_has(session, "max-tres-gres")) {
        tariff.knows_formula = true;
        tariff.formula =
            session_has(session, "max-tres-gres") ? FORMULA_MAX_TRES_GRES : FORMULA_MAX_TRES;
    }
    return tariff;
}

static enum status place_job(const struct session *session, struct weights_input *input,
                             const struct tariff *tariff, const struct job_request *request,
                             struct placement *placement, struct error *error)
{
    const char *given = session_value(session, "alloc");
    if (!given)
        return placement_find(input->snapshot, tariff, request, &input->arena, placement, error);
    if (tariff->kind == TARIFF_INVALID || !tariff->knows_formula)
        return fail(error, "%s", tariff_formula_text(tariff, &input->arena));
    struct tres_list allocated;
    if (tres_list_parse(given, &input->arena, &allocated, error) != STATUS_OK ||
        placement_given(tariff, allocated, &input->arena, placement, error) != STATUS_OK)
        return fail_within(error, "--alloc");
    return STATUS_OK;
}

static enum status check_qos(const struct weights_input *input, const char *qos,
                             struct error *error)
{
    const struct holder *holder = NULL;
    if (!qos || !(input->snapshot->cluster.parts & PART_ACCOUNTS))
        return STATUS_OK;
    return snapshot_resolve_holder(input->snapshot, text_short("qos:%s", qos).text, &holder, error);
}

static enum status quote_each(struct session *session, struct weights_input *input,
                              const struct job_request *request, struct error *error)
{
    struct arena *arena = &input->arena;
    const struct payer_choice choice = {input->account, session_value(session, "user"),
                                        request->qos, input->price};
    struct quote_sheet sheet = {.request = request,
                                .payer = quote_payer_of(input->config, input->snapshot, &choice),
                                .has_accounts = input->snapshot->cluster.parts & PART_ACCOUNTS,
                                .count = input->partition_count,
                                .enforcement = policy_enforcement(&input->snapshot->policy)};
    sheet.rows = arena_new(arena, sheet.count + 1, sizeof *sheet.rows);
    error_format(error, "the cluster has no partitions");
    bool has_any = request->unpriced.count > 0;
    for (size_t i = 0; i < sheet.count; i++) {
        struct quote_row *row = &sheet.rows[i];
        row->partition = input->partitions[i];
        if (request->unpriced.count > 0)
            continue;
        struct tariff tariff = tariff_for(session, input, row->partition);
        struct placement placement;
        if (place_job(session, input, &tariff, request, &placement, error) != STATUS_OK) {
            row->refusal = arena_text(arena, error->message);
            if (*row->partition->name && !session_has(session, "alloc"))
                error_prefix(error, "cannot quote the job in %s", row->partition->name);
            continue;
        }
        row->quote =
            quote_make(input->snapshot, row->partition, request, &placement, &sheet.payer, arena);
        row->is_weighted = *tariff.partition->billing_weights;
        has_any = true;
    }
    if (!has_any)
        return STATUS_FAILED;
    enum status status = STATUS_OK;
    if (session_has(session, "brief"))
        quote_brief_print(input, &sheet);
    else
        status = quote_sheet_print(session, &sheet, error);
    for (size_t i = 0; status == STATUS_OK && i < request->warnings.count; i++)
        session_warn("%s", request->warnings.items[i]);
    return status;
}

static enum status quote(struct session *session, struct job_request *request,
                         struct weights_input *input, struct error *error)
{
    if (session_has(session, "brief") && !session_is_for_people(session))
        return fail_usage(error, "--brief prints one line of text, so it takes no other format");
    const char *weights = session_value(session, "weights");
    if (weights && weights_validate(weights, "", error) != STATUS_OK)
        return STATUS_FAILED;
    enum status status = read_request(session, request, error);
    if (status != STATUS_OK)
        return status;
    struct weights_input_request wanted = {.more_parts = PART_ACCOUNTS | PART_VIEWER,
                                           .account = request->account,
                                           .partitions = request->partitions};
    if (weights && session_has(session, "alloc") && !session_has(session, "slurm-conf")) {
        wanted.made_up = made_up_cluster(request->partitions);
        wanted.partitions = NULL;
    }
    const struct passwd *login = getpwuid(getuid());
    wanted.user = session_has(session, "user") ? session_value(session, "user")
                  : login                      ? arena_text(&request->arena, login->pw_name)
                                               : NULL;
    status = weights_input_open(session, wanted, input, error);
    if (status == STATUS_OK)
        status = check_qos(input, request->qos, error);
    if (status == STATUS_OK)
        status = check_cluster(input->snapshot, request, error);
    if (status != STATUS_OK)
        return status;
    if (!request->partitions)
        keep_default_partition(input);
    return quote_each(session, input, request, error);
}

static enum status run(struct session *session, struct error *error)
{
    struct job_request request = {0};
    struct weights_input input = {0};
    enum status status = quote(session, &request, &input, error);
    weights_input_close(&input);
    request_free(&request);
    return status;
}

static const struct flag flags[] = {
    {"brief", 0, NULL, "one line: the worst case, what is left, and any warning"},
    {"partition", 'p', "NAMES", "a quote for each of these partitions"},
    {"account", 'A', "ACCOUNT", "at its price and within its budgets; else the user's default"},
    {"qos", 'q', "QOS", "with its UsageFactor and its budget"},
    {"user", 'u', "USER", "as if this user submitted it"},
    {"time", 't', "TIME", "the time limit, for the worst case"},
    {"time-min", 0, "TIME", "the least time that it would start with"},
    {"nodes", 'N', "N[-M]", "nodes; this and what follows are as in sbatch"},
    {"ntasks", 'n', "N", "tasks"},
    {"ntasks-per-node", 0, "N", "tasks on each node"},
    {"ntasks-per-socket", 0, "N", "at most so many tasks on each socket"},
    {"ntasks-per-core", 0, "N", "tasks on each core"},
    {"ntasks-per-gpu", 0, "N", "tasks for each GPU"},
    {"cpus-per-task", 'c', "N", "CPUs for each task"},
    {"cpus-per-gpu", 0, "N", "CPUs for each GPU"},
    {"mincpus", 0, "N", "at least so many CPUs on each node"},
    {"sockets-per-node", 0, "N", "only nodes with so many sockets"},
    {"cores-per-socket", 0, "N", "only nodes with so many cores on a socket"},
    {"threads-per-core", 0, "N", "threads used on each core"},
    {"hint", 0, "HINT", "nomultithread uses one thread of each core"},
    {"mem", 0, "SIZE", "memory on each node; 0 is all of it"},
    {"mem-per-cpu", 0, "SIZE", "memory for each CPU"},
    {"mem-per-gpu", 0, "SIZE", "memory for each GPU"},
    {"gres", 0, "LIST", "generic resources on each node, such as gpu:a100:2"},
    {"gpus", 'G', "[TYPE:]N", "GPUs in all"},
    {"gpus-per-node", 0, "[TYPE:]N", "GPUs on each node"},
    {"gpus-per-socket", 0, "[TYPE:]N", "GPUs for each socket"},
    {"gpus-per-task", 0, "[TYPE:]N", "GPUs for each task"},
    {"tres-per-task", 0, "LIST", "for each task, such as cpu=4,gres/gpu=1"},
    {"licenses", 'L', "LIST", "licences, such as matlab:2"},
    {"exclusive", 0, NULL, "whole nodes"},
    {"constraint", 'C', "FEATURES", "only nodes with these features"},
    {"nodelist", 'w', "NODES", "on these nodes"},
    {"exclude", 'x', "NODES", "not on these nodes"},
    {"array", 'a', "INDEXES", "a job for each index"},
    {"alloc", 0, "TRES", "the allocation itself, such as cpu=4,mem=8G"},
    {"weights", 0, "STRING", "these weights; with --alloc, no cluster is needed"},
    {"max-tres", 0, NULL, "bill as under PriorityFlags=MAX_TRES"},
    {"max-tres-gres", 0, NULL, "bill as under PriorityFlags=MAX_TRES_GRES"},
    PRICE_FLAG,
    SLURM_CONF_FLAG,
    {0},
};

const struct command command_quote = {
    .name = "quote",
    .operands = "[SCRIPT]",
    .summary = "what a job would cost, from sbatch's options or a batch script",
    .groups = FLAGS_FORMAT,
    .flags = flags,
    .run = run,
};
