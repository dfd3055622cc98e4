#include "cli/each_cluster.h"

#include "cli/cluster_names.h"
#include "ui/terminal/terminal.h"

enum cluster_trait {
    IN_TURN = 1 << 0,      /* it is run on each */
    BY_ITSELF = 1 << 1,    /* it is run once, and deals with them */
    HAS_PROSE = 1 << 2,    /* for people it prints more than a table, so each gets a heading */
    COVERS_BOOKS = 1 << 3, /* without -M, it is for every cluster that has books */
    TAKES_HOLDER = 1 << 4, /* as its operand, which only some of them may have */
    CHECKS_USERS = 1 << 5, /* it fails for a user of -u who has no account */
    SEEKS = 1 << 6,        /* a job or an account that one cluster is enough to have */
};

/* Any other command takes one cluster. */
static const struct {
    const struct command *command;
    uint32_t traits;
} several_commands[] = {
    {&command_show, IN_TURN | CHECKS_USERS},
    {&command_grant, IN_TURN | TAKES_HOLDER},
    {&command_log, IN_TURN | TAKES_HOLDER},
    {&command_statement, IN_TURN | HAS_PROSE | TAKES_HOLDER},
    {&command_report, IN_TURN | HAS_PROSE | CHECKS_USERS},
    {&command_jobs, IN_TURN | HAS_PROSE | SEEKS},
    {&command_why, IN_TURN | HAS_PROSE | SEEKS},
    {&command_doctor, IN_TURN | HAS_PROSE},
    {&command_quote, IN_TURN | HAS_PROSE | SEEKS},
    {&command_weights, IN_TURN | HAS_PROSE},
    {&command_weights_check, IN_TURN | HAS_PROSE},
    {&command_cloud, IN_TURN | HAS_PROSE},
    {&command_sync, IN_TURN | HAS_PROSE | COVERS_BOOKS},
    {&command_notify, IN_TURN | HAS_PROSE | COVERS_BOOKS},
    {&command_close, BY_ITSELF | HAS_PROSE | COVERS_BOOKS},
    {&command_check, BY_ITSELF | CHECKS_USERS},
    {&command_metrics, BY_ITSELF | CHECKS_USERS},
    {&command_console, BY_ITSELF},
};

/* Each names what belongs to one cluster, or makes what cannot be joined. */
static const char *const one_cluster_flags[] = {"slurm-conf", "input", "html", "restore", "accept"};

/* In the document, and in its "clusters". */
#define CLUSTER_JSON_DEPTH 2

static uint32_t traits_of(const struct command *command)
{
    if (command == &command_console && !terminal_is_present())
        command = &command_show;
    for (size_t i = 0; i < COUNT_OF(several_commands); i++) {
        if (several_commands[i].command == command)
            return several_commands[i].traits;
    }
    return 0;
}

static enum status check_several(const struct session *session, struct error *error)
{
    const struct command *command = session->arguments.command;
    if (!traits_of(command))
        return fail_usage(error, "%s takes one cluster at a time: give -M one name", command->name);
    for (size_t i = 0; i < COUNT_OF(one_cluster_flags); i++) {
        if (session_has(session, one_cluster_flags[i]))
            return fail_usage(error, "--%s goes with one cluster: give -M one name",
                              one_cluster_flags[i]);
    }
    if (session_operand(session, 0) && text_equal(session_operand(session, 0), "-"))
        return fail_usage(error, "standard input can be read for one cluster only");
    return STATUS_OK;
}

void each_cluster_begin_json(struct json_writer *json, const char *cluster)
{
    if (json->depth < CLUSTER_JSON_DEPTH) {
        json->outer_depth = CLUSTER_JSON_DEPTH;
        json_begin_object(json, "clusters");
    }
    if (json->depth == CLUSTER_JSON_DEPTH)
        json_begin_object(json, cluster);
}

struct round {
    struct session *session;
    const struct cluster_work *work;
    uint32_t traits;
    bool has_headings;
    struct cluster_names names;
    int exit_status;
    bool has_failure;
    bool has_answer;
    bool has_miss; /* a cluster was read, and lacks what is sought */
};

static void note_status(struct round *round, int status)
{
    round->exit_status = status > round->exit_status ? status : round->exit_status;
}

static void note_failure(struct round *round, const char *cluster, enum status status,
                         const struct error *error)
{
    struct json_writer *json = session_json(round->session);
    round->has_failure = true;
    if (round->work->note_failure) {
        round->work->note_failure(round->work->context, cluster, error);
        return;
    }
    const struct session *session = round->session;
    const bool seeks = session->arguments.operand_count > 0 || session_has(session, "account");
    if ((round->traits & SEEKS) && seeks && session->priced)
        round->has_miss = true;
    else
        note_status(round, (int)status);
    if (*error->message)
        session_warn("%s", error->message);
    if (json) {
        json_end_to_depth(json, CLUSTER_JSON_DEPTH + 1);
        json_put_text(json, "error", error->message);
    }
}

