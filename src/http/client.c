#include "http/client.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define CONNECT_TIMEOUT_SECONDS 10L
#define RECEIVE_BUFFER_BYTES (256L << 10)
#define ERROR_BODY_MAX_BYTES ((size_t)1 << 20)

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

    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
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

static enum status add_header(struct transfer *transfer, const char *header)
{
    if (strpbrk(header, "\r\n"))
        return fail(transfer->error, "the value of %.*s holds a line break",
                    (int)strcspn(header, ":"), header);
    transfer->headers = memory_require(curl_slist_append(transfer->headers, header));
    return STATUS_OK;
}

static enum status set_signing(struct transfer *transfer, const struct http_signing *signing)
{
    char *scope = memory_format("aws:amz:%s:%s", signing->region, signing->service);
    CURLcode code = curl_easy_setopt(transfer->curl, CURLOPT_AWS_SIGV4, scope);

    free(scope);
    if (code != CURLE_OK)
        return fail(transfer->error, "this libcurl cannot sign requests to AWS");
    curl_easy_setopt(transfer->curl, CURLOPT_USERNAME, signing->access_key);
    curl_easy_setopt(transfer->curl, CURLOPT_PASSWORD, signing->secret_key);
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
    curl_easy_setopt(transfer->curl, CURLOPT_HTTPHEADER, transfer->headers);
    return STATUS_OK;
}

static void set_destination(CURL *curl, const struct http_request *request)
{
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
#else
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    if (is_given(request->unix_socket))
        curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, request->unix_socket);
    if (is_given(request->unix_socket) || http_url_is_loopback(request->url))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    if (is_given(request->ca_file)) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, request->ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
}

static void set_options(struct transfer *transfer)
{
    CURL *curl = transfer->curl;
    const struct http_request *request = transfer->request;

    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->detail);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "budgettop");
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, RECEIVE_BUFFER_BYTES);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_TIMEOUT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)request->timeout_seconds);
    if (is_given(request->body))
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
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
    CURLcode code = curl_easy_perform(transfer->curl);
    curl_off_t retry_after_seconds = 0;
    long sent_bytes = 0;

    curl_easy_getinfo(transfer->curl, CURLINFO_RETRY_AFTER, &retry_after_seconds);
    curl_easy_getinfo(transfer->curl, CURLINFO_REQUEST_SIZE, &sent_bytes);
    reply->status = reply_status(transfer->curl);
    reply->retry_after_seconds = retry_after_seconds;
    reply->was_sent = sent_bytes > 0;
    if (reply->fault != HTTP_FAULT_NONE)
        return STATUS_FAILED;
    if (code == CURLE_OK)
        return STATUS_OK;
    reply->fault = fault_of(code);
    return fail(transfer->error, "%s",
                transfer->detail[0] != '\0' ? transfer->detail : curl_easy_strerror(code));
}

enum status http_send(const struct http_request *request, struct http_reply *reply,
                      struct error *error)
{
    /* A new connection each time: on a reused one that has died, libcurl sends a request again. */
    struct transfer transfer = {
        .curl = memory_require(curl_easy_init()),
        .request = request,
        .reply = reply,
        .error = error,
    };

    *reply = (struct http_reply){0};
    set_destination(transfer.curl, request);
    set_options(&transfer);
    enum status status = set_headers(&transfer);
    if (status == STATUS_OK)
        status = perform(&transfer);
    else
        reply->fault = HTTP_FAULT_OTHER;
    curl_easy_cleanup(transfer.curl);
    curl_slist_free_all(transfer.headers);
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

void http_add_escaped(struct buffer *url, const char *text)
{
    char *escaped = memory_require(curl_easy_escape(NULL, text, 0));

    buffer_add_text(url, escaped);
    curl_free(escaped);
}

static bool host_is_loopback(const char *host)
{
    struct in_addr address;

    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return text_equal_caseless(host, "localhost") || text_equal(host, "[::1]");
}

bool http_url_is_loopback(const char *url)
{
    CURLU *parsed = memory_require(curl_url());
    char *host = NULL;
    bool is_loopback = curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
                       curl_url_get(parsed, CURLUPART_HOST, &host, 0) == CURLUE_OK &&
                       host_is_loopback(host);

    curl_free(host);
    curl_url_cleanup(parsed);
    return is_loopback;
}
