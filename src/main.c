/* The entry point. cli/session.c parses the command line and runs the command. */
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/session.h"

static _Noreturn void exit_out_of_memory(void)
{
    fputs("budgettop: out of memory\n", stderr);
    _exit(STATUS_FAILED);
}

int main(int argc, char **argv)
{
    memory_on_exhaustion(exit_out_of_memory);
    return session_run(argc, argv);
}
