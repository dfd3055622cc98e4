#include "source/rest/api.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "http/client.h"
#include "source/rest/fault.h"
#include "source/worker/child.h"

#define HTTP_NOT_MODIFIED 304
#define PROBE_TIMEOUT_SECONDS 2

struct exchange {
    const struct api_request *request;
    int version;
    int64_t timeout_seconds;
    struct http_reply http;
    struct api_reply reply;
    enum fault fault;
};

struct probe_result {
    enum fault fault;
    bool has_reply; /* from slurmrestd, within the probe's time */
};

static bool has_scheme(const char *url, const char *scheme)
{
    return strncasecmp(url, scheme, strlen(scheme)) == 0;
}

static enum status parse_url(struct api *api, const char *url, struct error *error)
{
    if (has_scheme(url, "unix:/")) {
        api->unix_socket = url + strlen(has_scheme(url, "unix:///") ? "unix://" : "unix:");
        api->base_url = memory_copy_text("http://localhost");
        return STATUS_OK;
    }
    if (strchr(url, '@') || strpbrk(url, "?#"))
        return fail_usage(error, "slurmrestd's URL cannot have a password or a query; a token goes "
                                 "in SLURM_JWT, token_file or token_command");
    if (!has_scheme(url, "http://") && !has_scheme(url, "https://"))
        return fail_usage(error, "the URL %s should start with http://, https:// or unix:/", url);
    /* Without a host, the first word of a request's path would be taken for one. */
    if (strchr("/:", strstr(url, "//")[2]))
        return fail_usage(error, "the URL %s names no host", url);

    size_t length = strlen(url);
    while (url[length - 1] == '/')
        length--;
    api->base_url = memory_format("%.*s", (int)length, url);
    return STATUS_OK;
}

enum status api_open(struct api *api, const struct source_settings *settings, struct error *error)
{
    *api = (struct api){.settings = *settings};

    enum status status = parse_url(api, settings->url, error);
    if (status == STATUS_OK)
        token_init(&api->token, &api->settings);
    return status;
}

void api_close(struct api *api)
{
    token_free(&api->token);
    free(api->base_url);
    free(api->cluster);
    free(api->release);
}

bool api_has(const struct api *api, enum api_feature feature)
{
    return (api->dialect->features & feature) != 0;
}

const char *api_user(const struct api *api)
{
    if (api->settings.user[0] != '\0' || !api->token.user)
        return api->settings.user;
    return api->token.user;
}

void api_add_parameter(struct buffer *path, const char *prefix, const char *value)
{
    if (!value || value[0] == '\0')
        return;
    buffer_add_text(path, prefix);
    http_add_escaped(path, value);
}

static enum status visit_row(void *context, const char *key, const cJSON *row, struct error *error)
{
    struct exchange *exchange = context;
    const struct api_request *request = exchange->request;

    if (++exchange->reply.row_count > API_MAX_ROWS && !request->has_any_length)
        return fail(error, "it has more than %s rows", text_grouped(API_MAX_ROWS).text);
    return request->visit ? request->visit(request->context, key, row, error) : STATUS_OK;
}

static enum status transfer(const struct api *api, struct exchange *exchange,
                            struct json_rows *rows, struct error *error)
{
    const struct api_request *request = exchange->request;
    struct arena texts = {0};
    const char *headers[] = {"Accept: application/json", NULL, NULL, NULL, NULL};
    size_t header_count = 1;

    if (api->token.secret)
        headers[header_count++] = arena_format(&texts, "X-SLURM-USER-TOKEN: %s", api->token.secret);
    if (api_user(api)[0] != '\0')
        headers[header_count++] = arena_format(&texts, "X-SLURM-USER-NAME: %s", api_user(api));
    if (request->body)
        headers[header_count] = "Content-Type: application/json";

