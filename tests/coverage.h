/* Included everywhere by `make coverage`: child processes end in _exit, which would drop counts. */
#include <unistd.h>

void __gcov_dump(void);

#define _exit(status) (__gcov_dump(), _exit(status))
