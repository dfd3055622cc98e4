/* Causes the named fault in a child and exits 0, so that only the harness can notice it. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LARGE_BYTES = 100 << 20
};

static int cause_fault(const char *fault)
{
    size_t size = strcmp(fault, "hoard") == 0 ? LARGE_BYTES : 1;
    char *volatile memory = malloc(size);
    if (memory && size == LARGE_BYTES) {
        memset(memory, 1, size);
        pause();
    }
    free(memory);
    if (memory && strcmp(fault, "use-after-free") == 0)
        return memory[0]; /* NOLINT(clang-analyzer-unix.Malloc): the fault that was asked for */
    volatile int largest = INT_MAX;
    return largest + (strcmp(fault, "overflow") == 0);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return EXIT_FAILURE;
#ifndef __SANITIZE_ADDRESS__
    if (strcmp(argv[1], "sanitized") == 0)
        return EXIT_FAILURE;
#endif
    if (fork() == 0)
        _exit(cause_fault(argv[1]));
    wait(NULL);
    return EXIT_SUCCESS;
}
