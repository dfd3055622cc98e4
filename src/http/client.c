#include "http/client.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "http/libcurl.h"

#define CONNECT_TIMEOUT_SECONDS 10L
#define RECEIVE_BUFFER_BYTES (256L << 10)
#define ERROR_BODY_MAX_BYTES ((size_t)1 << 20)
#define RETRY_AFTER "Retry-After:"

#if !CURL_AT_LEAST_VERSION(7, 75, 0)
#define CURLOPT_AWS_SIGV4 ((CURLoption)(CURLOPTTYPE_STRINGPOINT + 305)) /* which it refuses */
#endif

struct transfer {
    CURL *curl;
    const struct http_request *request;
    struct http_reply *reply;
    struct error *error;
    struct curl_slist *headers;
    char detail[CURL_ERROR_SIZE];
};

static bool is_given(const char *text)
{
    return text && text[0] != '\0';
}

static int reply_status(CURL *curl)
{
    long status = 0;

    libcurl.easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static enum http_fault take_body(struct transfer *transfer, const char *bytes, size_t length)
{
    const struct http_request *request = transfer->request;
    struct http_reply *reply = transfer->reply;
    bool is_success = http_status_is_success(reply_status(transfer->curl));

    reply->body_bytes += length;
    if (reply->body_bytes > request->max_bytes) {
        error_format(transfer->error, "the reply is larger than the limit of %s bytes",
                     text_grouped(request->max_bytes).text);
        return HTTP_FAULT_TOO_LARGE;
    }
    if (is_success && request->sink) {
        enum status status = request->sink(request->context, bytes, length, transfer->error);
        return status == STATUS_OK ? HTTP_FAULT_NONE : HTTP_FAULT_SINK;
    }
    if (is_success || reply->body.length < ERROR_BODY_MAX_BYTES)
        buffer_add(&reply->body, bytes, length);
    return HTTP_FAULT_NONE;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;

    transfer->reply->fault = take_body(transfer, bytes, size * count);
    return transfer->reply->fault == HTTP_FAULT_NONE ? size * count : 0;
}

/* libcurl reads this header itself only from 7.66. Its value is seconds, or a date. */
static size_t on_header(char *bytes, size_t size, size_t count, void *context)
{
    struct http_reply *reply = context;
    const size_t length = size * count;
    const size_t name_length = strlen(RETRY_AFTER);
    if (length <= name_length || strncasecmp(bytes, RETRY_AFTER, name_length) != 0)
        return length;

    struct short_text line = text_short("%.*s", (int)(length - name_length), bytes + name_length);
    const char *value = text_trim(line.text);
    uint64_t seconds = 0;
    if (!text_to_count(value, &seconds)) {
        const int64_t ahead = libcurl.getdate(value, NULL) - clock_now();
        seconds = ahead > 0 ? (uint64_t)ahead : 0;
    }
    reply->retry_after_seconds = seconds < INT64_MAX ? (int64_t)seconds : INT64_MAX;
    return length;
}

static enum status add_header(struct transfer *transfer, const char *header)
{
    if (strpbrk(header, "\r\n"))
        return fail(transfer->error, "the value of %.*s holds a line break",
                    (int)strcspn(header, ":"), header);
    transfer->headers = memory_require(libcurl.slist_append(transfer->headers, header));
    return STATUS_OK;
}

static enum status set_signing(struct transfer *transfer, const struct http_signing *signing)
{
    char *scope = memory_format("aws:amz:%s:%s", signing->region, signing->service);
    CURLcode code = libcurl.easy_setopt(transfer->curl, CURLOPT_AWS_SIGV4, scope);

    free(scope);
    if (code != CURLE_OK)
        return fail(transfer->error,
                    "signing a request to AWS needs libcurl 7.75 or later, and this is %s: "
                    "unset AWS_ACCESS_KEY_ID to use the aws command, or give a price list with "
                    "--from",
                    libcurl.version_info(CURLVERSION_FIRST)->version);
    libcurl.easy_setopt(transfer->curl, CURLOPT_USERNAME, signing->access_key);
    libcurl.easy_setopt(transfer->curl, CURLOPT_PASSWORD, signing->secret_key);
    if (!is_given(signing->session_token))
        return STATUS_OK;

    char *header = memory_format("X-Amz-Security-Token: %s", signing->session_token);
    enum status status = add_header(transfer, header);
    free(header);
    return status;
}

static enum status set_headers(struct transfer *transfer)
{
    const struct http_request *request = transfer->request;

    for (size_t i = 0; request->headers && request->headers[i]; i++) {
        if (add_header(transfer, request->headers[i]) != STATUS_OK)
            return STATUS_FAILED;
    }
    if (request->signing && set_signing(transfer, request->signing) != STATUS_OK)
        return STATUS_FAILED;
    libcurl.easy_setopt(transfer->curl, CURLOPT_HTTPHEADER, transfer->headers);
    return STATUS_OK;
}

static void set_destination(CURL *curl, const struct http_request *request)
{
    libcurl.easy_setopt(curl, CURLOPT_URL, request->url);
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    libcurl.easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
#else
    libcurl.easy_setopt(curl, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    if (is_given(request->unix_socket))
        libcurl.easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, request->unix_socket);
    if (is_given(request->unix_socket) || http_url_is_loopback(request->url))
        libcurl.easy_setopt(curl, CURLOPT_PROXY, "");
    if (is_given(request->ca_file)) {
        libcurl.easy_setopt(curl, CURLOPT_CAINFO, request->ca_file);
        libcurl.easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
}

static void set_options(struct transfer *transfer)
{
    CURL *curl = transfer->curl;
    const struct http_request *request = transfer->request;

    libcurl.easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    libcurl.easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->detail);
    libcurl.easy_setopt(curl, CURLOPT_USERAGENT, "budgettop");
    libcurl.easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    libcurl.easy_setopt(curl, CURLOPT_BUFFERSIZE, RECEIVE_BUFFER_BYTES);
    libcurl.easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    libcurl.easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    libcurl.easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    libcurl.easy_setopt(curl, CURLOPT_HEADERDATA, transfer->reply);
    libcurl.easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_TIMEOUT_SECONDS);
    libcurl.easy_setopt(curl, CURLOPT_TIMEOUT, (long)request->timeout_seconds);
    if (is_given(request->body))
        libcurl.easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
}

