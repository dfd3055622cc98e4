/* Whole files. Failures name the path and the system's reason. */
#ifndef BUDGETTOP_BASE_FILE_H
#define BUDGETTOP_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"
#include "base/error.h"

#define FILE_BYTE_ORDER_MARK "\xef\xbb\xbf"

/*
 * Reads a text file ("-" is standard input) into the empty `content`, without a UTF-8 byte order
 * mark. Fails, leaving `content` empty, past `max_bytes` or if the file holds a NUL byte.
 */
enum status file_read_text(const char *path, size_t max_bytes, struct buffer *content,
                           struct error *error);
/* The same, but keeps a byte order mark. */
enum status file_read_keeping_byte_order_mark(const char *path, size_t max_bytes,
                                              struct buffer *content, struct error *error);

/* Readers see the old content or the new, never a part. The new file is readable by all. */
enum status file_replace(const char *path, const char *bytes, size_t length, struct error *error);

/* Creates `path` and its missing ancestors. */
enum status file_make_folder(const char *path, struct error *error);

/* Carries on after short writes and signals. On false, errno says why. */
bool file_write_all(int descriptor, const void *bytes, size_t length);

/* Expands a leading "~/", for a path typed in the console. The caller frees it. */
char *file_typed_path(const char *typed);
/* `name` under $XDG_CONFIG_HOME or $XDG_CACHE_HOME, or NULL with no home. The caller frees it. */
char *file_user_config_path(const char *name);
char *file_user_cache_path(const char *name);
/*
 * What ships with the program, such as "themes": beside it in a build folder, else where it was
 * installed. NULL if it is in neither. The caller frees it.
 */
char *file_data_path(const char *name);

#endif
