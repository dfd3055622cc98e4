#include "source/libslurm/munge_check.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/text.h"
#include "source/libslurm/support.h"
#include "source/worker/fault.h"

#define USUAL_SOCKET "/run/munge/munge.socket.2"
#define SOCKET_KEY "socket="

/* AuthInfo is a list of options or, in its old form, the path alone. */
static struct sockaddr_un munge_address(const char *auth_info)
{
    const char *option = strstr(auth_info, SOCKET_KEY);
    const char *path = auth_info[0] == '/' ? auth_info : USUAL_SOCKET;
    if (option)
        path = option + strlen(SOCKET_KEY);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%.*s", (int)strcspn(path, ","),
                   path);
    return address;
}

enum status munge_check(struct error *error)
{
    if (!text_equal(text_or_empty(slurm_conf.authtype), "auth/munge"))
        return STATUS_OK;
    struct sockaddr_un address = munge_address(text_or_empty(slurm_conf.authinfo));
    /* Of the wrong type, so the kernel answers for a live munged, which has nothing to log. */
    int probe = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return STATUS_OK;
    bool is_dead =
        connect(probe, (struct sockaddr *)&address, sizeof address) != 0 && errno == ECONNREFUSED;
    close(probe);
    if (!is_dead)
        return STATUS_OK;
    fault_describe_munge("munged has died", error);
    return STATUS_FAILED;
}