    const struct http_request http = {
        .url = arena_format(&texts, "%s/%s/v0.0.%d/%s", api->base_url,
                            request->service == SERVICE_DATABASE ? "slurmdb" : "slurm",
                            exchange->version, request->path),
        .body = request->body,
        .headers = headers,
        .unix_socket = api->unix_socket,
        .ca_file = api->settings.ca_file,
        .timeout_seconds = exchange->timeout_seconds,
        .max_bytes = API_MAX_REPLY_BYTES,
        .sink = json_rows_feed,
        .context = rows,
    };
    progress_await(DAEMON_SLURMRESTD);

    enum status status = http_send(&http, &exchange->http, error);
    arena_free(&texts);
    return status;
}

/* Classifies a reply that arrived complete. */
static enum fault classify_reply(const struct api *api, struct exchange *exchange,
                                 struct json_rows *rows, struct error *error)
{
    struct http_reply *http = &exchange->http;
    cJSON **document = &exchange->reply.document;

    if (http->status == HTTP_NOT_MODIFIED || http->status == HTTP_NO_CONTENT)
        return FAULT_NONE;
    if (!http_status_is_success(http->status))
        return fault_of_refusal(&api->token, http, error);
    if (json_rows_finish(rows, document, error) != STATUS_OK)
        return FAULT_UNREADABLE;

    enum fault fault = fault_of_errors(&api->token, http->status, *document, error);
    return fault != FAULT_NONE ? fault : fault_of_contents(exchange->request, *document, error);
}

/* Sends the request once. On failure `error` holds only the cause; fault_explain adds advice. */
static void send_once(struct api *api, struct exchange *exchange, struct error *error)
{
    const struct json_rows_path path = {.path = exchange->request->rows, .visit = visit_row};
    struct json_rows *rows = json_rows_new(&path, path.path ? 1 : 0, exchange);

    if (transfer(api, exchange, rows, error) == STATUS_OK)
        exchange->fault = classify_reply(api, exchange, rows, error);
    else
        exchange->fault = fault_of_transfer(&exchange->http);
    exchange->reply.status = exchange->http.status;
    exchange->reply.outcome =
        exchange->http.was_sent ? fault_outcome(exchange->fault) : OUTCOME_REFUSED;
    if (exchange->fault != FAULT_NONE) {
        cJSON_Delete(exchange->reply.document);
        exchange->reply.document = NULL;
    }
    http_reply_free(&exchange->http);
    json_rows_free(rows);
}

/* A small diagnostic request. If its token is refused, that replaces the original `cause`. */
static struct probe_result probe_version(struct api *api, int version, enum api_service service,
                                         const char *path, struct error *cause)
{
    const struct api_request request = {.service = service, .path = path};
    struct exchange exchange = {
        .request = &request, .version = version, .timeout_seconds = PROBE_TIMEOUT_SECONDS};
    struct error found;

    send_once(api, &exchange, &found);
    cJSON_Delete(exchange.reply.document);
    if (exchange.fault == FAULT_TOKEN)
        *cause = found;
    return (struct probe_result){exchange.fault, exchange.reply.status != 0};
}

static enum fault probe(struct api *api, enum api_service service, const char *path,
                        struct error *cause)
{
    return probe_version(api, api->version, service, path, cause).fault;
}

/*
 * On most releases a token refused by slurmdbd looks the same as a dead slurmdbd, so ask slurmctld
 * too. It refuses a bad token at once, whereas a dead slurmctld makes the probe time out.
 */
static enum fault diagnose_database_or_token(struct api *api, struct error *cause)
{
    /* Not "licenses": in v0.0.38 that crashes slurmrestd when slurmctld refuses it. */
    static const char path[] = "node/no-such-node";
    struct probe_result result = probe_version(api, api->version, SERVICE_CONTROLLER, path, cause);
    /* Up to 24.05, slurmctld hangs up without a reason. */
    bool is_refused = result.fault == FAULT_SILENT && result.has_reply;

