/* The two things that are done to URLs. libcurl has a parser for them only from 7.62. */
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "http/client.h"

#define DIGITS "0123456789"
#define UNRESERVED "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" DIGITS "-._~"

void http_add_escaped(struct buffer *url, const char *text)
{
    for (; *text; text++) {
        if (strchr(UNRESERVED, *text))
            buffer_add_char(url, *text);
        else
            buffer_format(url, "%%%02X", (unsigned char)*text);
    }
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
    const char *start = strstr(url, "://");
    if (!start)
        return false;
    start += strlen("://");

    char *authority = memory_format("%.*s", (int)strcspn(start, "/?#"), start);
    char *user_end = strchr(authority, '@');
    char *host = user_end ? user_end + 1 : authority;
    char *port = strrchr(host, ':');
    if (port && !port[1 + strspn(port + 1, DIGITS)])
        *port = '\0';
    const bool is_loopback = host_is_loopback(host);
    free(authority);
    return is_loopback;
}
