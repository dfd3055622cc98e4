/* Reads a constant out of a shared library's file, running none of its code. */
#ifndef BUDGETTOP_SOURCE_MODULE_ELF_CONSTANT_H
#define BUDGETTOP_SOURCE_MODULE_ELF_CONSTANT_H

#include <stdbool.h>
#include <stddef.h>

/* False unless `path` is a library that exports `name` with exactly this size. */
bool elf_constant_read(const char *path, const char *name, void *value, size_t size);

#endif
