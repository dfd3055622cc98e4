/* Runs token_command, the shell command that prints a token. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "source/rest/token.h"

#define CHECK_INTERVAL_MS 10
#define EXIT_NOT_RUN 127

static _Noreturn void become_command(const char *command, int output)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* scontrol would present the token that is being replaced. */
    unsetenv("SLURM_JWT");
    if (nothing >= 0 && dup2(output, STDOUT_FILENO) >= 0 && dup2(nothing, STDIN_FILENO) >= 0 &&
        dup2(nothing, STDERR_FILENO) >= 0)
        execl("/bin/sh", "sh", "-c", command, (char *)NULL);
    _exit(EXIT_NOT_RUN);
}

/* False once the pipe has closed. */
static bool read_available(int input, struct buffer *output)
{
    char bytes[4096];
    ssize_t length;

    while (output->length <= TOKEN_MAX_BYTES && (length = read(input, bytes, sizeof bytes)) != 0) {
        if (length < 0)
            return true;
        buffer_add(output, bytes, (size_t)length);
    }
    return false;
}

static enum status check_exit_status(int wait_status, struct error *error)
{
    if (WIFSIGNALED(wait_status))
        return fail(error, "token_command was ended by signal %d", WTERMSIG(wait_status));
    if (WEXITSTATUS(wait_status) != 0)
        return fail(error, "token_command failed with status %d; run it by hand to see why",
                    WEXITSTATUS(wait_status));
    return STATUS_OK;
}

/* Waits for the exit, not for the pipe: something like an ssh master may keep that open. */
static enum status collect(pid_t child, int input, int64_t timeout_seconds, struct buffer *output,
                           struct error *error)
{
    int64_t deadline_ms = clock_monotonic_ms() + timeout_seconds * 1000;
    struct pollfd watched = {.fd = input, .events = POLLIN};
    int wait_status = 0;

    while (output->length <= TOKEN_MAX_BYTES && clock_monotonic_ms() < deadline_ms) {
        poll(&watched, 1, CHECK_INTERVAL_MS);

        bool has_ended = waitpid(child, &wait_status, WNOHANG) != 0;
        if (!read_available(input, output))
            watched.fd = -1;
        if (has_ended)
            return check_exit_status(wait_status, error);
    }
    kill(-child, SIGKILL);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    if (output->length > TOKEN_MAX_BYTES)
        return fail(error, "token_command printed more than %d bytes", TOKEN_MAX_BYTES);
    return fail(error, "token_command did not end within %" PRId64 " s", timeout_seconds);
}

enum status token_command_run(const char *command, int64_t timeout_seconds, struct buffer *output,
                              struct error *error)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(error, "cannot run token_command: %s", strerror(errno));
    fcntl(ends[0], F_SETFL, O_NONBLOCK);

    pid_t child = fork();
    if (child == 0)
        become_command(command, ends[1]);

    enum status status =
        child > 0 ? STATUS_OK : fail(error, "cannot run token_command: %s", strerror(errno));
    close(ends[1]);
    if (status == STATUS_OK)
        status = collect(child, ends[0], timeout_seconds, output, error);
    close(ends[0]);
    return status;
}
