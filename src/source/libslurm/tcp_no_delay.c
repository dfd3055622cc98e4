/*
 * Removes a delay of 80 ms from every request to slurmdbd. libslurm and slurmdbd each send a
 * message's length and its body separately, and each body waits 40 ms for the length to be
 * acknowledged (Nagle's algorithm meeting delayed ACKs). TCP_NODELAY ends our wait, and
 * TCP_QUICKACK ends slurmdbd's.
 *
 * Measured on the test cluster, without this file and with it: `raise` 1.1 s and 0.10 s, `log`
 * 0.95 s and 0.08 s, `apply` of 500 rows (make bench BENCH=apply) 89 s and 1.2 s.
 */
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "source/libslurm/database.h"

/* libslurm hides its descriptor, so we search. A higher one is missed, and just stays slow. */
#define DESCRIPTORS_SEARCHED 128

static void set_option(int descriptor, int option)
{
    (void)setsockopt(descriptor, IPPROTO_TCP, option, &(int){1}, sizeof(int));
}

/* TCP_QUICKACK lasts only until the next send, so it is set anew whenever data comes. */
static void acknowledge(int number, siginfo_t *about, void *unused)
{
    (void)number;
    (void)unused;
    int saved = errno;
    set_option(about->si_fd, TCP_QUICKACK);
    errno = saved;
}

static uint16_t peer_port(int descriptor)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } peer = {.v6 = {0}};
    socklen_t length = sizeof peer;
    if (getpeername(descriptor, &peer.any, &length) != 0)
        return 0;
    if (peer.any.sa_family == AF_INET)
        return ntohs(peer.v4.sin_port);
    return peer.any.sa_family == AF_INET6 ? ntohs(peer.v6.sin6_port) : 0;
}

void tcp_no_delay(uint16_t port)
{
    struct sigaction action = {.sa_sigaction = acknowledge, .sa_flags = SA_SIGINFO | SA_RESTART};
    if (!port || sigaction(SIGIO, &action, NULL) != 0)
        return;
    for (int descriptor = 0; descriptor < DESCRIPTORS_SEARCHED; descriptor++) {
        if (peer_port(descriptor) != port)
            continue;
        set_option(descriptor, TCP_NODELAY);
        fcntl(descriptor, F_SETOWN, getpid());
        fcntl(descriptor, F_SETSIG, SIGIO);
        fcntl(descriptor, F_SETFL, fcntl(descriptor, F_GETFL) | O_ASYNC);
    }
}
