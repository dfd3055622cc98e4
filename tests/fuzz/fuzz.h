/* What every fuzz target defines. It is called by libFuzzer, or by replay.c. */
#ifndef BUDGETTOP_TESTS_FUZZ_H
#define BUDGETTOP_TESTS_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* `data` has no terminating NUL. Returns 0; a finding is a crash or an abort(). */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
