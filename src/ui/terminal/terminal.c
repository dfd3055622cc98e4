/* The console's one loop: it waits in poll() for keys, signals and answers, and never for Slurm. */
#include "ui/terminal/terminal.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "ui/terminal/painter.h"
#include "ui/terminal/theme_search.h"

/* So that a long paste cannot keep the screen from being painted. */
#define KEYS_PER_FRAME 256

static const int caught_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGCONT, SIGWINCH};

static volatile sig_atomic_t must_end;
static volatile sig_atomic_t must_suspend;
static volatile sig_atomic_t must_repaint;

static void note_signal(int number)
{
    if (number == SIGTSTP)
        must_suspend = 1;
    else if (number == SIGCONT || number == SIGWINCH)
        must_repaint = 1;
    else
        must_end = 1;
}

static void set_handler(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(number, &action, NULL);
}

/* These end the program at once, so their handler must switch bracketed paste off. */
static const int fatal_signals[] = {SIGABRT, SIGALRM, SIGBUS,  SIGFPE,  SIGILL,  SIGPIPE,
                                    SIGSEGV, SIGSYS,  SIGTRAP, SIGUSR1, SIGUSR2, SIGXCPU};

static struct sigaction old_actions[NSIG];

/*
 * Bracketed paste has the terminal mark where pasted text starts and ends. Not set through
 * terminfo, which has it only since ncurses 6.4. Terminals that lack it ignore the sequences.
 */
static void bracketed_paste_set(bool is_on)
{
    const char *sequence = is_on ? "\033[?2004h" : "\033[?2004l";
    (void)!write(STDOUT_FILENO, sequence, strlen(sequence));
}

static void on_fatal_signal(int number)
{
    bracketed_paste_set(false);
    sigaction(number, &old_actions[number], NULL);
    (void)raise(number);
}

static void bracketed_paste_open(void)
{
    const struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction *old = &old_actions[fatal_signals[i]];
        if (sigaction(fatal_signals[i], NULL, old) == 0 && old->sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &action, NULL);
    }
}

static void bracketed_paste_close(void)
{
    bracketed_paste_set(false);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &old_actions[fatal_signals[i]], NULL);
}

bool terminal_is_present(void)
{
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

/* `target` is as for kill(): Ctrl-Z stops the whole job, as the terminal itself would. */
static void suspend_until_continued(struct painter *painter, pid_t target)
{
    bracketed_paste_set(false);
    painter_suspend(painter);
    set_handler(SIGTSTP, SIG_DFL);
    kill(target, SIGTSTP);
    set_handler(SIGTSTP, note_signal);
    must_suspend = 0;
}

static bool is_terminal_lost(short events)
{
    int waiting = 0;
    if (events & (POLLHUP | POLLERR | POLLNVAL))
        return true;
    return (events & POLLIN) && ioctl(STDIN_FILENO, FIONREAD, &waiting) != 0;
}

/* Signals are blocked until ppoll, so that none is missed between the check and the wait. */
static void wait_for_work(const struct console *console)
{
    struct pollfd descriptors[CONSOLE_MAX_DESCRIPTORS + 1] = {{STDIN_FILENO, POLLIN, 0}};
    size_t count = 1 + console_descriptors(console, descriptors + 1);
    int timeout_ms = console_timeout_ms(console);
    int pause_ms = console_no_input_timeout_ms(console, clock_monotonic_ms());
    if (pause_ms >= 0 && (timeout_ms < 0 || pause_ms < timeout_ms))
        timeout_ms = pause_ms;
    struct timespec timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000000L};
    sigset_t caught;
    sigset_t usual;
    sigemptyset(&caught);
    for (size_t i = 0; i < COUNT_OF(caught_signals); i++)
        sigaddset(&caught, caught_signals[i]);
    sigprocmask(SIG_BLOCK, &caught, &usual);
    if (!must_end && !must_suspend && !must_repaint)
        ppoll(descriptors, count, timeout_ms < 0 ? NULL : &timeout, &usual);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    if (is_terminal_lost(descriptors[0].revents))
        must_end = 1;
}

static bool has_waiting_bytes(void)
{
    int waiting = 0;
    return ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0;
}

/* Curses reports invalid bytes as no input, which would be mistaken for the end of a paste. */
static struct input read_input(struct painter *painter)
{
    bool has_bytes = has_waiting_bytes();
    struct input input = painter_read(painter);
    return input.kind == INPUT_NONE && has_bytes ? (struct input){.kind = INPUT_KEY} : input;
}

/* Handles the keys that are waiting. False if there may be more. */
static bool take_keys(struct console *console, struct painter *painter)
{
    for (int i = 0; i < KEYS_PER_FRAME; i++) {
        int64_t now_ms = clock_monotonic_ms();
        struct input input = read_input(painter);
        if (input.kind == INPUT_NONE) {
            console_note_no_input(console, now_ms);
            return true;
        }
        bool is_text = console_is_amid_paste(console, now_ms);
        if (input.key == CONTROL_KEY('C') && !is_text)
            must_end = 1;
        else if (input.key == CONTROL_KEY('Z') && !is_text)
            suspend_until_continued(painter, 0);
        else if (input.kind == INPUT_CLICK && !is_text && painter_shown_canvas(painter))
            console_click(console, painter_shown_canvas(painter), input.x, input.y);
        else
            console_receive(console, input.key, now_ms);
        if (must_end || console_has_quit(console) || !painter_shown_canvas(painter) ||
            input.kind == INPUT_CLICK)
            break;
    }
    return false;
}

static void run(struct console *console, struct painter *painter)
{
    for (bool is_idle = false; !must_end && !console_has_quit(console);) {
        console_advance(console);
        bool is_full_redraw =
            console_take_redraw(console) || must_repaint || !painter_shown_canvas(painter);
        must_repaint = 0;
        console_draw(console, painter_next_canvas(painter, console_is_ascii(console)));
        /* After Ctrl-Z the shell leaves bracketed paste off. */
        if (is_full_redraw)
            bracketed_paste_set(true);
        /* Checked before painting: only a key that is already waiting was typed ahead. */
        if (is_idle && !has_waiting_bytes())
            console_note_shown(console);
        painter_paint(painter, console_theme(console), is_full_redraw);
        if (is_idle)
            wait_for_work(console);
        if (must_suspend)
            suspend_until_continued(painter, getpid());
        else if (!must_end)
            is_idle = take_keys(console, painter);
    }
}

enum status terminal_run(struct console *console, struct error *error)
{
    struct painter *painter = NULL;
    theme_list_load();
    must_end = 0;
    /* Before curses starts, which then leaves these signals alone. */
    for (size_t i = 0; i < COUNT_OF(caught_signals); i++)
        set_handler(caught_signals[i], note_signal);
    enum status status = painter_open(console_has_mouse(console), &painter, error);
    if (status == STATUS_OK) {
        if (painter_is_type_unknown(painter))
            console_say(console, STYLE_WARNING,
                        "This host does not know the terminal %s, so it is drawn as %s.",
                        getenv("TERM"), PAINTER_USUAL_TYPE);
        bracketed_paste_open();
        run(console, painter);
        bracketed_paste_close();
        painter_close(painter);
    }
    for (size_t i = 0; i < COUNT_OF(caught_signals); i++)
        set_handler(caught_signals[i], SIG_DFL);
    theme_list_free();
    if (status == STATUS_OK && console_is_writing(console))
        return fail_uncertain(error, "a change was still being written: budgettop log shows how it "
                                     "ended");
    return status;
}
