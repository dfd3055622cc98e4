/* Classifies a failed request to slurmrestd, and words the message for it. */
#ifndef BUDGETTOP_SOURCE_REST_FAULT_H
#define BUDGETTOP_SOURCE_REST_FAULT_H

#include "http/client.h"
#include "source/rest/api.h"

#define HTTP_NO_CONTENT 204
#define HTTP_NOT_FOUND 404

enum fault {
    FAULT_NONE,
    FAULT_NOTHING_FOUND, /* an empty list, which some versions report as an error */
    FAULT_UNREACHABLE,
    FAULT_TLS,
    FAULT_SILENT, /* no answer from slurmrestd or a daemon behind it */
    FAULT_SLOW,   /* slurmctld timed out, though slurmrestd and slurmdbd answer */
    FAULT_TRUNCATED,
    FAULT_UNREADABLE,
    FAULT_REDIRECT,
    FAULT_NO_SUCH_PATH,
    FAULT_NOT_SLURMRESTD, /* an error page that is not slurmrestd's */
    FAULT_TOKEN,
    FAULT_PERMISSION,
    FAULT_CONTROLLER,
    FAULT_DATABASE,
    FAULT_DATABASE_OR_TOKEN, /* this slurmrestd reports both in the same way */
    FAULT_REJECTED,          /* an error number for which we have no advice */
    FAULT_UNSPECIFIED,       /* Slurm's "Unspecified error" */
};

/* For a request on which http_send failed. */
enum fault fault_of_transfer(const struct http_reply *reply);
/*
 * For an HTTP error status, and for a reply's "errors" list. Both put the server's message in
 * `cause`, with the token masked.
 */
enum fault fault_of_refusal(const struct token *token, struct http_reply *reply,
                            struct error *cause);
enum fault fault_of_errors(const struct token *token, int status, const cJSON *document,
                           struct error *cause);

/* What is wrong with the contents of a reply that reports no error. */
enum fault fault_of_contents(const struct api_request *request, const cJSON *document,
                             struct error *cause);
/* The first of a reply's warnings that has these words, or NULL. Borrows from the document. */
const char *fault_find_warning(const cJSON *document, const char *words);

/* What became of a request that was sent and then met this fault. */
enum api_outcome fault_outcome(enum fault fault);
/* Turns the cause in `error` into a full message, with advice. */
void fault_explain(const struct api *api, const struct api_request *request, enum fault fault,
                   struct error *error);

#endif
