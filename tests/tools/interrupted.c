/*
 * budgettop itself, interrupted at a chosen step of a write. A step is any write, send or fsync by
 * any of its processes, from the journal's intent (step 1) to the sync of its outcome.
 *
 *     interrupted STEP all|writer|pause ARGUMENT...
 *
 * "all" kills the command and its writer, "writer" only the process that took the step, and "pause"
 * stops that process, after putting its id in the file "paused". A run that is never interrupted
 * leaves the number of its steps in the file "steps".
 */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/session.h"

struct progress {
    atomic_uint steps;
    atomic_bool has_outcome;
    atomic_bool is_over;
};

static struct progress *progress; /* shared with every child */
static uint64_t fatal_step;
static const char *manner;
static pid_t command_pid;

static void leave_number(const char *path, long number)
{
    FILE *file = fopen(path, "w");
    if (file) {
        fprintf(file, "%ld\n", number);
        fclose(file);
    }
}

static bool is_record(const void *bytes, size_t length, const char *record)
{
    static const size_t version_bytes = sizeof "{\"version\":1" - 1;
    struct short_text rest = text_short(",\"record\":\"%s\"", record);
    return length >= version_bytes + strlen(rest.text) &&
           memcmp((const char *)bytes + version_bytes, rest.text, strlen(rest.text)) == 0;
}

static void take_step(const void *bytes, size_t length)
{
    if (!progress || progress->is_over ||
        (progress->steps == 0 && !is_record(bytes, length, "intent")))
        return;
    /* A message and the length that is sent before it are one step. */
    if (length == sizeof(uint32_t))
        return;
    if (progress->has_outcome)
        progress->is_over = true;
    if (is_record(bytes, length, "outcome"))
        progress->has_outcome = true;
    if (++progress->steps != fatal_step)
        return;
    if (text_equal(manner, "pause")) {
        leave_number("paused", getpid());
        raise(SIGSTOP);
        return;
    }
    if (text_equal(manner, "all") && getpid() != command_pid)
        kill(command_pid, SIGKILL);
    raise(SIGKILL);
}

ssize_t write(int fd, const void *buf, size_t n)
{
    take_step(buf, n);
    return syscall(SYS_write, fd, buf, n);
}

ssize_t send(int fd, const void *buf, size_t n, int flags)
{
    take_step(buf, n);
    return syscall(SYS_sendto, fd, buf, n, flags, NULL, 0);
}

int fsync(int fd)
{
    take_step("", 0);
    return (int)syscall(SYS_fsync, fd);
}

int main(int argc, char **argv)
{
    void *shared =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (argc < 4 || !text_to_count(argv[1], &fatal_step) || shared == MAP_FAILED) {
        fputs("usage: interrupted STEP all|writer|pause ARGUMENT...\n", stderr);
        return 2;
    }
    manner = argv[2];
    command_pid = getpid();
    progress = shared;
    argv[2] = argv[0];
    int status = session_run(argc - 2, argv + 2);
    leave_number("steps", progress->steps);
    return status;
}