    /* 23.02 and 23.11 need slurmdbd for every request but those of their oldest version. */
    if (result.fault == FAULT_DATABASE) {
        result = probe_version(api, DIALECT_OLDEST, SERVICE_CONTROLLER, path, cause);
        if (result.fault == FAULT_NO_SUCH_PATH)
            return token_has_expired(&api->token) ? FAULT_TOKEN : FAULT_DATABASE_OR_TOKEN;
        is_refused = result.fault == FAULT_UNSPECIFIED;
    }
    if (is_refused)
        error_format(cause, "both slurmdbd and slurmctld refuse it");
    return is_refused || result.fault == FAULT_TOKEN ? FAULT_TOKEN : FAULT_DATABASE;
}

/*
 * Finds which daemon, or the token, caused a failure. Newer releases contact slurmdbd even for
 * slurmctld's requests, and on older ones only slurmdbd reports a bad token, so a small request to
 * slurmdbd decides.
 */
static enum fault diagnose(struct api *api, const struct exchange *exchange, struct error *cause)
{
    enum fault fault = exchange->fault;
    bool timed_out = exchange->http.fault == HTTP_FAULT_TIMEOUT && fault == FAULT_SILENT;

    if (timed_out && probe(api, SERVICE_CONTROLLER, "no-such-path", cause) == FAULT_SILENT)
        return FAULT_SILENT;
    if (fault == FAULT_DATABASE)
        return diagnose_database_or_token(api, cause);
    if (exchange->request->service == SERVICE_DATABASE)
        return fault == FAULT_SILENT ? FAULT_DATABASE : fault;
    if (fault != FAULT_SILENT && fault != FAULT_UNSPECIFIED && fault != FAULT_REJECTED)
        return fault;

    enum fault database = probe(api, SERVICE_DATABASE, "tres", cause);
    if (database == FAULT_TOKEN)
        return FAULT_TOKEN;
    if (database == FAULT_DATABASE)
        return diagnose_database_or_token(api, cause);
    if (timed_out)
        return database == FAULT_SILENT ? FAULT_DATABASE : FAULT_SLOW;
    return fault == FAULT_REJECTED ? fault : FAULT_CONTROLLER;
}

static enum status send_and_diagnose(struct api *api, struct exchange *exchange,
                                     struct error *error)
{
    *exchange = (struct exchange){.request = exchange->request,
                                  .version = api->version,
                                  .timeout_seconds = api->settings.timeout_seconds};
    if (token_prepare(&api->token, error) != STATUS_OK)
        return STATUS_FAILED;
    send_once(api, exchange, error);
    exchange->fault = diagnose(api, exchange, error);
    if (exchange->fault == FAULT_NONE || exchange->fault == FAULT_NOTHING_FOUND)
        return STATUS_OK;
    /* Slurm may have been upgraded, so find the API version again. */
    if (exchange->fault == FAULT_NO_SUCH_PATH)
        api->is_connected = false;
    fault_explain(api, exchange->request, exchange->fault, error);
    return STATUS_FAILED;
}

enum status api_send(struct api *api, const struct api_request *request, struct api_reply *reply,
                     struct error *error)
{
    struct exchange exchange = {.request = request};
    enum status status = send_and_diagnose(api, &exchange, error);
    bool may_be_token = exchange.fault == FAULT_TOKEN || exchange.fault == FAULT_DATABASE_OR_TOKEN;
    bool has_new_token = may_be_token && token_discard(&api->token);
    /* Under load, the slurmrestd of 22.05 now and then drops a connection. */
    bool was_dropped = exchange.fault == FAULT_TRUNCATED && exchange.reply.status == 0;

    if ((has_new_token || was_dropped) && !request->body && exchange.reply.row_count == 0)
        status = send_and_diagnose(api, &exchange, error);
    if (reply)
        *reply = exchange.reply;
    else
        cJSON_Delete(exchange.reply.document);
    return status;
}
