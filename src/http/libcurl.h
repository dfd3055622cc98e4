/* libcurl's functions, which http_load fills in. */
#ifndef BUDGETTOP_HTTP_LIBCURL_H
#define BUDGETTOP_HTTP_LIBCURL_H

#include <curl/curl.h>

#define LIBCURL_FUNCTIONS(X) \
    X(easy_cleanup)          \
    X(easy_getinfo)          \
    X(easy_init)             \
    X(easy_perform)          \
    X(easy_setopt)           \
    X(easy_strerror)         \
    X(getdate)               \
    X(slist_append)          \
    X(slist_free_all)        \
    X(version_info)

#define LIBCURL_MEMBER(name) __typeof__(curl_##name) *(name);

extern struct libcurl {
    LIBCURL_FUNCTIONS(LIBCURL_MEMBER)
} libcurl;

#endif
