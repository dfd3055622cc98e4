/*
 * Runs a command on several clusters, one after another, as one output. A command is written for
 * one cluster; the table in each_cluster.c says what becomes of it with several.
 */
#ifndef BUDGETTOP_CLI_EACH_CLUSTER_H
#define BUDGETTOP_CLI_EACH_CLUSTER_H

#include "cli/session.h"

enum status each_cluster_run_command(struct session *session, struct error *error);

/* For a command that puts the clusters' answers together itself. */
struct cluster_work {
    enum status (*run)(struct session *session, void *context, struct error *error);
    /* If NULL, a failure is a warning, and sets the exit status. `cluster` is "all" for the list.
     */
    void (*note_failure)(void *context, const char *cluster, const struct error *error);
    void *context;
};

/*
 * With one cluster, this is `run`. With several, one's failure does not stop the others, and only a
 * wrong command line or a name that none of them has fails the whole.
 */
enum status each_cluster_run(struct session *session, const struct cluster_work *work,
                             struct error *error);

/* Whether each_cluster_run, once it has been called, took them for several. */
bool each_cluster_is_several(const struct session *session);

/* For the session: begins a cluster's object in the document, unless it is open. */
void each_cluster_begin_json(struct json_writer *json, const char *cluster);

#endif
