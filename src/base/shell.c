#include "base/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

#define CHECK_INTERVAL_MS 10
#define EXIT_NOT_RUN 127

/* A file in memory and not a pipe, so that a command which does not read cannot block us. */
static int open_input(const struct buffer *input)
{
    if (!input)
        return open("/dev/null", O_RDONLY | O_CLOEXEC);
    const int descriptor = memfd_create("input", MFD_CLOEXEC);
    if (descriptor < 0 || (file_write_all(descriptor, input->bytes, input->length) &&
                           lseek(descriptor, 0, SEEK_SET) == 0))
        return descriptor;
    close(descriptor);
    return -1;
}

static _Noreturn void become_command(const struct shell_command *command, int output)
{
    const int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
    const int input = open_input(command->input);

    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* scontrol would present the token that is being replaced, and no other command needs it. */
    unsetenv("SLURM_JWT");
    if (nothing >= 0 && input >= 0 && dup2(input, STDIN_FILENO) >= 0 &&
        dup2(nothing, STDOUT_FILENO) >= 0 && dup2(nothing, STDERR_FILENO) >= 0 &&
        dup2(output, command->kept_stream) >= 0)
        execl("/bin/sh", "sh", "-c", command->text, (char *)NULL);
    _exit(EXIT_NOT_RUN);
}

/* False once the pipe has closed. */
static bool read_available(int input, size_t most_bytes, struct buffer *output)
{
    char bytes[4096];
    ssize_t length;

    while (output->length <= most_bytes && (length = read(input, bytes, sizeof bytes)) != 0) {
        if (length < 0)
            return true;
        buffer_add(output, bytes, (size_t)length);
    }
    return false;
}

static enum status check_exit_status(const struct shell_command *command, int wait_status,
                                     struct error *error)
{
    if (WIFSIGNALED(wait_status))
        return fail(error, "%s was ended by signal %d", command->name, WTERMSIG(wait_status));
    if (WEXITSTATUS(wait_status) != 0)
        return fail(error, "%s failed with status %d%s", command->name, WEXITSTATUS(wait_status),
                    command->kept_stream == STDERR_FILENO ? "" : "; run it by hand to see why");
    return STATUS_OK;
}

/* Waits for the exit, not for the pipe: something like an ssh master may keep that open. */
static enum status collect(const struct shell_command *command, pid_t child, int input,
                           struct buffer *output, struct error *error)
{
    const int64_t deadline_ms = clock_monotonic_ms() + command->timeout_seconds * 1000;
    struct pollfd watched = {.fd = input, .events = POLLIN};
    int wait_status = 0;

    while (output->length <= command->most_bytes && clock_monotonic_ms() < deadline_ms) {
        /* The exit follows the pipe's end at once, as a rule. */
        poll(&watched, 1, watched.fd < 0 ? 1 : CHECK_INTERVAL_MS);

        const bool has_ended = waitpid(child, &wait_status, WNOHANG) != 0;
        if (!read_available(input, command->most_bytes, output))
            watched.fd = -1;
        if (has_ended)
            return check_exit_status(command, wait_status, error);
    }
    kill(-child, SIGKILL);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    if (output->length > command->most_bytes)
        return fail(error, "%s printed more than %zu bytes", command->name, command->most_bytes);
    return fail_uncertain(error, "%s did not end within %" PRId64 " s", command->name,
                          command->timeout_seconds);
}

enum status shell_run(const struct shell_command *command, struct buffer *output,
                      struct error *error)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(error, "cannot run %s: %s", command->name, strerror(errno));
    fcntl(ends[0], F_SETFL, O_NONBLOCK);

    const pid_t child = fork();
    if (child == 0)
        become_command(command, ends[1]);

    enum status status =
        child > 0 ? STATUS_OK : fail(error, "cannot run %s: %s", command->name, strerror(errno));
    close(ends[1]);
    if (status == STATUS_OK)
        status = collect(command, child, ends[0], output, error);
    close(ends[0]);
    return status;
}
