/* A fast checksum, against accidents: whoever means to can forge it. */
#ifndef BUDGETTOP_JOURNAL_CHECKSUM_H
#define BUDGETTOP_JOURNAL_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* Each continues `sum`, which may start as any number. */
uint64_t checksum_add_number(uint64_t sum, uint64_t number);
uint64_t checksum_add_bytes(uint64_t sum, const void *bytes, size_t length);
uint64_t checksum_add_text(uint64_t sum, const char *text);

#endif
