/* Fetches the pages of a price service, with retries. */
#include "cloud/price/offers.h"

#include <poll.h>
#include <string.h>

#include "cluster/json.h"

enum {
    MAX_PAGES = 200,
    MAX_TRIES = 6,
    FIRST_PAUSE_MS = 250,
    MAX_PAUSE_SECONDS = 60,
    TIMEOUT_SECONDS = 60,
    HTTP_BAD_REQUEST = 400,
    HTTP_TOO_MANY_REQUESTS = 429,
    HTTP_SERVER_ERROR = 500,
};

/* AWS throttles with status 400 and the exception's name. */
static bool is_transient(const struct http_reply *reply)
{
    return reply->status == HTTP_TOO_MANY_REQUESTS || reply->status >= HTTP_SERVER_ERROR ||
           (reply->status == HTTP_BAD_REQUEST &&
            (strstr(buffer_text(&reply->body), "Throttling") ||
             strstr(buffer_text(&reply->body), "InternalErrorException")));
}

/* AWS: {"__type": ..., "message": ...}. Azure: {"Error": {"Code": ..., "Message": ...}}. */
static enum status fail_with_reply(const struct http_reply *reply, int tries, struct error *error)
{
    cJSON *document = cJSON_Parse(buffer_text(&reply->body));
    const cJSON *inner = cJSON_GetObjectItem(document, "error");
    const char *message =
        cJSON_GetStringValue(cJSON_GetObjectItem(inner ? inner : document, "message"));
    const char *type = json_text(document, "__type");
    /* After a line break AWS quotes the request that it expected, session token included. */
    message = message ? message : "";
    error_format(error, "status %d%s%s%s%.*s", reply->status, type[0] != '\0' ? ", " : "", type,
                 message[0] != '\0' ? ": " : "", (int)strcspn(message, "\n"), message);
    cJSON_Delete(document);
    if (tries > 1)
        error_prefix(error, "gave up after %d tries", tries);
    return STATUS_FAILED;
}

enum status service_fetch(struct http_request request, struct buffer *body, struct error *error)
{
    request.timeout_seconds = TIMEOUT_SECONDS;
    request.max_bytes = SERVICE_MAX_PAGE_BYTES;
    for (int tries = 1;; tries++) {
        struct http_reply reply = {0};
        enum status status = http_send(&request, &reply, error);
        if (status == STATUS_OK && http_status_is_success(reply.status))
            buffer_add(body, buffer_text(&reply.body), reply.body.length);
        else if (status == STATUS_OK)
            status = fail_with_reply(&reply, tries, error);
        bool tries_again = status != STATUS_OK && tries < MAX_TRIES &&
                           (is_transient(&reply) || reply.fault == HTTP_FAULT_CUT) &&
                           reply.retry_after_seconds <= MAX_PAUSE_SECONDS;
        int64_t asked_ms = tries_again ? reply.retry_after_seconds * 1000 : 0;
        http_reply_free(&reply);
        if (!tries_again)
            return status;
        poll(NULL, 0, asked_ms > 0 ? (int)asked_ms : FIRST_PAUSE_MS << (tries - 1));
    }
}

enum status service_read_pages(struct offers *offers, page_fetcher fetch_page,
                               price_list_reader read_list, struct error *error)
{
    for (int pages = 0; pages < MAX_PAGES; pages++) {
        struct buffer page = {0};
        enum status status =
            fetch_page(offers->query, buffer_text(&offers->next_page), &page, error);
        if (status == STATUS_OK)
            status = read_list(offers, &page, error);
        buffer_free(&page);
        if (status != STATUS_OK || offers->next_page.length == 0)
            return status;
    }
    return fail(error, "its pages do not end");
}
