#include "source/rest/fault.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "cluster/slurm_json.h"

#define QUOTED_MAX_BYTES 200

struct fault_code {
    uint64_t first;
    uint64_t last;
    enum fault fault;
};

/* From slurm_errno.h; the numbers are the same in every release. */
static const struct fault_code slurm_errors[] = {
    {1000, 1000, FAULT_SILENT},        /* SLURM_UNEXPECTED_MSG_ERROR: on 23.02, no reply */
    {1001, 1004, FAULT_SILENT},        /* SLURM_COMMUNICATIONS_* */
    {1007, 1007, FAULT_TOKEN},         /* SLURM_PROTOCOL_AUTHENTICATION_ERROR */
    {1800, 1804, FAULT_CONTROLLER},    /* SLURMCTLD_COMMUNICATIONS_* */
    {2002, 2002, FAULT_PERMISSION},    /* ESLURM_ACCESS_DENIED */
    {2010, 2010, FAULT_PERMISSION},    /* ESLURM_USER_ID_MISSING */
    {5004, 5005, FAULT_SILENT},        /* SLURM_PROTOCOL_SOCKET_IMPL_TIMEOUT, _ZERO_BYTES_SENT */
    {7000, 7000, FAULT_DATABASE},      /* ESLURM_DB_CONNECTION */
    {9003, 9003, FAULT_NOTHING_FOUND}, /* ESLURM_REST_EMPTY_RESULT */
};

static const struct fault_code http_statuses[] = {
    {300, 399, FAULT_REDIRECT},
    {401, 401, FAULT_TOKEN},
    {404, 404, FAULT_NO_SUCH_PATH},
    {511, 511, FAULT_TOKEN},
};

static enum fault look_up(const struct fault_code *codes, size_t count, uint64_t code,
                          enum fault otherwise)
{
    for (size_t i = 0; i < count; i++) {
        if (code >= codes[i].first && code <= codes[i].last)
            return codes[i].fault;
    }
    return otherwise;
}

static enum fault fault_of_status(int status, enum fault otherwise)
{
    return look_up(http_statuses, COUNT_OF(http_statuses), (uint64_t)status, otherwise);
}

enum fault fault_of_transfer(const struct http_reply *reply)
{
    switch (reply->fault) {
    case HTTP_FAULT_TLS:
        return FAULT_TLS;
    case HTTP_FAULT_TIMEOUT:
        return reply->was_sent ? FAULT_SILENT : FAULT_UNREACHABLE;
    case HTTP_FAULT_CUT:
        return FAULT_TRUNCATED;
    case HTTP_FAULT_TOO_LARGE:
    case HTTP_FAULT_SINK:
        return FAULT_UNREADABLE;
    default:
        return reply->was_sent ? FAULT_UNREADABLE : FAULT_UNREACHABLE;
    }
}

/* Masks the token before shortening the text, or half of it could be left. */
static void quote(const struct token *token, int status, const char *words, struct error *cause)
{
    char *text = memory_copy_text(words);

    token_redact(token, text);
    text[strcspn(text, "\r\n")] = '\0';
    error_format(cause, "HTTP %d%s%.*s", status, text[0] != '\0' ? ", " : "", QUOTED_MAX_BYTES,
                 text);
    free(text);
}

static enum fault fault_of_error(const cJSON *entry)
{
    uint64_t number = slurm_json_finite(entry, "error_number");

    if (number == 0)
        number = slurm_json_finite(entry, "errno");
    if (strstr(slurm_json_text(entry, "description"), "authentication error"))
        return FAULT_TOKEN;
    return look_up(slurm_errors, COUNT_OF(slurm_errors), number,
                   number == 0 ? FAULT_UNSPECIFIED : FAULT_REJECTED);
}

enum fault fault_of_errors(const struct token *token, int status, const cJSON *document,
                           struct error *cause)
{
    const cJSON *errors = slurm_json_at(document, "errors");
    const cJSON *entry = errors ? errors->child : NULL;

    if (!entry)
        return FAULT_NONE;

    enum fault fault = fault_of_error(entry);
    const char *description = slurm_json_text(entry, "description");
    bool needs_description = fault == FAULT_REJECTED && description[0] != '\0';
    char *words =
        memory_format("%s%s%s", slurm_json_text(entry, "error"), needs_description ? ": " : "",
                      needs_description ? description : "");
    quote(token, status, words, cause);
    free(words);
    return fault;
}

enum fault fault_of_refusal(const struct token *token, struct http_reply *reply,
                            struct error *cause)
{
    const char *body = buffer_text(&reply->body);
    cJSON *document = cJSON_Parse(body);
    enum fault fault = fault_of_errors(token, reply->status, document, cause);

    if (fault == FAULT_NONE) {
        bool is_page = body[strspn(body, " \t\r\n")] == '<';
        bool is_slurm = slurm_json_at(document, "meta") != NULL;

        quote(token, reply->status, is_page ? "an HTML page" : document ? "" : body, cause);
        fault = fault_of_status(reply->status, is_slurm ? FAULT_UNSPECIFIED : FAULT_NOT_SLURMRESTD);
    }
    cJSON_Delete(document);
    return fault;
}

