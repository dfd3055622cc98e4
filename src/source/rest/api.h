/* One slurmrestd: where it is, which version of the API it speaks, and requests to it. */
#ifndef BUDGETTOP_SOURCE_REST_API_H
#define BUDGETTOP_SOURCE_REST_API_H

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"
#include "http/json_rows.h"
#include "source/rest/dialect.h"
#include "source/rest/token.h"

#define API_MAX_REPLY_BYTES (UINT64_C(2) << 30)
/* The limit for replies whose rows are all kept in memory. */
#define API_MAX_ROWS 1000000

struct api {
    struct source_settings settings;
    char *base_url;
    const char *unix_socket; /* NULL over TCP */
    struct token token;

    /* Set by api_connect. */
    bool is_connected;
    int version;
    const struct dialect *dialect;
    char *cluster;
    char *release;
};

enum api_service {
    SERVICE_CONTROLLER,
    SERVICE_DATABASE,
};

/* All is borrowed. */
struct api_request {
    enum api_service service;
    const char *path;       /* after the version, with its query: "jobs?update_time=1" */
    const char *body;       /* makes it a POST */
    const char *rows;       /* the path of the list that the reply must have; NULL for none */
    json_row_visitor visit; /* called for each of those rows; NULL skips them */
    void *context;
    bool has_any_length; /* the rows are not kept, so API_MAX_ROWS does not apply */
};

/* Whether a request took effect. */
enum api_outcome {
    OUTCOME_REFUSED,  /* not sent, or refused before it could change anything */
    OUTCOME_IN_DOUBT, /* sent, and may have taken effect or still do so */
    OUTCOME_REJECTED, /* Slurm processed it, and reported an error */
    OUTCOME_ACCEPTED,
};

struct api_reply {
    cJSON *document; /* without the rows; NULL if the reply had no body, or after a failure */
    int status;      /* HTTP's; 0 if none arrived */
    size_t row_count;
    enum api_outcome outcome;
};

/* Checks the URL, without I/O. After a success the caller calls api_close. */
enum status api_open(struct api *api, const struct source_settings *settings, struct error *error);
void api_close(struct api *api);

/* Finds the version, the release and the cluster's name, unless they are known already. */
enum status api_connect(struct api *api, struct error *error);
bool api_has(const struct api *api, enum api_feature feature);
/* The user that requests are made as; "" if that is not known. */
const char *api_user(const struct api *api);

/* Adds `prefix` and the escaped value to a path; nothing if the value is NULL or "". */
void api_add_parameter(struct buffer *path, const char *prefix, const char *value);

/*
 * A failure's message gives the cause and the fix. A GET whose token is refused is retried once
 * with a new token; a POST is never retried. `reply` may be NULL; otherwise the caller deletes its
 * document.
 */
enum status api_send(struct api *api, const struct api_request *request, struct api_reply *reply,
                     struct error *error);

/* Queries whose replies are small on any cluster, for query_flags_check. */
#define QUERY_FEW_ASSOCIATIONS "associations?account=root&user=root"
#define QUERY_NO_JOBS "jobs?start_time=uts1000000&end_time=uts1000001"

/* Each list of flags ends with NULL. Adds "&FLAG=true" for each. */
void query_flags_add(struct buffer *path, const char *const *flags);

/*
 * Fails if slurmrestd ignores any of the flags when they are added to `query`. `consequence` ends
 * the message: what cannot be done, and what to do instead.
 */
enum status query_flags_check(struct api *api, const char *query, const char *const *flags,
                              const char *consequence, struct error *error);

#endif