static enum http_fault fault_of(CURLcode code)
{
    switch (code) {
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
        return HTTP_FAULT_UNREACHABLE;
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_PEER_FAILED_VERIFICATION:
#if !CURL_AT_LEAST_VERSION(7, 62, 0)
    case CURLE_SSL_CACERT:
#endif
    case CURLE_SSL_CACERT_BADFILE:
        return HTTP_FAULT_TLS;
    case CURLE_OPERATION_TIMEDOUT:
        return HTTP_FAULT_TIMEOUT;
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
        return HTTP_FAULT_CUT;
    default:
        return HTTP_FAULT_OTHER;
    }
}

static enum status perform(struct transfer *transfer)
{
    struct http_reply *reply = transfer->reply;
    CURLcode code = libcurl.easy_perform(transfer->curl);
    long sent_bytes = 0;

    libcurl.easy_getinfo(transfer->curl, CURLINFO_REQUEST_SIZE, &sent_bytes);
    reply->status = reply_status(transfer->curl);
    reply->was_sent = sent_bytes > 0;
    if (reply->fault != HTTP_FAULT_NONE)
        return STATUS_FAILED;
    if (code == CURLE_OK)
        return STATUS_OK;
    reply->fault = fault_of(code);
    return fail(transfer->error, "%s",
                transfer->detail[0] != '\0' ? transfer->detail : libcurl.easy_strerror(code));
}

enum status http_send(const struct http_request *request, struct http_reply *reply,
                      struct error *error)
{
    *reply = (struct http_reply){0};
    if (http_load(error) != STATUS_OK) {
        reply->fault = HTTP_FAULT_OTHER;
        return STATUS_FAILED;
    }

    /* A new connection each time: on a reused one that has died, libcurl sends a request again. */
    struct transfer transfer = {
        .curl = memory_require(libcurl.easy_init()),
        .request = request,
        .reply = reply,
        .error = error,
    };

    set_destination(transfer.curl, request);
    set_options(&transfer);
    enum status status = set_headers(&transfer);
    if (status == STATUS_OK)
        status = perform(&transfer);
    else
        reply->fault = HTTP_FAULT_OTHER;
    libcurl.easy_cleanup(transfer.curl);
    libcurl.slist_free_all(transfer.headers);
    return status;
}

void http_reply_free(struct http_reply *reply)
{
    buffer_free(&reply->body);
}

bool http_status_is_success(int status)
{
    return status >= 200 && status < 300;
}