/* If it fails for names that this cluster lacks, it is run again with the others. */
static enum status run_with_known_names(struct round *round, bool *has_run, struct error *error)
{
    struct session *session = round->session;
    enum status status = round->work->run(session, round->work->context, error);
    *has_run = true;
    if (status == STATUS_FAILED && session->priced &&
        cluster_names_narrow(&round->names, session->priced->snapshot, has_run))
        status = *has_run ? round->work->run(session, round->work->context, error) : STATUS_OK;
    cluster_names_end_turn(&round->names, status == STATUS_OK);
    return status;
}

static enum status take_turn(struct round *round, struct cluster *cluster, struct error *error)
{
    struct session *session = round->session;
    struct output_options *output = &session->output;
    bool has_run = false;
    session_begin_turn(session, cluster, true);
    if (round->has_headings)
        text_print_line(stdout, "CLUSTER: %s", cluster->name);
    session->exit_status = 0;
    const enum status status = run_with_known_names(round, &has_run, error);
    note_status(round, session->exit_status);
    if (status != STATUS_OK && status != STATUS_USAGE)
        note_failure(round, cluster->name, status, error);
    round->has_answer |= status == STATUS_OK;
    if (status == STATUS_OK && has_run && output->format != OUTPUT_TABLE)
        output->no_header = true;
    json_end_to_depth(&session->json, CLUSTER_JSON_DEPTH);
    session_end_turn(session);
    return status == STATUS_USAGE ? status : STATUS_OK;
}

static void end_output(struct session *session, enum status status)
{
    if (status == STATUS_OK && session->table)
        listing_close(session->table);
    else
        listing_discard(session->table);
    session->table = NULL;
    session->shares_table = false;
    json_end_to_depth(&session->json, 1);
}

static void note_short_list(struct round *round)
{
    struct error problem;
    error_format(&problem, "there may be more clusters: %s", round->session->clusters.problem);
    note_failure(round, "all", STATUS_FAILED, &problem);
}

static enum status run_round(struct round *round, struct error *error)
{
    struct session *session = round->session;
    enum status status = STATUS_OK;
    round->has_headings = (round->traits & HAS_PROSE) && session_is_for_people(session);
    session->shares_table = session->output.format == OUTPUT_TABLE && !round->has_headings;
    if (session->clusters.problem)
        note_short_list(round);
    for (size_t i = 0; status == STATUS_OK && i < session->clusters.count; i++) {
        if (i > 0 && round->has_headings)
            putchar('\n');
        status = take_turn(round, &session->clusters.items[i], error);
    }
    if (status == STATUS_OK && !round->has_failure)
        status = cluster_names_check(&round->names, error);
    if (round->has_miss && !round->has_answer)
        note_status(round, STATUS_FAILED);
    end_output(session, status);
    session->exit_status = round->exit_status;
    return status;
}

bool each_cluster_is_several(const struct session *session)
{
    return clusters_are_several(session_value(session, "clusters")) || session->clusters.count > 1;
}

enum status each_cluster_run(struct session *session, const struct cluster_work *work,
                             struct error *error)
{
    struct round round = {
        .session = session, .work = work, .traits = traits_of(session->arguments.command)};
    const bool covers_books = (round.traits & COVERS_BOOKS) && !session_has(session, "restore") &&
                              !session_has(session, "accept");
    if ((each_cluster_is_several(session) || covers_books) &&
        session_choose_clusters(session, error) != STATUS_OK)
        return STATUS_FAILED;
    if (covers_books) {
        clusters_add_booked(&session->clusters);
        session_begin_turn(session, session->clusters.items, false);
    }
    if (!each_cluster_is_several(session))
        return work->run(session, work->context, error);

    round.names = cluster_names_begin(&session->arguments, round.traits & CHECKS_USERS,
                                      round.traits & TAKES_HOLDER);
    const enum status status = run_round(&round, error);
    cluster_names_free(&round.names);
    return status;
}

static enum status run_command(struct session *session, void *context, struct error *error)
{
    (void)context;
    return session->arguments.command->run(session, error);
}

enum status each_cluster_run_command(struct session *session, struct error *error)
{
    if (each_cluster_is_several(session) && check_several(session, error) != STATUS_OK)
        return STATUS_USAGE;
    if (traits_of(session->arguments.command) & IN_TURN)
        return each_cluster_run(session, &(struct cluster_work){.run = run_command}, error);
    return run_command(session, NULL, error);
}