const char *fault_find_warning(const cJSON *document, const char *words)
{
    const cJSON *warnings = slurm_json_at(document, "warnings");

    for (const cJSON *entry = warnings ? warnings->child : NULL; entry; entry = entry->next) {
        if (strstr(slurm_json_text(entry, "description"), words))
            return slurm_json_text(entry, "description");
    }
    return NULL;
}

enum fault fault_of_contents(const struct api_request *request, const cJSON *document,
                             struct error *cause)
{
    const cJSON *rows = slurm_json_at(document, request->rows);
    const char *ignored = fault_find_warning(document, "Ignoring unknown field");

    /* 23.02 and 23.11 reply like this when slurmctld does not answer. */
    if (request->rows && request->service == SERVICE_CONTROLLER &&
        slurm_json_at(document, "meta") && (!rows || cJSON_IsNull(rows))) {
        error_format(cause, "a reply without %s", request->rows);
        return FAULT_UNSPECIFIED;
    }
    if (request->rows && !rows) {
        error_format(cause, "it has no \"%s\"", request->rows);
        return FAULT_UNREADABLE;
    }
    /* An ignored parameter makes a read's answer wrong. A write is checked by its read-back. */
    if (ignored && !request->body) {
        error_format(cause, "it does not know a part of the query (%.*s)", QUOTED_MAX_BYTES,
                     ignored);
        return FAULT_UNREADABLE;
    }
    return FAULT_NONE;
}

enum api_outcome fault_outcome(enum fault fault)
{
    switch (fault) {
    case FAULT_NONE:
        return OUTCOME_ACCEPTED;
    case FAULT_TOKEN:
    case FAULT_PERMISSION:
    case FAULT_NO_SUCH_PATH:
    case FAULT_REDIRECT:
        return OUTCOME_REFUSED;
    case FAULT_NOTHING_FOUND:
    case FAULT_REJECTED:
        return OUTCOME_REJECTED;
    default:
        return OUTCOME_IN_DOUBT;
    }
}

static void explain_token(const struct token *token, struct error *error)
{
    static const char fix[] = "get a new one with `export $(scontrol token)`, or set "
                              "token_command in [rest]";

    if (!token->secret)
        error_format(error,
                     "slurmrestd wants a token (%s); get one with `export $(scontrol "
                     "token)`, or set token_command in [rest]",
                     error->message);
    else if (token_has_expired(token))
        error_format(error, "the token from %s expired at %s; %s", token->origin,
                     date_time_text(token->expires_at).text, fix);
    else
        error_format(error, "Slurm does not accept the token from %s (%s); %s", token->origin,
                     error->message, fix);
}

/* What happened and what to do, for the faults whose message is fixed. */
static const struct advice {
    const char *what;
    const char *fix;
    bool names_url;
} advice[] = {
    [FAULT_UNREACHABLE] = {"cannot reach slurmrestd at", "check the URL, and that it runs", true},
    [FAULT_TLS] = {"no trusted connection to",
                   "if your site signs its own certificates, set ca_file in [rest]", true},
    [FAULT_SILENT] = {"slurmrestd does not answer at",
                      "check its host and its log, and slurmdbd, for which it may be waiting",
                      true},
    [FAULT_SLOW] = {"slurmctld does not answer in time",
                    "check `scontrol ping`, or on a large cluster raise timeout in [slurm]", false},
    [FAULT_TRUNCATED] = {"slurmrestd's reply was cut short", "see its log, and any proxy's", false},
    [FAULT_REDIRECT] = {"the token does not follow the redirect from", "give slurmrestd's own URL",
                        true},
    [FAULT_NOT_SLURMRESTD] = {"something other than slurmrestd answers at",
                              "check the URL, and any proxy", true},
    [FAULT_PERMISSION] = {"Slurm denies permission", "ask an operator or an administrator", false},
    [FAULT_CONTROLLER] = {"slurmctld does not answer slurmrestd", "check `scontrol ping`", false},
    [FAULT_DATABASE] = {"slurmdbd does not answer slurmrestd",
                        "check it, its database, and AuthAltTypes in slurmdbd.conf", false},
    [FAULT_DATABASE_OR_TOKEN] =
        {"slurmdbd does not answer slurmrestd, or does not accept the token",
         "try a new one from `scontrol token`, then check slurmdbd", false},
    [FAULT_REJECTED] = {"Slurm rejects the request", "see slurmrestd's log", false},
    [FAULT_UNSPECIFIED] = {"the request failed", "see slurmrestd's log", false},
};

void fault_explain(const struct api *api, const struct api_request *request, enum fault fault,
                   struct error *error)
{
    const struct advice *given = &advice[fault];
    const char *url = api->settings.url;
    int name_length = (int)strcspn(request->path, "/?");

    if (fault == FAULT_TOKEN)
        explain_token(&api->token, error);
    else if (fault == FAULT_NO_SUCH_PATH)
        error_format(error,
                     "slurmrestd v0.0.%d does not offer %.*s (HTTP 404); check which plugins its "
                     "-s option loads",
                     api->version, name_length, request->path);
    else if (fault == FAULT_UNREADABLE)
        error_prefix(error, "cannot read the %.*s from %s", name_length, request->path, url);
    else
        error_format(error, "%s%s%s (%s); %s", given->what, given->names_url ? " " : "",
                     given->names_url ? url : "", error->message, given->fix);
    token_redact(&api->token, error->message);
}
