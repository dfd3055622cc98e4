/* One HTTP or HTTPS request and its reply. TLS is verified, and redirects are not followed. */
#ifndef BUDGETTOP_HTTP_CLIENT_H
#define BUDGETTOP_HTTP_CLIENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

/* Takes the next piece of a body. A failure ends the transfer and is passed on. */
typedef enum status (*http_sink)(void *context, const char *bytes, size_t length,
                                 struct error *error);

/* AWS Signature Version 4. */
struct http_signing {
    const char *region;
    const char *service;
    const char *access_key;
    const char *secret_key;
    const char *session_token; /* NULL or "" for none */
};

/* Pointers are borrowed. Apart from `url` and `max_bytes`, NULL, "" or 0 leaves a member out. */
struct http_request {
    const char *url;
    const char *body;           /* makes it a POST */
    const char *const *headers; /* "Name: value", then NULL */
    const char *unix_socket;
    const char *ca_file; /* trusted in place of the system's authorities */
    const struct http_signing *signing;
    int64_t timeout_seconds; /* for the whole transfer */
    uint64_t max_bytes;      /* of the reply's body, once decompressed */
    http_sink sink;          /* gets the body of a 2xx reply, which is then not kept */
    void *context;
};

enum http_fault {
    HTTP_FAULT_NONE,
    HTTP_FAULT_UNREACHABLE, /* no such host, or nothing listens */
    HTTP_FAULT_TLS,
    HTTP_FAULT_TIMEOUT,
    HTTP_FAULT_CUT, /* the connection ended before the reply did */
    HTTP_FAULT_TOO_LARGE,
    HTTP_FAULT_SINK,
    HTTP_FAULT_OTHER,
};

struct http_reply {
    int status;                  /* 0 if none arrived */
    int64_t retry_after_seconds; /* 0 if not given */
    uint64_t body_bytes;
    struct buffer body; /* unless the sink took it; of a reply that is not 2xx, the first MiB */
    enum http_fault fault;
    bool was_sent; /* the server may have acted on the request */
};

/* Loads libcurl, unless that is done. http_send does so too. */
enum status http_load(struct error *error);

/*
 * STATUS_OK: a whole reply arrived, whatever its status. Otherwise `reply->fault` says what kind of
 * failure it was; the message names neither the URL nor a header. Either way the caller calls
 * http_reply_free. A request is sent once at most, and never through a proxy to this host.
 */
enum status http_send(const struct http_request *request, struct http_reply *reply,
                      struct error *error);
void http_reply_free(struct http_reply *reply);
bool http_status_is_success(int status);

/* Adds `text` as one segment of a path or one value of a query. */
void http_add_escaped(struct buffer *url, const char *text);
/* Whether the URL's host is localhost, 127.x.x.x or ::1. */
bool http_url_is_loopback(const char *url);

#endif
