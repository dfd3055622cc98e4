#include "source/worker/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

#define LOG_BYTES 4096

/* In a child, its own end of the channel, which its children must not hold open. */
static int own_descriptor = -1;

/* In a child, the progress record that it shares with its parent. */
static struct progress *own_progress;

/* Children that were still running when they were detached. */
static pid_t unreaped[64];
static size_t unreaped_count;

static void reap_detached(void)
{
    size_t kept = 0;
    for (size_t i = 0; i < unreaped_count; i++)
        if (waitpid(unreaped[i], NULL, WNOHANG) == 0)
            unreaped[kept++] = unreaped[i];
    unreaped_count = kept;
}

/* libslurm calls exit(), which would run the parent's handlers and flush its buffers again. */
static void exit_at_once(void)
{
    _exit(EXIT_FAILURE);
}

static void reset_signals(void)
{
    /* Ignoring a signal first discards one that the terminal sent before setsid(). */
    for (int number = 1; number < SIGSYS; number++) {
        if (number == SIGSEGV || number == SIGBUS || number == SIGFPE)
            continue;
        (void)signal(number, SIG_IGN);
        if (number != SIGPIPE && number != SIGXFSZ)
            (void)signal(number, SIG_DFL);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static void redirect_streams(int log)
{
    dup2(log, STDERR_FILENO);
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    if (nothing > STDERR_FILENO)
        close(nothing);
}

static struct channel become_child(const struct child *child, int descriptor)
{
    setsid();
    reset_signals();
    close(child->channel.descriptor);
    if (own_descriptor >= 0)
        close(own_descriptor);
    own_descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    redirect_streams(child->log);
    unreaped_count = 0;
    own_progress = child->progress;
    (void)atexit(exit_at_once);
    return (struct channel){.descriptor = own_descriptor};
}

static void die_with(pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
}

static void release(struct child *child)
{
    channel_close(&child->channel);
    close(child->log);
    if (child->progress != MAP_FAILED)
        munmap(child->progress, sizeof *child->progress);
    *child = (struct child){0};
}

static bool prepare(struct child *child, int ends[2])
{
    bool has_ends = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
    *child = (struct child){
        .channel.descriptor = ends[0],
        .log = memfd_create("budgettop-log", MFD_CLOEXEC),
        .progress = mmap(NULL, sizeof *child->progress, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0),
    };
    if (!has_ends || child->log < 0 || child->progress == MAP_FAILED)
        return false;
    child_begin_request(child);
    return true;
}

enum status child_start(struct child *child, enum child_kind kind, child_main run, void *context,
                        struct error *error)
{
    reap_detached();
    pid_t parent = getpid();
    int ends[2] = {-1, -1};
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &previous);
    pid_t pid = prepare(child, ends) ? fork() : -1;
    if (pid == 0) {
        if (kind == CHILD_DIES_WITH_PARENT)
            die_with(parent);
        struct channel channel = become_child(child, ends[1]);
        run(&channel, context);
        _exit(EXIT_SUCCESS);
    }
    int cause = errno;
    sigprocmask(SIG_SETMASK, &previous, NULL);
    close(ends[1]);
    if (pid < 0) {
        release(child);
        return fail(error, "cannot start a process to talk to Slurm: %s", strerror(cause));
    }
    child->pid = pid;
    return STATUS_OK;
}

bool child_is_running(const struct child *child)
{
    return child->pid > 0;
}

struct frame *child_receive(struct child *child)
{
    struct frame *frame = channel_receive(&child->channel);
    if (frame)
        child->progress->since_ms = clock_monotonic_ms();
    return frame;
}

void child_begin_request(struct child *child)
{
    reap_detached();
    if (ftruncate(child->log, 0) == 0)
        lseek(child->log, 0, SEEK_SET);
    child->progress->has_overrun = false;
    child->progress->since_ms = clock_monotonic_ms();
}

int64_t child_silence_ms(const struct child *child)
{
    return clock_monotonic_ms() - child->progress->since_ms;
}

static void read_log(const struct child *child, char log[LOG_BYTES])
{
    ssize_t length = pread(child->log, log, LOG_BYTES - 1, 0);
    log[length > 0 ? length : 0] = '\0';
}

void child_explain_silence(const struct child *child, struct error *error)
{
    char log[LOG_BYTES];
    read_log(child, log);
    fault_explain_silence(child->progress->awaited, log, error);
}

/* The channel closes as the last step of exiting, so this wait is short. */
static int reap(const struct child *child)
{
    int wait_status = 0;
    while (waitpid(child->pid, &wait_status, 0) < 0 && errno == EINTR)
        continue;
    return wait_status;
}

void child_explain_exit(struct child *child, struct error *error)
{
    int wait_status = reap(child);
    char log[LOG_BYTES];
    read_log(child, log);
    fault_explain_death(child->progress->awaited, log, wait_status, error);
    release(child);
}

void child_kill(struct child *child)
{
    if (!child_is_running(child))
        return;
    /* Kill its process group too, for a token command. It may not have created that group yet. */
    kill(-child->pid, SIGKILL);
    kill(child->pid, SIGKILL);
    child_detach(child);
}

void child_detach(struct child *child)
{
    if (!child_is_running(child))
        return;
    if (child->channel.is_closed)
        reap(child);
    else if (unreaped_count < COUNT_OF(unreaped))
        unreaped[unreaped_count++] = child->pid;
    reap_detached();
    release(child);
}

void progress_await(enum daemon daemon)
{
    if (!own_progress)
        return;
    own_progress->awaited = daemon;
    own_progress->since_ms = clock_monotonic_ms();
}

void progress_note_change(bool may_have_changed)
{
    if (own_progress)
        own_progress->may_have_changed = may_have_changed;
}

void progress_note_overrun(void)
{
    if (own_progress)
        own_progress->has_overrun = true;
}
