/* Libraries that are loaded at their first use, since most commands are quicker without them. */
#ifndef BUDGETTOP_BASE_LIBRARY_H
#define BUDGETTOP_BASE_LIBRARY_H

#include <stdbool.h>

#include "base/error.h"

struct library_function {
    const char *name; /* NULL ends a list */
    void *address;    /* of the function pointer to fill in */
};

struct library {
    const char *file;
    const char *needed_by; /* starts the message of a failure: "the console" */
    const struct library_function *functions;
    bool is_loaded;
};

/* Fills in every function, or fails. The library stays until the process ends. */
enum status library_load(struct library *library, struct error *error);

#endif
