/* What went wrong with a request, and what to do about it. */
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
    FAULT_SILENT, /* slurmrestd or a daemon behind it, until that is looked into */
    FAULT_SLOW,   /* the controller's answer took too long, though the others answer */
    FAULT_CUT,
    FAULT_UNREADABLE,
    FAULT_REDIRECT,
    FAULT_NO_SUCH_PATH,
    FAULT_FOREIGN, /* an error page that is not slurmrestd's */
    FAULT_TOKEN,
    FAULT_PERMISSION,
    FAULT_CONTROLLER,
    FAULT_DATABASE,
    FAULT_DATABASE_OR_TOKEN, /* they read alike, and this slurmrestd offers no way to tell */
    FAULT_REJECTED,          /* Slurm gave a reason that has no cure here */
    FAULT_VAGUE,             /* Slurm's "Unspecified error" */
};

/* For an exchange that http_send failed. */
enum fault fault_of_transfer(const struct http_reply *reply);
/* These two leave the server's own words, without the token, in `cause`. */
enum fault fault_of_refusal(const struct token *token, struct http_reply *reply,
                            struct error *cause);
enum fault fault_of_errors(const struct token *token, int status, const cJSON *document,
                           struct error *cause);

/* For a reply that reports no error. */
enum fault fault_of_contents(const struct api_request *request, const cJSON *document,
                             struct error *cause);
/* The first of a reply's warnings that has these words, or NULL. Borrows from the document. */
const char *fault_find_warning(const cJSON *document, const char *words);

/* For a request that was sent. */
enum api_outcome fault_outcome(enum fault fault);
/* Turns the bare cause in `error` into a message for a person. */
void fault_explain(const struct api *api, const struct api_request *request, enum fault fault,
                   struct error *error);

#endif
