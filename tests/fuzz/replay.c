/* Gives a fuzz target the files named on the command line, with no need for libFuzzer. */
#include "fuzz.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool replay(FILE *file)
{
    struct stat info;
    if (fstat(fileno(file), &info) != 0)
        return false;

    /* No spare byte, so that ASan sees a read past the end. */
    size_t size = (size_t)info.st_size;
    uint8_t *data = malloc(size > 0 ? size : 1);
    bool complete = data && fread(data, 1, size, file) == size;
    if (complete)
        LLVMFuzzerTestOneInput(data, size);
    free(data);
    return complete;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        if (!file || !replay(file)) {
            perror(argv[i]);
            return EXIT_FAILURE;
        }
        fclose(file);
    }
    return EXIT_SUCCESS;
}
