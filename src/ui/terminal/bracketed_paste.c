#include "ui/terminal/bracketed_paste.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

/* Those that ask the console to end are caught by its loop, which then closes this. */
static const int fatal_signals[] = {SIGABRT, SIGALRM, SIGBUS,  SIGFPE,  SIGILL,  SIGPIPE,
                                    SIGSEGV, SIGSYS,  SIGTRAP, SIGUSR1, SIGUSR2, SIGXCPU};

static struct sigaction old_actions[NSIG];

/* Not through terminfo, which has these only since ncurses 6.4. Other terminals ignore them. */
void bracketed_paste_set(bool is_on)
{
    const char *sequence = is_on ? "\033[?2004h" : "\033[?2004l";
    (void)!write(STDOUT_FILENO, sequence, strlen(sequence));
}

static void switch_off_and_die(int number)
{
    bracketed_paste_set(false);
    sigaction(number, &old_actions[number], NULL);
    (void)raise(number);
}

void bracketed_paste_open(void)
{
    const struct sigaction action = {.sa_handler = switch_off_and_die, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction *old = &old_actions[fatal_signals[i]];
        if (sigaction(fatal_signals[i], NULL, old) == 0 && old->sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &action, NULL);
    }
}

void bracketed_paste_close(void)
{
    bracketed_paste_set(false);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &old_actions[fatal_signals[i]], NULL);
}
