/*
 * One run of a command: its arguments, configuration, source and output. The session owns what it
 * hands out, unless a call says otherwise.
 */
#ifndef BUDGETTOP_CLI_SESSION_H
#define BUDGETTOP_CLI_SESSION_H

#include <stdbool.h>

#include "cli/arguments.h"
#include "cli/clusters.h"
#include "money/priced_snapshot.h"
#include "output/listing.h"

struct session {
    struct arguments arguments;
    bool is_demo;
    bool is_readonly;
    bool is_login; /* see cli/login.h; then it is read-only too, and must write no file */
    int64_t longest_timeout_seconds; /* caps the configured one, if set before a read */
    int exit_status;                 /* for a command that succeeds and has codes of its own */

    /* Private: made when first asked for. */
    struct config *whole_config;
    enum source_choice source_choice;
    struct clusters clusters;
    struct cluster *cluster; /* whose turn it is; the next three are its own */
    struct config *config;
    struct source *source;
    struct journal *journal;
    struct priced_snapshot *priced;
    struct output_options output;
    struct json_writer json;
    bool is_among_several; /* it is one cluster's turn of several: see cli/each_cluster.h */
    struct listing *table; /* then the table that all of them add to, if there is one yet */
    bool shares_table;
};

/* The width to lay text out to: the terminal's, if `stream` is one. */
size_t session_columns(FILE *stream);

/* Shorthands for the arguments. */
const char *session_value(const struct session *session, const char *flag);
const char *session_value_or(const struct session *session, const char *flag,
                             const char *otherwise);
bool session_has(const struct session *session, const char *flag);
/* NULL past the last. */
const char *session_operand(const struct session *session, size_t position);

/*
 * The clusters of -M, or the default one, each with its configuration and its open source. No
 * controller is contacted, so one that is down shows only when it is read.
 */
enum status session_open_clusters(struct session *session, const struct cluster **clusters,
                                  size_t *count, struct error *error);
/* The name that -M gave to the cluster whose turn it is; NULL for the default one. */
const char *session_cluster_name(const struct session *session);

/*
 * The site's and the user's files, as they apply to the cluster whose turn it is; with --demo, the
 * demo's money and the user's file.
 */
enum status session_config(struct session *session, const struct config **config,
                           struct error *error);
/* Starts afresh, with `text` as the site's file `path`. All that was handed out before is freed. */
enum status session_replace_config(struct session *session, const char *text, const char *path,
                                   struct error *error);
/* The source that the flags and the configuration choose. Its snapshots have the books. */
enum status session_source(struct session *session, struct source **source, struct error *error);
/*
 * The journal, even if there is no source. Unless read-only, it first resolves interrupted writes
 * and reports them on standard error.
 */
enum status session_resolved_journal(struct session *session, struct journal **journal,
                                     struct error *error);
/* Reads the cluster. The result lasts until the next read. */
enum status session_read(struct session *session, const struct read_request *request,
                         const struct priced_snapshot **priced, struct error *error);

/* What -P, --csv, --json, -n and -o ask for. */
const struct output_options *session_output(const struct session *session);
/* Whether to print headings and notes around a listing: for a table with neither -o nor -n. */
bool session_is_for_people(const struct session *session);
/*
 * With --json, the document on standard output, begun on first use and ended after the command if
 * that succeeds; else NULL.
 */
struct json_writer *session_json(struct session *session);
/* A listing on standard output in the chosen format; in JSON, the array `key` of the document. */
enum status session_open_listing(struct session *session, const char *key,
                                 const struct column *columns, size_t column_count,
                                 struct listing **listing, struct error *error);
void session_close_listing(struct session *session, struct listing *listing);

/* "budgettop: ..." on standard error, with unsafe characters replaced. */
void session_warn(const char *format, ...) PRINTF_LIKE(1, 2);

/* For each_cluster.c. */

/* Reads the configuration, fills `clusters`, and gives the first its turn. */
enum status session_choose_clusters(struct session *session, struct error *error);
/* Warnings and listings name it, if it `is_among_several`. */
void session_begin_turn(struct session *session, struct cluster *cluster, bool is_among_several);
/* Closes its source. */
void session_end_turn(struct session *session);

/* Parses the command line, runs the command and reports a failure. Returns the exit status. */
int session_run(int argc, char *const *argv);

#endif
